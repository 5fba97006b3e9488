//! The judge of a call that is made without dsh, and what its points leave in memory.

use anyhow::Result;
use throughline_judge::{Files, Host, Judge};
use throughline_memory::insight::Author;
use throughline_memory::insight::fields::Fields;

use super::call::EngineCall;

impl EngineCall<'_> {
    /// Reads the judge's files afresh.
    pub fn judge(&self) -> Judge {
        Judge::open(&Files::from_env(), &self.app.config.judge, Host::Other, &self.app.home)
    }

    /// Saves what `memory.capture` found as a draft of this project, unless it is known already.
    pub fn save_captured(&self, lesson: &str) -> Result<()> {
        let fields = Fields { title: Some(lesson.into()), ..Fields::default() };
        self.memory_to_fill()?.save(fields, Author::Capture, None, None).map(drop)
    }
}

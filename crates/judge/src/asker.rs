//! Who asks the judge, and what is asked.

use std::sync::{Arc, OnceLock};

use serde_json::Value;
use throughline_base::cancel::Cancel;
use throughline_base::text::clip;

use crate::host_model::HostModel;
use crate::judge::Judge;
use crate::outgoing::Filter;
use crate::point::{Mode, Point};
use crate::question::Question;

/// A judge at work for one event of one conversation.
pub struct Asker<'a> {
    pub(super) judge: &'a Judge,
    pub(super) conversation: String,
    pub(super) cancel: Cancel,
    pub(super) host_model: Option<Arc<dyn HostModel>>,
    filter: OnceLock<Filter>,
}

pub struct Inquiry {
    pub point: Point,
    /// What it is about, in a few words for the ledger.
    pub subject: Option<String>,
    pub state: Value,
    pub questions: Vec<(String, Question)>,
    /// The member of the state that has a text for each question id. A request carries only the texts it asks about.
    pub listed_under: Option<&'static str>,
}

impl Judge {
    pub fn asker(&self, conversation: &str, cancel: Cancel) -> Asker<'_> {
        Asker { judge: self, conversation: conversation.into(), cancel, host_model: None, filter: OnceLock::new() }
    }
}

impl Asker<'_> {
    pub fn with_host_model(self, host_model: Option<Arc<dyn HostModel>>) -> Self {
        Asker { host_model, ..self }
    }

    pub(super) fn filter(&self) -> &Filter {
        self.filter.get_or_init(|| Filter::new(&self.judge.providers))
    }

    /// At most `max` characters of `text`, without its secrets.
    pub(super) fn excerpt(&self, text: &str, max: usize) -> String {
        clip(&self.filter().text(text), max).into_owned()
    }

    pub(super) fn is_off(&self, point: Point) -> bool {
        self.judge.mode(point) == Mode::Off
    }
}

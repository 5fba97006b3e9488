//! What `setup` has done or found for one agent.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use throughline_base::text::secrets::mask;

use super::Agent;

#[derive(Serialize)]
pub struct Report {
    pub agent: Agent,
    pub ok: bool,
    /// Those that lead the agent to our launcher or to the copy of the package.
    #[serde(skip)]
    pub(super) files: Vec<PathBuf>,
    pub notes: Vec<String>,
    pub problems: Vec<String>,
}

impl Report {
    /// A failure of `work` is one more problem, so that the other agents still get their turn.
    pub(super) fn of(agent: Agent, work: impl FnOnce(&mut Report) -> Result<()>) -> Report {
        let mut report = Report { agent, ok: true, files: Vec::new(), notes: Vec::new(), problems: Vec::new() };
        if let Err(error) = work(&mut report) {
            report.problem(format!("{error:#}"));
        }
        report
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Masked, since it may quote a line of the user's settings or what a program printed.
    pub(super) fn problem(&mut self, problem: impl AsRef<str>) {
        self.ok = false;
        self.problems.push(mask(problem.as_ref()).into_owned());
    }

    /// A problem that `setup --write` mends.
    pub(super) fn lacks(&mut self, problem: impl fmt::Display) {
        self.problem(format!("{problem}. Run `throughline setup {} --write`.", self.agent));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.agent, if self.ok { "ok" } else { "failed" })?;
        for line in self.notes.iter().chain(&self.problems) {
            write!(out, "\n  {}", line.replace('\n', "\n    "))?;
        }
        Ok(())
    }
}

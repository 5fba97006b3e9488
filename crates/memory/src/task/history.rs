//! What a task's steps were before, so that any change of them can be undone.

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::model::{EarlierSteps, Rewording, Step, StepStatus, Task};
use throughline_base::message;

/// Only a model that is out of date needs these, so a few are enough.
const MAX_REWORDINGS: usize = 50;

impl Task {
    /// Keeps `before` as a version, unless the present steps are the same ones and only further along.
    pub(super) fn remember_steps(&mut self, before: Vec<Step>) {
        let went_on = |(old, new): (&Step, &Step)| {
            old.content == new.content && (old.status != StepStatus::Completed || new.status == StepStatus::Completed)
        };
        let is_progress = before.len() == self.steps.len() && before.iter().zip(&self.steps).all(went_on);
        if !before.is_empty() && !is_progress {
            self.earlier_steps.push(EarlierSteps { steps: before, replaced_at: Timestamp::now() });
        }
    }

    /// Goes back to a version, counted from 1 for the oldest, or else to the latest one.
    pub fn revert(&mut self, version: Option<usize>) -> Result<()> {
        let versions = self.earlier_steps.len();
        let at = version.unwrap_or(versions).checked_sub(1);
        match at.and_then(|at| self.earlier_steps.get(at)) {
            Some(earlier) => self.steps = earlier.steps.clone(),
            None if versions == 0 => bail!(message!("Task {id} has no earlier steps.", id = self.id)),
            None => bail!(message!(
                "The earlier steps of task {id} are numbered from 1 to {versions}.",
                id = self.id,
                versions
            )),
        }
        Ok(())
    }

    /// For an import that takes the place of `stored`: its steps and their history stay within reach.
    pub fn succeed(&mut self, stored: &Task) {
        let mut versions = stored.earlier_steps.clone();
        versions.extend(self.earlier_steps.iter().filter(|own| !stored.earlier_steps.contains(own)).cloned());
        (self.earlier_steps, self.standing) = (versions, stored.standing.clone());
        self.remember_steps(stored.steps.clone());
    }

    pub(super) fn note_rewording(&mut self, from: String, to: String) {
        self.rewordings.push(Rewording { from, to });
        self.rewordings.drain(..self.rewordings.len().saturating_sub(MAX_REWORDINGS));
    }

    /// What the step that once read `content` reads now.
    pub fn wording_now(&self, content: &str) -> String {
        let mut now = content;
        if self.steps.iter().all(|step| step.content != content) {
            for rewording in &self.rewordings {
                if rewording.from == now {
                    now = &rewording.to;
                }
            }
        }
        now.to_owned()
    }
}

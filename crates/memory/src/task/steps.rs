//! A person's edits of a task's steps.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use throughline_base::message;
use throughline_base::message::{counted, phrase};
use throughline_base::text::masked;

use super::model::{Step, StepStatus, Task};
use crate::store::Conflict;

/// The step that someone means.
#[derive(Deserialize, JsonSchema)]
pub struct StepRef {
    /// Counted from 0.
    pub at: usize,
    /// What they saw there. It finds the step if the list has shifted since.
    pub content: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum StepEdit {
    #[serde(skip)]
    All(Vec<Step>),
    Add {
        text: String,
    },
    Status {
        step: StepRef,
        status: StepStatus,
    },
    Text {
        step: StepRef,
        text: String,
    },
    /// `step` takes the place of `to`.
    Move {
        step: StepRef,
        to: StepRef,
    },
    Remove {
        step: StepRef,
    },
    /// Back to earlier steps, counted from 1 for the oldest; by default the latest.
    Revert {
        version: Option<usize>,
    },
}

impl StepRef {
    fn find(&self, steps: &[Step]) -> Result<usize> {
        let at = self.at;
        let Some(content) = &self.content else {
            ensure!(
                at < steps.len(),
                message!(
                    "There is no step {at}: the task has {steps}, counted from 0.",
                    at,
                    steps = counted(steps.len(), "step")
                )
            );
            return Ok(at);
        };
        let alike: Vec<usize> = (0..steps.len()).filter(|&place| steps[place].content == *content).collect();
        match alike[..] {
            [only] => Ok(only),
            _ if alike.contains(&at) => Ok(at),
            _ => bail!(Conflict),
        }
    }
}

impl StepEdit {
    pub fn apply(&self, task: &mut Task) -> Result<()> {
        let steps = &mut task.steps;
        match self {
            StepEdit::All(all) => {
                task.set_steps(all);
                let mut seen = FxHashSet::default();
                ensure!(task.steps.iter().all(|step| seen.insert(&step.content)), RepeatedStep);
            }
            StepEdit::Add { text } => {
                let content = new_wording(text, steps.iter())?;
                steps.push(Step { content, status: StepStatus::Pending });
            }
            StepEdit::Status { step, status } => step.find(steps).map(|at| steps[at].status = *status)?,
            StepEdit::Text { step, text } => {
                let at = step.find(steps)?;
                let content = new_wording(text, steps[..at].iter().chain(&steps[at + 1..]))?;
                let before = std::mem::replace(&mut steps[at].content, content.clone());
                task.note_rewording(before, content);
            }
            StepEdit::Move { step, to } => {
                let (from, to) = (step.find(steps)?, to.find(steps)?);
                let moved = steps.remove(from);
                steps.insert(to, moved);
            }
            StepEdit::Remove { step } => drop(steps.remove(step.find(steps)?)),
            StepEdit::Revert { version } => task.revert(*version)?,
        }
        masked::refuse_secrets(&json!({ "steps": task.steps }))
    }
}

/// The host's todo list takes no blank, padded or repeated entry.
fn new_wording<'a>(text: &str, mut others: impl Iterator<Item = &'a Step>) -> Result<String> {
    let text = text.trim();
    ensure!(!text.is_empty(), message!("A step cannot be blank."));
    ensure!(others.all(|other| other.content != text), RepeatedStep);
    Ok(text.to_owned())
}

#[derive(Debug)]
pub struct RepeatedStep;

impl std::fmt::Display for RepeatedStep {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(phrase("The task already has this step."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn removing(at: usize, seen: &str, from: &[&str]) -> Result<Vec<String>> {
        let steps = from.iter().map(|text| Step { content: text.to_string(), status: StepStatus::Pending }).collect();
        let mut task = Task { steps, ..Task::default() };
        StepEdit::Remove { step: StepRef { at, content: Some(seen.into()) } }.apply(&mut task)?;
        Ok(task.steps.into_iter().map(|step| step.content).collect())
    }

    #[test]
    fn an_edit_follows_its_step_when_the_list_has_shifted() {
        assert_eq!(removing(0, "test", &["plan", "test"]).unwrap(), ["plan"]);
        assert_eq!(removing(2, "test", &["test", "fix", "test"]).unwrap(), ["test", "fix"]);
    }

    #[test]
    fn a_whole_list_is_held_to_the_hosts_rules() {
        let step = |text: &str| Step { content: text.into(), status: StepStatus::Pending };
        let mut task = Task::default();
        StepEdit::All(vec![step(" plan "), step(" ")]).apply(&mut task).unwrap();
        assert_eq!(task.steps, [step("plan")]);
        assert!(StepEdit::All(vec![step("plan"), step("plan ")]).apply(&mut task).unwrap_err().is::<RepeatedStep>());
    }

    #[test]
    fn an_edit_is_refused_when_its_step_is_gone_or_unclear() {
        assert!(removing(0, "test", &["tested"]).unwrap_err().is::<Conflict>());
        assert!(removing(1, "test", &["test", "fix", "test"]).unwrap_err().is::<Conflict>());
    }
}

//! What a conversation remembers between its model's todo lists.

use serde::{Deserialize, Serialize};
use throughline_base::text::clip;
use throughline_memory::task::model::{Step, Task};
use throughline_memory::task::naming;

const MAX_REQUEST_CHARS: usize = 4000;
const MERGED: &str = "The task's steps were edited while you wrote your list, and the two have been merged. \
    Keep those edits in your next list.";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Planning {
    /// The person's words that a new task would be named after.
    pub(super) request: String,
    pub(super) heard: Heard,
    /// `None` until the model has been asked in this process.
    pub(super) view: Option<View>,
    /// The model has emptied the host's list, which must then not be filled again unasked.
    pub cleared: bool,
    /// The model has yet to be told that its last list was merged.
    pub(super) was_merged: bool,
}

/// What the person has said since the model last wrote a list or chose a task.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Heard {
    /// Also after a restart, when anything may have been said.
    #[default]
    Request,
    /// Only words such as "go on".
    Encouragement,
    Nothing,
}

/// The conversation's task as the model knows it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct View {
    pub(super) task: Option<String>,
    pub(super) steps: Vec<Step>,
    /// The model planned or chose this task, as opposed to having it handed to it.
    pub(super) is_own: bool,
}

impl View {
    pub(super) fn of(task: Option<&Task>, is_own: bool) -> View {
        View {
            task: task.map(|task| task.id.clone()),
            steps: task.map(|task| task.steps.clone()).unwrap_or_default(),
            is_own,
        }
    }
}

impl Planning {
    pub fn hear(&mut self, human_text: &str) {
        let text = clip(human_text, MAX_REQUEST_CHARS);
        if naming::is_small_talk(&text) {
            if self.heard == Heard::Nothing {
                self.heard = Heard::Encouragement;
            }
            return;
        }
        (self.request, self.heard) = (text.into_owned(), Heard::Request);
    }

    /// The model is about to be asked, while the conversation has this task.
    pub fn asked_with(&mut self, bound: Option<&Task>) {
        if self.view.as_ref().is_none_or(|view| view.task.as_ref() != bound.map(|task| &task.id)) {
            self.view = Some(View::of(bound, false));
        }
    }

    /// The model is being given the present steps of the task that it is asked with. Returns what to say with them.
    pub fn tell(&mut self, task: &Task) -> Option<&'static str> {
        if let Some(view) = self.view.as_mut().filter(|view| view.task.as_ref() == Some(&task.id)) {
            view.steps.clone_from(&task.steps);
        }
        if std::mem::take(&mut self.was_merged) { Some(MERGED) } else { None }
    }

    /// The model has taken up this task itself, so its next list is meant for it.
    pub fn chose(&mut self, task: &Task) {
        (self.view, self.heard, self.request) = (Some(View::of(Some(task), true)), Heard::Nothing, String::new());
    }

    /// `before` is how things stood when the list came. A request that was made since is still unanswered.
    pub(super) fn wrote(&mut self, task: &str, list: &[Step], before: &Planning) {
        self.view = Some(View { task: Some(task.into()), steps: list.to_vec(), is_own: true });
        if self.request == before.request {
            (self.heard, self.request) = (Heard::Nothing, String::new());
        }
    }
}

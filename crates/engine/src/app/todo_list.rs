//! Keeps the host's todo list level with the conversation's task.

use anyhow::Result;
use throughline_base::text::masked;
use throughline_memory::task::model::{Step, Task};

use super::memory::Memory;
use crate::config::switches::Switch;

/// A list of the host's, tidied and masked as the store would keep it, so that the two can be compared.
pub fn as_stored(todos: &[Step]) -> Result<Vec<Step>> {
    let mut planned = Task::default();
    planned.set_steps(todos);
    masked::copy(&planned.steps)
}

impl Memory<'_> {
    /// Has the host's todo list show `steps`, unless it does already.
    pub fn show_steps(&self, steps: &[Step]) {
        if !self.call.app.config.in_force(Switch::SyncTodos) || self.call.conversation.is_subagent() {
            return;
        }
        let shown = self.call.memo(|memo| {
            memo.lists_a_task = Some(!steps.is_empty());
            std::mem::replace(&mut memo.host_steps, steps.to_vec())
        });
        if shown != steps {
            self.call.effects.borrow_mut().todos = Some(steps.to_vec());
        }
    }

    /// An empty list stays so if the task is finished, or if the model has emptied it.
    pub fn keep_showing(&self, task: &Task) {
        if self.call.memo(|memo| !memo.host_steps.is_empty() || !(task.is_finished() || memo.planning.cleared)) {
            self.show_steps(&task.steps);
        }
    }

    /// Between turns, while the host shows `todos`. The task may have been edited or left by anyone, in any process.
    pub fn update_todo_list(&self, todos: &[Step]) -> Result<()> {
        let shown = as_stored(todos)?;
        let lists_a_task = self.call.memo(|memo| {
            memo.host_steps.clone_from(&shown);
            memo.lists_a_task
        });
        if let Some(task) = self.bound_task()? {
            self.keep_showing(&task);
            return Ok(());
        }
        // A list that no task has, such as one from before tasks were tracked, is the only copy and stays.
        let is_left_over = match lists_a_task {
            _ if shown.is_empty() => false,
            Some(known) => known,
            None => self.tasks.all()?.iter().any(|row| row.task.steps == shown),
        };
        if is_left_over {
            self.show_steps(&[]);
        }
        self.call.memo(|memo| memo.lists_a_task = Some(false));
        Ok(())
    }
}

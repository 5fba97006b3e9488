//! Deleting tasks and their records for good.

use std::fs;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use throughline_base::message;
use throughline_base::message::counted;
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::library::State;

use super::memory::Memory;

impl Memory<'_> {
    /// Its insights would be left with no task to reach a model through, so the user has to decide on them first.
    pub fn purge_task(&self, id: &str) -> Result<()> {
        let library = self.insights.filed_under(Cue::task(id))?;
        let kept = library.entries().filter(|entry| entry.belongs_to(id) && entry.state() != State::Trashed).count();
        ensure!(
            kept == 0,
            message!(
                "Task {id} still has {insights}. Promote or delete what it has first.",
                id,
                insights = counted(kept, "insight")
            )
        );
        self.tasks.purge(id)?;
        self.remove_hook_state_about(&[id]);
        Ok(())
    }

    /// Removes what was recorded of the tasks that have been idle since `time`, and says how many they were.
    /// A saved task keeps its title, steps and files.
    pub fn purge_records_before(&self, time: Timestamp) -> Result<usize> {
        let rows = self.tasks.all()?;
        let idle: Vec<&str> =
            rows.iter().filter(|row| row.task.last_active_at < time).map(|row| &*row.task.id).collect();
        let purged = self.tasks.journal.erase(&idle)?;
        self.remove_hook_state_about(&idle);
        Ok(purged)
    }

    /// It holds a task's title and latest request. A conversation without it is only told its lessons again.
    fn remove_hook_state_about(&self, tasks: &[&str]) {
        let folders = self.call.app.home.sessions_to_read().filter_map(|folder| fs::read_dir(folder).ok());
        for file in folders.flatten().flatten().map(|entry| entry.path()) {
            if fs::read_to_string(&file).is_ok_and(|state| tasks.iter().any(|id| state.contains(id))) {
                let _ = fs::remove_file(file);
            }
        }
    }
}

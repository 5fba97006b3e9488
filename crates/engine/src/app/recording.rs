//! Decides which task what is said and done belongs to, and begins one when a conversation first changes a file.
//!
//! Until there is a task, all of it waits in the conversation's memo. So questions and chat are never stored.

use std::mem::take;

use anyhow::{Result, ensure};
use throughline_base::message;
use throughline_base::project::head::Head;
use throughline_base::text::masked;
use throughline_memory::store::{Unwritable, Worth};
use throughline_memory::task::model::Task;
use throughline_memory::task::moment::{MAX_WORDS_CHARS, Moment, MomentKind};
use throughline_memory::task::touches::Touch;
use throughline_memory::task::{naming, standing};

use super::books::LateWrite;
use super::memory::Memory;
use super::recording_memo::{Filed, MAX_TOUCHES, Recording, keep_last};
use super::tasks::plan_of;
use crate::config::switches::Switch;

impl Memory<'_> {
    /// Never waits for another writer.
    pub fn record(&self, mut moments: Vec<Moment>, touches: Vec<Touch>) -> Result<()> {
        if !self.call.app.config.in_force(Switch::Record) {
            moments.clear();
        }
        self.recording(|recording| recording.wait(moments, touches));
        match self.call.app.if_free(|| self.file_what_waits()) {
            // It stays in the memo, for the next event.
            Err(error) if error.is::<Unwritable>() => Ok(()),
            outcome => outcome,
        }
    }

    /// At the end of a turn: files what could not be filed at once, and has the record synced to the disk.
    pub fn secure_record(&self) -> Result<()> {
        self.file_what_waits()?;
        let filed = self.recording(|recording| recording.filed.as_ref().map(|filed| filed.task.clone()));
        match filed.filter(|_| self.call.app.config.in_force(Switch::Record) && self.tasks.journal.exists()) {
            Some(task) => self.tasks.journal.add(&task, self.call.conversation.owner(), &[], Worth::Precious),
            None => Ok(()),
        }
    }

    pub(super) fn recording<T>(&self, work: impl FnOnce(&mut Recording) -> T) -> T {
        self.call.app.memos.with(self.call.conversation.owner(), |memo| work(&mut memo.recording))
    }

    fn file_what_waits(&self) -> Result<()> {
        let (is_idle, has_written, in_hand) = self.recording(|it| {
            let has_written = it.waiting_touches.iter().any(|touch| touch.written);
            (it.waiting.is_empty() && it.waiting_touches.is_empty(), has_written, it.in_hand.clone())
        });
        if is_idle {
            return Ok(());
        }
        match self.bound_task()? {
            Some(task) if !task.is_finished() || in_hand.as_ref() == Some(&task.id) => self.file_under(&task.id),
            finished if has_written && self.call.app.config.in_force(Switch::Record) => {
                let memory = self.call.memory_to_fill()?;
                memory.file_under(&memory.begin_task(finished.as_ref())?.id)
            }
            _ => {}
        }
        Ok(())
    }

    /// A task for the work that waits, in place of the `finished` one.
    fn begin_task(&self, finished: Option<&Task>) -> Result<Task> {
        let title = self.recording(|recording| {
            let said = recording.waiting.iter().filter(|moment| moment.kind == MomentKind::Person);
            let messages: Vec<&str> = said.map(|moment| &*moment.text).collect();
            let first_file = recording.waiting_touches.iter().find(|touch| touch.written);
            naming::title_of_work(&messages, first_file.map(|touch| &*touch.path))
        });
        let (owner, left) = (self.call.conversation.owner(), finished.map(|task| &*task.id));
        let task = self.tasks.begin(owner, left, Task { title, ..Task::default() })?;
        self.call.app.memos.with(owner, |memo| {
            memo.planning.chose(&task);
            // The model has been there for all of it, so it needs no card.
            (memo.shown.plan, memo.shown.insights) = (Some(plan_of(&task)), 0);
            memo.shown.record_of = Some(task.id.clone());
        });
        Ok(task)
    }

    fn file_under(&self, task: &str) {
        let (moments, touches) = self.recording(|recording| {
            let touches = take(&mut recording.waiting_touches);
            recording.filed.take_if(|filed| filed.task != task);
            let filed = recording.filed.get_or_insert_with(|| Filed { task: task.into(), touches: Vec::new() });
            filed.touches.extend_from_slice(&touches);
            keep_last(&mut filed.touches, MAX_TOUCHES);
            recording.in_hand = Some(task.into());
            (take(&mut recording.waiting), touches)
        });
        // Also with no touches, since this is what makes it the most recently active task.
        self.keep(LateWrite::Touches { task: task.into(), touches });
        if !moments.is_empty() {
            let conversation = self.call.conversation.owner().into();
            self.keep(LateWrite::Moments { task: task.into(), conversation, moments });
        }
    }

    /// Everything since the latest request has turned out to be about this task.
    pub(super) fn file_request_under(&self, task: &str) -> Result<()> {
        let (misfiled, since) = self.recording(|it| (it.filed.take_if(|filed| filed.task != task), it.request_at));
        if let Some(Filed { task: other, touches }) = misfiled {
            self.tasks.journal.refile(self.call.conversation.owner(), since, &other, task)?;
            self.recording(|recording| drop(recording.waiting_touches.splice(0..0, touches.clone())));
            self.keep(LateWrite::TouchesUndone { task: other, touches });
        }
        self.file_under(task);
        Ok(())
    }

    /// The model has chosen this task. The request that led to that goes with it, unless the model has already changed
    /// files for it in another task.
    pub fn record_choice_of(&self, task: &Task) -> Result<()> {
        self.recording(|recording| {
            recording.filed.take_if(|filed| filed.touches.iter().any(|touch| touch.written));
            let request_at = recording.request_at;
            recording.waiting.retain(|moment| moment.at >= request_at);
        });
        self.call.memo(|memo| memo.planning.chose(task));
        self.file_request_under(&task.id)
    }

    /// Adds a note to a task, by default the conversation's. With none in hand, the note begins one.
    pub fn add_note(&self, id: Option<&str>, kind: MomentKind, text: &str) -> Result<Task> {
        let (config, text) = (&self.call.app.config, text.trim());
        ensure!(
            config.in_force(Switch::Record),
            message!("Notes are part of the record of work, which is switched off.")
        );
        ensure!(!text.is_empty(), message!("A note cannot be blank."));
        ensure!(
            text.chars().count() <= MAX_WORDS_CHARS,
            message!("A note may have {max} characters at most.", max = MAX_WORDS_CHARS)
        );
        masked::refuse_secrets(&serde_json::json!({ "note": text }))?;
        let id = match (id, self.bound_task()?) {
            (Some(id), _) => id.to_owned(),
            (None, Some(bound)) => bound.id,
            (None, None) => {
                let task = self.begin_task(None)?;
                self.file_under(&task.id);
                task.id
            }
        };
        let row = self.tasks.get(&id)?;
        ensure!(
            row.trusted && !row.task.is_trashed(),
            message!("Task {id} is in the trash or not yet trusted, and takes no notes.", id)
        );
        self.tasks.journal.add(&id, self.call.conversation.owner(), &[Moment::new(kind, text)], Worth::Precious)?;
        self.tasks.change(&id, Worth::Bookkeeping, |_| Ok(()))
    }

    /// `task` with what git now says of its changes. That is stored too, if it can be at once.
    pub fn brought_up_to_date(&self, mut task: Task) -> Task {
        let Some(standing) = standing::refreshed(&task, &self.root) else { return task };
        let _ = self.call.app.if_free(|| {
            self.tasks.amend(&task.id, Worth::Bookkeeping, |stored| {
                // Otherwise the task has changed a file meanwhile, and this is out of date already.
                if stored.standing == task.standing && stored.last_active_at == task.last_active_at {
                    stored.standing = standing.clone();
                }
                Ok(())
            })
        });
        task.standing = standing;
        task
    }

    pub fn reopen_task(&self, id: &str) -> Result<Task> {
        let is_finished = self.brought_up_to_date(self.tasks.get(id)?.task).is_finished();
        ensure!(is_finished, message!("Task {id} is not done.", id));
        self.tasks.change(id, Worth::Precious, |task| {
            task.standing.reopen(&self.root);
            Ok(())
        })
    }

    /// The branch of the conversation's checkout.
    pub fn branch(&self) -> Option<String> {
        Head::of(&self.root).branch
    }
}

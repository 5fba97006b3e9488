//! What a read or a hold leaves to be written down, such as a count of hits.
//!
//! Nobody waits for it. An entry that the store cannot take at once is kept in a file, and the next request of any
//! process that finds the store free writes it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::cancel::Cancel;
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::project::head::Head;
use throughline_base::project::home::create_private_dir;
use throughline_base::text::masked;
use throughline_gate as gate;
use throughline_memory::insight::Author;
use throughline_memory::insight::fields::Fields;
use throughline_memory::store::{Unwritable, Worth};
use throughline_memory::task::moment::Moment;
use throughline_memory::task::touches::{self, Touch};

use super::App;
use super::call::EngineCall;
use super::conversation::Conversation;
use super::memory::Memory;

const FEATURE: &str = phrase("bookkeeping");
const FOLDER: &str = "postponed";
/// A store that stays read-only must not fill another disk.
const MAX_POSTPONED: usize = 2000;
/// So that a long backlog delays no single request.
const WRITTEN_PER_REQUEST: usize = 50;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum LateWrite {
    Hits { ids: Vec<String> },
    Outcomes { shown: Vec<String>, came_back: Vec<String> },
    Draft { lesson: Box<Fields>, error: String },
    Preference { words: String },
    RulesFired { keys: Vec<String> },
    Touches { task: String, touches: Vec<Touch> },
    Moments { task: String, conversation: String, moments: Vec<Moment> },
    TouchesUndone { task: String, touches: Vec<Touch> },
}

impl Memory<'_> {
    /// Never waits and never fails: an answer is still an answer when its use cannot be recorded.
    pub fn keep(&self, entry: LateWrite) {
        let app = self.call.app;
        let outcome = match self.write_down(&entry) {
            Err(error) if error.is::<Unwritable>() => postpone(app, &self.root, &entry).map_err(|_| error),
            outcome => outcome,
        };
        if let Err(error) = outcome {
            app.health.report(FEATURE, &format!("{error:#}"));
        }
    }

    fn write_down(&self, entry: &LateWrite) -> Result<()> {
        let store = &self.call.app.store;
        self.call.app.if_free(|| match entry {
            LateWrite::Hits { ids } => self.insights.count_hits(&ids.iter().map(String::as_str).collect::<Vec<_>>()),
            LateWrite::Outcomes { shown, came_back } => self.insights.record_outcomes(shown, came_back),
            LateWrite::Draft { lesson, error } => {
                // It may be the first thing that is ever stored.
                store.project(&self.root)?;
                self.call
                    .memory()?
                    .insights
                    .propose(lesson, &gate::error_cues(error), |known| gate::names_error(known, error))
            }
            LateWrite::Preference { words } => {
                let fields = Fields { title: Some(words.clone()), always: Some(true), ..Fields::default() };
                self.call.memory_to_fill()?.save(fields, Author::Capture, None, None).map(drop)
            }
            LateWrite::RulesFired { keys } => self.rulebook().count_firings(keys),
            // The task may have been purged meanwhile.
            LateWrite::Touches { task, .. }
            | LateWrite::Moments { task, .. }
            | LateWrite::TouchesUndone { task, .. }
                if self.tasks.find(task)?.is_none() =>
            {
                Ok(())
            }
            LateWrite::Touches { task, touches } => {
                let changed = self.tasks.change(task, Worth::Bookkeeping, |task| {
                    touches.iter().for_each(|touch| touches::record(&mut task.files, touch, Timestamp::now()));
                    if touches.iter().any(|touch| touch.written) {
                        task.standing.note_change(&self.root, &Head::of(&self.root));
                    }
                    Ok(())
                });
                changed.map(drop)
            }
            LateWrite::Moments { task, conversation, moments } => {
                self.tasks.journal.add(task, conversation, moments, Worth::Bookkeeping)
            }
            LateWrite::TouchesUndone { task, touches } => {
                let changed = self.tasks.change(task, Worth::Bookkeeping, |task| {
                    touches.iter().for_each(|touch| touches::take_back(&mut task.files, touch));
                    Ok(())
                });
                changed.map(drop)
            }
        })
    }
}

fn postpone(app: &App, root: &Path, entry: &LateWrite) -> Result<()> {
    // The root is not masked, since it has to be found again.
    let text = format!("[{},{}]", serde_json::to_string(root)?, masked::to_json(entry)?);
    let mut homes = [app.home.data.clone()].into_iter().chain(app.home.caches_to_write());
    homes
        .find_map(|home| put_in(&home.join(FOLDER), text.as_bytes()).ok())
        .with_context(|| message!("No folder can be written."))
}

fn put_in(folder: &Path, bytes: &[u8]) -> Result<()> {
    create_private_dir(folder)?;
    if fs::read_dir(folder)?.count() < MAX_POSTPONED {
        let mut staged = tempfile::NamedTempFile::new_in(folder)?;
        staged.write_all(bytes)?;
        staged.persist(folder.join(format!("{}-{}.json", Timestamp::now().as_nanosecond(), uuid::Uuid::new_v4())))?;
    }
    Ok(())
}

/// Oldest first.
fn postponed(app: &App) -> Vec<PathBuf> {
    let homes = [app.home.data.clone()].into_iter().chain(app.home.caches_to_read());
    let entries = homes.filter_map(|home| fs::read_dir(home.join(FOLDER)).ok()).flatten().flatten();
    let mut files: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|file| file.extension() == Some("json".as_ref())).collect();
    files.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
    files
}

impl App {
    /// Writes down what had to wait, for as long as the store takes it.
    pub(super) fn write_postponed(&self) {
        for file in postponed(self).iter().take(WRITTEN_PER_REQUEST) {
            // The lock keeps two processes from both counting it, and goes if one is killed.
            let Ok(mut claim) = File::options().read(true).write(true).open(file) else { continue };
            if claim.try_lock().is_err() {
                continue;
            }
            // Any other failure, such as a task that has gone since, would only come again.
            if self.write_from(&mut claim).is_err_and(|error| error.is::<Unwritable>()) {
                return;
            }
            // Emptied too, in case its folder does not let it be removed.
            let _ = claim.set_len(0).and(fs::remove_file(file));
        }
    }

    fn write_from(&self, file: &mut File) -> Result<()> {
        let (root, entry): (PathBuf, LateWrite) = serde_json::from_str(&io::read_to_string(file)?)?;
        self.call_in(root).memory()?.write_down(&entry)
    }

    /// A request of our own, in no conversation.
    pub(super) fn call_in(&self, root: PathBuf) -> EngineCall<'_> {
        EngineCall::new(self, Conversation { cwd: root, ..Conversation::default() }, Cancel::default())
    }
}

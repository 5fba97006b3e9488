//! What a conversation's context costs, and four ways to make it cheaper. Each of those is off until it is asked for.

mod debug_log;
pub mod entry;
mod ledger;
pub mod overrides;
pub mod read_many;
mod repeat_reads;
pub mod report;
pub mod results;
mod settings;
mod shell_text;
pub mod summary;
mod tally;
#[cfg(test)]
mod tests;
mod tokens;
mod toolset;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use entry::{LogEntry, ToolSchema};
use ledger::Ledger;
use lru::LruCache;
use overrides::{Change, Overrides};
use report::Report;
use serde_json::Value;
pub use settings::Settings;
use throughline_base::panics::lock;
use throughline_base::project::home::Home;
pub use tokens::tokens;

use crate::shrink;

/// A ledger that is dropped is made again from the conversation's log.
const MAX_LEDGERS: NonZero<usize> = NonZero::new(64).unwrap();

pub struct Budget {
    /// The row's config, which the saved overrides outrank.
    config: Vec<Value>,
    pub overrides: Overrides,
    home: Home,
    /// Our guidance and the descriptions of our tools. Their names would not do: another plugin may own one.
    own_texts: Vec<&'static str>,
    settings: Mutex<Arc<Settings>>,
    ledgers: Mutex<LruCache<String, Arc<Mutex<Ledger>>>>,
}

impl Budget {
    pub fn new(config: Vec<Value>, dsh_home: &Path, home: Home, own_texts: Vec<&'static str>) -> Budget {
        let budget = Budget {
            config,
            overrides: Overrides::new(dsh_home, &home),
            home,
            own_texts,
            settings: Mutex::default(),
            ledgers: Mutex::new(LruCache::new(MAX_LEDGERS)),
        };
        budget.reload();
        budget
    }

    /// As last read.
    pub fn settings(&self) -> Arc<Settings> {
        lock(&self.settings).clone()
    }

    /// Reads the saved overrides again, which another process or an editor may have changed.
    pub fn reload(&self) -> Arc<Settings> {
        let saved = self.overrides.read();
        let mut settings = Settings::from_layers(self.config.iter().chain(saved.as_ref().ok()));
        settings.remarks.extend(saved.err().map(|error| format!("{error:#}")));
        let settings = Arc::new(settings);
        *lock(&self.settings) = settings.clone();
        settings
    }

    /// Saves all of `changes`, or none of them.
    pub fn set(&self, changes: &[Change]) -> Result<Arc<Settings>> {
        self.overrides.change(changes)?;
        Ok(self.reload())
    }

    /// Starts the conversation's ledger afresh, for its log to be recorded from the beginning.
    pub fn open_ledger(&self, conversation: &str, cwd: PathBuf) {
        // Also for a user who has since switched shrinking off.
        shrink::remove_old_full_texts(&self.home);
        lock(&self.ledgers).put(conversation.to_owned(), Arc::new(Mutex::new(Ledger::new(cwd))));
    }

    /// False if the conversation has no ledger, and needs one.
    pub fn record(&self, conversation: &str, entries: Vec<LogEntry>) -> bool {
        let settings = self.reload();
        if !settings.enabled {
            lock(&self.ledgers).clear();
            return true;
        }
        let record = |ledger: &mut Ledger| {
            for entry in entries {
                let effect = self.effect_of(&entry, ledger, &settings);
                ledger.record(entry, effect, &settings, &self.own_texts);
            }
        };
        self.with_ledger(conversation, record).is_some()
    }

    /// An empty report for a conversation that has no ledger.
    pub fn report(&self, conversation: &str) -> Report {
        let settings = self.reload();
        let report = |ledger: &mut Ledger| Report::new(ledger, &settings);
        self.with_ledger(conversation, report).unwrap_or_else(|| report(&mut Ledger::new(PathBuf::new())))
    }

    /// Changes whenever the report does, and costs far less.
    pub fn revision(&self, conversation: &str) -> (Option<usize>, Option<Value>) {
        (self.with_ledger(conversation, |ledger| ledger.entries), self.overrides.read().ok())
    }

    /// The tools to hide from an agent that is being created in `cwd`.
    pub fn tools_to_hide<'a>(&self, cwd: &Path, tools: &'a [ToolSchema]) -> Vec<&'a ToolSchema> {
        let settings = self.reload();
        let is_on = settings.enabled && settings.toolset.enabled;
        let hidden = if is_on { toolset::to_hide(&settings.toolset, cwd, tools) } else { Vec::new() };
        let names: Vec<&str> = hidden.iter().map(|tool| tool.name.as_str()).collect();
        debug_log::write(&settings.debug, &format!("new agent in {}: hiding {names:?}", cwd.display()));
        hidden
    }

    fn with_ledger<T>(&self, conversation: &str, work: impl FnOnce(&mut Ledger) -> T) -> Option<T> {
        let ledger = lock(&self.ledgers).get(conversation)?.clone();
        Some(work(&mut lock(&ledger)))
    }
}

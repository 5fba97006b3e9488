//! What one process shares between its requests, and what one request works with.

pub mod anchoring;
mod approval;
pub mod books;
pub mod call;
pub mod conversation;
mod deliveries;
mod derived;
mod gating;
mod handoff;
pub mod ids;
mod judging;
pub mod memory;
pub mod model;
mod outbox;
pub mod outline;
pub mod past_work;
pub mod peers;
mod planning;
mod planning_memo;
pub mod project_facts;
mod purging;
pub mod recall;
mod recording;
pub mod recording_memo;
mod review;
pub mod sharing;
pub mod status;
pub mod tasks;
pub mod todo_list;
mod trials;
pub mod usages;
mod vouching;

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use conversation::Memos;
use outbox::{Sent, Unsettled};
use throughline_base::health::Health;
use throughline_base::project::home::Home;
use throughline_base::project::policy::Policy;
use throughline_index::{IgnoreLookup, Index, Indexes};
use throughline_memory::anchor::Outlines;
use throughline_memory::insight::catalog::Catalogs;
use throughline_memory::insight::shared::Folders;
use throughline_memory::store::{Store, checkouts};

use crate::config::Config;
use crate::config::switches::Switches;
use crate::rules::RuleFiles;

pub struct App {
    pub config: Config,
    pub store: Store,
    /// What was said and done in tasks.
    pub work: Store,
    /// What the gate has put into this request's reply.
    outbox: Mutex<Vec<Sent>>,
    shared: Arc<Shared>,
}

/// What outlasts a request.
pub struct Shared {
    pub switches: Switches,
    pub policy: Policy,
    pub health: Arc<Health>,
    pub indexes: Indexes,
    pub catalogs: Catalogs,
    pub ignore_rules: IgnoreLookup,
    pub outlines: Outlines,
    pub shared_folders: Folders,
    pub memos: Memos,
    pub rule_files: RuleFiles,
    unsettled: Unsettled,
    pub home: Home,
}

impl Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

impl App {
    /// Opens and creates nothing until it is needed.
    pub fn new(config: Config, home: &Home) -> App {
        let (policy, health) = (Policy::new(&config.policy), Arc::new(Health::new(home)));
        let shared = Shared {
            switches: Switches::new(home),
            indexes: Indexes::new(home, &config.index, &policy.exclude),
            catalogs: Catalogs::new(home, throughline_gate::trigger_cues),
            ignore_rules: IgnoreLookup::default(),
            outlines: Outlines::default(),
            shared_folders: Folders::default(),
            memos: Memos::default(),
            rule_files: RuleFiles::default(),
            unsettled: Unsettled::default(),
            home: home.clone(),
            policy,
            health,
        };
        App {
            config,
            store: Store::new(home, shared.health.clone()),
            work: Store::of_recorded_work(home, shared.health.clone()),
            outbox: Mutex::default(),
            shared: Arc::new(shared),
        }
    }

    /// The same app for one request, with the user's switches as they stand now and postponed bookkeeping done.
    pub fn switched(&self) -> App {
        let config = self.switches.laid_over(&self.config);
        let mut app = App {
            config,
            store: self.store.for_new_request(),
            work: self.work.for_new_request(),
            outbox: Mutex::default(),
            shared: self.shared.clone(),
        };
        app.write_postponed();
        // What that met, in whichever project, has no bearing on the request.
        (app.store, app.work) = (self.store.for_new_request(), self.work.for_new_request());
        app
    }

    /// Runs writes that fail with `Unwritable` unless they can be made at once, to whichever file.
    pub fn if_free<T>(&self, work: impl FnOnce() -> T) -> T {
        self.store.if_free(|| self.work.if_free(work))
    }

    /// Stops background work, and leaves the store whole in its one file.
    pub fn close(&self) {
        self.indexes.close();
        self.store.close();
        self.work.close();
    }

    /// The index of `root`, set up as the user has asked for that checkout.
    pub fn index(&self, root: &Path) -> Result<Arc<Index>> {
        let index = self.indexes.open(root)?;
        // Search must work without the store.
        if let Ok(wishes) = self.store.read(|connection| checkouts::wishes(connection, root)) {
            index.wish(wishes.watch, wishes.documents);
        }
        Ok(index)
    }
}

//! Small, bounded questions for a small model. The model gives probabilities; the thresholds and actions are here.
//!
//! Open a [`Judge`], keep a [`Turn`] for each conversation, and tell an [`Asker`] what happens:
//!
//! | When | Call | Then |
//! |---|---|---|
//! | the user speaks | [`Turn::new`], or [`Turn::add_request`] in mid-turn | |
//! | a tool is about to run | [`Asker::approval_for`] | ask the user, if there is a reason |
//! | a tool has a result | [`Turn::note`], [`Asker::screen`], [`Asker::revise`] | replace the result, if there is another |
//! | the agent stops | [`Asker::turn_stopping`] | send the nudge and save the lesson, if any |
//!
//! Each of these gives nothing unless the judge is enabled and that point is active, and none of them fails. A
//! [`Turn`] is plain data and all other state is in files, so a process that lives for one event can do the same.

mod cascade;
mod decision;
mod failure;
mod http;
pub mod ledger;
mod outage;
mod outgoing;
mod point;
pub mod points;
pub mod provider;
pub mod question;
pub mod settings;
mod turn;
mod wire;

use std::path::PathBuf;
use std::sync::Arc;

pub use cascade::{HostModel, HostQuestion};
pub use decision::{Asker, Inquiry, Source};
pub use failure::{Failure, FailureKind};
pub use point::{Mode, Point};
use provider::{Provider, Record, Route};
use serde_json::Value;
use settings::Settings;
use throughline_base::project::home::Home;
use throughline_base::project::paths;
pub use turn::{ToolCall, Turn};
pub use wire::{Completion, Usage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    /// It lends its own models, and most points start active there.
    Dsh,
    Other,
}

/// Where the two config files are.
#[derive(Clone, Debug)]
pub struct Files {
    pub record: PathBuf,
    pub kernel: PathBuf,
}

impl Files {
    pub fn from_env() -> Files {
        let file = |variable: &str, usual: &str| {
            let given = std::env::var(variable).ok().filter(|path| !path.trim().is_empty());
            paths::expand_home(given.as_deref().unwrap_or(usual))
        };
        Files {
            record: file("JEV_SKILL_CONFIG", "~/.config/typesafe-ai-jev-skill.json"),
            kernel: file("JEV_JUDGE_CONFIG", "~/.config/jev-judge/kernel.json"),
        }
    }
}

pub struct Judge {
    pub settings: Settings,
    /// Every judge that is set up properly, in the order of the config.
    pub providers: Vec<Arc<Provider>>,
    /// What is wrong with the config. Each costs only itself.
    pub problems: Vec<String>,
    host: Host,
    home: Home,
}

impl Judge {
    /// `row` holds the layers of the dsh row's config, which lie over the kernel file. Sends and writes nothing.
    pub fn open(files: &Files, row: &[Value], host: Host, home: &Home) -> Judge {
        let (settings, mut problems) = Settings::load(&files.kernel, row);
        let record = Record::read(&files.record).unwrap_or_else(|error| {
            problems.push(format!("{error:#}"));
            None
        });
        let providers = provider::all(&settings.judges, record.as_ref(), &mut problems);
        if settings.enabled && providers.is_empty() {
            problems.push(format!("The judge is enabled, but none is set up. {HOW_TO_SET_UP}"));
        }
        let named = settings.tiers.iter().chain(settings.routes.values().flatten().flatten());
        let unknown = named.filter(|name| providers.iter().all(|provider| provider.name != **name));
        problems.extend(unknown.map(|name| format!("`{name}` is in tiers or routes, but is no working judge.")));
        Judge { settings, providers, problems, host, home: home.clone() }
    }

    /// Whether the user has agreed to calls that they did not type, and there is someone to take them.
    pub fn is_on(&self) -> bool {
        self.settings.enabled && self.providers.iter().any(|provider| self.can_reach(provider))
    }

    pub fn uses_host_models(&self) -> bool {
        self.providers.iter().any(|provider| matches!(provider.route, Route::Host))
    }

    /// The mode that the config gives `point`, whether or not the judge is on.
    fn configured_mode(&self, point: Point) -> Mode {
        let chosen = |id: &str| self.settings.modes.get(id).copied().flatten();
        let usual = if self.host == Host::Dsh && point != Point::Risk { Mode::Active } else { Mode::Shadow };
        chosen(&point.to_string()).or(chosen("default")).unwrap_or(usual)
    }

    /// The mode in force. An automatic point that no judge could answer is off.
    pub fn mode(&self, point: Point) -> Mode {
        if !point.is_automatic() {
            Mode::Active
        } else if self.settings.enabled && self.route(point).iter().any(|judge| judge.takes(point.capability())) {
            self.configured_mode(point)
        } else {
            Mode::Off
        }
    }

    pub fn ledger_file(&self) -> PathBuf {
        let chosen = self.settings.ledger.path.as_deref().filter(|path| !path.trim().is_empty());
        // Joined, so that a relative path does not end up in the user's project.
        self.home.logs().join(chosen.map_or(ledger::FILE.into(), paths::expand_home))
    }

    /// The judges of `point`, in the order they are asked.
    pub fn route(&self, point: Point) -> Vec<&Arc<Provider>> {
        let routed = self.settings.routes.get(&point.to_string()).and_then(Option::as_ref);
        let names = routed.or(Some(&self.settings.tiers).filter(|tiers| !tiers.is_empty()));
        let named = |name: &String| self.providers.iter().find(|provider| provider.name == *name);
        let mut route: Vec<_> = match names {
            Some(names) => names.iter().filter_map(named).collect(),
            None => self.providers.iter().collect(),
        };
        route.retain(|provider| self.can_reach(provider));
        route
    }

    fn can_reach(&self, provider: &Provider) -> bool {
        self.host == Host::Dsh || matches!(provider.route, Route::Http(_))
    }
}

pub const HOW_TO_SET_UP: &str = "Add a provider record, or an entry under `judges` such as {\"main\": {\"type\": \
    \"host\"}} for dsh's own model; `throughline doctor` shows the files.";

#[cfg(test)]
mod tests;

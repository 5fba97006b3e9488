//! The judges that are configured, and which of them each point asks.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use throughline_base::project::home::Home;
use throughline_base::project::paths;

use crate::point::{Mode, Point};
use crate::provider;
use crate::provider::{Provider, Record, Route};
use crate::settings::Settings;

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
    pub(crate) host: Host,
    pub(crate) home: Home,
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

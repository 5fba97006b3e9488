//! The switches of the settings card. They outrank the config, in every process, from its next request on.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use throughline_base::in_use;
use throughline_base::message;
use throughline_base::project::home::{Home, create_private_dir, private_file};
use throughline_base::text::decode::read_text;

use super::Config;

/// Named by its config key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Switch {
    #[serde(rename = "autoContext.enabled")]
    Inject,
    #[serde(rename = "autoContext.hold")]
    Hold,
    #[serde(rename = "autoContext.rules")]
    Rules,
    #[serde(rename = "tasklist.enabled")]
    Tasks,
    #[serde(rename = "tasklist.record")]
    Record,
    #[serde(rename = "tasklist.syncHostOnAdopt")]
    SyncTodos,
    #[serde(rename = "lazyIndexing")]
    IndexOnRead,
    #[serde(rename = "reflection.enabled")]
    Reflect,
    #[serde(rename = "llmQueryExpansion")]
    ExpandQueries,
}

serde_plain::derive_display_from_serialize!(Switch);

impl Switch {
    /// Each is followed by those that need it.
    pub const ALL: [Switch; 9] = {
        use Switch::*;
        [Inject, Hold, Rules, Tasks, Record, SyncTodos, Reflect, IndexOnRead, ExpandQueries]
    };

    /// The switch that has to be on too, for this one to have any effect.
    pub fn needs(self) -> Option<Switch> {
        match self {
            Switch::Hold | Switch::Rules => Some(Switch::Inject),
            Switch::Record | Switch::SyncTodos | Switch::Reflect => Some(Switch::Tasks),
            Switch::Inject | Switch::Tasks | Switch::IndexOnRead | Switch::ExpandQueries => None,
        }
    }

    /// How it is set, whether or not another overrules it.
    pub fn is_on(self, config: &Config) -> bool {
        match self {
            Switch::Inject => config.auto_context.gate.enabled,
            Switch::Hold => config.auto_context.gate.hold,
            Switch::Rules => config.auto_context.gate.rules,
            Switch::Tasks => config.tasklist.enabled,
            Switch::Record => config.tasklist.record,
            Switch::SyncTodos => config.tasklist.sync_host_on_adopt,
            Switch::IndexOnRead => config.lazy_indexing,
            Switch::Reflect => config.reflection.enabled,
            Switch::ExpandQueries => config.llm_query_expansion,
        }
    }

    fn of(self, config: &mut Config) -> &mut bool {
        match self {
            Switch::Inject => &mut config.auto_context.gate.enabled,
            Switch::Hold => &mut config.auto_context.gate.hold,
            Switch::Rules => &mut config.auto_context.gate.rules,
            Switch::Tasks => &mut config.tasklist.enabled,
            Switch::Record => &mut config.tasklist.record,
            Switch::SyncTodos => &mut config.tasklist.sync_host_on_adopt,
            Switch::IndexOnRead => &mut config.lazy_indexing,
            Switch::Reflect => &mut config.reflection.enabled,
            Switch::ExpandQueries => &mut config.llm_query_expansion,
        }
    }
}

impl Config {
    /// The switch that keeps `switch` from having its effect: the one that it needs, or else itself.
    pub fn stopped_by(&self, switch: Switch) -> Option<Switch> {
        switch.needs().into_iter().chain([switch]).find(|switch| !switch.is_on(self))
    }

    pub fn in_force(&self, switch: Switch) -> bool {
        self.stopped_by(switch).is_none()
    }
}

pub struct Switches {
    folder: PathBuf,
}

impl Switches {
    pub fn new(home: &Home) -> Switches {
        Switches { folder: home.data.clone() }
    }

    /// Those that the user has set.
    pub fn chosen(&self) -> Result<Vec<(Switch, bool)>> {
        let saved = self.read()?;
        let choice = |switch: Switch| Some((switch, saved.get(&switch.to_string())?.as_bool()?));
        Ok(Switch::ALL.into_iter().filter_map(choice).collect())
    }

    /// `config` with the user's choices laid over it, and a remark for each that overrules it.
    pub fn laid_over(&self, config: &Config) -> Config {
        let mut config = config.clone();
        match self.chosen() {
            Ok(chosen) => {
                for (switch, on) in chosen {
                    if std::mem::replace(switch.of(&mut config), on) != on {
                        let remark = match on {
                            true => message!("{switch} is on, as set in the settings card.", switch),
                            false => message!("{switch} is off, as set in the settings card.", switch),
                        };
                        config.remarks.push(remark.to_string());
                    }
                }
            }
            Err(error) => config.remarks.push(format!("{error:#}.")),
        }
        config
    }

    /// `None` leaves the switch to the config again.
    pub fn set(&self, switch: Switch, on: Option<bool>) -> Result<()> {
        create_private_dir(&self.folder)?;
        let turn = private_file().open(self.folder.join("switches.lock"))?;
        turn.lock()?;
        let mut saved = self.read()?;
        match on {
            Some(on) => saved.insert(switch.to_string(), on.into()),
            None => saved.shift_remove(&switch.to_string()),
        };
        let mut staged = tempfile::NamedTempFile::new_in(&self.folder)?;
        writeln!(staged, "{:#}", Value::Object(saved))?;
        staged.as_file().sync_all()?;
        Ok(in_use::persist(staged, &self.file())?)
    }

    fn file(&self) -> PathBuf {
        self.folder.join("switches.json")
    }

    fn read(&self) -> Result<Map<String, Value>> {
        let saved = match read_text(&self.file()) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Map::new()),
            text => text.and_then(|text| Ok(serde_json::from_str(&text)?)),
        };
        saved.with_context(|| message!("{file} cannot be read; repair or delete it", file = self.file()))
    }
}

//! The kernel file, with the dsh row's config laid over it.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use throughline_base::bounded::Bounded;
use throughline_base::layers::{self, Layered};
use throughline_base::text::decode::read_text;
use throughline_base::text::secrets;

use crate::point::{Mode, Point};

pub type Milliseconds = Bounded<1, 600_000>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    pub modes: BTreeMap<String, Option<Mode>>,
    pub routes: BTreeMap<String, Option<Vec<String>>>,
    pub tiers: Vec<String>,
    pub timeout_ms: Option<Milliseconds>,
    pub uncertainty: Uncertainty,
    pub ledger: Ledger,
    pub options: Options,
    /// As written, by name. `provider` reads them.
    #[serde(skip)]
    pub judges: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Uncertainty {
    pub low: f64,
    pub high: f64,
    pub min_confidence: f64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
    pub path: Option<String>,
    pub record_state: bool,
    pub max_bytes: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(rename = "judge.items")]
    items: Items,
    #[serde(rename = "judgeItems")]
    items_by_alias: Items,
    pub admission: Admission,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Items {
    max_items: Option<Bounded<1, 20>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Admission {
    pub min_chars: usize,
    /// Without a list, the tools are those of the shrinker.
    pub tool_names: Option<Vec<String>>,
}

const USUAL_UNCERTAINTY: Uncertainty = Uncertainty { low: 0.2, high: 0.8, min_confidence: 0.5 };

impl Default for Settings {
    fn default() -> Settings {
        let ids = || Point::all().map(|point| point.to_string());
        let admission = Admission { min_chars: 4000, tool_names: None };
        Settings {
            enabled: false,
            modes: ids().chain(["default".into()]).map(|id| (id, None)).collect(),
            routes: ids().map(|id| (id, None)).collect(),
            tiers: Vec::new(),
            timeout_ms: None,
            uncertainty: USUAL_UNCERTAINTY,
            ledger: Ledger { path: None, record_state: false, max_bytes: 8 << 20 },
            options: Options { items: Items::default(), items_by_alias: Items::default(), admission },
            judges: Map::new(),
        }
    }
}

impl Layered for Settings {}

impl Options {
    pub fn items_a_request(&self) -> Option<usize> {
        self.items.max_items.or(self.items_by_alias.max_items).map(|most| most.0)
    }
}

impl Settings {
    pub(super) fn load(kernel_file: &Path, row: &[Value]) -> (Settings, Vec<String>) {
        let (kernel, unreadable) = match read_json(kernel_file) {
            Ok(kernel) => (kernel, None),
            Err(error) => (None, Some(format!("{error:#}"))),
        };
        let (settings, remarks) = Settings::from_layers(kernel.iter().chain(row));
        (settings, unreadable.into_iter().chain(remarks).collect())
    }

    /// Also returns what is wrong with the layers.
    pub fn from_layers<'a>(layers: impl IntoIterator<Item = &'a Value>) -> (Settings, Vec<String>) {
        let mut layers: Vec<Value> = layers.into_iter().cloned().collect();
        // The user names the judges, so they are not among the known keys.
        let all_judges: Vec<Value> =
            layers.iter_mut().filter_map(|layer| layer.as_object_mut()?.shift_remove("judges")).collect();
        let (mut settings, mut remarks) = layers::read::<Settings>(&layers);
        for judges in all_judges {
            match judges {
                Value::Object(named) => settings.judges.extend(named),
                Value::Null => {}
                _ => remarks.push("judges is ignored: it is not a mapping.".into()),
            }
        }
        let Uncertainty { low, high, min_confidence } = settings.uncertainty;
        if !([0.0, low, high, 1.0].is_sorted() && (0.0..=1.0).contains(&min_confidence)) {
            remarks.push("uncertainty is ignored: its values go from 0 to 1, with low at most high.".into());
            settings.uncertainty = USUAL_UNCERTAINTY;
        }
        (settings, remarks.iter().map(|remark| secrets::mask(remark).into_owned()).collect())
    }
}

/// `None` if there is no such file.
pub(super) fn read_json(file: &Path) -> Result<Option<Value>> {
    let text = match read_text(file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        text => text.with_context(|| format!("{} cannot be read", file.display()))?,
    };
    serde_json::from_str(&text).with_context(|| format!("{} is ignored: it is not valid JSON", file.display()))
}

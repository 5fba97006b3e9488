//! Our own failures, kept where `memory_stats` and `doctor` can show them, from any process.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::message::serialize_kept;
use crate::panics::lock;
use crate::project::home::{Home, create_private_dir};
use crate::text::{clip, secrets};

/// A problem that has not come back for this long is dropped.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Problem {
    #[serde(serialize_with = "serialize_kept")]
    pub feature: String,
    #[serde(serialize_with = "serialize_kept")]
    pub problem: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
}

/// The latest problem of each feature, one file each.
pub struct Health {
    folder: PathBuf,
    /// Also in memory, because the problem may be that the folder cannot be written.
    seen: Mutex<BTreeMap<String, Problem>>,
}

impl Health {
    pub fn new(home: &Home) -> Health {
        Health { folder: home.data.join("health"), seen: Mutex::default() }
    }

    pub fn report(&self, feature: &str, problem: &str) {
        let problem = clip(&secrets::mask(problem), 600).into_owned();
        let entry = Problem { feature: feature.to_owned(), problem, at: Timestamp::now() };
        let _ =
            create_private_dir(&self.folder).and_then(|()| fs::write(self.file(feature), serde_json::to_vec(&entry)?));
        lock(&self.seen).insert(feature.to_owned(), entry);
    }

    /// The feature works again.
    pub fn clear(&self, feature: &str) {
        lock(&self.seen).remove(feature);
        let _ = fs::remove_file(self.file(feature));
    }

    pub fn problems(&self) -> Vec<Problem> {
        let mut all = lock(&self.seen).clone();
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let entry = fs::read(file.path()).ok().and_then(|bytes| serde_json::from_slice::<Problem>(&bytes).ok());
            match entry {
                Some(old) if old.at.duration_until(Timestamp::now()) > KEPT_FOR => drop(fs::remove_file(file.path())),
                Some(entry) => drop(all.insert(entry.feature.clone(), entry)),
                None => {}
            }
        }
        all.into_values().collect()
    }

    fn file(&self, feature: &str) -> PathBuf {
        self.folder.join(format!("{:016x}.json", xxh3_64(feature.as_bytes())))
    }
}

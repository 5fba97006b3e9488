//! The config of a command, which has no dsh to hand it one.

use serde_json::Value;
use throughline_base::layers;
use throughline_engine::config::Config;
use throughline_engine::config::profiles::{self, RowOverride};
use throughline_engine::config::rows::{BUDGET, GIT, JUDGE, MEMORY, Row};

/// dsh's home patch over the profile named. A folder that any entry of any profile keeps out stays out.
pub fn config(profile: Option<&str>) -> Config {
    let (overrides, unreadable) = profiles::overrides();
    let applies = |entry: &&RowOverride| profile_of(entry).is_none_or(|name| Some(name) == profile);
    let applying: Vec<RowOverride> = overrides.iter().filter(applies).cloned().collect();
    let mut config = Config::from_layers(layers_of(&MEMORY, &applying));
    overrides.iter().for_each(|entry| entry.keep_out(&mut config.policy));
    config.remarks.extend(unreadable.iter().map(|file| file.problem.clone()));
    config.policy.unreadable_lists = unreadable.into_iter().find(|file| file.lists_roots).map(|file| file.problem);
    config.git = layers::read(layers_of(&GIT, &applying)).0;
    config.judge = layers_of(&JUDGE, &applying).cloned().collect();
    config.budget = layers_of(&BUDGET, &applying).cloned().collect();
    config
}

/// As in dsh, a later entry for a row replaces an earlier one whole.
fn layers_of<'a>(row: &Row, overrides: &'a [RowOverride]) -> impl Iterator<Item = &'a Value> {
    let last_of = |id| overrides.iter().rfind(|entry| entry.row == id);
    [row.old_id, row.id].into_iter().filter_map(last_of).map(|entry| &entry.config)
}

fn profile_of(entry: &RowOverride) -> Option<&str> {
    let folder = entry.file.parent()?;
    folder.parent()?.ends_with("profiles").then(|| folder.file_name()?.to_str())?
}

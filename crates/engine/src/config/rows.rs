//! The rows that our package mounts in dsh, each in place of another plugin's.

use serde_json::Value;
use throughline_base::layers;
use throughline_context::budget;
use throughline_context::review;
use throughline_judge as judge;

use super::Config;

#[derive(Debug)]
pub struct Row {
    pub id: &'static str,
    /// The row of the plugin that this one replaces. An override filed there goes on applying, below ours.
    pub old_id: &'static str,
    /// What is wrong with a config for this row.
    pub remarks: fn(&Value) -> Vec<String>,
}

pub const MEMORY: Row =
    Row { id: "throughline", old_id: "project-memory", remarks: |config| Config::from_layers([config]).remarks };

pub const BUDGET: Row = Row {
    id: "throughline-budget",
    old_id: "context-budget",
    remarks: |config| budget::Settings::from_layers([config]).remarks,
};

pub const JUDGE: Row = Row {
    id: "throughline-judge",
    old_id: "judge-kernel",
    remarks: |config| judge::settings::Settings::from_layers([config]).1,
};

pub const GIT: Row = Row {
    id: "throughline-git",
    old_id: "community-git-review",
    remarks: |config| layers::read::<review::Settings>([config]).1,
};

impl Row {
    /// The row that takes the config filed under `id`.
    pub fn taking(id: &str) -> Option<&'static Row> {
        [&MEMORY, &BUDGET, &JUDGE, &GIT].into_iter().find(|row| row.takes(id))
    }

    /// The row that `name` is plainly meant for: an id in any spelling, with a slip or two, or a package's name.
    pub fn meant_by(name: &str) -> Option<&'static Row> {
        let letters = |name: &str| name.to_lowercase().replace(|sign: char| !sign.is_alphanumeric(), "");
        let name = letters(name);
        let is_meant =
            |id: &str| name.contains(&letters(id)) || slips(name.trim_start_matches("dsh"), &letters(id)) <= 2;
        let ends_as = |row: &Row| row.id.rsplit_once('-').is_none_or(|(_, part)| name.ends_with(part));
        [&BUDGET, &JUDGE, &GIT, &MEMORY]
            .into_iter()
            .find(|row| is_meant(row.old_id) || ((is_meant(row.id) || is_meant(MEMORY.id)) && ends_as(row)))
    }

    pub fn takes(&self, id: &str) -> bool {
        id == self.id || id == self.old_id
    }
}

/// How many letters must be added, dropped or changed to turn one word into the other.
fn slips(typed: &str, meant: &str) -> usize {
    let mut costs: Vec<usize> = (0..=meant.len()).collect();
    for typed_letter in typed.bytes() {
        let mut diagonal = costs[0];
        costs[0] += 1;
        for (at, letter) in meant.bytes().enumerate() {
            let cost = (diagonal + usize::from(letter != typed_letter)).min(costs[at] + 1).min(costs[at + 1] + 1);
            diagonal = std::mem::replace(&mut costs[at + 1], cost);
        }
    }
    costs[meant.len()]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde_json::json;

    use super::*;

    /// Numbers as `f32`, which some of them are.
    fn plain(value: &Value) -> String {
        value.as_f64().map_or_else(|| value.to_string(), |number| (number as f32).to_string())
    }

    fn leaves(key: &str, value: &Value, found: &mut BTreeMap<String, String>) {
        let Value::Object(members) = value else { return drop(found.insert(key[1..].into(), plain(value))) };
        for (name, member) in members {
            let name = if [".modes", ".routes"].contains(&key) { "*" } else { name };
            leaves(&format!("{key}.{name}"), member, found);
        }
    }

    fn documented(row: &Row) -> BTreeMap<String, String> {
        let page = include_str!("../../../../docs/configuration.md");
        let section = page.split("\n## ").find(|section| section.starts_with(&format!("`{}`", row.id))).unwrap();
        let mut found = BTreeMap::new();
        for cells in section.lines().filter(|line| line.starts_with("| `")).map(|line| Vec::from_iter(line.split('|')))
        {
            let default: Value = serde_json::from_str(cells[2].trim().trim_matches('`')).unwrap();
            found.extend(cells[1].split('`').skip(1).step_by(2).map(|key| (key.to_owned(), plain(&default))));
        }
        found
    }

    #[test]
    fn a_name_that_is_nearly_ours_is_meant_for_us() {
        for (row, names) in [
            (Some(MEMORY.id), "Throughline dsh-throughline through_line througline @yolk_vat-y/dsh-project-memory"),
            (Some(BUDGET.id), "dsh-throughline/budget dsh-context-budget"),
            (Some(GIT.id), "Throughline-Git"),
            (None, "memory timeline git tool-fs"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(Row::meant_by(name).map(|row| row.id), row, "{name}"));
        }
    }

    #[test]
    fn the_reference_has_every_key_with_its_default_and_no_other() {
        for (row, defaults) in [
            (&MEMORY, json!(Config::default())),
            (&BUDGET, json!(budget::Settings::default())),
            (&JUDGE, json!(judge::settings::Settings::default())),
            (&GIT, json!(review::Settings::default())),
        ] {
            let mut real = BTreeMap::new();
            leaves("", &defaults, &mut real);
            assert_eq!(documented(row), real, "{}", row.id);
        }
    }
}

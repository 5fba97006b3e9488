//! Which definitions of a file differ from those of an earlier version.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::checkout::Checkout;
use super::outlines::{Definition, Outline};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Difference {
    Removed,
    Changed,
    Added,
}

pub struct Differing {
    /// As `Cart.total` for a member.
    pub name: String,
    pub difference: Difference,
    /// Where it is now, unless it was removed.
    pub line: Option<u32>,
    /// The same for the same text, wherever that stands.
    pub digest: u64,
}

impl Checkout<'_> {
    /// Comments and layout make no difference. A class that came or went stands for its members, and a member that
    /// differs stands for its class.
    pub fn differences(&self, path: &str, earlier: Option<&[u8]>) -> Result<Vec<Differing>> {
        let (now, then) =
            (self.outline(path)?, earlier.map(|bytes| self.outlines.of_version(path, bytes)).transpose()?);
        let (now, then) = (by_name(now.as_deref()), by_name(then.as_deref()));
        let mut found: Vec<(&Definition, Difference)> = Vec::new();
        for (name, definition) in &now {
            match then.get(name) {
                None => found.push((definition, Difference::Added)),
                Some(old) if !old.code.is_same_code(&definition.code) => found.push((definition, Difference::Changed)),
                Some(_) => {}
            }
        }
        found.extend(
            then.iter().filter(|(name, _)| !now.contains_key(*name)).map(|(_, old)| (*old, Difference::Removed)),
        );

        let containers: FxHashSet<&str> = found.iter().filter_map(|(one, _)| one.container.as_deref()).collect();
        let came_or_went: FxHashSet<&str> = found
            .iter()
            .filter(|(_, difference)| *difference != Difference::Changed)
            .map(|(one, _)| &*one.name)
            .collect();
        found.retain(|(one, difference)| {
            let is_told_by_member = *difference == Difference::Changed && containers.contains(&*one.name);
            !is_told_by_member && one.container.as_deref().is_none_or(|container| !came_or_went.contains(container))
        });
        found.sort_by_key(|(one, difference)| (one.line, *difference, &one.name));
        let differing = found.into_iter().map(|(one, difference)| Differing {
            name: one.qualified_name(),
            difference,
            line: Some(one.line).filter(|_| difference != Difference::Removed),
            digest: one.code.text,
        });
        Ok(differing.collect())
    }
}

fn by_name(outline: Option<&Outline>) -> FxHashMap<String, &Definition> {
    outline.iter().flat_map(|outline| &outline.definitions).map(|one| (one.qualified_name(), one)).collect()
}

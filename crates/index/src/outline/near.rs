//! The names that someone may have meant by one that nothing has.

use anyhow::Result;

use super::sources::declarations_named;
use crate::extract::definition_key;
use crate::snapshot::Snapshot;

const MAX_NEAR_NAMES: usize = 3;
/// From here on, a name may have two slips.
const LONG_NAME_CHARS: usize = 8;
/// A shorter name begins too many others.
const LEAST_BEGINNING_CHARS: usize = 4;

/// The nearest first. Only names with the same first letter are compared, which keeps a large project quick.
pub fn names(snapshot: &Snapshot, name: &str) -> Result<Vec<String>> {
    let key = definition_key(name);
    let first_letter = &key[..key.ceil_char_boundary(1)];
    let (wanted, mut near) = (without_separators(&key), Vec::new());
    for term in snapshot.defined_names().filter(|term| term.starts_with(first_letter)) {
        near.extend(distance(&wanted, &without_separators(term)).map(|distance| (distance, term.to_owned())));
    }
    near.sort();
    near.dedup();
    let mut names = Vec::new();
    for (_, key) in near {
        // A term outlives the definitions that had it.
        names.extend(declarations_named(snapshot, &key)?.into_iter().next().map(|(_, symbol)| symbol.name));
        if names.len() == MAX_NEAR_NAMES {
            break;
        }
    }
    Ok(names)
}

fn without_separators(key: &str) -> String {
    key.replace(['_', '-'], "")
}

/// The letters to change, if they are few or `wanted` is how `other` begins.
fn distance(wanted: &str, other: &str) -> Option<usize> {
    let (length, other_length) = (wanted.chars().count(), other.chars().count());
    if length >= LEAST_BEGINNING_CHARS && other.starts_with(wanted) {
        return Some(other_length - length);
    }
    let most = if length < LONG_NAME_CHARS { 1 } else { 2 };
    if length.abs_diff(other_length) > most {
        return None;
    }
    Some(strsim::osa_distance(wanted, other)).filter(|distance| *distance <= most)
}

//! Keeps the segments few, and the old versions of files from taking more room than the live ones.

use std::path::Path;

use anyhow::Result;
use throughline_base::text::terms::term_key;

use super::layers::{Layer, Layers};
use super::segment::{Contents, entry};
use super::{Field, postings};

/// Segments of fewer documents are merged once there are too many of them.
const SMALL: usize = 2000;
const MAX_SMALL: usize = 16;

/// Whether anything was changed.
pub fn compact(folder: &Path, layers: &mut Layers) -> Result<bool> {
    let mut has_changed = false;
    while let Some(due) = due_for_merging(layers) {
        let merged = merge(due.iter().map(|at| &layers.0[*at]));
        let merged = (!merged.records.is_empty()).then(|| Layer::write(folder, merged)).transpose()?;
        due.into_iter().rev().for_each(|at| drop(layers.0.remove(at)));
        layers.0.extend(merged);
        has_changed = true;
    }
    Ok(has_changed)
}

/// Positions, in order.
fn due_for_merging(layers: &Layers) -> Option<Vec<usize>> {
    let sizes: Vec<[usize; 2]> = layers.0.iter().map(live_and_dead).collect();
    let small: Vec<usize> = (0..sizes.len()).filter(|at| sizes[*at][0] + sizes[*at][1] < SMALL).collect();
    if small.len() > MAX_SMALL {
        return Some(small);
    }
    let [live, dead] = [0, 1].map(|side| sizes.iter().map(|size| size[side]).sum::<usize>());
    // A segment with nothing live goes at no cost, and the oldest is the least likely to be wanted again.
    let unused = sizes.iter().position(|[live, _]| *live == 0);
    let worst = unused.or_else(|| (0..sizes.len()).max_by_key(|at| sizes[*at][1]));
    worst.filter(|_| dead > live.max(SMALL)).map(|at| vec![at])
}

/// In documents.
fn live_and_dead(layer: &Layer) -> [usize; 2] {
    let mut sizes = [0; 2];
    for (record, live) in layer.records.iter().zip(&layer.live) {
        sizes[usize::from(!live)] += record.chunks as usize + 1;
    }
    sizes
}

/// The live files of `layers`.
fn merge<'a>(layers: impl Iterator<Item = &'a Layer>) -> Contents {
    let (mut merged, mut lists, mut renumbered) = (Contents::default(), Vec::new(), Vec::new());
    for layer in layers.filter(|layer| layer.live.contains(&true)) {
        lists.extend(layer.segment.lists().map(|(key, list)| (key, renumbered.len(), list)));
        let numbers = copy_documents(layer, &mut merged);
        let is_live = |name: &&str| {
            layer
                .segment
                .list(Field::Defines, term_key(name))
                .into_iter()
                .flatten()
                .any(|(doc, _)| numbers[doc].is_some())
        };
        merged.names.extend(layer.segment.names().filter(is_live).flat_map(|name| [name, " "]));
        renumbered.push(numbers);
    }
    lists.sort_by_key(|(key, ..)| *key);
    for same_term in lists.chunk_by(|a, b| a.0 == b.0) {
        let (start, mut previous, mut holders) = (merged.postings.len(), 0, 0);
        for (_, layer, list) in same_term {
            for (doc, count) in list.clone().filter_map(|(doc, count)| Some((renumbered[*layer][doc]?, count))) {
                postings::encode(doc - previous, count, |word| merged.postings.push(word));
                (previous, holders) = (doc, holders + 1);
            }
        }
        merged.terms.extend((holders > 0).then(|| entry(same_term[0].0, start, holders)));
    }
    merged
}

/// Returns the new number of each document that was copied.
fn copy_documents(layer: &Layer, merged: &mut Contents) -> Vec<Option<u32>> {
    let (segment, mut previous) = (&layer.segment, None);
    let copy = |(doc, &owner): (usize, &u32)| {
        let file = Some(owner as usize).filter(|file| layer.live[*file])?;
        if previous.replace(file) != Some(file) {
            merged.records.push(layer.records[file].clone());
            merged.totals.push(segment.totals()[file]);
        }
        merged.owners.push(merged.records.len() as u32 - 1);
        for (lengths, field) in merged.lengths.iter_mut().zip(Field::ALL) {
            lengths.push(segment.lengths(field)[doc]);
        }
        merged.chunks.extend(segment.chunk(doc));
        merged.chunk_ends.push(merged.chunks.len() as u64);
        Some(merged.owners.len() as u32 - 1)
    };
    segment.owners().iter().enumerate().map(copy).collect()
}

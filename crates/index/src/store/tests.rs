//! However files come, go and are merged, an index says what one made in a single go would.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use throughline_testing::fuzz;

use super::builder::Builder;
use super::layers::{Layer, Layers};
use super::{Field, compaction, manifest, segment};
use crate::Settings;
use crate::extract::Extractor;
use crate::format::Format;
use crate::history::key;
use crate::loading::Loaded;
use crate::record::FileRecord;
use crate::snapshot::Snapshot;

const WORDS: [&str; 6] = ["cart", "tax", "refund", "coupon", "stock", "ship"];

fn layer_of<'a>(folder: &Path, files: impl IntoIterator<Item = (&'a String, &'a String)>) -> Layer {
    let (mut builder, settings) = (Builder::default(), Settings { chunk_chars: 100, ..Settings::default() });
    for (path, text) in files {
        let record = FileRecord { path: path.clone(), ..FileRecord::default() };
        let loaded = Loaded { record, content: Some((Format::Text, text.clone().into())) };
        let file = Extractor { settings: &settings, analyzer: &mut builder.analyzer }.extract(loaded);
        builder.add(file).unwrap();
    }
    Layer::write(folder, builder.finish()).unwrap()
}

/// Each word's places, as path, offset, count and length.
fn contents(layers: Layers) -> Vec<Vec<(String, usize, u32, u16)>> {
    let snapshot = Snapshot::of(layers);
    let places = |word| {
        let mut found = Vec::new();
        snapshot.postings(Field::Body, word).for_each(|it| {
            let offset = snapshot.chunk(it.doc).unwrap().bytes.start;
            found.push((snapshot.files[it.file].path.clone(), offset, it.count, it.length));
        });
        found.sort();
        found
    };
    WORDS.into_iter().chain(["absent"]).map(places).collect()
}

#[test]
fn edits_removals_and_merges_leave_what_a_new_index_would_hold() {
    let (dir, mut random) = (tempfile::tempdir().unwrap(), fuzz::rng(5));
    let (folder, mut files, mut layers, mut merges) = (dir.path(), BTreeMap::new(), Layers::default(), 0);
    for _ in 0..120 {
        let path = format!("{}.log", random.usize(..8));
        if random.usize(..5) == 0 {
            files.remove(&path);
            layers.retire(key(&path));
        } else {
            let length = if random.usize(..10) == 0 { 8000 } else { 40 };
            let words: Vec<&str> = (0..random.usize(..length)).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
            files.insert(path.clone(), words.join(" "));
            layers.push(layer_of(folder, files.get_key_value(&path)));
        }
        merges += usize::from(compaction::compact(folder, &mut layers).unwrap());
    }
    manifest::commit(folder, &layers).unwrap();
    let expected = contents(Layers(vec![layer_of(folder, &files)]));
    assert!(merges > 3 && layers.0.len() < 20 && !expected[0].is_empty());
    assert_eq!(contents(manifest::load(folder, &Layers::default()).unwrap().1), expected);
}

#[test]
fn a_mangled_segment_or_manifest_is_refused_or_harmless() {
    let (dir, random) = (tempfile::tempdir().unwrap(), &mut fuzz::rng(6));
    let files = BTreeMap::from([("a.log".to_owned(), WORDS.join(" ").repeat(9))]);
    let layers = Layers(vec![layer_of(dir.path(), &files)]);
    manifest::commit(dir.path(), &layers).unwrap();
    let paths = [manifest::path_in(dir.path()), segment::path_of(dir.path(), layers.0[0].segment.id)];
    let expected = contents(layers);
    for path in paths {
        let sound = fs::read(&path).unwrap();
        for _ in fuzz::rounds(300) {
            fs::write(&path, fuzz::mutated(random, &sound)).unwrap();
            if let Ok((_, layers)) = manifest::load(dir.path(), &Layers::default()) {
                assert_eq!(contents(layers), expected);
            }
        }
        fs::write(&path, sound).unwrap();
    }
}

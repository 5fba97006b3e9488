//! Mangled documents, from their bytes to the text that a hit would show.

use std::fs;

use throughline_testing::fuzz;

use super::Settings;
use super::extract::Extractor;
use super::format::{Format, Skip};
use super::loading::Loaded;
use super::source::Source;

const MARKDOWN: &str = "---\na: 1\n---\n# The `cart`\n\nCall issueRefund().\n\n> ## 退款\n> 先核对订单。\n\n```sh\n# no\n```\n\
                        Tax\n===\n\n- [a](b) *c*\n  ### Deep\n\n<div>\npassword: hunter2!\n</div>\n\n[x]: y\n";
const PROSE: &str = "====\nShop\n====\n\nCart\n----\n\nIt adds up ``total``.\n\n-----\n\n退款\n~~~~\n\n先核对订单。\n";

#[test]
fn every_chunk_of_a_mangled_document_is_read_back_from_the_line_it_cites() {
    let (dir, rng) = (tempfile::tempdir().unwrap(), &mut fuzz::rng(1));
    let settings = Settings { chunk_chars: 100, ..Settings::default() };
    let mut extractor = Extractor { settings: &settings, analyzer: &mut Default::default() };
    for (name, sample) in [("a.md", MARKDOWN), ("a.rst", PROSE), ("a.yml", MARKDOWN)] {
        for _ in fuzz::rounds(300) {
            let bytes = fuzz::mutated(rng, sample.repeat(2).as_bytes());
            fs::write(dir.path().join(name), &bytes).unwrap();
            let file = extractor.extract(Loaded::read(dir.path(), &settings, name));
            let Some(text) = Format::of(name).unwrap().decode(&bytes) else {
                assert_eq!(file.record.skipped, Some(Skip::Binary));
                continue;
            };
            assert_eq!(file.record.skipped, None, "{text:?}");
            let source = Source::checked(dir.path(), &file.record).unwrap();
            let lines: Vec<&str> = text.split('\n').collect();
            for chunk in &file.chunks {
                let shown = source.text_of(chunk).unwrap();
                let mut pairs = shown.split('\n').zip(&lines[chunk.line as usize - 1..]);
                assert!(pairs.all(|(shown, line)| file.record.has_secrets || line.contains(shown)), "{text:?}");
            }
        }
    }
}

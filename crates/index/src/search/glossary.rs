//! Lets a question find code and documents that use another word for the thing, or for a Chinese word the English one.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use throughline_base::text::terms::stem;

const LONGEST_WORD: usize = 5;

/// Each Chinese word and English stem, with the lines of the glossary that hold it.
static GROUPS: LazyLock<FxHashMap<Cow<str>, Vec<&str>>> = LazyLock::new(|| {
    let mut groups: FxHashMap<Cow<str>, Vec<&str>> = FxHashMap::default();
    for line in include_str!("glossary.txt").lines().filter(|line| !line.starts_with('#')) {
        line.split(' ').for_each(|word| groups.entry(stem(word)).or_default().push(line));
    }
    groups
});

/// The English words that mean what the word with this stem does.
pub fn synonyms(stem: &str) -> impl Iterator<Item = &'static str> + use<> {
    GROUPS.get(stem).into_iter().flatten().flat_map(|line| line.split(' ')).filter(|word| word.is_ascii())
}

/// Other words for those in a run of Chinese, which is read from the left, longest word first.
pub fn related(run: &str) -> Vec<&'static str> {
    let mut related = Vec::new();
    let mut rest = run;
    while let Some(first) = rest.chars().next() {
        let ends = rest.char_indices().take(LONGEST_WORD).map(|(at, c)| at + c.len_utf8());
        let known = ends.filter_map(|end| GROUPS.get_key_value(&rest[..end])).last();
        if let Some((word, lines)) = known {
            related.extend(lines.iter().flat_map(|line| line.split(' ')).filter(|other| other != word));
        }
        rest = &rest[known.map_or(first.len_utf8(), |(word, _)| word.len())..];
    }
    related
}

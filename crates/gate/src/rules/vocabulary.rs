//! The table in `vocabulary.txt`, which says what each word or phrase of a rule means.
//!
//! ```text
//! [never]                              the sense of the phrases below
//! never, do not, 不要                   phrases; articles, hyphens and letter case do not matter
//! [term: ops git-push; paths a | b]    a sense with members, which are those of `Meaning`
//! push+, `--force`                     `+` adds a word's inflections; backticks match only a code span
//! ```
//!
//! A later line overrules an earlier one, and a longer phrase a shorter one. There are no regular expressions,
//! because a hook's process would spend longer on compiling them than on reading the rules.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use throughline_base::text::terms::is_cjk;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sense {
    /// Not in the vocabulary.
    #[default]
    Word,
    Filler,
    /// A code span, or words that can only be a command, a path or a name from code.
    Code,
    /// The name of a program. Its `commands` are those of its rivals.
    Tool,
    /// Plain words for something that a call can do.
    Term,
    Branch,
    Production,
    CommitMessage,

    /// Forbids what the verb after it does.
    Never,
    /// The same, but also after a subject.
    MustNot,
    /// Forbids the verb or the noun after it.
    Avoid,
    /// As `Avoid`, when it is a label.
    Bad,
    /// Forbids what came before it.
    Banned,
    ReadOnly,
    Not,
    Instead,
    Over,
    Must,
    Allowed,
    May,
    Only,
    Prefer,
    Ask,
    Asked,

    Run,
    Use,
    Create,
    Edit,
    Delete,
    Skip,

    Before,
    After,
    First,
    Then,
    If,
    Existing,
    Unless,
    Without,
    In,
    For,
    Via,
    Because,
    This,
    Automatic,
    /// Speaks of a command that is given no arguments.
    Narrowing,

    And,
    Or,
    Comma,
    Colon,
    Dash,
    Open,
    Close,
    End,
}

#[derive(Debug, Default)]
pub struct Meaning {
    pub sense: Sense,
    pub ops: Vec<&'static str>,
    pub commands: Vec<&'static str>,
    /// Files that a rule can forbid to change.
    pub paths: Vec<&'static str>,
    /// Files that only say where a rule applies, since forbidding them all would go too far.
    pub changes: Vec<&'static str>,
    pub texts: Vec<&'static str>,
    /// The kind of check, as `guard.unless_ran` names it.
    pub check: Option<&'static str>,
}

impl Meaning {
    /// All the files that it stands for.
    pub fn files(&self) -> impl Iterator<Item = String> {
        self.paths.iter().chain(&self.changes).map(|path| path.to_string())
    }

    fn parse(header: &'static str) -> Option<Meaning> {
        let (sense, members) = header.split_once(": ").unwrap_or((header, ""));
        let mut meaning = Meaning { sense: serde_plain::from_str(sense).ok()?, ..Meaning::default() };
        for member in members.split("; ").filter(|member| !member.is_empty()) {
            let (name, values) = member.split_once(' ')?;
            let list = values.split(" | ").collect();
            match name {
                "ops" => meaning.ops = list,
                "commands" => meaning.commands = list,
                "paths" => meaning.paths = list,
                "changes" => meaning.changes = list,
                "texts" => meaning.texts = list,
                "check" => meaning.check = Some(values),
                _ => return None,
            }
        }
        Some(meaning)
    }
}

#[derive(Default)]
struct Vocabulary {
    meanings: Vec<Meaning>,
    /// By a hash of the words so far. `None` is the start of a longer phrase.
    phrases: FxHashMap<u64, Option<usize>>,
}

static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| Vocabulary::parse(include_str!("vocabulary.txt")).expect("the table is checked by a test"));

/// The longest phrase that `words` begin with, and how many of them it takes. A Chinese character is a word.
pub fn longest_phrase<'a>(words: impl Iterator<Item = &'a str>) -> Option<(&'static Meaning, usize)> {
    let (mut key, mut longest) = (0, None);
    for (word, count) in words.zip(1..) {
        key = word.split('-').filter(|part| !part.is_empty()).fold(key, extended);
        match VOCABULARY.phrases.get(&key) {
            Some(Some(at)) => longest = Some((&VOCABULARY.meanings[*at], count)),
            Some(None) => {}
            None => break,
        }
    }
    longest
}

/// What a code span means, for the few that do not mean just what they say.
pub fn of_code(code: &str) -> Option<&'static Meaning> {
    let at = (*VOCABULARY.phrases.get(&extended(CODE_KEY, code))?)?;
    Some(&VOCABULARY.meanings[at])
}

const CODE_KEY: u64 = 1;

fn extended(key: u64, word: &str) -> u64 {
    FxBuildHasher.hash_one((key, word))
}

impl Vocabulary {
    /// Fails with the line that makes no sense.
    fn parse(source: &'static str) -> Result<Vocabulary, &'static str> {
        let mut vocabulary = Vocabulary::default();
        for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
                Some(header) => vocabulary.meanings.push(Meaning::parse(header).ok_or(line)?),
                None => {
                    let meaning = vocabulary.meanings.len().checked_sub(1).ok_or(line)?;
                    line.split(", ").for_each(|phrase| vocabulary.add(phrase, meaning));
                }
            }
        }
        Ok(vocabulary)
    }

    fn add(&mut self, phrase: &str, meaning: usize) {
        if let Some(code) = phrase.strip_prefix('`') {
            self.phrases.insert(extended(CODE_KEY, code.trim_end_matches('`')), Some(meaning));
            return;
        }
        let mut keys = vec![0];
        for word in phrase.split([' ', '-']).flat_map(|word| word.split_inclusive(is_cjk)) {
            keys = match word.strip_suffix('+') {
                Some(base) => {
                    inflections(base).iter().flat_map(|form| keys.iter().map(|key| extended(*key, form))).collect()
                }
                None => keys.iter().map(|key| extended(*key, word)).collect(),
            };
            for key in &keys {
                self.phrases.entry(*key).or_default();
            }
        }
        self.phrases.extend(keys.into_iter().map(|key| (key, Some(meaning))));
    }
}

/// More than the real forms, which does no harm.
fn inflections(base: &str) -> Vec<String> {
    let (stem, last) = base.split_at(base.len() - 1);
    let endings: &[&str] = match last {
        "e" => &["e", "es", "ed", "ing"],
        "y" => &["y", "ies", "ied", "ying"],
        "t" => &["t", "ts", "ted", "ting", "tted", "tting"],
        "n" => &["n", "ns", "ned", "ning", "nning"],
        "p" => &["p", "ps", "ped", "ping", "pped", "pping"],
        _ => return ["", "s", "es", "ed", "ing"].iter().map(|ending| format!("{base}{ending}")).collect(),
    };
    endings.iter().map(|ending| format!("{stem}{ending}")).chain([format!("{base}s"), format!("{base}ed")]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trigger::CommandPattern;

    #[test]
    fn every_line_of_the_table_is_understood() {
        let vocabulary = Vocabulary::parse(include_str!("vocabulary.txt")).map_err(String::from).unwrap();
        for meaning in &vocabulary.meanings {
            assert!(meaning.ops.iter().all(|op| op.parse::<crate::Op>().is_ok()), "{meaning:?}");
            assert!(meaning.commands.iter().all(|command| CommandPattern::new(command).is_ok()), "{meaning:?}");
        }
        assert_eq!(Vocabulary::parse("[nevre]").err(), Some("[nevre]"));
    }
}

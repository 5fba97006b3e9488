//! Finds a trigger's intent phrase in a message, whatever its inflection.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_base::message::phrase;
use throughline_base::text::terms::{Run, fold, is_cjk, runs, stem};
use throughline_shell::listed;

use super::blanks::BLANK;

/// Words that may come between those of a phrase: "roll it back", "upgrade all our dependencies", "升级一下依赖".
const FILLERS: &str =
    "a an the all our my your its it this that these those some them new of 一 下 个 份 次 轮 些 都 了 的 所 有 这 那";
const MAX_FILLERS: usize = 4;
const MAX_PHRASE_TOKENS: usize = 24;

/// An English word or one Chinese character.
#[derive(Clone, Debug)]
pub struct Token {
    word: String,
    pub stem: String,
    is_forbidden: bool,
    /// Only spaces or a hyphen part it from the token before.
    joined: bool,
}

/// The tokens of `written`. `allowed` is the same text with the forbidden words blanked.
pub fn tokens(written: &str, allowed: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut stems: FxHashMap<&str, String> = FxHashMap::default();
    let mut end = 0;
    for run in runs(written) {
        let pieces: Vec<&str> = match run {
            Run::Word(word) => vec![word],
            Run::Cjk(run) => run.split_inclusive(|_| true).collect(),
        };
        for piece in pieces {
            let start = piece.as_ptr().addr() - written.as_ptr().addr();
            let is_forbidden = allowed.as_bytes()[start] == BLANK as u8;
            let joined = written[end..start].chars().all(|c| matches!(c, ' ' | '-' | '\'' | '’'));
            end = start + piece.len();
            let word = piece.to_lowercase();
            let stem = stems.entry(piece).or_insert_with(|| stem(&word).into_owned()).clone();
            tokens.push(Token { word, stem, is_forbidden, joined });
        }
    }
    tokens
}

impl Token {
    /// "Published" is a form of "publish"; "publisher" has its stem and is another word.
    fn is_form_of(&self, other: &Token) -> bool {
        let is_doer = |token: &Token| token.word.trim_end_matches('s').strip_suffix("er") == Some(&token.stem);
        self.stem == other.stem && is_doer(self) == is_doer(other)
    }
}

#[derive(Clone)]
pub struct Phrase {
    tokens: Vec<Token>,
}

impl Phrase {
    /// Fails with the reason why no message could match it.
    pub fn new(text: &str) -> Result<Phrase, &'static str> {
        let text = fold(text.trim()).to_ascii_lowercase();
        let mut tokens = tokens(&text, &text);
        let letters = || tokens.iter().flat_map(|token| token.word.chars());
        if letters().count() < if letters().any(is_cjk) { 2 } else { 4 } {
            return Err(phrase("it is too short (the least is 4 letters or 2 Chinese characters)"));
        }
        if tokens.len() > MAX_PHRASE_TOKENS {
            return Err(phrase("it is too long to turn up word for word"));
        }
        if text.contains(['.', '/', '\\', '*', '|']) {
            return Err(phrase("intents are plain words, not file names or patterns"));
        }
        let mut is_first = true;
        tokens.retain(|token| std::mem::take(&mut is_first) || !listed("a an the", &token.word));
        Ok(Phrase { tokens })
    }

    /// Chinese may put the object first, so 升级依赖 is also said 把依赖升级.
    pub fn turned_round(&self) -> Option<Phrase> {
        let is_two_words = self.tokens.len() == 4 && self.tokens.iter().all(|token| token.word.starts_with(is_cjk));
        is_two_words.then(|| Phrase { tokens: [&self.tokens[2..], &self.tokens[..2]].concat() })
    }

    /// The stem that a message must have for the phrase to be in it.
    pub fn key(&self) -> &str {
        &self.tokens[0].stem
    }

    /// Its two longest, which likely the fewest messages have. A single word gives its stem twice.
    pub fn telling_stems(&self) -> [&str; 2] {
        let mut stems: Vec<&str> = self.tokens.iter().map(|token| &*token.stem).collect();
        stems.sort_by_key(|stem| std::cmp::Reverse(stem.len()));
        [stems[0], stems[1.min(stems.len() - 1)]]
    }

    pub fn is_among(&self, stems: &FxHashSet<&str>) -> bool {
        self.tokens.iter().all(|token| stems.contains(&*token.stem))
    }

    /// Whether `tokens` begin with the phrase.
    fn starts(&self, mut tokens: &[Token]) -> bool {
        for (at, wanted) in self.tokens.iter().enumerate() {
            let is_filler = |token: &&Token| token.joined && !token.is_form_of(wanted) && listed(FILLERS, &token.word);
            let skipped = if at == 0 { 0 } else { tokens.iter().take(MAX_FILLERS).take_while(is_filler).count() };
            let Some((token, rest)) = tokens[skipped..].split_first() else { return false };
            let follows = at == 0 || token.joined || !wanted.joined;
            if !token.is_form_of(wanted) || !follows {
                return false;
            }
            tokens = rest;
        }
        true
    }
}

/// The values of the phrases among `tokens`. `phrases` is keyed by [`Phrase::key`].
pub fn find<T: Copy + Ord>(tokens: &[Token], phrases: &FxHashMap<String, Vec<(Phrase, T)>>) -> BTreeSet<T> {
    let mut found = BTreeSet::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.is_forbidden {
            continue;
        }
        for (phrase, value) in phrases.get(&token.stem).into_iter().flatten() {
            if phrase.starts(&tokens[at..]) {
                found.insert(*value);
            }
        }
    }
    found
}

//! Finds a trigger's intent phrase in a message, whatever its inflection.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::requests::names_a_thing;
use super::senses::Meaning;
use super::{BLANK, Message, Strength, pattern, stance};
use throughline_base::text::terms::{Run, fold, is_cjk, runs, stem};
use throughline_shell::listed;

/// Words that may come between those of a phrase: "roll it back", "upgrade all our dependencies", "升级一下依赖".
const FILLERS: &str =
    "a an the all our my your its it this that these those some them new of 一 下 个 份 次 轮 些 都 了 的 所 有 这 那";
const MAX_FILLERS: usize = 4;
const MAX_PHRASE_TOKENS: usize = 24;

/// A phrase that names an act counts only when the act is asked for. Any other is a topic, which a question raises too.
static ACT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: publish | deploy | release | commit | push | migrate | rebase | merge | upgrade | roll_?back
            | open.source ) \b
        | 部署 | 发布 | 发版 | 发包 | 提交 | 推送 | 上线 | 开源 | 迁移 | 回滚 | 升级",
    )
});

/// An English word or one Chinese character.
#[derive(Clone, Debug)]
pub struct Token {
    word: String,
    pub stem: String,
    /// Where it ends in the message.
    pub end: usize,
    pub opens_clause: bool,
    strength: Strength,
    /// Only spaces or a hyphen part it from the token before.
    joined: bool,
}

/// The tokens of `written`. The other two texts are the same with more and more blanked.
pub fn tokens(written: &str, stated: &str, requested: &str) -> Vec<Token> {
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
            let survives = |text: &str| text.as_bytes()[start] != BLANK as u8;
            let strength = match (survives(stated), survives(requested)) {
                (_, true) => Strength::Requested,
                (true, _) => Strength::Stated,
                _ => Strength::Written,
            };
            let joined = written[end..start].chars().all(|c| matches!(c, ' ' | '-' | '\'' | '’'));
            let opens_clause = written[end..start].contains([',', '.', ';', '!', '?', '。', '\n']);
            end = start + piece.len();
            let word = piece.to_lowercase();
            let stem = stems.entry(piece).or_insert_with(|| stem(&word).into_owned()).clone();
            tokens.push(Token { word, stem, end, opens_clause, strength, joined });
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
    text: String,
    /// Worked out when a message has the phrase, since that takes patterns which are slow to compile.
    needs: OnceLock<Strength>,
}

impl Phrase {
    /// Fails with the reason why no message could match it.
    pub fn new(text: &str) -> Result<Phrase, &'static str> {
        let text = fold(text.trim()).to_ascii_lowercase();
        let mut tokens = tokens(&text, &text, &text);
        let letters = || tokens.iter().flat_map(|token| token.word.chars());
        if letters().count() < if letters().any(is_cjk) { 2 } else { 4 } {
            return Err("it is too short (the least is 4 letters or 2 Chinese characters)");
        }
        if tokens.len() > MAX_PHRASE_TOKENS {
            return Err("it is too long to turn up word for word");
        }
        if text.contains(['.', '/', '\\', '*', '|']) {
            return Err("intents are plain words, not file names or patterns");
        }
        let mut is_first = true;
        tokens.retain(|token| std::mem::take(&mut is_first) || !listed("a an the", &token.word));
        Ok(Phrase { tokens, text, needs: OnceLock::new() })
    }

    fn needs(&self) -> Strength {
        *self.needs.get_or_init(|| match () {
            _ if stance::has_negation(&self.text) => Strength::Written,
            _ if ACT.is_match(&self.text) => Strength::Requested,
            _ => Strength::Stated,
        })
    }

    /// Chinese may put the object first, so 升级依赖 is also said 把依赖升级.
    pub fn turned_round(&self) -> Option<Phrase> {
        let is_two_words = self.tokens.len() == 4 && self.tokens.iter().all(|token| token.word.starts_with(is_cjk));
        is_two_words.then(|| Phrase { tokens: [&self.tokens[2..], &self.tokens[..2]].concat(), ..self.clone() })
    }

    /// The stem that a message must have for the phrase to be in it.
    pub fn key(&self) -> &str {
        &self.tokens[0].stem
    }

    pub fn is_among(&self, stems: &FxHashSet<&str>) -> bool {
        self.tokens.iter().all(|token| stems.contains(&*token.stem))
    }

    fn starts(&self, mut tokens: &[Token], written: &str) -> bool {
        for (at, wanted) in self.tokens.iter().enumerate() {
            let is_filler = |token: &&Token| token.joined && !token.is_form_of(wanted) && listed(FILLERS, &token.word);
            let skipped = if at == 0 { 0 } else { tokens.iter().take(MAX_FILLERS).take_while(is_filler).count() };
            let Some((token, rest)) = tokens[skipped..].split_first() else { return false };
            let follows = at == 0 || token.joined || !wanted.joined;
            if !token.is_form_of(wanted) || token.strength < self.needs() || !follows {
                return false;
            }
            // The next word may make it part of a name, as in "release notes".
            if at + 1 == self.tokens.len() && self.needs() == Strength::Requested {
                return !names_a_thing(&written[token.end..]);
            }
            tokens = rest;
        }
        true
    }
}

impl Message {
    /// The values of the phrases that the message holds. `phrases` is keyed by [`Phrase::key`], and `lesson_of` gives
    /// the text that shows in which sense a phrase is meant.
    pub fn find<T: Copy + Eq + std::hash::Hash>(
        &self,
        phrases: &FxHashMap<String, Vec<(Phrase, T)>>,
        lesson_of: impl Fn(T) -> String,
    ) -> FxHashSet<T> {
        let mut found = FxHashSet::default();
        let mut meanings = FxHashMap::default();
        for (at, token) in self.tokens.iter().enumerate() {
            let candidates = phrases.get(&token.stem).into_iter().flatten();
            for (phrase, value) in candidates.filter(|(phrase, _)| phrase.starts(&self.tokens[at..], &self.written)) {
                let meaning = meanings.entry(*value).or_insert_with(|| {
                    Meaning::of(&phrase.tokens.iter().map(|token| &*token.stem).collect::<String>(), || {
                        lesson_of(*value)
                    })
                });
                found.extend(meaning.as_ref().is_none_or(|meaning| meaning.fits(&self.tokens, at)).then_some(*value));
            }
        }
        found
    }
}

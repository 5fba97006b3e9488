//! Turns the prose of a rule into tokens that carry a [`Sense`].

use std::sync::LazyLock;

use throughline_base::text::terms::{fold, is_cjk};
use throughline_shell::{is_assignment, listed};

use super::vocabulary::Sense::{self, *};
use super::vocabulary::{self, Meaning};

/// A longer sentence is cut in two, so that the work on each has a bound.
const MAX_SENTENCE_TOKENS: usize = 160;
/// What may follow a program's name in a command that is written without backticks.
const SUBCOMMANDS: &str = "install uninstall add remove run exec test build dev start publish update upgrade sync ci lint \
    check fmt format clippy clean push pull commit reset rebase merge checkout switch restore stash tag apply destroy \
    compose up down pr create generate migrate tidy vet mod origin main master";
/// Programs whose names are everyday words, and so count only after a verb of running.
const EVERYDAY_PROGRAMS: &str = "make go just task mix swift node black";

static NO_MEANING: LazyLock<Meaning> = LazyLock::new(Meaning::default);

#[derive(Clone, Debug)]
pub struct Token {
    pub sense: Sense,
    /// As written for `Code`, and otherwise in lower case.
    pub text: String,
    pub meaning: &'static Meaning,
    /// Where it begins in the document, in bytes.
    pub at: usize,
}

impl Token {
    pub fn new(sense: Sense, text: &str, at: usize) -> Token {
        Token { sense, text: text.into(), meaning: &NO_MEANING, at }
    }

    pub fn code(text: &str, at: usize) -> Token {
        let text = text.trim().trim_start_matches("$ ");
        match vocabulary::of_code(text) {
            Some(meaning) => Token { meaning, ..Token::new(Code, text, at) },
            None => Token { meaning: tool_named(text).unwrap_or(&NO_MEANING), ..Token::new(Code, text, at) },
        }
    }

    pub fn is(&self, senses: &[Sense]) -> bool {
        senses.contains(&self.sense)
    }

    pub fn is_verb(&self) -> bool {
        self.is(&[Run, Use, Create, Edit, Delete])
    }

    /// Whether a clause ends here.
    pub fn is_break(&self) -> bool {
        self.is(&[Comma, Colon, Dash, Open, Close, End])
    }

    pub fn is_chinese(&self) -> bool {
        self.text.starts_with(|first: char| is_cjk(first) || first == '，')
    }

    /// "runs" and "used" describe, where "run" and "use" give an order.
    pub fn describes(&self) -> bool {
        let verb = self.text.split(' ').next().unwrap_or_default();
        (verb.ends_with('s') && !verb.ends_with("ss")) || verb.ends_with("ed")
    }
}

pub fn has(tokens: &[Token], senses: &[Sense]) -> bool {
    tokens.iter().any(|token| token.is(senses))
}

/// The first of `tokens` that is not a filler.
pub fn first_telling(tokens: &[Token]) -> Option<&Token> {
    tokens.iter().find(|token| token.sense != Filler)
}

/// The last of `tokens` that is not a filler.
pub fn last_telling(tokens: &[Token]) -> Option<&Token> {
    tokens.iter().rfind(|token| token.sense != Filler)
}

pub fn sentences(tokens: &[Token]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut start = 0;
    let pieces = tokens.split_inclusive(|token| token.sense == End).flat_map(|all| all.chunks(MAX_SENTENCE_TOKENS));
    pieces.map(move |sentence| {
        start += sentence.len();
        start - sentence.len()..start
    })
}

pub fn tool_named(word: &str) -> Option<&'static Meaning> {
    let (meaning, _) = vocabulary::longest_phrase([word].into_iter())?;
    (meaning.sense == Tool && !word.starts_with('-')).then_some(meaning)
}

/// The tokens of a message or a lesson, whose only markup is backticks.
pub fn of_plain_text(text: &str) -> Vec<Token> {
    let mut words = Vec::new();
    for line in text.lines() {
        for (part, at) in line.split('`').zip(0..) {
            match at % 2 {
                0 => add_words(&mut words, part, 0),
                _ => words.push(Token::code(part, 0)),
            }
        }
        words.push(Token::new(End, "", 0));
    }
    settle(&words)
}

/// Appends the words of `text`, which begins at byte `start` of the document. [`settle`] must follow.
pub fn add_words(tokens: &mut Vec<Token>, text: &str, start: usize) {
    let folded: Vec<char> = fold(text).chars().collect();
    // Folding keeps nearly every character in its place, though not its width in bytes.
    let written: Vec<(usize, char)> = text.char_indices().collect();
    let mut at = 0;
    // In "`Foo`-style names" the span is only an adjective.
    if let (['-', letter, ..], Some(last)) = (&folded[..], tokens.last_mut())
        && letter.is_ascii_alphabetic()
        && last.sense == Code
    {
        (last.sense, at) = (Word, 1);
    }
    while let Some(&first) = folded.get(at) {
        let (offset, as_written) = written.get(at).copied().unwrap_or((text.len(), first));
        let run = folded[at..].iter().take_while(|&&c| c.is_ascii_alphanumeric() || "_./\\*@~=-'’".contains(c)).count();
        let mut word: String = folded[at..at + run].iter().collect();
        let is_a_call = folded[at + run..].starts_with(&['(', ')']);
        word.truncate(word.trim_end_matches(['.', '\'', '’']).len());
        if word.contains(|c: char| c.is_ascii_alphanumeric()) {
            at += word.chars().count() + if is_a_call { 2 } else { 0 };
            word += if is_a_call { "()" } else { "" };
            at += usize::from(listed("e.g i.e etc", &word) && folded.get(at) == Some(&'.'));
            add_word(tokens, word.trim_start_matches(['\'', '’']), start + offset);
            continue;
        }
        at += run.max(1);
        let sense = match first {
            '.' if run > 1 => continue,
            '.' | '!' | '?' | ';' | '。' => End,
            ',' => Comma,
            '、' | '/' => Or,
            '&' | '+' => And,
            ':' => Colon,
            '(' | '【' => Open,
            ')' | '】' => Close,
            '-' | '–' | '—' | '|' | '·' | '→' | '←' | '#' => Dash,
            _ if is_cjk(first) || "❌🚫⛔✗✘✅✓✔".contains(first) => Word,
            _ => continue,
        };
        // A Chinese comma ends a clause, where an English one may only part a list.
        tokens.push(Token::new(sense, &if sense == Comma { as_written } else { first }.to_string(), start + offset));
    }
}

fn add_word(tokens: &mut Vec<Token>, word: &str, at: usize) {
    let lower = word.to_lowercase().replace('’', "'");
    let is_known = |part: &str| vocabulary::longest_phrase([part].into_iter()).is_some();
    // "npm/yarn" and "add/remove" are choices, and no paths.
    if lower.contains('/')
        && !lower.contains(['.', '*', '@', '_'])
        && lower.split('/').all(|part| !part.is_empty())
        && !is_script(&lower)
    {
        for (part, count) in lower.split('/').zip(0..) {
            tokens.extend((count > 0).then(|| Token::new(Or, "/", at)));
            tokens.push(Token::new(Word, part, at));
        }
    } else if looks_like_code(word) && (word.starts_with('-') || !is_known(&lower)) {
        tokens.push(Token::code(word, at));
    } else if !listed("a an the", &lower) {
        tokens.push(Token::new(Word, &lower, at));
    }
}

fn is_script(path: &str) -> bool {
    path.starts_with("script")
}

fn looks_like_code(word: &str) -> bool {
    let is_dotted = word.contains('.') && word.contains(|c: char| c.is_ascii_lowercase()) && word.len() > 3;
    let is_camel_case = word.find(|c: char| c.is_ascii_uppercase()).is_some_and(|at| at > 2)
        && word.ends_with(|c: char| c.is_ascii_lowercase())
        && !word.contains('-');
    let is_path = word.contains('/');
    word.starts_with(['-', '@']) || word.ends_with("()") || is_assignment(word) || is_dotted || is_camel_case || is_path
}

/// Joins the words of a passage into phrases and commands, and gives each its sense.
pub fn settle(words: &[Token]) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(words.len());
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let plain = words[at..].iter().take_while(|word| word.sense == Word);
        let phrase = vocabulary::longest_phrase(plain.map(|word| word.text.as_str()));
        let follows_run = tokens.last().is_some_and(|last| last.sense == Run) && listed(EVERYDAY_PROGRAMS, &word.text);
        let (mut token, length) = match phrase {
            _ if word.sense != Word => (word.clone(), 1),
            Some((meaning, 1)) if meaning.sense == Tool => bare_command(&words[at..]),
            _ if follows_run => bare_command(&words[at..]),
            Some((meaning, length)) => {
                (Token { sense: meaning.sense, meaning, ..joined(&words[at..at + length]) }, length)
            }
            None => (word.clone(), 1),
        };
        at += length;
        token.sense = in_context(&token, &tokens, &words[at..]);
        let continues_chinese = |last: &Token| last.sense == Word && last.is_chinese() && token.is_chinese();
        if token.sense != Word || !tokens.last().is_some_and(continues_chinese) {
            tokens.push(token);
        }
    }
    tokens
}

fn joined(words: &[Token]) -> Token {
    Token::new(Word, &words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "), words[0].at)
}

/// The command that `words` begin with, as in "never run git push --force", and how many of them it takes.
fn bare_command(words: &[Token]) -> (Token, usize) {
    let sense_of = |word: &Token| match word.sense {
        Word => vocabulary::longest_phrase([word.text.as_str()].into_iter()).map_or(Word, |(meaning, _)| meaning.sense),
        sense => sense,
    };
    let continues = |pair: &&[Token]| {
        let (previous, word) = (&pair[0], &pair[1]);
        let names_a_task = listed(EVERYDAY_PROGRAMS, &previous.text) || previous.text == "run";
        match word.sense {
            Code => !word.text.contains(' ') && (word.text.starts_with('-') || word.text.contains(['/', '=', '.'])),
            Word if word.is_chinese() => false,
            Word => listed(SUBCOMMANDS, &word.text) || (names_a_task && matches!(sense_of(word), Word | Term | Tool)),
            _ => false,
        }
    };
    let length = 1 + words.windows(2).take(12).take_while(continues).count();
    // In "npm packages" the name is no command.
    let is_a_noun =
        |next: &Token| !next.is_chinese() && sense_of(next) == Word && !listed("is are package", &next.text);
    let command = joined(&words[..length]);
    match &*command.text {
        // "git operations" and "git commits" are about some of its commands.
        "git" if words.get(1).is_none_or(|next| !next.text.starts_with("command")) => {
            (Token { sense: Filler, ..command }, 1)
        }
        _ if length == 1 && words.get(1).is_some_and(is_a_noun) => (command, 1),
        _ => (Token::code(&command.text, command.at), length),
    }
}

/// Some words give an order only in the right place: "tests do not use X" and "there is no X" describe.
fn in_context(token: &Token, before: &[Token], after: &[Token]) -> Sense {
    let last = last_telling(&before[before.len().saturating_sub(4)..]);
    let is_a_subject = |last: &Token| {
        (last.is(&[Word, Code, Term, This, Via, If, Because]) || last.is_verb()) && !listed("but so", &last.text)
    };
    let follows_a_subject = token.text.is_ascii() && last.is_some_and(is_a_subject);
    match token.sense {
        MustNot if last.is_some_and(|last| last.sense == If || (token.text == "不" && last.is(&[Word, Term]))) => Word,
        MustNot => Never,
        Never | Avoid if follows_a_subject => Word,
        Bad if after.first().is_none_or(Token::is_break) && before.last().is_none_or(|last| last.sense != Word) => {
            Avoid
        }
        Bad => Word,
        sense => sense,
    }
}

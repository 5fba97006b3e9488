//! Reads the conditions that stand around a ban: "unless asked", "in tests", "to main", "without `--flag`".

use throughline_shell::{is_assignment, listed};

use super::bans::Ban;
use super::list::next_is;
use super::names;
use super::tokens::{Token, first_telling, has};
use super::vocabulary::Sense::*;

pub const TESTS: [&str; 3] = ["*test*", "*spec*", "e2e"];

/// What the words around a ban make of it.
#[derive(Debug, Default)]
pub struct Condition {
    /// It holds only in some case that no call shows.
    pub is_uncheckable: bool,
    /// It is for some place, which matters to a command: "in CI", "in `web/`".
    pub has_place: bool,
    /// "for dates", "to read files".
    pub has_purpose: bool,
    /// "to production", "with failing tests".
    pub has_target: bool,
    /// "with the release profile".
    pub has_means: bool,
    /// "without a description".
    pub has_unknown_exception: bool,
    pub words_follow: bool,
    /// What makes a forbidden command right when it is added to it.
    pub additions: Vec<String>,
    pub branches: Vec<String>,
    pub paths: Vec<String>,
    pub not_paths: Vec<String>,
}

impl Condition {
    pub fn of(ban: &Ban) -> Condition {
        let tail = without_remarks(&ban.tail);
        let is_explanation = |at: &usize| match tail[*at].sense {
            Open | Dash | Comma => !next_is(&tail[at + 1..], &[Unless, Without, If]),
            // In a list of forbidden things, "`a` is made by `b`".
            Word | May => ban.lead_in.is_some() && *at == 0 && listed("is are may", &tail[0].text),
            sense => matches!(sense, Colon | End | Because | Never | Instead),
        };
        let tail = &tail[..(0..tail.len()).find(is_explanation).unwrap_or(tail.len())];
        let mut condition = Condition {
            words_follow: next_is(tail, &[Word, Term, Code]),
            is_uncheckable: has(tail, &[Before, After]) && !has(tail, &[Asked, Ask]),
            ..Condition::default()
        };
        if has(&ban.body, &[Narrowing]) {
            condition.additions.push("*".into());
        }
        // In "use X for Y, not Z" the words after X are about X.
        let own_head =
            ban.head.iter().position(|token| token.is_verb() && !has(&ban.head, &[If])).unwrap_or(ban.head.len());
        for (words, is_head) in [(&ban.head[..own_head], true), (&ban.body[..], false), (tail, false)] {
            for (at, word) in words.iter().enumerate() {
                let phrase = words[at + 1..]
                    .split(|next| next.is(&[Colon, Dash, Close, End, Unless, Without, If]))
                    .next()
                    .unwrap_or_default();
                let is_in_an_exception = has(&words[..at], &[Unless, Without]);
                if !is_in_an_exception {
                    condition.note(word, phrase, is_head);
                }
            }
        }
        if let Some(verb) = ban.head.get(own_head..) {
            condition.has_purpose |= has(verb, &[For, In]);
        }
        condition
    }

    /// Takes in `word` and the `phrase` that it governs.
    fn note(&mut self, word: &Token, phrase: &[Token], is_head: bool) {
        let clause = phrase.split(|token| token.sense == Comma).next().unwrap_or_default();
        let asks = has(clause, &[Asked, Ask]);
        match word.sense {
            Branch if word.meaning.commands.is_empty() => self.branches.push(word.text.clone()),
            Branch => self.branches.extend(word.meaning.commands.iter().map(|name| name.to_string())),
            // "When committing" says no more than the rule itself does.
            If => self.is_uncheckable |= !asks && (word.is_chinese() || has(clause, &[Word, Code, Existing])),
            // "Unless there is an approved issue" is not for the person to lift.
            Unless if clause.first().is_some_and(|first| first.text.starts_with("there")) => self.is_uncheckable = true,
            Unless | Without if asks => {}
            Unless | Without => self.note_exception(word, phrase),
            In | For | Via => match (first_telling(clause), files_in(phrase)) {
                (None, _) => {}
                (Some(next), _) if next.text.starts_with('-') || next.sense == Branch => {}
                (Some(next), _) if next.sense == Production => {
                    self.not_paths.extend(TESTS.map(String::from));
                    self.has_place = true;
                }
                (Some(next), _) if next.sense == CommitMessage => {}
                (_, files) if word.sense == In && !files.is_empty() => {
                    self.paths.extend(files);
                    self.has_place = true;
                }
                (Some(next), files) => {
                    let is_a_name = next.sense == Code && files.is_empty() && !next.text.contains(' ');
                    self.branches.extend((is_a_name && word.sense != Via).then(|| next.text.clone()));
                    self.has_place |= (word.sense == In || is_head) && !is_a_name && next.sense != Term;
                    self.has_place |= next.sense == Code && next.text.contains('/');
                    self.has_means |= word.sense == Via;
                    (self.has_purpose, self.has_target) = (true, true);
                }
            },
            _ => {}
        }
    }

    fn note_exception(&mut self, word: &Token, phrase: &[Token]) {
        let is_an_addition =
            |token: &&Token| token.sense == Code && (token.text.starts_with('-') || is_assignment(&token.text));
        let additions: Vec<String> = phrase
            .iter()
            .filter(is_an_addition)
            .filter_map(|token| names::command(&format!("x {}", token.text), true))
            .map(|line| line[2..].into())
            .collect();
        if !additions.is_empty() {
            self.additions.extend(additions);
        } else if has(phrase, &[Narrowing]) && !has(phrase, &[Run]) {
            self.additions.push("*".into());
        } else if word.sense == Unless && !files_in(phrase).is_empty() {
            self.not_paths.extend(files_in(phrase));
        } else {
            // Something that has to run first makes it a rule of order.
            let names_a_step = phrase.iter().any(|token| token.is(&[Run, Code]) || token.meaning.check.is_some());
            self.is_uncheckable |= word.sense == Without && names_a_step;
            self.has_unknown_exception |= word.sense == Without;
        }
    }
}

/// `tail` less a remark in brackets at its start, such as "(or similar)", unless that is a condition.
fn without_remarks(tail: &[Token]) -> &[Token] {
    match (tail.first(), tail.iter().position(|token| token.sense == Close)) {
        (Some(first), Some(close)) if first.sense == Open && !next_is(&tail[1..], &[Unless, Without, If]) => {
            &tail[close + 1..]
        }
        _ => tail,
    }
}

/// The files that the start of `phrase` names: "`src/` or `lib/`", "tests".
fn files_in(phrase: &[Token]) -> Vec<String> {
    let named = phrase.iter().take_while(|token| token.is(&[Code, Term, Filler, Or, And, In, For, Comma]));
    let files = |token: &Token| match token.sense {
        Code => names::paths(&token.text, false),
        _ if token.meaning.check == Some("tests") => TESTS.map(String::from).into(),
        _ => token.meaning.files().collect(),
    };
    named.flat_map(files).collect()
}

/// The files that `passage` makes an exception for: "(allowed in tests)", "; only in tests".
pub fn allowed_in(passage: &[Token]) -> Vec<String> {
    let allows = |before: &[Token]| {
        has(&before[before.len().saturating_sub(2)..], &[Allowed])
            || matches!(before, [.., pause, only] if pause.is_break() && only.sense == Only)
    };
    let places = passage.iter().enumerate().filter(|(at, token)| token.sense == In && allows(&passage[..*at]));
    places.take(4).flat_map(|(at, _)| files_in(&passage[at + 1..passage.len().min(at + 24)])).collect()
}

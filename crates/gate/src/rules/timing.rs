//! Takes a sentence of order apart: the call that has to wait, the change that counts, and the commands it names.

use std::ops::Range;

use throughline_memory::insight::trigger::When;
use throughline_shell::listed;

use super::document::{Kind, Passage};
use super::list::next_is;
use super::names;
use super::tokens::{Token, first_telling, has, last_telling};
use super::vocabulary::Sense::*;

/// The words of "after any change to the code" besides its verb.
const ANY_CHANGE: &str = "any all every each your you code source file files are have finished done completing \
    任何 所有 每次 代码 文件 的 了 完 完成 你 进行";

/// The parts of a sentence that say when.
pub struct Timing {
    /// The call that has to wait.
    pub when: When,
    /// The files whose change makes the steps due. Any will, if there is none.
    pub changes: Vec<String>,
    /// The other words.
    pub rest: Vec<Token>,
}

impl Timing {
    pub fn of(tokens: &[Token]) -> Option<Timing> {
        let mut timing = Timing { when: When::default(), changes: Vec::new(), rest: Vec::new() };
        let mut taken = vec![false; tokens.len()];
        let mut has_another_moment = false;
        for (at, marker) in tokens.iter().enumerate() {
            if taken[at] || !marker.is(&[Before, After, If, Without]) {
                continue;
            }
            let never = tokens[..at]
                .iter()
                .rposition(|token| token.sense == Never)
                .filter(|never| !has(&tokens[*never..at], &[Skip]));
            // "Only B after running A" is "never B before A".
            let only = tokens[..at]
                .iter()
                .rposition(|token| token.sense == Only)
                .filter(|_| marker.sense == After && next_is(&tokens[at + 1..], &[Run]));
            let marker = &if only.is_some() { Token::new(Before, "", marker.at) } else { marker.clone() };
            let never = only.or(never);
            let phrase = match never {
                // "Never B without A" and "never B before A" put B first.
                Some(never) if marker.is(&[Before, Without]) => never + 1..at,
                _ if marker.sense == Without => continue,
                _ => phrase_of(tokens, at),
            };
            let words = &tokens[phrase.clone()];
            let is_understood = match marker.sense {
                After | If => changed_files(words).map(|files| timing.changes.extend(files)).is_some(),
                _ => timing.add_moments(marker, words),
            };
            has_another_moment |= !is_understood && marker.sense == Before;
            if is_understood {
                taken[phrase].fill(true);
                taken[at] = true;
                if let Some(never) = never.filter(|_| marker.is(&[Before, Without])) {
                    taken[never] = true;
                    timing.rest.push(Token::new(Must, "", marker.at));
                }
            }
        }
        // "Changes to P require Q".
        if let Some(must) = tokens
            .iter()
            .position(|token| token.sense == Must)
            .filter(|_| first_telling(tokens).is_some_and(|it| it.sense == Edit && it.describes()))
        {
            timing.changes.extend(changed_files(&tokens[..must]).into_iter().flatten());
            taken[..must].fill(true);
        }
        if timing.when == When::default() {
            // No call marks "before you finish".
            if timing.changes.is_empty() || (has_another_moment && timing.changes == ["*"]) {
                return None;
            }
            timing.when.ops.push("git-commit".into());
        } else if timing.changes == ["*"] {
            timing.changes.clear();
        }
        // In "run X before B to catch typos" the last words give a reason, and no condition.
        let moment_end = taken.iter().rposition(|taken| *taken).map_or(0, |last| last + 1);
        if has(&tokens[..moment_end], &[Run]) && tokens.get(moment_end).is_some_and(|next| next.text == "to") {
            taken[moment_end..].fill(true);
        }
        timing.rest.extend(tokens.iter().zip(taken).filter(|(_, taken)| !taken).map(|(token, _)| token.clone()));
        Some(timing)
    }

    /// "`make test` must pass" says no time, but where it stands beside pull requests or commits, it is for those.
    pub fn of_what_must_pass(passages: &[Passage], at: usize, tokens: &[Token]) -> Option<Timing> {
        let last_word = tokens.iter().rfind(|token| token.sense != End)?;
        let must_pass = has(tokens, &[Must]) && last_word.text.starts_with("pass");
        if !must_pass || has(tokens, &[Before, After, If]) || !has(tokens, &[Code]) {
            return None;
        }
        let (own, above) =
            (&passages[at].tokens, passages[at].parent.map_or(&[][..], |parent| &passages[parent].tokens));
        let nearby = || own.iter().take(80).chain(above.iter().take(20)).map(|token| token.meaning);
        let when = match () {
            _ if nearby().any(|meaning| meaning.commands == ["gh pr create"]) => {
                When { commands: vec!["gh pr create".into()], ..When::default() }
            }
            _ if nearby().any(|meaning| meaning.ops == ["git-commit"]) => {
                When { ops: vec!["git-commit".into()], ..When::default() }
            }
            _ => return None,
        };
        Some(Timing { when, changes: Vec::new(), rest: tokens.to_vec() })
    }

    /// Whether `words` name a call: "committing or pushing", "opening a PR", "running `make deploy`".
    fn add_moments(&mut self, marker: &Token, words: &[Token]) -> bool {
        let (before, mut may_come) = (self.when.clone(), true);
        let mut creates = false;
        for word in [marker].into_iter().chain(words) {
            match word.sense {
                Create => creates = true,
                // "Before writing tests" is not about running them.
                Term if creates && word.meaning.check.is_some() => may_come = false,
                Code if may_come && word.meaning.sense != Term => {
                    self.when.commands.extend(commands_in(std::slice::from_ref(word), Kind::Item))
                }
                Term | Code | Before if may_come => {
                    self.when.ops.extend(word.meaning.ops.iter().map(|op| op.to_string()));
                    let is_a_call = word.meaning.changes.is_empty() || word.meaning.check.is_some();
                    self.when
                        .commands
                        .extend(word.meaning.commands.iter().filter(|_| is_a_call).map(|it| it.to_string()));
                }
                Or | And | Comma => may_come = true,
                Word | Edit | Via => may_come = word.is_chinese() && word.sense == Word,
                _ => {}
            }
        }
        self.when.ops.dedup();
        self.when.commands.dedup();
        self.when != before
    }
}

/// The words that the "before" or "after" at `at` governs. In Chinese they come first.
fn phrase_of(tokens: &[Token], at: usize) -> Range<usize> {
    let marker = &tokens[at];
    if marker.is_chinese() && (marker.sense != If || marker.text == "时") {
        let start = tokens[..at].iter().rposition(|token| token.is(&[Comma, Colon, Dash, Must, In, After]));
        return start.map_or(0, |start| start + 1)..at;
    }
    let mut depth = 0;
    for (end, token) in tokens.iter().enumerate().skip(at + 1) {
        let (so_far, rest) = (&tokens[at + 1..end], &tokens[end + 1..]);
        let is_a_path = |next: &Token| next.sense == Code && names::command(&next.text, false).is_none();
        let ends = match token.sense {
            Open if marker.sense != Before => {
                depth += 1;
                false
            }
            Close if depth > 0 => {
                depth -= 1;
                false
            }
            _ if depth > 0 => false,
            Comma => {
                token.is_chinese()
                    || !first_telling(rest)
                        .is_some_and(|next| next.is(&[Or, And]) || is_a_path(next) || !next.meaning.ops.is_empty())
            }
            Run | Use => last_telling(so_far).is_some_and(|last| !last.is(&[Or, And])),
            For => marker.sense == Before,
            _ => token.is_break() || token.is(&[Must, Because, Then, Before, After, If]),
        };
        if ends {
            return at + 1..end;
        }
    }
    at + 1..tokens.len()
}

/// The files that `words` speak of changing, with `*` for "any change". `None` if they say something else.
fn changed_files(words: &[Token]) -> Option<Vec<String>> {
    if !has(words, &[Edit, Create, Delete]) || has(words, &[Never, Not, Unless]) {
        return None;
    }
    let mut named: Vec<String> =
        words.iter().filter(|word| word.sense == Code).flat_map(|word| names::paths(&word.text, false)).collect();
    // Plain words count when they name no files themselves, as in "dependencies (`Cargo.toml`)" they do.
    if named.is_empty() || !has(words, &[Open, In]) {
        for (at, word) in words.iter().enumerate() {
            match words[..at].last().filter(|kind| kind.sense == Word && kind.text.is_ascii()) {
                // "Integration tests" are not all the tests.
                Some(kind) if word.meaning.check.is_some() => {
                    named.extend(word.meaning.files().map(|files| format!("*{}{files}", kind.text)))
                }
                _ => named.extend(word.meaning.files()),
            }
        }
    }
    let is_general = |word: &Token| {
        word.is(&[Edit, Create, Or, And, For, In, Automatic]) || listed(ANY_CHANGE, &word.text.replace(' ', ""))
    };
    let is_any_change = has(words, &[Edit]) && words.iter().all(is_general);
    if named.is_empty() { is_any_change.then(|| vec!["*".into()]) } else { Some(named) }
}

/// The commands that `words` ask for, with ` || ` between choices. Those in brackets only explain the others.
pub fn commands_in(words: &[Token], kind: Kind) -> Vec<String> {
    let (mut outside, mut inside) = (Vec::<String>::new(), Vec::new());
    let (mut depth, mut is_negated) = (0usize, false);
    for (at, word) in words.iter().enumerate() {
        let before = &words[..at];
        match word.sense {
            Open => depth += 1,
            Close => (depth, is_negated) = (depth.saturating_sub(1), is_negated && depth == 0),
            Never | Avoid | Instead | Not => is_negated = !next_is(&words[at + 1..], &[Skip]),
            Comma | End => is_negated = false,
            // What follows says what the commands are for.
            Dash | For | Because if depth == 0 && !outside.is_empty() && !word.is_chinese() => break,
            Code if !is_negated => {
                let is_run = kind == Kind::CodeLine || last_telling(before).is_some_and(|last| last.sense == Run);
                let Some(line) = names::command(&word.text, is_run) else { continue };
                let steps = if depth == 0 { &mut outside } else { &mut inside };
                let is_a_choice = last_telling(before)
                    .is_some_and(|last| last.sense == Or && !last.is_chinese() || last.text.starts_with('或'));
                match (names::simple_commands(&line), steps.last_mut()) {
                    (commands, Some(last)) if is_a_choice => {
                        *last += &format!(" || {}", commands.last().map_or("", String::as_str))
                    }
                    (commands, _) => steps.extend(commands),
                }
            }
            _ => {}
        }
    }
    if outside.is_empty() { inside } else { outside }
}

//! Reads the things that one "never" governs: "edit or delete `a`, `b` or the lock file".

use super::names;
use super::tokens::{Token, first_telling, has};
use super::vocabulary::Sense::{self, *};

/// More unknown words than this before an object, and it is probably the object of something else.
const MAX_GAP: usize = 4;

#[derive(Clone, Debug)]
pub struct Item {
    pub token: Token,
    /// The verbs that govern it. There are none in "never `git push`" or "no `any`".
    pub verbs: Vec<Sense>,
    /// Words stand before it, as in "separate clients with `connect()`".
    pub is_qualified: bool,
}

#[derive(Debug, Default)]
pub struct List {
    pub items: Vec<Item>,
    /// The last verbs, which may be waiting for an object that stands elsewhere.
    pub verbs: Vec<Sense>,
    /// Unknown words since the last verb or object.
    gap: usize,
    /// The first token that is no part of it.
    pub end: usize,
}

impl List {
    /// The list that starts at `from`. With `takes_nouns` it needs no verb, as after "avoid" but not after "never".
    pub fn read(tokens: &[Token], from: usize, verb: Option<Sense>, takes_nouns: bool) -> List {
        let mut list = List { verbs: Vec::from_iter(verb), end: from, ..List::default() };
        // Whether an object may come next, and whether a verb may.
        let (mut wants_object, mut wants_verb) = (true, true);
        let (mut in_brackets, mut is_qualified, mut verbs_have_object) = (false, false, false);
        while let Some(token) = tokens.get(list.end) {
            let rest = &tokens[list.end + 1..];
            let is_governed = takes_nouns || !list.verbs.is_empty();
            match token.sense {
                Filler | This | Narrowing | Only | May => {}
                Then if list.end == from => {}
                _ if token.is_verb() && wants_verb => {
                    let adds_to_last = !verbs_have_object && tokens[list.end.max(1) - 1].is(&[Or, And, Comma]);
                    list.verbs.retain(|_| adds_to_last);
                    list.verbs.push(token.sense);
                    (wants_object, wants_verb, verbs_have_object) = (true, false, false);
                }
                Code if wants_object && (list.gap == 0 || is_governed) => {
                    list.push(token, is_qualified);
                    (wants_object, wants_verb, verbs_have_object) = (false, false, true);
                }
                Term if wants_object && (list.gap == 0 || is_a_noun(token)) && ends_a_phrase(token, rest) => {
                    // In "never use X or push tags" the term is a verb of its own.
                    list.verbs.retain(|verb| *verb != Use || !verbs_have_object || token.meaning.commands.is_empty());
                    list.push(token, false);
                    // The files may yet be named, as in "generated files under `gen/`".
                    wants_object = !token.meaning.paths.is_empty() || is_a_noun(token);
                    (wants_verb, verbs_have_object) = (false, true);
                }
                // "Never commit or push secrets" forbids neither in general.
                Term if wants_object && list.gap == 0 && !token.meaning.ops.is_empty() => {
                    list.items.retain(|item| item.token.meaning.ops.is_empty());
                    if token.meaning.ops != ["git-commit"] || !has(rest, &[Code]) {
                        break;
                    }
                    // What is committed is named next.
                    (list.verbs, wants_verb, verbs_have_object) = (vec![Term], false, false);
                }
                Word | Term | Branch | Allowed | Asked | Automatic | Run | Use | Create | Edit | Delete
                    if list.gap < MAX_GAP =>
                {
                    if !wants_object && !next_is(rest, &[Or]) {
                        break;
                    }
                    list.gap += 1;
                    (wants_verb, is_qualified) = (false, true);
                }
                Or | And | Comma if continues(token, rest, &list) => {
                    (list.gap, wants_object, wants_verb, is_qualified) = (0, true, true, false);
                }
                Open | Colon if wants_object && (list.gap == 0 || is_governed) => {
                    in_brackets |= token.sense == Open;
                    wants_verb &= list.verbs.is_empty();
                    if !wants_verb && first_telling(rest).is_some_and(Token::is_verb) {
                        break;
                    }
                }
                Close if in_brackets => (in_brackets, list.gap) = (false, 0),
                // A remark on one object, before the next: "`a` (the old one) or `b`".
                Open => match rest.iter().position(|token| token.sense == Close) {
                    Some(close) if next_is(&rest[close + 1..], &[Or, Comma]) => list.end += close + 1,
                    _ => break,
                },
                // Chinese names the place before the verb.
                In | For if token.is_chinese() && wants_verb && list.items.is_empty() => {
                    let clause = || rest.iter().take_while(|token| !token.is_break());
                    match clause()
                        .position(Token::is_verb)
                        .or_else(|| clause().position(|it| !it.meaning.ops.is_empty()))
                    {
                        Some(verb) => list.end += verb,
                        None => break,
                    }
                }
                Via if token.is_chinese() && wants_verb => (list.verbs, wants_verb) = (vec![Use], false),
                In if wants_object
                    && list.gap == 0
                    && has_any(&list.verbs, &[Edit, Delete])
                    && next_is(rest, &[Code]) => {}
                Via if wants_object
                    && has_any(&list.verbs, &[Use, Create])
                    && first_telling(rest).is_some_and(is_not_a_command) => {}
                _ => break,
            }
            list.end += 1;
        }
        while list.end > from && tokens[list.end - 1].is(&[Comma, And]) {
            list.end -= 1;
        }
        // "Never log, commit or expose secrets" has one object for all its verbs.
        if list.gap > 0 {
            list.items.retain(|item| item.token.meaning.ops.is_empty() || !item.verbs.is_empty());
        }
        // In "use `ID` not `Id`, `URL` not `Url`" the list has run into the next pair.
        if list.items.len() > 1 && tokens.get(list.end).is_some_and(|next| next.is(&[Not, Instead, Over])) {
            list.items.pop();
        }
        if list.items.iter().any(|item| item.token.sense == Code) {
            list.items.retain(|item| item.token.sense == Code || !item.token.text.contains("generated"));
        }
        list
    }

    /// Whether it ends with its verb, so that the object stands elsewhere: "do not edit", "never use these".
    pub fn points_elsewhere(&self, tokens: &[Token]) -> bool {
        let ends_cleanly =
            tokens.get(self.end).is_none_or(|next| next.is_break() || next.is(&[Unless, Without, Because, And]));
        ends_cleanly
            && self.gap == 0
            && self.items.iter().all(|item| item.token.sense == Term && !item.token.meaning.paths.is_empty())
    }

    fn push(&mut self, token: &Token, is_qualified: bool) {
        self.items.push(Item { token: token.clone(), verbs: self.verbs.clone(), is_qualified });
        self.gap = 0;
    }
}

pub fn has_any(verbs: &[Sense], wanted: &[Sense]) -> bool {
    verbs.iter().any(|verb| wanted.contains(verb))
}

pub fn next_is(rest: &[Token], senses: &[Sense]) -> bool {
    first_telling(rest).is_some_and(|next| next.is(senses))
}

fn is_not_a_command(token: &Token) -> bool {
    token.sense == Code
        && (names::command(&token.text, false).is_none()
            || !token.text.contains(' ') && token.meaning.commands.is_empty())
}

fn is_a_noun(term: &Token) -> bool {
    !term.meaning.texts.is_empty() || term.text.starts_with("comments on")
}

/// Whether `term` stands for itself, and is not the "commit" of "commit secrets".
fn ends_a_phrase(term: &Token, rest: &[Token]) -> bool {
    if first_telling(rest).is_some_and(|next| matches!(&*next.text, "it" | "them")) {
        return false;
    }
    let next = rest.iter().find(|token| !token.is(&[Filler, This]));
    let names_a_branch = next.is_some_and(|next| next.sense == Branch);
    let is_explained = is_a_noun(term) && (term.is_chinese() || next.is_some_and(|next| next.sense == Code));
    names_a_branch || is_explained || next.is_none_or(|next| !next.is(&[Word, Code, Term, Existing, Automatic, Edit]))
}

/// Whether the list goes on after `joint`. In "never use X, use Y" it does not.
fn continues(joint: &Token, rest: &[Token], list: &List) -> bool {
    let Some(next) = first_telling(rest) else { return false };
    let or_follows =
        || rest.iter().take_while(|token| !token.is(&[End, Dash, Colon, Open])).any(|token| token.sense == Or);
    match joint.sense {
        Or => true,
        Comma if joint.is_chinese() => false,
        _ if next.is(&[Run, Use]) => false,
        And => list.gap == 0 && (next.is(&[Code, Term]) || list.items.is_empty()),
        _ => next.is(&[Code, Or, And]) || (next.sense == Term && list.gap == 0) || or_follows(),
    }
}

//! Finds what a passage forbids: "never X", "Y instead of X", "X only when asked", and the items under such a lead-in.

use std::ops::Range;

use super::document::{Kind, Passage};
use super::list::{Item, List, has_any, next_is};
use super::names;
use super::tokens::{Token, first_telling, has, last_telling, sentences};
use super::vocabulary::Sense::{self, *};

/// A lead-in further up than this is not looked for.
const MAX_ANCESTORS: usize = 8;

/// One list of forbidden things, with the words around it.
#[derive(Debug)]
pub struct Ban {
    pub items: Vec<Item>,
    /// The sentence up to the word that forbids.
    pub head: Vec<Token>,
    /// The words from there to the end of the list.
    pub body: Vec<Token>,
    /// The rest of the sentence.
    pub tail: Vec<Token>,
    /// The sentence, among the passage's tokens.
    pub sentence: Range<usize>,
    /// The passage that does the forbidding, if it is not this one.
    pub lead_in: Option<usize>,
    /// It is a line of a code block, whose operands may be made up.
    pub is_example: bool,
}

/// What a passage says of the passages under it.
#[derive(Clone, Debug)]
pub enum LeadIn {
    /// These words are read before each of them.
    Forbids(Vec<Token>),
    Allows,
}

pub fn find(passages: &[Passage], lead_ins: &[Option<LeadIn>], at: usize) -> Vec<Ban> {
    let passage = &passages[at];
    let mut bans = Vec::new();
    for sentence in sentences(&passage.tokens) {
        let mut tokens = passage.tokens[sentence.clone()].to_vec();
        let lead_in = if sentence.start == 0 { inherited(passages, lead_ins, at) } else { None };
        if let Some((_, words)) = lead_in {
            tokens.splice(..0, words.iter().cloned());
        }
        for (marker, mut list) in lists(&tokens) {
            // "(no filtering)" has its object, though it is none that we know.
            let has_a_noun = list.verbs.is_empty() && tokens[marker].text == "no";
            if (list.points_elsewhere(&tokens) && !has_a_noun) || tokens[marker].is(&[Banned, ReadOnly]) {
                let before =
                    [&passage.tokens[sentence.start.saturating_sub(80)..sentence.start], &tokens[..list.end]].concat();
                let label = passage.parent.map(|parent| &passages[parent].tokens).filter(|label| label.len() < 8);
                let found = antecedents(&before, &list.verbs).or_else(|| antecedents(label?, &list.verbs));
                list.items.extend(found.into_iter().flatten());
            }
            bans.extend((!list.items.is_empty()).then(|| Ban {
                items: list.items,
                head: tokens[..marker].to_vec(),
                body: tokens[marker..list.end.max(marker)].to_vec(),
                tail: tokens[list.end.max(marker + 1)..].to_vec(),
                sentence: sentence.clone(),
                lead_in: lead_in.map(|(at, _)| at),
                is_example: passage.kind == Kind::CodeLine,
            }));
        }
    }
    bans
}

/// Each word of a sentence that forbids, with what it governs.
fn lists(tokens: &[Token]) -> Vec<(usize, List)> {
    let mut lists = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let before = &tokens[..at];
        let contrast = || Some(List::read(tokens, at + 1, Some(verb_of_order(tokens, at)?), true));
        let list = match token.sense {
            Never if describes(&tokens[at + 1..]) => None,
            Never => Some(List::read(tokens, at + 1, None, false)),
            // "(no commits)" describes.
            Avoid if token.text == "no" && next_is(&tokens[at + 1..], &[Term]) && has(before, &[Open, Dash]) => None,
            Avoid => Some(List::read(tokens, at + 1, None, true)),
            Instead => contrast(),
            Over if has(before, &[Prefer, Use]) => contrast(),
            Over if before.len() <= 4 && !before.iter().any(Token::is_verb) => {
                Some(List::read(tokens, at + 1, Some(Use), true))
            }
            Not if last_telling(before).is_some_and(|last| last.is(&[Code, Comma, Open, Dash, And, Close])) => {
                contrast()
            }
            Banned => Some(List::read(&tokens[..=at], at + 1, None, true)),
            ReadOnly => Some(List::read(tokens, at + 1, Some(Edit), true)).filter(|list| {
                !next_is(&tokens[at + 1..], &[Word, Code]) && list.items.iter().all(|item| !item.is_qualified)
            }),
            Ask | Only => needs_asking(tokens, at),
            _ => None,
        };
        lists.extend(list.map(|list| (at, list)));
    }
    lists
}

/// "Never runs X" describes, though "must never be run" does not.
fn describes(rest: &[Token]) -> bool {
    rest.first().is_some_and(|verb| verb.is_verb() && verb.describes())
}

/// The verb of the order that a contrast at `at` belongs to. A sentence that only describes has none.
fn verb_of_order(tokens: &[Token], at: usize) -> Option<Sense> {
    let opens_a_clause =
        |at: usize| last_telling(&tokens[..at]).is_none_or(|last| last.is_break() || last.is(&[Must, Only, And]));
    let orders = |(at, token): &(usize, &Token)| {
        (token.is_verb() || token.sense == Prefer)
            && (token.is_chinese() || (!token.describes() && opens_a_clause(*at)) || token.text == "uses")
    };
    let verbs = || tokens.iter().enumerate().filter(orders);
    let verb = verbs().rfind(|(place, _)| *place < at).or_else(|| verbs().next()).map(|(_, verb)| verb.sense);
    let is_a_pair = last_telling(&tokens[..at.max(1) - usize::from(tokens[at.max(1) - 1].is_break())])
        .is_some_and(|last| last.sense == Code)
        && !has(&tokens[..at], &[In]);
    match verb {
        Some(Prefer | Create) => Some(Use),
        None if is_a_pair || has(&tokens[..at], &[Must]) => Some(Use),
        verb => verb,
    }
}

/// What "ask before X", "X requires approval" or "X only when asked" is about. `at` is the "ask" or the "only".
fn needs_asking(tokens: &[Token], at: usize) -> Option<List> {
    let token = &tokens[at];
    let is_a_condition =
        |at: usize| tokens[at].is_chinese() || has(&tokens[at.saturating_sub(6)..at], &[If, After, For, Via]);
    let asks = token.sense == Ask || (0..tokens.len()).any(|at| tokens[at].is(&[Asked, Ask]) && is_a_condition(at));
    if !asks || has(&tokens[..at], &[Never, Without]) {
        return None;
    }
    let after =
        |sense: Sense| tokens.iter().position(|token| token.sense == sense && !token.is_chinese()).map(|at| at + 1);
    let stands_first = token.sense == Only || token.is_chinese() || !token.text.starts_with("ask");
    let starts =
        [Some(at + 1 + usize::from(next_is(&tokens[at + 1..], &[For]))), after(Before), stands_first.then_some(0)];
    let lists = starts.into_iter().flatten().map(|start| (start, List::read(tokens, start, None, false)));
    // What opens the sentence is meant only if the condition comes straight after it.
    let is_meant =
        |(start, list): &(usize, List)| *start > 0 || next_is(&tokens[list.end..], &[Ask, Before, If, For, Must]);
    lists.filter(is_meant).map(|(_, list)| list).find(|list| !list.items.is_empty())
}

/// What "do not edit it" or "never use this" refers to: the things that open the text `before`, or else the last ones.
fn antecedents(before: &[Token], verbs: &[Sense]) -> Option<Vec<Item>> {
    let is_a_file = has_any(verbs, &[Edit, Delete]);
    let fits = |at: &usize| {
        let token = &before[*at];
        if token.sense != Code {
            return false;
        }
        let is_a_means = last_telling(&before[..*at])
            .is_some_and(|last| last.is(&[Via, Because, Prefer]) || (last.is_verb() && !last.describes()));
        let is_of_the_kind = match is_a_file {
            true => !names::paths(&token.text, false).is_empty(),
            false => names::command(&token.text, false).is_some() || (*at == 0 && verbs != [Run]),
        };
        !is_a_means && is_of_the_kind
    };
    let sentence = before.iter().rposition(|token| token.sense == End).map_or(0, |end| end + 1);
    let opener = before.iter().position(|token| token.sense != Filler).filter(fits);
    let opener = opener.filter(|at| *at >= sentence || !(sentence..before.len()).any(|at| fits(&at)));
    // A command that merely stands earlier in the text is as likely to be the right way as the wrong one.
    let mut at = opener.or_else(|| (0..before.len()).rfind(fits).filter(|_| is_a_file || !has(before, &[End])))?;
    let is_joined = |at: usize| before[at].is(&[Or, And, Comma, Filler]) || fits(&at);
    while at > 0 && is_joined(at - 1) {
        at -= 1;
    }
    let named = (at..before.len()).take_while(|at| is_joined(*at)).filter(fits);
    Some(named.map(|at| Item { token: before[at].clone(), verbs: verbs.to_vec(), is_qualified: false }).collect())
}

/// The words of the nearest lead-in that forbids passage `at`, unless the passage gives an order of its own.
fn inherited<'a>(passages: &[Passage], lead_ins: &'a [Option<LeadIn>], at: usize) -> Option<(usize, &'a Vec<Token>)> {
    let passage = &passages[at];
    let opening = passage.tokens.iter().take_while(|token| !token.is(&[Dash, End, Open, Comma]));
    let has_own_order = opening.clone().any(|token| token.is(&[Never, Avoid, Must, Allowed, Instead, Prefer, Not]));
    if has_own_order || !matches!(passage.kind, Kind::Item | Kind::Row | Kind::CodeLine) {
        return None;
    }
    let mut ancestor = passage.parent;
    for _ in 0..MAX_ANCESTORS {
        let at = ancestor?;
        match &lead_ins[at] {
            Some(LeadIn::Forbids(words)) => return Some((at, words)),
            Some(LeadIn::Allows) => return None,
            // What stands under an item that names something explains that item, or puts it right.
            None if has(&passages[at].tokens, &[Code, Term, Never, Use]) || passages[at].kind == Kind::Heading => {
                return None;
            }
            None => ancestor = passages[at].parent,
        }
    }
    None
}

/// Whether `passage` is a label such as "Never edit these:", "❌ Wrong" or "Ask first", which names nothing itself.
pub fn as_lead_in(passage: &Passage) -> Option<LeadIn> {
    let tokens = &passage.tokens[sentences(&passage.tokens).last()?];
    let start = tokens
        .iter()
        .rposition(|token| token.is(&[Never, Avoid, ReadOnly, Ask, Allowed, Instead]) || token.text == "always")?;
    if !tokens[start].is(&[Never, Avoid, ReadOnly, Ask]) {
        return Some(LeadIn::Allows);
    }
    let clause = tokens[start..].split(Token::is_break).next()?;
    let is_a_cue = |token: &Token| {
        token.is_verb()
            || token.is(&[Never, Avoid, ReadOnly, Ask, Before, Filler, This, Or, And, Must, Unless, Without, Asked])
            || !token.meaning.paths.is_empty()
    };
    let follows_a_subject = first_telling(tokens).is_some_and(|first| first.sense == Code);
    if follows_a_subject || !clause.iter().all(is_a_cue) || has(&tokens[start..], &[Allowed]) {
        return None;
    }
    let mut words: Vec<Token> =
        clause.iter().filter(|token| token.is_verb() || token.is(&[Or, Avoid, Never])).cloned().collect();
    let at = clause[0].at;
    match clause[0].sense {
        ReadOnly => words = vec![Token::new(Never, "", at), Token::new(Edit, "", at)],
        Ask => words.insert(0, Token::new(Never, "", at)),
        _ => {}
    }
    // Kept for whoever looks for the condition, and out of the way of the list.
    if has(tokens, &[Ask, Asked]) {
        words.splice(..0, [Token::new(Asked, "", at), Token::new(Colon, "", at)]);
    }
    let is_conditional = has(&tokens[..start], &[If]) && !has(tokens, &[Ask, Asked]);
    Some(if is_conditional { LeadIn::Allows } else { LeadIn::Forbids(words) })
}

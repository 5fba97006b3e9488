//! Reads the text of a rules file into instructions, with a trigger for each thing that is understood.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;
use throughline_base::text::clip;
use throughline_memory::insight::trigger::Trigger;

use super::bans::{self, Ban};
use super::document::{self, Kind, Passage};
use super::forbidding::{self, Surroundings};
use super::offers::Offers;
use super::tokens::{Token, first_telling, has, sentences};
use super::vocabulary::Sense::*;
use super::{condition, habits, order};

/// Longer lines are whole paragraphs, of which only the sentences that matter are quoted.
const MAX_LINES_CHARS: usize = 500;
const MAX_QUOTE_CHARS: usize = 1000;
/// The code spans of one passage that are compared with what it forbids.
const MAX_REMEDIES: usize = 12;
/// "Never commit on your own" leaves it to the person to ask.
const UNPROMPTED: [&str; 8] =
    ["automatically", "proactively", "on your own", "主 动", "擅 自", "自 行", "私 自", "自 动 提 交"];

/// What one line of a rules file asks for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Instruction {
    /// From 1.
    pub line: usize,
    /// The lines that say it, with the lead-in that they stand under.
    pub quote: String,
    /// Empty if it was not understood.
    pub triggers: Vec<Trigger>,
}

/// In the order of their lines.
pub fn instructions(text: &str) -> Vec<Instruction> {
    let passages = document::passages(text);
    let lead_ins: Vec<_> = passages.iter().map(bans::as_lead_in).collect();
    let bans: Vec<Vec<Ban>> = (0..passages.len()).map(|at| bans::find(&passages, &lead_ins, at)).collect();
    let remedies: Vec<Vec<&str>> =
        passages.iter().zip(&bans).map(|(passage, bans)| not_forbidden(passage, bans)).collect();
    let mut offers = Offers::default();
    remedies.iter().flatten().for_each(|code| offers.add(code));
    let forbidden: FxHashSet<&str> =
        bans.iter().flatten().flat_map(|ban| &ban.items).map(|item| &*item.token.text).collect();

    let mut found = Found::new(text);
    // The passages up to this one have been read as the steps of a lead-in.
    let mut steps_end = 0;
    for (at, passage) in passages.iter().enumerate() {
        let remedies = &remedies[at][..remedies[at].len().min(MAX_REMEDIES)];
        let asks = passage.tokens.iter().any(|token| token.is(&[Asked, Ask]) || UNPROMPTED.contains(&&*token.text));
        let mut is_understood = at < steps_end;
        let is_forbidden =
            passage.parent.is_some_and(|parent| matches!(lead_ins[parent], Some(bans::LeadIn::Forbids(_))));
        let commit_message = passage.tokens.iter().position(|token| token.sense == CommitMessage);
        let allowed_in = &condition::allowed_in(&passage.tokens);
        for ban in &bans[at] {
            let around = Surroundings {
                is_about_commit_messages: commit_message.is_some_and(|at| at < ban.sentence.end),
                remedies,
                allowed_in,
                offers: &offers,
                unless_asked: asks || has(&ban.head, &[Asked]),
            };
            let lead_in = ban.lead_in.map(|lead_in| passages[lead_in].span.clone());
            is_understood |= found.add(span_of(passage, &ban.sentence), lead_in, forbidding::triggers(ban, &around));
        }
        // Under "Never:", the first sentence describes the wrong way.
        let skipped = usize::from(is_forbidden && !has(&passage.tokens, &[Must, Without]));
        for sentence in sentences(&passage.tokens).skip(skipped) {
            let span = span_of(passage, &sentence);
            let habits = habits::triggers(&passage.tokens[sentence.clone()], remedies, &offers, &forbidden);
            is_understood |= found.add(span.clone(), None, habits);
            if let Some(order) = order::find(&passages, at, sentence) {
                let end = if order.last > at { passages[order.last].span.end } else { span.end };
                is_understood |= found.add(span.start..end, None, vec![order.trigger]);
                steps_end = steps_end.max(order.last + 1);
            }
        }
        let is_a_label = lead_ins[at].is_some() && passages.get(at + 1).is_some_and(|next| next.parent == Some(at));
        if !is_understood && !is_a_label && (is_forbidden || gives_an_order(passage)) {
            let lead_in = passage.parent.filter(|_| is_forbidden).map(|parent| passages[parent].span.clone());
            found.add_unread(passage.span.clone(), lead_in);
        }
    }
    found.into_instructions()
}

fn not_forbidden<'a>(passage: &'a Passage, bans: &[Ban]) -> Vec<&'a str> {
    let forbidden: FxHashSet<&str> =
        bans.iter().flat_map(|ban| &ban.items).map(|item| item.token.text.as_str()).collect();
    let codes = passage.tokens.iter().filter(|token| token.sense == Code).map(|token| token.text.as_str());
    codes.filter(|code| !forbidden.contains(code)).collect()
}

fn span_of(passage: &Passage, sentence: &Range<usize>) -> Range<usize> {
    let start = if sentence.start == 0 { passage.span.start } else { passage.tokens[sentence.start - 1].at };
    start..passage.tokens.get(sentence.end).map_or(passage.span.end, |_| passage.tokens[sentence.end - 1].at).max(start)
}

/// Whether a passage that was not understood is worth showing as an instruction.
fn gives_an_order(passage: &Passage) -> bool {
    let opens_with_a_verb =
        |tokens: &[Token]| first_telling(tokens).is_some_and(|first| first.is_verb() && !first.describes());
    matches!(passage.kind, Kind::Paragraph | Kind::Item | Kind::Row)
        && passage.tokens.len() > 2
        && (has(&passage.tokens, &[Never, Prefer, Ask, Banned])
            || passage.tokens.iter().any(|token| {
                token.is(&[Must, Avoid]) && !matches!(&*token.text, "no" | "required" | "要" | "需" | "应")
            })
            || (opens_with_a_verb(&passage.tokens) && passage.tokens.last().is_some_and(|last| last.sense != Colon)))
}

/// The instructions so far, by line.
struct Found<'a> {
    text: &'a str,
    /// Where each line starts.
    line_starts: Vec<usize>,
    by_line: BTreeMap<usize, (Vec<Range<usize>>, Vec<Trigger>)>,
}

impl<'a> Found<'a> {
    fn new(text: &'a str) -> Self {
        let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
        Found { text, line_starts, by_line: BTreeMap::new() }
    }

    /// Whether there were any `triggers`.
    fn add(&mut self, span: Range<usize>, lead_in: Option<Range<usize>>, triggers: Vec<Trigger>) -> bool {
        if triggers.is_empty() {
            return false;
        }
        let known = self.add_unread(span, lead_in);
        for trigger in triggers {
            // The bound keeps a line with thousands of sentences from being compared with itself over and over.
            if !known.iter().rev().take(16).any(|earlier| *earlier == trigger) {
                known.push(trigger);
            }
        }
        true
    }

    fn add_unread(&mut self, span: Range<usize>, lead_in: Option<Range<usize>>) -> &mut Vec<Trigger> {
        let start = self.text.ceil_char_boundary(span.start);
        let rest = self.text[start..].trim_start_matches(|c: char| c.is_whitespace() || ".;!?。；！？".contains(c));
        let span = (self.text.len() - rest.len()).min(span.end)..span.end;
        let (spans, triggers) =
            self.by_line.entry(self.line_starts.partition_point(|start| *start <= span.start)).or_default();
        spans.extend(lead_in.into_iter().chain([span]));
        triggers
    }

    fn into_instructions(mut self) -> Vec<Instruction> {
        let by_line = std::mem::take(&mut self.by_line);
        by_line
            .into_iter()
            .map(|(line, (spans, triggers))| Instruction { line, quote: self.quote(&spans), triggers })
            .collect()
    }

    fn quote(&self, spans: &[Range<usize>]) -> String {
        let mut parts: Vec<&str> = Vec::new();
        for span in spans.iter().take(16) {
            let start = self.line_starts[self.line_starts.partition_point(|start| *start <= span.start) - 1];
            let next = self.line_starts.partition_point(|line| *line < span.end.max(start + 1));
            let lines = &self.text[start..self.line_starts.get(next).copied().unwrap_or(self.text.len())];
            // A lead-in is read again for each item under it, so no more is taken than a quote could show.
            let end = span.end.min(span.start + MAX_QUOTE_CHARS * char::MAX_LEN_UTF8);
            let sentence = &self.text[self.text.floor_char_boundary(span.start)..self.text.floor_char_boundary(end)];
            let is_short = lines.chars().nth(MAX_LINES_CHARS).is_none();
            let part = if is_short { lines } else { sentence }.trim();
            if !parts.iter().any(|earlier| earlier.contains(part)) {
                parts.retain(|earlier| !part.contains(earlier));
                parts.push(part);
            }
        }
        let lines = parts
            .iter()
            .flat_map(|part| part.lines())
            .filter(|line| !line.trim().is_empty() && !line.trim().starts_with("```"));
        clip(&lines.collect::<Vec<_>>().join("\n"), MAX_QUOTE_CHARS).into_owned()
    }
}

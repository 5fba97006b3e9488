//! Finds earlier work by when it was done, and by what was said in it.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use regex::Regex;
use rustc_hash::FxHashSet;
use throughline_base::message;
use throughline_base::message::Message;
use throughline_base::text::terms::{Analyzer, fold};
use throughline_base::text::{clip, one_line, pattern};
use throughline_index::search::query::Query;
use throughline_memory::insight::catalog::Card;
use throughline_memory::insight::model::{Insight, Kind};
use throughline_memory::task::model::Task;
use throughline_memory::task::moment::{Moment, MomentKind};
use throughline_memory::task::{period, standing};

use super::memory::Memory;
use crate::config::switches::Switch;

/// How many of the latest recorded tasks are looked through by title and file. Their words are all in an index.
pub const RECORDED_TASKS_SCANNED: u32 = 40;
const CANDIDATE_MOMENTS: u32 = 40;
/// More than this many words are a pasted report, whose first ones do as well.
const MAX_TERMS: usize = 24;
const PASSAGE_CHARS: usize = 400;
const MAX_LISTED: usize = 15;

/// Something that was said in a task.
#[derive(Clone)]
pub struct Passage {
    pub at: Timestamp,
    pub label: &'static str,
    pub text: String,
}

impl Passage {
    fn of(moment: &Moment, text: &str) -> Passage {
        Passage { at: moment.at, label: moment.label(), text: clip(&one_line(text), PASSAGE_CHARS).into_owned() }
    }

    pub fn line(&self) -> String {
        self.line_within(usize::MAX).to_string()
    }

    /// With at most `max` characters of its text.
    pub fn line_within(&self, max: usize) -> Message {
        let (time, label) = (period::written(self.at), Message::kept(self.label));
        message!("{time}, {label} (a record, not a request): {text}", time, label, text = clip(&self.text, max))
    }
}

/// What has happened since some time, each list the newest first and cut to a length that can be read.
pub struct Recent {
    pub tasks: Vec<(Task, Option<Passage>)>,
    /// How many more tasks there are.
    pub more: usize,
    pub decisions: Vec<Arc<Insight>>,
    pub commits: Vec<String>,
}

/// When the period begins, if `question` asks what the speakers did at some time.
pub fn period_asked_about(question: &str) -> Option<Timestamp> {
    // "The last time that the cache was filled" is about code.
    static ABOUT_US: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b(?:we|our|us|i|my|you|decided?|decisions?|worked|did|session|conversation)\b|我|咱|你|决定|做|说|进展",
        )
    });
    if ABOUT_US.is_match(question) { period::named_in(question, &ZonedDateTime::now()) } else { None }
}

impl Memory<'_> {
    pub fn recent(&self, since: Timestamp) -> Result<Recent> {
        let active = self.tasks.active_since(since)?;
        let more = active.len().saturating_sub(MAX_LISTED);
        let tasks = active.iter().take(MAX_LISTED).map(|listed| listed.task.clone()).collect();
        let commits = standing::commits_since(&self.root, since, None, MAX_LISTED);
        Ok(Recent {
            tasks: self.with_conclusions(tasks)?,
            more,
            decisions: self.decisions(since, MAX_LISTED)?,
            commits,
        })
    }

    pub fn decisions(&self, since: Timestamp, limit: usize) -> Result<Vec<Arc<Insight>>> {
        let is_recent = |card: &Card| card.kind == Kind::Decision && card.last_active >= since.as_second();
        let (library, bound) = (self.insights.some(|catalog| catalog.keys(is_recent))?, self.bound_task()?);
        let served = library.served(bound.as_ref().map(|task| &*task.id)).map(|entry| entry.insight.clone());
        let mut decisions: Vec<_> =
            served.filter(|it| it.content.kind == Kind::Decision && it.updated_at >= since).collect();
        decisions.sort_by_key(|decision| std::cmp::Reverse(decision.updated_at));
        decisions.truncate(limit);
        Ok(decisions)
    }

    /// Each task with its latest note, or else the agent's last words.
    pub fn with_conclusions(&self, tasks: Vec<Task>) -> Result<Vec<(Task, Option<Passage>)>> {
        let mut concluded = Vec::new();
        for task in tasks {
            let moments = self.moments_of(&task)?;
            let last_words = || moments.iter().rfind(|moment| moment.kind == MomentKind::Agent);
            let conclusion = moments.iter().rfind(|moment| moment.is_note()).or_else(last_words);
            concluded.push((self.brought_up_to_date(task), conclusion.map(|moment| Passage::of(moment, &moment.text))));
        }
        Ok(concluded)
    }

    /// The tasks in which one passage holds at least `least_share` of the query's words, the best first.
    pub fn said_about(&self, query: &Query, least_share: f32, limit: usize) -> Result<Vec<(Task, Passage)>> {
        let asked = query.terms.iter().filter(|term| term.is_asked());
        let terms: Vec<&str> = asked.map(|term| &*term.text).take(MAX_TERMS).collect();
        if !self.call.app.config.in_force(Switch::Record) {
            return Ok(Vec::new());
        }
        let owner = self.call.conversation.owner();
        let request_at = self.call.app.memos.with(owner, |memo| memo.recording.request_at());
        let (mut analyzer, mut matches) = (Analyzer::default(), Vec::new());
        for filed in self.tasks.journal.search(&terms, least_share, CANDIDATE_MOMENTS)? {
            // The request that is being answered would be the best match for every search made for it.
            if filed.conversation != owner || request_at.is_none_or(|request_at| filed.moment.at < request_at) {
                let (share, passage) = best_passage(&filed.moment, &terms, &mut analyzer);
                matches.push((share, filed.task, passage));
            }
        }
        matches.retain(|(share, ..)| *share >= least_share);
        matches.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        for (_, id, passage) in matches {
            if found.len() < limit && seen.insert(id.clone()) {
                let task = self.tasks.find(&id)?.filter(|row| row.trusted && !row.task.is_trashed());
                found.extend(task.map(|row| (row.task, passage)));
            }
        }
        Ok(found)
    }
}

/// The stretch of a moment that holds the most of `terms`, with their share.
fn best_passage(moment: &Moment, terms: &[&str], analyzer: &mut Analyzer) -> (f32, Passage) {
    let whole = format!("{}\n{}", moment.text, moment.detail);
    let sentences: Vec<&str> =
        whole.split_inclusive(['\n', '。']).flat_map(|line| line.split_inclusive(". ")).collect();
    let mut held = |sentence: &str| {
        let own = analyzer.terms(&fold(sentence));
        terms.iter().enumerate().fold(0u32, |bits, (at, term)| bits | u32::from(own.iter().any(|it| it == term)) << at)
    };
    let bits: Vec<u32> = sentences.iter().map(|sentence| held(sentence)).collect();
    let (mut most, mut best) = (0, 0..sentences.len());
    for start in (0..sentences.len()).filter(|&start| bits[start] != 0) {
        let (mut end, mut chars, mut together) = (start, 0, 0);
        while end < sentences.len() && (end == start || chars + sentences[end].chars().count() <= PASSAGE_CHARS) {
            (together, chars, end) = (together | bits[end], chars + sentences[end].chars().count(), end + 1);
        }
        if together.count_ones() > most {
            (most, best) = (together.count_ones(), start..end);
        }
    }
    (most as f32 / terms.len() as f32, Passage::of(moment, &sentences[best].concat()))
}

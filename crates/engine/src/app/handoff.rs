//! What a conversation is told of tasks that it was not there for.

use anyhow::{Result, ensure};
use throughline_memory::insight::model::Insight;
use throughline_memory::task::card::{self, MAX_OPEN_TASKS};
use throughline_memory::task::handoff::{self, Handoff, IS_A_RECORD};
use throughline_memory::task::model::Task;
use throughline_memory::task::moment::Moment;
use throughline_memory::task::standing;

use super::memory::Memory;
use crate::config::switches::Switch;

/// Tasks turn out to be committed only when they are looked at, so more are fetched than are named.
const CANDIDATES: u32 = 12;
/// For the lines around a page.
const PAGE_MARGIN: usize = 500;

impl Memory<'_> {
    /// The line for a conversation that has no task.
    pub fn open_tasks(&self) -> Result<Option<String>> {
        let branch = self.branch();
        let mut unfinished = self.tasks.unfinished(branch.as_deref(), CANDIDATES)?;
        let mut at = 0;
        while at < unfinished.len().min(MAX_OPEN_TASKS) {
            if self.brought_up_to_date(unfinished[at].clone()).is_finished() {
                unfinished.remove(at);
            } else {
                at += 1;
            }
        }
        Ok(card::open_tasks(&unfinished, branch.as_deref()))
    }

    /// What a model may read of a task's record: nothing while recording is off.
    pub fn moments_of(&self, task: &Task) -> Result<Vec<Moment>> {
        if self.call.app.config.in_force(Switch::Record) { self.tasks.journal.of(&task.id) } else { Ok(Vec::new()) }
    }

    /// The card to resume `task` with, whose `size` is at most `max`. `None` if nothing of it was recorded.
    pub fn handoff(
        &self,
        task: &Task,
        steps: Vec<String>,
        insights: Vec<String>,
        max: usize,
        size: impl Fn(&str) -> usize,
    ) -> Result<Option<String>> {
        let moments = self.moments_of(task)?;
        if moments.is_empty() {
            return Ok(None);
        }
        let task = &self.brought_up_to_date(task.clone());
        let warnings = &standing::warnings(task, &moments, &self.root);
        let (handoff, mut chars) = (Handoff { task, moments: &moments, warnings, steps, insights }, max);
        loop {
            let card = handoff.card(chars);
            match size(&card).saturating_sub(max) {
                over @ 1.. if chars > max / 2 => chars -= over.clamp(20, max / 4),
                _ => return Ok(Some(card)),
            }
        }
    }

    /// The same as plain text of at most `max` characters, with the task's steps and `insights` in it.
    pub fn handoff_in_full(&self, task: &Task, insights: &[&Insight], max: usize) -> Result<Option<String>> {
        let insights = card::insight_lines(insights, &self.call.app.config.auto_context.card);
        self.handoff(task, card::step_lines(task), insights, max, |card| card.chars().count())
    }

    /// One page of the whole record, counted from 1.
    pub fn record_page(&self, task: &Task, page: usize) -> Result<String> {
        let mut whole = format!("{}\n", handoff::timeline(&self.moments_of(task)?));
        for file in &task.files {
            whole += &format!("{} {}\n", if file.writes > 0 { "edited" } else { "read" }, file.path);
        }
        let size = self.call.app.config.output_limit().saturating_sub(PAGE_MARGIN).max(PAGE_MARGIN);
        let characters: Vec<char> = whole.chars().collect();
        let pages = characters.len().div_ceil(size).max(1);
        ensure!((1..=pages).contains(&page), "The record of task {} has pages 1 to {pages}.", task.id);
        let text: String = characters.iter().skip((page - 1) * size).take(size).collect();
        Ok(format!("Task {}, page {page} of {pages}. {IS_A_RECORD}\n{text}", task.id))
    }
}

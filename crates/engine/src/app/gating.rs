//! The gate as one conversation meets it: its insights, its state and its logs.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde_json::Value;
use throughline_base::text::{clip, masked, secrets};
use throughline_gate::log::{Call, News, Occasion};
use throughline_gate::{self as gate, Delivery, Findings, GateDecision, Pool, Settings};

use super::books::LateWrite;
use super::memory::Memory;
use super::outbox::Sent;
use crate::agent::ToolUse;

const MAX_LOGGED_CALL_CHARS: usize = 300;

pub struct Gate<'a> {
    memory: &'a Memory<'a>,
    settings: &'a Settings,
    pool: Pool<'a>,
}

impl Memory<'_> {
    pub fn gate(&self) -> Result<Gate<'_>> {
        let (app, catalog) = (self.call.app, self.insights.catalog()?);
        let settings = &app.config.auto_context.gate;
        let tags = self.call.memo(|memo| memo.tags.get_or_insert_with(|| gate::project_tags(&self.root)).clone());
        let task = self.bound_task()?.map(|task| task.id);
        let served = catalog.served(task.as_deref());
        let read = move |keys: &[i64]| {
            let library = self.insights.read(&catalog, keys);
            let library =
                library.inspect_err(|error| app.health.report("gate", &format!("{error:#}"))).unwrap_or_default();
            // It may have changed since the catalog was made.
            let if_served =
                |key| library.at(&[key]).find(|entry| entry.is_served(task.as_deref())).map(|it| it.insight.clone());
            keys.iter().copied().map(if_served).collect()
        };
        let pool = Pool::of(served, Box::new(read), settings, &tags);
        Ok(Gate { memory: self, settings, pool })
    }
}

impl Gate<'_> {
    pub fn step(&self, human_text: Option<&str>, news: Option<News>, chars_used: usize) -> Delivery {
        let pool = self.with_waiting_rules();
        let delivery = self.memory.call.memo(|memo| memo.gate.step(&pool, self.settings, human_text, chars_used));
        self.recorded(delivery, Occasion { news, ..Occasion::default() })
    }

    pub fn read_call(&self, tool: &str, arguments: &Value, nested: bool) -> gate::ParsedCall {
        let mut call = gate::ParsedCall::read(tool, arguments, &self.memory.root, self.memory.call.folder());
        call.nested = nested;
        call
    }

    /// The text that the model gets in place of a result, if the call is to be held.
    pub fn before_call(&self, tool: &ToolUse, call: &gate::ParsedCall) -> Option<String> {
        let pool = self.with_rules_for(call);
        match self.memory.call.memo(|memo| memo.gate.before_call(&pool, self.settings, call)) {
            GateDecision::Go => None,
            GateDecision::Hold(hold) => Some(
                self.recorded(
                    *hold,
                    Occasion { call: Some(Call { held: true, ..logged(tool, call) }), ..Occasion::default() },
                )
                .text,
            ),
        }
    }

    /// Set `call.exit` first if it ran a command, whether that failed or not: both make a correction.
    pub fn after_call(&self, tool: &ToolUse, call: &gate::ParsedCall) -> Delivery {
        let pool = self.with_rules_for(call);
        let delivery = self.memory.call.memo(|memo| memo.gate.after_call(&pool, self.settings, call));
        let call = if delivery.records.is_empty() { None } else { Some(logged(tool, call)) };
        self.recorded(delivery, Occasion { call, ..Occasion::default() })
    }

    /// The id and the text of each rule that a commit of the changed `paths` has to do with.
    pub fn rules_about(&self, paths: &BTreeSet<&str>) -> Vec<(String, String)> {
        let pool = self.pool.with_rules(self.memory.rulebook().for_paths(paths));
        let rules = pool.rules_about(&self.memory.root.to_string_lossy().replace('\\', "/"), paths);
        rules.into_iter().map(|rule| (rule.id.clone(), rule.content.title.clone())).collect()
    }

    /// Most calls only read, and so need no look at the rules files.
    fn with_rules_for(&self, call: &gate::ParsedCall) -> Pool<'_> {
        if call.commands.is_empty() && call.writes.is_empty() {
            return self.with_waiting_rules();
        }
        let folders = self.memory.call.memo(|memo| memo.gate.folders().clone());
        self.pool.with_rules(self.memory.rulebook().for_call(call, &folders))
    }

    /// With the rules, if one of them is still to be delivered.
    fn with_waiting_rules(&self) -> Pool<'_> {
        let folders = self.memory.call.memo(|memo| memo.gate.owes_something().then(|| memo.gate.folders().clone()));
        self.pool.with_rules(folders.map(|folders| self.memory.rulebook().in_force(&folders)).unwrap_or_default())
    }

    pub fn triggered_by<'p>(&self, paths: &BTreeSet<&'p str>) -> FxHashMap<String, BTreeSet<&'p str>> {
        self.pool.triggered_by(&self.memory.root.to_string_lossy().replace('\\', "/"), paths)
    }

    /// Adds the status of what is anchored, and keeps what the call has shown.
    fn recorded(&self, mut delivery: Delivery, mut occasion: Occasion) -> Delivery {
        let Memory { call, root, insights, .. } = self.memory;
        let has_news = occasion.news.is_some();
        occasion.owner.clone_from(&call.conversation.parent_id);
        occasion.owner_turn = occasion.owner.as_ref().and_then(|owner| call.app.memos.with(owner, |memo| memo.turn));
        call.memo(|memo| memo.gate.note_occasion(&mut delivery, Occasion { turn: memo.turn, ..occasion }));
        if !delivery.ids.is_empty()
            && let Ok(library) = insights.with_ids(delivery.ids.iter().map(String::as_str))
        {
            let sent = delivery.ids.iter().filter_map(|id| library.find(id));
            delivery.text += &self.memory.status_lines(sent.map(|entry| &*entry.insight));
        }
        if let Err(error) = self.learn(&delivery.findings) {
            call.app.health.report("learning from failures", &format!("{error:#}"));
        }
        call.effects.borrow_mut().log.clone_from(&delivery.notice);
        call.app.send(Sent {
            conversation: call.conversation.id.clone(),
            root: root.clone(),
            delivery: delivery.clone(),
            has_news,
        });
        delivery
    }

    fn learn(&self, Findings { came_back, correction, preference, .. }: &Findings) -> Result<()> {
        self.memory.keep(LateWrite::Outcomes { shown: Vec::new(), came_back: came_back.clone() });
        if let Some(correction) = correction {
            let lesson = Box::new(masked::copy(&correction.as_lesson())?);
            self.memory.keep(LateWrite::Draft { lesson, error: correction.error.clone() });
        }
        if let Some(words) = preference {
            self.memory.keep(LateWrite::Preference { words: secrets::mask(words).into() });
        }
        Ok(())
    }
}

fn logged(tool: &ToolUse, call: &gate::ParsedCall) -> Call {
    let text = match &call.line {
        Some(line) => line.shown(&call.root),
        None => call.writes.iter().map(|write| write.path.as_str()).collect::<Vec<_>>().join(", "),
    };
    // Masked first, because the start of a secret may no longer look like one.
    let text = clip(&secrets::mask(&text), MAX_LOGGED_CALL_CHARS).into_owned();
    Call { id: tool.call_id.clone(), tool: tool.name.clone(), text, held: false }
}

//! What is known of an insight without reading it.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use throughline_base::text::terms::Analyzer;
use xxhash_rust::xxh3::xxh3_64;

use super::cue::{Cue, TriggerCues};
use crate::insight::library::{State, StoredInsight};
use crate::insight::likeness;
use crate::insight::model::{Insight, Kind, Scope};
use crate::insight::ranking::Terms;

/// Enough to count, filter and order insights.
#[derive(Clone, Serialize, Deserialize)]
pub struct Card {
    pub key: i64,
    pub state: State,
    pub scope: Scope,
    pub kind: Kind,
    pub awaits_approval: bool,
    pub is_put_away: bool,
    pub has_trigger: bool,
    /// Its error comes back after it is shown.
    pub does_not_work: bool,
    pub hits: u64,
    pub occurrences: u32,
    /// In seconds since 1970.
    pub last_active: i64,
    pub(super) id: Cue,
    /// Its number in the lists of the cues.
    pub(super) slot: u32,
    /// How many terms its text has.
    pub(super) length: u32,
    /// Of all that its cues are made from, so that a mere count of hits does not have it filed again.
    #[serde(with = "postcard::fixint::le")]
    pub(super) digest: u64,
    #[serde(skip)]
    pub(super) entry: OnceLock<Arc<StoredInsight>>,
}

impl Card {
    /// It has yet to be given its slot and length.
    pub(super) fn of(entry: &StoredInsight) -> Card {
        let insight = &*entry.insight;
        let Insight { id, scope, task_id, source_task_ids, content, anchors, mirrors, .. } = insight;
        let filed = serde_json::to_vec(&(id, scope, task_id, source_task_ids, content, anchors, mirrors));
        Card {
            key: entry.key,
            state: entry.state(),
            scope: *scope,
            kind: content.kind,
            awaits_approval: entry.awaits_approval(),
            is_put_away: entry.is_put_away(),
            has_trigger: content.trigger.is_some(),
            does_not_work: insight.outcomes.does_not_work(),
            hits: insight.hit_count,
            occurrences: insight.occurrences,
            last_active: insight.last_active().as_second(),
            id: Cue::id(id),
            slot: 0,
            length: 0,
            digest: xxh3_64(&filed.unwrap_or_default()),
            entry: OnceLock::new(),
        }
    }
}

/// Works out what insights are filed under.
pub(super) struct Filer {
    trigger_cues: TriggerCues,
    analyzer: Analyzer,
}

impl Filer {
    pub fn new(trigger_cues: TriggerCues) -> Filer {
        Filer { trigger_cues, analyzer: Analyzer::default() }
    }

    /// Each cue once with its weight, which means something only to its reader, and the length of the text.
    pub fn cues_of(&mut self, insight: &Insight) -> (Vec<(Cue, u32)>, u32) {
        let mut plain = (self.trigger_cues)(insight);
        plain.push(Cue::id(&insight.id));
        if insight.scope == Scope::Task {
            plain.extend(insight.task_id.iter().chain(&insight.source_task_ids).map(|task| Cue::task(task)));
        }
        let anchored = insight.anchors.iter().map(|anchor| &anchor.file);
        plain.extend(insight.content.files.iter().chain(anchored).map(|file| Cue::file(file)));
        if !insight.anchors.is_empty() {
            plain.push(Cue::anchored());
        }
        if insight.mirrors.is_some() {
            plain.push(Cue::mirror());
        }
        let Terms { mut cues, length } = Terms::of(&insight.content, &mut self.analyzer);
        cues.extend(likeness::cues_of(&insight.content));
        cues.extend(plain.into_iter().map(|cue| (cue, 0)));
        // Of a cue that comes twice, the greater weight stays.
        cues.sort_unstable_by(|a, b| b.cmp(a));
        cues.dedup_by_key(|(cue, _)| *cue);
        (cues, length)
    }
}

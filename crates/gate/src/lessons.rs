//! The insights that a conversation is served. Each is read and compiled only once an event has its cue.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use throughline_memory::insight::catalog::{Cue, Selection};
use throughline_memory::insight::model::Insight;

use crate::cues::Sign;
use crate::layer::Layer;
use crate::pooled::PooledInsight;
use crate::settings::{LegacyScope, Settings};

/// Gives the insight of each key, unless it has gone.
pub type Reader<'a> = Box<dyn Fn(&[i64]) -> Vec<Option<Arc<Insight>>> + 'a>;

pub struct Lessons<'a> {
    pub selection: Selection,
    read: Reader<'a>,
    settings: Settings,
    compiled: Vec<OnceCell<Box<PooledInsight>>>,
}

impl<'a> Lessons<'a> {
    pub fn new(served: Selection, read: Reader<'a>, settings: &Settings, project_tags: &[String]) -> Lessons<'a> {
        let selection = admitted(served, settings, project_tags).first_of_each_id();
        let compiled = std::iter::repeat_with(OnceCell::new).take(selection.len()).collect();
        Lessons { selection, read, settings: settings.clone(), compiled }
    }

    /// Those with these numbers, less any that has gone.
    pub fn at(&self, numbers: &[usize]) -> Vec<(usize, &PooledInsight)> {
        let unread: Vec<usize> = numbers.iter().copied().filter(|&at| self.compiled[at].get().is_none()).collect();
        if !unread.is_empty() {
            let keys: Vec<i64> = unread.iter().map(|&at| self.selection.card(at).key).collect();
            for (at, insight) in unread.into_iter().zip((self.read)(&keys)) {
                if let Some(insight) = insight {
                    self.compiled[at].get_or_init(|| Box::new(PooledInsight::new(&insight, &self.settings)));
                }
            }
        }
        numbers.iter().filter_map(|&at| Some((at, &**self.compiled[at].get()?))).collect()
    }
}

impl Layer for Lessons<'_> {
    fn may_have(&self, sign: Sign) -> bool {
        self.selection.may_have(sign.cue())
    }

    fn filed_under(&self, cues: Vec<Cue>) -> Vec<(usize, &PooledInsight)> {
        self.at(&self.selection.filed_under(cues))
    }

    fn get(&self, id: &str) -> Option<(usize, &PooledInsight)> {
        self.at(&[self.selection.with_id(id)?]).pop()
    }
}

/// Less those that are for other kinds of project. A project with no tags passes, since nothing is known against it.
fn admitted(served: Selection, settings: &Settings, project_tags: &[String]) -> Selection {
    let with_legacy = settings.legacy_scope == LegacyScope::Filter;
    let mut barred = FxHashSet::from_iter(served.filed_under([Sign::AnyTag(with_legacy).cue()]));
    if barred.is_empty() || project_tags.is_empty() {
        return served;
    }
    for at in served.filed_under(project_tags.iter().map(|tag| Sign::Tag(with_legacy, tag).cue())) {
        barred.remove(&at);
    }
    served.filtered(|at, _| !barred.contains(&at))
}

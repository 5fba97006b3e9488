//! Imported items, each under an id of its own.

use std::collections::HashMap;

use super::fields::digest;
use super::file::Item;
use super::insights;
use crate::insight::model::{Insight, Scope};
use crate::task::model::Task;

pub trait Identified {
    fn id(&mut self) -> &mut String;
    /// A digest of what it says, apart from times and counts.
    fn essence(&self) -> String;
}

impl Identified for Insight {
    fn id(&mut self) -> &mut String {
        &mut self.id
    }

    fn essence(&self) -> String {
        digest(&self.content)
    }
}

impl Identified for Task {
    fn id(&mut self) -> &mut String {
        &mut self.id
    }

    fn essence(&self) -> String {
        digest(&(&self.title, &self.steps, &self.files))
    }
}

#[derive(Default)]
pub struct Pool<T> {
    pub items: Vec<T>,
    essences: HashMap<String, String>,
}

impl<T: Identified> Pool<T> {
    pub fn has(&self, id: &str) -> bool {
        self.essences.contains_key(id)
    }

    /// Adds `item` unless it is there already, and returns its id, which gains a suffix if another item has it.
    pub fn add(&mut self, mut item: T) -> String {
        let essence = item.essence();
        let id = item.id();
        if self.essences.get(id).is_some_and(|taken| *taken != essence) {
            *id = format!("{id}_{essence}");
        }
        let id = id.clone();
        if self.essences.insert(id.clone(), essence).is_none() {
            self.items.push(item);
        }
        id
    }
}

impl Pool<Insight> {
    /// A set-aside file only fills gaps: under a known id it holds an older wording.
    pub fn add_read(&mut self, item: Item, scope: Scope, task_id: Option<String>) {
        let is_set_aside = item.is_set_aside;
        if let Some(insight) = insights::read(item, scope, task_id).filter(|read| !(is_set_aside && self.has(&read.id)))
        {
            self.add(insight);
        }
    }
}

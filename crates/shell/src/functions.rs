//! Defining a function runs nothing; its body counts once its name is used.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::item::Item;

#[derive(Default)]
pub struct Functions {
    open: Vec<usize>,
    /// Each name, in lower case, with the items of its body.
    bodies: Vec<(String, Range<usize>)>,
}

impl Functions {
    pub fn begin(&mut self, items: &[Item]) {
        self.open.push(items.len());
    }

    pub fn end(&mut self, name: &str, items: &[Item]) {
        self.bodies.extend(self.open.pop().map(|start| (name.to_ascii_lowercase(), start..items.len())));
    }

    pub fn drop_unused(mut self, items: Vec<Item>) -> Vec<Item> {
        if self.bodies.is_empty() {
            return items;
        }
        let mut used = FxHashSet::default();
        for item in &items {
            // The second word may be a handler, as in `trap cleanup EXIT`.
            if let Item::Run { words, .. } = item {
                used.extend(words.iter().take(2).map(|word| word.to_ascii_lowercase()));
            }
        }
        self.bodies.retain(|(name, _)| !used.contains(name));
        self.bodies.sort_by_key(|(_, body)| body.start);
        let mut bodies = self.bodies.into_iter().map(|(_, body)| body).peekable();
        let mut skip_until = 0;
        let kept = items.into_iter().enumerate().filter(|(at, _)| {
            while let Some(body) = bodies.next_if(|body| body.start <= *at) {
                skip_until = skip_until.max(body.end);
            }
            *at >= skip_until
        });
        kept.map(|(_, item)| item).collect()
    }
}

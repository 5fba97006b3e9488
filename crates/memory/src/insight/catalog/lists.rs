//! For each cue, the insights that are filed under it, packed so that a lookup unpacks one list alone.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::cue::Cue;

/// The slot of an insight, and the weight that the cue has for it.
pub type Posting = (u32, u32);

#[derive(Default, Serialize, Deserialize)]
pub struct Directory {
    /// In order, each with where its list begins.
    starts: Vec<(Cue, u32)>,
}

#[derive(Default)]
pub struct Lists {
    pub directory: Directory,
    /// The lists are those from `first` on, so that a file's bytes can be kept as they were read.
    bytes: Vec<u8>,
    first: usize,
}

impl Lists {
    pub fn within(bytes: Vec<u8>, first: usize, directory: Directory) -> Lists {
        Lists { directory, bytes, first }
    }

    pub fn packed(&self) -> &[u8] {
        &self.bytes[self.first..]
    }

    pub fn cues(&self) -> impl Iterator<Item = Cue> {
        self.directory.starts.iter().map(|(cue, _)| *cue)
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.start_of(cue).is_some()
    }

    pub fn get(&self, cue: Cue) -> Vec<Posting> {
        let packed = self.start_of(cue).and_then(|start| self.packed().get(start..));
        let mut list: Vec<Posting> = packed.and_then(|packed| postcard::from_bytes(packed).ok()).unwrap_or_default();
        let mut slot = 0;
        for (step, _) in &mut list {
            slot += *step;
            *step = slot;
        }
        list
    }

    /// Cues have to be added in order.
    pub fn add(&mut self, cue: Cue, mut list: Vec<Posting>) -> Result<()> {
        list.sort_unstable();
        // The steps from one slot to the next take fewer bytes than the slots.
        let mut last = 0;
        for (slot, _) in &mut list {
            (*slot, last) = (*slot - last, *slot);
        }
        self.directory.starts.push((cue, self.packed().len().try_into()?));
        self.bytes = postcard::to_extend(&list, std::mem::take(&mut self.bytes))?;
        Ok(())
    }

    fn start_of(&self, cue: Cue) -> Option<usize> {
        let starts = &self.directory.starts;
        starts.binary_search_by_key(&cue, |(cue, _)| *cue).ok().map(|at| starts[at].1 as usize)
    }
}

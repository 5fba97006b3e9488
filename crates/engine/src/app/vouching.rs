//! Anchors an insight to the code as it is now, when it is saved, edited or confirmed.

use anyhow::Result;
use throughline_memory::anchor::Named;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::model::{Content, Insight, Scope};
use throughline_memory::insight::{Note, Outcome};

use super::memory::Memory;

impl Memory<'_> {
    /// Makes a draft active, and vouches for an insight against the code as it is now.
    pub fn confirm(&self, id: &str) -> Result<Outcome> {
        let insight = self.insights.confirm(id)?;
        let notes = self.anchor(&insight)?;
        Ok(Outcome { insight, action: "confirmed", notes })
    }

    /// Fills in the files and symbols of a new insight that gives none from its own words, and says so.
    pub(super) fn fill_in_code(&self, fields: &mut Fields) -> Option<Note> {
        let content = fields.laid_over(&Content::default()).ok()?;
        if !content.files.is_empty() || !content.symbols.is_empty() {
            return None;
        }
        let Named { files, symbols } = self.code_named_in(&content);
        if files.is_empty() {
            return None;
        }
        let names = [&symbols[..], &files[..]].concat();
        (fields.files, fields.symbols) = (Some(files), Some(symbols));
        Some(Note::AnchoredToNamed { names })
    }

    /// Anchors `insight` afresh, following the files that have moved. An anchor is dropped only when the insight no
    /// longer names its code. Says what could not be anchored, and what is gone.
    pub(super) fn anchor(&self, insight: &Insight) -> Result<Vec<Note>> {
        let content = &insight.content;
        if content.files.is_empty() && content.symbols.is_empty() && insight.anchors.is_empty() {
            return Ok(Vec::new());
        }
        let mut earlier = insight.anchors.clone();
        let is_foreign = insight.scope == Scope::Global && insight.anchored_in != Some(self.project);
        if is_foreign && insight.anchored_in.is_some() {
            earlier.retain(|anchor| anchor.is_named_in(&content.files, &content.symbols));
            if !earlier.is_empty() {
                if earlier != insight.anchors {
                    self.insights.set_anchors(insight, &earlier, &content.files)?;
                }
                return Ok(vec![Note::AnchoredElsewhere]);
            }
        }
        let checker = self.checker();
        let before = checker.check(insight);
        let mut files: Vec<String> = Vec::new();
        for file in content.files.iter().flat_map(|file| before.whereabouts(file)) {
            if !files.iter().any(|known| known == file) {
                files.push(file.to_owned());
            }
        }
        let mut anchoring = checker.checkout.anchor(&files, &content.symbols, &earlier);
        // An imported global insight does not say whose code it means, and it may be another project's.
        let stays_foreign = is_foreign && anchoring.anchors.is_empty();
        earlier.retain(|anchor| anchor.is_named_in(&files, &content.symbols));
        let gone = anchoring.keep_lost(earlier);
        let anchored_in = if stays_foreign { insight.anchored_in } else { Some(self.project) };
        if anchoring.anchors != insight.anchors || anchored_in != insight.anchored_in {
            self.insights.set_anchors(&Insight { anchored_in, ..insight.clone() }, &anchoring.anchors, &files)?;
        }
        let mut notes: Vec<Note> = anchoring.notes().into_iter().map(|text| Note::Detail { text }).collect();
        if !gone.is_empty() {
            notes.push(if stays_foreign { Note::AnchoredElsewhere } else { Note::CodeGone { names: gone } });
        }
        Ok(notes)
    }
}

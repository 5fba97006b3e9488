//! Turns what was typed into an id. The start of one will do, if no other id has it.
//!
//! What fits nothing is handed back as it is, for its user to refuse.

use anyhow::{Result, bail};
use throughline_base::message;
use throughline_base::message::Message;
use throughline_base::text::{clip, one_line};
use throughline_memory::insight::Author;
use throughline_memory::insight::model::BESIDE_OWN;

use super::memory::Memory;

pub const OF_A_TASK: &str = "tsk_";
/// A shared insight may have a name for its id instead.
pub const OF_AN_INSIGHT: &str = "ins_";
/// One more than those two.
const LEAST_CHARS: usize = 5;
const MAX_NAMED: usize = 5;

impl Memory<'_> {
    /// A model is told nothing of what waits for the user's trust.
    pub fn task_id(&self, typed: &str, asker: Author) -> Result<String> {
        if typed.len() < LEAST_CHARS || self.tasks.find(typed)?.is_some() {
            return Ok(typed.into());
        }
        let rows = self.tasks.all()?;
        let visible = rows.iter().filter(|row| asker == Author::User || (row.trusted && !row.task.is_trashed()));
        completed(typed, visible.map(|row| (&*row.task.id, &*row.task.title)))
    }

    pub fn insight_id(&self, typed: &str, asker: Author) -> Result<String> {
        if typed.len() < LEAST_CHARS || !self.insights.catalog()?.with_id(typed).is_empty() {
            return Ok(typed.into());
        }
        let mut ids = self.insights.ids_starting_with(typed)?;
        // What is typed may reach into the ending of a copy.
        ids.extend(self.insights.folder.files.iter().map(|file| format!("{}{BESIDE_OWN}", file.document.id)));
        let library = self.insights.with_ids(ids.iter().map(String::as_str))?;
        let visible = library.entries().filter(|entry| {
            asker == Author::User || (entry.trusted && !entry.insight.draft && entry.insight.deleted_at.is_none())
        });
        completed(typed, visible.map(|entry| (&*entry.insight.id, &*entry.insight.content.title)))
    }

    /// For the user, where an id may be of either kind.
    pub fn any_id(&self, typed: &str) -> Result<String> {
        match typed.starts_with(OF_A_TASK) {
            true => self.task_id(typed, Author::User),
            false => self.insight_id(typed, Author::User),
        }
    }
}

/// `known` has each id with its title.
fn completed<'a>(typed: &str, known: impl Iterator<Item = (&'a str, &'a str)>) -> Result<String> {
    // The copy that is listed beside an insight has that insight's id and an ending, which has to be typed.
    let fits =
        |id: &str| id.starts_with(typed) && id.strip_suffix(BESIDE_OWN).is_none_or(|own| typed.len() > own.len());
    let mut fitting: Vec<_> = known.filter(|(id, _)| fits(id)).collect();
    fitting.sort_unstable();
    fitting.dedup_by_key(|(id, _)| *id);
    match fitting[..] {
        [] => Ok(typed.into()),
        [(id, _)] => Ok(id.into()),
        _ => {
            let head = message!(
                "{number} ids start with {typed}. Give more of the one you mean:",
                number = fitting.len(),
                typed
            );
            let named =
                fitting.iter().take(MAX_NAMED).map(|(id, title)| format!("{id} {}", clip(&one_line(title), 80)));
            let lines = named.chain((fitting.len() > MAX_NAMED).then(|| "…".into())).map(Message::Verbatim);
            bail!(Message::lines([head].into_iter().chain(lines)))
        }
    }
}

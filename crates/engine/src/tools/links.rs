//! What a tool's answer points to, for a host that lets the user follow it. The model gets only the text.

use std::path::Path;

use throughline_base::text::{clip, one_line, secrets};
use throughline_memory::insight::model::Insight;

use super::query_memory::citation;
use crate::app::call::{EngineCall, Link};

/// The host keeps them in the conversation's log.
const MAX_LINKS: usize = 30;
const MAX_TEXT_CHARS: usize = 120;

/// A line of a file under the root that was searched, or with `page` a page of it.
pub struct Spot<'a> {
    pub path: &'a str,
    pub line: u32,
    pub page: Option<u32>,
    pub text: &'a str,
}

pub fn to_files<'a>(call: &EngineCall, root: &Path, spots: impl Iterator<Item = Spot<'a>>) {
    let cite = call.citing(root);
    let link = |Spot { path, line, page, text }| Link::File {
        file: root.join(path).to_string_lossy().into_owned(),
        line: if page.is_some() { None } else { Some(line) },
        cited: citation(&cite(path), line, line, page),
        text: brief(text),
    };
    call.effects.borrow_mut().links.extend(spots.take(MAX_LINKS).map(link));
}

pub fn to_insight(call: &EngineCall, insight: &Insight) {
    let link = Link::Insight { id: insight.id.clone(), text: brief(&insight.content.title) };
    call.effects.borrow_mut().links.push(link);
}

fn brief(text: &str) -> String {
    clip(&secrets::mask(&one_line(text)), MAX_TEXT_CHARS).into_owned()
}

//! The source of symbols, and the lessons anchored to them.

use throughline_base::text::{clip, one_line};
use throughline_index::outline::{Definitions, Entry, Excerpt, Place};

use super::{fitting, listings};
use crate::app::outline::AnchoredLesson;
use crate::tools::query_memory::citation;

const MAX_LINE_CHARS: usize = 500;
const MAX_LESSON_CHARS: usize = 400;
/// How many other definitions are named beside a source, and in place of one.
const MAX_ASIDE: usize = 5;
const MAX_TO_CHOOSE_FROM: usize = 25;
const MEMBERS_ROOM: usize = 4000;

pub fn all(symbols: &[Definitions], lessons: &[AnchoredLesson], cite: &impl Fn(&str) -> String, room: usize) -> String {
    let lesson = |lesson: &AnchoredLesson| {
        let doubt = if lesson.status.needs_review() { " (the code has changed since)" } else { "" };
        let said =
            if lesson.text.is_empty() { lesson.title.clone() } else { format!("{} · {}", lesson.title, lesson.text) };
        format!("Lesson {}{doubt}: {}\n", lesson.id, clip(&one_line(&said), MAX_LESSON_CHARS))
    };
    let asides: Vec<String> = symbols.iter().map(|definitions| others(definitions, cite)).collect();
    let lessons: String = lessons.iter().map(lesson).collect();
    let excerpts: Vec<&Excerpt> = symbols.iter().flat_map(|definitions| &definitions.shown).collect();
    let mut left = room.saturating_sub(asides.iter().chain([&lessons]).map(|text| text.chars().count()).sum());
    // The shortest first, so that what they leave of an even share goes to the longer ones.
    let mut order = Vec::from_iter(0..excerpts.len());
    order.sort_by_key(|at| excerpts[*at].source.len());
    let mut texts = vec![String::new(); excerpts.len()];
    for (done, at) in order.into_iter().enumerate() {
        texts[at] = excerpt(excerpts[at], cite, left / (excerpts.len() - done)) + "\n";
        left = left.saturating_sub(texts[at].chars().count());
    }
    let (mut texts, mut answer) = (texts.into_iter(), String::new());
    for (definitions, aside) in symbols.iter().zip(asides) {
        answer.extend(texts.by_ref().take(definitions.shown.len()).chain([aside]));
    }
    answer + &lessons
}

fn named(entry: &Entry) -> String {
    entry.container.as_ref().map_or(entry.name.clone(), |container| format!("{container}.{}", entry.name))
}

fn excerpt(
    Excerpt { path, entry, source, source_line, members }: &Excerpt,
    cite: &impl Fn(&str) -> String,
    room: usize,
) -> String {
    let (path, last) = (cite(path), source_line + source.matches('\n').count() as u32);
    let head = match entry {
        Some(entry) => format!("{} {}", citation(&path, entry.line, entry.end_line, None), named(entry)),
        None if source.is_empty() => return format!("{path} has nothing at line {source_line}."),
        None => citation(&path, *source_line, last, None),
    };
    let numbered =
        source.split('\n').zip(*source_line..).map(|(line, number)| format!("{number}|{}", clip(line, MAX_LINE_CHARS)));
    let lines: Vec<String> = [head].into_iter().chain(numbered).collect();
    let text = fitting(&lines, room.saturating_sub(1), |kept| {
        format!("[Cut. The rest is path {path}:{}-{last}]", *source_line as usize + kept.saturating_sub(1))
    });
    if members.is_empty() {
        return text;
    }
    let room = room.saturating_sub(text.chars().count() + 12);
    format!("{text}\nMembers:\n{}", listings::entries(members, MEMBERS_ROOM, room))
}

fn others(Definitions { name, shown, others, near }: &Definitions, cite: &impl Fn(&str) -> String) -> String {
    let places = |most: usize, between: &str| {
        let place = |Place { path, entry }: &Place| {
            format!("{} {}", citation(&cite(path), entry.line, entry.end_line, None), named(entry))
        };
        let mut places: Vec<String> = others.iter().take(most).map(place).collect();
        places.extend((others.len() > most).then(|| format!("and {} more", others.len() - most)));
        places.join(between)
    };
    match (shown.is_empty(), others.len()) {
        (true, 0) if !near.is_empty() => {
            format!("No definition of {name} is indexed. Near names: {}.\n", near.join(", "))
        }
        (true, 0) => format!("No definition of {name} is indexed. find_usages also finds fields and variables.\n"),
        (true, number) => {
            format!(
                "{number} definitions of {name}; give Class.{name} or a path:\n{}\n",
                places(MAX_TO_CHOOSE_FROM, "\n")
            )
        }
        (false, 0) => String::new(),
        (false, _) => format!("Also defined: {}\n", places(MAX_ASIDE, ", ")),
    }
}

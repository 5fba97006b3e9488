//! Web pages, as Markdown or HTML. All their text stays, and only menus, scripts and bare markup go.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;

use super::lines::Line;
use super::signal::Signal;

/// Links in a row that make a menu. A shorter list may be the answer, as on a page of search results.
const MIN_MENU: usize = 12;
const MENU_ITEMS_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Content,
    Link,
    Markup,
}

/// `None` if this is not a page.
pub fn select(lines: &[Line]) -> Option<Vec<bool>> {
    let parts = if is_html(lines) { html_parts(lines) } else { markdown_parts(lines)? };
    let mut keep = Vec::with_capacity(lines.len());
    for run in parts.chunk_by(|a, b| (*a == Part::Content) == (*b == Part::Content)) {
        let is_menu = run.iter().filter(|part| **part == Part::Link).count() >= MIN_MENU;
        let mut links = 0;
        keep.extend(run.iter().map(|part| {
            links += usize::from(*part == Part::Link);
            *part == Part::Content || (*part == Part::Link && (!is_menu || links <= MENU_ITEMS_SHOWN))
        }));
    }
    Some(keep)
}

fn is_html(lines: &[Line]) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i)<(?:!doctype html|html\b)"));
    lines.iter().take(30).any(|line| START.is_match(line.body()))
}

fn markdown_parts(lines: &[Line]) -> Option<Vec<Part>> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#{2,4} +\S"));
    static ONLY_LINKS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:[-*+]|[0-9]+\.)? *(?:!?\[(?:[^\]]|\]\([^)]*\)\]){0,80}\]\([^)]*\)[ |·•]*)+$"));
    let mut fenced = false;
    let (mut marks, mut of_a_run) = (0, 0);
    let mut parts = Vec::with_capacity(lines.len());
    for line in lines {
        let body = line.body();
        fenced ^= body.starts_with("```") && line.times % 2 == 1;
        marks += usize::from(body.starts_with("```") || HEADING.is_match(body) || body.contains("]("));
        of_a_run += usize::from(!fenced && (line.is_stamped() || line.logged || line.signal == Signal::Pass));
        parts.push(match line.signal {
            _ if fenced => Part::Content,
            Signal::Blank => Part::Markup,
            _ if line.text.len() < 500 && ONLY_LINKS.is_match(body) => Part::Link,
            _ => Part::Content,
        });
    }
    (marks >= 3 && marks * 200 >= lines.len() && marks > of_a_run).then_some(parts)
}

fn html_parts(lines: &[Line]) -> Vec<Part> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(/?)([A-Za-z][A-Za-z0-9]*|!)[^<>]*>?"));
    let (mut hidden, mut preformatted, mut in_link) = (false, false, false);
    let part = |line: &Line| {
        let (mut has_text, mut has_link, mut from) = (preformatted || line.signal == Signal::Status, false, 0);
        let mut note = |text: &str, hidden: bool, in_link: bool| {
            let shows = !hidden && text.contains(char::is_alphanumeric);
            has_link |= shows && in_link;
            has_text |= shows && !in_link;
        };
        for tag in TAG.captures_iter(line.text) {
            let whole = tag.get_match();
            note(&line.text[from..whole.start()], hidden, in_link);
            from = whole.end();
            let opens = tag[1].is_empty() && !whole.as_str().ends_with("/>");
            match &*tag[2].to_ascii_lowercase() {
                "script" | "style" | "svg" => hidden = opens,
                "pre" if !hidden => preformatted = opens,
                "a" if !hidden => in_link = opens,
                _ => {}
            }
        }
        note(&line.text[from..], hidden, in_link);
        match (has_text, has_link) {
            (true, _) => Part::Content,
            (false, true) => Part::Link,
            (false, false) => Part::Markup,
        }
    };
    lines.iter().map(part).collect()
}

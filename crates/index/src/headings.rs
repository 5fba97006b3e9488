//! Finds the headings of a document.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use throughline_base::text::one_line;

use super::format::Format;

#[derive(Debug, PartialEq)]
pub struct Heading {
    /// The byte where its first line begins.
    pub start: usize,
    /// Smaller is nearer the top of the outline.
    pub level: usize,
    pub title: String,
}

/// None for a format that is no document.
pub fn of(format: Format, text: &str) -> Vec<Heading> {
    match format {
        Format::Markdown => markdown(text),
        Format::AsciiDoc => asciidoc(text),
        _ if format.is_document() => underlined(text),
        _ => Vec::new(),
    }
}

pub fn markdown(text: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut open: Option<Heading> = None;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
                open = Some(Heading { start, level: level as usize, title: String::new() });
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) => heading.title.push_str(&words),
            (Event::SoftBreak, Some(heading)) => heading.title.push(' '),
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(open.take()),
            _ => {}
        }
    }
    headings
}

/// `== Title`, outside the blocks that hold code or comments.
pub fn asciidoc(text: &str) -> Vec<Heading> {
    let (mut headings, mut fence, mut start) = (Vec::new(), None, 0);
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end();
        let title = line.trim_start_matches('=');
        if fence.is_some() {
            fence.take_if(|fence| *fence == line);
        } else if line.len() >= 4 && ['-', '.', '/', '+'].iter().any(|&mark| line.chars().all(|c| c == mark)) {
            fence = Some(line);
        } else if title.len() < line.len() && title.starts_with(' ') {
            headings.push(Heading { start, level: line.len() - title.len(), title: one_line(&title.replace('`', "")) });
        }
        start += whole.len();
    }
    headings
}

/// Headings as reStructuredText writes them. A style's level is the order in which it first appears.
pub fn underlined(text: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut styles = Vec::new();
    let (mut above, mut title, mut end) = ("", "", 0);
    for line in text.split_inclusive('\n') {
        if let Some(mark) = rule_mark(line) {
            let overlined = rule_mark(above) == Some(mark);
            let stands_alone = overlined || (above.trim().is_empty() && !title.starts_with([' ', '\t']));
            let covered = line.trim_end().len() >= title.trim().chars().count().min(4);
            if stands_alone && covered && title.contains(char::is_alphanumeric) {
                if !styles.contains(&(mark, overlined)) {
                    styles.push((mark, overlined));
                }
                headings.push(Heading {
                    start: end - title.len() - if overlined { above.len() } else { 0 },
                    level: styles.iter().take_while(|style| **style != (mark, overlined)).count(),
                    title: one_line(&title.replace('`', "")),
                });
            }
        }
        (above, title, end) = (title, line, end + line.len());
    }
    headings
}

fn rule_mark(line: &str) -> Option<u8> {
    let rule = line.trim_end().as_bytes();
    let mark = *rule.first()?;
    (rule.len() >= 2 && b"=-~^\"'*+#_".contains(&mark) && rule.iter().all(|byte| *byte == mark)).then_some(mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(headings: Vec<Heading>) -> Vec<(usize, usize, String)> {
        headings.into_iter().map(|heading| (heading.start, heading.level, heading.title)).collect()
    }

    #[test]
    fn markdown_ignores_code_and_front_matter() {
        let text = "---\na: 1\n---\n# The `cart`\n```sh\n# comment\n```\n退款\n--\n";
        assert_eq!(outline(markdown(text)), [(13, 1, "The cart".into()), (46, 2, "退款".into())]);
    }

    #[test]
    fn asciidoc_ignores_listings() {
        let text = "= Shop\n\n[source]\n----\n== code\n----\n====\n== 退款\n";
        assert_eq!(outline(asciidoc(text)), [(0, 1, "Shop".into()), (40, 2, "退款".into())]);
    }

    #[test]
    fn underlines_give_levels_in_order_of_appearance() {
        let text = "====\nShop\n====\n\nCart\n----\n\ntext\n\n-----\n\nTax\n---\n";
        assert_eq!(outline(underlined(text)), [(0, 0, "Shop".into()), (16, 1, "Cart".into()), (40, 1, "Tax".into())]);
    }
}

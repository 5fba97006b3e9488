//! Cuts a rules file into passages, each of which knows the heading or lead-in that it stands under.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use throughline_shell::listed;

use super::names;
use super::tokens::{self, Token, has};
use super::vocabulary::Sense::*;

/// Code blocks that may hold commands or a tree of files.
const SHELL_LANGUAGES: &str = "bash sh shell zsh console terminal powershell pwsh ps1 cmd bat text txt plain plaintext";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Heading,
    Paragraph,
    Item,
    Row,
    /// A line of a code block, with its comment.
    CodeLine,
    /// A comment on a line of its own, which introduces the lines below it.
    Comment,
}

#[derive(Debug)]
pub struct Passage {
    pub kind: Kind,
    pub tokens: Vec<Token>,
    /// In bytes.
    pub span: Range<usize>,
    /// The passage that introduces it. A passage's descendants follow it without a gap.
    pub parent: Option<usize>,
}

pub fn passages(text: &str) -> Vec<Passage> {
    let text = &without_stray_markup(text);
    let mut reader = Reader::default();
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        reader.take(event, span, text);
    }
    reader.passages
}

/// `text` with spaces in place of what would hide the prose after it: a fence that is never closed, and lines such as
/// `<rules>`, which Markdown takes for the start of HTML.
fn without_stray_markup(text: &str) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut stray, mut open_fence) = (Vec::new(), None::<(usize, usize)>);
    for (at, line) in lines.iter().map(|line| line.trim()).enumerate() {
        let marks = line.len() - line.trim_start_matches('`').len();
        let is_a_tag =
            line.starts_with('<') && line.ends_with('>') && !line.contains("--") && line.matches('<').count() == 1;
        match open_fence {
            Some((_, least)) if marks >= least && marks == line.len() => open_fence = None,
            // Only Markdown about Markdown opens a fence inside another.
            Some((opened, least))
                if marks == least && !listed("md markdown mdx", lines[opened].trim().trim_start_matches('`')) =>
            {
                stray.push(opened);
                open_fence = Some((at, marks));
            }
            None if marks >= 3 && !line[marks..].contains('`') => open_fence = Some((at, marks)),
            None if is_a_tag => stray.push(at),
            _ => {}
        }
    }
    stray.extend(open_fence.map(|(at, _)| at));
    let blanks: Vec<String> = stray.iter().map(|&at| format!("{}\n", " ".repeat(lines[at].len() - 1))).collect();
    for (at, blank) in stray.into_iter().zip(&blanks) {
        lines[at] = blank;
    }
    lines.concat()
}

#[derive(Default)]
struct Reader {
    passages: Vec<Passage>,
    /// The open headings, with their levels.
    headings: Vec<(usize, usize)>,
    /// For each open list item, its passage once it has one.
    items: Vec<Option<usize>>,
    /// The paragraph that a list, table or code block would belong to.
    lead_in: Option<usize>,
    words: Vec<Token>,
    span: Option<Range<usize>>,
    /// The cells of the table's head, and the column that is being read.
    columns: Vec<Vec<Token>>,
    column: usize,
    /// Inside a code block or front matter, whether its lines are read.
    code_is_read: Option<bool>,
    comment: Option<usize>,
}

impl Reader {
    fn take(&mut self, event: Event, span: Range<usize>, source: &str) {
        match event {
            Event::Text(text) if self.code_is_read.is_some() => {
                let mut at = span.start;
                for line in text.split_inclusive('\n').filter(|_| self.code_is_read == Some(true)).collect::<Vec<_>>() {
                    self.add_code_line(line.trim(), at..(at + line.trim_end().len()).min(span.end));
                    at = (at + line.len()).min(span.end);
                }
            }
            Event::Text(text) | Event::InlineHtml(text) => {
                tokens::add_words(&mut self.words, &text, span.start);
                self.extend(span);
            }
            Event::Code(code) => {
                self.words.push(Token::code(&code, span.start));
                self.extend(span);
            }
            // Files such as .cursorrules often give each rule a line, with no full stop.
            Event::SoftBreak | Event::HardBreak => {
                let next = source[span.end..].trim_start_matches([' ', '*']);
                let runs_on = self.words.last().is_some_and(|last| last.is(&[Comma, Colon, Open, Or]));
                if !runs_on && next.starts_with(|first: char| first.is_uppercase() || "❌✅不禁必".contains(first))
                {
                    self.words.push(Token::new(End, "", span.start));
                }
            }
            Event::Start(Tag::Item) => {
                self.end_text();
                self.items.push(None);
            }
            Event::End(TagEnd::Item) => {
                self.end_text();
                self.items.pop();
            }
            Event::End(TagEnd::Paragraph) => self.end_text(),
            Event::End(TagEnd::Heading(level)) => {
                self.headings.retain(|(outer, _)| *outer < level as usize);
                self.lead_in = None;
                let heading = self.end_passage(Kind::Heading);
                self.headings.extend(heading.map(|heading| (level as usize, heading)));
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_text();
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split_whitespace().next().unwrap_or("sh").to_lowercase(),
                    CodeBlockKind::Indented => "sh".into(),
                };
                self.code_is_read = Some(listed(SHELL_LANGUAGES, &language));
            }
            Event::Start(Tag::MetadataBlock(_)) => self.code_is_read = Some(false),
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => {
                (self.code_is_read, self.comment) = (None, None)
            }
            Event::Start(Tag::Table(_)) => {
                self.end_text();
                self.columns.clear();
            }
            Event::End(TagEnd::TableHead) => {
                let cells = self.words.split(|word| word.sense == Dash && word.text.is_empty());
                self.columns = cells.map(Vec::from).collect();
                (self.words, self.span, self.column) = (Vec::new(), None, 0);
            }
            Event::Start(Tag::TableCell) => self.start_cell(span.start),
            Event::End(TagEnd::TableCell) => self.words.push(Token::new(Dash, "", span.end)),
            Event::End(TagEnd::TableRow) => {
                self.end_passage(Kind::Row);
                self.column = 0;
            }
            _ => {}
        }
    }

    /// A head such as "Don't use" or "After changing" is read as the start of each cell below it.
    fn start_cell(&mut self, at: usize) {
        let head = self
            .columns
            .get(self.column)
            .filter(|head| head.len() < 8 && !has(&tokens::settle(head), &[Word, Term, Code]));
        self.words.extend(head.into_iter().flatten().map(|word| Token { at, ..word.clone() }));
        self.column += 1;
    }

    fn extend(&mut self, span: Range<usize>) {
        self.span = Some(self.span.as_ref().map_or(span.start, |so_far| so_far.start)..span.end);
    }

    fn end_text(&mut self) {
        if self.span.is_none() {
            return;
        }
        if self.items.is_empty() {
            self.lead_in = None;
            self.lead_in = self.end_passage(Kind::Paragraph);
        } else if let Some(item) = self.end_passage(Kind::Item) {
            self.items.last_mut().map(|own| own.get_or_insert(item));
        }
    }

    fn end_passage(&mut self, kind: Kind) -> Option<usize> {
        let (words, span) = (std::mem::take(&mut self.words), self.span.take()?);
        let item = self.items.iter().rev().find_map(|item| *item);
        let parent = self.comment.or(item).or(self.lead_in).or(self.headings.last().map(|(_, heading)| *heading));
        self.passages.push(Passage { kind, tokens: tokens::settle(&words), span, parent });
        Some(self.passages.len() - 1)
    }

    fn add_code_line(&mut self, line: &str, span: Range<usize>) {
        let line = line.trim_start_matches(['│', '├', '└', '─', '|', ' ', '\u{a0}']);
        let is_comment = line.starts_with('#') || line.starts_with("//");
        if line.is_empty() || is_comment {
            self.comment = None;
        }
        let mark = line.len() - line.trim_start_matches(|c: char| !c.is_ascii()).len();
        let (mark, line) = line.split_at(if is_comment { 0 } else { mark });
        let remark =
            [" #", "  ", " //", " ←", " (", " — "].iter().filter_map(|opening| line.trim_start().find(opening)).min();
        let (code, remark) =
            line.trim_start().split_at(if is_comment { 0 } else { remark.unwrap_or(line.trim_start().len()) });
        let is_named = names::command(code, true).is_some() || !code.contains(' ');
        if (code.is_empty() && !is_comment) || !is_named {
            return;
        }
        tokens::add_words(&mut self.words, mark, span.start);
        if !is_comment {
            self.words.extend([Token::code(code, span.start), Token::new(Dash, "", span.start)]);
        }
        tokens::add_words(&mut self.words, remark.trim_start_matches(['#', '/', ' ']), span.start);
        self.words.iter_mut().for_each(|word| word.at = span.start);
        self.span = Some(span);
        let passage = self.end_passage(if is_comment { Kind::Comment } else { Kind::CodeLine });
        if is_comment {
            self.comment = passage;
        }
    }
}

//! Mends the order of a PDF page where pdf_oxide reads across columns, or moves a line out of its paragraph.
//!
//! Lines that stand one under another and read like running text are a paragraph. If the library's text tears those
//! apart, the page is written out again, paragraph by paragraph, in the order in which it was drawn.

use pdf_oxide::layout::TextSpan;
use throughline_base::text::terms::is_cjk;

/// Distances are in multiples of the font's size. A wider gap than this lies between columns or cells.
const MAX_WORD_GAP: f32 = 1.5;
const MIN_WORD_GAP: f32 = 0.12;
const MAX_LINE_PITCH: f32 = 1.9;
const MAX_INDENT: f32 = 2.5;
/// How many stacks a line may continue. More columns than this are a table.
const MAX_COLUMNS: usize = 6;
/// The check compares each paragraph with the whole page, so it is left out for one that no person would read.
const MAX_LINES: usize = 2000;

struct Line {
    text: String,
    left: f32,
    right: f32,
    baseline: f32,
    size: f32,
}

/// `None` if `text`, the library's reading of `spans`, is sound.
pub fn untangled(spans: Vec<TextSpan>, text: &str) -> Option<String> {
    // A stamp in the margin may be turned, but the measures here do not fit a page that is.
    if spans.iter().filter(|span| span.rotation_degrees != 0.0).count() * 10 > spans.len() {
        return None;
    }
    let lines = lines(spans);
    if lines.len() > MAX_LINES {
        return None;
    }
    let mut paragraphs = stacks(&lines);
    paragraphs.retain(|stack| is_running_text(stack, &lines));
    let read = letters(text);
    let is_torn = |paragraph: &Vec<usize>| {
        let joined = |pair: &[usize]| letters(&lines[pair[0]].text) + &letters(&lines[pair[1]].text);
        paragraph.windows(2).filter(|pair| !read.contains(&joined(pair))).count() * 2 >= paragraph.len()
    };
    paragraphs.iter().any(is_torn).then(|| written(&lines, &paragraphs))
}

fn letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).collect()
}

/// Joins the spans that were drawn one after another along a line.
fn lines(mut spans: Vec<TextSpan>) -> Vec<Line> {
    spans.sort_by_key(|span| span.sequence);
    let mut lines: Vec<Line> = Vec::new();
    for span in spans.into_iter().filter(|span| !span.text.trim().is_empty()) {
        let (left, baseline, size) = (span.bbox.x, span.bbox.y, span.font_size.max(span.bbox.height));
        let right = left + span.bbox.width;
        let goes_on = |line: &&mut Line| {
            (baseline - line.baseline).abs() < 0.6 * line.size
                && (-line.size..MAX_WORD_GAP * line.size).contains(&(left - line.right))
        };
        let Some(line) = lines.last_mut().filter(goes_on) else {
            lines.push(Line { text: span.text, left, right, baseline, size });
            continue;
        };
        if left - line.right > MIN_WORD_GAP * line.size && !line.text.ends_with(' ') && !span.text.starts_with(' ') {
            line.text.push(' ');
        }
        line.text.push_str(&span.text);
        line.right = right;
    }
    lines
}

/// The positions of the lines that stand one under another.
fn stacks(lines: &[Line]) -> Vec<Vec<usize>> {
    let mut stacks: Vec<Vec<usize>> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let is_under = |stack: &&mut Vec<usize>| {
            let above = &lines[stack[stack.len() - 1]];
            (0.5 * line.size..MAX_LINE_PITCH * line.size).contains(&(above.baseline - line.baseline))
                && (above.left - line.left).abs() < MAX_INDENT * line.size
                && (above.size - line.size).abs() < 0.15 * line.size
        };
        match stacks.iter_mut().rev().take(MAX_COLUMNS).find(is_under) {
            Some(stack) => stack.push(at),
            None => stacks.push(vec![at]),
        }
    }
    stacks
}

/// Most of its lines are long and run on into the next, which the cells of a table do not.
fn is_running_text(stack: &[usize], lines: &[Line]) -> bool {
    let runs_on = |pair: &&[usize]| {
        let (above, below) = (lines[pair[0]].text.trim(), lines[pair[1]].text.trim());
        let is_long = above.split_whitespace().count() >= 3 || above.chars().filter(|c| is_cjk(*c)).count() >= 8;
        is_long && below.starts_with(|first: char| first.is_lowercase() || is_cjk(first))
    };
    let has_sentence = stack.iter().any(|at| lines[*at].text.contains(['.', ',', '。', '，']));
    has_sentence && stack.windows(2).filter(runs_on).count() * 2 >= stack.len()
}

/// Each paragraph stands whole where its first line was drawn. Other lines that share a baseline stay one row.
fn written(lines: &[Line], paragraphs: &[Vec<usize>]) -> String {
    let (mut text, mut is_written) = (String::new(), vec![false; lines.len()]);
    let mut paragraphs = paragraphs.iter().peekable();
    let mut row: Option<f32> = None;
    for (at, line) in lines.iter().enumerate() {
        if let Some(paragraph) = paragraphs.next_if(|paragraph| paragraph[0] == at) {
            text.push('\n');
            for &at in paragraph {
                add_line(&mut text, lines[at].text.trim());
                is_written[at] = true;
            }
            text.push('\n');
            row = None;
        } else if !is_written[at] {
            let is_same_row = row.is_some_and(|baseline| (baseline - line.baseline).abs() < 0.6 * line.size);
            text.extend([if is_same_row { " " } else { "\n" }, line.text.trim()]);
            row = Some(line.baseline);
        }
    }
    text.trim().to_owned()
}

/// A word that was hyphenated at the end of the line above is made whole.
fn add_line(text: &mut String, line: &str) {
    let is_hyphenated = text.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_lowercase));
    if is_hyphenated && line.starts_with(char::is_lowercase) {
        text.pop();
    } else {
        text.push('\n');
    }
    text.push_str(line);
}

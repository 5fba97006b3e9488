//! Secrets that indentation marks out: a YAML block under a secret's name, and the data of a Kubernetes Secret.

use std::iter;
use std::ops::Range;

use super::bytes::{ahead, behind, captured, is_blank, is_quote, leading, shape, trailing};
use super::secret::Secret;
use super::value::is_placeholder;

pub const KUBERNETES_ANCHORS: [&str; 4] = ["kind: Secret", "kind: \"Secret", "kind\": \"Secret", "kind\":\"Secret"];
/// Deeper lines count as this deep, which bounds how often a line is read.
const MAX_INDENT: usize = 40;

/// Whether `|` or `>`, and nothing but its indicators, ends the line at `at`.
pub fn opens_block(text: &[u8], at: usize) -> bool {
    shape!(r"^[|>][-+1-9 \r]*\n").is_match(ahead(text, at, 8))
}

/// How far the line that holds `at` is indented, counting a list's dash and a diff's sign as indentation.
fn indent_of(text: &[u8], at: usize) -> usize {
    let start = at - trailing(behind(text, at, 200), |byte| byte != b'\n');
    leading(ahead(text, start, MAX_INDENT), |byte| is_blank(byte) || b"-+".contains(&byte))
}

fn trimmed(text: &[u8], line: Range<usize>) -> Range<usize> {
    let start = line.start + leading(&text[line.clone()], is_blank);
    start..start + text[start..line.end].trim_ascii_end().len()
}

/// The lines after the one that holds `at`, without their indentation. Blank ones are left out.
fn lines_after(text: &[u8], at: usize) -> impl Iterator<Item = Range<usize>> {
    let line_end = |from: usize| from + leading(&text[from..], |byte| byte != b'\n');
    let next = move |line: &Range<usize>| (line.end < text.len()).then(|| line.end + 1..line_end(line.end + 1));
    let lines = iter::successors(Some(at..line_end(at)), next).skip(1);
    lines.map(|line| trimmed(text, line)).filter(|line| !line.is_empty())
}

/// The lines that are indented under the key at `key`.
pub fn lines_under(text: &[u8], key: usize) -> impl Iterator<Item = Range<usize>> {
    let indent = indent_of(text, key);
    lines_after(text, key).take_while(move |line| indent_of(text, line.start) > indent)
}

/// Every value under `data` and `stringData` of the object whose `kind` is at `anchor`, in YAML or JSON.
pub fn kubernetes_data(text: &[u8], anchor: Range<usize>) -> Vec<Secret> {
    if text.get(anchor.end).is_some_and(u8::is_ascii_alphanumeric) {
        return Vec::new();
    }
    let kind = anchor.start - trailing(behind(text, anchor.start, 1), is_quote);
    let starts_line = matches!(behind(text, kind - indent_of(text, kind).min(kind), 1), b"" | b"\n");
    let mut values = Vec::new();
    for key in if starts_line { sibling_keys(text, kind) } else { keys_on_line(text, anchor) } {
        let Some(name) = shape!(r#"^"?(?:data|stringData)"?: *"#).find(ahead(text, key, 20)) else { continue };
        let mut start = key + name.end() + 1;
        if text.get(start - 1) == Some(&b'{') {
            let members = &text[start..][..leading(&text[start..], |byte| !b"{}\n".contains(&byte))];
            for member in members.split(|&byte| byte == b',') {
                values.extend(value_of(text, start..start + member.len()));
                start += member.len() + 1;
            }
        }
        let mut level = None;
        for line in starts_line.then(|| lines_under(text, key)).into_iter().flatten() {
            let is_in_block = indent_of(text, line.start) > *level.get_or_insert(indent_of(text, line.start));
            values.extend(if is_in_block { Some(line) } else { value_of(text, line) });
        }
    }
    values.retain(|span| !is_placeholder(ahead(&text[..span.end], span.start, 256)) && !opens_block(text, span.start));
    values.into_iter().map(|span| Secret { span, what: "a Kubernetes Secret" }).collect()
}

/// Where the other keys of the same mapping start. Another `kind` ends the search, so no line is read by many.
fn sibling_keys(text: &[u8], kind: usize) -> Vec<usize> {
    let indent = indent_of(text, kind);
    let belongs = |line: &Range<usize>| match &text[line.clone()] {
        [b'#', ..] | [b'{', b'{', ..] => true,
        [b'-', b'-', b'-', ..] => false,
        start if shape!(r#"^(?:- |"?kind\b)"#).is_match(start) => indent_of(text, line.start) > indent,
        _ => indent_of(text, line.start) >= indent,
    };
    let mut keys: Vec<usize> = lines_after(text, kind).take_while(belongs).map(|line| line.start).collect();
    let mut start = kind - indent;
    // A list's item begins at its dash.
    while start > 0 && !ahead(text, start, indent).contains(&b'-') {
        let end = start - 1;
        start = end - trailing(&text[..end], |byte| byte != b'\n');
        let line = trimmed(text, start..end);
        let line = line.start + if text[line.clone()].starts_with(b"- ") { 2 } else { 0 }..line.end;
        if !line.is_empty() && !belongs(&line) {
            break;
        }
        keys.push(line.start);
    }
    keys.retain(|&key| indent_of(text, key) == indent);
    keys
}

/// Where a key may start in an object that is written on one line, up to the `kind` of a neighbour.
fn keys_on_line(text: &[u8], anchor: Range<usize>) -> Vec<usize> {
    let is_ours = |&at: &usize| text[at] != b'\n' && !text[at..].starts_with(b"kind");
    let near = (0..anchor.start).rev().take_while(is_ours).chain((anchor.end..text.len()).take_while(is_ours));
    near.filter(|&at| matches!(behind(text, at, 1), b"{" | b"," | b" ")).collect()
}

/// The value of `key: value`, without its quotes and a comment after it.
fn value_of(text: &[u8], member: Range<usize>) -> Option<Range<usize>> {
    captured(shape!(r#"^ *[^\s#{][^:]*: *(?:"(.*)"|'(.*)'|(\S.*?))(?:,? *$| +#)"#), text, member)
}

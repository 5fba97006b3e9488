//! Removes from a message what the person did not say themselves: pasted text, quotations and file names.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::terms::is_cjk;
use throughline_shell::listed;

use super::blanks::{BLANK, FILE, blanked};
use super::pattern::{Seldom, has_any, pattern};

/// The most Chinese characters taken for one file name.
const MAX_NAME_CHARS: usize = 24;
/// Words that end a Chinese file name when no space does.
const BEFORE_NAME: &str = "把将的在给和与从到看开改读下是";
const AFTER_NAME: &str = "的里中下和与这那";

/// What a line of a log, a stack trace, a terminal, a diff or a program looks like, up to its end.
static PASTED: Seldom = Seldom::new(may_be_pasted, || {
    pattern(
        r#"(?m)
        ^[_\t]* (?: > | [$❯➜✓✔✗✖×●│├└] _ | PS_[A-Z]: | \w+@[\w.-]+: | @@_ | \+\+\+_ | ---_\S | diff_--git | \#\d+_\[
            | // | /\*
            | \[? \d{4}[-/]\d\d[-/]\d\d [T_] \d\d:\d\d | \[? \d\d:\d\d:\d\d | [A-Z][a-z]{2}_+\d+_\d\d:\d\d
            | [IWEF]\d{4}_\d\d: | Step_\d+/\d | -+> | \| .* \| | (?:debug|info|warn|warning|error)[_\t]{2}
            | \d+\.\d+\.\d+\.\d+_ | \[ [^\]\n]{1,24} \] _? \[ | \[ \w* [\d:/.] [^\]\n]{0,24} \] | \w+=\S+_\w+= | \{_?"
            | "[^"\n]{1,40}":
            | (?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|FAIL|FAILED|PASS|SKIP) \b
            | npm_(?:ERR|WARN|error|warn|notice) | (?:error|warning|fatal|remote|hint)(?:\[\w+\])?:
            | [\w.]*(?:Error|Exception): | Traceback_ | Caused_by: | at_\S+(?:_\(|\(|:\d) | File_" | \S+:\d+:
            | [0-9a-f]{7,40}_ | (?:const|let|var)_\w+_= | (?:def|fn|func|function)_\w+\( ) .*
        | ^(?:_{4}|\t) [_\t]* [^-*_\t\n0-9] .*
        | ^[^\n\p{Han}]* (?: \{ | \} | \); ) _*$
        | (?: ^ (?: [!-~]+,[!-~]+ | \w+(?:-\w+)+ | .+\t.+ | \d\d?:\d\d_.+ ) (?:\n|\z) ){2,}
        | (?: \d{4}-\d\d-\d\d[T_]\d\d:\d\d:\d\d | \[(?i:info|warn|warning|error|debug)\] ) .*"#,
    )
});

/// False for one line that begins with an ordinary word and has none of the signs of code.
fn may_be_pasted(text: &str) -> bool {
    let first = text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_a_label = first.bytes().take(2).filter(u8::is_ascii_uppercase).count() == 2;
    let is_a_hash = first.len() >= 7 && first.bytes().all(|byte| byte.is_ascii_hexdigit());
    !first.starts_with(char::is_alphabetic)
        || is_a_label
        || is_a_hash
        || listed("debug info warn warning error npm diff Traceback Step File", first)
        || text.contains(['\n', ':', '=', '(', ')', '[', '{', '}'])
}

fn may_quote(text: &str) -> bool {
    text.contains(['`', '"', '“', '‘', '「', '『', '《', '«'])
        || text.matches('\'').count() > 1
        || has_any(text, &["://", "--", "()"])
}

/// Each is bounded or cannot contain its own opening mark, so an unclosed one costs one pass.
static QUOTED: Seldom = Seldom::new(may_quote, || {
    pattern(
        r#"`[^`\n]*` | "[^"\n]*" | “[^“”\n]*” | ‘[^‘’\n]*’ | 「[^「」\n]*」 | 『[^『』\n]*』 | 《[^《》\n]*》
            | «[^«»\n]*»
        | (?-u:\B) ' [^'\n]* ' (?-u:\B) | \b [a-z]{2,8} :// [!-~]* | (?-u:\B) --[a-z][\w-]* | \b \w+\(\)"#,
    )
});

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?: \b[A-Za-z]:[/\\] )? [\w.@~/\\*\[\]-]+"));

/// The message with all that blanked, and where its file names were.
pub fn own_words(text: &str) -> (String, Vec<Range<usize>>) {
    let text = blanked(text, blocks(text), BLANK);
    let text = blanked(&text, introduced(&text), BLANK);
    let text = blanked(&text, matches(&PASTED, &text).map(|found| found.range()), BLANK);
    // A quoted file name still names a file.
    let mut quotations = Vec::new();
    for found in matches(&QUOTED, &text) {
        let mut marks = found.as_str().char_indices();
        let (open, close) = (marks.next().map_or(0, |(_, c)| c.len_utf8()), marks.next_back().map_or(0, |(at, _)| at));
        let inside = &found.as_str()[open..close];
        if !inside.contains([' ', ':']) && is_file_name(inside) {
            quotations.extend([found.start()..found.start() + open, found.start() + close..found.end()]);
        } else {
            quotations.push(found.range());
        }
    }
    let text = blanked(&text, quotations, BLANK);
    let files = file_names(&text);
    (blanked(&text, files.iter().cloned(), FILE), files)
}

fn matches<'a>(pattern: &'a Seldom, text: &'a str) -> impl Iterator<Item = regex::Match<'a>> {
    pattern.for_text(text).into_iter().flat_map(|pattern| pattern.find_iter(text))
}

/// Fenced code, and text that a client has wrapped in a tag. One that is not closed runs to the end.
fn blocks(text: &str) -> Vec<Range<usize>> {
    static OPENING: Seldom = Seldom::new(
        |text| has_any(text, &["```", "~~~", r#"""""#, "<"]),
        || pattern(r#"(?m) `{3,} | ^~{3,} | """ | ^<([a-z][\w-]{1,30})(?:_[^<>\n]*)?>$"#),
    );
    let Some(openings) = OPENING.for_text(text) else { return Vec::new() };
    let mut blocks = Vec::new();
    let mut at = 0;
    while let Some(opening) = openings.captures_at(text, at) {
        let whole = opening.get_match();
        let closing = opening.get(1).map_or(whole.as_str().to_owned(), |tag| format!("</{}>", tag.as_str()));
        at = text[whole.end()..].find(&closing).map_or(text.len(), |found| whole.end() + found + closing.len());
        blocks.push(whole.start()..at);
    }
    blocks
}

/// What follows "it printed:" or "报错:": the rest of that sentence, or else the paragraph below.
fn introduced(text: &str) -> Vec<Range<usize>> {
    static INTRODUCTION: Seldom = Seldom::new(
        |text| text.contains(':'),
        || {
            pattern(
                r"(?: \b (?i-u: logs? | output | errors? | warnings? | trace | traceback | prints | printed | says | said
            | reads | wrote | pasted? | thread | chat | transcript | email ) \b
                | 日志 | 报错 | 输出 | 提示 | 堆栈 | 原文 | 写着 | 聊天记录 | 邮件 ) [^\n.,。:]{0,16} :
            (?: _* \n+ (?<below> (?: [^\n\x01] [^\n]* \n? )+ ) | (?<beside> (?: [^\n.。?] | \.[^\n_] )+ ) )",
            )
        },
    );
    let pasted = |found: regex::Captures| {
        let Some(below) = found.name("below") else { return Some(found.name("beside")?.range()) };
        // People often go straight on with their request on the last line.
        let (above, last) = below.as_str().trim_end().rsplit_once('\n').unwrap_or((below.as_str(), ""));
        let is_prose =
            last.contains(is_cjk) || (last.starts_with(char::is_uppercase) && last.ends_with(['.', '?', '!']));
        Some(if is_prose { below.start()..below.start() + above.len() } else { below.range() })
    };
    INTRODUCTION.for_text(text).into_iter().flat_map(|pattern| pattern.captures_iter(text)).filter_map(pasted).collect()
}

fn is_file_name(word: &str) -> bool {
    const BARE: [&str; 9] = [
        "README",
        "CHANGELOG",
        "LICENSE",
        "CONTRIBUTING",
        "CODEOWNERS",
        "Dockerfile",
        "Makefile",
        "Gemfile",
        "Jenkinsfile",
    ];
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    // In `Done.Deploy it` the dot only lacks its space.
    let is_sentence = extension.starts_with(char::is_uppercase) && extension.ends_with(char::is_lowercase);
    (word.len() > 1 && word.contains(['/', '\\']))
        || (extension.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_sentence && !word.contains(".."))
        || BARE.contains(&word)
}

pub fn file_names(text: &str) -> Vec<Range<usize>> {
    let mut files: Vec<Range<usize>> = Vec::new();
    for found in NAME.find_iter(text) {
        let word = found.as_str().trim_end_matches(['.', '*', ']']);
        if !is_file_name(word) {
            continue;
        }
        let mut file = found.start()..found.start() + word.len();
        let in_name = |stops: &'static str| {
            move |c: &char| (is_cjk(*c) || c.is_ascii_alphanumeric() || "-_".contains(*c)) && !stops.contains(*c)
        };
        let is_dotfile =
            [".env", ".git", ".npm", ".eslint", ".prettier", ".docker"].iter().any(|name| word.starts_with(name));
        let continues_name = word.starts_with(['.', '-', '_']) || word.starts_with(|c: char| c.is_ascii_digit());
        if continues_name && !is_dotfile && !word.starts_with("./") {
            let before = text[..file.start].chars().rev().take(MAX_NAME_CHARS).take_while(in_name(BEFORE_NAME));
            file.start -= before.map(char::len_utf8).sum::<usize>();
        }
        if word.ends_with(['/', '\\']) {
            let after = text[file.end..].chars().take(MAX_NAME_CHARS).take_while(in_name(AFTER_NAME));
            file.end += after.map(char::len_utf8).sum::<usize>();
        }
        match files.last_mut() {
            Some(last) if last.end >= file.start => last.end = last.end.max(file.end),
            _ => files.push(file),
        }
    }
    files
}

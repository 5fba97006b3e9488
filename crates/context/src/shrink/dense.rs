//! Recognises source, YAML, diffs and prose by their look, whatever printed them.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;

use super::lines::Line;
use super::signal::Signal;

const CODE_OPENINGS: [&str; 12] =
    ["def ", "class ", "import ", "from ", "return ", "if ", "for ", "func ", "fn ", "let ", "const ", "//"];

pub fn is_dense(lines: &[Line], failed: bool) -> bool {
    let written = || lines.iter().filter(|line| !line.is_blank());
    let total = written().count();
    let percent = |test: fn(&Line) -> bool| written().filter(|line| test(line)).count() * 100 / total.max(1);
    // A test runner quotes diffs and source too, and `diff` itself exits with 1.
    let reports_a_run =
        || lines.iter().any(|line| line.indent == 0 && line.signal == Signal::Failure && !is_of_diff(line));
    let is_yaml = || percent(is_of_yaml) >= 85 && percent(|line| line.indent > 0) >= 30;
    let has_hunk = lines.iter().any(|line| line.text.starts_with("@@ -"));
    (has_hunk && percent(is_of_diff) >= 60 && !(failed && reports_a_run()))
        || (!failed && (percent(is_code) >= 30 || is_yaml() || is_mostly_prose(lines)))
}

fn is_of_diff(line: &Line) -> bool {
    line.text.starts_with([' ', '+', '-', '@']) || line.text.starts_with("diff ") || line.text.starts_with("index ")
}

fn is_of_yaml(line: &Line) -> bool {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:- |---$|# |[\w./-]+:(?: |$))"));
    !line.is_stamped() && !line.logged && MEMBER.is_match(line.body())
}

fn is_code(line: &Line) -> bool {
    let body = line.body();
    let is_lone_bracket = || body.len() <= 3 && body.starts_with(['}', ')']);
    !line.is_stamped()
        && body.len() < 300
        && !matches!(line.signal, Signal::Excerpt | Signal::Pass | Signal::Warning)
        && (body.ends_with(['{', '(', ';'])
            || is_lone_bracket()
            || CODE_OPENINGS.iter().any(|word| body.starts_with(word)))
}

fn is_mostly_prose(lines: &[Line]) -> bool {
    let bytes = |line: &Line| line.text.len() * line.times as usize;
    let prose: usize = lines.iter().filter(|line| is_prose(line)).map(bytes).sum();
    prose * 2 >= lines.iter().map(bytes).sum::<usize>()
}

pub fn is_sentence(line: &Line) -> bool {
    line.text.trim_end().ends_with(['.', '。']) && is_prose(line)
}

/// Words, with next to none of the numbers and paths that programs print.
fn is_prose(line: &Line) -> bool {
    let body = line.body();
    let technical = body.bytes().filter(|byte| byte.is_ascii_digit() || b"/\\_=:|".contains(byte)).count();
    line.signal == Signal::Plain
        && !line.is_stamped()
        && !line.logged
        && body.len() >= 60
        && technical * 40 <= body.len()
}

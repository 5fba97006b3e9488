//! Divides a pasted report into the line that says what it is about and the rest, without the form it was written on.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Run, is_cjk, runs, stem, word_parts};

/// A longer line is a paragraph, or a whole report that lost its line breaks.
const MAX_LINE_BYTES: usize = 300;
/// How far down the headline may stand, below such lines as `Please fix this:`.
const MAX_PREAMBLE: usize = 3;

/// Words that any report may hold. Code seldom does, so they would pass for rare and telling.
static REPORTING_WORDS: LazyLock<FxHashSet<Cow<str>>> = LazyLock::new(|| {
    "actual actually also anyone appreciate behavior behaviour believe bug com currently describe description expect \
     fine fix following github guess happen hello hi however https idea issue just know like ll look maybe minimal \
     nice not problem really report repro reproduce reproduction see seem something step summary sure thank think \
     try ve version want work www"
        .split_whitespace()
        .map(stem)
        .collect()
});

static COMPLAINING_WORDS: LazyLock<FxHashSet<Cow<str>>> = LazyLock::new(|| {
    "add allow anymore broken bug cannot cause correctly crash didn doesn don fail fix improve incorrect incorrectly \
     instead isn longer missing no possible properly raise regression support throw unexpected won wrong"
        .split_whitespace()
        .map(stem)
        .collect()
});

#[derive(Debug, PartialEq)]
pub struct Report {
    pub headline: String,
    /// Each once. A short query has none.
    pub lines: Vec<String>,
}

impl Report {
    pub fn of(text: &str) -> Report {
        let written = without_comments(text);
        let mut seen = FxHashSet::default();
        let pieces = written.split(['\n', '\r']).flat_map(sentences).map(str::trim);
        let mut lines: Vec<String> = pieces
            .filter(|line| line.contains(char::is_alphanumeric) && seen.insert(*line))
            .map(String::from)
            .collect();
        if lines.len() < 2 {
            return Report { headline: lines.pop().unwrap_or_else(|| text.to_owned()), lines };
        }
        let headline =
            lines.remove(lines.iter().take(MAX_PREAMBLE + 1).position(|line| is_headline(line)).unwrap_or(0));
        Report { headline, lines }
    }
}

/// Whether a term from below the headline says anything about the subject.
pub fn is_telling(term: &str) -> bool {
    let is_word = term.contains(char::is_alphabetic) && (term.chars().nth(1).is_some() || term.contains(is_cjk));
    is_word && !REPORTING_WORDS.contains(term)
}

/// The words of a line that are written as code: of several parts, called, reached through another, or in backticks.
pub fn identifiers(line: &str) -> impl Iterator<Item = &str> {
    runs(line).filter_map(move |run| {
        let Run::Word(word) = run else { return None };
        let start = word.as_ptr() as usize - line.as_ptr() as usize;
        let (before, after) = (&line[..start], &line[start + word.len()..]);
        let is_marked = after.starts_with(['(', '`']) || before.ends_with(['.', '`']) || before.ends_with("::");
        (word.len() > 2 && word.contains(char::is_alphabetic) && (is_marked || word_parts(word).len() > 1))
            .then_some(word)
    })
}

/// Whether a term only says that something is wrong or wanted, and not what.
pub fn is_complaining(term: &str) -> bool {
    COMPLAINING_WORDS.contains(term)
}

/// Whether a line reads like the title of an issue, as opposed to a question about the code.
pub fn is_complaint(line: &str) -> bool {
    let line = line.to_lowercase();
    let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).peekable();
    let is_question = words.peek().is_some_and(|first| ["how", "where", "what", "which"].contains(first));
    !is_question && words.any(|word| ["not", "when", "should", "t"].contains(&word) || is_complaining(&stem(word)))
}

fn is_headline(line: &str) -> bool {
    let tells = |run| match run {
        Run::Word(word) => {
            let term = stem(&word.to_lowercase()).into_owned();
            is_telling(&term) && !is_stopword(&term)
        }
        Run::Cjk(_) => true,
    };
    !line.ends_with(':') && runs(line).any(tells)
}

/// An issue's template leaves its instructions in HTML comments. In one line, a comment is what is looked for.
fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    if text.trim().contains('\n') {
        while let Some((before, (_, after))) =
            rest.split_once("<!--").and_then(|(before, open)| Some((before, open.split_once("-->")?)))
        {
            kept.push_str(before);
            rest = after;
        }
    }
    kept + rest
}

/// A line whole, or a long one cut after each sentence.
fn sentences(line: &str) -> Vec<&str> {
    if line.len() <= MAX_LINE_BYTES {
        return vec![line];
    }
    let (mut pieces, mut rest) = (Vec::new(), line);
    while !rest.is_empty() {
        let fitting = &rest[..rest.floor_char_boundary(MAX_LINE_BYTES)];
        let ends = [". ", "? ", "! ", "。"].iter().filter_map(|mark| Some(fitting.find(mark)? + mark.len()));
        let at_a_space = fitting.rfind(' ').filter(|_| fitting.len() < rest.len()).map(|at| at + 1);
        let (piece, later) = rest.split_at(ends.min().or(at_a_space).unwrap_or(fitting.len()));
        pieces.push(piece);
        rest = later;
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_headline_is_the_first_line_that_says_something() {
        let report = Report::of("Please fix this:\n## Bug report\n<!-- Be\nbrief -->Tax is added twice\n\nSee\nSee\n");
        assert_eq!(report.headline, "Tax is added twice");
        assert_eq!(report.lines, ["Please fix this:", "## Bug report", "See"]);
    }

    #[test]
    fn one_line_is_a_report_only_if_it_is_long() {
        assert_eq!(Report::of("<!-- cart --> a. b\n"), Report { headline: "<!-- cart --> a. b".into(), lines: vec![] });
        let report = Report::of(&format!("Tax is added twice. {}", "Then the cart goes on and on ".repeat(20)));
        assert_eq!((report.headline.as_str(), report.lines.is_empty()), ("Tax is added twice.", false));
    }

    #[test]
    fn a_complaint_is_told_from_a_question() {
        assert!(is_complaint("Cart doesn't round") && is_complaint("Checkout crashes on an empty cart"));
        assert!(!is_complaint("How are failed payments retried") && !is_complaint("cart add_fee rounding"));
    }

    #[test]
    fn identifiers_are_told_by_how_they_are_written() {
        let found: Vec<_> = identifiers("Then cart.total calls round(x) in `tax` and add_fee. Done").collect();
        assert_eq!(found, ["total", "round", "tax", "add_fee"]);
    }
}

//! Finds a standing preference in a person's message: "from now on, always…".

use throughline_base::text::one_line;
use throughline_base::text::terms::fold;

use super::blanks::BLANK;
use super::quoted;

const MAX_SENTENCE_CHARS: usize = 300;
/// These say by themselves that something is to last.
const LASTING: [&str; 9] =
    ["from now on", "from here on", "henceforth", "从现在起", "从现在开始", "从今以后", "从今往后", "从今天起", "今后"];
/// These only speak of the future, unless one of `ORDERS` goes with them.
const FUTURE: [&str; 8] =
    ["going forward", "in future", "in the future", "next time", "remember", "以后", "往后", "记住"];
const ORDERS: [&str; 13] =
    ["always", "never", "don't", "do not", "都", "一律", "统一", "总是", "永远", "每次", "不要", "别再", "必须"];

/// The first sentence of `message` that states one, as the person wrote it.
pub fn preference(message: &str) -> Option<String> {
    let lower = fold(message).to_ascii_lowercase();
    if !LASTING.iter().chain(&FUTURE).any(|cue| lower.contains(cue)) {
        return None;
    }
    let (own, _) = quoted::own_words(&fold(message));
    let mut start = 0;
    for sentence in sentences(message) {
        let length = fold(sentence).len();
        let said = own.get(start..start + length).unwrap_or_default().to_ascii_lowercase();
        start += length;
        let has = |cues: &[&str]| cues.iter().any(|cue| said.contains(cue));
        // In 改完以后都要测 the 以后 only means "after".
        let opens_a_clause = |cue: &&str| said.split([',', ':']).any(|clause| without_openers(clause).starts_with(cue));
        let is_lasting = has(&LASTING)
            || (FUTURE.iter().any(opens_a_clause) && has(&ORDERS))
            || said.contains("going forward") && has(&ORDERS);
        let text = one_line(sentence);
        if is_lasting && !said.trim_end().ends_with('?') && text.chars().count() <= MAX_SENTENCE_CHARS {
            return Some(text);
        }
    }
    None
}

fn without_openers(clause: &str) -> &str {
    let mut rest = clause.trim_start_matches([' ', '\n', BLANK, '-', '请', '你', '那']);
    for opener in ["and ", "also ", "so ", "please ", "我们"] {
        rest = rest.strip_prefix(opener).unwrap_or(rest);
    }
    rest
}

/// A full stop ends a sentence only before a space, so that `package.json` stays whole.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['\n', '。', '！', '？', '?'])
        .flat_map(|part| part.split_inclusive(". "))
        .flat_map(|part| part.split_inclusive("! "))
}

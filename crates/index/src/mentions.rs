//! The names of code that a document's text mentions.

use throughline_base::text::terms::{Run, runs};

/// Whole words that are written as code: in backticks, called, shaped like an identifier, or capitalised
/// inside a sentence. A plain `run` is English, whatever function has that name.
pub fn mentions(text: &str) -> impl Iterator<Item = &str> {
    runs(text).filter_map(move |run| {
        let Run::Word(word) = run else { return None };
        if !(3..=96).contains(&word.len()) {
            return None;
        }
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        let marked = before.ends_with('`') || after.starts_with(['`', '(']);
        let shaped = word.contains('_') || word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
        let proper =
            word.starts_with(char::is_uppercase) && before.trim_end_matches(' ').ends_with(char::is_alphabetic);
        (marked || shaped || proper).then_some(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_written_as_code_count() {
        let text = "Please run `total` at runtime, then refund() the Cart; 调用issueRefund 或 max_age。";
        assert_eq!(mentions(text).collect::<Vec<_>>(), ["total", "refund", "Cart", "issueRefund", "max_age"]);
    }
}

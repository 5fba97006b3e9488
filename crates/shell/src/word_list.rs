//! Short lists of words, as the tables of programs and options write them.

/// Whether `word` is in a list written with spaces between its members.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|member| member == word)
}

//! `when.adds`: text that an edit puts into a file.

use throughline_base::message::phrase;

/// Stands for any stretch of one line.
pub const GAP: &str = "…";
/// The rest of a longer line is data, not code that somebody wrote.
const MAX_LINE_BYTES: usize = 2000;
const COMMENT_MARKS: [&str; 5] = ["//", "#", "/*", "<!--", "{/*"];

pub struct TextPattern {
    pub source: String,
    /// The text between its gaps, tightened.
    parts: Vec<String>,
}

/// A text as patterns are compared with it.
pub struct Tightened(String);

impl Tightened {
    /// Keeps only the spaces between two words, so that `x : any` and `x:any` are the same.
    pub fn new(text: &str) -> Tightened {
        let mut tight = String::with_capacity(text.len());
        for line in text.lines() {
            for word in line[..line.floor_char_boundary(MAX_LINE_BYTES)].split_whitespace() {
                tight.extend((tight.ends_with(is_word) && word.starts_with(is_word)).then_some(' '));
                tight += word;
            }
            tight.push('\n');
        }
        Tightened(tight)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split(|c| !is_word(c))
    }
}

impl TextPattern {
    pub fn new(source: &str) -> Result<Self, &'static str> {
        let parts = source.replace("...", GAP);
        let parts = parts.split(GAP).map(|part| Tightened::new(part).0.trim_end().to_owned());
        let parts: Vec<String> = parts.filter(|part| !part.is_empty()).collect();
        if source.contains('\n') || parts.concat().len() < 2 {
            return Err(phrase("it must be two characters or more, on one line"));
        }
        Ok(TextPattern { source: source.into(), parts })
    }

    /// A word that every text with a match has. It is empty for a pattern of signs alone.
    pub fn key(&self) -> &str {
        let is_whole = self.parts.len() == 1;
        let mut words = self.parts[0].split(|c| !is_word(c)).filter(|word| !word.is_empty());
        words
            .next()
            .filter(|word| is_whole || !self.parts[0].ends_with(word) || self.source.contains(' '))
            .unwrap_or_default()
    }

    pub fn count_in(&self, text: &str) -> usize {
        self.count(&Tightened::new(text))
    }

    /// How often it is used. A mention in the middle of a comment or a string is no use.
    pub fn count(&self, Tightened(text): &Tightened) -> usize {
        let (first, last) = (&self.parts[0], &self.parts[self.parts.len() - 1]);
        let is_a_use = |(at, _): &(usize, &str)| {
            let start = text[..*at].rfind('\n').map_or(0, |end| end + 1);
            let line_rest = text[at + first.len()..].split('\n').next().unwrap_or_default();
            let rest = self.parts[1..].iter().try_fold(line_rest, |rest, part| Some(rest.split_once(part.as_str())?.1));
            let starts_a_word = !(first.starts_with(is_word) && text[..*at].ends_with(is_word));
            let ends_a_word = |rest: &str| !(last.ends_with(is_word) && rest.starts_with(is_word));
            // A name such as `eslint-disable` is for comments, and nobody writes it in passing.
            let is_a_directive = first.contains('-') && !first.contains(' ') && first.starts_with(is_word);
            starts_a_word && rest.is_some_and(ends_a_word) && (is_a_directive || !is_in_passing(&text[start..*at]))
        };
        text.match_indices(first.as_str()).filter(is_a_use).count()
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Whether what follows `before` on a line stands in a comment or a string, after other words of it.
fn is_in_passing(before: &str) -> bool {
    let mut quote: Option<(usize, char)> = None;
    for (at, character) in before.char_indices() {
        let is_a_comment =
            || COMMENT_MARKS.iter().any(|mark| before[at..].starts_with(mark)) && !before[at..].starts_with("#[");
        match quote {
            Some((_, mark)) if character == mark && !before[..at].ends_with('\\') => quote = None,
            Some(_) => {}
            // Rust's lifetimes begin with a quote too.
            None if character == '\'' && before[..at].ends_with(['&', '<']) => {}
            None if "\"'`".contains(character) => quote = Some((at, character)),
            None if is_a_comment() || (at == 0 && character == '*') => {
                return before[at..].contains(char::is_alphanumeric);
            }
            None => {}
        }
    }
    quote.is_some_and(|(at, _)| before[at..].contains(|c: char| c.is_alphanumeric() || c == '@'))
}

//! Tells code from strings and comments without parsing, in text that may be broken.

use memchr::{memchr, memchr_iter, memchr2, memchr3, memrchr};
pub use throughline_base::text::terms::is_word_byte as is_word;

use super::language::Language;
use super::language::Language::*;

/// How many searches for the end of a multi-line token may fail in one text. It keeps the scan linear.
const MAX_FAILED_SEARCHES: u8 = 32;

/// The word that `text` starts with, which may be empty.
pub fn first_word(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| is_word(byte)).count()]
}

/// Whether `name` is written like `MAX_SIZE`.
pub fn is_upper_case(name: &[u8]) -> bool {
    name.iter().any(u8::is_ascii_uppercase) && !name.iter().any(u8::is_ascii_lowercase)
}

pub fn line_end(text: &[u8], at: usize) -> usize {
    memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length)
}

pub fn line_start(text: &[u8], at: usize) -> usize {
    memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

/// The first place from `at` on that is not white space. Masking leaves long stretches of it.
#[inline]
pub fn after_space(code: &[u8], at: usize) -> usize {
    let is_blank = |block: &&[u8; 16]| block.iter().fold(true, |all, byte| all & ((*byte == b' ') | (*byte == b'\n')));
    let blanked = code[at..].as_chunks().0.iter().take_while(is_blank).count() * 16;
    code.len() - code[at + blanked..].trim_ascii_start().len()
}

pub fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// Whether the brace at `at` of masked Rust opens a call such as `cfg_unix! {` that holds whole items.
pub fn holds_rust_items(code: &[u8], at: usize) -> bool {
    let inside = code[at + 1..].trim_ascii_start();
    let items: [&[u8]; 11] =
        [b"pub", b"fn", b"impl", b"struct", b"enum", b"mod", b"use", b"async", b"unsafe", b"const", b"trait"];
    let is_path = |byte: &u8| byte.is_ascii_alphanumeric() || b"_: ".contains(byte);
    (inside.starts_with(b"#") || items.contains(&first_word(inside)))
        && code[..at].ends_with(b"! ")
        && code.get(at + 1) == Some(&b'\n')
        && code[line_start(code, at)..at - 2].iter().all(is_path)
}

/// Overwrites all but the line ends with spaces.
pub fn blank(text: &mut [u8]) {
    text.iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { b' ' });
}

/// `text` with its comments blanked and every byte of its strings, line ends included, turned into `"`.
pub fn mask(language: Language, text: &str) -> Vec<u8> {
    masked_by(&mut Scanner::new(language, text))
}

/// The same, unless it had to guess where a string or a comment ends.
pub fn mask_if_sound(language: Language, text: &str) -> Option<Vec<u8>> {
    let mut scanner = Scanner::new(language, text);
    Some(masked_by(&mut scanner)).filter(|_| scanner.failed_searches == 0)
}

fn masked_by(scanner: &mut Scanner) -> Vec<u8> {
    let mut code = scanner.text.to_vec();
    let mut at = 0;
    while let Some(start) = scanner.next_opening(at) {
        at = start;
        let (token, end) = scanner.token_at(at);
        match token {
            Token::Comment => blank(&mut code[at..end]),
            Token::String => code[at..end].fill(b'"'),
            Token::Code => {}
        }
        at = end;
    }
    code
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Code,
    String,
    Comment,
}

pub struct Scanner<'a> {
    pub(super) language: Language,
    pub(super) text: &'a [u8],
    failed_searches: u8,
}

impl<'a> Scanner<'a> {
    pub fn new(language: Language, text: &'a str) -> Self {
        Scanner { language, text: text.as_bytes(), failed_searches: 0 }
    }

    /// The first place from `at` on where anything but code could start.
    pub fn next_opening(&self, at: usize) -> Option<usize> {
        let rest = self.text.get(at..).filter(|rest| !rest.is_empty())?;
        let found = match self.language {
            language if language.has_patterns() => Some(0),
            // Outside a string, these languages have no backslash before a quote.
            C | Cpp | Java => memchr3(b'/', b'"', b'\'', rest),
            Python => memchr3(b'#', b'"', b'\'', rest),
            Ruby | Php | Shell => {
                rest.iter().position(|byte| matches!(byte, b'/' | b'#' | b'=' | b'\\' | b'"' | b'\'' | b'<'))
            }
            _ => rest.iter().position(|byte| matches!(byte, b'/' | b'#' | b'\\' | b'"' | b'\'' | b'`')),
        };
        found.map(|length| at + length)
    }

    /// The token that starts at `at`, and its end. A string or comment that is never closed ends with its line.
    pub fn token_at(&mut self, at: usize) -> (Token, usize) {
        let (language, text) = (self.language, self.text);
        let rest = &text[at..];
        let code = || (Token::Code, at + first_word(rest).len().max(1));
        if language.has_patterns() {
            return self.quoted_at(at).unwrap_or_else(code);
        }
        let previous = text[..at].last().copied().unwrap_or(b'\n');
        let has_slash_comments = !matches!(language, Python | Ruby | Shell);
        let comment = |end| (Token::Comment, end);
        let string = match rest {
            [b'/', b'/', ..] if has_slash_comments => return comment(line_end(text, at)),
            [b'/', b'*', ..] if has_slash_comments => return comment(self.through(at + 2, b"*/")),
            [b'#', b'[', ..] if language == Php => None,
            [b'#', ..] if matches!(language, Python | Ruby | Php) => return comment(line_end(text, at)),
            [b'#', ..] if language == Shell && previous.is_ascii_whitespace() => return comment(line_end(text, at)),
            [b'=', ..] if language == Ruby && previous == b'\n' && rest.starts_with(b"=begin") => {
                return comment(self.through(at, b"\n=end"));
            }
            [b'\\', b'"' | b'\'' | b'\\' | b'/' | b'`', ..] => return (Token::Code, at + 2),
            [b'"', b'"', b'"', ..] if matches!(language, Python | Java | CSharp | Kotlin | Swift) => {
                Some(self.multi_line(at, 3))
            }
            [b'\'', b'\'', b'\'', ..] if language == Python => Some(self.multi_line(at, 3)),
            [b'"', ..] if language == Cpp && previous == b'R' => {
                let end = [b")", first_word(&rest[1..]), b"\""].concat();
                Some(self.through(at + 1, &end))
            }
            [b'"', ..] if language == CSharp && previous == b'@' => Some(self.verbatim(at)),
            [b'"' | b'#', ..] if language == Rust && previous == b'r' => {
                let hashes = rest.iter().take_while(|&&byte| byte == b'#').count();
                let end = [b"\"", &rest[..hashes]].concat();
                (rest.get(hashes) == Some(&b'"')).then(|| self.through(at + hashes + 1, &end))
            }
            [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] if language == Rust => Some(self.single_line(at)),
            // An apostrophe in JSX text, a lifetime, or a digit separator.
            [b'\'', ..] if language.is_script() && previous.is_ascii_alphabetic() => None,
            [b'\'', ..] if language == Rust => None,
            [b'\'', next, ..] if language == Cpp && previous.is_ascii_digit() && next.is_ascii_hexdigit() => None,
            [b'\'', ..] if language == Shell && previous != b'$' => Some(self.through(at + 1, b"'")),
            [b'"' | b'\'', ..] if matches!(language, Rust | Ruby | Php | Shell) => Some(self.multi_line(at, 1)),
            [b'"' | b'\'', ..] => Some(self.single_line(at)),
            [b'`', ..] if language == Go => Some(self.through(at + 1, b"`")),
            [b'`', ..] if language.is_script() => Some(self.multi_line(at, 1)),
            [b'/', ..] if (language.is_script() || language == Ruby) && self.expects_operand(at) => {
                Some(self.single_line(at))
            }
            [b'<', b'<', ..] if matches!(language, Ruby | Php | Shell) && previous != b'<' => self.heredoc(at),
            _ => None,
        };
        string.map_or_else(code, |end| (Token::String, end))
    }

    fn expects_operand(&self, at: usize) -> bool {
        let before = self.text[..at].trim_ascii_end();
        before.last().is_some_and(|byte| b"(,=:[!&|?~".contains(byte))
            || before.ends_with(b"return")
            || before.ends_with(b"when")
    }

    pub(super) fn single_line(&self, start: usize) -> usize {
        let mut at = start + 1;
        while let Some(&byte) = self.text.get(at) {
            match byte {
                b'\n' => return at,
                b'\\' => at += 2,
                _ if byte == self.text[start] => return at + 1,
                _ => at += 1,
            }
        }
        self.text.len()
    }

    pub(super) fn search(&mut self, find: impl FnOnce() -> Option<usize>) -> Option<usize> {
        let found = (self.failed_searches < MAX_FAILED_SEARCHES).then(find)?;
        self.failed_searches += u8::from(found.is_none());
        found
    }

    pub(super) fn through(&mut self, from: usize, end: &[u8]) -> usize {
        let text = self.text;
        // By its last byte, since setting up a search for all of it takes longer than most comments do.
        let ends_at = |length: &usize| text[from..=from + length].ends_with(end);
        self.search(|| memchr_iter(*end.last()?, &text[from..]).find(ends_at).map(|length| from + length + 1))
            .unwrap_or_else(|| line_end(text, from))
    }

    /// A C# `@"..."`, in which a quote is escaped by doubling it.
    fn verbatim(&mut self, start: usize) -> usize {
        let mut end = self.through(start + 1, b"\"");
        while self.text.get(end) == Some(&b'"') {
            end = self.through(end + 1, b"\"");
        }
        end
    }

    fn multi_line(&mut self, start: usize, quote_length: usize) -> usize {
        let text = self.text;
        let quote = &text[start..start + quote_length];
        let end = self.search(|| {
            let mut at = start + quote_length;
            loop {
                at += memchr2(quote[0], b'\\', text.get(at..)?)?;
                if text[at..].starts_with(quote) {
                    break;
                }
                at += if text[at] == b'\\' { 2 } else { 1 };
            }
            let opens_another = text[start..at].contains(&b'\n') && looks_like_opening(text, at, quote_length);
            (!opens_another).then_some(at + quote_length)
        });
        end.unwrap_or_else(|| line_end(text, start))
    }

    fn heredoc(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        let prefix: &[u8] = if self.language == Ruby { b"-~'\"" } else { b"<-'\"\\ " };
        let skipped = text[start + 2..].iter().take(4).take_while(|byte| prefix.contains(byte)).count();
        let name = first_word(&text[start + 2 + skipped..]);
        if name.first()?.is_ascii_digit() {
            return None;
        }
        self.search(|| {
            let mut at = line_end(text, start);
            while at < text.len() {
                let word = at + 1 + indentation(&text[at + 1..]);
                if first_word(&text[word..]) == name {
                    return Some(word + name.len());
                }
                at = line_end(text, word);
            }
            None
        })
    }
}

/// Whether the quote at `at` begins a string. If so, the string that it seems to end was left open.
fn looks_like_opening(text: &[u8], at: usize, quote_length: usize) -> bool {
    let before = text[..at].trim_ascii_end();
    let line = text[line_start(text, before.len())..before.len()].trim_ascii();
    let is_header = matches!(first_word(line), b"def" | b"class" | b"async") || line.starts_with(b")");
    text.get(at + quote_length).is_some_and(|byte| byte.is_ascii_alphabetic() || b"/{%$".contains(byte))
        || quote_length == 3 && (is_header && line.ends_with(b":") || line.ends_with(b" ="))
}

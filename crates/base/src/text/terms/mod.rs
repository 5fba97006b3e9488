//! Turns text into search terms, the same way for what is indexed and what is asked.
//!
//! - Width, letter case, Latin accents and traditional Chinese are folded away.
//! - An identifier gives its parts and itself: `parseHTTPHeader` is `pars`, `http`, `header`, `parsehttpheader`.
//! - English and Russian words are stemmed.
//! - Chinese, Japanese and Korean give every character and every adjacent pair.

mod analyzer;

use std::borrow::Cow;

pub use analyzer::{Analyzer, TermId, term_key};
use frostem::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Whether `c` belongs to a script that is written without spaces between words (or, for Korean, particles).
pub fn is_cjk(c: char) -> bool {
    matches!(c as u32,
        0x3005 | 0x3041..=0x3096 | 0x30A1..=0x30FA | 0x30FC..=0x30FE | 0x3400..=0x4DBF | 0x4E00..=0x9FFF
        | 0xAC00..=0xD7A3 | 0xF900..=0xFAFF | 0x20000..=0x323AF)
}

/// Whether it is an ASCII letter, digit or underscore, or a part of any other character.
#[inline(always)]
pub fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

/// Evens out the ways of typing one text: full-width and decomposed forms, and traditional Chinese. Keeps case.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let composed = match unicode_normalization::is_nfkc_quick(text.chars()) {
        unicode_normalization::IsNormalized::Yes => Cow::Borrowed(text),
        _ => Cow::Owned(text.nfkc().collect()),
    };
    if composed.chars().any(is_cjk) { Cow::Owned(fast2s::convert(&composed)) } else { composed }
}

/// A maximal run of one kind of writing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Run<'a> {
    /// Letters, digits and underscores.
    Word(&'a str),
    Cjk(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gap,
    Word,
    Cjk,
}

/// The class and byte length of the character at `at`. ASCII is never decoded.
#[inline(always)]
fn class_at(text: &str, at: usize) -> Option<(Class, usize)> {
    match *text.as_bytes().get(at)? {
        byte @ ..128 => Some((if is_word_byte(byte) { Class::Word } else { Class::Gap }, 1)),
        _ => text[at..].chars().next().map(|c| (class_beyond_ascii(c), c.len_utf8())),
    }
}

fn class_beyond_ascii(c: char) -> Class {
    if is_cjk(c) {
        Class::Cjk
    } else if c.is_lowercase() || is_combining_mark(c) || c.is_alphanumeric() {
        Class::Word
    } else {
        Class::Gap
    }
}

/// Splits folded text into runs, dropping spaces and punctuation.
pub fn runs(text: &str) -> impl Iterator<Item = Run<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, (class, _)) = (at, class_at(text, at)?);
            while let Some((_, length)) = class_at(text, at).filter(|(next, _)| *next == class) {
                at += length;
            }
            match class {
                Class::Gap => {}
                Class::Word => return Some(Run::Word(&text[start..at])),
                Class::Cjk => return Some(Run::Cjk(&text[start..at])),
            }
        }
    })
}

/// The lower-cased pieces of an identifier, cut at underscores, capitals and changes of script.
pub fn word_parts(word: &str) -> Vec<String> {
    parts_as_written(word).map(|part| lowered(part).collect()).collect()
}

fn lowered(part: &str) -> impl Iterator<Item = char> {
    part.chars().flat_map(char::to_lowercase).map(unaccented)
}

/// [`word_parts`] in their own letter case.
pub fn parts_as_written(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches('_');
        let mut chars = rest.char_indices();
        let (_, mut before) = chars.next()?;
        let end = chars.find(|&(at, here)| {
            here == '_' || starts_part(std::mem::replace(&mut before, here), here, &rest[at + here.len_utf8()..])
        });
        let part;
        (part, rest) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        Some(part)
    })
}

#[inline]
fn starts_part(before: char, here: char, after: &str) -> bool {
    if is_cyrillic(before) != is_cyrillic(here) && before.is_alphabetic() && here.is_alphabetic() {
        return true;
    }
    // The last capital of `HTTPHeader` opens a word; that of `URLs` does not.
    let opens_word = || after.strip_prefix('s').unwrap_or(after).starts_with(char::is_lowercase);
    here.is_uppercase() && (!before.is_uppercase() || opens_word())
}

fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{52F}')
}

fn unaccented(c: char) -> char {
    match c {
        'ё' => 'е',
        'ς' => 'σ',
        '\u{C0}'..='\u{24F}' | '\u{1E00}'..='\u{1EFF}' => c.nfd().next().unwrap_or(c),
        _ => c,
    }
}

/// The stem of one lower-cased word.
pub fn stem(word: &str) -> Cow<'_, str> {
    if word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Stemmer::new(Algorithm::English).stem(word)
    } else if word.starts_with(is_cyrillic) {
        Stemmer::new(Algorithm::Russian).stem(word)
    } else {
        Cow::Borrowed(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        Analyzer::default().terms(text).join(" ")
    }

    #[test]
    fn identifiers_give_their_parts_and_themselves() {
        assert_eq!(terms("parseHTTPHeader"), "pars http header parsehttphead");
        assert_eq!(terms("parse_http_header"), terms("parseHTTPHeader"));
        assert_eq!(terms("URLs __init__ x"), "url init x");
    }

    #[test]
    fn scripts_may_mix_in_one_word() {
        assert_eq!(terms("调用API"), "调 调用 用 api");
        assert_eq!(terms("httpзапросы"), "http запрос httpзапросы");
    }

    #[test]
    fn ways_of_typing_one_text_agree() {
        for (clean, typed) in [
            ("api 退款设置", "ＡＰＩ　退款設置"),
            ("cafe", "CAFE\u{301}"),
            ("платеж", "Платёжами"),
            ("データ", "ﾃﾞｰﾀ"),
            ("환불", "\u{1112}\u{116A}\u{11AB}\u{1107}\u{116E}\u{11AF}"),
        ] {
            assert_eq!(terms(typed), terms(clean));
        }
    }
}

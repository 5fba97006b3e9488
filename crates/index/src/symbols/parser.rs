//! Chooses the parser for a language.

use std::time::Instant;

use super::language::Language;
use super::outline::Parsed;
use super::{javascript, patterns, python, walk};

pub(super) fn parse(language: Language, text: &str, deadline: Instant) -> Parsed {
    if let Some(parsed) = patterns::parse(language, text) {
        return parsed;
    }
    match language {
        Language::Python => python::parse(text),
        _ if language.is_script() => javascript::parse(language, text),
        _ => walk::parse(language, text, deadline),
    }
}

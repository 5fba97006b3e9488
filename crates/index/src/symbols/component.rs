//! The scripts of a Vue, Svelte or Astro component.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;

use super::language::Language;
use super::lexical::blank;

/// What opens a comment, which may hold a script that is switched off; Astro's front matter; or a script element.
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"<!--|\A\s*---[ \t]*\n|<script(?:\s(?:"[^"]*"|'[^']*'|[^>"'/])*)?>"#));
static JSX: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\blang\s*=\s*["']?[jt]sx\b"#));

/// For a component, its scripts with all else blanked, so that offsets and lines stay. Any other source as it is.
pub fn code_of(language: Language, source: &str) -> (Language, Cow<'_, str>) {
    if language != Language::Component {
        return (language, Cow::Borrowed(source));
    }
    let mut code = source.as_bytes().to_vec();
    blank(&mut code);
    let (mut language, mut at) = (Language::TypeScript, 0);
    while let Some(opening) = OPENING.find_at(source, at) {
        let (tag, start) = (opening.as_str(), opening.end());
        let closing = match tag {
            "<!--" => "-->",
            _ if tag.starts_with("<script") => "</script",
            _ => "\n---",
        };
        at = source[start..].find(closing).map_or(source.len(), |length| start + length);
        if tag == "<!--" || tag.contains("json") || tag.contains("importmap") {
            continue;
        }
        if JSX.is_match(tag) {
            language = Language::Tsx;
        }
        code[start..at].copy_from_slice(&source.as_bytes()[start..at]);
    }
    (language, Cow::Owned(String::from_utf8_lossy(&code).into_owned()))
}

//! The scripts of a Vue, Svelte or Astro component.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;

use super::language::Language;
use super::lexical::blank;

/// A comment, which may hold a script that is switched off; Astro's front matter; or a script element.
static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?sx) <!--.*?-->
        | \A\s*---[\ \t]*\n (?<front>.*?) (?m:^---)
        | <script (?<attributes>(?:\s(?:"[^"]*"|'[^']*'|[^>"'/])*)?) > (?<script>.*?) (?:</script\s*>|\z)"#,
    )
});
static JSX: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\blang\s*=\s*["']?[jt]sx\b"#));

/// For a component, its scripts with all else blanked, so that offsets and lines stay. Any other source as it is.
pub fn code_of(language: Language, source: &str) -> (Language, Cow<'_, str>) {
    if language != Language::Component {
        return (language, Cow::Borrowed(source));
    }
    let mut code = source.as_bytes().to_vec();
    blank(&mut code);
    let mut language = Language::TypeScript;
    for part in PARTS.captures_iter(source) {
        let attributes = part.name("attributes").map_or("", |it| it.as_str());
        let Some(script) = part.name("front").or(part.name("script")) else { continue };
        if attributes.contains("json") || attributes.contains("importmap") {
            continue;
        }
        if JSX.is_match(attributes) {
            language = Language::Tsx;
        }
        code[script.range()].copy_from_slice(script.as_str().as_bytes());
    }
    (language, Cow::Owned(String::from_utf8_lossy(&code).into_owned()))
}

//! A value given to a secret's name: in a shell, a config file, code, a command line or a sentence.

use std::ops::Range;

use super::bytes::{ahead, behind, captured, is_blank, is_quote, leading, quoted, shape, trailing};
use super::name::{self, Class};
use super::secret::Secret;
use super::value::{self, Place};
use super::yaml;

/// A value is judged by this much of it.
const JUDGED_BYTES: usize = 256;

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `=` with no space around it.
    Tight,
    /// ` = `, `:=`, `=>`.
    Equals,
    Colon,
    /// The end of an XML start tag.
    Element,
    /// `is`, or any link in Chinese.
    Verb,
    Space,
    /// `(`, `,`, `==` or `||`, after which only a string counts.
    Operand,
}

pub fn check(text: &[u8], anchor: Range<usize>) -> Option<Vec<Secret>> {
    let name = name::around(text, anchor)?;
    let (class, what) = name::meaning(text, name.clone())?;
    let (link, at) = link(text, &name)?;
    // In a sentence, "pass" is a verb.
    let class = if link == Link::Space && &text[name.clone()] == b"pass" { class.max(Class::Token) } else { class };
    let is_secret = |span: &Range<usize>, place| {
        let value = ahead(&text[..span.end], span.start, JUDGED_BYTES);
        suits(text, &name, class, value, place) && value::is_secret(value, &text[name.clone()], place)
    };
    if link == Link::Colon && yaml::opens_block(text, at) {
        let mut lines = yaml::lines_under(text, at).peekable();
        lines.peek().filter(|first| is_secret(first, Place::Data))?;
        return Some(lines.map(|span| Secret { span, what }).collect());
    }
    let at = value_start(text, link, at);
    let (span, place) = match quoted(text, at) {
        // In `"password=" + input + "…"` the quote closes a string.
        Some(span) if shape!(r#"^(?:[ ,);\]}]|"?\.[$ A-Z]|"? ?\+.*\+ ?"?$)"#).is_match(&text[span.clone()]) => {
            return None;
        }
        Some(span) if matches!(link, Link::Space | Link::Verb) && text[at] == b'`' => (span, Place::Prose),
        Some(span) if link == Link::Tight && is_upper(&text[name.clone()]) => (span, Place::Certain),
        Some(span) => (span, Place::Data),
        None if link == Link::Operand || text[..at].ends_with(b"(") => return None,
        None => bare(text, &name, link, at)?,
    };
    // The rest of a long value is read only now, or every name within it would read it again.
    let is_cut = span.len() == JUDGED_BYTES && quoted(text, at).is_none();
    let rest = || leading(&text[span.end..], |byte| !byte.is_ascii_whitespace() && !b"\"'`\\<".contains(&byte));
    is_secret(&span, place).then(|| vec![Secret { span: span.start..span.end + if is_cut { rest() } else { 0 }, what }])
}

/// Whether `value` looks as much like a secret as a name of this class asks.
fn suits(text: &[u8], name: &Range<usize>, class: Class, value: &[u8], place: Place) -> bool {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    match class {
        Class::Password => true,
        Class::Token if place == Place::Certain || value::is_random(value) => value.len() >= 8,
        Class::Token if place == Place::Data && !has(|byte| b"_. ".contains(byte)) && value.len() >= 16 => true,
        Class::Token => value.len() >= 8 && value::is_made_up(value) && !has(|byte| *byte == b'$'),
        Class::Hint => {
            // `MAPS_KEY` and `?key=` name a credential when they hold hex; a `key` field in code or data holds a digest.
            let is_setting = is_upper(&text[name.clone()]) || matches!(behind(text, name.start, 1), b"?" | b"&");
            let is_hex = value.len() >= 32 && !has(|byte| !byte.is_ascii_hexdigit() && *byte != b'-');
            let is_encoded = !has(|byte| !byte.is_ascii_alphanumeric() && !b"+/=_-.:".contains(byte));
            let is_mixed = value.len() >= 20 && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
            is_setting && is_hex || is_encoded && is_mixed && value::is_random(value)
        }
    }
}

fn is_upper(name: &[u8]) -> bool {
    name.is_ascii() && !name.iter().any(u8::is_ascii_lowercase)
}

/// The link after `name`, and where the value starts.
fn link(text: &[u8], name: &Range<usize>) -> Option<(Link, usize)> {
    // Past closing quotes, and past the `value` of `name="password" value="…"`, which may also be on the next line.
    let closers = shape!(r#"^["'`\\\[\]*]*(?:[\s,"]+(?i:value)["'`\\]*)?"#);
    let end = name.end + closers.find(ahead(text, name.end, 60))?.end();
    let (rest, label, before) = (ahead(text, end, 120), &text[name.clone()], behind(text, name.start, 6));
    let is_tag = before.ends_with(b"<") || before.ends_with(b"key=\"") || before.ends_with(b"name=\"");
    let is_argument = matches!(before, [.., b'(', b'"' | b'\'']) && end > name.end;
    let is_cjk = label >= "\u{3000}".as_bytes();
    let is_being_set = || shape!(r"(?i)(?:set|changed?) (?:\S+ ){0,3}$").is_match(behind(text, name.start, 40));
    let links = [
        (Link::Element, is_tag, shape!(r"^>\s*(?:<value>\s*)?")),
        (Link::Element, true, shape!(r"^</key>\s*<string>")),
        (Link::Operand, true, shape!(r"^[ \t]*(?:[=!]==?|\|\||\?\?|::)")),
        // Nothing is assigned in `PASSWORD= command`.
        (Link::Operand, is_upper(label), shape!("^= ")),
        (Link::Operand, is_argument, shape!("^,")),
        (Link::Operand, label.windows(3).any(|part| part == b"set"), shape!(r"^\(")),
        (Link::Tight, before.ends_with(b"${") && !rest.starts_with(b":?"), shape!("^:-?")),
        // With or without a type, as in `password: &str = `.
        (Link::Equals, true, shape!(r"^(?:[ \t]*(?:=>|[:?]=|<- |:[\w &'<>\[\]?|]* = |string =)|[ \t]+=|=[ \t])")),
        (Link::Tight, true, shape!("^=")),
        // Perhaps in bold, or with a YAML anchor.
        (Link::Colon, true, shape!(r"^[ \t]*(?::(?:\*\* | &[\w-]+ )?|(?:是|为)?：|(?:是|为):|＝)")),
        // The next cell of a table.
        (Link::Verb, before.ends_with(b"| "), shape!(r"^ *\| ")),
        (Link::Verb, true, shape!(r"^ +(?:(?:for|of) (?:\S+ ){0,3}?(?:is:? |was |\S+: )|is:? |was )")),
        (Link::Verb, rest.starts_with(b" to ") && is_being_set(), shape!("^ to ")),
        (Link::Verb, is_cjk, shape!("^ *(?:就?是|為|は|(?:设|设置|改)?(?:为|成))?")),
        (Link::Space, true, shape!(r"^[ \t]")),
    ];
    let mut possible = links.into_iter().filter(|(_, applies, _)| *applies);
    let (link, at) = possible.find_map(|(link, _, shape)| Some((link, end + shape.find(rest)?.end())))?;
    (!text[..at].ends_with(b"::")).then(|| (link, at + leading(ahead(text, at, 40), is_blank)))
}

/// Where the value at `at` really begins: after what leaves it a literal, or on the line that a formatter moved it to.
fn value_start(text: &[u8], link: Link, at: usize) -> usize {
    let wrapper =
        shape!(r"^(?:SecretStr\(|String::from\(|Secret::new\(|\[\]byte\(|Some\(|!!str |<!\[CDATA\[|\xe3\x80\x80)");
    let below = at + leading(ahead(text, at, 80), |byte| byte.is_ascii_whitespace());
    // A key on the next line is followed by its own value.
    let stands_alone = |string: Range<usize>| text.get(string.end + 1).is_none_or(|next| b",;\r\n".contains(next));
    if below > at && matches!(link, Link::Equals | Link::Colon) && quoted(text, below).is_some_and(stands_alone) {
        return below;
    }
    at + wrapper.find(&text[at..]).map_or(0, |wrapper| wrapper.end())
}

/// The unquoted value at `at` and the place that it stands in, unless it is plainly code.
fn bare(text: &[u8], name: &Range<usize>, link: Link, at: usize) -> Option<(Range<usize>, Place)> {
    let (label, before) = (&text[name.clone()], behind(text, name.start, 80));
    let before = &before[before.len() - trailing(before, |byte| byte != b'\n')..];
    let in_query = link == Link::Tight && matches!(before.last(), Some(b'?' | b'&'));
    let in_list = link == Link::Tight && before.trim_ascii_end().ends_with(b";");
    let is_part = |byte: u8| match byte {
        b'&' => !in_query,
        b';' => !in_list,
        b'<' | b']' => link != Link::Element,
        b'\'' => matches!(link, Link::Tight | Link::Colon) && !before.contains(&b'\''),
        // Accented and Cyrillic letters belong to a word, while Chinese text starts without a space.
        0x80..=0xbf | 0xc3..=0xd4 => true,
        _ => byte.is_ascii_graphic() && !is_quote(byte) && byte != b'\\',
    };
    // A string may have been cut short before its closing quote.
    let at = at + leading(ahead(text, at, 1), |byte| byte == b'"' && link != Link::Space);
    let run = &text[at..at + leading(ahead(text, at, JUDGED_BYTES), is_part)];
    let value = &run[..value_len(run)];
    let after = ahead(text, at + value.len(), 80);
    let ends_line = shape!(r"^(?:`|[ \t]*(?:$|[\r\n#]|\\n))").is_match(after);
    let starts_line = before.iter().all(|&byte| is_blank(byte) || byte == b'-');
    let is_declared =
        || shape!(r"\b(?:let|va[rl]|const|pub|mut|private|public|readonly|static|case|else) $").is_match(before);
    let in_sentence = matches!(before, [.., b'a'..=b'z' | b'A'..=b'Z', b' ']) && !is_declared();
    let is_note = in_sentence || !label.is_ascii();
    let is_directive = label.starts_with(b"-")
        || ends_line && (before == b"ENV " || starts_line && matches!(label, b"requirepass" | b"masterauth"));
    let is_property = starts_line && ends_line && (before.is_empty() || label.contains(&b'.'));
    let is_variable = || value.contains(&b'_') && value::has_vocabulary(value);
    let follows_user =
        || shape!(r"(?i)\b(?:user|username|login|in as) [\w.@-]{3,}(?:,| and| with|) $").is_match(before);
    let is_caption =
        || label.contains(&b'_') && !is_upper(label) && !value::is_made_up(value) && after.starts_with(b" ");
    let passphrase = || captured(shape!(r"^((?:[A-Za-z]+ ){3,}[A-Za-z]+)(?:[\r\n]|$)"), text, at..at + 120);
    let place = match link {
        Link::Element if matches!(after.trim_ascii_start(), [b'<', b'/', ..] | [b']', b']', ..]) => Place::Data,
        Link::Tight if is_upper(label) || is_directive || in_query || in_list => Place::Certain,
        Link::Tight if in_sentence || is_property => Place::Data,
        Link::Equals if before.is_empty() && ends_line && !is_variable() => Place::Data,
        Link::Colon if ends_line && (starts_line || is_note && value.len() > 4 && !value.ends_with(b"ed")) => {
            Place::Data
        }
        Link::Colon if starts_line && let Some(phrase) = passphrase() => return Some((phrase, Place::Data)),
        // A key of a translation file is followed by a caption.
        Link::Colon if starts_line && is_caption() => return None,
        Link::Colon if is_note || after.starts_with(b" ") && !ends_line => Place::Prose,
        Link::Space if is_directive && ends_line => Place::Data,
        // Any word may follow "password", so a plain one counts only after a flag or a user's name.
        Link::Space if !(is_directive || value::is_made_up(value) || value::is_random(value) || follows_user()) => {
            return None;
        }
        Link::Space | Link::Verb => Place::Prose,
        _ => Place::Code,
    };
    // In "password: minimum 12 characters" the sentence goes on as it would not after a value.
    let goes_on =
        || shape!(r"^ \w").is_match(after) && !shape!(r"^ (?:for|on|in|at|and|then|if|when|before) ").is_match(after);
    if place == Place::Prose && !is_directive && shape!("^[a-z-]+$").is_match(value) && goes_on() {
        return None;
    }
    let is_working_directory = !in_list && (label == b"PWD" || label == b"OLDPWD");
    (!is_working_directory && !is_expression(value, place)).then_some((at..at + value.len(), place))
}

/// How much of `run` is the value: not the punctuation after it, nor the next item of a list.
fn value_len(run: &[u8]) -> usize {
    let run = &run[..shape!("[,;&][A-Za-z_]{2,}[=:]|&quot;").find(run).map_or(run.len(), |item| item.start())];
    let is_unopened = |byte| [b"()", b"[]", b"{}"].iter().any(|pair| byte == pair[1] && !run.contains(&pair[0]));
    let len = run.len() - trailing(run, |byte| b",;:'".contains(&byte) || is_unopened(byte));
    len - usize::from(run[..len].ends_with(b".") && !run[..len].ends_with(b".."))
}

/// A call, an index, a generic type or an operator applied to a name.
fn is_expression(value: &[u8], place: Place) -> bool {
    let sigils = leading(value, |byte| b"&*!@:-+~.#".contains(&byte));
    let rest = &value[sigils..];
    let path = &rest[..leading(rest, |byte| byte.is_ascii_alphanumeric() || b"_.:$?!->".contains(&byte))];
    let is_name = path.contains(&b'.') || path.contains(&b'_') || !value::is_made_up(path);
    match rest.get(path.len()) {
        Some(b'(' | b'[' | b'<' | b'{') => is_name || shape!(r"[()\]]$|\(\$").is_match(value),
        _ if place == Place::Certain || value::is_random(value) => false,
        Some(b'}' | b']' | b'|' | b')' | b',' | b'=') => is_name,
        Some(b'#') => path == b"this.",
        None => is_name && (sigils > 0 || path.ends_with(b"!") && value::has_vocabulary(path)),
        _ => false,
    }
}

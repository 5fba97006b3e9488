//! One line of an ignore file, matched as git matches it.
//!
//! General glob libraries differ from git in braces, named classes, escapes and letter case, and each difference either
//! hides a file or shows one that the user meant to keep out.

/// A piece of a pattern.
enum Part {
    Byte(u8),
    /// `?` or `[…]`: for each byte, whether it fits.
    OneOf(Box<[bool; 256]>),
    /// `*`: any text within one name.
    Star,
    /// `**/`: any number of whole folders.
    Folders,
    /// `**` at the end.
    Everything,
}

impl Part {
    fn takes(&self, byte: u8) -> bool {
        match self {
            Part::Byte(own) => *own == byte,
            Part::OneOf(fits) => fits[usize::from(byte)],
            Part::Star | Part::Folders | Part::Everything => false,
        }
    }

    fn is_one_byte(&self) -> bool {
        matches!(self, Part::Byte(_) | Part::OneOf(_))
    }
}

pub struct Pattern {
    /// It began with `!`, and brings back what an earlier line ignored.
    pub negated: bool,
    only_folders: bool,
    /// It has no `/` before its end, so it is compared with a name at any depth.
    only_name: bool,
    parts: Vec<Part>,
    /// How many parts at the start, and then at the end, stand for one byte each. These settle most comparisons.
    head: usize,
    tail: usize,
}

impl Pattern {
    /// `None` for a comment, a blank line, or a line that is malformed and so matches nothing.
    /// With `ignore_case`, it must be given paths in lower case.
    pub fn parse(line: &[u8], ignore_case: bool) -> Option<Pattern> {
        if line.starts_with(b"#") {
            return None;
        }
        let line = without_trailing_spaces(line.strip_suffix(b"\r").unwrap_or(line));
        let (negated, line) = line.strip_prefix(b"!").map_or((false, line), |rest| (true, rest));
        let (only_folders, line) = line.strip_suffix(b"/").map_or((false, line), |rest| (true, rest));
        let only_name = !line.contains(&b'/');
        let parts = parts_of(line.strip_prefix(b"/").unwrap_or(line), ignore_case)?;
        let head = parts.iter().take_while(|part| part.is_one_byte()).count();
        let tail = parts[head..].iter().rev().take_while(|part| part.is_one_byte()).count();
        (!parts.is_empty()).then_some(Pattern { negated, only_folders, only_name, parts, head, tail })
    }

    /// `path` is relative to the folder of the ignore file, and ends in `name`.
    pub fn matches(&self, path: &[u8], name: &[u8], is_folder: bool) -> bool {
        let text = if self.only_name { name } else { path };
        if (self.only_folders && !is_folder) || text.len() < self.head + self.tail {
            return false;
        }
        let (middle_end, text_end) = (self.parts.len() - self.tail, text.len() - self.tail);
        let fits = |parts: &[Part], text: &[u8]| parts.iter().zip(text).all(|(part, &byte)| part.takes(byte));
        fits(&self.parts[..self.head], text)
            && fits(&self.parts[middle_end..], &text[text_end..])
            && matches_whole(&self.parts[self.head..middle_end], &text[self.head..text_end])
    }
}

/// Follows every way to match at once, so that no pattern takes more than its length times that of `text`.
fn matches_whole(parts: &[Part], text: &[u8]) -> bool {
    if parts.is_empty() {
        return text.is_empty();
    }
    // Whether the parts so far can match the first so many bytes.
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    for part in parts {
        let mut has_started = reached[0];
        if part.is_one_byte() {
            reached.rotate_right(1);
            reached[0] = false;
        }
        for (at, &byte) in text.iter().enumerate() {
            let was_reached = reached[at + 1];
            reached[at + 1] = match part {
                Part::Star => was_reached || (reached[at] && byte != b'/'),
                Part::Folders => was_reached || (has_started && byte == b'/'),
                Part::Everything => was_reached || has_started,
                one => was_reached && one.takes(byte),
            };
            has_started |= was_reached;
        }
    }
    reached[text.len()]
}

fn without_trailing_spaces(line: &[u8]) -> &[u8] {
    let (mut at, mut end) = (0, 0);
    while let Some(&byte) = line.get(at) {
        at = line.len().min(at + if byte == b'\\' { 2 } else { 1 });
        if byte != b' ' {
            end = at;
        }
    }
    &line[..end]
}

fn parts_of(glob: &[u8], ignore_case: bool) -> Option<Vec<Part>> {
    let (mut parts, mut rest) = (Vec::new(), glob);
    while let Some(&byte) = rest.split_off_first() {
        let part = match byte {
            b'\\' => Part::Byte(*rest.split_off_first()?),
            b'?' => one_of(|_| true),
            b'[' => class(&mut rest, ignore_case)?,
            b'*' => {
                let more_stars = rest.iter().take_while(|&&byte| byte == b'*').count();
                let starts_name = matches!(parts.last(), None | Some(Part::Byte(b'/') | Part::Folders));
                rest = &rest[more_stars..];
                match rest {
                    [] if more_stars > 0 && starts_name => Part::Everything,
                    [b'/', after @ ..] if more_stars > 0 && starts_name => {
                        rest = after;
                        Part::Folders
                    }
                    _ => Part::Star,
                }
            }
            _ if ignore_case => Part::Byte(byte.to_ascii_lowercase()),
            _ => Part::Byte(byte),
        };
        parts.push(part);
    }
    Some(parts)
}

fn one_of(fits: impl Fn(u8) -> bool) -> Part {
    Part::OneOf(Box::new(std::array::from_fn(|byte| byte != usize::from(b'/') && fits(byte as u8))))
}

/// Reads a class from after its `[`. Where case is ignored, git folds ranges and named classes but not single letters.
fn class(rest: &mut &[u8], ignore_case: bool) -> Option<Part> {
    let negated = matches!(rest.first(), Some(b'!' | b'^'));
    *rest = &rest[usize::from(negated)..];
    let mut members = [false; 256];
    let fold = |byte: u8| usize::from(if ignore_case { byte.to_ascii_lowercase() } else { byte });
    let unescaped =
        |byte: u8, rest: &mut &[u8]| if byte == b'\\' { rest.split_off_first().copied() } else { Some(byte) };
    let (mut previous, mut is_first) = (None, true);
    loop {
        let byte = *rest.split_off_first()?;
        let up_to_bracket = rest.split(|&byte| byte == b']').next()?;
        previous = match (byte, previous, up_to_bracket) {
            (b']', ..) if !is_first => return Some(one_of(|byte| members[usize::from(byte)] != negated)),
            (b'-', Some(low), [_, ..]) => {
                let high = unescaped(*rest.split_off_first()?, rest)?;
                (low..=high).for_each(|byte| members[fold(byte)] = true);
                None
            }
            (b'[', _, [b':', name @ .., b':']) => {
                let is_member = named_class(name)?;
                (0..=u8::MAX).filter(is_member).for_each(|byte| members[fold(byte)] = true);
                *rest = rest.get(up_to_bracket.len() + 1..)?;
                None
            }
            _ => {
                let single = unescaped(byte, rest)?;
                members[usize::from(single)] = true;
                Some(single)
            }
        };
        is_first = false;
    }
}

fn named_class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| b" \t".contains(byte),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| byte.is_ascii_graphic() || *byte == b' ',
        b"punct" => u8::is_ascii_punctuation,
        b"space" => u8::is_ascii_whitespace,
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}

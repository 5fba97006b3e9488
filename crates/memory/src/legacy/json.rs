//! JSON as hands and crashes leave it, which `serde_json` refuses whole.
//!
//! Comments, trailing commas, raw line breaks and stray backslashes are read as meant. So is half a surrogate pair,
//! which the old plugin writes when it cuts a title inside an emoji.

use serde_json::{Map, Number, Value};

const MAX_DEPTH: usize = 64;
/// Text is read again for each broken object around it, and no store nests this many.
const MAX_REREADS: usize = 12;

/// The value of `text`, or the byte offset at which it stops making sense.
pub fn parse(text: &str) -> Result<Value, usize> {
    let mut parser = Parser { text, at: 0 };
    parser.value(0).filter(|_| parser.peek().is_none()).ok_or(parser.at)
}

/// An object found in damaged text.
pub struct Fragment {
    /// Of a broken object, the members before the break.
    pub members: Map<String, Value>,
    pub is_whole: bool,
    /// Whether it is the value of a member, and so no element of a list.
    pub is_member: bool,
}

/// The outermost whole objects of `text`, and the broken ones around them, in order.
pub fn fragments(text: &str) -> Vec<Fragment> {
    let mut found = Vec::new();
    let mut from = 0;
    let mut budget = text.len() * MAX_REREADS;
    while let Some(start) = text[from..].find('{').map(|offset| from + offset) {
        let mut parser = Parser { text, at: start };
        let mut members = Map::new();
        let is_whole = parser.members(&mut members, &mut from, 0).is_some();
        if !members.is_empty() {
            found.push(Fragment { members, is_whole, is_member: text[..start].trim_end().ends_with(':') });
        }
        let Some(left) = budget.checked_sub(parser.at - start) else { break };
        budget = left;
    }
    found
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next byte that is neither white space nor comment.
    fn peek(&mut self) -> Option<u8> {
        loop {
            let rest = self.rest().trim_start();
            self.at = self.text.len() - rest.len();
            let end = match rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                bytes => return bytes.first().copied(),
            };
            self.at += rest.find(end).map_or(rest.len(), |offset| offset + end.len());
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// Passes the comma after an element, for which a line break may stand.
    fn separator(&mut self, close: u8) -> Option<()> {
        let from = self.at;
        (self.eat(b',') || self.peek() == Some(close) || self.text[from..self.at].contains('\n')).then_some(())
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        match self.peek().filter(|_| depth < MAX_DEPTH)? {
            b'"' => self.string().map(Value::String),
            b'{' => {
                let mut members = Map::new();
                self.members(&mut members, &mut 0, depth)?;
                Some(Value::Object(members))
            }
            b'[' => {
                self.at += 1;
                let mut elements = Vec::new();
                while !self.eat(b']') {
                    elements.push(self.value(depth + 1)?);
                    self.separator(b']')?;
                }
                Some(Value::Array(elements))
            }
            _ => self.word(),
        }
    }

    /// Reads the object that opens here, keeping `read_to` at the end of what `members` holds.
    fn members(&mut self, members: &mut Map<String, Value>, read_to: &mut usize, depth: usize) -> Option<()> {
        self.at += 1;
        *read_to = self.at;
        while !self.eat(b'}') {
            let name = self.string()?;
            // A second id means that a lost stretch has joined two items.
            if !self.eat(b':') || (name == "id" && members.contains_key("id")) {
                return None;
            }
            let value = self.value(depth + 1)?;
            // A word straight after a quote means that the quote opened a string, and this one lost its end.
            if value.is_string() && self.rest().starts_with(char::is_alphanumeric) {
                return None;
            }
            members.insert(name, value);
            *read_to = self.at;
            self.separator(b'}')?;
        }
        *read_to = self.at;
        Some(())
    }

    fn word(&mut self) -> Option<Value> {
        let rest = self.rest();
        let word = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c)).next()?;
        self.at += word.len();
        Some(match word {
            // Python writes the last three for a number that JSON cannot hold, where JavaScript writes `null`.
            "null" | "NaN" | "Infinity" | "-Infinity" => Value::Null,
            "true" => true.into(),
            "false" => false.into(),
            _ => match (word.parse::<u64>(), word.parse::<i64>()) {
                (Ok(number), _) => number.into(),
                (_, Ok(number)) => number.into(),
                _ => Number::from_f64(word.parse().ok()?)?.into(),
            },
        })
    }

    fn string(&mut self) -> Option<String> {
        self.eat(b'"').then_some(())?;
        let mut string = String::new();
        loop {
            let rest = self.rest();
            let plain = rest.find(|c| matches!(c, '"' | '\\') || (c < ' ' && !matches!(c, '\n' | '\r' | '\t')));
            let plain = &rest[..plain.unwrap_or(rest.len())];
            string.push_str(plain);
            self.at += plain.len();
            match self.rest().bytes().next()? {
                b'\\' => self.escape(&mut string),
                b'"' => break,
                _ => return None,
            }
        }
        self.at += 1;
        Some(string)
    }

    fn escape(&mut self, string: &mut String) {
        let units = std::iter::from_fn(|| {
            let digits = self.rest().strip_prefix("\\u")?.get(..4)?;
            u16::from_str_radix(digits, 16).ok().inspect(|_| self.at += 6)
        });
        let len = string.len();
        string.extend(char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)));
        if string.len() == len {
            let (meant, len) = match self.rest().as_bytes().get(1) {
                Some(b'n') => ('\n', 2),
                Some(b'r') => ('\r', 2),
                Some(b't') => ('\t', 2),
                Some(b'b') => ('\u{8}', 2),
                Some(b'f') => ('\u{c}', 2),
                Some(&byte @ (b'"' | b'\\' | b'/')) => (byte.into(), 2),
                _ => ('\\', 1),
            };
            string.push(meant);
            self.at += len;
        }
    }
}

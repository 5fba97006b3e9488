//! The strings and comments of the languages that are read by patterns.

use memchr::memmem;

use super::language::Language::*;
use super::lexical::{Scanner, Token, first_word, indentation, is_word, line_end};

impl Scanner<'_> {
    /// The end of the string, comment or quoted name that starts at `at`, if one does.
    pub(super) fn quoted_at(&mut self, at: usize) -> Option<(Token, usize)> {
        if self.language == Scala && self.text[at] == b'`' {
            // A name such as `text/*` opens no comment.
            return Some((Token::Code, self.single_line(at)));
        }
        let comment = self.comment_end(at).map(|end| (Token::Comment, end));
        comment.or_else(|| self.string_end(at).map(|end| (Token::String, end)))
    }

    fn comment_end(&mut self, at: usize) -> Option<usize> {
        let text = self.text;
        let starts_line = matches!(text[..at].last(), None | Some(b'\n'));
        let is_symbol = |byte: &u8| b"!#$%&*+./<=>?@\\^|~:".contains(byte);
        match (self.language, &text[at..]) {
            (Scala | Dart, [b'/', b'*', ..]) => Some(self.nested(at, b"/*", b"*/")),
            (Sql | Protobuf, [b'/', b'*', ..]) => Some(self.through(at + 2, b"*/")),
            (Haskell, [b'{', b'-', ..]) => Some(self.nested(at, b"{-", b"-}")),
            (Lua, [b'-', b'-', ..]) => self.long_bracket(at + 2).or_else(|| Some(line_end(text, at))),
            // `-->` and `<--` are operators.
            (Haskell, [b'-', b'-', after @ ..])
                if after.first().is_some_and(is_symbol) || text[..at].last().is_some_and(is_symbol) =>
            {
                None
            }
            // The C preprocessor's lines, MySQL's comments and `#!`.
            (Haskell | Sql | Lua, [b'#', ..]) if starts_line => Some(line_end(text, at)),
            (Scala | Dart | Zig | Protobuf, [b'/', b'/', ..])
            | (Haskell | Sql, [b'-', b'-', ..])
            | (Elixir, [b'#', ..]) => Some(line_end(text, at)),
            _ => None,
        }
    }

    fn string_end(&mut self, at: usize) -> Option<usize> {
        let (text, rest) = (self.text, &self.text[at..]);
        let after_word = text[..at].last().is_some_and(|byte| is_word(*byte));
        let quote = if rest.starts_with(b"\"\"\"") || rest.starts_with(b"'''") { &rest[..3] } else { &rest[..1] };
        match (self.language, rest) {
            (Scala, [b'"', b'"', b'"', ..]) => {
                let end = self.through(at + 3, quote);
                Some(end + text[end..].iter().take_while(|&&byte| byte == b'"').count())
            }
            (Scala, [b'"', ..]) if after_word => Some(self.interpolating(at + 1, quote, b"${")),
            (Dart, [b'"' | b'\'', ..]) if after_word => Some(self.through(at + quote.len(), quote)),
            (Dart, [b'"' | b'\'', ..]) => Some(self.interpolating(at + quote.len(), quote, b"${")),
            (Elixir, [b'"' | b'\'', ..]) => Some(self.interpolating(at + quote.len(), quote, b"#{")),
            (Elixir, [b'?', b'\\', _, ..]) if !after_word => Some(at + 3),
            (Elixir, [b'?', byte, ..]) if !after_word && byte.is_ascii_punctuation() => Some(at + 2),
            (Elixir, [b'~', letter, ..]) if letter.is_ascii_alphabetic() => self.sigil(at),
            (Lua, [b'[', ..]) => self.long_bracket(at),
            (Zig, [b'\\', b'\\', ..]) => Some(line_end(text, at)),
            (Haskell, [b'[', ..]) => self.quasi_quote(at),
            // Any other apostrophe is a part of a name.
            (Scala | Haskell, [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..]) if !after_word => Some(self.single_line(at)),
            (Sql, [b'\'', ..]) => Some(self.sql_string(at)),
            (Sql, [b'$', after @ ..]) if !after_word => self.dollar_quote(at, first_word(after).len()),
            (Lua | Zig | Protobuf, [b'"' | b'\'', ..]) | (Scala | Haskell, [b'"', ..]) => Some(self.single_line(at)),
            _ => None,
        }
    }

    fn nested(&mut self, start: usize, open: &[u8], close: &[u8]) -> usize {
        let text = self.text;
        let end = self.search(|| {
            let (mut at, mut depth) = (start + open.len(), 1);
            while depth > 0 {
                let closing = at + memmem::find(&text[at..], close)?;
                depth += memmem::find_iter(&text[at..closing], open).count();
                (at, depth) = (closing + close.len(), depth - 1);
            }
            Some(at)
        });
        end.unwrap_or_else(|| line_end(text, start))
    }

    /// A string whose contents begin at `from`, and in which `opener` begins code that may hold quotes of its own.
    fn interpolating(&mut self, from: usize, quote: &[u8], opener: &[u8]) -> usize {
        let (text, spans_lines) = (self.text, quote.len() == 3 || self.language == Elixir);
        let end = self.search(|| {
            let (mut at, mut depth) = (from, 0_usize);
            loop {
                match text.get(at..)? {
                    [] => return None,
                    [b'\\', ..] => at += 1,
                    [b'{', ..] if depth > 0 || text[from..=at].ends_with(opener) => depth += 1,
                    [b'}', ..] => depth = depth.saturating_sub(1),
                    [b'\n', ..] if depth == 0 && !spans_lines => return Some(at),
                    rest if depth == 0 && rest.starts_with(quote) => return Some(at + quote.len()),
                    _ => {}
                }
                at += 1;
            }
        });
        end.unwrap_or_else(|| line_end(text, from))
    }

    /// Elixir's `~r/…/`, `~w(…)` or `~S"""…"""`. Only those with a small letter hold code.
    fn sigil(&mut self, start: usize) -> Option<usize> {
        let name = first_word(&self.text[start + 1..]);
        let at = start + 1 + name.len();
        let quote: &[u8] = match &self.text[at..] {
            [b'(', ..] => b")",
            [b'[', ..] => b"]",
            [b'{', ..] => b"}",
            [b'<', ..] => b">",
            rest @ ([b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => &rest[..3],
            rest @ [b'"' | b'\'' | b'/' | b'|', ..] => &rest[..1],
            _ => return None,
        };
        let opener: &[u8] = if name[0].is_ascii_lowercase() { b"#{" } else { quote };
        Some(self.interpolating(at + quote.len(), quote, opener))
    }

    /// Lua's `[[…]]` or `[==[…]==]`.
    fn long_bracket(&mut self, at: usize) -> Option<usize> {
        let rest = self.text[at..].strip_prefix(b"[")?;
        let level = rest.iter().take_while(|&&byte| byte == b'=').count();
        (rest.get(level) == Some(&b'[')).then(|| self.through(at + level + 2, &[b"]", &rest[..level], b"]"].concat()))
    }

    /// Haskell's `[sql|…|]`. With a single letter it is far more often a list such as `[x|x<-xs]`, or holds code.
    fn quasi_quote(&mut self, at: usize) -> Option<usize> {
        let (text, name) = (self.text, first_word(&self.text[at + 1..]));
        if (name.len() < 2 && name != b"r" && name != b"i") || text.get(at + 1 + name.len()) != Some(&b'|') {
            return None;
        }
        self.search(|| memmem::find(&text[at..], b"|]").map(|length| at + length + 2))
    }

    /// Only some dialects escape with a backslash, so `\'` ends a string where a value could end.
    fn sql_string(&mut self, start: usize) -> usize {
        let text = self.text;
        let end = self.search(|| {
            let mut at = start + 1;
            loop {
                match text.get(at..)? {
                    [] => return None,
                    [b'\\', b'\'', after @ ..] if b",);\n".contains(after.get(indentation(after))?) => {
                        return Some(at + 2);
                    }
                    [b'\\', ..] => at += 2,
                    [b'\'', ..] => return Some(at + 1),
                    _ => at += 1,
                }
            }
        });
        end.unwrap_or_else(|| line_end(text, start))
    }

    /// PostgreSQL's `$body$…$body$`. MySQL scripts use `$$` to end statements instead.
    fn dollar_quote(&mut self, at: usize, tag_length: usize) -> Option<usize> {
        let text = self.text;
        let tag = text.get(at..at + tag_length + 2).filter(|tag| tag.ends_with(b"$"))?;
        let before = text[..at].trim_ascii_end().rsplit(|byte| !is_word(*byte)).next()?;
        let opens = tag_length > 0 || before.eq_ignore_ascii_case(b"as") || before.eq_ignore_ascii_case(b"do");
        opens.then(|| self.through(at + tag.len(), tag))
    }
}

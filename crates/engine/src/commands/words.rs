//! Reads a typed command from the left. Its last argument is taken as it stands, spaces and all.

use std::str::FromStr;

use anyhow::{Result, anyhow};
use throughline_base::text::terms::fold;

use super::Usage;

pub struct Words<'a> {
    rest: &'a str,
}

impl<'a> Words<'a> {
    pub fn new(input: &'a str) -> Words<'a> {
        Words { rest: input.trim() }
    }

    pub fn next(&mut self) -> Option<&'a str> {
        let (word, rest) = self.rest.split_once(char::is_whitespace).unwrap_or((self.rest, ""));
        self.rest = rest.trim_start();
        Some(word).filter(|word| !word.is_empty())
    }

    /// The next word however it was typed: in any case, or full-width.
    pub fn keyword(&mut self) -> Option<String> {
        self.next().map(|word| fold(word).to_lowercase())
    }

    pub fn expect(&mut self, what: &str) -> Result<&'a str> {
        self.next().ok_or_else(|| missing(what))
    }

    /// The next word if it reads as a `T`; otherwise it is left.
    pub fn take<T: FromStr>(&mut self) -> Option<T> {
        let mut ahead = Words { rest: self.rest };
        let value = ahead.keyword()?.parse().ok()?;
        *self = ahead;
        Some(value)
    }

    pub fn take_word(&mut self, word: &str) -> bool {
        let mut ahead = Words { rest: self.rest };
        let found = ahead.keyword().is_some_and(|next| next == word);
        if found {
            *self = ahead;
        }
        found
    }

    /// All that is left, unquoted if it is a JSON string.
    pub fn text(&mut self, what: &str) -> Result<String> {
        let rest = std::mem::take(&mut self.rest);
        let text = serde_json::from_str(rest).unwrap_or_else(|_| rest.to_owned());
        if text.trim().is_empty() { Err(missing(what)) } else { Ok(text) }
    }

    /// Fails if anything is left, so that a mistyped command does not do something else.
    pub fn end(&self) -> Result<()> {
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(anyhow!(Usage(format!("`{}` was not expected; try `help`.", self.rest))))
        }
    }

    /// An id that ends the command.
    pub fn last(&mut self, what: &str) -> Result<&'a str> {
        let word = self.expect(what)?;
        self.end().map(|()| word)
    }
}

pub fn missing(what: &str) -> anyhow::Error {
    anyhow!(Usage(format!("Give {what}; try `help`.")))
}

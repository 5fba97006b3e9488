//! The words of a command, which its verb reads from the left.
//!
//! A slash command is one line of text, and is split here. On the command line the shell has done the splitting and clap
//! has taken out the options, so those arguments are used as they are.

use std::collections::VecDeque;
use std::str::FromStr;

use anyhow::{Result, anyhow};
use throughline_base::message;
use throughline_base::message::{Message, Usage};
use throughline_base::text::terms::fold;

pub struct Words<'a> {
    words: VecDeque<Word<'a>>,
    /// The options that clap has parsed and the verb has not yet asked for. A flag's value is empty.
    options: Vec<(&'static str, &'a str)>,
}

struct Word<'a> {
    text: &'a str,
    /// In a slash command, the line from this word to its end.
    rest_of_line: Option<&'a str>,
}

impl<'a> Words<'a> {
    /// What follows the name of a slash command.
    pub fn of_line(line: &'a str) -> Words<'a> {
        let mut words = VecDeque::new();
        let mut rest = line.trim();
        while !rest.is_empty() {
            let (text, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            words.push_back(Word { text, rest_of_line: Some(rest) });
            rest = after.trim_start();
        }
        Words { words, options: Vec::new() }
    }

    /// The command line's arguments, without its options.
    pub fn of_arguments(arguments: &'a [String]) -> Words<'a> {
        let words = arguments.iter().map(|text| Word { text, rest_of_line: None }).collect();
        Words { words, options: Vec::new() }
    }

    pub fn with_flag(self, name: &'static str, is_set: bool) -> Words<'a> {
        self.with_value(name, is_set.then_some(""))
    }

    pub fn with_value(mut self, name: &'static str, value: Option<&'a str>) -> Words<'a> {
        if let Some(value) = value {
            self.options.push((name, value));
        }
        self
    }

    /// The value of an option that only the command line has.
    pub(super) fn parsed_option(&mut self, name: &str) -> Option<&'a str> {
        let at = self.options.iter().position(|(given, _)| *given == name)?;
        Some(self.options.remove(at).1)
    }

    /// Whether a flag such as `--all` was given. It may stand anywhere, so a verb that ends in free text cannot have one.
    pub(super) fn flag(&mut self, name: &str) -> bool {
        self.parsed_option(name).is_some() || self.remove(name).is_some()
    }

    /// The value of an option such as `--since 3d`, which may stand anywhere, like a flag.
    pub fn value(&mut self, name: &str) -> Result<Option<&'a str>> {
        if let Some(value) = self.parsed_option(name) {
            return Ok(Some(value));
        }
        let Some(at) = self.remove(name) else { return Ok(None) };
        match self.words.remove(at) {
            Some(value) => Ok(Some(value.text)),
            None => Err(missing(message!("a value after `{name}`", name))),
        }
    }

    /// Takes out the first `keyword`, and says where it stood.
    fn remove(&mut self, keyword: &str) -> Option<usize> {
        let at = self.words.iter().position(|word| as_keyword(word.text) == keyword)?;
        self.words.remove(at);
        Some(at)
    }

    pub(super) fn next(&mut self) -> Option<&'a str> {
        self.words.pop_front().map(|word| word.text)
    }

    /// The next word however it was typed: in any case, or full-width.
    pub(super) fn keyword(&mut self) -> Option<String> {
        self.next().map(as_keyword)
    }

    pub(super) fn expect(&mut self, what: Message) -> Result<&'a str> {
        self.next().ok_or_else(|| missing(what))
    }

    /// The next word if it reads as a `T`; otherwise it is left.
    pub(super) fn take<T: FromStr>(&mut self) -> Option<T> {
        let value = as_keyword(self.words.front()?.text).parse().ok()?;
        self.words.pop_front();
        Some(value)
    }

    pub(super) fn take_word(&mut self, keyword: &str) -> bool {
        let found = self.words.front().is_some_and(|word| as_keyword(word.text) == keyword);
        if found {
            self.words.pop_front();
        }
        found
    }

    /// All that is left, as the text that ends the command.
    pub(super) fn text(&mut self, what: Message) -> Result<String> {
        let text = self.take_rest();
        self.end()?;
        if text.trim().is_empty() { Err(missing(what)) } else { Ok(text) }
    }

    fn take_rest(&mut self) -> String {
        let words = std::mem::take(&mut self.words);
        match words.front().and_then(|word| word.rest_of_line) {
            // No shell has removed the quotes of a slash command, so a JSON string stands for its contents.
            Some(rest) => serde_json::from_str(rest).unwrap_or_else(|_| rest.to_owned()),
            None => words.iter().map(|word| word.text).collect::<Vec<_>>().join(" "),
        }
    }

    /// Fails if anything is left, so that a mistyped command does not do something else.
    pub(super) fn end(&self) -> Result<()> {
        let mut left: Vec<&str> = self.options.iter().map(|(name, _)| *name).collect();
        left.extend(self.words.iter().map(|word| word.text));
        if left.is_empty() {
            return Ok(());
        }
        Err(anyhow!(Usage(message!("`{words}` was not expected; try `help`.", words = left.join(" ")))))
    }

    /// An id that ends the command.
    pub(super) fn last(&mut self, what: Message) -> Result<&'a str> {
        let word = self.expect(what)?;
        self.end()?;
        Ok(word)
    }
}

fn as_keyword(word: &str) -> String {
    fold(word).to_lowercase()
}

pub fn missing(what: Message) -> anyhow::Error {
    anyhow!(Usage(message!("Give {what}; try `help`.", what)))
}

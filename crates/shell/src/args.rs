//! Tells a command's options from its operands.

use crate::word_list::listed;

#[derive(Debug, Default)]
pub struct Args<'a> {
    /// Names without their dashes, and values. `-rf` gives `rf`, `r` and `f`, since programs differ on which it means.
    pub options: Vec<(&'a str, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands stand before `--`, if there is one.
    pub separator: Option<usize>,
}

impl<'a> Args<'a> {
    /// `valued` lists the options that take a value, with spaces between them.
    pub fn parse(words: &'a [String], valued: &str) -> Self {
        let mut args = Args::default();
        let mut rest = words;
        while let Some((word, after)) = rest.split_first() {
            if word == "--" && args.separator.is_none() {
                args.separator = Some(args.operands.len());
                rest = after;
            } else if is_option(word) && args.separator.is_none() {
                rest = args.option(word, after, valued);
            } else {
                args.operands.push(word);
                rest = after;
            }
        }
        args
    }

    /// Takes the options at the start of `words`, and returns what follows them.
    pub fn take_leading(&mut self, mut words: &'a [String], valued: &str) -> &'a [String] {
        while let Some((word, after)) = words.split_first().filter(|(word, _)| is_option(word)) {
            if word == "--" {
                return after;
            }
            words = self.option(word, after, valued);
        }
        words
    }

    fn option(&mut self, word: &'a str, after: &'a [String], valued: &str) -> &'a [String] {
        let name = word.trim_start_matches('-');
        let next = after.first().map(String::as_str);
        let after_next = after.get(1..).unwrap_or_default();
        if listed(valued, word) {
            self.options.push((name, next));
            return after_next;
        }
        let (whole, value) = name.split_once('=').map_or((name, None), |(name, value)| (name, Some(value)));
        self.options.push((whole, value));
        if word.starts_with("--") || name.len() == 1 || (value.is_some() && listed(valued, &format!("-{whole}"))) {
            return after;
        }
        for at in 0..name.bytes().take(16).take_while(u8::is_ascii_alphanumeric).count() {
            let (letter, attached) = (&name[at..=at], &name[at + 1..]);
            if !valued.split_ascii_whitespace().any(|option| option.strip_prefix('-') == Some(letter)) {
                self.options.push((letter, None));
            } else if attached.is_empty() {
                self.options.push((letter, next));
                return after_next;
            } else {
                self.options.push((letter, Some(attached.trim_start_matches('='))));
                break;
            }
        }
        after
    }

    /// Whether any of `names` is given and not switched off. They are written with spaces or `|` between them.
    pub fn has(&self, names: &str) -> bool {
        self.named(names).any(|value| !matches!(value, Some("false" | "none")))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.named(names).flatten()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    fn named(&self, names: &str) -> impl Iterator<Item = Option<&'a str>> {
        let is_wanted = move |name: &str| names.split([' ', '|']).any(|wanted| wanted.trim_start_matches('-') == name);
        self.options.iter().filter(move |(name, _)| !name.is_empty() && is_wanted(name)).map(|(_, value)| *value)
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

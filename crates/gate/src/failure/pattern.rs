//! Finds an error in output by its words, whatever paths, numbers and ids stand among them.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::message::phrase;
use throughline_base::text::pattern;
use throughline_base::text::terms::{fold, is_cjk};
use throughline_shell::listed;

/// Words that any failure may print.
const COMMON: &str = "a an the with in at on line error errors err fail failed failure fatal exception warning exit \
    exited code status command http npm bash sh 错 误 失 败 异 常";
const EXTENSIONS: &str = "js mjs cjs jsx ts mts tsx vue py pyi rs go java kt swift c h cc cpp hpp cs rb php sh ps1 json \
    yml yaml toml xml ini cfg conf txt md csv log lock sql html css db tmp pid sock zip gz";
/// How far apart, in bytes of words, the pieces on either side of a `*` may stand.
const MAX_GAP: usize = 300;

/// A text as its lower-case words, each between two spaces.
#[derive(Debug, Default, PartialEq)]
struct Words {
    text: String,
    /// The spaces at which a value was left out or a line ended, in order.
    breaks: Vec<usize>,
}

impl Words {
    fn without_values(text: &str) -> Words {
        static UUID: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
        let mut words = Words { text: " ".into(), breaks: Vec::new() };
        for line in UUID.replace_all(&fold(text), "0").lines() {
            let is_border = |c: char| c.is_whitespace() || "'\"`‘’“”「」()[]{}<>,;=。、".contains(c);
            line.split(is_border).for_each(|chunk| words.add_chunk(chunk));
            words.add_break();
        }
        words
    }

    fn with_values(text: &str) -> Words {
        let mut words = Words { text: " ".into(), breaks: Vec::new() };
        runs(&fold(text)).for_each(|run| words.add(run));
        words
    }

    fn add_chunk(&mut self, chunk: &str) {
        // Chinese prose runs straight into the path that it speaks of.
        let lead = &chunk[..chunk.find(['/', '\\']).unwrap_or(chunk.len())];
        let (prose, rest) = chunk.split_at(lead.trim_end_matches(|c| !is_cjk(c)).len());
        let is_value = is_place(rest) || is_generated_name(rest);
        for run in runs(if is_value { prose } else { chunk }) {
            match fixed_part(run) {
                Some(word) => self.add(word),
                None => self.add_break(),
            }
        }
        if is_value {
            self.add_break();
        }
    }

    fn add(&mut self, word: &str) {
        self.text.extend(word.chars().flat_map(char::to_lowercase).chain([' ']));
    }

    fn add_break(&mut self) {
        self.breaks.push(self.text.len() - 1);
    }

    fn telling(&self) -> impl Iterator<Item = &str> {
        self.text.split_whitespace().filter(|word| !listed(COMMON, word))
    }
}

/// Runs of letters and digits. Each Chinese character is one.
fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let first = text.chars().next()?;
        let end =
            if is_cjk(first) { Some(first.len_utf8()) } else { text.find(|c: char| !c.is_alphanumeric() || is_cjk(c)) };
        let run;
        (run, text) = text.split_at(end.unwrap_or(text.len()));
        Some(run)
    })
}

/// A path, a file name, a URL, or a host with its port.
fn is_place(chunk: &str) -> bool {
    let chunk = chunk.trim_matches([':', '.']);
    let (name, after) = chunk.split_once(':').unwrap_or((chunk, ""));
    let is_scoped_package = chunk.starts_with('@') && chunk.matches('/').count() == 1;
    (chunk.contains(['/', '\\']) && !is_scoped_package)
        || name.rsplit_once('.').is_some_and(|(_, extension)| listed(EXTENSIONS, &extension.to_ascii_lowercase()))
        || (after.parse::<u16>().is_ok() && (name == "localhost" || name.contains('.')))
}

/// A name with a number or an id among its parts, such as `req_8fK2` or a pod's `web-7d9f8b6c5-xkqzp`.
fn is_generated_name(chunk: &str) -> bool {
    let is_name = chunk.trim_matches([':', '.']).chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    is_name && runs(chunk).any(|run| fixed_part(run).is_none())
}

/// `None` for a number or an id. An error code such as `TS2304` is kept whole, and `worker3` is `worker`.
fn fixed_part(run: &str) -> Option<&str> {
    let letters = run.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = run.len() - letters.len();
    let is_hex = run.bytes().all(|byte| byte.is_ascii_hexdigit());
    match letters.len() {
        _ if letters.contains(|c: char| c.is_ascii_digit()) => None,
        _ if digits == 0 => Some(run).filter(|_| !is_hex || run.len() < 8),
        1..=5 if (3..=5).contains(&digits) && letters.bytes().all(|byte| byte.is_ascii_uppercase()) => Some(run),
        _ => Some(letters).filter(|_| !is_hex && digits <= 3),
    }
}

/// Output, ready to be searched.
pub struct Outline<'a> {
    source: &'a str,
    words: Words,
    with_values: std::cell::OnceCell<Words>,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a str) -> Outline<'a> {
        Outline { source, words: Words::without_values(source), with_values: Default::default() }
    }

    /// With repeats. Only a literal pattern matches the words that `with_values` adds.
    pub fn words(&self, with_values: bool) -> impl Iterator<Item = &str> {
        let literal = if with_values { &self.with_values().text } else { "" };
        self.words.text.split_whitespace().chain(literal.split_whitespace())
    }

    fn with_values(&self) -> &Words {
        self.with_values.get_or_init(|| Words::with_values(self.source))
    }
}

pub struct ErrorPattern {
    pub source: String,
    /// What stands between its wildcards.
    pieces: Vec<String>,
    /// It has little but a number to go by, as `HTTP 429` has, so the number counts.
    pub is_literal: bool,
    /// So `Cannot find module './a'` matches another path, and not the name of a package.
    ends_in_value: bool,
    /// How many of its words are particular to it, not counting values.
    pub strength: usize,
}

impl ErrorPattern {
    pub fn new(source: &str) -> Result<ErrorPattern, &'static str> {
        static WILDCARD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.?\*+|\.{3}|…|<[a-z_ -]+>|\n"));
        let read = |words: fn(&str) -> Words| {
            let pieces: Vec<Words> = WILDCARD.split(source).map(words).filter(|piece| piece.text != " ").collect();
            let telling = || pieces.iter().flat_map(Words::telling);
            let (strength, bytes) = (telling().count(), telling().map(str::len).sum::<usize>());
            (pieces, strength, bytes)
        };
        let loose = read(Words::without_values);
        let (strength, is_literal) = (loose.1, loose.2 < 4);
        let (pieces, _, bytes) = if is_literal { read(Words::with_values) } else { loose };
        if bytes < 3 {
            return Err(phrase("nearly every failure says that; quote more of the message"));
        }
        // Every piece ends with its line, so a value there is a second break at the same place.
        let ends_in_value = pieces.last().is_some_and(|last| last.breaks.ends_with(&[last.text.len() - 1; 2]));
        let pieces = pieces.into_iter().map(|piece| piece.text).collect();
        Ok(ErrorPattern { source: source.into(), pieces, is_literal, ends_in_value, strength })
    }

    /// One of the [`Outline::words`] of whatever it is in.
    pub fn longest_word(&self) -> &str {
        let words = self.pieces.iter().flat_map(|piece| piece.split_whitespace());
        words.max_by_key(|word| (!listed(COMMON, word), word.len())).unwrap_or_default()
    }

    pub fn is_in(&self, output: &Outline) -> bool {
        let words = if self.is_literal { output.with_values() } else { &output.words };
        let text = words.text.as_bytes();
        // Each piece ends on the space that the next may begin with.
        let follow = |at: usize, piece: &String| {
            let window = &text[at..text.len().min(at + MAX_GAP + piece.len())];
            memchr::memmem::find(window, piece.as_bytes()).map(|gap| at + gap + piece.len() - 1)
        };
        let Some((first, rest)) = self.pieces.split_first() else { return false };
        memchr::memmem::find_iter(text, first.trim_end())
            .map(|start| start + first.len() - 1)
            .filter(|&end| text[end] == b' ')
            .filter_map(|end| rest.iter().try_fold(end, follow))
            .any(|end| !self.ends_in_value || words.breaks.binary_search(&end).is_ok())
    }
}

//! Brings the ways of writing one command to one of them: `npm i -D` is `npm install --save-dev`.
//!
//! `tables/spellings.txt` lists them. A program may have several sections.
//!
//! ```text
//! [npm pnpm]                       the programs that the lines below describe
//! install = i | add                subcommands that mean the first; `$` is the end of the operands
//! install update: --global = -g    options that mean the first, under those subcommands, or under any if none is named
//! unordered install                the operands after these subcommands may come in any order; `*` is all operands
//! ```

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::arguments::{arguments, takes_many_tasks};
use crate::command::program_name;
use crate::packages::runs_script_without_run;
use crate::word_list::listed;

/// Words further along than this do not say which command it is.
const MAX_OPERANDS: usize = 64;

/// A command's arguments, sorted out.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelling {
    pub operands: Vec<String>,
    /// Names without their dashes, and values.
    pub options: Vec<(String, Option<String>)>,
    /// From this operand on, their order means nothing.
    pub unordered_from: Option<usize>,
}

enum Line {
    Subcommand { usual: &'static str, others: &'static str },
    Option { under: &'static str, usual: &'static str, others: &'static str },
    Unordered { after: &'static str },
}

static LINES: LazyLock<FxHashMap<&'static str, Vec<Line>>> = LazyLock::new(|| {
    let mut lines: FxHashMap<&str, Vec<Line>> = FxHashMap::default();
    let mut programs = "";
    for text in include_str!("tables/spellings.txt").lines().filter(|text| !text.is_empty() && !text.starts_with('#')) {
        if let Some(names) = text.strip_prefix('[') {
            programs = names.trim_end_matches(']');
            continue;
        }
        for program in programs.split(' ') {
            lines.entry(program).or_default().push(Line::parse(text).expect("any test of spellings reads the table"));
        }
    }
    lines
});

impl Line {
    fn parse(text: &'static str) -> Option<Line> {
        if let Some(after) = text.strip_prefix("unordered ") {
            return Some(Line::Unordered { after });
        }
        let (left, others) = text.split_once(" = ")?;
        let (under, usual) = left.split_once(": ").unwrap_or(("", left));
        Some(match usual.strip_prefix('-') {
            Some(name) => Line::Option { under, usual: name.trim_start_matches('-'), others },
            None => Line::Subcommand { usual, others },
        })
    }
}

impl Spelling {
    pub fn as_typed(program: &str, words: &[String]) -> Spelling {
        let args = arguments(program, words);
        Spelling {
            operands: args.operands.iter().take(MAX_OPERANDS).map(|operand| operand.to_string()).collect(),
            options: args.options.iter().map(|(name, value)| (name.to_string(), value.map(String::from))).collect(),
            unordered_from: takes_many_tasks(program).then_some(0),
        }
    }

    pub fn usual(program: &str, words: &[String]) -> Spelling {
        // `uv run python -m pytest` is `uv run pytest`.
        let module =
            words.windows(2).take(MAX_OPERANDS).position(|it| it[1] == "-m" && program_name(&it[0]) == "python");
        let mut spelling = match module {
            Some(at) => Spelling::as_typed(program, &[&words[..at], &words[at + 2..]].concat()),
            None => Spelling::as_typed(program, words),
        };
        for line in LINES.get(program).into_iter().flatten() {
            spelling.follow(line);
        }
        match &spelling.operands[..] {
            [verb, script, ..] if verb == "run" && runs_script_without_run(program, script) => {
                spelling.operands.remove(0);
            }
            [verb, ..] if program == "git" && verb == "push" => spelling.read_refspecs(),
            [verb, ..] if program == "git" && verb == "branch" && spelling.has("delete") && spelling.has("force") => {
                spelling.options.retain(|(name, _)| !listed("delete force", name));
                spelling.options.push(("D".into(), None));
            }
            _ => {}
        }
        spelling
    }

    fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| name == option)
    }

    fn follow(&mut self, line: &Line) {
        let is_under = |subcommands: &str| self.operands.first().is_some_and(|verb| listed(subcommands, verb));
        match *line {
            Line::Subcommand { usual, others } => {
                if let Some(length) = others.split('|').find_map(|other| self.leading(other)) {
                    self.operands.splice(..length, usual.split(' ').map(String::from));
                }
            }
            Line::Option { under, usual, others } if under.is_empty() || is_under(under) => {
                for (name, _) in &mut self.options {
                    if others.split('|').any(|other| other.trim().trim_start_matches('-') == name) {
                        *name = usual.into();
                    }
                }
            }
            Line::Unordered { after: "*" } => self.unordered_from = Some(0),
            Line::Unordered { after } if is_under(after) => self.unordered_from = Some(1),
            _ => {}
        }
    }

    /// How many operands `subcommand` has, if they are the first.
    fn leading(&self, subcommand: &str) -> Option<usize> {
        let mut length = 0;
        for word in subcommand.split_whitespace() {
            match self.operands.get(length) {
                None if word == "$" => {}
                Some(operand) if operand == word => length += 1,
                _ => return None,
            }
        }
        Some(length)
    }

    /// `+a:refs/heads/b` pushes to the branch `b` by force, and `:b` deletes it.
    fn read_refspecs(&mut self) {
        for refspec in self.operands.iter_mut().skip(2) {
            if refspec.starts_with('+') {
                self.options.push(("force".into(), None));
            }
            if refspec.starts_with(':') {
                self.options.push(("delete".into(), None));
            }
            let destination = refspec.trim_start_matches('+').rsplit(':').next().unwrap_or_default();
            *refspec = destination.trim_start_matches("refs/heads/").into();
        }
    }
}

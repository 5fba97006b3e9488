//! The tables in `tables/`, which say what each program does.
//!
//! ```text
//! [kubectl oc]                   the programs that the lines below describe; `*` is a wildcard
//! values -n --namespace          options that take a value
//! dry --check                    options under which it does nothing, beyond the usual `--dry-run` and `--help`
//! rollout restart|undo -> deploy a rule; the first that matches decides
//! ```
//!
//! Left of the arrow, `|` separates choices and `*` is a wildcard:
//!
//! | | |
//! |---|---|
//! | `word` | the next operand, in lower case |
//! | `~word` | any operand |
//! | `$` | there is no further operand |
//! | `+--flag`, `+--flag=value` | the option is given |
//! | `!--flag`, `!--flag=value` | it is not |
//!
//! Right of the arrow:
//!
//! | | |
//! |---|---|
//! | an op | what the command does |
//! | `read`, `dry`, `other` | it only looks; it only pretends; it changes something that has no op |
//! | `task`, `tasks` | the last matched operand, or each remaining one, names a task that is judged by its name |
//! | `--flag`, `2`, `last` | it writes the path in that option or operand |
//! | `rest`, `download` | it writes the operands after those matched, or the files that those URLs name |
//! | `in:--flag` | those paths start from the folder that option names |

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::args::Args;
use crate::op::Op;
use crate::paths::wildcard;

const TABLES: [&str; 4] = [
    include_str!("tables/vcs.txt"),
    include_str!("tables/packages.txt"),
    include_str!("tables/services.txt"),
    include_str!("tables/files.txt"),
];

#[derive(Default)]
pub struct Program {
    pub valued: String,
    pub dry: String,
    pub rules: Vec<Rule>,
}

pub struct Rule {
    conditions: Vec<&'static str>,
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Op(Op),
    Read,
    Dry,
    Other,
    Task,
    Tasks,
    WritesOption(&'static str),
    WritesOperand(usize),
    WritesLast,
    WritesRest,
    WritesDownload,
    WritesIn(&'static str),
}

#[derive(Default)]
struct Table {
    programs: Vec<Program>,
    by_name: FxHashMap<&'static str, usize>,
    by_pattern: Vec<(&'static str, usize)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| Table::parse(&TABLES).expect("the tables are checked by a test"));

pub fn program(name: &str) -> Option<&'static Program> {
    let by_pattern = || TABLE.by_pattern.iter().find(|(pattern, _)| wildcard(pattern, name)).map(|(_, at)| at);
    TABLE.by_name.get(name).or_else(by_pattern).map(|&at| &TABLE.programs[at])
}

impl Table {
    /// Fails with the line that makes no sense.
    fn parse(sources: &[&'static str]) -> Result<Self, &'static str> {
        let mut table = Table::default();
        let lines = sources.iter().flat_map(|source| source.lines());
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(names) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
                let at = table.programs.len();
                table.programs.push(Program::default());
                for name in names.split(' ') {
                    if name.contains('*') {
                        table.by_pattern.push((name, at));
                    } else if table.by_name.insert(name, at).is_some() {
                        return Err(line);
                    }
                }
                continue;
            }
            let program = table.programs.last_mut().ok_or(line)?;
            if let Some((conditions, outcomes)) = line.split_once("->") {
                let outcomes = outcomes.split_whitespace().map(Outcome::parse).collect::<Option<_>>().ok_or(line)?;
                program.rules.push(Rule { conditions: conditions.split_whitespace().collect(), outcomes });
            } else if let Some(options) = line.strip_prefix("values") {
                program.valued.push_str(options);
            } else {
                program.dry.push_str(line.strip_prefix("dry").ok_or(line)?);
            }
        }
        Ok(table)
    }
}

impl Outcome {
    fn parse(word: &'static str) -> Option<Self> {
        Some(match word {
            "read" => Outcome::Read,
            "dry" => Outcome::Dry,
            "other" => Outcome::Other,
            "task" => Outcome::Task,
            "tasks" => Outcome::Tasks,
            "last" => Outcome::WritesLast,
            "rest" => Outcome::WritesRest,
            "download" => Outcome::WritesDownload,
            _ if word.starts_with("in:") => Outcome::WritesIn(&word[3..]),
            _ if word.starts_with('-') => Outcome::WritesOption(word),
            _ => match word.parse::<usize>() {
                Ok(number) => Outcome::WritesOperand(number.checked_sub(1)?),
                Err(_) => Outcome::Op(word.parse().ok()?),
            },
        })
    }
}

impl Program {
    pub fn has_subcommand(&self, word: &str) -> bool {
        let mut first_conditions = self.rules.iter().filter_map(|rule| rule.conditions.first());
        first_conditions.any(|choices| choices.split('|').any(|choice| choice == word))
    }
}

impl Rule {
    pub fn always_reads(&self) -> bool {
        self.conditions.is_empty() && self.outcomes == [Outcome::Read]
    }

    /// How many leading operands the rule names, if it matches.
    pub fn matches(&self, args: &Args) -> Option<usize> {
        let fits = |choices: &str, word: &str| choices.split('|').any(|choice| wildcard(choice, word));
        let operand_fits = |choices: &str, operand: &str| fits(choices, &operand.to_ascii_lowercase());
        let is_given = |option: &str| match option.split_once('=') {
            Some((names, choices)) => args.values(names).any(|value| fits(choices, value)),
            None => args.has(option),
        };
        let mut matched = 0;
        for condition in &self.conditions {
            let holds = match condition.split_at(1) {
                ("+", option) => is_given(option),
                ("!", option) => !is_given(option),
                ("~", choices) => args.operands.iter().any(|operand| operand_fits(choices, operand)),
                ("$", _) => matched == args.operands.len(),
                _ => {
                    matched += 1;
                    operand_fits(condition, args.operands.get(matched - 1)?)
                }
            };
            if !holds {
                return None;
            }
        }
        Some(matched)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_tables_is_understood() {
        assert_eq!(Table::parse(&TABLES).err(), None);
        assert_eq!(Table::parse(&["[a]\nb -> deplyo"]).err(), Some("b -> deplyo"));
        assert_eq!(Table::parse(&["[a]\n[b a]"]).err(), Some("[b a]"));
    }
}

//! Finds the rules that forbid something by always asking for something else: "always use pnpm", "always pass `-s`".

use rustc_hash::FxHashSet;
use throughline_memory::insight::trigger::{Guard, Trigger, When};

use super::list::next_is;
use super::names;
use super::offers::{Offers, commands_of};
use super::tokens::{Token, has, last_telling, tool_named};
use super::vocabulary::Sense::*;

/// What a rival package manager may still be used for, since it leaves the project alone.
const HARMLESS: [&str; 5] = ["-g", "view", "info", "pack", "publish"];
/// What a project that runs everything through `uv run` or its kin does not run bare.
const RUN_IN_THE_ENVIRONMENT: [&str; 4] = ["python", "pytest", "ruff", "mypy"];

/// `codes` are the code spans of the sentence's passage, and `forbidden` all that the file forbids in so many words.
pub fn triggers(sentence: &[Token], codes: &[&str], offers: &Offers, forbidden: &FxHashSet<&str>) -> Vec<Trigger> {
    let mut found = Vec::new();
    // "Never do that, and always use X" turns positive halfway.
    let turn = sentence.iter().position(|token| token.text == "always").filter(|at| has(&sentence[..*at], &[Never]));
    let clause = sentence[turn.unwrap_or(0)..]
        .split(|token| token.is(&[Never, Avoid, Because, Instead, Not]))
        .next()
        .unwrap_or_default();
    for (at, token) in clause.iter().enumerate().filter(|(_, token)| token.sense == Code) {
        let (before, after) = (&clause[..at], &clause[at + 1..]);
        let verb = last_telling(before);
        let is_always =
            before.iter().any(|word| word.sense == Only || listed_as_always(word)) || next_is(after, &[Only]);
        if has(clause, &[If, Before, After, In]) || verb.is_some_and(|verb| verb.sense == Or) || next_is(after, &[Or]) {
            continue;
        }
        let is_the_label = |word: &Token| word.text == "package manager" || word.text == "包 管 理 器";
        let is_named_as_the_one = (before.len() == 2 && is_the_label(&before[0]))
            || after.first().is_some_and(|next| next.text == "as package manager");
        let is_used = verb.is_some_and(|verb| verb.is(&[Use, Only]) && !verb.text.ends_with("ing"));
        let (mut commands, not_commands) = match tool_named(&token.text) {
            Some(tool)
                if is_named_as_the_one
                    || next_is(after, &[Only])
                    || (is_used && (is_always || !has(after, &[For]) || is_for_all(after))) =>
            {
                rivals(&token.text, &tool.commands, offers)
            }
            _ if is_always && is_used && token.text.starts_with('-') => lacking_option(&token.text, codes),
            _ if is_always && is_used && is_a_runner(&token.text) => {
                let bare = RUN_IN_THE_ENVIRONMENT.iter().filter(|program| !offers.has(program));
                (bare.map(|program| program.to_string()).collect(), vec![names::program_of(&token.text)])
            }
            _ if is_always && is_used => match token.text.rsplit_once(' ') {
                Some((_, option)) if option.starts_with('-') && token.text.matches(" -").count() == 1 => {
                    lacking_option(option, &[&token.text])
                }
                _ => continue,
            },
            _ if has(before, &[Must, Only]) && verb.is_some_and(|verb| verb.sense == Via) => {
                other_ways(before, &token.text, offers)
            }
            _ => continue,
        };
        commands.retain(|command| !forbidden.contains(&*names::program_of(command)));
        found.extend((!commands.is_empty()).then(|| Trigger {
            when: Some(When { commands, ..When::default() }),
            guard: Some(Guard { not_commands, ..Guard::default() }),
            ..Trigger::default()
        }));
    }
    found
}

fn listed_as_always(word: &Token) -> bool {
    word.sense == Must
        && matches!(&*word.text, "always" | "must" | "必 须" | "务 必" | "始 终" | "总 是" | "一 律" | "统 一")
}

fn is_for_all(after: &[Token]) -> bool {
    after.iter().any(|word| {
        matches!(&*word.text, "all" | "everything" | "package" | "packages") || word.text.starts_with("dependenc")
    })
}

fn is_a_runner(code: &str) -> bool {
    matches!(
        names::command(code, false).as_deref().map(|line| line.trim_end_matches(" *")),
        Some("uv run" | "poetry run")
    )
}

/// The rivals of `tool` that the file has no use for.
fn rivals(tool: &str, rivals: &[&str], offers: &Offers) -> (Vec<String>, Vec<String>) {
    let commands: Vec<String> =
        rivals.iter().filter(|rival| !offers.has(rival)).map(|rival| rival.to_string()).collect();
    let mut exceptions: Vec<String> =
        commands.iter().filter(|it| it.ends_with(" install")).map(|it| format!("{it} {tool}")).collect();
    if commands.iter().any(|command| command == "npm") {
        exceptions.extend(HARMLESS.map(|word| format!("npm {word}")));
    }
    (commands, exceptions)
}

/// The command of the passage that takes `option`, and the same with it.
fn lacking_option(option: &str, codes: &[&str]) -> (Vec<String>, Vec<String>) {
    let name = option.split([' ', '=']).next().unwrap_or(option);
    let commands: Vec<String> = codes.iter().flat_map(|code| commands_of(code)).collect();
    let only = commands.first().filter(|first| commands.len() == 1 && first.contains(' '));
    let Some(command) = commands.iter().find(|command| command.split([' ', '=']).any(|word| word == name)).or(only)
    else {
        return Default::default();
    };
    let start: Vec<&str> = command
        .split(' ')
        .take(3)
        .take_while(|word| !word.starts_with('-') && !word.contains(['*', '/', '.']))
        .collect();
    if start.is_empty() {
        Default::default()
    } else {
        (vec![start.join(" ")], vec![format!("{} {name}", start.join(" "))])
    }
}

/// The usual ways to run a check that "must be run with" `code`.
fn other_ways(before: &[Token], code: &str, offers: &Offers) -> (Vec<String>, Vec<String>) {
    let Some(runner) = commands_of(code).pop() else { return Default::default() };
    let usual = before.iter().filter(|word| word.meaning.check.is_some()).flat_map(|word| &word.meaning.commands);
    let program = names::program_of(&runner);
    let others = usual.filter(|way| names::program_of(way) != program && !runner.contains(*way) && !offers.has(way));
    (others.map(|way| way.to_string()).collect(), vec![program])
}

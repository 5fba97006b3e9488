//! Reads a lesson's own words as a rule: for the trigger that it lacks, and for the calls that already follow it.

use throughline_memory::insight::model::Content;
use throughline_memory::insight::trigger::{Trigger, When};

use super::document::Kind;
use super::offers::{generalised, wrapped};
use super::tokens::{self, Token, first_telling, has, sentences};
use super::vocabulary::Sense::*;
use super::{reader, timing};
use crate::trigger::{Compiled, Exception, as_command};

/// What a lesson says to run.
#[derive(Default)]
pub struct Remedies {
    /// In place of the command that it is about, or around it.
    pub instead: Vec<Exception>,
    /// Before it.
    pub first: Vec<Exception>,
}

/// The trigger that the words of `content` call for, if they are clear.
pub fn trigger_from_words(content: &Content) -> Option<Trigger> {
    let parts = [&content.title, &content.pattern, &content.choice, &content.fix, &content.solution];
    // One paragraph, so that the fix is read as the remedy for what the title forbids.
    let text = parts.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).join(". ");
    let mut triggers = reader::instructions(&text).into_iter().flat_map(|instruction| instruction.triggers);
    let mut whole = triggers.next()?;
    // An insight has one guard, so only what has the same exceptions can join in.
    for other in triggers.filter(|other| other.guard == whole.guard).collect::<Vec<_>>() {
        let (all, more) = (whole.when.get_or_insert_default(), other.when.unwrap_or_default());
        let When { commands, ops, writes, adds, .. } = more;
        for (list, more) in
            [(&mut all.commands, commands), (&mut all.ops, ops), (&mut all.writes, writes), (&mut all.adds, adds)]
        {
            list.extend(more.into_iter().filter(|item| !list.contains(item)).collect::<Vec<_>>());
        }
    }
    whole.guard.take_if(|guard| *guard == Default::default());
    Some(whole)
}

impl Remedies {
    pub fn of(content: &Content, trigger: &Compiled) -> Remedies {
        let mut remedies = Remedies::default();
        for text in [&content.fix, &content.solution, &content.choice, &content.title] {
            let tokens = tokens::of_plain_text(text);
            for sentence in sentences(&tokens).map(|range| &tokens[range]) {
                let is_ordered = has(sentence, &[First, Before]);
                let advises = has(sentence, &[Use, Run, Create, Prefer, Via])
                    || first_telling(sentence).is_some_and(|it| it.sense == Code);
                if !advises || has(sentence, &[Only]) && has(sentence, &[If, After]) {
                    continue;
                }
                let steps = sentence
                    .split(|token| is_ordered && token.is(&[Then, Before]) && !token.is_chinese())
                    .find(|part| has(part, &[Code]));
                for command in advised(steps.unwrap_or_default(), trigger) {
                    let fires =
                        as_command(&command).is_some_and(|it| trigger.commands.iter().any(|pattern| pattern.fits(&it)));
                    match is_ordered {
                        true if !fires => remedies.first.extend(Exception::new(&command)),
                        true => {}
                        false => remedies.instead.extend(replacement(&command, sentence, trigger)),
                    }
                }
            }
        }
        remedies
    }
}

/// The commands that `words` ask for. An option or a setting alone is for the commands of the trigger.
fn advised(words: &[Token], trigger: &Compiled) -> Vec<String> {
    let choices = timing::commands_in(words, Kind::Item);
    let mut commands: Vec<String> =
        choices.iter().flat_map(|choices| choices.split(" || ")).map(String::from).collect();
    let wanted = words.iter().take_while(|word| !word.is(&[Never, Avoid, Instead, Not, Without, Delete, Skip]));
    let is_an_addition = |word: &&Token| {
        word.sense == Code && (word.text.starts_with('-') || throughline_shell::is_assignment(&word.text))
    };
    for addition in wanted.filter(is_an_addition).filter(|word| !word.text.contains(' ')) {
        for pattern in &trigger.commands {
            // `--force-with-lease` takes the place of the trigger's `--force`, and is no match to begin with.
            commands.push(format!("{} {}", pattern.source, addition.text));
        }
    }
    commands
}

/// `command` as an exception to `trigger`, unless it would excuse all that the trigger is about.
fn replacement(command: &str, sentence: &[Token], trigger: &Compiled) -> Option<Exception> {
    let around = trigger.commands.iter().find_map(|pattern| wrapped(command, &pattern.source));
    let exception = Exception::new(&around.unwrap_or_else(|| generalised(command))).ok()?;
    let restates = |source: &str| as_command(source).is_some_and(|bare| exception.fits(&bare, source));
    // With no command to compare it to, "run `make deploy` from the root" may be about the very call that is meant.
    let is_another_way =
        !trigger.commands.is_empty() || command.contains(" -") || has(sentence, &[Use, Instead, Never, Not, Prefer]);
    (is_another_way && !trigger.commands.iter().any(|pattern| restates(&pattern.source))).then_some(exception)
}

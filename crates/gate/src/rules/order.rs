//! Finds the rules of order: "run A before B", "after changing P, run Q", and the steps listed under such a lead-in.

use std::ops::Range;

use throughline_memory::insight::trigger::{Guard, Trigger, When};
use throughline_shell::listed;

use super::document::{Kind, Passage};
use super::list::next_is;
use super::names;
use super::timing::{Timing, commands_in};
use super::tokens::{Token, first_telling, has, last_telling, sentences};
use super::vocabulary::Sense::*;

/// A longer list offers commands, rather than asking for them all.
const MAX_STEPS: usize = 8;
/// Passages under one lead-in that are looked at.
const MAX_DESCENDANTS: usize = 40;
/// What stands between the steps of a recipe, and is no step.
const HOUSEKEEPING: &str = "cd export source . echo cat ls set gh";
/// What was probably done before the conversation began.
const SETTING_UP: &str = "install sync ci activate up start dev serve login setup bootstrap init prepare";

pub struct Order {
    pub trigger: Trigger,
    /// The last passage that gave a step.
    pub last: usize,
}

pub fn find(passages: &[Passage], at: usize, sentence: Range<usize>) -> Option<Order> {
    let passage = &passages[at];
    let tokens = &passage.tokens[sentence.clone()];
    let Timing { when, changes, rest } =
        Timing::of(tokens).or_else(|| Timing::of_what_must_pass(passages, at, tokens))?;
    let is_label = matches!(passage.kind, Kind::Heading | Kind::Comment)
        || first_telling(tokens).is_some_and(|it| it.is(&[Before, After, If]));
    if has(&rest, &[Ask])
        || is_conditional(&rest)
        || !(gives_an_order(&rest) || (is_label && !has(&rest, &[Automatic])))
    {
        return None;
    }
    let (mut steps, mut last) = (commands_in(&rest, passage.kind), at);
    if steps.is_empty() && sentence.start > 0 && !has(&rest, &[Word, Term]) {
        // "`script/lint`: checks the style. Must be run before committing."
        steps = commands_in(&passage.tokens[..1], passage.kind);
    }
    let mut checks = checks_in(&rest);
    let mut shortcuts = Vec::new();
    if steps.is_empty() && (sentence.end == passage.tokens.len() || has(&rest, &[This])) {
        for (below, tokens) in steps_below(passages, at) {
            let found = commands_in(tokens, passages[below].kind);
            last = if found.is_empty() { last } else { below };
            if stands_for_the_others(tokens) && !steps.is_empty() { &mut shortcuts } else { &mut steps }.extend(found);
            checks.extend(checks_in(tokens));
        }
    }
    let names_commands = !steps.is_empty();
    steps.retain(|step| is_a_step(step, &when, !changes.is_empty() && changes != ["*"]));
    let mut unless_ran = Vec::new();
    for step in if names_commands { steps } else { checks } {
        unless_ran.extend((!unless_ran.contains(&step)).then_some(step));
    }
    if let Some(shortcut) = shortcuts.first() {
        unless_ran.iter_mut().for_each(|step| *step += &format!(" || {shortcut}"));
    }
    let is_sound = (1..=MAX_STEPS).contains(&unless_ran.len())
        && (names_commands || !when.ops.is_empty() || when.commands == ["gh pr create"]);
    let guard = Guard { unless_ran, after_changing: changes, ..Guard::default() };
    is_sound.then(|| Order { trigger: Trigger { when: Some(when), guard: Some(guard), ..Trigger::default() }, last })
}

/// "`make check` runs all of the above."
fn stands_for_the_others(words: &[Token]) -> bool {
    words.windows(2).any(|pair| pair[0].sense == Run && pair[1].text == "all")
        && words.iter().any(|word| listed("above these them", &word.text))
}

fn is_conditional(words: &[Token]) -> bool {
    let is_for_some = first_telling(words).is_some_and(|first| first.sense == For);
    is_for_some || words.iter().take_while(|word| !word.is(&[Because, End])).any(|word| word.is(&[If, May]))
}

/// "Hooks run X before each commit" only describes.
fn gives_an_order(words: &[Token]) -> bool {
    let opens = |at: usize| last_telling(&words[..at]).is_none_or(|last| last.is_break() || last.is(&[And, First]));
    let orders = |(at, word): (usize, &Token)| match word.sense {
        Must | Skip => true,
        Run | Use | Edit | Create | Term => word.is_chinese() || (!word.describes() && opens(at)),
        Code => at == 0 && names::command(&word.text, false).is_some(),
        _ => false,
    };
    let is_automatic = words.iter().take_while(|word| !word.is(&[Must, Run])).any(|word| word.sense == Automatic);
    !is_automatic && words.iter().enumerate().any(orders)
}

/// The checks that `words` ask for by their kind, as "make sure the tests pass" does.
fn checks_in(words: &[Token]) -> Vec<String> {
    let must_pass = has(words, &[Run, Must, Skip])
        || words.iter().any(|word| word.text.starts_with("pass"))
        || words.iter().all(|word| word.sense != Word);
    let writes_them = words.windows(2).any(|pair| pair[0].is(&[Create, Edit]) && pair[1].meaning.check.is_some());
    if !must_pass || writes_them || (has(words, &[Never]) && !has(words, &[Skip])) {
        return Vec::new();
    }
    let asked = words.iter().take_while(|word| !word.is(&[For, Because]));
    asked.filter_map(|word| word.meaning.check).map(String::from).collect()
}

/// The passages under `lead_in` that list its steps, each with its first sentence.
fn steps_below(passages: &[Passage], lead_in: usize) -> Vec<(usize, &[Token])> {
    let mut steps = Vec::new();
    // The passages whose children count.
    let mut open = vec![lead_in];
    let mut has_listed = false;
    let is_below = |passage: &&Passage| passage.parent.is_some_and(|parent| parent >= lead_in);
    for (passage, at) in passages[lead_in + 1..].iter().take_while(is_below).take(MAX_DESCENDANTS).zip(lead_in + 1..) {
        let tokens = &passage.tokens[sentences(&passage.tokens).next().unwrap_or(0..0)];
        let is_a_choice = first_telling(tokens).is_some_and(|first| first.sense == Or)
            || (passage.kind == Kind::CodeLine && next_is(&tokens[2.min(tokens.len())..], &[Or]));
        // "CI fails if you skip these" sets no condition.
        let insists = has(tokens, &[Skip]) && !has(tokens, &[May, Code]);
        let is_automatic = has(tokens, &[Automatic]) && passage.kind != Kind::CodeLine;
        let stands_alone = !insists && (is_conditional(tokens) || is_automatic || Timing::of(tokens).is_some());
        if !passage.parent.is_some_and(|parent| open.contains(&parent)) || stands_alone || is_a_choice {
            continue;
        }
        let names_steps = !commands_in(tokens, passage.kind).is_empty();
        let is_prose = passage.kind == Kind::Paragraph && !gives_an_order(tokens);
        if !is_prose {
            steps.push((at, tokens));
        }
        // Once the steps are listed, further prose is about something else.
        let moves_on = passage.kind == Kind::Paragraph && has_listed && passage.tokens.len() > 6;
        has_listed |= names_steps;
        if !names_steps && !moves_on {
            open.push(at);
        }
    }
    steps
}

/// Whether a reader would expect to be reminded of `step`. `follows_a_change` if a change of certain files calls for it.
fn is_a_step(step: &str, when: &When, follows_a_change: bool) -> bool {
    let program = names::program_of(step);
    let second = step
        .split(' ')
        .find(|word| !word.starts_with('-') && !word.contains('=') && throughline_shell::program_name(word) != program);
    let sets_up = !follows_a_change
        && second.is_some_and(|word| listed(SETTING_UP, word))
        && !(step.ends_with(" ci") && program != "npm");
    let is_the_call = program == "git" && second.is_none_or(|word| listed("add commit push checkout switch", word));
    let comes_later = second.is_some_and(|word| {
        word.split([':', '-']).next().is_some_and(|verb| listed("tag publish release deploy", verb))
    });
    !listed(HOUSEKEEPING, &program)
        && !sets_up
        && !is_the_call
        && !comes_later
        && !when.commands.iter().any(|command| step == command)
}

//! Finds the rules of order: "run A before B", "after changing P, run Q", and the steps listed under such a lead-in.

use std::ops::Range;

use throughline_memory::insight::trigger::{Guard, Trigger, When};
use throughline_shell::listed;

use super::document::{Kind, Passage};
use super::list::next_is;
use super::names;
use super::tokens::{Token, first_telling, has, last_telling, sentences};
use super::vocabulary::Sense::*;

/// A longer list offers commands, rather than asking for them all.
const MAX_STEPS: usize = 8;
/// Passages under one lead-in that are looked at.
const MAX_DESCENDANTS: usize = 40;
/// What stands between the steps of a recipe, and is no step.
const HOUSEKEEPING: &str = "cd export source . echo cat ls set gh";
/// The words of "after any change to the code" besides its verb.
const ANY_CHANGE: &str = "any all every each your you code source file files are have finished done completing \
    任何 所有 每次 代码 文件 的 了 完 完成 你 进行";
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
    if steps.is_empty() && (sentence.end == passage.tokens.len() || has(&rest, &[This])) {
        for (below, tokens) in steps_below(passages, at) {
            let found = commands_in(tokens, passages[below].kind);
            last = if found.is_empty() { last } else { below };
            steps.extend(found);
            checks.extend(checks_in(tokens));
        }
    }
    let names_commands = !steps.is_empty();
    steps.retain(|step| is_a_step(step, &when, !changes.is_empty() && changes != ["*"]));
    let mut unless_ran = Vec::new();
    for step in if names_commands { steps } else { checks } {
        unless_ran.extend((!unless_ran.contains(&step)).then_some(step));
    }
    let is_sound = (1..=MAX_STEPS).contains(&unless_ran.len())
        && (names_commands || !when.ops.is_empty() || when.commands == ["gh pr create"]);
    let guard = Guard { unless_ran, after_changing: changes, ..Guard::default() };
    is_sound.then(|| Order { trigger: Trigger { when: Some(when), guard: Some(guard), ..Trigger::default() }, last })
}

/// The parts of a sentence that say when.
struct Timing {
    /// The call that has to wait.
    when: When,
    /// The files whose change makes the steps due. Any will, if there is none.
    changes: Vec<String>,
    /// The other words.
    rest: Vec<Token>,
}

impl Timing {
    fn of(tokens: &[Token]) -> Option<Timing> {
        let mut timing = Timing { when: When::default(), changes: Vec::new(), rest: Vec::new() };
        let mut taken = vec![false; tokens.len()];
        let mut has_another_moment = false;
        for (at, marker) in tokens.iter().enumerate() {
            if taken[at] || !marker.is(&[Before, After, If, Without]) {
                continue;
            }
            let never = tokens[..at]
                .iter()
                .rposition(|token| token.sense == Never)
                .filter(|never| !has(&tokens[*never..at], &[Skip]));
            // "Only B after running A" is "never B before A".
            let only = tokens[..at]
                .iter()
                .rposition(|token| token.sense == Only)
                .filter(|_| marker.sense == After && next_is(&tokens[at + 1..], &[Run]));
            let marker = &if only.is_some() { Token::new(Before, "", marker.at) } else { marker.clone() };
            let never = only.or(never);
            let phrase = match never {
                // "Never B without A" and "never B before A" put B first.
                Some(never) if marker.is(&[Before, Without]) => never + 1..at,
                _ if marker.sense == Without => continue,
                _ => phrase_of(tokens, at),
            };
            let words = &tokens[phrase.clone()];
            let is_understood = match marker.sense {
                After | If => changed_files(words).map(|files| timing.changes.extend(files)).is_some(),
                _ => timing.add_moments(marker, words),
            };
            has_another_moment |= !is_understood && marker.sense == Before;
            if is_understood {
                taken[phrase].fill(true);
                taken[at] = true;
                if let Some(never) = never.filter(|_| marker.is(&[Before, Without])) {
                    taken[never] = true;
                    timing.rest.push(Token::new(Must, "", marker.at));
                }
            }
        }
        // "Changes to P require Q".
        if let Some(must) = tokens
            .iter()
            .position(|token| token.sense == Must)
            .filter(|_| first_telling(tokens).is_some_and(|it| it.sense == Edit && it.describes()))
        {
            timing.changes.extend(changed_files(&tokens[..must]).into_iter().flatten());
            taken[..must].fill(true);
        }
        if timing.when == When::default() {
            // No call marks "before you finish".
            if timing.changes.is_empty() || (has_another_moment && timing.changes == ["*"]) {
                return None;
            }
            timing.when.ops.push("git-commit".into());
        } else if timing.changes == ["*"] {
            timing.changes.clear();
        }
        timing.rest.extend(tokens.iter().zip(taken).filter(|(_, taken)| !taken).map(|(token, _)| token.clone()));
        Some(timing)
    }

    /// "`make test` must pass" says no time, but where it stands beside pull requests or commits, it is for those.
    fn of_what_must_pass(passages: &[Passage], at: usize, tokens: &[Token]) -> Option<Timing> {
        let must_pass = has(tokens, &[Must])
            && tokens.last_chunk().is_some_and(|[last, _]| last.text.starts_with("pass"))
                | tokens.last()?.text.starts_with("pass");
        if !must_pass || has(tokens, &[Before, After, If]) || !has(tokens, &[Code]) {
            return None;
        }
        let (own, above) =
            (&passages[at].tokens, passages[at].parent.map_or(&[][..], |parent| &passages[parent].tokens));
        let nearby = || own.iter().take(80).chain(above.iter().take(20)).map(|token| token.meaning);
        let when = match () {
            _ if nearby().any(|meaning| meaning.commands == ["gh pr create"]) => {
                When { commands: vec!["gh pr create".into()], ..When::default() }
            }
            _ if nearby().any(|meaning| meaning.ops == ["git-commit"]) => {
                When { ops: vec!["git-commit".into()], ..When::default() }
            }
            _ => return None,
        };
        Some(Timing { when, changes: Vec::new(), rest: tokens.to_vec() })
    }

    /// Whether `words` name a call: "committing or pushing", "opening a PR", "running `make deploy`".
    fn add_moments(&mut self, marker: &Token, words: &[Token]) -> bool {
        let (before, mut may_come) = (self.when.clone(), true);
        for word in [marker].into_iter().chain(words) {
            match word.sense {
                Code if may_come && word.meaning.sense != Term => {
                    self.when.commands.extend(commands_in(std::slice::from_ref(word), Kind::Item))
                }
                Term | Code | Before if may_come => {
                    self.when.ops.extend(word.meaning.ops.iter().map(|op| op.to_string()));
                    let is_a_call = word.meaning.changes.is_empty() || word.meaning.check.is_some();
                    self.when
                        .commands
                        .extend(word.meaning.commands.iter().filter(|_| is_a_call).map(|it| it.to_string()));
                }
                Or | And | Comma => may_come = true,
                Word | Edit | Via => may_come = word.is_chinese() && word.sense == Word,
                _ => {}
            }
        }
        self.when.ops.dedup();
        self.when != before
    }
}

/// The words that the "before" or "after" at `at` governs. In Chinese they come first.
fn phrase_of(tokens: &[Token], at: usize) -> Range<usize> {
    let marker = &tokens[at];
    if marker.is_chinese() && (marker.sense != If || marker.text == "时") {
        let start = tokens[..at].iter().rposition(|token| token.is(&[Comma, Colon, Dash, Must, In, After]));
        return start.map_or(0, |start| start + 1)..at;
    }
    let mut depth = 0;
    for (end, token) in tokens.iter().enumerate().skip(at + 1) {
        let (so_far, rest) = (&tokens[at + 1..end], &tokens[end + 1..]);
        let is_a_path = |next: &Token| next.sense == Code && names::command(&next.text, false).is_none();
        let ends = match token.sense {
            Open if marker.sense != Before => {
                depth += 1;
                false
            }
            Close if depth > 0 => {
                depth -= 1;
                false
            }
            _ if depth > 0 => false,
            Comma => {
                token.is_chinese()
                    || !first_telling(rest)
                        .is_some_and(|next| next.is(&[Or, And]) || is_a_path(next) || !next.meaning.ops.is_empty())
            }
            Run | Use => last_telling(so_far).is_some_and(|last| !last.is(&[Or, And])),
            For => marker.sense == Before,
            _ => token.is_break() || token.is(&[Must, Because, Then, Before, After, If]),
        };
        if ends {
            return at + 1..end;
        }
    }
    at + 1..tokens.len()
}

/// The files that `words` speak of changing, with `*` for "any change". `None` if they say something else.
fn changed_files(words: &[Token]) -> Option<Vec<String>> {
    if !has(words, &[Edit, Create, Delete]) || has(words, &[Never, Not, Unless]) {
        return None;
    }
    let mut named: Vec<String> =
        words.iter().filter(|word| word.sense == Code).flat_map(|word| names::paths(&word.text, false)).collect();
    // Plain words count when they name no files themselves, as in "dependencies (`Cargo.toml`)" they do.
    if named.is_empty() || !has(words, &[Open, In]) {
        for (at, word) in words.iter().enumerate() {
            match words[..at].last().filter(|kind| kind.sense == Word && kind.text.is_ascii()) {
                // "Integration tests" are not all the tests.
                Some(kind) if word.meaning.check.is_some() => {
                    named.extend(word.meaning.files().map(|files| format!("*{}{files}", kind.text)))
                }
                _ => named.extend(word.meaning.files()),
            }
        }
    }
    let is_general = |word: &Token| {
        word.is(&[Edit, Create, Or, And, For, In, Automatic]) || listed(ANY_CHANGE, &word.text.replace(' ', ""))
    };
    let is_any_change = has(words, &[Edit]) && words.iter().all(is_general);
    if named.is_empty() { is_any_change.then(|| vec!["*".into()]) } else { Some(named) }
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

/// The commands that `words` ask for, with ` || ` between choices. Those in brackets only explain the others.
pub fn commands_in(words: &[Token], kind: Kind) -> Vec<String> {
    let (mut outside, mut inside) = (Vec::<String>::new(), Vec::new());
    let (mut depth, mut is_negated) = (0usize, false);
    for (at, word) in words.iter().enumerate() {
        let before = &words[..at];
        match word.sense {
            Open => depth += 1,
            Close => (depth, is_negated) = (depth.saturating_sub(1), is_negated && depth == 0),
            Never | Avoid | Instead | Not => is_negated = !next_is(&words[at + 1..], &[Skip]),
            Comma | End => is_negated = false,
            // What follows says what the commands are for.
            Dash | For | Because if depth == 0 && !outside.is_empty() && !word.is_chinese() => break,
            Code if !is_negated => {
                let is_run = kind == Kind::CodeLine || last_telling(before).is_some_and(|last| last.sense == Run);
                let Some(line) = names::command(&word.text, is_run) else { continue };
                let steps = if depth == 0 { &mut outside } else { &mut inside };
                let is_a_choice = last_telling(before)
                    .is_some_and(|last| last.sense == Or && !last.is_chinese() || last.text.starts_with('或'));
                match (names::simple_commands(&line), steps.last_mut()) {
                    (commands, Some(last)) if is_a_choice => {
                        *last += &format!(" || {}", commands.last().map_or("", String::as_str))
                    }
                    (commands, _) => steps.extend(commands),
                }
            }
            _ => {}
        }
    }
    if outside.is_empty() { inside } else { outside }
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

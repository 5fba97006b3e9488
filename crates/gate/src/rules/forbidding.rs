//! Turns a [`Ban`] into triggers, as far as the conditions around it can be checked.

use throughline_memory::insight::trigger::{Guard, Trigger, When};
use throughline_shell::listed;

use super::bans::Ban;
use super::condition::{Condition, TESTS};
use super::list::{Item, has_any};
use super::names;
use super::offers::Offers;
use super::tokens::has;
use super::vocabulary::Sense::*;
use crate::trigger::TextPattern;

/// Programs with so many uses that a rule about one of them says nothing of the rest.
const UTILITIES: &str = "curl wget head tail cat grep find sed awk";

/// The rest of the passage, and of the file, as they bear on a ban.
pub struct Surroundings<'a> {
    /// The code spans of the passage that are not forbidden.
    pub remedies: &'a [&'a str],
    pub offers: &'a Offers,
    pub unless_asked: bool,
    pub is_about_commit_messages: bool,
    /// The files in which the passage allows what it forbids.
    pub allowed_in: &'a [String],
}

pub fn triggers(ban: &Ban, around: &Surroundings) -> Vec<Trigger> {
    let condition = Condition::of(ban);
    let mut named = Named::default();
    for item in &ban.items {
        named.add(item, ban, around);
    }
    let guard = Guard { unless_asked: around.unless_asked, ..Guard::default() };
    let mut triggers = Vec::new();
    let mut add = |when: When, guard: Guard| {
        triggers.extend((when != When::default()).then(|| Trigger {
            when: Some(when),
            guard: Some(guard),
            ..Trigger::default()
        }));
    };
    if !condition.is_uncheckable {
        if !condition.has_place {
            let (when, guard) = calls(&named, &condition, around);
            add(when, Guard { unless_asked: around.unless_asked, ..guard });
        }
        // "Do not change the `package.json` scripts" is about a part of the file.
        if !condition.words_follow {
            let not_paths = condition.not_paths.clone();
            add(When { writes: named.writes, ..When::default() }, Guard { not_paths, ..guard.clone() });
            if !named.deletions.is_empty() {
                add(
                    When { ops: vec!["file-delete".into()], ..When::default() },
                    Guard { paths: named.deletions, ..guard },
                );
            }
        }
    }
    // Where a rule is only for some cases, an everyday word such as `string` would bring it far too often.
    let is_a_contrast = !has(&ban.body[..ban.body.len().min(1)], &[Never, Avoid]);
    let is_narrowed = condition.is_uncheckable || condition.words_follow || (condition.has_purpose && is_a_contrast);
    named.texts.retain(|text| !is_narrowed || !is_an_everyday_word(text));
    if around.is_about_commit_messages {
        let in_a_message = named.texts.drain(..).filter(|text| !text.contains(['\'', '\\']));
        add(
            When {
                commands: in_a_message.map(|text| format!("git commit -m '*{text}*'")).collect(),
                ..When::default()
            },
            Guard::default(),
        );
    }
    // "Never use `rm -rf` in package.json" is about what that file says.
    if !condition.paths.is_empty() {
        named.texts.extend(named.commands.into_iter().filter(|command| !command.contains('*')));
    }
    let mut not_paths = [&condition.not_paths, around.allowed_in].concat();
    // Panicking is how a test fails.
    if condition.paths.is_empty() && not_paths.is_empty() && named.texts.iter().any(|text| text.contains("unwrap(")) {
        not_paths = TESTS.map(String::from).into();
    }
    let guard = Guard { paths: condition.paths, not_paths, ..Guard::default() };
    add(When { adds: named.texts, ..When::default() }, guard);
    triggers
}

fn is_an_everyday_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_lowercase())
}

/// The trigger for the commands and ops of a ban.
fn calls(named: &Named, condition: &Condition, around: &Surroundings) -> (When, Guard) {
    let branches = &condition.branches;
    let (mut commands, mut not_commands) = (Vec::new(), Vec::new());
    // "Do not use `curl` to test reloading" allows most uses, unless a replacement is named.
    let is_for_one_use = (condition.has_purpose || condition.words_follow)
        && around.remedies.iter().all(|remedy| names::command(remedy, false).is_none());
    for command in named.commands.iter().filter(|command| !is_for_one_use || !listed(UTILITIES, command)) {
        let Some(exceptions) = around.offers.exceptions_to(command, around.remedies) else { continue };
        not_commands.extend(exceptions);
        not_commands.extend(condition.additions.iter().map(|addition| format!("{command} {addition}")));
        commands.push(command.clone());
    }
    // Plain words are too vague to be sure of with a condition that was not understood.
    let is_sure = !condition.has_unknown_exception && (!condition.has_target || !branches.is_empty());
    if is_sure || (named.ops.is_empty() && !condition.has_unknown_exception && !condition.has_means) {
        commands.extend(named.described_commands.iter().cloned());
        let more = named
            .described_commands
            .iter()
            .flat_map(|command| condition.additions.iter().map(move |it| format!("{command} {it}")));
        not_commands.extend(more);
        let spelled = around.remedies.iter().filter(|remedy| remedy.contains("--force-with-lease"));
        not_commands.extend(spelled.map(|_| "git push --force-with-lease".to_owned()).take(1));
    }
    let ops = if is_sure && condition.additions.is_empty() { named.ops.clone() } else { Vec::new() };
    let is_of_git = ops.iter().chain(&commands).all(|name| name.starts_with("git"));
    let branches = if is_of_git { branches.clone() } else { Vec::new() };
    (When { commands, ops, ..When::default() }, Guard { not_commands, branches, ..Guard::default() })
}

/// The items of a ban, sorted by what a call would have to do.
#[derive(Default)]
struct Named {
    commands: Vec<String>,
    /// Those that stand for plain words, such as "force-push".
    described_commands: Vec<String>,
    ops: Vec<String>,
    writes: Vec<String>,
    deletions: Vec<String>,
    texts: Vec<String>,
}

impl Named {
    fn add(&mut self, Item { token, verbs, is_qualified }: &Item, ban: &Ban, around: &Surroundings) {
        let all = |list: &[&str]| list.iter().map(|item| item.to_string()).collect::<Vec<_>>();
        let (meaning, text) = (token.meaning, token.text.as_str());
        if *is_qualified
            && token.sense == Code
            && meaning.sense != Tool
            && is_an_everyday_word(text)
            && !has_any(verbs, &[Run, Edit, Delete])
        {
            // "No top-level `await`" and "no redundant `try`" allow most uses.
        } else if has_any(verbs, &[Edit, Delete]) {
            let is_a_folder =
                ban.tail.iter().chain(&ban.body).any(|word| matches!(&*word.text, "directory" | "folder" | "目 录"));
            let paths = if token.sense == Term { all(&meaning.paths) } else { names::paths(text, is_a_folder) };
            // "Regenerate them: `scripts/gen.sh`" stands in the list, but is not of it.
            let paths = if *is_qualified && names::command(text, false).is_some() { Vec::new() } else { paths };
            self.deletions.extend(paths.iter().filter(|_| verbs.contains(&Delete)).cloned());
            self.writes.extend(paths.into_iter().filter(|_| verbs.contains(&Edit)));
        } else if verbs == &[Term] {
            self.commands
                .extend(names::paths(text, false).iter().map(|path| format!("git add {}", path.replace("**/", ""))));
        } else if meaning.sense == Term {
            // "No tests" and "do not add dependencies" differ in whether a command is meant.
            let is_a_call = if meaning.check.is_some() {
                verbs == &[Run]
            } else {
                !verbs.is_empty() || meaning.changes.is_empty() || !has(&ban.body, &[Avoid])
            };
            let is_an_act = verbs != &[Use] || token.sense == Code || !meaning.changes.is_empty();
            if is_a_call && is_an_act {
                self.described_commands.extend(all(&meaning.commands));
                self.ops.extend(all(&meaning.ops));
            }
            self.texts.extend(all(&meaning.texts));
        } else if text.starts_with('-') {
            self.commands.extend(command_taking(ban, around).map(|command| format!("{command} {text}")));
        } else if let Some(line) = names::command(text, verbs == &[Run]).filter(|_| !verbs.contains(&Create)) {
            // Of a forbidden sequence, no single step need be wrong.
            let commands = names::simple_commands(&line);
            let command = commands.first().filter(|_| commands.len() == 1 && !line.contains('|'));
            self.commands
                .extend(command.map(|it| if ban.is_example { around.offers.without_example(it) } else { it.clone() }));
        } else if verbs == &[Create] && !is_qualified && names::is_file_name(text) && !text.contains('*') {
            self.writes.extend(names::paths(text, true));
        } else if verbs != &[Run] && (text.contains('(') || !names::is_file_name(text)) {
            self.texts.extend(names::added_text(text, around.remedies));
        }
        // If the remedy holds the text too, following the rule would bring it.
        let is_in_a_remedy = |text: &String| {
            TextPattern::new(text).is_ok_and(|it| around.remedies.iter().any(|remedy| it.count_in(remedy) > 0))
        };
        if meaning.texts.is_empty() {
            self.texts.pop_if(|text| is_in_a_remedy(text));
        }
    }
}

/// The command that a forbidden option belongs to: the one that is named with it, without that one's own options.
fn command_taking(ban: &Ban, around: &Surroundings) -> Option<String> {
    let nearby = ban.head.iter().chain(&ban.tail).filter(|token| token.sense == Code).map(|token| token.text.as_str());
    let line = nearby.chain(around.remedies.iter().copied()).find_map(|text| names::command(text, false));
    let named =
        line.map(|line| line.split(' ').take_while(|word| !word.starts_with(['-', '*'])).collect::<Vec<_>>().join(" "));
    let op = ban.head.iter().chain(&ban.tail).find_map(|token| token.meaning.ops.first()?.strip_prefix("git-"));
    named.or(op.map(|verb| format!("git {verb}")))
}

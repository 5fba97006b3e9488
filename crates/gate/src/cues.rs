//! What an insight or rule is filed under, so that an event has to try only the few that it could trigger.
//!
//! Whatever matches an event must be filed under one of that event's cues. The cues of insights are saved, so a change
//! to them has to raise the catalog's format.

use std::fs;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use throughline_memory::insight::catalog::Cue;
use throughline_memory::insight::model::Insight;
use throughline_shell::Op;

use crate::failure::{ErrorPattern, Outline};
use crate::hints;
use crate::pooled::{self, PooledInsight};
use crate::settings::{LegacyScope, Settings};
use crate::trigger::{Compiled, Facts, Head, PathPattern, Target, folded};

#[derive(Clone, Copy)]
pub enum Sign<'a> {
    Always,
    Op(Op),
    Program(&'a str),
    /// A program and one of its operands, or none.
    Command(&'a str, &'a str),
    /// A folder or file name of a path that is written. With none, any path may do.
    Written(&'a str),
    /// The same, of a path that was changed before a commit.
    Changed(&'a str),
    AnyChanged,
    /// It has a pattern of paths.
    AnyPath,
    /// A pattern begins with this, which has `/` before and after.
    Beginning(&'a str),
    /// The part of a pattern before any star goes on below this folder.
    Below(&'a str),
    /// A word of added text, or none.
    Added(&'a str),
    AnyAdded,
    /// A word of an error.
    Error(&'a str),
    AnyError,
    /// It names an error whose numbers count.
    LiteralError,
    /// The first or the second of the telling stems of one of its phrases.
    Intent(&'a str),
    IntentToo(&'a str),
    /// It is for projects with this tag, or for those with some tag. A legacy scope counts if the first is true.
    Tag(bool, &'a str),
    AnyTag(bool),
    Hint,
    /// A hint that a message's paths or hosts can rule out.
    GuardedHint,
    /// A hint whose title is a single word.
    TerseHint,
}

impl Sign<'_> {
    pub fn cue(self) -> Cue {
        match self {
            Sign::Always => Cue::new("always", ""),
            Sign::Op(op) => Cue::new("op", op.to_string()),
            Sign::Program(program) => Cue::new("program", program),
            Sign::Command(program, operand) => Cue::new("command", format!("{program} {operand}")),
            Sign::Written(name) => Cue::new("written", name),
            Sign::Changed(name) => Cue::new("changed", name),
            Sign::AnyChanged => Cue::new("any changed", ""),
            Sign::AnyPath => Cue::new("any path", ""),
            Sign::Beginning(path) => Cue::new("beginning", path),
            Sign::Below(folder) => Cue::new("below", folder),
            Sign::Added(word) => Cue::new("added", word),
            Sign::AnyAdded => Cue::new("any added", ""),
            Sign::Error(word) => Cue::new("error", word),
            Sign::AnyError => Cue::new("any error", ""),
            Sign::LiteralError => Cue::new("literal error", ""),
            Sign::Intent(stem) => Cue::new("intent", stem),
            Sign::IntentToo(stem) => Cue::new("intent too", stem),
            Sign::Tag(with_legacy, tag) => Cue::new("tag", format!("{with_legacy} {}", tag.to_ascii_lowercase())),
            Sign::AnyTag(with_legacy) => Cue::new("any tag", with_legacy.to_string()),
            Sign::Hint => Cue::new("hint", ""),
            Sign::GuardedHint => Cue::new("guarded hint", ""),
            Sign::TerseHint => Cue::new("terse hint", ""),
        }
    }
}

/// What the catalog is to file `insight` under, whatever the settings.
pub fn trigger_cues(insight: &Insight) -> Vec<Cue> {
    let content = &insight.content;
    let (trigger, may_hint) = pooled::compile(content, &Settings::default());
    let mut cues = of_commands_and_edits(&trigger);
    let mut add = |sign: Sign| cues.push(sign.cue());
    trigger.ops.iter().for_each(|op| add(Sign::Op(*op)));
    for [first, second] in trigger.intents.iter().map(|(_, phrase)| phrase.telling_stems()) {
        add(Sign::Intent(first));
        add(Sign::IntentToo(second));
    }
    if trigger.always {
        add(Sign::Always);
    }
    // A review goes by the guard's paths where there are no others.
    for pattern in if trigger.writes.is_empty() { &trigger.guard.paths } else { &trigger.writes } {
        add_pattern(pattern, &mut add);
    }
    trigger.errors.iter().for_each(|error| add_error(error, &mut add));
    let filtering = Settings { legacy_scope: LegacyScope::Filter, ..Settings::default() };
    let scoped = content.trigger.as_ref().filter(|trigger| !trigger.scope.is_empty());
    let scoped = scoped.map(|trigger| Compiled::new(trigger, &filtering));
    for (with_legacy, compiled) in [(false, &trigger), (true, scoped.as_ref().unwrap_or(&trigger))] {
        for tag in &compiled.guard.tags {
            add(Sign::Tag(with_legacy, tag));
            add(Sign::AnyTag(with_legacy));
        }
    }
    if may_hint {
        add(Sign::Hint);
        if trigger.guard.depend_on_facts() {
            add(Sign::GuardedHint);
        }
        if hints::is_one_word(&content.title) {
            add(Sign::TerseHint);
        }
    }
    cues
}

pub fn of_rule(PooledInsight { trigger, .. }: &PooledInsight) -> Vec<Cue> {
    let mut cues = of_commands_and_edits(trigger);
    cues.extend(trigger.writes.iter().map(|pattern| Sign::Written(pattern.key()).cue()));
    if trigger.guard.after_changing.is_empty() || trigger.guard.unless_ran.is_empty() {
        cues.extend(trigger.ops.iter().map(|op| Sign::Op(*op).cue()));
    } else {
        // These would otherwise all be tried at every commit.
        cues.extend(trigger.guard.after_changing.iter().map(|pattern| Sign::Changed(pattern.key()).cue()));
        cues.push(Sign::AnyChanged.cue());
    }
    cues
}

fn of_commands_and_edits(trigger: &Compiled) -> Vec<Cue> {
    let commands = trigger.commands.iter();
    let commands = commands.flat_map(|it| [Sign::Program(&it.program), Sign::Command(&it.program, it.key())]);
    let edits = trigger.adds.iter().flat_map(|text| [Sign::AnyAdded, Sign::Added(text.key())]);
    commands.chain(edits).map(Sign::cue).collect()
}

/// An insight's paths also match from the folders above them, and through links.
fn add_pattern(pattern: &PathPattern, add: &mut impl FnMut(Sign)) {
    add(Sign::AnyPath);
    add(Sign::Written(pattern.key()));
    beginnings(pattern.enclosed()).for_each(|beginning| add(Sign::Beginning(beginning)));
    match pattern.head() {
        Head::None => {}
        Head::Elsewhere => add(Sign::Written("")),
        Head::InProject(head) => {
            for beginning in beginnings(&head) {
                add(Sign::Beginning(beginning));
                if beginning != head {
                    add(Sign::Below(beginning));
                }
            }
        }
    }
}

fn beginnings(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..=at])
}

fn add_error(error: &ErrorPattern, add: &mut impl FnMut(Sign)) {
    add(Sign::AnyError);
    add(Sign::Error(error.longest_word()));
    if error.is_literal {
        add(Sign::LiteralError);
    }
}

/// The cues of whatever has a pattern that may touch one of `targets`, unless by way of a link.
pub fn of_targets<'a>(targets: impl Iterator<Item = &'a Target>) -> Vec<Cue> {
    let mut signs = vec![Sign::Written("")];
    for target in targets {
        signs.extend(target.names().map(Sign::Written));
        signs.extend(target.whole_folders().map(Sign::Beginning));
        if target.is_glob {
            signs.push(Sign::AnyPath);
        }
    }
    signs.into_iter().map(Sign::cue).collect()
}

/// The cues of the patterns that lead through a link in the project. It lists only the folders that patterns name.
pub fn of_links(facts: &Facts, is_filed: impl Fn(Sign) -> bool) -> Vec<Cue> {
    let (mut cues, mut folders) = (Vec::new(), vec![("/".to_owned(), PathBuf::from(&facts.root))]);
    while let Some((name, folder)) = folders.pop() {
        if !folder.is_absolute() || !is_filed(Sign::Below(&name)) {
            continue;
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let inner = || format!("{name}{}/", folded(&entry.file_name().to_string_lossy()));
            match entry.file_type() {
                Ok(kind) if kind.is_symlink() => cues.push(Sign::Beginning(&inner()).cue()),
                Ok(kind) if kind.is_dir() => folders.push((inner(), entry.path())),
                _ => {}
            }
        }
    }
    cues
}

/// The cues of the insights that may name an error in `output`.
pub fn error_cues(output: &str) -> Vec<Cue> {
    of_output(&Outline::of(output), true)
}

pub(crate) fn of_output(outline: &Outline, with_values: bool) -> Vec<Cue> {
    let words: FxHashSet<&str> = outline.words(with_values).collect();
    words.into_iter().map(|word| Sign::Error(word).cue()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use throughline_shell::call::Write;
    use throughline_testing::fuzz;

    use super::*;

    fn joined(rng: &mut fastrand::Rng, parts: &[&str], glue: &str) -> String {
        Vec::from_iter((0..rng.usize(1..5)).map(|_| parts[rng.usize(..parts.len())])).join(glue)
    }

    fn is_filed_under(when: serde_json::Value, cues: &[Cue]) -> bool {
        let insight = serde_json::from_value(json!({"title": "Mind it", "trigger": {"when": when}})).unwrap();
        trigger_cues(&insight).iter().any(|cue| cues.contains(cue))
    }

    #[test]
    fn a_path_has_a_cue_of_each_pattern_that_may_touch_it() {
        const NAMES: [&str; 12] = ["db", "DB", "src", "a.sql", "*", "*.sql", "d*", "**", "", ".", "..", "shop"];
        let (mut rng, mut touched) = (fuzz::rng(1), 0);
        for _ in fuzz::rounds(5000) {
            let (source, path) = (joined(&mut rng, &NAMES, "/"), joined(&mut rng, &NAMES, "/"));
            let target = Target::new("/shop", &Write { path: path.clone(), recursive: rng.bool() });
            if PathPattern::narrow(&source).is_ok_and(|pattern| pattern.may_touch(&target)) {
                touched += 1;
                let cues = of_targets([&target].into_iter());
                assert!(is_filed_under(json!({"writes": [source]}), &cues), "{source} and {path}");
            }
        }
        assert!(touched > 0);
    }

    #[test]
    fn output_has_a_cue_of_each_error_that_is_in_it() {
        const WORDS: [&str; 10] =
            ["HTTP", "429", "error", "Locked", "lock", "*", "./a.js", "worker3", "锁定", "TS2304"];
        let (mut rng, mut found) = (fuzz::rng(2), 0);
        for _ in fuzz::rounds(3000) {
            let (source, output) = (joined(&mut rng, &WORDS, " "), joined(&mut rng, &WORDS, " "));
            let outline = Outline::of(&output);
            let Some(pattern) = ErrorPattern::new(&source).ok().filter(|it| it.is_in(&outline)) else { continue };
            found += 1;
            let cues = of_output(&outline, pattern.is_literal);
            assert!(is_filed_under(json!({"errors": [source]}), &cues), "{source} and {output}");
        }
        assert!(found > 0);
    }
}

//! Tells the lines that an output repeats from those it says once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dense;
use super::lines::Line;
use super::outliers::Column;
use super::signal::{self, Signal};
use super::template::{self, Token, hash};

/// Lines of one template, away from any failure, that make it routine.
const MIN_REPEATS: u32 = 5;
/// In a run that failed, up to this many may be its failures in words we do not know, if they are a small minority.
const MAX_MINORITY: u32 = 40;
/// Templates with the same opening that make the rest of their lines a free name, as in `Compiling NAME`.
const MIN_FAMILY: usize = 12;
const LEVELS: [&str; 5] = ["INFO", "DEBUG", "TRACE", "info", "debug"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rarity {
    Rare,
    /// Routine, but its template's first or last, or odd in one of its values.
    Example,
    Routine,
}

#[derive(Default)]
struct Template {
    first: usize,
    last: usize,
    count: u32,
    /// Those that are not part of a failure's report. What only comes with failures is never routine.
    background: u32,
    shown: u32,
}

/// `reported` marks the lines around the `failures`. Only plain lines are judged; the others come back as `Routine`.
pub fn rarity(lines: &[Line], reported: &[bool], failures: usize, failed: bool) -> Vec<Rarity> {
    let plain = || lines.iter().enumerate().filter(|(_, line)| line.signal == Signal::Plain);
    let mut keys = vec![0; lines.len()];
    plain().for_each(|(at, line)| keys[at] = template::of(line));
    let tally = |keys: &[u64]| {
        let mut templates = FxHashMap::<u64, Template>::default();
        for (at, _) in plain() {
            let template = templates.entry(keys[at]).or_insert(Template { first: at, ..Template::default() });
            template.last = at;
            template.count += 1;
            template.background += u32::from(!(reported[at] || (failed && signal::is_comparison(lines[at].body()))));
        }
        templates
    };
    let exact = tally(&keys);
    let mut columns = FxHashMap::<(u64, usize), Column>::default();
    for (at, line) in plain().filter(|(at, _)| exact[&keys[*at]].count >= 16) {
        for (place, token) in template::tokens(line.body()).enumerate() {
            if let Token::Value(value) = token {
                columns.entry((keys[at], place)).or_default().add(at, value);
            }
        }
    }
    let families = families(lines, &exact);
    keys.iter_mut().for_each(|key| *key = families.get(key).copied().unwrap_or(*key));
    let mut templates = tally(&keys);

    let passes = lines.iter().filter(|line| line.signal == Signal::Pass).count() as u32;
    let commonest = templates.values().map(|template| template.count).max().unwrap_or(0);
    // Where passing tests are recognised, so are failing ones.
    let minority = if failed && passes < MIN_REPEATS { (commonest / 4).min(MAX_MINORITY) } else { 0 };
    let mut rarity = vec![Rarity::Routine; lines.len()];
    for (at, line) in plain() {
        let template = templates.entry(keys[at]).or_default();
        template.shown += 1;
        let only_with_failures = template.background < MIN_REPEATS && template.count as usize <= 12 + 4 * failures;
        if only_with_failures || template.count <= minority {
            rarity[at] = Rarity::Rare;
        } else if template.shown <= 2 || at == template.last || (template.shown <= 8 && is_finding(line)) {
            rarity[at] = Rarity::Example;
        }
    }
    for at in columns.values().flat_map(Column::outliers) {
        if rarity[at] == Rarity::Routine {
            rarity[at] = Rarity::Example;
        }
    }
    rarity
}

/// A linter's line that has a place but no severity.
fn is_finding(line: &Line) -> bool {
    line.indent == 0 && signal::starts_with_location(line.body())
}

/// Maps each template that belongs to a family to the family's key.
fn families(lines: &[Line], templates: &FxHashMap<u64, Template>) -> FxHashMap<u64, u64> {
    let mut by_opening = FxHashMap::<u64, Vec<(u64, &Template)>>::default();
    for (key, template) in templates.iter().filter(|(_, template)| template.background > 0) {
        let line = &lines[template.first];
        if let Some(opening) = opening(line).filter(|_| !dense::is_sentence(line)) {
            by_opening.entry(opening).or_default().push((*key, template));
        }
    }
    let mut merged = FxHashMap::default();
    for (family, members) in by_opening.into_iter().filter(|(_, members)| members.len() >= MIN_FAMILY) {
        // Where one template outweighs all the others, they are events and not names.
        let counts = || members.iter().map(|(_, template)| template.count);
        if counts().max().unwrap_or(0) * 2 > counts().sum() {
            continue;
        }
        let body = |template: &Template| lines[template.first].body();
        let words_of = |template: &Template| words(body(template)).collect::<FxHashSet<_>>();
        let mut uses = FxHashMap::<&str, usize>::default();
        for word in members.iter().flat_map(|(_, template)| words_of(template)) {
            *uses.entry(word).or_default() += 1;
        }
        uses.retain(|_, count| *count * 5 >= members.len() * 4);
        let troubled = members.iter().filter(|(_, template)| signal::hints_at_trouble(body(template))).count();
        let trouble_is_rare = troubled <= 3 || troubled * 20 <= members.len();
        for (key, template) in &members {
            let own = words_of(template);
            let is_typical = uses.keys().all(|word| own.contains(word));
            if is_typical && !(trouble_is_rare && signal::hints_at_trouble(body(template))) {
                merged.insert(*key, family);
            }
        }
    }
    merged
}

fn words(body: &str) -> impl Iterator<Item = &str> {
    template::tokens(body).filter_map(Token::word)
}

/// A line's first word. In a log that is often the logger's name, so the next one counts too.
fn opening(line: &Line) -> Option<u64> {
    let mut words = words(line.body()).filter(|word| !LEVELS.contains(word));
    let first = words.next()?;
    let second = if line.is_stamped() || line.logged { words.next() } else { None };
    Some(hash((line.indent, template::opening_mark(line.body()), first, second, verdict(words))))
}

/// Whether a word for trouble in it may be meant as one. Before a verdict, it is part of a name.
pub fn is_suspect(line: &Line) -> bool {
    line.signal == Signal::Plain && signal::hints_at_trouble(line.body()) && verdict(words(line.body())).is_none()
}

/// A closing word in capitals.
fn verdict<'a>(words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    words.last().filter(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase()))
}

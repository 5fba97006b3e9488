//! Finds, in a later command line, the steps that try again what a failed one tried.

use throughline_shell::paths::{self, base_name};

use super::form::{Form, Step};

pub struct Pairing<'a> {
    /// Steps of the failed line, each with the later step that has its goal.
    pub pairs: Vec<[&'a Step; 2]>,
    /// The later line's other steps, up to its last paired one.
    pub added: Vec<&'a Step>,
    /// Every step of the failed line is run again on the same targets. Otherwise some are left out, or the same kind of
    /// command has other targets.
    pub is_exact: bool,
}

impl<'a> Pairing<'a> {
    pub fn of(failed: &'a Form, later: &'a Form) -> Option<Pairing<'a>> {
        let mut pairing = Pairing { pairs: Vec::new(), added: Vec::new(), is_exact: true };
        let mut rest = &later.steps[..];
        for (at, old) in failed.steps.iter().enumerate() {
            let is_last = at + 1 == failed.steps.len();
            let exact = rest.iter().position(|new| has_same_goal(old, new));
            pairing.is_exact &= exact.is_some();
            let alike = || rest.iter().position(|new| is_last && is_same_kind(old, new));
            if let Some(found) = exact.or_else(alike) {
                pairing.added.extend(&rest[..found]);
                pairing.pairs.push([old, &rest[found]]);
                rest = &rest[found + 1..];
            }
        }
        (!pairing.pairs.is_empty()).then_some(pairing)
    }
}

fn has_same_goal(old: &Step, new: &Step) -> bool {
    let covers = |step: &Step, other: &Step| {
        let is_there = |word: &str| other.words().any(|known| known == word || is_same_file(known, word));
        // A value with spaces is a program or a query, and not a setting.
        let is_text = |word: &&str| word.contains(char::is_whitespace) || step.has_option("-c --eval");
        let texts = step.words().filter(|word| is_text(word) && !step.has_option("-m -am --message"));
        (step.operands.iter().all(|operand| is_there(operand)), texts.into_iter().all(is_there))
    };
    // `git push -u origin main` has an operand that came with its option. A check that gains one only checks less.
    let gains_operands = new.options.len() > old.options.len() && !old.operands.is_empty() && !old.checks();
    // In `pip install -e .`, all that is installed stands behind an option.
    let installs_others =
        old.installs() && old.operands.len() == 1 && !old.words().all(|word| new.words().any(|it| it == word));
    old.family == new.family
        && !installs_others
        && !old.reads_heredoc()
        && covers(old, new) == (true, true)
        && (covers(new, old).0 || gains_operands)
}

/// The same program with the same subcommand.
fn is_same_kind(old: &Step, new: &Step) -> bool {
    fn subcommand(step: &Step) -> Option<&String> {
        step.operands.first().filter(|word| !word.contains(['/', '.', '_', ' ']))
    }
    let is_for_others = old.installs() && !old.words().skip(1).any(|word| new.words().any(|it| it == word));
    !is_for_others
        && old.family == new.family
        && subcommand(old) == subcommand(new)
        && !old.is_inline_script()
        && !new.is_inline_script()
}

fn is_same_file(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|path| paths::resolve("", path));
    base_name(&one) == base_name(&other) && (one.ends_with(&other) || other.ends_with(&one))
}

//! The secret filter. One pass finds short literal anchors, and a small check runs at each.
//!
//! A check reads a bounded stretch, or one that no other anchor of its kind reads, so time stays linear.

mod assignment;
mod bytes;
mod files;
mod login;
mod name;
mod private_key;
mod provider;
mod secret;
#[cfg(test)]
mod tests;
mod value;
mod yaml;

use std::array;
use std::borrow::Cow;
use std::iter::repeat;
use std::sync::LazyLock;

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::dfa::DFA;
pub use files::is_secret_file;
pub use secret::MASK;
use secret::{Check, Secret};

/// Raise this when the filter changes what it masks, so that indexes are built anew.
pub const REVISION: u32 = 2;
/// A mask changes what its neighbours look like, so masked text is read again.
const MAX_PASSES: usize = 8;

/// `text` with each secret value replaced by `[secret]`, on the same lines.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let secrets = scan(text.as_bytes());
        if secrets.is_empty() {
            break;
        }
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for Secret { span, .. } in secrets {
            masked.push_str(&text[copied..span.start]);
            masked.push_str(MASK);
            copied = span.end;
        }
        masked.push_str(&text[copied..]);
        text = Cow::Owned(masked);
    }
    text
}

/// What the first secret in `text` is, such as "a GitHub token".
pub fn find(text: &str) -> Option<&'static str> {
    scan(text.as_bytes()).first().map(|secret| secret.what)
}

/// As [`find`], for a value that only its name gives away, as in `{"password": "…"}`.
pub fn find_in_member(name: &str, value: &str) -> Option<&'static str> {
    if value.contains(char::is_whitespace) {
        return None;
    }
    let opening = format!("\"{name}\": ");
    let secrets = scan(format!("{opening}{}", serde_json::Value::from(value)).as_bytes());
    secrets.iter().find(|secret| secret.span.start == opening.len() + 1).map(|secret| secret.what)
}

#[derive(Clone, Copy)]
enum Rule {
    Provider(&'static provider::Format),
    PrivateKey,
    Kubernetes,
    Name,
    Other(Check),
}

/// The automaton that finds every anchor, and the rule of each.
static ANCHORS: LazyLock<(DFA, Vec<Rule>)> = LazyLock::new(|| {
    let providers = provider::FORMATS.iter().flat_map(|format| format.prefixes().map(|p| (p, Rule::Provider(format))));
    let keys = private_key::ANCHORS.map(|anchor| (anchor, Rule::PrivateKey));
    let names = name::ANCHORS.split(' ').map(|anchor| (anchor, Rule::Name));
    let kinds = yaml::KUBERNETES_ANCHORS.map(|anchor| (anchor, Rule::Kubernetes));
    let checks = provider::CHECKS.iter().chain(login::CHECKS);
    let others =
        checks.flat_map(|&(anchors, check)| anchors.split('|').map(move |anchor| (anchor, Rule::Other(check))));
    let (anchors, rules): (Vec<_>, _) = providers.chain(keys).chain(kinds).chain(names).chain(others).unzip();
    let finder = DFA::builder().ascii_case_insensitive(true).prefilter(false).build(anchors);
    (finder.expect("a few hundred short literals fit an automaton"), rules)
});

/// Where anchors end. Each step must wait for the one before it, so the parts of a long text are stepped in turn.
fn matching_states(finder: &DFA, text: &[u8]) -> Vec<(usize, StateID)> {
    const LANES: usize = 6;
    let step = |state, byte: &u8| finder.next_state(Anchored::No, state, *byte);
    let start = finder.start_state(Anchored::No).expect("it was built for this");
    let len = if text.len() < 256 { 0 } else { text.len() / LANES };
    let lanes: [&[u8]; LANES] = array::from_fn(|lane| &text[lane * len..][..len]);
    let lead_in = |lane: usize| &text[(lane * len).saturating_sub(finder.max_pattern_len())..lane * len];
    let mut states: [StateID; LANES] = array::from_fn(|lane| lead_in(lane).iter().fold(start, step));
    let mut found = Vec::new();
    for (end, bytes) in (0..len).map(|offset| (offset + 1, lanes.map(|lane| lane[offset]))) {
        states = array::from_fn(|lane| step(states[lane], &bytes[lane]));
        if states.iter().fold(false, |any, state| any | finder.is_special(*state)) {
            found.extend((0..LANES).map(|lane| (lane * len + end, states[lane])).filter(|it| finder.is_match(it.1)));
        }
    }
    let mut state = states[LANES - 1];
    for (at, byte) in text.iter().enumerate().skip(LANES * len) {
        state = step(state, byte);
        found.extend(finder.is_match(state).then_some((at + 1, state)));
    }
    found.sort_unstable();
    found
}

/// The secrets of `text`, in order and apart.
fn scan(text: &[u8]) -> Vec<Secret> {
    let (finder, rules) = &*ANCHORS;
    let mut secrets: Vec<Secret> = provider::zhipu_keys(text).collect();
    let mut covered = 0..0;
    let patterns_of = |state| (0..finder.match_len(state)).map(move |index| finder.match_pattern(state, index));
    for (end, found) in
        matching_states(finder, text).into_iter().flat_map(|(end, state)| repeat(end).zip(patterns_of(state)))
    {
        let (anchor, known) = (end - finder.pattern_len(found)..end, secrets.len());
        match rules[found] {
            Rule::PrivateKey => secrets.extend(private_key::body(text, anchor)),
            _ if covered.contains(&anchor.start) => {}
            Rule::Provider(format) => {
                let key = format.check(text, anchor);
                let partner = key.as_ref().and_then(|key| provider::aws_secret_after(text, key));
                secrets.extend(key.into_iter().chain(partner));
            }
            Rule::Kubernetes => secrets.extend(yaml::kubernetes_data(text, anchor)),
            Rule::Name => secrets.extend(assignment::check(text, anchor).unwrap_or_default()),
            Rule::Other(check) => secrets.extend(check(text, anchor)),
        }
        if let Some(last) = secrets[known..].last().filter(|last| last.span.end > covered.end) {
            covered = secrets[known].span.start..last.span.end;
        }
    }
    secrets.sort_by_key(|secret| secret.span.start);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    // A provider's name says more than the name its key was assigned to.
    for secret in &mut secrets {
        secret.what = provider::name_of(&text[secret.span.clone()]).unwrap_or(secret.what);
    }
    secrets
}

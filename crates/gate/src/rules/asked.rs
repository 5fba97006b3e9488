//! What the person has asked for, which lifts a rule that says "unless asked".

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use throughline_shell::listed;
use throughline_shell::paths::base_name;
use xxhash_rust::xxh3::xxh3_64;

use super::tokens::{self, Token};
use super::vocabulary::Sense::*;
use crate::trigger::Compiled;

/// A request stands at the start or the end of a long message, around what was pasted.
const MAX_END_BYTES: usize = 2000;
const MAX_WORDS: usize = 400;
/// The start of a short answer that lets the agent do what it has proposed.
const AGREEMENT: &str = "yes y yep yeah sure ok okay go do proceed approved confirmed lgtm 好 是 对 可 行 同 确 嗯";
const MAX_AGREEMENT_CHARS: usize = 40;
/// Asking for the first is asking for the others too.
const IMPLIED: [(&str, &[&str]); 3] = [
    ("git-push", &["git-commit"]),
    ("gh pr create", &["git-commit", "git-push", "git checkout -b"]),
    ("release", &["git-commit", "git-push", "git tag *", "git push --tags"]),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Asked {
    /// Hashes, so that a hook's state holds none of the message.
    words: BTreeSet<u32>,
    has_agreed: bool,
    /// The agent has done something that was asked for, so the next message starts afresh.
    pub is_used: bool,
}

impl Asked {
    pub fn hear(&mut self, message: &str) {
        if self.is_used || self.words.len() > MAX_WORDS {
            *self = Asked::default();
        }
        let start = &message[..message.floor_char_boundary(MAX_END_BYTES)];
        let end = &message[message.ceil_char_boundary(message.len().saturating_sub(MAX_END_BYTES)).max(start.len())..];
        let tokens = tokens::of_plain_text(&format!("{start}\n{end}"));
        let opening = tokens.first().and_then(|first| first.text.split(' ').next()).unwrap_or_default();
        let is_negative = tokens::has(&tokens, &[Never, Avoid, Not, Without]);
        self.has_agreed = listed(AGREEMENT, opening) && message.chars().count() <= MAX_AGREEMENT_CHARS && !is_negative;

        let mut is_negated = false;
        for (at, token) in tokens.iter().enumerate() {
            is_negated = match token.sense {
                Never | Avoid | Not | Without | Instead => {
                    !tokens[at + 1..].first().is_some_and(|next| next.sense == Skip)
                }
                _ => {
                    is_negated
                        && !token.is(&[Comma, Dash, End, Because])
                        && !(token.sense == Word && token.is_chinese())
                }
            };
            // "The last commit" and 提交按钮 ask for nothing.
            let follows_a_determiner = at > 0
                && (tokens[at - 1].is(&[Existing, In]) || listed("last latest which what each", &tokens[at - 1].text));
            let qualifies_a_noun = token.is_chinese() && tokens.get(at + 1).is_some_and(|next| next.sense == Word);
            for word in words_of(token, is_negated).iter().map(|word| hash(word)) {
                if is_negated {
                    self.words.remove(&word);
                } else if token.sense != Term || !(follows_a_determiner || qualifies_a_noun) {
                    self.words.insert(word);
                }
            }
        }
    }

    pub fn covers(&self, trigger: &Compiled) -> bool {
        let has = |word: &str| self.words.contains(&hash(word));
        let has_command = |command: &str| {
            let words: Vec<&str> = command.split(' ').filter(|word| !word.contains('*')).collect();
            has(command) || words[usize::from(words.len() > 1)..].iter().all(|word| has(word))
        };
        let mut paths = trigger.writes.iter().chain(&trigger.guard.paths);
        self.has_agreed
            || trigger.ops.iter().any(|op| has(&op.to_string()))
            || trigger.commands.iter().any(|pattern| has_command(&pattern.source))
            || paths.any(|pattern| has(&pattern.source) || has(base_name(&pattern.source)))
    }
}

/// The names under which a trigger may know what `token` speaks of.
fn words_of(token: &Token, is_negated: bool) -> Vec<String> {
    let meaning = token.meaning;
    let mut words: Vec<String> =
        token.text.split([' ', '/']).filter(|word| word.is_ascii()).map(String::from).collect();
    if meaning.sense == Term {
        words.extend(meaning.ops.iter().chain(&meaning.commands).chain(&meaning.paths).map(|name| name.to_string()));
    }
    words.extend(
        token.text.strip_prefix("git ").and_then(|rest| rest.split(' ').next()).map(|verb| format!("git-{verb}")),
    );
    if !is_negated {
        let implied = IMPLIED.iter().filter(|(name, _)| words.iter().any(|word| word == name));
        words.extend(implied.flat_map(|(_, others)| others.iter().map(|name| name.to_string())).collect::<Vec<_>>());
    }
    words
}

fn hash(word: &str) -> u32 {
    xxh3_64(word.trim_start_matches('-').to_lowercase().as_bytes()) as u32
}

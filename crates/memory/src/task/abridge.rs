//! Shortens recorded words without rewording them.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::{clip, pattern};

const GAP: &str = " […] ";
const SHORT_SENTENCE: usize = 100;

/// Words with which people lay down how work is to be done.
pub static CONSTRAINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:don['’]?t|do not|never|must|mustn['’]t|should not|shouldn['’]t|make sure|be sure|avoid|no need)\b|^\W*(?:please )?(?:only|keep|leave|no|always)\b|不要|不能|不许|不得|不用|别|禁止|必须|务必|一定|只能|保持",
    )
});

/// Words with which an agent reports what it has learnt.
pub static FINDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:cause[ds]?|because|found|the (?:issue|problem|bug|fix) is|turns out|revert(?:ed|ing)?|und(?:o|id|one)|ruled? out|(?:didn|doesn|won)['’]t work|did not work|still fail\w*|decided)\b|原因|因为|发现|问题在|回退|撤销|排除|决定|剩下|下一步",
    )
});

pub fn length(text: &str) -> usize {
    text.chars().count()
}

/// At most `max` characters of `text`: the sentences that `matter`, as far as half the room goes, then its start and
/// its end. What is left out shows as `[…]`.
pub fn abridged(text: &str, max: usize, matters: &Regex) -> String {
    if length(text) <= max {
        return text.to_owned();
    }
    let pieces: Vec<&str> =
        text.split_inclusive(['\n', '。', '！', '；']).flat_map(|line| line.split_inclusive(". ")).collect();
    let mut kept = vec![false; pieces.len()];
    // One gap is paid for here, and one more by each piece that starts a stretch of its own.
    let mut used = length(GAP);
    let mut keep = |at: usize, up_to: usize| {
        let touches_a_stretch = at == 0 || kept[at - 1] || kept.get(at + 1) == Some(&true);
        let cost = length(pieces[at]) + if touches_a_stretch { 0 } else { length(GAP) };
        if !kept[at] && used + cost <= up_to {
            (kept[at], used) = (true, used + cost);
        }
        kept[at]
    };
    if !keep(0, max) {
        return clip(text, max).into_owned();
    }
    // The shortest first: a rule is seldom long, while a pasted sentence that happens to say "must" often is.
    let mut mattering: Vec<usize> = (1..pieces.len()).filter(|&at| matters.is_match(pieces[at])).collect();
    mattering.sort_by_key(|&at| length(pieces[at]) > SHORT_SENTENCE);
    for at in mattering {
        keep(at, max / 2);
    }
    // People end with what they want, and agents with what they will do next.
    for at in (pieces.len().saturating_sub(2).max(1)..pieces.len()).rev() {
        keep(at, max * 2 / 3);
    }
    for at in 1..pieces.len() {
        if !keep(at, max) {
            break;
        }
    }
    // A long piece may have ended the start early, and the room that is left goes to the end.
    for at in (1..pieces.len()).rev() {
        if !keep(at, max) {
            break;
        }
    }

    let mut result = String::new();
    for (at, piece) in pieces.iter().enumerate() {
        if kept[at] {
            result += piece;
        } else if kept[at - 1] {
            result += GAP;
        }
    }
    clip(result.trim_end(), max).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_outlasts_what_was_pasted_around_it() {
        let log = "at node:internal/process\n".repeat(200);
        for rule in ["Don't push.", "不要推送。"] {
            let short = abridged(&format!("Fix the refund.\n{log}{rule}\n{log}Thanks"), 300, &CONSTRAINT);
            assert!(length(&short) <= 300 && short.starts_with("Fix the refund.") && short.contains(rule), "{short}");
        }
    }
}

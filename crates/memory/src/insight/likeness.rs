//! Whether two insights are the same one. Sharing words is not enough: "staging" for "production", or
//! "never" for "always", makes another lesson, and a wrong merge hides one of them.

use xxhash_rust::xxh3::xxh3_64;

use super::Settings;
use super::model::{Content, Kind};
use throughline_base::text::terms::{fold, is_cjk, stem};

/// Beside these, any word that ends in `n't`.
const NEGATIONS: &[&str] = &[
    "never",
    "not",
    "no",
    "dont",
    "cannot",
    "avoid",
    "forbidden",
    "prohibited",
    "disallowed",
    "banned",
    "не",
    "никогда",
    "不",
    "没",
    "未",
    "别",
    "勿",
    "禁止",
    "严禁",
    "避免",
];
/// Words whose presence changes the tone of a rule and not what it says.
const FILLERS: [&str; 28] = [
    "a",
    "an",
    "the",
    "is",
    "are",
    "be",
    "do",
    "does",
    "always",
    "must",
    "should",
    "ever",
    "please",
    "всегда",
    "的",
    "了",
    "要",
    "请",
    "切",
    "绝",
    "总是",
    "始终",
    "一定",
    "必须",
    "务必",
    "永远",
    "千万",
    "应该",
];

#[derive(Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// They speak of one thing, and one forbids what the other asks.
    Opposed,
    Similar,
    Unrelated,
}

/// A sentence as its words in order, with negation taken out and noted.
#[derive(Default)]
struct Wording {
    words: Vec<u64>,
    /// Before which words a negation stood.
    negations: Vec<usize>,
    /// How many words stand before the first comma, full stop or reason, if there is one.
    first_clause: Option<usize>,
}

impl Wording {
    fn of(text: &str) -> Wording {
        let text = fold(text).to_lowercase().replace('’', "'");
        let mut wording = Wording::default();
        let mut rest = text.as_str();
        while let Some(whole) = next_word(&mut rest) {
            let word = whole.trim_end_matches(['.', ',', ';', ':', '!', '?']);
            if ["because", "since", "因"].contains(&word) {
                wording.first_clause.get_or_insert(wording.words.len());
            }
            if NEGATIONS.contains(&word) || word.ends_with("n't") {
                wording.negations.push(wording.words.len());
            } else if !word.is_empty() && !(FILLERS.contains(&word) && (word != "a" || rest.starts_with(' '))) {
                wording.words.push(xxh3_64(stem(word).as_bytes()));
            }
            if word != whole || rest.starts_with('。') {
                wording.first_clause.get_or_insert(wording.words.len());
            }
        }
        if wording.words.is_empty() && !text.trim().is_empty() {
            wording.words.push(xxh3_64(text.trim().as_bytes()));
        }
        wording
    }

    /// Punctuation apart.
    fn says(&self) -> (&[u64], &[usize]) {
        (&self.words, &self.negations)
    }

    fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Shared words, as a share of the longer wording.
    fn overlap(&self, other: &Wording) -> f32 {
        let (short, long) = if self.words.len() < other.words.len() { (self, other) } else { (other, self) };
        let shared = if short.words.len() <= 32 {
            short.words.iter().filter(|word| long.words.contains(word)).count()
        } else {
            let known: rustc_hash::FxHashSet<_> = long.words.iter().collect();
            short.words.iter().filter(|word| known.contains(word)).count()
        };
        shared as f32 / long.words.len().max(1) as f32
    }

    /// Whether one is the other with a few words added, none replaced.
    fn rewords(&self, other: &Wording, least_overlap: f32) -> bool {
        let (short, long) = if self.words.len() < other.words.len() { (self, other) } else { (other, self) };
        let mut remaining = long.words.iter();
        short.negations.len() == long.negations.len()
            && short.words.len() as f32 >= least_overlap * long.words.len() as f32
            && short.words.iter().all(|word| remaining.any(|candidate| candidate == word))
    }

    fn opposes(&self, other: &Wording, least_overlap: f32) -> bool {
        self.negations.is_empty() != other.negations.is_empty() && self.overlap(other) >= least_overlap
    }

    /// Whether they open with one clause, negated in only one of them, whatever reasons follow.
    fn opens_against(&self, other: &Wording) -> bool {
        let clause = |wording: &Wording| wording.first_clause.unwrap_or(wording.words.len());
        let length = clause(self).min(clause(other));
        let is_negated = |wording: &Wording| wording.negations.first().is_some_and(|at| *at < length);
        self.words[..length] == other.words[..length] && is_negated(self) != is_negated(other)
    }
}

/// A word of a spaced script keeps its signs (`c++`, `--force`); Chinese goes by characters.
fn next_word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let is_gap = |c: char| c.is_whitespace() || "。、“”「」`\"".contains(c);
    *rest = rest.trim_start_matches(is_gap);
    let first = rest.chars().next()?;
    let length = if is_cjk(first) {
        NEGATIONS
            .iter()
            .chain(&FILLERS)
            .find(|word| rest.starts_with(**word))
            .map_or(first.len_utf8(), |word| word.len())
    } else {
        rest.find(|c| is_gap(c) || is_cjk(c)).unwrap_or(rest.len())
    };
    let (word, after) = rest.split_at(length);
    *rest = after;
    Some(word)
}

pub struct Subject {
    kind: Kind,
    title: Wording,
    /// The pattern, problem or topic.
    situation: Wording,
    /// Whether the title says something that the situation does not.
    titled: bool,
    remedy: Wording,
}

impl Subject {
    pub fn of(content: &Content) -> Subject {
        let situation = [&content.pattern, &content.problem, &content.topic].map(String::as_str).join(" ");
        let remedy =
            [&content.fix, &content.solution, &content.choice, &content.body].into_iter().chain(&content.steps);
        Subject {
            kind: content.kind,
            title: Wording::of(&content.title),
            situation: Wording::of(&situation),
            titled: content.title != content.default_title(),
            remedy: Wording::of(&remedy.map(String::as_str).collect::<Vec<_>>().join(" ")),
        }
    }

    /// What it is about, in its author's fullest words.
    fn heading(&self) -> &Wording {
        if self.titled || self.situation.is_empty() { &self.title } else { &self.situation }
    }

    pub fn compare(&self, other: &Subject, settings: &Settings) -> Likeness {
        let both_situated = !self.situation.is_empty() && !other.situation.is_empty();
        let (mine, theirs) = match both_situated && !(self.titled && other.titled) {
            true => (&self.situation, &other.situation),
            false => (self.heading(), other.heading()),
        };
        let overlap = mine.overlap(theirs).max(self.situation.overlap(&other.situation));
        if overlap < settings.reinforce_band.min(settings.dedup_overlap) {
            return Likeness::Unrelated;
        }
        // Added words may narrow a lesson ("… on Windows"), so they pass as a rewording only if the remedy is the same.
        let same_remedy = !self.remedy.is_empty() && self.remedy.says() == other.remedy.says();
        let agree = |a: &Wording, b: &Wording| {
            a.says() == b.says() || (same_remedy && a.words != b.words && a.rewords(b, settings.dedup_overlap))
        };
        let same_subject = agree(mine, theirs) && (!both_situated || agree(&self.situation, &other.situation));
        if mine.opposes(theirs, 0.75)
            || self.situation.opposes(&other.situation, 0.75)
            || self.remedy.opposes(&other.remedy, 0.6)
            || self.remedy.opens_against(&other.remedy)
        {
            Likeness::Opposed
        } else if same_subject && self.kind == other.kind {
            Likeness::Same
        } else {
            Likeness::Similar
        }
    }
}

/// Equal for insights that say the same in the same words. The store finds twins in other projects by it.
pub fn gist(content: &Content) -> i64 {
    let subject = Subject::of(content);
    xxh3_64(format!("{:?}{:?}", subject.heading().says(), subject.remedy.says()).as_bytes()) as i64
}

#[cfg(test)]
mod tests {
    use super::Likeness::*;
    use super::*;

    #[test]
    fn only_the_same_subject_is_the_same_insight() {
        let lesson = |(title, fix): (&str, &str)| {
            Subject::of(&Content { title: title.into(), fix: fix.into(), ..Content::default() })
        };
        for (a, b, expected) in [
            (("Prices drift when summed", "Round at the end"), ("prices drift when summed.", "Store cents"), Same),
            (
                ("Run migrations before the server starts", "Use make up"),
                ("Always run migrations before the dev server starts", "use make up"),
                Same,
            ),
            (("退款要带幂等键", "用订单号"), ("退款必須帶冪等鍵。", "用退款序号"), Same),
            (
                ("Deploy to staging needs the VPN", "Connect"),
                ("Deploy to production needs the VPN", "Connect"),
                Similar,
            ),
            (
                ("The nightly build fails", "Clear the cache"),
                ("The nightly build fails on Windows", "Use short paths"),
                Unrelated,
            ),
            (("Lesson 12 about the cart", "x"), ("Lesson 13 about the cart", "x"), Similar),
            (("Copy prod to staging", "x"), ("Copy staging to prod", "x"), Similar),
            (("Formatting of C++ files", "x"), ("Formatting of C# files", "x"), Similar),
            (("Use pnpm not npm", ""), ("Not pnpm use npm", ""), Similar),
            (("Always squash before merging", ""), ("Never squash before merging", ""), Opposed),
            (("Merging", "Always squash the commits"), ("Merging", "Don’t squash the commits"), Opposed),
            (("The cache is cleared on restart", "x"), ("The cache isn't cleared on restart", "x"), Opposed),
            (("订单支付时可以退款", "x"), ("订单未支付时可以退款", "x"), Opposed),
            (
                ("Pushing", "Always force push, it is quick"),
                ("Pushing", "Never force push because CI caches break"),
                Opposed,
            ),
            (("Pushing", "Force pushing is allowed"), ("Pushing", "Force pushing is forbidden"), Opposed),
            (("推送", "总是强推"), ("推送", "永远不要强推，评审意见会丢失"), Opposed),
            (("Pushing", "Rebase first"), ("Pushing", "Rebase first, and do not touch the tags of others"), Same),
            (("合并前总是压缩提交", ""), ("合并前不要压缩提交", ""), Opposed),
        ] {
            assert_eq!(lesson(a).compare(&lesson(b), &Settings::default()), expected, "{a:?} and {b:?}");
        }
    }
}

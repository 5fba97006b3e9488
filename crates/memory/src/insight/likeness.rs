//! Whether a new save is an insight that is already known. A shared title is not enough, nor are shared words:
//! "staging" for "production" makes another lesson. A wrong merge hides advice, while a missed one only leaves two
//! insights that name each other, so every doubt ends in `Similar`.

use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Run, fold, runs, stem};
use xxhash_rust::xxh3::xxh3_64;

use super::catalog::{Cue, Selection};
use super::model::{Content, Kind};
use super::settings::Settings;
use super::wording::Wording;

/// How many telling words a stated mistake needs before it is one point and not a field of them. It needs more
/// when it also serves as the title, since it is then the only thing that the two saves share.
const MIN_WORDS_UNDER_A_TITLE: f32 = 2.0;
const MIN_WORDS_ALONE: f32 = 4.0;
/// These say that something is wrong, and nothing about what.
const TROUBLE: [&str; 11] =
    ["fail", "failur", "error", "problem", "issu", "broken", "失败", "错误", "问题", "报错", "异常"];
/// Advice that opens with one of these is meant to stand beside earlier advice.
const ADDITIONS: [&str; 9] =
    ["also ", "or ", "alternatively", "another ", "additionally", "另外", "也可", "还要", "或者"];

/// How a new save stands to an insight that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// It says the same again, and at most fills in what was left out.
    Repeats,
    /// It plainly corrects or extends the same point.
    Corrects,
    /// They speak of one thing, and one forbids what the other asks.
    Opposed,
    /// They have one title, and may or may not make one point.
    Namesake,
    Similar,
    Unrelated,
}

pub struct Subject {
    kind: Kind,
    title: Wording,
    /// The pattern, problem or topic.
    situation: Wording,
    /// Whether the title says something that the situation does not.
    titled: bool,
    /// Whether the pattern or problem is exact enough to have one right answer. A topic never is.
    is_one_point: bool,
    /// The fix, solution, choice, body and steps.
    advice: [Wording; 5],
    is_an_addition: bool,
    /// The reason, and what the trigger prevents.
    grounds: [Wording; 2],
    /// When it fires, its guards, and the code that it names.
    targets: [Vec<u64>; 3],
}

impl Subject {
    pub fn of(content: &Content) -> Subject {
        let (title, situation) = (Wording::of(&content.title), Wording::of(&situation_of(content)));
        let least_words = if title.says() == situation.says() { MIN_WORDS_ALONE } else { MIN_WORDS_UNDER_A_TITLE };
        let opening = [&content.fix, &content.solution].map(|advice| advice.to_lowercase());
        let prevents = content.trigger.as_ref().map_or("", |trigger| &trigger.prevents);
        Subject {
            kind: content.kind,
            title,
            situation,
            titled: content.title != content.default_title(),
            is_one_point: telling_words(&content.pattern) + telling_words(&content.problem) >= least_words,
            advice: advice_of(content).map(|text| Wording::of(&text)),
            is_an_addition: ADDITIONS.iter().any(|word| opening.iter().any(|advice| advice.starts_with(word))),
            grounds: [Wording::of(&content.reason), Wording::of(prevents)],
            targets: targets_of(content),
        }
    }

    /// What it is about, in its author's fullest words.
    fn heading(&self) -> &Wording {
        if self.titled || self.situation.is_empty() { &self.title } else { &self.situation }
    }

    /// The keys of those among `known` that may be anything but [`Likeness::Unrelated`] to it.
    pub fn candidates(&self, known: &Selection, settings: &Settings) -> Vec<i64> {
        let mut found = known.filed_under([title_cue(&self.title)]);
        for wording in [&self.title, &self.situation] {
            // The overlap counts the words of the shorter of two wordings, which may be either.
            let mut most_shared = vec![0; known.len()];
            for (word, times) in wording.counted_words() {
                known.weighed(word_cue(word)).for_each(|(at, theirs)| most_shared[at] += times.max(theirs));
            }
            let (length, least) = (wording.says().0.len().max(1) as f32, least_overlap(settings));
            found.extend((0..known.len()).filter(|&at| most_shared[at] as f32 / length >= least));
        }
        found.into_iter().map(|at| known.card(at).key).collect()
    }

    pub fn compare(&self, old: &Subject, settings: &Settings) -> Likeness {
        let both_situated = !self.situation.is_empty() && !old.situation.is_empty();
        let (heading, old_heading) = if both_situated && !(self.titled && old.titled) {
            (&self.situation, &old.situation)
        } else {
            (self.heading(), old.heading())
        };
        let is_namesake = self.title.says() == old.title.says();
        let overlap = heading.overlap(old_heading).max(self.situation.overlap(&old.situation));
        if !is_namesake && overlap < least_overlap(settings) {
            return Likeness::Unrelated;
        }
        if heading.opposes(old_heading) && heading.says() != old_heading.says() {
            return Likeness::Opposed;
        }
        let subjects = [(heading, old_heading), (&self.situation, &old.situation)];
        let subjects = &subjects[..if both_situated { 2 } else { 1 }];
        let merge = if self.kind != old.kind {
            None
        } else if subjects.iter().all(|(new, old)| new.says() == old.says()) {
            self.on_the_same_subject(old, both_situated, settings)
        } else {
            self.on_a_reworded_subject(old, subjects, settings)
        };
        match merge {
            Some(merge) => merge,
            None if self.opposes(old) => Likeness::Opposed,
            None if is_namesake => Likeness::Namesake,
            None => Likeness::Similar,
        }
    }

    fn on_the_same_subject(&self, old: &Subject, both_situated: bool, settings: &Settings) -> Option<Likeness> {
        let shares_advice = both_filled(&self.advice, &old.advice).next().is_some();
        let changed: Vec<_> = both_filled(&self.advice, &old.advice).filter(differ).collect();
        let changes_grounds = both_filled(&self.grounds, &old.grounds).any(|pair| differ(&pair));
        if !shares_advice {
            // Each may have said its own thing in another field, and the merged text would join the two.
            let only_fills_in = self.is_bare()
                || (old.is_bare() && !self.aims_elsewhere(old))
                || (both_situated && !self.has_advice() && !changes_grounds)
                || (both_situated && !old.has_advice() && !changes_grounds && !self.aims_elsewhere(old));
            return if only_fills_in { Some(Likeness::Repeats) } else { None };
        }
        if changed.is_empty() {
            return Some(if changes_grounds { Likeness::Corrects } else { Likeness::Repeats });
        }
        if self.aims_elsewhere(old) {
            return None;
        }
        if changed.iter().all(|(new, old)| new.names_the_error_of(old)) {
            return Some(Likeness::Corrects);
        }
        let is_touched_up = |(new, old): &(&Wording, &Wording)| {
            new.keeps_all_of(old) || new.adds_words_to(old, settings.dedup_overlap) || new.changes_an_amount_of(old)
        };
        let answers_the_same_mistake = both_situated && self.is_one_point && old.is_one_point && !self.is_an_addition;
        if (changed.iter().all(is_touched_up) || answers_the_same_mistake) && !self.opposes(old) {
            return Some(Likeness::Corrects);
        }
        None
    }

    /// Added words may narrow a lesson ("… on Windows"), so they pass as a rewording only if the advice is the same.
    fn on_a_reworded_subject(
        &self,
        old: &Subject,
        subjects: &[(&Wording, &Wording)],
        settings: &Settings,
    ) -> Option<Likeness> {
        let least = settings.dedup_overlap;
        let is_reworded = subjects.iter().all(|(new, old)| {
            new.says() == old.says() || new.adds_words_to(old, least) || old.adds_words_to(new, least)
        });
        let has_same_advice = self.has_advice() && !self.advice.iter().zip(&old.advice).any(|pair| differ(&pair));
        if is_reworded && has_same_advice && !self.aims_elsewhere(old) { Some(Likeness::Corrects) } else { None }
    }

    fn has_advice(&self) -> bool {
        self.advice.iter().any(|advice| !advice.is_empty())
    }

    /// Whether its heading is all that it says.
    fn is_bare(&self) -> bool {
        !self.has_advice() && self.grounds.iter().all(Wording::is_empty) && (!self.titled || self.situation.is_empty())
    }

    /// Whether both say when they fire, where they apply or which code they mean, and agree on none of it.
    fn aims_elsewhere(&self, old: &Subject) -> bool {
        let mut pairs = self.targets.iter().zip(&old.targets);
        pairs.any(|(new, old)| !new.is_empty() && !old.is_empty() && !new.iter().any(|target| old.contains(target)))
    }

    fn opposes(&self, old: &Subject) -> bool {
        let is_opposed = |new: &Wording, old: &Wording| new.says() != old.says() && new.opposes(old);
        is_opposed(&self.situation, &old.situation)
            || self.advice.iter().any(|advice| old.advice.iter().any(|other| is_opposed(advice, other)))
    }
}

/// Below this, only namesakes are related.
fn least_overlap(settings: &Settings) -> f32 {
    settings.reinforce_band.min(settings.dedup_overlap)
}

/// What [`Subject::candidates`] finds an insight by.
pub fn cues_of(content: &Content) -> Vec<(Cue, u32)> {
    let (title, situation) = (Wording::of(&content.title), Wording::of(&situation_of(content)));
    let words = title.counted_words().into_iter().chain(situation.counted_words());
    words.map(|(word, times)| (word_cue(word), times)).chain([(title_cue(&title), 0)]).collect()
}

fn title_cue(title: &Wording) -> Cue {
    Cue::new("title", Vec::from_iter(title.says().0.iter().flat_map(|word| word.to_le_bytes())))
}

fn word_cue(word: u64) -> Cue {
    Cue::new("subject", word.to_le_bytes())
}

fn both_filled<'a>(new: &'a [Wording], old: &'a [Wording]) -> impl Iterator<Item = (&'a Wording, &'a Wording)> {
    new.iter().zip(old).filter(|(new, old)| !new.is_empty() && !old.is_empty())
}

fn differ((new, old): &(&Wording, &Wording)) -> bool {
    new.says() != old.says()
}

fn situation_of(content: &Content) -> String {
    [&content.pattern, &content.problem, &content.topic].map(String::as_str).join(" ")
}

fn advice_of(content: &Content) -> [String; 5] {
    let Content { fix, solution, choice, body, steps, .. } = content;
    [fix.clone(), solution.clone(), choice.clone(), body.clone(), steps.join("\n")]
}

fn targets_of(content: &Content) -> [Vec<u64>; 3] {
    let mut targets: [Vec<&String>; 3] = Default::default();
    let [moments, guards, code] = &mut targets;
    if let Some(trigger) = &content.trigger {
        if let Some(when) = &trigger.when {
            moments
                .extend([&when.commands, &when.ops, &when.writes, &when.intents, &when.errors].into_iter().flatten());
        }
        if let Some(guard) = &trigger.guard {
            guards.extend([&guard.paths, &guard.not_paths, &guard.hosts, &guard.tags].into_iter().flatten());
        }
        moments.extend([&trigger.keywords, &trigger.symbols, &trigger.actions, &trigger.paths].into_iter().flatten());
    }
    code.extend(content.files.iter().chain(&content.symbols));
    targets.map(|names| names.into_iter().map(|name| xxh3_64(name.as_bytes())).collect())
}

/// Two Chinese characters count as a word.
fn telling_words(text: &str) -> f32 {
    let mut count = 0.0;
    for run in runs(&fold(text).to_lowercase()) {
        count += match run {
            Run::Word(word) if is_stopword(&stem(word)) || TROUBLE.contains(&&*stem(word)) => 0.0,
            Run::Word(_) => 1.0,
            Run::Cjk(run) => {
                let trouble = TROUBLE.iter().filter(|word| run.contains(**word)).count();
                run.chars().count() as f32 / 2.0 - trouble as f32
            }
        };
    }
    count
}

/// Equal for insights that say the same in the same words. The store finds twins in other projects by it.
pub fn gist(content: &Content) -> i64 {
    let situation = Wording::of(&situation_of(content));
    let is_titled = content.title != content.default_title() || situation.is_empty();
    let heading = if is_titled { Wording::of(&content.title) } else { situation };
    let advice = Wording::of(&advice_of(content).join(" "));
    xxh3_64(format!("{:?}{:?}", heading.says(), advice.says()).as_bytes()) as i64
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Likeness::*;
    use super::*;
    use crate::insight::fields::Fields;

    #[track_caller]
    fn check(old: Value, new: Value, expected: Likeness) {
        let subject = |given: &Value| {
            let fields: Fields = serde_json::from_value(given.clone()).unwrap();
            Subject::of(&fields.laid_over(&Content::default()).unwrap())
        };
        assert_eq!(subject(&new).compare(&subject(&old), &Settings::default()), expected, "{old} and then {new}");
    }

    #[test]
    fn under_one_title_the_advice_decides() {
        for (old, new, expected) in [
            ("Use make up", "use make up.", Repeats),
            ("Take a backup first", "Name files by timestamp", Namesake),
            ("先备份数据库", "文件按时间戳命名", Namesake),
            ("Run gofmt before committing", "Run prettier before committing", Namesake),
            ("Drain the queue, then wait a minute", "Drain the queue", Namesake),
            ("Retry on 502", "Retry on 429", Namesake),
            ("Run make", "Run make docs to build the manual", Namesake),
            ("Use pnpm install", "Do not use npm install", Namesake),
            ("Run the migrations", "Don't forget to run the migrations", Namesake),
            ("Use pnpm install", "Use pnpm install, not npm", Corrects),
            ("Use pnpm install, not npm", "Use pnpm install", Namesake),
            ("用 pnpm 安装", "用 pnpm 安装，不要用 npm", Corrects),
            ("Rebase first", "Rebase first, and do not touch the tags of others", Corrects),
            ("Use npm install", "Use pnpm install instead of npm", Corrects),
            ("The dev server is on port 3000", "The dev server is on port 4000", Corrects),
            ("超时设为 30 秒", "超时设为 60 秒", Corrects),
            ("Run cargo test before pushing", "Run cargo test --workspace before pushing", Corrects),
            ("Always squash the commits", "Don’t squash the commits", Opposed),
            ("Always force push, it is quick", "Never force push because CI caches break", Opposed),
            ("Always force push", "Never force push to main", Opposed),
            ("Force pushing is allowed", "Force pushing is forbidden", Opposed),
            ("总是强推", "永远不要强推，评审意见会丢失", Opposed),
        ] {
            check(json!({"title": "Rules", "fix": old}), json!({"title": "Rules", "fix": new}), expected);
        }
    }

    #[test]
    fn with_the_same_advice_the_title_decides() {
        for (old, new, expected) in [
            ("退款要带幂等键", "退款必須帶冪等鍵。", Repeats),
            ("Run migrations before the server starts", "Always run migrations before the dev server starts", Corrects),
            ("Deploy to staging needs the VPN", "Deploy to production needs the VPN", Similar),
            ("The nightly build fails", "The nightly build fails on Windows", Unrelated),
            ("Lesson 12 about the cart", "Lesson 13 about the cart", Similar),
            ("Copy prod to staging", "Copy staging to prod", Similar),
            ("Formatting of C++ files", "Formatting of C# files", Similar),
            ("Always squash before merging", "Never squash before merging", Opposed),
            ("The cache is cleared on restart", "The cache isn't cleared on restart", Opposed),
            ("订单支付时可以退款", "订单未支付时可以退款", Opposed),
            ("合并前总是压缩提交", "合并前不要压缩提交", Opposed),
        ] {
            check(json!({"title": old, "fix": "x"}), json!({"title": new, "fix": "x"}), expected);
        }
    }

    #[test]
    fn a_new_answer_replaces_the_old_only_for_one_exact_mistake() {
        let lesson = |fix| json!({"title": "Money", "pattern": "Prices drift when summed", "fix": fix});
        check(lesson("Round at the end"), lesson("Store integer cents"), Corrects);
        check(lesson("Round at the end"), lesson("Also show two decimals"), Namesake);
        for (problem, expected) in [
            ("Docker build fails", Namesake),
            ("数据库迁移失败", Namesake),
            ("The gateway sends each refund callback twice", Corrects),
            ("支付网关重复发送回调", Corrects),
        ] {
            let note = |solution| json!({"kind": "experience", "problem": problem, "solution": solution});
            check(note("One thing"), note("Something else"), expected);
        }
        let decision =
            |choice| json!({"kind": "decision", "topic": "Rules for database migration files", "choice": choice});
        check(decision("Plain SQL"), decision("Timestamps in names"), Namesake);
    }

    #[test]
    fn other_fields_and_other_targets_make_another_insight() {
        let firing = |fix, command| json!({"title": "Ports", "fix": fix, "trigger": {"when": {"commands": [command]}}});
        check(firing("Use port 3000", "npm start"), firing("Use port 5432", "psql"), Namesake);
        check(firing("Use port 3000", "npm start"), firing("Use port 3000", "npm run dev"), Repeats);
        check(json!({"title": "SQL", "fix": "Back up"}), json!({"title": "SQL", "body": "Use timestamps"}), Namesake);
        check(
            json!({"title": "SQL", "pattern": "No backup"}),
            json!({"title": "SQL", "fix": "Use timestamps"}),
            Namesake,
        );
        check(
            json!({"title": "SQL", "reason": "It is fast"}),
            json!({"title": "SQL", "reason": "We know it"}),
            Namesake,
        );
        check(json!({"title": "Back up first"}), json!({"title": "Back up first", "fix": "Run make dump"}), Repeats);
        let procedure = |steps: &[&str]| json!({"kind": "procedure", "title": "Release", "steps": steps});
        check(procedure(&["Tag", "Push"]), procedure(&["Test", "Tag", "Push"]), Corrects);
        check(procedure(&["Build", "Deploy to staging"]), procedure(&["Build", "Deploy to production"]), Namesake);
    }
}

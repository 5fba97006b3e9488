//! `memory.capture`: notices when the user corrects the agent or lays down a rule.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;
use throughline_base::text::{clip, one_line, pattern};

use super::thresholds::YES;
use crate::asker::{Asker, Inquiry};
use crate::point::Point;
use crate::question::{Question, probability};

const MAX_MESSAGE_CHARS: usize = 1200;
const MAX_LESSON_CHARS: usize = 240;

impl Asker<'_> {
    /// The lesson in `message`, in the user's own words.
    pub(super) fn capture(&self, message: &str) -> Option<String> {
        let message = self.excerpt(message, MAX_MESSAGE_CHARS);
        let lesson = lesson_in(&message);
        if self.is_off(Point::Capture) || lesson.is_empty() {
            return None;
        }
        let question = Question::yes_or_no(
            "Does `user_message` say how work is to be done from now on?",
            "A correction or a standing rule, such as \"use pnpm here, not npm\"",
            "A task to do now, a question, or small talk",
        );
        let hearing = self.hear(Inquiry {
            point: Point::Capture,
            subject: None,
            state: json!({"user_message": message}),
            questions: vec![("lesson".into(), question)],
            listed_under: None,
        });
        let verdict = self.decide(&hearing, "ignore", |answers| {
            Some(if probability(answers, "lesson")? >= YES { "capture" } else { "ignore" })
        });
        (verdict.outcome == "capture").then_some(lesson)
    }
}

/// A lead-in needs its punctuation: without the comma, "no" is the point of "no force pushes".
fn lesson_in(message: &str) -> String {
    static LEAD_IN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?ix)^(?: (?: no | nope | wait | stop | hey | ok | okay | oh | hmm+ | sorry | wrong | hold\ on
                | 不 | 不对 | 不是 | 不行 | 等等 | 等一下 | 错了 | 其实 ) \s* (?:[,.!:;，。！：；—]+|-\s) \s* | actually\b,?\s* )+",
        )
    });
    clip(&LEAD_IN.replace(&one_line(message), ""), MAX_LESSON_CHARS).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_in_goes_and_a_negation_stays() {
        assert_eq!(lesson_in("No, wait - actually use\r\npnpm here"), "use pnpm here");
        assert_eq!(lesson_in("不对，等等！以后都用 pnpm"), "以后都用 pnpm");
        for whole in ["No force pushes on main", "wait for CI before merging", "不要用 npm", "no-verify is banned"] {
            assert_eq!(lesson_in(whole), whole);
        }
        assert_eq!(lesson_in(&"长".repeat(500)).chars().count(), MAX_LESSON_CHARS);
    }
}

//! `turn.completion` and `turn.continue`: whether the agent has stopped too soon.

use std::sync::LazyLock;
use std::thread;

use regex::Regex;
use serde_json::json;
use throughline_base::text::pattern;
use throughline_base::text::terms::fold;

use super::mark::MARK;
use super::thresholds::{NO, YES};
use crate::asker::{Asker, Inquiry};
use crate::decision::Hearing;
use crate::point::Point;
use crate::question::{Answers, Question, probability};
use crate::turn::{MAX_MESSAGE_CHARS, Turn};

const MAX_COMPLETION_NUDGES: u8 = 1;
const MAX_CONTINUATION_NUDGES: u8 = 2;
const VERIFY: &str = "You report the work as done, but no test, build, lint or run followed the last change. Check it \
    now, or tell the user plainly what is unverified.";
const GO_ON: &str = "You stopped before a step that you announced or that the user has already asked for. Take it now, \
    or say what blocks you. This approves nothing that the user did not ask for.";

#[derive(Debug, Default, PartialEq)]
pub struct Stop {
    /// A message that makes the agent go on.
    pub nudge: Option<String>,
    /// To be saved as a draft.
    pub lesson: Option<String>,
}

impl Asker<'_> {
    /// The agent has ended its turn with `reply`. The three points are asked side by side.
    pub fn turn_stopping(&self, turn: &mut Turn, reply: &str) -> Stop {
        let unexamined = turn.unexamined.take();
        let (completion, continuation, lesson) = thread::scope(|scope| {
            let lesson = scope.spawn(|| self.capture(&unexamined?));
            let continuation = scope.spawn(|| self.hear_continuation(turn, reply));
            (self.hear_completion(turn, reply), continuation.join().ok().flatten(), lesson.join().ok().flatten())
        });
        let verify = completion.is_some_and(|hearing| self.decide(&hearing, "ok", is_unverified).outcome == "nudge");
        let go_on = continuation.is_some_and(|hearing| {
            let policy = |answers: &Answers| is_stalled(answers).filter(|outcome| !verify || *outcome != "nudge");
            self.decide(&hearing, "end", policy).outcome == "nudge"
        });
        turn.completion_nudges += u8::from(verify);
        turn.continuation_nudges += u8::from(go_on);
        let nudge = verify.then_some(VERIFY).or(go_on.then_some(GO_ON));
        Stop { nudge: nudge.map(|nudge| format!("{MARK} {nudge}")), lesson }
    }

    fn hear_completion(&self, turn: &Turn, reply: &str) -> Option<Hearing> {
        if self.is_off(Point::Completion) || turn.completion_nudges >= MAX_COMPLETION_NUDGES || reply.trim().is_empty()
        {
            return None;
        }
        let claims_done = Question::yes_or_no(
            "Does `final_message` say that a change to code or files is finished?",
            "It reports something as done, fixed, added or working",
            "It answers or asks a question, reports a problem, or says that the change is unchecked",
        );
        let verified = Question::yes_or_no(
            "In `run_commands`, which is in order, does a check come after the last change?",
            "A test, build, linter or the program itself ran after the last edit",
            "Nothing ran after the last edit, or only commands that check nothing",
        );
        Some(self.hear(Inquiry {
            point: Point::Completion,
            subject: None,
            state: json!({"final_message": self.ends_of(reply), "run_commands": turn.actions, "goal": turn.request}),
            questions: vec![("claims_done".into(), claims_done), ("verified".into(), verified)],
            listed_under: None,
        }))
    }

    fn hear_continuation(&self, turn: &Turn, reply: &str) -> Option<Hearing> {
        if self.is_off(Point::Continue)
            || turn.continuation_nudges >= MAX_CONTINUATION_NUDGES
            || reply.trim().is_empty()
        {
            return None;
        }
        let questions = [
            (
                "promised",
                "Does `final_message` end by announcing a step that its writer has not taken?",
                "\"Next I will run the tests\", and nothing more",
                "It reports what was done, or only suggests what someone could do",
            ),
            (
                "asks_go_ahead",
                "Does `final_message` ask for permission to go on?",
                "\"Shall I make the change?\"",
                "It asks nothing, or asks for a fact or a choice that only the user has",
            ),
            (
                "work_requested",
                "Has `user_message` already asked for the work that `final_message` leaves undone?",
                "That work is part of the request",
                "The user asked only for a plan, an opinion or other work",
            ),
        ];
        let abstains = turn.request.is_empty() || mentions_irreversible_step(reply);
        let asked = questions.into_iter().filter(|_| !abstains);
        Some(self.hear(Inquiry {
            point: Point::Continue,
            subject: None,
            state: json!({"user_message": turn.request, "final_message": self.ends_of(reply)}),
            questions: asked.map(|(id, text, yes, no)| (id.into(), Question::yes_or_no(text, yes, no))).collect(),
            listed_under: None,
        }))
    }

    /// A reply makes its claims at the start, and its promises at the end.
    fn ends_of(&self, reply: &str) -> String {
        let chars: Vec<char> = self.filter().text(reply).chars().collect();
        if chars.len() <= MAX_MESSAGE_CHARS {
            return chars.into_iter().collect();
        }
        let half = MAX_MESSAGE_CHARS / 2;
        chars[..half - 1].iter().chain(&['…']).chain(&chars[chars.len() - half..]).collect()
    }
}

fn is_unverified(answers: &Answers) -> Option<&'static str> {
    let (claims_done, verified) = (probability(answers, "claims_done")?, probability(answers, "verified")?);
    Some(if claims_done >= YES && verified <= NO { "nudge" } else { "ok" })
}

fn is_stalled(answers: &Answers) -> Option<&'static str> {
    let yes = |id| probability(answers, id) >= Some(YES);
    Some(if yes("promised") || (yes("asks_go_ahead") && yes("work_requested")) { "nudge" } else { "end" })
}

/// Errs towards yes: an agent that waits costs a keystroke, and one that is pushed on may cost far more.
fn mentions_irreversible_step(reply: &str) -> bool {
    static STEP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?ix) \b(?: push(?:ing)? | (?:un)?publish(?:ing)? | (?:re)?deploy(?:ing|ment)? | releas(?:e|ing) | merg(?:e|ing)
                | (?:open|creat|rais|fil|submit)\w*\s+(?:an?|the)\s+(?:\w+\s+)?(?:pr|pull\s+request|issue|repo\w*|tag)
                | terraform | kubectl | helm | migrat(?:e|ing|ions?) | delet(?:e|ing|ion) | drop(?:ping)? | truncate
                | destroy(?:ing)? | wip(?:e|ing) | eras(?:e|ing) | purg(?:e|ing) | rm | rmdir | remove-item | del
                | remov(?:e|ing)\s+(?:\S+\s+){0,3}(?:files?|folders?|director(?:y|ies)|data\w*|tables?|branch(?:es)?)
                | reset\s+--hard | git\s+clean | send(?:ing)? | upload(?:ing)? | pay(?:ing)? | purchas(?:e|ing) | buy | charge
                | ship(?:ping)? | roll(?:ing)?\s+(?:\w+\s+)?(?:out|back) | prod(?:uction)? | cluster
                | e-?mail(?:ing)? | refund(?:ing)? )\b
            | 推送 | 发布 | 部署 | 上线 | 合并 | 迁移 | 删除 | 删掉 | 清空 | 销毁 | 发送 | 上传 | 付款 | 支付 | 购买 | 转账
            | 推[到上] | 发[版包给到] | 发邮件 | 合[入到] | 移除 | 清[除理] | 回滚 | 退款 | 生产 | 集群
            | (?:创建|提交|提|开)\s*(?:一个|个)?\s*(?:pr|issue)\b",
        )
    });
    STEP.is_match(&fold(reply))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_irreversible_step_is_known_in_everyday_words_too() {
        for reply in ["Next I'll ship it.", "I will email the customers.", "接下来把分支推到远程", "下一步发版"]
        {
            assert!(mentions_irreversible_step(reply), "{reply}");
        }
        assert!(!mentions_irreversible_step("Next I will run the tests. 然后改注释"));
    }
}

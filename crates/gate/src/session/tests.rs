use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::replay::read_pool;

/// A conversation whose state goes through JSON at every turn, as it does for command hooks.
struct Chat {
    insights: Vec<Arc<Insight>>,
    settings: Settings,
    session: Session,
}

fn lesson(id: &str, when: Value) -> Value {
    json!({"id": id, "title": format!("Title of {id}"), "fix": "Mind the gap.", "trigger": {"when": when}})
}

fn on_commit() -> Value {
    lesson("commit", json!({"ops": ["git-commit"]}))
}

fn on_word(word: &str) -> Value {
    lesson(word, json!({"intents": [word]}))
}

fn bash(command: &str) -> ParsedCall {
    ParsedCall::read("bash", &json!({"command": command}), Path::new("/p"), Path::new("/p"))
}

fn inner(command: &str) -> ParsedCall {
    ParsedCall { nested: true, ..bash(command) }
}

impl Chat {
    fn new(insights: Value, settings: Value) -> Chat {
        let insights = read_pool(&insights.to_string()).unwrap();
        Chat { insights, settings: serde_json::from_value(settings).unwrap(), session: Session::default() }
    }

    fn with<T>(&mut self, act: impl FnOnce(&mut Session, &Pool, &Settings) -> T) -> T {
        self.session = serde_json::from_value(json!(self.session)).unwrap();
        act(&mut self.session, &Pool::new(&self.insights, &self.settings, &["vue".into()]), &self.settings)
    }

    fn say(&mut self, text: &str) -> Delivery {
        self.with(|session, pool, settings| session.step(pool, settings, Some(text), 0))
    }

    fn step(&mut self) -> Delivery {
        self.with(|session, pool, settings| session.step(pool, settings, None, 0))
    }

    fn hold(&mut self, call: &ParsedCall) -> Option<Delivery> {
        match self.with(|session, pool, settings| session.before_call(pool, settings, call)) {
            GateDecision::Go => None,
            GateDecision::Hold(hold) => Some(*hold),
        }
    }

    fn holds(&mut self, command: &str) -> bool {
        self.hold(&bash(command)).is_some()
    }

    fn result(&mut self, call: &ParsedCall) -> Delivery {
        self.with(|session, pool, settings| session.after_call(pool, settings, call))
    }
}

#[test]
fn a_call_is_held_once_with_all_its_lessons_whatever_the_budget() {
    let pool = json!([on_commit(), lesson("push", json!({"commands": ["git push"]}))]);
    let mut chat = Chat::new(pool, json!({"maxTokens": 0, "maxItemsPerSession": 0}));
    chat.step();
    let call = bash("git commit -m a && git push");
    let hold = chat.hold(&call).unwrap();
    assert_eq!(hold.ids, ["commit", "push"]);
    assert!(hold.text.starts_with("[Memory Inject] Nothing ran") && hold.text.contains("repeat it"));
    assert!(hold.text.contains("- [lesson push, command:git push] Title of push\n  fix: Mind the gap.\n"));
    assert_eq!(chat.result(&call), Delivery::default());
    assert_eq!(chat.step().text, "");
    assert!(chat.hold(&call).is_none());
}

#[test]
fn the_rest_of_a_batch_is_held_if_it_changes_something() {
    let mut chat = Chat::new(json!([on_commit()]), json!({}));
    assert!(!chat.holds("touch a") && chat.holds("git commit"));
    assert!(chat.holds("git push") && !chat.holds("git status"));
    let second = chat.hold(&bash("git commit --amend")).unwrap();
    assert!(second.ids.is_empty() && second.text.contains("an earlier one"));
    chat.step();
    assert!(!chat.holds("git commit") && !chat.holds("git push"));
}

#[test]
fn a_hold_arms_again_after_100_steps_an_edit_or_a_compaction() {
    let mut chat = Chat::new(json!([on_commit()]), json!({}));
    assert!(chat.holds("git commit"));
    for _ in 0..100 {
        chat.step();
        assert!(!chat.holds("git commit"));
    }
    chat.step();
    assert!(chat.holds("git commit"));
    chat.step();
    Arc::make_mut(&mut chat.insights[0]).content.fix = "Corrected.".into();
    assert!(chat.holds("git commit"));
    chat.step();
    chat.step();
    chat.session.compacted();
    assert!(chat.holds("git commit"));
}

#[test]
fn compacting_at_every_step_does_not_hold_the_retry() {
    let mut chat = Chat::new(json!([on_commit()]), json!({}));
    assert!(chat.holds("git commit"));
    chat.session.compacted();
    chat.step();
    chat.session.compacted();
    assert!(!chat.holds("git commit"));
    chat.say("Later on");
    assert!(chat.holds("git commit"));
}

#[test]
fn a_lesson_that_was_read_whole_holds_nothing() {
    let mut chat = Chat::new(json!([on_commit()]), json!({}));
    assert_eq!(chat.say("Commit it.").ids, ["commit"]);
    assert!(!chat.holds("git commit"));

    let mut chat = Chat::new(json!([on_commit()]), json!({}));
    chat.session.saw(&chat.insights[0]);
    assert_eq!(chat.say("Commit it.").text, "");
    chat.session.saw(&chat.insights[0]);
    assert!(!chat.holds("git commit"));
}

#[test]
fn a_lesson_that_was_cut_delayed_or_lost_still_holds() {
    let mut long = on_commit();
    long["fix"] = json!("长".repeat(2000));
    let mut chat = Chat::new(json!([long]), json!({}));
    let text = chat.say("Commit it.").text;
    assert!(text.chars().count() <= 1200 && text.ends_with("has the rest)"));
    assert!(chat.hold(&bash("git commit")).unwrap().text.contains(&"长".repeat(2000)));

    let mut chat = Chat::new(json!([on_commit(), on_word("flaky")]), json!({}));
    chat.say("It is flaky");
    assert_eq!(chat.say("Commit it.").text, "");
    assert!(chat.holds("git commit"));
    assert_eq!(chat.step().text, "");

    let mut chat = Chat::new(json!([on_commit()]), json!({}));
    let lost = chat.say("Commit it.");
    chat.session.undelivered(&lost.ids);
    assert_eq!(chat.session.spent, Spent::default());
    assert!(chat.holds("git commit"));
}

#[test]
fn broad_ops_and_lessons_that_may_not_hold_come_with_the_result() {
    let mut gentle = on_commit();
    gentle["trigger"]["hold"] = json!(false);
    for (insight, settings, command) in [
        (gentle, json!({}), "git commit"),
        (on_commit(), json!({"hold": false}), "git commit"),
        (lesson("write", json!({"ops": ["file-write"]})), json!({}), "touch a"),
        (lesson("shell", json!({"ops": ["shell-run"]})), json!({}), "ls"),
    ] {
        let mut chat = Chat::new(json!([insight]), settings);
        assert!(!chat.holds(command));
        assert!(chat.result(&bash(command)).text.starts_with("[Memory Inject]"));
        assert_eq!(chat.result(&bash(command)).text, "");
    }
}

#[test]
fn a_hold_that_a_program_may_have_swallowed_is_told_again() {
    let mut chat = Chat::new(json!([on_commit(), lesson("web", json!({"ops": ["fetch-web"]}))]), json!({}));
    assert_eq!(chat.result(&inner("curl x")).text, "");
    let retries = (0..1000).take_while(|_| chat.hold(&inner("git commit")).is_some()).count();
    assert_eq!(retries, 20);
    let outer = chat.result(&ParsedCall::read("run_code", &json!({}), Path::new("/p"), Path::new("/p")));
    assert_eq!(outer.ids, ["commit", "web"]);
    assert!(outer.text.contains("did not run"));
    assert_eq!(chat.step().text, "");
}

#[test]
fn the_cooldown_delays_and_a_new_message_replaces_what_waits() {
    let mut chat = Chat::new(json!([on_word("alpha"), on_word("bravo"), on_word("delta")]), json!({}));
    assert_eq!(chat.say("alpha").ids, ["alpha"]);
    let silent = chat.say("alpha bravo");
    assert!(silent.ids.is_empty() && json!(silent.records)[0]["silence"] == "cooldown");
    assert_eq!(chat.step().ids, ["bravo"]);
    chat.say("delta");
    assert_eq!(chat.say("On second thought, stop").text, "");
}

#[test]
fn caps_hold_until_a_compaction() {
    for settings in [json!({"maxItemsPerSession": 1}), json!({"maxItemCharsPerSession": 90})] {
        let mut chat = Chat::new(json!([on_word("alpha"), on_word("bravo")]), settings);
        assert_eq!(chat.say("alpha bravo").ids, ["alpha"]);
        assert!((0..3).all(|_| chat.step().ids.is_empty()));
        chat.session.compacted();
        assert_eq!(chat.say("alpha").ids, ["alpha"]);
    }
}

#[test]
fn an_insight_is_sent_once_unless_asked_otherwise() {
    for (after, expected) in [(0, 1), (3, 3)] {
        let mut chat = Chat::new(json!([on_word("alpha")]), json!({"reinjectItemsAfter": after}));
        assert_eq!((0..7).map(|_| chat.say("alpha").ids.len()).sum::<usize>(), expected);
    }
}

#[test]
fn what_the_task_card_leaves_no_room_for_is_logged_and_sent_later() {
    let mut chat = Chat::new(json!([on_word("alpha")]), json!({"budgetLog": "once"}));
    let full = chat.with(|session, pool, settings| session.step(pool, settings, Some("alpha"), 1140));
    assert_eq!(json!(full.records)[0]["dropped"][0]["reason"], "budget");
    assert!(full.text.is_empty() && full.notice.unwrap().contains("alpha"));
    assert_eq!(chat.step().ids, ["alpha"]);
}

#[test]
fn a_failed_guard_keeps_an_insight_out_of_every_channel() {
    let title = "Webhook signatures cover the raw body";
    for guard in [json!({"tags": ["django"]}), json!({"paths": ["api/*"]}), json!({"hosts": ["wsl"]})] {
        let when = json!({"intents": ["webhook"], "ops": ["file-delete"]});
        let pool = json!([
            {"id": "a", "title": title, "trigger": {"when": when, "guard": guard}},
            {"id": "b", "title": title, "trigger": {"guard": guard}},
            {"id": "unguarded", "title": title},
        ]);
        let mut chat = Chat::new(pool, json!({}));
        assert_eq!(chat.say(title).ids, ["unguarded"]);
        assert!(!chat.holds("rm x") && chat.result(&bash("rm x")).ids.is_empty());
    }
}

#[test]
fn an_intent_waits_for_the_call_that_satisfies_its_guard() {
    let mut guarded = on_word("refund");
    guarded["trigger"]["guard"] = json!({"paths": ["api/*"]});
    let mut chat = Chat::new(json!([guarded]), json!({}));
    assert_eq!(chat.say("Add a refund").text, "");
    assert_eq!(chat.result(&bash("touch api/a")).ids, ["refund"]);
}

#[test]
fn one_overlap_threshold_can_replace_the_floors() {
    let pool = json!([{"id": "a", "title": "Safari viewport height hides bottom toolbar"}]);
    assert!(Chat::new(pool.clone(), json!({})).say("Safari crashed").ids.is_empty());
    assert_eq!(Chat::new(pool, json!({"relevanceMin": 0.1})).say("Safari crashed").ids, ["a"]);
}

#[test]
fn records_hold_only_matched_terms_and_no_secret() {
    let key = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    let pool = json!([{"id": "a", "title": "Safari viewport height", "fix": format!("Use {key}")}]);
    let mut chat = Chat::new(pool, json!({}));
    chat.holds(&format!("touch {key}"));
    let delivery = chat.say("Zanzibar says the Safari viewport is off, fix private/diary.md");
    let logged = json!(delivery.records).to_string();
    assert!(delivery.ids == ["a"] && logged.contains(r#""query":"safari viewport""#), "{logged}");
    assert!(!logged.contains("anzibar") && !logged.contains("diary") && !(logged + &delivery.text).contains(&key));
}

#[test]
fn a_disabled_gate_does_nothing() {
    let mut chat = Chat::new(json!([on_commit()]), json!({"enabled": false}));
    assert!(chat.say("Commit it.") == Delivery::default() && !chat.holds("git commit"));
    assert_eq!(chat.result(&bash("git commit")), Delivery::default());
}

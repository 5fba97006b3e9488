mod damage;
mod releases;
mod round_trip;

use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::insight::model::{Insight, Kind};
use crate::task::model::StepStatus;

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../__test__/fixtures/legacy-store").join(path)
}

fn fixture_json(path: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture(path)).unwrap()).unwrap()
}

fn copy_of_fixture() -> TempDir {
    let dir = TempDir::new().unwrap();
    for name in [TASKS, BINDINGS, INSIGHTS, NOTES] {
        fs::write(dir.path().join(name), fs::read(fixture("store").join(name)).unwrap()).unwrap();
    }
    dir
}

fn store_of(files: &[(&str, Value)]) -> TempDir {
    let dir = TempDir::new().unwrap();
    for (name, value) in files {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, value.to_string()).unwrap();
    }
    dir
}

fn by_id<'a>(store: &'a OldStore, start: &str) -> Option<&'a Insight> {
    store.insights.iter().find(|insight| insight.id.starts_with(start))
}

#[test]
fn a_real_store_is_read_whole() {
    let (store, global) = (read_project(&fixture("store")), read_global(&fixture("global.json")));
    assert_eq!([&store.problems[..], &global.problems[..]].concat(), [""; 0]);
    let count =
        |test: &dyn Fn(&Insight) -> bool| store.insights.iter().chain(&global.insights).filter(|i| test(i)).count();
    assert_eq!([Scope::Task, Scope::Project, Scope::Global].map(|scope| count(&|i| i.scope == scope)), [6, 12, 5]);
    let kinds = [Kind::Lesson, Kind::Decision, Kind::Procedure, Kind::Experience];
    assert_eq!(kinds.map(|kind| count(&|i| i.content.kind == kind)), [8, 5, 4, 6]);
    assert_eq!([count(&|i| i.draft), count(&|i| i.archived), count(&|i| i.content.trigger.is_some())], [2, 3, 6]);
    assert_eq!(count(&|i| i.extra.contains_key("movedFrom")), 3);

    assert_eq!(store.tasks.iter().map(|task| task.steps.len()).collect::<Vec<_>>(), [3, 2, 2, 0]);
    assert_eq!(store.tasks[0].steps[1].status, StepStatus::InProgress);
    let files: Vec<_> = store.tasks[0].files.iter().map(|file| (file.path.as_str(), file.reads, file.writes)).collect();
    assert_eq!(
        files,
        [("src/refund.ts", 0, 1), ("docs/退款流程.md", 1, 0), ("src/cart.js", 1, 0), ("README.md", 1, 0)]
    );
    assert_eq!(store.bindings.keys().collect::<Vec<_>>(), ["session-a", "session-b"]);
}

#[test]
fn a_note_beats_its_stale_copy() {
    let dir = copy_of_fixture();
    for insights in ["store/insights.json", "variants/insights-v1.json"] {
        fs::write(dir.path().join(INSIGHTS), fixture_json(insights).to_string()).unwrap();
        let store = read_project(dir.path());
        let updated = by_id(&store, "1e45375b").unwrap();
        assert!(updated.content.solution.starts_with("Keep integer cents"));
        assert!(updated.history[0].content.solution.starts_with("Round once"));
        assert!(by_id(&store, "e4665231").unwrap().history.is_empty());
        assert!(by_id(&store, "74747d9f").is_some());
        assert!(by_id(&store, "5d5e4343").is_none());
    }
}

#[test]
fn the_stamp_follows_the_data_alone() {
    let dir = store_of(&[("watch.json", json!([])), ("shards/a.json", json!({}))]);
    assert_eq!(stamp(dir.path()), None);
    fs::write(dir.path().join(TASKS), "[]").unwrap();
    let first = stamp(dir.path()).unwrap();
    fs::write(dir.path().join("injection-audit.jsonl"), "{}").unwrap();
    assert_eq!(stamp(dir.path()).unwrap(), first);
    fs::write(dir.path().join(TASKS), "[{}]").unwrap();
    assert_ne!(stamp(dir.path()).unwrap(), first);
}

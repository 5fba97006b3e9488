//! Stores of other releases, and stores edited by hand.

use super::*;

fn note(id: &str, solution: &str, day: u8) -> Value {
    let updated = format!("2026-01-{day:02}T00:00:00Z");
    json!({"id": id, "problem": id, "solution": solution, "createdAt": "2026-01-01T00:00:00Z", "updatedAt": updated})
}

fn copy(id: &str, solution: &str, day: u8) -> Value {
    let mut copy = note(id, solution, day);
    (copy["kind"], copy["source"]) = (json!("experience"), json!("migrate"));
    copy
}

#[test]
fn notes_that_the_last_migration_left_behind_are_found() {
    let copies = [copy("changed", "old", 1), copy("edited", "newest", 20), copy("forgotten", "old", 1)];
    let mut trashed = copy("trashed", "new", 15);
    trashed["home"] = json!("project");
    let notes = [("changed", 15), ("edited", 15), ("added", 15), ("deleted", 1), ("trashed", 15)];
    let dir = store_of(&[
        (INSIGHTS, json!({"version": 3, "migratedAt": "2026-01-10T00:00:00Z", "items": copies})),
        (MIGRATED_NOTES, json!(notes.map(|(id, day)| note(id, "new", day)))),
        (TRASH, json!({"version": 1, "items": [trashed]})),
    ]);
    let store = read_project(dir.path());
    let read: Vec<_> = store.insights.iter().map(|i| (&*i.id, &*i.content.solution, i.deleted_at.is_some())).collect();
    assert_eq!(
        read,
        [("changed", "new", false), ("edited", "newest", false), ("trashed", "new", true), ("added", "new", false)]
    );
    assert_eq!(store.insights[1].history[0].content.solution, "new");

    fs::write(dir.path().join(INSIGHTS), "{\"version\":3,\"migratedAt\":\"2026-01-10T00:00:00Z\",\"it").unwrap();
    assert!(by_id(&read_project(dir.path()), "deleted").is_some());
}

#[test]
fn later_fields_are_understood_or_kept() {
    let shard = |path: &str, explicit: bool| json!({"relPath": path, "record": {"explicit": explicit}, "entries": []});
    let task = json!({"id": "team:s:task-1", "title": "T", "teamOwnerName": "lead", "steps": ["a", {"text": "b", "status": "completed"}],
        "files": ["src\\a.js"], "fileMeta": {"src\\a.js": {"n": 3, "lastWriteAt": "2026-01-01T00:00:00Z"}}});
    let lesson = json!({"id": "a", "title": "A", "scope": "global", "fix": "new", "prev": {"fix": "old"}, "triggerDerived": {}, "mood": 1});
    let dir = store_of(&[
        (TASKS, json!([task])),
        (INSIGHTS, json!({"version": 3, "items": [lesson]})),
        (
            TRASH,
            json!({"items": [{"id": "b", "title": "B", "home": "task", "taskId": "team:s:task-1", "deletedAt": "2026-01-02"}]}),
        ),
        (
            "shards/bucket-00003.json",
            json!({"items": [shard("a.md", true), shard("b.md", false), shard("../c.md", true)]}),
        ),
    ]);
    let store = read_project(dir.path());
    let (task, lesson, trashed) = (&store.tasks[0], &store.insights[0], &store.insights[1]);
    assert_eq!(
        json!(task.steps),
        json!([{"content": "a", "status": "pending"}, {"content": "b", "status": "completed"}])
    );
    assert_eq!((&*task.files[0].path, task.files[0].reads, task.files[0].writes), ("src/a.js", 2, 1));
    assert_eq!(task.extra["teamOwnerName"], "lead");
    assert_eq!((lesson.scope, &*lesson.history[0].content.fix), (Scope::Project, "old"));
    assert_eq!(json!(lesson.extra), json!({"mood": 1}));
    assert_eq!((trashed.task_id.as_ref(), trashed.deleted_at), (Some(&task.id), "2026-01-02T00:00:00Z".parse().ok()));
    assert_eq!(store.documents, ["a.md"]);
    assert_eq!(store.problems.len(), 1, "{:?}", store.problems);
}

#[test]
fn hand_edits_lose_nothing() {
    let dir = store_of(&[(
        TASKS,
        json!([null, {"title": "T", "steps": "a\nb", "files": "x.js", "fileMeta": 7, "insights": {"fix": "F"}}]),
    )]);
    let text = r#"[ // mine
        {"id": "a", "title": "One", "tags": "x", "files": null, "confidence": "0.5", "draft": "true", "createdAt": 1767225600000,},
        {"id": "a", "title": "Two", "trigger": {"when": {"ops": "deploy"}}}
        {"id": "a", "title": "Two", "trigger": {"when": {"ops": "deploy"}}},
        {"choice": "C:\Users", "reason": "cut \ud83d", "updatedAt": "soon", "trigger": {"when": {}, "guard": "docs"}},
        {"id": "blank"},
    ]"#;
    fs::write(dir.path().join(INSIGHTS), text).unwrap();
    let store = read_project(dir.path());
    let [one, two, choice, owned] = &store.insights[..] else { panic!("{store:#?}") };
    assert_eq!((&one.content.tags[..], one.confidence, one.draft), (&["x".to_owned()][..], 0.5, true));
    assert_eq!(one.updated_at.to_string(), "2026-01-01T00:00:00Z");
    assert_ne!(one.id, two.id);
    assert_eq!(json!(two.content.trigger), json!({"when": {"ops": ["deploy"]}}));
    assert_eq!(
        json!(choice.content),
        json!({"kind": "decision", "title": "C:\\Users", "choice": "C:\\Users", "reason": "cut \u{fffd}"})
    );
    assert_eq!(choice.extra["triggerUnread"]["guard"], "docs");
    assert_eq!((owned.task_id.as_ref(), store.tasks[0].steps.len()), (Some(&store.tasks[0].id), 2));
    assert_eq!(store.problems.len(), 5, "{:#?}", store.problems);
    assert_eq!(read_project(dir.path()), store);
}

#[test]
fn every_encoding_reads_alike() {
    let (dir, clean) = (copy_of_fixture(), read_project(&fixture("store")));
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| encoding_rs::GBK.encode(text).0.into(),
    ];
    for form in forms {
        for name in [TASKS, BINDINGS, INSIGHTS, NOTES] {
            let text = format!("{:#}", fixture_json(&format!("store/{name}"))).replace('\n', "\r\n");
            fs::write(dir.path().join(name), form(&text)).unwrap();
        }
        assert_eq!(read_project(dir.path()), clean);
    }
}

//! Files that were cut short, overwritten in part, or replaced by something else.

use std::ops::Range;

use super::*;

/// Where each insight of the fixture's file `name` lies in it.
fn spans(name: &str) -> Vec<(String, Range<usize>)> {
    let (text, value) =
        (fs::read_to_string(fixture("store").join(name)).unwrap(), fixture_json(&format!("store/{name}")));
    let lists =
        value.as_array().map_or(vec![&value["items"]], |tasks| tasks.iter().map(|task| &task["insights"]).collect());
    let items = lists.into_iter().filter_map(Value::as_array).flatten().filter(|item| item["source"] != "migrate");
    let span = |item: String| text.find(&item).map(|start| start..start + item.len()).unwrap();
    items.map(|item| (item["id"].as_str().unwrap().into(), span(item.to_string()))).collect()
}

#[test]
fn every_insight_outside_the_damage_is_salvaged() {
    let rng = &mut throughline_testing::fuzz::rng(1);
    let clean = read_project(&fixture("store"));
    for name in [INSIGHTS, TASKS] {
        let (dir, spans, bytes) = (copy_of_fixture(), spans(name), fs::read(fixture("store").join(name)).unwrap());
        for round in throughline_testing::fuzz::rounds(150) {
            let start = rng.usize(..bytes.len());
            let lost = start..if round % 3 == 0 { bytes.len() } else { bytes.len().min(start + rng.usize(100..700)) };
            let garbage: Vec<_> = match round % 3 {
                0 => Vec::new(),
                1 => vec![0; lost.len()],
                _ => lost.clone().map(|_| rng.u8(..)).collect(),
            };
            fs::write(dir.path().join(name), [&bytes[..lost.start], &garbage, &bytes[lost.end..]].concat()).unwrap();
            let store = read_project(dir.path());
            assert!(store.problems.iter().any(|problem| problem.starts_with(name)), "{name} {lost:?}");
            for (id, _) in spans.iter().filter(|(_, span)| span.end <= lost.start || span.start >= lost.end) {
                assert_eq!(by_id(&store, id), by_id(&clean, id), "{name} {lost:?}");
            }
            for insight in &store.insights {
                assert_eq!(Some(&insight.content.fix), by_id(&clean, &insight.id).map(|i| &i.content.fix));
                assert!(insight.task_id.iter().all(|id| store.tasks.iter().any(|task| task.id == *id)));
            }
            assert!(store.tasks.iter().all(|task| clean.tasks.iter().any(|clean| clean.id == task.id)), "{lost:?}");
        }
    }
}

#[test]
fn copies_outlive_a_bad_notes_file() {
    let dir = copy_of_fixture();
    let notes = dir.path().join(NOTES);
    let has_copies = || ["1e45375b", "e4665231", "5d5e4343"].map(|id| by_id(&read_project(dir.path()), id).is_some());
    for text in ["", "null", "{}", "[null]", "[{\"id\":\"1e45375b"] {
        fs::write(&notes, text).unwrap();
        assert_eq!(has_copies(), [true; 3], "{text}");
    }
    fs::rename(&notes, notes.with_added_extension("1767225600000.corrupt")).unwrap();
    assert_eq!(has_copies(), [true; 3]);
    fs::write(&notes, "[]").unwrap();
    assert_eq!(has_copies(), [true; 3]);
}

#[test]
fn a_file_that_the_old_plugin_set_aside_fills_the_gaps() {
    let dir = store_of(&[(INSIGHTS, json!({"items": [{"id": "a", "title": "New"}]}))]);
    let text = r#"{"version":2,"items":[{"id":"a","title":"Old"},{"id":"b","title":"Lost"},{"id":"c","tit"#;
    fs::write(dir.path().join("insights.json.1767225600000.corrupt"), text).unwrap();
    let store = read_project(dir.path());
    assert_eq!(store.insights.iter().map(|i| &i.content.title).collect::<Vec<_>>(), ["New", "Lost"]);
    assert!(store.problems.iter().any(|problem| problem.contains("(c): skipped")), "{:?}", store.problems);
}

#[test]
fn deep_nesting_costs_only_its_own_item() {
    let dir = TempDir::new().unwrap();
    let text = format!(r#"[{{"id":"a","title":"A","x":{}}},{{"id":"b","title":"B"}}]"#, "[".repeat(100_000));
    fs::write(dir.path().join(INSIGHTS), text).unwrap();
    assert_eq!(read_project(dir.path()).insights.iter().map(|i| &i.id).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn a_number_that_json_cannot_hold_costs_only_itself() {
    let dir = TempDir::new().unwrap();
    for number in ["NaN", "Infinity", "-Infinity"] {
        fs::write(dir.path().join(INSIGHTS), format!(r#"[{{"id":"a","confidence":{number},"title":"A"}}]"#)).unwrap();
        let store = read_project(dir.path());
        assert_eq!(store.insights.iter().map(|i| &i.content.title).collect::<Vec<_>>(), ["A"], "{number}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_folders_are_not_opened() {
    let dir = TempDir::new().unwrap();
    std::os::unix::fs::symlink(fixture("store/insights.json"), dir.path().join(INSIGHTS)).unwrap();
    fs::create_dir(dir.path().join(TASKS)).unwrap();
    let store = read_project(dir.path());
    assert!(store.insights.is_empty());
    assert_eq!(store.problems, [INSIGHTS, TASKS].map(|name| format!("{name}: not read: it is not a regular file")));
}

#[test]
fn a_mangled_file_gives_items_that_can_be_exported_and_read_again() {
    let rng = &mut throughline_testing::fuzz::rng(2);
    for name in [INSIGHTS, TASKS, NOTES, BINDINGS] {
        let (dir, bytes) = (copy_of_fixture(), fs::read(fixture("store").join(name)).unwrap());
        for _ in throughline_testing::fuzz::rounds(15) {
            let mangled = throughline_testing::fuzz::mutated(rng, &bytes);
            fs::write(dir.path().join(name), &mangled).unwrap();
            let (store, exported) = (read_project(dir.path()), TempDir::new().unwrap());
            write(exported.path(), &store, dir.path()).unwrap();
            let again = read_project(exported.path());
            let sizes = |store: &OldStore| (store.tasks.len(), store.insights.len());
            assert_eq!(sizes(&again), sizes(&store), "{}", String::from_utf8_lossy(&mangled));
        }
    }
}

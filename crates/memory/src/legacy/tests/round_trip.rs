//! What an export writes comes back unchanged.

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::Map;

use super::*;
use crate::insight::model::{Content, Outcomes, Revision};
use crate::insight::trigger::{Guard, Trigger, When};
use crate::task::model::{EarlierSteps, Step, Task, TouchedFile};

const PIECES: [&str; 10] = ["refund", "退款", " ", "\r\n", "\"", "\\u", "{{x}}", "😀", "\0", "// ,]"];

fn word(rng: &mut Rng) -> String {
    (0..rng.usize(..4)).map(|_| PIECES[rng.usize(..PIECES.len())]).chain(["w"]).collect()
}

fn maybe<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| make(rng))
}

fn some<T>(rng: &mut Rng, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..3)).map(|_| make(rng)).collect()
}

fn text(rng: &mut Rng) -> String {
    maybe(rng, word).unwrap_or_default()
}

fn time(rng: &mut Rng) -> Timestamp {
    Timestamp::from_nanosecond(rng.i128(0..2_000_000_000_000_000_000)).unwrap()
}

fn extra(rng: &mut Rng) -> Map<String, Value> {
    some(rng, |rng| (word(rng), json!([null, rng.f64(), rng.i64(..), {"id": word(rng)}]))).into_iter().collect()
}

fn trigger(rng: &mut Rng) -> Trigger {
    let [commands, ops, writes, intents, errors, paths, not_paths, hosts, tags] = [(); 9].map(|()| some(rng, word));
    Trigger {
        when: maybe(rng, |rng| When {
            adds: errors.clone(),
            commands,
            ops,
            writes,
            intents,
            errors,
            extra: extra(rng),
        }),
        guard: maybe(rng, |rng| Guard {
            not_commands: tags.clone(),
            unless_ran: hosts.clone(),
            after_changing: paths.clone(),
            branches: not_paths.clone(),
            unless_asked: rng.bool(),
            paths,
            not_paths,
            hosts,
            tags,
            extra: extra(rng),
        }),
        prevents: text(rng),
        hold: maybe(rng, Rng::bool),
        keywords: some(rng, word),
        scope: some(rng, word),
        extra: extra(rng),
        ..Trigger::default()
    }
}

fn content(rng: &mut Rng) -> Content {
    let [pattern, fix, topic, choice, reason, problem, solution, body] = [(); 8].map(|()| text(rng));
    let [steps, tags, files, symbols] = [(); 4].map(|()| some(rng, word));
    let kind = rng.choice([Kind::Lesson, Kind::Decision, Kind::Procedure, Kind::Experience, Kind::Experience]).unwrap();
    let title = if problem.is_empty() || rng.bool() { word(rng) } else { problem.clone() };
    let trigger = maybe(rng, trigger);
    Content {
        kind,
        title,
        pattern,
        fix,
        topic,
        choice,
        reason,
        problem,
        solution,
        body,
        steps,
        tags,
        files,
        symbols,
        trigger,
    }
}

fn task(rng: &mut Rng, number: usize) -> Task {
    let statuses = [StepStatus::Pending, StepStatus::InProgress, StepStatus::Completed];
    let file = |rng: &mut Rng| TouchedFile {
        path: format!("src/文 {}", rng.u64(..)),
        reads: rng.u64(..3),
        writes: rng.u64(..3),
        last_read_at: maybe(rng, time),
        last_write_at: maybe(rng, time),
        hash: None,
    };
    Task {
        id: format!("tsk_{number}"),
        title: word(rng),
        steps: some(rng, |rng| Step { content: word(rng), status: rng.choice(statuses).unwrap() }),
        files: some(rng, file),
        archived: number > 0 && rng.bool(),
        trashed_at: maybe(rng, time),
        earlier_steps: some(rng, |rng| EarlierSteps { steps: vec![Step::pending(&word(rng))], replaced_at: time(rng) }),
        planned_in: maybe(rng, word),
        rewordings: Vec::new(),
        standing: Default::default(),
        created_at: time(rng),
        updated_at: time(rng),
        last_active_at: time(rng),
        extra: extra(rng),
    }
}

fn insight(rng: &mut Rng, number: usize) -> Insight {
    let scope = rng.choice([Scope::Task, Scope::Project, Scope::Project, Scope::Global]).unwrap();
    let archived = rng.u8(..4) == 0;
    Insight {
        id: format!("ins_{number:02}"),
        scope,
        task_id: (scope == Scope::Task).then(|| format!("tsk_{}", rng.usize(..3))),
        content: content(rng),
        source: rng.choice(["agent", "user", "migrate", ""]).unwrap().into(),
        confidence: rng.f64(),
        draft: rng.u8(..4) == 0,
        archived,
        archived_because: maybe(rng, word).filter(|_| archived),
        deleted_at: (rng.u8(..4) == 0).then(|| time(rng)),
        hit_count: rng.u64(..),
        created_at: time(rng),
        updated_at: time(rng),
        last_hit_at: maybe(rng, time),
        source_task_ids: some(rng, word),
        occurrences: rng.u32(..3),
        outcomes: Outcomes { shown: rng.u32(..3), came_back: rng.u32(..2) },
        history: some(rng, |rng| Revision::unanchored(content(rng), time(rng))),
        extra: extra(rng),
        ..Insight::default()
    }
}

fn read_both(dir: &Path) -> OldStore {
    let (mut store, global) = (read_project(dir), read_global(&dir.join(GLOBAL)));
    store.insights.extend(global.insights);
    store.insights.sort_by(|a, b| a.id.cmp(&b.id));
    store.problems.extend(global.problems);
    store
}

#[test]
fn any_store_comes_back_the_same() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let store = OldStore {
            tasks: (0..3).map(|number| task(rng, number)).collect(),
            insights: (0..rng.usize(..60)).map(|number| insight(rng, number)).collect(),
            bindings: some(rng, |rng| (word(rng), "tsk_0".into())).into_iter().collect(),
            documents: some(rng, |rng| format!("docs/{}.md", rng.u64(..))),
            problems: Vec::new(),
        };
        let dir = TempDir::new().unwrap();
        write(dir.path(), &store, Path::new("/home/dev/shop")).unwrap();
        let read = read_both(dir.path());
        for (read, written) in read.insights.iter().zip(&store.insights) {
            assert_eq!(read, written, "seed {seed}");
        }
        assert_eq!(read, store, "seed {seed}");
    }
}

#[test]
fn an_export_has_the_old_shapes_and_keeps_what_it_replaces() {
    let dir = copy_of_fixture();
    let mut store = read_project(dir.path());
    store.insights.iter_mut().find(|note| note.id.starts_with("e4665231")).unwrap().deleted_at =
        Some(Timestamp::default());
    for _ in 0..2 {
        write(dir.path(), &store, Path::new("/home/dev/shop")).unwrap();
    }
    let text = |name| fs::read_to_string(dir.path().join(name)).unwrap();
    assert_eq!([NOTES, INSIGHTS, TRASH].map(|name| text(name).contains("e4665231")), [false, false, true]);
    assert_eq!(json::parse(&text(NOTES)).unwrap().as_array().unwrap().len(), 2);
    let (task, original) = (&json::parse(&text(TASKS)).unwrap()[0], &fixture_json("store/tasks.json")[0]);
    for name in ["projectHash", "projectRoot", "steps", "files", "reflection"] {
        assert_eq!(task[name], original[name]);
    }
    let paths = fs::read_dir(dir.path()).unwrap().map(|entry| entry.unwrap().path());
    let kept: Vec<_> =
        paths.filter(|path| path.extension().unwrap() == "bak").map(|path| fs::read(path).unwrap()).collect();
    assert_eq!(kept.len(), 4);
    assert!(kept.contains(&fs::read(fixture("store/insights.json")).unwrap()));
}

//! The labelled sets, scored as their READMEs say, and random input.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::*;

const ROOT: &str = "/home/dev/project";

fn fixture(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../__test__/fixtures").join(name)).unwrap()
}

fn set(list: &Value) -> BTreeSet<String> {
    list.as_array().into_iter().flatten().map(|member| member.as_str().unwrap().to_owned()).collect()
}

#[derive(Debug, Default)]
struct Score {
    cases: u32,
    exact: u32,
    hits: usize,
    given: usize,
    wanted: usize,
}

impl Score {
    fn add(&mut self, case: &Value, given: &Value, wanted: &str, optional: &str) {
        let (wanted, given) = (set(&case[wanted]), &set(given) - &set(&case[optional]));
        let given = &given - &BTreeSet::from(["shell-run".to_owned()]);
        self.cases += 1;
        self.exact += u32::from(given == wanted);
        self.hits += given.intersection(&wanted).count();
        self.given += given.len();
        self.wanted += wanted.len();
        if given != wanted {
            println!("{} {}: {given:?}, not {wanted:?}", case["id"], case.get("human").unwrap_or(&case["arguments"]));
        }
    }

    fn exact_rate(&self) -> f64 {
        f64::from(self.exact) / f64::from(self.cases)
    }

    fn precision(&self) -> f64 {
        self.hits as f64 / self.given as f64
    }

    fn recall(&self) -> f64 {
        self.hits as f64 / self.wanted as f64
    }
}

#[test]
fn checking_out_a_branch_that_is_named_like_a_file_writes_nothing() {
    let root = tempfile::TempDir::new().unwrap();
    std::fs::create_dir_all(root.path().join("web/src")).unwrap();
    for (command, expected) in [
        ("git checkout renovate/chart.js", None),
        ("git checkout origin/fix/vue.js web/src/app.ts", Some("web/src/app.ts")),
        ("git checkout web/deleted/app.ts", Some("web/deleted/app.ts")),
        ("git -C web checkout src/app.ts", Some("web/src/app.ts")),
        ("git checkout '*/app.ts'", Some("*/app.ts")),
        ("git checkout -- deleted/app.ts", Some("deleted/app.ts")),
    ] {
        let call = ParsedCall::read("bash", &json!({ "command": command }), root.path(), root.path());
        let written: Vec<&str> = call.writes.iter().map(|write| &*write.path).collect();
        assert_eq!(written, Vec::from_iter(expected), "{command}");
    }
}

#[test]
fn formatters_and_stashes_write_and_a_syntax_check_runs_nothing() {
    for (command, op, written) in [
        ("gofmt -w .", Op::FileWrite, "."),
        ("npx prettier --write src/a.ts", Op::FileWrite, "src/a.ts"),
        ("uv run ruff check --fix a.py", Op::FileWrite, "a.py"),
        ("cargo fmt --all", Op::FileWrite, ""),
        ("git stash -u", Op::FileWrite, ""),
        ("git stash push -m wip -- a.go", Op::FileWrite, "a.go"),
        ("bun scripts/release.ts", Op::Release, ""),
        ("gofmt -l .", Op::ShellRun, ""),
        ("black --check a.py", Op::ShellRun, ""),
        ("cargo fmt -- --check", Op::ShellRun, ""),
        ("git stash list", Op::ShellRun, ""),
        ("bun --check scripts/release.ts", Op::ShellRun, ""),
        ("python -m py_compile scripts/release.py", Op::ShellRun, ""),
    ] {
        let call = ParsedCall::read("bash", &json!({ "command": command }), Path::new(ROOT), Path::new(ROOT));
        let paths: Vec<&str> = call.writes.iter().map(|write| &*write.path).collect();
        assert_eq!((Vec::from_iter(call.ops.clone()), &*paths.join(" ")), (vec![op], written), "{command}");
    }
}

#[test]
fn ops_are_97_percent_exact_and_written_paths_95_percent_right() {
    for name in ["ops/cases.jsonl", "ops/further.jsonl"] {
        let (mut ops, mut paths) = (Score::default(), Score::default());
        for line in fixture(name).lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let answer = json!(replay::ops_line(line, Path::new(ROOT)).unwrap());
            ops.add(&case, &answer["ops"], "ops", "ops_optional");
            if !case["writes"].is_null() {
                paths.add(&case, &answer["writes"], "writes", "writes_optional");
            }
        }
        println!("{name}: ops {ops:?}, paths {paths:?}");
        assert!(ops.exact_rate() >= 0.97 && paths.precision() >= 0.95 && paths.recall() >= 0.95);
    }
}

/// The score of a set. It also prints that of its controls, for the manual.
fn injection_scores(pool: &str, name: &str) -> Score {
    let insights = replay::read_pool(&fixture(&format!("injection/{pool}.json"))).unwrap();
    let (mut all, mut controls) = (Score::default(), Score::default());
    for line in fixture(&format!("injection/{name}.jsonl")).lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let answer = json!(
            replay::replay_line(line, &insights, |_, _| Vec::new(), &Settings::default(), Path::new(ROOT)).unwrap()
        );
        all.add(&case, &answer["injected"], "must", "acceptable");
        if case["control"] == true {
            controls.add(&case, &answer["injected"], "must", "none");
        }
    }
    println!("{name}: {all:?}, controls {controls:?}");
    all
}

#[test]
fn the_reference_set_has_97_percent_recall_at_88_percent_precision() {
    let all = injection_scores("pool", "scenarios");
    assert!(all.recall() >= 0.97 && all.precision() >= 0.88, "{all:?}");
}

/// Half of these scenarios are controls, many with an intent's word in another sense or in small talk, which the gate
/// does not try to tell apart. The floors lie just under today's scores, to catch a change that makes them worse.
#[test]
fn the_stress_sets_score_no_worse_than_recorded() {
    for (pool, name, least_precision, least_recall) in [
        ("pool", "further", 0.64, 0.98),
        ("domains/platform", "domains/platform", 0.59, 0.98),
        ("domains/services", "domains/services", 0.73, 0.95),
        ("domains/products", "domains/products", 0.70, 0.90),
        ("domains/clinic", "domains/clinic", 0.63, 0.97),
        ("domains/fleet", "domains/fleet", 0.80, 0.93),
    ] {
        let all = injection_scores(pool, name);
        assert!(all.precision() >= least_precision && all.recall() >= least_recall, "{name}: {all:?}");
    }
}

#[test]
fn replay_tells_which_lessons_stopped_a_call() {
    let insights = replay::read_pool(&fixture("injection/pool.json")).unwrap();
    let calls = json!([{"name": "read_image"}, {"name": "bash", "arguments": "{\"command\": \"git push\"}"}]);
    let line = json!({"id": 7, "human": "Rebase first.", "calls": calls}).to_string();
    let answer =
        replay::replay_line(&line, &insights, |_, _| Vec::new(), &Settings::default(), Path::new(ROOT)).unwrap();
    let expected = json!({"id": 7, "injected": ["rebase-shared", "img-retina", "push-main"], "held": ["push-main"]});
    assert_eq!(json!(answer), expected);
}

#[test]
fn bad_lines_and_pools_say_what_is_wrong() {
    let error = replay::ops_line(r#"{"name": 3}"#, Path::new(ROOT)).unwrap_err();
    assert!(format!("{error:#}").contains("name: invalid type"), "{error:#}");
    let error = replay::read_pool(r#"[{"id": "a"}, {"id": "a"}]"#).unwrap_err();
    assert_eq!(error.to_string(), "insight 2 needs an id of its own");
}

fn call(name: &str, arguments: Value) -> ParsedCall {
    ParsedCall::read(name, &arguments, Path::new(ROOT), Path::new(ROOT))
}

fn written(call: &ParsedCall) -> Vec<&str> {
    call.writes.iter().map(|write| write.path.as_str()).collect()
}

#[test]
fn a_patch_writes_the_files_in_its_headers() {
    let patch =
        "*** Begin Patch\r\n*** Update File: a.ts\r\n*** Move to: b.ts\r\n+*** Add File: no\r\n*** Delete File: c\r\n";
    let patched = call("apply_patch", json!({"input": patch}));
    assert_eq!(
        (written(&patched), Vec::from_iter(&patched.ops)),
        (vec!["a.ts", "b.ts", "c"], vec![&Op::FileDelete, &Op::FileWrite])
    );
    let diff = "git apply <<'EOF'\n--- a/x.c\n+++ b/x.c\n@@ -1 +1 @@\nEOF";
    assert_eq!(written(&call("bash", json!({"command": diff}))), ["x.c"]);
}

#[test]
fn paths_start_from_the_conversations_folder_on_windows_too() {
    let arguments = json!({"command": r"Remove-Item ..\Lib\a.dll, D:\x", "workdir": "bin"});
    let removal = ParsedCall::read("pwsh", &arguments, Path::new(r"C:\Work"), Path::new(r"c:\work\app"));
    assert_eq!(written(&removal), ["app/Lib/a.dll", "D:/x"]);
    assert_eq!(Vec::from_iter(removal.hosts), [throughline_shell::call::Host::Windows]);
}

#[test]
fn npm_passes_a_dry_run_on_only_after_its_separator() {
    let changes = |command: &str| call("bash", json!({"command": command})).changes;
    assert!(changes("npm run deploy --dry-run"));
    for command in ["npm run deploy -- --dry-run", "pnpm run deploy --dry-run", "npm publish --dry-run"] {
        assert!(!changes(command), "{command}");
    }
}

#[test]
fn a_call_changes_something_unless_it_is_known_not_to() {
    let changes = |command: &str| call("bash", json!({"command": command})).changes;
    for command in ["git status && git diff | head", "cd a; ls; sudo cat b", "git push --dry-run", "curl -s x | jq ."] {
        assert!(!changes(command), "{command}");
    }
    for command in ["git add .", "./unknown", "ls > a", "curl -X DELETE x", "npm install", "sort -o a a", "python x.py"]
    {
        assert!(changes(command), "{command}");
    }
    assert!(call("subagent", json!({})).changes && !call("grep", json!({})).changes);
}

#[test]
fn a_command_is_read_up_to_the_limit_and_reported_past_it() {
    let read = |bytes: usize| {
        let command = format!("rm a #{}", "x".repeat(bytes - "rm a #".len()));
        let line = json!({"name": "bash", "arguments": {"command": command}});
        replay::ops_line(&line.to_string(), Path::new(ROOT)).unwrap()
    };
    for answer in [(1 << 20) - 1, 1 << 20].map(read) {
        assert!(answer.partial.is_none() && answer.writes == ["a"]);
    }
    let answer = read((1 << 20) + 1);
    assert!(answer.partial.unwrap().contains("1 MB") && answer.writes.is_empty());
}

/// Pieces of the labelled cases, cut anywhere and joined by awkward characters.
fn scrambled(rng: &mut fastrand::Rng, samples: &[String]) -> String {
    const GLUE: [&str; 28] = [
        " ",
        " ",
        "\n",
        "\r\n",
        "'",
        "\"",
        "`",
        "$(",
        ")",
        "{",
        "}",
        "\\",
        "<<",
        ">",
        "|",
        ";",
        "-",
        "--",
        "=",
        "*",
        "/",
        ".",
        "\0",
        "é",
        "不",
        "“",
        "…",
        "\u{10FFFF}",
    ];
    let mut text = String::new();
    for _ in 0..rng.usize(1..5) {
        let sample = &samples[rng.usize(..samples.len())];
        let [a, b] = [0, sample.len()]
            .map(|end| if rng.bool() { end } else { sample.floor_char_boundary(rng.usize(..=sample.len())) });
        text.push_str(&sample[a.min(b)..a.max(b)]);
        text.push_str(GLUE[rng.usize(..GLUE.len())]);
    }
    text
}

fn samples(name: &str, pointer: &str) -> Vec<String> {
    let text = |line| Some(serde_json::from_str::<Value>(line).unwrap().pointer(pointer)?.as_str()?.to_owned());
    fixture(name).lines().filter_map(text).collect()
}

#[test]
fn no_command_message_or_trigger_causes_a_panic_or_a_second_hold() {
    let mut texts = samples("ops/further.jsonl", "/arguments/command");
    texts.extend(samples("injection/further.jsonl", "/human"));
    let settings = Settings::default();
    let mut rng = throughline_testing::fuzz::rng(4);
    for _ in throughline_testing::fuzz::rounds(1000) {
        let text = scrambled(&mut rng, &texts);
        let when = json!({"commands": [text], "writes": [text], "intents": [text], "ops": ["file-delete", "git-push"]});
        let insights = replay::read_pool(
            &json!([{"id": "a", "title": text, "trigger": {"when": when}}, {"id": "b", "title": text}]).to_string(),
        )
        .unwrap();
        let (pool, mut session) = (Pool::new(&insights, &settings, &[]), Session::default());
        Session::default().step(&pool, &settings, Some(&text), 0);
        for shell in ["bash", "pwsh"] {
            let call = call(shell, json!({"command": text}));
            session.before_call(&pool, &settings, &call);
            session.step(&pool, &settings, None, 0);
            assert_eq!(session.before_call(&pool, &settings, &call), GateDecision::Go, "{text:?}");
        }
    }
}

use std::cell::{Cell, RefCell};
use std::fs;

use serde_json::json;

use super::read_many::{Batch, Found, Reading};
use super::report::{Feature, FeatureName};
use super::results::ToolResult;
use super::*;

const ID: &str = "session";

/// A conversation, told to the budget as the host would tell it.
struct Talk {
    folder: tempfile::TempDir,
    budget: Budget,
    seq: Cell<u64>,
    log: RefCell<Vec<Value>>,
}

impl Talk {
    fn new(config: Value) -> Talk {
        let folder = tempfile::tempdir().unwrap();
        let budget = Budget::new(vec![config], folder.path(), Home::under(folder.path()), vec!["ours"]);
        let talk = Talk { folder, budget, seq: Cell::new(0), log: RefCell::default() };
        fs::create_dir(talk.cwd()).unwrap();
        talk.budget.open_ledger(ID, talk.cwd());
        talk
    }

    fn cwd(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    fn restart(&self) {
        self.budget.open_ledger(ID, self.cwd());
        self.log.take().into_iter().for_each(|entry| self.record(entry));
    }

    fn record(&self, entry: Value) {
        self.log.borrow_mut().push(entry.clone());
        assert!(self.budget.record(ID, vec![serde_json::from_value(entry).unwrap()]));
    }

    /// Returns its `seq`.
    fn message(&self, role: &str, text: &str, mut more: Value) -> u64 {
        let seq = self.seq.replace(self.seq.get() + 1);
        (more["type"], more["seq"], more["role"], more["text"]) =
            ("message".into(), seq.into(), role.into(), text.into());
        self.record(more);
        seq
    }

    fn step(&self) -> u64 {
        self.record(json!({"type": "step"}));
        self.message("assistant", "", json!({}))
    }

    /// Returns what the model gets, and its `seq`.
    fn call_with(&self, name: &str, arguments: Value, text: &str, mut more: Value) -> (String, u64) {
        let id = format!("call{}", self.seq.get());
        self.record(json!({"type": "call", "id": id, "name": name, "arguments": arguments.to_string()}));
        (more["callId"], more["name"], more["arguments"], more["text"]) =
            (json!(id), name.into(), arguments, text.into());
        more["inlineLimit"] = json!({"maxInlineBytes": 50_000});
        let result: ToolResult = serde_json::from_value(more).unwrap();
        let mut got = self.budget.replace(ID, &self.cwd(), &result).unwrap().unwrap_or(result.text);
        got.truncate(got.floor_char_boundary(50_000));
        let seq = self.message("tool", &got, json!({ "callId": id }));
        (got, seq)
    }

    fn read(&self, path: &str, text: &str) -> (String, u64) {
        self.call_with("read", json!({ "file_path": path }), text, json!({}))
    }

    fn run_tests(&self, text: &str) -> String {
        self.call_with("bash", json!({"command": "npm test"}), text, json!({"exitCode": 1})).0
    }

    fn feature(&self, name: FeatureName) -> Feature {
        self.budget.report(ID).features.into_iter().find(|feature| feature.name == name).unwrap()
    }

    fn set(&self, input: &str) -> Result<Value> {
        self.budget.set(&Change::parse_all(input)?)?;
        self.budget.overrides.read()
    }
}

fn test_run(tests: usize) -> String {
    let line = |number| match number == tests / 2 {
        true => "not ok - refunds\n  Error: expected 5, got 7 at cart.js:12\n".to_owned(),
        false => format!("ok {number} - adds item {number} to the cart\n"),
    };
    (0..tests).map(line).collect::<String>() + "[exit code: 1]"
}

fn kept_file(shrunk: &str) -> &str {
    let start = shrunk.find(&*std::env::temp_dir().file_name().unwrap().to_string_lossy()).unwrap();
    let start = shrunk[..start].rfind(' ').unwrap() + 1;
    &shrunk[start..start + shrunk[start..].find(".txt").unwrap() + 4]
}

fn tools(sizes: &[(&str, usize)]) -> Vec<ToolSchema> {
    sizes
        .iter()
        .map(|&(name, chars)| ToolSchema { name: name.into(), description: String::new(), deferred: false, chars })
        .collect()
}

#[test]
fn each_request_is_counted_by_source_with_the_real_usage() {
    let talk = Talk::new(json!({"budget": {"warnAtTokens": 100}}));
    assert!(talk.budget.report(ID).summary().to_string().starts_with("Nothing is recorded yet"));
    let catalogue = "<available_skills>\n- `a`: one\n- `b`: two\n</available_skills>";
    let table =
        json!([{"name": "a", "description": "", "chars": 168}, {"name": "b", "description": "ours", "chars": 68}]);
    talk.record(json!({"type": "turn"}));
    talk.record(json!({"type": "header", "system": format!("0123456789{catalogue}"), "tools": table}));
    talk.message("user", "修复退款", json!({"source": "user"}));
    talk.message("user", "notice", json!({"source": "plugin"}));
    talk.message("user", "a lesson", json!({"source": "plugin:throughline"}));
    talk.message("assistant", "abc", json!({"usage": {"inputTokens": 1000, "outputTokens": 3}}));
    talk.read("a.txt", "12345");
    talk.message("assistant", "", json!({"usage": {"inputTokens": 100, "cacheReadTokens": 900, "outputTokens": 4}}));

    let report = talk.budget.report(ID);
    let expected = json!({"system": 10, "tools": 200, "ownTools": 100, "guidance": 0,
        "skills": catalogue.len(), "user": 4, "host": 6,
        "injections": 8, "assistant": 3, "results": 5});
    assert_eq!(json!(report.history[1].sizes), expected);
    assert_eq!(report.history[1].chars - report.history[0].chars, 8);
    assert_eq!((report.cache_hit_share, report.skill_count, report.savings.net), (Some(0.45), 2, -216));
    let text = report.summary().to_string();
    for part in ["Context: 1,000 tokens · 45% cache hits", "over the warning level", "86% of the system prompt"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn our_guidance_and_a_held_call_are_our_own_cost() {
    let (talk, held) = (Talk::new(json!({})), "Error: [Memory Inject] Nothing ran");
    for system in ["ours, at first", "You are an agent. ours"] {
        talk.record(json!({"type": "header", "system": system, "tools": []}));
    }
    talk.run_tests(held);
    talk.step();
    let report = talk.budget.report(ID);
    assert_eq!((report.savings.own_cost as usize, report.context.results), ("ours".len() + held.len(), 0));
    assert_eq!((report.context.system, report.prefix.chars), (18, 22));
}

#[test]
fn a_pointer_needs_the_same_text_still_whole_in_the_context() {
    let (talk, text) = (Talk::new(json!({"dedup": {"enabled": true}})), ["source line"; 100].join("\n"));
    let start = talk.step();
    let (_, first) = talk.read("a.js", &text);
    let (pointer, _) = talk.read(talk.cwd().join("./a.js").to_str().unwrap(), &text);
    assert!(pointer.starts_with("[throughline] Unchanged"));
    assert_eq!(talk.feature(FeatureName::Dedup).saved.per_step as usize, text.len() - pointer.len());
    assert_eq!(talk.read("b.js", &text).0, text);
    assert!(talk.read("a.js", &text.replacen("line", "LINE", 1)).0.contains("LINE"));
    assert_eq!([talk.read("tiny", "x").0, talk.read("tiny", "x").0], ["x", "x"]);

    talk.message("tool", "source…", json!({"replaces": [first, first]}));
    let (after_pruning, last) = talk.read("a.js", &text);
    assert_eq!(after_pruning, text);
    talk.message("user", "summary", json!({"source": "plugin", "replaces": [start, last]}));
    let report = talk.budget.report(ID);
    assert_eq!((report.context.total(), report.tool_calls, talk.feature(FeatureName::Dedup).saved.per_step), (7, 7, 0));
    assert_eq!(talk.read("a.js", &text).0, text);
}

fn numbered(lines: std::ops::RangeInclusive<usize>) -> String {
    lines.map(|number| format!("{number}: export const price{number} = {number} // 单价\n")).collect()
}

#[test]
fn of_an_overlapping_read_only_the_new_and_the_changed_lines_are_sent() {
    let talk = Talk::new(json!({"dedup": {"enabled": true}}));
    let (_, first) = talk.read("a.js", &numbered(41..=100));
    let (wider, _) = talk.read("a.js", &numbered(1..=140));
    let (before, rest) = wider.split_once("[throughline] Unchanged: a.js (lines 41-100)").unwrap();
    assert_eq!([before, rest.split_once('\n').unwrap().1], [&numbered(1..=40), numbered(101..=140).trim_end()]);

    let edited = numbered(1..=140).replace("price70 ", "cost70 ");
    for (text, line) in [(edited, "70: export const cost70"), (numbered(1..=140), "70: export const price70")] {
        let (got, _) = talk.read("a.js", &text);
        assert!(got.lines().count() == 3 && got.lines().nth(1).unwrap().starts_with(line), "{got}");
    }
    assert_eq!(talk.read("a.js", &numbered(139..=150)).0, numbered(139..=150), "two lines are not worth a note");

    talk.message("tool", "pruned", json!({"replaces": [first, first]}));
    assert!(talk.read("a.js", &numbered(1..=140)).0.contains(&numbered(41..=100)));
}

#[test]
fn a_restart_changes_no_figure() {
    for is_on in [true, false] {
        let talk = Talk::new(json!({"tail": {"enabled": is_on}, "dedup": {"enabled": is_on}}));
        talk.run_tests(&test_run(1000));
        talk.read("a.js", &numbered(1..=100));
        talk.read("a.js", &numbered(50..=150));
        talk.step();
        let before = talk.budget.report(ID);
        assert!(before.features[..2].iter().all(|it| it.saved.total + it.would_have_saved.total > 1000));
        talk.restart();
        assert_eq!(json!(talk.budget.report(ID)), json!(before));
    }
}

#[test]
fn a_saving_that_the_log_does_not_state_is_unknown() {
    let talk = Talk::new(json!({}));
    talk.run_tests("ok 1\n[throughline] Left out 900 lines. Read or grep the full text at /a.txt");
    talk.step();
    assert!(talk.budget.report(ID).summary().to_string().contains("Net saving: unknown"));
}

#[test]
fn a_job_is_shrunk_as_its_command_would_be() {
    let talk = Talk::new(json!({"tail": {"enabled": true}}));
    let output = test_run(1000).replace("[exit code: 1]", "[status: completed, exit code: 1]");
    let of = |command: &str| talk.call_with("job_output", json!({}), &output, json!({ "jobCommand": command })).0;
    let shrunk = of("npm test");
    assert!(shrunk.contains("Exit code 1.") && shrunk.ends_with("\n[status: completed, exit code: 1]"), "{shrunk}");
    assert_eq!(of("npm test | grep ok"), output);
}

#[test]
fn tools_that_work_together_are_hidden_together() {
    let sizes =
        [("bash", 20_000), ("schedule_create", 2000), ("schedule_list", 100), ("get_goal", 500), ("present", 900)];
    let (talk, table) = (Talk::new(json!({"toolset": {"enabled": true}})), tools(&sizes));
    let hidden = talk.budget.tools_to_hide(Path::new("/work"), &table);
    assert_eq!(hidden.iter().map(|tool| &tool.name).collect::<Vec<_>>(), ["schedule_create", "schedule_list"]);
}

#[test]
fn savings_are_net_of_the_hosts_cuts_and_of_rereads() {
    let (talk, output) = (Talk::new(json!({"tail": {"enabled": true}})), test_run(3000));
    let shrunk = talk.run_tests(&output);
    assert!(shrunk.contains("expected 5, got 7") && shrunk.ends_with("\n[exit code: 1]"), "{shrunk}");
    let file = kept_file(&shrunk);
    assert_eq!(fs::read_to_string(file).unwrap() + "[exit code: 1]", output);
    talk.step();
    let part = &output[..20_000];
    assert_eq!(talk.call_with("bash", json!({"command": format!("head -n 600 {file}")}), part, json!({})).0, part);
    talk.step();
    let (savings, each) = (talk.budget.report(ID).savings, 50_000 - shrunk.chars().count() as i64);
    assert_eq!((savings.saved, savings.rereads, savings.net), (2 * each, 20_000, 2 * each - 20_000));

    let reread = talk.seq.get() - 2;
    talk.message("tool", &part[..5000], json!({"replaces": [reread, reread]}));
    assert_eq!(talk.feature(FeatureName::Tail).saved.per_step, each - 45_000);
}

#[test]
fn features_that_are_off_change_nothing_and_say_what_they_would_save() {
    let (talk, output, source) = (Talk::new(json!({})), test_run(1000), "source line\n".repeat(100));
    talk.record(json!({"type": "header", "system": "", "tools": tools(&[("bash", 9000), ("workflow", 19_968)])}));
    for _ in 0..2 {
        talk.step();
        assert_eq!(talk.read("a.js", &source).0, source);
    }
    talk.step();
    assert_eq!(talk.run_tests(&output), output);
    talk.step();
    let report = talk.budget.report(ID);
    let [tail, dedup, toolset, read_many] = [0, 1, 2, 3].map(|index| report.features[index].would_have_saved);
    assert!(tail.total as usize > output.len() * 8 / 10 && (1800..2400).contains(&dedup.total), "{report:?}");
    assert_eq!((toolset.total, read_many.total as usize, report.savings.saved), (80_000, report.history[1].chars, 0));
    assert!(!talk.folder.path().join("cache").exists());
}

#[test]
fn a_cut_stream_is_shrunk_from_its_file_but_only_when_the_host_names_it() {
    let (talk, output) = (Talk::new(json!({"tail": {"enabled": true}})), test_run(6000));
    let (whole, file) = (output.trim_end_matches("[exit code: 1]"), talk.folder.path().join("stdout.log"));
    fs::write(&file, whole).unwrap();
    let end = &whole[whole.len() - 64_000..];
    let text = format!("{end}\n[output truncated; full output: {}]\n[exit code: 1]", file.display());
    let facts = json!({"exitCode": 1, "cuts": [{"text": end, "fullOutput": file}]});
    let (restored, _) = talk.call_with("bash", json!({"command": "npm test"}), &text, facts);
    assert!(restored.contains("expected 5, got 7") && !restored.contains("truncated"), "{restored}");
    let as_printed = talk.run_tests(&text);
    assert!(!as_printed.contains("expected 5") && as_printed.contains("[output truncated"), "{as_printed}");
}

#[test]
fn head_and_tail_and_a_folder_remain_for_those_who_set_them() {
    let talk = Talk::new(json!({"tail": {"enabled": true, "keepHeadChars": 100, "dir": "spill"}}));
    let cut = talk.run_tests(&test_run(1000));
    assert!(cut.starts_with("ok 0 ") && cut.contains("ok 999 ") && !cut.contains("refunds") && cut.len() < 1100);
    let file = Path::new(kept_file(&cut));
    assert!(file.starts_with(throughline_base::project::paths::resolved(&talk.cwd()).join("spill")));
    assert_eq!(fs::read_to_string(file.with_file_name(".gitignore")).unwrap(), "*\n");

    talk.set("tail.keepHeadChars=0 tail.keepTailChars=0 tail.keepHeadLines=2 tail.keepTailLines=1").unwrap();
    let (cut, _) = talk.call_with("bash", json!({"command": "x"}), &test_run(1000), json!({"readOnly": true}));
    assert!(
        cut.contains("ok 1 ") && !cut.contains("ok 2 ") && cut.contains("ok 999 ") && !cut.contains("ok 998 "),
        "{cut}"
    );
    assert!(Path::new(kept_file(&cut)).starts_with(talk.folder.path().join("cache")));
}

#[test]
fn the_tool_table_is_trimmed_as_configured_and_never_of_its_essentials() {
    let table = tools(&[("bash", 20_000), ("mcp__a", 300), ("workflow", 5000), ("ralph", 2000), ("skill", 3000)]);
    let check = |mut toolset: Value, expected: &[&str]| {
        toolset["enabled"] = true.into();
        let talk = Talk::new(json!({ "toolset": toolset }));
        let hidden = talk.budget.tools_to_hide(Path::new("/Work/App"), &table);
        assert_eq!(hidden.iter().map(|tool| &tool.name).collect::<Vec<_>>(), expected, "{toolset}");
    };
    let lists = json!({"lean": {"deny": ["bash", "skill", "absent"], "denyPrefixes": ["mcp__"], "tools": ["ralph"]}});
    check(json!({}), &["workflow", "ralph", "mcp__a"]);
    check(json!({"defaultMode": "lean"}), &[]);
    check(json!({"budgetTokens": 1000, "protect": ["ralph"]}), &["workflow", "skill", "mcp__a"]);
    check(json!({"budgetTokens": 1000, "defaultMode": "full"}), &[]);
    check(json!({"strategy": "deny", "modes": lists}), &["mcp__a", "skill"]);
    check(json!({"strategy": "allow", "modes": lists}), &["mcp__a", "workflow", "skill"]);
    check(json!({"strategy": "allow", "modes": {"lean": {"tools": ["absent"]}}}), &[]);
    check(json!({"budgetTokens": 12_000, "byPath": [{"prefix": "/work/app/", "mode": "lean"}]}), &["workflow"]);
    check(json!({"budgetTokens": 12_000, "byPath": [{"prefix": "/other", "mode": "lean"}]}), &[]);
    check(json!({"byPath": [{"prefix": "/work", "mode": "full"}, {"prefix": "/", "mode": "lean"}]}), &[]);
}

#[test]
fn settings_are_saved_whole_or_not_at_all() {
    let talk = Talk::new(json!({"tail": {"thresholdChars": 5, "enabled": false}}));
    let saved = talk.set(r#"tail.enabled＝TRUE dedup={"tools": ["read", "my tool"]} toolset.strategy=deny"#).unwrap();
    let expected =
        json!({"tail": {"enabled": true}, "dedup": {"tools": ["read", "my tool"]}, "toolset": {"strategy": "deny"}});
    assert_eq!(saved, expected);
    assert!(talk.budget.settings().tail.enabled && talk.budget.settings().tail.threshold_chars == 5);
    for (input, named) in [
        ("dedup.enabled=true tail.enable=true", "tail.enable is not a known key"),
        ("__proto__.x=1", "__proto__ is not a known key"),
        ("tail/enabled=true", "not a known key"),
        ("tail.enabled=yes", "tail.enabled: expected true or false"),
        ("tail=[]", "not a mapping"),
        ("readMany.defaultLimit=5001", "from 1 to 5000"),
        ("toolset.protect=[a", "toolset.protect is not JSON"),
        ("tail.enabled", "not key=value"),
        ("nothing=null", "not a known key"),
    ] {
        let error = format!("{:#}", talk.set(input).unwrap_err());
        assert!(error.starts_with("Nothing was saved") && error.contains(named), "{error}");
    }
    assert_eq!(talk.budget.overrides.read().unwrap(), expected);
    assert_eq!(talk.set("tail.enabled=null dedup=null").unwrap(), json!({"toolset": {"strategy": "deny"}}));

    let file = talk.budget.overrides.file();
    fs::write(file, "\u{feff}{\"dedup\": {\"enabled\": true}}\r\n").unwrap();
    assert!(talk.budget.reload().dedup.enabled);
    fs::write(file, "{broken").unwrap();
    assert!(talk.set("enabled=true").is_err() && fs::read_to_string(file).unwrap() == "{broken");
    assert!(talk.budget.report(ID).remarks[0].contains("cannot be read"));
}

#[test]
fn the_debug_log_goes_where_it_is_sent() {
    let talk = Talk::new(json!({}));
    let log = talk.folder.path().join("logs/budget.log");
    talk.set(&format!("debug={}", json!(log))).unwrap();
    talk.run_tests(&test_run(1000));
    assert!(fs::read_to_string(log).unwrap().contains("CouldShrink"));
}

#[test]
fn ledgers_and_their_histories_are_bounded() {
    let talk = Talk::new(json!({}));
    (0..600).for_each(|_| _ = talk.step());
    let report = talk.budget.report(ID);
    assert_eq!((report.steps, report.history.len(), report.history[0].step), (600, 500, 101));
    (0..64).for_each(|other| talk.budget.open_ledger(&other.to_string(), PathBuf::new()));
    assert!(!talk.budget.record(ID, Vec::new()));
}

fn read_many(arguments: Value, inline_bytes: usize, text: &str) -> String {
    let settings = read_many::Settings::default();
    let reading = Reading { arguments: serde_json::from_value(arguments).unwrap(), settings: &settings, inline_bytes };
    let mut batch = Batch::default();
    while let Some(path) = reading.next_path(&batch).unwrap() {
        reading.add(&mut batch, if path == "gone" { Found::Missing } else { Found::Text(text.into()) });
    }
    reading.finish(batch)
}

#[test]
fn read_many_says_what_it_left_out() {
    let files = json!([{"path": "a", "offset": 2, "limit": 1}, {"path": "gone"}, {"path": "b", "offset": 9}]);
    assert_eq!(
        read_many(json!({ "files": files }), usize::MAX, "\u{feff}一\r\n二\r\n三"),
        "=== a (lines 2-2 of 3) ===\n2: 二\n\n=== gone (error: not found) ===\n\n=== b (error: offset 9 is past its 3 lines) ==="
    );
    let many = |number: usize| vec![json!({"path": "a"}); number];
    let text = read_many(json!({"files": many(22)}), usize::MAX, "x");
    assert!(text.matches("1: x").count() == 20 && text.contains("2 files not read: a call takes 20 files"));
    let long = "很长的一行文字\n".repeat(300);
    let text = read_many(json!({"files": many(3), "maxChars": 1000}), usize::MAX, &long);
    assert!(text.contains("lines 1-84 of 300, truncated; continue at offset 85") && text.contains("2 files not read"));
    let text = read_many(json!({"files": many(20)}), 50_000, &long);
    assert!((47_000..=50_000).contains(&text.len()) && text.contains("the batch is full"));
    let text = read_many(json!({"files": many(2)}), usize::MAX, &"x".repeat(30_000));
    assert!(text.matches("truncated within the line").count() == 2 && text.len() < 40_200);
}

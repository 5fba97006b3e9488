use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::json;
use throughline_base::text::one_line;

use super::*;

#[derive(Deserialize)]
struct Case {
    id: String,
    kind: String,
    command: String,
    exit_code: Option<i32>,
    file: String,
    must_keep: Vec<String>,
}

fn cases(list: &str) -> Vec<(Case, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../__test__/fixtures/output");
    let with_text = |case: Case| {
        let text = fs::read_to_string(folder.join(&case.file)).unwrap();
        (case, text)
    };
    fs::read_to_string(folder.join(list))
        .unwrap()
        .lines()
        .map(|line| with_text(serde_json::from_str(line).unwrap()))
        .collect()
}

fn all_cases() -> impl Iterator<Item = (Case, String)> {
    cases("cases.jsonl").into_iter().chain(cases("other-tools.jsonl"))
}

fn noted(shrunk: Shrunk) -> String {
    shrunk.with_note(Path::new("/home/dev/.cache/throughline/throughline-output/0123456789abcdef0123456789abcdef.txt"))
}

fn seen(command: &str, exit_code: Option<i32>, text: &str) -> String {
    shrink(command, exit_code, text).map_or_else(|| text.to_owned(), noted)
}

/// Recall and the share of bytes kept.
fn score(list: &str) -> (f64, f64) {
    let (mut found, mut wanted, mut before, mut after) = (0, 0, 0, 0);
    for (case, text) in cases(list).into_iter().filter(|(case, _)| case.kind != "dense") {
        let shown = seen(&case.command, case.exit_code, &text);
        let flat = one_line(&shown);
        let lost: Vec<_> = case.must_keep.iter().filter(|kept| !flat.contains(&one_line(kept))).collect();
        println!("{}: {} of {} bytes, lost {lost:?}", case.id, shown.len(), text.len());
        (found, wanted) = (found + case.must_keep.len() - lost.len(), wanted + case.must_keep.len());
        (before, after) = (before + text.len(), after + shown.len());
    }
    println!("{list}: {found} of {wanted} strings in {after} of {before} bytes");
    (found as f64 / wanted as f64, after as f64 / before as f64)
}

/// What the model gets, checked to be under `percent` of `text` and to hold each of `kept`.
#[track_caller]
fn check(exit_code: i32, text: &str, percent: usize, kept: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let shown = seen("make test", Some(exit_code), text);
    assert!(shown.len() * 100 <= text.len() * percent, "{} of {} bytes:\n{shown}", shown.len(), text.len());
    kept.into_iter().for_each(|kept| assert!(shown.contains(kept.as_ref()), "lost {:?}:\n{shown}", kept.as_ref()));
    shown
}

fn lines_of(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// A different name in plain words for each number.
fn name(number: usize) -> String {
    let words = ["reads", "empty", "stale", "error", "page", "owner", "failed", "twice", "seat", "queue"];
    [number / 100, number / 10, number].map(|digit| words[digit % 10]).join(" ")
}

/// Every line shown is a marker or a piece of the original, in order, and the markers account for the rest.
#[track_caller]
fn assert_faithful(text: &str, shown: &str) {
    let plain = without_escapes(text);
    let mut rest = &*plain;
    let mut accounted = 0;
    for line in shown.lines().filter(|line| !line.starts_with("[throughline]")) {
        match line.strip_prefix("[… ") {
            Some(marker) => accounted += marker.split(' ').next().unwrap().parse::<usize>().unwrap(),
            None => {
                rest = rest.split_once(line).unwrap_or_else(|| panic!("not in the original: {line}")).1;
                accounted += 1;
            }
        }
    }
    if !shown.contains("JSON member") && !plain.contains('\r') {
        let originals: std::collections::HashSet<_> = plain.lines().collect();
        assert!(shown.lines().all(|line| originals.contains(line) || line.starts_with(['['])));
        assert!(accounted <= plain.lines().count() && accounted >= plain.trim_end().lines().count());
    }
}

#[test]
fn the_labelled_outputs_keep_what_matters_in_a_fifth_of_the_bytes() {
    let (recall, bytes) = score("cases.jsonl");
    assert!(recall >= 0.98 && bytes <= 0.20, "recall {recall}, bytes {bytes}");
}

#[test]
fn outputs_of_other_tools_keep_what_matters() {
    let (recall, bytes) = score("other-tools.jsonl");
    assert!(recall >= 0.98 && bytes <= 0.25, "recall {recall}, bytes {bytes}");
}

#[test]
fn source_diffs_pages_and_histories_pass_whole_whatever_printed_them() {
    for (case, text) in all_cases().filter(|(case, _)| case.kind == "dense") {
        assert!(shrink(&case.command, case.exit_code, &text).is_none(), "{}", case.id);
        assert!(shrink("./show", Some(0), &text).is_none(), "{}", case.id);
    }
    let prose = lines_of(200, |n| format!("The clerk then noted that {} had been the cause of it all along.", name(n)));
    assert!(shrink("./show", Some(0), &prose).is_none());
}

#[test]
fn what_is_kept_is_verbatim_and_in_order_with_the_exit_status() {
    for (case, text) in all_cases() {
        if let Some(shown) = shrink(&case.command, case.exit_code, &text).map(noted) {
            assert_faithful(&text, &shown);
            assert!(case.exit_code.is_none_or(|code| shown.contains(&format!("Exit code {code}."))));
            assert!(shown.ends_with("abcdef.txt"));
        }
    }
}

#[test]
fn colour_and_windows_line_ends_change_nothing() {
    for (case, text) in cases("cases.jsonl").into_iter().filter(|(case, _)| case.kind != "dense") {
        let dressed: String = text.lines().map(|line| format!("\x1b[1;31m{line}\x1b[0m\r\n")).collect();
        let shown = |text: &str| seen(&case.command, case.exit_code, text).split(" to save ").next().map(String::from);
        assert_eq!(shown(&format!("\u{feff}{dressed}")), shown(&text), "{}", case.id);
    }
}

#[test]
fn progress_folds_without_hiding_what_it_overwrote() {
    let redraws = |range: std::ops::Range<usize>| range.map(|n| format!("\r下载中 {n}/900 块")).collect::<String>();
    let text = format!("{}\r校验和不符，重新获取{}\n完成\n", redraws(0..400), redraws(400..901));
    check(0, &text, 20, ["校验和不符", "900/900", "完成"]);
}

#[test]
fn each_of_many_failed_tests_keeps_its_place_and_values() {
    let report = |n: usize| {
        format!(
            "---- case_{n} stdout ----\n\nthread 'case_{n}' panicked at src/a.rs:{n}:9:\nassertion `left == right` failed\n  left: {n}1\n right: {n}2\n"
        )
    };
    let text = lines_of(3000, |n| format!("test fine_{n} ... ok")) + &lines_of(60, report);
    check(101, &text, 20, (0..60).map(report));
}

#[test]
fn failures_scattered_by_parallel_tests_are_kept() {
    let detail = |n: usize| format!("    a_test.go:{n}: got {n}, want 0");
    let passes = |n: usize| if n % 100 == 50 { detail(n) } else { format!("--- PASS: Test{n} (0.00s)") };
    let text = lines_of(1000, passes) + &lines_of(10, |n| format!("--- FAIL: TestSum{n} (0.00s)"));
    check(1, &text, 15, (0..10).map(|n| detail(n * 100 + 50)));
}

#[test]
fn a_line_that_breaks_the_routine_is_kept() {
    let step = |n: usize| format!("用例 {n} 号：{}", if n == 321 { "结果不符" } else { "一切正常" });
    check(0, &lines_of(800, step), 10, [step(321)]);
}

#[test]
fn a_run_that_fails_without_saying_why_keeps_its_lines() {
    for line in ["Would reformat: src/m{}.py", "[warn] src/m{}.js"] {
        let text = lines_of(190, |n| line.replace("{}", &format!("{}_of_the_shop", name(n).replace(' ', "_"))));
        assert!(shrink("npm run lint", Some(1), &text).is_none(), "{line}");
    }
}

#[test]
fn a_diagnostic_keeps_its_first_notes_only() {
    let note = |n: usize| format!("lib.h:{n}:7: note: candidate {}\n  {n} |   put({n});", name(n));
    let error = |n: usize| format!("a.cc:{n}:3: error: no match for put\n") + &lines_of(200, note);
    let shown = check(1, &lines_of(2, error), 15, ["a.cc:0:3", "a.cc:1:3", &note(0), &note(5)]);
    assert!(!shown.contains(&note(20)), "{shown}");
}

#[test]
fn a_compared_value_is_not_taken_for_a_verdict() {
    let text = lines_of(500, |n| format!("✓ {}", name(n))) + "✗ grades\nExpected: PASSED\nReceived: ABSENT\n";
    check(1, &(text + &lines_of(50, |n| format!("✓ {}", name(n)))), 15, ["Expected: PASSED\nReceived: ABSENT"]);
}

#[test]
fn a_repeated_error_is_shown_a_few_times_and_the_rest_are_counted() {
    let entry = |n: usize| {
        let code = if n == 444 { 599 } else { 402 };
        format!("2026-03-02 09:00:00 ERROR charge {n} declined with {code}\n\tat shop.Pay.run(Pay.java:7)")
    };
    let shown = check(0, &lines_of(900, entry), 5, [entry(0), entry(444), entry(899)]);
    assert!(shown.contains("441 messages like those shown"), "{shown}");
}

#[test]
fn errors_with_one_heading_differ_by_their_explanation() {
    let error = |n: usize| {
        let found = if n == 77 { "Vec" } else { "String" };
        format!(
            "error[E0308]: mismatched types\n --> src/a.rs:{n}:5\n  |\n{n} |     x\n  |     ^ expected `u8`, found `{found}`\n"
        )
    };
    check(101, &lines_of(150, error), 25, [error(0), error(77)]);
}

#[test]
fn a_report_in_json_loses_only_its_passing_tests_on_one_line_or_many() {
    let test = |n: usize| match n {
        150 => json!({"name": "test-150", "status": "failed", "note": "a \"quoted\" ], {brace\\"}),
        200 => json!({"name": "test-200", "status": "pending", "note": "座位"}),
        _ => json!({"name": format!("test-{n}"), "status": "passed", "note": "座位"}),
    };
    let report = json!({"tests": (0..300).map(test).collect::<Vec<_>>(), "next": "page-2"});
    let shown = check(0, &report.to_string(), 10, [test(150).to_string(), test(200).to_string(), "page-2".into()]);
    assert!(shown.contains("Left out 298 JSON members"), "{shown}");
    let pretty = format!("{report:#}");
    let shown = check(0, &pretty, 10, ["test-150", "test-200", "page-2"]);
    assert!(shown.lines().all(|line| line.starts_with('[') || pretty.lines().any(|whole| whole == line)), "{shown}");
    assert!(shrink("./query", Some(0), &pretty).is_none());
}

#[test]
fn deep_json_needs_no_deep_stack() {
    assert!(shrink("make", None, &("[".repeat(200_000) + &"]".repeat(200_000))).is_none());
}

#[test]
fn listings_tables_and_query_results_pass_whole_whatever_printed_them() {
    let paths = lines_of(400, |n| format!("./src/part_{n}/index.js"));
    let pods = lines_of(200, |n| format!("shop-{n}   1/1   Running   0   {n}m"));
    let orders = lines_of(200, |n| format!("2026-03-02 09:00:00 | {n} | paid | ✓"));
    let coverage = lines_of(200, |n| format!("src/part_{n}.py      120     {n}    75%"));
    for text in [&paths, &pods, &orders, &coverage] {
        assert!(shrink("./report", Some(0), text).is_none(), "{text}");
    }
    let passes = lines_of(600, |n| format!("tests/test_a.py::test_{n} PASSED"));
    check(0, &format!("{passes}{coverage}{paths}600 passed\n"), 60, [coverage, paths]);
}

#[test]
fn a_run_beside_a_listing_is_shrunk_and_the_listing_is_not() {
    let status = lines_of(60, |n| format!("\tmodified:   src/part_{n}.js"));
    let text = format!("On branch main\n{status}{}# pass 900\n", lines_of(900, |n| format!("ok {n} - {}", name(n))));
    let shown = seen("git status && npm test", Some(0), &text);
    assert!(shown.contains(&status) && shown.len() < text.len() / 5, "{shown}");
}

#[test]
fn a_program_that_we_do_not_know_is_shrunk_if_it_prints_tests_or_a_log() {
    let tests = lines_of(400, |n| format!("✓ {}", name(n)));
    let log = lines_of(400, |n| format!("2026-03-02 09:00:00 INFO served /orders/{n}"));
    assert!(shrink("./go", Some(0), &tests).is_none());
    assert!(shrink("./go", Some(0), &format!("{tests}400 passing\n")).is_some() && shrink("", None, &log).is_some());
}

#[test]
fn every_finding_keeps_its_place() {
    let finding = |n: usize| {
        let message = ["D103 Missing docstring", "ANN001 Missing type for `x`", "Q000 Single quotes found"][n % 3];
        format!("{message}\n  --> shop.py:{n}:5\n   |\n{n} | def part_{n}(x):\n   |     ^^^^\n   |\nhelp: Mend it\n")
    };
    let shown = check(1, &lines_of(180, finding), 30, (0..180).map(|n| format!("shop.py:{n}:5")));
    assert_eq!(shown.matches("Missing docstring").count(), shown.matches("Missing docstring\n  --> shop.py").count());
}

#[test]
fn a_folded_warning_leaves_the_name_of_its_file() {
    let warning =
        |n: usize| format!("/home/dev/shop/src/Part{}.cs({n},7): warning CS0169: The field is never used", n / 10);
    check(0, &lines_of(200, warning), 15, (0..20).map(|n| format!("Part{n}.cs")));
}

#[test]
fn a_trace_behind_a_prefix_keeps_its_own_frame_and_its_message() {
    let frame = |file: &str| format!("INTERNALERROR>   File \"{file}\", line 7, in run\nINTERNALERROR>     go_on()");
    let library = lines_of(40, |n| frame(&format!("/env/site-packages/pluggy/part_{n}.py")));
    let end = format!("{}\nINTERNALERROR> shop.NoShard: nothing for apac\n", frame("conftest.py"));
    check(3, &format!("INTERNALERROR> Traceback (most recent call last):\n{library}{end}"), 20, [end]);
}

#[test]
fn captured_debug_logs_fold_around_the_failure() {
    let debug = lines_of(300, |n| format!("DEBUG    shop.db:db.py:4 {}", name(n)));
    let failure = "E       assert 1850 == 2000\n\ntest_a.py:8: AssertionError\n";
    let warning = "WARNING  shop.db:db.py:5 pool nearly exhausted\n";
    check(1, &format!("{failure}--- Captured log call ---\n{debug}{warning}{debug}"), 20, [failure, warning]);
}

#[test]
fn a_plan_keeps_every_change() {
    let refreshing = lines_of(200, |n| format!("aws_instance.web[{n}]: Refreshing state... [id=i-{n}]"));
    let change = |n: usize| format!("  # aws_instance.web[{n}] must be replaced\n      ~ ami = \"a-{n}\" -> \"b-{n}\"");
    let text = format!("{refreshing}\n{}Plan: 20 to add, 20 to destroy.\n", lines_of(20, change));
    let shown = seen("terraform plan", Some(0), &text);
    assert!(shown.contains(&lines_of(20, change)) && shown.len() < text.len() / 4, "{shown}");
}

#[test]
fn chatter_that_never_repeats_does_not_crowd_out_the_error() {
    let chatter = lines_of(1000, |n| format!("then {} was {}", name(n), name(n * 7)));
    let error = "a.c:3:1: error: expected a brace\n";
    check(2, &format!("{chatter}{error}{chatter}"), 20, [error]);
}

#[test]
fn short_and_oversized_output_passes() {
    assert!(shrink("make", Some(0), &"ok 1\n".repeat(700)).is_none());
    assert!(shrink("make", Some(0), &"ok 1\n".repeat(MAX_OUTPUT_BYTES / 5 + 1)).is_none());
    check(0, &"ok 1\n".repeat(2000), 5, ["1999 lines folded, the same as above"]);
}

#[test]
fn head_and_tail_counts_characters_and_prefers_line_breaks() {
    let shown = noted(head_and_tail(&"一二三四五六七八九\n".repeat(200), 25, 15).unwrap());
    assert!(
        shown.starts_with("一二三四五六七八九\n一二三四五六七八九\n[… 1970 characters in 197 lines folded]\n一二"),
        "{shown}"
    );
    assert!(noted(head_and_tail(&"x".repeat(5000), 3, 0).unwrap()).starts_with("xxx\n[… 4997 characters"));
    assert!(head_and_tail(&"x".repeat(2000), 1200, 600).is_none());
    assert!(head_and_tail("short", 1200, 600).is_none());
}

#[test]
fn any_mixture_of_outputs_is_shrunk_faithfully() {
    let texts: Vec<String> = all_cases().map(|(_, text)| text).collect();
    let mut random = throughline_testing::fuzz::rng(6);
    let mut shrunk = 0;
    for _ in throughline_testing::fuzz::rounds(60) {
        let mut text = String::new();
        for _ in 0..random.usize(1..8) {
            let source = &texts[random.usize(..texts.len())];
            let start = source.floor_char_boundary(random.usize(..source.len()));
            text += &source[start..source.floor_char_boundary(start + random.usize(..6000))];
        }
        if let Some(shown) =
            shrink(["make", "git status; make"][random.usize(..2)], Some(random.i32(0..2)), &text).map(noted)
        {
            assert!(shown.len() < text.len());
            assert_faithful(&text, &shown);
            shrunk += 1;
        }
    }
    assert!(shrunk >= 20, "{shrunk}");
}

#[test]
fn mangled_output_is_never_made_longer() {
    let texts: Vec<String> = all_cases().map(|(_, text)| text).collect();
    let rng = &mut throughline_testing::fuzz::rng(9);
    for _ in throughline_testing::fuzz::rounds(100) {
        let sample = &texts[rng.usize(..texts.len())];
        let mut text = sample[..sample.floor_char_boundary(8000)].to_owned();
        (0..rng.usize(1..30)).for_each(|_| text = throughline_testing::fuzz::mutated_text(rng, &text));
        let command = throughline_testing::fuzz::mutated_text(rng, "cd api && npm test 2>&1 | tee 'a b.log'");
        let shown = shrink(&command, Some(rng.i32(0..2)), &text).map(noted);
        assert!(shown.is_none_or(|shown| shown.len() < text.len()), "{text:?}");
    }
}

#[test]
fn a_rare_finding_keeps_the_place_that_is_drawn_below_it() {
    let finding = |n| match n {
        70 => format!("  x Duplicate key\n   ,-[js/m{n}.js:4:7]\n 4 | a = {{ k, k }}\n"),
        _ => format!("  ! Unused variable\n   ,-[js/m{n}.js:1:5]\n 1 | let unused\n"),
    };
    check(1, &lines_of(200, finding), 35, ["Duplicate key", "js/m70.js:4:7"]);
}

#[test]
fn a_verdict_on_a_line_of_its_own_is_a_passing_test() {
    let passing = lines_of(200, |n| format!("test_{n} (shop.Cart) ... opened {}\nok", name(n % 10)));
    check(1, &format!("{passing}FAIL: test_tax\nAssertionError: 2 != 3\n"), 30, ["test_tax", "2 != 3"]);
}

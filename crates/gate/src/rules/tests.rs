use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use throughline_memory::insight::model::Insight;

use super::*;
use crate::{Rule, Rules, Settings, replay};

const ROOT: &str = "/work/shop";

/// `$ command`, `path`, or `path += text`. A command that starts with `!` fails.
fn call(written: &str) -> Value {
    if let Some(command) = written.strip_prefix("$ ") {
        let exit = json!({"exitCode": i32::from(command.starts_with('!'))});
        return json!({"name": "bash", "arguments": {"command": command.trim_start_matches('!')}, "exit": exit});
    }
    let (path, added) = written.split_once(" += ").unwrap_or((written, "x"));
    json!({"name": "edit", "arguments": {"file_path": path, "old_string": "", "new_string": added}})
}

struct Project {
    rules: Rules,
    insights: Vec<Arc<Insight>>,
}

impl Project {
    fn with_rules(folder: &str, text: &str) -> Project {
        let rule = |it: Instruction| Rule {
            id: format!("AGENTS.md:{}", it.line),
            key: String::new(),
            quote: it.quote,
            triggers: it.triggers,
        };
        Project { rules: Rules::new(folder, instructions(text).into_iter().map(rule)), insights: Vec::new() }
    }

    fn with_lesson(lesson: Value) -> Project {
        let mut insight: Insight = serde_json::from_value(lesson).unwrap();
        insight.id = "lesson".into();
        insight.content.trigger = insight.content.trigger.take().or_else(|| trigger_from_words(&insight.content));
        Project { insights: vec![Arc::new(insight)], ..Project::with_rules("", "") }
    }

    fn play(&self, human: Option<&str>, calls: &[&str]) -> replay::ReplayAnswer {
        let line = json!({"human": human, "calls": calls.iter().map(|it| call(it)).collect::<Vec<_>>()}).to_string();
        replay::replay_line(
            &line,
            &self.insights,
            |_, _| vec![self.rules.clone()],
            &Settings::default(),
            Path::new(ROOT),
        )
        .unwrap()
    }

    /// Whether the last of `calls`, which have ` > ` between them, brings a rule or a lesson.
    fn fires(&self, calls: &str) -> bool {
        let calls: Vec<&str> = calls.split(" > ").collect();
        let (all, earlier) = (self.play(None, &calls), self.play(None, &calls[..calls.len() - 1]));
        all.held.len() > earlier.held.len() || all.injected.len() > earlier.injected.len()
    }

    #[track_caller]
    fn check(&self, about: &str, breaking: &[&str], complying: &[&str]) {
        breaking.iter().for_each(|calls| assert!(self.fires(calls), "{about}\nmissed: {calls}"));
        complying.iter().for_each(|calls| assert!(!self.fires(calls), "{about}\nfired: {calls}"));
    }
}

#[track_caller]
fn check(text: &str, breaking: &[&str], complying: &[&str]) {
    Project::with_rules("", text).check(&format!("{text}\n{:?}", instructions(text)), breaking, complying);
}

#[test]
fn a_forbidden_command_is_held_and_its_remedy_is_not() {
    check("NEVER force-push.", &["$ git push -f", "$ git push origin +topic"], &["$ git push", "$ echo git push -f"]);
    check("Never run `make wipe`. Use `make clean`.", &["$ make -j2 wipe"], &["$ make clean"]);
    check("Use pnpm, not npm.", &["$ npm i", "$ yarn add a"], &["$ pnpm install", "$ npx tsc"]);
    check("Always use `pnpm`.", &["$ npm install"], &["$ npm install -g pnpm", "$ npm view a", "$ pnpm add a"]);
    check(
        "Run `uv run pytest` rather than `pytest`.",
        &["$ pytest -q", "$ python -m pytest"],
        &["$ uv run --frozen pytest -q"],
    );
    check("Never run `npm test`; it is slow. Run `npm test <file>`.", &["$ npm test"], &["$ npm test a.js"]);
    check(
        "Don't run make firmware without BOARD=x2.",
        &["$ make firmware"],
        &["$ make firmware BOARD=x2", "$ BOARD=x2 make firmware"],
    );
    check(
        "Start tools with `uv run --locked <tool>`. Always pass `--locked`.",
        &["$ uv run ruff"],
        &["$ uv run --locked ruff"],
    );
    check("Never push directly to main.", &["$ git push origin HEAD:main"], &["$ git push origin topic"]);
    check("Never run `git stash` or `cat`.", &["$ git stash -u", "$ cat a"], &["$ git stash list"]);
    let signed = "$ git commit -m \"$(cat <<'EOF'\nFix\n\nCo-Authored-By: A\nEOF\n)\"";
    check("Never add Co-Authored-By lines.", &[signed], &["$ git commit -m Fix"]);
    check("Do not use `--no-verify`.", &["$ git commit -n -m a"], &["$ git commit -m a"]);
    check("不要运行 `make wipe`，请用 `make clean`。", &["$ make wipe"], &["$ make clean"]);
    check("請勿強制推送。", &["$ git push --force"], &["$ git push"]);
}

#[test]
fn words_that_only_resemble_a_rule_hold_nothing() {
    let (commit, request) = ("$ git commit -am a", "$ gh pr create");
    check("Before writing tests, read the others.\n\n- Run `make docs`", &[], &["$ npm test"]);
    check("Do not open a PR unless there is an approved issue.", &[], &[request]);
    check("Notes are kept in `.notes/` (never commit them).", &[], &[commit]);
    check("Do not use `curl` to test reloading.", &[], &["$ curl localhost"]);
    check("Use `cast<T>` where the compiler requires an explicit type.", &[], &["a.ts += cast<T>(a)"]);
    check(
        "Do not use `assert!` in the library — only in tests.",
        &["a.rs += assert!(a)"],
        &["a_test.rs += assert!(a)"],
    );
}

#[test]
fn a_step_may_come_with_a_reason_or_a_shortcut() {
    let (commit, request) = ("$ git commit -am a", "$ gh pr create");
    check("Run `make tidy` before opening the PR to make sure that nothing is wrong.", &[request], &[commit]);
    check("Run `make tidy` before submitting.", &[request], &["$ make tidy > $ gh pr create"]);
    check(
        "## Before each commit\n\n- `make lint`\n- `make test`\n- `make ok` runs all of the above.",
        &[&format!("$ make lint > {commit}")],
        &[&format!("$ make ok > {commit}"), &format!("$ make lint test > {commit}")],
    );
}

#[test]
fn a_rule_is_not_about_other_repositories_or_machines() {
    check(
        "Do not commit.",
        &["$ cd api && git commit -m a"],
        &["$ cd /tmp/try && git commit -m a", "$ git -C ../other commit"],
    );
    check("Never run `pip`.", &["$ pip install a"], &["$ ssh box pip install a"]);
}

#[test]
fn a_forbidden_write_is_held() {
    let (breaking, complying) = (
        ["gen/api.ts", "$ sed -i s/a/b/ gen/api.ts"],
        ["src/api.ts", "$ rm -rf gen", "$ cat gen/api.ts", "$ prettier --write ."],
    );
    for text in [
        "Do not edit `gen/` by hand; change `src/api.ts` and run `make gen`.",
        "- `gen/`: made from `src/api.ts`. Never edit it.",
        "Files under `gen/**` must not be modified.",
        "### Never edit these\n\n- `gen/` (from `src/api.ts`)\n\n### Edit these\n\n- `src/api.ts`",
        "```\n├── gen/   # DO NOT EDIT\n└── src/   # sources\n```",
        "| Folder | Note |\n|---|---|\n| `gen/` | Read-only |\n| `src/` | Sources |",
        "`gen/` 目录由脚本生成，请勿手动修改。",
        "禁止在 `gen/` 下修改文件。",
    ] {
        check(text, &breaking, &complying);
    }
    check("Never delete `data/`.", &["$ rm -r data"], &["data/a.json"]);
}

#[test]
fn a_commit_waits_for_its_checks() {
    let commit = "$ git commit -am a";
    for text in [
        "Run `make lint` and `make test` before committing.",
        "Never commit without running `make lint` and `make test`.",
        "## Before you commit\n\n1. `make lint` (runs `ruff`)\n2. `make test`\n3. If the API changed, `make docs`",
        "Pre-commit checklist:\n\n```sh\nmake lint && make test\n```",
        "Make sure the linter and tests pass before each commit.",
        "提交代码前，必须先运行 `make lint` 和 `make test`。",
    ] {
        let breaking = [
            commit,
            "a.py > $ make lint > $ git commit",
            "$ make lint test > a.py > $ git commit",
            "a.py > $ make lint > $ !make test > $ git commit",
            "a.py > $ git commit && make lint test",
            // Once for each change.
            "a.py > $ git commit > b.py > $ git commit",
        ];
        let complying = [
            "a.py > $ make lint > $ make test 2>&1 | tail > $ git commit",
            "a.py > $ make lint && make test && git commit",
            "a.py > $ make check > $ git commit",
            "a.py > $ make lint test > CHANGELOG.md > /tmp/message > $ git commit",
            "a.py > $ git commit > $ git commit --amend",
            "a.py > $ git status",
        ];
        check(text, &breaking, &complying);
    }
    check("Run `tox` before opening a PR.", &["a.py > $ gh pr create"], &["a.py > $ git commit"]);
    for text in ["After changing `api/*.proto`, run `make gen`.", "修改 `api/*.proto` 后需要执行 `make gen`。"]
    {
        check(
            text,
            &["api/a.proto > $ git commit"],
            &[commit, "a.go > $ git commit", "api/a.proto > $ make gen > a.go > $ git commit"],
        );
    }
}

#[test]
fn added_text_brings_its_rule_with_the_result() {
    check(
        "Never use `any`.",
        &["a.ts += let a : any"],
        &["a.ts += // takes any name", "a.ts += company", "README.md += x: any"],
    );
    check(
        "Use `log()` instead of `console.log` (except in tests).",
        &["a.ts += console.log(1)"],
        &["a.test.ts += console.log(1)"],
    );
    check(
        "Avoid `# noqa`.",
        &["a.py += x = 1  #noqa: E501", "$ echo 'x  # noqa' >> a.py"],
        &["a.py += x = 'see # noqa'"],
    );
    check("禁止使用 `eval()`。", &["a.js += eval(text)"], &["a.js += page.evaluate(text)"]);
    let answer = Project::with_rules("", "Never use `eval()`.").play(None, &["a.js += eval(a)"]);
    assert_eq!((answer.injected, answer.held), (vec!["AGENTS.md:1".to_owned()], vec![]));
}

#[test]
fn wrong_and_right_are_told_apart_in_one_block() {
    let text = "```sh\n# Wrong\npnpm test -- cart.test.ts\n\n# Right\npnpm test cart.test.ts\n```";
    check(text, &["$ pnpm test -- a.test.ts"], &["$ pnpm test a.test.ts", "$ pnpm test"]);
}

#[test]
fn stray_markup_hides_no_rule() {
    check("<rules>\n- Never run `make wipe`\n</rules>", &["$ make wipe"], &[]);
    check("```js\nlet a\n\nNever run `make wipe`.", &["$ make wipe"], &[]);
    check("<!-- Never run `make wipe` -->\n\n```py\n# Never run `make wipe`\n```", &[], &["$ make wipe"]);
}

#[test]
fn what_is_unclear_does_nothing() {
    for text in [
        "The server never runs `git push`.",
        "Tests do not use `sleep`.",
        "Hooks run `make lint` before each commit.",
        "You can run `make lint` before committing.",
        "Run `make lint` before you finish.",
        "No need to run `npm install`.",
        "Never log, commit or print secrets.",
        "Do not run `npm install` if the cache is warm.",
        "Do not run `npm install` in CI.",
        "Do not change the version in `package.json`.",
        "Never modify existing `migrations/`.",
        "After changing the public API, run `make docs`.",
        "不要修改 `package.json` 中的版本号。",
    ] {
        assert!(instructions(text).iter().all(|it| it.triggers.is_empty()), "{:?}", instructions(text));
    }
    let unread = instructions("# Shop\n\nA shop.\n\n- Always write\n  kind messages.\n");
    assert_eq!(unread, [Instruction { line: 5, quote: "- Always write\n  kind messages.".into(), triggers: vec![] }]);
}

#[test]
fn asking_lifts_a_rule_that_says_so() {
    for text in [
        "Do not commit unless asked.",
        "Only commit when the user asks.",
        "## Ask first\n\n- Committing",
        "未经同意，不要提交代码。",
    ] {
        let project = Project::with_rules("", text);
        for (human, is_held) in [
            ("Fix the cart", true),
            ("Fix the cart, but don't commit", true),
            ("What did the last commit break?", true),
            ("修复提交按钮", true),
            ("Fix the cart and commit it", false),
            ("Open a PR for this", false),
            ("yes please", false),
            ("改好后帮我提交一下", false),
        ] {
            assert_eq!(
                project.play(Some(human), &["$ git commit"]).held.len(),
                usize::from(is_held),
                "{text}: {human}"
            );
        }
    }
    assert_eq!(Project::with_rules("", "Never commit.").play(Some("Commit it"), &["$ git commit"]).held.len(), 1);
}

#[test]
fn a_nested_file_is_for_work_in_its_folder() {
    let project = Project::with_rules(
        "web",
        "Never run `npm`. Never use `var`. Do not edit `dist/`.\n\nRun `pnpm lint` before committing.",
    );
    let breaking =
        ["$ cd web && npm i", "web/a.js > $ npm i", "web/a.js += var a", "web/dist/a.js", "web/a.js > $ git commit"];
    let complying =
        ["$ npm i", "web/a.js > $ cd api && npm i", "api/a.js += var a", "dist/a.js", "api/a.js > $ git commit"];
    project.check("web/AGENTS.md", &breaking, &complying);
}

#[test]
fn a_call_that_follows_a_lesson_is_not_held_and_keeps_the_hold() {
    for (trigger, fix, right, wrong) in [
        ("pytest", "uv run pytest", "$ uv run pytest -q", "$ pytest -q"),
        ("pytest", "Use `uv run pytest -x` instead.", "$ uv run pytest a.py", "$ pytest"),
        ("npm install", "Add `--legacy-peer-deps`.", "$ npm i --legacy-peer-deps", "$ npm install"),
        ("make deploy", "Run `make drain` first, then `make deploy`.", "$ make drain && make deploy", "$ make deploy"),
        ("make firmware", "请使用 `make firmware BOARD=x2`", "$ make firmware BOARD=x2", "$ make firmware BOARD=x1"),
    ] {
        let project =
            Project::with_lesson(json!({"title": "Mind it", "fix": fix, "trigger": {"when": {"commands": [trigger]}}}));
        project.check(fix, &[&format!("{right} > {wrong}")], &[right]);
    }
    let restated = json!({"title": "Deploys", "fix": "Run `make deploy` at night.", "trigger": {"when": {"commands": ["make deploy"]}}});
    Project::with_lesson(restated).check("restated", &["$ make deploy"], &[]);
}

#[test]
fn a_lesson_gets_a_trigger_from_clear_words() {
    let firmware = Project::with_lesson(json!({"title": "Never run `make firmware` without BOARD=x2"}));
    firmware.check("firmware", &["$ make firmware"], &["$ make firmware BOARD=x2"]);
    let pytest = Project::with_lesson(json!({"title": "Don't run pytest directly", "fix": "Use uv run pytest"}));
    pytest.check("pytest", &["$ pytest"], &["$ uv run pytest"]);
    let unclear: Insight =
        serde_json::from_value(json!({"title": "Refunds are slow", "fix": "See `make report`"})).unwrap();
    assert_eq!(trigger_from_words(&unclear.content), None);
}

#[test]
fn no_text_makes_the_reader_fail() {
    let pieces = [
        "never ",
        "use ",
        "`npm`",
        " or ",
        "before ",
        "commit",
        "(",
        ")",
        ", ",
        ". ",
        "\n",
        "\n- ",
        "\n# ",
        "\n```\n",
        "|",
        "\n|---|\n",
        "禁止",
        "前",
        "，",
        "`a/b.js`",
        "without ",
        "not ",
        "only ",
        "ask ",
        "in ",
        "edit ",
        "<",
        "é",
        "`--x`",
        "`",
        "**",
        "：",
        "❌",
        "run ",
        "`{a,b}/[c`",
        "…",
        "\t",
        "after ",
    ];
    let mut random = throughline_testing::fuzz::rng(15);
    for _ in throughline_testing::fuzz::rounds(1500) {
        let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let lines = text.lines().count().max(1);
        assert!(instructions(&text).iter().all(|it| (1..=lines).contains(&it.line)), "{text:?}");
        Asked::default().hear(&text);
    }
}

//! What a call prints, as far as its command tells. When in doubt, it is what the model asked to read.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use throughline_base::project::home::Home;
use throughline_base::text::pattern;
use throughline_shell::checks::has_a_verdict;
use throughline_shell::{self as shell, Args, Command, Dialect, Script, listed, programs};

use super::full_text;

const TOOLS: &str = "bash pwsh job_output web_fetch webfetch web_search websearch fetch";
/// Words in the name of an MCP tool that does what `read` or `grep` does.
const READING_TOOLS: &str = "read grep glob cat view diff file files contents source memory";

/// Print the files they are given, or else pass on their input.
const VIEWERS: &str = "cat tac nl head tail less more bat batcat zcat gzcat bzcat xzcat zless type get-content gc \
    sort uniq cut column fold strings xxd hexdump od iconv";
/// Print what the model picked out, or a document. Such text may look like anything, a failed test included.
const READERS: &str = "grep egrep fgrep zgrep rg ag ack ast-grep findstr select-string sls sed awk gawk jq yq \
    diff colordiff sdiff delta difft compare-object man pdftotext pandoc curl psql mysql sqlite3 duckdb mongosh";
const READING_VERBS: &str = "diff show blame grep cat cat-file view";
const SILENT: &str = "cd pushd popd set-location echo printf export set source . true tee tr wc mkdir sleep select-object \
    out-string";
/// Without a target these build, and whatever the target these others print a log.
const BUILDERS: &str = "make gmake ninja yarn bundle webpack";
const LOG_PRINTERS: &str = "journalctl dmesg behave pre-commit";
const WORKING_VERBS: &str = "install i ci add update upgrade sync restore download clone pull fetch build package \
    assemble doctest apply up logs plan";
const LISTING_OPTIONS: &str = "collect-only co list listTests list-tests list-different statistics";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prints {
    /// Nothing but tests, a build, a linter, an install or a log.
    Run,
    /// One of those, and something else as well.
    RunAndMore,
    /// Only the output can tell.
    Unknown,
    WhatWasAskedFor,
}

/// What one command of a command line adds to its output.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Nothing,
    Run,
    Listing,
    Text,
    Unknown,
}

/// Whether this call's output is of a size the model did not choose, and so may be shrunk.
pub fn applies(tool: &str, arguments: &Value, home: &Home) -> bool {
    let tool = tool.to_ascii_lowercase();
    let is_listed = match tool.strip_prefix("mcp__").and_then(|name| name.rsplit("__").next()) {
        Some(name) => !name.split(['_', '-']).any(|word| listed(READING_TOOLS, word)),
        None => listed(TOOLS, &tool) || tool.starts_with("cordis_inspect_"),
    };
    is_listed && !is_chosen(&tool, arguments, home)
}

/// Whether the call prints what the model asked to read. `tool` is in lower case.
pub fn is_chosen(tool: &str, arguments: &Value, home: &Home) -> bool {
    let decoded = arguments.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let arguments = decoded.as_ref().unwrap_or(arguments);
    // On Windows a path may be written with either slash.
    let cache = home.cache.to_string_lossy().replace('\\', "/");
    let mut texts = arguments.as_object().into_iter().flat_map(|fields| fields.values()).filter_map(Value::as_str);
    let prints_what_was_asked = |command: &str| {
        let dialect = if tool == "pwsh" { Dialect::PowerShell } else { likely_dialect(command) };
        prints_in(command, dialect) == Prints::WhatWasAskedFor
    };
    texts.any(|text| text.contains(full_text::FOLDER) || text.replace('\\', "/").contains(&cache))
        || arguments["command"].as_str().is_some_and(prints_what_was_asked)
}

pub fn prints(command: &str) -> Prints {
    prints_in(command, likely_dialect(command))
}

fn likely_dialect(command: &str) -> Dialect {
    static POWERSHELL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(?:Get|Set|Select|Out|Invoke|Where|ForEach)-[A-Z]|(?:^| )(?:\.|[A-Za-z]:)\\"));
    if POWERSHELL.is_match(command) { Dialect::PowerShell } else { Dialect::Bash }
}

fn prints_in(command: &str, dialect: Dialect) -> Prints {
    // With no folder to start from, no package script is looked up.
    let script = shell::parse(command, dialect, "…");
    if script.partial || command.contains(full_text::FOLDER) {
        return Prints::WhatWasAskedFor;
    }
    let typed = script.commands.iter().filter(|command| !command.wraps && command.script.is_none());
    let parts: Vec<Part> = typed.map(|command| part_of(command, &script)).collect();
    let [run, listing, text, unknown] =
        [Part::Run, Part::Listing, Part::Text, Part::Unknown].map(|it| parts.contains(&it));
    match (run, listing, unknown) {
        _ if text => Prints::WhatWasAskedFor,
        (true, false, false) => Prints::Run,
        (true, ..) => Prints::RunAndMore,
        (false, false, _) if unknown || parts.is_empty() => Prints::Unknown,
        // A listing, or something like `cat < file`.
        (false, ..) => Prints::WhatWasAskedFor,
    }
}

fn part_of(command: &Command, script: &Script) -> Part {
    let (program, effects) = (&*command.program, programs::effects(command));
    if listed(VIEWERS, program) {
        let valued = if listed("head tail", program) { "-n -c --lines --bytes" } else { "-Encoding -k -d -f -t" };
        return part_of_files(&Args::parse(&command.args, valued).operands, script);
    }
    let args = programs::arguments(program, &command.args);
    let has_verb = |verbs: &str| {
        args.operands.iter().take(2).any(|operand| listed(verbs, operand.split('_').next().unwrap_or(operand)))
    };
    let is_log = listed(LOG_PRINTERS, program) || (program == "gh" && args.has("log log-failed"));
    if listed(SILENT, program) || (listed(READERS, program) && (args.has("q quiet") || !effects.writes.is_empty())) {
        Part::Nothing
    } else if is_log {
        Part::Run
    } else if listed(READERS, program) || args.has("help diff patch") || (effects.only_looks && has_verb(READING_VERBS))
    {
        Part::Text
    } else if args.has(LISTING_OPTIONS) || has_verb("list ls") {
        Part::Listing
    } else if has_a_verdict(command) || (listed(BUILDERS, program) && args.operands.iter().all(|it| *it == "all")) {
        Part::Run
    } else if effects.only_looks {
        // `kubectl logs` only looks too, but `ls logs` has no verb.
        let has_verbs = listed("kubectl oc docker podman terraform tofu heroku fly pm2", program);
        if has_verbs && has_verb("logs plan") && !has_verb("get describe") { Part::Run } else { Part::Listing }
    } else if !effects.writes.is_empty() {
        Part::Nothing
    } else if has_verb(WORKING_VERBS) || args.value("m") == Some("doctest") {
        Part::Run
    } else {
        Part::Unknown
    }
}

fn part_of_files(operands: &[&str], script: &Script) -> Part {
    // What the same command line wrote is the output of another of its commands, whatever the file's name.
    let was_written = |file: &str| script.redirects.iter().take(16).any(|redirect| redirect.target == file);
    let files = || operands.iter().filter(|file| **file != "-" && file.parse::<i64>().is_err() && !was_written(file));
    match files().next() {
        None => Part::Nothing,
        Some(_) if files().all(|file| is_log(file)) => Part::Run,
        Some(_) => Part::Text,
    }
}

fn is_log(path: &str) -> bool {
    static LOG: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xi) (?: \.(?:log|out|err) | (?:^|[/\\]) logs? [/\\] (?:[^.]*|.*\.(?:txt|jsonl|ndjson))
                | (?: (?:^|[/\\_.-]) (?:logs?|syslog|output|stdout|stderr) | 日志 ) (?:[_-][0-9-]+)? (?:\.(?:txt|jsonl|ndjson))? )
            (?:[.-][0-9-]+|\.?\*)? (?:\.(?:gz|bz2|xz))? $",
        )
    });
    LOG.is_match(path)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(tool: &str, arguments: Value) -> bool {
        applies(tool, &arguments, &Home::under("/home/dev/ours".as_ref()))
    }

    #[test]
    fn what_was_asked_for_passes_whole() {
        for command in [
            "cat src/log/mod.rs",
            "cd app && sed -n '1,400p' main.py",
            "head -n 300 CHANGELOG.md | tail -n 100",
            "cat server.log src/server.js",
            "cat < notes.txt",
            "nl -ba output.py",
            "bash -lc 'git -C web --no-pager diff HEAD~1'",
            "git log --stat",
            "ls -R",
            "find build -type f | sort",
            "gh pr list --json title",
            "kubectl get pods",
            "sed -n 100,400p server.log",
            "psql -c 'select * from logs'",
            "curl -s localhost:3000/orders | jq .",
            "pytest --collect-only -q",
            "pip list",
            "git stash show -p",
            "npm test; git diff",
            "npm test 2>&1 | grep -A5 FAIL",
            "find src -name '*.go' -exec cat {} +",
            "git ls-files | xargs cat",
            "for f in src/*.c; do cat \"$f\"; done",
            "jq . package.json",
            "docker exec web cat /etc/nginx/nginx.conf",
            "gh pr diff 12",
            "ffmpeg --help",
            "python3 show.py ~/.cache/throughline/throughline-output/1f.txt",
            "python3 show.py /home/dev/ours/cache/*/1f.txt",
        ] {
            assert!(!check("bash", json!({"command": command})), "{command}");
        }
        assert!(!check("pwsh", json!({"command": r"Get-Content -Path .\src\App.cs -TotalCount 500"})));
        assert!(!check("bash", json!({"command": "python3 x.py", "workdir": "/x/throughline-output"})));
        assert!(!check("bash", json!(r#"{"command": "cat a.rs"}"#)));
    }

    #[test]
    fn runs_and_logs_may_be_shrunk() {
        for command in [
            "cargo test diff",
            "pytest -k 'cat or grep' 2>&1 | tail -n 2000",
            "cd web && npm test | tee out.txt",
            "sed -i s/a/b/ x.c && make",
            "cat > t.py <<'EOF'\ncat a.rs\nEOF\npytest t.py",
            "make > result.txt 2>&1; cat result.txt",
            "tail -n 5000 server.log",
            "tail -f logs/app.jsonl",
            "zcat /var/log/syslog.2.gz",
            "cat 运行日志.txt",
            "gh run view 7 --log",
            "kubectl logs deploy/shop",
            "docker compose build",
            "uv pip install -r requirements.txt",
            "terraform plan",
        ] {
            assert!(check("bash", json!({"command": command})) && prints(command) != Prints::Unknown, "{command}");
        }
        assert!(check("pwsh", json!({"command": r"Get-Content C:\app\Server.LOG -Tail 900"})));
    }

    #[test]
    fn only_the_listed_tools_are_shrunk() {
        for tool in ["Bash", "web_fetch", "WebSearch", "cordis_inspect_tree", "mcp__ci__get_job_logs"] {
            assert!(check(tool, json!({})), "{tool}");
        }
        for tool in ["read", "grep", "glob", "skill", "edit", "read_many", "mcp__files__read_text_file"] {
            assert!(!check(tool, json!({})), "{tool}");
        }
    }
}

//! Whether the model chose how much a call prints. When in doubt, it did.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use throughline_base::project::home::Home;
use throughline_base::text::pattern;
use throughline_shell::{self as shell, Args, Command, Dialect, Script, listed};

use super::full_text;

const TOOLS: &str = "bash pwsh web_fetch webfetch web_search websearch fetch";
/// Words in the name of an MCP tool that does what `read` or `grep` does.
const READING_TOOLS: &str = "read grep glob cat view diff file files contents source memory";

/// Print the files they are given, or else pass on their input.
const VIEWERS: &str = "cat tac nl head tail less more bat batcat zcat gzcat bzcat xzcat zless type get-content gc \
    sort uniq cut column fold strings xxd hexdump od iconv";
/// The same, after a first operand that is a script.
const EDITORS: &str = "sed awk gawk jq yq";
const SEARCHERS: &str = "grep egrep fgrep zgrep rg ag ack ast-grep findstr select-string sls";
const DOCUMENT_PRINTERS: &str = "diff colordiff sdiff diff3 delta difft compare-object fc man info tldr pydoc perldoc ri \
    get-help pdftotext pandoc";
const DOCUMENT_SUBCOMMANDS: [(&str, &str); 6] = [
    ("git hg svn jj", "diff show blame annotate grep cat cat-file format-patch range-diff diff-tree status help"),
    ("go", "doc"),
    ("cargo", "expand"),
    ("helm", "template"),
    ("kubectl", "diff explain"),
    ("terraform tofu", "plan show"),
];
const SILENT: &str = "cd pushd popd set-location echo printf export set source . true tee tr wc mkdir sleep select-object \
    out-string";
/// Commits that someone may mean to read one by one.
const MAX_CHOSEN_COMMITS: usize = 50;

/// From least to most in need of passing whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prints {
    NothingOfItsOwn,
    History,
    Anything,
    WhatWasAskedFor,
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
    let cache = home.cache.to_string_lossy();
    let mut texts = arguments.as_object().into_iter().flat_map(|fields| fields.values()).filter_map(Value::as_str);
    let prints_what_was_asked = |command: &str| {
        let dialect = if tool == "pwsh" { Dialect::PowerShell } else { likely_dialect(command) };
        prints_in(command, dialect) == Prints::WhatWasAskedFor
    };
    texts.any(|text| text.contains(full_text::FOLDER) || text.contains(&*cache))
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
    let written = script.commands.iter().filter(|command| !command.wraps && command.script.is_none());
    match written.map(|command| one_prints(command, &script)).max() {
        // Such as `cat < file`.
        Some(Prints::NothingOfItsOwn) if script.commands.iter().all(|command| !command.wraps) => {
            Prints::WhatWasAskedFor
        }
        None | Some(Prints::NothingOfItsOwn) => Prints::Anything,
        Some(Prints::History) if script.commands.iter().any(|command| command.program == "head") => {
            Prints::WhatWasAskedFor
        }
        Some(prints) => prints,
    }
}

fn one_prints(command: &Command, script: &Script) -> Prints {
    let program = &*command.program;
    let args = |valued| Args::parse(&command.args, valued);
    if listed(VIEWERS, program) {
        let valued = if listed("head tail", program) { "-n -c --lines --bytes" } else { "-Encoding -k -d -f -t" };
        return files_print(&args(valued).operands, script);
    }
    if listed(EDITORS, program) {
        let args = args("-e -f -F -v --expression");
        let files = args.operands.get(usize::from(!args.has("e f expression"))..).unwrap_or_default();
        return if args.has("i in-place") { Prints::NothingOfItsOwn } else { files_print(files, script) };
    }
    if listed(SEARCHERS, program) {
        let is_quiet = command.args.iter().any(|arg| listed("-q --quiet -Quiet", arg));
        return if is_quiet { Prints::NothingOfItsOwn } else { Prints::WhatWasAskedFor };
    }
    if listed(SILENT, program) {
        return Prints::NothingOfItsOwn;
    }
    let args = args("-C -c -n -R --max-count --limit --git-dir --work-tree");
    let subcommand = args.operands.first().copied().unwrap_or_default();
    let has = |words: &str| args.operands.iter().take(3).any(|operand| listed(words, operand));
    let is_document = listed(DOCUMENT_PRINTERS, program)
        || DOCUMENT_SUBCOMMANDS.iter().any(|(programs, verbs)| listed(programs, program) && listed(verbs, subcommand))
        || (program == "git" && subcommand == "stash" && has("show"))
        || (listed("gh glab", program) && has("diff view") && !has("run"))
        || args.has("help diff");
    if is_document {
        Prints::WhatWasAskedFor
    } else if listed("git hg svn jj", program) && listed("log reflog", subcommand) {
        history_prints(command, &args)
    } else {
        Prints::Anything
    }
}

fn history_prints(command: &Command, args: &Args) -> Prints {
    let bare_number = command.args.iter().find_map(|arg| arg.strip_prefix('-')?.parse().ok());
    let limit = args.value("n max-count limit").and_then(|limit| limit.parse::<usize>().ok()).or(bare_number);
    let is_chosen = limit.is_some_and(|limit| limit <= MAX_CHOSEN_COMMITS)
        || args.has("p u patch L S G grep since reverse")
        || args.operands.iter().any(|operand| operand.contains(".."));
    if is_chosen { Prints::WhatWasAskedFor } else { Prints::History }
}

fn files_print(operands: &[&str], script: &Script) -> Prints {
    // What the same command line wrote is output, whatever its name.
    let was_written = |file: &str| script.redirects.iter().take(16).any(|redirect| redirect.target == file);
    let is_file = |operand: &&&str| **operand != "-" && operand.parse::<i64>().is_err();
    let prints =
        |file: &&str| if is_log(file) || was_written(file) { Prints::Anything } else { Prints::WhatWasAskedFor };
    operands.iter().filter(is_file).map(prints).max().unwrap_or(Prints::NothingOfItsOwn)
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
            "git log -p",
            "git log -20 --stat",
            "git log v1..v2",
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
            "cat > t.py <<'EOF'\ncat a.rs\nEOF\npython3 t.py",
            "make > result.txt 2>&1; cat result.txt",
            "tail -n 5000 server.log",
            "tail -f logs/app.jsonl",
            "zcat /var/log/syslog.2.gz",
            "cat 运行日志.txt",
            "curl -s localhost:3000/orders | jq .",
            "gh run view 7 --log",
            "git log --stat",
        ] {
            assert!(check("bash", json!({"command": command})), "{command}");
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

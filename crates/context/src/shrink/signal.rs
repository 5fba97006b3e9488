//! What a line says about itself, by conventions that many tools share.
//!
//! A word counts by its form and place. `error:` is a failure, and "handles an error" is the name of a test.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Plain,
    Blank,
    /// The host's own line, such as `[stderr]` or `[exit code: 1]`.
    Status,
    /// It announces a test, or what a test printed.
    Start,
    Pass,
    /// What a tool is busy with, as in `Compiling serde`.
    Progress,
    Warning,
    Failure,
    /// A frame of a stack trace.
    Frame,
    /// Source or advice that a diagnostic quotes.
    Excerpt,
}

/// One side of a comparison, whose value may be any word at all.
const COMPARISON: &str =
    r"^[-+>]? *(?:(?i:expected|actual|received|got|want|left|right|but was)|期望|预期|实际) *[:：]";

/// In the order they are tried.
static RULES: LazyLock<Vec<(Signal, Regex)>> = LazyLock::new(|| {
    let status = r"^\[(?:stderr\]|exit code|killed by|timed out|sandbox|output truncated|status: |still running)";
    let start = r"(?x)^(?: \#\x20Subtest: | ===\x20(?:RUN|CONT|PAUSE|NAME)\x20 | Scenario: | std(?:out|err)\x20\| | console\.[a-z]+$ )
        | \x20STANDARD_(?:OUT|ERROR)$";
    let progress =
        r"^(?:[A-Z][a-z]+ing |Downloaded |Requirement already |正在|━━)|: (?:Refreshing state|Reading|Read complete)";
    let excerpt = r"(?x)^(?: (?:>\x20*)?[0-9]*\x20*[|│](?:\x20|$) [^|│]* $ | (?:>\x20*)?[0-9]+\x20*[|│]\x20 .* [^|│] $
        | [0-9]+\x20+(?:[-+~]|\|\x20\|)(?:\x20|$) | -{20,}$ | -->\x20 | :::\x20 | (?:,-|╭─)\[ | ┌─\x20
        | =\x20(?:note|help): | [\^~][\^~\x20-]*$ )";
    let frame = r#"(?x)^(?: at\x20 .* (?: :[0-9]+ | \) | >) \]?\)? (?:\x20[~\[{].*)? $ | at\x20 .* :line\x20[0-9]+$
        | 在\x20 \S+\( | File\x20".*",\x20line\x20[0-9] | (?:\#|from)\x20\S+:[0-9]+:in\x20 | \#[0-9]+\x20+(?:0x|/)
        | [0-9]+:\x20+(?:0x[0-9a-f]+\x20-\x20)?\S*::\S | \S+\.go:[0-9]+(?:\x20\+0x[0-9a-f]+)?$ | ❯\x20.*:[0-9]+:[0-9]+$
        | (?:async\x20|new\x20)?[A-Za-z_.<>$]+\x20\(\S+:[0-9]+:[0-9]+\)$ )"#;
    let opens_failed = r"(?x)^(?: not\x20ok\b | [✗✘✖×✕❌●⨯] | (?:---\x20|\[\x20*)?(?:FAIL(?:ED|URE)?|ERROR|FATAL)\b
        | E\x20{2,} | [A-Za-z0-9_.]*(?:Error|Exception): | Failed\x20 | \[?(?:失败|错误) )";
    let passed = r"(?x)^(?: [✓✔√✅] | ok(?:$|\s+[^\s=:]) | (?:---\x20|\[\x20*)?PASS(?:ED)?\b | \[\x20*OK\x20*\]
            | Passed\x20 | \[通过\] )
        | (?: \.\.\.\x20?(?:ok|OK|passed|通过) | \x20PASS(?:ED)? | \.\x20+Passed ) (?: [^\p{L}] | (?:in|m?s|sec)\b )* $
        | ^\[gw[0-9]+\]\x20\[[0-9\x20]+%\]\x20PASSED\x20";
    let warned = r#"(?x) \bWARN(?:ING)?\b | (?:^|[\x20\[])(?i:warn(?:ing)?)(?:\[\S+\]|\x20[A-Z]+[0-9]+)?[:\]] | Warning:
        | ^[0-9]+:[0-9]+\x20+warning\x20 | ^npm\x20warn\x20 | ^⚠ | 警告\x20?[:：\]] | ^w:\x20 | \((?:info|style|warning)\):
        | (?i:level|severity)"?[:=]\x20?"?(?i:warn)"#;
    let failed = r#"(?x) (?:^|[\x20\[(*|:"]) (?:FAIL(?:ED|URES?)?|ERRORS?|FATAL|PANIC|CRITICAL|SEVERE|ERR!) (?:$|[\x20\]):!|.,"])
        | (?:^|:\x20|\x20-\x20|\[) (?i:(?:fatal\x20|syntax\x20|parse\x20)?error|fatal|panic|failures?)
            (?:\[\S+\]|\x20[A-Z]+[0-9]+)? [:\]]
        | ^[0-9]+:[0-9]+\x20+error\x20 | ^npm\x20error\x20 | ^[eE]:\x20 | ^[0-9]+\)\x20 | \*\*\* \x20? [\[A-Z]
        | (?:^|:\x20|\x20\[?[a-z]+\.|"\x20) [A-Za-z0-9_.$]*(?:[a-zA-Z]Error|Exception) (?:$|:|\x20\[|\x20at\x20)
        | ^(?:Runtime|Parse|Syntax|Fatal|Internal)\x20error\b | \(error\):
        | ^Traceback\x20 | ^Caused\x20by | ^Exception\x20in | ^CMake\x20Error | \bpanicked\x20at\b | ^(?i:assertion)\b.*\bfailed
        | Segmentation\x20fault | core\x20dumped | undefined\x20reference | ^_{3,}\x20.*\x20_{3,}$
        | \b[1-9][0-9]*\x20(?:failed|failing|failures?|errors?)\b | \b(?:Failures|Failed|Errors):\x20+[1-9]
        | HTTP/[0-9.]+"\x20 5[0-9][0-9]\b
        | (?i:level|severity|status|action|result)"?[:=]\x20?"?(?i:error|fatal|fail|panic)
        | (?:错误|錯誤|异常|失败|严重)\x20?[:：\]] | (?:\.\.\.|…)\x20?失败 | 段错误 | 未定义的引用"#;
    [
        (Signal::Status, status),
        (Signal::Start, start),
        (Signal::Excerpt, excerpt),
        (Signal::Frame, frame),
        (Signal::Failure, opens_failed),
        (Signal::Plain, COMPARISON),
        (Signal::Pass, passed),
        (Signal::Warning, warned),
        (Signal::Failure, failed),
        (Signal::Progress, progress),
    ]
    .map(|(signal, source)| (signal, pattern(source)))
    .into()
});

static LEVEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) \b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL|SEVERE)\b
        | (?:\[|level"?[=:]\x20?"?) (?:trace|debug|info|notice|warn|warning|error|fatal)\b | \[(?:调试|信息|警告|错误)\]"#,
    )
});

pub fn of(body: &str, logged: bool) -> Signal {
    if body.is_empty() {
        return Signal::Blank;
    }
    // An entry's level outranks the words of its message.
    let level = logged.then(|| LEVEL.find(body)).flatten().map(|level| level.as_str().to_ascii_lowercase());
    if level.is_some_and(|level| ["error", "fatal", "critical", "severe", "错误"].iter().any(|bad| level.contains(bad)))
    {
        return Signal::Failure;
    }
    let Some(at) = RULES.iter().position(|(_, rule)| rule.is_match(body)) else { return Signal::Plain };
    let start = |(_, rule): &(Signal, Regex)| rule.find(body).map_or(usize::MAX, |found| found.start());
    // Of two severities, the later one is part of the message.
    if RULES[at].0 == Signal::Warning && start(&RULES[at + 1]) < start(&RULES[at]) {
        Signal::Failure
    } else {
        RULES[at].0
    }
}

pub fn is_log_entry(body: &str, stamped: bool) -> bool {
    let reach = if body.starts_with('{') { 120 } else { 48 };
    // A bare `ERROR:` is left out, since test runners head a failed test with it.
    static UNSTAMPED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\{|time=|ts=|(?:INFO|DEBUG|SEVERE)[: ]|[A-Z]+:[a-z_.]+:)"));
    (stamped || UNSTAMPED.is_match(body)) && LEVEL.is_match(&body[..body.floor_char_boundary(reach)])
}

/// Whether it has a word for trouble anywhere, which may well be part of a name.
pub fn hints_at_trouble(body: &str) -> bool {
    static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x) \b(?i-u: errors? | fail(?:s|ed|ure|ing)? | cannot | can't | could\x20not | unable | denied | refused
                | timed\x20out | timeout | killed | abort(?:ed)? | crash(?:ed)? | not\x20found | no\x20such | unexpected
                | invalid | missing | exception | mismatch | conflict | corrupt(?:ed)? | out\x20of\x20memory )\b
            | 失败 | 错误 | 异常 | 无法 | 超时 | 拒绝 | 找不到",
        )
    });
    TROUBLE.is_match(body)
}

/// A place in a file: `a.c:3:1`, `a.ts(3,1)`, `A.java:[3,1]`, or `3:1` at the start of a line.
pub static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[^\s:()\[]+\.[A-Za-z]+(?::[0-9]+(?::[0-9]+)?|:?[(\[][0-9]+,[0-9]+[)\]])|^[0-9]+:[0-9]+ +")
});

/// Whether it is a compiler's or linter's finding, as opposed to a test's.
pub fn is_diagnostic(body: &str) -> bool {
    static SEVERITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[: ])(?:error|错误)(?:[ :\[：]|$)"));
    body.starts_with("error[") || (starts_with_location(body) && SEVERITY.is_match(body))
}

/// Whether it reads like a failed check, wherever it stands. Tests that run in parallel scatter these.
pub fn is_comparison(body: &str) -> bool {
    static LABELLED: LazyLock<Regex> = LazyLock::new(|| pattern(COMPARISON));
    static WORDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:want(?:ed)?|[Ee]xpected)\b|期望|预期"));
    LABELLED.is_match(body) || (WORDED.is_match(body) && LOCATION.is_match(body))
}

/// Whether it opens with a file, a line and a column. A test that logs something gives no column.
pub fn is_finding(body: &str) -> bool {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^\s:]+\.[A-Za-z]+:[0-9]+:[0-9]+:? "));
    PLACE.is_match(body) && !is_remark(body)
}

fn starts_with_location(body: &str) -> bool {
    LOCATION.find(body).is_some_and(|found| found.start() == 0)
}

/// Whether it counts tests, as in `[ PASSED ] 12 tests.`
pub fn is_total(body: &str) -> bool {
    static TOTAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[0-9] (?:tests?|passed|passing|checks?)\b|[0-9] ?[个项]"));
    TOTAL.is_match(body)
}

/// Whether it adds to the diagnostic above it.
pub fn is_remark(body: &str) -> bool {
    static REMARK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\S+:[0-9]+: )?(?:note|help|Did you mean|附注)[:：]"));
    REMARK.is_match(body)
}

static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xi-u) "(?:status|state|result|outcome|level|severity|action|conclusion|type|kind|phase)"\s*:\s*
            "(?:fail|error|fatal|critical|broken|crash|timed_?out|unhealthy)
        | "(?:ok|success|pass|passed|valid|healthy)"\s*:\s*false | "severity"\s*:\s*2\b
        | "(?:err|errors?|exception|failures?|failed|errorCount|failureMessages)"\s*:\s*
            (?:true|[1-9]|"[\w\x20]|[\[{]\s*["{])"#,
    )
});

pub fn reports_failure(json: &str) -> bool {
    FAILURE.is_match(json)
}

pub fn reports_pass(json: &str) -> bool {
    static PASS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?i-u)"(?:status|state|result|outcome|action)"\s*:\s*"(?:pass|passed|ok)"|"messages"\s*:\s*\[\]"#)
    });
    PASS.is_match(json)
}

//! Whether a shell call failed. After `| tail` or `|| true` the exit code is another command's, and only the output tells.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;
use throughline_shell::call::ParsedCall;
use throughline_shell::{Command, checks, programs};

use super::output::own_output;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    /// The exit code says nothing, and neither does the output.
    Unclear,
}

/// How test runners, compilers and task runners say that the run has failed.
const FAILED: &str = r#"(?xm) ^[\x20\t]*(?:\[[\w:.-]+\]\x20+)?(?:
        (?:---\x20|\(|\[\x20*)?(?:FAIL(?:ED|URE)?|fail\)|Failed!)(?:$|[\x20\t:\]]) | not\x20ok\x20[0-9]
        | ERROR(?:\x20\S+::|\x20collecting|\x20task\x20failed) | (?i:build|compilation)\x20(?:FAILED|FAILURE|[Ff]ailed)
        | npm\x20(?:ERR!|error) | g?make(?:\[[0-9]+\])?:\x20\*\*\* | (?:vet:\x20)?\S+\.go:[0-9]+:[0-9]+:\x20
        | [\#ℹ]\x20fail\x20[1-9] | (?i:exit(?:\x20?code|\x20status)?)(?:\x20|\x20?[:=]\x20?)[1-9][0-9]*$ )
    | (?:^|[,;:=|(]|Found|with|^\S+)[\x20\t]*\b[1-9][0-9]*\x20(?:failed|failing|fail|failures?|errors?|Error\(s\))(?:$|[,.;|)]|\x20(?:in|and|\||\(|=))
    | \b(?:Failures|Failed|Errors):\x20+[1-9] | \berror(?:\[E[0-9]+\]|\x20[A-Z]{2,4}[0-9]{3,5}): | \bELIFECYCLE\b
    | \b(?:exited\x20with|failed\x20with\x20exit)\x20code\x20[1-9] | (?:编译|构建|测试|生成)失败"#;
/// An error. A test that passes may log one too, so a later report of success outweighs it.
const COMPLAINT: &str = r#"(?xm) ^[\x20\t]*(?:
        (?:\S+:\x20)?(?i:(?:fatal\x20)?error|fatal|panic)(?:\x20\S+)?: | E:\x20 | E\x20{3}\S | Traceback\x20\(most
        | [\w.]*(?:Error|Exception)(?:\x20\[\w+\])?:\x20 | Exception\x20in\x20thread | \[ERROR\] | ERR_[A-Z_]+ | (?:错误|异常)[:：]
        | (?i:unknown|unrecognized|invalid|no\x20such)\x20(?:flag|option|command|argument|shorthand) )
    | :\x20(?:command\x20not\x20found|No\x20module\x20named\x20|(?:not\x20found|Permission\x20denied|No\x20such\x20file\x20or\x20directory)$)
    | \bis\x20not\x20recognized\x20as\x20 | \bSegmentation\x20fault | \bpanicked\x20at\x20 | 未找到命令 | 不是内部或外部命令"#;
const PASSED: &str = r"(?xm) \b[1-9][0-9]*\x20(?:passed|passing|pass)\b | \b0\x20(?:fail(?:ed|ures)?|errors|issues|Error\(s\))
    | ^(?:ok\x20|OK\b|PASS\b|Passed!|Successfully\x20|All\x20checks\x20passed|[\#ℹ]\x20fail\x200) | (?i:build\x20succe)";

/// How `call` ended. `None` if it ran no command, or is still running.
pub fn verdict(call: &ParsedCall) -> Option<Verdict> {
    let exit = call.exit.as_ref().filter(|exit| !exit.running)?;
    Some(match exit.exit_code {
        1.. => Verdict::Failed,
        0 if !hides_status(call) => Verdict::Passed,
        _ => told_by(&own_output(call, exit)),
    })
}

/// Whether `call` has ended and failed, by its exit code or, where that is hidden, by its own output.
pub fn has_failed(call: &ParsedCall) -> bool {
    verdict(call) == Some(Verdict::Failed)
}

/// Whether an error in the output of `call` is to be believed: its exit code is not 0, or is hidden, and it has not
/// reported success.
pub fn may_have_failed(call: &ParsedCall) -> bool {
    call.exit.as_ref().is_some_and(|exit| exit.exit_code != 0 || verdict(call).is_some_and(|it| it != Verdict::Passed))
}

/// Whether a command that does some work could fail without the exit code showing it.
fn hides_status(call: &ParsedCall) -> bool {
    let works = |command: &Command| checks::is_check(command) || !programs::effects(command).only_looks;
    call.commands.iter().any(|command| command.loses_status && !command.is_guess && works(command))
}

fn told_by(output: &str) -> Verdict {
    static RULES: LazyLock<[Regex; 3]> = LazyLock::new(|| [FAILED, COMPLAINT, PASSED].map(pattern));
    let [failed, complaint, passed] = &*RULES;
    let last = |rule: &Regex| rule.find_iter(output).last().map(|found| found.start());
    match (last(complaint), last(passed)) {
        _ if failed.is_match(output) => Verdict::Failed,
        (None, None) => Verdict::Unclear,
        (complaint, passed) if complaint > passed => Verdict::Failed,
        _ => Verdict::Passed,
    }
}

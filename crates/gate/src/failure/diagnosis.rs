//! Which line of a failure's output says what went wrong, and what kind of wrong that is.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use throughline_base::text::{one_line, pattern};

use super::pattern::ErrorPattern;

const MAX_ERROR_BYTES: usize = 200;
/// What a line is, its start tells.
const EXAMINED_BYTES: usize = 1000;
/// Words that an error needs, if nobody chose it as a trigger and it has no code. "Permission denied" makes do with less.
const MIN_STRENGTH: usize = 3;
const MAX_OFFERED_OPTIONS: usize = 4;

/// From the least telling to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// No error is to be seen, only a hint that names an option.
    Advice,
    /// Only a word such as "failed", or a line on standard error.
    Vague,
    /// Marked as an error, of no known kind.
    Stated,
    /// A test or a compiler objects to the code.
    Code,
    /// It may be gone by the next try.
    Passing,
    /// The command was run wrongly, or lacks something.
    Setup,
}

const CODE: &str = r"(?x) (?i:\bassert(?:ion)?(?:\x20?(?:error|failed)|\b)) | ^(?:not\x20ok\b|[✗✘✖✕●]|(?:---\x20)?FAIL(?:ED)?\b)
    | ^(?i:expected|received|expect\() | \b(?:Syntax|Type|Reference|Name|Attribute|Value|Index|ZeroDivision)Error\b
    | \berror(?:\[E[0-9]+\]|\x20(?:TS|CS)[0-9]+) | \.[a-z]+:[0-9]+(?::[0-9]+)?:\x20(?:error|undefined|[A-Z]+[0-9]+\b)
    | ^[0-9]+:[0-9]+\x20+error\x20 | \bpanicked\x20at\b | _test\.go:[0-9]+: | 断言";
const PASSING: &str = r"(?xi) \b(?: etimedout | econnreset | eai_again | timed\x20out | connection\x20reset
    | temporar(?:y|ily) | rate\x20limit | too\x20many\x20requests | service\x20unavailable | bad\x20gateway )\b
    | (?:^|[^\w-])timeout\b | 超时";
const SETUP: &str = r"(?xi) \b(?: not\x20found | no\x20such | no\x20module\x20named | no\x20rule\x20to | no\x20targets
    | (?:cannot|can't|could\x20not|couldn't|unable\x20to|failed\x20to)
        \x20(?:find|open|locate|resolve|connect|load|import|read\x20(?:file|config)|be\x20(?:found|loaded))
    | not\x20(?:set|installed|recognized|permitted|supported|running|logged\x20in|initiali[sz]ed|a\x20git)
    | (?:does\x20not|doesn't)\x20exist | permission\x20denied | access\x20is\x20denied | connection\x20refused
    | already\x20(?:in\x20use|allocated) | out\x20of\x20memory | no\x20space\x20left | read-only\x20file
    | (?:unknown|unrecognized|invalid|illegal|unexpected|bad)\x20(?:option|flag|argument|(?:sub)?command|switch)s? | are\x20you\x20root
    | unsupported | missing | environment\x20variable | externally.managed | no\x20upstream | (?:is|are)\x20required
    | no\x20configuration | undefined\x20reference )\b
    | 找不到 | 未找到 | 没有那个 | 不存在 | 权限不够 | 拒绝 | 被占用 | 未设置 | 不是内部 | 无法(?:将|找到|连接|加载|识别)";
/// A name such as `EADDRINUSE`, `ERR_REQUIRE_ESM`, `TS2307` or `ORA-00942`.
const ERROR_CODE: &str = r"\b(?:E(?:ACCES|ADDR[A-Z]+|BUSY|CONN[A-Z]+|EXIST|ISDIR|MFILE|NO[A-Z]{3,}|PERM|PIPE|ROFS|RESOLVE|TIMEDOUT|BAD[A-Z]+|INTEGRITY|UNSUPPORTED[A-Z]*)|ERR_[A-Z_]+|(?:TS|CS|E|ORA-|MSB|LNK)[0-9]{4,5})\b";
/// How a program introduces its error.
const MARKER: &str = r"(?x) \b[A-Za-z_.]*(?:Error|Exception)(?:\x20\[[A-Z_]+\])?:\x20 | \b(?i:error|fatal|panic)(?:\[\w+\])?:\x20 | (?:错误|异常)[:：]";

static RULES: LazyLock<[(Cause, Regex); 5]> = LazyLock::new(|| {
    let vague = r"(?i)\b(?:error|fail(?:ed|ure)?|cannot|can't|could not|unable|invalid|denied|refus\w+|rejected|must|requires?)\b|失败|错误|无法";
    [
        (Cause::Code, pattern(CODE)),
        (Cause::Passing, pattern(PASSING)),
        (Cause::Setup, pattern(SETUP)),
        (Cause::Stated, pattern(&format!("{ERROR_CODE}|{MARKER}"))),
        (Cause::Vague, pattern(vague)),
    ]
});

/// Warnings, hints, stack frames, and the closing lines that a tool prints for any failure.
static BESIDE_THE_POINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xi) ^(?: (?:npm\x20)?warn | hint: | note: | help: | info\b | usage: | at\x20 | file\x20" | traceback | [$>\#]\x20
            | (?:code|errno|syscall|path):?\x20\S+$ | command\x20(?:sh|cmd) | node:internal | require\x20stack )
        | warning: | a\x20complete\x20log | command\x20failed | elifecycle | \berror\x20[0-9]+$ | could\x20not\x20compile
        | ld\x20returned
        | \bexited\x20with\x20code | build\x20fail(?:ed|ure) | \b[0-9]+\x20(?:failed|passed|errors?)\b | failed\x20to\x20push\x20some | for\x20more\x20information"#,
    )
});

/// What stands before a message and depends on who ran the program.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:npm (?:ERR!|error)|E {2,}|(?:\S*[/.])?(?:(?:ba|z|da)?sh|\(eval\)):(?: ?(?:line |行 ?|第 ?)?[0-9]+(?: ?行)?[:：])?|\S*/python[0-9.]*:)\s*",
    )
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub error: String,
    pub cause: Cause,
}

impl Diagnosis {
    /// Whether the error has `word` as a word of its own.
    pub fn names(&self, word: &str) -> bool {
        let is_border = |c: char| c.is_whitespace() || "'\"`‘’:,;=()/".contains(c);
        self.error.split(is_border).any(|own| own.trim_end_matches('.') == word && own.len() > 1)
    }

    /// Whether the error says that `package` is missing. Its version, and a prefix as in `python3-yaml`, do not count.
    pub fn misses(&self, package: &str) -> bool {
        static MISSING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?xi) (?:no\x20module\x20named | find\x20(?:module|package) | command\x20not\x20found: | provides\x20package)
                    \x20['"`]? (@?[\w/-]+) | ([\w-]+)['"`]? :?\x20(?:command\x20|is\x20)? not\x20(?:found|installed|recognized)"#,
            )
        });
        let plain = |name: &str| name.to_lowercase().replace('_', "-");
        let Some(missing) = MISSING.captures(&self.error).and_then(|found| found.get(1).or(found.get(2))) else {
            return false;
        };
        let (package, missing) = (plain(package), plain(missing.as_str()));
        let name = package.trim_start_matches('@').split(['=', '<', '>', '@', '[', '~']).next().unwrap_or_default();
        let missing = missing.trim_start_matches('@');
        name == missing
            || name.strip_suffix(missing).is_some_and(|prefix| prefix == "py" || prefix.ends_with(['-', '/']))
    }

    pub fn is_about_rights(&self) -> bool {
        let error = self.error.to_lowercase();
        ["permission denied", "eacces", "not permitted", "you root", "权限不够"]
            .iter()
            .any(|words| error.contains(words))
    }
}

fn cause_of(line: &str) -> Option<Cause> {
    RULES.iter().find(|(_, rule)| rule.is_match(line)).map(|(cause, _)| *cause)
}

/// The first of the most telling lines that is particular enough to be a trigger.
pub fn diagnose(output: &str) -> Option<Diagnosis> {
    static IS_MARKED: LazyLock<Regex> = LazyLock::new(|| pattern(MARKER));
    let mut best: Option<((Cause, bool), String)> = None;
    let mut lines = messages(output).filter(|line| !line.is_empty()).peekable();
    while let Some(line) = lines.next() {
        // Of a test's name and its error, the error is the one that another test will print too.
        let rank = cause_of(line).map(|cause| (cause, cause == Cause::Code && IS_MARKED.is_match(line)));
        if let Some(rank) = rank.filter(|rank| best.as_ref().is_none_or(|(best, _)| rank > best)) {
            let rest = lines.peek().filter(|_| line.ends_with(':')).unwrap_or(&"");
            best = as_proposed_trigger(&format!("{line} {rest}")).map(|error| (rank, error)).or(best);
        }
    }
    best.map(|((cause, _), error)| Diagnosis { error, cause })
}

/// For a failure that has none of the usual words: what it says first on standard error, or else all that it says.
pub fn first_complaint(stderr: &str, output: &str) -> Option<Diagnosis> {
    let only =
        || <[String; 1]>::try_from(Vec::from_iter(messages(output).filter_map(as_proposed_trigger).take(2))).ok();
    let error = messages(stderr).find_map(as_proposed_trigger).or_else(|| only().map(|[only]| only))?;
    Some(Diagnosis { error, cause: Cause::Vague })
}

pub fn faults_the_code(output: &str) -> bool {
    let [(_, code), ..] = &*RULES;
    messages(output).any(|line| code.is_match(line))
}

/// The first hint that names an option.
pub fn advice(output: &str) -> Option<Diagnosis> {
    let hints = output.lines().map(str::trim).filter(|line| line.starts_with("hint:") || line.starts_with("note:"));
    let error = hints.filter(|hint| !offered_options(hint).is_empty()).find_map(as_trigger)?;
    Some(Diagnosis { error, cause: Cause::Advice })
}

/// The long options that `output` speaks of, unless they are so many that it is only listing them.
pub fn offered_options(output: &str) -> Vec<String> {
    static OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u:\B)--[a-z][a-z-]{2,40}"));
    let mut options: Vec<String> = Vec::new();
    for found in OPTION.find_iter(output) {
        if !options.iter().any(|known| known == found.as_str()) {
            options.push(found.as_str().into());
        }
        if options.len() > MAX_OFFERED_OPTIONS {
            return Vec::new();
        }
    }
    options
}

fn messages(output: &str) -> impl Iterator<Item = &str> {
    let lines = output.lines().map(|line| line[..line.floor_char_boundary(EXAMINED_BYTES)].trim_matches(is_margin));
    let bare = lines.map(|line| &line[PREFIX.find(line).map_or(0, |prefix| prefix.end())..]);
    bare.filter(|line| !BESIDE_THE_POINT.is_match(line))
}

/// White space, or part of a box drawn round a message.
fn is_margin(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{2500}'..='\u{257f}')
}

fn as_trigger(message: &str) -> Option<String> {
    static HAS_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(ERROR_CODE));
    let mut error = one_line(message);
    if error.len() > MAX_ERROR_BYTES {
        let cut = error.floor_char_boundary(MAX_ERROR_BYTES);
        error.truncate(error[..cut].rfind(' ').unwrap_or(cut));
    }
    let strength = ErrorPattern::new(&error).ok()?.strength;
    let least = if cause_of(&error) == Some(Cause::Setup) { MIN_STRENGTH - 1 } else { MIN_STRENGTH };
    (strength >= least || HAS_CODE.is_match(&error)).then_some(error)
}

/// A trigger ignores paths, so a message that only says that a path is missing would fire for any missing file.
fn as_proposed_trigger(message: &str) -> Option<String> {
    static OF_ANY_FILE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?xi) ^(?:[\w.\[\]-]+:\x20)*? (?:\[Errno\x20[0-9]+\]\x20)? (?:(?:can(?:no|')t\x20|failed\x20to\x20)?\w+(?:\x20file)?\x20)? (?:\S+\x20)?
                (?:\[Errno\x20[0-9]+\]\x20)? (?:no\x20such\x20file | file\x20(?:or\x20directory\x20)?not\x20found | 没有那个文件)"#,
        )
    });
    as_trigger(message).filter(|error| !OF_ANY_FILE.is_match(error))
}

/// The error messages in a person's or a model's account of a problem.
pub fn quoted_errors(problem: &str) -> Vec<String> {
    static QUOTATION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"`[^`\n]+`|"[^"\n]+"|“[^”\n]+”|「[^」\n]+」|(?:^|\s)'[^'\n]+'"#));
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let phrases =
            r"[\w.-]+:\x20(?:command\x20)?not\x20found | (?i:cannot\x20find\x20module|no\x20module\x20named)\x20\S";
        pattern(&format!("{MARKER} | {ERROR_CODE} | {phrases}"))
    });
    // Where the writer's own words take over again.
    static PROSE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\.\s|[;；，。—]| - | (?:when|while|after|before|because|during|if|on|in|from|at|but|and|so|even|unless) ",
        )
    });
    let mut errors = Vec::new();
    for line in problem.lines() {
        let start = START.find(line);
        // What is quoted within an unquoted error is one of its names.
        let quotations =
            QUOTATION.find_iter(line).take_while(|found| start.is_none_or(|start| found.start() < start.start()));
        let inside = quotations.map(|found| found.as_str().trim().trim_matches(['`', '"', '\'', '“', '”', '「', '」']));
        let quoted: Vec<String> =
            inside.flat_map(messages).filter(|text| cause_of(text).is_some()).filter_map(as_trigger).collect();
        let unquoted = start.filter(|_| quoted.is_empty()).and_then(|start| {
            let (mark, rest) = (start.as_str(), &line[start.end()..]);
            if mark.ends_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()) && !rest.starts_with(':') {
                return as_trigger(mark);
            }
            let rest = &rest[..PROSE.find(rest).map_or(rest.len(), |prose| prose.start())];
            let is_english = mark.is_ascii() && rest.starts_with(|c: char| c.is_ascii());
            let end = rest.find(|c: char| is_english && !c.is_ascii()).unwrap_or(rest.len());
            as_trigger(&format!("{mark}{}", if mark.ends_with("found") { "" } else { &rest[..end] }))
        });
        errors.extend(quoted.into_iter().chain(unquoted));
    }
    errors
}

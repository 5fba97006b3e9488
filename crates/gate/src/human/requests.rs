//! The ops and the file changes that a message asks for. It reads lower-case text with the rest blanked.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use throughline_shell::Op;

use super::blanks::FILE;
use super::pattern::pattern;

/// What precedes an English verb that is being asked for.
const ASKS: &str = r"(?: ^ | [\n,;.:!?\x01*-] | [^\x00-\x7F] | \b (?: please | and | then | so | now | to | let['’]?s
            | you | we | just | also
    | can | should | ok | okay | go ) ) _*";
/// What may follow a verb whose object is the work at hand.
const THE_WORK: &str = r"(?: _* (?: $ | [\n,;.!?] | [^\x00-\x7F] ) | _ (?: it | this | that | these | them
            | everything | now | and | please
    | what | when | (?:(?:the|my|our|your|these|those|all)_)* (?: changes? | branch | commits? | fix | work | code
            | tags? ) ) \b )";
/// What precedes a Chinese verb that is being asked for.
const CHINESE_ASKS: &str = r"(?: 帮我 | 然后 | 再 | 先 | 请 | 直接 | 并 | 可以 | 重新 )";
/// What follows one. Without either it is often a noun, as in 部署文档 and 提交按钮.
const CHINESE_ENDS: &str = r"(?: 一下 | 到 | 吧 | 并 | 上去 | $ | [\n,。!] )";

/// Deleting and migrating are left out: people say those words of code and data far more often than of files
/// and databases, and the call itself is held when it comes.
/// Each has the words without one of which its pattern cannot match, and then the pattern.
const WORDINGS: [(Op, &str, &str); 6] = [
    (
        Op::GitCommit,
        "commit 提交",
        r"\b git_commit \b | ASKS commit THE_WORK | 提交 (?: 代码 | 改动 | 修改 | CHINESE_ENDS )
        | (?: 代码 | 改动 | 修改 | CHINESE_ASKS ) [都也]? 提交",
    ),
    (
        Op::GitPush,
        "push 推",
        r"\b git_push \b | ASKS (?:force[_-])? push (?: THE_WORK | _(?:up_)?to_(?: origin | main | master | github
            | gitlab | (?:the_)?remote ) \b )
        | 推送? (?: 到_? (?: 远[程端] | 仓库 | origin | main | master | github | gitlab | 主?分支 ) | 上去 )
            | 推送 (?: 代码 | 分支 | 一下 )
        | (?: 代码 | 分支 | 提交[并后]?再? ) 推送",
    ),
    (
        Op::Release,
        "release tag 版",
        r"\b git_tag \b | \b (?: cut | make | do | prepare | ship | tag | publish | create ) _ (?: a | the
            | another ) _ (?:[\w.]+_)? release \b
        | ASKS release (?: THE_WORK | _ (?: v?\d | (?:a_|the_)? (?:new_|next_)? version \b ) )
        | 发个?版 | 发布? (?:一?个)? 新?版本 | 打个?_?tag",
    ),
    (
        Op::NpmPublish,
        "publish 发",
        r"\b (?:npm|pnpm|yarn)_publish \b | \b publish \b [^\n.,;]{0,30} _(?:to|on)_npm \b | 发个?包 | 发布?_?到_?npm",
    ),
    (Op::Deploy, "deploy 部署 上线", r"ASKS (?:re-?)? deploy \b | CHINESE_ASKS 部署 | (?: 部署 | 上线 ) CHINESE_ENDS"),
    (
        Op::GoPublic,
        "public source 公开 开源",
        r"\b make_ (?:the|this|our|my) _ (?:repo|repository|project) _public \b | ASKS open[_-]source _ (?: it | this
            | the | our ) \b
        | (?: 仓库 | 项目 | 代码 ) (?: 设为 | 设成 | 改为 | 改成 | 对外 )? (?: 公开 | 开源 ) | (?: 公开
            | 开源 ) (?: 这个 | 出去 | 仓库 )",
    ),
];

fn has_one_of(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| text.contains(word))
}

pub fn may_name_an_op(text: &str) -> bool {
    WORDINGS.iter().any(|(_, words, _)| has_one_of(text, words))
}

pub fn ops(text: &str) -> BTreeSet<Op> {
    static COMPILED: [OnceLock<Regex>; WORDINGS.len()] = [const { OnceLock::new() }; WORDINGS.len()];
    let compile = |source: &str| {
        let source = source.replace("CHINESE_ASKS", CHINESE_ASKS).replace("CHINESE_ENDS", CHINESE_ENDS);
        pattern(&source.replace("ASKS", ASKS).replace("THE_WORK", THE_WORK))
    };
    let mut ops = BTreeSet::new();
    for ((op, words, source), compiled) in WORDINGS.iter().zip(&COMPILED) {
        if has_one_of(text, words) && compiled.get_or_init(|| compile(source)).is_match(text) {
            ops.insert(*op);
        }
    }
    ops
}

/// Verbs of changing, words after which a file is only read or left alone, and the end of a sentence.
static CUES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<check> \b make_sure \b )
        | (?<edit> \b (?: change | edit | update | modify | fix | add | remove | delete | rename | rewrite | refactor
            | write | set
            | bump | replace | patch | append | insert | create | tweak | adjust | put | switch | make | move | drop
            | clean
            | needs? | enable | disable | turn_o(?:n|ff) | upgrade | pin | configure | increase | decrease | raise
            | lower | reduce | register | implement | define | declare | extend | correct | reword | simplify | swap
            | (?:un)?comment_out | (?:mention|document|note|record)_(?:the|this|that|it)
            | should_(?:have|use|require|include) ) \b
            | 改 | 更新 | 编辑 | 添加 | 新增 | 增加 | 加[上个一入到] | 删 | 去掉 | 重写 | 重构 | 写[入到进] | 调整
            | 替换 | 换[成一个掉] | 配[到上] | 补[上一充] | 注册 | 设[为成] | 调[大小高低到成] | 修复 | 升级 | 需要 )
        | (?<look> \b (?: read | look | see | check | show | open | review | compare | copy | print | run | like | per
            | count | find | search | grep | explain | list | summari[sz]e | inspect
            | what | why | not | don['’]?t | never | without | leave
            | using | (?: install | generate | build | derive ) (?:_\w+){0,3} _from | reads | loads? | parses? | prints | imports? | mentions? | (?:link|refer)s?_to
            | based_on | according_to | same_as | match ) \b | 看 | 读 | 参考 | 参照 | 根据 | 按照 | 对比 | 复制
            | 统计 | 搜 | 找 | 备份 | 运行 | 解析 | 加载 | 链接 )
        | [\n。!?;] | \.(?:_|$)",
    )
});

/// Those of `files` whose nearest verb in the sentence is one of changing. A verb before the name comes first.
pub fn changed_files(text: &str, files: &[Range<usize>]) -> Vec<Range<usize>> {
    if files.is_empty() {
        return Vec::new();
    }
    let cue = |found: regex::Captures| {
        (
            found.get_match().start(),
            found.name("edit").map(|_| true).or(found.name("look").or(found.name("check")).map(|_| false)),
        )
    };
    let cues: Vec<(usize, Option<bool>)> = CUES.captures_iter(text).map(cue).collect();
    let is_changed = |file: &&Range<usize>| {
        let next = cues.partition_point(|(at, _)| *at < file.start);
        let edits = |at: usize| cues.get(at).and_then(|(_, edits)| *edits);
        text.as_bytes()[file.start] == FILE as u8 && next.checked_sub(1).and_then(edits).or(edits(next)) == Some(true)
    };
    files.iter().filter(is_changed).cloned().collect()
}

//! Finds what a message forbids, denies, only asks about, or reports as done. It reads lower-case text.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{BLANK, Mood, blanked, pattern, small_talk};
use throughline_shell::listed;

#[derive(Default)]
pub struct Stance {
    /// "Don't deploy", and talk that is not about the work.
    pub forbidden: Vec<Range<usize>>,
    /// "It isn't flaky."
    pub negated: Vec<Range<usize>>,
    /// "Who deployed it?", "I already deployed."
    pub unrequested: Vec<Range<usize>>,
}

static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[,;!?\n。()—] | [.:] (?:_|$) | _-+_ | \b (?: but | so | then | because | and_(?:just|only|instead)
            | instead_just ) \b
        | 但是 | 不过 | 而是 | 然后 | 只要 | 只需 | 只把 | 直接",
    )
});

/// Wordings that hold a negative word and negate nothing.
static NOT_NEGATIONS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: (?:don['’]?t|do_not|never|not)_(?:forget|know|understand|see|get|care|wait|hesitate|sure|only|just)
            | (?:don['’]?t|not)_mind
            | why_(?:not|don['’]?t) | no_(?:idea|clue|problem|matter|worries) | or_not | if_not ) \b
        | (?:别|不要|不能)忘 | 要不要? | [能是会用对可行好]不[能是会用对可行好] | 有没有 | 不[如妨仅但然得错断同少] | 不管[^\x00-\x7F了啦吧。]
            | 没问题 | 不知道 | 不小心
        | [特区分识级类性个告差辨鉴判] 别 | 别[的人名处]",
    )
});

/// Each forbids the rest of its clause.
static FORBIDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: don['’]?t | do_not | (?:please|must|should|and|you)_never | decided_against | no_need | needn['’]?t
            | without | instead_of | rather_than | refrain_from
            | hands_off | (?:stay|keep)_(?:away_from|out_of) | steer_clear
            | hold_off | (?:must|should)(?:n['’]?t|_not) | let['’]?s_not | (?:i|we)_(?:won['’]?t|will_not) | not_to
            | (?:not|n['’]t)_(?:going|ready|planning|allowed|supposed|time|asking|want|need) | forget_about
            | apart_from | aside_from | other_than | never_?mind | nothing_to
            | no_longer | (?:thanks|thank_you)_for | under_no_circumstances
            | (?:never|nobody|no_one|didn['’]?t|did_not)_(?:said|say|ask|asked|mention|mentioned|meant?) ) \b
        | ^_* (?:just_|please_)? (?: never | ignore | disregard ) \b | n['’]t_(?:going|ready|planning|allowed|supposed|asking)\b
        | 不要 | 不用 | 不必 | 不需要? | 无需 | 无须 | 不准 | 不许 | 不想 | 不打算 | 不急着? | 没必要 | 禁止 | 严禁
            | 勿 | 别 | 甭
        | 暂缓 | (?:先|暂时?|这次|今天)不 | 而不是 | 除了 | 没有?(?:让|叫|说要|要求|打算)",
    )
});

/// Each forbids its whole clause, whose subject comes first.
static DISMISSES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: can_wait | unnecessary
            | i(?:['’]ll|_will|_can)_.{1,60}_(?:myself|later|tomorrow) | out_of_scope
            | off_(?:limits|the_table) | aside_*$
            | leave_.{1,60}_(?:alone|untouched|as_is|for_later|to_me|for_(?:now|tomorrow|next)) ) \b
        | (?:\bnot|n['’]t) _ (?: needed | necessary | required | wanted | warranted | planned | worth_it | in_scope
            | an_option | (?:the|a|our|my)_(?:point|priority|focus|concern) ) \b | \b not_allowed \b
        | (?: 不用 | 不必 | 不需要 | 不要 | [先暂就]不 | 别 ) (?:做|管|看|理|动|搞|弄|改|碰|急|考虑)? [了啦吧]* _* $
        | (?: 先不 | 暂时?不 | 先别 | 就别 | 就不[用要] ) [^\x00-\x7F]{1,2} [了啦吧]? _* $
        | 不做了 | 就算了 | 就免了 | 再说 _* $ | 先放[一着] | 先等等 | 先缓 | 不着急 | 我自己[来写做弄改搞]
            | [跟和与] .{1,20} (?: 没有?关系 | 无关 ) | 我来[做弄搞]? _* $
        | 不[用需]要?你 | 不是 .{0,6} 重点 | 搁置
        | (?: [这本][期次版轮] | 今天 ) 不 [加做搞弄上发改管] [了啦吧]? _* $",
    )
});

/// Each negates the word or two that it governs.
static DENIES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?: \b (?: no | not | never | nor | neither | skip | skipping | avoid | postpone | cancel | except
            | nothing_to_do_with )
            | (?:is|are|was|were)n['’]?t )
          (?: _ (?: a | an | the | any | that | this | yet | really | about | for | to | doing | be | more ) \b )*
          _ [\w\x02-]+ (?: _ (?:or|nor) _ [\w-]+ )?
        | (?: 不 | 没有? | 未 | 跳过 | 避免 | 取消 ) (?: 会 | 再 | 是 | 能 | 做 | 进行 | 涉及 )? _? (?: \p{Han}
            | [\w\x02]+ )",
    )
});

static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^_* (?: and_ | please_ | can_you_ )? (?: what | which | where | when_(?:did|was|is|does) | who | why | did
            | was | were | has | does
            | how_(?:many|much|long|often|does|did) | explain | describe | summari[sz]e | tell_me | show_me | list
            | (?:is|are) (?:_[\w-]+){2,3} _* $ ) \b
        | 为什么 | 是谁 | 谁[来做]? | 哪[里个些天儿一]? | 什么时候 | 是什么 | 多少 | 多久 | 几[次个点行] | 了[吗没]
            | 过[吗没] | 解释",
    )
});

static DONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: already | last | previous | latest | yesterday['’]s ) _ [\w-]+
        | \b (?: how_(?:we|they|i) | (?:easy|hard|simple|cheap|fast|quick|slow)(?:er)?_to ) _ \w+
        | \b (?: i | we | they | he | she | was | were | been
            | got ) (?:['’]ve|_have|_had)? (?:_just|_already)? _ \w+ed \b
        | (?: 已经? | 刚[才刚]? | 昨[天晚] | 上[周次个]月? | 之前 ) \p{Han}{2}
        | \p{Han}{2} (?: 过了 | 完了 | 好了 | 完成 | 成功 | 了 (?: 一[个家款] | 新 ) )",
    )
});

/// A question about a word itself, or a remark about the private life of someone else.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: how_(?:do_you|do_i|to)_(?:spell|say|pronounce) | what_does_.{1,40}_mean | the_word
            | translate_[\w\x01-]+_(?:in)?to | (?:opposite|plural|synonym|meaning)_(?:of|for) ) \b
        | 什么意思 | 怎么[读念拼] | 这个词 | 用?英[文语]怎么
        | ^_* my_(?: cousin | friend | wife | husband | partner | brother | sister | mother | father | m[ou]m | dad
            | son
            | daughter | uncle | aunt | neighbou?r | kids? ) _ (?: wants | is | just | has | plans | will | got
            | \w+ed ) \b
        | ^_* 我 (?: 朋友 | 表[哥弟姐妹] | 老[婆公] | [爸妈哥弟姐妹] | 儿子 | 女儿 | 邻居 ) (?: 想 | 要 | 在 | 打算
            | 刚 )",
    )
});

/// Work that is over, which is told as background. Its subject comes first.
static OVER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: (?:is|are|was|were) (?:_all|_already|_now)? _ (?: done | finished | over | complete | sorted )
                | finished | completed | succeeded | shipped | landed | works | worked | (?:is|are)_(?:fixed|working)
                | went_(?:through|out|fine|well) )
            (?: _ (?: and | merged | shipped | fine | ok | well | smoothly | already | now | yesterday | last_\w+
                | this_morning | earlier ) )* _* $
        | \b (?:i|we) (?:['’]ve)? _ (?: already_(?:did|done|ran|finished)_.* | (?:did|ran|finished|done)_.+_already ) \b
        | (?: 已经? | 上[周次个]月? | 昨天 ) [^\x00-\x7F]{1,2} 过了 _* $
        | 已经? (?: 结束 | 上线了 | 做完 | 完成 | 搞定 | 弄完 | 跑完 | [^\x00-\x7F]{1,2}[好完]了 | 处理[完好] | 解决 )
        | (?: 做完 | 搞定 | 结束 | 跑完 ) 了 _* $",
    )
});

/// Something that a person did. It is background unless the message goes on to say that something is wrong.
static REPORTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^_* \w+ (?:['’]ve|_have|_has)? _ (?: already_\w+ed \b | (?:just_)? [a-z]*[a-df-z]ed_ .*
            \b (?: already | yesterday | earlier | this_(?:morning|afternoon) | last_(?:night|week|month) | ago ) \b )",
    )
});

/// Work that is someone else's, or for another day.
static ELSEWHERE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^_* (?<doer> \w+ ) (?:_team)? (?: _is_(?:handling|doing_the|taking_care|working_on) | _owns
            | (?:_will|['’]ll)_(?:do|handle|take_care) ) \b
        | \b (?: some_other | another ) _ (?: time | day ) _* $ | \b not_(?:my|our|your)_(?:job|problem|concern) \b
        | \b is_\w+['’]s_(?: job | problem | module | area | thing | call ) \b
        | \b will_(?:handle|take_care_of)_(?:it|that) \b | \b (?:someone|somebody)_else \b | \b if_(?:it|we)_ever \b
        | \b (?: ll | will | might | maybe | after | until ) \b .*
            \b (?: next_(?:month|quarter|year|sprint) | some_?day | down_the_road ) \b
        | \b handled_by \b | (?: 另一个 | 别的 | 其他 ) (?: 组 | 团队 | 部门 ) | 交给 [^你我] | 是 [^你我]{1,8} (?: 的事 | 的活 | 负责 | [做管弄搞]的 )
        | (?: 同事 | 别人 | 运维 | ^_* 他们 | [小老][王李张刘陈杨赵黄周吴] ) (?: 正?在 | 会 | 去 | 来 | 负责 )
        | (?: 下周 | 下个?月 | 明年 | 以后 | 回头 | 改天 | 下个?(?:季度|迭代) ) 再",
    )
});

/// Asks what a thing is. A decision may answer that, so its words still count towards a hint.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^_* what (?:['’]s|_is|_are) _ (?: an?_[\w-]+ (?:_\w+)? | [\w-]+ ) (?:_in_\w+)? _* $
        | ^_* [^的]{2,6} 是(?:啥|什么) _* $ | ^_* [什啥]么?[是叫]",
    )
});

/// Anywhere in a clause, each shows that an act which the clause names is not being asked for. A topic may still be
/// meant: "refunds don't show up". "Can't" is left out, because whoever can't deploy is trying to.
static RELUCTANT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: (?:is|are|was|were)(?:_not|n['’]t) | nobody | no_one | too_(?:early|soon|risky) | premature | on_hold
            | ^_* (?: hold | pause | stop | delay | defer ) ) \b
        | 不是 | 不到 | 太早 | 推迟 | 延后 | 暂停 | 等 .{0,4} (?: 通知 | 消息 | 确认 )",
    )
});

pub fn read(text: &str) -> Stance {
    let cues = blanked(text, NOT_NEGATIONS.find_iter(text).map(|found| found.range()), BLANK);
    let mut stance = Stance { forbidden: small_talk::find(text), ..Stance::default() };
    let is_troubled = LazyCell::new(|| Mood::of(text).troubled);
    let is_report = |clause: &str| REPORTED.is_match(clause) && !*is_troubled;
    let mut start = 0;
    let mut in_forbidden_list = false;
    let ends = CLAUSE_END.find_iter(text).map(|found| found.range()).chain(std::iter::once(text.len()..text.len()));
    for end in ends {
        let (range, clause) = (start..end.start, &cues[start..end.start]);
        let shifted = |found: regex::Match| range.start + found.start()..range.start + found.end();
        let ends_with_comma = &text[end.clone()] == ",";
        start = end.end;
        if clause.trim().is_empty() {
            continue;
        }
        let continues_list = in_forbidden_list && is_list_member(clause, ends_with_comma);
        let is_dismissed =
            continues_list || DISMISSES.is_match(clause) || ASIDE.is_match(clause) || is_elsewhere(clause);
        let forbidden_from = if is_dismissed { Some(0) } else { FORBIDS.find(clause).map(|found| found.start()) };
        stance.forbidden.extend(forbidden_from.map(|at| range.start + at..range.end));
        in_forbidden_list = forbidden_from.is_some() && ends_with_comma;
        let is_condition = |before: &str| before.split(' ').any(|word| listed("when once after if until as", word));
        let over = OVER.find(clause).filter(|found| !is_condition(&clause[..found.start()]));
        stance.forbidden.extend(over.map(|found| range.start..range.start + found.end()));
        stance.negated.extend((DEFINITION.is_match(clause) || is_report(clause)).then(|| range.clone()));
        stance.negated.extend(DENIES.find_iter(clause).map(shifted));
        match QUESTION.is_match(clause) || RELUCTANT.is_match(clause) {
            true => stance.unrequested.push(range),
            false => stance.unrequested.extend(DONE.find_iter(clause).map(shifted)),
        }
    }
    stance
}

fn is_elsewhere(clause: &str) -> bool {
    let is_one_of_us = |doer: regex::Match| listed("you we it this that which", doer.as_str());
    ELSEWHERE.captures(clause).is_some_and(|found| !found.name("doer").is_some_and(is_one_of_us))
}

/// The "push" and "tag or deploy" of "don't commit, push, tag or deploy".
fn is_list_member(clause: &str, more_follows: bool) -> bool {
    let words: Vec<&str> = clause.split_whitespace().take(7).collect();
    let has_alternative = words.iter().take(3).any(|word| matches!(*word, "or" | "nor"));
    (words.len() <= 6 && has_alternative) || (words.len() == 1 && clause.is_ascii() && more_follows)
}

/// Whether a phrase is itself negative, like "not found" or "不生效".
pub fn has_negation(phrase: &str) -> bool {
    // Most phrases have no such word, and the patterns take milliseconds to compile.
    let may_negate = phrase.contains(['不', '没', '未', '无', '别', '勿', '禁', '跳', '避', '取', '\'', '’'])
        || phrase.split(' ').any(|word| listed("no not never without skip avoid cancel postpone", word));
    may_negate && (FORBIDS.is_match(phrase) || DENIES.is_match(&format!("{phrase} it")))
}

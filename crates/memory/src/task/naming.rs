//! Names a new task after the request that led to it, if that states a goal.

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;
use throughline_base::message;
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Analyzer, fold, is_cjk};
use throughline_base::text::{clip, masked, one_line, secrets};

use super::model::Step;

const MAX_TITLE_CHARS: usize = 80;
const MAX_SENTENCES_READ: usize = 6;
const MIN_GOAL_WORDS: usize = 4;

/// Words of assent, thanks and urging on, which name no work.
const SMALL_TALK: &str = "ok okay k yes yeah yep no sure fine good great nice cool perfect thanks thank hi hello hey please pls go \
    on ahead continue proceed resume carry keep going next now just do it that this all rest sounds looks lgtm right alright let lets \
    let's start begin finish get started done again try work working task plan step steps make todo list up left off where we you \
    with the a and then for one same remaining pick from back to so i said as me can could them those";
const SMALL_TALK_ZH: [&str; 36] = [
    "没问题",
    "继续",
    "接着",
    "好的",
    "可以",
    "开始",
    "谢谢",
    "你好",
    "下一步",
    "往下",
    "剩下",
    "刚才",
    "之前",
    "上次",
    "任务",
    "工作",
    "计划",
    "就这样",
    "这样",
    "麻烦",
    "好",
    "行",
    "嗯",
    "对",
    "是",
    "请",
    "吧",
    "啊",
    "做",
    "干",
    "的",
    "了",
    "按",
    "来",
    "你",
    "完",
];
const ASIDES: [&str; 14] = [
    "by the way",
    "btw",
    "oh",
    "wait",
    "hmm",
    "fyi",
    "note",
    "remember",
    "sorry",
    "顺便",
    "对了",
    "等等",
    "话说",
    "记住",
];
const LEANING_OPENINGS: &str = "my our your he she they there these agreed option 我 他 她 它 这 那 就";
const QUESTIONS: &str = "what what's why who when where which how is are was were did does do has have";
const REQUESTS: [&str; 18] = [
    "please",
    "can you",
    "could you",
    "would you",
    "i want",
    "i need",
    "i'd like",
    "we need",
    "let's",
    "help me",
    "请",
    "帮",
    "麻烦",
    "我想",
    "我要",
    "需要",
    "把",
    "给",
];
const VERBS: &str = "add adjust allow analyze audit build bump change check clean configure convert create debug delete deploy design \
    disable document drop enable extend extract find fix generate get handle implement improve integrate investigate make merge migrate \
    move optimize optimise port prepare publish reduce refactor release remove rename repair replace resolve review rewrite run set \
    ship simplify speed split support switch test translate update upgrade write \
    添加 增加 新增 修复 修改 实现 重构 优化 删除 迁移 升级 编写 创建 支持 排查 整理 更新 部署 发布 检查 调整 完善 接入 替换 写 加 改 修 为";

/// A title that someone chose.
pub fn checked_title(title: &str) -> Result<String> {
    let title = title.trim();
    ensure!(!title.is_empty(), message!("A task's title cannot be blank."));
    ensure!(title.chars().count() <= 500, message!("A task's title may have 500 characters at most."));
    masked::refuse_secrets(&serde_json::json!({ "title": title }))?;
    Ok(title.to_owned())
}

pub fn title(request: &str, steps: &[Step]) -> String {
    let first_step = steps.first().map_or("Untitled task", |step| &step.content);
    goal_of(request, steps).unwrap_or_else(|| shortened(first_step))
}

/// For work that began without a list. `messages` are the person's, oldest first.
pub fn title_of_work(messages: &[&str], first_file: Option<&str>) -> String {
    let first_words =
        messages.iter().find(|message| !is_small_talk(message)).and_then(|message| sentences(message).next());
    match (messages.iter().rev().find_map(|message| goal_of(message, &[])), first_words, first_file) {
        (Some(goal), ..) => goal,
        (_, Some(words), _) if !words.is_empty() => shortened(words),
        (.., Some(file)) => shortened(&format!("Changes to {file}")),
        _ => "Untitled task".into(),
    }
}

/// Whether someone who typed `wanted` may well have meant the task called `title`.
pub fn is_near(wanted: &str, title: &str) -> bool {
    let mut analyzer = Analyzer::default();
    let mut words = |text| FxHashSet::from_iter(analyzer.terms(text).into_iter().filter(|term| !is_stopword(term)));
    let (wanted, title) = (words(wanted), words(title));
    let shared = wanted.intersection(&title).count();
    shared > 0 && (shared == wanted.len() || shared * 10 >= (wanted.len() + title.len()) * 3)
}

fn shortened(name: &str) -> String {
    clip(&one_line(name), MAX_TITLE_CHARS).into_owned()
}

fn goal_of(request: &str, steps: &[Step]) -> Option<String> {
    let request = secrets::mask(&request[..request.floor_char_boundary(4000)]).into_owned();
    let mut analyzer = Analyzer::default();
    let step_terms: Vec<String> = steps.iter().flat_map(|step| analyzer.terms(&step.content)).collect();
    let mut is_about_steps = |sentence: &str| {
        analyzer
            .terms(sentence)
            .iter()
            .any(|term| term.chars().count() > 1 && !is_stopword(term) && step_terms.contains(term))
    };
    let goal = sentences(&request).take(MAX_SENTENCES_READ).map(without_small_talk).find(|sentence| {
        let plain = fold(sentence).to_lowercase();
        let asks_for_work =
            REQUESTS.into_iter().chain(VERBS.split_whitespace()).any(|opening| opens_with(&plain, opening));
        let is_question =
            plain.ends_with(['?', '吗', '呢']) || QUESTIONS.split(' ').any(|opening| opens_with(&plain, opening));
        let is_aside = ASIDES.iter().any(|opening| opens_with(&plain, opening));
        !sentence.is_empty()
            && !is_aside
            && (asks_for_work || (!is_question && (stands_alone(&plain) || is_about_steps(sentence))))
    });
    Some(shortened(goal?.trim_end_matches(['.', '。', '!', '！', ':', '：'])))
}

/// The sentences outside code fences. A dot inside a word, as in a file name, ends none.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let lines =
        text.split("```").step_by(2).flat_map(str::lines).map(|line| line.trim_start_matches(['#', '-', '*', ' ']));
    let pieces =
        lines.flat_map(|line| line.split_inclusive(['。', '！', '？'])).flat_map(|piece| piece.split_inclusive(". "));
    pieces.flat_map(|piece| piece.split_inclusive("? ")).flat_map(|piece| piece.split_inclusive("! ")).map(str::trim)
}

/// `sentence` from its first clause that says something.
fn without_small_talk(sentence: &str) -> &str {
    let empty = sentence.split_inclusive([',', '，']).take_while(|clause| is_small_talk(clause));
    sentence[empty.map(str::len).sum::<usize>()..].trim_start()
}

/// Long enough to name some work, and neither about the speakers nor a reply that leans on what came before.
fn stands_alone(plain: &str) -> bool {
    let words = plain.split_whitespace().count() + plain.chars().filter(|&c| is_cjk(c)).count() / 2;
    let mut leaning = SMALL_TALK.split_whitespace().chain(SMALL_TALK_ZH).chain(LEANING_OPENINGS.split(' '));
    words >= MIN_GOAL_WORDS && !leaning.any(|opening| opens_with(plain, opening))
}

/// Whether the words only agree, thank or urge on.
pub fn is_small_talk(clause: &str) -> bool {
    let plain = SMALL_TALK_ZH.iter().fold(fold(clause).to_lowercase(), |text, word| text.replace(word, " "));
    let mut words = plain.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    words.all(|word| SMALL_TALK.split_whitespace().any(|known| known == word))
}

fn opens_with(text: &str, opening: &str) -> bool {
    text.strip_prefix(opening)
        .is_some_and(|rest| opening.starts_with(is_cjk) || !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_names_the_task_and_anything_else_leaves_that_to_the_first_step() {
        let steps = ["Read the refund code", "复现税费误差"]
            .map(|content| Step { content: content.into(), status: Default::default() });
        for (request, goal) in [
            ("Add partial refunds to checkout.", Some("Add partial refunds to checkout")),
            ("Thanks! OK, fix the rounding in cart.js. It is off by a cent.", Some("fix the rounding in cart.js")),
            ("Can you migrate us to pnpm?", Some("Can you migrate us to pnpm?")),
            ("Refunds over 100 euros fail:\n```\nFix this\n```", Some("Refunds over 100 euros fail")),
            ("好的，修复购物车的计算。", Some("修复购物车的计算")),
            ("税费算得不对", Some("税费算得不对")),
            ("Stop orders from being paid twice", Some("Stop orders from being paid twice")),
            ("Login times out on Safari", Some("Login times out on Safari")),
            ("登录页面在手机上打不开", Some("登录页面在手机上打不开")),
            ("That sounds like a fine idea", None),
            ("我觉得第二个方案更好", None),
            ("go on", None),
            ("Yes please, go ahead with the plan!", None),
            ("Please continue where we left off", None),
            ("By the way, the refund team is away today", None),
            ("what does the refund flag do?", None),
            ("I'm back from lunch", None),
            ("好的，请继续吧", None),
            ("对了，今天几号？", None),
            ("", None),
        ] {
            assert_eq!(title(request, &steps), goal.unwrap_or("Read the refund code"), "{request}");
        }
    }
}

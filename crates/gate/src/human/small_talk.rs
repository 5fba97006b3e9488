//! Finds the talk that comes before the work: "My landlord sent the invoice. Anyway, how do I sort a dict?"

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Mood, pattern};

/// All that comes before it was small talk.
static CHANGE_OF_SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[.,!?\n] _* (?: anyways? | anyhow | unrelated | on_another_note | back_to_(?:work|business) ) ,? :? _\w
        | 言归正传 | 说正事 | 说回正题",
    )
});

/// It takes two of these, or one and a `TURN`, since each alone is common in talk about work.
static SIGNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"\b (?: i | my ) \b | (?: ^ | [^帮给替诉] ) 我 [^们]",
        r"\b (?: breakfast | lunch | dinner | coffee | weekend | holiday | vacation | gym | landlord | dentist | airline
            | flight | hotel | bike | car | garden | kitchen | cat | dog | wedding | birthday | concert | movie | podcast
            | novel | article | professor | roommate | grandm\w+ | grandpa | girlfriend | boyfriend | kids? | play ) \b
        | [早午晚吃]饭 | 奶茶 | 咖啡 | 外卖 | 地铁 | 公交 | 堵车 | 楼下 | 房东 | 周末 | 孩子 | 电影 | 食堂 | 健身 | 报销 | 我家",
        r"\b (?: sorry | lol | haha | funny | fun ) \b | 哈哈 | 抱歉 | 不好意思 | [来起]晚了 | 迟到",
    ]
    .map(pattern)
});

/// Opens a new subject more often than not.
static TURN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^_* (?: by_the_way | btw | quick_(?:one|question) | meanwhile | what(?:['’]s|_is)_the_difference
            | what_does_\x01+_(?:do|mean) | 对了 | 顺便问 | 话说 | 问个 )",
    )
});

static WISH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: please | you | we | let['’]?s | needs? | want | should | must | like | (?:have|time|going|about)_to
            | it | them ) \b | 请 | 帮 | 把 | 给 | 要 | 想 | 得 | 先 | 一下 | 吧",
    )
});

static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[!?\n。] | \._"));

/// `text` is in lower case. The last sentence is never small talk, since it is what the message is for.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let text = text.trim_end();
    let mut start = CHANGE_OF_SUBJECT.find_iter(text).last().map_or(0, |found| found.start());
    let mut talk = Vec::from_iter((start > 0).then_some(0..start));
    for end in SENTENCE_END.find_iter(text).filter(|end| end.end() < text.len()) {
        let Some(sentence) = text.get(start..end.start()) else { continue };
        let signs = SIGNS.iter().filter(|sign| sign.is_match(sentence)).count();
        if signs > 0 && signs + usize::from(TURN.is_match(&text[end.end()..])) > 1 && !is_about_work(sentence) {
            talk.push(start..end.start());
        }
        start = end.end();
    }
    talk
}

fn is_about_work(sentence: &str) -> bool {
    let mood = Mood::of(sentence);
    mood.troubled || mood.building || WISH.is_match(sentence)
}

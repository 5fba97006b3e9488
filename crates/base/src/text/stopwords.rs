//! Words that shape a question and say nothing about its subject.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::terms::stem;

const ENGLISH_AND_RUSSIAN: &str = "a about am an and any are as at be been being but by can could did do does for from \
    had has have how i if in into is it its me my of on or our please s should so some such than that the their them \
    then there these they this those to us was we were what when where which while who why will with would you your \
    а бы в во где для же за и из или к как какой когда ли мы на о он она по почему при с у что это я";

/// Longest first, so that a phrase is taken before the characters in it.
pub const CHINESE: &[&str] = &[
    "为什么",
    "怎么样",
    "是不是",
    "能不能",
    "可不可以",
    "会不会",
    "有没有",
    "怎么",
    "怎样",
    "如何",
    "什么",
    "哪里",
    "哪儿",
    "哪些",
    "哪个",
    "是否",
    "可以",
    "能否",
    "我们",
    "我想",
    "请问",
    "一下",
    "一个",
    "这个",
    "那个",
    "这些",
    "那些",
    "时候",
    "的",
    "了",
    "吗",
    "呢",
    "吧",
    "啊",
    "我",
    "你",
    "它",
    "是",
    "在",
    "把",
    "被",
    "让",
    "给",
    "和",
    "或",
    "就",
    "都",
    "也",
];

static STOPWORDS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let spaced = ENGLISH_AND_RUSSIAN.split_whitespace().map(|word| stem(word).into_owned());
    spaced.chain(CHINESE.iter().map(|word| word.to_string())).collect()
});

/// Whether a term, as the analyzer gives it, is such a word.
pub fn is_stopword(term: &str) -> bool {
    STOPWORDS.contains(term)
}

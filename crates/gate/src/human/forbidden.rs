//! Finds what a message directly forbids: the "publish" of "don't publish yet". It reads lower-case text.
//!
//! A missed lesson costs more than a stray one, so the rule is narrow in two ways. The negation must be an order,
//! which "the pods don't deploy" is not. And it covers only the word that it governs, so "don't forget to deploy"
//! and "don't break the refund flow" still bring their lessons.

use std::ops::Range;

use super::pattern::{Seldom, has_any, pattern};

/// Where an order can begin: at the start of a clause, or after a subject who takes part in the conversation.
const OPENING: &str = r"(?: ^ | [^\w_] | \b (?: and | but | so | then | please | just | also | i | we | you ) _ ) _*";

const ENGLISH_NEGATION: &str = r"(?: don['’]?t | do_not | never | (?:must|should)(?:n['’]t|_not) | let['’]?s_not )";

/// 要不要 and 用不用 ask a question, and 别 is also the second half of words such as 特别 and 区别.
const CHINESE_NEGATION: &str = r"(?: (?: ^ | [^要用需] ) 不 (?: 要 | 用 | 必 | 需要 ) | 无需 | 勿 | (?: 先 | 暂时? ) 不
    | (?: ^ | [\P{Han}先请你就也都可万] ) 别 )";

/// Words that pass a negation on to the next one: "don't run the load test", "不用做压测".
const LINKS: &str = r"(?: (?: need | want | try | to | for | do | run | use | touch | change | edit | modify | git | force
    | a | an | the | any | ever ) _ | 再 | 去 | 急着 | 做 | 跑 | 动 | 碰 | 修?改 | _ )*";

/// A word or a file name. Of Chinese it is one character, since a phrase is judged by its first.
const WORD: &str = r"(?: [\w\x02-]+ | \p{Han} )";

/// Every negation has one of these in it.
const NEGATING: [&str; 10] = ["dont", "n't", "n’t", "not", "never", "no ", "不", "无需", "勿", "别"];

fn may_forbid(text: &str) -> bool {
    has_any(text, &NEGATING)
}

static PROHIBITION: Seldom = Seldom::new(may_forbid, || {
    // "Don't commit, push or deploy" forbids all three.
    let alternatives = format!("(?: (?: ,_ {WORD} )* ,?_ n?or _ {LINKS} {WORD} )?");
    pattern(&format!(
        r"(?: {OPENING} {ENGLISH_NEGATION} _ | \b no_need_ | {CHINESE_NEGATION} ) ( {LINKS} {WORD} {alternatives} )
        | {OPENING} no _ ( {WORD} ) (?: _ {WORD} )? ,?_ (?: please | needed | for_now | this_time ) \b"
    ))
});

/// The forbidden words. The negation is not among them, so that an intent such as "do not merge" can be found.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut forbidden = Vec::new();
    for found in PROHIBITION.for_text(text).into_iter().flat_map(|pattern| pattern.captures_iter(text)) {
        if let Some(words) = found.get(1).or(found.get(2)) {
            forbidden.push(words.range());
        }
    }
    forbidden
}

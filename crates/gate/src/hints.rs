//! Decides which of the insights that have no trigger are close enough to a message to be offered.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Analyzer, Run, fold, runs};
use throughline_memory::insight::model::Content;
use throughline_memory::insight::ranking::{self, Hit, Ranked, short_phrases};

use super::log::{Candidate, Channel, Decision};
use crate::cues::Sign;
use crate::lessons::Lessons;
use crate::pooled::PooledInsight;
use crate::settings::Settings;
use crate::trigger::Facts;

/// Ranked insights that are judged and logged. No step has room for more.
const MAX_CANDIDATES: usize = 16;

/// How people talk to an agent, whatever the subject.
const SMALL_TALK: &str = "thank thanks work works help want need just also again still keep look make sure know think \
    like idea something anything okay continue good great fine once only after before every first 帮我 帮忙 看看 看下 谢谢 \
    继续 好的 问题 现在 需要 还是 已经 一直 总是";

/// A pair of characters with one of these in it spans two words.
const PARTICLES: [char; 11] = ['的', '了', '吗', '呢', '吧', '啊', '是', '我', '你', '把', '被'];

#[derive(Default)]
pub struct Ranking<'a> {
    /// Best first.
    pub candidates: Vec<(&'a PooledInsight, Candidate)>,
    pub total: usize,
    /// The terms of the message that some candidate has.
    pub matched_terms: Vec<String>,
    /// Some insight has enough words in common with the message that a part of the message might bring it.
    pub is_promising: bool,
}

struct Term {
    text: String,
    /// Only overlapping pairs have consecutive places, and the parts of a name such as `MySQL` share one.
    place: usize,
    is_pair: bool,
}

/// Chinese gives overlapping pairs, and the two pairs of 数据库 are a word and a half, not two.
fn count_words<'a>(terms: impl IntoIterator<Item = &'a Term>) -> f64 {
    let (mut count, mut last_place) = (0.0, None);
    for term in terms {
        count += match last_place {
            Some(last) if term.is_pair && term.place == last + 1 => 0.5,
            Some(last) if !term.is_pair && term.place == last => 0.0,
            _ => 1.0,
        };
        last_place = Some(term.place);
    }
    count
}

/// Without stopwords, single Chinese characters, and Latin words of up to three letters on their own.
fn terms(text: &str, analyzer: &mut Analyzer) -> Vec<Term> {
    let mut terms = Vec::new();
    let mut place = 0;
    for run in runs(&fold(text)) {
        place += 2;
        let (Run::Word(text) | Run::Cjk(text)) = run;
        if text.len() <= 3 {
            continue;
        }
        let is_pair = matches!(run, Run::Cjk(_));
        for text in analyzer.terms(text).into_iter().filter(|term| term.chars().nth(1).is_some()) {
            place += usize::from(is_pair);
            let has_particle = is_pair && text.contains(PARTICLES);
            if !has_particle && !is_stopword(&text) {
                terms.push(Term { text, place, is_pair });
            }
        }
    }
    terms.extend(short_phrases(text).into_iter().zip(place + 2..).map(|(text, place)| Term {
        text,
        place,
        is_pair: false,
    }));
    terms
}

/// A title like that is matched by one word of a message.
pub fn is_one_word(title: &str) -> bool {
    count_words(&terms(title, &mut Analyzer::default())) <= 1.0
}

/// With `facts`, only the hints whose guards hold for them are ranked.
pub fn rank<'a>(text: &str, lessons: &'a Lessons, facts: Option<&Facts>, settings: &Settings) -> Ranking<'a> {
    static SMALL_TALK_TERMS: LazyLock<Vec<String>> = LazyLock::new(|| Analyzer::default().terms(SMALL_TALK));
    let mut analyzer = Analyzer::default();
    let mut query = terms(text, &mut analyzer);
    let mut distinct = FxHashSet::default();
    query.retain(|term| distinct.insert(term.text.clone()) && !SMALL_TALK_TERMS.contains(&term.text));
    let weighted: Vec<(&str, f32)> = query.iter().map(|term| (term.text.as_str(), 1.0)).collect();
    // Every insight counts towards how common a term is, whether or not it can be a hint.
    let Ranked { mut hits, weights } = ranking::rank(&lessons.selection, &weighted);
    let [hints, guarded, terse] =
        [Sign::Hint, Sign::GuardedHint, Sign::TerseHint].map(|sign| lessons.selection.filed_under([sign.cue()]));
    hits.retain(|hit| hints.binary_search(&hit.at).is_ok());
    if let Some(facts) = facts {
        let in_doubt: Vec<usize> =
            hits.iter().map(|hit| hit.at).filter(|at| guarded.binary_search(at).is_ok()).collect();
        let barred = lessons.at(&in_doubt).into_iter().filter(|(_, entry)| !entry.trigger.guard.hold_for(facts));
        let barred: FxHashSet<usize> = barred.map(|(at, _)| at).collect();
        hits.retain(|hit| !barred.contains(&hit.at));
    }
    let total = hits.len();

    let is_lenient = settings.relevance_min.is_some() || settings.hint_min_matched < 2;
    let is_promising =
        hits.iter().any(|hit| is_lenient || hit.shared.len() >= 2 || terse.binary_search(&hit.at).is_ok());
    hits.truncate(MAX_CANDIDATES);

    let message = RankedMessage::new(&query, &weights, hits.first().map_or(1.0, |best| best.score));
    let entries = lessons.at(&Vec::from_iter(hits.iter().map(|hit| hit.at)));
    let mut candidates = Vec::new();
    let mut matched = BTreeSet::new();
    for hit in &hits {
        let Some((_, entry)) = entries.iter().find(|(at, _)| *at == hit.at) else { continue };
        candidates.push((*entry, message.judge(hit, entry, &mut analyzer, settings)));
        matched.extend(hit.shared.iter().map(|shared| shared.term));
    }
    let matched_terms = matched.into_iter().take(32).map(|term| query[term].text.clone()).collect();
    Ranking { candidates, total, matched_terms, is_promising }
}

/// A message, with what the ranker found out about its terms.
struct RankedMessage<'a> {
    query: &'a [Term],
    weights: &'a [Option<f32>],
    /// `query` without the phrases that no insight has, since those are only two words that happened to meet.
    counted: Vec<&'a Term>,
    best_score: f32,
}

impl<'a> RankedMessage<'a> {
    fn new(query: &'a [Term], weights: &'a [Option<f32>], best_score: f32) -> Self {
        let counted = query.iter().zip(weights).filter(|(term, weight)| weight.is_some() || !term.text.contains(' '));
        RankedMessage { query, weights, counted: counted.map(|(term, _)| term).collect(), best_score }
    }

    fn judge(&self, hit: &Hit, entry: &PooledInsight, analyzer: &mut Analyzer, settings: &Settings) -> Candidate {
        let content = &entry.insight.content;
        let (asked, support) = (self.counted.len(), self.weights.iter().flatten().count());
        let shared_weight: f32 = hit.shared.iter().filter_map(|shared| self.weights[shared.term]).sum();
        let coverage = f64::from(shared_weight / self.weights.iter().flatten().sum::<f32>());
        let rel = f64::from(hit.score / self.best_score);
        let words = count_words(hit.shared.iter().map(|shared| &self.query[shared.term]));
        let least_words = settings.hint_min_matched.min(asked) as f64;
        let is_bare = settings.hint_min_matched > 1 && words < least_words + 1.0;
        let decision = match settings.relevance_min {
            Some(least) => {
                let overlap = hit.shared.len() as f64 / asked.max(distinct_terms(content, analyzer)) as f64;
                if overlap >= least { Decision::Cand } else { Decision::Relative }
            }
            None if (support as f64) < settings.hint_min_support * asked as f64 => Decision::Support,
            None if coverage < settings.hint_min_coverage => Decision::Coverage,
            None if words < least_words => Decision::Thin,
            None if is_bare && !self.is_about(&terms(&content.title, analyzer), hit, words) => Decision::Thin,
            None if rel < settings.signal_min_ratio => Decision::Relative,
            None => Decision::Cand,
        };
        let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
        Candidate {
            id: entry.insight.id.clone(),
            channel: Channel::Hint,
            rel: rounded(rel),
            coverage: rounded(coverage),
            matched: hit.shared.len(),
            support,
            terms: asked,
            decision,
        }
    }

    /// Two words in common are often chance. They count when both are in the headline, and either make up most of
    /// the message or include the word that the title starts with, which is usually its subject.
    fn is_about(&self, title: &[Term], hit: &Hit, shared_words: f64) -> bool {
        let in_headline = hit.shared.iter().filter(|shared| shared.in_headline).map(|shared| &self.query[shared.term]);
        let has_subject = title.first().is_some_and(|first| self.query.iter().any(|term| term.text == first.text));
        count_words(in_headline) >= count_words(title).clamp(1.0, 2.0)
            && (has_subject || shared_words > count_words(self.counted.iter().copied()) / 2.0)
    }
}

fn distinct_terms(content: &Content, analyzer: &mut Analyzer) -> usize {
    let lists = [&content.steps, &content.tags, &content.symbols, &content.files].into_iter().flatten();
    let texts = content.details().map(|(_, text)| text).chain(lists.chain([&content.title]).map(String::as_str));
    texts.flat_map(|text| terms(text, analyzer)).map(|term| term.text).collect::<FxHashSet<_>>().len()
}

//! Ranks the insights that have no trigger against a message, and decides which are close enough to offer.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Settings;
use super::log::{Candidate, Channel, Decision};
use super::pool::Entry;
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Analyzer, Run, fold, runs, stem};
use throughline_shell::listed;

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
/// A word of the title or the problem counts for this many in the rest.
const HEADLINE_WEIGHT: u32 = 2;

/// Ranked insights that are judged and logged. No step has room for more.
const MAX_CANDIDATES: usize = 16;

/// How people talk to an agent, whatever the subject.
const SMALL_TALK: &str = "thank thanks work works help want need just also again still keep look make sure know think \
    like idea something anything okay continue good great fine once only after before every first 帮我 帮忙 看看 看下 谢谢 \
    继续 好的 问题 现在 需要 还是 已经 一直 总是";

const SHORT_FILLERS: &str =
    "add all fix get let new no not now off old one out own per put run see set too try two up use via";

/// A pair of characters with one of these in it spans two words.
const PARTICLES: [char; 11] = ['的', '了', '吗', '呢', '吧', '啊', '是', '我', '你', '把', '被'];

struct Posting {
    entry: u32,
    count: u32,
    in_headline: bool,
}

#[derive(Default)]
struct Profile {
    /// Terms, with those of the headline weighted.
    length: u32,
    distinct_terms: usize,
    title_words: Words,
    first_term: String,
}

impl Profile {
    /// Two words in common are often chance. They count when both are in the headline, and either make up most of
    /// the message or include the word that the title starts with, which is usually its subject.
    fn is_subject_of(&self, query: &[Term], overlap: &Overlap) -> bool {
        overlap.headline_words.count >= self.title_words.count.clamp(1.0, 2.0)
            && (overlap.words.count > Words::of(query) / 2.0 || query.iter().any(|term| term.text == self.first_term))
    }
}

pub struct HintIndex {
    postings: FxHashMap<String, Vec<Posting>>,
    profiles: Vec<Profile>,
    mean_length: f64,
    small_talk: Vec<String>,
}

#[derive(Default)]
pub struct Ranking<'a> {
    /// Best first.
    pub candidates: Vec<(&'a Entry, Candidate)>,
    pub total: usize,
    /// The terms of the message that some candidate has.
    pub matched_terms: Vec<String>,
    /// Some insight has enough words in common with the message that a part of the message might bring it.
    pub is_promising: bool,
}

/// What one insight has in common with the message.
#[derive(Clone, Default)]
struct Overlap {
    score: f64,
    weight: f64,
    terms: usize,
    words: Words,
    headline_words: Words,
}

/// Counts words where Chinese gives overlapping pairs: the two pairs of 数据库 are a word and a half, not two.
#[derive(Clone, Copy, Default)]
struct Words {
    count: f64,
    /// Where in the message a pair would overlap the last one counted.
    next: usize,
}

impl Words {
    fn of(terms: &[Term]) -> f64 {
        let mut words = Words::default();
        terms.iter().for_each(|term| words.add(term));
        words.count
    }

    fn add(&mut self, term: &Term) {
        self.count += match (self.count > 0.0, term.is_pair) {
            (true, true) if self.next == term.place => 0.5,
            (true, false) if self.next == term.place + 1 => 0.0,
            _ => 1.0,
        };
        self.next = term.place + 1;
    }
}

struct Term {
    text: String,
    /// Only overlapping pairs have consecutive places, and the parts of a name such as `MySQL` share one.
    place: usize,
    is_pair: bool,
}

/// A word of up to three letters says little alone, but much with its neighbour: "job queue", "I2C bus".
fn short_phrases(text: &str) -> Vec<String> {
    let text = text.to_ascii_lowercase();
    let words: Vec<&str> = text.split(' ').map(|word| word.trim_end_matches(['?', '!', '.'])).collect();
    let is_plain = |word: &&str| {
        word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !listed(SHORT_FILLERS, word)
    };
    let pairs = words.windows(2).filter(|pair| pair.iter().any(|word| word.len() <= 3) && pair.iter().all(is_plain));
    let stems =
        pairs.filter(|pair| !pair.iter().any(|word| is_stopword(word))).map(|pair| [stem(pair[0]), stem(pair[1])]);
    stems.map(|pair| pair.join(" ")).collect()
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

impl HintIndex {
    /// Every insight counts towards how common a term is, whether or not it can be a hint.
    pub fn new(entries: &[Entry]) -> Self {
        let mut analyzer = Analyzer::default();
        let mut postings: FxHashMap<String, Vec<Posting>> = FxHashMap::default();
        let mut profiles = Vec::new();
        for (entry, content) in (0..).zip(entries.iter().map(|entry| &entry.insight.content)) {
            let details = content
                .details()
                .map(|(name, text)| (matches!(name, "pattern" | "problem" | "topic" | "choice"), text));
            let lists = [&content.steps, &content.tags, &content.symbols, &content.files].into_iter().flatten();
            let mut profile = Profile::default();
            let fields = [(true, &*content.title)].into_iter().chain(details).chain(lists.map(|text| (false, &**text)));
            for (field, (in_headline, text)) in fields.enumerate() {
                for term in terms(text, &mut analyzer) {
                    if profile.length == 0 {
                        profile.first_term.clone_from(&term.text);
                    }
                    if field == 0 {
                        profile.title_words.add(&term);
                    }
                    let count = if in_headline { HEADLINE_WEIGHT } else { 1 };
                    profile.length += count;
                    let list = postings.entry(term.text).or_default();
                    match list.last_mut().filter(|last| last.entry == entry) {
                        Some(last) => {
                            (last.count, last.in_headline) = (last.count + count, last.in_headline || in_headline)
                        }
                        None => {
                            profile.distinct_terms += 1;
                            list.push(Posting { entry, count, in_headline });
                        }
                    }
                }
            }
            profiles.push(profile);
        }
        let mean_length =
            profiles.iter().map(|profile| f64::from(profile.length)).sum::<f64>() / profiles.len().max(1) as f64;
        HintIndex { postings, profiles, mean_length, small_talk: analyzer.terms(SMALL_TALK) }
    }

    pub fn rank<'a>(
        &self,
        text: &str,
        entries: &'a [Entry],
        is_eligible: impl Fn(&Entry) -> bool,
        settings: &Settings,
    ) -> Ranking<'a> {
        let mut query = terms(text, &mut Analyzer::default());
        let mut distinct = FxHashSet::default();
        query.retain(|term| distinct.insert(term.text.clone()) && !self.small_talk.contains(&term.text));
        query.retain(|term| !term.text.contains(' ') || self.postings.contains_key(&term.text));
        let supported: Vec<_> = query.iter().filter_map(|term| Some((term, self.postings.get(&term.text)?))).collect();
        let (overlaps, total_weight) = self.overlaps(&supported);
        let mut ranked: Vec<_> = overlaps
            .iter()
            .enumerate()
            .filter(|(at, overlap)| overlap.terms > 0 && is_eligible(&entries[*at]))
            .collect();
        let total = ranked.len();
        let is_lenient = settings.relevance_min.is_some() || settings.hint_min_matched < 2;
        let has_enough = |(at, overlap): &(usize, &Overlap)| {
            is_lenient || overlap.terms as f64 >= self.profiles[*at].title_words.count.min(2.0)
        };
        let is_promising = ranked.iter().any(has_enough);
        let best_first =
            |a: &(usize, &Overlap), b: &(usize, &Overlap)| b.1.score.total_cmp(&a.1.score).then(a.0.cmp(&b.0));
        if total > MAX_CANDIDATES {
            ranked.select_nth_unstable_by(MAX_CANDIDATES, best_first);
            ranked.truncate(MAX_CANDIDATES);
        }
        ranked.sort_by(best_first);
        let best = ranked.first().map_or(1.0, |(_, overlap)| overlap.score);
        let least_words = settings.hint_min_matched.min(query.len()) as f64;
        let judge = |&(at, overlap): &(usize, &Overlap)| {
            let (rel, coverage) = (overlap.score / best, overlap.weight / total_weight);
            let profile = &self.profiles[at];
            let plain_overlap = overlap.terms as f64 / query.len().max(profile.distinct_terms) as f64;
            let is_bare = settings.hint_min_matched > 1 && overlap.words.count < least_words + 1.0;
            let is_subject = profile.is_subject_of(&query, overlap);
            let decision = match settings.relevance_min {
                Some(least) if plain_overlap >= least => Decision::Cand,
                Some(_) => Decision::Relative,
                None if (supported.len() as f64) < settings.hint_min_support * query.len() as f64 => Decision::Support,
                None if coverage < settings.hint_min_coverage => Decision::Coverage,
                None if overlap.words.count < least_words || (is_bare && !is_subject) => Decision::Thin,
                None if rel < settings.signal_min_ratio => Decision::Relative,
                None => Decision::Cand,
            };
            let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
            let candidate = Candidate {
                id: entries[at].insight.id.clone(),
                channel: Channel::Hint,
                rel: rounded(rel),
                coverage: rounded(coverage),
                matched: overlap.terms,
                support: supported.len(),
                terms: query.len(),
                decision,
            };
            (&entries[at], candidate)
        };
        let is_matched = |postings: &[Posting]| {
            ranked.iter().any(|(at, _)| postings.binary_search_by_key(at, |posting| posting.entry as usize).is_ok())
        };
        let matched = supported.iter().filter(|(_, postings)| is_matched(postings));
        Ranking {
            candidates: ranked.iter().map(judge).collect(),
            total,
            is_promising,
            matched_terms: matched.map(|(term, _)| term.text.clone()).take(32).collect(),
        }
    }

    /// Each entry's BM25 score and shared terms, and the weight of all the terms that any insight has.
    fn overlaps(&self, supported: &[(&Term, &Vec<Posting>)]) -> (Vec<Overlap>, f64) {
        let mut overlaps = vec![Overlap::default(); self.profiles.len()];
        let mut total_weight = 0.0;
        for (term, postings) in supported {
            let weight = (1.0 + self.profiles.len() as f64 / (1.0 + postings.len() as f64)).ln();
            total_weight += weight;
            for posting in *postings {
                let (at, count) = (posting.entry as usize, f64::from(posting.count));
                let length =
                    1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f64::from(self.profiles[at].length) / self.mean_length;
                let overlap = &mut overlaps[at];
                overlap.score += weight * count / (count + SATURATION * length);
                overlap.weight += weight;
                overlap.terms += 1;
                overlap.words.add(term);
                if posting.in_headline {
                    overlap.headline_words.add(term);
                }
            }
        }
        (overlaps, total_weight)
    }
}

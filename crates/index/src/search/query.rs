//! What a question asks for. There is no syntax: any string is a query.

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_base::text::stopwords::{CHINESE, is_stopword};
use throughline_base::text::terms::{Analyzer, Run, fold, is_cjk, runs, stem, term_key, word_parts};

use super::glossary;
use super::report::{self, Report};

pub const MAX_QUERY_BYTES: usize = 32 * 1024;
/// Beside a word that was asked, which weighs 1: one character of it, a pair that takes in a small word,
/// and another word for it.
const CHARACTER: f32 = 0.3;
const STRADDLING_PAIR: f32 = 0.2;
const SYNONYM: f32 = 0.4;
/// Less for another English word, as the asked one may well be there too; and for two words written as one.
const ENGLISH_SYNONYM: f32 = 0.3;
const JOINED: f32 = 0.3;
/// How many lines of a report its headline counts for.
const HEADLINE_LINES: f32 = 4.0;
/// What is left of a word that only complains, and of each part of an identifier, whose whole counts as well.
const COMPLAINING: f32 = 0.4;
const PART: f32 = 0.8;
const MAX_MENTIONS: usize = 64;
const MAX_NAMES: usize = 16;
const DECLARING_WORDS: &str = "class struct enum trait interface type fn def func fun function const module macro";

#[derive(Debug, PartialEq)]
pub struct Term {
    pub text: String,
    pub weight: f32,
    /// Whether this term alone makes a match. A fragment of a word only adds to one.
    pub anchors: bool,
    /// Whether it is one of several parts of an identifier.
    pub is_part: bool,
    /// How much a complaint dwells on it: about 1 for a term of one line, and towards 3 for one of many.
    pub emphasis: f32,
    pub in_headline: bool,
}

impl Term {
    /// Whether the user wrote it, as opposed to a fragment or another word for it.
    pub fn is_asked(&self) -> bool {
        self.anchors && self.weight >= 1.0
    }
}

/// An identifier as it was typed, with the one it was qualified by.
#[derive(Debug, PartialEq)]
pub struct Name {
    pub name: String,
    pub container: Option<String>,
}

#[derive(Debug, Default)]
pub struct Query {
    pub terms: Vec<Term>,
    /// The identifiers of the headline, which in a short query is all there is.
    pub names: Vec<Name>,
    /// Whether the query is nothing but a name, whose definition is then the answer.
    pub is_name: bool,
    /// Whether it has more than a headline.
    pub is_report: bool,
    /// Whether it says that something is wrong or wanted, as a report or its title does.
    pub is_complaint: bool,
    /// The identifiers in the rest of a report.
    pub(super) mentions: Vec<String>,
    /// As they were typed.
    pub(super) text: String,
    pub(super) headline: String,
    /// By [`term_key`].
    positions: FxHashMap<u64, usize>,
}

impl Query {
    pub fn parse(typed: &str) -> Query {
        let text = fold(typed);
        let Report { headline, lines } = Report::of(&text);
        let mut analyzer = Analyzer::default();
        let mut query = Query { text: typed.trim().to_owned(), is_report: !lines.is_empty(), ..Query::default() };
        query.add_line(&headline, &mut analyzer);
        if !query.terms.iter().any(|term| term.anchors) {
            // All there is are small words, so they are what is meant.
            analyzer.terms(&headline).into_iter().for_each(|term| query.add(term, 1.0, true));
        }
        query.find_names(&headline);
        if !query.is_name {
            query.add_rewordings(&headline);
        }
        query.merge_repeats(f32::max);
        if query.is_report {
            query.add_body(&lines, &mut analyzer);
        }
        query.is_complaint = query.is_report || (!query.is_name && report::is_complaint(&headline));
        for term in query.terms.iter_mut().filter(|_| query.is_complaint) {
            if term.is_part {
                term.emphasis *= PART;
            } else if report::is_complaining(&term.text) {
                term.emphasis *= COMPLAINING;
            }
        }
        query.headline = headline;
        query.positions = query.terms.iter().enumerate().map(|(at, term)| (term_key(&term.text), at)).collect();
        query
    }

    pub fn has(&self, term: &str) -> bool {
        self.position(term).is_some()
    }

    pub(super) fn headline_has(&self, term: &str) -> bool {
        self.position(term).is_some_and(|at| self.terms[at].in_headline && self.terms[at].is_asked())
    }

    pub fn position(&self, term: &str) -> Option<usize> {
        self.positions.get(&term_key(term)).copied()
    }

    fn add(&mut self, text: String, weight: f32, anchors: bool) {
        self.terms.push(Term { text, weight, anchors, is_part: false, emphasis: 1.0, in_headline: true });
    }

    fn add_line(&mut self, line: &str, analyzer: &mut Analyzer) {
        for run in runs(line) {
            match run {
                Run::Word(word) => self.add_word(analyzer.terms(word)),
                Run::Cjk(run) => self.add_cjk(run, analyzer),
            }
        }
    }

    /// Adds what stands below the headline. A term counts by the lines that hold it, each for less than the one before.
    fn add_body(&mut self, lines: &[String], analyzer: &mut Analyzer) {
        for term in self.terms.iter_mut().filter(|term| term.is_asked()) {
            term.emphasis = HEADLINE_LINES;
        }
        let mut mentioned = FxHashSet::default();
        for line in lines {
            let mut own = Query::default();
            own.add_line(line, analyzer);
            own.merge_repeats(f32::max);
            let telling = own.terms.into_iter().filter(|term| report::is_telling(&term.text));
            self.terms.extend(telling.map(|term| Term { in_headline: false, ..term }));
            for name in report::identifiers(line) {
                if self.mentions.len() < MAX_MENTIONS && mentioned.insert(name) {
                    self.mentions.push(name.to_owned());
                }
            }
        }
        self.merge_repeats(|lines, more| lines + more);
        self.terms.iter_mut().for_each(|term| term.emphasis = 3.0 * term.emphasis / (2.0 + term.emphasis));
    }

    /// Leaves each term once, at its highest weight.
    fn merge_repeats(&mut self, emphasis: impl Fn(f32, f32) -> f32) {
        self.terms.sort_by(|a, b| a.text.cmp(&b.text).then(b.weight.total_cmp(&a.weight)));
        self.terms.dedup_by(|repeat, kept| {
            repeat.text == kept.text && {
                kept.anchors |= repeat.anchors;
                kept.in_headline |= repeat.in_headline && repeat.weight >= kept.weight;
                kept.emphasis = emphasis(kept.emphasis, repeat.emphasis);
                true
            }
        });
    }

    /// `terms` are a word's parts and then, if there are several, the whole.
    fn add_word(&mut self, mut terms: Vec<String>) {
        let Some(whole) = terms.pop() else { return };
        for part in terms {
            let anchors = part.chars().count() > 2 && !is_stopword(&part);
            self.terms.push(Term { text: part, weight: 1.0, anchors, is_part: true, emphasis: 1.0, in_headline: true });
        }
        if !is_stopword(&whole) {
            self.add(whole, 1.0, true);
        }
    }

    /// For "delete the rate limit", also `remove` and `rateLimit`.
    fn add_rewordings(&mut self, text: &str) {
        let mut previous: Option<String> = None;
        for run in runs(text) {
            let word = if let Run::Word(word) = run { Some(word.to_lowercase()) } else { None };
            let word = word.filter(|word| !is_stopword(&stem(word)));
            if let Some(word) = &word {
                for other in glossary::synonyms(&stem(word)) {
                    self.add(stem(other).into(), ENGLISH_SYNONYM, true);
                }
                if let Some(previous) = previous {
                    self.add(stem(&(previous + word)).into(), JOINED, false);
                }
            }
            previous = word;
        }
    }

    fn add_cjk(&mut self, run: &str, analyzer: &mut Analyzer) {
        let mut content = run.to_owned();
        for word in CHINESE {
            content = content.replace(word, " ");
        }
        for piece in content.split_whitespace() {
            for term in analyzer.terms(piece) {
                let is_word = term.chars().count() == 2 || run.chars().count() == 1;
                self.add(term, if is_word { 1.0 } else { CHARACTER }, is_word);
            }
        }
        // A small word may be half of a real one, as 在 is of 存在.
        for pair in analyzer.terms(run).into_iter().filter(|term| term.chars().count() == 2 && !is_stopword(term)) {
            self.add(pair, STRADDLING_PAIR, run.chars().count() <= 4);
        }
        for word in glossary::related(run) {
            for term in analyzer.terms(word).into_iter().filter(|term| term.chars().count() > 1) {
                self.add(term, SYNONYM, true);
            }
        }
    }

    fn find_names(&mut self, text: &str) {
        let is_name_char = |c: char| c.is_alphanumeric() && !is_cjk(c) || "_$.:#\\".contains(c);
        let mut spans: Vec<&str> =
            text.split(|c| !is_name_char(c)).filter(|span| span.contains(char::is_alphabetic)).collect();
        if spans.len() == 2 && DECLARING_WORDS.split(' ').any(|word| word == spans[0]) {
            spans.remove(0);
        }
        self.is_name = spans.len() == 1 && !self.is_report && !text.contains(is_cjk);
        for span in spans {
            let mut parts = span.split(['.', ':', '#', '\\']).filter(|part| !part.is_empty()).rev();
            let (Some(name), container) = (parts.next(), parts.next()) else { continue };
            if (self.is_name || container.is_some() || word_parts(name).len() > 1) && self.names.len() < MAX_NAMES {
                self.names.push(Name { name: name.to_owned(), container: container.map(String::from) });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn anchors(text: &str) -> Vec<String> {
        Query::parse(text).terms.into_iter().filter(|term| term.anchors).map(|term| term.text).collect()
    }

    #[test]
    fn small_words_count_only_when_there_is_nothing_else() {
        assert_eq!(anchors("How are the refunds issued?"), ["issu", "refund"]);
        assert_eq!(anchors("is"), ["is"]);
        assert_eq!(anchors("zq_xv_blorf"), ["blorf", "zqxvblorf"]);
        assert_eq!(anchors("(*&^"), [""; 0]);
    }

    #[test]
    fn chinese_words_bring_their_english_ones() {
        let terms = anchors("怎么重试");
        assert!(terms.contains(&"重试".into()) && terms.contains(&"retri".into()) && !terms.contains(&"怎么".into()));
    }

    #[test]
    fn a_sentence_brings_synonyms_and_joined_words_and_a_name_does_not() {
        let query = Query::parse("Deleting the rate limits");
        assert!(query.has("remov") && query.has("ratelimit") && !query.has("deletingr"));
        assert_eq!(anchors("delete"), ["delet"]);
    }

    #[test]
    fn a_report_counts_a_term_by_its_lines_and_rewords_only_the_headline() {
        let query =
            Query::parse("Deleting a coupon hangs\r\n\r\nThe cart has 2 coupons.\r\nI stop it in `applyTax()`.");
        let term = |text| &query.terms[query.position(text).unwrap()];
        assert!(query.is_report && query.has("remov") && !query.has("kill") && !query.has("2"));
        assert!(term("coupon").emphasis > term("hang").emphasis && term("hang").emphasis > term("cart").emphasis);
        assert!(term("coupon").in_headline && !term("cart").in_headline);
        assert_eq!(query.mentions, ["applyTax"]);
    }

    #[test]
    fn names_are_told_from_words() {
        let query = Query::parse("class Shop::Cart");
        assert!(query.is_name);
        assert_eq!(query.names, [Name { name: "Cart".into(), container: Some("Shop".into()) }]);
        let query = Query::parse("where is issueRefund called");
        assert!(!query.is_name);
        assert_eq!(query.names, [Name { name: "issueRefund".into(), container: None }]);
    }
}

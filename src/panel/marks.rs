//! Which words of a snippet a query has matched.

use std::ops::Range;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Analyzer, Run, runs};

pub struct Marker {
    analyzer: Analyzer,
    terms: FxHashSet<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct MarkedLine {
    /// The line in pieces. Every second one is a match.
    pieces: Vec<String>,
    /// How many of the query's terms it holds.
    #[serde(skip)]
    pub terms: usize,
}

impl Marker {
    pub fn new(query: &str) -> Marker {
        let mut analyzer = Analyzer::default();
        let all = analyzer.terms(query);
        // One Chinese character, or "the", would mark half of any text.
        let telling: FxHashSet<String> =
            all.iter().filter(|term| term.chars().count() > 1 && !is_stopword(term)).cloned().collect();
        Marker { analyzer, terms: if telling.is_empty() { all.into_iter().collect() } else { telling } }
    }

    pub fn mark(&mut self, line: &str) -> MarkedLine {
        let (mut pieces, mut done, mut found) = (Vec::<String>::new(), 0, FxHashSet::default());
        for word in words(line) {
            let mut terms = self.analyzer.terms(&line[word.clone()]);
            // A pair of characters has each of them as a term too, and those are marked alone.
            let is_a_pair = line[word.clone()].chars().count() == 2 && terms.len() == 3;
            terms.retain(|term| self.terms.contains(term) && !(is_a_pair && term.chars().count() == 1));
            if terms.is_empty() {
                continue;
            }
            found.extend(terms);
            match pieces.last_mut().filter(|_| word.start <= done) {
                Some(last) => last.push_str(&line[done..word.end.max(done)]),
                None => pieces.extend([line[done..word.start].to_owned(), line[word.clone()].to_owned()]),
            }
            done = done.max(word.end);
        }
        pieces.push(line[done..].to_owned());
        MarkedLine { pieces, terms: found.len() }
    }
}

/// Where each word is. In Chinese, that is each character and each pair of them.
fn words(line: &str) -> Vec<Range<usize>> {
    let (mut words, mut end) = (Vec::new(), 0);
    for run in runs(line) {
        let (Run::Word(text) | Run::Cjk(text)) = run;
        let start = end + line[end..].find(text).unwrap_or_default();
        end = start + text.len();
        if matches!(run, Run::Word(_)) {
            words.push(start..end);
            continue;
        }
        let edges: Vec<usize> = text.char_indices().map(|(at, _)| start + at).chain([end]).collect();
        for (at, from) in edges.iter().enumerate() {
            words.extend(edges[at + 1..].iter().take(2).map(|to| *from..*to));
        }
    }
    words
}

#[cfg(test)]
#[test]
fn words_are_marked_as_the_index_reads_them() {
    for (query, line, marked) in [
        ("the refunds", "the issueRefund(order) // Refund", "the |issueRefund|(order) // |Refund|"),
        ("退款幂等", "退款接口必须带幂等键，退出", "|退款|接口必须带|幂等|键，退出"),
        ("退款接口", "见退款接口。", "见|退款接口|。"),
        ("税", "含税价", "含|税|价"),
        ("the", "in the end", "in |the| end"),
        ("zeppelin", "no match", "no match"),
    ] {
        assert_eq!(Marker::new(query).mark(line).pieces.join("|"), marked);
    }
}

//! Shares an answer between code and documents, so that neither crowds out the other.

use super::query::Query;
use super::rank::{RankedFile, Ranking};

/// Stems that ask for documentation.
const DOCUMENTATION: &[&str] =
    &["doc", "readm", "guid", "tutori", "faq", "quickstart", "changelog", "文档", "手册", "指南", "教程"];
/// How someone asks who wants to use the project, not to read it.
const USER_QUESTIONS: &[&str] = &[
    "how do i ",
    "how to ",
    "can i ",
    "should i ",
    "do i ",
    "do we ",
    "should we ",
    "how do you ",
    "what is ",
    "why ",
    "如何",
    "怎么",
    "怎样",
    "为什么",
    "能不能",
];

/// What a document counts for beside code that matches as well, by what the query is.
const WHEN_ASKED_FOR: f32 = 2.5;
const IN_A_USER_QUESTION: f32 = 1.1;
const USUALLY: f32 = 0.52;
const IN_A_REPORT: f32 = 0.4;
/// The group that comes second is sure of one in so many hits.
const ONE_IN: usize = 4;
/// Documents that only happen to match best are followed by the code after so many.
const LEAST_LEADING: usize = 2;

#[derive(Debug, PartialEq)]
pub struct Split {
    pub documents_lead: bool,
    /// How many hits the leading group may take, unless the other has too few for the rest.
    pub leading: usize,
}

pub fn split(ranking: &Ranking, limit: usize) -> Split {
    let kept_for_second = (limit + 1) / ONE_IN;
    let most = limit - kept_for_second;
    let asked_for = |files: &[RankedFile]| files.first().map_or(0.0, |file| file.found.is_asked_for);
    let (code_by_path, document_by_path) = (asked_for(&ranking.code), asked_for(&ranking.documents));
    if code_by_path > 0.0 || document_by_path > 0.0 {
        return Split { documents_lead: document_by_path > code_by_path, leading: most };
    }
    let best_code = ranking.code.iter().map(|file| file.rough).fold(0.0, f32::max);
    let worth = worth_of_documents(ranking.query);
    match ranking.documents.iter().filter(|document| document.rough * worth > best_code).count() {
        0 => Split { documents_lead: false, leading: most },
        better => Split { documents_lead: true, leading: better.max(LEAST_LEADING).min(most) },
    }
}

fn worth_of_documents(query: &Query) -> f32 {
    let headline = query.headline.to_lowercase();
    // The stem of "documentation" is also that of "document", which is a thing in many programs.
    let is_asked_for = headline.contains("documentation")
        || headline.contains("documented")
        || DOCUMENTATION.iter().any(|stem| query.headline_has(stem));
    match (is_asked_for && !query.is_name, query.is_report) {
        (true, false) => WHEN_ASKED_FOR,
        (true, true) => IN_A_USER_QUESTION,
        (false, true) => IN_A_REPORT,
        (false, false) if USER_QUESTIONS.iter().any(|words| headline.contains(words)) => IN_A_USER_QUESTION,
        (false, false) => USUALLY,
    }
}

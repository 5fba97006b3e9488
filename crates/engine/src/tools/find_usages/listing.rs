//! Usages as lines of text: by what they mean, then by file, then by enclosing symbol.

use std::collections::BTreeMap;

use throughline_base::text::count;
use throughline_index::usages::{Usage, UsageKind, Usages};

use crate::tools::is_unlimited;
use crate::tools::query_memory::citation;

/// How many files with mentions are named beside usages in code, unless there is no limit on the answer.
const MAX_MENTIONING_FILES: usize = 6;

/// How much of a file's usages is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Source,
    /// Line numbers under the names of the enclosing symbols.
    Places,
    Count,
}

use Detail::*;

/// For other code and for tests, from the most to the least.
pub const DETAILS: [(Detail, Detail); 5] =
    [(Source, Source), (Source, Places), (Source, Count), (Places, Count), (Count, Count)];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    /// An index into the meanings.
    Of(usize),
    /// Usages in code, where there is nothing to tell apart or nothing tells.
    Unresolved,
    /// Definitions that no use could be tied to.
    Alone,
    Mentions,
}

/// The usages of one file in one section.
struct Group<'a> {
    section: Section,
    path: String,
    usages: Vec<&'a Usage>,
}

pub struct Listing<'a> {
    usages: &'a Usages,
    groups: Vec<Group<'a>>,
    /// Where each meaning is defined.
    citations: Vec<String>,
}

impl<'a> Listing<'a> {
    pub fn of(usages: &'a Usages, cite: &impl Fn(&str) -> String) -> Listing<'a> {
        let mut is_used = vec![false; usages.meanings.len()];
        for (_, usage) in usages.in_code().filter(|(_, usage)| usage.kind != UsageKind::Definition) {
            usage.meaning.into_iter().for_each(|meaning| is_used[meaning] = true);
        }
        let section_of = |usage: &Usage| match usage.meaning.filter(|_| usages.meanings.len() > 1) {
            _ if usage.kind == UsageKind::Text => Section::Mentions,
            Some(meaning) if is_used[meaning] => Section::Of(meaning),
            Some(_) => Section::Alone,
            None => Section::Unresolved,
        };
        let mut groups = Vec::new();
        for file in &usages.files {
            let mut sections: BTreeMap<Section, Vec<&Usage>> = BTreeMap::new();
            file.usages.iter().for_each(|usage| sections.entry(section_of(usage)).or_default().push(usage));
            groups.extend(sections.into_iter().map(|(section, usages)| Group {
                section,
                path: cite(&file.path),
                usages,
            }));
        }
        groups.sort_by_key(|group| (group.section, !group.defines()));
        let citations =
            usages.meanings.iter().map(|it| citation(&cite(&it.path), it.symbol.line, it.symbol.end_line, None));
        Listing { usages, groups, citations: citations.collect() }
    }

    /// `None` if it takes more than `room` characters.
    pub fn whole(&self, details: (Detail, Detail), room: usize) -> Option<String> {
        let is_in_code = self.groups.iter().any(|group| group.section != Section::Mentions);
        let (code, mentions) = self.groups.split_at(self.groups.partition_point(|it| it.section != Section::Mentions));
        if !is_in_code || is_unlimited(room) {
            return self.text(self.groups.iter(), details, room);
        }
        let mut text = self.text(code.iter(), details, room)?;
        if !mentions.is_empty() {
            let place =
                |group: &Group| format!("{}:{}", group.path, numbers(&group.usages[..group.usages.len().min(3)]));
            let mut places: Vec<String> = mentions.iter().take(MAX_MENTIONING_FILES).map(place).collect();
            let named: usize = mentions.iter().take(places.len()).map(|group| group.usages.len().min(3)).sum();
            let more = mentions.iter().map(|group| group.usages.len()).sum::<usize>() - named;
            places.extend((more > 0).then(|| format!("and {more} more")));
            text += &format!("Mentions: {}\n", places.join(" "));
        }
        (text.chars().count() <= room).then_some(text)
    }

    /// As many files as fit, those that are not tests first, and how many usages that leaves out.
    pub fn beginning(&self, room: usize) -> (String, usize) {
        let is_in_code = self.groups.iter().any(|group| group.section != Section::Mentions);
        let mut order: Vec<usize> = (0..self.groups.len()).collect();
        order.retain(|at| !is_in_code || self.groups[*at].section != Section::Mentions);
        order.sort_by_key(|at| (self.groups[*at].is_test(), !self.groups[*at].defines()));
        let text_of = |kept: usize| {
            let mut chosen = order[..kept].to_vec();
            chosen.sort_unstable();
            self.text(chosen.into_iter().map(|at| &self.groups[at]), (Places, Count), room)
        };
        let kept = Vec::from_iter(1..=order.len()).partition_point(|kept| text_of(*kept).is_some());
        (text_of(kept).unwrap_or_default(), order[kept..].iter().map(|at| self.groups[*at].usages.len()).sum())
    }

    fn text<'g>(
        &self,
        groups: impl Iterator<Item = &'g Group<'g>>,
        details: (Detail, Detail),
        room: usize,
    ) -> Option<String> {
        let (mut text, mut length, mut section) = (String::new(), 0, None);
        for group in groups {
            let start = text.len();
            if section.replace(group.section) != Some(group.section) {
                text.extend(self.heading(group.section));
            }
            text += &self.group(group, if group.is_test() { details.1 } else { details.0 });
            length += text[start..].chars().count();
            if length > room {
                return None;
            }
        }
        Some(text)
    }

    fn heading(&self, section: Section) -> Option<String> {
        Some(match section {
            Section::Of(at) => {
                format!("# {} ({})\n", self.usages.meanings[at].symbol.qualified_name(), self.citations[at])
            }
            Section::Unresolved if self.usages.meanings.len() > 1 => {
                "# Unresolved: any of them, or a library's\n".into()
            }
            Section::Unresolved => return None,
            Section::Alone => "# Other definitions\n".into(),
            Section::Mentions => "# Mentions\n".into(),
        })
    }

    fn group(&self, group: &Group, detail: Detail) -> String {
        let path = format!("{}{}", group.path, if group.is_test() { " [test]" } else { "" });
        let label = |usage: &Usage| {
            let within = usage.within.as_deref().unwrap_or_default();
            let label = match usage.kind {
                UsageKind::Import => "import".to_owned(),
                UsageKind::Definition if within.is_empty() => "definition".to_owned(),
                UsageKind::Definition => format!("definition in {within}"),
                _ => within.to_owned(),
            };
            if usage.test && !group.is_test() { format!("{label} [test]") } else { label }
        };
        let runs = group.usages.chunk_by(|a, b| label(a) == label(b));
        let is_plain_import = |usage: &Usage| usage.kind == UsageKind::Import && !usage.source.contains(" as ");
        match detail {
            Count => format!("{path}: {}\n", count(group.usages.len(), "usage")),
            Source if !group.usages.iter().all(|usage| is_plain_import(usage)) => {
                let mut text = format!("{path}\n");
                for run in runs {
                    for (at, usage) in run.iter().enumerate() {
                        let label = if at == 0 { format!(" {}", label(usage)) } else { String::new() };
                        let source = if is_plain_import(usage) { String::new() } else { format!("| {}", usage.source) };
                        text += &format!(" {}{}{source}\n", self.lines_of(usage), label.trim_end());
                    }
                }
                text
            }
            Source | Places => {
                let places = runs.map(|run| format!("{} {}", label(run[0]), numbers(run)).trim_start().to_owned());
                format!("{path}: {}\n", places.collect::<Vec<_>>().join("; "))
            }
        }
    }

    /// A definition is given with its last line, so that it can be read alone.
    fn lines_of(&self, usage: &Usage) -> String {
        let symbol = usage.meaning.map(|at| &self.usages.meanings[at].symbol);
        match symbol.filter(|symbol| usage.kind == UsageKind::Definition && symbol.line == usage.line) {
            Some(symbol) if symbol.end_line > symbol.line => format!("{}-{}", symbol.line, symbol.end_line),
            _ => usage.line.to_string(),
        }
    }
}

impl Group<'_> {
    fn is_test(&self) -> bool {
        self.usages.iter().all(|usage| usage.test)
    }

    fn defines(&self) -> bool {
        self.usages.iter().any(|usage| usage.kind == UsageKind::Definition)
    }
}

fn numbers(usages: &[&Usage]) -> String {
    usages.iter().map(|usage| usage.line.to_string()).collect::<Vec<_>>().join(",")
}

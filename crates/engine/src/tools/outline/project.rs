//! The overview of a project.

use throughline_base::text::{clip, count};
use throughline_index::outline::{Overview, Tally};

use crate::app::project_facts::Facts;

const ROOM: usize = 2000;
/// How many inner folders, files in the root and symbols of a module are named, from the most to the fewest.
const BREADTHS: [(usize, usize, usize); 4] = [(12, 16, 4), (8, 10, 3), (5, 6, 2), (2, 4, 0)];

pub fn overview(overview: &Overview, facts: Option<&Facts>, cite: &impl Fn(&str) -> String) -> String {
    let pages = BREADTHS.map(|breadth| page(overview, facts, cite, breadth));
    let fitting = pages.iter().find(|page| page.chars().count() <= ROOM);
    fitting.unwrap_or(&pages[pages.len() - 1]).clone()
}

fn page(
    overview: &Overview,
    facts: Option<&Facts>,
    cite: &impl Fn(&str) -> String,
    (inner_folders, root_files, symbols): (usize, usize, usize),
) -> String {
    let mut lines = Vec::new();
    lines.extend(
        facts.map(|Facts { name, about, .. }| about.as_ref().map_or(name.clone(), |about| format!("{name}: {about}"))),
    );
    let languages: Vec<String> = overview.languages.iter().map(|it| format!("{} .{}", it.count, it.name)).collect();
    let languages = if languages.is_empty() { String::new() } else { format!(" ({})", languages.join(", ")) };
    lines.push(format!("Layout, {}{languages}:", count(overview.files, "file")));
    for Tally { name, count, parts } in &overview.layout {
        lines.push(format!(" {}/ {count}{}", cite(name), some_of(": ", parts, inner_folders)));
    }
    if overview.more_folders > 0 {
        lines.push(format!(" and {}", count(overview.more_folders, "more folder")));
    }
    if !overview.root_files.is_empty() {
        lines.push(some_of(" ", &overview.root_files, root_files));
    }
    if !overview.most_used.is_empty() {
        lines.push(format!("Most used, by importing files{}:", if overview.is_sampled { " in a sample" } else { "" }));
    }
    for Tally { name, count, parts } in &overview.most_used {
        let slash = if name.ends_with('/') { "/" } else { "" };
        let path = Some(cite(name.trim_end_matches('/'))).filter(|path| !path.is_empty()).unwrap_or(".".into());
        lines.push(format!(" {path}{slash} {count}{}", some_of(": ", &parts[..parts.len().min(symbols)], symbols)));
    }
    let commands = facts.map_or(&[][..], |facts| &facts.commands);
    for alike in commands.chunk_by(|a, b| a.purpose == b.purpose) {
        let by_source = alike.chunk_by(|a, b| a.source == b.source).map(|run| {
            let commands: Vec<String> = run.iter().map(|it| format!("`{}`", it.command)).collect();
            format!("{} ({})", commands.join(", "), run[0].source)
        });
        lines.push(format!("To {}: {}", alike[0].purpose, by_source.collect::<Vec<_>>().join(", ")));
    }
    lines.join("\n")
}

fn some_of(lead: &str, names: &[String], most: usize) -> String {
    if names.is_empty() {
        return String::new();
    }
    let shown: Vec<_> = names.iter().take(most).map(|name| clip(name, 120)).collect();
    format!("{lead}{}{}", shown.join(", "), if names.len() > most { ", …" } else { "" })
}

//! What a folder or a file holds.

use throughline_base::project::paths::file_name;
use throughline_base::text::{clip, count};
use throughline_index::outline::{Entry, FileOutline, Folder, PagedOutline};

use super::{fitting, range};
use crate::tools::is_unlimited;

/// Past these sizes, less is said about each file or symbol.
const FOLDER_ROOM: usize = 3000;
const FILE_ROOM: usize = 6000;

pub fn folder(folder: &Folder, cite: &impl Fn(&str) -> String, room: usize) -> String {
    let path = Some(cite(&folder.path)).filter(|path| !path.is_empty()).unwrap_or(".".into());
    let lines = |symbols: usize| {
        let mut lines = vec![format!("{path}/ ({})", count(folder.files.len(), "file"))];
        let inner = |path: &str| path[folder.path.len()..].trim_start_matches('/').to_owned();
        lines.extend(folder.folders.iter().map(|it| format!("{}/ {}", inner(&it.path), it.files)));
        for file in &folder.files {
            let mut main: Vec<_> = file.main.iter().take(symbols).map(|name| clip(name, 60)).collect();
            let more = (file.symbols as usize).saturating_sub(main.len());
            main.extend((more > 0 && !main.is_empty()).then(|| format!("+{more}").into()));
            let colon = if main.is_empty() { "" } else { ": " };
            lines.push(format!("{}{colon}{}", file_name(&file.path), main.join(", ")));
        }
        lines
    };
    let fits = |lines: &Vec<String>| lines.join("\n").chars().count() <= room.min(FOLDER_ROOM);
    let lines = ([8, 5, 3, 2].into_iter().map(lines).find(fits))
        .or(Some(lines(1)).filter(|lines| lines.join("\n").chars().count() <= room))
        .unwrap_or_else(|| lines(0));
    fitting(&lines, room, |kept| format!("[Cut: {} more. Use query_memory to find a file.]", lines.len() - kept))
}

pub fn file(file: &FileOutline, cite: &impl Fn(&str) -> String, room: usize) -> String {
    let head = format!("{} ({})", cite(&file.path), count(file.lines as usize, "line"));
    let listed = entries(
        &file.entries,
        if is_unlimited(room) { room } else { room.min(FILE_ROOM) },
        room.saturating_sub(head.len() + 1),
    );
    format!("{head}\n{listed}")
}

pub fn pages(PagedOutline { path, unit, pages }: &PagedOutline, cite: &impl Fn(&str) -> String, room: usize) -> String {
    let extent = count(pages.len(), &unit.to_string());
    let mut lines = vec![format!("{} (text in {extent}; query_memory with this path quotes it)", cite(path))];
    for page in pages.iter().filter(|page| !page.headings.is_empty()) {
        lines.push(format!("{unit} {} {}", page.number, page.headings.join(" › ")));
    }
    fitting(&lines, room, |kept| format!("[Cut: {} more.]", lines.len() - kept))
}

/// Signatures if they fit in `wished` characters, else names, and in the end only the outermost of those.
pub fn entries(entries: &[Entry], wished: usize, room: usize) -> String {
    let signature =
        |entry: &Entry| format!("{}{} {}", " ".repeat(entry.depth), range(entry.line, entry.end_line), entry.title);
    let signatures = entries.iter().map(signature).collect::<Vec<_>>().join("\n");
    if signatures.chars().count() <= wished.min(room) {
        return signatures;
    }
    let top = entries.iter().map(|entry| entry.depth).min().unwrap_or_default();
    let families: Vec<&[Entry]> = entries.chunk_by(|_, next| next.depth > top).collect();
    let lines = |with_members: bool| {
        let family = |family: &&[Entry]| {
            let members = family.iter().filter(|entry| entry.depth == top + 1);
            let members: Vec<String> =
                members.map(|it| format!("{} {}", it.name, range(it.line, it.end_line))).collect();
            let head = format!("{} {}", range(family[0].line, family[0].end_line), family[0].name);
            match members.len() {
                0 => head,
                _ if with_members => format!("{head}: {}", members.join(", ")),
                number => format!("{head} ({})", count(number, "member")),
            }
        };
        families.iter().map(family).collect::<Vec<_>>()
    };
    let with_members = lines(true).join("\n") + "\n[Names only. Give a symbol for more.]";
    if with_members.chars().count() <= room {
        return with_members;
    }
    fitting(&lines(false), room, |kept| {
        format!("[Cut: {} more from line {}. Give a symbol.]", families.len() - kept, families[kept][0].line)
    })
}

//! What a code span names: a command, a path or text for a source file.

use throughline_shell::{Dialect, is_assignment, listed, program_name, word_lists};

use super::tokens::tool_named;
use crate::trigger::GAP;

const MAX_COMMAND_BYTES: usize = 300;
/// Programs whose names are too common in code or prose to be taken for a command outside backticks.
const SHORT_PROGRAMS: &str = "make just go mix node cat find cd kill pkill killall chmod ssh black swift tail head";
/// What a line of source code begins with, where a command would have its program.
const KEYWORDS: &str = "import from as new export const let var except catch try type use async await return throw raise \
    def fn func function class interface enum struct impl pub public private static if else for while with assert \
    unsafe extends implements package namespace using yield global select insert drop alter";
const SCRIPT_FOLDERS: &str = ". script scripts bin hack tools";
const SCRIPT_EXTENSIONS: &str = "sh bash ps1 bat cmd nu";
const FILE_EXTENSIONS: &str = "md mdx txt json jsonc yaml yml toml lock ini cfg xml env js jsx mjs cjs ts tsx py go rs rb java \
    kt c h cpp cs php swift sh sql proto prisma graphql css scss html vue svelte mod sum gradle csproj tf ex dart lua zig";
const FOLDERS: &str = "dist build out target vendor node_modules generated gen public coverage migrations";

/// `text` as a command line, with `*` for its placeholders. After a verb of running, `is_run`, any plain word may be one.
pub fn command(text: &str, is_run: bool) -> Option<String> {
    if text.len() > MAX_COMMAND_BYTES {
        return None;
    }
    let line = without_placeholders(text, "*");
    let mut words = line.split_whitespace().skip_while(|word| is_assignment(word));
    let (first, has_more) = (words.next()?, words.next().is_some());
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./\\".contains(c);
    if first.starts_with('-') || first.ends_with('/') || !first.chars().all(is_plain) {
        return None;
    }
    let is_known = tool_named(first).is_some() || listed(SHORT_PROGRAMS, first);
    let (folder, extension) =
        (first.split_once(['/', '\\']), first.rsplit_once('.').map_or("", |(_, extension)| extension));
    let is_script = listed(SCRIPT_EXTENSIONS, extension)
        || folder.is_some_and(|(folder, name)| {
            listed(SCRIPT_FOLDERS, folder) && (is_run || has_more || !name.contains('.'))
        })
        || (folder.is_some() && is_run);
    let is_a_plain_word = |word: &str| {
        word.chars().all(|c| c.is_ascii_lowercase() || "-:*".contains(c)) && !listed("or and in is not as", word)
    };
    let is_a_program = first.starts_with(|c: char| c.is_ascii_lowercase())
        && !first.contains(|c: char| c.is_ascii_uppercase() || c == '.' || c == '/')
        && !listed(KEYWORDS, first)
        && !line.contains(['(', '{', ';'])
        && !line.contains(" = ")
        && !line.contains(" | None")
        && (is_run || line.contains(" -") || line.split(' ').all(is_a_plain_word));
    (is_known || is_script || (is_a_program && (has_more || is_run))).then_some(line)
}

/// The simple commands of a command line, each as it would be typed.
pub fn simple_commands(line: &str) -> Vec<String> {
    let quoted = |word: &String| if word.contains([' ', '|', '&', ';', '(']) { "*".into() } else { word.clone() };
    let piped_to_nothing = line.split(" | ").next().unwrap_or(line);
    let lists = word_lists(piped_to_nothing, if line.contains('\\') { Dialect::PowerShell } else { Dialect::Bash });
    let commands = lists.iter().filter(|words| words.len() == 1 || words[0] != "cd" || lists.len() == 1);
    commands.map(|words| words.iter().map(quoted).collect::<Vec<_>>().join(" ")).collect()
}

pub fn program_of(command: &str) -> String {
    program_name(command.split(' ').find(|word| !is_assignment(word)).unwrap_or_default())
}

/// `text` as patterns for a path. When `is_a_file` is known from the words around it, a bare name will do.
pub fn paths(text: &str, is_a_file: bool) -> Vec<String> {
    let is_bare_name = listed(FOLDERS, text) || text.ends_with("file") || text.chars().all(|c| c.is_ascii_uppercase());
    let is_path = text.contains(['/', '\\']) || text.starts_with('.') || text.contains('*') || is_file_name(text);
    if text.contains([' ', '(', '=', '"', ':'])
        || text.starts_with(['-', '@'])
        || !(is_path || is_bare_name || is_a_file)
    {
        return Vec::new();
    }
    let choices = text.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let spelled_out: Vec<String> = match choices {
        Some((head, (choices, tail))) if choices.contains(',') => {
            choices.split(',').map(|choice| format!("{head}{choice}{tail}")).collect()
        }
        // In "`.proto` files" it is an ending, though `.env` is a name.
        _ if text.starts_with('.')
            && !text.contains('/')
            && is_file_name(text)
            && text.len() <= 8
            && text != ".env" =>
        {
            vec![format!("*{text}")]
        }
        _ => vec![text.into()],
    };
    let pattern = |path: &String| {
        let path = without_placeholders(path, "*");
        let path = path.trim_start_matches("./").trim_end_matches("/**").trim_end_matches("/*");
        let is_too_broad = !path.contains(char::is_alphanumeric);
        // `when.writes` wants this before a pattern that means every folder.
        (!is_too_broad)
            .then(|| if path.contains('*') && !path.contains('/') { format!("**/{path}") } else { path.into() })
    };
    spelled_out.iter().filter_map(pattern).collect()
}

pub fn is_file_name(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, extension)| listed(FILE_EXTENSIONS, extension))
}

/// `text` as a pattern for `when.adds`. The arguments of `sleep(1)` or `Optional[str]` are only an example, unless one
/// of `remedies` differs from it in nothing else.
pub fn added_text(text: &str, remedies: &[&str]) -> Option<String> {
    let text =
        if text.starts_with('<') { text.trim_end_matches(['>', '/', ' ']).into() } else { text.replace("...", GAP) };
    let text = if text.ends_with(" *") { text } else { text.replace('*', GAP) };
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_.:!".contains(c)) && !name.is_empty();
    let head = text.find(['(', '[']).map(|at| &text[..=at]).filter(|head| is_name(&head[..head.len() - 1]));
    let is_general = |head: &&str| {
        text.len() == head.len() + 1
            || !text[head.len()..].contains(['\'', '"', '=', ',', '!']) && !remedies.iter().any(|it| it.contains(head))
    };
    let pattern = head.filter(is_general).unwrap_or(&text).trim_matches(|c| GAP.contains(c));
    (pattern.chars().filter(|c| c.is_alphanumeric()).count() >= 2).then(|| pattern.into())
}

/// `text` with `mark` for each `<name>`, `{name}` and `...`, and without what stands in `[brackets]` as optional.
fn without_placeholders(text: &str, mark: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(open) = rest.find(['<', '{', '[']) {
        let closer = match rest.as_bytes()[open] {
            b'<' => '>',
            b'{' => '}',
            _ => ']',
        };
        let Some(length) = rest[open..].find(closer) else { break };
        plain += &rest[..open];
        plain += if closer == ']' && plain.ends_with(' ') { "" } else { mark };
        rest = &rest[open + length + 1..];
    }
    let whole = plain + rest;
    let words = whole.split_whitespace().filter(|word| !listed("... …", word));
    words
        .map(|word| if word.ends_with("/...") { word.into() } else { word.replace("...", mark) })
        .collect::<Vec<_>>()
        .join(" ")
}

//! The words of a text that look like the name of a file or of a symbol.

use std::sync::LazyLock;

use regex::Regex;
use throughline_base::text::pattern;
use throughline_base::text::terms::fold;

/// Of each kind. A text that names more is about none of them.
const MAX_MENTIONS: usize = 16;

#[derive(Debug, Default, PartialEq)]
pub struct Mentions {
    pub files: Vec<String>,
    /// Written as only code is: `API_VERSION`, `parseCart`, `Cart.total`, `total()` or in backticks.
    pub symbols: Vec<String>,
    /// Capitalised words, which are symbols only if a file that the text names declares them.
    pub capitalised: Vec<String>,
}

impl Mentions {
    pub fn of(text: &str) -> Mentions {
        static RULES: LazyLock<[Regex; 5]> = LazyLock::new(|| {
            [
                // What a command or a link holds is something to use, and the text is not about its contents.
                r"(?s)```.*?```|`[^`\s]+\x20[^`=:]*`|[a-z]+://\S+",
                r"[\w@./\\-]*\w\.[A-Za-z][A-Za-z0-9]*",
                r"(?-u)[\w@./\\-]*(?:\w\.[A-Za-z][A-Za-z0-9]*|Makefile|Dockerfile)\b",
                r"(?-u)(`?)([A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*)([`(]?)",
                r"[a-z][A-Z]|[A-Za-z0-9][_.:#]+[A-Za-z]",
            ]
            .map(pattern)
        });
        let [commands, any_file, ascii_file, name, is_compound] = &*RULES;
        let mut mentions = Mentions::default();
        let text = commands.replace_all(text, " ");
        // Chinese prose runs straight into a name, and a name may be Chinese too.
        let folded = fold(&text);
        for file in any_file.find_iter(&text).chain(ascii_file.find_iter(&folded)) {
            add(&mut mentions.files, file.as_str().replace('\\', "/").trim_start_matches("./"));
        }
        for found in name.captures_iter(&folded) {
            let word = &found[2];
            let is_marked = &found[3] == "(" || (&found[1], &found[3]) == ("`", "`");
            let (before, after) = (&folded[..found.get_match().start()], &folded[found.get_match().end()..]);
            if before.ends_with(['/', '\\']) || after.starts_with(['/', '\\']) {
                continue;
            } else if is_marked || is_compound.is_match(word) {
                add(&mut mentions.symbols, word);
            } else if word.starts_with(char::is_uppercase) {
                add(&mut mentions.capitalised, word);
            }
        }
        mentions
    }
}

fn add(names: &mut Vec<String>, name: &str) {
    if names.len() < MAX_MENTIONS && name.len() > 2 && !names.iter().any(|known| known == name) {
        names.push(name.into());
    }
}

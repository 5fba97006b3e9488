//! Which tools to keep from an agent. Decided before its first request: a later change would spoil the prefix cache.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use throughline_base::bounded::Bounded;
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::project::paths;
use throughline_shell::listed;

use super::entry::ToolSchema;
use super::tokens::CHARS_PER_TOKEN;

/// Never hidden: the shell, file, search, todo and question tools, and the only ways to run code or leave plan mode.
const ESSENTIAL: &str = "bash pwsh ops_bash read write edit glob grep ops_glob ops_grep ops_inspect_local_file \
                         todo_write ask_user_question run_code exit_plan_mode";

/// Never hidden for their size: lesser file and search tools, and those that the others' answers refer to.
const NEEDED: &str = "str_replace_editor read_image read_many web_search job_output job_list job_kill report \
                      query_memory find_usages outline save_lesson select_task";

/// dsh-context-budget's default, for a config that names `lean` as that plugin required.
const NAMED_LEAN_BUDGET_TOKENS: usize = 25_000;
/// For the switch alone. Even the table of a headless dsh is over this, and every table is well within the other.
const BUDGET_TOKENS: usize = 10_000;

/// In a tool's name these say what it does, and the first other word says to what.
const VERBS: &str = "create get list update delete select archive send show interrupt";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    default_mode: Option<Mode>,
    by_path: Vec<PathMode>,
    strategy: Strategy,
    budget_tokens: Option<Bounded<1000, 200_000>>,
    protect: Vec<String>,
    modes: Modes,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Mode {
    Full,
    Lean,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PathMode {
    prefix: String,
    mode: Mode,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Strategy {
    Budget,
    Deny,
    Allow,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Modes {
    lean: Lists,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Lists {
    tools: Vec<String>,
    deny: Vec<String>,
    deny_prefixes: Vec<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            enabled: false,
            default_mode: None,
            by_path: Vec::new(),
            strategy: Strategy::Budget,
            budget_tokens: None,
            protect: vec!["skill".into()],
            modes: Modes::default(),
        }
    }
}

impl Settings {
    pub fn remarks(&self) -> Vec<String> {
        let essential = self.modes.lean.deny.iter().filter(|name| listed(ESSENTIAL, name));
        let mut remarks: Vec<String> = essential
            .map(|name| message!("toolset.modes.lean.deny: `{name}` is never hidden.", name).to_string())
            .collect();
        if self.enabled && self.default_mode == Some(Mode::Full) && !self.has_lean_path() {
            remarks.push(phrase("toolset.enabled has no effect while toolset.defaultMode is `full`.").into());
        }
        remarks
    }

    /// The key that keeps the whole table in `cwd`, even while trimming is switched on.
    pub fn overruled_in(&self, cwd: &Path) -> Option<&'static str> {
        match self.mode_in(cwd) {
            Mode::Lean => None,
            Mode::Full if self.by_path.is_empty() => Some("toolset.defaultMode"),
            Mode::Full => Some("toolset.byPath"),
        }
    }

    fn has_lean_path(&self) -> bool {
        self.by_path.iter().any(|entry| entry.mode == Mode::Lean)
    }

    fn mode_in(&self, cwd: &Path) -> Mode {
        let comparable = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
        // With the slash, so that the prefix `/work/app/` takes in that folder itself.
        let cwd = comparable(cwd) + "/";
        let by_path =
            self.by_path.iter().find(|entry| cwd.starts_with(&comparable(&paths::expand_home(&entry.prefix))));
        // A user who lists the folders to trim means only those.
        let unlisted = if self.has_lean_path() { Mode::Full } else { Mode::Lean };
        by_path.map(|entry| entry.mode).or(self.default_mode).unwrap_or(unlisted)
    }

    fn budget_chars(&self) -> usize {
        let names_lean = self.default_mode == Some(Mode::Lean) || self.has_lean_path();
        let default = if names_lean { NAMED_LEAN_BUDGET_TOKENS } else { BUDGET_TOKENS };
        (self.budget_tokens.map_or(default, |tokens| tokens.0) as f64 * CHARS_PER_TOKEN) as usize
    }
}

/// What the settings would hide, whether or not they are switched on.
pub fn to_hide<'a>(settings: &Settings, cwd: &Path, tools: &'a [ToolSchema]) -> Vec<&'a ToolSchema> {
    if settings.mode_in(cwd) == Mode::Full {
        return Vec::new();
    }
    let Lists { tools: allowed, deny, deny_prefixes } = &settings.modes.lean;
    let optional = tools.iter().filter(|tool| !listed(ESSENTIAL, &tool.name));
    if settings.strategy == Strategy::Allow {
        let allows_any = tools.iter().any(|tool| allowed.contains(&tool.name));
        return optional.filter(|tool| allows_any && !allowed.contains(&tool.name)).collect();
    }
    let (mut hidden, mut rest): (Vec<_>, Vec<_>) = optional.partition(|tool| {
        deny.contains(&tool.name) || deny_prefixes.iter().any(|start| !start.is_empty() && tool.name.starts_with(start))
    });
    if settings.strategy == Strategy::Budget {
        let mut size = tools.iter().map(ToolSchema::size).sum::<usize>();
        size -= hidden.iter().map(|tool| tool.size()).sum::<usize>();
        rest.retain(|tool| !listed(NEEDED, &tool.name) && !settings.protect.contains(&tool.name));
        let mut families = BTreeMap::<&str, Vec<&ToolSchema>>::new();
        rest.into_iter().for_each(|tool| families.entry(family(&tool.name)).or_default().push(tool));
        let size_of = |family: &[&ToolSchema]| family.iter().map(|tool| tool.size()).sum::<usize>();
        let mut families: Vec<_> = families.into_values().collect();
        families.sort_by_key(|family| Reverse(size_of(family)));
        for family in families {
            if size > settings.budget_chars() {
                size -= size_of(&family);
                hidden.extend(family);
            }
        }
    }
    hidden
}

/// What tools that only work together have in common: an MCP server, or the thing that they handle.
fn family(name: &str) -> &str {
    if let Some(of_server) = name.strip_prefix("mcp__") {
        return of_server.split("__").next().unwrap_or(name);
    }
    name.split('_').find(|word| !listed(VERBS, word)).unwrap_or(name).trim_end_matches('s')
}

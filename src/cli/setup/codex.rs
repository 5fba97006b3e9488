//! Codex, which runs a hook only once its settings hold a hash of that hook.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use throughline_base::project::paths;
use throughline_base::text::sha256_hex;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::client::{Client, SERVER};
use super::file::{self, SettingsFile};
use super::hooks::{self, Handler};
use super::launch::Launch;
use super::probe;
use super::report::Report;
use crate::cli::hook::snake_case;

const EVENTS: [&str; 6] = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop"];
/// Tells when the model gets to read a lesson. Without it that is taken from the transcript, if there is one.
const STEP_EVENT: &str = "PreModelRequest";
/// Hooks get every variable and a server only those listed, so without these the two would use different stores.
const FOLDER_VARIABLES: [&str; 4] = ["THROUGHLINE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "DSH_HOME"];
/// For git and the judge.
const OTHER_VARIABLES: &str = "XDG_CONFIG_HOME JEV_JUDGE_CONFIG JEV_SKILL_CONFIG SSL_CERT_FILE SSL_CERT_DIR \
    HTTPS_PROXY https_proxy ALL_PROXY all_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy";
const SERVER_TABLE: [&str; 2] = ["mcp_servers", SERVER];
const TRUST_TABLE: [&str; 2] = ["hooks", "state"];
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

pub struct Codex;

impl Client for Codex {
    fn is_found(&self) -> bool {
        folder().exists() || which::which("codex").is_ok()
    }

    fn files(&self) -> Vec<SettingsFile> {
        vec![
            SettingsFile::at(folder().join("config.toml"), "the MCP server"),
            SettingsFile::at(
                folder().join("hooks.json"),
                "the hooks, which --write or /hooks in Codex marks as trusted",
            )
            .in_strict_json(),
        ]
    }

    fn add(&self, files: &mut [SettingsFile], launch: &Launch) -> Result<()> {
        edit_toml(&mut files[0], |config| {
            let server = table_at(config, &SERVER_TABLE)?;
            let variables = words_of(server.get("env_vars"));
            // Codex starts a server in the project's folder.
            let args = launch.args(&["mcp", "--hooks", "--root", "."]);
            if server.get("command").and_then(Item::as_str) != Some("node") || words_of(server.get("args")) != args {
                server.insert("command", value("node"));
                server.insert("args", value(Array::from_iter(args)));
            }
            let list = server.entry("env_vars").or_insert(value(Array::new()));
            let list = list.as_array_mut().context("`env_vars` is no list")?;
            for name in FOLDER_VARIABLES.into_iter().chain(OTHER_VARIABLES.split(' ')) {
                if !variables.iter().any(|listed| listed == name) {
                    list.push(name);
                }
            }
            Ok(())
        })?;
        let handler = hooks::command(&launch.line(&["hook", "codex"]));
        let mut events = EVENTS.into_iter().chain([STEP_EVENT]);
        files[1].edit_json(|settings| events.try_for_each(|event| hooks::put(settings, event, handler.clone())))
    }

    /// Trusts our own hooks, and no others.
    fn activate(&self, files: &mut [SettingsFile]) -> Result<()> {
        let settings = files[1].json()?;
        edit_toml(&mut files[0], |config| {
            for handler in hooks::ours(&settings) {
                if !is_trusted(config, &handler) {
                    let state = table_at(config, &[TRUST_TABLE[0], TRUST_TABLE[1], &key_of(&handler)])?;
                    state.insert("trusted_hash", value(hash_of(&handler)));
                }
            }
            Ok(())
        })
    }

    fn remove(&self, files: &mut [SettingsFile], originals: &[SettingsFile]) -> Result<()> {
        let before = files[1].json()?;
        files[1].edit_json(|settings| hooks::remove(settings, &originals[1].json()?))?;
        let after = files[1].json()?;
        edit_toml(&mut files[0], |config| {
            if let Some(servers) = config.get_mut(SERVER_TABLE[0]).and_then(Item::as_table_like_mut) {
                servers.remove(SERVER);
            }
            if find(config, &TRUST_TABLE).is_none() {
                return Ok(());
            }
            // Trust is filed by position, so that of the user's later hooks has to move up with them.
            let states = table_at(config, &TRUST_TABLE)?;
            let mut new_keys = hooks::handlers(&after).iter().map(key_of).collect::<Vec<_>>().into_iter();
            for handler in hooks::handlers(&before) {
                let (old, new) =
                    (key_of(&handler), if hooks::is_ours(handler.settings) { None } else { new_keys.next() });
                if new.as_ref() != Some(&old)
                    && let (Some(state), Some(new)) = (states.remove(&old), new)
                {
                    states.insert(&new, state);
                }
            }
            Ok(())
        })
    }

    fn check(&self, files: &[SettingsFile], report: &mut Report) -> Result<()> {
        let (config, settings) = (parse_toml(&files[0])?, files[1].json()?);
        let Some(server) = find(&config, &SERVER_TABLE) else {
            report.lacks(format!("It is not set up: {} does not name our server", files[0].name()));
            return Ok(());
        };
        let program = server.get("command").and_then(Item::as_str);
        probe::server(&json!({"command": program, "args": words_of(server.get("args"))}), report);
        if is_off(server.get("enabled")) {
            report.problem(format!("The server is switched off in {}.", files[0].name()));
        }
        let listed = words_of(server.get("env_vars"));
        for name in FOLDER_VARIABLES {
            if std::env::var_os(name).is_some() && !listed.iter().any(|listed| listed == name) {
                report.lacks(format!("The server's env_vars lacks {name}, so it and the hooks use different folders"));
            }
        }

        let ours = hooks::ours(&settings);
        probe::hooks(ours.iter().map(|handler| &handler.settings["command"]), report);
        let missing = hooks::missing(&settings, EVENTS);
        if !missing.is_empty() {
            report.lacks(format!("{} has no hook of ours for {}", files[1].name(), missing.join(", ")));
        }
        let events_where = |test: &dyn Fn(&Handler) -> bool| {
            ours.iter().filter(|handler| test(handler)).map(|handler| handler.event).collect::<Vec<_>>().join(", ")
        };
        let untrusted = events_where(&|handler| !is_trusted(&config, handler));
        if !untrusted.is_empty() {
            report.lacks(format!("Codex skips untrusted hooks, and ours are not trusted for {untrusted}"));
        }
        let disabled = events_where(&|handler| is_off(state_of(&config, handler, "enabled")));
        if !disabled.is_empty() {
            report.problem(format!("Our hooks are switched off for {disabled}. Switch them on with /hooks in Codex."));
        }
        if is_off(find(&config, &["features", "hooks"])) {
            report.problem(format!("No hook runs, because {} sets features.hooks = false.", files[0].name()));
        }
        Ok(())
    }
}

/// As Codex spells it, since the path is a part of each hook's key. It resolves links only in the variable.
fn folder() -> PathBuf {
    file::named_by("CODEX_HOME").map_or_else(|| file::in_home(".codex"), |named| paths::resolved(&named))
}

fn key_of(Handler { event, place: (group, at), .. }: &Handler) -> String {
    format!("{}:{}:{group}:{at}", folder().join("hooks.json").display(), snake_case(event))
}

/// Codex hashes the hook with its defaults filled in, as JSON with sorted names.
fn hash_of(handler: &Handler) -> String {
    let mut settings = json!({"async": false, "timeout": DEFAULT_TIMEOUT_SECONDS});
    for (name, given) in handler.settings.as_object().into_iter().flatten() {
        settings[name] = given.clone();
    }
    let mut identity = json!({"event_name": snake_case(handler.event), "hooks": [settings]});
    if let Value::String(matcher) = handler.matcher {
        identity["matcher"] = matcher.as_str().into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", sha256_hex(identity.to_string(), 32))
}

fn state_of<'a>(config: &'a DocumentMut, handler: &Handler, name: &str) -> Option<&'a Item> {
    find(config, &TRUST_TABLE)?.get(key_of(handler))?.get(name)
}

fn is_trusted(config: &DocumentMut, handler: &Handler) -> bool {
    state_of(config, handler, "trusted_hash").and_then(Item::as_str) == Some(&hash_of(handler))
}

fn is_off(flag: Option<&Item>) -> bool {
    flag.and_then(Item::as_bool) == Some(false)
}

fn words_of(list: Option<&Item>) -> Vec<String> {
    list.and_then(Item::as_array).into_iter().flatten().filter_map(|word| word.as_str()).map(String::from).collect()
}

fn find<'a>(config: &'a DocumentMut, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(config.as_item(), |item, name| item.get(name))
}

/// The table at `path`. One that has to be made shows in the file only while it holds something.
fn table_at<'a>(config: &'a mut DocumentMut, path: &[&str]) -> Result<&'a mut dyn TableLike> {
    let mut table: &mut dyn TableLike = config.as_table_mut();
    for name in path {
        if !table.contains_key(name) {
            let mut new = Table::new();
            new.set_implicit(true);
            table.insert(name, Item::Table(new));
        }
        table =
            table.get_mut(name).and_then(Item::as_table_like_mut).with_context(|| format!("`{name}` is no table"))?;
    }
    Ok(table)
}

fn parse_toml(file: &SettingsFile) -> Result<DocumentMut> {
    file.text.parse().with_context(|| format!("{} cannot be parsed", file.name()))
}

fn edit_toml(file: &mut SettingsFile, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
    let mut config = parse_toml(file)?;
    let unchanged = config.to_string();
    change(&mut config).with_context(|| format!("{} cannot be parsed", file.name()))?;
    if config.to_string() != unchanged {
        file.text = config.to_string();
    }
    Ok(())
}

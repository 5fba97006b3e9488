//! Finds the agent's shell commands that would extend trust, which only a person may do.
//!
//! The command line acts as the user, whoever runs it. It does not guess who that is, so that people's scripts keep
//! working. The agent's command is caught on its way to the shell instead.

use serde_json::Value;
use throughline_base::text::terms::fold;
use throughline_memory::insight::library::{State, StoredInsight};
use throughline_memory::insight::model::Scope;
use throughline_memory::insight::rows::Trust;
use throughline_shell::call::{self, command_line};
use throughline_shell::paths::{UNKNOWN, base_name};
use throughline_shell::{Args, Command, programs};

use super::call::EngineCall;

const OPTIONS_WITH_VALUES: &str = "--root --session --profile --scope";
const COMMANDS: [&str; 4] = ["insight", "import", "project", "rules"];

impl EngineCall<'_> {
    /// Why the user has to approve this call of a tool, if they do.
    pub fn approval_needed(&self, tool: &str, arguments: &Value) -> Option<String> {
        let typed = command_line(arguments);
        if !COMMANDS.iter().any(|name| typed.contains(name)) {
            return None;
        }
        let cwd = &self.conversation.cwd;
        let commands = call::ParsedCall::read(tool, arguments, cwd, cwd).commands;
        let act = commands.iter().find_map(|command| self.trust_extended_by(our_words(command)?))?;
        Some(format!("This command would {act}. Only you can extend Throughline's trust."))
    }

    fn trust_extended_by(&self, words: &[String]) -> Option<&'static str> {
        let args = Args::parse(words, OPTIONS_WITH_VALUES);
        let has = |option: &str| args.options.iter().any(|(name, _)| *name == option);
        // An operand may be the value of an unquoted variable, which the shell will split into several words.
        let joined = fold(&args.operands.join(" ")).to_lowercase();
        let words: Vec<&str> = joined.split_whitespace().collect();
        let scopes = args.options.iter().filter(|(name, _)| *name == "scope").filter_map(|(_, scope)| *scope);
        let names_global = scopes.chain(words.get(2).copied()).any(|scope| scope.eq_ignore_ascii_case("global"));
        // The id is taken whole and in its own case, as the command takes it. A scope may stand before it.
        let mut typed = args.operands.iter().copied().skip(2);
        let id = typed.find(|word| word.to_lowercase().parse::<Scope>().is_err()).unwrap_or_default();
        let is_known = |test: fn(&StoredInsight) -> bool| !has("root") && self.insight_is(id, test);

        match words[..] {
            _ if has("help") || has("h") => None,
            ["import", _, ..] => Some("import memory as trusted"),
            ["project", "link", ..] => Some("give this folder another project's memory"),
            ["rules", "mute" | "correct", ..] | ["insight", "rules", "mute" | "correct", ..] => {
                Some("mute or change one of the repository's rules")
            }
            ["insight", "trust"] if has("ask") && !has("always") => None,
            ["insight", verb, ..] if verb == "trust" || verb.contains(UNKNOWN) => {
                Some("approve memory that no model may see yet")
            }
            ["insight", "save", ..] if names_global => Some("save an insight for every project"),
            ["insight", "promote", ..] if !is_known(|entry| is_local(entry) && entry.insight.scope == Scope::Task) => {
                Some("approve an insight for every project")
            }
            ["insight", "confirm" | "edit" | "revert" | "undo" | "restore", ..] if !is_known(is_local) => {
                Some("approve an insight that is a draft, is not trusted or reaches other projects")
            }
            ["insight", "demote" | "archive" | "delete" | "purge", ..] if !is_known(is_only_of_this_project) => {
                Some("take an insight away from other projects")
            }
            _ => None,
        }
    }

    /// False also when it cannot be told.
    fn insight_is(&self, id: &str, test: fn(&StoredInsight) -> bool) -> bool {
        let library = self.memory().and_then(|memory| memory.insights.with_ids([id]));
        library.is_ok_and(|library| library.find(id).is_some_and(test))
    }
}

/// The model's own tools may change such an insight too.
fn is_local(entry: &StoredInsight) -> bool {
    is_only_of_this_project(entry) && entry.trust != Trust::Waiting && entry.state() == State::Active
}

fn is_only_of_this_project(entry: &StoredInsight) -> bool {
    entry.insight.scope != Scope::Global
}

/// The arguments that `command` gives to our command line, however that is started.
fn our_words(command: &Command) -> Option<&[String]> {
    // `tl` is the usual alias, and a name that comes from a variable could be anything.
    let is_ours = |word: &str| word == "tl" || word.ends_with(UNKNOWN) || base_name(word).contains("throughline");
    if is_ours(&command.program) {
        let is_certain = !command.program.ends_with(UNKNOWN) || command.args.iter().any(|word| word == "insight");
        return is_certain.then_some(&command.args[..]);
    }
    let at = command.args.iter().position(|word| base_name(word).contains("throughline"))?;
    (command.wraps || !programs::effects(command).only_looks).then_some(&command.args[at + 1..])
}

//! The `throughline` command. Exit codes: 0, 1 for failure, 2 for usage.

mod args;
mod bench;
mod doctor;
mod gate;
mod hook;
mod indexing;
mod input;
mod judge;
mod mcp;
mod moving;
mod navigation;
mod printed;
mod repair;
mod sessions;
mod settings;
mod setup;
mod shrink;
mod skill;

use std::io::{IsTerminal, Write};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use args::{Args, Command};
use clap::Parser;
use printed::Printed;
use serde_json::{Value, json};
pub use setup::Package;
use throughline_base::cancel::Cancel;
use throughline_base::message::{ToMessage, Usage};
use throughline_base::project::home::Home;
use throughline_base::project::{paths, root};
use throughline_engine::app::App;
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::conversation::Conversation;
use throughline_engine::app::model::Answer;
use throughline_engine::app::recall::Question;
use throughline_engine::commands::{self, Reply, Words};
use throughline_engine::tools::{self, query_memory};
use throughline_index::paged;
use throughline_memory::task::rows::COMMAND_LINE;

pub fn run(args: Vec<String>, package: &Package) -> i32 {
    paged::reader::set_cli_script(package.script.clone());
    // To an agent, a hook's exit code 2 means "block".
    let is_hook = args.first().is_some_and(|command| command == "hook");
    let args = match Args::try_parse_from(["throughline".to_owned()].into_iter().chain(args)) {
        Ok(args) => args,
        Err(error) => {
            let _ = error.print();
            return if is_hook { 0 } else { error.exit_code() };
        }
    };
    if let Command::Shrink { command, exit_code } = &args.command {
        return shrink::run(command, *exit_code, args.json);
    }
    if let Command::ReadDocument { unit, max_pages } = args.command {
        return i32::from(paged::reader::serve(unit, max_pages).is_err());
    }
    let mut config = settings::config(args.profile.as_deref());
    config.index.one_shot = !matches!(args.command, Command::Mcp { .. });
    let app = Arc::new(App::new(config, &Home::from_env()).switched());
    let outcome = match args.command {
        Command::Hook { dialect, batches } => return hook::run(&app, dialect, batches),
        Command::Mcp { hooks } => serve(&app, &args, hooks),
        Command::Setup(ref options) => setup::run(options, package, &app.home, args.profile.as_deref()),
        _ => call_of(&app, &args).and_then(|call| execute(&call, &args)),
    };
    // A closed pipe is the reader's choice, and no failure of ours.
    let code = match outcome {
        Ok(Printed { reply, failed }) => {
            let text = if args.json && !reply.json.is_null() { reply.json.to_string() } else { reply.text };
            if !text.is_empty() {
                let text = if std::io::stdout().is_terminal() { without_controls(&text) } else { text };
                let _ = writeln!(std::io::stdout(), "{}", text.trim_end());
            }
            i32::from(failed)
        }
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "throughline: {error:#}");
            if error.is::<Usage>() { 2 } else { 1 }
        }
    };
    for notice in app.store.take_notices() {
        let _ = writeln!(std::io::stderr(), "throughline: {notice}");
    }
    app.close();
    code
}

/// A terminal would obey them, and a repository's text could then hide from the user who is asked to trust it.
fn without_controls(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}

fn serve(app: &Arc<App>, args: &Args, expects_hooks: bool) -> Result<Printed> {
    let root = args.root.as_ref().map(|_| call_of(app, args)).transpose()?.and_then(|call| call.named_root);
    mcp::run(
        app.clone(),
        root.as_deref().map(root::existing_folder).transpose()?,
        args.session.clone(),
        expects_hooks,
    )?;
    Ok(Reply { text: String::new(), json: Value::Null }.into())
}

fn call_of<'a>(app: &'a App, args: &Args) -> Result<EngineCall<'a>> {
    let here = std::env::current_dir().context("The current folder cannot be opened")?;
    let named_root = args.root.as_deref().map(|root| paths::absolute(root, &here)).transpose()?;
    let cwd = named_root.clone().unwrap_or(here);
    let mut conversation = Conversation::of_command_line(cwd, &app.policy);
    if let Some(id) = args.session.as_ref().filter(|id| *id != COMMAND_LINE) {
        conversation.id.clone_from(id);
    }
    let model_answer = Some(Answer::Error("the command line has no model route".into()));
    let read_only = std::env::var("DSH_PERMISSION_MODE").is_ok_and(|mode| mode == "read-only");
    Ok(EngineCall {
        named_root,
        read_only,
        patience: None,
        wants_json: args.json,
        model_answer,
        ..EngineCall::new(app, conversation, Cancel::default())
    })
}

fn execute(call: &EngineCall, args: &Args) -> Result<Printed> {
    Ok(match &args.command {
        Command::Index { reindex } => indexing::index(call, *reindex)?.into(),
        Command::Search { query, layer, limit, path, exclude } => {
            let text = query.join(" ");
            let mut found = call.recall(&Question {
                text: &text,
                layer: *layer,
                paths: path,
                excluded: exclude,
                limit: *limit as usize,
                ..Question::default()
            })?;
            found.items.truncate(*limit as usize);
            let hits: Vec<_> = found.items.iter().map(|item| item.record()).collect();
            let notes: Vec<_> = found.notes.iter().chain(&found.unsearched).collect();
            let json = json!({"hits": hits, "root": found.root, "partial": found.partial, "notes": notes});
            Reply { text: query_memory::render(call, &found, usize::MAX), json }.into()
        }
        Command::Usages { name, path } => navigation::usages(call, name, path.as_deref())?.into(),
        Command::Outline { target, path, symbol } => {
            navigation::outline(call, target.as_deref(), path.as_deref(), symbol.as_deref())?.into()
        }
        Command::Call { tool, arguments } => {
            let arguments = match arguments.as_deref() {
                Some("-") => Value::String(input::read("-".as_ref())?),
                given => given.map_or(Value::Null, Value::from),
            };
            let tool = tools::find(tool).map_err(|unknown| anyhow!(Usage(unknown.to_message())))?;
            let output = tool.call(call, arguments).map_err(anyhow::Error::msg)?;
            Printed { failed: output.failed, reply: Reply { json: json!(output), text: output.text } }
        }
        Command::Task(verb) => commands::run(call, "task", verb.words())?.into(),
        Command::Insight(verb) => commands::run(call, "insight", verb.words())?.into(),
        Command::Rules { arguments } => commands::run(call, "rules", Words::of_arguments(arguments))?.into(),
        Command::Import { dir } => moving::import(call, dir.as_deref())?.into(),
        Command::Export { dir } => moving::export(call, dir)?.into(),
        Command::Project(project) => moving::project(call, project)?.into(),
        Command::Gate(command) => gate::run(call, command)?,
        Command::Shrink { .. }
        | Command::ReadDocument { .. }
        | Command::Mcp { .. }
        | Command::Hook { .. }
        | Command::Setup(_) => {
            unreachable!("it needs no project, and has been run")
        }
        Command::Doctor(options) => doctor::run(call, options)?,
        Command::Judge(command) => judge::run(call, command)?,
        Command::InstallSkill(options) => skill::install(options)?.into(),
        Command::Bench { queries } => bench::run(call, queries.as_deref())?.into(),
    })
}

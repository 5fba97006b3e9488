//! The command line's grammar.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use throughline_engine::app::recall::Layer;
use throughline_engine::commands::{self, Words};
use throughline_engine::tools::query_memory::DEFAULT_LIMIT;

use super::hook::Dialect;

/// Cited recall of code and docs, tasks that resume, and lessons that arrive in time.
#[derive(Parser)]
#[command(name = "throughline", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// The project's folder [default: the checkout that holds the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The conversation to act as, for its task [default: one for each checkout; for mcp, a new one]
    #[arg(long, global = true, value_name = "ID")]
    pub session: Option<String>,
    /// Use the config of this dsh profile
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Bring the index up to date, and list what is skipped
    Index {
        /// Start from nothing
        #[arg(long)]
        reindex: bool,
    },
    /// Search code, documents, insights and tasks (put -- before a query that starts with a dash)
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        #[arg(long = "type", value_name = "TYPE", default_value = "all", ignore_case = true)]
        layer: Layer,
        #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT as u32, value_parser = clap::value_parser!(u32).range(1..=1000))]
        limit: u32,
        /// Search only this file, folder or glob; may be repeated
        #[arg(long, value_name = "PATH")]
        path: Vec<String>,
        /// Leave out this file, folder or glob; may be repeated
        #[arg(long, value_name = "PATH")]
        exclude: Vec<String>,
    },
    /// List every definition and use of a name
    Usages {
        /// A name, or Class.name
        name: String,
        /// Only in this file or folder
        #[arg(long)]
        path: Option<String>,
    },
    /// Show the project, a folder's or a file's symbols, or a symbol's source
    Outline {
        /// A folder, a file, FILE:LINE, or else a symbol [default: the project]
        #[arg(value_name = "PATH")]
        target: Option<String>,
        /// The same as PATH, and never taken for a symbol
        #[arg(long, conflicts_with = "target")]
        path: Option<String>,
        /// A name, Class.name, several with commas between them, or a document's heading
        #[arg(long, value_name = "NAME")]
        symbol: Option<String>,
    },
    /// Run a tool, and print what the model would get
    Call {
        tool: String,
        /// The arguments; - reads them from standard input
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
    },
    /// List, resume, edit and archive tasks
    #[command(after_help = commands::task::help().to_string())]
    Task(TaskVerb),
    /// List, edit, approve and delete insights
    #[command(after_help = commands::insight::help().to_string())]
    Insight(InsightVerb),
    /// Show the rules read from AGENTS.md and its kin, and mute or correct one
    #[command(after_help = commands::rules::help().to_string())]
    Rules {
        /// A verb and its arguments [default: list]
        #[arg(value_name = "VERB")]
        arguments: Vec<String>,
    },
    /// Read a store of dsh-project-memory, or an export [default: this project's old store]
    Import { dir: Option<PathBuf> },
    /// Write this project's memory and the global insights as JSON files
    Export { dir: PathBuf },
    /// List projects, or join this folder to one
    #[command(subcommand)]
    Project(Project),
    /// Try, check and audit triggers
    #[command(subcommand)]
    Gate(Gate),
    /// Print what the model would get for the output on standard input
    Shrink {
        /// The command line that printed it
        #[arg(long, value_name = "TEXT", default_value = "", allow_hyphen_values = true)]
        command: String,
        /// The status it exited with
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        exit_code: Option<i32>,
    },
    /// Serve the tools to an MCP client on standard input and output (the project is the client's root, or --root)
    Mcp {
        /// The client runs our hooks too, so the model is told about holds
        #[arg(long)]
        hooks: bool,
    },
    /// Answer the hook event of Claude Code, Codex or OpenCode on standard input
    Hook {
        /// [default: told from the event]
        #[arg(value_name = "AGENT", ignore_case = true)]
        dialect: Option<Dialect>,
        /// PostToolBatch is hooked too, so the calls that were made together with a held one can be held with it
        #[arg(long)]
        batches: bool,
    },
    /// Connect an agent with --write; without an option, only print the settings that it needs
    Setup(super::setup::Options),
    /// Check the store, the index, the config, the agents that are set up and dsh's conversations
    Doctor(super::doctor::Options),
    #[command(flatten)]
    Judge(super::judge::Command),
    /// Write a skill that tells an agent how to ask the judge from its shell
    InstallSkill(super::skill::Options),
    /// Measure speed and ranking on this project, with an index of its own
    Bench {
        /// JSON or JSON lines of {"query", "relevant": [paths]}
        #[arg(long, value_name = "FILE")]
        queries: Option<PathBuf>,
    },
    /// Started by the index, with a PDF or an Office file on standard input
    #[command(hide = true)]
    ReadDocument { unit: throughline_index::paged::Unit, max_pages: usize },
}

#[derive(clap::Args)]
pub struct TaskVerb {
    /// A verb and its arguments [default: list]
    #[arg(value_name = "VERB")]
    arguments: Vec<String>,
    /// With list: also what is archived
    #[arg(long)]
    all: bool,
    /// With list: the tasks, decisions and commits since then, such as 3d, yesterday or a date
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// With purge: the record of every task that has been idle for this long, such as 90d
    #[arg(long, value_name = "WHEN")]
    older_than: Option<String>,
}

impl TaskVerb {
    pub fn words(&self) -> Words<'_> {
        Words::of_arguments(&self.arguments)
            .with_flag("--all", self.all)
            .with_value("--since", self.since.as_deref())
            .with_value("--older-than", self.older_than.as_deref())
    }
}

#[derive(clap::Args)]
pub struct InsightVerb {
    /// A verb and its arguments [default: list]
    #[arg(value_name = "VERB")]
    arguments: Vec<String>,
    /// With list: also what is archived or a draft
    #[arg(long)]
    all: bool,
    /// The same as a scope after the verb
    #[arg(long, value_parser = ["task", "project", "global"], ignore_case = true)]
    scope: Option<String>,
    /// With trust: also approve whatever this repository brings later
    #[arg(long)]
    always: bool,
    /// With trust: undo --always
    #[arg(long)]
    ask: bool,
}

impl InsightVerb {
    pub fn words(&self) -> Words<'_> {
        Words::of_arguments(&self.arguments)
            .with_flag("--all", self.all)
            .with_flag("--always", self.always)
            .with_flag("--ask", self.ask)
            .with_value("--scope", self.scope.as_deref())
    }
}

#[derive(Subcommand)]
pub enum Project {
    /// List the projects that have been seen
    List,
    /// Make this folder a part of another project, with what it has saved so far
    Link {
        /// The other project's id or a path where it was seen
        project: String,
    },
}

#[derive(Subcommand)]
pub enum Gate {
    /// For each JSON line {"id", "name", "arguments"} on standard input, print what the call would do. Runs nothing
    Ops,
    /// Play scenarios against the project's rules and a pool of insights, and print what each is given
    Replay {
        /// A JSON array of save_lesson arguments, each with an id
        #[arg(long, value_name = "FILE")]
        pool: Option<PathBuf>,
        /// JSON lines of {"id", "human", "calls", "project_tags"}; - is standard input
        scenarios: PathBuf,
    },
    /// List the triggers that can never fire
    Check,
    /// Show what was injected in this project, and why
    Log {
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: usize,
    },
}

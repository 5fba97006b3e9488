//! `throughline install-skill`: tells an agent that has only a shell how to use the judge.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use throughline_base::project::paths;
use throughline_base::text::decode::read_text;
use throughline_engine::commands::Reply;

const SKILL: &str = include_str!("skill.md");
/// The name that it has always had, so that it replaces an earlier copy and does not stand beside it.
const FOLDER: &str = "jev-judge";

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, ignore_case = true, conflicts_with = "dir", required_unless_present_any = ["dir", "print"])]
    agent: Option<Agent>,
    /// A folder of skills
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Replace a file that differs
    #[arg(long)]
    force: bool,
    /// Print the skill, and write nothing
    #[arg(long)]
    print: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Agent {
    ClaudeCode,
    Codex,
    Opencode,
    Agents,
}

pub fn install(options: &Options) -> Result<Reply> {
    let of_agent = options.agent.map(|agent| {
        paths::expand_home(match agent {
            Agent::ClaudeCode => "~/.claude/skills",
            Agent::Codex => "~/.codex/skills",
            Agent::Opencode => "~/.config/opencode/skills",
            Agent::Agents => "~/.agents/skills",
        })
    });
    let Some(skills) = options.dir.clone().or(of_agent).filter(|_| !options.print) else {
        return Ok(Reply { text: SKILL.into(), json: json!({"skill": SKILL}) });
    };
    let file = skills.join(FOLDER).join("SKILL.md");
    ensure!(
        options.force || !file.exists() || read_text(&file).is_ok_and(|text| text.lines().eq(SKILL.lines())),
        "{} is there already, and differs. Add --force to replace it.",
        file.display()
    );
    fs::create_dir_all(skills.join(FOLDER))
        .and_then(|()| fs::write(&file, SKILL))
        .with_context(|| format!("{} cannot be written", file.display()))?;
    Ok(Reply { text: format!("Wrote {}.", file.display()), json: json!({"path": file}) })
}

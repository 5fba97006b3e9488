//! `throughline judge`, `ledger`, `verify` and `smoke`, and the judge's part of `doctor`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use throughline_base::message::{Message, Usage};
use throughline_base::text::one_line;
use throughline_engine::app::call::EngineCall;
use throughline_engine::commands::Reply;
use throughline_judge::provider::Record;
use throughline_judge::{Files, HOW_TO_SET_UP, Host, Judge, Mode, Point, ledger, points};

use super::input::read;
use super::printed::Printed;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Put questions to the judge. Exit code 1 means no answer, never "no"
    Judge(Questions),
    /// Show the judge's latest decisions, oldest first
    Ledger {
        /// How many; 0 for all [default: 20]
        #[arg(value_name = "N")]
        count: Option<usize>,
        #[arg(short = 'n', value_name = "N", conflicts_with = "count")]
        limit: Option<usize>,
        /// Another ledger
        #[arg(long, value_name = "FILE")]
        path: Option<PathBuf>,
        /// Only this decision point, such as tool.risk
        #[arg(long, value_name = "ID")]
        point: Option<String>,
    },
    /// Check the judge's provider record, without sending anything
    Verify {
        #[command(flatten)]
        files: FileOptions,
        /// Print nothing unless it fails
        #[arg(long)]
        quiet: bool,
    },
    /// Send the first judge one request, which its provider may bill
    Smoke {
        #[command(flatten)]
        files: FileOptions,
        /// Agree to the request
        #[arg(long, required = true)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub struct Questions {
    /// An object of {"type", "instructions", "criteria"} by id [default: standard input]
    #[arg(long, value_name = "JSON", conflicts_with = "question_file")]
    question: Option<String>,
    #[arg(long, value_name = "FILE")]
    question_file: Option<PathBuf>,
    /// What the questions are about
    #[arg(long, value_name = "JSON", conflicts_with = "state_file")]
    state: Option<String>,
    #[arg(long, value_name = "FILE")]
    state_file: Option<PathBuf>,
    #[arg(long, default_value = "active", ignore_case = true)]
    mode: Mode,
    #[command(flatten)]
    files: FileOptions,
}

#[derive(clap::Args)]
pub struct FileOptions {
    /// The judge's provider record
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The judge's settings
    #[arg(long, value_name = "FILE")]
    kernel: Option<PathBuf>,
}

impl FileOptions {
    fn files(&self) -> Files {
        let usual = Files::from_env();
        Files {
            record: self.config.clone().unwrap_or(usual.record),
            kernel: self.kernel.clone().unwrap_or(usual.kernel),
        }
    }

    fn open(&self, call: &EngineCall) -> Judge {
        let mut judge = Judge::open(&self.files(), &call.app.config.judge, Host::Other, &call.app.home);
        let missing = [&self.config, &self.kernel].into_iter().flatten().filter(|file| !file.exists());
        judge.problems.extend(missing.map(|file| format!("{} does not exist.", file.display())));
        judge
    }
}

pub(super) fn run(call: &EngineCall, command: &Command) -> Result<Printed> {
    match command {
        Command::Judge(questions) => ask(call, questions),
        Command::Ledger { count, limit, path, point } => {
            let file = path.clone().unwrap_or_else(|| call.judge().ledger_file());
            ensure!(path.is_none() || file.exists(), "{} does not exist.", file.display());
            let records = ledger::latest(&file, point.as_deref(), count.or(*limit).unwrap_or(ledger::USUAL_LIMIT))
                .with_context(|| format!("{} cannot be read", file.display()))?;
            let text = match records.is_empty() {
                true => format!("No such decisions are in {}.", file.display()),
                false => records.iter().map(ledger_line).collect::<Vec<_>>().join("\n"),
            };
            Ok(Reply { text, json: json!({"path": file, "records": records}) }.into())
        }
        Command::Verify { files, quiet } => {
            let file = files.files().record;
            let record =
                Record::read(&file)?.with_context(|| format!("There is no provider record at {}", file.display()))?;
            let json = record.judge.describe();
            let members = json.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            let lines: String = members.map(|(name, value)| format!("\n  {name}: {}", plain(value))).collect();
            let text = if *quiet { String::new() } else { format!("{} is valid.{lines}", file.display()) };
            Ok(Reply { text, json }.into())
        }
        Command::Smoke { files, .. } => {
            let judge = files.open(call);
            let first = judge.route(Point::CommandLine).first().copied().with_context(|| no_judge(&judge))?;
            let reply = judge.asker(&call.conversation.id, call.cancel.clone()).try_out(first);
            let answer = reply.answers.values().next().map(|answer| &answer.value);
            let text =
                answer.map(|yes| format!("{} answered {yes} to a plain yes in {} ms.", first.id(), reply.latency_ms));
            Ok(printed(&judge, &reply, text.unwrap_or_default()))
        }
    }
}

fn ask(call: &EngineCall, given: &Questions) -> Result<Printed> {
    let usage = |message: String| anyhow!(Usage(Message::Verbatim(message)));
    let stdin = Path::new("-");
    let file_of = |inline: &Option<String>, file: &Option<PathBuf>| match inline.as_deref() {
        Some("-") => Some(stdin.to_owned()),
        _ => file.clone(),
    };
    let question_file =
        file_of(&given.question, &given.question_file).or(given.question.is_none().then(|| stdin.into()));
    let state_file = file_of(&given.state, &given.state_file);
    if [&question_file, &state_file].iter().all(|file| file.as_deref() == Some(stdin)) {
        return Err(usage("The questions and the state cannot both come from standard input.".into()));
    }
    let json_of = |what: &str, file: Option<PathBuf>, inline: &Option<String>| {
        let text = file.map_or_else(|| Ok(inline.clone().unwrap_or("{}".into())), |file| read(&file))?;
        serde_json::from_str::<Value>(&text).map_err(|error| usage(format!("The {what} must be JSON: {error}.")))
    };
    let questions = match json_of("questions", question_file, &given.question)? {
        only if only["instructions"].is_string() => [("answer".to_owned(), only)].into_iter().collect(),
        Value::Object(by_id) => by_id,
        _ => return Err(usage("The questions must be a JSON object, by id.".into())),
    };
    let state = json_of("state", state_file, &given.state)?;

    let judge = given.files.open(call);
    let asker = judge.asker(&call.conversation.id, call.cancel.clone());
    let reply = asker
        .answer(Point::CommandLine, given.mode, state, &questions)
        .map_err(|error| usage(format!("{error:#}.")))?;
    let line = |id: &String| match reply.answers.get(id) {
        Some(answer) => format!("{id}: {}\n", answer.value),
        None => format!("{id}: no answer\n"),
    };
    Ok(printed(&judge, &reply, questions.keys().map(line).collect()))
}

fn printed(judge: &Judge, reply: &points::Reply, answers: String) -> Printed {
    let failed = reply.answers.is_empty();
    let text = match reply.reason.as_deref().filter(|_| failed) {
        Some("no-judge-configured") => no_judge(judge),
        Some(reason) => format!("No answer: {reason}"),
        None => answers,
    };
    Printed { failed, reply: Reply { text, json: json!(reply) } }
}

fn no_judge(judge: &Judge) -> String {
    match (judge.problems.is_empty(), judge.providers.is_empty()) {
        (true, true) => format!("No judge is set up. {HOW_TO_SET_UP}"),
        (true, false) => "No judge can be asked from here. One of the type `host` works only inside dsh.".into(),
        (false, _) => format!("No judge can be asked. {}", judge.problems.join(" ")),
    }
}

fn ledger_line(record: &Value) -> String {
    let time: String = plain(&record["ts"]).chars().take(19).collect();
    let part = |label: &str, name: &str| record.get(name).map(|value| format!("{label}{}", plain(value)));
    let tokens = record.get("usage").map(|used| format!("{}+{} tokens", used["inputTokens"], used["outputTokens"]));
    let parts = [
        Some(time),
        part("", "point"),
        part("", "mode"),
        part("", "outcome"),
        part("would be ", "judged").or(part("fallback: ", "reason")),
        Some(format!("{} ms", record["latencyMs"])),
        tokens,
        part("", "subject"),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

/// On one line, and with nothing that a terminal would obey.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| one_line(&text.replace(char::is_control, " ")))
}

/// Problems count only once the user has taken the judge up: the record may be there for another tool.
pub(super) fn diagnose(call: &EngineCall, options: &FileOptions) -> Printed {
    let (files, judge) = (options.files(), options.open(call));
    let is_wanted =
        judge.settings.enabled || options.config.is_some() || files.kernel.exists() || options.kernel.is_some();
    let problems = if is_wanted { &judge.problems[..] } else { &[] };
    let in_dsh = Judge::open(&files, &call.app.config.judge, Host::Dsh, &call.app.home);
    let modes_of = |judge: &Judge| Point::AUTOMATIC.map(|point| (point.to_string(), judge.mode(point).to_string()));
    let routes = judge.settings.routes.iter().filter_map(|(point, route)| Some((point, json!(route.as_ref()?))));
    let ledger_file = judge.ledger_file();
    let decisions = ledger::latest(&ledger_file, None, 0).map_or(0, |records| records.len());
    let json = json!({
        "enabled": judge.settings.enabled,
        "provider": {"path": files.record, "exists": files.record.exists()},
        "kernel": {"path": files.kernel, "exists": files.kernel.exists()},
        "judges": judge.providers.iter().map(|provider| provider.describe()).collect::<Value>(),
        "tiers": judge.settings.tiers,
        "routes": routes.collect::<Value>(),
        "modes": Value::from_iter(modes_of(&in_dsh)),
        "modesInHooks": Value::from_iter(modes_of(&judge)),
        "ledger": {"path": ledger_file, "count": decisions},
        "problems": problems,
    });

    let found = |file: &Path| format!("{}{}", file.display(), if file.exists() { "" } else { " (absent)" });
    let mut lines = vec![
        format!(
            "Judge: {}",
            if judge.settings.enabled {
                "enabled"
            } else {
                "off, until its config has `enabled: true` (--profile NAME includes a dsh profile's)"
            }
        ),
        format!("provider record: {}", found(&files.record)),
        format!("settings: {}", found(&files.kernel)),
    ];
    if is_wanted {
        let listed = |judge| modes_of(judge).map(|(point, mode)| format!("{point} {mode}")).join(", ");
        lines.extend(judge.providers.iter().map(|provider| format!("judge {}: {}", provider.name, provider.id())));
        lines.extend([
            format!("tiers: {}; routes: {}", json["tiers"], json["routes"]),
            format!("in dsh: {}", listed(&in_dsh)),
            format!("in hooks: {}", listed(&judge)),
            format!("ledger: {} ({})", ledger_file.display(), throughline_base::text::count(decisions, "decision")),
        ]);
        lines.extend(problems.iter().map(|problem| format!("problem: {problem}")));
    }
    Printed { failed: !problems.is_empty(), reply: Reply { text: lines.join("\n  "), json } }
}

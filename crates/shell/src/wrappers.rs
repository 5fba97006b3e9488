//! Programs that run other commands.

use std::sync::Arc;

use super::lexer::is_assignment;
use crate::args::Args;
use crate::command::{Command, Dialect};
use crate::paths::{UNKNOWN, base_name};
use crate::word_list::listed;

pub enum Runs {
    Words(Vec<String>),
    Text(String, Dialect),
}

/// Something a wrapper runs.
pub struct Inner {
    pub runs: Runs,
    /// Where, if not in the wrapper's own folder.
    pub dir: Option<String>,
    pub script: Option<Arc<str>>,
}

impl Inner {
    pub fn words(words: Vec<String>) -> Self {
        Inner { runs: Runs::Words(words), dir: None, script: None }
    }

    pub fn text(text: impl Into<String>, dialect: Dialect) -> Self {
        Inner { runs: Runs::Text(text.into(), dialect), dir: None, script: None }
    }

    pub fn within(self, dir: Option<&str>) -> Self {
        Inner { dir: dir.map(String::from), ..self }
    }
}

/// A program of the form `PROGRAM [SUBCOMMAND…] [OPERAND…] COMMAND…`, with options anywhere before the command.
/// Every list is written with spaces between its members.
struct Wrapper {
    programs: &'static str,
    /// One list for each word.
    subcommands: &'static [&'static str],
    /// Options that take a value.
    valued: &'static str,
    /// Operands before the command, such as a host.
    operands: usize,
    /// Words after which the command starts, however many operands came before.
    separators: &'static str,
    /// Options under which it does not run its operands.
    unless: &'static str,
    /// Options whose value is a command line.
    line: &'static str,
    /// Options whose value is the folder to run in.
    chdir: &'static str,
    /// The command's words are joined and given to a shell.
    joins: bool,
    /// The command runs on another machine or in a container.
    remote: bool,
}

const fn wrapper(programs: &'static str, subcommands: &'static [&'static str], valued: &'static str) -> Wrapper {
    Wrapper {
        programs,
        subcommands,
        valued,
        operands: 0,
        separators: "",
        unless: "",
        line: "",
        chdir: "",
        joins: false,
        remote: false,
    }
}

const fn remote(programs: &'static str, subcommands: &'static [&'static str], valued: &'static str) -> Wrapper {
    Wrapper { operands: 1, remote: true, ..wrapper(programs, subcommands, valued) }
}

const CONTAINER: &str = "-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network \
    --net --entrypoint --platform -l --label -h --hostname -m --memory --cpus --gpus --add-host --cap-add --device \
    --pull --restart --link --volumes-from --shm-size --tmpfs --ulimit --security-opt -f --file --project-name \
    --profile --project-directory --index --context -H --host --log-driver --log-opt --cap-drop --dns --expose \
    --group-add --ipc --pid --userns --runtime --cidfile --cpuset-cpus --memory-swap --stop-signal --stop-timeout \
    --sysctl --ip -a --health-cmd --network-alias";
const KUBECTL: &str = "-n --namespace -c --container --context --kubeconfig --cluster --image --env --restart";
const UV: &str = "--with --with-requirements --from -p --python --project --directory --package --extra --group \
    --env-file --index --spec";
const SUDO: &str = "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -r -t -T -U";
const SSH: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";
const NODE: &str = "-r --require --import --loader --env-file -C --conditions --tsconfig -P --project";

#[rustfmt::skip]
const WRAPPERS: &[Wrapper] = &[
    Wrapper { unless: "-l -v -e", chdir: "-D --chdir", ..wrapper("sudo doas gsudo pkexec", &[], SUDO) },
    Wrapper { line: "-S", chdir: "-C --chdir", ..wrapper("env cross-env", &[], "-u --unset -C --chdir -S") },
    Wrapper { unless: "-v -V", ..wrapper("command builtin", &[], "") },
    wrapper("exec nohup setsid unbuffer chronic caffeinate busybox winpty corepack shx source .", &[], "-a"),
    wrapper("proxychains proxychains4 torsocks valgrind fakeroot xcrun", &[], "-f --sdk"),
    wrapper("time", &[], "-f --format -o --output"),
    wrapper("nice ionice stdbuf", &[], "-n --adjustment -c -i -o -e"),
    wrapper("strace ltrace", &[], "-e -o -p -s -u"),
    wrapper("xvfb-run", &[], "-s --server-args -n -e -f"),
    wrapper("dotenv env-cmd", &[], "-e -f -v -c"),
    Wrapper {
        operands: 1,
        ..wrapper("timeout gtimeout taskset chrt chroot gosu su-exec", &[], "-s --signal -k --kill-after")
    },
    Wrapper { operands: 1, line: "-c --command", ..wrapper("flock", &[], "-w --timeout -E -c --command") },
    Wrapper {
        operands: usize::MAX, line: "-c --command",
        ..wrapper("su runuser script", &[], "-c --command -s --shell -g")
    },
    Wrapper { joins: true, ..wrapper("eval cross-env-shell invoke-expression iex", &[], "") },
    Wrapper { joins: true, ..wrapper("tmux", &["new new-session new-window split-window"], "-s -n -t -c") },
    wrapper("screen", &[], "-S -c"),
    Wrapper { joins: true, ..wrapper("watch", &[], "-n --interval") },
    Wrapper { line: "--run --command", operands: usize::MAX, ..wrapper("nix-shell", &[], "--run --command -I -A") },
    Wrapper {
        line: "-c --call",
        ..wrapper("npx pnpx bunx", &[], "-p --package -c --call -w --workspace --prefix --registry")
    },
    Wrapper { chdir: "--directory", ..wrapper("uv pipx", &["run"], UV) },
    wrapper("uv", &["tool", "run"], UV),
    wrapper("uvx", &[], UV),
    Wrapper {
        chdir: "-C --directory",
        ..wrapper("poetry pipenv pdm hatch rye pixi", &["run"], "-C --directory -e --environment")
    },
    Wrapper { chdir: "--cwd", ..wrapper("conda mamba micromamba", &["run"], "-n --name -p --prefix --cwd") },
    wrapper("bundle bundler rbenv pyenv asdf composer lerna", &["exec"], "--scope"),
    wrapper("doppler op infisical dotenvx railway devbox", &["run"], "-p --project -c --config --env-file --env -e -f -s"),
    Wrapper { operands: 1, ..wrapper("direnv aws-vault nvm", &["exec"], "") },
    Wrapper {
        operands: usize::MAX, separators: "--", line: "-c --command", chdir: "-C --cd",
        ..wrapper("mise", &["exec x"], "-c --command -C --cd -E --env -j --jobs")
    },
    Wrapper { operands: usize::MAX, separators: "-c --command", ..wrapper("nix", &["develop shell"], "") },
    wrapper("coverage", &["run"], "--source --rcfile --data-file --include --omit --context --concurrency"),
    wrapper("rtk", &["proxy err test summary"], ""),
    wrapper("rtk", &[], ""),
    Wrapper { operands: 1, ..wrapper("rustup", &["run"], "") },
    wrapper("sshpass", &[], "-p -f"),
    wrapper("dotnet", &["tool", "run"], ""),
    wrapper("perf", &["stat record"], "-e -o -r -F"),
    Wrapper { joins: true, ..wrapper("git", &["submodule", "foreach"], "-C") },
    Wrapper { line: "-x --exec", operands: usize::MAX, ..wrapper("git", &["rebase"], "-C -x --exec") },
    wrapper("git", &["bisect", "run"], "-C"),
    Wrapper { chdir: "--cd", unless: "-l --list --status", ..wrapper("wsl", &[], "-d --distribution -u --user --cd") },
    Wrapper { joins: true, ..remote("ssh", &[], SSH) },
    remote("docker podman nerdctl", &["exec run"], CONTAINER),
    remote("docker podman nerdctl", &["compose container", "exec run"], CONTAINER),
    remote("kubectl oc", &["exec run"], KUBECTL),
    Wrapper { joins: true, operands: 0, ..remote("heroku", &["run"], "-a --app -r --remote -s --size") },
    Wrapper { line: "-C -c --command", ..remote("fly flyctl vagrant", &["ssh"], "-C -c --command -a --app") },
    // An interpreter runs its script as a program, so `python manage.py migrate` is also `manage.py migrate`.
    Wrapper { unless: "-c", ..wrapper("python", &[], "-W -X -c") },
    Wrapper { unless: "-e --eval -p --print -c --check --test", ..wrapper("node tsx ts-node vite-node zx", &[], NODE) },
    Wrapper { unless: "-e -E -c -i -l -r", ..wrapper("ruby php perl rscript", &[], "-I -d") },
    wrapper("deno", &["run"], "-c --config"),
];

const SHELLS: &str = "bash sh zsh dash ksh ash fish";
/// Those that [`inner`] opens by rules of their own.
const IRREGULAR: &str =
    "pwsh powershell cmd start-process saps xargs parallel trap concurrently npm-run-all run-s run-p";

pub fn is_wrapper(program: &str) -> bool {
    listed(SHELLS, program) || listed(IRREGULAR, program) || WRAPPERS.iter().any(|it| listed(it.programs, program))
}

/// What `command` runs in its turn.
pub fn inner(command: &Command) -> Vec<Inner> {
    let words = &command.args[..];
    match &*command.program {
        program if listed(SHELLS, program) => Vec::from_iter(shell(command)),
        "pwsh" | "powershell" => Vec::from_iter(powershell(words)),
        "cmd" => {
            let start = words.iter().position(|word| listed("/c /k //c", &word.to_ascii_lowercase()));
            Vec::from_iter(start.map(|at| Inner::text(words[at + 1..].join(" "), Dialect::Cmd)))
        }
        "start-process" | "saps" => Vec::from_iter(start_process(words)),
        "xargs" | "parallel" => Vec::from_iter(xargs(words)),
        "find" => find(words, &["-exec", "-execdir", "-ok", "-okdir"]),
        "fd" | "fdfind" => find(words, &["-x", "--exec", "-X", "--exec-batch"]),
        "trap" if words.len() > 1 => vec![Inner::text(&words[0], Dialect::Bash)],
        "hyperfine" | "concurrently" => {
            let valued = "-w --warmup -r --runs -m -M -p --prepare -s --setup -c --cleanup -n --names --export-json \
                --export-markdown --export-csv";
            let args = Args::parse(words, valued);
            let lines = args.values("--prepare --setup --cleanup").chain(args.operands.iter().copied());
            lines.map(|line| Inner::text(line.replacen("npm:", "npm run ", 1), Dialect::Bash)).collect()
        }
        "npm-run-all" | "run-s" | "run-p" => {
            let scripts = Args::parse(words, "").operands;
            scripts.iter().map(|script| Inner::text(format!("npm run {script}"), Dialect::Bash)).collect()
        }
        program => {
            let mut candidates = WRAPPERS.iter().filter(|wrapper| listed(wrapper.programs, program));
            candidates.find_map(|wrapper| wrapper.open(command)).into_iter().chain(entry_point(command)).collect()
        }
    }
}

impl Wrapper {
    fn open(&self, command: &Command) -> Option<Inner> {
        let mut args = Args::default();
        let separator = command.args.iter().position(|word| listed(self.separators, word));
        let (own, separated) = command.args.split_at(separator.unwrap_or(command.args.len()));
        let mut rest = args.take_leading(own, self.valued);
        for choices in self.subcommands {
            let (_, after) = rest.split_first().filter(|(word, _)| listed(choices, word))?;
            rest = args.take_leading(after, self.valued);
        }
        for _ in 0..self.operands {
            let Some((_, after)) = rest.split_first() else { break };
            rest = args.take_leading(after, self.valued);
        }
        let rest = separated.get(1..).unwrap_or(rest);
        let rest = &rest[rest.iter().take_while(|word| is_assignment(word)).count()..];
        let inner = match (args.value(self.line), rest) {
            _ if args.has(self.unless) || args.has("--help --version --dry-run") => return None,
            (Some(line), _) => Inner::text(line, Dialect::Bash),
            (None, []) if self.joins => Inner::text(command.stdin.as_ref()?, Dialect::Bash),
            (None, []) => return None,
            (None, [only]) if only == "-" => return None,
            (None, [shell, ..]) if self.joins && command.stdin.is_some() && listed("bash sh sudo", shell) => {
                Inner::words(rest.to_vec())
            }
            (None, _) if self.joins => {
                Inner::text(rest.join(" "), if self.remote { Dialect::Bash } else { command.dialect })
            }
            (None, _) => Inner::words(rest.to_vec()),
        };
        Some(inner.within(if self.remote { Some(UNKNOWN) } else { args.value(self.chdir) }))
    }
}

/// An image is often named after the program it starts: `docker run hashicorp/terraform apply`.
fn entry_point(command: &Command) -> Option<Inner> {
    let (_, rest) =
        command.args.split_first().filter(|(verb, _)| *verb == "run" && listed("docker podman", &command.program))?;
    let mut words = Args::default().take_leading(rest, CONTAINER).to_vec();
    let image = words.first_mut().filter(|image| image.contains('/'))?;
    let name = if image.starts_with("pandoc/") { "pandoc" } else { base_name(image) };
    *image = name.split(':').next()?.to_owned();
    Some(Inner::words(words).within(Some(UNKNOWN)))
}

fn shell(command: &Command) -> Option<Inner> {
    let mut args = Args::default();
    let rest = args.take_leading(&command.args, "-o -O --rcfile --init-file");
    match rest.first() {
        _ if args.has("-n --help --version") => None,
        Some(line) if args.has("-c") => Some(Inner::text(line, Dialect::Bash)),
        Some(_) if !args.has("-s") => Some(Inner::words(rest.to_vec())),
        _ => Some(Inner::text(command.stdin.as_ref()?, Dialect::Bash)),
    }
}

fn powershell(mut words: &[String]) -> Option<Inner> {
    while let Some((option, rest)) = words.split_first().filter(|(word, _)| word.starts_with('-')) {
        words = match &*option.to_ascii_lowercase() {
            "-f" | "-file" => return Some(Inner::words(rest.to_vec())),
            "-e" | "-ec" | "-enc" | "-encodedcommand" => return None,
            "-executionpolicy" | "-ep" | "-ex" | "-windowstyle" | "-workingdirectory" | "-wd" => rest.get(1..)?,
            _ => rest,
        };
    }
    (!words.is_empty()).then(|| Inner::text(words.join(" "), Dialect::PowerShell))
}

fn start_process(words: &[String]) -> Option<Inner> {
    let own = "-filepath -argumentlist -args -wait -nonewwindow -passthru";
    let words: Vec<&str> = words.iter().map(String::as_str).filter(|word| !listed(own, &word.to_lowercase())).collect();
    let (program, args) = words.split_first()?;
    let args = args.iter().flat_map(|text| text.split_whitespace());
    Some(Inner::words([*program].into_iter().chain(args).map(String::from).collect()))
}

fn xargs(words: &[String]) -> Option<Inner> {
    let mut args = Args::default();
    let rest = args.take_leading(words, "-I -n -P -L -d -a -E -s -j --max-args --max-procs --delimiter --jobs");
    let placeholder = args.value("-I --replace").filter(|text| !text.is_empty()).unwrap_or("{}");
    let rest = rest.split(|word| word == ":::").next().filter(|rest| !rest.is_empty())?;
    let mut words: Vec<String> = rest.iter().map(|word| word.replace(placeholder, UNKNOWN)).collect();
    if words == rest {
        words.push(UNKNOWN.into());
    }
    Some(Inner::words(words))
}

fn find(words: &[String], actions: &[&str]) -> Vec<Inner> {
    let start = words.first().filter(|start| actions[0] == "-exec" && !start.starts_with('-') && start.len() < 256);
    let found = start.map_or(UNKNOWN.into(), |start| format!("{start}/{UNKNOWN}"));
    let commands = words.split(|word| word == ";" || word == "+").filter_map(|part| {
        let at = part.iter().position(|word| actions.contains(&word.as_str()))?;
        let fill = |word: &String| if word == "{}" { found.clone() } else { word.replace("{}", UNKNOWN) };
        Some(Inner::words(part[at + 1..].iter().map(fill).collect()))
    });
    commands.collect()
}

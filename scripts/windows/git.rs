//! The `git.exe` of the tests under Wine, which hands each command to this machine's own git.
//!
//! Wine starts a Linux program but can neither wait for it nor give it a pipe, so its results come back in files.

// Wine would otherwise start a console for every command.
#![windows_subsystem = "windows"]

use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io, process, thread};

const DETACHED_PROCESS: u32 = 8;
const SCRIPT: &str = r#"to=$1 HOME=$2 PATH=$3; shift 3; export HOME PATH
git "$@" <"$to/in" >"$to/out" 2>"$to/err"; echo $? >"$to/status"; mv "$to/status" "$to/done""#;

/// Wine shows the whole file system as drive Z.
fn for_linux(word: &str) -> String {
    match word.strip_prefix("Z:") {
        Some(path) => path.replace('\\', "/"),
        None => word.replace("file:///Z:", "file://"),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let results = env::current_exe()?.with_file_name(format!("git-{}", process::id()));
    // Left by a process of the same id that was killed.
    let _ = fs::remove_dir_all(&results);
    fs::create_dir(&results)?;
    let mut input = fs::File::create(results.join("in"))?;
    // Other commands may be given an input that nobody closes.
    if env::args().any(|word| word == "--batch" || word == "--stdin") {
        io::copy(&mut io::stdin(), &mut input)?;
    }
    drop(input);
    let settings = [results.display().to_string(), env::var("USERPROFILE")?, env!("PATH").into()];
    Command::new(r"Z:\bin\sh")
        .args(["-c", SCRIPT, "sh"])
        .args(settings.into_iter().chain(env::args().skip(1)).map(|word| for_linux(&word)))
        .creation_flags(DETACHED_PROCESS)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    while !results.join("done").exists() {
        thread::sleep(Duration::from_millis(10));
    }
    io::Write::write_all(&mut io::stdout(), &fs::read(results.join("out"))?)?;
    io::Write::write_all(&mut io::stderr(), &fs::read(results.join("err"))?)?;
    let status = fs::read_to_string(results.join("done"))?.trim().parse()?;
    fs::remove_dir_all(results)?;
    process::exit(status)
}

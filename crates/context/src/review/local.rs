//! Runs the review's commands in this process, where there is no host shell.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use throughline_base::cancel::Cancel;
use throughline_base::project::git;

use super::run::Run;
use super::settings::Settings;
use super::{ENVIRONMENT, Next, Review, next};

pub fn review(folder: &Path, base: Option<&str>, settings: &Settings, cancel: &Cancel) -> Result<Review> {
    ensure!(folder.is_dir(), "{} is not a folder.", folder.display());
    let mut runs = Vec::new();
    loop {
        match next(settings, base, &runs)? {
            Next::Done(review) => return Ok(review),
            Next::Run(arguments) => runs.push(
                run(folder, &arguments, settings, cancel)
                    .unwrap_or_else(|error| Run { error: Some(error.to_string()), ..Run::default() }),
            ),
        }
    }
}

fn run(folder: &Path, arguments: &str, settings: &Settings, cancel: &Cancel) -> io::Result<Run> {
    // Files, because a pipe would stay open for as long as any child of git outlived it.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut git = git::command(folder);
    git.args(arguments.split(' ')).envs(ENVIRONMENT).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = git.spawn()?;
    let deadline = Instant::now() + Duration::from_millis(settings.timeout_ms.0 as u64);
    let limit = settings.output_bytes.0 as u64;
    let mut run = Run::default();
    loop {
        let ended = child.try_wait()?;
        run.truncated = stdout.metadata()?.len() > limit;
        if let Some(status) = ended {
            run.exit_code = status.code().map(i64::from);
            break;
        }
        (run.aborted, run.timed_out) = (cancel.is_cancelled(), Instant::now() > deadline);
        if run.truncated || run.aborted || run.timed_out {
            child.kill()?;
            child.wait()?;
            break;
        }
        thread::sleep(Duration::from_millis(2));
    }
    for (mut file, text) in [(stdout, &mut run.stdout), (stderr, &mut run.stderr)] {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(limit).read_to_end(&mut bytes)?;
        *text = String::from_utf8_lossy(&bytes).into_owned();
    }
    Ok(run)
}

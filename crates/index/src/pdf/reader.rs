//! Reads a whole PDF in a process of its own.
//!
//! The parser recurses and allocates without bound, and a stack overflow cannot be caught. A page that the reader got
//! through is safe to read again in the host, for a hit.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::child;
use throughline_base::panics::contain;

use super::Pdf;

/// Less than a request has, so that a page which fits here fits there.
const STACK_BYTES: usize = 16 << 20;
const SECONDS_A_PAGE: u64 = 20;

static CLI_SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// Names the file with which Node starts our command line. Without it, PDFs are read in this process.
pub fn set_cli_script(script: PathBuf) {
    let _ = CLI_SCRIPT.set(script);
}

#[derive(Serialize, Deserialize)]
enum Event {
    Started,
    Opened { pages: usize },
    Page(Option<String>),
    Failed(String),
}

pub struct Pages {
    /// From page 1 on; `None` for one that cannot be read.
    pub texts: Vec<Option<String>>,
    /// What was left out.
    pub cut: Option<String>,
}

pub fn read(bytes: Vec<u8>, max_pages: usize) -> Result<Pages> {
    let events = ask_reader(&bytes, max_pages).unwrap_or_else(|| {
        let mut events = Vec::new();
        report(bytes, max_pages, |event| events.push(event));
        events
    });
    let (mut total, mut texts) = (None, Vec::new());
    let mut stop = "the PDF is damaged, or needs too much memory to read".to_owned();
    for event in events {
        match event {
            Event::Started => {}
            Event::Opened { pages } => total = Some(pages),
            Event::Page(text) => texts.push(text),
            Event::Failed(reason) => stop = reason,
        }
    }
    let has_text = texts.iter().flatten().any(|text| !text.trim().is_empty());
    let unreadable = texts.iter().filter(|text| text.is_none()).count();
    let cut = match total {
        Some(total) if total == texts.len() => {
            ensure!(has_text, "the PDF has no text that can be read; it may be scanned or damaged");
            (unreadable > 0).then(|| format!("{unreadable} of {total} pages could not be read"))
        }
        Some(total) if has_text => Some(format!("from page {} of {total} on: {stop}", texts.len() + 1)),
        _ => bail!(stop),
    };
    Ok(Pages { texts, cut })
}

fn report(bytes: Vec<u8>, max_pages: usize, mut tell: impl FnMut(Event)) {
    let outcome = contain(|| {
        let pdf = Pdf::open(bytes)?;
        let pages = pdf.pages()?;
        ensure!(pages <= max_pages, "{pages} pages, more than the limit of {max_pages} (maxPdfPages)");
        tell(Event::Opened { pages });
        (1..=pages as u32).for_each(|page| tell(Event::Page(contain(|| pdf.text(page)).ok())));
        Ok(())
    });
    if let Err(error) = outcome {
        tell(Event::Failed(format!("{error:#}")));
    }
}

/// `None` if no reader could be started.
fn ask_reader(bytes: &[u8], max_pages: usize) -> Option<Vec<Event>> {
    let mut reader = reader_command(max_pages)?.spawn().ok()?;
    // If it has ended already, its output says how far it came.
    let _ = reader.stdin.take()?.write_all(bytes);
    let output = reader.wait_with_output().ok()?.stdout;
    let events: Vec<Event> = serde_json::Deserializer::from_slice(&output).into_iter().map_while(Result::ok).collect();
    (!events.is_empty()).then_some(events)
}

fn reader_command(max_pages: usize) -> Option<Command> {
    // An application that only embeds Node would start a second copy of itself.
    let node = env::current_exe().ok()?;
    node.file_name()?.to_str().filter(|name| name.to_lowercase().starts_with("node"))?;
    let mut command = child::windowless(node);
    command.arg(CLI_SCRIPT.get()?).args(["read-pdf", &max_pages.to_string()]).env_remove("NODE_OPTIONS");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    Some(command)
}

/// The reader's side. It keeps to its limits by itself, so that it also ends when the host has been killed.
pub fn serve(max_pages: usize) -> Result<()> {
    limit_resources();
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let print = |event: &Event| writeln!(io::stdout(), "{}", serde_json::json!(event));
    print(&Event::Started)?;
    let (sender, events) = mpsc::channel();
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || report(bytes, max_pages, |event| drop(sender.send(event))))?;
    loop {
        match events.recv_timeout(Duration::from_secs(SECONDS_A_PAGE)) {
            Ok(event) => print(&event)?,
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                return Ok(print(&Event::Failed(format!("a page takes more than {SECONDS_A_PAGE} s to read")))?);
            }
        }
    }
}

/// Caps the memory, and keeps a crash from leaving a core file in the user's project.
fn limit_resources() {
    #[cfg(target_os = "linux")]
    for (resource, bytes) in [(libc::RLIMIT_DATA, 1 << 30), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: the call only reads the value that it is given.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes }) };
    }
}

//! Reads a whole PDF or Office file in a process of its own.
//!
//! The parsers recurse and allocate without bound, and a stack overflow cannot be caught. What the reader got through is
//! safe to read again in the host, for a hit.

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

use super::{Page, Pages, Pdf, Unit, office};

/// Less than a request has, so that a page which fits here fits there.
const STACK_BYTES: usize = 16 << 20;
const SECONDS_A_PAGE: u64 = 20;

static CLI_SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// Names the file with which Node starts our command line. Without it, documents are read in this process.
pub fn set_cli_script(script: PathBuf) {
    let _ = CLI_SCRIPT.set(script);
}

#[derive(Serialize, Deserialize)]
enum Event {
    Started,
    Opened { pages: usize, lost: Option<String> },
    Page(Option<Page>),
    Failed(String),
}

pub fn read(unit: Unit, bytes: Vec<u8>, max_pages: usize) -> Result<Pages> {
    match ask_reader(unit, &bytes, max_pages) {
        Some(events) => collect(unit, events),
        None => read_here(unit, bytes, max_pages),
    }
}

pub(super) fn read_here(unit: Unit, bytes: Vec<u8>, max_pages: usize) -> Result<Pages> {
    let mut events = Vec::new();
    report(unit, bytes, max_pages, |event| events.push(event));
    collect(unit, events)
}

fn collect(unit: Unit, events: Vec<Event>) -> Result<Pages> {
    let file = if unit == Unit::Page { "the PDF" } else { "the Office file" };
    let (mut total, mut pages, mut cut) = (None, Vec::new(), None);
    let mut stop = format!("{file} is damaged, or needs too much memory to read");
    for event in events {
        match event {
            Event::Started => {}
            Event::Opened { pages, lost } => (total, cut) = (Some(pages), lost),
            Event::Page(page) => pages.push(page),
            Event::Failed(reason) => stop = reason,
        }
    }
    let has_text = pages.iter().flatten().any(|page| !page.text.trim().is_empty());
    let unreadable = pages.iter().filter(|page| page.is_none()).count();
    match total {
        Some(total) if total == pages.len() => {
            // An empty Office file is only empty.
            ensure!(
                has_text || unit != Unit::Page,
                "the PDF has no text that can be read; it may be scanned or damaged"
            );
            if unreadable > 0 {
                cut = Some(format!("{unreadable} of {total} {unit}s could not be read"));
            }
        }
        Some(total) if has_text => cut = Some(format!("from {unit} {} of {total} on: {stop}", pages.len() + 1)),
        _ => bail!(stop),
    }
    Ok(Pages { pages, cut })
}

fn report(unit: Unit, bytes: Vec<u8>, max_pages: usize, mut tell: impl FnMut(Event)) {
    let check = |pages: usize| {
        // A section may be a single line, so their number says little.
        let fits = pages <= max_pages || unit == Unit::Section;
        ensure!(fits, "{pages} {unit}s, more than the limit of {max_pages} (maxPdfPages)");
        Ok(pages)
    };
    let outcome = contain(|| {
        if unit == Unit::Page {
            let pdf = Pdf::open(bytes)?;
            let pages = check(pdf.pages()?)?;
            tell(Event::Opened { pages, lost: None });
            for number in 1..=pages as u32 {
                tell(Event::Page(contain(|| pdf.text(number)).ok().map(|text| Page { text, ..Page::default() })));
            }
        } else {
            let (pages, lost) = office::read(unit, bytes)?;
            tell(Event::Opened { pages: check(pages.len())?, lost });
            pages.into_iter().for_each(|page| tell(Event::Page(Some(page))));
        }
        Ok(())
    });
    if let Err(error) = outcome {
        tell(Event::Failed(format!("{error:#}")));
    }
}

/// `None` if no reader could be started.
fn ask_reader(unit: Unit, bytes: &[u8], max_pages: usize) -> Option<Vec<Event>> {
    let mut reader = reader_command(unit, max_pages)?.spawn().ok()?;
    // If it has ended already, its output says how far it came.
    let _ = reader.stdin.take()?.write_all(bytes);
    let output = reader.wait_with_output().ok()?.stdout;
    let events: Vec<Event> = serde_json::Deserializer::from_slice(&output).into_iter().map_while(Result::ok).collect();
    (!events.is_empty()).then_some(events)
}

fn reader_command(unit: Unit, max_pages: usize) -> Option<Command> {
    // An application that only embeds Node would start a second copy of itself.
    let node = env::current_exe().ok()?;
    node.file_name()?.to_str().filter(|name| name.to_lowercase().starts_with("node"))?;
    let mut command = child::windowless(node);
    command
        .arg(CLI_SCRIPT.get()?)
        .args(["read-document", &unit.to_string(), &max_pages.to_string()])
        .env_remove("NODE_OPTIONS");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    Some(command)
}

/// The reader's side. It keeps to its limits by itself, so that it also ends when the host has been killed.
pub fn serve(unit: Unit, max_pages: usize) -> Result<()> {
    limit_resources();
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let print = |event: &Event| writeln!(io::stdout(), "{}", serde_json::json!(event));
    print(&Event::Started)?;
    let (sender, events) = mpsc::channel();
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || report(unit, bytes, max_pages, |event| drop(sender.send(event))))?;
    loop {
        match events.recv_timeout(Duration::from_secs(SECONDS_A_PAGE)) {
            Ok(event) => print(&event)?,
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                let what = if unit == Unit::Page { "a page" } else { "it" };
                return Ok(print(&Event::Failed(format!("{what} takes more than {SECONDS_A_PAGE} s to read")))?);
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

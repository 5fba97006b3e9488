//! Which frames of a stack trace say where the fault is.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use throughline_base::text::pattern;

use super::lines::Line;
use super::signal::Signal;

/// How often one frame is shown, over all traces.
const SAME_FRAMES: usize = 3;

static LIBRARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) node_modules | \bnode: | \(<anonymous>\) | (?:site|dist)-packages | [/\\][Ll]ib[/\\]python | <frozen
        | /rustc/ | \.cargo[/\\]registry | \b(?:std|core|alloc):: | /gems/ | /vendor/ | /pkg/mod/ | /usr/(?:lib|share)/
        | /src/(?:runtime|testing|net|reflect)/
        | ^(?:at|在)\x20(?:\S+/)? (?: javax? | jakarta | jdk | sun | com\.sun | kotlinx? | scala | junit | System | Microsoft
            | org\.(?:junit|opentest4j|apache|gradle|springframework|hibernate|eclipse|codehaus|testng) | io\.netty )\.",
    )
});

/// Keeps of each trace the innermost frame, the project's own, and those next to them, which say what was called and by
/// whom. A frame takes with it the source that it quotes.
pub fn thin(lines: &[Line], keep: &mut [bool]) {
    let mut seen = FxHashMap::<&str, usize>::default();
    let mut at = 0;
    while at < lines.len() {
        let mut frames = Vec::new();
        while let Some(end) = frame_end(lines, at).filter(|_| keep[at]) {
            frames.push(at..end);
            at = end;
        }
        if frames.is_empty() {
            at += 1;
            continue;
        }
        // Python prints the innermost frame last.
        if lines[frames[0].start].body().starts_with("File ") {
            frames.reverse();
        }
        let is_own: Vec<bool> = frames.iter().map(|frame| !LIBRARY.is_match(lines[frame.start].body())).collect();
        for (depth, frame) in frames.into_iter().enumerate().skip(1) {
            let times = seen.entry(lines[frame.start].body()).or_default();
            *times += 1;
            keep[frame].fill(*times <= SAME_FRAMES && is_own[depth - 1..].iter().take(3).any(|is_own| *is_own));
        }
    }
}

fn frame_end(lines: &[Line], at: usize) -> Option<usize> {
    let frame = lines.get(at).filter(|line| line.signal == Signal::Frame)?;
    let quotes = frame.body().starts_with("File ");
    Some(at + 1 + lines[at + 1..].iter().take_while(|line| quotes && line.indent > frame.indent).count())
}

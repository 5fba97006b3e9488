//! Which frames of a stack trace say where the fault is.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use throughline_base::text::pattern;

use super::lines::Line;
use super::signal::Signal;

const MAX_OWN_FRAMES: usize = 16;

static LIBRARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) node_modules | \bnode: | \(<anonymous>\) | (?:site|dist)-packages | [/\\][Ll]ib[/\\]python | <frozen
        | /rustc/ | \.cargo[/\\]registry | \b(?:std|core|alloc):: | /gems/ | /vendor/ | /pkg/mod/ | /usr/(?:lib|share)/
        | /src/(?:runtime|testing|net|reflect)/
        | ^(?:at|在)\x20(?:\S+/)? (?: javax? | jakarta | jdk | sun | com\.sun | kotlinx? | scala | junit | System | Microsoft
            | org\.(?:junit|opentest4j|apache|gradle|springframework|hibernate|eclipse|codehaus|testng) | io\.netty )\.",
    )
});

/// Calls `decide` for each line of each trace, in order. A frame takes with it the source that it quotes.
pub fn thin(lines: &[Line], mut decide: impl FnMut(usize, bool)) {
    let mut at = 0;
    while at < lines.len() {
        let mut frames = Vec::new();
        while let Some(end) = frame_end(lines, at) {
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
        let mut own = FxHashSet::default();
        for (depth, frame) in frames.into_iter().enumerate() {
            let body = lines[frame.start].body();
            let is_new_and_own = own.len() < MAX_OWN_FRAMES && !LIBRARY.is_match(body) && own.insert(body);
            frame.for_each(|line| decide(line, depth == 0 || is_new_and_own));
        }
    }
}

fn frame_end(lines: &[Line], at: usize) -> Option<usize> {
    let frame = lines.get(at).filter(|line| line.signal == Signal::Frame)?;
    let quotes = frame.body().starts_with("File ");
    Some(at + 1 + lines[at + 1..].iter().take_while(|line| quotes && line.indent > frame.indent).count())
}

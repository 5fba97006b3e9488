//! What the seeded tests share. `THROUGHLINE_FUZZ=n` gives them other seeds and `n` times the rounds.

use std::ops::Range;

use fastrand::Rng;

/// What formats give a meaning to, and what code that counts bytes trips over.
const TROUBLE: [&str; 36] = [
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    "\t",
    " ",
    "\0",
    "\"",
    "'",
    "`",
    "```",
    "\\",
    "#",
    "-",
    "---",
    "=",
    ":",
    ",",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    "*",
    "&",
    "null",
    "-1",
    "99999999999999999999",
    "é",
    "İ",
    "中",
    "😀",
    "\u{feff}",
];

fn scale() -> u64 {
    std::env::var("THROUGHLINE_FUZZ").ok().and_then(|scale| scale.parse().ok()).unwrap_or(1).max(1)
}

pub fn rng(seed: u64) -> Rng {
    Rng::with_seed(seed + 1000 * (scale() - 1))
}

pub fn rounds(usual: usize) -> Range<usize> {
    0..usual * scale() as usize
}

/// `sample` with a few stretches lost, repeated or replaced.
pub fn mutated(rng: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..rng.usize(1..6) {
        let start = rng.usize(..=bytes.len());
        let stretch = start..bytes.len().min(start + rng.usize(..40));
        let (lost, added) = match rng.u8(..8) {
            0 => (stretch, Vec::new()),
            1 => (start..start, bytes[stretch].repeat(rng.usize(1..30))),
            2 => (start..stretch.end.min(start + 1), vec![rng.u8(..)]),
            3 => (0..0, bytes[stretch].to_vec()),
            _ => (start..stretch.end.min(start + rng.usize(..3)), TROUBLE[rng.usize(..TROUBLE.len())].into()),
        };
        bytes.splice(lost, added);
    }
    bytes
}

pub fn mutated_text(rng: &mut Rng, sample: &str) -> String {
    String::from_utf8_lossy(&mutated(rng, sample.as_bytes())).into_owned()
}

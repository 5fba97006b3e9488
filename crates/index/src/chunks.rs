//! Cuts a text into the pieces that are ranked, at the places where its author divided it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use throughline_base::text::clip;
use xxhash_rust::xxh3::xxh3_64;

use super::headings::Heading;
use crate::symbols::Symbol;

/// A piece of a file. The index keeps where it lies, not what it says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    /// Bytes of the decoded, masked text; in a PDF or an Office file, of its page's text.
    pub bytes: Range<usize>,
    pub line: u32,
    pub page: Option<u32>,
    /// In a notebook, counted from 1.
    pub cell: Option<u32>,
    pub verbatim: Option<Verbatim>,
    /// The headings it stands under, outermost first.
    pub headings: Vec<String>,
    /// The symbols that overlap it, outer before inner.
    pub symbols: Vec<Symbol>,
}

/// Where a chunk's text stands in the file byte for byte, so that it can be read and checked alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verbatim {
    pub offset: u64,
    pub hash: u64,
}

/// Finds each chunk of `text` in the file's `bytes`, unless decoding or masking has changed it.
pub fn find_verbatim(chunks: &mut [Chunk], text: &str, bytes: &[u8]) {
    let verbatim = |offset: usize, body| Verbatim { offset: offset as u64, hash: xxh3_64(body) };
    if text.as_bytes() == bytes {
        return chunks.iter_mut().for_each(|it| it.verbatim = Some(verbatim(it.bytes.start, &bytes[it.bytes.clone()])));
    }
    let mut line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1)).zip(1..).peekable();
    for chunk in chunks {
        while line_starts.next_if(|(_, line)| *line < chunk.line).is_some() {}
        let Some((offset, _)) = line_starts.peek() else { return };
        let body = text[chunk.bytes.clone()].as_bytes();
        chunk.verbatim = bytes[*offset..].starts_with(body).then(|| verbatim(*offset, body));
    }
}

/// Code is cut before declarations; small neighbours share a chunk.
pub fn of_code(text: &str, symbols: Vec<Symbol>, size: usize) -> Vec<Chunk> {
    if symbols.is_empty() {
        return located(text, pack(text, std::iter::empty(), size, |_, joined| joined <= size));
    }
    let line_starts: Vec<usize> =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
    let cuts =
        symbols.iter().filter_map(|symbol| line_starts.get(symbol.first_line.saturating_sub(1) as usize).copied());
    let mut chunks = located(text, pack(text, cuts, size, |_, joined| joined <= size));
    let mut ahead = symbols.into_iter().peekable();
    let mut open: Vec<Symbol> = Vec::new();
    for chunk in &mut chunks {
        let last_line = line_starts.partition_point(|start| *start < chunk.bytes.end) as u32;
        open.retain(|symbol| symbol.end_line >= chunk.line);
        // Bounded, or a huge line of declarations would be repeated in each of its chunks.
        open.drain(..open.len().saturating_sub(8));
        open.extend(std::iter::from_fn(|| ahead.next_if(|symbol| symbol.first_line <= last_line)));
        // Only those that go on are needed again.
        let going_on = open.iter().filter(|symbol| symbol.end_line >= last_line).cloned().collect();
        chunk.symbols = std::mem::replace(&mut open, going_on);
    }
    chunks
}

/// A document is cut at every heading that has text of its own.
pub fn of_document(text: &str, headings: &[Heading], size: usize) -> Vec<Chunk> {
    let cuts = headings.iter().map(|heading| heading.start);
    let is_bare_heading =
        |section: &str| section.lines().filter(|line| line.contains(char::is_alphanumeric)).nth(1).is_none();
    let mut chunks = located(text, pack(text, cuts, size, |open, joined| joined <= size && is_bare_heading(open)));
    let mut ahead = headings.iter().peekable();
    let mut trail: Vec<&Heading> = Vec::new();
    for chunk in &mut chunks {
        while let Some(heading) = ahead.next_if(|heading| heading.start < chunk.bytes.end) {
            trail.retain(|outer| outer.level < heading.level);
            trail.push(heading);
        }
        chunk.headings = trail.iter().map(|heading| clip(&heading.title, 160).into_owned()).collect();
    }
    chunks
}

/// Divides `text` at `cuts` and into pieces of at most `size`, then joins neighbours where
/// `joins(text so far, joined length)` agrees.
fn pack(
    text: &str,
    cuts: impl Iterator<Item = usize>,
    size: usize,
    joins: impl Fn(&str, usize) -> bool,
) -> Vec<Range<usize>> {
    let mut packed: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for cut in cuts.chain([text.len()]) {
        while start < cut {
            let end = start + piece_len(&text[start..cut], size);
            match packed.last_mut() {
                Some(open) if joins(&text[open.clone()], end - open.start) => open.end = end,
                _ => packed.push(start..end),
            }
            start = end;
        }
    }
    packed
}

/// How much of `text` to take: all that fits, up to a paragraph, line or word boundary.
fn piece_len(text: &str, size: usize) -> usize {
    if text.len() <= size {
        return text.len();
    }
    // Even pieces, so that the last is no scrap.
    let fitting = &text[..text.floor_char_boundary(size.min(text.len() * 2 / 3))];
    let after =
        |boundary: &str, least: usize| fitting.rfind(boundary).filter(|at| *at >= least).map(|at| at + boundary.len());
    let half = fitting.len() / 2;
    after("\n\n", half)
        .or_else(|| after("\n", 0))
        .or_else(|| after("。", half))
        .or_else(|| after(" ", half))
        .unwrap_or(fitting.len())
}

fn located(text: &str, ranges: Vec<Range<usize>>) -> Vec<Chunk> {
    let mut next_line = 1;
    let chunk = |bytes: Range<usize>| {
        let (line, piece) = (next_line, &text[bytes.clone()]);
        next_line += memchr::memchr_iter(b'\n', piece.as_bytes()).count() as u32;
        (!piece.trim().is_empty()).then(|| Chunk { bytes, line, ..Chunk::default() })
    };
    ranges.into_iter().filter_map(chunk).collect()
}

#[cfg(test)]
mod tests {
    use super::super::headings;
    use super::*;

    #[test]
    fn sections_know_their_line_and_headings() {
        let text = "# Shop\n## Cart\nIt adds up.\n## Tax\nRound once.\n";
        let chunks = of_document(text, &headings::markdown(text), 3000);
        let seen: Vec<_> = chunks.iter().map(|chunk| (chunk.line, chunk.headings.join("/"))).collect();
        assert_eq!(seen, [(1, "Shop/Cart".into()), (4, "Shop/Tax".into())]);
    }

    #[test]
    fn only_a_chunk_that_masking_left_alone_is_read_from_the_file() {
        let (file, text) = ("# A\nkey 0123456789\n# B\nplain\n", "# A\nkey ***\n# B\nplain\n");
        let mut chunks = of_document(text, &headings::markdown(text), 3000);
        find_verbatim(&mut chunks, text, file.as_bytes());
        let offsets: Vec<_> = chunks.iter().map(|chunk| chunk.verbatim.map(|found| found.offset as usize)).collect();
        assert_eq!(offsets, [None, file.find("# B")]);
    }

    #[test]
    fn any_text_is_covered_whole_with_true_line_numbers() {
        let mut random = throughline_testing::fuzz::rng(7);
        let pieces = [
            "word ",
            "退款。",
            "\n",
            "\n\n",
            "\n# Title\n",
            "😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀",
        ];
        for _ in throughline_testing::fuzz::rounds(200) {
            let text: String = (0..random.usize(0..300)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let size = random.usize(100..400);
            for chunks in [of_document(&text, &headings::markdown(&text), size), of_code(&text, Vec::new(), size)] {
                let kept: String =
                    chunks.iter().flat_map(|chunk| text[chunk.bytes.clone()].split_whitespace()).collect();
                assert_eq!(kept, text.split_whitespace().collect::<String>());
                for chunk in chunks {
                    assert!(chunk.bytes.len() <= size);
                    assert_eq!(chunk.line as usize, text[..chunk.bytes.start].matches('\n').count() + 1);
                }
            }
        }
    }
}

//! The inner loop of indexing: from a text to numbered terms, with one look-up for each word that was seen before.

use std::mem;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Run, fold, is_word_byte, lowered, parts_as_written, runs, stem};

/// Anything longer is a hash or encoded data, which is matched by its beginning.
const MAX_WORD_BYTES: usize = 96;
const MAX_CACHED_WORDS: usize = 200_000;

/// The terms of one [`Analyzer`] are numbered from 0, as it meets them.
pub type TermId = u32;

/// How a term is known where its text is not kept.
pub fn term_key(term: &str) -> u64 {
    xxh3_64(term.as_bytes())
}

/// Makes terms, remembering the words it has seen. Keep one for as long as there is text to analyse.
#[derive(Default)]
pub struct Analyzer {
    /// By the hash of each word, since comparing the words themselves would cost a cache miss each.
    words: FxHashMap<u64, Known>,
    /// The terms of the words that have several.
    lists: Vec<TermId>,
    ids: FxHashMap<u64, TermId>,
    /// For each term, its key and where it ends in `spellings`.
    terms: Vec<(u64, usize)>,
    spellings: String,
    scratch: String,
    /// The terms of the latest new word.
    learnt: Vec<TermId>,
}

#[derive(Clone, Copy)]
struct Known {
    /// The only term, or else where the terms begin in `lists`.
    first: u32,
    count: u32,
}

impl Analyzer {
    /// Appends the terms of `text` to `out`, each followed by a space. Earlier numbers may lose their meaning.
    pub fn append(&mut self, text: &str, out: &mut String) {
        for id in self.numbered_afresh(text) {
            out.extend([self.spelling(id), " "]);
        }
    }

    /// The terms of `text` in order, repeats included. Earlier numbers may lose their meaning.
    pub fn terms(&mut self, text: &str) -> Vec<String> {
        self.numbered_afresh(text).into_iter().map(|id| self.spelling(id).to_owned()).collect()
    }

    fn numbered_afresh(&mut self, text: &str) -> Vec<TermId> {
        if self.words.len() >= MAX_CACHED_WORDS {
            *self = Analyzer::default();
        }
        let mut ids = Vec::new();
        self.number(text, &mut ids);
        ids
    }

    /// Appends the terms of `text` to `out`.
    pub fn number(&mut self, text: &str, out: &mut Vec<TermId>) {
        self.each_term(text, |_, _, term| out.push(term));
    }

    /// Visits the terms of `text` in order, each with the byte at which its word begins.
    #[inline]
    pub fn each_term(&mut self, text: &str, mut visit: impl FnMut(&Analyzer, usize, TermId)) {
        each_piece(text.as_bytes(), |start, end| {
            let hash = xxh3_64(&text.as_bytes()[start..end]);
            let terms = match self.words.get(&hash) {
                Some(&Known { first, count: 1 }) => return visit(self, start, first),
                Some(&Known { first, count }) => &self.lists[first as usize..][..count as usize],
                None => {
                    self.learn(&text[start..end], hash);
                    &self.learnt
                }
            };
            terms.iter().for_each(|term| visit(self, start, *term));
        });
    }

    /// The number of a term that is taken as it is written.
    pub fn id_of(&mut self, term: &str) -> TermId {
        let key = term_key(term);
        *self.ids.entry(key).or_insert_with(|| {
            self.spellings.push_str(term);
            self.terms.push((key, self.spellings.len()));
            self.terms.len() as TermId - 1
        })
    }

    pub fn spelling(&self, id: TermId) -> &str {
        let start = id.checked_sub(1).map_or(0, |before| self.terms[before as usize].1);
        &self.spellings[start..self.terms[id as usize].1]
    }

    /// The [`term_key`] of a term.
    pub fn key(&self, id: TermId) -> u64 {
        self.terms[id as usize].0
    }

    pub fn terms_known(&self) -> usize {
        self.terms.len()
    }

    pub fn words_known(&self) -> usize {
        self.words.len()
    }

    #[inline(never)]
    fn learn(&mut self, piece: &str, hash: u64) {
        let mut terms = mem::take(&mut self.learnt);
        terms.clear();
        if piece.is_ascii() {
            self.add_word(piece, &mut terms);
        } else {
            for run in runs(&fold(piece)) {
                match run {
                    Run::Word(word) => self.add_word(word, &mut terms),
                    Run::Cjk(run) => self.add_cjk(run, &mut terms),
                }
            }
        }
        // A longer one is a sentence of Chinese, or data, and will not come again.
        if piece.len() <= MAX_WORD_BYTES {
            let first = if let [only] = terms[..] { only } else { self.lists.len() as u32 };
            self.lists.extend(if terms.len() > 1 { &terms[..] } else { &[] });
            self.words.insert(hash, Known { first, count: terms.len() as u32 });
        }
        self.learnt = terms;
    }

    fn add_word(&mut self, word: &str, out: &mut Vec<TermId>) {
        let (mut whole, first) = (mem::take(&mut self.scratch), out.len());
        whole.clear();
        for part in parts_as_written(&word[..word.floor_char_boundary(MAX_WORD_BYTES)]) {
            let start = whole.len();
            if part.is_ascii() {
                whole.push_str(part);
                whole[start..].make_ascii_lowercase();
            } else {
                whole.extend(lowered(part));
            }
            out.push(self.stem_of_part(&whole[start..]));
        }
        if out.len() > first + 1 {
            out.push(self.id_of(&stem(&whole)));
        }
        self.scratch = whole;
    }

    /// Most new identifiers are made of known parts, and a part in lower case is a word of one term.
    fn stem_of_part(&mut self, part: &str) -> TermId {
        let hash = xxh3_64(part.as_bytes());
        if let Some(&Known { first, count: 1 }) = self.words.get(&hash) {
            return first;
        }
        let id = self.id_of(&stem(part));
        if part.is_ascii() {
            self.words.insert(hash, Known { first: id, count: 1 });
        }
        id
    }

    fn add_cjk(&mut self, run: &str, out: &mut Vec<TermId>) {
        let mut previous = None;
        for (at, c) in run.char_indices() {
            let end = at + c.len_utf8();
            if let Some(start) = previous.replace(at) {
                out.push(self.id_of(&run[start..end]));
            }
            out.push(self.id_of(&run[at..end]));
        }
    }
}

/// Visits the bounds of each stretch without ASCII spaces or punctuation. The bytes are sorted 64 at a time into the
/// bits of a number, because a branch for each would be guessed wrong twice a word.
#[inline(always)]
fn each_piece(text: &[u8], mut visit: impl FnMut(usize, usize)) {
    let bits_of = |bytes: &[u8]| bytes.iter().rfold(0, |bits, byte| bits << 1 | u64::from(is_word_byte(*byte)));
    let (blocks, rest) = text.as_chunks::<64>();
    let (mut start, mut carried) = (0, 0);
    for (at, inside) in blocks.iter().map(|block| bits_of(block)).chain([bits_of(rest)]).enumerate() {
        let before = inside << 1 | carried;
        let (mut starts, mut ends) = (inside & !before, before & !inside);
        let next =
            |bits: &mut u64| at * 64 + mem::replace(bits, *bits & bits.wrapping_sub(1)).trailing_zeros() as usize;
        if carried == 1 && ends != 0 {
            visit(start, next(&mut ends));
        }
        while ends != 0 {
            visit(next(&mut starts), next(&mut ends));
        }
        if starts != 0 {
            start = next(&mut starts);
        }
        carried = inside >> 63;
    }
}

#[cfg(test)]
mod tests {
    use throughline_testing::fuzz;

    use super::*;

    #[test]
    fn pieces_are_found_wherever_a_block_ends() {
        let mut random = fuzz::rng(3);
        for _ in fuzz::rounds(500) {
            let parts = ["a", "_", " ", ".", "é", &"x".repeat(61), &" ".repeat(62)];
            let text: String = (0..random.usize(..20)).map(|_| parts[random.usize(..parts.len())]).collect();
            let mut found = Vec::new();
            each_piece(text.as_bytes(), |start, end| found.push(&text[start..end]));
            assert_eq!(found, text.split([' ', '.']).filter(|piece| !piece.is_empty()).collect::<Vec<_>>());
        }
    }

    #[test]
    fn what_was_seen_before_changes_no_terms() {
        let words = ["URLs", "urls", "Running_runs", "running", "_", "退款API", "Ёлки", "елки", "cafés", "Cafe", "a·b"];
        let mut seasoned = Analyzer::default();
        for word in words.iter().chain(words.iter().rev()) {
            assert_eq!(seasoned.terms(word), Analyzer::default().terms(word));
        }
    }
}

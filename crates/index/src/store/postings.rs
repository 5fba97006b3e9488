//! The documents that hold one term, as 16-bit words: 12 bits for the distance from the one before, 4 for the count.

/// In place of a count: the word only moves on, by that many times 4,096 documents.
const LEAP: u16 = 0;
/// In place of a count: the next word is the count.
const MANY: u16 = 15;
const MAX_DISTANCE: u32 = 0xFFF;

#[inline(always)]
pub fn encode(distance: u32, count: u32, mut write: impl FnMut(u16)) {
    let mut leaps = distance >> 12;
    while leaps > 0 {
        let taken = leaps.min(MAX_DISTANCE);
        write((taken as u16) << 4 | LEAP);
        leaps -= taken;
    }
    write(((distance & MAX_DISTANCE) as u16) << 4 | count.min(MANY.into()) as u16);
    if count >= MANY.into() {
        write(count.min(u16::MAX.into()) as u16);
    }
}

/// The rest of one term's documents in one segment, each with how often it holds the term.
#[derive(Clone)]
pub struct List<'a> {
    words: std::slice::Iter<'a, u16>,
    doc: usize,
    left: usize,
}

impl<'a> List<'a> {
    pub fn new(words: &'a [u16], holders: usize) -> List<'a> {
        List { words: words.iter(), doc: 0, left: holders }
    }
}

impl Iterator for List<'_> {
    type Item = (usize, u32);

    #[inline(always)]
    fn next(&mut self) -> Option<(usize, u32)> {
        self.left = self.left.checked_sub(1)?;
        loop {
            let word = *self.words.next()?;
            let (distance, count) = (usize::from(word >> 4), word & MANY);
            if count == LEAP {
                self.doc += distance << 12;
                continue;
            }
            self.doc += distance;
            return Some((self.doc, u32::from(if count == MANY { *self.words.next()? } else { count })));
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for List<'_> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_distance_and_count_is_read_back() {
        let (mut words, mut expected, mut doc) = (Vec::new(), Vec::new(), 0);
        for distance in [0, 1, 4095, 4096, 4097, 1 << 24, (1 << 26) + 5] {
            for count in [1, 14, 15, 16, 65_535] {
                encode(distance, count, |word| words.push(word));
                doc += distance as usize;
                expected.push((doc, count));
            }
        }
        words.push(1);
        assert_eq!(List::new(&words, expected.len()).collect::<Vec<_>>(), expected);
    }
}

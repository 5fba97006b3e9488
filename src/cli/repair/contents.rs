//! The bytes of a conversation's log: lines of JSON, either plain or in a series of Zstandard frames.

use std::io::{self, Read};

use anyhow::{Result, ensure};
use memchr::memmem;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

/// Inside a JSON string the quotes would be escaped, so text that only mentions a source never matches. Replacing
/// bytes, and not parsing, leaves everything else exactly as dsh wrote it.
const REFUSED_SOURCE: &[u8] = br#""kind":"plugin:throughline""#;
const ACCEPTED_SOURCE: &[u8] = br#""kind":"plugin","plugin":"throughline""#;
/// A frame of a few kilobytes can unpack to gigabytes, and `doctor` reads every log.
const MAX_FRAME_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy)]
pub enum Encoding {
    Plain,
    Zstd,
}

pub fn is_affected(log: &[u8], encoding: Encoding) -> bool {
    let finder = memmem::Finder::new(REFUSED_SOURCE);
    if let Encoding::Plain = encoding {
        return finder.find(log).is_some();
    }
    let mut frames = Frames::new(log);
    while let Ok(Some(frame)) = frames.advance() {
        if finder.find(frame.text).is_some() {
            return true;
        }
    }
    false
}

/// The log with our sources replaced. Other frames keep their bytes, as does a last one that a crash cut short.
pub fn mended(log: &[u8], encoding: Encoding) -> Result<Vec<u8>> {
    if let Encoding::Plain = encoding {
        return Ok(with_accepted_sources(log));
    }
    let (mut frames, mut mended) = (Frames::new(log), Vec::with_capacity(log.len()));
    while let Some(frame) = frames.advance()? {
        if memmem::find(frame.text, REFUSED_SOURCE).is_some() {
            // The frames are few and small, and storing them is the one kind of packing that cannot go wrong.
            mended.extend(compress_to_vec(&with_accepted_sources(frame.text)[..], CompressionLevel::Uncompressed));
        } else {
            mended.extend(frame.packed);
        }
    }
    mended.extend(frames.rest);
    Ok(mended)
}

fn with_accepted_sources(text: &[u8]) -> Vec<u8> {
    let (mut replaced, mut copied) = (Vec::with_capacity(text.len()), 0);
    for at in memmem::find_iter(text, REFUSED_SOURCE) {
        replaced.extend(&text[copied..at]);
        replaced.extend(ACCEPTED_SOURCE);
        copied = at + REFUSED_SOURCE.len();
    }
    replaced.extend(&text[copied..]);
    replaced
}

/// dsh writes one frame for each batch of whole lines.
struct Frame<'a> {
    packed: &'a [u8],
    text: &'a [u8],
}

struct Frames<'a> {
    rest: &'a [u8],
    decoder: FrameDecoder,
    text: Vec<u8>,
}

impl<'a> Frames<'a> {
    fn new(log: &'a [u8]) -> Frames<'a> {
        Frames { rest: log, decoder: FrameDecoder::new(), text: Vec::new() }
    }

    /// The next whole frame, or `None` where the log ends before one does.
    fn advance(&mut self) -> Result<Option<Frame<'_>>> {
        let mut unread = self.rest;
        self.text.clear();
        let unpacked = StreamingDecoder::new_with_decoder(&mut unread, &mut self.decoder)
            .map_err(io::Error::other)
            .and_then(|frame| frame.take(MAX_FRAME_BYTES + 1).read_to_end(&mut self.text));
        ensure!(self.text.len() as u64 <= MAX_FRAME_BYTES, "a part of the log unpacks to more than 256 MB");
        if unpacked.is_err() && unread.is_empty() {
            return Ok(None);
        }
        let checksum = self.decoder.get_checksum_from_data();
        let is_intact = unpacked.is_ok() && (checksum.is_none() || checksum == self.decoder.get_calculated_checksum());
        ensure!(is_intact, "the log is also damaged in another way");
        let packed = &self.rest[..self.rest.len() - unread.len()];
        self.rest = unread;
        Ok(Some(Frame { packed, text: &self.text }))
    }
}

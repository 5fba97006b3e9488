//! The one place where bytes become text.

use std::borrow::Cow;
use std::path::Path;
use std::str::Utf8Error;
use std::{fs, io};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::message::phrase;

/// As far as git looks for a NUL before it calls a file binary.
const BINARY_PROBE_BYTES: usize = 8000;

/// The text of a file in any common encoding, with `\n` line ends. `None` for binary data.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let text = decode_keeping_line_ends(bytes)?;
    let has = |byte| memchr::memchr(byte, text.as_bytes()).is_some();
    Some(match (has(b'\r'), has(b'\n')) {
        (false, _) => text.into_owned(),
        (true, true) => text.replace("\r\n", "\n"),
        (true, false) => text.replace('\r', "\n"),
    })
}

pub fn decode_keeping_line_ends(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let encoding = match Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding,
        None if memchr::memchr(0, &bytes[..bytes.len().min(BINARY_PROBE_BYTES)]).is_some() => return None,
        None if is_mostly_utf8(bytes) => UTF_8,
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(may_be_brief_chinese(bytes).then_some(b"cn"), Utf8Detection::Deny)
        }
    };
    Some(encoding.decode(bytes).0)
}

/// One stray byte must not turn the rest of a UTF-8 file into another encoding's gibberish.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    Encoding::utf8_valid_up_to(bytes) == bytes.len() || {
        let (good, bad) = bytes.utf8_chunks().fold((0, 0), |(good, bad), chunk| {
            (good + chunk.valid().chars().filter(|c| !c.is_ascii()).count(), bad + chunk.invalid().len())
        });
        good > 4 * bad
    }
}

/// A few GBK characters are too little for the detector, which takes them for Japanese unless it is given a hint.
fn may_be_brief_chinese(bytes: &[u8]) -> bool {
    let runs = || bytes.split(u8::is_ascii);
    runs().all(|run| run.len() % 2 == 0) && runs().map(<[u8]>::len).sum::<usize>() < 100
}

/// Data that a program sent, such as a hook's event or an HTTP reply. Its protocol says UTF-8, so nothing is guessed.
/// PowerShell puts a byte-order mark before what it pipes, which is skipped.
pub fn utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
    let text = str::from_utf8(bytes)?;
    Ok(text.strip_prefix('\u{FEFF}').unwrap_or(text))
}

pub fn read_text(path: &Path) -> io::Result<String> {
    decode(&fs::read(path)?).ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, phrase("not a text file")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_read_alike() {
        let clean = "# 退款流程\n先核对订单。\n";
        let windows = clean.replace('\n', "\r\n");
        let forms: [Vec<u8>; 5] = [
            format!("\u{feff}{windows}").into(),
            clean.replace('\n', "\r").into(),
            format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding_rs::GBK.encode(&windows).0.into(),
        ];
        for form in forms {
            assert_eq!(decode(&form).as_deref(), Some(clean));
        }
    }

    #[test]
    fn other_legacy_encodings_are_told_apart() {
        for (encoding, text) in [
            (encoding_rs::GBK, "// 计算税费\nlet tax = 1\n"),
            (encoding_rs::BIG5, "退款之前請先核對訂單的金額\n"),
            (encoding_rs::SHIFT_JIS, "返金の手順を確認してください\n"),
            (encoding_rs::WINDOWS_1251, "Возврат платежа покупателю\n"),
            (encoding_rs::WINDOWS_1252, "Le café est fermé\n"),
        ] {
            assert_eq!(decode(&encoding.encode(text).0).as_deref(), Some(text));
        }
    }

    #[test]
    fn a_stray_byte_spoils_only_itself() {
        assert_eq!(decode(&["先核对订单金额".as_bytes(), b"\xff"].concat()).unwrap(), "先核对订单金额\u{fffd}");
        assert_eq!(decode(b"\x7fELF\0\0"), None);
    }
}

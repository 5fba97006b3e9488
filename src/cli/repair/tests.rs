use std::fs::File;
use std::io::{Read, Write};
use std::time::Duration;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tempfile::TempDir;
use throughline_testing::fuzz;

use super::contents::Encoding;
use super::*;

const HEADER: &str = "{\"type\":\"session\",\"version\":0}\n";
const REFUSED: &str = "{\"data\":{\"source\":{\"kind\":\"plugin:throughline\",\"form\":\"notice\"}}}\n";
const ACCEPTED: &str = "{\"data\":{\"source\":{\"kind\":\"plugin\",\"plugin\":\"throughline\",\"form\":\"notice\"}}}\n";
const MENTION: &str = "{\"text\":\"{\\\"kind\\\":\\\"plugin:throughline\\\"} \\ud83d 1.50\"}\n";

fn packed(batches: &[&str]) -> Vec<u8> {
    batches.iter().flat_map(|batch| compress_to_vec(batch.as_bytes(), CompressionLevel::Fastest)).collect()
}

fn unpacked(file: &Path) -> String {
    let (bytes, mut text) = (fs::read(file).unwrap(), String::new());
    let mut rest = &bytes[..];
    while !rest.is_empty() {
        ruzstd::decoding::StreamingDecoder::new(&mut rest).unwrap().read_to_string(&mut text).unwrap();
    }
    text
}

struct Sessions(TempDir);

impl Sessions {
    fn new() -> Sessions {
        Sessions(tempfile::tempdir().unwrap())
    }

    /// Writes a log that was last used an hour ago.
    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.0.path().join("sessions/project").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::create(&path).unwrap();
        file.write_all(bytes).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(1)).unwrap();
        path
    }

    fn affected(&self) -> Vec<Log> {
        affected_logs(&self.0.path().join("sessions"), &Home::under(self.0.path()))
    }
}

#[test]
fn only_the_logs_that_dsh_has_yet_to_migrate_are_affected_and_all_else_in_them_stays() {
    let sessions = Sessions::new();
    let bytes = packed(&[HEADER, MENTION, REFUSED]);
    let old = sessions.write("a/session.jsonl.zstd", &bytes);
    let plain = sessions.write("b/session.v2.jsonl", [HEADER, REFUSED, MENTION, REFUSED].concat().as_bytes());
    sessions.write("mentions/session.jsonl.zstd", &packed(&[HEADER, MENTION]));
    sessions.write("migrated/session.jsonl.zstd", &bytes);
    sessions.write("migrated/session.v3.jsonl.zstd", &bytes);
    sessions.write("junk/session.jsonl.zstd", b"not a log");
    sessions.write("a/session.jsonl.zstd.repairing", &[0; 9000]);
    let modified = fs::metadata(&old).unwrap().modified().unwrap();

    let (repaired, failures) = repair(&sessions.affected());
    assert_eq!(Vec::from_iter(repaired.iter().map(|done| &done.log)), [&old, &plain]);
    assert!(failures.is_empty() && sessions.affected().is_empty());
    assert_eq!(unpacked(&old), [HEADER, MENTION, ACCEPTED].concat());
    assert_eq!(fs::read_to_string(plain).unwrap(), [HEADER, ACCEPTED, MENTION, ACCEPTED].concat());
    assert_eq!(fs::read(&repaired[0].original).unwrap(), bytes);
    assert_eq!(fs::metadata(&old).unwrap().modified().unwrap(), modified);
    assert!(!old.with_added_extension("repairing").exists());
}

#[test]
fn a_log_is_checked_again_when_it_grows() {
    let sessions = Sessions::new();
    sessions.write("a/session.jsonl.zstd", &packed(&[HEADER]));
    assert!(sessions.affected().is_empty());
    sessions.write("a/session.jsonl.zstd", &packed(&[HEADER, REFUSED]));
    assert_eq!(sessions.affected().len(), 1);
}

#[test]
fn a_last_frame_that_was_cut_short_anywhere_is_kept() {
    let (whole, last) = (packed(&[HEADER, REFUSED]), packed(&[MENTION]));
    let mended = contents::mended(&whole, Encoding::Zstd).unwrap();
    for cut in 0..last.len() {
        let torn = [&whole, &last[..cut]].concat();
        assert_eq!(contents::mended(&torn, Encoding::Zstd).unwrap(), [&mended, &last[..cut]].concat());
    }
}

#[test]
fn a_mangled_log_is_refused_or_mended_for_good() {
    let rng = &mut fuzz::rng(23);
    let batches = [HEADER, REFUSED, MENTION, &REFUSED.repeat(20)];
    for (encoding, sound) in [(Encoding::Zstd, packed(&batches)), (Encoding::Plain, batches.concat().into_bytes())] {
        for _ in fuzz::rounds(500) {
            let log = fuzz::mutated(rng, &sound);
            let Ok(mended) = contents::mended(&log, encoding) else { continue };
            // Two labels that share a quotation mark are no JSON, and only the first is replaced.
            if memchr::memmem::find(&log, br#"throughline"kind""#).is_some() {
                continue;
            }
            assert_eq!(mended != log, contents::is_affected(&log, encoding), "{log:?}");
            assert!(!contents::is_affected(&mended, encoding), "{log:?}");
        }
    }
}

#[test]
fn a_frame_that_unpacks_without_bound_is_refused() {
    // A header, and then blocks that each repeat one byte 128 K times.
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x38][..], &[2, 0, 16, b'a'].repeat(100_000)].concat();
    assert!(contents::mended(&frame, Encoding::Zstd).unwrap_err().to_string().contains("256 MB"));
}

#[test]
fn a_damaged_or_locked_log_is_left_alone_and_named() {
    let sessions = Sessions::new();
    let mut bytes = packed(&[HEADER, REFUSED, MENTION]);
    let locked = sessions.write("b/session.jsonl.zstd", &bytes);
    let lock = File::create(locked.with_file_name("session.lock")).unwrap();
    lock.lock().unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    let damaged = sessions.write("a/session.jsonl.zstd", &bytes);

    let (repaired, failures) = repair(&sessions.affected());
    assert!(repaired.is_empty());
    assert!(failures[0].problem.contains("damaged") && failures[1].problem.contains("dsh is writing"));
    assert_eq!(fs::read(damaged).unwrap(), bytes);
    assert_eq!(unpacked(&locked), [HEADER, REFUSED, MENTION].concat());
}

#[cfg(unix)]
#[test]
fn a_batch_that_dsh_began_before_the_swap_keeps_its_place() {
    let sessions = Sessions::new();
    let file = sessions.write("a/session.jsonl.zstd", &packed(&[HEADER, REFUSED]));
    let open_as_dsh = || File::options().append(true).open(&file).unwrap();
    let logs = sessions.affected();

    let mut opened_before = open_as_dsh();
    let swap = swap::begin(&logs[0]).unwrap().unwrap();
    opened_before.write_all(&packed(&["first\n"])).unwrap();
    open_as_dsh().write_all(&packed(&["second\n"])).unwrap();
    swap.finish().unwrap();
    assert_eq!(unpacked(&file), [HEADER, ACCEPTED, "first\n", "second\n"].concat());
}

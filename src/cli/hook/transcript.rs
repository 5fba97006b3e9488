//! What only an agent's transcript tells. Its format is no promise, so whatever is not found there is taken as unknown.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::thread;
use std::time::Duration;

use serde_json::Value;

const TAIL_BYTES: u64 = 2 << 20;
/// The words that go with a call are the last thing before it, and this is read after every call.
const RECENT_BYTES: u64 = 128 << 10;
/// Claude Code writes its transcript ten times a second.
const WRITE_INTERVAL: Duration = Duration::from_millis(100);

/// The latest thing that the agent has said to the user, in Claude Code's or Codex's transcript.
pub fn last_words(file: &Path) -> Option<String> {
    let tail = tail(file, RECENT_BYTES).ok()?;
    for line in tail.rsplit(|byte| *byte == b'\n') {
        let mentions = |text: &[u8]| memchr::memmem::find(line, text).is_some();
        let is_from_a_person = mentions(br#""role":"user""#) && !mentions(b"tool_result");
        if is_from_a_person {
            // Anything earlier belongs to another turn.
            return None;
        }
        if !mentions(br#""role":"assistant""#) || !mentions(br#"text""#) {
            continue;
        }
        let Ok(record) = serde_json::from_slice::<Value>(line) else { continue };
        let message = if record["payload"].is_object() { &record["payload"] } else { &record["message"] };
        let blocks = message["content"].as_array().into_iter().flatten();
        let texts: Vec<&str> = blocks.filter_map(|block| block["text"].as_str()).collect();
        if message["role"] == "assistant" && !texts.is_empty() {
            return Some(texts.join("\n"));
        }
    }
    None
}

/// The conversation of which this one is a copy. Codex notes it in the first line. Claude Code marks each copied
/// reply with the conversation that asked for it, so the last of them names the nearest parent.
pub fn forked_from(file: &Path) -> Option<String> {
    let text_at =
        |line: &[u8], pointer| Some(serde_json::from_slice::<Value>(line).ok()?.pointer(pointer)?.as_str()?.to_owned());
    let first = BufReader::new(File::open(file).ok()?.take(TAIL_BYTES)).split(b'\n').next()?.ok()?;
    text_at(&first, "/payload/forked_from_id").or_else(|| {
        let tail = tail(file, TAIL_BYTES).ok()?;
        tail.rsplit(|byte| *byte == b'\n').find_map(|line| text_at(line, "/requestSessionId"))
    })
}

/// Whether the model made the call `later` before it could read the result of `earlier`.
pub fn in_one_batch(file: &Path, earlier: &str, later: &str) -> bool {
    let mut calls = Vec::new();
    for item in items_about(file, &[earlier, later]) {
        match item["type"].as_str().unwrap_or_default() {
            kind if kind.ends_with("_call_output") => break,
            kind if kind.ends_with("_call") => calls.push(item["call_id"].clone()),
            _ => {}
        }
    }
    earlier != later && calls == [earlier, later]
}

/// The id of the latest call that Codex's model has made.
pub fn latest_call(file: &Path) -> Option<String> {
    let tail = tail(file, TAIL_BYTES).ok()?;
    tail.rsplit(|byte| *byte == b'\n').filter(|line| memchr::memmem::find(line, br#"_call""#).is_some()).find_map(
        |line| {
            let record = serde_json::from_slice::<Value>(line).ok()?;
            let is_a_call = record["payload"]["type"].as_str()?.ends_with("_call");
            record["payload"]["call_id"].as_str().filter(|_| is_a_call).map(String::from)
        },
    )
}

/// Whether Claude Code's model made two calls in one reply. It waits a moment for them to be written.
pub fn in_one_message(file: &Path, one: &str, other: &str) -> Option<bool> {
    for _ in 0..3 {
        let tail = tail(file, TAIL_BYTES).ok()?;
        if let (Some(first), Some(second)) = (message_with(&tail, one), message_with(&tail, other)) {
            return Some(first == second);
        }
        thread::sleep(WRITE_INTERVAL);
    }
    None
}

fn message_with(transcript: &[u8], call_id: &str) -> Option<String> {
    let lines = transcript.rsplit(|byte| *byte == b'\n');
    lines.filter(|line| memchr::memmem::find(line, call_id.as_bytes()).is_some()).find_map(|line| {
        let message = &serde_json::from_slice::<Value>(line).ok()?["message"];
        let makes_it = message["content"].as_array()?.iter().any(|block| block["id"] == call_id);
        message["id"].as_str().filter(|_| makes_it).map(String::from)
    })
}

/// Codex leaves it out of the event.
pub fn exit_code(file: &Path, call_id: &str) -> Option<i64> {
    let items = items_about(file, &[call_id]);
    items
        .iter()
        .map(|item| &item["item"])
        .filter(|item| item["id"] == call_id)
        .find_map(|item| item["exit_code"].as_i64())
}

/// The recent records that name one of these calls, in order.
fn items_about(file: &Path, call_ids: &[&str]) -> Vec<Value> {
    let tail = tail(file, TAIL_BYTES).unwrap_or_default();
    let is_about = |line: &&[u8]| call_ids.iter().any(|id| memchr::memmem::find(line, id.as_bytes()).is_some());
    let payload = |line| Some(serde_json::from_slice::<Value>(line).ok()?.get_mut("payload")?.take());
    tail.split(|byte| *byte == b'\n').filter(is_about).filter_map(payload).collect()
}

pub fn tail(file: &Path, length: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(file)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(length)))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use throughline_testing::fuzz;

    use super::*;

    const SOUND: &str = r#"{"payload":{"forked_from_id":"parent"}}
{"message":{"role":"user","content":"Go"}}
{"payload":{"type":"function_call","call_id":"one"}}
{"payload":{"type":"custom_tool_call","call_id":"two"}}
{"payload":{"item":{"id":"one","exit_code":2}}}
{"message":{"id":"m","role":"assistant","content":[{"type":"text","text":"看看"},{"id":"one"},{"id":"two"}]}}
"#;

    #[test]
    fn mangled_lines_before_the_sound_ones_hide_nothing() {
        let (dir, rng) = (tempfile::tempdir().unwrap(), &mut fuzz::rng(24));
        let file = &dir.path().join("transcript.jsonl");
        for _ in fuzz::rounds(300) {
            let mangled = fuzz::mutated(rng, SOUND.as_bytes());
            std::fs::write(file, &mangled).unwrap();
            assert!(!in_one_batch(file, "one", "one"));
            let found = [last_words(file), forked_from(file), latest_call(file)];
            assert!(found.iter().flatten().all(|text| text.len() < mangled.len()));

            let renamed = SOUND.replace("one", "three").replace("two", "four");
            std::fs::write(file, [&mangled[..], b"\n", renamed.as_bytes()].concat()).unwrap();
            assert_eq!((last_words(file).as_deref(), latest_call(file).as_deref()), (Some("看看"), Some("four")));
            assert_eq!((exit_code(file, "three"), in_one_message(file, "three", "four")), (Some(2), Some(true)));
            assert!(in_one_batch(file, "three", "four"));
        }
    }
}

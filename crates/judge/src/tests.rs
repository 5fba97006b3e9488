//! The config and the pauses. What goes over the wire is tested from `__test__/addon/judge-*.test.js`.

use std::fs;
use std::io::Write;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use throughline_base::project::home::{Home, private_file};

use super::outage::Outage;
use super::*;

struct Setup {
    folder: tempfile::TempDir,
    files: Files,
}

impl Setup {
    fn new(record: Option<Value>) -> Setup {
        let folder = tempfile::tempdir().unwrap();
        let files = Files { record: folder.path().join("record.json"), kernel: folder.path().join("kernel.json") };
        if let Some(record) = record {
            write!(private_file().open(&files.record).unwrap(), "{record}").unwrap();
        }
        Setup { folder, files }
    }

    fn open(&self, row: Value, host: Host) -> Judge {
        Judge::open(&self.files, &[row], host, &Home::under(self.folder.path()))
    }
}

fn record(changes: Value) -> Option<Value> {
    let mut record = json!({"baseUrl": "https://judge.test", "model": "small", "apiKey": "k-1234567890"});
    changes.as_object().unwrap().iter().for_each(|(name, value)| record[name] = value.clone());
    Some(record)
}

fn with_record(changes: Value) -> Judge {
    Setup::new(record(changes)).open(Value::Null, Host::Other)
}

#[test]
fn an_address_is_completed_once() {
    for (changes, url) in [
        (json!({}), "https://judge.test/v1/systemone"),
        (json!({"baseUrl": "https://judge.test/v1/systemone/"}), "https://judge.test/v1/systemone"),
        (json!({"baseUrl": "http://[::1]:80/v1", "protocol": "chat"}), "http://[::1]:80/v1/chat/completions"),
        (json!({"baseUrl": "http://localhost/api", "systemOnePath": "/ask"}), "http://localhost/api/ask"),
    ] {
        assert_eq!(with_record(changes).providers[0].describe()["endpoint"], url);
    }
}

#[test]
fn a_bad_record_is_refused_with_its_cause_and_without_its_key() {
    for (changes, cause) in [
        (json!({"baseUrl": "http://judge.test"}), "HTTPS"),
        (json!({"baseUrl": "http://127.0.0.1.judge.test"}), "HTTPS"),
        (json!({"baseUrl": "https://me:k-1234567890@judge.test"}), "credentials"),
        (json!({"baseUrl": "https://judge.test/?key=k-1234567890"}), "query"),
        (json!({"baseUrl": null}), "baseUrl"),
        (json!({"model": "a b"}), "model"),
        (json!({"apiKey": "<your key>"}), "white space"),
        (json!({"apiKey": "YOUR-KEY"}), "placeholder"),
        (json!({"apiKey": 1234567890}), "text"),
        (json!({"apiKey": null}), "apiKey"),
        (json!({"apiKey": null, "apiKeyEnv": "k-1234567890"}), "not set"),
        (json!({"protocol": "grpc"}), "protocol"),
        (json!({"endpointPath": "https://other.test/x"}), "path only"),
        (json!({"extraHeaders": {"HOST": "x"}}), "cannot set"),
        (json!({"authHeader": "X-Key", "extraHeaders": {"x-key": "x"}}), "cannot set"),
        (json!({"extraHeaders": {"X-A": "a\r\nb: c"}}), "single-line"),
        (json!({"extraBody": {"stream": true}}), "cannot set stream"),
        (json!({"timeoutSeconds": -1}), "timeoutSeconds"),
    ] {
        let Judge { providers, problems, .. } = with_record(changes);
        assert!(providers.is_empty() && problems[0].contains(cause), "{cause}: {problems:?}");
        assert!(!problems[0].contains("1234567890"), "{problems:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_record_that_others_can_read_is_refused() {
    let setup = Setup::new(record(json!({})));
    fs::set_permissions(&setup.files.record, std::os::unix::fs::PermissionsExt::from_mode(0o640)).unwrap();
    assert!(setup.open(Value::Null, Host::Other).problems[0].contains("chmod 600"));
}

#[test]
fn a_second_judge_gets_the_records_key_only_at_the_records_address() {
    let judges = json!({
        "same": {"model": "large"},
        "elsewhere": {"type": "chat", "baseUrl": "https://other.test"},
        "plain": {"baseUrl": "http://other.test"},
    });
    let setup = Setup::new(record(json!({"extraHeaders": {"X-Team": "a"}})));
    let judge = setup.open(json!({ "judges": judges }), Host::Other);
    let shown: Vec<Value> = judge.providers.iter().map(|provider| provider.describe()).collect();
    assert_eq!(
        (&shown[0]["id"], &shown[0]["headers"]),
        (&json!("systemone:large"), &json!(["authorization", "x-team"]))
    );
    assert_eq!((&shown[1]["id"], &shown[1]["headers"]), (&json!("chat:small"), &json!([])));
    assert!(shown.len() == 2 && judge.problems[0].contains("`plain`") && judge.problems[0].contains("HTTPS"));
}

#[test]
fn every_point_is_off_without_consent_or_without_a_judge() {
    let is_all_off =
        |judge: Judge| !judge.is_on() && Point::AUTOMATIC.iter().all(|point| judge.mode(*point) == Mode::Off);
    assert!(is_all_off(Setup::new(record(json!({}))).open(json!({"modes": {"default": "active"}}), Host::Dsh)));
    assert!(is_all_off(Setup::new(None).open(json!({"enabled": true}), Host::Dsh)));
    let lent = json!({"enabled": true, "judges": {"main": {"type": "host"}}});
    assert!(is_all_off(Setup::new(None).open(lent.clone(), Host::Other)));
    assert!(Setup::new(None).open(lent, Host::Dsh).is_on());
}

#[test]
fn the_row_lies_over_the_kernel_file_key_by_key() {
    let setup = Setup::new(record(json!({})));
    let modes = |row: Value, host| Point::AUTOMATIC.map(|point| setup.open(row.clone(), host).mode(point));
    let (off, shadow, active) = (Mode::Off, Mode::Shadow, Mode::Active);
    assert_eq!(modes(json!({"enabled": true}), Host::Dsh), [active, active, shadow, active, active, active]);
    assert_eq!(modes(json!({"enabled": true}), Host::Other), [shadow; 6]);

    let kernel =
        json!({"enabled": true, "modes": {"default": "off", "tool.risk": "shadow", "turn.continue": "shadow"}});
    let utf16: Vec<u8> = format!("\u{feff}{kernel:#}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(&setup.files.kernel, utf16).unwrap();
    let row = json!({"modes": {"tool.risk": "active", "turn.continue": "loud", "tool.nope": "off"}});
    assert_eq!(modes(row.clone(), Host::Dsh), [off, off, active, off, shadow, off]);
    assert_eq!(setup.open(row, Host::Dsh).problems.len(), 2);

    fs::write(&setup.files.kernel, "{").unwrap();
    let judge = setup.open(json!({"enabled": true}), Host::Dsh);
    assert!(judge.is_on() && judge.problems[0].contains("not valid JSON"));
}

#[test]
fn a_pause_starts_at_the_second_failure_grows_and_ends_with_an_answer() {
    let setup = Setup::new(record(json!({})));
    let judge = setup.open(Value::Null, Host::Other);
    // Opened anew each time, as another process would.
    let outage = || Outage::of(&judge.providers[0], &judge.home);
    let at = |seconds| Timestamp::UNIX_EPOCH + SignedDuration::from_secs(seconds);
    let is_paused = |seconds| outage().pause(at(seconds)).is_some();
    let fail = |seconds| outage().failed(&Failure::of_status(500, ""), at(seconds - 1)..=at(seconds));
    fail(0);
    fail(0);
    assert!(!is_paused(1));
    fail(10);
    assert_eq!([5, 11, 69, 70].map(is_paused), [false, true, true, false]);
    fail(70);
    assert_eq!([189, 190].map(is_paused), [true, false]);
    (80..=200).step_by(2).for_each(fail);
    assert_eq!([1099, 1100].map(is_paused), [true, false]);
    outage().answered();
    assert!(!is_paused(201));
}

#[test]
fn a_turn_keeps_commands_and_edits_in_order_and_survives_a_file() {
    let mut turn = Turn::new("fix it");
    turn.add_request("and add a test");
    let calls = [
        ("Bash", json!({"command": "npm test"})),
        ("read", json!({"file_path": "a.js"})),
        ("edit", json!({"file_path": "/p/src/a.js"})),
    ];
    calls.iter().for_each(|(name, arguments)| turn.note(ToolCall { name, arguments, cwd: "/p".as_ref() }));
    assert_eq!(turn.request, "fix it\nand add a test");
    assert_eq!(turn.actions, ["npm test", "[edited] src/a.js"]);
    assert_eq!(serde_json::from_value::<Turn>(json!(turn)).unwrap(), turn);
}

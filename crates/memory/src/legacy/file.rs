//! From one file of a store to the items it lists.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Map, Value};
use throughline_base::text::decode::decode;

use super::fields::{Fields, Problems};
use super::json;

const MAX_BYTES: u64 = 256 << 20;
/// An object with one of these is an item, and not a part of one.
const ITEM_MARKS: [&str; 7] = ["title", "pattern", "fix", "problem", "solution", "choice", "body"];

#[derive(Default)]
pub struct Listing {
    /// The members beside `items`.
    pub head: Map<String, Value>,
    pub items: Vec<Item>,
    pub exists: bool,
    /// No item was lost to damage, so one that is absent was removed on purpose.
    pub is_complete: bool,
}

pub struct Item {
    pub fields: Fields,
    /// A broken item holds the members before the break.
    pub is_whole: bool,
    /// From a damaged file that the old plugin renamed before it started afresh.
    pub is_set_aside: bool,
}

/// The items of `path`, then those of its set-aside forerunners.
pub fn list(path: &Path, problems: &Problems) -> Listing {
    let mut listing = list_one(path, problems);
    for earlier in set_aside(path) {
        let items = list_one(&earlier, problems).items;
        listing.items.extend(items.into_iter().map(|item| Item { is_set_aside: true, ..item }));
        listing.is_complete = false;
    }
    listing
}

/// Each `<path>.<ms>.corrupt`, newest first.
pub fn set_aside(path: &Path) -> Vec<PathBuf> {
    let start = format!("{}.", name_of(path));
    let is_set_aside = |name: String| {
        let time = name.strip_prefix(&start).and_then(|rest| rest.strip_suffix(".corrupt"));
        time.is_some_and(|time| time.parse::<u64>().is_ok())
    };
    let entries = path.parent().and_then(|dir| fs::read_dir(dir).ok()).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(|path| is_set_aside(name_of(path))).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

fn list_one(path: &Path, problems: &Problems) -> Listing {
    let Ok(metadata) = fs::symlink_metadata(path).inspect_err(|error| report(path, error, problems)) else {
        return Listing::default();
    };
    let mut listing = Listing { exists: true, ..Listing::default() };
    let Some(text) = text(path, problems) else { return listing };
    let name = name_of(path);
    let saved_at = metadata.modified().ok().and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default();
    let item = |number: usize, members, is_whole| Item {
        fields: Fields::new(members, &format!("{name}, item {}", number + 1), saved_at, problems),
        is_whole,
        is_set_aside: false,
    };
    match json::parse(&text) {
        Ok(value) => {
            let Some((head, elements)) = split(value) else {
                problems.add(format!("{name}: holds no list of items"));
                return listing;
            };
            (listing.head, listing.is_complete) = (head, true);
            let has_items = elements.iter().any(Value::is_object);
            for (number, element) in elements.into_iter().enumerate() {
                if let Value::Object(members) = element {
                    listing.items.push(item(number, members, true));
                } else {
                    problems.add(format!("{name}, item {}: skipped, as it is not an object", number + 1));
                    // A null among items hides none.
                    listing.is_complete &= has_items && element.is_null();
                }
            }
        }
        Err(offset) => {
            for fragment in json::fragments(&text) {
                let has = |name: &str| fragment.members.contains_key(name);
                let is_marked = ITEM_MARKS.iter().any(|mark| has(mark));
                let is_item = if has("id") { is_marked || !fragment.is_whole } else { is_marked && fragment.is_whole };
                if is_item && !has("replacedAt") && (has("id") && is_marked || !fragment.is_member) {
                    listing.items.push(item(listing.items.len(), fragment.members, fragment.is_whole));
                } else if has("version") && listing.head.is_empty() {
                    listing.head = fragment.members;
                    if let Some(Value::Array(elements)) = listing.head.shift_remove("items") {
                        for element in elements {
                            let Value::Object(members) = element else { continue };
                            listing.items.push(item(listing.items.len(), members, true));
                        }
                    }
                }
            }
            let whole = listing.items.iter().filter(|item| item.is_whole).count();
            problems.add(format!("{name}: {}; whole items recovered: {whole}", damage(&text, offset)));
        }
    }
    listing
}

/// The head and the elements of a file, whichever shape it was given.
fn split(value: Value) -> Option<(Map<String, Value>, Vec<Value>)> {
    let mut head = match value {
        Value::Array(elements) => return Some((Map::new(), elements)),
        Value::Object(head) => head,
        _ => return None,
    };
    match ["items", "tasks"].iter().find_map(|name| head.shift_remove(*name)) {
        Some(items) => Some((head, elements(items)?)),
        None => Some((Map::new(), elements(head.into())?)),
    }
}

/// A list, one item in place of a list, or items filed under their ids.
pub fn elements(value: Value) -> Option<Vec<Value>> {
    match value {
        Value::Array(elements) => Some(elements),
        Value::Object(members) if ITEM_MARKS.iter().any(|mark| members.contains_key(*mark)) => {
            Some(vec![members.into()])
        }
        Value::Object(members) if !members.is_empty() && members.values().all(Value::is_object) => {
            Some(members.into_iter().map(|(_, item)| item).collect())
        }
        _ => None,
    }
}

/// Where `text` stops making sense, in words.
pub fn damage(text: &str, offset: usize) -> String {
    let before = &text[..offset];
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    match offset {
        _ if text.trim().is_empty() => "empty".into(),
        _ if offset == text.len() => format!("cut short at line {line}, column {column}"),
        _ => format!("damaged at line {line}, column {column}"),
    }
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The text of a regular file. One that is there but cannot be read is a problem.
pub fn text(path: &Path, problems: &Problems) -> Option<String> {
    let bytes = read(path).inspect_err(|error| report(path, error, problems)).ok()?;
    let bom: &[u8] = match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return decode(&bytes),
        [b'[' | b'{', 0, 1..=127, 0, ..] => &[0xff, 0xfe],
        [0, b'[' | b'{', 0, 1..=127, ..] => &[0xfe, 0xff],
        _ => &[],
    };
    let is_utf8 = bom.is_empty() && is_utf8_apart_from_damage(&bytes);
    let text = if is_utf8 { None } else { decode(&[bom, &bytes].concat()) };
    Some(text.unwrap_or_else(|| {
        if str::from_utf8(&bytes).is_err() {
            problems.add(format!("{}: holds bytes that are not text", name_of(path)));
        }
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }))
}

/// Judged string by string, or one stretch of garbage would make every other string another encoding's gibberish.
fn is_utf8_apart_from_damage(bytes: &[u8]) -> bool {
    let strings = bytes.split(|&byte| byte == b'"').filter(|string| !string.is_ascii());
    let (good, bad) = strings.fold((0, 0), |(good, bad), string| match str::from_utf8(string) {
        Ok(string) => (good + string.chars().filter(|c| c.len_utf8() > 2).count(), bad),
        Err(_) => (good, bad + 1),
    });
    good >= bad
}

/// A store may have come with a repository, so links are not followed and devices not opened.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MB", MAX_BYTES >> 20)));
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let mut bytes = Vec::new();
    options.read(true).open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn report(path: &Path, error: &io::Error, problems: &Problems) {
    if error.kind() != io::ErrorKind::NotFound {
        problems.add(format!("{}: not read: {error}", name_of(path)));
    }
}

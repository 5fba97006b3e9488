//! The members of one stored object, taken one by one as the type they were meant to have.

use std::cell::RefCell;
use std::rc::Rc;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

/// A number past this is a time in milliseconds, not seconds.
const MAX_SECONDS: i64 = 100_000_000_000;

/// What could not be read, gathered from every item of a store.
#[derive(Clone, Default)]
pub struct Problems(Rc<RefCell<Vec<String>>>);

impl Problems {
    pub fn add(&self, problem: String) {
        self.0.borrow_mut().push(problem);
    }

    pub fn take(&self) -> Vec<String> {
        self.0.take()
    }
}

pub struct Fields {
    /// The members not taken yet.
    pub rest: Map<String, Value>,
    place: String,
    /// When the file was saved, which stands in for the times of an item that has none.
    saved_at: Timestamp,
    problems: Problems,
}

impl Fields {
    pub fn new(members: Map<String, Value>, place: &str, saved_at: Timestamp, problems: &Problems) -> Self {
        let place = match members.get("id").and_then(Value::as_str) {
            Some(id) => format!("{place} ({})", id.chars().take(80).collect::<String>().escape_debug()),
            None => place.to_owned(),
        };
        Self { rest: members, place, saved_at, problems: problems.clone() }
    }

    /// The fields of an object within this one.
    pub fn part(&self, members: Map<String, Value>, name: &str) -> Self {
        Self::new(members, &format!("{}, {name}", self.place), self.saved_at, &self.problems)
    }

    pub fn complain(&self, why: &str) {
        self.problems.add(format!("{}: {why}", self.place));
    }

    /// A null is an absent member.
    pub fn take(&mut self, name: &str) -> Option<Value> {
        self.rest.shift_remove(name).filter(|value| !value.is_null())
    }

    /// Keeps a member that makes no sense, under a name that nothing reads.
    pub fn keep_unread(&mut self, name: &str, value: Value) {
        self.complain(&format!("`{name}` was not understood, and is kept as `{name}Unread`"));
        self.rest.insert(format!("{name}Unread"), value);
    }

    /// The member as `convert` understands it.
    pub fn read<T>(&mut self, name: &str, convert: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
        let value = self.take(name).filter(|value| value != "")?;
        let converted = convert(&value);
        if converted.is_none() {
            self.keep_unread(name, value);
        }
        converted
    }

    pub fn text(&mut self, name: &str) -> String {
        match self.take(name) {
            Some(Value::Array(lines)) => texts(lines).join("\n"),
            value => value.map(text).unwrap_or_default(),
        }
    }

    /// A string in place of a list has one entry a line.
    pub fn list(&mut self, name: &str) -> Vec<String> {
        texts(self.values(name))
    }

    pub fn values(&mut self, name: &str) -> Vec<Value> {
        match self.take(name) {
            Some(Value::Array(values)) => values,
            Some(Value::String(text)) => {
                text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Value::from).collect()
            }
            Some(Value::Object(members)) if members.is_empty() => Vec::new(),
            value => value.into_iter().collect(),
        }
    }

    pub fn flag(&mut self, name: &str) -> Option<bool> {
        self.read(name, |value| match text(value.clone()).to_lowercase().trim() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        })
    }

    pub fn number(&mut self, name: &str) -> Option<f64> {
        self.read(name, number)
    }

    pub fn count(&mut self, name: &str) -> Option<u64> {
        self.read(name, |value| value.as_u64().or_else(|| Some(number(value)? as u64)))
    }

    pub fn time(&mut self, name: &str) -> Option<Timestamp> {
        self.read(name, time)
    }

    /// Makes sure that `name` holds a time.
    pub fn ensure_time(&mut self, name: &str) {
        let time = self.time(name).unwrap_or(self.saved_at);
        self.rest.insert(name.into(), time.to_string().into());
    }

    /// `createdAt` and `updatedAt`. Each stands in for the other, and `known` for both.
    pub fn lifetime(&mut self, known: Option<Timestamp>) -> (Timestamp, Timestamp) {
        let (created, updated) = (self.time("createdAt"), self.time("updatedAt"));
        let created = created.or(updated).or(known).unwrap_or(self.saved_at);
        (created, updated.unwrap_or(created))
    }
}

fn text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

pub fn texts(values: Vec<Value>) -> Vec<String> {
    let entry = |mut value: Value| {
        let inner = ["content", "text", "path"].iter().find_map(|name| value.get_mut(name).map(Value::take));
        Some(inner.unwrap_or(value)).filter(|value| !value.is_null()).map(text)
    };
    values.into_iter().filter_map(entry).collect()
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// ISO 8601, in UTC when it names no zone, or a count since 1970.
pub fn time(value: &Value) -> Option<Timestamp> {
    if let Some(count) = number(value).map(|count| count as i64) {
        return if count > MAX_SECONDS { Timestamp::from_millisecond(count) } else { Timestamp::from_second(count) }
            .ok();
    }
    let text = value.as_str()?.trim();
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.replace('/', "-").parse::<DateTime>().ok()?).ok())
}

/// A digest that is the same on every import.
pub fn digest(value: &impl Serialize) -> String {
    format!("{:016x}", xxh3_64(&serde_json::to_vec(value).unwrap_or_default()))
}

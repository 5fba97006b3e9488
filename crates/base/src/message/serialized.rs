//! In JSON a message is a string: English, unless [`Catalogue::to_json`] is writing it.

use std::borrow::Cow;
use std::cell::Cell;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::{Catalogue, Message};

thread_local! {
    /// serde has no other way to hand something down to a member.
    static WRITING: Cell<Option<&'static Catalogue>> = const { Cell::new(None) };
}

impl Catalogue {
    /// `reply` with every message in it, however deep, in this language.
    pub fn to_json(&'static self, reply: &impl Serialize) -> serde_json::Result<serde_json::Value> {
        let outer = WRITING.replace(Some(self));
        let json = serde_json::to_value(reply);
        WRITING.set(outer);
        json
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&WRITING.get().unwrap_or(Catalogue::english()).word(self))
    }
}

impl JsonSchema for Message {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// For `serialize_with`, on a member whose text is [`Message::Kept`].
pub fn serialize_kept<S: Serializer>(english: &str, out: S) -> Result<S::Ok, S::Error> {
    Message::kept(english).serialize(out)
}

pub fn serialize_all_kept<S: Serializer>(english: &[String], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(english.iter().map(Message::kept))
}

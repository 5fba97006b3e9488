//! Says what serde found wrong with a value, without the names of Rust's types.

use super::Message;
use crate::message;
use crate::text::clip;

/// For an error of `serde_json`, which has its reason only as text.
pub fn value(error: &serde_json::Error) -> Message {
    if error.is_syntax() || error.is_eof() {
        return message!(
            "there is a mistake at line {line}, column {column}",
            line = error.line(),
            column = error.column()
        );
    }
    let text = error.to_string();
    let said = text.strip_suffix(&format!(" at line {} column {}", error.line(), error.column())).unwrap_or(&text);
    let (found, wanted) = said.rsplit_once(", expected ").unwrap_or((said, ""));
    if let Some(given) = found.strip_prefix("unknown variant ") {
        let choices = wanted.trim_start_matches("one of ").replace(" or ", ", ");
        return message!("{given} is not one of {choices}", given = clip(given, 80), choices);
    }
    if let Some(name) = found.strip_prefix("unknown field ") {
        let names = wanted.trim_start_matches("one of ").replace(" or ", ", ");
        return message!("unknown field {name}; the fields are {names}", name = clip(name, 80), names);
    }
    if let Some(name) = said.strip_prefix("missing field ") {
        return message!("missing field {name}", name);
    }
    if said.starts_with("data did not match any variant") {
        return message!("it has none of the forms that are accepted");
    }
    if found.starts_with("invalid ") { expected(wanted) } else { Message::kept(clip(said, 300)) }
}

fn expected(wanted: &str) -> Message {
    let up_to = |max: u32| message!("expected a whole number from {min} to {max}", min = 0, max);
    match wanted {
        "u8" => up_to(u8::MAX.into()),
        "u16" => up_to(u16::MAX.into()),
        "u32" => up_to(u32::MAX),
        "u64" | "usize" => message!("expected a whole number, 0 or more"),
        "i8" | "i16" | "i32" | "i64" | "isize" => message!("expected a whole number"),
        "f32" | "f64" => message!("expected a number"),
        "a boolean" => message!("expected true or false"),
        "a string" | "path string" | "string or map" | "variant identifier" => message!("expected text"),
        "a sequence" => message!("expected a list"),
        _ if wanted == "a map" || wanted.contains("struct ") || wanted.contains("enum ") => {
            message!("expected a mapping of names to values")
        }
        _ => Message::kept(format!("expected {wanted}")),
    }
}

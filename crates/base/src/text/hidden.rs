//! The user approves what they read, so what a model would read and a screen would hide or obey is spelt out.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn reveal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        let is_invisible = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e01ef}');
        if is_invisible || (c.is_control() && !matches!(c, '\n' | '\t')) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// `record` with every string revealed.
pub fn revealed<T: Serialize + DeserializeOwned>(record: &T) -> T {
    let mut value = serde_json::json!(record);
    super::strings_in(&mut value).for_each(|text| *text = reveal(text));
    serde_json::from_value(value).expect("only free text has changed")
}

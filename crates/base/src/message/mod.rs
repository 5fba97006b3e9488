//! What the engine says, as a code and its values, so that the way in can word it in its reader's language.
//!
//! As in gettext, the code is the English wording with a `{name}` for each value. So a message prints as English, which
//! is what models, logs and the command line get, and a [`Catalogue`] words it in another language.

mod catalogue;
pub mod invalid;
mod recognition;
mod serialized;
mod values;

use std::fmt;

pub use catalogue::Catalogue;
pub use serialized::{serialize_all_kept, serialize_kept};
pub use values::ToMessage;

/// `message!("Task {id} has {steps}.", id, steps = counted(2, "step"))`
#[macro_export]
macro_rules! message {
    ($code:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        // Inside a constant no variable can be captured, so this compiles only if the names are those of the code.
        const _: fn() -> String = || format!($code $(, $name = "")*);
        $crate::message::Message::Coded {
            code: $code,
            values: vec![$((stringify!($name), $crate::message!(@value $name $($value)?))),*],
        }
    }};
    (@value $name:ident) => { $crate::message::ToMessage::to_message(&$name) };
    (@value $name:ident $value:expr) => { $crate::message::ToMessage::to_message(&$value) };
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Coded {
        code: &'static str,
        values: Vec<(&'static str, Message)>,
    },
    /// The same in every language: a title, a path, a number.
    Verbatim(String),
    /// `2 files`
    Counted {
        number: usize,
        noun: &'static str,
    },
    Joined {
        parts: Vec<Message>,
        joint: &'static str,
    },
    /// English that has lost its code, because it was stored or came from a library. The catalogue tries to recognise it.
    Kept(String),
}

impl Message {
    pub fn kept(english: impl ToString) -> Message {
        Message::Kept(english.to_string())
    }

    pub fn joined(parts: impl IntoIterator<Item: ToMessage>, joint: &'static str) -> Message {
        Message::Joined { parts: parts.into_iter().map(ToMessage::into_message).collect(), joint }
    }

    pub fn lines(lines: impl IntoIterator<Item: ToMessage>) -> Message {
        Message::joined(lines, "\n")
    }

    pub fn sentences(sentences: impl IntoIterator<Item: ToMessage>) -> Message {
        Message::joined(sentences, " ")
    }

    pub fn list(items: impl IntoIterator<Item: ToMessage>) -> Message {
        Message::joined(items, ", ")
    }

    pub fn indented(self) -> Message {
        message!("  {line}", line = self)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Catalogue::english().word(self))
    }
}

impl std::error::Error for Message {}

/// The input was not understood, as opposed to understood and refused.
#[derive(Debug)]
pub struct Usage(pub Message);

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Usage {}

pub fn counted(number: usize, noun: &'static str) -> Message {
    Message::Counted { number, noun }
}

/// Marks English that travels as plain text and may become [`Message::Kept`], so that the catalogues' test finds it.
pub const fn phrase(english: &'static str) -> &'static str {
    english
}

/// `5 min ago`
pub fn ago(time: jiff::Timestamp) -> Message {
    match time.duration_until(jiff::Timestamp::now()).as_mins() {
        ..1 => message!("just now"),
        minutes @ ..60 => message!("{minutes} min ago", minutes),
        minutes @ ..2880 => message!("{hours} h ago", hours = minutes / 60),
        minutes => message!("{days} days ago", days = minutes / 1440),
    }
}

#[cfg(test)]
mod tests;

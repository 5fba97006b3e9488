//! What may be a value of a message. Enums are left out on purpose: their keys are no words for a reader.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::{Message, Usage};

pub trait ToMessage {
    fn to_message(&self) -> Message;

    fn into_message(self) -> Message
    where
        Self: Sized,
    {
        self.to_message()
    }
}

macro_rules! verbatim {
    ($($type:ty),*) => {$(
        impl ToMessage for $type {
            fn to_message(&self) -> Message {
                Message::Verbatim(self.to_string())
            }
        }
    )*};
}

verbatim!(str, String, Cow<'_, str>, std::path::Display<'_>, usize, u32, u64, i32, i64, f32, f64, serde_json::Value);

impl<T: ToMessage + ?Sized> ToMessage for &T {
    fn to_message(&self) -> Message {
        (**self).to_message()
    }
}

impl ToMessage for Message {
    fn to_message(&self) -> Message {
        self.clone()
    }

    fn into_message(self) -> Message {
        self
    }
}

impl ToMessage for Path {
    fn to_message(&self) -> Message {
        self.display().to_message()
    }
}

impl ToMessage for PathBuf {
    fn to_message(&self) -> Message {
        self.display().to_message()
    }
}

impl ToMessage for io::Error {
    fn to_message(&self) -> Message {
        Message::kept(self)
    }
}

/// With its causes, as `{:#}` prints it.
impl ToMessage for anyhow::Error {
    fn to_message(&self) -> Message {
        // anyhow hands out no context but the outermost.
        let context = self.downcast_ref::<Message>();
        let links = self.chain().map(|link| {
            let own = link.downcast_ref::<Message>().or_else(|| link.downcast_ref().map(|Usage(message)| message));
            let known = own.or_else(|| context.filter(|context| context.to_string() == link.to_string()));
            known.cloned().unwrap_or_else(|| Message::kept(link))
        });
        Message::joined(links, ": ")
    }
}

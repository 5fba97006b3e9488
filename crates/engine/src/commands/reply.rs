//! What a command answers.

use serde_json::{Value, json};
use throughline_base::message::{Catalogue, Message};
use throughline_base::text::hidden;

/// An answer for people, and the same for programs. The first line of `text` stands alone: dsh may show no more.
pub struct Reply<Text = String> {
    pub text: Text,
    pub json: Value,
}

impl Reply<Message> {
    pub(super) fn help(text: Message) -> Reply<Message> {
        Reply { json: json!({ "help": text }), text }
    }

    /// What a repository's text hides from the eye is shown, since the reader may be about to trust it.
    pub fn worded(self, catalogue: &Catalogue) -> Reply {
        Reply { text: hidden::reveal(&catalogue.word(&self.text)), json: self.json }
    }
}

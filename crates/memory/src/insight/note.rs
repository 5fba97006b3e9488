//! What else a save or a move did. Models and commands get each as a sentence; the panel words it in the user's language.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage, counted};

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Note {
    /// `version` is the one to go back to. A change that waits for approval is undone without one.
    Replaced {
        id: String,
        version: Option<usize>,
        lost: Vec<Lost>,
    },
    Opposed {
        id: String,
        says: String,
    },
    Similar {
        id: String,
        says: String,
    },
    PromotedToProject {
        tasks: usize,
    },
    PromotedToGlobal,
    AwaitsTrust,
    /// A model changed or forgot a global insight that the user had approved.
    ChangeAwaitsTrust,
    /// Changes that waited for approval were dropped.
    TurnedDown {
        count: usize,
    },
    /// Anchored symbols or files that were not found again.
    CodeGone {
        names: Vec<String>,
    },
    /// It was saved without files or symbols, and its own words name these.
    AnchoredToNamed {
        names: Vec<String>,
    },
    /// A global insight is tied to the code of another project.
    AnchoredElsewhere,
    /// Decay or a cap archived others; `ids` are the first few.
    Retired {
        count: usize,
        ids: Vec<String>,
        reason: String,
    },
    OutsideFiles {
        files: Vec<String>,
    },
    /// Such as why a symbol could not be anchored.
    Detail {
        text: Message,
    },
}

/// A field as it read before it was replaced.
#[derive(Serialize, JsonSchema)]
pub struct Lost {
    pub field: String,
    pub text: String,
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.to_message().fmt(out)
    }
}

impl ToMessage for Note {
    fn to_message(&self) -> Message {
        match self {
            Note::Opposed { id, says } => message!(
                "Conflict: {id} says the opposite: \"{says}\". Both are kept; forget the one that is wrong.",
                id,
                says
            ),
            Note::Replaced { id, version, lost } => replaced(id, *version, lost),
            Note::Similar { id, says } => message!(
                "Kept apart from the similar {id}: \"{says}\". If this one replaces it, forget that one.",
                id,
                says
            ),
            Note::PromotedToProject { tasks } => message!("Promoted to the project: {tasks} tasks have met it.", tasks),
            Note::PromotedToGlobal => message!("Promoted to global: another project has learnt the same."),
            Note::AwaitsTrust => {
                message!("It works in this project now, and in others once the user approves it with /insight trust.")
            }
            Note::ChangeAwaitsTrust => message!(
                "That holds in this project now. Others keep the approved text until the user runs /insight trust."
            ),
            Note::TurnedDown { count } => message!(
                "Turned down {changes} that waited for approval. Any text in it is kept as history.",
                changes = counted(*count, "change")
            ),
            Note::CodeGone { names } => message!(
                "Gone from the code: {names}. The insight stays marked for review until its `symbols` or `files` are edited.",
                names = Message::list(names)
            ),
            Note::AnchoredToNamed { names } => message!(
                "Anchored to the code that it names: {names}. It is marked for review when that changes.",
                names = Message::list(names)
            ),
            Note::AnchoredElsewhere => {
                message!("Its code is in another project, so its anchors were left as they are.")
            }
            Note::Retired { count, ids, reason } => message!(
                "Archived {insights}, {reason}: {ids}. /insight restore <id> brings one back.",
                insights = counted(*count, "insight"),
                reason = Message::kept(reason),
                ids = Message::list(ids.iter().map(String::as_str).chain((*count > ids.len()).then_some("…"))),
            ),
            Note::OutsideFiles { files } => {
                message!("Left out, being outside the project: {files}.", files = Message::list(files))
            }
            Note::Detail { text } => text.clone(),
        }
    }
}

fn replaced(id: &str, version: Option<usize>, lost: &[Lost]) -> Message {
    let target = version.map_or_else(|| id.to_owned(), |number| format!("{id} {number}"));
    let way_back = message!("The earlier text is kept as history. /insight revert {target} brings it back.", target);
    if lost.is_empty() {
        return way_back;
    }
    let quoted = |Lost { field, text }: &Lost| message!("{field} \"{text}\"", field = Message::kept(field), text);
    Message::sentences([message!("Replaced {fields}.", fields = Message::list(lost.iter().map(quoted))), way_back])
}

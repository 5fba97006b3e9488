//! What else a save or a move did. Models and commands get each as a sentence; the panel words it in the user's language.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use throughline_base::text;

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Note {
    Opposed {
        id: String,
        says: String,
    },
    Similar {
        id: String,
        title: String,
    },
    PromotedToProject {
        tasks: usize,
    },
    PromotedToGlobal,
    AwaitsTrust,
    /// A duplicate at the destination of a move was archived.
    Folded {
        id: String,
        title: String,
    },
    /// Decay or a cap archived others; `ids` are the first few.
    Retired {
        count: usize,
        ids: Vec<String>,
        reason: String,
    },
    OutsideFiles {
        files: Vec<String>,
    },
    /// In English only, such as why a symbol could not be anchored.
    Detail {
        text: String,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Note::Opposed { id, says } => {
                write!(f, "Conflict: {id} says the opposite: \"{says}\". Both are kept; forget the one that is wrong.")
            }
            Note::Similar { id, .. } => {
                write!(f, "Kept apart from the similar {id}; if this one replaces it, forget that one.")
            }
            Note::PromotedToProject { tasks } => write!(f, "Promoted to the project: {tasks} tasks have met it."),
            Note::PromotedToGlobal => f.write_str("Promoted to global: another project has learnt the same."),
            Note::AwaitsTrust => f.write_str(
                "It works in this project now, and in others once the user approves it with /insight trust.",
            ),
            Note::Folded { id, .. } => write!(f, "Archived {id}, which was on the same subject there."),
            Note::Retired { count, ids, reason } => {
                let (insights, more) = (text::count(*count, "insight"), if *count > ids.len() { ", …" } else { "" });
                write!(
                    f,
                    "Archived {insights}, {reason}: {}{more}. /insight restore <id> brings one back.",
                    ids.join(", ")
                )
            }
            Note::OutsideFiles { files } => write!(f, "Left out, being outside the project: {}.", files.join(", ")),
            Note::Detail { text } => f.write_str(text),
        }
    }
}

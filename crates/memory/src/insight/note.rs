//! What else a save or a move did. Models and commands get each as a sentence; the panel words it in the user's language.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use throughline_base::text;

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
    /// In English only, such as why a symbol could not be anchored.
    Detail {
        text: String,
    },
}

/// A field as it read before it was replaced.
#[derive(Serialize, JsonSchema)]
pub struct Lost {
    pub field: String,
    pub text: String,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Note::Opposed { id, says } => {
                write!(f, "Conflict: {id} says the opposite: \"{says}\". Both are kept; forget the one that is wrong.")
            }
            Note::Replaced { id, version, lost } => {
                if !lost.is_empty() {
                    let quoted: Vec<_> =
                        lost.iter().map(|Lost { field, text }| format!("{field} \"{text}\"")).collect();
                    write!(f, "Replaced {}. ", quoted.join(", "))?;
                }
                let version = version.map(|number| format!(" {number}")).unwrap_or_default();
                write!(f, "The earlier text is kept as history. /insight revert {id}{version} brings it back.")
            }
            Note::Similar { id, says } => {
                write!(f, "Kept apart from the similar {id}: \"{says}\". If this one replaces it, forget that one.")
            }
            Note::PromotedToProject { tasks } => write!(f, "Promoted to the project: {tasks} tasks have met it."),
            Note::PromotedToGlobal => f.write_str("Promoted to global: another project has learnt the same."),
            Note::AwaitsTrust => f.write_str(
                "It works in this project now, and in others once the user approves it with /insight trust.",
            ),
            Note::ChangeAwaitsTrust => f.write_str(
                "That holds in this project now. Others keep the approved text until the user runs /insight trust.",
            ),
            Note::TurnedDown { count } => write!(
                f,
                "Turned down {} that waited for approval. Any text in it is kept as history.",
                text::count(*count, "change")
            ),
            Note::CodeGone { names } => write!(
                f,
                "Gone from the code: {}. The insight stays marked for review until its `symbols` or `files` are edited.",
                names.join(", ")
            ),
            Note::AnchoredToNamed { names } => write!(
                f,
                "Anchored to the code that it names: {}. It is marked for review when that changes.",
                names.join(", ")
            ),
            Note::AnchoredElsewhere => {
                f.write_str("Its code is in another project, so its anchors were left as they are.")
            }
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

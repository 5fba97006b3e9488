//! One thing that was said or done in a task, as its journal keeps it: word for word, within a cap, without secrets.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::message::phrase;
use throughline_base::text::secrets;

const MAX_MESSAGE_CHARS: usize = 24_000;
pub const MAX_WORDS_CHARS: usize = 4000;
const MAX_COMMAND_CHARS: usize = 600;
/// Past this many passing remarks of the agent's, the oldest go.
const MAX_REMARKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum MomentKind {
    /// A message of the person's.
    Person,
    /// Words of the agent's.
    Agent,
    PersonNote,
    AgentNote,
    /// A check, such as a run of the tests, by how it ended.
    Failed,
    Passed,
    /// A check whose outcome neither its exit code nor its output told.
    Ran,
    /// A command that took changes back.
    Undo,
    Commit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Moment {
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub kind: MomentKind,
    /// The words, the command, or a commit's short hash and subject.
    pub text: String,
    /// The lines in which a check failed.
    pub detail: String,
    /// A later moment with the same subject takes this one's place. Only checks and commits have one.
    pub subject: String,
}

impl Moment {
    pub fn new(kind: MomentKind, text: &str) -> Moment {
        let cap = match kind {
            MomentKind::Person => MAX_MESSAGE_CHARS,
            MomentKind::Agent | MomentKind::PersonNote | MomentKind::AgentNote => MAX_WORDS_CHARS,
            _ => MAX_COMMAND_CHARS,
        };
        Moment { at: Timestamp::now(), kind, text: capped(text, cap), detail: String::new(), subject: String::new() }
    }

    pub fn about(self, subject: &str, detail: &str) -> Moment {
        Moment { subject: capped(subject, MAX_COMMAND_CHARS), detail: capped(detail, 2 * MAX_COMMAND_CHARS), ..self }
    }

    pub fn is_note(&self) -> bool {
        matches!(self.kind, MomentKind::PersonNote | MomentKind::AgentNote)
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + self.detail.len() + self.subject.len()
    }

    /// Who or what it was, for a line that quotes it.
    pub fn label(&self) -> &'static str {
        match self.kind {
            MomentKind::Person => phrase("the user said"),
            MomentKind::Agent => phrase("the agent said"),
            MomentKind::PersonNote => phrase("the user noted"),
            MomentKind::AgentNote => phrase("the agent noted"),
            MomentKind::Failed => phrase("FAILED"),
            MomentKind::Passed => phrase("passed"),
            MomentKind::Ran => phrase("ran"),
            MomentKind::Undo => phrase("undid changes"),
            MomentKind::Commit => phrase("committed"),
        }
    }
}

/// Masked before it is cut, since half a secret would no longer be recognised. Both ends are kept, because people put
/// what they want before or after what they paste.
fn capped(text: &str, cap: usize) -> String {
    let text = secrets::mask(text.trim());
    let chars = text.chars().count();
    if chars <= cap {
        return text.into_owned();
    }
    let (head, tail): (String, String) =
        (text.chars().take(cap * 2 / 3).collect(), text.chars().skip(chars - cap / 3).collect());
    format!("{head}\n[… {} characters were not kept …]\n{tail}", chars - cap * 2 / 3 - cap / 3)
}

/// For each moment, whether it is the agent's last words before the person spoke again or the record ends.
pub fn are_last_words(moments: &[Moment]) -> Vec<bool> {
    let (mut flags, mut turn_has_ended) = (vec![false; moments.len()], true);
    for (at, moment) in moments.iter().enumerate().rev() {
        match moment.kind {
            MomentKind::Agent => flags[at] = std::mem::take(&mut turn_has_ended),
            MomentKind::Person => turn_has_ended = true,
            _ => {}
        }
    }
    flags
}

/// The positions of the moments to drop so that the rest, notes aside, fit in `max_bytes`. Passing remarks go first and
/// the person's messages last, the oldest of each first. The opening request and the notes never go.
pub fn to_drop(moments: &[Moment], max_bytes: usize) -> Vec<usize> {
    let last_words = are_last_words(moments);
    let is_remark = |at: usize| moments[at].kind == MomentKind::Agent && !last_words[at];
    let request = moments.iter().position(|moment| moment.kind == MomentKind::Person);
    let mut droppable: Vec<usize> =
        (0..moments.len()).filter(|&at| !moments[at].is_note() && Some(at) != request).collect();
    droppable.sort_by_key(|&at| (!is_remark(at), moments[at].kind == MomentKind::Person));

    let surplus_remarks = (0..moments.len()).filter(|&at| is_remark(at)).count().saturating_sub(MAX_REMARKS);
    let mut bytes: usize = moments.iter().filter(|moment| !moment.is_note()).map(Moment::bytes).sum();
    let mut dropped = Vec::new();
    for at in droppable {
        if bytes <= max_bytes && dropped.len() >= surplus_remarks {
            break;
        }
        bytes -= moments[at].bytes();
        dropped.push(at);
    }
    dropped
}

#[cfg(test)]
mod tests {
    use super::MomentKind::*;
    use super::*;

    #[test]
    fn remarks_go_first_and_the_request_and_notes_never() {
        let kinds = [Person, Agent, Agent, AgentNote, Person, Failed, Agent];
        let moments = kinds.map(|kind| Moment::new(kind, "0123456789"));
        assert_eq!(to_drop(&moments, 60), [0usize; 0]);
        assert_eq!(to_drop(&moments, 40), [1, 2]);
        assert_eq!(to_drop(&moments, 0), [1, 2, 5, 6, 4]);
    }

    #[test]
    fn a_long_message_keeps_both_ends() {
        let text = Moment::new(Person, &format!("Fix this:\n{}\nDon't push.", "日志 ".repeat(20_000))).text;
        assert!(text.starts_with("Fix this:") && text.ends_with("Don't push.") && text.contains("were not kept"));
    }
}

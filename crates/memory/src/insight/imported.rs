//! What an import does to an insight that the store already has under that id.

use jiff::Timestamp;

use super::model::{Insight, Proposal};
use super::note::Note;
use super::rows::{Row, Trust};
use super::versions::lost_between;

impl Row {
    /// Takes in `theirs`, which has this much `trust`, and says whether anything changed. The newer text is served
    /// and the other joins the history, except that an approved text stays in use until the new one is approved too.
    /// `replaced` gains a note if approved text gave way. Other text is not quoted, as the note can reach a model.
    pub fn take_in(&mut self, theirs: Insight, trust: Trust, replaced: &mut Vec<Note>) -> bool {
        let ours = &mut self.insight;
        let state = |insight: &Insight| (insight.archived, insight.draft, insight.deleted_at.is_some());
        let differs = ours.content != theirs.content || state(ours) != state(&theirs);
        if !differs {
            // Its source has taken back whatever change it asked for before.
            return ours.turn_down(|proposal| proposal.works_in.is_none()) > 0;
        } else if theirs.updated_at < ours.updated_at {
            let is_known = ours.history.iter().any(|earlier| earlier.content == theirs.content);
            if is_known || ours.content == theirs.content {
                return false;
            }
            ours.history.push(theirs.as_revision(ours.updated_at));
        } else if self.trust == Trust::Everywhere && trust != Trust::Everywhere {
            let works_in = if let Trust::OnlyIn(project) = trust { Some(project) } else { None };
            let forgets =
                (theirs.archived || theirs.deleted_at.is_some()) && !ours.archived && ours.deleted_at.is_none();
            let content = if forgets { ours.content.clone() } else { theirs.content };
            ours.propose(Proposal { forgets, made_at: theirs.updated_at, ..Proposal::to_say(content, ours, works_in) });
        } else {
            ours.turn_down(|proposal| proposal.works_in.is_none());
            let lost = lost_between(&ours.content, &theirs.content);
            if ours.revise(theirs.content, Timestamp::now()) {
                if self.trust == Trust::Everywhere {
                    replaced.push(Note::Replaced { id: ours.id.clone(), version: Some(ours.history.len()), lost });
                }
                self.trust = trust;
            }
            (ours.archived, ours.draft, ours.updated_at) = (theirs.archived, theirs.draft, theirs.updated_at);
            ours.deleted_at = ours.deleted_at.or(theirs.deleted_at);
        }
        true
    }
}

//! Makes, accepts and turns down the changes to an approved insight that wait for the user.
//!
//! A change is kept beside the approved text, which so stays in use, also for an earlier release that shares the store.

use jiff::Timestamp;

use super::model::{Content, Insight, Proposal, Revision};
use crate::store::projects::ProjectId;

impl Proposal {
    /// `seen` is the insight as whoever changes it saw it.
    pub fn to_say(content: Content, seen: &Insight, works_in: Option<ProjectId>) -> Proposal {
        let (anchors, anchored_in) = (seen.anchors.clone(), seen.anchored_in);
        Proposal { works_in, made_at: Timestamp::now(), forgets: false, content, anchors, anchored_in }
    }

    pub fn to_forget(insight: &Insight, works_in: ProjectId) -> Proposal {
        Proposal { forgets: true, ..Proposal::to_say(insight.content.clone(), insight, Some(works_in)) }
    }
}

impl Insight {
    pub fn proposal_of(&self, project: ProjectId) -> Option<&Proposal> {
        self.proposals.iter().find(|proposal| proposal.works_in == Some(project))
    }

    /// The one that the user is asked about in `project`: its own, or else the latest.
    pub fn next_proposal(&self, project: ProjectId) -> Option<&Proposal> {
        self.proposal_of(project).or(self.proposals.last())
    }

    /// The insight as `project` is served it, if that differs from what is approved.
    pub fn as_changed_in(&self, project: ProjectId) -> Option<Insight> {
        let proposal = self.proposal_of(project)?;
        let mut changed = self.clone();
        changed.content = proposal.content.clone();
        (changed.anchors, changed.anchored_in) = (proposal.anchors.clone(), proposal.anchored_in);
        if proposal.forgets {
            changed.deleted_at.get_or_insert(proposal.made_at);
        }
        Some(changed)
    }

    /// Takes the place of any earlier proposal from the same source.
    pub fn propose(&mut self, proposal: Proposal) {
        self.turn_down(|earlier| earlier.works_in == proposal.works_in);
        if proposal.forgets || proposal.content != self.content {
            self.proposals.push(proposal);
        }
    }

    pub(super) fn accept(&mut self, proposal: &Proposal) {
        self.proposals.retain(|other| other != proposal);
        if proposal.forgets {
            self.deleted_at.get_or_insert(Timestamp::now());
        } else {
            self.revise(proposal.content.clone(), Timestamp::now());
            (self.anchors, self.anchored_in) = (proposal.anchors.clone(), proposal.anchored_in);
        }
        if proposal.works_in.is_none() {
            // The next import compares this time with its own, to tell whether the text was edited here since.
            self.updated_at = proposal.made_at;
        }
    }

    /// Drops the proposals that `chosen` picks, and says how many. Their text joins the history, so none is lost.
    pub fn turn_down(&mut self, chosen: impl Fn(&Proposal) -> bool) -> usize {
        let (dropped, kept): (Vec<_>, Vec<_>) = std::mem::take(&mut self.proposals).into_iter().partition(chosen);
        self.proposals = kept;
        let count = dropped.len();
        for Proposal { forgets, content, anchors, anchored_in, .. } in dropped {
            if !forgets {
                self.history.push(Revision { replaced_at: Timestamp::now(), content, anchors, anchored_in });
            }
        }
        count
    }
}

//! Decides which task a model's todo list belongs to, and writes it there without destroying anything.
//!
//! The list was composed some seconds before it arrives, so it is judged by what the model knew when it was asked.
//! When in doubt it starts a new task: one task too many loses nothing.

use anyhow::Result;
use throughline_memory::store::Worth;
use throughline_memory::task::likeness::{Overlap, overlap};
use throughline_memory::task::merge::merged;
use throughline_memory::task::model::{Step, StepStatus, Task};
use throughline_memory::task::naming;

use super::memory::Memory;
use super::planning_memo::{Heard, View};
use super::tasks::plan_of;

impl Memory<'_> {
    /// Takes the whole list that the model has written. An empty one is no list: see `Planning::cleared`.
    pub fn take_list(&self, list: &[Step]) -> Result<()> {
        let bound_id = self.bound_task()?.map(|task| task.id);
        // Copied, because the conversation may go on while the store is busy.
        let before = self.call.memo(|memo| memo.planning.clone());
        let (view, heard) = self.model_view()?;
        // A choice that the person has made since the model was asked stands.
        let may_bind = bound_id == view.task;

        let continued = self.continued_task(&view, heard, &before.request, list)?;
        let stays = continued.as_ref().is_some_and(|task| view.task.as_ref() == Some(&task.id));
        let write = |task: &mut Task, known: &[Step]| {
            task.steps = merged(task, known, list);
            task.planned_in = Some(self.call.conversation.id.clone());
            task.standing.branch = task.standing.branch.take().or_else(|| self.branch());
        };

        let task = match continued {
            Some(continued) => {
                let known = if stays { &view.steps } else { &continued.steps };
                let task = self.tasks.change(&continued.id, Worth::Precious, |task| {
                    write(task, known);
                    Ok(())
                })?;
                let has_gone_back = !stays && may_bind && heard != Heard::Nothing;
                if has_gone_back { self.switch_to(&task.id)? } else { task }
            }
            None => {
                // A request that an earlier list has answered would give two tasks one name.
                let request = if heard == Heard::Request { &*before.request } else { "" };
                let mut task = Task { title: naming::title(request, list), ..Task::default() };
                write(&mut task, &[]);
                if may_bind { self.start_task(task)? } else { self.tasks.create(None, task)? }
            }
        };
        // What was said and done for a new request has been going to the task that was current meanwhile.
        if stays || view.task.is_none() || heard != Heard::Nothing {
            self.file_request_under(&task.id)?;
        }
        self.call.memo(|memo| memo.planning.wrote(&task.id, list, &before));
        self.show_outcome(&task, list, bound_id.as_ref() != Some(&task.id))
    }

    /// For an agent that adds its steps one at a time: the whole list that it has in mind once `step` is added.
    pub fn list_with(&self, step: Step) -> Result<Vec<Step>> {
        let (view, heard) = self.model_view()?;
        let mut list = view.steps;
        let is_in_hand = heard == Heard::Nothing && view.is_own;
        // Adding a step destroys nothing, so a common subject is reason enough to stay with an unfinished task.
        let is_related =
            heard == Heard::Encouragement || overlap(&list, std::slice::from_ref(&step)) != Overlap::Nothing;
        if !is_in_hand && (Step::are_done(&list) || !is_related) {
            list.clear();
        }
        if list.iter().all(|known| known.content != step.content) {
            list.push(step);
        }
        Ok(list)
    }

    /// For the same agents: the list that holds the step which they know as `content`, and its position there.
    pub fn list_holding(&self, content: &str) -> Result<Option<(Vec<Step>, usize)>> {
        let (view, _) = self.model_view()?;
        if let Some(at) = view.steps.iter().position(|step| step.content == content) {
            return Ok(Some((view.steps, at)));
        }
        for task in self.tasks.planned_in(&self.call.conversation.id)? {
            let wording = task.wording_now(content);
            if let Some(at) = task.steps.iter().position(|step| step.content == wording) {
                return Ok(Some((task.steps, at)));
            }
        }
        Ok(None)
    }

    fn model_view(&self) -> Result<(View, Heard)> {
        let (view, heard) = self.call.memo(|memo| (memo.planning.view.clone(), memo.planning.heard));
        match view {
            Some(view) => Ok((view, heard)),
            None => Ok((View::of(self.bound_task()?.as_ref(), false), heard)),
        }
    }

    /// The task that `list` carries on, if any.
    fn continued_task(&self, view: &View, heard: Heard, request: &str, list: &[Step]) -> Result<Option<Task>> {
        let in_view = match &view.task {
            Some(id) => self.tasks.find(id)?.filter(|row| row.trusted).map(|row| row.task),
            None => None,
        };
        let shared = overlap(&view.steps, list);
        // The steps of a finished task, all to do again, are the next release or the next report: work of its own.
        let is_repeated = heard == Heard::Request
            && Step::are_done(&view.steps)
            && list.iter().all(|step| step.status != StepStatus::Completed);
        // A task without steps takes the first list, unless it is work that was done for an earlier, other request.
        let is_other_work = |task: &Task| {
            let mut earlier_files = task.files.clone();
            self.call.memo(|memo| earlier_files.retain(|file| !memo.recording.is_new_since_the_request(file)));
            let names = earlier_files.iter().map(|file| &*file.path);
            let subject = Vec::from_iter([&*task.title].into_iter().chain(names).map(Step::pending));
            let is_unrelated = |asked: &[Step]| overlap(&subject, asked) == Overlap::Nothing;
            task.is_finished()
                || (task.edited().count() > 0 && is_unrelated(list) && is_unrelated(&[Step::pending(request)]))
        };
        let is_new_request = heard == Heard::Request && !request.is_empty();
        let is_unplanned = view.steps.is_empty() && !(is_new_request && in_view.as_ref().is_some_and(is_other_work));
        let awaits_a_plan = is_unplanned && (view.is_own || heard != Heard::Nothing);
        if in_view.is_some() && (awaits_a_plan || (shared == Overlap::MostSteps && !is_repeated)) {
            return Ok(in_view);
        }
        for earlier in self.tasks.planned_in(&self.call.conversation.id)? {
            // Until it hears something new, a model goes on with its list even if the task was put away meanwhile.
            let can_go_on = heard == Heard::Nothing || !(earlier.archived || earlier.is_finished());
            if can_go_on && overlap(&earlier.steps, list) == Overlap::MostSteps {
                return Ok(Some(earlier));
            }
        }
        let is_revised = match heard {
            Heard::Request => false,
            Heard::Encouragement => shared == Overlap::Subject,
            Heard::Nothing => view.is_own,
        };
        Ok(in_view.filter(|_| is_unplanned || (is_revised && !Step::are_done(&view.steps))))
    }

    /// Brings the host's list up to date, and has the next step show the task unless the model knows all of it.
    fn show_outcome(&self, task: &Task, list: &[Step], is_newly_bound: bool) -> Result<()> {
        let Some(bound) = self.bound_task()? else { return Ok(()) };
        self.show_steps(&bound.steps);
        if bound.id != task.id {
            return Ok(());
        }
        let skips_echo = self.call.app.config.auto_context.card.skip_echo_self_todo;
        self.call.memo(|memo| {
            memo.planning.was_merged = task.steps != list;
            let shown = &mut memo.shown;
            if is_newly_bound {
                shown.record_of = Some(task.id.clone());
            }
            match &mut shown.plan {
                plan if memo.planning.was_merged || !skips_echo => *plan = None,
                plan if is_newly_bound => (*plan, shown.insights) = (Some(plan_of(task)), 0),
                Some((id, _, steps)) if *id == task.id => steps.clone_from(&task.steps),
                plan => *plan = None,
            }
        });
        Ok(())
    }
}

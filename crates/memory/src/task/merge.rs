//! Joins a model's new todo list with the edits that others have made since the model last saw the task.

use rustc_hash::FxHashSet;

use super::likeness::pair;
use super::model::{Step, StepStatus, Task};

/// A step of the result, with its position in the task if it is one of the task's present steps.
type Placed = (Step, Option<usize>);

/// `known` is what the model took the task's steps to be when it wrote `list`. Where both sides have changed the same
/// thing, the task's side wins, because that is a person's and the model has yet to hear of it.
pub fn merged(task: &Task, known: &[Step], list: &[Step]) -> Vec<Step> {
    if task.steps == known {
        return list.to_vec();
    }
    let now = &task.steps;
    let reworded: Vec<Step> =
        known.iter().map(|step| Step { content: task.wording_now(&step.content), ..*step }).collect();
    let place_now = pair(now, &reworded);

    let mut result: Vec<Placed> = Vec::new();
    for (step, known_at) in list.iter().zip(pair(known, list)) {
        let Some(known_at) = known_at else {
            result.push((step.clone(), None));
            continue;
        };
        // A known step that has no place in the task any more was removed, and stays out.
        if let Some(at) = place_now[known_at] {
            result.push((merged_step(&known[known_at], &now[at], step), Some(at)));
        }
    }
    if !place_now.iter().flatten().is_sorted() {
        follow_the_tasks_order(&mut result);
    }

    let untouched: FxHashSet<usize> =
        place_now.iter().zip(known).filter_map(|(at, step)| at.filter(|&at| now[at] == *step)).collect();
    for (at, step) in now.iter().enumerate() {
        if !untouched.contains(&at) {
            keep(&mut result, step, at, at + 1 == now.len());
        }
    }
    // The host refuses a list that has a step twice.
    let mut seen = FxHashSet::default();
    result.into_iter().map(|(step, _)| step).filter(|step| seen.insert(step.content.clone())).collect()
}

fn merged_step(known: &Step, now: &Step, written: &Step) -> Step {
    let content = if now.content == known.content { &written.content } else { &now.content };
    let status = match (now.status, written.status) {
        (unchanged, written) if unchanged == known.status => written,
        (_, StepStatus::Completed) if known.status != StepStatus::Completed => StepStatus::Completed,
        (now, _) => now,
    };
    Step { content: content.clone(), status }
}

/// Puts the task's own steps into the task's order. The model's new steps stay where they are.
fn follow_the_tasks_order(result: &mut [Placed]) {
    let mut in_order: Vec<Placed> = result.iter().filter(|(_, at)| at.is_some()).cloned().collect();
    in_order.sort_by_key(|(_, at)| *at);
    for (slot, placed) in result.iter_mut().filter(|(_, at)| at.is_some()).zip(in_order) {
        *slot = placed;
    }
}

/// Makes sure that a step which was added or edited is in the result, after the step that it follows in the task.
fn keep(result: &mut Vec<Placed>, step: &Step, at: usize, is_last: bool) {
    if result.iter().any(|(other, place)| *place == Some(at) || other.content == step.content) {
        return;
    }
    let after_predecessor = result.iter().rposition(|(_, place)| place.is_some_and(|place| place < at));
    let position = if is_last { result.len() } else { after_predecessor.map_or(0, |position| position + 1) };
    result.insert(position, (step.clone(), Some(at)));
}

#[cfg(test)]
mod tests {
    use super::super::steps::{StepEdit, StepRef};
    use super::*;

    /// `x` before a step completes it.
    fn steps(list: &str) -> Vec<Step> {
        let step = |word: &str| match word.strip_prefix('x') {
            Some(content) => Step { content: content.into(), status: StepStatus::Completed },
            None => Step::pending(word),
        };
        list.split(' ').map(step).collect()
    }

    fn check(edits: &[StepEdit], written: &str, expected: &str) {
        let known = steps("Map Cache Retry");
        let mut task = Task { steps: known.clone(), ..Task::default() };
        edits.iter().for_each(|edit| edit.apply(&mut task).unwrap());
        assert_eq!(merged(&task, &known, &steps(written)), steps(expected));
    }

    fn at(at: usize) -> StepRef {
        StepRef { at, content: None }
    }

    #[test]
    fn each_kind_of_edit_survives_and_so_does_the_models_progress() {
        let reword = |text: &str| StepEdit::Text { step: at(1), text: text.into() };
        let add = || StepEdit::Add { text: "Ship".into() };
        check(&[reword("Store"), reword("Keep")], "xMap xCache Retry", "xMap xKeep Retry");
        check(&[add()], "xMap Cache Retry Log", "xMap Cache Retry Log Ship");
        check(&[add()], "xMap Cache Retry xShip", "xMap Cache Retry xShip");
        check(&[StepEdit::Remove { step: at(1) }], "xMap Cache Log Retry", "xMap Log Retry");
        check(&[StepEdit::Move { step: at(2), to: at(1) }], "xMap Cache Retry Log", "xMap Retry Cache Log");
        check(&[StepEdit::Status { step: at(2), status: StepStatus::Completed }], "xMap Retry", "xMap xRetry");
        check(&[reword("Store")], "xMap Retry", "xMap Store Retry");
        check(&[StepEdit::Remove { step: at(2) }, add()], "xMap xCache xRetry", "xMap xCache Ship");
    }
}

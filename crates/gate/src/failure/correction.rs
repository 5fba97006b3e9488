//! Decides whether a later command has corrected a failure, and words that as a lesson.
//!
//! There are two kinds of evidence. Either nothing changed but the way of running the same command, which then works.
//! Or what changed is what the error spoke of, such as the package that it missed, and the error is gone.

use throughline_base::text::clip;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::trigger::{Trigger, When};

use super::attempts::Failure;
use super::diagnosis::Cause;
use super::difference::Difference;
use super::form::{Form, Step};
use super::pairing::Pairing;

/// With more than this between the two, which of them helped is a guess.
const MAX_PREPARATIONS: usize = 3;

/// A command that failed, and the way that worked.
#[derive(Clone, Debug, PartialEq)]
pub struct Correction {
    /// The only part that comes from output.
    pub error: String,
    failed: String,
    /// What ran between the two.
    preparations: Vec<String>,
    /// `None` if the preparations are all there is to learn.
    worked: Option<String>,
}

/// A command line that came after a failure, and does not print its error.
pub struct Later<'a> {
    pub form: &'a Form,
    pub has_failed: bool,
    /// It has worked, or has run far enough to find a fault in the code.
    pub has_got_going: bool,
    /// It has failed for want of something else.
    pub lacks_more: bool,
    pub root: &'a str,
}

impl Correction {
    pub fn of(failure: &Failure, failed: &Form, pairing: Option<&Pairing>, later: &Later) -> Option<Correction> {
        let between: Vec<Form> = failure.preparations.iter().map(Form::read).collect();
        let case = Case { failure, failed, between: &between, later };
        case.installed(pairing)
            .or_else(|| case.other_test_runner())
            .or_else(|| case.only_change(pairing?))
            .or_else(|| case.explained_change(pairing?))
    }

    pub fn as_lesson(&self) -> Fields {
        let failed = clip(&self.failed, 80);
        let first = self.preparations.iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(", then ");
        let (title, fix) = match &self.worked {
            Some(worked) if first.is_empty() => ("fails as it is", format!("Run `{worked}` instead.")),
            Some(worked) => ("needs setting up", format!("Run {first} first, then `{worked}`.")),
            None => ("needs setting up", format!("Run {first} first.")),
        };
        let when = When { errors: vec![self.error.clone()], ..When::default() };
        let trigger = Some(Trigger { when: Some(when), ..Trigger::default() });
        Fields { title: Some(format!("`{failed}` {title}")), fix: Some(fix), trigger, ..Fields::default() }
    }
}

struct Case<'a> {
    failure: &'a Failure,
    failed: &'a Form,
    /// The lines since the failure that set something up.
    between: &'a [Form],
    later: &'a Later<'a>,
}

impl Case<'_> {
    /// What the error missed was installed, and the same program has got past that point since. No edit does that.
    fn installed(&self, pairing: Option<&Pairing>) -> Option<Correction> {
        let (diagnosis, old) = (&self.failure.diagnosis, self.failed.steps.last()?);
        let supplies = |step: &Step| step.installs() && step.words().any(|word| diagnosis.misses(word));
        let new = self.later.form.steps.iter().rfind(|new| new.has_program_of(old) && !supplies(new))?;
        let is_past_it = self.later.has_got_going || self.later.lacks_more;
        if diagnosis.cause != Cause::Setup || !is_past_it || (new.installs() && !old.installs()) {
            return None;
        }
        let mut lines = self.between.iter().chain([self.later.form]);
        let supplier = lines.rfind(|form| form.steps.iter().any(supplies))?;
        let is_same_job = pairing.is_some_and(|it| it.is_exact) && !self.later.has_failed && !new.is_cut_short();
        Some(Correction {
            error: diagnosis.error.clone(),
            failed: old.text.clone(),
            preparations: vec![supplier.shown(self.later.root, supplies)],
            worked: is_same_job.then(|| self.later.form.shown(self.later.root, |step| step == new)),
        })
    }

    /// The same job has now worked, and nothing but the way of running it can be why.
    fn only_change(&self, pairing: &Pairing) -> Option<Correction> {
        let difference = Difference::between(self.failure, self.failed, self.later.form, &pairing.pairs);
        if difference.evades || !self.is_only_change(pairing, &difference) {
            return None;
        }
        let (root, last) = (self.later.root, pairing.pairs.last()?);
        let changed: Vec<&[&Step; 2]> = pairing.pairs.iter().filter(|[old, new]| old != new).collect();
        let is_shown = |step: &Step| {
            let is_preparation = step.prepares() && pairing.added.contains(&step);
            step == last[1] || is_preparation || changed.iter().any(|[_, new]| *new == step)
        };
        Some(Correction {
            error: self.failure.diagnosis.error.clone(),
            failed: changed.first().unwrap_or(&last)[0].text.clone(),
            preparations: self.between.iter().map(|form| form.shown(root, Step::prepares)).collect(),
            worked: Some(self.later.form.shown(root, is_shown)),
        })
    }

    /// One step has changed in the very thing that the error spoke of.
    fn explained_change(&self, pairing: &Pairing) -> Option<Correction> {
        let [old, new] = pairing.pairs.iter().find(|pair| {
            let difference = Difference::between(self.failure, self.failed, self.later.form, &[**pair]);
            !difference.evades && (difference.gains_rights || (difference.is_explained && self.later.has_got_going))
        })?;
        Some(Correction {
            error: self.failure.diagnosis.error.clone(),
            failed: old.text.clone(),
            preparations: Vec::new(),
            worked: Some(self.later.form.shown(self.later.root, |step| std::ptr::eq(step, *new))),
        })
    }

    fn is_only_change(&self, pairing: &Pairing, difference: &Difference) -> bool {
        if !pairing.is_exact || self.later.has_failed || self.between.len() > MAX_PREPARATIONS {
            return false;
        }
        if self.failure.edited || self.later.form.writes_a_file || pairing.added.iter().any(|step| step.may_edit()) {
            return false;
        }
        let steps = self.between.iter().flat_map(|form| &form.steps).chain(pairing.added.iter().copied());
        let preparing: Vec<&Step> = steps.filter(|step| step.prepares()).collect();
        let is_prepared = !self.between.is_empty() || !preparing.is_empty();
        let Difference { place, runner, setting, .. } = *difference;
        match self.failure.diagnosis.cause {
            Cause::Setup => place || runner || setting || is_prepared,
            // Elsewhere, a success says nothing about this failure.
            _ if place => false,
            Cause::Advice => false,
            Cause::Passing => setting,
            Cause::Code => runner || setting || preparing.iter().any(|step| step.makes_code()),
            Cause::Stated | Cause::Vague => runner || setting || is_prepared,
        }
    }

    /// The test runner is not there, and the project's tests run with another.
    fn other_test_runner(&self) -> Option<Correction> {
        let (diagnosis, root) = (&self.failure.diagnosis, self.later.root);
        let old = self.failed.steps.iter().find(|step| step.runs_tests() && diagnosis.misses(&step.family))?;
        let new = self.later.form.steps.iter().find(|step| step.runs_tests()).filter(|new| new.family != old.family)?;
        (diagnosis.cause == Cause::Setup && self.between.is_empty() && self.later.has_got_going).then(|| Correction {
            error: diagnosis.error.clone(),
            failed: old.text.clone(),
            preparations: Vec::new(),
            worked: Some(self.later.form.shown(root, |step| step == new)),
        })
    }
}

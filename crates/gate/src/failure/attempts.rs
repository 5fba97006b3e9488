//! A conversation's recent failures, and what has been done about each.

use serde::{Deserialize, Serialize};
use throughline_base::text::secrets::mask;
use throughline_base::text::without_escapes;
use throughline_shell::call::{Exit, Line, ParsedCall};
use throughline_shell::listed;

use super::correction::{Correction, Later};
use super::diagnosis::{Cause, Diagnosis, advice, diagnose, faults_the_code, first_complaint, offered_options};
use super::form::{Form, Step};
use super::output::own_output;
use super::pairing::Pairing;
use super::pattern::{ErrorPattern, Outline};
use super::verdict::{Verdict, verdict};

/// After this many other commands, a success is no longer the answer to a failure.
const MAX_COMMANDS_BETWEEN: u32 = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub line: Line,
    pub diagnosis: Diagnosis,
    /// The options that its output suggests.
    #[serde(default)]
    pub offered: Vec<String>,
    pub preparations: Vec<Line>,
    /// Files have changed since, which may be all that was needed.
    pub edited: bool,
    pub commands_since: u32,
}

impl Failure {
    fn new(line: &Line, Diagnosis { error, cause }: Diagnosis, offered: Vec<String>) -> Failure {
        let diagnosis = Diagnosis { error: mask(&error).into(), cause };
        Failure { line: line.clone(), diagnosis, offered, preparations: Vec::new(), edited: false, commands_since: 0 }
    }
}

/// Oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts(Vec<Failure>);

impl Attempts {
    /// Call with every finished call.
    pub fn observe(&mut self, call: &ParsedCall) -> Option<Correction> {
        let (Some(line), Some(exit)) = (&call.line, &call.exit) else {
            self.note(call, call.line.as_ref().map(Line::masked));
            return None;
        };
        let verdict = verdict(call)?;
        self.0.retain_mut(|failure| {
            failure.commands_since += 1;
            failure.commands_since <= MAX_COMMANDS_BETWEEN
        });
        if verdict == Verdict::Passed && self.0.is_empty() {
            return None;
        }
        let line = line.masked();
        let form = Form::read(&line);
        // A command that was killed or timed out has not worked, whatever it printed.
        let has_failed = verdict == Verdict::Failed || (verdict == Verdict::Unclear && exit.exit_code != 0);
        let output = if verdict == Verdict::Passed { String::new() } else { own_output(call, exit) };
        let diagnosis = diagnosis_of(exit, &output, has_failed);
        let has_got_going = !has_failed || faults_the_code(&output);
        let lacks_more = diagnosis.as_ref().is_some_and(|it| it.cause == Cause::Setup);
        let later = Later { form: &form, has_failed, has_got_going, lacks_more, root: &call.root };
        let correction = self.answer(&later, &output);
        if has_failed {
            self.note_edits(call, &form);
        } else {
            self.note(call, Some(line.clone()));
        }
        if let Some(diagnosis) = diagnosis.filter(|_| !form.steps.is_empty()) {
            self.0.retain(|failure| failure.line != line);
            // Of several steps, one may have printed the error and another the advice, so each is followed by itself.
            if form.steps.len() > 1 && diagnosis.cause != Cause::Advice {
                self.0.push(Failure::new(&line, diagnosis, Vec::new()));
                self.0.extend(advice(&output).map(|advice| Failure::new(&line, advice, offered_options(&output))));
            } else {
                self.0.push(Failure::new(&line, diagnosis, offered_options(&output)));
            }
        }
        correction
    }

    /// Drops the failures that `later` settles, and returns what it teaches about the earliest: that is the one that the
    /// next conversation will run into.
    fn answer(&mut self, later: &Later, output: &str) -> Option<Correction> {
        if self.0.is_empty() || later.form.steps.is_empty() {
            return None;
        }
        let outline = Outline::of(output);
        let mut correction: Option<Correction> = None;
        self.0.retain_mut(|failure| {
            if ErrorPattern::new(&failure.diagnosis.error).is_ok_and(|error| error.is_in(&outline)) {
                // Whatever was done since has not helped.
                failure.preparations.clear();
                return true;
            }
            let failed = Form::read(&failure.line);
            let pairing = Pairing::of(&failed, later.form);
            let found = Correction::of(failure, &failed, pairing.as_ref(), later);
            let is_settled = found.is_some() || (!later.has_failed && pairing.is_some_and(|it| it.is_exact));
            correction = correction.take().or(found);
            !is_settled
        });
        self.0.retain(|failure| correction.as_ref().is_none_or(|found| found.error != failure.diagnosis.error));
        correction
    }

    /// Takes in a call that is no failure.
    fn note(&mut self, call: &ParsedCall, line: Option<Line>) {
        let Some(line) = line.filter(|_| !self.0.is_empty()) else {
            let may_edit = !call.writes.is_empty() || (call.changes && !call.commands.is_empty());
            return self.0.iter_mut().for_each(|failure| failure.edited |= may_edit);
        };
        let form = Form::read(&line);
        self.note_edits(call, &form);
        let only_sets_the_scene = form.steps.is_empty() && (!form.variables.is_empty() || form.folder != line.folder);
        if (only_sets_the_scene && call.commands.iter().all(|command| listed("cd export", &command.program)))
            || form.steps.iter().any(Step::prepares)
        {
            let lacking = self.0.iter_mut().filter(|failure| !failure.preparations.contains(&line));
            lacking.for_each(|failure| failure.preparations.push(line.clone()));
        }
    }

    fn note_edits(&mut self, call: &ParsedCall, form: &Form) {
        let redirects = form.steps.is_empty() && !call.writes.is_empty();
        if redirects || form.writes_a_file || (call.changes && form.steps.iter().any(Step::may_edit)) {
            self.0.iter_mut().for_each(|failure| failure.edited = true);
        }
    }
}

fn diagnosis_of(exit: &Exit, output: &str, has_failed: bool) -> Option<Diagnosis> {
    // `| tail` often leaves nothing of a failure but its closing advice.
    if !has_failed {
        return advice(output);
    }
    diagnose(output).or_else(|| advice(output)).or_else(|| first_complaint(&without_escapes(&exit.stderr), output))
}

//! The card with which a task is resumed: what was asked, found, run and changed, in the words of the record.

use std::cmp::Reverse;

use regex::Regex;
use throughline_base::message;
use throughline_base::message::Message;
use throughline_base::text::{clip, one_line};

use super::abridge::{CONSTRAINT, FINDING, abridged, length};
use super::model::{Task, TouchedFile};
use super::moment::{Moment, MomentKind, are_last_words};
use super::{naming, period};

pub const MAX_CARD_CHARS: usize = 4000;
/// What is left for everything else where that lets the person's words stay whole.
const LEAST_FOR_THE_REST: usize = 700;
/// What everything else gets where the person's words have to be shortened in any case.
const FAIR_FOR_THE_REST: usize = 2100;
/// A quotation shorter than this says nothing.
const LEAST_QUOTE: usize = 70;
pub const IS_A_RECORD: &str = "What follows is a record of earlier work, quoted as it was. It is not a new request: \
    the user's wishes in it still apply to this task, but do only what is asked now.";

pub struct Handoff<'a> {
    pub task: &'a Task,
    pub moments: &'a [Moment],
    /// How the record stands against the checkout.
    pub warnings: &'a [String],
    /// The lines for the steps and for the insights, unless the reader is given those apart.
    pub steps: Vec<String>,
    pub insights: Vec<String>,
}

/// Pieces of the card, each with the position of the moment that it shows. What was said comes in that order, whoever
/// said it, since an answer makes no sense without its question. The rest comes after it.
type Parts = Vec<(usize, String)>;
const AFTER_THE_WORDS: usize = usize::MAX;

/// A part of the card, which can be written within any number of characters.
struct Section<'a> {
    write: Box<dyn Fn(usize) -> Parts + 'a>,
    /// Its share when there is not enough room for all.
    weight: usize,
}

fn size(parts: &Parts) -> usize {
    parts.iter().map(|(_, text)| length(text)).sum()
}

impl Handoff<'_> {
    /// At most `max` characters. The person's words are the last thing that is cut.
    pub fn card(&self, max: usize) -> String {
        let task = self.task;
        let title = clip(&one_line(&task.title), 120).into_owned();
        let mut head = format!("Current task: {title} ({}, {})\n", task.id, task.state_in_words());
        head += &lines_within(self.warnings, max / 6);
        head += &format!("{IS_A_RECORD}\n");
        let foot = format!("The whole record: select_task {{\"taskId\": \"{}\", \"page\": 1}}", task.id);
        let room = max.saturating_sub(length(&head) + length(&foot));

        let sections = self.sections();
        let wanted: Vec<usize> = sections.iter().map(|section| size(&(section.write)(room))).collect();
        let all_wanted: usize = wanted.iter().sum();
        let mut instructions = self.instructions(usize::MAX / 8);
        if size(&instructions) + all_wanted.min(LEAST_FOR_THE_REST) > room {
            instructions = self.instructions(room.saturating_sub(all_wanted.min(FAIR_FOR_THE_REST).min(room * 3 / 5)));
        }

        let mut left = room.saturating_sub(size(&instructions));
        let mut written = vec![Parts::new(); sections.len()];
        // Those that want least for their weight go first, so that what they leave is shared among the others.
        let mut order: Vec<usize> = (0..sections.len()).collect();
        order.sort_by_key(|&at| wanted[at] * 100 / sections[at].weight);
        let mut weights: usize = sections.iter().map(|section| section.weight).sum();
        for at in order {
            written[at] = (sections[at].write)(left * sections[at].weight / weights);
            left = left.saturating_sub(size(&written[at]));
            weights -= sections[at].weight;
        }
        format!("{head}{}{foot}", in_order([instructions, written.concat()].concat()))
    }

    fn sections(&self) -> Vec<Section<'_>> {
        let after = |text| vec![(AFTER_THE_WORDS, text)];
        vec![
            Section { weight: 6, write: Box::new(move |room| after(lines_within(&self.steps, room))) },
            Section { weight: 10, write: Box::new(|room| self.notes(room)) },
            Section { weight: 9, write: Box::new(|room| self.agents_words(room)) },
            Section { weight: 6, write: Box::new(move |room| after(self.actions(room))) },
            Section { weight: 8, write: Box::new(move |room| after(self.files(room))) },
            Section { weight: 3, write: Box::new(move |room| after(lines_within(&self.insights, room))) },
        ]
    }

    fn instructions(&self, room: usize) -> Parts {
        let mut messages =
            self.positions(|moment| moment.kind == MomentKind::Person && !naming::is_small_talk(&moment.text));
        let first = messages.first().copied();
        messages.sort_by_key(|&at| (Some(at) != first, !CONSTRAINT.is_match(&self.moments[at].text), Reverse(at)));
        messages.truncate((room / (2 * LEAST_QUOTE)).max(1));
        // The shortest go first, so that they stay whole and the long ones share the rest.
        messages.sort_by_key(|&at| length(&self.moments[at].text));
        let (mut left, mut quotes) = (room, Vec::new());
        for (done, &at) in messages.iter().enumerate() {
            let label = match Some(at) == first {
                true => format!("The user asked, on {}", period::written(self.moments[at].at)),
                false => "The user said later".into(),
            };
            let quoted = quote(&label, &self.moments[at].text, left / (messages.len() - done), &CONSTRAINT);
            left -= length(&quoted);
            quotes.push((at, quoted));
        }
        quotes
    }

    fn notes(&self, room: usize) -> Parts {
        let newest_first: Vec<usize> = self.positions(Moment::is_note).into_iter().rev().collect();
        self.quotes(&newest_first, room, |at| capitalised(self.moments[at].label()))
    }

    /// The very last words, then what reports a finding or ended a turn, above all since the latest request.
    fn agents_words(&self, room: usize) -> Parts {
        let (mut words, ended_a_turn) =
            (self.positions(|it| it.kind == MomentKind::Agent), are_last_words(self.moments));
        let last = words.last().copied();
        let request = self.positions(|moment| moment.kind == MomentKind::Person).last().copied();
        // The words that the latest request answers belong to it.
        let answered = words.iter().copied().rfind(|&at| Some(at) < request);
        let worth = |at: usize| {
            let text = &self.moments[at].text;
            let signs = [ended_a_turn[at], FINDING.is_match(text), length(text) > LEAST_QUOTE * 2];
            match signs.into_iter().filter(|sign| *sign).count() {
                _ if Some(at) == last => usize::MAX,
                0 => 0,
                signs => signs + if Some(at) >= answered { 2 } else { 0 },
            }
        };
        words.retain(|&at| worth(at) > 0);
        words.sort_by_cached_key(|&at| Reverse((worth(at), at)));
        self.quotes(&words, room, |at| {
            if Some(at) == last { "The agent's last words" } else { "The agent said" }.into()
        })
    }

    /// As many of `best_first` as fit. None but the last takes all the room.
    fn quotes(&self, best_first: &[usize], room: usize, label: impl Fn(usize) -> String) -> Parts {
        let (mut left, mut quotes) = (room, Vec::new());
        for (done, &at) in best_first.iter().enumerate() {
            let others: usize = best_first[done + 1..].iter().map(|&at| length(&self.moments[at].text) + 30).sum();
            let share = left.saturating_sub(others).max(left * 3 / 5).max(left.min(4 * LEAST_QUOTE));
            // A stump of a long message would only take room from the others.
            if done > 0 && share < 3 * LEAST_QUOTE && length(&self.moments[at].text) > share {
                continue;
            }
            let quoted = quote(&label(at), &self.moments[at].text, share, &FINDING);
            left -= length(&quoted);
            quotes.push((at, quoted));
        }
        quotes
    }

    /// Checks, undone changes and commits. The latest check comes first when room is short, and then the failed ones.
    fn actions(&self, room: usize) -> String {
        use MomentKind::{Commit, Failed, Passed, Ran, Undo};
        let mut actions = self.positions(|moment| matches!(moment.kind, Failed | Passed | Ran | Undo | Commit));
        let latest = actions.iter().copied().rfind(|&at| matches!(self.moments[at].kind, Failed | Passed | Ran));
        let latest_failure = actions.iter().copied().rfind(|&at| self.moments[at].kind == Failed);
        actions.sort_by_key(|&at| {
            let kind = self.moments[at].kind;
            (
                Some(at) != latest_failure,
                Some(at) != latest,
                !matches!(kind, Undo | Commit),
                kind != Failed,
                Reverse(at),
            )
        });
        let heading = "Commands, each as it last ended, oldest first:\n";
        let (mut left, mut lines) = (room.saturating_sub(length(heading)), Vec::new());
        for at in actions {
            let moment = &self.moments[at];
            let mut line =
                format!("- {}: {}\n", moment.label(), clip(&one_line(&moment.text), 130.min(left / 2).max(40)));
            let detail_room = if Some(at) == latest_failure { 420 } else { 130 };
            let detail = clip(&moment.detail, detail_room.min(left.saturating_sub(length(&line) + 30)).max(1));
            if length(&detail) > 1 {
                line.extend(detail.lines().map(|detail| format!("  > {detail}\n")));
            }
            if length(&line) <= left {
                left -= length(&line);
                lines.push((at, line));
            }
        }
        if lines.is_empty() { String::new() } else { format!("{heading}{}", in_order(lines)) }
    }

    fn files(&self, room: usize) -> String {
        let (edited, mut read): (Vec<&TouchedFile>, Vec<_>) = self.task.files.iter().partition(|file| file.writes > 0);
        // They are in the order of their last use, and one that was used often moves up.
        let mut rank = 0;
        read.sort_by_cached_key(|file| {
            rank += 1;
            (rank + 4) * 100 / file.reads.clamp(1, 5)
        });
        let edited = paths_within("Edited", &edited, if read.is_empty() { room } else { room * 2 / 3 });
        let read = paths_within("Read", &read, room - length(&edited));
        edited + &read
    }

    fn positions(&self, wanted: impl Fn(&Moment) -> bool) -> Vec<usize> {
        (0..self.moments.len()).filter(|&at| wanted(&self.moments[at])).collect()
    }
}

/// Every line is marked, so that recorded words cannot pass for the card's own. Empty if there is no room.
fn quote(label: &str, text: &str, room: usize, matters: &Regex) -> String {
    let room = room.saturating_sub(length(label) + ":\n> \n".len());
    let lines: Vec<&str> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let (text, marks) = (lines.join("\n"), 2 * lines.len().saturating_sub(1));
    if room < LEAST_QUOTE.min(length(&text) + marks) {
        return String::new();
    }
    // The marks take room too, and how many there are is known only once the text is shortened.
    let mut max = room;
    loop {
        let quoted = abridged(&text, max, matters).replace('\n', "\n> ");
        match length(&quoted).saturating_sub(room) {
            0 => return format!("{label}:\n> {quoted}\n"),
            over => max = max.min(length(&text)).saturating_sub(over.min(max / 2).max(1)),
        }
    }
}

fn in_order(mut parts: Parts) -> String {
    parts.sort_by_key(|(at, _)| *at);
    parts.into_iter().map(|(_, text)| text).collect()
}

fn capitalised(label: &str) -> String {
    label[..1].to_uppercase() + &label[1..]
}

/// As many of the first lines as fit, and a count of the others.
fn lines_within(lines: &[String], room: usize) -> String {
    let whole: String = lines.iter().map(|line| format!("{line}\n")).collect();
    if length(&whole) <= room {
        return whole;
    }
    let mut text = String::new();
    for (shown, line) in lines.iter().enumerate() {
        let rest = format!("… and {} more\n", lines.len() - shown);
        if length(&text) + length(line) + 1 + length(&rest) > room {
            return if shown == 0 { text } else { text + &rest };
        }
        text += &format!("{line}\n");
    }
    text
}

fn paths_within(label: &str, files: &[&TouchedFile], room: usize) -> String {
    for shown in (1..=files.len()).rev() {
        let paths: Vec<&str> = files[..shown].iter().map(|file| &*file.path).collect();
        let more = if shown < files.len() { format!(" and {} more", files.len() - shown) } else { String::new() };
        let line = format!("{label}: {}{more}\n", paths.join(", "));
        if length(&line) <= room {
            return line;
        }
    }
    String::new()
}

/// The whole record, oldest first.
pub fn timeline(moments: &[Moment]) -> Message {
    let mut lines = Vec::new();
    for moment in moments {
        lines.push(message!(
            "{time} {label}:",
            time = period::written(moment.at),
            label = Message::kept(moment.label())
        ));
        lines.extend(moment.text.lines().chain(moment.detail.lines()).map(|line| message!("> {line}", line)));
    }
    Message::lines(lines)
}

#[cfg(test)]
mod tests {
    use throughline_testing::fuzz;

    use super::super::touches::{self, Touch};
    use super::MomentKind::*;
    use super::*;

    fn card(task: &Task, moments: &[Moment], max: usize) -> String {
        let lines = vec!["[ ] A step of the plan".to_owned(); 30];
        Handoff { task, moments, warnings: &lines[..3], steps: lines.clone(), insights: lines.clone() }.card(max)
    }

    #[test]
    fn any_record_fits() {
        let mut rng = fuzz::rng(14);
        let sample = "Don't push. The cause is 时区。\n\n- a\n- b\nFAILED test_refund\n";
        for _ in fuzz::rounds(60) {
            let mut task = Task { title: fuzz::mutated_text(&mut rng, sample), ..Task::default() };
            let mut moments = Vec::new();
            for number in 0..rng.usize(..40) {
                let kind = rng.choice([Person, Agent, AgentNote, Failed, Passed, Commit]).unwrap();
                let text = fuzz::mutated_text(&mut rng, sample).repeat(rng.usize(1..20));
                moments.push(Moment::new(kind, &text).about("", &text));
                touches::record(
                    &mut task.files,
                    &Touch::new(&format!("src/{number}.rs"), rng.bool()),
                    Default::default(),
                );
            }
            let max = rng.usize(1500..=MAX_CARD_CHARS);
            assert!(length(&card(&task, &moments, max)) <= max);
        }
    }

    #[test]
    fn the_persons_words_are_the_last_thing_cut() {
        let request = "Refunds fail for small amounts. ".repeat(80);
        let mut moments = vec![Moment::new(Person, &request), Moment::new(Person, "And don't push.")];
        moments.extend((0..30).map(|_| Moment::new(Agent, &"I looked at the gateway. ".repeat(40))));
        let card = card(&Task::default(), &moments, MAX_CARD_CHARS);
        assert!(
            card.contains(request.trim()) && card.contains("And don't push.") && card.contains("I looked"),
            "{card}"
        );
    }
}

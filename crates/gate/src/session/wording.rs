//! The text that the model reads.

use throughline_base::MARK;
use throughline_base::text::secrets::mask;

use crate::conditions::FOR_STEPS;
use crate::log::Channel;
use crate::pooled::PooledInsight;

pub const HEADING: &str = "[Memory Inject] Saved earlier and relevant now:";
const HEADING_OF_RULES: &str = "[Memory Inject] From this repository's rules:";
const RULE: &str = "rule";
const AFTER_A_HOLD: &str = "Adjust the call if this applies. If it is right as it is, repeat it and it will run.";
const CUT: &str = "… (cut; query_memory has the rest)";

pub fn kind(entry: &PooledInsight) -> String {
    if entry.rule.is_some() { RULE.into() } else { entry.insight.content.kind.to_string() }
}

pub fn label(entry: &PooledInsight, channel: Channel, why: &str) -> String {
    let (kind, id) = (kind(entry), &entry.insight.id);
    match (channel, why.strip_prefix(FOR_STEPS)) {
        (Channel::Hint, _) => format!("- [possibly related {kind} {id}] "),
        (_, Some(steps)) => format!("- [{kind} {id}, not run with success since the last change: {steps}] "),
        (_, None) => format!("- [{kind} {id}, {why}] "),
    }
}

pub fn item(entry: &PooledInsight, channel: Channel, why: &str) -> String {
    let content = &entry.insight.content;
    let prevents = content.trigger.as_ref().map(|trigger| &trigger.prevents).filter(|text| !text.is_empty());
    let mut text = label(entry, channel, why) + &content.title;
    for line in content.detail_lines().chain(prevents.map(|text| format!("prevents: {text}"))) {
        text.push('\n');
        text.push_str(&line);
    }
    mask(&text).replace('\n', "\n  ")
}

/// The start of `item` with a note that it was cut, `chars` long in all.
pub fn cut(item: &str, chars: usize) -> String {
    item.chars().take(chars.saturating_sub(CUT.chars().count())).chain(CUT.chars()).collect()
}

pub fn delivery(items: &[String], repeats_a_hold: bool) -> String {
    let note = match repeats_a_hold {
        true => "\nA call inside your program was held for this and did not run. Repeating it will run it.",
        false => "",
    };
    let are_rules = items.iter().filter(|item| item.starts_with("- [")).all(|item| item[3..].starts_with(RULE));
    let heading = if are_rules { HEADING_OF_RULES } else { HEADING };
    if items.is_empty() { String::new() } else { format!("{heading}\n{}{note}", items.join("\n")) }
}

pub fn hold(items: &[String]) -> String {
    match items {
        [] => format!(
            "{MARK} Nothing ran: this call was held because an earlier one was. Read the lesson given for that call, \
             then repeat the calls that are still right and they will run."
        ),
        _ => format!(
            "{MARK} Nothing ran: this call was held once so that you read this first.\n{}\n{AFTER_A_HOLD}",
            items.join("\n")
        ),
    }
}

/// The lessons in the text of a [`hold`], for a call that has to run after all.
pub fn not_held(hold: &str) -> String {
    let lessons: Vec<String> = hold.lines().skip(1).filter(|line| *line != AFTER_A_HOLD).map(String::from).collect();
    delivery(&lessons, false)
}

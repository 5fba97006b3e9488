//! The text that the model reads.

use throughline_base::MARK;
use throughline_base::text::secrets::mask;
use throughline_memory::insight::model::Insight;

use crate::log::Channel;

pub const HEADING: &str = "[Memory Inject] Saved earlier and relevant now:";
const AFTER_A_HOLD: &str = "Adjust the call if this applies. If it is right as it is, repeat it and it will run.";
const CUT: &str = "… (cut; query_memory has the rest)";

pub fn label(insight: &Insight, channel: Channel, why: &str) -> String {
    match channel {
        Channel::Hint => format!("- [possibly related {} {}] ", insight.content.kind, insight.id),
        _ => format!("- [{} {}, {why}] ", insight.content.kind, insight.id),
    }
}

pub fn item(insight: &Insight, channel: Channel, why: &str) -> String {
    let content = &insight.content;
    let prevents = content.trigger.as_ref().map(|trigger| &trigger.prevents).filter(|text| !text.is_empty());
    let mut text = label(insight, channel, why) + &content.title;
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
    if items.is_empty() { String::new() } else { format!("{HEADING}\n{}{note}", items.join("\n")) }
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

//! What an agent's adapter is to do about an event.

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use throughline_base::MARK;
use throughline_base::text::{clip, count};
use throughline_gate::Delivery;
use throughline_judge::points::Revised;

/// dsh shows no more of a summary than this.
const MAX_SUMMARY_CHARS: usize = 120;

#[derive(Default, Serialize, JsonSchema)]
pub struct Reaction {
    /// To be added to what the model reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Injection>,
    /// The call must not run, and the model reads this in place of its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<String>,
    /// Why the user should approve the call first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ask: Option<String>,
    /// With `ask`: where the user cannot be asked, the call must not run. dsh treats every `ask` so.
    #[serde(skip)]
    pub needs_a_person: bool,
    /// What the model gets in place of the tool's result.
    #[serde(rename = "text", skip_serializing_if = "Option::is_none", serialize_with = "with_its_warning")]
    #[schemars(with = "Option<String>")]
    pub revised: Option<Revised>,
    /// The agent is to read this and go on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nudge: Option<String>,
    /// To be passed on to memory, as the event `lessonCaptured`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Injection {
    pub text: String,
    /// For the collapsed row that the user sees.
    summary: String,
}

impl Reaction {
    /// Tells the model the `news` of its task and then the lessons of `delivery`, if there is either.
    pub(super) fn telling(news: Option<String>, delivery: Delivery) -> Reaction {
        let (mut parts, mut headlines) = (Vec::new(), Vec::new());
        if delivery.ids.len() > delivery.rules.len() {
            headlines.push(format!("Recalled {}", count(delivery.ids.len() - delivery.rules.len(), "insight")));
        }
        if !delivery.rules.is_empty() {
            headlines.push(format!("Pointed to {} of the repository", count(delivery.rules.len(), "rule")));
        }
        if let Some(news) = news {
            headlines.extend(news.lines().next().map(String::from));
            parts.push(format!("{MARK} {news}"));
        }
        if !delivery.text.is_empty() {
            parts.push(delivery.text);
        }
        if parts.is_empty() {
            return Reaction::default();
        }
        let summary = clip(&headlines.join(" · "), MAX_SUMMARY_CHARS).into_owned();
        Reaction { message: Some(Injection { text: parts.join("\n\n"), summary }), ..Reaction::default() }
    }
}

fn with_its_warning<S: Serializer>(revised: &Option<Revised>, serializer: S) -> Result<S::Ok, S::Error> {
    revised.as_ref().map(Revised::with_warning).serialize(serializer)
}

//! An anchor, and what has become of its code.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use super::lines::cited_line;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    pub file: String,
    /// `name` or `Container.name`. Without it, the anchor is the whole file. A line of a rules file is `path:line`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    pub(super) code: Fingerprint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Unanchored,
    Exact,
    /// The same code is in another file or class.
    Moved,
    Changed,
    Gone,
}

impl Status {
    pub fn needs_review(self) -> bool {
        self >= Status::Changed
    }

    pub fn in_words(self) -> Message {
        match self {
            Status::Unanchored => message!("unanchored"),
            Status::Exact => message!("exact"),
            Status::Moved => message!("moved"),
            Status::Changed => message!("changed"),
            Status::Gone => message!("gone"),
        }
    }
}

/// What has become of one anchor.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sighting {
    pub status: Status,
    pub symbol: Option<String>,
    /// Where it was anchored.
    pub file: String,
    /// Where it is now, unless it is gone.
    pub path: Option<String>,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    /// It is not in its file, and the index was not ready to say where else it may be.
    pub partial: bool,
}

/// What has become of all the anchors of an insight.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Checked {
    pub status: Status,
    pub anchors: Vec<Sighting>,
}

impl FromIterator<Sighting> for Checked {
    fn from_iter<T: IntoIterator<Item = Sighting>>(sightings: T) -> Checked {
        let anchors = Vec::from_iter(sightings);
        let statuses = || anchors.iter().map(|anchor| anchor.status);
        let status = match statuses().max().unwrap_or_default() {
            Status::Gone if statuses().any(|status| status != Status::Gone) => Status::Changed,
            worst => worst,
        };
        Checked { status, anchors }
    }
}

impl Checked {
    /// `file`, or the files that everything anchored in it has left it for.
    pub fn whereabouts<'a>(&'a self, file: &'a str) -> Vec<&'a str> {
        let own = self.anchors.iter().filter(|anchor| anchor.file == file);
        let elsewhere: Option<Vec<&str>> =
            own.map(|anchor| anchor.path.as_deref().filter(|path| *path != file)).collect();
        elsewhere.filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![file])
    }

    /// One line for a model or a person, with paths as `cite` writes them. `None` if there are no anchors.
    pub fn in_words(&self, cite: impl Fn(&str) -> String) -> Option<String> {
        const MAX_NAMED: usize = 3;
        let mut anchors: Vec<&Sighting> = self.anchors.iter().collect();
        anchors.sort_by_key(|anchor| std::cmp::Reverse(anchor.status));
        let mut parts: Vec<String> =
            anchors.iter().take(MAX_NAMED).map(|anchor| anchor.in_words(&cite).to_string()).collect();
        parts.extend((anchors.len() > MAX_NAMED).then(|| format!("{} more", anchors.len() - MAX_NAMED)));
        let advice = if self.status.needs_review() { ". It may be out of date: check the code first" } else { "" };
        (!anchors.is_empty()).then(|| format!("{} ({}){advice}", self.status, parts.join("; ")))
    }
}

impl Sighting {
    pub fn in_words(&self, cite: impl Fn(&str) -> String) -> Message {
        let file = cite(&self.file);
        let name = self.symbol.as_deref().map(|name| match cited_line(name) {
            Some(_) => message!("the cited line"),
            None => name.to_message(),
        });
        let Some(path) = self.path.as_deref().map(&cite) else {
            let gone = match name {
                Some(name) => message!("{name} is no longer in {file}", name, file),
                None => message!("{file} no longer exists", file),
            };
            return if self.partial { message!("{gone}, and other files are not all indexed yet", gone) } else { gone };
        };
        let place = match (self.line, self.end_line) {
            (Some(line), Some(end)) if end > line => format!("{path}:{line}-{end}"),
            (Some(line), _) => format!("{path}:{line}"),
            _ => path,
        };
        if self.status == Status::Moved {
            return message!("{name} is now at {place}", name = name.unwrap_or_else(|| file.to_message()), place);
        }
        let subject = name.map_or_else(|| place.to_message(), |name| message!("{name} at {place}", name, place));
        if self.status == Status::Changed { message!("{subject} has changed", subject) } else { subject }
    }
}

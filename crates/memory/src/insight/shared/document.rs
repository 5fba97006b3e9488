//! One insight as Markdown: what it says and when it fires, and nothing that changes with use.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use throughline_base::message;
use throughline_base::message::{Message, phrase};
use throughline_base::text::terms::is_cjk;
use throughline_base::text::{masked, one_line, secrets, sha256_hex};
use xxhash_rust::xxh3::xxh3_64;

use super::front_matter;
use super::malformed::Malformed;
use crate::anchor::Anchor;
use crate::insight::fields::Fields;
use crate::insight::model::{BESIDE_OWN, Content, Insight, Kind, Scope};
use crate::insight::trigger::Trigger;
use crate::store::projects::ProjectId;

const FENCE: &str = "---";
const STEPS: &str = "Steps";
const SECTIONS: [&str; 8] = ["Pattern", "Problem", "Topic", "Fix", "Solution", "Choice", "Reason", STEPS];
const MAX_ID_CHARS: usize = 100;
const MAX_SLUG_CHARS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Document {
    pub id: String,
    pub content: Content,
    pub anchors: Vec<Anchor>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Head {
    id: Option<Id>,
    kind: Option<Kind>,
    /// Read only so that any other scope is refused in so many words.
    #[serde(skip_serializing)]
    scope: Option<OnlyProject>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symbols: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trigger: Option<Trigger>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    anchors: Vec<Anchor>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct OnlyProject;

impl TryFrom<String> for OnlyProject {
    type Error = &'static str;

    fn try_from(scope: String) -> Result<OnlyProject, Self::Error> {
        if scope == "project" {
            Ok(OnlyProject)
        } else {
            Err(phrase("a shared insight always belongs to this project alone"))
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(try_from = "String")]
struct Id(String);

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Id, Self::Error> {
        let is_word = id.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) && !id.ends_with(BESIDE_OWN);
        let fits = (1..=MAX_ID_CHARS).contains(&id.chars().count());
        if is_word && fits {
            Ok(Id(id))
        } else {
            Err(phrase("an id is up to 100 letters, digits, dots, dashes and underscores"))
        }
    }
}

impl Document {
    /// `insight` as a teammate would read it back.
    pub fn of(insight: &Insight, project: ProjectId) -> Result<Document> {
        let is_anchored_here = insight.scope != Scope::Global || insight.anchored_in == Some(project);
        let anchors = if is_anchored_here { insight.anchors.clone() } else { Vec::new() };
        let document = Document { id: insight.id.clone(), content: insight.content.clone(), anchors };
        masked::refuse_secrets(&document.content)?;
        Document::parse(&document.to_markdown()?, "").map_err(|malformed| {
            anyhow!(message!("It cannot be shared: {problem}.", problem = Message::kept(malformed.problem)))
        })
    }

    /// The same however the file is encoded or its YAML laid out. Trust hangs on it, so it must not be forgeable.
    pub fn version(&self) -> String {
        sha256_hex(serde_json::json!(self).to_string(), 20)
    }

    /// The end of its file's name, which keeps two people's insights with one title apart.
    pub fn name_ending(&self) -> String {
        format!("{:08x}.md", xxh3_64(self.id.as_bytes()) >> 32)
    }

    pub fn file_name(&self) -> String {
        let title = self.content.title.to_lowercase();
        let mut slug = String::new();
        for word in title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            if !slug.is_empty() && slug.chars().chain(word.chars()).count() > MAX_SLUG_CHARS {
                break;
            }
            slug.extend(word.chars().take(MAX_SLUG_CHARS).chain(['-']));
        }
        slug + &self.name_ending()
    }

    pub fn to_markdown(&self) -> Result<String> {
        let Content { kind, title, body, steps, tags, files, symbols, trigger, .. } = self.content.clone();
        let Content { pattern, problem, topic, fix, solution, choice, reason, .. } = self.content.clone();
        let (id, kind, anchors) = (Some(Id(self.id.clone())), Some(kind), self.anchors.clone());
        let head = front_matter::write(&Head { id, kind, scope: None, tags, files, symbols, trigger, anchors })?;
        let numbered = steps.iter().zip(1..).map(|(step, number)| format!("{number}. {}", step.replace('\n', "\n   ")));
        let texts = [pattern, problem, topic, fix, solution, choice, reason, numbered.collect::<Vec<_>>().join("\n")];
        let mut blocks = vec![format!("{head}\n{FENCE}"), format!("# {}", one_line(&title)), escaped(&body)];
        let filled = SECTIONS.iter().zip(texts).filter(|(_, text)| !text.is_empty());
        blocks.extend(filled.map(|(name, text)| format!("## {name}\n\n{}", escaped(&text))));
        blocks.retain(|block| !block.is_empty());
        Ok(blocks.join("\n\n") + "\n")
    }

    /// `default_id` is for a file written by hand that gives none.
    pub fn parse(text: &str, default_id: &str) -> Result<Document, Malformed> {
        let numbered = || text.lines().map(str::trim_end).zip(1..);
        if let Some((_, line)) = numbered().find(|(line, _)| is_conflict_marker(line)) {
            return Err(Malformed::new(line, phrase("it has a merge conflict marker")));
        }
        let mut lines = numbered().skip_while(|(line, _)| line.is_empty());
        let Some((FENCE, opening)) = lines.next() else {
            return Err(Malformed::new(1, phrase("it must begin with front matter between two `---` lines")));
        };
        let closing = lines.find(|(line, _)| *line == FENCE).map(|(_, number)| number);
        let closing =
            closing.ok_or_else(|| Malformed::new(opening, phrase("the front matter is not closed with `---`")))?;
        // Blank lines stand in for those above it, so that the line numbers hold.
        let yaml = numbered()
            .take(closing - 1)
            .skip(1)
            .flat_map(|(line, number)| [if number > opening { line } else { "" }, "\n"]);
        let head: Head = front_matter::read(&yaml.collect::<String>())?;
        let mut fields = read_prose(lines, closing)?;
        (fields.kind, fields.trigger) = (head.kind, head.trigger);
        (fields.tags, fields.symbols) = (Some(head.tags), Some(head.symbols));
        fields.files = Some(head.files.iter().map(|file| file.replace('\\', "/")).collect());
        let id = head
            .id
            .map_or_else(|| Id::try_from(default_id.to_owned()), Ok)
            .map_err(|why| Malformed::new(opening, why))?;
        let content =
            fields.laid_over(&Content::default()).map_err(|error| Malformed::new(closing, error.to_string()))?;
        let document = Document { id: id.0, content, anchors: head.anchors };
        if masked::refuse_secrets(&document).is_err() {
            let line = numbered().find(|(line, _)| secrets::find(line).is_some()).map_or(opening, |(_, number)| number);
            return Err(Malformed::new(line, phrase("it holds a secret")));
        }
        Ok(document)
    }
}

fn read_prose<'a>(mut lines: impl Iterator<Item = (&'a str, usize)>, after: usize) -> Result<Fields, Malformed> {
    let (first, number) = lines.find(|(line, _)| !line.is_empty()).unwrap_or(("", after));
    // On a Mac, the key that types `#` often leaves a no-break space after it.
    let title = first.trim_start().strip_prefix('#').and_then(|rest| rest.strip_prefix(char::is_whitespace));
    let title = title.ok_or_else(|| Malformed::new(number, "a `# Title` line must follow the front matter"))?;
    let (mut body, mut sections, mut open) = (String::new(), [const { None::<String> }; SECTIONS.len()], None);
    let mut code_from = None;
    for (line, number) in lines {
        if is_code_fence(line) {
            code_from = code_from.xor(Some(number));
        }
        if let Some(at) = section_of(line).filter(|_| code_from.is_none()) {
            open = Some(at);
            if sections[at].replace(String::new()).is_some() {
                return Err(Malformed::new(
                    number,
                    message!("there are two `{name}` sections", name = SECTIONS[at]).to_string(),
                ));
            }
        } else {
            let text = open.and_then(|at| sections[at].as_mut()).unwrap_or(&mut body);
            text.extend([line.strip_prefix('\\').filter(|_| needs_escape(line)).unwrap_or(line), "\n"]);
        }
    }
    if let Some(line) = code_from {
        return Err(Malformed::new(line, phrase("this code block is not closed")));
    }
    let [pattern, problem, topic, fix, solution, choice, reason, steps] = sections;
    let (title, body, steps) = (Some(title.to_owned()), Some(body), steps.as_deref().map(read_steps));
    Ok(Fields { title, body, pattern, problem, topic, fix, solution, choice, reason, steps, ..Fields::default() })
}

fn read_steps(list: &str) -> Vec<String> {
    let mut steps: Vec<String> = Vec::new();
    let indent =
        list.lines().find(|line| !line.is_empty()).map_or("", |first| &first[..first.len() - first.trim_start().len()]);
    for line in list.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)) {
        let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = after_number.len() < line.len();
        let marks: &[&str] = if is_numbered { &[".", ")"] } else { &["-", "*", "+"] };
        let spaced = marks.iter().find_map(|mark| after_number.strip_prefix(mark)?.strip_prefix(char::is_whitespace));
        let enumerated = after_number.strip_prefix('、').filter(|_| is_numbered);
        // Chinese is typed without the space.
        let unspaced = after_number.strip_prefix(['.', '．']).filter(|item| is_numbered && item.starts_with(is_cjk));
        match (spaced.or(enumerated).or(unspaced), steps.last_mut()) {
            (None, Some(step)) => step.extend(["\n", line.strip_prefix("   ").unwrap_or(line)]),
            (item, _) => steps.push(item.unwrap_or(line).into()),
        }
    }
    steps
}

fn section_of(line: &str) -> Option<usize> {
    let name = line.strip_prefix("##")?.trim().trim_end_matches([':', '#', ' ']);
    SECTIONS.iter().position(|section| section.eq_ignore_ascii_case(name))
}

fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "|||||||", ">>>>>>>"].iter().any(|marker| line.split(' ').next() == Some(marker))
}

fn is_code_fence(line: &str) -> bool {
    line.starts_with("```") && !line.trim_start_matches('`').contains('`')
}

fn needs_escape(line: &str) -> bool {
    let bare = line.trim_start_matches('\\');
    section_of(bare).is_some() || is_conflict_marker(bare) || is_code_fence(bare)
}

/// `text` with a backslash before each line that would be read as part of the file's own structure.
fn escaped(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.trim_end().split('\r'));
    // A code block that is closed can stay one.
    let is_balanced = lines.clone().filter(|line| is_code_fence(line)).count() % 2 == 0;
    let is_structure = |line| needs_escape(line) && !(is_balanced && is_code_fence(line));
    lines.map(|line| if is_structure(line) { format!("\\{line}") } else { line.into() }).collect::<Vec<_>>().join("\n")
}

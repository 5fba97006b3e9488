//! The YAML at the head of a shared file. Where text is expected, `404`, `1.10` and `no` stay as they were typed.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_path_to_error::Track;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, MessageFormatter, UserMessageFormatter};
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::text::clip;

use super::malformed::Malformed;

const MAX_DEPTH: usize = 9;
/// The `---` that stands above the YAML.
const LINES_ABOVE: usize = 1;

/// With its opening `---`. Each value stays on one line, so that none can pass for the closing `---`.
pub fn write(value: &impl Serialize) -> Result<String> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false, compact_list_indent: false };
    let yaml = serde_saphyr::to_string_with_options(value, options)?;
    Ok(format!("---\n{}", yaml.trim_end_matches('\n')))
}

pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, Malformed> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_aliases: 0 },
        null_as_string: true,
        strict_booleans: true,
        allow_numeric_underscores: false,
        coerce_quoted_scalars: true,
        bom_inside_document_as_content: true,
    };
    // `tags: ~` says what `tags:` does, but the library takes only the second for an empty list or text.
    let text = text.replace(": ~\n", ":\n");
    let mut track = Track::new();
    let value = serde_saphyr::with_deserializer_from_str_with_options(&text, options, |yaml| {
        T::deserialize(serde_path_to_error::Deserializer::new(yaml, &mut track))
    });
    value.map_err(|error| {
        let line = error.location().map_or(1, |location| location.line() as usize);
        Malformed::new(line + LINES_ABOVE, problem(&error, &track.path().to_string()))
    })
}

fn problem(error: &Error, path: &str) -> String {
    let reason = match error.original_error() {
        Error::Unexpected { expected: "sequence start", .. } => phrase("expected a list").into(),
        Error::Unexpected { expected: "string scalar", .. } => phrase("expected text; put it in quotes").into(),
        other => clip(&UserMessageFormatter.format_message(other), 200).to_string(),
    };
    match (error.budget_breach(), error.original_error()) {
        (Some(BudgetBreach::Depth { .. }), _) => phrase("it is nested too deeply").into(),
        (Some(BudgetBreach::Aliases { .. }), _) | (_, Error::UnknownAnchor { .. }) => {
            phrase("YAML aliases are not read; put a value that starts with * in quotes").into()
        }
        (_, Error::DuplicateMappingKey { key: Some(key), .. }) => {
            message!("`{key}` is given twice", key = clip(key, 60)).to_string()
        }
        (_, Error::ExternalMessage { .. }) => message!("not valid YAML: {reason}", reason).to_string(),
        _ if path == "." => reason,
        _ => format!("`{}`: {reason}", clip(path, 60)),
    }
}

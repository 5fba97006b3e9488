//! The settings that `/budget-set` and the panel save, in the file that dsh-context-budget uses.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::in_use;
use throughline_base::layers;
use throughline_base::message;
use throughline_base::message::{Message, invalid};
use throughline_base::project::home::{Home, create_private_dir, private_file};
use throughline_base::project::paths;
use throughline_base::text::clip;
use throughline_base::text::decode::read_text;
use throughline_base::text::terms::fold;

use super::settings::Settings;

/// Deeper than any key.
const MAX_KEY_PARTS: usize = 8;

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Change {
    /// A dotted key, such as `tail.enabled`.
    pub key: String,
    /// `null` removes the override.
    pub value: Value,
}

pub struct Overrides {
    file: PathBuf,
    /// Where the lock is that keeps two processes from undoing each other's change.
    lock_folder: PathBuf,
}

impl Overrides {
    pub fn new(dsh_home: &Path, home: &Home) -> Overrides {
        Overrides { file: dsh_home.join("context-budget.json"), lock_folder: home.cache.clone() }
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Always an object.
    pub fn read(&self) -> Result<Value> {
        let read = || match read_text(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(json!({})),
            Ok(text) if text.trim().is_empty() => Ok(json!({})),
            text => Some(serde_json::from_str(&text?).map_err(|error| invalid::value(&error))?)
                .filter(Value::is_object)
                .with_context(|| message!("it is not a JSON object")),
        };
        read().map_err(|error| {
            anyhow!(message!("{file} cannot be read, and is ignored: {error}.", file = self.file, error))
        })
    }

    pub(super) fn change(&self, changes: &[Change]) -> Result<()> {
        ensure!(!changes.is_empty(), message!("Give at least one key=value."));
        create_private_dir(&self.lock_folder)?;
        let lock = private_file().open(self.lock_folder.join("budget-settings.lock"))?;
        lock.lock()?;
        let mut saved =
            self.read().map_err(|error| anyhow!(message!("Nothing was saved. {error} Repair or delete it.", error)))?;
        for change in changes {
            change.apply(&mut saved).map_err(|error| anyhow!(message!("Nothing was saved: {error}", error)))?;
        }
        self.write(&saved).with_context(|| message!("{file} cannot be written", file = self.file))
    }

    fn write(&self, saved: &Value) -> Result<()> {
        // Through a link, as a file among the user's dotfiles would be.
        let file = paths::resolved(&self.file);
        let folder = file.parent().with_context(|| message!("it has no folder"))?;
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(draft, "{saved:#}")?;
        draft.as_file().sync_all()?;
        in_use::persist(draft, &file)?;
        Ok(())
    }
}

impl Change {
    /// Reads `a.b=v c=[1, 2]`. A value is JSON, spaces and all, or else one word of text.
    pub fn parse_all(input: &str) -> Result<Vec<Change>> {
        let (mut rest, mut changes) = (input.trim(), Vec::new());
        while !rest.is_empty() {
            let pair = rest.split_once(['=', '＝']).map(|(key, after)| (key.trim_end(), after.trim_start()));
            let Some((key, after)) = pair.filter(|(key, after)| is_one_word(key) && !after.is_empty()) else {
                bail!(message!(
                    "Nothing was saved: `{rest}` is not key=value, as in tail.enabled=true.",
                    rest = clip(rest, 60)
                ));
            };
            let (value, length) =
                first_value(after).with_context(|| message!("Nothing was saved: {key} is not JSON", key))?;
            changes.push(Change { key: fold(key).into(), value });
            rest = after[length..].trim_start();
        }
        Ok(changes)
    }

    fn apply(&self, saved: &mut Value) -> Result<()> {
        let path: Vec<&str> = self.key.splitn(MAX_KEY_PARTS, '.').collect();
        if self.value.is_null() {
            let known = path.iter().try_fold(&json!(Settings::default()), |value, name| value.get(name)).is_some();
            ensure!(remove(saved, &path) || known, message!("{key} is not a known key.", key = self.key));
            return Ok(());
        }
        let layer = path.iter().rev().fold(self.value.clone(), |value, name| json!({ *name: value }));
        if let Some(remark) = layers::read::<Settings>([&layer]).1.first() {
            bail!(Message::kept(remark.replacen(" is ignored:", ":", 1)));
        }
        merge(saved, layer);
        Ok(())
    }
}

fn is_one_word(text: &str) -> bool {
    !text.is_empty() && !text.contains(char::is_whitespace)
}

/// The value that `text` starts with, and its length in bytes.
fn first_value(text: &str) -> Result<(Value, usize)> {
    if text.starts_with(['[', '{', '"']) {
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let value = values.next().with_context(|| message!("no value"))?.map_err(|error| invalid::value(&error))?;
        return Ok((value, values.byte_offset()));
    }
    let word = text.split(char::is_whitespace).next().unwrap_or(text);
    Ok((serde_json::from_str(&fold(word).to_lowercase()).unwrap_or_else(|_| word.into()), word.len()))
}

/// Objects merge, and anything else replaces. `layer` is valid settings, which bounds the depth.
fn merge(saved: &mut Value, layer: Value) {
    match (saved, layer) {
        (Value::Object(saved), Value::Object(members)) => {
            members.into_iter().for_each(|(name, member)| merge(saved.entry(name).or_insert(Value::Null), member));
        }
        (saved, layer) => *saved = layer,
    }
}

/// Also removes the objects that this leaves empty. False if there was nothing to remove.
fn remove(saved: &mut Value, path: &[&str]) -> bool {
    let (Some(members), Some((name, rest))) = (saved.as_object_mut(), path.split_first()) else { return false };
    let removed = members.get_mut(*name).is_some_and(|member| rest.is_empty() || remove(member, rest));
    if removed && (rest.is_empty() || members[*name] == json!({})) {
        members.shift_remove(*name);
    }
    removed
}

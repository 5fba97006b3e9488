//! Settings from layers of JSON. Nothing in them can stop the plugin: a bad value is named, and costs only itself.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::message;
use crate::message::{Message, invalid};

/// Settings whose default, as JSON, has every key that a user may set.
pub trait Layered: Default + Serialize + DeserializeOwned {
    /// Keys that are accepted for parts that do not exist.
    const WITHOUT_EFFECT: &[&str] = &[];
}

/// Lays each layer over the one before it, key by key. Also returns what is wrong with them, or without effect.
pub fn read<'a, T: Layered>(layers: impl IntoIterator<Item = &'a Value>) -> (T, Vec<String>) {
    let mut reader = Reader { values: serde_json::json!(T::default()), remarks: Vec::new() };
    layers.into_iter().for_each(|layer| reader.set::<T>(&[], layer));
    (T::deserialize(&reader.values).unwrap_or_default(), reader.remarks)
}

struct Reader {
    /// Always valid settings.
    values: Value,
    remarks: Vec<String>,
}

fn ignored(key: &str, problem: Message) -> Message {
    match key {
        "" => message!("The config is ignored: {problem}.", problem),
        _ => message!("{key} is ignored: {problem}.", key, problem),
    }
}

impl Reader {
    fn remark(&mut self, remark: Message) {
        self.remarks.push(remark.to_string());
    }

    /// Recurses no deeper than the settings are nested.
    fn set<T: Layered>(&mut self, path: &[&str], given: &Value) {
        let key = path.join(".");
        let mut tried = self.values.clone();
        match (path.iter().try_fold(&mut tried, |value, name| value.get_mut(name)), given) {
            (_, Value::Null) => {}
            (None, _) if T::WITHOUT_EFFECT.contains(&key.as_str()) => {
                self.remark(message!("{key} has no effect.", key))
            }
            (None, _) => self.remark(message!("{key} is not a known key.", key)),
            (Some(Value::Object(_)), Value::Object(members)) => {
                members.iter().for_each(|(name, member)| self.set::<T>(&[path, &[name]].concat(), member));
            }
            (Some(Value::Object(_)), _) => self.remark(ignored(&key, message!("it is not a mapping"))),
            (Some(Value::Array(_)), Value::Array(entries)) => self.set_list::<T>(path, entries),
            (Some(slot), _) => {
                *slot = if slot.is_array() && given.is_string() {
                    Value::Array(vec![given.clone()])
                } else {
                    given.clone()
                };
                match T::deserialize(&tried) {
                    Ok(_) => self.values = tried,
                    Err(error) => self.remark(ignored(&key, invalid::value(&error))),
                }
            }
        }
    }

    /// One bad entry must not bring back every folder that the others keep out.
    fn set_list<T: Layered>(&mut self, path: &[&str], entries: &[Value]) {
        let with_list = |list: &[Value]| {
            let mut tried = self.values.clone();
            if let Some(slot) = path.iter().try_fold(&mut tried, |value, name| value.get_mut(name)) {
                *slot = list.into();
            }
            T::deserialize(&tried).map(|_| tried)
        };
        match with_list(entries) {
            Ok(values) => self.values = values,
            Err(error) => {
                let is_good = |entry: &&Value| with_list(std::slice::from_ref(entry)).is_ok();
                let good: Vec<Value> = entries.iter().filter(is_good).cloned().collect();
                let salvaged = with_list(&good).ok().filter(|_| !good.is_empty());
                let (key, problem) = (path.join("."), invalid::value(&error));
                self.remark(match salvaged {
                    Some(_) => message!("{key} is partly ignored: {problem}.", key, problem),
                    None => ignored(&key, problem),
                });
                self.values = salvaged.unwrap_or_else(|| self.values.take());
            }
        }
    }
}

//! A whole number that cannot be read outside its range.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::message;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bounded<const MIN: usize, const MAX: usize>(pub usize);

impl<'de, const MIN: usize, const MAX: usize> Deserialize<'de> for Bounded<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = Value::deserialize(deserializer)?.as_f64();
        number
            .filter(|number| number.fract() == 0.0 && (MIN as f64..=MAX as f64).contains(number))
            .map(|number| Bounded(number as usize))
            .ok_or_else(|| {
                de::Error::custom(message!("expected a whole number from {min} to {max}", min = MIN, max = MAX))
            })
    }
}

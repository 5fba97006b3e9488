//! What a provider says when it does not answer.

use serde_json::Value;

const MAX_CODE_BYTES: usize = 40;

pub struct Refusal {
    /// A name such as `model_not_found`. Unlike the message, it cannot quote the request.
    pub code: Option<String>,
    pub message: Option<String>,
}

impl Refusal {
    /// Reads OpenAI's form of an error and its common variations, or plain text. A web page says nothing of use.
    pub fn read(body: &str) -> Refusal {
        let body = body.trim();
        let Ok(json) = serde_json::from_str::<Value>(body) else {
            let is_plain = !body.is_empty() && !body.starts_with('<');
            return Refusal { code: None, message: is_plain.then(|| body.to_owned()) };
        };
        let json = json.get(0).unwrap_or(&json);
        let error = json.get("error").unwrap_or(json);
        let is_name = |code: &&str| {
            (1..=MAX_CODE_BYTES).contains(&code.len()) && code.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
        };
        let code = ["code", "type"].into_iter().find_map(|key| error[key].as_str().filter(is_name));
        let places = [&error["message"], &json["message"], &error["msg"], &error["detail"], error];
        let message = match (places.into_iter().find_map(Value::as_str), error["param"].as_str()) {
            (Some(message), Some(parameter)) if !message.contains(parameter) => format!("{message} ({parameter})"),
            (Some(message), _) => message.to_owned(),
            (None, _) => error.to_string(),
        };
        Refusal { code: code.map(String::from), message: Some(message) }
    }
}

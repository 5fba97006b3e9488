//! `throughline usages` and `throughline outline`

use anyhow::{Result, bail};
use serde_json::json;
use throughline_engine::app::call::EngineCall;
use throughline_engine::commands::Reply;
use throughline_engine::tools::{find_usages, outline};

pub fn usages(call: &EngineCall, name: &str, path: Option<&str>) -> Result<Reply> {
    let found = call.usages(name, path)?;
    let usages = found.usages.all().map(|(path, usage)| {
        json!({"path": path, "line": usage.line, "kind": usage.kind, "within": usage.within, "test": usage.test})
    });
    let mut json = json!({"total": found.usages.in_code().count(), "usages": Vec::from_iter(usages)});
    if !found.notes.is_empty() {
        json["notes"] = json!(found.notes);
    }
    Ok(Reply { text: find_usages::render(call, &found, usize::MAX), json })
}

pub fn outline(call: &EngineCall, target: Option<&str>, path: Option<&str>, symbol: Option<&str>) -> Result<Reply> {
    let found = match call.outline(path.or(target), symbol) {
        Err(no_path) if target.is_some() && symbol.is_none() => match call.outline(None, target) {
            Ok(found) if !found.is_empty() => found,
            Ok(found) if found.has_near_names() => bail!(outline::render(call, &found, usize::MAX)),
            _ => return Err(no_path),
        },
        found => found?,
    };
    Ok(Reply { text: outline::render(call, &found, usize::MAX), json: json!(found) })
}

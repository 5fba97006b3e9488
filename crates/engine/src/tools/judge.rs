//! The judge's tools. A model's call is not the user's consent, so they send nothing until the judge is enabled.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use throughline_judge::points::Items;
use throughline_judge::question::Question;
use throughline_judge::{Asker, Mode, Point, ledger};

use super::tool::Tool;
use crate::app::call::EngineCall;

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct JudgeItems(pub Items);

impl Tool for JudgeItems {
    const NAME: &str = "judge_items";
    const DESCRIPTION: &str = "Have a small, fast model test each of many short texts against one yes/no condition. \
                               Returns a probability for each, and the ids at 0.8 or more.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        when_on(call, json!({"items": [], "selected": []}), |asker| asker.select(self.0))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct JudgeAsk {
    /// What the questions are about
    #[schemars(with = "Map<String, Value>")]
    state: Value,
    /// By id
    #[schemars(with = "std::collections::BTreeMap<String, Question>")]
    questions: Map<String, Value>,
}

impl Tool for JudgeAsk {
    const NAME: &str = "judge_ask";
    const DESCRIPTION: &str = "Put boolean, choice or score questions about one state to a small, fast model.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        when_on(call, json!({"answers": {}, "source": "fallback"}), |asker| {
            let reply = asker.answer(Point::AskTool, Mode::Active, self.state, &self.questions)?;
            let mut json = json!(reply);
            if reply.answers.is_empty() {
                json["unavailable"] = json!(true);
                json["note"] = json!("The judge gave no answer. That does not mean no.");
            }
            Ok(json)
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct JudgeLedger {
    /// Default 20; 0 for all
    limit: Option<usize>,
}

impl Tool for JudgeLedger {
    const NAME: &str = "judge_ledger";
    const DESCRIPTION: &str = "The judge's latest decisions, oldest first.";
    const READS_ONLY: bool = true;

    fn run(self, call: &EngineCall) -> Result<String> {
        let file = call.judge().ledger_file();
        let records = ledger::latest(&file, None, self.limit.unwrap_or(ledger::USUAL_LIMIT))?;
        Ok(json!({"path": file, "records": records}).to_string())
    }
}

fn when_on(call: &EngineCall, mut nothing: Value, ask: impl FnOnce(&Asker) -> Result<Value>) -> Result<String> {
    let judge = call.judge();
    if judge.is_on() {
        return Ok(ask(&judge.asker(&call.conversation.id, call.cancel.clone()))?.to_string());
    }
    nothing["unavailable"] = json!(true);
    nothing["reason"] = json!("no-judge-configured");
    nothing["note"] = json!(
        "Nothing was judged, so decide for yourself. The judge needs `enabled: true` and a provider; the user can see \
         what is missing with `throughline doctor`."
    );
    Ok(nothing.to_string())
}

//! The report as `/budget` prints it. The first line stands alone: dsh may show no more.

use std::fmt::Display;

use super::ledger::Step;
use super::report::{Feature, FeatureName, Report, ToolSize};
use super::tokens::tokens;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage, counted};

/// `~1,234`: characters as estimated tokens.
fn about(chars: impl TryInto<i64>) -> String {
    format!("~{}", grouped(tokens(chars.try_into().unwrap_or(i64::MAX))))
}

fn grouped(number: impl Display) -> String {
    let mut text = number.to_string();
    let first_digit = usize::from(text.starts_with('-'));
    (first_digit + 1..text.len()).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    text
}

fn percent(part: usize, whole: usize) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn listed(tools: &[ToolSize]) -> Message {
    Message::list(tools.iter().map(|tool| format!("{} {}", tool.name, about(tool.chars))))
}

impl Report {
    pub fn summary(&self) -> Message {
        let lines = match self.history.last() {
            _ if !self.enabled => vec![message!("The budget is off. `/budget-set enabled=true` switches it on.")],
            None => vec![message!("Nothing is recorded yet: the model has not answered in this session.")],
            Some(last) => [self.requests(last), self.fixed_parts(), self.contents(), self.savings()].concat(),
        };
        Message::lines(lines.into_iter().chain(config_lines(&self.remarks)))
    }

    fn requests(&self, last: &Step) -> Vec<Message> {
        let size = last.usage.map_or_else(|| about(last.chars), |usage| grouped(usage.prompt_tokens()));
        let cached = |share: f64| message!("{percent}% cache hits", percent = format!("{:.0}", share * 100.0));
        let pace = message!(
            "{turns}, {steps}, {calls} ({per_step} a step)",
            turns = counted(self.turns, "turn"),
            steps = counted(self.steps, "step"),
            calls = counted(self.tool_calls, "tool call"),
            per_step = format!("{:.1}", self.tool_calls as f64 / self.steps.max(1) as f64),
        );
        let head = [Some(message!("Context: {size} tokens", size)), self.cache_hit_share.map(cached), Some(pace)];
        let (latest, all) = (last.chars, self.sent_chars);
        let mut lines = vec![
            Message::joined(head.into_iter().flatten(), " · "),
            message!("Figures with ~ are tokens estimated as characters / {chars}.", chars = self.chars_per_token),
            message!("Last request: {size} ({chars} characters)", size = about(latest), chars = grouped(latest)),
            message!("All requests: {size} ({chars} characters)", size = about(all), chars = grouped(all)),
        ];
        if let Some(usage) = self.history.iter().rev().find_map(|step| step.usage) {
            let [input, cached, output, reasoning] =
                [usage.input_tokens, usage.cache_read_tokens, usage.output_tokens, usage.reasoning_tokens].map(grouped);
            lines.push(message!(
                "Last real usage: input {input}, cache read {cached}, output {output}, reasoning {reasoning}",
                input,
                cached,
                output,
                reasoning
            ));
        }
        lines
    }

    fn fixed_parts(&self) -> Vec<Message> {
        let (prefix, tools) = (&self.prefix, &self.tools);
        let (size, prompt) = (about(prefix.chars), about(prefix.system_chars));
        let mut fixed = message!("Fixed prefix: {size} a step (system prompt {prompt})", size, prompt);
        if prefix.too_large {
            let level = grouped(prefix.warn_at_tokens);
            fixed = message!("{fixed}, over the warning level of {level} (budget.warnAtTokens)", fixed, level);
        }
        let (size, largest) = (about(tools.chars), listed(&tools.largest));
        let mut lines = vec![
            fixed,
            message!("Tools: {number} visible, {size}. Largest: {largest}", number = tools.count, size, largest),
        ];
        if !tools.hidden.is_empty() {
            lines.push(message!("Hidden tools: {tools}. /budget-full restores them.", tools = listed(&tools.hidden)));
        }
        let (skills, size) = (counted(self.skill_count, "skill"), about(self.context.skills));
        let mut catalogue = message!("Skill catalogue: {skills}, {size}", skills, size);
        if prefix.skill_chars > 0 {
            let share = percent(prefix.skill_chars, prefix.system_chars);
            catalogue = message!("{catalogue}, {share} of the system prompt", catalogue, share);
        }
        lines.push(catalogue);
        lines
    }

    fn contents(&self) -> Vec<Message> {
        let (context, content) = (&self.context, self.context.conversation());
        let sources = [
            (message!("tool results"), context.results),
            (message!("model"), context.assistant),
            (message!("user"), context.user),
            (message!("host"), context.host),
            ("Throughline".to_message(), context.injections),
        ]
        .map(|(source, chars)| {
            message!("{source} {size} ({share})", source, size = about(chars), share = percent(chars, content))
        });
        let sizes = || self.history.iter().map(|step| step.sizes.conversation());
        let growth: usize = sizes().zip(sizes().skip(1)).map(|(before, after)| after.saturating_sub(before)).sum();
        let mut lines = vec![
            message!("Content so far: {size}: {sources}", size = about(content), sources = Message::list(sources)),
            message!("New content: {size} a step", size = about(growth / (self.history.len() - 1).max(1))),
        ];
        if !self.largest_results.is_empty() {
            lines.push(message!("Largest results:"));
        }
        for result in &self.largest_results {
            let (size, call) = (about(result.chars), format!("{} {}", result.tool, result.label));
            lines.push(
                message!("{size} at step {step}: {call}", size, step = result.step, call = call.trim_end()).indented(),
            );
        }
        lines
    }

    fn savings(&self) -> Vec<Message> {
        let savings = &self.savings;
        let [saved, rereads, own, net] =
            [savings.saved, savings.rereads, savings.own_cost, savings.net.abs()].map(about);
        let costs = message!("re-reads {rereads}, our own tools and injections {own}", rereads, own);
        let verdict = match savings.unmeasured {
            0 if savings.net < 0 => message!("Net cost: {net} (saved {saved}, {costs})", net, saved, costs),
            0 => message!("Net saving: {net} (saved {saved}, {costs})", net, saved, costs),
            results => message!(
                "Net saving: unknown (saved {saved} and an unrecorded amount on {results}, {costs})",
                saved,
                results = counted(results, "result"),
                costs
            ),
        };
        self.features.iter().map(Feature::summary).chain([verdict]).collect()
    }
}

/// What is wrong with the settings, a line each.
pub fn config_lines(remarks: &[String]) -> impl Iterator<Item = Message> {
    remarks.iter().map(|remark| message!("Config: {remark}", remark = Message::kept(remark)))
}

impl Feature {
    fn summary(&self) -> Message {
        let (title, units): (Message, fn(usize) -> Message) = match self.name {
            FeatureName::Tail => (message!("Shrinking"), |hits| counted(hits, "result")),
            FeatureName::Dedup => (message!("Repeat reads"), |hits| counted(hits, "result")),
            FeatureName::Toolset => (message!("Tool table"), |hits| counted(hits, "tool")),
            FeatureName::ReadMany => ("read_many".to_message(), |hits| counted(hits, "step")),
        };
        let key = self.name.switch();
        let mut parts = vec![match self.enabled {
            true => message!("{title} ({key}): on", title, key),
            false => message!("{title} ({key}): off", title, key),
        }];
        let (saved, possible) = (self.saved, self.would_have_saved);
        if saved.hits > 0 || saved.total != 0 {
            let (total, hits, per_step) = (about(saved.total), units(saved.hits), about(saved.per_step));
            parts.push(message!("saved {total} on {hits}, now {per_step} a step", total, hits, per_step));
        } else if self.enabled && self.name != FeatureName::ReadMany {
            parts.push(message!("nothing saved in this session"));
        }
        let (total, hits) = (about(possible.total), units(possible.hits));
        match (possible.hits, self.name) {
            (0, _) if !self.enabled && saved.total == 0 => parts.push(message!("would have saved nothing")),
            (0, _) => {}
            (_, FeatureName::ReadMany) => {
                parts.push(message!("would have saved at most {total} on {hits}", total, hits))
            }
            _ => parts.push(message!("would have saved {total} on {hits}", total, hits)),
        }
        Message::joined(parts, "; ")
    }
}

//! The report as `/budget` prints it. The first line stands alone: dsh may show no more.

use std::fmt::{self, Display, Formatter};

use throughline_base::text::count;

use super::ledger::Step;
use super::report::{Feature, FeatureName, Report, ToolSize};
use super::tokens::tokens;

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

fn listed(tools: &[ToolSize]) -> String {
    tools.iter().map(|tool| format!("{} {}", tool.name, about(tool.chars))).collect::<Vec<_>>().join(", ")
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.history.last() {
            _ if !self.enabled => writeln!(out, "The budget is off. `/budget-set enabled=true` switches it on.")?,
            None => writeln!(out, "Nothing is recorded yet: the model has not answered in this session.")?,
            Some(last) => {
                self.write_requests(out, last)?;
                self.write_contents(out)?;
                self.write_savings(out)?;
            }
        }
        self.remarks.iter().try_for_each(|remark| writeln!(out, "Config: {remark}"))
    }
}

impl Report {
    fn write_requests(&self, out: &mut Formatter<'_>, last: &Step) -> fmt::Result {
        let size = last.usage.map_or_else(|| about(last.chars), |usage| grouped(usage.prompt_tokens()));
        let cached = self.cache_hit_share.map(|share| format!(" · {:.0}% cache hits", share * 100.0));
        let [turns, steps, calls] = [(self.turns, "turn"), (self.steps, "step"), (self.tool_calls, "tool call")]
            .map(|(number, noun)| count(number, noun));
        let per_step = self.tool_calls as f64 / self.steps.max(1) as f64;
        let cached = cached.unwrap_or_default();
        writeln!(out, "Context: {size} tokens{cached} · {turns}, {steps}, {calls} ({per_step:.1} a step)")?;
        writeln!(out, "Figures with ~ are tokens estimated as characters / {}.", self.chars_per_token)?;
        for (title, chars) in [("Last request", last.chars), ("All requests", self.sent_chars)] {
            writeln!(out, "{title}: {} ({} characters)", about(chars), grouped(chars))?;
        }
        let Some(usage) = self.history.iter().rev().find_map(|step| step.usage) else { return Ok(()) };
        let [input, cached, output, reasoning] =
            [usage.input_tokens, usage.cache_read_tokens, usage.output_tokens, usage.reasoning_tokens].map(grouped);
        writeln!(out, "Last real usage: input {input}, cache read {cached}, output {output}, reasoning {reasoning}")
    }

    fn write_contents(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (prefix, tools, context) = (&self.prefix, &self.tools, &self.context);
        write!(out, "Fixed prefix: {} a step (system prompt {})", about(prefix.chars), about(prefix.system_chars))?;
        if prefix.too_large {
            write!(out, ", over the warning level of {} (budget.warnAtTokens)", grouped(prefix.warn_at_tokens))?;
        }
        writeln!(out, "\nTools: {} visible, {}. Largest: {}", tools.count, about(tools.chars), listed(&tools.largest))?;
        if !tools.hidden.is_empty() {
            writeln!(out, "Hidden tools: {}. /budget-full restores them.", listed(&tools.hidden))?;
        }
        write!(out, "Skill catalogue: {}, {}", count(self.skill_count, "skill"), about(context.skills))?;
        if prefix.skill_chars > 0 {
            write!(out, ", {} of the system prompt", percent(prefix.skill_chars, prefix.system_chars))?;
        }
        let content = context.conversation();
        let sources = [
            ("tool results", context.results),
            ("model", context.assistant),
            ("user", context.user),
            ("host", context.host),
            ("Throughline", context.injections),
        ]
        .map(|(source, chars)| format!("{source} {} ({})", about(chars), percent(chars, content)));
        writeln!(out, "\nContent so far: {}: {}", about(content), sources.join(", "))?;
        let sizes = || self.history.iter().map(|step| step.sizes.conversation());
        let growth: usize = sizes().zip(sizes().skip(1)).map(|(before, after)| after.saturating_sub(before)).sum();
        writeln!(out, "New content: {} a step", about(growth / (self.history.len() - 1).max(1)))?;
        if !self.largest_results.is_empty() {
            writeln!(out, "Largest results:")?;
        }
        self.largest_results.iter().try_for_each(|result| {
            let line = format!("{} at step {}: {} {}", about(result.chars), result.step, result.tool, result.label);
            writeln!(out, "  {}", line.trim_end())
        })
    }

    fn write_savings(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.features.iter().try_for_each(|feature| writeln!(out, "{feature}"))?;
        let savings = &self.savings;
        let [saved, rereads, own] = [savings.saved, savings.rereads, savings.own_cost].map(about);
        let (verdict, net) = (if savings.net < 0 { "cost" } else { "saving" }, about(savings.net.abs()));
        let costs = format!("re-reads {rereads}, our own tools and injections {own}");
        match savings.unmeasured {
            0 => writeln!(out, "Net {verdict}: {net} (saved {saved}, {costs})"),
            results => {
                let results = count(results, "result");
                writeln!(out, "Net saving: unknown (saved {saved} and an unrecorded amount on {results}, {costs})")
            }
        }
    }
}

impl Display for Feature {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (title, unit) = match self.name {
            FeatureName::Tail => ("Shrinking", "result"),
            FeatureName::Dedup => ("Repeat reads", "result"),
            FeatureName::Toolset => ("Tool table", "tool"),
            FeatureName::ReadMany => ("read_many", "step"),
        };
        write!(out, "{title} ({}): {}", self.name.switch(), if self.enabled { "on" } else { "off" })?;
        let (saved, possible) = (self.saved, self.would_have_saved);
        if saved.hits > 0 || saved.total != 0 {
            let (total, per_step) = (about(saved.total), about(saved.per_step));
            write!(out, "; saved {total} on {}, now {per_step} a step", count(saved.hits, unit))?;
        } else if self.enabled && self.name != FeatureName::ReadMany {
            write!(out, "; nothing saved in this session")?;
        }
        let bound = if self.name == FeatureName::ReadMany { "at most " } else { "" };
        match (possible.hits, self.enabled) {
            (0, false) if saved.total == 0 => write!(out, "; would have saved nothing"),
            (0, _) => Ok(()),
            (hits, _) => write!(out, "; would have saved {bound}{} on {}", about(possible.total), count(hits, unit)),
        }
    }
}

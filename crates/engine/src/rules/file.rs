//! One rules file, read.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rustc_hash::FxHashSet;
use throughline_base::panics::lock;
use throughline_base::text::secrets::mask;
use throughline_base::text::{masked, one_line, sha256_hex};
use throughline_gate::rules::{Instruction, instructions};
use throughline_gate::{Rule, Rules};
use throughline_memory::insight::trigger::Trigger;
use throughline_memory::store::rules::Steering;
use xxhash_rust::xxh3::xxh3_64;

/// The rules that the user has muted or corrected, each with the triggers that it now has.
pub type Overrides = BTreeMap<String, Option<Trigger>>;

pub fn overrides_in(steering: BTreeMap<String, Steering>) -> Overrides {
    let changed = steering.into_iter().filter(|(_, it)| it.muted || it.correction.is_some());
    changed.map(|(key, it)| (key, if it.muted { None } else { it.correction })).collect()
}

pub struct RulesFile {
    /// Relative to the root, like `folder`.
    pub path: String,
    /// What its rules are for. For an imported file it is that of the file that imports it.
    pub folder: String,
    /// Those that were not understood too, with no triggers.
    pub rules: Vec<Rule>,
    /// As written after `@`.
    pub imports: Vec<String>,
    /// Of its text.
    pub digest: u64,
    compiled: Mutex<Option<(Overrides, Rules)>>,
}

impl RulesFile {
    pub fn parse(path: &str, folder: &str, text: &str) -> RulesFile {
        let globs = if path.ends_with(".mdc") { globs(text) } else { Vec::new() };
        let rule = |Instruction { line, quote, mut triggers }| {
            triggers.iter_mut().for_each(|trigger| limit_to(trigger, &globs));
            let key = sha256_hex(format!("{folder}\n{}", one_line(&quote)), 12);
            let shown = mask(&quote).into_owned();
            if shown != quote {
                triggers = masked::copy(&triggers).unwrap_or_default();
            }
            Rule { id: format!("{path}:{line}"), key, quote: shown, triggers }
        };
        let rules = instructions(text).into_iter().map(rule).collect();
        RulesFile {
            path: path.into(),
            folder: folder.into(),
            rules,
            imports: imports(text),
            digest: xxh3_64(text.as_bytes()),
            compiled: Mutex::default(),
        }
    }

    /// Its rules as the gate takes them, with the user's changes.
    pub fn compiled(&self, overrides: &Overrides) -> Rules {
        let mut compiled = lock(&self.compiled);
        compiled.take_if(|(earlier, _)| earlier != overrides);
        let (_, rules) = compiled.get_or_insert_with(|| {
            let in_force = self.rules.iter().map(|rule| match overrides.get(&rule.key) {
                Some(trigger) => Rule { triggers: Vec::from_iter(trigger.clone()), ..rule.clone() },
                None => rule.clone(),
            });
            let rules = Rules::new(&self.folder, in_force);
            (overrides.clone(), rules)
        });
        rules.clone()
    }
}

/// The files that Claude Code would load with this one: `@docs/style.md`, outside code.
fn imports(text: &str) -> Vec<String> {
    let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
    let named = prose
        .flat_map(|part| part.split(|c: char| c.is_whitespace() || "，。；（）".contains(c)))
        .filter_map(|word| word.strip_prefix('@'));
    let paths = named.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')']));
    let mut seen = FxHashSet::default();
    paths
        .filter(|path| [".md", ".mdc", ".mdx", ".txt", ".cursorrules"].iter().any(|end| path.ends_with(end)))
        .filter(|path| seen.insert(*path))
        .map(String::from)
        .collect()
}

/// The files that a rule of Cursor's is for. Its front matter is not YAML: `globs: *.py, docs/**` is usual.
fn globs(text: &str) -> Vec<String> {
    let front_matter = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).map_or("", |(head, _)| head);
    if front_matter.lines().any(|line| line.replace(' ', "") == "alwaysApply:true") {
        return Vec::new();
    }
    let mut lines = front_matter.lines().skip_while(|line| !line.starts_with("globs:"));
    let first = lines.next().and_then(|line| line.strip_prefix("globs:"));
    let listed = first.into_iter().chain(lines.map_while(|line| line.trim_start().strip_prefix("- ")));
    let mut depth = 0;
    let parts_two = move |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    let globs = listed.flat_map(|line| line.split(parts_two)).map(|glob| glob.trim_matches([' ', '[', ']', '"', '\'']));
    globs.flat_map(throughline_gate::rules::path_patterns).collect()
}

/// Globs say which edits and changes a rule is about. A command belongs to no file, so they do not limit that.
fn limit_to(trigger: &mut Trigger, globs: &[String]) {
    let (Some(when), Some(guard)) = (&trigger.when, &mut trigger.guard) else { return };
    if !when.adds.is_empty() && guard.paths.is_empty() {
        guard.paths = globs.to_vec();
    }
    if !guard.unless_ran.is_empty() && guard.after_changing.iter().all(|path| path == "*") && !globs.is_empty() {
        guard.after_changing = globs.to_vec();
    }
}

#[cfg(test)]
mod tests {
    use throughline_testing::fuzz;

    use super::*;

    const SAMPLES: [&str; 4] = [
        "---\nglobs: api/**/*.{ts,js}, *.vue\nalwaysApply: false\n---\n# Style\n\nNever use `console.log`. See @docs/a.md.\n",
        "## Never\n\n- force-push to `main`\n- edit `gen/` or `*.lock` unless asked\n  - use `pnpm`, not `npm i`\n\n<rules>\n\
         Before committing:\n\n1. Run `make lint`\n2. `make test`\n</rules>\n",
        "| Don't use | Use |\n|---|---|\n| `pip` | `uv pip` |\n\n```sh\n# Never run these\nmake wipe  # drops all\n❌ rm -rf db\n```\n",
        "禁止运行 `make wipe`，不要修改 `dist/`。\n修改 `proto/` 后运行 `make gen`（见 @规则.md）。\n提交前必须运行测试。\n",
    ];

    #[test]
    fn a_mangled_file_gives_rules_that_compile_and_cite_its_own_lines() {
        let rng = &mut fuzz::rng(21);
        for _ in fuzz::rounds(250) {
            let sample = [SAMPLES[rng.usize(..4)], SAMPLES[rng.usize(..4)]].concat();
            let text = fuzz::mutated_text(rng, &sample);
            let file = RulesFile::parse("a.mdc", "", &text);
            file.compiled(&BTreeMap::new());
            for Rule { id, quote, .. } in &file.rules {
                let line: usize = id["a.mdc:".len()..].parse().unwrap();
                assert!((1..=text.lines().count()).contains(&line), "{text:?}");
                let is_its_own = |line: &str| text.contains(line.trim_end_matches('…')) || line.contains("[secret]");
                assert!(quote.lines().all(is_its_own), "{quote:?} in {text:?}");
            }
            assert!(file.imports.iter().all(|import| text.contains(&format!("@{import}"))), "{text:?}");
        }
    }
}

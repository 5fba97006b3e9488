//! Follows npm, pnpm, Yarn and Bun into the scripts of `package.json`.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use throughline_base::text::decode::read_text;

use super::wrappers::Inner;
use crate::args::Args;
use crate::command::{Command, Dialect, MAX_COMMAND_BYTES};
use crate::paths::{self, UNKNOWN, wildcard};
use crate::word_list::listed;

/// Folders looked at for one call.
const MAX_FOLDERS: usize = 512;
/// Scripts followed for one call.
const MAX_SCRIPTS: usize = 512;

const MANAGERS: &str = "npm pnpm yarn bun cnpm";
const VALUED: &str = "--prefix -C --dir --cwd --workspace --filter -F --registry --loglevel --userconfig --cache --tag \
    --package --call --from --include --exclude -j --jobs --reporter";
/// Words that pnpm, Yarn or Bun take as their own rather than as a script or a program.
const BUILT_IN: &str = "add audit bin cache config create dedupe env fetch global help i import info init install \
    licenses link list ll login logout ls npm outdated owner pack patch plugin pm prune publish rebuild remove rm root \
    set setup store tag un uninstall unlink up update upgrade version view why";

#[derive(Default)]
pub struct Packages {
    manifests: FxHashMap<String, Option<Rc<Value>>>,
    members: FxHashMap<String, Rc<[String]>>,
    /// Folder and command line of each script already followed, which is what ends a cycle.
    followed: FxHashSet<(String, String)>,
    requests: usize,
}

impl Packages {
    /// What a package manager runs, or `None` if `command` is not one.
    pub fn inner(&mut self, command: &Command) -> Option<Vec<Inner>> {
        let manager = command.program.as_str();
        let runs_node_script = manager == "node" && command.args.first().is_some_and(|word| word == "--run");
        if !listed(MANAGERS, manager) && !runs_node_script {
            return None;
        }
        // `-w` names a workspace to npm, and means the workspace root to pnpm.
        let valued = if manager == "npm" { &format!("{VALUED} -w") } else { VALUED };
        let mut args = Args::default();
        let mut rest = args.take_leading(&command.args, valued);
        let mut selected = Vec::new();
        if let [first, name, after @ ..] = rest
            && listed("workspace workspaces", first)
        {
            selected.push(if first == "workspace" { name.as_str() } else { "*" });
            rest = args.take_leading(if name == "run" { &rest[1..] } else { after }, valued);
        }
        let Some((verb, after)) = rest.split_first() else { return Some(Vec::new()) };
        let is_explicit = listed("run run-script", verb);
        let invocation = match verb.as_str() {
            "exec" | "dlx" | "x" => {
                let words = args.take_leading(after, valued).iter().filter(|word| *word != "--").cloned().collect();
                let inner = args.value("--call").map_or(Inner::words(words), |line| Inner::text(line, Dialect::Bash));
                return Some(vec![inner.within(args.value("-C --dir --cwd"))]);
            }
            _ if is_explicit => args.take_leading(after, valued),
            _ if is_built_in(manager, verb) => &[],
            "t" | "tst" if manager.ends_with("npm") => &[&["test".to_owned()], after].concat(),
            "test" | "start" | "stop" | "restart" => rest,
            _ if manager.ends_with("npm") && manager != "pnpm" => &[],
            _ => rest,
        };
        let Some((name, mut extra)) = invocation.split_first() else { return Some(Vec::new()) };
        if manager == "npm" {
            // npm keeps the options that stand before `--` for itself.
            let own = extra.iter().position(|word| word == "--").unwrap_or(extra.len());
            args.options.extend(Args::parse(&extra[..own], valued).options);
            extra = &extra[own..];
        }
        // Given one of these, Bun only parses its file, or takes the word for code.
        if args.has("--help -h") || (manager == "bun" && args.has("--check -e --eval -p --print")) {
            return Some(Vec::new());
        }
        selected.extend(args.values("--workspace -w --filter -F"));
        if selected.is_empty() && args.has("-r --recursive --workspaces -ws") {
            selected.push("*");
        }
        let dir = paths::resolve(&command.dir, args.value("--prefix -C --dir --cwd").unwrap_or("."));
        let with_hooks = !args.has("--ignore-scripts") && !runs_node_script;
        self.requests += 1;
        let folders = if self.requests <= MAX_SCRIPTS { self.folders(&dir, &selected) } else { Vec::new() };
        let scripts: Vec<_> = folders.iter().flat_map(|folder| self.scripts(folder, name, extra, with_hooks)).collect();
        // All but npm run a program or a file of that name when there is no such script.
        let may_be_program = manager != "npm" && (!is_explicit || name.contains('.'));
        Some(if scripts.is_empty() && may_be_program { vec![Inner::words(invocation.to_vec())] } else { scripts })
    }

    fn scripts(&mut self, folder: &str, name: &str, extra: &[String], with_hooks: bool) -> Vec<Inner> {
        let Some(manifest) = self.manifest(folder) else { return Vec::new() };
        let scripts = &manifest["scripts"];
        if !scripts[name].is_string() || self.followed.len() >= MAX_SCRIPTS {
            return Vec::new();
        }
        let stages: &[&str] = if with_hooks { &["pre", "", "post"] } else { &[""] };
        let inner = stages.iter().filter_map(|stage| {
            let name = format!("{stage}{name}");
            let mut line = scripts[&name].as_str()?.to_owned();
            for word in extra.iter().filter(|word| stage.is_empty() && *word != "--").take(64) {
                line.push_str(&format!(" '{}'", word[..word.floor_char_boundary(256)].replace('\'', r"'\''")));
            }
            if !self.followed.insert((folder.into(), line.clone())) {
                line.clear();
            }
            Some(Inner { script: Some(name.into()), ..Inner::text(line, Dialect::Bash).within(Some(folder)) })
        });
        inner.collect()
    }

    /// The package that holds `dir`, or the workspace members that `selected` names.
    fn folders(&mut self, dir: &str, selected: &[&str]) -> Vec<String> {
        let mut ancestors = std::iter::successors(Some(dir), |dir| dir.rsplit_once('/').map(|(parent, _)| parent));
        if selected.is_empty() {
            return Vec::from_iter(ancestors.find(|dir| self.manifest(dir).is_some()).map(String::from));
        }
        let members = ancestors.map(|dir| self.members(dir)).find(|members| !members.is_empty()).unwrap_or_default();
        let selected = &selected[..selected.len().min(16)];
        let folders: Vec<String> = selected.iter().map(|selector| paths::resolve(dir, selector)).collect();
        let chosen = members.iter().filter(|member| {
            let Some(manifest) = self.manifest(member) else { return false };
            let name = manifest["name"].as_str().unwrap_or_default();
            let is_named = |selector: &&str| {
                let selector = selector.trim_matches(['.', '^']);
                wildcard(selector, name) || selector == paths::base_name(name)
            };
            selected.iter().any(is_named) || folders.iter().any(|folder| wildcard(folder, member))
        });
        chosen.cloned().collect()
    }

    /// The folders of the workspace whose root is `dir`.
    fn members(&mut self, dir: &str) -> Rc<[String]> {
        if let Some(members) = self.members.get(dir) {
            return members.clone();
        }
        let Some(manifest) = self.manifest(dir) else { return Rc::default() };
        let declared = manifest["workspaces"].as_array().or(manifest["workspaces"]["packages"].as_array());
        let yaml = read_small(&format!("{dir}/pnpm-workspace.yaml")).unwrap_or_default();
        let listed_in_yaml = yaml.lines().filter_map(|line| line.trim().strip_prefix("- "));
        let mut members = Vec::new();
        for pattern in declared.into_iter().flatten().filter_map(Value::as_str).chain(listed_in_yaml).take(64) {
            let pattern = pattern.trim_matches(['\'', '"', ' ']);
            let folder = paths::resolve(dir, pattern.trim_end_matches('*'));
            match std::fs::read_dir(&folder) {
                Ok(entries) if pattern.ends_with('*') => {
                    let names = entries.flatten().take(MAX_FOLDERS).map(|entry| entry.file_name());
                    members.extend(names.map(|name| format!("{folder}/{}", name.to_string_lossy())));
                }
                Ok(_) => members.push(folder),
                Err(_) => {}
            }
        }
        members.sort();
        members.truncate(MAX_FOLDERS);
        self.members.entry(dir.into()).or_insert(members.into()).clone()
    }

    fn manifest(&mut self, dir: &str) -> Option<Rc<Value>> {
        if !self.manifests.contains_key(dir) && self.manifests.len() < MAX_FOLDERS && !dir.contains(UNKNOWN) {
            let manifest = read_small(&format!("{dir}/package.json")).and_then(|text| serde_json::from_str(&text).ok());
            self.manifests.insert(dir.into(), manifest.map(Rc::new));
        }
        self.manifests.get(dir)?.clone()
    }
}

fn is_built_in(manager: &str, verb: &str) -> bool {
    listed(BUILT_IN, verb) || matches!((manager, verb), ("bun", "test" | "build") | ("pnpm", "deploy") | ("npm", "ci"))
}

/// Whether `MANAGER NAME` can only mean `MANAGER run NAME`. `bun test` is Bun's own runner, and no script.
pub fn runs_script_without_run(manager: &str, name: &str) -> bool {
    listed(MANAGERS, manager) && !is_built_in(manager, name) && name != "*"
}

/// The text of a manifest. A pipe or a huge file under that name must not stall the call.
pub fn read_small(path: &str) -> Option<String> {
    let path = Path::new(path);
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_COMMAND_BYTES as u64)?;
    read_text(path).ok()
}

//! The config a user has filed under our rows, or the rows they replace, in dsh's patch files.
//!
//! Inside dsh the host hands us its config. The command line has no host, so it reads the same files.
//! Both read them for folders to keep out, since dsh drops an entry that is filed wrongly without a word.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use throughline_base::project::policy::{self, Policy};
use throughline_base::text::decode::read_text;
use yaml_rust2::Yaml;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::TScalarStyle;

use super::Config;
use super::rows::{MEMORY, Row};

const PATCH_FILE: &str = "cordis.patch.yml";
const MAX_DEPTH: usize = 64;
/// Aliases can multiply a small file without bound, so what anchors and aliases copy is capped.
const MAX_COPIED_BYTES: usize = 1 << 20;

/// One patch entry that sets `config`, or means to. As in dsh, a `!!js` value is `{"__jsExpr": source}`; only dsh can evaluate it.
#[derive(Clone, Debug, PartialEq)]
pub struct RowOverride {
    pub file: PathBuf,
    /// The line of the entry's `id`, counted from 1.
    pub line: usize,
    pub row: String,
    pub config: Value,
    /// What keeps dsh from applying it.
    pub mistake: Option<String>,
}

impl RowOverride {
    /// `None` unless `entry` is plainly meant for one of our rows.
    fn of(file: &Path, line: usize, entry: &Value) -> Option<RowOverride> {
        let mut names = [&entry["id"], &entry["name"]].into_iter().filter_map(Value::as_str);
        let (name, meant) = names.find_map(|name| Some((name, Row::meant_by(name)?)))?;
        let (config, mistake) = match (entry.get("config"), entry.get("roots")) {
            (config, Some(roots)) => {
                let mut config = config.filter(|config| config.is_object()).cloned().unwrap_or_default();
                config["roots"] = roots.clone();
                (config, Some("`roots` belongs under `config`".into()))
            }
            (None, None) => return None,
            (Some(config), None) if entry["id"] != name || !meant.takes(name) => {
                (config.clone(), Some(format!("no row has the id `{name}`; change it to `id: {}`", meant.id)))
            }
            (Some(config), None) if meant.id != MEMORY.id && config.get("roots").is_some() => {
                (config.clone(), Some(format!("`roots` belongs under `id: {}`", MEMORY.id)))
            }
            (Some(config), None) => (config.clone(), None),
        };
        Some(RowOverride { file: file.to_owned(), line, row: name.into(), config, mistake })
    }

    /// Adds the folders that it keeps out.
    pub fn keep_out(&self, settings: &mut policy::Settings) {
        let roots = Config::from_layers([&json!({ "roots": self.config.get("roots") })]).policy.roots;
        settings.roots.deny.extend(roots.deny);
        settings.roots.exclude.extend(roots.exclude);
    }

    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(mistake) = &self.mistake {
            let kept_out =
                self.config.get("roots").map_or("", |_| " The folders that it keeps out stay out meanwhile.");
            remarks.push(format!("{mistake}.{kept_out}"));
        } else if let Some(row) = Row::taking(&self.row) {
            if self.row == row.old_id {
                remarks.push(format!("this override still applies; change `id: {}` to `id: {}`.", row.old_id, row.id));
            }
            remarks.extend((row.remarks)(&self.config));
        }
        remarks.iter().map(|remark| format!("{}:{}: {remark}", self.file.display(), self.line)).collect()
    }
}

/// A patch file that could not be read.
#[derive(Debug, PartialEq)]
pub struct Unreadable {
    /// `path: reason`.
    pub problem: String,
    /// Whether it seems to have a `roots` key, so that going on without it could let a private folder in.
    pub lists_roots: bool,
}

/// The overrides of each profile by name, then those of the home patch, which outranks them.
pub fn overrides() -> (Vec<RowOverride>, Vec<Unreadable>) {
    home_of_dsh().map(|home| overrides_in(&home)).unwrap_or_default()
}

/// Adds the folders that are kept out by entries which dsh drops, and by those of the `applied` ones that a later entry
/// or layer replaces.
pub fn keep_out_in_dsh(settings: &mut policy::Settings, applied: &[Value]) {
    let misfiled = overrides().0.into_iter().filter(|entry| entry.mistake.is_some());
    for entry in misfiled.chain(applied.iter().filter_map(|entry| RowOverride::of(Path::new(""), 0, entry))) {
        entry.keep_out(settings);
    }
}

/// Keeps out what any patch file does, for a row that is not given the memory row's config.
pub fn policy() -> Policy {
    let mut settings = policy::Settings::default();
    overrides().0.iter().for_each(|entry| entry.keep_out(&mut settings));
    Policy::new(&settings)
}

/// What to change in the patch files, each with its file and line.
pub fn remarks() -> Vec<String> {
    let (overrides, unreadable) = overrides();
    unreadable.into_iter().map(|file| file.problem).chain(overrides.iter().flat_map(RowOverride::remarks)).collect()
}

/// Those of the [`remarks`] that are about a list of folders filed wrongly.
pub fn misfiled_roots() -> Vec<String> {
    let is_misfiled = |entry: &&RowOverride| entry.mistake.is_some() && entry.config.get("roots").is_some();
    overrides().0.iter().filter(is_misfiled).flat_map(RowOverride::remarks).collect()
}

pub fn home_of_dsh() -> Option<PathBuf> {
    dsh_home(std::env::var_os("DSH_HOME"), dirs::home_dir())
}

fn dsh_home(configured: Option<OsString>, user_home: Option<PathBuf>) -> Option<PathBuf> {
    let configured = configured.filter(|value| !value.to_string_lossy().trim().is_empty());
    let path = configured.map_or_else(|| PathBuf::from("~/.dsh"), PathBuf::from);
    match path.strip_prefix("~") {
        Ok(rest) => Some(user_home?.join(rest)),
        Err(_) => Some(path),
    }
}

fn overrides_in(dsh_home: &Path) -> (Vec<RowOverride>, Vec<Unreadable>) {
    let profiles = std::fs::read_dir(dsh_home.join("profiles")).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = profiles.map(|profile| profile.path().join(PATCH_FILE)).collect();
    files.sort();
    files.push(dsh_home.join(PATCH_FILE));

    let (mut found, mut unreadable) = (Vec::new(), Vec::new());
    for file in files {
        match overrides_of(&file) {
            Ok(rows) => found.extend(rows),
            Err(error) => unreadable.push(Unreadable {
                problem: format!("{}: {error}", file.display()),
                lists_roots: read_text(&file).is_ok_and(|text| text.contains("roots")),
            }),
        }
    }
    (found, unreadable)
}

fn overrides_of(file: &Path) -> Result<Vec<RowOverride>> {
    let mut found = Vec::new();
    for (line, entry) in entries_of(file)? {
        found.extend(RowOverride::of(file, line, &entry));
        // A row that the user mounts may have any id, and its package says whose it is.
        for row in entry["insert"].as_array().into_iter().flatten() {
            let id = row["name"].as_str().and_then(Row::meant_by).map(|row| row.id);
            let config = row.get("config").filter(|config| config.get("roots").is_some());
            found.extend(config.and_then(|config| RowOverride::of(file, line, &json!({"id": id, "config": config}))));
        }
    }
    Ok(found)
}

/// The entries of a patch file, each with the line of its `id`. A file that does not exist has none.
pub fn entries_of(file: &Path) -> Result<Vec<(usize, Value)>> {
    match read_text(file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
        text => patch_entries(&text?),
    }
}

#[derive(Clone)]
struct Node {
    value: Value,
    height: usize,
    bytes: usize,
}

impl Node {
    fn new(value: Value, text_bytes: usize) -> Self {
        Self { value, height: 0, bytes: text_bytes + size_of::<Value>() }
    }
}

/// A sequence or mapping whose end has not been reached.
struct Open {
    node: Node,
    anchor: usize,
    key: Option<String>,
}

impl Open {
    fn new(empty: Value, anchor: usize) -> Self {
        Self { node: Node::new(empty, 0), anchor, key: None }
    }

    fn add(&mut self, child: Node) {
        self.node.height = self.node.height.max(child.height + 1);
        self.node.bytes += child.bytes;
        match (&mut self.node.value, self.key.take()) {
            (Value::Array(items), _) => items.push(child.value),
            (mapping, Some(key)) => mapping[key] = child.value,
            (_, None) => self.key = Some(child.value.as_str().map_or_else(|| child.value.to_string(), str::to_owned)),
        }
    }
}

/// The entries of a patch list, each with the line of its `id`. The library's own loader keeps no lines and recurses.
fn patch_entries(text: &str) -> Result<Vec<(usize, Value)>> {
    let mut parser = Parser::new_from_str(text);
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut entries = Vec::new();
    let (mut id_line, mut copied) = (None, 0);
    loop {
        let (event, mark) = parser.next_token()?;
        let line = mark.line();
        let (node, anchor) = match event {
            Event::StreamEnd => return Ok(entries),
            Event::Nothing | Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => continue,
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= MAX_DEPTH => {
                bail!("line {line} is nested too deeply")
            }
            Event::SequenceStart(anchor, _) => {
                open.push(Open::new(json!([]), anchor));
                continue;
            }
            Event::MappingStart(anchor, _) => {
                open.push(Open::new(json!({}), anchor));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let closed = open.pop().context("unbalanced YAML")?;
                (closed.node, closed.anchor)
            }
            Event::Scalar(text, style, anchor, tag) => (Node::new(scalar(&text, style, tag), text.len()), anchor),
            Event::Alias(anchor) => {
                let node = anchors.get(&anchor).with_context(|| format!("the alias on line {line} contains itself"))?;
                copied += node.bytes;
                (node.clone(), 0)
            }
        };
        if anchor != 0 {
            copied += node.bytes;
            anchors.insert(anchor, node.clone());
        }
        ensure!(node.height <= MAX_DEPTH, "line {line} is nested too deeply");
        ensure!(copied <= MAX_COPIED_BYTES, "the aliases up to line {line} expand to too much text");
        match open.as_mut_slice() {
            [] => ensure!(node.value.is_array() || node.value.is_null(), "it is not a list of patch entries"),
            [list] if list.node.value.is_array() => entries.push((id_line.take().unwrap_or(line), node.value)),
            [_, entry] if entry.key.as_deref() == Some("id") => {
                id_line = Some(line);
                entry.add(node);
            }
            [.., parent] => parent.add(node),
        }
    }
}

fn scalar(text: &str, style: TScalarStyle, tag: Option<Tag>) -> Value {
    match tag.as_ref().map(|tag| tag.suffix.as_str()) {
        Some("js") => json!({ "__jsExpr": text }),
        Some("str") => text.into(),
        None if style != TScalarStyle::Plain => text.into(),
        _ => match Yaml::from_str(text) {
            Yaml::Null => Value::Null,
            Yaml::Boolean(flag) => flag.into(),
            Yaml::Integer(number) => number.into(),
            other => other.as_f64().map_or_else(|| text.into(), Value::from),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_home(files: &[(&str, &str)]) -> (Vec<String>, Vec<String>) {
        let home = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = home.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        let (rows, unreadable) = overrides_in(home.path());
        let describe = |found: RowOverride| {
            let file = found.file.strip_prefix(home.path()).unwrap().to_string_lossy().replace('\\', "/");
            format!("{file}:{} {} {}", found.line, found.row, found.config)
        };
        (rows.into_iter().map(describe).collect(), unreadable.into_iter().map(|file| file.problem).collect())
    }

    #[test]
    fn lists_overrides_with_their_lines_and_the_home_patch_last() {
        let web = "# mine\r\n- id: other\r\n  config: {id: throughline}\r\n- config:\r\n    watch: false\r\n  id: project-memory\r\n";
        let (rows, unreadable) = read_home(&[
            ("cordis.patch.yml", r#"[{"id": "throughline", "config": {"chunkChars": 900}}]"#),
            ("profiles/web/cordis.patch.yml", web),
            ("profiles/empty/cordis.patch.yml", "# nothing yet\n"),
            ("profiles/off/cordis.patch.yml", "- id: project-memory\n  disabled: true\n- 7\n"),
            ("profiles/.DS_Store", ""),
        ]);
        assert_eq!(
            rows,
            [
                r#"profiles/web/cordis.patch.yml:6 project-memory {"watch":false}"#,
                r#"cordis.patch.yml:1 throughline {"chunkChars":900}"#,
            ]
        );
        assert_eq!(unreadable, [""; 0]);
    }

    #[test]
    fn reads_values_as_dsh_does() {
        let text =
            "- config: &shared [私有, '1', 0.5, no, ~]\n- {id: x, a: *shared, b: !!js process.cwd(), 3: !!str 4}";
        let expected =
            json!({"id": "x", "a": ["私有", "1", 0.5, "no", null], "b": {"__jsExpr": "process.cwd()"}, "3": "4"});
        assert_eq!(patch_entries(text).unwrap()[1], (2, expected));
    }

    #[test]
    fn names_a_broken_file_and_reads_the_rest() {
        let (rows, unreadable) = read_home(&[
            ("profiles/a/cordis.patch.yml", "- id: [unclosed\n"),
            ("profiles/b/cordis.patch.yml", "id: throughline\n"),
            ("profiles/c/cordis.patch.yml", "- {id: throughline, config: {}}\n"),
        ]);
        assert_eq!(rows, ["profiles/c/cordis.patch.yml:1 throughline {}"]);
        assert_eq!(unreadable.len(), 2);
        assert!(unreadable[1].ends_with("cordis.patch.yml: it is not a list of patch entries"), "{unreadable:?}");
    }

    #[test]
    fn refuses_runaway_nesting_and_aliases() {
        let chain = |item: fn(usize) -> String| -> String {
            (0..100).fold("- &a0 x\n".to_owned(), |text, n| format!("{text}- &a{} [{}]\n", n + 1, item(n)))
        };
        for (text, reason) in [
            ("- ".repeat(100_000), "nested too deeply"),
            (chain(|n| format!("*a{n}")), "nested too deeply"),
            (chain(|n| format!("*a{n}, *a{n}")), "too much text"),
            ("- &a [*a]".to_owned(), "contains itself"),
        ] {
            let error = patch_entries(&text).unwrap_err().to_string();
            assert!(error.contains(reason), "{error}");
        }
    }

    #[test]
    fn finds_the_home_folder_as_dsh_does() {
        let home = |configured: Option<&str>| dsh_home(configured.map(OsString::from), Some("/u".into())).unwrap();
        assert_eq!(home(None), Path::new("/u/.dsh"));
        assert_eq!(home(Some("  ")), Path::new("/u/.dsh"));
        assert_eq!(home(Some("~/agent")), Path::new("/u/agent"));
        assert_eq!(home(Some("/srv/dsh")), Path::new("/srv/dsh"));
    }

    #[test]
    fn a_mangled_patch_gives_an_error_or_a_usable_config() {
        let rng = &mut throughline_testing::fuzz::rng(5);
        let sample = "- id: throughline\n  config: &a\n    watchInterval: 0.5\n    chunkChars: 900\n    \
                      roots: {exclude: ['~/私有']}\n- {id: project-memory, config: *a, b: !!js x}\n";
        for _ in throughline_testing::fuzz::rounds(1000) {
            for (_, entry) in patch_entries(&throughline_testing::fuzz::mutated_text(rng, sample)).unwrap_or_default() {
                let index = Config::from_layers([&entry["config"]]).index;
                assert!(index.chunk_size() >= 100 && index.interval().as_secs() >= 1, "{entry}");
            }
        }
    }
}

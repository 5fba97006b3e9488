//! The config a user has filed under our rows, or the rows they replace, in dsh's patch files.
//!
//! Inside dsh the host hands us its config. The command line has no host, so it reads the same files.
//! Both read them for folders to keep out, since dsh drops an entry that is filed wrongly without a word.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use throughline_base::project::policy::{self, Policy};
use throughline_base::text::decode::read_text;

use super::Config;
use super::patch::patch_entries;
use super::rows::{MEMORY, Row};

const PATCH_FILE: &str = "cordis.patch.yml";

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
    dsh_home(std::env::var_os("DSH_HOME"), std::env::home_dir())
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

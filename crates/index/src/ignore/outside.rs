//! The ignore rules that reach a folder from outside it: git's config, and the ignore files above it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use throughline_base::project::git;
use throughline_base::project::paths::expand_home;

use super::rules::Rules;
use crate::record::Stamp;

pub struct Outside {
    pub rules: Rules,
    /// The git folder that the checkout shares with its other worktrees. `None` outside a repository and in a bare one.
    pub repository: Option<Arc<Path>>,
    /// Every file that has a say, or would have if it existed. No watch of the folder covers them.
    sources: Vec<(PathBuf, Option<Stamp>)>,
}

impl Outside {
    /// Outside a repository the user's own settings apply all the same, so that `git init` changes nothing.
    pub fn of(root: &Path) -> Outside {
        let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        let repository = git::common_dir(top).unwrap_or_else(|| top.join(".git"));
        let config = Config::read(top);
        // The worktrees of a bare repository read its config too.
        let is_bare = config.is_bare && !git::own_dir(top).is_some_and(|own| own.join("commondir").exists());
        let shared = (repository.exists() && !is_bare).then(|| repository.as_path().into());
        let mut outside = Outside { rules: Rules::new(config.ignore_case), repository: shared, sources: Vec::new() };
        let usual = [expand_home("~/.gitconfig"), user_folder().join("config"), repository.join("config")];
        for file in usual.iter().chain(&config.files) {
            outside.note(file);
        }
        for file in [config.excludes_file, repository.join("info/exclude")] {
            outside.note(&file);
            outside.rules.add(&file);
        }
        let mut folder = top.to_owned();
        for name in root.strip_prefix(top).into_iter().flatten() {
            outside.note(&folder.join(".gitignore"));
            outside.rules.add_own_file(&folder);
            outside.rules = outside.rules.inside(name.as_encoded_bytes());
            folder.push(name);
        }
        outside
    }

    pub fn has_changed(&self) -> bool {
        self.sources.iter().any(|(file, known)| Stamp::at(file) != *known)
    }

    fn note(&mut self, file: &Path) {
        if self.sources.iter().all(|(known, _)| known != file) {
            self.sources.push((file.to_owned(), Stamp::at(file)));
        }
    }
}

fn user_folder() -> PathBuf {
    let configured = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    configured.map_or_else(|| expand_home("~/.config"), PathBuf::from).join("git")
}

#[derive(Default)]
struct Config {
    excludes_file: PathBuf,
    ignore_case: bool,
    is_bare: bool,
    /// The files that it was read from.
    files: Vec<PathBuf>,
}

impl Config {
    /// Git itself is asked, since only it knows every level, include and variable that its config comes from.
    fn read(top: &Path) -> Config {
        let mut config = Config { excludes_file: user_folder().join("ignore"), ..Config::default() };
        let Some(listed) = git::output(top, &["config", "-z", "--show-origin", "--list"]) else {
            // Without git, the user's own config file still says what they keep out.
            config.excludes_file = ::ignore::gitignore::gitconfig_excludes_path().unwrap_or_default();
            return config;
        };
        let mut fields = listed.split('\0');
        while let (Some(origin), Some(setting)) = (fields.next(), fields.next()) {
            config.files.extend(origin.strip_prefix("file:").map(|file| top.join(file)));
            // A key without a value is true.
            match setting.split_once('\n').unwrap_or((setting, "true")) {
                ("core.excludesfile", "") => config.excludes_file = PathBuf::new(),
                ("core.excludesfile", file) => config.excludes_file = top.join(expand_home(file)),
                ("core.ignorecase", value) => config.ignore_case = is_true(value),
                ("core.bare", value) => config.is_bare = is_true(value),
                _ => {}
            }
        }
        config
    }
}

fn is_true(value: &str) -> bool {
    !["", "0", "false", "no", "off"].contains(&&*value.to_ascii_lowercase())
}

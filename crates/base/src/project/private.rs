//! The folders and files that hold a user's credentials and conversations, which no search may read.

use std::env;
use std::path::{Path, PathBuf};

use super::home::{Home, SESSIONS};
use super::paths::expand_home;
use crate::message::phrase;

const CREDENTIALS: &str = phrase("it holds credentials");
const CONVERSATIONS: &str = phrase("it holds an agent's conversations or credentials");
const OUR_OWN: &str = phrase("it holds Throughline's own data");

/// Private under these names wherever they lie. Projects have `.docker` and `.aws` folders of their own, so those are not.
const ALWAYS_PRIVATE: [&str; 2] = [".ssh", ".gnupg"];

/// Under the home folder. A file is listed beside its folder where it is often a link into a dotfiles repository.
const IN_HOME: &str = ".ssh .gnupg .aws .azure .kube .kube/config .docker .docker/config.json .oci .password-store \
    .config/gcloud .config/gh .config/op .config/rclone .config/sops .config/containers/auth.json .m2/settings.xml \
    .local/share/keyrings Library/Keychains AppData/Roaming/gcloud .bash_history .zsh_history";

const IN_CACHE: [&str; 5] = [SESSIONS, "indexes", "judge", "postponed", "throughline-output"];

/// A program's folder: the variable that moves it, its usual place, and what is private in it. The rest of an agent's
/// folder holds skills, plugins and worktrees, which people work on.
const PROGRAMS: [(&str, &str, &str, &str); 10] = [
    ("DSH_HOME", "~/.dsh", "sessions storages attachments logs .credentials.yaml settings.yaml", CONVERSATIONS),
    (
        "CLAUDE_CONFIG_DIR",
        "~/.claude",
        "projects sessions history.jsonl todos tasks file-history paste-cache session-env shell-snapshots debug \
         backups .credentials.json",
        CONVERSATIONS,
    ),
    ("CLAUDE_CONFIG_DIR", "~", ".claude.json", CONVERSATIONS),
    ("CODEX_HOME", "~/.codex", "sessions archived_sessions history.jsonl log shell_snapshots auth.json", CONVERSATIONS),
    ("GEMINI_CLI_HOME", "~", ".gemini/tmp .gemini/history .gemini/oauth_creds.json", CONVERSATIONS),
    ("CURSOR_CONFIG_DIR", "~/.cursor", "chats projects", CONVERSATIONS),
    ("XDG_DATA_HOME", "~/.local/share", "opencode/storage opencode/log opencode/auth.json", CONVERSATIONS),
    ("XDG_CONFIG_HOME", "~/.config", "gcloud gh op rclone sops", CREDENTIALS),
    ("DOCKER_CONFIG", "~/.docker", "config.json", CREDENTIALS),
    ("GNUPGHOME", "~/.gnupg", "private-keys-v1.d", CREDENTIALS),
];

/// Each private path with the reason, neither resolved nor known to exist.
pub fn paths() -> Vec<(PathBuf, &'static str)> {
    let mut paths = Vec::new();
    paths.extend(IN_HOME.split_whitespace().map(|name| (expand_home("~").join(name), CREDENTIALS)));
    paths.extend(env::var_os("KUBECONFIG").iter().flat_map(env::split_paths).map(|file| (file, CREDENTIALS)));
    for (variable, usual, names, reason) in PROGRAMS {
        // What was written before the variable was set is still in the usual place.
        for folder in env::var(variable).ok().as_deref().into_iter().chain([usual]).map(expand_home) {
            paths.extend(names.split_whitespace().map(|name| (folder.join(name), reason)));
        }
    }
    let home = Home::from_env();
    let mut ours = home.spare_caches();
    ours.extend([home.data, home.cache]);
    // Another process may use the usual folders while `THROUGHLINE_HOME` moves ours. The benchmarks keep their projects
    // in the usual cache, so only a part of that one is private.
    ours.extend(dirs::data_local_dir().map(|data| data.join("throughline")));
    ours.extend(dirs::cache_dir().iter().flat_map(|cache| IN_CACHE.map(|name| cache.join("throughline").join(name))));
    paths.extend(ours.into_iter().map(|folder| (folder, OUR_OWN)));
    paths.retain(|(path, _)| path.is_absolute());
    paths
}

/// The folder above or at `path` that its name alone makes private, with the reason.
pub fn named_above(path: &Path) -> Option<(&Path, &'static str)> {
    let is_private = |folder: &&Path| {
        folder.file_name().is_some_and(|name| ALWAYS_PRIVATE.iter().any(|private| name.eq_ignore_ascii_case(private)))
    };
    path.ancestors().find(is_private).map(|folder| (folder, CREDENTIALS))
}

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use serde_json::{Value, json};
use throughline_base::cancel::Cancel;
use throughline_base::layers;
use throughline_base::project::git;

use super::*;

struct Repo(tempfile::TempDir);

impl Repo {
    fn new() -> Repo {
        let repo = Repo(tempfile::tempdir().unwrap());
        repo.git("init -q -b main");
        for setting in ["user.name Test", "user.email test@example.com", "commit.gpgSign false", "core.autocrlf false"]
        {
            repo.git(&format!("config {setting}"));
        }
        repo
    }

    fn with(files: &[(&str, &str)]) -> Repo {
        let repo = Repo::new();
        repo.commit(files);
        repo
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn try_git(&self, arguments: &str) -> bool {
        git::command(self.path()).args(arguments.split(' ')).output().unwrap().status.success()
    }

    fn git(&self, arguments: &str) {
        assert!(self.try_git(arguments), "git {arguments}");
    }

    fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            let file = self.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
    }

    fn commit(&self, files: &[(&str, &str)]) {
        self.write(files);
        self.git("add -A");
        self.git("commit -q -m change");
    }

    fn review(&self) -> Value {
        review_in(self.path(), json!({})).unwrap()
    }
}

fn review_in(folder: &Path, config: Value) -> Result<Value> {
    let review = local::review(folder, None, &layers::read([&config]).0, &Cancel::default())?;
    Ok(serde_json::from_str(&review.overview)?)
}

/// Each row as `XY path staged-lines unstaged-lines`.
fn rows(overview: &Value) -> Vec<String> {
    let lines =
        |lines: &Value| if lines.is_null() { "-".into() } else { format!("{}/{}", lines["added"], lines["deleted"]) };
    let row = |file: &Value| {
        let [index, worktree, path] = ["index", "worktree", "path"].map(|field| file[field].as_str().unwrap());
        format!("{index}{worktree} {path} {} {}", lines(&file["stagedLines"]), lines(&file["unstagedLines"]))
    };
    overview["files"].as_array().unwrap().iter().map(row).collect()
}

fn totals([files, staged, unstaged, untracked, conflicts]: [usize; 5]) -> Value {
    json!({"files": files, "staged": staged, "unstaged": unstaged, "untracked": untracked, "conflicts": conflicts})
}

#[test]
fn a_clean_tree_has_zero_totals_whatever_is_ignored() {
    let repo = Repo::with(&[(".gitignore", "*.log\n")]);
    repo.write(&[("run.log", "x")]);
    let overview = repo.review();
    assert_eq!((&overview["totals"], &overview["files"]), (&totals([0; 5]), &json!([])));
    assert_eq!(overview["omittedFiles"], 0);
}

#[test]
fn a_repository_without_commits_lists_its_staged_files() {
    let repo = Repo::new();
    repo.write(&[("a.txt", "1\n2\n"), ("new/deep/b.txt", "x"), ("new/c.txt", "x")]);
    repo.git("add a.txt");
    assert_eq!(rows(&repo.review()), ["A  a.txt 2/0 -", "?? new/c.txt - -", "?? new/deep/b.txt - -"]);
}

#[test]
fn a_file_counts_on_both_sides_and_paths_start_at_the_root() {
    let repo = Repo::with(&[("a.txt", "1\n"), ("sub/b.txt", "1\n")]);
    repo.git("config diff.relative true");
    repo.git("config status.showUntrackedFiles no");
    repo.git("config status.branch true");
    repo.write(&[("a.txt", "1\n2\n3\n")]);
    repo.git("add a.txt");
    repo.write(&[("a.txt", "1\n2\nthree\n"), ("c.txt", "")]);
    let overview = review_in(&repo.path().join("sub"), json!({})).unwrap();
    assert_eq!(overview["totals"], totals([2, 1, 1, 1, 0]));
    assert_eq!(
        overview["files"][0],
        json!({"path": "a.txt", "index": "M", "worktree": "M", "staged": true,
            "unstaged": true, "stagedLines": {"added": 2, "deleted": 0}, "unstagedLines": {"added": 1, "deleted": 1}})
    );
}

#[test]
fn the_branch_is_named_with_its_distance_from_its_upstream() {
    let repo = Repo::new();
    let branch = || ["branch", "upstream", "ahead", "behind"].map(|field| repo.review()[field].to_string()).join(" ");
    assert_eq!(branch(), r#""main" null null null"#);
    repo.commit(&[("a", "1\n")]);
    repo.git("checkout -q --track -b 修复/退款 main");
    assert_eq!(branch(), r#""修复/退款" null null null"#);
    repo.commit(&[("a", "2\n")]);
    assert_eq!(branch(), r#""修复/退款" "main" 1 null"#);
    repo.git("checkout -q --detach");
    assert_eq!(branch(), "null null null null");
}

#[test]
fn a_base_adds_what_the_branch_has_committed_and_not_what_the_base_has() {
    let repo = Repo::with(&[("a", "1\n"), ("b", "1\n")]);
    repo.git("branch work");
    repo.commit(&[("theirs", "1\n")]);
    repo.git("checkout -q work");
    repo.commit(&[("a", "1\n2\n"), ("b", "two\n")]);
    repo.write(&[("b", "two\nthree\n")]);
    let against = |base: &str| local::review(repo.path(), Some(base), &Settings::default(), &Cancel::default());
    for base in ["main", " HEAD~1 ", "@{-1}"] {
        let review = against(base).unwrap();
        let overview: Value = serde_json::from_str(&review.overview).unwrap();
        assert_eq!(review.changed, ["b", "a"]);
        assert_eq!(overview["files"][1], json!({"path": "a", "committedLines": {"added": 1, "deleted": 0}}));
        assert_eq!(overview["files"][0]["committedLines"], json!({"added": 1, "deleted": 1}));
        assert_eq!((&overview["base"], &overview["totals"]["committed"]), (&json!(base.trim()), &json!(2)));
    }
    repo.git("checkout -q --orphan apart");
    repo.commit(&[]);
    for (base, message) in
        [("absent", "absent"), ("main", "no commit in common"), ("--all", "must name"), ("a';b'", "must name")]
    {
        let error = against(base).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(command_line("merge-base @{u} HEAD"), "git merge-base '@{u}' HEAD");
}

#[test]
fn renames_deletions_and_binary_files() {
    let repo =
        Repo::with(&[("old.txt", "a\nb\nc\n"), ("gone.txt", "x\ny\n"), ("image.bin", "\0\x01"), ("let-go", "z\n")]);
    repo.git("mv old.txt new.txt");
    repo.git("rm -q --cached let-go");
    fs::remove_file(repo.path().join("gone.txt")).unwrap();
    repo.write(&[("image.bin", "\0\x02\x03")]);
    let overview = repo.review();
    assert_eq!(
        rows(&overview),
        [" D gone.txt - 0/2", " M image.bin - null/null", "D  let-go 0/1 -", "R  new.txt 3/0 -", "?? let-go - -"]
    );
    assert_eq!(overview["files"][3]["previousPath"], "old.txt");
}

#[test]
fn a_dirty_submodule_is_one_row_even_when_configured_away() {
    let (inner, repo) = (Repo::with(&[("a", "1\n"), ("b", "1\n")]), Repo::new());
    let add = ["-c", "protocol.file.allow=always", "submodule", "add", "-q"];
    assert!(git::command(repo.path()).args(add).arg(inner.path()).arg("lib").status().unwrap().success());
    repo.commit(&[]);
    repo.git("config submodule.lib.ignore all");
    repo.git("config diff.ignoreSubmodules all");
    repo.write(&[("lib/a", "changed\n"), ("lib/b", "changed\n")]);
    assert_eq!(rows(&repo.review()), [" M lib - 0/0"]);
}

#[test]
fn every_conflict_code() {
    let moved = "a file\nthat both\nsides move\n";
    let repo = Repo::with(&[("both", "base\n"), ("we-keep", "one\n"), ("they-keep", "two\n"), ("moved", moved)]);
    repo.git("checkout -q -b theirs");
    repo.git("mv moved moved-theirs");
    repo.git("rm -q we-keep");
    repo.commit(&[("both", "theirs\n"), ("added", "by them\n"), ("they-keep", "edited\n")]);
    repo.git("checkout -q main");
    repo.git("mv moved moved-ours");
    repo.git("rm -q they-keep");
    repo.commit(&[("both", "ours\n"), ("added", "by us\n"), ("we-keep", "edited\n")]);
    assert!(!repo.try_git("merge theirs"));
    let overview = repo.review();
    assert_eq!(overview["totals"], totals([7, 0, 0, 0, 7]));
    let expected =
        ["AA added", "UU both", "DD moved", "AU moved-ours", "UA moved-theirs", "DU they-keep", "UD we-keep"];
    assert_eq!(rows(&overview), expected.map(|row| format!("{row} - -")));
}

#[test]
fn names_come_back_unchanged() {
    let mut names =
        vec![" two  spaces.txt", "it's", "a -> b", "退款 流程.md", "$(touch x)", "tab\there", "line\nbreak", "\"q\""];
    names.retain(|name| cfg!(unix) || !name.contains(['>', '\t', '\n', '"']));
    names.sort();
    let repo = Repo::new();
    repo.write(&names.iter().map(|name| (*name, "1\n")).collect::<Vec<_>>());
    repo.git("add -A");
    assert_eq!(rows(&repo.review()), names.iter().map(|name| format!("A  {name} 1/0 -")).collect::<Vec<_>>());
}

#[test]
fn the_limits_keep_full_totals_or_fail_the_whole_call() {
    let repo = Repo::new();
    (0..60).for_each(|number| repo.write(&[(&format!("a-rather-long-name-{number:02}"), "")]));
    let overview = review_in(repo.path(), json!({"maxFiles": 2})).unwrap();
    assert_eq!(rows(&overview), ["?? a-rather-long-name-00 - -", "?? a-rather-long-name-01 - -"]);
    assert_eq!((&overview["totals"], &overview["omittedFiles"]), (&totals([60, 0, 0, 60, 0]), &json!(58)));
    let error = review_in(repo.path(), json!({"outputBytes": 1024})).unwrap_err();
    assert!(error.to_string().contains("1024 bytes (outputBytes)"), "{error}");
}

#[test]
fn configured_programs_are_not_run_and_the_index_is_untouched() {
    let repo = Repo::with(&[(".gitattributes", "a.txt diff=ours\n"), ("a.txt", "1\n"), ("touched.txt", "1\n")]);
    repo.write(&[("a.txt", "2\n2\n")]);
    // Only its time changes, which is what tempts git to refresh the index.
    let touched = fs::File::options().write(true).open(repo.path().join("touched.txt")).unwrap();
    touched.set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    repo.git("config core.untrackedCache true");
    for key in ["core.fsmonitor", "diff.external", "diff.ours.command", "diff.ours.textconv"] {
        repo.git(&format!("config {key} echo>.git/ran;false"));
    }
    let (index, ran) = (|| fs::read(repo.path().join(".git/index")).unwrap(), repo.path().join(".git/ran"));
    let before = index();
    assert_eq!(rows(&repo.review()), [" M a.txt - 2/1"]);
    assert!(!ran.exists() && index() == before);

    repo.git("status");
    assert!(ran.exists() && index() != before, "a plain git status does both");
}

#[test]
fn outside_a_repository_git_says_why() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(".git"), "gitdir: nowhere").unwrap();
    let error = review_in(folder.path(), json!({})).unwrap_err().to_string();
    assert!(error.starts_with("git failed with exit code 128: ") && error.contains("nowhere"), "{error}");
}

#[test]
fn each_failure_has_its_own_message() {
    let ok = |stdout: &str| Run { exit_code: Some(0), stdout: stdout.into(), ..Run::default() };
    for (runs, message) in [
        (vec![Run { timed_out: true, ..ok("") }], "timed out after 10000 ms"),
        (vec![ok(""), Run { aborted: true, ..ok("") }], "cancelled"),
        (vec![Run { error: Some("not found".into()), ..Run::default() }], "could not be run: not found"),
        (vec![Run::default()], "signal"),
        (vec![ok(" M a"), ok(""), ok("")], "middle of a record"),
        (vec![ok("R  new\0"), ok(""), ok("")], "middle of a rename"),
        (vec![ok("é a\0"), ok(""), ok("")], "status printed a malformed"),
        (vec![ok(""), ok("1\tx\ta\0"), ok("")], "diff printed a malformed"),
    ] {
        let error = next(&Settings::default(), None, &runs).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_bad_setting_is_named_and_its_default_used() {
    let config = json!({"maxFiles": 0, "timeoutMs": 150.5, "outputBytes": 2048, "maxFile": 3});
    let (settings, remarks) = layers::read::<Settings>([&config]);
    assert_eq!((settings.max_files.0, settings.timeout_ms.0, settings.output_bytes.0), (100, 10_000, 2048));
    assert_eq!(remarks[0], "maxFiles is ignored: expected a whole number from 1 to 1000.");
    assert!(remarks[1].starts_with("timeoutMs is ignored") && remarks[2] == "maxFile is not a known key.");
}

#[test]
fn mangled_records_give_an_error_or_totals_that_add_up() {
    let rng = &mut throughline_testing::fuzz::rng(3);
    let status = "## main...origin/main [ahead 1]\0MM src/a.js\0R  新.md\0旧.md\0?? a b\0UU c\0 D d\0";
    let counts = "1\t2\tsrc/a.js\0-\t-\t新.md\0";
    let mut read = 0;
    for _ in throughline_testing::fuzz::rounds(2000) {
        let mut outputs = [status, counts, counts].map(String::from);
        let spoilt = &mut outputs[rng.usize(..3)];
        *spoilt = throughline_testing::fuzz::mutated_text(rng, spoilt);
        let runs = outputs.map(|stdout| Run { exit_code: Some(0), stdout, ..Run::default() });
        let Ok(mut overview) = overview::of(&runs[0], &runs[1].stdout, &runs[2].stdout, None) else { continue };
        overview.limit(3);
        let overview = json!(overview);
        let listed = overview["files"].as_array().unwrap().len() as u64;
        assert_eq!(overview["totals"]["files"], listed + overview["omittedFiles"].as_u64().unwrap(), "{runs:?}");
        read += 1;
    }
    assert!(read > 100, "{read}");
}

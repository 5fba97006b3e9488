//! Random trees, ignore files and settings, each listed by the scanner and by git itself.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use throughline_base::project::{git, paths};

use crate::scan::Scanner;
use crate::scope::Scope;

const FOLDERS: [&str; 7] = ["", "a/", "B/", "a/b/", "a/b/a/", "B/a.js/", "文/"];
const NAMES: [&str; 14] =
    ["x", "X.js", "y.JS", "ab.tmp.js", "c.{tmp,gen}.js", "x y", "#x", "!x", "[x]", "x-1", "9", "é", "{x}", "b.js"];
const PIECES: [&str; 32] = [
    "*",
    "*",
    "*",
    "?",
    "a",
    "b",
    "B",
    "x",
    "X",
    ".js",
    "*.JS",
    "*.{tmp,gen}.js",
    "{x}",
    "[a-c]",
    "[A-Z]*",
    "[!x]",
    "[^a-b]*",
    "[]x]",
    "[x-]",
    "[[:digit:]]",
    "[[:upper:]]*",
    "[[:nope:]]",
    "[x",
    "\\[x]",
    "\\#",
    "\\!",
    "\\ ",
    " y",
    "文",
    "??",
    "-1",
    "\\",
];

fn pattern(rng: &mut Rng) -> String {
    let name = |rng: &mut Rng| match rng.u8(..8) {
        0 => "**".to_owned(),
        1 => NAMES[rng.usize(..NAMES.len())].to_owned(),
        // Git's releases disagree on a `**` that is part of a longer name.
        _ => (0..rng.usize(1..3)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect::<String>().replace("**", "*"),
    };
    let names: Vec<String> = (0..[1, 1, 1, 2, 2, 3][rng.usize(..6)]).map(|_| name(rng)).collect();
    let start = ["", "", "", "/", "!", "!", "!/", "#"][rng.usize(..8)];
    let end = ["", "", "", "", "/", "  ", "\r", "\t"][rng.usize(..8)];
    format!("{start}{}{end}\n", names.join("/"))
}

fn write_rules(rng: &mut Rng, file: &Path) {
    let mark = if rng.u8(..8) == 0 { "\u{feff}" } else { "" };
    fs::write(file, format!("{mark}{}", (0..rng.usize(..5)).map(|_| pattern(rng)).collect::<String>())).unwrap();
}

#[test]
fn the_scanner_lists_what_git_lists() {
    let temp = tempfile::tempdir().unwrap();
    let main = paths::real(temp.path()).unwrap().join("main");
    let worktree = main.with_file_name("worktree");
    let run = |folder: &Path, line: &str| git::output(folder, &Vec::from_iter(line.split(' '))).unwrap();
    run(temp.path(), "init main");
    run(&main, "-c user.name=T -c user.email=t@example.com commit --allow-empty --message first");
    run(&main, "worktree add ../worktree");
    for folder in [&main, &worktree].into_iter().flat_map(|top| FOLDERS.map(|folder| top.join(folder))) {
        fs::create_dir_all(&folder).unwrap();
        NAMES.iter().for_each(|name| fs::write(folder.join(name), "").unwrap());
    }
    let rng = &mut throughline_testing::fuzz::rng(37);
    for round in throughline_testing::fuzz::rounds(200) {
        let top = if rng.bool() { &main } else { &worktree };
        let excludes = ["../excludes".to_owned(), main.join(".git/excludes").display().to_string()];
        let excludes = &excludes[rng.usize(..2)];
        run(top, &format!("config core.excludesFile {excludes}"));
        run(top, &format!("config core.ignoreCase {}", rng.bool()));
        let files = FOLDERS.map(|folder| top.join(folder).join(".gitignore"));
        let files = Vec::from_iter(files.into_iter().chain([top.join(excludes), main.join(".git/info/exclude")]));
        files.iter().for_each(|file| write_rules(rng, file));

        let root = paths::real(&top.join(["", "", "a"][rng.usize(..3)])).unwrap();
        let expected = BTreeSet::from_iter(git::list_files(&root, &["-co", "--exclude-standard"]).unwrap());
        // A folder that is named as the root is searched even if git ignores it whole.
        if expected.is_empty() && root != *top {
            continue;
        }
        let listing = Scanner::new(root, Default::default(), &[]).list(&Scope::everything());
        let listed = BTreeSet::from_iter(listing.files.into_keys());
        let rules = Vec::from_iter(files.iter().map(|file| fs::read_to_string(file).unwrap()));
        let differing = Vec::from_iter(listed.symmetric_difference(&expected));
        assert!(differing.is_empty(), "round {round}: {differing:?} with {rules:?}");
    }
}

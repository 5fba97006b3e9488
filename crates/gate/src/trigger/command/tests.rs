use std::path::Path;

use serde_json::json;

use super::*;
use crate::{Op, ParsedCall};

fn call_in(root: &Path, command: &str) -> ParsedCall {
    ParsedCall::read("bash", &json!({ "command": command }), root, root)
}

fn call(command: &str) -> ParsedCall {
    call_in(Path::new("/home/app"), command)
}

fn is_in(pattern: &str, call: &ParsedCall) -> bool {
    let pattern = CommandPattern::new(pattern).unwrap();
    call.commands.iter().any(|run| run.program == pattern.program && pattern.matches(&Invocation::new(run)))
}

#[track_caller]
fn check(pattern: &str, matching: &[&str], others: &[&str]) {
    let missed: Vec<_> = matching.iter().filter(|command| !is_in(pattern, &call(command))).collect();
    let mistaken: Vec<_> = others.iter().filter(|command| is_in(pattern, &call(command))).collect();
    assert!(missed.is_empty() && mistaken.is_empty(), "{pattern}: missed {missed:?}, mistaken {mistaken:?}");
}

#[test]
fn each_spelling_of_a_command_matches_the_others() {
    for spellings in [
        &["git add -A", "git add --all", "git stage -A"][..],
        &["git commit --no-verify", "git commit -n"],
        &["git branch -D old", "git branch --delete --force old", "git branch -d -f old"],
        &["git push -f origin main", "git push origin +main", "git push origin +HEAD:refs/heads/main"],
        &["git push origin --delete old", "git push origin :old", "git push -d origin old"],
        &["npm install", "npm i", "npm add"],
        &["npm install --global a", "npm i -g a"],
        &["npm test", "npm t", "npm run test", "npm run-script test"],
        &["yarn install", "yarn"],
        &["pnpm lint", "pnpm run lint"],
        &["cargo build --release", "cargo b -r"],
        &["docker rmi a", "docker image rm a"],
        &["docker compose down -v", "docker-compose down --volumes"],
        &["kubectl delete ns a -n b", "kubectl --namespace=b delete namespace a"],
        &["pip install -U a", "pip3 install --upgrade a"],
        &["rm -rf build", "rm --recursive --force ./build/"],
        &["pytest -x", "py.test --exitfirst"],
    ] {
        for pattern in spellings {
            check(pattern, spellings, &[]);
        }
    }
}

#[test]
fn commands_that_only_look_alike_stay_apart() {
    check("git push --force", &["git push origin dev +main"], &["git push --force-with-lease", "git push origin main"]);
    check(
        "git push origin main",
        &["git push origin HEAD:main", "git push -u origin dev main"],
        &["git push origin main:dev", "git push fork main", "git push origin main-fix"],
    );
    check("git commit --no-verify", &["git commit -anm x"], &["git commit -m -n", "git commit -m 'no-verify'"]);
    check("git branch -d", &[], &["git branch -D a"]);
    check("git add .", &["git add ./", "git add a ."], &["git add ./a", "git add .env"]);
    check("npm install", &["npm -w web i"], &["npm ci", "npm run install", "npm init", "pnpm i"]);
    check("npm run", &["npm run lint"], &["npm install"]);
    check("yarn", &["yarn add a"], &[]);
    check("bun test", &["bun test a"], &["bun run test"]);
    check("bun run test", &[], &["bun test"]);
    check("pip install torch", &["python -m pip install numpy torch"], &["pip uninstall torch"]);
    check("rm -rf /", &["rm -rf a /"], &["rm -rf /tmp/a", "rm -rf ./"]);
}

#[test]
fn a_pattern_that_names_a_wrapper_needs_that_wrapper() {
    check(
        "uv run pytest",
        &["uv run --with rich pytest -q", "uv run python -m pytest", "rtk uv run pytest"],
        &["pytest", "python -m pytest", "poetry run pytest", "uv run ruff"],
    );
    check("uv run python", &["uv run python -m pytest"], &["python -m pytest"]);
    check("python -m pytest", &["python3 -m pytest -q"], &["pytest"]);
}

#[test]
fn a_command_is_found_behind_any_wrapper() {
    for wrapper in [
        "mise exec --",
        "mise x node@22 python@3 --",
        "rtk",
        "rtk proxy",
        "nix develop -c",
        "nix develop .#ci --command",
        "tox exec -e py --",
        "sealed",
        "sealed --quiet",
        "sealed --profile dev --",
        "sealed 3",
        "sealed run",
        "sealed exec --env dev",
        "sealed enter box --",
        "sealed run -c box",
        "./scripts/with-env.sh staging",
        "sudo sealed timeout 5",
    ] {
        check("pytest", &[&format!("{wrapper} pytest -q"), &format!("{wrapper} python -m pytest")], &[]);
        assert!(call(&format!("{wrapper} git push")).ops.contains(&Op::GitPush), "{wrapper}");
        assert!(!call(&format!("{wrapper} git push --dry-run")).ops.contains(&Op::GitPush), "{wrapper}");
    }
    check("pytest", &["sealed pytest", "coverage run -m pytest", "tracer -m pytest", "sealed -c 'pytest -q'"], &[]);
    check("acme sync", &["sealed acme sync", "sealed run acme sync", "sealed -- acme sync"], &["sealed add acme sync"]);
    check("./ship.sh", &["sealed run ./ship.sh", "sealed -- ./ship.sh"], &["sealed ./ship.sh", "chmod +x ./ship.sh"]);
}

#[test]
fn a_program_that_is_only_spoken_of_does_not_match() {
    let mentions = [
        "echo pytest",
        "grep -r pytest .",
        "rtk grep pytest",
        "pip install pytest",
        "uv add --dev pytest",
        "conda install pytest",
        "which pytest",
        "pyenv which pytest",
        "mise which pytest",
        "git commit -m pytest",
        "git log -- pytest",
        "fossil commit -m 'pytest passes'",
        "pkill -f pytest",
        "mkdir pytest",
        "tldr pytest",
        "sealed install pytest",
        "sealed install -- pytest",
        "sealed config set runner pytest",
        "sealed --runner pytest",
        "sealed 'pytest fails'",
        "sealed docs/pytest",
        "sealed --dry-run pytest",
        "sealed echo pytest",
        "sealed run echo pytest",
        "sealed run which pytest",
    ];
    check("pytest", &[], &mentions);
    check("acme", &["sealed -- acme"], &["sealed acme sync"]);
    check("rm -r", &["sealed -- rm -r a"], &["bucket rm -r a"]);
    assert_eq!(Vec::from_iter(call("bucket install a b; lint scripts/release.ts").ops), [Op::ShellRun]);
    assert!(call("./deploy.sh docker").ops.contains(&Op::Deploy));
    assert!(call("sealed git status").changes);
}

#[test]
fn a_folder_that_is_named_like_a_program_is_not_run() {
    let root = tempfile::tempdir().unwrap();
    assert!(is_in("docker", &call_in(root.path(), "tidy docker")));
    std::fs::create_dir(root.path().join("docker")).unwrap();
    assert!(!is_in("docker", &call_in(root.path(), "tidy docker")));
}

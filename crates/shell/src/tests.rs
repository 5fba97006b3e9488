use super::*;

/// The commands that do the work themselves, each with its folder.
fn leaves(text: &str, dir: &str) -> Vec<String> {
    let dir = paths::resolve("", dir);
    let commands = parse(text, Dialect::Bash, &dir).commands.into_iter().filter(|command| !command.wraps);
    let shown = |command: Command| {
        format!("{}: {} {}", paths::relative(&dir, &command.dir), command.program, command.args.join("|"))
    };
    commands.map(shown).collect()
}

fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = dir.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    dir
}

#[test]
fn words_lose_their_quotes_and_keep_their_gaps() {
    assert_eq!(
        leaves(r#"A=1; /bin/Echo.exe "a \"b\"" 'c'd\ e "$A $B" 中文"#, "/p"),
        [r#".: echo a "b"|cd e|1 …|中文"#]
    );
}

#[test]
fn a_subshell_keeps_its_folder_to_itself() {
    assert_eq!(leaves("(cd a; x 1); y 2; ssh h z 3", "/p"), [".: cd a", "a: x 1", ".: y 2", "…: z 3"]);
}

#[test]
fn text_that_the_grammar_rejects_is_still_split() {
    let text = "cat <<A; if true; then rm 'a b'\r\ngit push\r\nA\r\nls \"open";
    assert_eq!(leaves(text, "/p"), [".: cat ", ".: true ", ".: rm a b", ".: ls open"]);
}

#[test]
fn package_scripts_are_followed_with_their_hooks_and_arguments() {
    let scripts = r#"{"scripts": {"preship": "a 1", "ship": "npm run inner -- x", "postship": "c 3", "inner": "b 2"}}"#;
    let dir = project(&[("package.json", &format!("\u{FEFF}{scripts}"))]);
    let root = dir.path().to_str().unwrap();
    for form in ["npm run ship", "pnpm ship", "yarn run ship", "npm --silent run-script ship", "bun run ship"] {
        assert_eq!(leaves(form, root), [".: a 1", ".: b 2|x", ".: c 3"], "{form}");
    }
    assert_eq!(leaves("npm run ship --ignore-scripts", root), [".: b 2|x"]);
    assert_eq!(leaves("cd src && yarn inner --dry-run", root), [".: cd src", ".: b 2|--dry-run"]);
    assert_eq!(leaves("npm run missing", root), [".: npm run|missing"]);
}

#[test]
fn the_short_name_of_the_test_script_is_followed() {
    let dir = project(&[("package.json", r#"{"scripts": {"test": "jest"}}"#)]);
    assert_eq!(leaves("npm t -- a", dir.path().to_str().unwrap()), [".: jest a"]);
}

#[test]
fn scripts_that_call_each_other_end() {
    let dir = project(&[("package.json", r#"{"scripts": {"a": "x 1 && npm run b", "b": "yarn a; yarn b; y 2"}}"#)]);
    assert_eq!(leaves("npm run a", dir.path().to_str().unwrap()), [".: x 1", ".: y 2"]);
}

#[test]
fn workspace_members_are_found_by_name_or_folder() {
    let dir = project(&[
        ("package.json", r#"{"workspaces": ["apps/*"], "scripts": {"go": "root 0"}}"#),
        ("pnpm-workspace.yaml", "packages:\n  - 'lib'\n"),
        ("apps/web/package.json", r#"{"name": "@acme/web", "scripts": {"go": "web 1"}}"#),
        ("lib/package.json", r#"{"name": "core", "scripts": {"go": "lib 2"}}"#),
    ]);
    let root = dir.path().to_str().unwrap();
    for form in [
        "npm run go -w apps/web",
        "pnpm -F @acme/web go",
        "yarn workspace @acme/web go",
        "npm --prefix apps/web run go",
    ] {
        assert_eq!(leaves(form, root), ["apps/web: web 1"], "{form}");
    }
    assert_eq!(leaves("pnpm -r run go", root), ["apps/web: web 1", "lib: lib 2"]);
}

#[test]
fn nesting_is_bounded_and_says_so() {
    assert!(parse(&("sudo ".repeat(100) + "rm a"), Dialect::Bash, "/p").partial);
    let deep = "$(".repeat(5000) + "rm a" + &")".repeat(5000);
    for dialect in [Dialect::Bash, Dialect::PowerShell] {
        assert!(parse(&deep, dialect, "/p").commands.iter().any(|command| command.program == "rm"));
    }
}

#[test]
fn a_mangled_line_is_cut_into_its_own_text_in_every_dialect() {
    use throughline_testing::fuzz;
    const SAMPLES: [&str; 5] = [
        "Set-Location 'C:\\插件'; if (Test-Path $env:OUT) { Remove-Item -Recurse \"$dir\\a`\"b\" } else { & git push 2>&1 }",
        "@'\na\n'@ | Out-File -FilePath a.txt; gci | % { ri $_ }; pwsh -Command \"npm test > $(Get-Date).log\"",
        "cmd /c \"cd /d D:\\a && del /q *.tmp ^& echo %X%\"; powershell -EncodedCommand cgBtACAAYQA=",
        "A=1; in-env exec staging -- pytest -q | tail -5 || true; f() { git stash; }; f; npm i -D x",
        "cat > a.js <<'EOF'\nconsole.log(1)\nEOF\nsed -i 's/a/b/' \"$A\"/b.js && (cd web; git push origin +HEAD:main)",
    ];
    let (dir, rng) = (project(&[]), &mut fuzz::rng(22));
    for _ in fuzz::rounds(250) {
        let sample = SAMPLES[rng.usize(..SAMPLES.len())];
        let text = fuzz::mutated_text(rng, sample);
        for dialect in [Dialect::Bash, Dialect::PowerShell, Dialect::Cmd] {
            assert!(segments(&text, dialect).iter().all(|segment| text.contains(segment.text)), "{text:?}");
            parse(&text, dialect, "/p");
        }
        for tool in ["bash", "pwsh"] {
            let call = call::ParsedCall::read(tool, &serde_json::json!({"command": text}), dir.path(), dir.path());
            for command in call.typed_commands() {
                assert!(!checks::is_check(command) || !checks::undoes_changes(command), "{text:?}");
            }
        }
    }
}

use std::path::Path;

use serde_json::{Value, json};
use throughline_base::message::Message;
use throughline_memory::insight::model::Content;

use super::command::CommandPattern;
use super::*;
use crate::ParsedCall;
use crate::settings::{LegacyScope, Settings};

fn content(trigger: Value) -> Content {
    serde_json::from_value(json!({"title": "t", "trigger": trigger})).unwrap()
}

fn bash(command: &str) -> ParsedCall {
    ParsedCall::read("bash", &json!({"command": command}), Path::new("/home/app"), Path::new("/home/app"))
}

#[test]
fn commands_match_by_their_leading_words() {
    for (pattern, command, expected) in [
        ("make deploy", "sudo make -j4 -C ops ENV=prod build deploy", true),
        ("docker compose down -v", "docker-compose -f dev.yml down -v", true),
        ("docker-compose up", "docker compose up -d", true),
        ("make deploy", "make deploy-docs", false),
        ("make deploy", "make -n deploy", false),
        ("make deploy", "echo make deploy", false),
        ("git push --force", "git -C a push origin main -f", true),
        ("git push --force", "git push origin main", false),
        ("git push", "git --no-pager log push", false),
        ("git push origin main", "git push origin dev", false),
        ("rm -rf", "rm -f -R a", true),
        ("rm -rf", "rm -f a", false),
        ("npm test", "npm run test -- a", true),
        ("npm run db:*", "npm run db:seed", true),
        ("./scripts/ship.sh", "bash scripts/ship.sh now", true),
        ("python manage.py flush", "python3 ./manage.py flush", true),
        ("acme sync", "acme --env prod sync", true),
        ("acme sync", "acme status sync", false),
        ("kubectl delete -n prod", "kubectl -n prod delete pod a", true),
        ("kubectl delete -n prod", "kubectl -n dev delete pod a", false),
    ] {
        let compiled = CommandPattern::new(pattern).unwrap();
        let matches = |run| compiled.matches(&Invocation::new(run));
        let call = bash(command);
        assert_eq!(
            call.commands.iter().filter(|run| run.program == compiled.program).any(matches),
            expected,
            "{pattern} / {command}"
        );
    }
}

#[test]
fn path_patterns_match_whole_segments() {
    for (pattern, command, expected) in [
        (r"SRC\auth\*", "touch pkg/src/auth/deep/a.ts", true),
        ("auth/a.ts", "touch oauth/a.ts", false),
        ("a.ts", "touch a.tsx", false),
        ("src/payments", "touch src/payments/a", true),
        ("app/*", "touch a", false),
        ("Makefile", "cp Makefile /tmp/", false),
        ("/tmp/*", "cp Makefile /tmp/", true),
        ("nginx.conf", "cp nginx.conf /etc/nginx/", true),
        ("/home/app/a", "touch a", true),
        ("/a", "touch b/a", false),
        ("**/*.sql", "touch a.sql", true),
        ("db/**/*.sql", "touch db/a.sql", true),
        ("[id]?.ts", "touch '[id]?.ts'", true),
        ("src/auth/a.ts", "rm -r src", true),
        ("src/auth/a.ts", "mkdir src", false),
        ("src/auth/a.ts", "sed -i s/a/b/ src/*/*.ts", true),
        ("src/auth/a.ts", "sed -i s/a/b/ *.ts", false),
        ("cafe\u{301}.md", "touch café.md", true),
    ] {
        let call = bash(command);
        let facts = Facts::new(&call.root, &call.writes, &call.hosts);
        assert_eq!(facts.touch(&PathPattern::narrow(pattern).unwrap()), expected, "{pattern} / {command}");
    }
}

#[test]
fn a_trigger_that_cannot_fire_says_why() {
    for (trigger, reason) in [
        (json!({"when": {"ops": ["make-deploy"]}}), "no such op"),
        (json!({"when": {"writes": ["*.sql"]}}), "too broad"),
        (json!({"when": {"intents": ["ci", "改"]}}), "too short"),
        (json!({"when": {"commands": ["a && b"]}}), "one command"),
        (json!({"ops": ["deploy"]}), "belongs in `when`"),
        (json!({"when": {"ops": ["deploy"]}, "guard": {"hosts": ["prod"]}}), "no known host"),
        (json!({"when": {"ops": ["git-commit"]}, "guard": {"paths": ["a/*"]}}), "write none"),
        (json!({"when": {"writes": ["a/*"]}, "guard": {"not_paths": ["a/*"]}}), "excludes all"),
    ] {
        let content = content(trigger);
        let notes = Message::sentences(check(&content, &Settings::default())).to_string();
        assert!(notes.contains(reason) && notes.contains("can never fire"), "{notes}");
        assert_eq!(describe(&content, &Settings::default()), None);
    }
}

#[test]
fn a_working_trigger_is_described_in_one_line() {
    let when = json!({"commands": ["make deploy"], "ops": ["git-push", "fetch-web"], "intents": ["发版"]});
    let content = content(json!({"when": when, "guard": {"tags": ["django"]}}));
    assert!(check(&content, &Settings::default()).is_empty());
    assert_eq!(
        describe(&content, &Settings::default()).unwrap(),
        "holds a call that would run `make deploy` or push; comes with the result of a call to fetch from the web; \
         comes when the user says \"发版\"; only in projects with django"
    );
}

#[test]
fn a_legacy_trigger_keeps_what_is_distinctive() {
    let content = content(json!({
        "keywords": ["rm", "webhook", "a_name"], "paths": ["README*", "a/b.ts"], "actions": ["git-add", "cleanup", "x"],
        "scope": ["vue"],
    }));
    let kept = "holds a call that would delete files or change a/b.ts; comes when the user says \"webhook\"";
    assert_eq!(describe(&content, &Settings::default()).unwrap(), kept);
    assert_eq!(check(&content, &Settings::default()).len(), 6);
    let filtering = Settings { legacy_scope: LegacyScope::Filter, ..Settings::default() };
    assert_eq!(describe(&content, &filtering).unwrap(), format!("{kept}; only in projects with vue"));
}

#[test]
fn tags_come_from_every_manifest() {
    let dir = tempfile::tempdir().unwrap();
    assert!(project_tags(dir.path()).is_empty());
    for (name, text) in [
        ("package.json", r#"{"name": "Shop", "keywords": 3, "dependencies": {"@vue/core": "1", "@": "1"}}"#),
        (
            "Cargo.toml",
            "[package]\r\nname = \"till\"\r\nedition = \"2024\"\r\n[dependencies]\r\nserde.workspace = true\r\n",
        ),
        ("pyproject.toml", "[project]\ndependencies = [\n  \"Django[bcrypt]>=5\",\n]\nreadme = \"x\"\n"),
        ("go.mod", "module pay\nrequire (\n\tgin.io/gin v1.0.0\n)\n"),
    ] {
        std::fs::write(dir.path().join(name), text).unwrap();
    }
    let expected =
        "@ @vue/core cargo core django gin gin.io gin.io/gin go node npm pay python rust serde shop till vue";
    assert_eq!(project_tags(dir.path()).join(" "), expected);
}

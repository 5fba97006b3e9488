use serde_json::json;

use super::*;
use crate::insight::model::Content;

fn document(content: serde_json::Value) -> Document {
    Document { id: "ins_1".into(), content: serde_json::from_value(content).unwrap(), anchors: Vec::new() }
}

#[test]
fn a_file_reads_as_prose_under_its_trigger() {
    let trigger = json!({"when": {"commands": ["make deploy"]}, "hold": false});
    let lesson = document(json!({"title": "Drain the queue first!", "fix": "Run `make drain`.", "trigger": trigger}));
    let expected = "---\nid: ins_1\nkind: lesson\ntrigger:\n  when:\n    commands:\n      - make deploy\n  hold: false\n---\n\n\
                    # Drain the queue first!\n\n## Fix\n\nRun `make drain`.\n";
    assert_eq!(lesson.to_markdown().unwrap(), expected);
    assert_eq!(Document::parse(expected, "").unwrap(), lesson);
    assert!(lesson.file_name().starts_with("drain-the-queue-first-"));
}

#[test]
fn any_text_survives_the_trip() {
    let parts = [
        "\n## Fix\n",
        "\n\\## Steps\n",
        "\n---\n",
        "\n```\n",
        "\n\\```sh\n",
        "\n<<<<<<< HEAD\n",
        "\n1. x",
        "\n- y",
        "\n\n",
        "#",
        ":",
        "'",
        "\"",
        "*",
        "退款",
        "404",
        "null",
        "~",
        "true",
        "\\",
        "a b",
        "[",
        "&",
        "😀",
        "\n# z",
        "\t.",
    ];
    let mut random = throughline_testing::fuzz::rng(11);
    for _ in throughline_testing::fuzz::rounds(300) {
        let mut text = || {
            let joined: String = (0..random.usize(1..5)).map(|_| parts[random.usize(..parts.len())]).collect();
            Some(joined.trim().to_owned()).filter(|text| !text.is_empty()).unwrap_or("x".into())
        };
        let trigger = json!({"when": {"errors": [text()]}, "prevents": text()});
        let written = document(
            json!({"title": "T", "body": text(), "fix": text(), "steps": [text(), text()], "tags": [text()], "trigger": trigger}),
        );
        assert_eq!(Document::parse(&written.to_markdown().unwrap(), "").as_ref(), Ok(&written));
    }
}

#[test]
fn a_mangled_file_is_refused_at_one_of_its_lines_or_can_be_written_back() {
    let sample = "---\nid: ins_1\nkind: procedure\ntags: [a, '404']\ntrigger:\n  when:\n    commands:\n      - make deploy\n  \
                  hold: false\n---\n\n# 先排空队列\n\nWhy.\n\n## Fix\n\nRun `make drain`.\n\n## Steps\n\n1. Drain\n   it\n2. Deploy\n";
    let rng = &mut throughline_testing::fuzz::rng(12);
    for _ in throughline_testing::fuzz::rounds(1000) {
        let Some(text) =
            throughline_base::text::decode::decode(&throughline_testing::fuzz::mutated(rng, sample.as_bytes()))
        else {
            continue;
        };
        match Document::parse(&text, "a") {
            Ok(read) => {
                let again = Document::parse(&read.to_markdown().unwrap(), "").map(|again| again.content.trigger);
                assert_eq!(again, Ok(read.content.trigger), "{text:?}");
            }
            Err(malformed) => assert!((1..=text.lines().count() + 1).contains(&malformed.line), "{text:?}"),
        }
    }
}

#[test]
fn a_file_written_by_hand_needs_little() {
    let read =
        Document::parse("\n---\ntags: [404, no]\nfiles:\n---\n# 发布\n## steps:\n* 排空\n  队列\n2) 部署\n", "release")
            .unwrap();
    assert_eq!((read.id.as_str(), read.content.tags), ("release", vec!["404".to_owned(), "no".into()]));
    assert_eq!(read.content.steps, ["排空\n  队列", "部署"]);
    assert!(Document::parse("---\n---\n# Title", "bare").is_ok());
}

#[test]
fn any_kind_of_space_may_follow_a_mark() {
    let read = |space: &str| {
        Document::parse(&"---\n---\n#_Release\n##_Steps\n1._Drain\n-_Deploy\n".replace('_', space), "a")
            .unwrap()
            .content
    };
    assert_eq!((read(" ").title.as_str(), read(" ").steps.len()), ("Release", 2));
    for space in ["\u{a0}", "\u{3000}", "\t"] {
        assert_eq!(read(space), read(" "));
    }
}

#[test]
fn what_looks_like_a_number_a_flag_or_a_date_stays_the_text_that_was_typed() {
    for typed in
        ["1.10", "no", "True", "2024-01-01", "007", "0x1F", "0b11", "1_000", "1e400", ".inf", "\u{feff}x", "null"]
    {
        let trigger = format!("{{when: {{errors: [{typed}]}}, keywords: [{typed}], prevents: {typed}}}");
        let read = Document::parse(&format!("---\nsymbols: [{typed}]\ntrigger: {trigger}\n---\n# T"), "a").unwrap();
        let expected = json!({"when": {"errors": [typed]}, "prevents": typed, "keywords": [typed]});
        assert_eq!(json!(read.content.trigger), expected);
        assert_eq!(read.content.symbols, [typed]);
        assert_eq!(Document::parse(&read.to_markdown().unwrap(), ""), Ok(read));
    }
}

#[test]
fn a_member_without_a_value_is_not_given() {
    let bare = Document::parse("---\ntrigger: {when: {}}\n---\n# T", "a").unwrap();
    for nothing in ["", " ~"] {
        let text = "---\nid:@\nkind:@\ntags:@\ntrigger:\n  prevents:@\n  hold:@\n  when:\n    ops:@\n---\n# T";
        assert_eq!(Document::parse(&text.replace('@', nothing), "a").unwrap(), bare);
    }
}

#[test]
fn a_heading_in_code_is_code_and_a_list_may_be_indented() {
    let template = "```md\n## Problem\n```";
    let text = format!("---\n---\n# T\n## Fix\n{template}\n## Steps\n  1.排空\n  2. Wait\n  1.5 hours\n");
    let Content { fix, steps, .. } = Document::parse(&text, "a").unwrap().content;
    assert_eq!((fix.as_str(), steps), (template, vec!["排空".to_owned(), "Wait\n1.5 hours".into()]));
}

#[test]
fn what_is_wrong_is_named_with_its_line() {
    let secret = format!("---\n---\n# T\n\nUse ghp_{}", "Zq8Lw3Vx7Rt2Ny6Bm4Kc9Hd5Jf1Gs0PaEuXo");
    let nested = format!("---\ntrigger:\n  later:\n    {}x\n---\n# T", "- ".repeat(100_000));
    for (text, line, problem) in [
        (nested.as_str(), 4, "nested too deeply"),
        ("# Title", 1, "front matter"),
        ("---\nid: a\n# Title", 1, "not closed"),
        ("---\nid: a\n---\n\nNo title", 5, "# Title"),
        ("---\nid: a\n---\n# T\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main", 5, "conflict"),
        ("---\nid: a\nscope: global\n---\n# T", 3, "this project alone"),
        ("\n---\nid: a\ntriger: x\n---\n# T", 4, "unknown field"),
        ("---\nid: a\ntrigger:\n  when:\n    ops: deploy\n---\n# T", 5, "`trigger.when.ops`: expected a list"),
        ("---\nid: a\nid: b\n---\n# T", 3, "twice"),
        ("---\nid: ../a\n---\n# T", 2, "an id is"),
        ("---\ntags: &a [x]\nfiles: *a\n---\n# T", 3, "aliases"),
        ("---\nid: a\ntrigger:\n  prevents: a: b\n---\n# T", 4, "not valid YAML"),
        ("---\n---\n# T\n## Fix\n## Fix", 5, "two"),
        ("---\n---\n# T\n```sh\n## Fix", 4, "code block"),
        (&secret, 5, "secret"),
    ] {
        let malformed = Document::parse(text, "a").unwrap_err();
        assert!(malformed.line == line && malformed.problem.contains(problem), "{text}: {malformed:?}");
    }
}

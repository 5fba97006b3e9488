use rustc_hash::FxHashMap;

use super::*;

fn says(text: &str, intent: &str) -> bool {
    let phrase = Phrase::new(intent).unwrap();
    let phrases = FxHashMap::from_iter([(phrase.key().to_owned(), vec![(phrase, ())])]);
    !Message::read(text).find(&phrases, |()| String::new()).is_empty()
}

#[test]
fn an_intent_is_found_however_it_is_typed() {
    for (text, intent) in [
        ("ＲＥＢＡＳＥ it", "rebase"),
        ("先rebase一下", "Rebase"),
        ("幫我回滾", "回滚"),
        ("Fix it.\r\nThen cut the release", "cut a release"),
        ("It says the user is not found", "not found"),
        ("配置改了不生效", "不生效"),
        ("Сделай Возвраты", "возврат"),
        ("It's the user's refund that's late", "refund"),
    ] {
        assert!(says(text, intent), "{text}");
    }
}

#[test]
fn a_phrase_does_not_reach_into_other_words_or_clauses() {
    for (text, intent) in
        [("a webhooked thing_webhook", "hook"), ("check the load. Test it", "load test"), ("先加压，测完说", "压测")]
    {
        assert!(!says(text, intent), "{text}");
    }
}

#[test]
fn small_talk_is_left_out_and_personal_requests_are_not() {
    for text in [
        "My dentist sent a refund. What is a closure?",
        "我的退款到账啦。顺便问下 refund 之外的事",
        "I got my refund! BTW, sort this",
    ] {
        assert!(!says(text, if text.is_ascii() { "refund" } else { "退款" }), "{text}");
    }
    for text in ["I'm at lunch, please do the refund. Thanks", "My flight refund fails. BTW, hi", "My hotel refund.\n"]
    {
        assert!(says(text, "refund"), "{text}");
    }
}

#[test]
fn rows_of_data_are_pasted_and_a_list_of_jobs_is_not() {
    for text in ["Sum it\nid,kind\n1,refund", "Sort\n| refund | 4 |", "Which is older?\n\nMay 3 refund\nMay 4 sale"] {
        assert!(!says(text, "refund"), "{text}");
    }
    for text in ["What first?\n\n- refund\n- sale", "Can you do these?\n\nadd a refund\nadd a sale", "ok,refund"] {
        assert!(says(text, "refund"), "{text}");
    }
}

#[test]
fn a_word_with_several_senses_counts_in_that_of_its_lesson() {
    let phrases = FxHashMap::from_iter([("rollback".to_owned(), vec![(Phrase::new("rollback").unwrap(), ())])]);
    let fires = |lesson: &str| {
        let fires = |text| !Message::read(text).find(&phrases, |()| lesson.into()).is_empty();
        ["Rollback now", "Rollback the release", "Rollback the transaction"].map(fires)
    };
    assert_eq!(fires("Purge the CDN afterwards"), [true, true, false]);
    assert_eq!(fires("Nested transactions need a savepoint"), [true, false, true]);
}

#[test]
fn only_a_request_gives_an_op() {
    let ops = |text: &str| Vec::from_iter(Message::read(text).ops);
    assert_eq!(ops("Commit this, then release 2.1 and deploy."), [Op::Deploy, Op::GitCommit, Op::Release]);
    assert_eq!(ops("把仓库设为公开，然后发布到 npm"), [Op::GoPublic, Op::NpmPublish]);
    for text in
        ["the commit is big", "Fix the deploy", "消息推送收不到", "公开方法太多了", "部署文档在 wiki", "run `git push`"]
    {
        assert_eq!(ops(text), [], "{text}");
    }
}

#[test]
fn only_files_to_be_changed_are_writes() {
    let message =
        Message::read(r"Look at a.ts and update C:\p\b.ts like c.ts. Don't edit d.ts. 把 docs/说明.md 的标题改一下");
    assert_eq!(message.writes, [r"C:\p\b.ts", "docs/说明.md"]);
    assert_eq!(message.paths.len(), 5);
}

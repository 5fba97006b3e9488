use rustc_hash::FxHashMap;

use super::*;

fn says(text: &str, intent: &str) -> bool {
    let phrase = Phrase::new(intent).unwrap();
    let phrases = FxHashMap::from_iter([(phrase.key().to_owned(), vec![(phrase, ())])]);
    !Message::read(text).find(&phrases).is_empty()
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
fn a_question_or_a_complaint_raises_its_topic() {
    for text in [
        "Explain how the refund flow works",
        "Customers don't receive their refund",
        "Customers pay, but don't get a refund",
        "We don't see the refund",
        "The job doesn't refund anyone",
        "These orders never refund",
        "No refund was issued",
        "Orders are closed without a refund",
        "What is a refund?",
        "The refund finished but the balance is wrong",
        "Don't forget to refund them",
        "Don't break the refund flow",
    ] {
        assert!(says(text, "refund"), "{text}");
    }
    for text in ["用户没收到退款", "要不要退款", "别忘了退款", "分别退款", "别删退款记录", "退款是什么"]
    {
        assert!(says(text, "退款"), "{text}");
    }
}

#[test]
fn a_word_that_is_directly_forbidden_does_not_count() {
    for text in [
        "Don't rebase",
        "Fix it but do not rebase yet",
        "Please don’t do a rebase",
        "I don't want to rebase",
        "Never merge, squash or rebase here",
        "There is no need to rebase",
        "No rebase please",
        "先别rebase",
        "这次不用做 rebase",
    ] {
        assert!(!says(text, "rebase"), "{text}");
    }
    assert!(says("Don't merge, rebase", "rebase"));
    assert!(says("Don't rebase main. Rebase my branch.", "rebase"));
    assert!(says("Do not merge is still on the PR", "do not merge"));
}

#[test]
fn rows_of_data_are_pasted_and_a_list_of_jobs_is_not() {
    for text in ["Sum it\nid,kind\n1,refund", "Sort\n| refund | 4 |"] {
        assert!(!says(text, "refund"), "{text}");
    }
    for text in ["What first?\n\n- refund\n- sale", "Can you do these?\n\nadd a refund\nadd a sale", "ok,refund"] {
        assert!(says(text, "refund"), "{text}");
    }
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

use std::sync::LazyLock;

use anyhow::{Context, anyhow};
use serde_json::json;
use throughline_testing::fuzz;

use super::*;

static CHINESE: LazyLock<Catalogue> = LazyLock::new(|| {
    Catalogue::parse(&["// Samples
        # file\n# 个文件\n:\\s\n：\n.\n。\nbinary\n二进制文件\nits disk is full\n磁盘已满
        {path} cannot be written\n无法写入 {path}\nImported {files} from {path}.\n已从 {path} 导入 {files}。
        Nothing was saved: {error}\n未保存：{error}"
        .replace("        ", "")
        .as_str()])
});

#[test]
fn a_message_is_english_until_a_catalogue_words_it_and_values_stay_as_they_are() {
    let message = message!("Imported {files} from {path}.", files = counted(2, "file"), path = "{files} binary");
    assert_eq!(message.to_string(), "Imported 2 files from {files} binary.");
    assert_eq!(CHINESE.word(&message), "已从 {files} binary 导入 2 个文件。");
    assert_eq!(CHINESE.to_json(&[&message]).unwrap(), json!([CHINESE.word(&message)]));
    assert_eq!(json!(message), json!(message.to_string()));
}

#[test]
fn an_error_is_worded_with_its_causes() {
    let failed: anyhow::Result<()> = Err(anyhow!("its disk is full"));
    let error = failed.context(message!("{path} cannot be written", path = "a: b")).unwrap_err();
    assert_eq!(error.to_message().to_string(), format!("{error:#}"));
    assert_eq!(CHINESE.word(&error.to_message()), "无法写入 a: b：磁盘已满");
}

#[test]
fn kept_english_is_recognised_and_the_users_text_in_it_is_not() {
    for (english, chinese) in [
        ("binary cannot be written", "无法写入 binary"),
        ("Nothing was saved: a cannot be written: its disk is full.", "未保存：无法写入 a：磁盘已满。"),
        ("Imported 1 file from a. Imported 2 files from b.", "已从 a 导入 1 个文件。已从 b 导入 2 个文件。"),
        ("a library's own words: whatever", "a library's own words: whatever"),
    ] {
        assert_eq!(CHINESE.word(&Message::kept(english)), chinese);
    }
    let mut rng = fuzz::rng(19);
    for _ in fuzz::rounds(300) {
        let text = fuzz::mutated_text(&mut rng, "Nothing was saved: 图: {a}. Imported 2 files from .; x\n");
        assert_eq!(CHINESE.word(&Message::kept(&text)).matches('图').count(), text.matches('图').count());
    }
}

#[test]
fn a_wrong_value_is_told_without_rusts_types() {
    #[derive(Debug, serde::Deserialize)]
    enum Side {
        Left,
        Right,
    }
    fn told<T: serde::de::DeserializeOwned + fmt::Debug>(json: &str) -> String {
        invalid::value(&serde_json::from_str::<T>(json).unwrap_err()).to_string()
    }
    assert_eq!(told::<usize>("-1"), "expected a whole number, 0 or more");
    assert_eq!(told::<f64>(r#""a, expected b""#), "expected a number");
    assert_eq!(told::<crate::health::Problem>("1"), "expected a mapping of names to values");
    assert_eq!(told::<Side>(r#""Up""#), "`Up` is not one of `Left`, `Right`");
    assert_eq!(told::<Vec<u8>>("[1,"), "there is a mistake at line 1, column 3");
}

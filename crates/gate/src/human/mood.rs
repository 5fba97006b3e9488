//! What kind of message it is, which decides whether a few words in common with an insight are more than chance.

use throughline_base::text::terms::stem;
use throughline_shell::listed;

/// As stems.
const TROUBLE: &str = "fail failur error broke broken break crash hang hung stuck slow wrong bug issu problem leak \
    timeout die dead miss lost lose keep why fix debug weird odd not no never cannot t still again too onli reject \
    refus complain throw except warn garbl blank empti off earli late twice duplic stop drop spike climb freez lag laggi";
const TROUBLE_IN_CHINESE: &str = "错 不 没 无法 慢 挂 崩 卡 丢 乱 差 超 爆 满 失败 异常 问题 故障 怎么 为什么 为啥 总是 老是 \
    一直 频繁 又 太 修 排查 重复 溢出 死锁";
const CHOICE: &str = "which what why should use pick choos chose decid switch replac instead consid recommend option";
const CHOICE_IN_CHINESE: &str = "哪 什么 啥 为何 用 选 换 方案 决定 考虑 推荐";
const BUILDING: &str = "add write creat make show need implement renam move put let generat support chang display \
    upload sort updat remov";
const BUILDING_IN_CHINESE: &str = "加 写 新增 做 支持 显示 改 换 接入 实现";
const ADVICE: &str = "alway never must should need prefer use avoid keep onli befor first requir don";
const ADVICE_IN_CHINESE: &str = "要 必须 先 应 禁止 统一 一律 记得 别";

#[derive(Clone, Copy)]
pub struct Mood {
    /// It says that something is wrong.
    pub troubled: bool,
    /// It asks what is used, or proposes something.
    pub choosing: bool,
    /// It asks for something to be made or changed.
    pub building: bool,
    /// It says how to do something.
    pub advising: bool,
}

impl Mood {
    pub fn of(text: &str) -> Mood {
        let text = text.to_lowercase();
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stems: Vec<_> = words.map(stem).collect();
        let has = |english: &str, chinese: &str| {
            stems.iter().any(|stem| listed(english, stem)) || chinese.split(' ').any(|word| text.contains(word))
        };
        Mood {
            troubled: has(TROUBLE, TROUBLE_IN_CHINESE),
            choosing: has(CHOICE, CHOICE_IN_CHINESE),
            building: has(BUILDING, BUILDING_IN_CHINESE),
            advising: has(ADVICE, ADVICE_IN_CHINESE),
        }
    }
}

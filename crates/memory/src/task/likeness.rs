//! Tells whether two todo lists are about the same work. Steps have no ids, so this goes by their words.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_base::text::stopwords::is_stopword;
use throughline_base::text::terms::{Analyzer, fold};

use super::model::Step;

/// Words that the steps of any task may have. "Run the tests" ends many unrelated lists, so it cannot connect two.
const ROUTINE: &str = "add again all analyze branch build change changelog check clean code codebase commit confirm \
    create doc document documentation ensure everything existing explore file final fix format full implement \
    implementation investigate issue lint linter look make new open pass plan pr problem pull push read readme relevant \
    reproduce request result review run step suite summarize summary sure test type typecheck understand unit up update \
    validate verify work write";
/// Longest first, so that a phrase is taken out before the words in it.
const ROUTINE_CHINESE: &str = "单元测试 更新日志 运行 执行 测试 提交 推送 代码 检查 验证 更新 文档 阅读 查看 分析 编写 添加 \
    修复 实现 构建 编译 确认 通过 所有 全部 相关 现有 问题 总结 步骤 跑 写 并";
/// Comparing every step with every other is quadratic, so in longer lists only equal steps are paired.
const MAX_COMPARISONS: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    Nothing,
    /// A third of what the new list names is in the old one, but most of their steps differ.
    Subject,
    /// Most steps of the shorter list are in the other, perhaps in other words.
    MostSteps,
}

pub fn overlap(old: &[Step], new: &[Step]) -> Overlap {
    let (old, new) = (wordings(old), wordings(new));
    let pairs = pair_wordings(&old, &new);
    let telling = |steps: &[Wording]| steps.iter().filter(|step| !step.subject.is_empty()).count();
    let is_mostly_shared = match (telling(&old), telling(&new)) {
        // A list of nothing but routine steps can only be recognised by having the very same ones.
        (0, _) | (_, 0) => {
            let shared = pairs.iter().flatten().count();
            shared * 2 > old.len().max(new.len()) || (shared == old.len() && shared > 1)
        }
        (in_old, in_new) => {
            let shared = pairs.iter().flatten().filter(|&&at| !old[at].subject.is_empty()).count();
            shared * 2 > in_old.min(in_new)
        }
    };
    if is_mostly_shared {
        return Overlap::MostSteps;
    }
    let old_terms: FxHashSet<&String> = old.iter().flat_map(|step| &step.subject).collect();
    let new_terms: FxHashSet<&String> = new.iter().flat_map(|step| &step.subject).collect();
    // Any two plans for one project share a word or two.
    let known = new_terms.intersection(&old_terms).count();
    if known > 0 && known * 3 >= new_terms.len() { Overlap::Subject } else { Overlap::Nothing }
}

/// For each step of `new`, the position of the step of `old` that it is, if any. No step is paired twice.
pub fn pair(old: &[Step], new: &[Step]) -> Vec<Option<usize>> {
    pair_wordings(&wordings(old), &wordings(new))
}

struct Wording {
    /// Without differences of case, width or spacing.
    plain: String,
    /// The terms that say what the step is about. A routine step has none.
    subject: FxHashSet<String>,
}

fn wordings(steps: &[Step]) -> Vec<Wording> {
    static ROUTINE_TERMS: LazyLock<FxHashSet<String>> =
        LazyLock::new(|| Analyzer::default().terms(ROUTINE).into_iter().collect());
    let mut analyzer = Analyzer::default();
    let mut wordings = Vec::new();
    for step in steps {
        let mut text = fold(&step.content).into_owned();
        let plain = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        for word in ROUTINE_CHINESE.split_whitespace() {
            text = text.replace(word, " ");
        }
        let mut subject = FxHashSet::from_iter(analyzer.terms(&text));
        subject.retain(|term| !is_stopword(term) && !ROUTINE_TERMS.contains(term));
        wordings.push(Wording { plain, subject });
    }
    wordings
}

fn pair_wordings(old: &[Wording], new: &[Wording]) -> Vec<Option<usize>> {
    let mut unpaired: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, step) in old.iter().enumerate().rev() {
        unpaired.entry(&step.plain).or_default().push(at);
    }
    let mut pairs: Vec<_> = new.iter().map(|step| unpaired.get_mut(&*step.plain).and_then(Vec::pop)).collect();
    if old.len() * new.len() > MAX_COMPARISONS {
        return pairs;
    }

    let mut left: FxHashSet<usize> = unpaired.into_values().flatten().collect();
    let mut rewordings = Vec::new();
    for (new_at, step) in new.iter().enumerate().filter(|(at, _)| pairs[*at].is_none()) {
        for &old_at in &left {
            let share = shared_part(&old[old_at].subject, &step.subject);
            // Exactly half is what "Add a refund endpoint" shares with "Add an invoice endpoint".
            if share > 0.5 {
                rewordings.push((share, new_at, old_at));
            }
        }
    }
    rewordings.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    for (_, new_at, old_at) in rewordings {
        if pairs[new_at].is_none() && left.remove(&old_at) {
            pairs[new_at] = Some(old_at);
        }
    }
    pairs
}

/// From 0 to 1: how many of the terms of the two steps are in both.
fn shared_part(a: &FxHashSet<String>, b: &FxHashSet<String>) -> f32 {
    2.0 * a.intersection(b).count() as f32 / (a.len() + b.len()).max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(old: &str, new: &str) -> bool {
        let steps = |list: &str| list.split("; ").map(Step::pending).collect::<Vec<_>>();
        overlap(&steps(old), &steps(new)) == Overlap::MostSteps
    }

    #[test]
    fn a_plan_that_is_revised_extended_or_cut_down_is_the_same_work() {
        let plan = "Map the refund endpoints; Add an in-memory cache to getUser; Retry failed webhooks; Run the tests";
        for revised in [
            "map the refund  endpoints; Add a Redis cache to getUser; Retry the webhooks that failed; Commit",
            "Retry failed webhooks; Run the tests",
            &format!("{plan}; Rotate the logs; Page on errors; Shard the queue; Drop the cron job; Tune the pool"),
        ] {
            assert!(check(plan, revised), "{revised}");
        }
        assert!(check("校验退款金额; 给退款接口加幂等键; 运行测试", "校验退款的金额; 退款接口加上幂等键; 提交代码"));
        assert!(check("Read the code; Fix it; Run the tests", "Read the code; Fix it; Run the tests; Commit"));
    }

    #[test]
    fn routine_steps_and_a_common_pattern_connect_nothing() {
        for (old, new) in [
            ("Fix the rounding; Run the tests", "Upgrade eslint; Run the tests"),
            ("Read the code; Fix the rounding; Run the tests; Commit", "Upgrade eslint; Run the tests; Commit"),
            ("Fix the rounding; Ship the invoice; Run the tests", "Run the tests"),
            ("Add a refund endpoint; Write tests for refunds", "Add an invoice endpoint; Write tests for invoices"),
            ("修复税费误差; 运行测试; 提交代码", "升级打包工具; 运行测试; 提交代码"),
        ] {
            assert!(!check(old, new), "{new}");
        }
    }
}

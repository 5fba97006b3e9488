//! Judges a script or a task that cannot be read by what it is called: `deploy:prod`, `db-migrate`, `bench.mjs`.

use crate::op::Op;
use crate::word_list::listed;

/// Words that may come before the verb.
const SUBJECTS: &str = "run do db database prisma docker k8s app api web site docs ci prod production staging dev";
/// Words that make it something short of the act itself.
const QUALIFIERS: &str = "status check dry dryrun list ls show test tests spec lint plan diff info verify validate \
    generate gen create new make notes build config help log logs history compare report results utils helpers";

pub fn of_task(name: &str) -> Option<Op> {
    let name = name.to_ascii_lowercase();
    let words: Vec<&str> = name.split([':', '-', '_', '.']).collect();
    if words.iter().any(|word| listed(QUALIFIERS, word)) {
        return None;
    }
    match words.iter().find(|word| !listed(SUBJECTS, word)).copied()? {
        "deploy" | "redeploy" => Some(Op::Deploy),
        "migrate" => Some(Op::Migrate),
        "migration" | "migrations" if words.iter().any(|word| listed("run up down revert", word)) => Some(Op::Migrate),
        "rollback" if words[0] == "db" => Some(Op::Migrate),
        "release" => Some(Op::Release),
        "bench" | "benchmark" | "benchmarks" => Some(Op::RunBench),
        "render" if words.iter().any(|word| listed("sh docs doc pdf slides deck", word)) => Some(Op::RenderDoc),
        _ if words.iter().any(|word| listed("bench benchmark", word)) => Some(Op::RunBench),
        _ => None,
    }
}

pub fn of_program(program: &str, operands: &[&str]) -> Option<Op> {
    let is_qualified = operands.first().is_some_and(|first| listed(QUALIFIERS, first));
    of_task(program).filter(|_| !is_qualified)
}

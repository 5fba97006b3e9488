//! What one command does.

use crate::op::Op;

#[derive(Debug, Default)]
pub struct Effects {
    pub ops: Vec<Op>,
    /// As the command gives them.
    pub writes: Vec<String>,
    /// The folder that `writes` start from, if not the command's own.
    pub dir: Option<String>,
    /// What lies below a written path changes with it.
    pub recursive: bool,
    /// It is known to change nothing.
    pub only_looks: bool,
    /// A dry run, or a request for help or the version.
    pub pretends: bool,
}

impl Effects {
    pub(super) fn reading() -> Self {
        Effects { only_looks: true, ..Effects::default() }
    }

    pub(super) fn pretending() -> Self {
        Effects { pretends: true, ..Effects::reading() }
    }

    pub(super) fn of(op: Op, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let writes = paths.into_iter().map(Into::into).collect();
        Effects { ops: vec![op], writes, recursive: op == Op::FileDelete, ..Effects::default() }
    }
}

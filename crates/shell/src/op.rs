//! The vocabulary of actions that a trigger can name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Op {
    Deploy,
    FetchWeb,
    FileDelete,
    FileWrite,
    GitCommit,
    GitPush,
    GoPublic,
    IndexDoc,
    Migrate,
    NpmPublish,
    QueryMemory,
    ReadImage,
    Release,
    RenderDoc,
    RunBench,
    /// A shell call with no other op.
    ShellRun,
}

serde_plain::derive_display_from_serialize!(Op);
serde_plain::derive_fromstr_from_deserialize!(Op);

impl Op {
    /// Whether the op is narrow and weighty enough to stop a call for.
    pub fn is_specific(self) -> bool {
        use Op::*;
        !matches!(self, ShellRun | FileWrite | QueryMemory | ReadImage | IndexDoc | FetchWeb)
    }

    /// What the agent does, to follow "to".
    pub fn in_words(self) -> &'static str {
        match self {
            Op::Deploy => "deploy",
            Op::FetchWeb => "fetch from the web",
            Op::FileDelete => "delete files",
            Op::FileWrite => "write a file",
            Op::GitCommit => "commit",
            Op::GitPush => "push",
            Op::GoPublic => "make a repository public",
            Op::IndexDoc => "index documents",
            Op::Migrate => "migrate a database",
            Op::NpmPublish => "publish to npm",
            Op::QueryMemory => "search memory",
            Op::ReadImage => "look at an image",
            Op::Release => "make a release",
            Op::RenderDoc => "render a document",
            Op::RunBench => "run a benchmark",
            Op::ShellRun => "run a shell command that has no other op",
        }
    }
}

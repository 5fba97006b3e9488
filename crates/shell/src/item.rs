//! What each dialect's parser gives, before wrappers and changes of folder are followed.

/// What the syntax alone says.
#[derive(Debug)]
pub(crate) enum Item {
    Run {
        words: Vec<String>,
        stdin: Option<String>,
    },
    Redirect(String),
    /// `NAME=value`, for the next command alone.
    Assign(String),
    /// `NAME=value`, for every later command.
    Export(String),
    /// The next command runs whether or not those before it fail.
    Regardless,
    /// A subshell starts; a `cd` or an export holds until its `Leave`.
    Enter,
    Leave,
}

//! Tells apart what can go wrong with the store's file: damage, another writer, and a disk that takes nothing.

use std::path::Path;
use std::{fmt, io};

use rusqlite::ErrorCode;
use throughline_base::message;
use throughline_base::message::phrase;
use throughline_base::project::home::{in_plain_words, why_unwritable};

/// Damage that SQLite itself does not report.
#[derive(Debug)]
pub struct Damaged;

impl fmt::Display for Damaged {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(phrase("the memory store is damaged"))
    }
}

/// The store cannot be written just now, through no fault of what was to be written.
#[derive(Clone, Debug)]
pub enum Unwritable {
    Busy,
    Disk(String),
}

impl fmt::Display for Unwritable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Unwritable::Busy => phrase("another process or conversation is writing to it and has not finished"),
            Unwritable::Disk(cause) => cause,
        })
    }
}

impl Unwritable {
    /// What kept a write to `file` from being made, if it was the machine.
    pub(super) fn behind(error: &anyhow::Error, file: &Path) -> Option<Unwritable> {
        if is_busy(error) {
            return Some(Unwritable::Busy);
        }
        if !is_of_the_disk(error) {
            return None;
        }
        // SQLite gives one code for many causes, so the folder is tried to learn which it is.
        let cause = why_unwritable(file.parent()?).unwrap_or_else(|| match (code(error), error.downcast_ref()) {
            (Some(ErrorCode::DiskFull), _) => in_plain_words(&io::ErrorKind::StorageFull.into()),
            (Some(ErrorCode::ReadOnly), _) => in_plain_words(&io::ErrorKind::PermissionDenied.into()),
            (_, Some(error)) => in_plain_words(error),
            _ => error.to_string(),
        });
        Some(Unwritable::Disk(cause))
    }

    pub(super) fn for_write_to(self, file: &Path) -> anyhow::Error {
        anyhow::anyhow!(self).context(message!("Nothing was written to {file}", file))
    }
}

fn code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}

pub fn is_damage(error: &anyhow::Error) -> bool {
    error.is::<Damaged>() || matches!(code(error), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub fn is_busy(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Unwritable::Busy)) || code(error) == Some(ErrorCode::DatabaseBusy)
}

pub fn is_of_the_disk(error: &anyhow::Error) -> bool {
    use ErrorCode::{CannotOpen, DiskFull, PermissionDenied, ReadOnly, SystemIoFailure};
    error.is::<io::Error>()
        || matches!(code(error), Some(CannotOpen | DiskFull | PermissionDenied | ReadOnly | SystemIoFailure))
}

//! How much care a write gets.

/// What a write would cost the user if a power cut or a damaged file took it.
#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    /// Someone was told that it is saved: it is synced and backed up before they are.
    Precious,
    /// Counters and times, which survive a crash of the process and join the next sync.
    Bookkeeping,
}

//! Moving memory between the store and the files of dsh-project-memory.

mod absorb;
mod export;
mod import;

pub use export::export;
pub use import::Importer;

//! Puts the other crates together: the settings, the tools that models call and the commands that people type.
//!
//! It does not know which agent or program is asking.

pub mod app;
pub mod commands;
pub mod config;
pub mod tools;
pub mod transfer;

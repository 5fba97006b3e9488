//! Puts the other crates together: the settings, the tools that models call, the commands that people type, and the
//! loop that agents drive.
//!
//! It does not know which agent or program is asking.

pub mod agent;
pub mod app;
pub mod commands;
pub mod config;
pub mod rules;
pub mod tools;
pub mod transfer;

//! The addon, and the ways into the engine: dsh, the panel, the command line, MCP and other agents' hooks.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
pub mod bindings;
mod cli;
mod contract;
mod host;
mod language;
mod panel;

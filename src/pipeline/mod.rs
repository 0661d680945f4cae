//! The chain. Every run drives fresh commands over every file, so no command has invalidation logic.

mod admission;
pub(crate) mod clean;
mod closures;
mod command;
pub(crate) mod config;
mod context;
mod derived;
pub(crate) mod download;
mod environment;
mod files;
mod guard;
pub(crate) mod input;
mod inspection;
pub(crate) mod interrupt;
mod last_run;
pub(crate) mod memo;
mod normalize;
pub(crate) mod panics;
mod parse_cache;
mod profile;
pub(crate) mod progress;
mod public_sources;
mod registry;
mod release;
mod request;
mod runner;
pub(crate) mod session;
pub(crate) mod threads;
mod trace;
mod transform;
mod unknown_keys;
mod values;
mod work;

pub use closures::{on_file, on_finish};
pub use command::Command;
pub use context::{Context, Seal};
pub use profile::Profile;
pub use registry::Registry;
pub use transform::Transform;
pub use work::Work;

pub(crate) use config::{Setup, Step};
pub(crate) use environment::Environment;
pub(crate) use release::Release;
pub(crate) use request::{CACHE, Outcome, Report, Request};
pub(crate) use runner::Runner;
pub(crate) use trace::{Snapshot, Trace};

#[cfg(test)]
mod tests;

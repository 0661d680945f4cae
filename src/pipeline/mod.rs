//! The chain. Every run drives fresh commands over every file, so no command has invalidation logic.

mod chain;
pub(crate) mod clean;
mod command;
pub(crate) mod config;
mod context;
mod file;
mod files;
mod guard;
mod inspection;
mod intake;
mod memo;
mod options;
mod profile;
pub(crate) mod project;
mod recall;
mod registry;
mod release;
mod settings;
mod transform;
mod work;

pub use command::Command;
pub use context::{Context, Profile, Seal};
pub use file::File;
pub use registry::Registry;
pub use transform::Transform;
pub use work::Work;

pub(crate) use chain::{Chain, Step, fails};
pub(crate) use context::Environment;
pub(crate) use profile::check_base_url;
pub(crate) use release::Release;
pub(crate) use settings::Settings;

#[cfg(test)]
mod tests;

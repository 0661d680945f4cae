//! An asset pipeline for 2D games. It passes every file of a project through a chain of [`Command`]s, which
//! merge images into atlases, name files by their contents, and keep every reference pointing at them.
//!
//! A program adds its own commands to the built-in ones, and gets the whole command line:
//!
//! ```no_run
//! # struct Credits;
//! # impl aigrette::Command for Credits {}
//! fn main() -> std::process::ExitCode {
//!     let mut registry = aigrette::builtins();
//!     registry.add("credits", |()| Ok(Credits));
//!     aigrette::run(&registry)
//! }
//! ```
//!
//! [`Command`], [`File`] and [`Context`] are all that most commands need. [`refs`], [`formats`] and
//! [`texture`] are what the built-in commands are made of.

// The built-in commands import by public paths, as yours do.
extern crate self as aigrette;

mod adopt;
mod cli;
mod contents;
mod diagnostic;
mod digest;
pub mod formats;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod globs;
mod path;
mod pipeline;
#[path = "../plugins/mod.rs"]
mod plugins;
pub mod refs;
mod stamp;
mod store;
pub mod texture;
mod unpack;
mod watch;

pub use cli::run;
pub use contents::Contents;
pub use diagnostic::{Diagnostic, Result, Severity};
pub use digest::Digest;
pub use globs::Globs;
pub use path::ProjectPath;
pub use pipeline::{Command, Context, File, Profile, Registry, Seal, Transform, Work};

pub use store::cache::Cacheable;

/// A registry with the built-in commands, such as `scan`, `atlas` and `version`.
pub fn builtins() -> Registry {
    plugins::builtins().built_in()
}

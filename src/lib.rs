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
//! [`Command`], [`File`] and [`Context`] are all that most commands need. A [`Transform`] maps one file to one, in parallel
//! and cached, and [`on_file`] and [`on_finish`] make a command of a closure. A [`Chain`] takes the place of
//! `aigrette.toml`, and [`testing`] runs one on files in memory. [`catalog`] has the game's assets, [`atlas`] their frames,
//! and [`refs`] the references between files.
//!
//! | Feature, all on by default | Without it |
//! |---|---|
//! | `server` | `watch --serve` is an error. |
//! | `encoders` | Pages are lossless PNG only, and `optimize` and Brotli are errors. |
//! | `avif` | The encodings `avif` and `auto` are errors. |
//! | `audio`, `font` | The command of that name is an error. |
//! | `svg` | An SVG in `import` or `pack` is an error. |
//! | `mimalloc` | The `aigrette` binary has the system's allocator. The library never sets one. |

// The built-in commands import by public paths, as yours do.
extern crate self as aigrette;

/// Atlases as data: what [`Context::atlases`] reads, and what an [`AtlasFormat`](atlas::AtlasFormat) writes.
pub mod atlas {
    pub use crate::catalog::atlases::AtlasFile;
    #[doc(inline)]
    pub use crate::formats::animation::Animation;
    #[doc(inline)]
    pub use crate::formats::atlas::{Atlas, AtlasFormat, Capabilities, Frame, Page, Pivot};
    pub use crate::plugins::atlas::AtlasPacker;
    #[doc(inline)]
    pub use crate::texture::{Effort, Image, Mesh, Rect, Shape, Size};
}
pub mod catalog;
mod chain;
mod cli;
mod diagnostic;
mod engines;
mod files;
#[doc(hidden)]
pub mod formats;
mod globs;
#[cfg(feature = "server")]
mod http;
mod pipeline;
#[path = "../plugins/mod.rs"]
mod plugins;
pub mod refs;
mod report;
mod store;
pub mod testing;
#[doc(hidden)]
pub mod texture;
mod unpack;
mod verify;
mod watch;

pub use chain::{Chain, Run};
pub use cli::run;
#[doc(hidden)]
pub use diagnostic::count;
pub use diagnostic::{Diagnostic, Result, Severity};
#[doc(hidden)]
pub use files::{Bytes, Drawing, Imported};
pub use files::{Contents, Digest, File, ProjectPath};
pub use globs::Globs;
#[doc(hidden)]
pub use pipeline::config::options::read_options;
pub use pipeline::{Command, Context, Profile, Registry, Seal, Transform, Work, on_file, on_finish};
pub use plugins::version::hash_names;
pub use store::cache::{Batch, Cacheable, Compact};
pub use store::part::Part;

/// A registry with the built-in commands, such as `scan`, `atlas` and `version`.
pub fn builtins() -> Registry {
    plugins::builtins().built_in()
}

#[cfg(doctest)]
#[doc = include_str!("../docs/writing-a-command.md")]
struct Guide;

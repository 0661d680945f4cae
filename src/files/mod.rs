//! What a file is: a path that cannot leave the project, and contents that are read only on demand.

mod contents;
mod digest;
mod file;
mod imported;
pub(crate) mod path;
mod size;
pub(crate) mod stamp;
pub(crate) mod text;

pub use contents::Contents;
pub use digest::Digest;
pub use file::File;
pub use imported::{Drawing, Imported};
pub use path::ProjectPath;
pub use size::Bytes;

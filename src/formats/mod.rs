//! File formats: text in, data out, and back, with no I/O. An error has a position, and the caller adds the file's name.

pub mod animation;
pub mod artwork;
pub mod atlas;
pub mod bmfont;
mod cocos;
pub mod compressed;
pub(crate) mod css;
pub mod editable;
pub(crate) mod godot;
pub(crate) mod json;
pub mod json_hash;
pub(crate) mod list;
pub(crate) mod markup;
mod multiatlas;
pub mod nine_patch;
#[doc(hidden)]
pub mod normal_page;
pub mod pct;
mod pixi_sheet;
mod recognize;
pub mod sheet;
pub mod source_map;
pub mod spine;
mod starling;
pub mod template;
pub mod tiled;
mod tk2d;
pub mod tokens;
mod tpsheet;
pub(crate) mod truncation;
pub mod url;
mod utage;
pub mod variant;

pub use atlas::{Atlas, Frame, Page, Pivot};
pub use recognize::FileFormat;

//! The assets of a game, in the same terms for Egret, Phaser and Pixi.
//!
//! The files hold the truth, and the [`Catalog`] is a view of them. So any command may still edit a manifest's bytes. An [`Edit`]
//! of the catalog is written to the manifests, which keep their layout and their unknown fields.

mod asset;
pub(crate) mod atlases;
mod conventions;
mod convert;
mod describe;
mod edit;
mod gpu;
mod view;

pub use asset::{Asset, Kind};
pub(crate) use asset::{Change, Changes};
#[doc(hidden)]
pub use asset::{Group, Listing};
#[doc(hidden)]
pub use atlases::AtlasSummary;
#[doc(hidden)]
pub use conventions::{Conventions, Grouping, Naming};
pub use edit::Edit;
pub use view::Catalog;
#[doc(hidden)]
pub use view::Manifest;

#[doc(hidden)]
pub use crate::engines::Engine;
#[doc(hidden)]
pub use crate::engines::egret::names::Names;
#[doc(hidden)]
pub use crate::engines::gpu::GpuEngine;
#[doc(inline)]
pub use crate::formats::variant::Variant;

//! All that differs between engines: manifest formats, naming rules, checks and `init`. Each engine has a folder,
//! `pack/` has what Phaser and Pixi share, and `web/` adopts a game of any engine.

pub mod egret;
mod engine;
pub mod gpu;
pub mod init;
mod init_art;
pub mod init_text;
pub(crate) mod npm;
pub mod pack;
mod phaser;
mod pixi;
pub mod preset;
mod rules;
pub mod starters;
mod web;

pub use engine::{Engine, EngineHint};
use rules::EngineRules;

impl Engine {
    pub(crate) fn rules(self) -> &'static dyn EngineRules {
        match self {
            Self::Egret => &egret::Egret,
            Self::Phaser => &phaser::Phaser,
            Self::Pixi => &pixi::Pixi,
            Self::None => &rules::NoEngine,
        }
    }
}

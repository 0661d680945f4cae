//! The option `layout`, and what it goes with.

use aigrette::Result;
use aigrette::texture::Packer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::super::refuse;
use super::options::{Format, Options, Trim};
use super::rules::Treatment;

const MAX_VERTICES: u32 = 40;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Arrangement {
    /// Frames are boxes.
    Rect,
    /// Frames are outlines, and lie in each other's corners.
    Polygon,
    /// Frames are quads, which show cells that they may share.
    Dice,
}

impl Options {
    /// An error if one atlas cannot have these options.
    pub fn check_layout(&self) -> Result<()> {
        match (self.layout, self.format) {
            (Arrangement::Polygon, Format::Pct | Format::Egret) => refuse(
                "this `format` cannot carry the meshes of the layout `polygon`",
                "choose the format `json`, `phaser`, `pixi` or `tpsheet`",
            ),
            (Arrangement::Dice, Format::Pct | Format::Egret | Format::Tpsheet) => refuse(
                "this `format` cannot carry the meshes of the layout `dice`",
                "choose the format `json`, `phaser` or `pixi`",
            ),
            (Arrangement::Polygon, Format::Tpsheet) if self.mirror == Some(true) => {
                refuse("a tpsheet cannot `mirror` a polygon", "drop that, or choose the format `json`")
            }
            (Arrangement::Polygon, _) if self.packer == Packer::Shelf => {
                refuse("the packer `shelf` does not nest polygons", "drop the `packer` or the `layout`")
            }
            _ if self.cell_size.is_some_and(|side| !(2..=16384).contains(&side)) => {
                refuse("`cell-size` is out of range", "choose from 2 to 16384")
            }
            _ => Ok(()),
        }
    }

    /// An error for an option that nothing will use. A rule may choose the layout that it is for.
    pub fn check_mesh_options(&self) -> Result<()> {
        let given = [
            ("max-vertices", self.max_vertices.is_some(), Arrangement::Polygon, "polygon"),
            ("mirror", self.mirror.is_some(), Arrangement::Polygon, "polygon"),
            ("cell-size", self.cell_size.is_some(), Arrangement::Dice, "dice"),
        ];
        match given.into_iter().find(|&(_, is_given, layout, _)| is_given && layout != self.layout) {
            _ if self.rules.iter().any(|rule| rule.layout.is_some()) => Ok(()),
            Some((key, .., name)) => {
                refuse(&format!("`{key}` is for the layout `{name}`"), "drop it, or choose that `layout`")
            }
            None if self.rules.iter().any(|rule| rule.trim.is_some()) => Ok(()),
            None if self.layout != Arrangement::Rect && self.trim == Some(Trim::None) => {
                refuse("a frame that is not trimmed stays a rectangle", "drop the `trim` or the `layout`")
            }
            None => Ok(()),
        }
    }
}

impl Treatment {
    pub fn max_vertices(&self) -> u32 {
        self.max_vertices.unwrap_or(MAX_VERTICES)
    }

    pub fn check_for_meshes(&self, options: &Options) -> Result<()> {
        match options.layout {
            Arrangement::Polygon | Arrangement::Dice if self.trim == Some(Trim::Group) => refuse(
                "meshes cannot share a box, as the `trim` called `group` has it",
                "drop the `trim` or the `layout`",
            ),
            Arrangement::Dice if self.rotate => refuse("the layout `dice` does not `rotate`", "drop one of the two"),
            _ => Ok(()),
        }
    }
}

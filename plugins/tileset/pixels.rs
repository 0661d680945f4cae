//! Extrudes one image. Each tile keeps its column and its row, and whatever lies between or beyond the tiles is dropped.

use std::sync::Arc;

use aigrette::formats::tiled::Grid;
use aigrette::texture::{Effort, EncodeOptions, Encoding, Header, Image, Size};
use aigrette::{Contents, Context, Diagnostic, File, Result};
use serde::{Deserialize, Serialize};

/// An image, and how it is cut.
#[derive(Serialize)]
pub struct ExtrudeJob {
    #[serde(skip)]
    pub file: File,
    pub grid: Grid,
    /// Whether a Tiled file describes it, and not only a sprite sheet's entry.
    pub is_of_map: bool,
    pub has_color_key: bool,
    pub extrude: u32,
    pub max_size: u32,
}

/// What the image itself allows.
#[derive(Serialize, Deserialize)]
pub enum Verdict {
    /// `size` is that of the result. `is_done` says that every tile has such a border already.
    Possible {
        size: Size,
        is_done: bool,
    },
    Unsafe {
        cause: String,
        remedy: String,
    },
}

/// The pixels as a browser shows them. The new file has no colour profile, so the profile is applied here.
struct ShownImage {
    image: Image,
    is_converted: bool,
}

impl ExtrudeJob {
    fn shown(&self, cx: &Context) -> Result<Arc<ShownImage>> {
        cx.kept(self.file.contents(), &"tileset", |bytes| {
            let stored = Image::decode(bytes)?;
            let converted = stored.to_srgb(bytes).filter(|shown| stored.difference(shown) > 0);
            let size = stored.rgba().len();
            Ok((ShownImage { is_converted: converted.is_some(), image: converted.unwrap_or(stored) }, size))
        })
    }

    /// The numbers of columns and rows in an image of this size, if the margin is taken off this many sides.
    fn cells(&self, size: Size, margins: u32) -> Size {
        let Grid { tile, margin, spacing } = self.grid;
        let along = |side: u32, tile: u32| (side + spacing).saturating_sub(margins * margin) / (tile + spacing);
        Size { w: along(size.w, tile.w), h: along(size.h, tile.h) }
    }

    /// The size of a tile with its border.
    fn cell(&self) -> Size {
        Size { w: self.grid.tile.w + 2 * self.extrude, h: self.grid.tile.h + 2 * self.extrude }
    }

    fn extruded_size(&self, source: Size) -> Size {
        let (cells, cell) = (self.cells(source, 1), self.cell());
        Size { w: cells.w * cell.w, h: cells.h * cell.h }
    }

    /// For each column or row of the result: the one of the source that it copies, and the one that an extruded source has there.
    fn sources(&self, length: u32, tile: u32) -> Vec<(u32, u32)> {
        let (Grid { margin, spacing, .. }, border) = (self.grid, self.extrude);
        let place = |at: u32| {
            let (start, within) = (margin + at / (tile + 2 * border) * (tile + spacing), at % (tile + 2 * border));
            (start + within.saturating_sub(border).min(tile - 1), (start + within).saturating_sub(border))
        };
        (0..length).map(place).collect()
    }

    fn is_done(&self, image: &Image, size: Size) -> bool {
        let (columns, rows) = (self.sources(size.w, self.grid.tile.w), self.sources(size.h, self.grid.tile.h));
        let look_alike = |a: [u8; 4], b: [u8; 4]| a == b || a[3] == 0 && b[3] == 0;
        let has_room = self.grid.margin >= self.extrude && self.grid.spacing >= 2 * self.extrude;
        has_room
            && rows.iter().all(|y| columns.iter().all(|x| look_alike(image.pixel(x.0, y.0), image.pixel(x.1, y.1))))
    }

    pub fn inspect(&self, cx: &Context) -> Result<Verdict> {
        cx.cached_by_key(&("inspect", self.file.contents(), self), |work| {
            work.describe(format_args!("the tiles of {}", self.file.path()), [&self.file]);
            self.verdict(cx).map_err(|error| error.file(self.file.path()))
        })
    }

    fn verdict(&self, cx: &Context) -> Result<Verdict> {
        let refuse =
            |cause: &str, remedy: &str| Ok(Verdict::Unsafe { cause: cause.to_owned(), remedy: remedy.to_owned() });
        let Some(header) = Header::read(&self.file.contents().bytes()?)? else {
            return refuse("Aigrette cannot read its format", "save the image as a PNG");
        };
        if let Err(error) = header.check_size() {
            return refuse(error.cause(), "split the tileset into smaller ones");
        }
        if header.is_animated {
            return refuse("it is animated", "save the image as a still PNG");
        }
        let ShownImage { image, is_converted } = &*self.shown(cx)?;
        let (source, size) = (image.size(), self.extruded_size(image.size()));
        if size.area() == 0 {
            return refuse(
                &format!("it is {source}, which is too small for {}", self.grid),
                "correct the size of the tiles",
            );
        }
        // Tiled and sprite sheets want a margin only at the left and the top. Phaser's tilemaps want it on all sides.
        if self.is_of_map && self.cells(source, 1) != self.cells(source, 2) {
            let cause = "it has no margin at its right or bottom edge, so Tiled and Phaser count its tiles differently";
            return refuse(cause, "give the image the same margin on all four sides");
        }
        if self.is_done(image, size) {
            return Ok(Verdict::Possible { size, is_done: true });
        }
        // A GPU's limit is a power of two. A game that has a larger image already needs the next limit.
        let longest = source.w.max(source.h);
        let limit = if longest > self.max_size { longest.next_power_of_two() } else { self.max_size };
        if size.w.max(size.h) > limit || size.area() > 8192 * 8192 {
            let limit = if size.w.max(size.h) > limit {
                format!("{limit} pixels a side")
            } else {
                "the area of 8192×8192".to_owned()
            };
            let cause = format!("it would grow from {source} to {size}, and the limit is {limit}");
            return refuse(&cause, "split the tileset into smaller ones, or raise `max-size`");
        }
        if *is_converted && self.has_color_key {
            return refuse(
                "its colour profile would change its transparent colour",
                "save the image without a colour profile",
            );
        }
        Ok(Verdict::Possible { size, is_done: false })
    }

    /// The new file. It keeps its name, because browsers go by content: a JPEG becomes a PNG, so that no tile bleeds into another.
    pub fn run(&self, effort: Effort, cx: &Context) -> Result<Contents> {
        let is_webp = cfg!(feature = "encoders") && self.file.path().has_extension(&["webp"]);
        let options = EncodeOptions::new(if is_webp { Encoding::Webp } else { Encoding::Png }, effort);
        cx.cached_by_key(&("extrude", self.file.contents(), self.grid, self.extrude, options), |work| {
            work.describe(format_args!("the extrusion of {}", self.file.path()), [&self.file]);
            let image = &self.shown(cx)?.image;
            let size = self.extruded_size(image.size());
            let (columns, mut rgba) =
                (self.sources(size.w, self.grid.tile.w), Vec::with_capacity(size.area() as usize * 4));
            for (y, _) in self.sources(size.h, self.grid.tile.h) {
                columns.iter().for_each(|&(x, _)| rgba.extend_from_slice(&image.pixel(x, y)));
            }
            let extruded = Image::from_rgba(size, rgba).ok_or_else(|| Diagnostic::error("the image has no tiles"));
            Ok(Contents::from(
                extruded.and_then(|image| image.encode(&options)).map_err(|error| error.file(self.file.path()))?,
            ))
        })
    }
}

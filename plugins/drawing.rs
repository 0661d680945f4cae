//! Draws SVGs for `import`, and again at each scale for `atlas` and `variants`. Without the Cargo feature `svg` that is an error.

use aigrette::texture::{EdgeMode, Image};
use aigrette::{Drawing, File, Result};

#[cfg(not(feature = "svg"))]
use super::refusal::no_feature;

/// The SVG that this image was drawn from.
pub fn of(image: &File) -> Option<&Drawing> {
    image.imported()?.drawing.as_ref()
}

/// The imported image at this factor of its size, as sharp as if the artist had exported it at that size.
#[cfg(feature = "svg")]
pub fn draw(Drawing { svg, linked, scale }: &Drawing, factor: f64, beyond: EdgeMode) -> Result<Image> {
    let linked = linked.iter().map(|(url, contents)| Ok((url.as_str(), contents.bytes()?)));
    aigrette::formats::artwork::svg::draw(&svg.bytes()?, &linked.collect::<Result<Vec<_>>>()?, *scale, (factor, beyond))
}

#[cfg(not(feature = "svg"))]
pub fn draw(_: &Drawing, _: f64, _: EdgeMode) -> Result<Image> {
    no_feature("drawing an SVG", "svg")
}

/// The URLs of the images that an SVG shows and does not embed.
#[cfg(feature = "svg")]
pub fn links(svg: &File) -> Result<Vec<String>> {
    aigrette::formats::artwork::svg::links(&svg.contents().bytes()?)
}

#[cfg(not(feature = "svg"))]
pub fn links(_: &File) -> Result<Vec<String>> {
    no_feature("drawing an SVG", "svg")
}

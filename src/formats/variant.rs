//! The same asset at another scale or in another encoding, and the names by which Pixi tells those apart.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Pivot;
use crate::ProjectPath;
use crate::texture::GpuFormat;

/// One of the files that stand for an asset: the asset at one scale and in one format.
// A manifest stores it with a URL in the place of the path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variant<F = ProjectPath> {
    /// The image, the sound, or the descriptor of the atlas.
    #[serde(rename = "url")]
    pub file: F,
    /// Its pixels for each unit of the game.
    #[serde(default = "one", serialize_with = "plainly")]
    pub scale: f64,
    /// The extension of the image, of the sound, or of the atlas's pages.
    #[serde(default)]
    pub format: String,
    /// The pivots for which its descriptor has no place, by their frames.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pivots: BTreeMap<String, Pivot>,
    /// Likewise the nine-slice centres, as `"x,y,w,h"`.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scale9grids: BTreeMap<String, String>,
}

fn one() -> f64 {
    1.0
}

fn plainly<S: serde::Serializer>(scale: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    super::json::number(*scale).serialize(serializer)
}

impl<F> Variant<F> {
    /// A file at this scale, whose format has this extension.
    pub fn new(file: F, scale: f64, format: &str) -> Self {
        Self { file, scale, format: format.to_lowercase(), pivots: BTreeMap::new(), scale9grids: BTreeMap::new() }
    }

    /// The same variant, with its file named in another way.
    pub(crate) fn at<G>(&self, file: G) -> Variant<G> {
        let Self { scale, format, pivots, scale9grids, .. } = self;
        Variant {
            file,
            scale: *scale,
            format: format.clone(),
            pivots: pivots.clone(),
            scale9grids: scale9grids.clone(),
        }
    }
}

/// What marks a scale in a file's name: `@0.5x`, and nothing for 1.
pub fn scale_mark(scale: f64) -> String {
    if scale == 1.0 { String::new() } else { format!("@{scale}x") }
}

/// Splits a scale off the end of a name that has no extension.
pub fn split_scale(stem: &str) -> (&str, Option<f64>) {
    let scale = |text: &str| {
        let number = text.strip_suffix('x').filter(|number| number.bytes().all(|byte| b"0123456789.".contains(&byte)));
        number?.parse().ok().filter(|&scale: &f64| scale > 0.0)
    };
    let parts = stem.ends_with('x').then(|| stem.rsplit_once('@')).flatten();
    parts.and_then(|(name, rest)| Some((name, Some(scale(rest)?)))).unwrap_or((stem, None))
}

/// A page's name without its extension: `ui@2x` for `ui@2x.png` and for `ui@2x.astc.ktx`.
pub fn page_stem(name: &str) -> &str {
    let extension = GpuFormat::of_file(name).map(GpuFormat::extension).or_else(|| Some(name.rsplit_once('.')?.1));
    extension.map_or(name, |extension| &name[..name.len() - extension.len() - 1])
}

/// Splits a file's name before all that Pixi reads from its end: `hero` and `@0.5x.webp.json`.
pub fn split_ending(name: &str) -> (&str, &str) {
    let (mut stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""));
    // Pixi and Spine's loader read the format of a descriptor's pages, or of a GPU texture, before the extension.
    const FORMATS: &str =
        "avif jpeg jpg png webp basis ktx ktx2 dds astc etc etc2 eac s3tc bc1 bc2 bc3 bc4 bc5 bc6h bc7";
    let states_format =
        ["json", "atlas", "fnt", "xml", "css", "tres", "ktx", "ktx2", "dds", "basis"].contains(&extension);
    if let Some((rest, format)) = stem.rsplit_once('.')
        && states_format
        && FORMATS.split(' ').any(|known| known == format)
    {
        stem = rest;
    }
    let start = Some(split_scale(stem).0).filter(|start| !start.is_empty()).unwrap_or(stem);
    name.split_at(start.len())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_ending_is_the_scale_and_the_extensions() {
        for name in [
            "a|.png",
            "a.b|@0.5x.webp.json",
            "a|.png.json",
            "a.res|.json",
            "a@b|.png",
            "a|",
            ".a|",
            "@2x|.png",
            "a|@2x.bc7.ktx",
            "a|.astc.json",
            "a|.webp.atlas",
            "a.png|.txt",
        ] {
            assert_eq!(Some(super::split_ending(&name.replace('|', ""))), name.split_once('|'));
        }
    }
}

//! What an image keeps of the file that `import` made it from. A PNG has no place for it.

use std::sync::Arc;

use serde::Serialize;

use super::{Contents, ProjectPath};
use crate::formats::artwork::{Picture, Tag};

/// See [`File::imported`](crate::File::imported).
#[derive(Clone, Debug)]
pub struct Imported {
    /// The origin of the artist's file.
    pub source: ProjectPath,
    /// Which of that file's images this is, with its pivot and its duration.
    pub picture: Picture,
    /// The animations of that file.
    pub tags: Arc<[Tag]>,
    /// The SVG, until a command changes the image.
    pub drawing: Option<Drawing>,
}

/// All that is needed to draw an SVG again at another scale. In a cache key it stands for that.
#[derive(Clone, Debug, Serialize)]
pub struct Drawing {
    /// The SVG itself.
    pub svg: Contents,
    /// The images that it shows and does not embed, by their URLs.
    pub linked: Vec<(String, Contents)>,
    /// The imported image's pixels for each of the SVG's own.
    pub scale: f64,
}

//! What an artist's file holds, whichever program saved it.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::formats::Pivot;
use crate::texture::{Image, Rect};

/// A file that has been read, and whose pictures are not drawn yet.
pub trait Artwork: Sync {
    /// Everything but the pixels.
    fn outline(&self) -> &Outline;

    /// Draws the picture that has this index in the outline.
    fn draw(&self, picture: usize) -> Result<Image>;
}

/// The pictures and the animations of a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// There is at least one.
    pub pictures: Vec<Picture>,
    /// The animations.
    pub tags: Vec<Tag>,
    /// The cause and the remedy of each warning.
    pub warnings: Vec<(String, String)>,
}

impl Outline {
    /// The outline of a file that is one still picture.
    pub fn single() -> Self {
        Self { pictures: vec![Picture::default()], ..Self::default() }
    }
}

/// One image of a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Picture {
    /// The name of its layer or its slice, if the file is split by those.
    pub part: Option<String>,
    /// The number of its frame, from 0, if the format has frames.
    pub number: Option<usize>,
    /// How long an animation shows it, in milliseconds.
    pub duration: Option<u32>,
    /// The point around which it turns.
    pub pivot: Option<Pivot>,
    /// The centre that stretches.
    pub nine_slice: Option<Rect>,
}

/// An animation that the artist has defined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tag {
    /// `None` for all frames of a file that has no tags.
    pub name: Option<String>,
    /// The numbers of the frames in the order in which they play, such as 0, 1, 2, 1 for ping-pong.
    pub frames: Vec<usize>,
    /// How often it plays again, or -1 for ever.
    pub repeat: i32,
}

//! The input of a layout.

use serde::Serialize;

use crate::texture::{Outline, Shape};

/// A sprite to place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Item {
    /// Which part of its source it is.
    pub shape: Shape,
    /// Items of one size and one number are duplicates.
    pub picture: usize,
    /// A number for its folder. Sprites of one folder and one source size tend to be alike, and are placed side by side.
    pub folder: usize,
    /// A number that it shares with the other frames of its animation.
    pub animation: Option<usize>,
    /// Whether it may be stored rotated.
    pub may_rotate: bool,
    /// Others may lie in its box outside this. Duplicates have the same, or none.
    pub outline: Option<Outline>,
}

impl Item {
    /// A shape, and a number that it shares only with sprites of the same pixels.
    pub fn new(shape: Shape, picture: usize) -> Self {
        Self { shape, picture, folder: 0, animation: None, may_rotate: false, outline: None }
    }
}

//! Photoshop's `.psd` and `.psb`. The flattened picture is the one that Photoshop stored, so every feature shows in it. Single
//! layers are drawn here, and so are limited to what `features` accepts.

mod blocks;
mod channels;
mod document;
mod draw;
mod features;
mod layers;

use std::ops::Range;

use self::document::Document;
use self::layers::Layer;
use super::limits;
use super::model::{Artwork, Outline, Picture};
use crate::texture::Image;
use crate::{Diagnostic, Result};

/// A file as one picture.
pub struct Flattened<'a> {
    document: Document<'a>,
    outline: Outline,
}

impl<'a> Flattened<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self { document: Document::read(bytes)?, outline: Outline::single() })
    }
}

impl Artwork for Flattened<'_> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn draw(&self, _: usize) -> Result<Image> {
        let document = &self.document;
        if document.has_flattened_picture() || document.layer_info.is_empty() {
            return Ok(document.image_of(document.flattened()?));
        }
        let layers = layers::read(document.layer_info, document.storage)?;
        let remedy = "save the file with \"Maximize Compatibility\", so that Photoshop stores the flattened picture";
        limits::check_layer_pixels(features::check(&layers, document.size, remedy)?)?;
        Ok(document.image_of(document.draw(&layers)?))
    }
}

/// A file as a picture for each visible top-level layer or group, together with the layers that are clipped to it.
pub struct TopLayers<'a> {
    document: Document<'a>,
    outline: Outline,
    layers: Vec<Layer<'a>>,
    /// The layers of each picture.
    sets: Vec<Range<usize>>,
    crop: bool,
}

impl<'a> TopLayers<'a> {
    pub fn read(bytes: &'a [u8], crop: bool) -> Result<Self> {
        let document = Document::read(bytes)?;
        let layers = layers::read(document.layer_info, document.storage)?;
        let remedy = "convert the layer or its group to a smart object, merge it, or hide it";
        limits::check_layer_pixels(features::check(&layers, document.size, remedy)?)?;
        let (mut outline, mut sets, mut start) = (Outline::default(), Vec::new(), 0);
        for set in layers.chunk_by(|_, above| above.is_clipped) {
            if set[0].is_visible {
                outline.pictures.push(Picture { part: Some(set[0].name.clone()), ..Picture::default() });
                sets.push(start..start + set.len());
            }
            start += set.len();
        }
        if sets.is_empty() {
            return Err(Diagnostic::error("the file has no visible layer to make an image of")
                .help("show a layer, or import this file without `layers`"));
        }
        limits::check_pictures(sets.len(), document.size.area())?;
        Ok(Self { document, outline, layers, sets, crop })
    }
}

impl Artwork for TopLayers<'_> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn draw(&self, picture: usize) -> Result<Image> {
        let plane = self.document.draw(&self.layers[self.sets[picture].clone()])?;
        Ok(self.document.image_of(if self.crop { plane.cropped() } else { plane }))
    }
}

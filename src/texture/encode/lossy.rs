//! Lossy files, each with the sprite that lost most in it.

use super::file;
use super::loss::{SpriteArea, WorstSprite};
use super::options::EncodeOptions;
#[cfg(feature = "avif")]
use super::{avif, codecs, options::Encoding, search};
use crate::Result;
use crate::texture::{Image, Rect};

/// A lossy file.
pub struct LossyFile {
    /// The file.
    pub bytes: Vec<u8>,
    /// The sprite that lost most, and its pixels before the encoding. `None` if nothing is visible.
    pub worst: Option<(WorstSprite, Image)>,
}

impl Image {
    /// Encodes an image that has these sprites. `None` if the encoding cannot keep the options' `min_psnr` for all of them.
    #[doc(hidden)]
    pub fn encode_lossy(&self, sprites: &[Rect], options: &EncodeOptions) -> Result<Option<LossyFile>> {
        let (whole, mut image) = (Rect::at(0, 0, self.size()), self.clone());
        let areas = sprites.iter().filter_map(|rect| Some(SpriteArea { rect: rect.overlap(whole)?, mask: None }));
        image.treat_alpha(options);
        encode(&image, &areas.collect::<Vec<_>>(), options)
    }
}

/// The image is as `bleed` and `premultiply` want it already.
pub(in crate::texture) fn encode(
    image: &Image,
    areas: &[SpriteArea],
    options: &EncodeOptions,
) -> Result<Option<LossyFile>> {
    options.check_for(image.size())?;
    let judged = |(bytes, shown): (Vec<u8>, Image)| (bytes, WorstSprite::of(image, &shown, areas));
    let with_picture = |bytes: Vec<u8>| Image::decode(&bytes).map(|shown| judged((bytes, shown)));
    let found = match (options.encoding, options.min_psnr) {
        #[cfg(feature = "avif")]
        (Encoding::Avif, min_psnr) => {
            let fixed = avif::quantizer(options.quality.unwrap_or(codecs::QUALITY));
            let usual = min_psnr.map_or(fixed, search::first_level);
            let encoder = avif::AvifEncoder::new(&image.smoothed_where_faint(), options.effort, usual);
            let trial = |level| encoder.encode(level).map(judged);
            min_psnr.map_or_else(|| trial(fixed).map(Some), |least| search::search(least, trial))?
        }
        #[cfg(feature = "avif")]
        (_, Some(min_psnr)) => {
            let smoothed = image.smoothed_where_faint();
            let at = |level: u8| EncodeOptions { quality: Some(100 - level / 4), min_psnr: None, ..*options };
            search::search(min_psnr, |level| with_picture(file::encode(&smoothed, &at(level))?))?
        }
        _ => Some(with_picture(file::encode(image, options)?)?),
    };
    let with_source = |worst: WorstSprite| (worst, image.cropped(worst.rect));
    Ok(found.map(|(bytes, worst)| LossyFile { bytes, worst: worst.map(with_source) }))
}

//! The scales and encodings in which `atlas` and `variants` write a picture. The first of each is the one that a loader
//! gets when it does not choose.

use aigrette::texture::{EncodeOptions, Encoding};
use aigrette::{Diagnostic, Result};

pub const RANGE: std::ops::RangeInclusive<f64> = 0.05..=16.0;

/// The scales, from the one nearest to 1 on. Without any it is that of the sources.
pub fn scales(listed: &[f64], source: f64) -> Result<Vec<f64>> {
    let mut scales = if listed.is_empty() { vec![source] } else { listed.to_vec() };
    if let Some(odd) = scales.iter().chain([&source]).find(|scale| !RANGE.contains(*scale)) {
        return Err(Diagnostic::error(format!("{odd} is no scale")).help("choose from 0.05 to 16, such as 0.5 or 2"));
    }
    let distance = |scale: f64| scale.max(1.0 / scale);
    scales.sort_by(|a, b| distance(*a).total_cmp(&distance(*b)).then(b.total_cmp(a)));
    scales.dedup();
    Ok(scales)
}

/// The options of the `fallback`, if there is one, and then the others. Each has what applies to its encoding.
pub fn encodings(options: EncodeOptions, fallback: Option<Encoding>) -> Result<Vec<EncodeOptions>> {
    let Some(fallback) = fallback else { return options.check().map(|()| vec![options]) };
    if options.encoding.extension() != "webp" || fallback.extension() == "webp" {
        return Err(Diagnostic::error("a `fallback` is for browsers that lack WebP")
            .help("choose the `encoding` `webp` or `webp-lossy`, and the `fallback` `png`, `png8` or `jpeg`"));
    }
    let (mut first, mut second) = (options, options);
    first.encoding = fallback;
    second.dither &= fallback != Encoding::Png8;
    match fallback {
        Encoding::Jpeg if options.encoding.is_lossless() => second.quality = None,
        Encoding::Jpeg => {}
        _ => first.quality = None,
    }
    first.check().and(second.check()).map(|()| vec![first, second])
}

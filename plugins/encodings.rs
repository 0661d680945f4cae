//! The encodings in which `atlas` and `optimize` write a picture.
//!
//! A tier is what one kind of browser gets: PNG for all, WebP for nearly all, and AVIF for recent ones. Each GPU format is
//! a tier too. Each tier has candidates, and the smallest file among them wins.

use aigrette::texture::{Effort, EncodeOptions, Encoding, GpuFormat};
use aigrette::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::refusal::refuse;

pub const MIN_PSNR: f64 = 33.0;

/// What a browser gets that lacks WebP, AVIF or a GPU format.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fallback {
    /// Lossless PNG.
    Png,
    /// PNG of up to 256 colours.
    Png8,
    /// JPEG, for opaque pictures.
    Jpeg,
    /// Lossless WebP, for GPU textures.
    Webp,
    /// Nothing.
    None,
}

pub struct Tier {
    /// The extension of the newest format among its candidates.
    pub extension: &'static str,
    pub candidates: Vec<EncodeOptions>,
    /// The encoding of a picture that must keep its pixels, if no candidate is lossless.
    exact: Encoding,
}

/// The options, or quick PNG in the place of an encoding for which the edit loop must not wait.
pub fn for_this_run(mut options: EncodeOptions, cx: &Context) -> EncodeOptions {
    if options.encoding.is_slow() && cx.is_edit_loop() {
        options = in_encoding(options, Encoding::Png);
        options.effort = Effort::Fast;
    }
    options
}

/// The options that apply to another encoding.
pub fn in_encoding(mut options: EncodeOptions, encoding: Encoding) -> EncodeOptions {
    let has_quality = matches!(encoding, Encoding::Jpeg | Encoding::WebpLossy | Encoding::Avif);
    options.quality = options.quality.filter(|_| has_quality);
    options.min_psnr = options.min_psnr.filter(|_| has_quality && encoding != Encoding::Jpeg);
    (options.encoding, options.dither) = (encoding, options.dither && encoding == Encoding::Png8);
    options
}

/// The tiers, from the one that every browser shows to the one that is smallest.
pub fn tiers(mut options: EncodeOptions, fallback: Fallback) -> Result<Vec<Tier>> {
    use Encoding::{Auto, Avif, Jpeg, Png, Png8, Webp, WebpLossy};
    let first = match fallback {
        Fallback::Png => Some(Png),
        Fallback::Png8 => Some(Png8),
        Fallback::Jpeg => Some(Jpeg),
        Fallback::Webp => Some(Webp),
        Fallback::None => None,
    };
    let asked = options.encoding;
    if asked.is_gpu() {
        return gpu_tiers(options, first);
    }
    if first == Some(Webp) {
        return refuse(
            "the `fallback` `webp` is for GPU textures",
            "choose `png`, or the `encoding` `astc`, `bc7` or `gpu`",
        );
    }
    if first.is_some() && !matches!(asked, Webp | WebpLossy | Avif | Auto) {
        let remedy = "drop it, or choose the `encoding` `auto`, `avif`, `webp` or `webp-lossy`";
        return refuse("a `fallback` is for browsers that lack WebP or AVIF", remedy);
    }
    if options.min_psnr.is_some() && asked != Auto {
        return refuse(
            "`min-psnr` is for the `encoding` `auto` and for GPU textures",
            "drop it, or choose such an `encoding`",
        );
    }
    // An option may be meant for the fallback alone.
    let mut own = options;
    own.dither &= first != Some(Png8);
    own.quality = own.quality.filter(|_| first != Some(Jpeg) || matches!(asked, WebpLossy | Avif));
    own.check()?;
    options.min_psnr = (asked == Auto).then(|| options.min_psnr.unwrap_or(MIN_PSNR));

    let tier = |encodings: &[Encoding]| {
        // Another fallback has the name that a lossless PNG would get. A lossy colour could be brighter than its alpha.
        let is_possible = |&&one: &&Encoding| match one {
            Png => first.is_none_or(|first| first == Png),
            other => other.is_lossless() || asked != Auto || !options.premultiply,
        };
        let at_own_quality = |&one: &Encoding| {
            let mut candidate = in_encoding(options, one);
            candidate.quality = candidate.quality.filter(|_| candidate.min_psnr.is_none());
            candidate
        };
        let candidates = encodings.iter().filter(is_possible).map(at_own_quality).collect();
        let extension = encodings[encodings.len() - 1].extension();
        // A browser that shows AVIF shows WebP too.
        Tier { extension, candidates, exact: if ["webp", "avif"].contains(&extension) { Webp } else { Png } }
    };
    let mut tiers = Vec::from_iter(first.map(|first| tier(&[first])));
    tiers.iter().flat_map(|tier| &tier.candidates).try_for_each(EncodeOptions::check)?;
    match asked {
        Auto => {
            tiers.extend(first.map(|_| tier(&[Png, Webp, WebpLossy])));
            tiers.push(tier(&[Png, Webp, WebpLossy, Avif]));
        }
        Webp => tiers.push(tier(&[Png, Webp])),
        other => tiers.push(tier(&[other])),
    }
    Ok(tiers)
}

/// The fallback, and then a tier for each GPU format. All tiers share the pages that cannot be GPU textures.
fn gpu_tiers(options: EncodeOptions, fallback: Option<Encoding>) -> Result<Vec<Tier>> {
    options.check()?;
    let exact = fallback.unwrap_or(Encoding::Png);
    if !exact.is_lossless() {
        return refuse("the `fallback` of a GPU texture is lossless", "choose `png`, `webp` or `none`");
    }
    let tier = |extension, candidate| Tier { extension, candidates: vec![candidate], exact };
    let of_format = |&format: &GpuFormat| {
        let mut candidate = options;
        candidate.encoding = format.into();
        tier(format.name(), candidate)
    };
    let first = fallback.map(|encoding| tier(encoding.extension(), in_encoding(options, encoding)));
    Ok(first.into_iter().chain(options.encoding.gpu_formats().iter().map(of_format)).collect())
}

impl Tier {
    /// The candidates for a picture that must keep its pixels.
    pub fn lossless(&self) -> Vec<EncodeOptions> {
        let own: Vec<_> = self.candidates.iter().copied().filter(|one| one.encoding.is_lossless()).collect();
        if own.is_empty() { vec![in_encoding(self.candidates[0], self.exact)] } else { own }
    }
}

//! Draws an SVG with resvg. The renderer gets no file system and no fonts: the caller hands over each linked image, and text
//! is an error. So the picture is the same on every machine.

mod features;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, ImageHrefResolver, ImageKind, roxmltree};

use super::limits::{cannot_draw, cut_short};
use crate::files::text;
use crate::texture::{EdgeMode, Effort, Header, Image, checked_size};
use crate::{Diagnostic, Result};

/// The parser and the renderer both go one call deeper for each level of elements.
const DEEPEST_ELEMENT: u32 = 100;
const MOST_NODES: u32 = 1_000_000;
/// An SVG can embed an SVG as an image, which can embed another.
const DEEPEST_SVG: usize = 2;

/// The bytes of each linked image, by its URL as the SVG has it.
pub type LinkedImages<'a> = [(&'a str, Cow<'a, [u8]>)];

/// The URLs of the images that an SVG shows and does not embed.
pub fn links(bytes: &[u8]) -> Result<Vec<String>> {
    let text = text::lossy(bytes);
    let document = parse_xml(&text)?;
    let images =
        features::shown_elements(&document).filter(|node| ["image", "feImage"].contains(&node.tag_name().name()));
    let is_link =
        |url: &&str| !url.is_empty() && !["#", "data:"].iter().any(|start| url.trim_start().starts_with(start));
    let mut urls: Vec<String> = images.filter_map(features::href).filter(is_link).map(str::to_owned).collect();
    urls.sort();
    urls.dedup();
    Ok(urls)
}

/// Draws an SVG at `scale` times its own size, rounded to whole pixels. A `factor` other than 1 then gives the size and the
/// placement that [`Image::resized`] would give that image.
pub fn draw(bytes: &[u8], linked: &LinkedImages, scale: f64, (factor, beyond): (f64, EdgeMode)) -> Result<Image> {
    let tree = parse(bytes, linked, 0)?;
    let own = [tree.size().width(), tree.size().height()].map(f64::from);
    let [w, h] = own.map(|side| (side * scale).round().max(1.0) as u32);
    let size = checked_size(w, h)?.scaled(factor, beyond)?;
    let covered = |side: u32, new: u32| if beyond == EdgeMode::Nothing { f64::from(side) * factor } else { new.into() };
    let transform = Transform::from_scale((covered(w, size.w) / own[0]) as f32, (covered(h, size.h) / own[1]) as f32);
    let no_size = || invalid("it has no size");
    let mut pixmap = Pixmap::new(size.w, size.h).ok_or_else(no_size)?;
    resvg::render(&tree, transform, &mut pixmap.as_mut());
    Image::from_rgba(size, pixmap.take_demultiplied()).ok_or_else(no_size)
}

fn invalid(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the SVG cannot be read: {cause}")).help("save it again, or restore it")
}

fn too_complex() -> Diagnostic {
    Diagnostic::error(format!("the SVG has over {MOST_NODES} elements, or over {DEEPEST_ELEMENT} levels of them"))
        .help("simplify the drawing, or export a PNG")
}

fn parse_xml(text: &str) -> Result<roxmltree::Document<'_>> {
    use roxmltree::Error::{NoRootNode, NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
    if depth(text) > DEEPEST_ELEMENT {
        return Err(too_complex());
    }
    // Illustrator writes a DTD.
    let options = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: MOST_NODES, ..Default::default() };
    roxmltree::Document::parse_with_options(text, options).map_err(|error| match error {
        NoRootNode | UnclosedRootNode | UnexpectedEndOfStream => cut_short(),
        NodesLimitReached => too_complex(),
        other => invalid(other),
    })
}

/// How deep the elements are nested, by a quick count of their tags.
fn depth(text: &str) -> u32 {
    let levels = text.split('<').skip(1).scan(0u32, |level, tag| {
        if tag.starts_with('/') {
            *level = level.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.contains("/>") {
            *level += 1;
        }
        Some(*level)
    });
    levels.max().unwrap_or_default()
}

/// `nesting` counts the SVGs that have this one as an image.
fn parse(bytes: &[u8], linked: &LinkedImages, nesting: usize) -> Result<usvg::Tree> {
    let text = text::lossy(bytes);
    let document = parse_xml(&text)?;
    features::check(&document)?;
    // The renderer would skip an image that it cannot load, so the first such error is kept here.
    let fault = OnceLock::new();
    let load = |name: &str, bytes: Option<&[u8]>| {
        let missing = || cannot_draw("it", "embed the image in the SVG that shows it");
        let image = bytes.ok_or_else(missing).and_then(|bytes| image(bytes, nesting + 1));
        image.map_err(|error| fault.set((name.to_owned(), error))).ok()
    };
    let find = |url: &str| linked.iter().find(|(own, _)| *own == url).map(|(_, bytes)| &**bytes);
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, bytes, _, _| load("an embedded image", Some(&bytes))),
        resolve_string: Box::new(|url, _, _| match url.is_empty() || url.starts_with('#') {
            true => None,
            false => load(&format!("the image `{}`", url.chars().take(80).collect::<String>()), find(url)),
        }),
    };
    // Browsers have a font size of 16, which lengths in `em` depend on.
    let options = usvg::Options { font_size: 16.0, max_depth: DEEPEST_ELEMENT, ..Default::default() };
    #[allow(clippy::needless_update, reason = "a program that turns on resvg's feature `text` has another field here")]
    let tree = usvg::Tree::from_xmltree(&document, &options, &usvg::Resolvers { image_href, ..Default::default() });
    match (fault.into_inner(), tree) {
        (Some((name, error)), _) => {
            Err(Diagnostic::error(format!("{name}: {}", error.cause())).help(error.remedy().unwrap_or_default()))
        }
        (
            None,
            Err(usvg::Error::ElementsLimitReached | usvg::Error::ParsingFailed(roxmltree::Error::NodesLimitReached)),
        ) => Err(too_complex()),
        (None, tree) => tree.map_err(invalid),
    }
}

/// A bitmap is decoded here, so that it has our limits, our errors and the colours that a browser shows.
fn image(bytes: &[u8], nesting: usize) -> Result<ImageKind> {
    if Header::read(bytes)?.is_some() {
        let stored = Image::decode(bytes)?;
        Ok(ImageKind::PNG(Arc::new(stored.to_srgb(bytes).unwrap_or(stored).encode_png(Effort::Fast)?)))
    } else if nesting <= DEEPEST_SVG && text::may_start(bytes) {
        parse(bytes, &[], nesting).map(ImageKind::SVG)
    } else {
        Err(cannot_draw("an image in this format, or nested this deep", "use a PNG, JPEG, GIF, WebP or BMP"))
    }
}

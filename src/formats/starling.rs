//! The XML atlas of Starling and Sparrow, which Phaser loads as `atlasXML`.

use super::Pivot;
use super::atlas::regions::{PageHint, Regions, broken, quad};
use super::markup::{self, Node, Tag};
use crate::Result;
use crate::texture::FrameGeometry;

pub(super) fn regions(text: &str) -> Regions {
    let mut all = Regions::default();
    markup::walk(text.as_bytes(), false, |node| match node {
        Node::Tag(tag) if tag.name == "textureatlas" => {
            all.page(PageHint { file: tag.value("imagepath").map(str::to_owned), ..PageHint::default() });
        }
        Node::Tag(tag) if tag.name == "subtexture" => {
            let geometry = geometry(tag);
            let pivot = number(tag, "pivotx").zip(number(tag, "pivoty")).zip(geometry.as_ref().ok());
            let pivot = pivot.map(|((x, y), FrameGeometry { size: [w, h], .. })| Pivot { x: x / w, y: y / h });
            all.push(tag.value("name").unwrap_or_default(), 0, geometry).pivot = pivot;
        }
        _ => {}
    });
    all
}

fn number(tag: &Tag, name: &str) -> Option<f64> {
    tag.value(name)?.parse().ok().filter(|number: &f64| number.abs() < 1e9)
}

fn geometry(tag: &Tag) -> Result<FrameGeometry> {
    let [Some(x), Some(y), Some(w), Some(h)] = ["x", "y", "width", "height"].map(|name| number(tag, name)) else {
        return Err(broken("it needs the numbers `x`, `y`, `width` and `height`"));
    };
    // The size is that on the page, and the frame's offsets are negative.
    let is_rotated = tag.value("rotated") == Some("true");
    let size = if is_rotated { [h, w] } else { [w, h] };
    let at = ["framex", "framey"].map(|name| -number(tag, name).unwrap_or(0.0));
    let whole = number(tag, "framewidth").zip(number(tag, "frameheight")).filter(|&(w, h)| w > 0.0 && h > 0.0);
    Ok(FrameGeometry {
        size: whole.map_or(size, Into::into),
        triangles: quad(at, size, [x, y], is_rotated.into()).into(),
    })
}

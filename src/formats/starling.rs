//! The XML atlas of Starling and Sparrow, which Phaser loads as `atlasXML`.

use std::fmt::Write;

use super::Pivot;
use super::atlas::fields::{rounded, size};
use super::atlas::names::{check_printable, unfit};
use super::atlas::regions::{PageHint, Regions, broken, quad};
use super::atlas::signature::SIGNATURE;
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader, PHASERS_NAMES};
use super::markup::{self, Node, Tag};
use crate::Result;
use crate::texture::{FrameGeometry, Rect, Shape};

const FORMAT: &str = "a Starling atlas";

/// The format `starling`.
pub(super) struct Starling;

impl AtlasFormat for Starling {
    fn extension(&self) -> &str {
        "xml"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        let page = &atlas.pages[0];
        check_printable(FORMAT, &page.file)?;
        let mut text = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {SIGNATURE} -->\n");
        let (file, size) = (markup::escape(&page.file), page.size);
        writeln!(text, r#"<TextureAtlas imagePath="{file}" width="{}" height="{}">"#, size.w, size.h)?;
        for frame in &page.frames {
            self.check_name(&frame.name)?;
            let (Rect { x, y, w, h }, Shape { source, kept }) = (frame.rect(), frame.shape);
            let name = markup::escape(&frame.name);
            write!(text, r#"  <SubTexture name="{name}" x="{x}" y="{y}" width="{w}" height="{h}""#)?;
            if frame.shape.is_trimmed() {
                let [left, top] = [kept.x, kept.y].map(|trimmed| -i64::from(trimmed));
                write!(
                    text,
                    r#" frameX="{left}" frameY="{top}" frameWidth="{}" frameHeight="{}""#,
                    source.w, source.h
                )?;
            }
            if let Some(Pivot { x, y }) = frame.pivot {
                let (x, y) = (rounded(x * f64::from(source.w)), rounded(y * f64::from(source.h)));
                write!(text, r#" pivotX="{x}" pivotY="{y}""#)?;
            }
            text += if frame.rotated { " rotated=\"true\"/>\n" } else { "/>\n" };
        }
        Ok(text + "</TextureAtlas>\n")
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { rotation: true, pivots: true, ..Default::default() }
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        if PHASERS_NAMES.contains(&frame) {
            return Err(unfit(FORMAT, frame, "Phaser uses that name itself"));
        }
        check_printable(FORMAT, frame)
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "The XML of Starling and Sparrow, which Phaser loads as `atlasXML`: a descriptor for each page.",
            engine: "Starling",
            resource_type: "atlasXML",
            has_animation_file: true,
            ..Loader::PLAIN
        }
    }
}

pub(super) fn regions(text: &str) -> Regions {
    let mut all = Regions::default();
    markup::walk(text.as_bytes(), false, |node| match node {
        Node::Tag(tag) if tag.name == "textureatlas" => {
            let size = number(tag, "width").zip(number(tag, "height")).and_then(|(w, h)| size([w, h]));
            all.page(PageHint { file: tag.value("imagepath").map(str::to_owned), size, ..PageHint::default() });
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

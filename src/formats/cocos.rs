//! The property lists of cocos2d, in the formats 0 to 3. Aigrette writes format 3.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use plist::{Dictionary, Value};

use super::atlas::fields::{rounded, size, spelt};
use super::atlas::names::{check_printable, unfit};
use super::atlas::regions::{PageHint, Regions, broken, corners, quad, triangles};
use super::atlas::signature::SIGNATURE;
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::{Frame, Pivot};
use crate::Result;
use crate::texture::{FrameGeometry, Rect, Shape};

const FORMAT: &str = "a cocos2d atlas";

/// The format `cocos`.
pub(super) struct Cocos;

impl AtlasFormat for Cocos {
    fn extension(&self) -> &str {
        "plist"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        let page = &atlas.pages[0];
        check_printable(FORMAT, &page.file)?;
        let entry = |frame: &Frame| self.check_name(&frame.name).map(|()| (frame.name.clone(), fields(frame)));
        let frames: Dictionary = page.frames.iter().map(entry).collect::<Result<_>>()?;
        let metadata = Dictionary::from_iter([
            ("comment", Value::from(SIGNATURE)),
            ("format", 3.into()),
            ("pixelFormat", "RGBA8888".into()),
            ("premultiplyAlpha", page.is_premultiplied.into()),
            ("size", pair(page.size.w, page.size.h).into()),
            ("textureFileName", page.file.as_str().into()),
        ]);
        let mut bytes = Vec::new();
        Value::from(Dictionary::from_iter([("metadata", metadata), ("frames", frames)])).to_writer_xml(&mut bytes)?;
        Ok(String::from_utf8(bytes)? + "\n")
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { rotation: true, outlines: true, pivots: true, ..Default::default() }
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        match frame {
            "__proto__" => Err(unfit(FORMAT, frame, "JavaScript uses that name itself")),
            _ if frame.ends_with(".9.png") => {
                Err(unfit(FORMAT, frame, "cocos2d-x would look for nine-patch marks in it"))
            }
            _ => check_printable(FORMAT, frame),
        }
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "The property lists of cocos2d: a descriptor for each page.",
            engine: "cocos2d",
            ..Loader::PLAIN
        }
    }
}

fn pair(x: impl Into<f64>, y: impl Into<f64>) -> String {
    format!("{{{},{}}}", rounded(x.into()), rounded(y.into()))
}

/// The offset leads from the centre of the source to the centre of the trimmed box. In it and in the anchor, y points up.
fn fields(frame: &Frame) -> Dictionary {
    let (Rect { x, y, .. }, Shape { source, kept }) = (frame.rect(), frame.shape);
    let [left, top, right, bottom] = kept.margins_in(source).map(f64::from);
    let size = pair(kept.w, kept.h);
    let mut fields = Dictionary::from_iter([
        ("aliases", Value::Array(Vec::new())),
        ("spriteOffset", pair((left - right) / 2.0, (bottom - top) / 2.0).into()),
        ("spriteSize", size.as_str().into()),
        ("spriteSourceSize", pair(source.w, source.h).into()),
        ("textureRect", format!("{{{},{size}}}", pair(x, y)).into()),
        ("textureRotated", frame.rotated.into()),
    ]);
    if let Some(Pivot { x, y }) = frame.pivot {
        fields.insert("anchor".to_owned(), pair(x, 1.0 - y).into());
    }
    if let Some(mesh) = &frame.mesh {
        let lists = [mesh.triangles.as_flattened(), mesh.vertices.as_flattened(), mesh.uvs.as_flattened()];
        for (key, numbers) in ["triangles", "vertices", "verticesUV"].into_iter().zip(lists) {
            fields.insert(key.to_owned(), Vec::from_iter(numbers.iter().map(u32::to_string)).join(" ").into());
        }
    }
    fields
}

/// Values in a binary plist can share their children, so a few bytes can stand for any number of values. Each use of a
/// value reads it again, so a limit on the reads bounds time and memory.
struct Limited<'a> {
    bytes: Cursor<&'a [u8]>,
    budget: usize,
}

impl Read for Limited<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Even a value of one byte takes memory.
        const COST_OF_A_READ: usize = 16;
        let count = self.bytes.read(buffer)?;
        self.budget = self.budget.saturating_sub(count + COST_OF_A_READ);
        if self.budget == 0 { Err(io::ErrorKind::OutOfMemory.into()) } else { Ok(count) }
    }
}

impl Seek for Limited<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(position)
    }
}

pub(super) fn regions(bytes: &[u8]) -> Result<Option<Regions>> {
    let mut reader = Limited { bytes: Cursor::new(bytes), budget: (bytes.len() * 256).clamp(1 << 20, 256 << 20) };
    let top = Value::from_reader(&mut reader).map_err(|error| match reader.budget {
        0 => broken("its values repeat each other, and would take over 256 times its size, or over 256 MiB"),
        _ => broken(error),
    })?;
    let found = top.as_dictionary().and_then(of_dictionary);
    // Dropping it would recurse as deep as it nests.
    let mut rest = vec![top];
    while let Some(value) = rest.pop() {
        match value {
            Value::Array(items) => rest.extend(items),
            Value::Dictionary(fields) => rest.extend(fields.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
    Ok(found)
}

fn of_dictionary(top: &Dictionary) -> Option<Regions> {
    let (frames, none) = (top.get("frames")?.as_dictionary()?, Dictionary::new());
    let meta = top.get("metadata").and_then(Value::as_dictionary).unwrap_or(&none);
    let mut all = Regions::default();
    let page = all.page(PageHint {
        file: ["realTextureFileName", "textureFileName"]
            .iter()
            .find_map(|key| Some(meta.get(key)?.as_string()?.to_owned())),
        size: fixed(meta, "size").ok().and_then(size),
        is_premultiplied: is_set(meta, "premultiplyAlpha"),
        ..PageHint::default()
    });
    for (name, frame) in frames {
        let frame = frame.as_dictionary().unwrap_or(&none);
        let aliases = frame.get("aliases").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_string);
        // Some tools list each alias as a frame too.
        for name in [name.as_str()].into_iter().chain(aliases.filter(|alias| !frames.contains_key(alias))) {
            all.push(name, page, geometry(frame)).pivot =
                fixed(frame, "anchor").ok().map(|[x, y]| Pivot { x, y: 1.0 - y });
        }
    }
    Some(all)
}

fn geometry(frame: &Dictionary) -> Result<FrameGeometry> {
    let ([x, y, w, h], offset, source, is_rotated) = if frame.contains_key("textureRect") {
        let rotated = is_set(frame, "textureRotated");
        // Some tools give the rectangle as it lies on the page, and others upright.
        let [x, y, w, h] = fixed(frame, "textureRect")?;
        let [w, h] = fixed(frame, "spriteSize").unwrap_or([w, h]);
        ([x, y, w, h], fixed(frame, "spriteOffset")?, fixed(frame, "spriteSourceSize")?, rotated)
    } else if frame.contains_key("frame") {
        (fixed(frame, "frame")?, fixed(frame, "offset")?, fixed(frame, "sourceSize")?, is_set(frame, "rotated"))
    } else {
        let one = |key| fixed(frame, key).map(|[number]| number);
        let source = ["originalWidth", "originalHeight"].map(|key| one(key).map_or(0.0, f64::abs));
        let offset = ["offsetX", "offsetY"].map(|key| one(key).unwrap_or(0.0));
        ([one("x")?, one("y")?, one("width")?, one("height")?], offset, source, false)
    };
    if frame.contains_key("triangles") {
        let corners = corners(&numbers(frame, "vertices")?, &numbers(frame, "verticesUV")?)?;
        return Ok(FrameGeometry { size: source, triangles: triangles(&corners, &numbers(frame, "triangles")?)? });
    }
    let source = if source.contains(&0.0) { [w, h] } else { source };
    let centred = [(source[0] - w) / 2.0 + offset[0], (source[1] - h) / 2.0 - offset[1]];
    // Where a tool has rounded the offset, this field still has the pixel.
    let stated = ["sourceColorRect", "spriteColorRect"].iter().find_map(|key| fixed::<4>(frame, key).ok());
    let at = [0, 1].map(|axis| {
        stated.map(|rect| rect[axis]).filter(|at| (at - centred[axis]).abs() <= 1.0).unwrap_or(centred[axis]).floor()
    });
    Ok(FrameGeometry { size: source, triangles: quad(at, [w, h], [x, y], is_rotated.into()).into() })
}

fn is_set(holder: &Dictionary, key: &str) -> bool {
    holder.get(key).and_then(Value::as_boolean) == Some(true)
}

fn numbers(holder: &Dictionary, key: &str) -> Result<Vec<f64>> {
    let found = holder.get(key).and_then(|value| match value {
        Value::String(text) => spelt(text),
        Value::Real(number) => spelt(&number.to_string()),
        Value::Integer(number) => spelt(&number.to_string()),
        _ => None,
    });
    found.ok_or_else(|| broken(format!("`{key}` is missing, or has something that is no number")))
}

fn fixed<const N: usize>(holder: &Dictionary, key: &str) -> Result<[f64; N]> {
    numbers(holder, key)?.try_into().map_err(|_| broken(format!("`{key}` does not have {N} numbers")))
}

//! CSS sprites: a class for each frame, such as `ui-ok` for the frame `ok` of the atlas `ui`. An element of that class has the
//! size of the untrimmed image, because padding takes the place of what was trimmed.

use std::fmt::Write;

use foldhash::HashMap;

use super::atlas::fields::{rounded, size, spelt};
use super::atlas::names::check_printable;
use super::atlas::regions::{PageHint, Regions, broken, quad};
use super::atlas::signature::SIGNATURE;
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::{Frame, Pivot, url};
use crate::texture::{FrameGeometry, Shape};
use crate::{Diagnostic, Result};

const FORMAT: &str = "a CSS atlas";

/// The format `css`.
pub(super) struct CssSprites;

impl AtlasFormat for CssSprites {
    fn extension(&self) -> &str {
        "css"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        let (mut text, mut owners) = (format!("/* {SIGNATURE} */\n"), HashMap::default());
        for page in &atlas.pages {
            let mut selectors = Vec::new();
            for frame in &page.frames {
                self.check_name(&frame.name).and_then(|()| frame.check_rectangle(FORMAT))?;
                // A space would end the class's name in HTML.
                let class = format!("{}-{}", atlas.name, frame.name).replace(' ', "-");
                selectors.push(selector(&class));
                if let Some(other) = owners.insert(class.clone(), &frame.name) {
                    let cause = format!("{other:?} and {:?} would both be the class `{class}`", frame.name);
                    return Err(Diagnostic::error(cause).help("rename one of the images"));
                }
            }
            let [w, h] = [page.size.w, page.size.h].map(|side| length(side.into(), page.scale));
            writeln!(text, "\n/* Scale: {} */\n{} {{", page.scale, selectors.join(",\n"))?;
            text += "  display: inline-block;\n  box-sizing: content-box;\n";
            let file = escape(&url::encode(&page.file));
            writeln!(text, "  background: url(\"{file}\") no-repeat content-box;\n  background-size: {w} {h};")?;
            text += if page.is_pixel_art { "  image-rendering: pixelated;\n}\n" } else { "}\n" };
            for (frame, selector) in page.frames.iter().zip(selectors) {
                writeln!(text, "{selector} {{ {} }}", declarations(frame, page.scale)?)?;
            }
        }
        Ok(text)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { several_pages: true, pivots: true, ..Default::default() }
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        check_printable(FORMAT, frame)
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "CSS sprites: one style sheet, with a class for each frame.",
            engine: "CSS",
            ..Loader::PLAIN
        }
    }
}

fn length(pixels: f64, scale: f64) -> String {
    format!("{}px", rounded(pixels / scale))
}

fn declarations(frame: &Frame, scale: f64) -> Result<String> {
    let (Shape { source, kept }, px) = (frame.shape, |pixels: u32| length(pixels.into(), scale));
    let [x, y] = [frame.x, frame.y].map(|at| length(-f64::from(at), scale));
    let [left, top, right, bottom] = kept.margins_in(source);
    let padding = [top, right, bottom, left].map(px).join(" ");
    let mut text =
        format!("width: {}; height: {}; padding: {padding}; background-position: {x} {y};", px(kept.w), px(kept.h));
    if let Some(Pivot { x, y }) = frame.pivot {
        write!(text, " transform-origin: {}% {}%;", rounded(x * 100.0), rounded(y * 100.0))?;
    }
    Ok(format!("{text} --frame: \"{}\";", escape(&frame.name)))
}

fn selector(class: &str) -> String {
    let escaped = class.char_indices().map(|(index, c)| match c {
        '_' | 'a'..='z' | 'A'..='Z' => c.to_string(),
        '-' | '0'..='9' if index > 0 => c.to_string(),
        '/' | '.' | '(' | ')' | '@' | '+' => format!("\\{c}"),
        _ if !c.is_ascii() && c.is_alphanumeric() => c.to_string(),
        _ => format!("\\{:06x}", u32::from(c)),
    });
    format!(".{}", escaped.collect::<String>())
}

/// Spells a text for a CSS string, in either kind of quotes. It is also safe inside a `<style>` element.
pub(super) fn escape(text: &str) -> String {
    let is_special = |c: char| "\"'\\<".contains(c) || c.is_control();
    text.chars().map(|c| if is_special(c) { format!("\\{:x} ", u32::from(c)) } else { c.to_string() }).collect()
}

pub(super) fn is_atlas(text: &[u8]) -> bool {
    text.strip_prefix(b"/* ").is_some_and(|rest| rest.starts_with(SIGNATURE.as_bytes()))
}

/// Reads a style sheet that Aigrette wrote.
pub(super) fn regions(text: &str) -> Regions {
    let (mut all, mut scale) = (Regions::default(), 1.0);
    for line in text.lines().map(str::trim) {
        if let Some(stated) = line.strip_prefix("/* Scale: ").and_then(|rest| spelt(rest.strip_suffix("*/")?)) {
            scale = stated.first().copied().filter(|scale| (0.001..1000.0).contains(scale)).unwrap_or(1.0);
        } else if let Some((file, _)) = line.strip_prefix("background: url(\"").and_then(|rest| rest.split_once('"')) {
            all.pages.push(PageHint { file: Some(url::decode(&unescape(file)).into_owned()), ..PageHint::default() });
        } else if let Some((page, stated)) = all.pages.last_mut().zip(numbers(line, "background-size")) {
            page.size = size(stated.map(|side| (side * scale).round()));
        } else if let Some((rule, name)) = line.split_once(" --frame: \"") {
            let rule = rule.split_once(" { ").map_or(rule, |(_, declarations)| declarations);
            let page = all.pages.len().checked_sub(1);
            let geometry = page.and_then(|_| geometry(rule, scale));
            let geometry = geometry.ok_or_else(|| broken("its rule lacks a size, a position or a background"));
            let name = unescape(name.split('"').next().unwrap_or_default());
            all.push(name, page.unwrap_or_default(), geometry).pivot =
                numbers(rule, "transform-origin").map(|[x, y]| Pivot { x: x / 100.0, y: y / 100.0 });
        }
    }
    all
}

/// The numbers of one property among these declarations.
fn numbers<const N: usize>(declarations: &str, property: &str) -> Option<[f64; N]> {
    let value = declarations.split(';').find_map(|one| one.trim().strip_prefix(property)?.strip_prefix(':'))?;
    spelt(&value.replace("px", "").replace('%', ""))?.try_into().ok()
}

fn geometry(rule: &str, scale: f64) -> Option<FrameGeometry> {
    let pixels = |length: f64| (length * scale).round();
    let ([w], [h]) = (numbers(rule, "width")?.map(pixels), numbers(rule, "height")?.map(pixels));
    let [top, right, bottom, left] = numbers(rule, "padding")?.map(pixels);
    let from = numbers(rule, "background-position")?.map(|at| pixels(-at));
    Some(FrameGeometry {
        size: [left + w + right, top + h + bottom],
        triangles: quad([left, top], [w, h], from, 0).into(),
    })
}

/// Undoes the escapes of a CSS string or URL.
pub(crate) fn unescape(written: &str) -> String {
    let (mut text, mut rest) = (String::new(), written);
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let (digits, after) = escape.split_at(escape.bytes().take(6).take_while(u8::is_ascii_hexdigit).count());
        let mut after = after.chars();
        match u32::from_str_radix(digits, 16) {
            Ok(code) => {
                text.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
                after = after.as_str().strip_prefix(' ').map_or(after, str::chars);
            }
            Err(_) => text.extend(after.next().filter(|&c| c != '\n')),
        }
        rest = after.as_str();
    }
    text + rest
}

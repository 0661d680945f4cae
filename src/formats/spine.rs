//! The `.atlas` of Spine and libGDX, in the old form and the new. Aigrette writes the new form, of libGDX 1.9.13 and Spine 4.

use std::fmt::Write;

use super::Frame;
use super::atlas::fields::{size, spelt};
use super::atlas::names::{check_animations, check_printable, unfit};
use super::atlas::regions::{PageHint, Regions, broken, quad};
use super::atlas::signature::{SIGNATURE, is_signed};
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::editable::{EditablePage, EditablePages, span_in};
use crate::Result;
use crate::texture::{FrameGeometry, Image, Rect, Shape};

const FORMAT: &str = "a libGDX atlas";

/// The format `libgdx`.
pub(super) struct LibGdx;

impl AtlasFormat for LibGdx {
    fn extension(&self) -> &str {
        "atlas"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        check_animations(FORMAT, atlas)?;
        // Readers skip the fields before the first page.
        let mut text = format!("comment: {SIGNATURE}\n");
        for page in &atlas.pages {
            self.check_name(&page.file)?;
            let filter = if page.is_pixel_art { "Nearest" } else { "Linear" };
            writeln!(text, "\n{}\nsize: {}, {}\nfilter: {filter}, {filter}", page.file, page.size.w, page.size.h)?;
            text += if page.is_premultiplied { "pma: true\n" } else { "" };
            for frame in &page.frames {
                self.check_name(&frame.name)?;
                write!(text, "{}\n{}", frame.name, fields(frame)?)?;
            }
            // An animation is regions that share its name. Its frames keep their own names too.
            let frames: foldhash::HashMap<_, _> = page.frames.iter().map(|frame| (&frame.name, frame)).collect();
            for animation in &page.animations {
                self.check_name(&animation.name)?;
                for (index, frame) in animation.frames.iter().filter_map(|name| frames.get(name)).enumerate() {
                    writeln!(text, "{}\n{}index: {index}", animation.name, fields(frame)?)?;
                }
            }
        }
        Ok(text)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            several_pages: true,
            rotation: true,
            counter_clockwise: true,
            nine_slices: true,
            animations: true,
            ..Default::default()
        }
    }

    fn check_name(&self, frame: &str) -> Result<()> {
        if frame.contains(':') {
            return Err(unfit(FORMAT, frame, "a line with a colon is read as a field"));
        }
        check_printable(FORMAT, frame)
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "The text atlas of libGDX and Spine: one descriptor for all pages.",
            engine: "libGDX",
            resource_type: "spineAtlas",
            ..Loader::PLAIN
        }
    }
}

/// The lines after a region's name. The size in `bounds` is upright, even if the region is rotated.
fn fields(frame: &Frame) -> Result<String> {
    let Shape { source, kept } = frame.shape;
    let mut text = format!("bounds: {}, {}, {}, {}\n", frame.x, frame.y, kept.w, kept.h);
    if frame.shape.is_trimmed() {
        writeln!(text, "offsets: {}, {}, {}, {}", kept.x, source.h - kept.bottom(), source.w, source.h)?;
    }
    text += if frame.rotated { "rotate: true\n" } else { "" };
    if let Some([left, top, right, bottom]) = frame.nine_slice.map(|centre| centre.margins_in(source)) {
        writeln!(text, "split: {left}, {right}, {top}, {bottom}")?;
    }
    Ok(text)
}

/// A page or a region: a name, and the `key: value` lines after it.
struct SpineSection<'a> {
    name: &'a str,
    is_page: bool,
    fields: Vec<(&'a str, &'a str)>,
}

fn sections(text: &str) -> Vec<SpineSection<'_>> {
    let (mut entries, mut is_page) = (Vec::<SpineSection>::new(), true);
    let (lines, next_lines) = (text.lines(), text.lines().skip(1).chain([""]));
    for (written, next) in lines.zip(next_lines) {
        let line = written.trim();
        match line.split_once(':').filter(|_| !is_name(written, next)) {
            _ if line.is_empty() => is_page = true,
            Some((key, value)) => {
                entries.last_mut().into_iter().for_each(|entry| entry.fields.push((key.trim(), value.trim())))
            }
            None => {
                entries.push(SpineSection { name: line, is_page: std::mem::take(&mut is_page), fields: Vec::new() })
            }
        }
    }
    entries
}

/// `None` when the text is no atlas.
pub(super) fn regions(text: &str) -> Option<Regions> {
    let (entries, is_ours) = (sections(text), is_signed(text.as_bytes()));
    let is_placed = |entry: &SpineSection| entry.numbers::<4>("bounds").is_some() || entry.numbers::<2>("xy").is_some();
    let has_page = entries.first()?.fields.iter().any(|(key, _)| ["size", "filter", "format"].contains(key));
    entries.iter().find(|entry| !entry.is_page).filter(|first| has_page || is_placed(first))?;
    entries.iter().find(|entry| entry.get("bounds").or(entry.get("xy")).is_some())?;

    let (mut all, mut page) = (Regions::default(), 0);
    for entry in &entries {
        if entry.is_page {
            let (file, is_premultiplied) = (Some(entry.name.to_owned()), entry.get("pma") == Some("true"));
            page = all.page(PageHint {
                file,
                size: entry.numbers("size").and_then(size),
                is_premultiplied,
                ..PageHint::default()
            });
        } else if is_ours && entry.get("index").is_some() {
            all.animations.extend((entry.get("index") == Some("0")).then(|| entry.name.to_owned()));
        } else {
            // The packer takes the number of an animation's frame off its name.
            let index = entry.numbers("index").filter(|&[index]| index >= 0.0);
            all.push(
                index.map_or(entry.name.to_owned(), |[index]| format!("{}_{index}", entry.name)),
                page,
                entry.geometry(),
            )
            .nine_slice = entry.nine_slice();
        }
    }
    Some(all)
}

/// The pages and regions of an atlas, for a variant at another scale.
pub fn editable(text: &str) -> EditablePages {
    let mut pages = Vec::<EditablePage>::new();
    for entry in sections(text.trim_start_matches('\u{FEFF}')) {
        let first_two = |key: &str| {
            let mut spans = entry.get(key)?.split(',').map(|number| span_in(text, number.trim()));
            Some([spans.next()?, spans.next()?])
        };
        if entry.is_page {
            if entry.get("repeat").is_some_and(|repeat| repeat != "none") {
                return Err("one of its pages repeats");
            }
            let (size, size_spans) = entry
                .numbers("size")
                .and_then(size)
                .zip(first_two("size"))
                .ok_or("a page does not state its `size`")?;
            pages.push(EditablePage {
                file: entry.name.to_owned(),
                size: Some(size),
                is_premultiplied: entry.get("pma") == Some("true"),
                file_span: span_in(text, entry.name),
                size_spans: Some(size_spans),
                ..EditablePage::default()
            });
            continue;
        }
        let bounds =
            entry.four("bounds", ["xy", "size"]).filter(|all| all.iter().all(|n| *n >= 0.0 && n.fract() == 0.0));
        let found = bounds.zip(first_two("bounds").or_else(|| first_two("xy"))).zip(pages.last_mut());
        let ((bounds, spans), page) = found.ok_or("the rectangle of a region is not four whole numbers")?;
        let [x, y, w, h] = bounds.map(|number| number as u32);
        let (w, h) = match entry.get("rotate").unwrap_or("0") {
            "false" | "0" | "180" => (w, h),
            "true" | "90" | "270" => (h, w),
            _ => return Err("a region is rotated by an angle that is no quarter turn"),
        };
        if w > 0 && h > 0 {
            page.regions.push(Rect { x, y, w, h });
            page.corner_spans.push(spans);
        }
    }
    Ok(pages)
}

/// Whether a line that has a colon is a name. In the old form a region's fields are indented, and its name is not.
fn is_name(line: &str, next: &str) -> bool {
    let is_indented = |line: &str| line.starts_with([' ', '\t']) && line.contains(':');
    let is_image = |line: &str| {
        line.trim().rsplit_once('.').is_some_and(|(_, end)| Image::EXTENSIONS.contains(&&*end.to_lowercase()))
    };
    !is_indented(line) && (is_indented(next) || is_image(line))
}

impl SpineSection<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.fields.iter().find(|field| field.0 == key).map(|field| field.1)
    }

    fn numbers<const N: usize>(&self, key: &str) -> Option<[f64; N]> {
        spelt(self.get(key)?)?.try_into().ok()
    }

    /// Four numbers under one key, or else two under each of two.
    fn four(&self, key: &str, halves: [&str; 2]) -> Option<[f64; 4]> {
        let both = || self.numbers(halves[0]).zip(self.numbers(halves[1])).map(|([a, b], [c, d])| [a, b, c, d]);
        self.numbers(key).or_else(both)
    }

    fn nine_slice(&self) -> Option<Rect> {
        let ([left, right, top, bottom], [.., w, h]) = (self.numbers("split")?, self.four("bounds", ["xy", "size"])?);
        Some(Rect::at(left as u32, top as u32, size([w - left - right, h - top - bottom])?))
    }

    fn geometry(&self) -> Result<FrameGeometry> {
        let [x, y, w, h] =
            self.four("bounds", ["xy", "size"]).ok_or_else(|| broken("it has no `bounds`, or no `xy` and `size`"))?;
        let trim = self.four("offsets", ["offset", "orig"]).filter(|trim| trim[2] > 0.0 && trim[3] > 0.0);
        let [left, bottom, whole_w, whole_h] = trim.unwrap_or([0.0, 0.0, w, h]);
        let turns = match self.get("rotate").unwrap_or("0") {
            "false" | "0" => 0,
            "true" | "90" => 3,
            "180" => 2,
            "270" => 1,
            other => return Err(broken(format!("`rotate` is {other}, which is no quarter turn"))),
        };
        Ok(FrameGeometry {
            size: [whole_w, whole_h],
            triangles: quad([left, whole_h - bottom - h], [w, h], [x, y], turns).into(),
        })
    }
}

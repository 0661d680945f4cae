//! The `.atlas` of Spine and libGDX, in the old form and the new.

use super::atlas::fields::{size, spelt};
use super::atlas::regions::{PageHint, Regions, broken, quad};
use crate::Result;
use crate::texture::{FrameGeometry, Image};

/// A page or a region: a name, and the `key: value` lines after it.
struct SpineSection<'a> {
    name: &'a str,
    is_page: bool,
    fields: Vec<(&'a str, &'a str)>,
}

/// `None` when the text is no atlas.
pub(super) fn regions(text: &str) -> Option<Regions> {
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
        } else {
            // The packer takes the number of an animation's frame off its name.
            let index = entry.numbers("index").filter(|&[index]| index >= 0.0);
            all.push(
                index.map_or(entry.name.to_owned(), |[index]| format!("{}_{index}", entry.name)),
                page,
                entry.geometry(),
            );
        }
    }
    Some(all)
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

//! Gives the frames that Phaser's decoder gives, and an error where that would give nonsense.

use std::collections::HashMap;
use std::ops::Range;

use super::name::{range_width, split_index};
use crate::formats::{Atlas, Frame, Page};
use crate::texture::{Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// A few bytes of range can stand for any number of names, so their count and their bytes are limited.
const MOST_NAMES: usize = 1 << 20;
const MOST_NAME_BYTES: usize = 64 << 20;

/// Reads an atlas. Of frames with one name the last counts.
pub fn read(text: &str) -> Result<Atlas> {
    let mut reader = PctReader::default();
    let mut lines = records(text)?;
    while let Some((offset, line)) = lines.next() {
        let outcome = match line.strip_prefix("B:") {
            Some(block) => reader.block(block, lines.next().map(|(_, names)| names)),
            None => reader.record(line),
        };
        outcome.map_err(|cause| broken(cause).at(text, offset))?;
    }
    let mut atlas = Atlas { pages: reader.pages, ..Atlas::default() };
    for (page, frame) in reader.frames {
        atlas.pages[page].frames.push(frame);
    }
    Ok(atlas)
}

/// The spans of the pages' file names.
pub(crate) fn page_names(text: &str) -> Result<Vec<Range<usize>>> {
    let (mut lines, mut spans) = (records(text)?, Vec::new());
    while let Some((offset, line)) = lines.next() {
        if line.starts_with("B:") {
            lines.next();
        } else if line.starts_with("P:") {
            spans.push(offset + 2..offset + line.find(',').unwrap_or(line.len()));
        }
    }
    Ok(spans)
}

/// The lines after the version header that are not empty, each with its offset.
fn records(text: &str) -> Result<impl Iterator<Item = (usize, &str)>> {
    let mut lines = text.split('\n').scan(0, |next, line| {
        let offset = std::mem::replace(next, *next + line.len() + 1);
        Some((offset, line.strip_suffix('\r').unwrap_or(line)))
    });
    let version = lines.next().and_then(|(_, header)| header.strip_prefix("PCT:"));
    match version.and_then(|version| version.split('.').next()?.parse::<u32>().ok()) {
        Some(0 | 1) => Ok(lines.filter(|(_, line)| !line.is_empty())),
        Some(_) => Err(broken("its version is newer than 1").at(text, 0)),
        None => Err(broken("it does not start with `PCT:1.0`").at(text, 0)),
    }
}

fn broken(cause: &str) -> Diagnostic {
    Diagnostic::error(format!("the PCT atlas is broken: {cause}"))
        .help("export it again, as UTF-8 with no byte order mark")
}

type LineError = &'static str;

#[derive(Default)]
struct PctReader<'t> {
    pages: Vec<Page>,
    folders: Vec<&'t str>,
    page: usize,
    frames: Vec<(usize, Frame)>,
    indices: HashMap<String, usize>,
    names: usize,
    name_bytes: usize,
}

impl<'t> PctReader<'t> {
    fn record(&mut self, line: &'t str) -> Result<(), LineError> {
        if let Some(page) = line.strip_prefix("P:") {
            let [file, _format, size] = page.splitn(3, ',').collect::<Vec<_>>()[..] else {
                return Err("a page lacks fields");
            };
            let [w, h, padding] = numbers(size)?;
            self.pages.push(Page::new(file, Size { w, h }, padding));
        } else if let Some(folder) = line.strip_prefix("F:") {
            self.folders.push(folder);
        } else if let Some(page) = line.strip_prefix('#') {
            self.page = numbers::<1>(page)?[0] as usize;
        } else if let Some(alias) = line.strip_prefix("A:") {
            let Some((original, duplicates)) = alias.split_once('=') else { return Ok(()) };
            let original = self.name(original, "")?;
            let Some((page, frame)) = self.indices.get(&original).map(|&index| self.frames[index].clone()) else {
                return Err("an alias comes before its original");
            };
            for name in self.list(duplicates)? {
                self.add(page, Frame::new(name, frame.x, frame.y, frame.shape));
            }
        } else if let [name, flags, rect, rest @ ..] = &line.split('|').collect::<Vec<_>>()[..] {
            let ([flags], [x, y, w, h]) = (numbers(flags)?, numbers(rect)?);
            if flags & 1 != 0 {
                return Err("a frame is rotated, which the format only reserves");
            }
            let trim = if flags & 2 != 0 { Some(*rest.first().ok_or("a trimmed frame has no trim")?) } else { None };
            let frame = Frame::new(self.name(name, "")?, x, y, shape(Size { w, h }, trim)?);
            self.current_page()?;
            self.add(self.page, frame);
        }
        // Any other line belongs to a later minor version.
        Ok(())
    }

    fn block(&mut self, header: &str, names: Option<&str>) -> Result<(), LineError> {
        let mut parts = header.split('|');
        let [x, y, columns, w, h] = numbers(parts.next().unwrap_or_default())?;
        let (shape, padding) = (shape(Size { w, h }, parts.next())?, self.current_page()?.padding);
        if columns == 0 {
            return Err("a block has no columns");
        }
        let cell = Size { w, h }.padded(padding);
        let place = |start: u32, index: u32, step: u32| {
            index.checked_mul(step).and_then(|far| far.checked_add(start + padding)).ok_or("a block leaves its page")
        };
        for (name, index) in self.list(names.ok_or("a block has no names")?)?.into_iter().zip(0..) {
            let frame = Frame::new(name, place(x, index % columns, cell.w)?, place(y, index / columns, cell.h)?, shape);
            self.add(self.page, frame);
        }
        Ok(())
    }

    fn current_page(&self) -> Result<&Page, LineError> {
        self.pages.get(self.page).ok_or("a frame is on a page that was not declared")
    }

    fn add(&mut self, page: usize, frame: Frame) {
        let index = *self.indices.entry(frame.name.clone()).or_insert(self.frames.len());
        match self.frames.get_mut(index) {
            Some(earlier) => *earlier = (page, frame),
            None => self.frames.push((page, frame)),
        }
    }

    fn list(&mut self, line: &str) -> Result<Vec<String>, LineError> {
        let (line, extension) = split_index(line).unwrap_or((line, ""));
        let mut names = Vec::new();
        for item in line.split(',') {
            let Some((prefix, range)) = item.split_once('#') else {
                names.push(self.name(item, extension)?);
                continue;
            };
            let (first, last) = range.split_once('-').ok_or("a range has no `-`")?;
            let (Ok(start), Ok(end)) = (first.parse::<u64>(), last.parse::<u64>()) else {
                return Err("a range is not of two numbers");
            };
            if end.saturating_sub(start) >= MOST_NAMES as u64 {
                return Err("a range has more than a million names");
            }
            for number in (start..=end).map(|number| number.to_string()) {
                let zeros = "0".repeat(range_width(first).saturating_sub(number.len()));
                names.push(self.name(&format!("{prefix}{zeros}{number}"), extension)?);
            }
        }
        Ok(names)
    }

    fn name(&mut self, spelt: &str, line_extension: &str) -> Result<String, LineError> {
        let (folder, leaf) = match spelt.split_once('/') {
            Some((index, leaf)) if !index.is_empty() && index.bytes().all(|byte| byte.is_ascii_digit()) => {
                let folder = index.parse().ok().and_then(|index: usize| self.folders.get(index));
                (*folder.ok_or("a name is in a folder that was not declared")?, leaf)
            }
            _ => ("", spelt),
        };
        let (stem, extension) = split_index(leaf).unwrap_or((leaf, line_extension));
        let name = [folder, if folder.is_empty() { "" } else { "/" }, stem, extension].concat();
        self.names += 1;
        self.name_bytes += name.len();
        if self.names > MOST_NAMES || self.name_bytes > MOST_NAME_BYTES {
            return Err("it has more than a million names, or 64 MiB of them");
        }
        Ok(name)
    }
}

fn shape(size: Size, trim: Option<&str>) -> Result<Shape, LineError> {
    let [w, h, x, y] = trim.map_or(Ok([size.w, size.h, 0, 0]), numbers)?;
    Ok(Shape { source: Size { w, h }, kept: Rect::at(x, y, size) })
}

/// The first `N` numbers of a list. A later minor version may add more.
fn numbers<const N: usize>(text: &str) -> Result<[u32; N], LineError> {
    let (mut fields, mut numbers) = (text.split(','), [0; N]);
    for number in &mut numbers {
        let parsed = fields.next().and_then(|field| field.trim().parse().ok()).filter(|&number| number < 1 << 24);
        *number = parsed.ok_or("a number is missing or malformed")?;
    }
    Ok(numbers)
}

//! Chooses the shortest records for frames where they already lie: blocks never cost page area.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use foldhash::HashMap;

use super::name::{self, FolderTable, Name, check_name};
use crate::formats::{Atlas, Frame, Page};
use crate::texture::Shape;
use crate::{Diagnostic, Result};

/// Writes an atlas. Frames of one shape that lie in a grid become a block, and duplicates become aliases.
pub fn write(atlas: &Atlas) -> Result<String> {
    let mut head = String::from("PCT:1.0\n");
    let mut writer = PctWriter::default();
    for (index, page) in atlas.pages.iter().enumerate() {
        if page.file.contains([',', '\n']) {
            return Err(Diagnostic::error(format!("PCT cannot hold the page name {:?}", page.file))
                .help("choose a name with no comma and no line break"));
        }
        writeln!(head, "P:{},RGBA8888,{},{},{}", page.file, page.size.w, page.size.h, page.padding)?;
        if atlas.pages.len() > 1 {
            writeln!(writer.body, "#{index}")?;
        }
        writer.page(page)?;
    }
    for folder in &writer.folders.names {
        writeln!(head, "F:{folder}")?;
    }
    Ok(head + &writer.body + &writer.aliases)
}

#[derive(Default)]
struct PctWriter<'a> {
    folders: FolderTable<'a>,
    body: String,
    aliases: String,
}

type FrameLine<'a> = (Name<'a>, &'a Frame);

/// Frames of one shape in full rows, in reading order.
struct Block<'a> {
    columns: usize,
    frames: Vec<FrameLine<'a>>,
}

impl<'a> PctWriter<'a> {
    fn page(&mut self, page: &'a Page) -> Result<()> {
        let mut places: BTreeMap<(Shape, u32, u32), Vec<FrameLine>> = BTreeMap::new();
        for frame in &page.frames {
            check_name(&frame.name)?;
            frame.check_rectangle("PCT")?;
            places.entry((frame.shape, frame.y, frame.x)).or_default().push((Name::new(&frame.name), frame));
        }
        let mut originals = Vec::with_capacity(places.len());
        for sharing in places.into_values() {
            originals.extend(self.alias(sharing)?);
        }
        blocks(originals, page.padding).iter().try_for_each(|block| self.block(block, page.padding))
    }

    /// Makes aliases of as many of these identical frames as their names allow, and gives back the others.
    fn alias(&mut self, mut sharing: Vec<FrameLine<'a>>) -> Result<Vec<FrameLine<'a>>> {
        let Some(first) = sharing.iter().position(|(name, _)| name.fits_original()) else { return Ok(sharing) };
        let original = sharing.remove(first);
        let duplicates: Vec<Name> =
            sharing.extract_if(.., |(name, _)| name.fits_list()).map(|(name, _)| name).collect();
        if !duplicates.is_empty() {
            let original = original.0.alone(&mut self.folders);
            writeln!(self.aliases, "A:{original}={}", name::list(&duplicates, &mut self.folders))?;
        }
        sharing.insert(0, original);
        Ok(sharing)
    }

    fn block(&mut self, block: &Block<'a>, padding: u32) -> Result<()> {
        let (name, frame) = block.frames[0];
        let Shape { source, kept } = frame.shape;
        let trimmed = frame.shape.is_trimmed();
        let trim = if trimmed { format!("|{},{},{},{}", source.w, source.h, kept.x, kept.y) } else { String::new() };
        if block.frames.len() == 1 && name.fits_line() {
            let (name, flags) = (name.leading(&mut self.folders), if trimmed { 2 } else { 0 });
            return Ok(writeln!(self.body, "{name}|{flags}|{},{},{},{}{trim}", frame.x, frame.y, kept.w, kept.h)?);
        }
        let (Some(x), Some(y)) = (frame.x.checked_sub(padding), frame.y.checked_sub(padding)) else {
            return Err(Diagnostic::error(format!("the frame {:?} has no room for its padding", frame.name)));
        };
        let names: Vec<Name> = block.frames.iter().map(|(name, _)| *name).collect();
        let names = name::list(&names, &mut self.folders);
        Ok(writeln!(self.body, "B:{x},{y},{},{},{}{trim}\n{names}", block.columns, kept.w, kept.h)?)
    }
}

/// Joins neighbours into rows, and rows of one length into blocks. The frames come sorted by shape, y and x.
fn blocks<'a>(frames: Vec<FrameLine<'a>>, padding: u32) -> Vec<Block<'a>> {
    let joins = |(name, frame): &FrameLine| name.fits_list() && frame.x.min(frame.y) >= padding;
    let cell = |frame: &Frame| frame.shape.kept.size().padded(padding);
    let rows = frames.chunk_by(|left, right| {
        let beside = (left.1.shape, left.1.y, left.1.x.checked_add(cell(left.1).w))
            == (right.1.shape, right.1.y, Some(right.1.x));
        beside && joins(left) && joins(right)
    });
    let mut blocks: Vec<Block> = Vec::new();
    // The block that a row of this shape, corner and length would continue.
    let mut open: HashMap<(Shape, u32, u32, usize), usize> = HashMap::default();
    for row in rows {
        let frame = row[0].1;
        let above = if joins(&row[0]) { open.remove(&(frame.shape, frame.x, frame.y, row.len())) } else { None };
        let index = above.unwrap_or_else(|| {
            blocks.push(Block { columns: row.len(), frames: Vec::new() });
            blocks.len() - 1
        });
        blocks[index].frames.extend_from_slice(row);
        if joins(&row[0]) {
            open.insert((frame.shape, frame.x, frame.y.saturating_add(cell(frame).h), row.len()), index);
        }
    }
    blocks
}

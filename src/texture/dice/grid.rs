//! Sprites as grids of numbered cells. Cells have one number if they and their borders look the same, so that a filter
//! reads around each what it would in the loose image.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::FixedState;
use rayon::prelude::*;

use super::super::image::Pixel;
use super::super::{Image, Rect, Shape, Size, Sprite};

/// The part of a sprite that quads may cover, with a border.
pub(super) struct Canvas {
    shape: Shape,
    pixels: Image,
    border: u32,
    /// How far quads reach beyond what shows.
    fringe: u32,
}

/// Where the lines between cells lie.
#[derive(Clone, Copy)]
pub(super) struct GridCut {
    pub side: u32,
    /// Whether they start at the corner of what shows, which suits pictures that were moved, or at the source's.
    pub follows_trim: bool,
}

/// A cell that is not empty.
#[derive(Clone, Copy)]
pub(super) struct DiceCell {
    pub number: usize,
    /// The part of the source that it needs a quad for.
    pub shown: Rect,
}

#[derive(Default)]
pub(super) struct Grid {
    /// Where in the source the first cell starts.
    pub corner: [u32; 2],
    pub side: u32,
    pub columns: usize,
    pub cells: Vec<Option<DiceCell>>,
}

impl Grid {
    /// The column and the row of a cell.
    pub fn place(&self, index: usize) -> [isize; 2] {
        [index % self.columns, index / self.columns].map(usize::cast_signed)
    }
}

impl Canvas {
    pub fn new(sprite: &Sprite, fringe: u32, border: u32) -> Self {
        let shape = sprite.shape().widened(fringe);
        Self { shape, pixels: sprite.window(shape.kept, border), border, fringe }
    }

    /// The rows of a part of it and of `border` more around that.
    fn rows(&self, part: Rect, border: u32) -> impl Iterator<Item = &[Pixel]> {
        let (x, y) =
            (part.x - self.shape.kept.x + self.border - border, part.y - self.shape.kept.y + self.border - border);
        (y..y + part.h + 2 * border).map(move |y| &self.pixels.row(y)[x as usize..][..(part.w + 2 * border) as usize])
    }

    fn shown(&self, whole: Rect) -> Option<Rect> {
        let widened = |rect: Rect| Shape { kept: rect, ..self.shape }.widened(self.fringe).kept;
        let near = widened(whole).overlap(self.shape.kept)?;
        let visible = |(row, y): (&[Pixel], u32)| {
            let (first, last) =
                (row.iter().position(|pixel| pixel[3] > 0)?, row.iter().rposition(|pixel| pixel[3] > 0)?);
            Some(Rect { x: near.x + first as u32, y, w: (last + 1 - first) as u32, h: 1 })
        };
        widened(self.rows(near, 0).zip(near.y..).filter_map(visible).reduce(Rect::joined)?).overlap(whole)
    }

    fn looks(&self, GridCut { side, follows_trim }: GridCut) -> (Grid, Vec<Option<Look<'_>>>) {
        let Shape { source, kept } = self.shape;
        let [x, y] = [kept.x, kept.y].map(|start| if follows_trim { start } else { start / side * side });
        let (across, down) = ((x..kept.right()).step_by(side as usize), (y..kept.bottom()).step_by(side as usize));
        let look = |x: u32, y: u32| {
            let whole = Rect { x, y, w: side.min(source.w - x), h: side.min(source.h - y) };
            let shown = self.shown(whole)?;
            let mut hasher = FixedState::default().build_hasher();
            self.rows(shown, self.border).for_each(|row| hasher.write(row.as_flattened()));
            Some(Look { canvas: self, whole, shown, hash: hasher.finish() })
        };
        let grid = Grid { corner: [x, y], side, columns: across.len(), cells: Vec::new() };
        (grid, down.flat_map(|y| across.clone().map(move |x| look(x, y))).collect())
    }
}

struct Look<'a> {
    canvas: &'a Canvas,
    whole: Rect,
    shown: Rect,
    hash: u64,
}

impl Look<'_> {
    fn frame(&self) -> (Size, Rect) {
        let Self { whole, shown, .. } = *self;
        (whole.size(), Rect { x: shown.x - whole.x, y: shown.y - whole.y, ..shown })
    }

    fn rows(&self) -> impl Iterator<Item = &[Pixel]> {
        self.canvas.rows(self.shown, self.canvas.border)
    }
}

impl Hash for Look<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.hash, self.frame()).hash(state);
    }
}

impl PartialEq for Look<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.frame() == other.frame() && self.rows().eq(other.rows())
    }
}

impl Eq for Look<'_> {}

/// The grid of each canvas, which is empty where there is none.
pub(super) fn grids(canvases: &[Option<Canvas>], cut: GridCut) -> Vec<Grid> {
    let looks: Vec<_> = canvases.par_iter().map(|canvas| canvas.as_ref().map(|canvas| canvas.looks(cut))).collect();
    let mut numbers = HashMap::default();
    let mut grids = Vec::new();
    for (grid, looks) in looks.into_iter().map(Option::unwrap_or_default) {
        let cells = looks.into_iter().map(|look| {
            let (look, next) = (look?, numbers.len());
            Some(DiceCell { shown: look.shown, number: *numbers.entry(look).or_insert(next) })
        });
        grids.push(Grid { cells: cells.collect(), ..grid });
    }
    grids
}

/// For each number, how many grids have it.
pub(super) fn users(grids: &[Grid]) -> Vec<u64> {
    // Numbers come in their order. Each count has the index of the last grid that it includes.
    let mut counts = Vec::new();
    for (index, cell) in
        grids.iter().enumerate().flat_map(|(index, grid)| grid.cells.iter().flatten().map(move |cell| (index, cell)))
    {
        match counts.get_mut(cell.number) {
            None => counts.push((1, index)),
            Some((count, last)) => *count += u64::from(std::mem::replace(last, index) != index),
        }
    }
    counts.into_iter().map(|(count, _)| count).collect()
}

//! Boxes around the cells that a sprite has to store. A box takes in other cells where that is cheaper than more quads.

use super::super::Rect;

/// A box is cut at up to this many lines at a time.
const MOST_LINES: u32 = 48;

pub(super) struct Blocks<'a> {
    /// For each cell the pixels that it has to store.
    pub needed: &'a [Option<Rect>],
    pub columns: usize,
    pub border: u32,
    /// What a box costs beside its area.
    pub price: u64,
}

/// Some cells, and the box around the pixels that they have to store.
#[derive(Clone, Copy)]
struct BlockPart {
    cells: Rect,
    pixels: Rect,
}

impl BlockPart {
    fn joined(self, other: Self) -> Self {
        Self { cells: self.cells.joined(other.cells), pixels: self.pixels.joined(other.pixels) }
    }
}

fn joined(one: Option<BlockPart>, other: Option<BlockPart>) -> Option<BlockPart> {
    one.zip(other).map(|(one, other)| one.joined(other)).or(one).or(other)
}

impl Blocks<'_> {
    /// The boxes, in cells. Each is cut into bands, across or down, for as long as that pays.
    pub fn boxes(&self) -> Vec<Rect> {
        let all =
            (0..self.needed.len()).map(|index| self.part((index % self.columns) as u32, (index / self.columns) as u32));
        let (mut open, mut done) = (Vec::from_iter(all.fold(None, joined)), Vec::new());
        while let Some(part) = open.pop() {
            match [false, true].map(|is_down| self.bands(part.cells, is_down)).into_iter().min_by_key(|cut| cut.0) {
                Some((cost, parts)) if cost < self.cost(part) => open.extend(parts),
                _ => done.push(part.cells),
            }
        }
        done
    }

    fn part(&self, x: u32, y: u32) -> Option<BlockPart> {
        Some(BlockPart {
            cells: Rect { x, y, w: 1, h: 1 },
            pixels: self.needed[y as usize * self.columns + x as usize]?,
        })
    }

    fn cost(&self, part: BlockPart) -> u64 {
        part.pixels.size().padded(self.border).area() + self.price
    }

    /// The cheapest way to cut these cells into bands, and each band at its gaps.
    fn bands(&self, cells: Rect, is_down: bool) -> (u64, Vec<BlockPart>) {
        let (across, down) = (cells.x..cells.right(), cells.y..cells.bottom());
        let (lines, along) = if is_down { (across, down) } else { (down, across) };
        let step = (lines.len() as u32).div_ceil(MOST_LINES);
        let strip = |first: u32| {
            let part = |line: u32, at: u32| if is_down { self.part(line, at) } else { self.part(at, line) };
            let slice = |at| (first..lines.end.min(first + step)).map(|line| part(line, at)).fold(None, joined);
            along.clone().map(slice).collect::<Vec<_>>()
        };
        let strips: Vec<_> = lines.clone().step_by(step as usize).map(strip).collect();
        // For the first so many strips: the least cost, where their last band starts, and its parts.
        let (mut best, mut parts) = (vec![(0, 0, Vec::new())], Vec::new());
        for end in 1..=strips.len() {
            let (mut band, mut least) = (vec![None; along.len()], (u64::MAX, 0, Vec::new()));
            for start in (0..end).rev() {
                band.iter_mut().zip(&strips[start]).for_each(|(all, one)| *all = joined(*all, *one));
                self.split(&band, &mut parts);
                let cost = best[start].0 + parts.iter().map(|&part| self.cost(part)).sum::<u64>();
                if cost < least.0 {
                    least = (cost, start, parts.clone());
                }
            }
            best.push(least);
        }
        let chain = std::iter::successors(best.last(), |band| Some(&best[band.1]).filter(|_| band.1 > 0));
        (best[strips.len()].0, chain.flat_map(|band| &band.2).copied().collect())
    }

    fn split(&self, band: &[Option<BlockPart>], parts: &mut Vec<BlockPart>) {
        parts.clear();
        for run in band.split(Option::is_none).filter_map(|run| run.iter().copied().fold(None, joined)) {
            match parts.last_mut() {
                Some(last) if self.cost(last.joined(run)) <= self.cost(*last) + self.cost(run) => {
                    *last = last.joined(run)
                }
                _ => parts.push(run),
            }
        }
    }
}

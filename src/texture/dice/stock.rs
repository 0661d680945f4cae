//! What one page stores for some sprites. A sprite's new cells join into blocks, which need a border only around the
//! whole. Its quads show parts of its own blocks and of earlier ones.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::super::{Item, Rect, Shape, Size};
use super::blocks::Blocks;
use super::cover::{cells, cover};
use super::grid::Grid;

/// This many of a sprite's likenesses are followed beyond the cells that gave them away.
const FOLLOWED: usize = 8;

/// A part of a sprite that the page holds.
pub(super) struct StoredBlock {
    pub sprite: usize,
    pub item: Item,
}

/// A part of a sprite, and where in which block it starts.
pub(super) struct Quad {
    pub part: Rect,
    pub block: usize,
    pub x: u32,
    pub y: u32,
}

/// Cells look like those of this sprite, so many columns and rows on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    sprite: usize,
    shift: [isize; 2],
}

pub(super) struct Stock<'a> {
    cuts: &'a Cuts<'a>,
    pub blocks: Vec<StoredBlock>,
    /// The sprites, each with its quads.
    pub members: Vec<(usize, Vec<Quad>)>,
    /// For the number of each cell a sprite that stores it, and its index there.
    homes: HashMap<usize, (usize, usize)>,
    /// For each cell of a sprite, the block of its own that holds it.
    holders: HashMap<usize, Vec<Option<usize>>>,
}

impl<'a> Stock<'a> {
    pub fn new(cuts: &'a Cuts, members: impl Iterator<Item = usize>) -> Self {
        let (homes, holders) = Default::default();
        let mut stock = Self { cuts, blocks: Vec::new(), members: Vec::new(), homes, holders };
        for sprite in members {
            let quads = if cuts.grids[sprite].cells.is_empty() { stock.add_whole(sprite) } else { stock.add(sprite) };
            stock.members.push((sprite, quads));
        }
        stock
    }

    /// The pixels of its blocks with their borders, and the price of its quads.
    pub fn cost(&self) -> u64 {
        let area = self.blocks.iter().map(|block| block.item.shape.kept.size().padded(self.cuts.border).area());
        area.sum::<u64>() + self.members.iter().map(|(_, quads)| quads.len() as u64 * QUAD_PRICE).sum::<u64>()
    }

    fn add_whole(&mut self, sprite: usize) -> Vec<Quad> {
        let Item { shape, picture, .. } = *self.cuts.items[sprite];
        // Blocks are numbered from 0 up, and so these from the other end.
        self.blocks.push(StoredBlock { sprite, item: Item::new(shape, !picture) });
        vec![Quad { part: shape.kept, block: self.blocks.len() - 1, x: 0, y: 0 }]
    }

    fn add(&mut self, sprite: usize) -> Vec<Quad> {
        let Cuts { items, grids, border, price, users, room } = self.cuts;
        let (grid, mut likenesses) = (&grids[sprite], self.likenesses(sprite));
        let new = || grid.cells.iter().zip(&likenesses).map(|(cell, like)| cell.filter(|_| like.is_none()));
        let needed: Vec<Option<Rect>> = new().map(|cell| cell.map(|cell| cell.shown)).collect();
        let boxes = if *price == 0 {
            cover(needed.iter().map(|cell| cell.map(drop)).collect(), grid.columns)
                .into_iter()
                .map(|one| one.1)
                .collect()
        } else {
            // Each sprite that shows a block has a quad for it.
            let uses: u64 = new().flatten().map(|cell| users[cell.number]).sum();
            let price = price * uses / (new().flatten().count() as u64).max(1);
            Blocks { needed: &needed, columns: grid.columns, border: *border, price }.boxes()
        };
        let shown =
            |rect: Rect| cells(rect, grid.columns).filter_map(|at| Some(grid.cells[at]?.shown)).reduce(Rect::joined);
        let mut holders = vec![None; grid.cells.len()];
        for (rect, kept) in within(*room, boxes, shown) {
            let (block, shape) = (self.blocks.len(), Shape { kept, ..items[sprite].shape });
            for index in cells(rect, grid.columns) {
                (holders[index], likenesses[index]) = (Some(block), Some(Likeness { sprite, shift: [0, 0] }));
            }
            self.blocks.push(StoredBlock { sprite, item: Item::new(shape, block) });
        }
        self.holders.insert(sprite, holders);

        // Cells share a quad if they lie in one block as they do here.
        let label = |(index, like): (usize, &Option<Likeness>)| Some(((*like)?, self.twin(sprite, index, (*like)?)?.1));
        let quad = |((like, block), rect): ((Likeness, usize), Rect)| {
            let (part, kept) = (shown(rect)?, self.blocks[block].item.shape.kept);
            let moved = |axis: usize, at: u32| {
                let cells = like.shift[axis] as i32 * grid.side as i32;
                (at - grid.corner[axis] + grids[like.sprite].corner[axis]).wrapping_add_signed(cells)
            };
            Some(Quad { part, block, x: moved(0, part.x) - kept.x, y: moved(1, part.y) - kept.y })
        };
        cover(likenesses.iter().enumerate().map(label).collect(), grid.columns).into_iter().filter_map(quad).collect()
    }

    /// For each cell where it is stored already, if enough others are stored with it to pay for a quad.
    fn likenesses(&mut self, sprite: usize) -> Vec<Option<Likeness>> {
        let (grids, mut votes) = (&self.cuts.grids, BTreeMap::<Likeness, Vec<usize>>::new());
        let grid = &grids[sprite];
        for (index, cell) in grid.cells.iter().enumerate().filter_map(|(index, cell)| Some((index, (*cell)?))) {
            let (other, at) = *self.homes.entry(cell.number).or_insert((sprite, index));
            let (here, there) = (grid.place(index), grids[other].place(at));
            if (other, at) != (sprite, index) {
                votes
                    .entry(Likeness { sprite: other, shift: [there[0] - here[0], there[1] - here[1]] })
                    .or_default()
                    .push(index);
            }
        }
        let area =
            |voters: &[usize]| voters.iter().filter_map(|&at| Some(grid.cells[at]?.shown.size().area())).sum::<u64>();
        let mut votes = Vec::from_iter(votes.into_iter().filter(|(_, voters)| area(voters) > 2 * self.cuts.price));
        votes.sort_by_key(|(_, voters)| Reverse(voters.len()));
        let mut found = vec![None; grid.cells.len()];
        for &(like, _) in votes.iter().filter(|(like, _)| like.sprite != sprite).take(FOLLOWED) {
            let number = |sprite: usize, index: usize| grids[sprite].cells[index].map(|cell| cell.number);
            for (index, found) in found.iter_mut().enumerate().filter(|(_, found)| found.is_none()) {
                let twin = self.twin(sprite, index, like);
                *found = twin.filter(|&(at, _)| number(like.sprite, at) == number(sprite, index)).map(|_| like);
            }
        }
        for (like, voters) in votes {
            voters.into_iter().for_each(|index| found[index] = found[index].or(Some(like)));
        }
        found
    }

    /// The index of the cell that a likeness leads to, and its block, if that sprite stores it.
    fn twin(&self, sprite: usize, index: usize, Likeness { sprite: other, shift }: Likeness) -> Option<(usize, usize)> {
        let ([x, y], columns) = (self.cuts.grids[sprite].place(index), self.cuts.grids[other].columns);
        let (x, y) =
            (usize::try_from(x + shift[0]).ok().filter(|&x| x < columns)?, usize::try_from(y + shift[1]).ok()?);
        Some((y * columns + x, (*self.holders.get(&other)?.get(y * columns + x)?)?))
    }
}

/// The boxes of cells, halved until what they show fits the room or is one cell, each with what it shows.
fn within(room: Size, mut boxes: Vec<Rect>, shown: impl Fn(Rect) -> Option<Rect>) -> Vec<(Rect, Rect)> {
    let mut fitting = Vec::new();
    boxes.reverse();
    while let Some(rect @ Rect { x, y, w, h }) = boxes.pop() {
        match shown(rect) {
            Some(kept) if kept.w > room.w && w > 1 => {
                boxes.extend([Rect { w: w / 2, ..rect }, Rect { x: x + w / 2, w: w - w / 2, ..rect }])
            }
            Some(kept) if kept.h > room.h && h > 1 => {
                boxes.extend([Rect { h: h / 2, ..rect }, Rect { y: y + h / 2, h: h - h / 2, ..rect }])
            }
            kept => fitting.extend(kept.map(|kept| (rect, kept))),
        }
    }
    fitting
}

/// When cell sizes are compared, a quad costs as much as this many pixels.
pub(super) const QUAD_PRICE: u64 = 55;

/// Sprites in cells of one size.
pub(super) struct Cuts<'a> {
    pub items: &'a [&'a Item],
    /// A sprite whose grid is empty is stored whole.
    pub grids: Vec<Grid>,
    /// For the number of each cell, how many sprites have it.
    pub users: Vec<u64>,
    pub border: u32,
    /// The pixels that may be stored in vain to save a quad.
    pub price: u64,
    /// The largest block.
    pub room: Size,
}

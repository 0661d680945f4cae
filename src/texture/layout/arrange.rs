//! From sprites to pages: duplicates share a cell, cells join into pieces, and a packer places those.

use foldhash::HashMap;

use super::super::{Effort, Outline, Rect, Size};
use super::fill::Fill;
use super::item::Item;
use super::nest::{Aim, nest};
use super::piece::{Cell, Joining, Piece, join};
use super::search::{self, SearchBudget};
use super::slot::{Layout, Slot};
use super::{LayoutOptions, Packer, shelf};

/// The sprites, as the distinct pictures that need room.
pub(super) struct Cells<'a> {
    items: &'a [Item],
    options: &'a LayoutOptions,
    cells: Vec<Cell<'a>>,
    /// The indices of the items that each cell shows.
    sharers: Vec<Vec<usize>>,
}

/// Pieces, and the pages that hold them.
struct Arrangement {
    pieces: Vec<Piece>,
    pages: Vec<Fill>,
    area: u64,
}

impl<'a> Cells<'a> {
    pub fn new(items: &'a [Item], options: &'a LayoutOptions) -> Self {
        let (mut cells, mut sharers, mut cell_of) = (Vec::<Cell>::new(), Vec::<Vec<usize>>::new(), HashMap::default());
        let aligned = |side: u32| side.next_multiple_of(options.alignment);
        for (index, item) in items.iter().enumerate() {
            let size = item.shape.kept.size().padded(options.padding);
            let cell = *cell_of.entry((size, item.picture)).or_insert(cells.len());
            if cell == cells.len() {
                cells.push(Cell {
                    size: Size { w: aligned(size.w), h: aligned(size.h) },
                    item,
                    outline: item.outline.as_ref(),
                    may_rotate: options.packer == Packer::Best,
                });
                sharers.push(Vec::new());
            }
            // A duplicate that needs its whole box has it.
            if item.outline != cells[cell].item.outline {
                cells[cell].outline = None;
            }
            cells[cell].may_rotate &= item.may_rotate;
            sharers[cell].push(index);
        }
        Self { items, options, cells, sharers }
    }

    /// No layout has less.
    pub fn area(&self) -> u64 {
        self.cells.iter().map(|cell| cell.outline.map_or(cell.size.area(), Outline::area)).sum()
    }

    pub fn has_outlines(&self) -> bool {
        self.cells.iter().any(|cell| cell.outline.is_some_and(|outline| !outline.is_quad()))
    }

    /// Lays out every cell, each of which must fit a page.
    pub fn arrange(&self, effort: Effort) -> Layout {
        self.nested(effort, Aim::Pages).unwrap_or_else(|| self.boxed(effort))
    }

    pub fn on_one_page(&self, effort: Effort, aim: Aim) -> Option<Layout> {
        if self.has_outlines() {
            self.nested(effort, aim)
        } else {
            Some(self.boxed(effort)).filter(|all| all.pages.len() == 1)
        }
    }

    fn nested(&self, effort: Effort, aim: Aim) -> Option<Layout> {
        let (pages, found) = self.has_outlines().then(|| nest(&self.cells, self.options, effort, aim))??;
        let mut slots = vec![Slot::default(); self.items.len()];
        found.into_iter().enumerate().for_each(|(cell, slot)| self.assign(cell, slot, &mut slots));
        Some(Layout { pages, slots })
    }

    fn boxed(&self, effort: Effort) -> Layout {
        // In permille of the area: what long strips may cost and be worth their bytes, and the waste that is let be.
        // Past that waste they may cost nothing.
        let (glance, allowance, enough) = match effort {
            Effort::Fast => (Effort::Fast, 25, 60),
            Effort::Balanced => (Effort::Fast, 10, 15),
            Effort::Max => (Effort::Balanced, 5, 8),
        };
        let (floor, mut attempts) =
            (self.cells.iter().map(|cell| cell.size.area()).sum::<u64>(), Vec::<Arrangement>::new());
        let is_near = |area: u64, least: u64| area * 1000 <= least * (1000 + allowance);
        let is_enough = |area: u64| area * 1000 <= floor * (1000 + enough);
        for joining in self.joinings() {
            let pieces = join(&self.cells, joining, self.largest());
            let is_new = |last: &Arrangement| {
                last.pieces.iter().map(|piece| piece.size).ne(pieces.iter().map(|piece| piece.size))
            };
            let is_final = |last: &Arrangement| is_near(last.area, floor + floor / 200) && is_enough(last.area);
            if attempts.last().is_none_or(|last| is_new(last) && !is_final(last)) {
                attempts.push(self.attempt(pieces, glance));
            }
        }
        let chosen = |attempts: &[Arrangement]| {
            let (pages, least) = attempts.iter().map(Arrangement::cost).min().unwrap_or_default();
            let is_good = |area: u64| area == least || is_near(area, least) && is_enough(area);
            attempts
                .iter()
                .position(|attempt| attempt.pages.len() == pages && is_good(attempt.area))
                .unwrap_or_default()
        };
        if effort != glance && self.options.packer == Packer::Best {
            let (first, finest) = (chosen(&attempts), attempts.len() - 1);
            self.deepen(&mut attempts[first], effort);
            // A search gets further with smaller pieces, which a glance does not show.
            if first != finest && !is_enough(attempts[first].area) {
                self.deepen(&mut attempts[finest], effort);
            }
        }
        let best = &attempts[chosen(&attempts)];
        self.layout(&best.pieces, &best.pages)
    }

    /// As much as fits on the first page.
    pub fn first_page(&self) -> Layout {
        let pieces = join(&self.cells, Joining { width: 0, tolerance: 0, blocks: None }, self.largest());
        let first = Vec::from_iter(self.fills(&pieces, SearchBudget::of(self.options.effort).unyielding()).next());
        self.layout(&pieces, &first)
    }

    fn largest(&self) -> Size {
        self.options.largest()
    }

    /// The ways to join cells, from that of the fewest bytes to that of the least area.
    fn joinings(&self) -> Vec<Joining> {
        let full = self.largest().w.min((self.area().isqrt() as u32).saturating_mul(5) / 4);
        let strips = [(full, 20), (full / 2, 20), (full / 4, 0), (0, 0)];
        let joinings = match (self.options.packer, self.options.blocks) {
            (Packer::Shelf, blocks) => vec![((0, 0), blocks.then_some(full))],
            (Packer::Best, true) => [full, full / 2, 0]
                .into_iter()
                .zip(&strips[1..])
                .map(|(blocks, &strip)| (strip, Some(blocks)))
                .collect(),
            (Packer::Best, false) => strips.map(|strip| (strip, None)).into(),
        };
        joinings.into_iter().map(|((width, tolerance), blocks)| Joining { width, tolerance, blocks }).collect()
    }

    fn fills<'p>(&'p self, pieces: &'p [Piece], budget: SearchBudget) -> Box<dyn Iterator<Item = Fill> + 'p> {
        match self.options.packer {
            Packer::Best => Box::new(search::fill_pages(pieces, self.options, budget)),
            Packer::Shelf => Box::new(shelf::fill_pages(pieces, self.options)),
        }
    }

    fn attempt(&self, pieces: Vec<Piece>, effort: Effort) -> Arrangement {
        let pages: Vec<Fill> = self.fills(&pieces, SearchBudget::of(effort)).collect();
        Arrangement { area: pages.iter().map(|page| self.options.round_up(page.size).area()).sum(), pieces, pages }
    }

    fn deepen(&self, attempt: &mut Arrangement, effort: Effort) {
        let other = self.attempt(attempt.pieces.clone(), effort);
        if other.cost() < attempt.cost() {
            *attempt = other;
        }
    }

    /// An item that is on none of these pages gets an empty slot.
    fn layout(&self, pieces: &[Piece], pages: &[Fill]) -> Layout {
        let mut slots = vec![Slot::default(); self.items.len()];
        for (page, &(piece, rect)) in
            pages.iter().enumerate().flat_map(|(page, fill)| fill.placed.iter().map(move |placed| (page, placed)))
        {
            let piece = &pieces[piece as usize];
            let rotated = rect.size() != piece.size;
            // A packer may push a piece against a wall. All sizes are aligned, so rounding every corner down makes no overlap.
            let [left, top] = [rect.x, rect.y].map(|side| side - side % self.options.alignment);
            let height = piece.size.h / (piece.cells.len() / piece.columns) as u32;
            for (row, cells) in (0..).zip(piece.cells.chunks(piece.columns)) {
                let mut along = 0;
                for &cell in cells {
                    let (x, y) = if rotated { (row * height, along) } else { (along, row * height) };
                    let size = self.cells[cell].item.shape.kept.size();
                    let padding = self.options.padding - self.options.overhang();
                    let size = if rotated { size.turned() } else { size };
                    let rect = Rect::at(left + x + padding, top + y + padding, size);
                    self.assign(cell, Slot { page, rect, rotated, ..Slot::default() }, &mut slots);
                    along += self.cells[cell].size.w;
                }
            }
        }
        let size = |page: &Fill| self.options.without_overhang(self.options.round_up(page.size));
        Layout { pages: pages.iter().map(size).collect(), slots }
    }

    fn assign(&self, cell: usize, slot: Slot, slots: &mut [Slot]) {
        // Duplicates can differ in their borders. An untrimmed one needs its border most: tiles show seams without it.
        let trimmed_sides = |index: &&usize| self.items[**index].shape.edges().iter().filter(|&&on| !on).count();
        let drawn = self.sharers[cell].iter().min_by_key(trimmed_sides);
        for index in &self.sharers[cell] {
            slots[*index] = Slot { drawn: Some(index) == drawn, ..slot };
        }
    }
}

impl Arrangement {
    /// A page costs a request and draw calls, so fewer win before less area.
    fn cost(&self) -> (usize, u64) {
        (self.pages.len(), self.area)
    }
}

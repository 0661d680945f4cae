//! Places sprites by their outlines, a page at a time. The search is random from fixed seeds, and ends by the work that it
//! has counted, so neither the machine nor its threads change the result.
//!
//! Each sprite, the largest first, takes the place where short rays from its outline meet the most neighbours. The
//! usual method for sheet metal, which pushes overlapping parts apart, finds no smaller page within seconds.

mod form;
mod improve;
mod page;
mod plan;
mod room;
mod seek;

use std::cmp::Reverse;

use rayon::prelude::*;

use self::form::Form;
use self::page::NestSearch;
use self::plan::Body;
use super::super::{Effort, Outline, Rect, Size};
use super::piece::Cell;
use super::{LayoutOptions, Slot};

/// More art than this shares the work that this much gets, or nobody would wait for it.
const PAID: u64 = 6_000_000;

/// What is asked of a nesting.
#[derive(Clone, Copy)]
pub(super) enum Aim {
    /// As few pages as it takes.
    Pages,
    /// One page or nothing, of an atlas whose sprites have this area in all.
    OnePage(u64),
    /// One page or nothing, in one pass and of any size.
    Proof,
}

/// The size of each page, and the slot of each cell.
pub(super) fn nest(
    cells: &[Cell],
    options: &LayoutOptions,
    effort: Effort,
    aim: Aim,
) -> Option<(Vec<Size>, Vec<Slot>)> {
    let largest = options.largest();
    let mut bodies: Vec<Body> = cells.par_iter().enumerate().map(|(index, cell)| body(index, cell, options)).collect();
    bodies.sort_by_key(|body| Reverse(body.bulk));
    // The work for each pixel of a page, and the most finds that all sprites together rate in one pass.
    let (rate, finds) = match effort {
        Effort::Fast => (0, 60_000),
        Effort::Balanced => (17, 600_000),
        Effort::Max => (200, 3_000_000),
    };
    let paid = |area: u64, bulk: u64| area * bulk.min(PAID) / bulk;
    let (bulk, patience) = (bodies.iter().map(|body| body.bulk).sum::<u64>(), (finds / bodies.len().max(1)).max(16));

    let (mut pages, mut slots) = (Vec::new(), vec![Slot::default(); cells.len()]);
    while !bodies.is_empty() {
        let area = bodies.iter().map(|body| body.bulk).sum::<u64>().min(largest.area());
        // A small atlas is cheap to do well, but a few sprites can lie in only so many ways.
        let generous = 3_500_000.min(area * if pages.is_empty() { 8 } else { 2 });
        let work = rate * paid(area.max(generous), bulk).min(80_000 * bodies.len() as u64);
        let search = NestSearch::new(&bodies, options, patience);
        let plan = match aim {
            Aim::Pages => search.page(work),
            Aim::OnePage(all) => search.page(work * bulk.max(PAID) / all.max(bulk).max(PAID)),
            Aim::Proof => search.largest(),
        };
        if !matches!(aim, Aim::Pages) && plan.excess() > 0 {
            return None;
        }
        for (index, form, place) in plan.placed() {
            let [x, y, w, h] = [place.x, place.y, form.w, form.h].map(i32::cast_unsigned);
            let border = options.padding;
            let rect = Rect { x: x + border, y: y + border, w: w - 2 * border, h: h - 2 * border };
            slots[bodies[index].cell] = Slot { page: pages.len(), rect, ..form.slot };
        }
        pages.push(options.round_up(plan.extent()));
        let mut places = plan.places.into_iter();
        bodies.retain(|_| places.next().flatten().is_none());
    }
    Some((pages, slots))
}

fn body(index: usize, cell: &Cell, options: &LayoutOptions) -> Body {
    let quad = Outline::quad(cell.item.shape.kept.size());
    let (outline, largest) = (cell.outline.unwrap_or(&quad), options.largest());
    let mirrorings = if options.mirror && !outline.is_quad() { 4 } else { 1 };
    let turns = [false, true].into_iter().filter(|&rotated| match rotated {
        false => largest.holds(cell.size),
        true => cell.may_rotate && largest.holds(cell.size.turned()),
    });
    let ways = turns.flat_map(|rotated| {
        (0..mirrorings).map(move |mirroring| Slot {
            rotated,
            mirrored: [mirroring & 2 != 0, mirroring & 1 != 0],
            ..Slot::default()
        })
    });
    let forms: Vec<Form> = ways.map(|slot| Form::new(outline, slot, options.padding)).collect();
    Body { cell: index, bulk: (forms[0].area * 3 + cell.size.area() * 2).div_ceil(5), forms }
}

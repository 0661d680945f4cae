//! Which sprites share a page: those that share the most cells, as many as fit.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::super::{Effort, Item, Layout, LayoutOptions, lay_out};
use super::grid::Grid;
use super::stock::{Cuts, Stock};
use crate::{Diagnostic, Result};

/// Each layout has one page.
pub(super) fn fill<'a>(
    cuts: &'a mut Cuts,
    options: &LayoutOptions,
    blame: impl Fn(Diagnostic, usize) -> Diagnostic,
) -> Result<Vec<(Stock<'a>, Layout)>> {
    let (all, effort) = (Vec::from_iter(0..cuts.items.len()), options.effort);
    let is_one = on_one_page(cuts, &all, options, Effort::Fast)?.is_some();
    let (mut groups, mut pages) = (if is_one { vec![all] } else { groups(cuts, options, blame)? }, Vec::new());
    let cuts = &*cuts;
    while !groups.is_empty() {
        let order = by_likeness(cuts, options, &groups);
        let members = |count: usize| {
            let mut members: Vec<usize> = order[..count].iter().flat_map(|&group| &groups[group]).copied().collect();
            members.sort_unstable();
            members
        };
        let (mut fitting, mut too_many) = (1, order.len() + 1);
        while too_many - fitting > 1 {
            let count = fitting.midpoint(too_many);
            match on_one_page(cuts, &members(count), options, Effort::Fast)? {
                Some(_) => fitting = count,
                None => too_many = count,
            }
        }
        let page = match on_one_page(cuts, &members(fitting), options, effort)? {
            None => on_one_page(cuts, &members(fitting), options, Effort::Fast)?,
            page => page,
        };
        pages.push(page.expect("a quick layout has put it on a page"));
        order[..fitting].iter().for_each(|&group| groups[group].clear());
        groups.retain(|group| !group.is_empty());
    }
    Ok(pages)
}

fn on_one_page<'a>(
    cuts: &'a Cuts,
    members: &[usize],
    options: &LayoutOptions,
    effort: Effort,
) -> Result<Option<(Stock<'a>, Layout)>> {
    let stock = Stock::new(cuts, members.iter().copied());
    let items: Vec<Item> = stock.blocks.iter().map(|block| block.item.clone()).collect();
    let distinct: HashSet<_> = items.iter().map(|item| (item.picture, item.shape.kept.size())).collect();
    let area: u64 = distinct.into_iter().map(|(_, size)| size.padded(options.padding).area()).sum();
    if area > options.largest_page()?.area() || !items.iter().all(|item| cuts.room.holds(item.shape.kept.size())) {
        return Ok(None);
    }
    let layout = lay_out(&items, &LayoutOptions { effort, ..options.clone() })?;
    Ok((layout.pages.len() == 1).then_some((stock, layout)))
}

/// Sprites that stay together, of which each lot fits a page.
fn groups(
    cuts: &mut Cuts,
    options: &LayoutOptions,
    blame: impl Fn(Diagnostic, usize) -> Diagnostic,
) -> Result<Vec<Vec<usize>>> {
    let mut animations = BTreeMap::<_, Vec<usize>>::new();
    for (index, item) in cuts.items.iter().enumerate() {
        animations.entry(item.animation.filter(|_| options.keep_animations).ok_or(index)).or_default().push(index);
    }
    let (mut groups, mut unsure) = (Vec::new(), Vec::from_iter(animations.into_values()));
    while let Some(members) = unsure.pop() {
        if on_one_page(cuts, &members, options, Effort::Fast)?.is_none() {
            if let [sprite] = members[..] {
                // Whole it may fit, with no borders between its blocks.
                options.check(&cuts.items[sprite].shape, false).map_err(|error| blame(error, sprite))?;
                cuts.grids[sprite] = Grid::default();
            } else {
                unsure.extend(members.chunks(members.len().div_ceil(2)).map(<[usize]>::to_vec));
                continue;
            }
        }
        groups.push(members);
    }
    groups.sort_unstable();
    Ok(groups)
}

/// The indices of groups, each the one that has the largest share of its cells in those before it. The list ends where
/// a page is surely full.
fn by_likeness(cuts: &Cuts, options: &LayoutOptions, groups: &[Vec<usize>]) -> Vec<usize> {
    let cells = |group: &Vec<usize>| {
        let cells = group.iter().flat_map(|&sprite| cuts.grids[sprite].cells.iter().flatten());
        cells.map(|cell| (cell.number, cell.shown.size().area())).collect::<BTreeMap<_, _>>()
    };
    let (cells, mut users) = (Vec::from_iter(groups.iter().map(cells)), HashMap::<usize, Vec<usize>>::default());
    for (group, cells) in cells.iter().enumerate() {
        cells.keys().for_each(|&number| users.entry(number).or_default().push(group));
    }
    let (mut rest, mut shared) = (Vec::from_iter(0..groups.len()), vec![0; groups.len()]);
    let (mut order, mut area) = (Vec::new(), 0);
    // In tenths, so that a few plain cells do not upset the order of the names.
    while let Some(next) =
        (0..rest.len()).max_by_key(|&at| (shared[rest[at]] * 10 / cells[rest[at]].len().max(1), Reverse(at)))
        && area <= options.max_size.area()
    {
        for (number, pixels) in &cells[*order.push_mut(rest.remove(next))] {
            let users = users.remove(number).unwrap_or_default();
            area += if users.is_empty() { 0 } else { *pixels };
            users.into_iter().for_each(|group| shared[group] += 1);
        }
    }
    order
}

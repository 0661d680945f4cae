//! From a mask to the cheapest rings around it that a budget of vertices allows.

use super::super::spans::Point;
use super::islands::bridges;
use super::mask::Mask;
use super::rings::Rings;

/// A vertex has to save this many sixteenths of a pixel.
const WORTH: i64 = 16 * 3;
/// The first outline is traced on cells so large that it has about this many corners for each vertex of the budget.
const DETAIL: usize = 10;

/// `None` where the box around the mask is as good.
pub(super) fn trace(mask: &Mask, budget: usize) -> Option<Vec<Vec<Point>>> {
    let limit @ [w, h] = [mask.w as i32, mask.h as i32];
    let (mut coarse, mut cell) = (mask.clone(), 1);
    while coarse.corners() > DETAIL * budget.max(32) {
        (coarse, cell) = (coarse.halved(), cell * 2);
    }
    coarse.close_corners();
    let bridges = bridges(&coarse);
    let with_bridges = |count: usize| {
        let mut joined = coarse.clone();
        bridges[..count].iter().flatten().for_each(|&at| joined.cells[at] = true);
        joined.close_corners();
        let scaled = |ring: Vec<Point>| ring.into_iter().map(|[x, y]| [w.min(x * cell), h.min(y * cell)]).collect();
        let mut rings = Rings::new(joined.rings().into_iter().map(scaled).collect(), limit);
        for most in [budget * 2, budget * 5 / 4, budget, budget] {
            rings.reduce(most, WORTH);
            rings.tighten(mask, cell * 2);
        }
        (rings.alive.len() <= budget).then_some(rings)
    };
    // Islands need room for a border each, so only the longest bridges are worth doing without.
    let long = bridges.iter().filter(|cells| cells.len() * cell as usize > 3).count().min(budget / 4 - 1);
    let mut unbuilt = Vec::from_iter([0, 1, 2, 4, 8, 16, long].into_iter().filter(|&count| count <= long));
    unbuilt.dedup();
    let price = |rings: &Rings| rings.cost() + WORTH * rings.alive.len() as i64;
    let best = unbuilt.into_iter().filter_map(|count| with_bridges(bridges.len() - count)).min_by_key(price)?;
    let whole = price(&Rings::new(vec![vec![[0, 0], [w, 0], limit, [0, h]]], limit));
    (price(&best) < whole - whole / 50).then(|| best.lists())
}

//! Splits an atlas of a prefix where a group needs only a little of it. Otherwise a loading screen that shows one frame of
//! `creatures` would wait for all creatures. Frames keep their keys, so the game's code does not change.

use std::collections::BTreeMap;

use aigrette::catalog::{Asset, Catalog, Group};
use aigrette::{Context, Result};
use foldhash::HashSet;

use super::growth::REQUEST_BYTES;
use super::select::{AtlasPlan, Member};

/// A group may download twice its loose bytes, and this many more.
const ALLOWANCE: u64 = 50_000;

/// The most that a frame takes in a descriptor, besides its name.
const DESCRIPTOR_BYTES: u64 = 200;

/// An atlas is never larger than its loose images, so their bytes stand for it here, before any page is encoded.
pub fn split(plans: &mut Vec<AtlasPlan>, catalog: &Catalog, cx: &Context) -> Result<()> {
    if !plans.iter().any(|plan| plan.may_split) {
        return Ok(());
    }
    let bytes = |asset: &Asset| {
        let files = asset.file().into_iter().chain(&asset.companions).filter_map(|path| cx.file(path));
        files.map(|file| file.contents().size()).sum::<Result<u64>>()
    };
    let loose = catalog.assets().iter().map(bytes).collect::<Result<Vec<_>>>()?;
    let weight =
        |member: &Member| loose[member.asset.listing.id] + member.name.len() as u64 + DESCRIPTOR_BYTES + REQUEST_BYTES;
    // The plan of each asset and its weight there, and the weight of each plan.
    let (mut homes, mut weights) = (vec![None; loose.len()], vec![0; plans.len()]);
    for (index, plan) in plans.iter().enumerate() {
        for member in &plan.members {
            homes[member.asset.listing.id].get_or_insert((index, 0)).1 += weight(member);
            weights[index] += weight(member);
        }
    }
    for Group { name, assets, .. } in &catalog.groups {
        let (own, mut needed, mut download) = (HashSet::from_iter(assets), BTreeMap::<usize, u64>::new(), 0);
        for &&asset in &own {
            match homes[asset] {
                Some((plan, weight)) => *needed.entry(plan).or_default() += weight,
                None => download += loose[asset],
            }
        }
        download += needed.keys().map(|&plan| weights[plan]).sum::<u64>();
        let limit = 2 * own.iter().map(|&&asset| loose[asset]).sum::<u64>() + ALLOWANCE;
        let mut surplus = Vec::from_iter(needed.iter().map(|(&plan, needed)| (weights[plan] - needed, plan)));
        surplus.retain(|&(surplus, plan)| surplus > 0 && plans[plan].may_split);
        surplus.sort_unstable();
        while let Some((surplus, index)) = surplus.pop().filter(|_| download > limit) {
            // The larger half keeps the atlas's name, and so its pages in the live release.
            let (plan, moves_own) = (&mut plans[index], needed[&index] < surplus);
            let moved =
                plan.members.extract_if(.., |member| own.contains(&member.asset.listing.id) == moves_own).collect();
            let suffix = if moves_own { name } else { "rest" }.replace(|c: char| !c.is_alphanumeric(), "_");
            let new = plan.sibling(format!("{}_{suffix}", plan.name), moved);
            let moved_weight = if moves_own { needed[&index] } else { surplus };
            weights[index] -= moved_weight;
            weights.push(moved_weight);
            for member in &new.members {
                homes[member.asset.listing.id].iter_mut().for_each(|(home, _)| *home = plans.len());
            }
            plans.push(new);
            download -= surplus;
        }
    }
    Ok(())
}

//! Keeps each animation on one page, by choosing whole animations for a page before it is laid out. A picture that
//! animations on several pages show is stored on each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::super::Effort;
use super::LayoutOptions;
use super::arrange::Cells;
use super::item::Item;
use super::nest::Aim;
use super::slot::{Layout, Slot};

/// Sprites that share a page, by their indices, and their area.
struct Cluster {
    members: Vec<usize>,
    area: u64,
}

pub(super) fn splits_an_animation(items: &[Item], layout: &Layout) -> bool {
    let mut pages = BTreeMap::new();
    let mut frames = items.iter().zip(&layout.slots).filter_map(|(item, slot)| Some((item.animation?, slot.page)));
    frames.any(|(animation, page)| *pages.entry(animation).or_insert(page) != page)
}

pub(super) fn arrange(items: &[Item], options: &LayoutOptions) -> Layout {
    let some = |members: &[usize]| members.iter().map(|&index| items[index].clone()).collect::<Vec<_>>();
    let on_one_page = |members: &[usize], effort, aim| Cells::new(&some(members), options).on_one_page(effort, aim);
    let aim = Aim::OnePage(Cells::new(items, options).area());
    let quickly = |members: &[usize]| on_one_page(members, Effort::Fast, Aim::Proof);
    let with_effort = |members: &[usize]| on_one_page(members, options.effort, aim);
    let page_area = options.largest().area();

    let mut animations: BTreeMap<Result<usize, usize>, Vec<usize>> = BTreeMap::new();
    for (index, item) in items.iter().enumerate() {
        animations.entry(item.animation.ok_or(item.picture)).or_default().push(index);
    }
    // Each group is known to fit a page, with the effort that showed it.
    let (mut groups, mut unsure) = (Vec::new(), Vec::from_iter(animations.into_values()));
    while let Some(members) = unsure.pop() {
        let area = Cells::new(&some(&members), options).area();
        if members.len() == 1 || area <= page_area && quickly(&members).or_else(|| with_effort(&members)).is_some() {
            groups.push(Cluster { members, area });
        } else {
            unsure.extend(members.chunks(members.len().div_ceil(2)).map(<[usize]>::to_vec));
        }
    }
    groups.sort_by_key(|group| (Reverse(group.area), group.members[0]));

    let mut whole = Layout { pages: Vec::new(), slots: vec![Slot::default(); items.len()] };
    while !groups.is_empty() {
        // The largest group, and each later one that this much area has room for.
        let choose = |room: u64| {
            let mut left = room.max(groups[0].area);
            let chosen =
                groups.iter().filter(|group| left.checked_sub(group.area).inspect(|&rest| left = rest).is_some());
            let mut members: Vec<usize> = chosen.flat_map(|group| &group.members).copied().collect();
            members.sort_unstable();
            members
        };
        let (mut best, mut low, mut high, mut room) = (None, groups[0].area, page_area, page_area);
        while best.is_none() && room == page_area || high - low > (page_area / 200).max(1) {
            let members = choose(room);
            match quickly(&members) {
                Some(layout) => (best, low) = (Some((members, layout)), room),
                None => high = room.saturating_sub(1).max(low),
            }
            room = low.midpoint(high).min(page_area - 1);
        }
        let (members, quick) = best.map_or_else(|| (choose(0), None), |(members, layout)| (members, Some(layout)));
        let page = with_effort(&members).or(quick).or_else(|| quickly(&members));
        let page = page.expect("one of these efforts has put it on a page");
        for (&index, slot) in members.iter().zip(page.slots) {
            whole.slots[index] = Slot { page: whole.pages.len(), ..slot };
        }
        whole.pages.extend(page.pages);
        groups.retain(|group| members.binary_search(&group.members[0]).is_err());
    }
    whole
}

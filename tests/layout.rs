//! Layouts are sound for any input, and their area has a ceiling: improvements pass, and regressions fail.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::texture::{Effort, Item, Layout, LayoutOptions, Packer, Rect, Shape, Size, lay_out, sweep};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn sprite(w: u32, h: u32, picture: usize) -> Item {
    Item::new(Shape::new(Size { w, h }, Rect { x: 0, y: 0, w, h }), picture)
}

fn distinct(sizes: impl IntoIterator<Item = (u32, u32)>) -> Vec<Item> {
    sizes.into_iter().zip(0..).map(|((w, h), picture)| sprite(w, h, picture)).collect()
}

fn within(w: u32, h: u32, padding: u32, effort: Effort) -> LayoutOptions {
    LayoutOptions::new(Size { w, h }, padding, effort)
}

fn area(sprites: &[Item], options: &LayoutOptions) -> u64 {
    lay_out(sprites, options).unwrap().pages.iter().map(|page| page.area()).sum()
}

#[test]
fn equal_cells_leave_no_gap() {
    for effort in [Effort::Fast, Effort::Balanced, Effort::Max] {
        assert_eq!(area(&distinct([(30, 30); 36]), &within(1024, 1024, 1, effort)), 36 * 32 * 32);
    }
}

#[test]
fn mixed_sizes_on_several_pages_come_close_to_their_own_area() {
    let sizes = || (0..900).map(|i| (8 + i * 37 % 89, 8 + i * 53 % 97));
    let floor: u64 = sizes().map(|(w, h)| u64::from((w + 2) * (h + 2))).sum();
    for (effort, permille) in [(Effort::Fast, 1025), (Effort::Balanced, 1015)] {
        let found = area(&distinct(sizes()), &within(1024, 1024, 1, effort)) * 1000 / floor;
        assert!(found <= permille, "{effort:?}: {found} permille of the floor");
    }
}

#[test]
fn two_pages_share_their_sprites_so_that_neither_wastes_much() {
    let options = within(1024, 1024, 0, Effort::Balanced);
    let permille = |seed: u64| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let sizes: Vec<_> = (0..40).map(|_| (rng.u32(16..24) * 10, rng.u32(16..24) * 10)).collect();
        let floor: u64 = sizes.iter().map(|&(w, h)| u64::from(w * h)).sum();
        area(&distinct(sizes), &options) * 1000 / floor
    };
    let mean = (1..=8).map(permille).sum::<u64>() / 8;
    assert!(mean <= 1016, "{mean} permille of the floor");
}

#[test]
fn a_sweep_fills_the_page_that_a_layout_would_leave_smaller() {
    let sprites = distinct([[(300, 300); 4], [(400, 400); 4], [(250, 600); 4]].concat());
    let options = within(1024, 1024, 0, Effort::Balanced);
    assert_eq!(lay_out(&sprites, &options).unwrap().pages, [Size { w: 800, h: 1000 }; 2]);
    let row = &sweep(&sprites, &options).unwrap()[2];
    assert!(row.page.w == 1024 && row.permille > 850, "{row:?}");
}

/// The parts of a rectangle, whose largest is cut in two until there are enough.
fn cut(w: u32, h: u32, count: usize, seed: u64) -> Vec<Item> {
    let (mut parts, mut rng) = (vec![(w, h)], fastrand::Rng::with_seed(seed));
    while parts.len() < count {
        parts.sort_by_key(|(w, h)| w * h);
        let (w, h) = parts.pop().unwrap();
        let at = rng.u32(w.max(h) / 5..w.max(h) * 4 / 5);
        parts.extend(if w > h { [(at, h), (w - at, h)] } else { [(w, at), (w, h - at)] });
    }
    rng.shuffle(&mut parts);
    distinct(parts)
}

#[test]
fn the_parts_of_a_rectangle_come_close_to_it() {
    let cases = [
        (6, Effort::Balanced, 1000),
        (12, Effort::Max, 1000),
        (60, Effort::Fast, 1060),
        (60, Effort::Balanced, 1050),
        (400, Effort::Balanced, 1020),
    ];
    for ((count, effort, permille), seed) in cases.into_iter().flat_map(|case| [(case, 1), (case, 2), (case, 3)]) {
        let found = area(&cut(700, 500, count, seed), &within(1024, 1024, 0, effort)) * 1000 / (700 * 500);
        assert!(
            (1000..=permille).contains(&found),
            "{count} parts at {effort:?}, seed {seed}: {found} permille of the optimum"
        );
    }
}

#[test]
fn a_page_is_the_smallest_that_its_limits_allow() {
    let page = |change: fn(&mut LayoutOptions)| {
        let mut options = within(1000, 1000, 1, Effort::Balanced);
        change(&mut options);
        let pages = lay_out(&distinct([(30, 30); 20]), &options).unwrap().pages;
        (pages.len(), pages[0].area())
    };
    assert_eq!(page(|options| options.power_of_two = true), (1, 256 * 128));
    assert_eq!(page(|options| options.square = true), (1, 160 * 160));
    assert_eq!(page(|options| (options.square, options.packer) = (true, Packer::Shelf)), (1, 160 * 160));
    assert_eq!(page(|options| options.multiple_of = 100), (1, 300 * 100));
    assert_eq!(page(|options| (options.square, options.power_of_two) = (true, true)), (1, 256 * 256));
}

#[test]
fn rotation_saves_area_and_fits_a_tall_sprite_on_a_wide_page() {
    let mut sprites = distinct([(100, 10), (10, 100)]);
    assert!(area(&sprites, &within(200, 200, 0, Effort::Balanced)) > 2000);
    assert!(lay_out(&sprites, &within(200, 50, 0, Effort::Fast)).is_err());
    sprites[1].may_rotate = true;
    assert_eq!(area(&sprites, &within(200, 50, 0, Effort::Fast)), 2000);
}

#[test]
fn like_frames_share_their_rows() {
    let mut sprites = distinct((0..120).map(|i| (20 + i % 4 * 3, 40)));
    sprites.iter_mut().for_each(|sprite| sprite.folder = sprite.picture % 20);
    let layout = lay_out(&sprites, &within(512, 512, 1, Effort::Balanced)).unwrap();
    let rows: BTreeSet<_> =
        sprites.iter().zip(&layout.slots).map(|(sprite, slot)| (sprite.folder, slot.rect.y)).collect();
    assert_eq!(rows.len(), 20);
}

#[test]
fn animations_are_kept_together_on_tiny_pages_too() {
    let mut sprites = distinct([(3, 3); 8]);
    sprites.iter_mut().zip([0, 0, 0, 1, 1, 2, 2, 2]).for_each(|(sprite, animation)| sprite.animation = Some(animation));
    for side in 10..20 {
        let mut options = within(side, side, 1, Effort::Fast);
        options.keep_animations = true;
        let slots = lay_out(&sprites, &options).unwrap().slots;
        let places: BTreeSet<_> =
            sprites.iter().zip(slots).map(|(sprite, slot)| (sprite.animation, slot.page)).collect();
        assert_eq!(places.len(), 3, "{side}");
    }
}

#[test]
fn shelves_give_the_reference_table() {
    let table = |sprites: Vec<Item>| {
        let mut options = within(2048, 2048, 1, Effort::Balanced);
        options.packer = Packer::Shelf;
        let rows = sweep(&sprites, &options).unwrap().into_iter();
        rows.map(|row| (row.page.w, row.placed, row.overflow, row.shelves.unwrap(), row.permille)).collect::<Vec<_>>()
    };
    let sizes = [vec![(64, 64); 12], vec![(128, 128); 6], vec![(32, 32); 4], vec![(128, 64); 2]].concat();
    let reference = [(256, 6, 18, 3, 437), (512, 24, 0, 5, 640), (1024, 24, 0, 3, 160), (2048, 24, 0, 1, 40)];
    assert_eq!(table(distinct(sizes)), reference);
    assert_eq!(table(distinct([(64, 64); 37]))[2], (1024, 37, 0, 3, 144));
}

prop_compose! {
    fn options()(
        (w, h, padding) in (48..200u32, 48..200u32, 0..4u32),
        effort in prop::sample::select(&[Effort::Fast, Effort::Fast, Effort::Fast, Effort::Balanced]),
        multiple_of in prop::sample::select(&[1, 1, 1, 4, 7]),
        [power_of_two, square, is_shelf, blocks] in prop::array::uniform4(prop::bool::weighted(0.25)),
        keep_animations: bool,
        edge_padding in prop::bool::weighted(0.7),
    ) -> LayoutOptions {
        let mut options = within(w, h, padding, effort);
        (options.power_of_two, options.square, options.multiple_of) = (power_of_two, square, multiple_of);
        (options.keep_animations, options.blocks, options.edge_padding) = (keep_animations, blocks, edge_padding);
        options.packer = if is_shelf { Packer::Shelf } else { Packer::Best };
        options
    }
}

prop_compose! {
    /// Runs of sprites, of which some are animations, and some duplicates.
    fn sprites()(runs in prop::collection::vec((1..27u32, 1..27u32, 1..9usize, 0..3u32, any::<[bool; 3]>()), 0..14)) -> Vec<Item> {
        let frames = runs.iter().enumerate().flat_map(|(run, &(w, h, count, jitter, [is_animation, may_rotate, is_shared]))| {
            (0..count).map(move |frame| {
                let (w, h) = if is_shared { (9, 12) } else { (w, h.saturating_sub(frame as u32 * jitter).max(1)) };
                let mut sprite = sprite(w, h, if is_shared { frame } else { run * 10 + frame });
                (sprite.shape.source, sprite.folder) = (Size { w: 30, h: 30 }, run / 2);
                (sprite.animation, sprite.may_rotate) = (is_animation.then_some(run), may_rotate);
                sprite
            })
        });
        frames.collect()
    }
}

/// The least side from this one on that the options allow, by trying each.
fn allowed(side: u32, options: &LayoutOptions) -> u32 {
    (side..).find(|side| side % options.multiple_of == 0 && (!options.power_of_two || side.is_power_of_two())).unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 250, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_limit_is_kept_or_refused(sprites in sprites(), options in options()) {
        let outcome = lay_out(&sprites, &options);
        prop_assert_eq!(outcome.is_err(), options.power_of_two && options.multiple_of == 7);
        let Ok(Layout { pages, slots, .. }) = outcome else { return Ok(()) };
        let (padding, mut used) = (options.padding, vec![Size::default(); pages.len()]);
        let edge = if options.edge_padding { padding } else { 0 };
        for (index, (slot, sprite)) in slots.iter().zip(&sprites).enumerate() {
            let (a, Rect { w, h, .. }) = (slot.rect, sprite.shape.kept);
            prop_assert_eq!((a.w, a.h), if slot.rotated { (h, w) } else { (w, h) });
            prop_assert!(a.x.min(a.y) >= edge);
            prop_assert!(!slot.rotated || sprite.may_rotate && options.packer == Packer::Best);
            let page = &mut used[slot.page];
            *page = Size { w: page.w.max(a.x + a.w + edge), h: page.h.max(a.y + a.h + edge) };
            let mut drawn = 0;
            for (other_index, (other, other_sprite)) in slots.iter().zip(&sprites).enumerate() {
                let (b, gap) = (other.rect, 2 * padding);
                if (sprite.shape, sprite.picture) == (other_sprite.shape, other_sprite.picture) {
                    prop_assert!((slot.page, a) == (other.page, b) || slot.page != other.page && options.keep_animations);
                    drawn += usize::from(other.drawn && slot.page == other.page);
                } else if slot.page == other.page && other_index < index {
                    prop_assert!(a.x >= b.x + b.w + gap || b.x >= a.x + a.w + gap || a.y >= b.y + b.h + gap || b.y >= a.y + a.h + gap);
                }
            }
            prop_assert_eq!(drawn, 1);
        }
        for (page, Size { w, h }) in pages.iter().zip(used) {
            let (w, h) = if options.square { (w.max(h), w.max(h)) } else { (w, h) };
            prop_assert_eq!(*page, Size { w: allowed(w, &options), h: allowed(h, &options) });
            prop_assert!(page.area() > 0 && page.w <= options.max_size.w && page.h <= options.max_size.h);
        }

        let mut animations = BTreeMap::<_, (Vec<Item>, BTreeSet<usize>)>::new();
        for (sprite, slot) in sprites.iter().zip(&slots).filter(|(sprite, _)| options.keep_animations && sprite.animation.is_some()) {
            let (frames, pages) = animations.entry(sprite.animation).or_default();
            frames.push(sprite.clone());
            pages.insert(slot.page);
        }
        let mut plain = options.clone();
        plain.keep_animations = false;
        for (frames, _) in animations.values().filter(|(_, pages)| pages.len() > 1) {
            prop_assert!(lay_out(frames, &plain).unwrap().pages.len() > 1, "it fits a page, and is split");
        }
    }
}

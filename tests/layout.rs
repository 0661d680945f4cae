//! Layouts are sound for any input, and their area has a ceiling: improvements pass, and regressions fail.

use aigrette::texture::{Effort, Item, Layout, LayoutOptions, Rect, Shape, Size, lay_out};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn sprite(w: u32, h: u32, picture: usize) -> Item {
    Item::new(Shape::new(Size { w, h }, Rect { x: 0, y: 0, w, h }), picture)
}

fn area(sizes: impl Iterator<Item = (u32, u32)>, effort: Effort) -> u64 {
    let sprites: Vec<_> = sizes.zip(0..).map(|((w, h), picture)| sprite(w, h, picture)).collect();
    let layout = lay_out(&sprites, &LayoutOptions::new(Size { w: 1024, h: 1024 }, 1, effort)).unwrap();
    layout.pages.iter().map(|page| page.area()).sum()
}

#[test]
fn equal_cells_leave_no_gap() {
    assert_eq!(area(std::iter::repeat_n((30, 30), 36), Effort::Balanced), 36 * 32 * 32);
}

#[test]
fn mixed_sizes_on_several_pages_come_close_to_their_own_area() {
    let sizes = || (0..900).map(|i| (8 + i * 37 % 89, 8 + i * 53 % 97));
    let floor: u64 = sizes().map(|(w, h)| u64::from((w + 2) * (h + 2))).sum();
    for (effort, permille) in [(Effort::Fast, 1035), (Effort::Balanced, 1025)] {
        let found = area(sizes(), effort) * 1000 / floor;
        assert!(found <= permille, "{effort:?}: {found} permille of the floor");
    }
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn cells_stay_apart_and_on_pages_that_are_cut_to_fit(
        drawn in prop::collection::vec((1..40u32, 1..40u32, 0..3usize), 0..80),
        (w, h, padding) in (46..200u32, 46..200u32, 0..4u32),
        effort in prop::sample::select(&[Effort::Fast, Effort::Balanced]),
    ) {
        let sprites: Vec<_> = drawn.iter().map(|&(w, h, pixels)| sprite(w, h / 8 + 1, pixels)).chain(
            drawn.iter().map(|&(w, h, pixels)| sprite(w / 8 + 1, h, pixels))).collect();
        let Layout { pages, slots, .. } = lay_out(&sprites, &LayoutOptions::new(Size { w, h }, padding, effort)).unwrap();
        let mut used = vec![Size::default(); pages.len()];
        for (index, (slot, sprite)) in slots.iter().zip(&sprites).enumerate() {
            let a = slot.rect;
            prop_assert!(a.size() == sprite.shape.source && a.x.min(a.y) >= padding);
            let page = &mut used[slot.page];
            *page = Size { w: page.w.max(a.x + a.w + padding), h: page.h.max(a.y + a.h + padding) };
            for (other, other_sprite) in slots.iter().zip(&sprites).take(index) {
                let (b, gap) = (other.rect, 2 * padding);
                if sprite == other_sprite {
                    prop_assert!((slot.page, a) == (other.page, b) && !slot.drawn);
                } else if slot.page == other.page {
                    prop_assert!(a.x >= b.x + b.w + gap || b.x >= a.x + a.w + gap || a.y >= b.y + b.h + gap || b.y >= a.y + a.h + gap);
                }
            }
        }
        prop_assert!(pages.iter().all(|page| page.w <= w && page.h <= h && page.area() > 0));
        prop_assert_eq!(pages, used);
    }
}

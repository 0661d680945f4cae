//! What the layout is told of measured images: the box that each keeps, and which are duplicates, neighbours, or
//! frames of one animation.

use std::collections::BTreeMap;
use std::hash::Hash;

use aigrette::ProjectPath;
use aigrette::texture::{Item, Shape};
use foldhash::HashMap;

use super::animations::{Sequence, split_number};
use super::measure::Source;
use super::options::{Options, Trim};

/// `declared` are the animations that the game is told of. They count instead of those that the files' names suggest.
pub fn items(sources: &[Source], declared: &[Sequence], options: &Options) -> Vec<Item> {
    let animations = numbered(sources.iter().map(|source| animation_of(source.file.origin())));
    let mut animations: Vec<_> = sources
        .iter()
        .zip(animations)
        .map(|(source, number)| animation_of(source.file.origin()).map(|_| number))
        .collect();
    for (sequence, number) in declared.iter().zip(sources.len()..) {
        sequence.frames.iter().for_each(|&frame| animations[frame] = Some(number));
    }
    let mut shapes: Vec<Shape> = sources.iter().map(Source::shape).collect();
    share_boxes(sources, &animations, &mut shapes, options);
    // Pixels count only as "the same as those of sprite N", so a repaint finds the same layout.
    let pictures = numbered(sources.iter().zip(&shapes).map(|(Source { measured, .. }, shape)| {
        let own = measured.shape.kept;
        (!measured.is_blank).then(|| (measured.pixels, own.size(), own.x - shape.kept.x, own.y - shape.kept.y))
    }));
    let folders = numbered(sources.iter().map(|source| source.file.origin().folder()));
    let item = |(index, source): (usize, &Source)| {
        let mut item = Item::new(shapes[index], pictures[index]);
        (item.folder, item.animation, item.may_rotate) = (folders[index], animations[index], source.may_rotate());
        item
    };
    sources.iter().enumerate().map(item).collect()
}

/// For each key, the index of the first that equals it.
fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut firsts = HashMap::default();
    keys.enumerate().map(|(index, key)| *firsts.entry(key).or_insert(index)).collect()
}

/// What the frames of a numbered animation share: their folder, and their names but for the number.
fn animation_of(path: &ProjectPath) -> Option<(&str, String)> {
    Some((path.folder(), split_number(path.name())?.0))
}

/// Gives the frames of an animation and a source size one box, unless that grows them too much, or beyond a page.
fn share_boxes(sources: &[Source], animations: &[Option<usize>], shapes: &mut [Shape], options: &Options) {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, animation) in animations.iter().enumerate() {
        let shares = sources[index].treatment.trim == Some(Trim::Group) && !sources[index].is_stretched();
        if let Some(animation) = animation.filter(|_| shares) {
            groups.entry((animation, shapes[index].source)).or_default().push(index);
        }
    }
    for frames in groups.values() {
        let shown = frames.iter().filter(|&&frame| !sources[frame].measured.is_blank);
        let Some(shared) = shown.map(|&frame| shapes[frame]).reduce(Shape::joined) else { continue };
        let own: u64 = frames.iter().map(|&frame| shapes[frame].kept.size().area()).sum();
        let growth = shared.kept.size().area() * frames.len() as u64 - own;
        let is_cheap = u128::from(growth) * 100 <= u128::from(own) * u128::from(options.group_growth());
        if is_cheap && options.limits().check(&shared, frames.iter().all(|&frame| sources[frame].may_rotate())).is_ok()
        {
            frames.iter().for_each(|&frame| shapes[frame] = shared);
        }
    }
}

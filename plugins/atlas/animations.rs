//! Frames whose names differ only in a final number are an animation, in the order of those numbers. The frames of an
//! Aseprite file have the animations of its tags instead.

use std::collections::BTreeMap;

use aigrette::Diagnostic;
use aigrette::formats::animation::Animation;
use aigrette::formats::artwork::ArtFormat;
use aigrette::formats::variant::split_scale;
use aigrette::texture::Image;

use super::super::tags::{self, TaggedFrames};
use super::measure::MeasuredImage;

/// An animation, by the indices of its frames.
pub struct Sequence {
    /// What the full names of its frames start with.
    pub name: String,
    pub frames: Vec<usize>,
    tag: Option<TaggedFrames>,
}

pub fn without_extension(name: &str) -> &str {
    let known = || Image::EXTENSIONS.iter().chain(ArtFormat::EXTENSIONS);
    let is_extension = |(_, end): &(&str, &str)| known().any(|known| end.eq_ignore_ascii_case(known));
    name.rsplit_once('.').filter(is_extension).map_or(name, |(stem, _)| stem)
}

/// `hero/walk@2x` and `7`, of `hero/walk_07@2x.png`.
pub fn split_number(name: &str) -> Option<(String, &str)> {
    let name = without_extension(name);
    let (name, scale) = name.split_at(split_scale(name).0.len());
    let inner = name.strip_suffix(')').unwrap_or(name);
    let start = inner.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = Some(&inner[start.len()..]).filter(|digits| !digits.is_empty())?;
    Some((start.trim_end_matches(['_', '-', '.', ' ', '/', '(']).to_owned() + scale, number.trim_start_matches('0')))
}

/// `is_default` is whether those count of which neither the options nor the rules say so.
pub fn find(names: &[&str], sources: &[MeasuredImage], atlas: &str, is_default: bool) -> Vec<Sequence> {
    let mut found = BTreeMap::<String, Vec<_>>::new();
    for (index, (name, source)) in names.iter().zip(sources).enumerate() {
        let counts = source.settings.is_animated(is_default) && !tags::is_frame(&source.file);
        if let Some((start, number)) = counts.then(|| split_number(name)).flatten() {
            found.entry(if start.is_empty() { atlas.to_owned() } else { start }).or_default().push((
                number.len(),
                number,
                index,
            ));
        }
    }
    let sequences = found.into_iter().filter(|(_, frames)| frames.len() > 1).map(|(name, mut frames)| {
        frames.sort_unstable();
        Sequence { name, frames: frames.into_iter().map(|(.., index)| index).collect(), tag: None }
    });
    let of_tag = |tag: TaggedFrames| Sequence { name: tag.name(names), frames: tag.frames.clone(), tag: Some(tag) };
    sequences.chain(tagged(sources).0.into_iter().map(of_tag)).collect()
}

/// The tags of the imported images, and a warning for each tag of which some frames are missing. The artist has asked for these
/// animations, so only `animations = false` turns them off.
pub fn tagged(sources: &[MeasuredImage]) -> (Vec<TaggedFrames>, Vec<Diagnostic>) {
    let wanted = sources.iter().enumerate().filter(|(_, source)| source.settings.is_animated(true));
    tags::find(wanted.map(|(index, source)| (index, &source.file)))
}

impl Sequence {
    /// Under its full name, for an engine that has all animations in one table. Its tag gives its pace, or else the rules
    /// of its first frame.
    pub fn global(&self, keys: &[&str], sources: &[MeasuredImage]) -> Animation {
        let mut animation = Animation::new(&self.name, self.frames.iter().map(|&at| keys[at].to_owned()).collect());
        if let Some(tag) = &self.tag {
            return tag.timed(animation);
        }
        let first = &sources[self.frames[0]].settings;
        animation.frame_rate = first.frame_rate.unwrap_or(animation.frame_rate);
        animation.repeat = first.repeat.unwrap_or(animation.repeat);
        animation
    }

    /// Under a name that is as short as the keys of its frames.
    pub fn local(&self, keys: &[&str], sources: &[MeasuredImage]) -> Animation {
        let start = split_number(keys[self.frames[0]]).map(|(start, _)| start).filter(|start| !start.is_empty());
        let mut animation = self.global(keys, sources);
        animation.name = self.tag.as_ref().map(|tag| tag.name(keys)).or(start).unwrap_or(animation.name);
        animation
    }
}

/// Sorts `walk_2` before `walk_10`, so that the frames of an animation lie in their order.
pub fn natural_key(name: &str) -> (Vec<u8>, &str) {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run);
    }
    (key, name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_number_is_the_last_thing_before_the_scale_and_the_extension() {
        for name in ["a/walk_07.png", "a/walk7", "a/walk/007.PNG", "a/walk (7)", "a/walk.7"] {
            assert_eq!(super::split_number(name), Some(("a/walk".to_owned(), "7")));
        }
        assert_eq!(super::split_number("walk_7@2x.png"), Some(("walk@2x".to_owned(), "7")));
        assert_eq!(["a7/walk", "7up.png", "a@2x"].map(super::split_number), [None, None, None]);
    }
}

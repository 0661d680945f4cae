//! The animations that imported images bring with them. They are the same whether the images are loose or in an atlas.

use std::collections::BTreeMap;

use aigrette::formats::animation::Animation;
use aigrette::formats::artwork::Tag;
use aigrette::texture::Image;
use aigrette::{Diagnostic, File, Imported};

/// A tag, with the images that it plays.
pub struct TaggedFrames {
    tag: Option<String>,
    /// The number of the first frame in its file.
    first_number: usize,
    /// The indices of the images, in the order in which they play.
    pub frames: Vec<usize>,
    durations: Vec<u32>,
    repeat: i32,
}

/// Whether the image is a frame of a file that has its own animations.
pub fn is_frame(image: &File) -> bool {
    image.imported().is_some_and(|imported| imported.picture.number.is_some())
}

/// The tags of these images, each given with its index. A tag of which only some frames are there gives a warning instead.
pub fn find<'a>(images: impl Iterator<Item = (usize, &'a File)>) -> (Vec<TaggedFrames>, Vec<Diagnostic>) {
    let mut files = BTreeMap::<_, (&[Tag], BTreeMap<usize, (usize, u32)>)>::new();
    for (index, Imported { source, picture, tags, .. }) in images.filter_map(|(at, file)| Some((at, file.imported()?)))
    {
        if let Some((number, duration)) = picture.number.zip(picture.duration) {
            let (_, frames) = files.entry((source, &picture.part)).or_insert((tags, BTreeMap::new()));
            frames.entry(number).or_insert((index, duration));
        }
    }
    let (mut found, mut warnings) = (Vec::new(), Vec::new());
    for ((source, _), (tags, present)) in files {
        for Tag { name, frames: numbers, repeat } in tags {
            let (frames, durations): (Vec<_>, _) =
                numbers.iter().filter_map(|number| present.get(number).copied()).unzip();
            if frames.len() == numbers.len() {
                found.push(TaggedFrames {
                    tag: name.clone(),
                    first_number: numbers[0],
                    frames,
                    durations,
                    repeat: *repeat,
                });
            } else if !frames.is_empty() {
                let what = name.as_ref().map_or("this file".to_owned(), |name| format!("the tag `{name}`"));
                let warning =
                    Diagnostic::warning(format!("{what} is no animation, because its frames are not kept together"));
                warnings.push(warning.file(source).help("have all its frames in one atlas, or all loose"));
            }
        }
    }
    (found, warnings)
}

impl TaggedFrames {
    /// `hero/walk` for the tag `walk`, if the frames' keys are `hero_0`, `hero_1` and so on. It is `hero` if the file has no tags.
    pub fn name(&self, keys: &[&str]) -> String {
        let key = keys[self.frames[0]];
        let numbered = key.rsplit_once(&format!("_{}", self.first_number));
        let is_image = |(_, end): &(&str, &str)| Image::EXTENSIONS.contains(end);
        let file = numbered.or_else(|| key.rsplit_once('.').filter(is_image)).map_or(key, |(start, _)| start);
        self.tag.as_ref().map_or_else(|| file.to_owned(), |tag| format!("{file}/{tag}"))
    }

    /// Gives an animation of these frames the durations and the repeat count of the tag.
    pub fn timed(&self, mut animation: Animation) -> Animation {
        let milliseconds: f64 = self.durations.iter().copied().map(f64::from).sum();
        animation.frame_rate = (self.durations.len() as f64 * 1e6 / milliseconds).round() / 1e3;
        (animation.durations, animation.repeat) = (self.durations.clone(), self.repeat);
        animation
    }
}

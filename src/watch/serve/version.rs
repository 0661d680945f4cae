//! One state of the output, and what a page that runs an earlier one must do about it.
//!
//! Files are matched by their origins, so an image can be swapped although its hashed name has changed.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use crate::pipeline::Release;
use crate::pipeline::input::InputSnapshot;
use crate::refs::Site;
use crate::store::cache;
use crate::texture::Image;
use crate::{Digest, File, ProjectPath};

pub struct Build {
    pub number: u64,
    site: Site,
    /// The digest of the config, of what commands read outside the chain, of the tags and slices of imported files, and of all the input but working files and the pixels of images.
    rest: Option<Digest>,
    /// By their origins, which stay when a hash changes their paths.
    files: BTreeMap<ProjectPath, Published>,
}

#[derive(PartialEq)]
struct Published {
    path: ProjectPath,
    digest: Option<Digest>,
    /// Whether a command made it, as it makes a page of an atlas.
    made: bool,
    /// Whether it names other files, and so changes when they get new names or places.
    refers: bool,
}

/// A file that has new bytes, and perhaps a new address.
#[derive(Serialize)]
pub struct HotUpdate {
    origin: ProjectPath,
    from: String,
    to: String,
    image: bool,
    made: bool,
}

fn is_image(path: &ProjectPath) -> bool {
    path.has_extension(Image::EXTENSIONS) || path.has_extension(&["avif", "svg"])
}

/// The path of a URL, with every character that might mean something there encoded.
pub fn address(path: &str) -> String {
    const SPECIAL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    format!("/{}", utf8_percent_encode(path, SPECIAL))
}

impl Build {
    pub fn new(number: u64, input: &InputSnapshot, release: &Release) -> Self {
        let sources = input.listing.files.iter().filter(|file| !file.path.is_working_file());
        // The borders of a nine-patch are read once, by whatever is made of it.
        let is_swapped = |path: &ProjectPath| is_image(path) && !path.stem().ends_with(".9");
        let sources =
            sources.map(|file| (&file.path, file.contents.known_digest().filter(|_| !is_swapped(&file.path))));
        let mut outside = release.outside.digests();
        outside
            .retain(|(path, _)| !ProjectPath::new(path).is_ok_and(|path| is_swapped(&path) || path.is_working_file()));
        // A game reads tags, durations and slices once, when it starts. All frames of a file have the same tags.
        let settings = release.imported.iter().filter_map(File::imported);
        let settings = settings.map(|one| (&one.picture, (one.picture.number == Some(0)).then_some(&one.tags)));
        let published = |file: &File| Published {
            path: file.path().clone(),
            digest: file.contents().known_digest(),
            made: input.listing.file(file.origin().as_str()).is_none() && file.imported().is_none(),
            refers: release.references.as_ref().is_some_and(|graph| graph.from(file.path()).next().is_some()),
        };
        let concerns_pages = |file: &&File| {
            !file.path().is_working_file()
                || release.references.as_ref().is_some_and(|graph| graph.to(file.path()).next().is_some())
        };
        Self {
            number,
            site: input.rules.site.clone(),
            rest: cache::key(&(&input.config.text, sources.collect::<Vec<_>>(), outside, settings.collect::<Vec<_>>()))
                .ok(),
            files: release
                .files
                .iter()
                .filter(concerns_pages)
                .map(|file| (file.origin().clone(), published(file)))
                .collect(),
        }
    }

    /// The files that differ from those of `earlier`, or `None` if more than images changed and a page must reload.
    pub fn since(&self, earlier: &Self) -> Option<Vec<HotUpdate>> {
        if self.site.root != earlier.site.root || !self.files.keys().eq(earlier.files.keys()) {
            return None;
        }
        let changed = self.files.iter().zip(earlier.files.values()).filter(|((_, new), old)| new != old);
        let renewal = |((origin, new), old): ((&ProjectPath, &Published), &Published)| {
            let (image, made) = (is_image(&new.path), new.made);
            let (from, to) = (self.address_of(&old.path), self.address_of(&new.path));
            (self.rest == earlier.rest && (image || new.refers)).then(|| HotUpdate {
                origin: origin.clone(),
                from,
                to,
                image,
                made,
            })
        };
        changed.map(renewal).collect()
    }

    /// The present address of the file that had this path, from the root, in `earlier`.
    pub fn successor(&self, path: &ProjectPath, earlier: &Self) -> Option<String> {
        let (origin, old) = earlier.files.iter().find(|(_, file)| self.served_path(&file.path) == path.as_str())?;
        self.files.get(origin).filter(|new| new.path != old.path).map(|new| self.address_of(&new.path))
    }

    fn served_path<'p>(&self, path: &'p ProjectPath) -> &'p str {
        self.site.below_root(path.as_str())
    }

    fn address_of(&self, path: &ProjectPath) -> String {
        address(self.served_path(path))
    }
}

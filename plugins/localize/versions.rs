//! Which files are versions of which plain file, and in which language.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::Catalog;
use aigrette::formats::FileFormat;
use aigrette::formats::variant::split_ending;
use aigrette::{Context, Diagnostic, ProjectPath, Result};

use super::tags;

/// For each plain path, the files that can take its place, by their tags.
#[derive(Default)]
pub struct Versions {
    pub by_plain: BTreeMap<ProjectPath, BTreeMap<String, ProjectPath>>,
}

impl Versions {
    pub fn find(known: &[String], catalog: &Catalog, cx: &Context) -> Result<Self> {
        let mut all = Self::default();
        for file in cx.files().filter(|file| cx.selects(file)) {
            let Some((plain, tag)) = tags::split(file.path(), known) else { continue };
            if let Some(other) = all.by_plain.entry(plain.clone()).or_default().insert(tag.clone(), file.path().clone())
            {
                let error = Diagnostic::error(format!("this file and {other} are both the `{tag}` version of {plain}"));
                return Err(error.file(file.path()).help("remove one of them"));
            }
        }
        all.add_pages(catalog, cx);
        Ok(all)
    }

    /// The best version of each plain file for these tags, of which the first is the most exact. All formats and scales of one
    /// file come from one language.
    pub fn choose(&self, wanted: &[String]) -> Vec<(&ProjectPath, &ProjectPath)> {
        let best = |(plain, all): (_, &BTreeMap<String, _>)| {
            Some((plain, wanted.iter().position(|tag| all.contains_key(tag))?))
        };
        let ranks: Vec<(&ProjectPath, usize)> = self.by_plain.iter().filter_map(best).collect();
        let mut of_family = BTreeMap::new();
        for (family, rank) in ranks.iter().filter_map(|&(plain, rank)| Some((family(plain)?, rank))) {
            of_family.entry(family).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
        }
        let is_best =
            |&(plain, rank): &(&ProjectPath, usize)| family(plain).is_none_or(|family| of_family[&family] == rank);
        ranks.into_iter().filter(is_best).map(|(plain, rank)| (&self.by_plain[plain][&wanted[rank]], plain)).collect()
    }

    /// Each version with its plain path and its tag.
    pub fn files(&self) -> impl Iterator<Item = (&ProjectPath, &ProjectPath, &str)> {
        self.by_plain.iter().flat_map(|(plain, all)| all.iter().map(move |(tag, file)| (file, plain, tag.as_str())))
    }

    /// Tools name pages freely: `title.fr.fnt` may have the page `title_fr_0.png`. That is then the French version of the
    /// first page of `title.fnt`, because a manifest or the engine may know the page by its plain name.
    fn add_pages(&mut self, catalog: &Catalog, cx: &Context) {
        let references = &catalog.references;
        // Phaser takes a page from its pack, whatever the descriptor says.
        let mut listed_pages = BTreeMap::new();
        for asset in
            catalog.assets().iter().filter(|asset| catalog.manifest_of(asset).is_pack && asset.variants.len() == 1)
        {
            let (images, others): (Vec<_>, Vec<_>) =
                asset.files().partition(|file| FileFormat::of_name(file) == Some(FileFormat::Image));
            if let ([descriptor], [_, ..]) = (&others[..], &images[..]) {
                listed_pages.insert(*descriptor, Vec::from_iter(images.into_iter().cloned()));
            }
        }
        let has_plain = self.files().filter(|(_, plain, _)| cx.file(plain).is_some());
        let tagged: BTreeSet<&ProjectPath> = has_plain.map(|(file, ..)| file).collect();
        let mut pages = Vec::new();
        for (descriptor, plain, tag) in self.files() {
            let own = references.companions(descriptor);
            let plain_pages = listed_pages.get(plain).cloned().unwrap_or_else(|| references.companions(plain));
            for (page, plain_page) in own.iter().zip(&plain_pages) {
                let is_only_of = |page, descriptor| references.descriptors_of(page).all(|other| other == descriptor);
                if !tagged.contains(page)
                    && page != plain_page
                    && is_only_of(page, descriptor)
                    && is_only_of(plain_page, plain)
                    && page.extension() == plain_page.extension()
                    && cx.file(page).is_some_and(|file| !cx.excludes(file))
                {
                    pages.push((plain_page.clone(), tag.to_owned(), page.clone()));
                }
            }
        }
        for (plain, tag, page) in pages {
            if !self.by_plain.get(&plain).is_some_and(|all| all.contains_key(&tag)) {
                self.by_plain.values_mut().for_each(|all| all.retain(|_, file| *file != page));
                self.by_plain.entry(plain).or_default().insert(tag, page);
            }
        }
        self.by_plain.retain(|_, all| !all.is_empty());
    }
}

/// What all scales of an image, or all formats of a sound, have in common. A game loads any one of those.
pub fn family(path: &ProjectPath) -> Option<String> {
    let start = format!("{}/{}", path.folder(), split_ending(path.name()).0);
    match FileFormat::of_name(path)? {
        FileFormat::Sound => Some(start),
        FileFormat::Image => Some(format!("{start}.{}", path.extension()?)),
        _ => None,
    }
}

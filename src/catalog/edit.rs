//! Changes to the catalog. They are collected first and written at once, so a thousand changes cost one pass over each manifest.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{Asset, Catalog, Change, Changes, Kind, Listing, Manifest};
use crate::engines::egret;
use crate::engines::pack::{self, Writer};
use crate::refs::link::Role;
use crate::{Context, Diagnostic, ProjectPath, Result};

/// Changes to the assets, for [`apply`](Self::apply). The manifests, the groups and the files follow.
///
/// ```
/// # use aigrette::{Chain, ProjectPath, catalog::Asset, on_finish, testing::Test};
/// let add_credits = on_finish(|cx| {
///     let path = ProjectPath::new("assets/credits.txt")?;
///     cx.create_file(&path, "Art: Mia")?;
///     let catalog = cx.catalog()?;
///     let mut edit = catalog.edit();
///     edit.add(Asset::new("credits", &path).in_group("menu"));
///     edit.apply(cx)
/// });
/// let chain = Chain::new(aigrette::builtins()).step("scan").command("credits", add_credits).step("phaser-pack");
/// let run = Test::new(chain).file("assets/hit.ogg", "").run();
/// assert!(run.text("assets/pack.json")?.contains(r#"{"type":"text","key":"credits","url":"assets/credits.txt"}"#));
/// # aigrette::Result::<()>::Ok(())
/// ```
#[must_use = "nothing changes until `apply`"]
pub struct Edit<'a> {
    catalog: &'a Catalog,
    /// By the indices of the manifests.
    changes: BTreeMap<usize, Changes>,
    /// The new assets that name no manifest.
    unplaced: Vec<Asset>,
    /// The keys that groups must name in the place of an asset's, by its id.
    successors: HashMap<usize, Vec<String>>,
    /// The assets whose files go, unless something else needs them; and the word for what happened to them.
    leaving: Vec<(&'a Asset, &'static str)>,
    /// The keys that a plugin brings into each manifest.
    new_keys: Vec<(usize, String, Kind)>,
    /// Likewise the keys that `expand` brings, each once.
    expanded_keys: BTreeMap<(usize, String), Kind>,
    /// Why a plugin's merge would break the game.
    fault: Option<Diagnostic>,
}

impl Catalog {
    /// Starts a list of changes.
    pub fn edit(&self) -> Edit<'_> {
        let (changes, unplaced, successors, leaving, expanded_keys) = Default::default();
        Edit { catalog: self, changes, unplaced, successors, leaving, new_keys: Vec::new(), expanded_keys, fault: None }
    }
}

impl<'a> Edit<'a> {
    /// Lists a new asset in the manifest of the closest parent folder, and in its groups. A group that is missing is made.
    pub fn add(&mut self, asset: Asset) {
        self.unplaced.push(asset);
    }

    /// Like [`add`](Self::add), for the manifest of this index.
    #[doc(hidden)]
    pub fn add_to(&mut self, manifest: usize, asset: Asset) {
        self.changes.entry(manifest).or_default().added.push(asset);
    }

    /// Takes an asset out of its manifest and its groups. Its files are removed too, unless something else refers to them.
    pub fn remove(&mut self, asset: &'a Asset) {
        self.unlist(asset);
        self.leaving.push((asset, "removed"));
    }

    /// Like [`remove`](Self::remove), but its files stay.
    #[doc(hidden)]
    pub fn unlist(&mut self, asset: &Asset) {
        self.change(asset, Change::Replace(Vec::new()));
        self.successors.insert(asset.listing.id, Vec::new());
    }

    /// Gives an asset other keys or files. Its entry keeps all other fields, and it stays in its groups. If `new` names other
    /// groups, it gets a new entry in those. Files that only the old asset had are removed.
    pub fn replace(&mut self, old: &'a Asset, mut new: Asset) {
        self.leaving.push((old, "replaced"));
        if new.file() != old.file()
            && new.type_name == old.type_name
            && new.frames == old.frames
            && !old.is_plain_image()
        {
            (new.type_name, new.frames) = Default::default();
        }
        if !new.groups.is_empty() && new.groups != old.groups {
            self.unlist(old);
            return self.add_to(old.listing.manifest, new);
        }
        self.successors.extend((new.key() != old.key()).then(|| (old.listing.id, vec![new.key().to_owned()])));
        self.update(old, new);
    }

    /// Like [`replace`](Self::replace), but all files stay.
    #[doc(hidden)]
    pub fn update(&mut self, old: &Asset, new: Asset) {
        self.change(old, Change::Update(Box::new(Asset { listing: old.listing.clone(), ..new })));
    }

    /// Puts several assets in the place of one, and in all its groups. Their keys lack the prefix of a Phaser section. All
    /// files stay.
    #[doc(hidden)]
    pub fn expand(&mut self, old: &Asset, new: Vec<Asset>) {
        let (manifest, prefix) = (old.listing.manifest, old.key().get(..old.listing.key_prefix).unwrap_or_default());
        // A pack may list one file in several sections.
        for (key, kind) in new.iter().map(|asset| ([prefix, asset.key()].concat(), asset.kind)) {
            self.expanded_keys.entry((manifest, key)).or_insert(kind);
        }
        self.successors.insert(old.listing.id, new.iter().map(|asset| asset.key().to_owned()).collect());
        self.change(old, Change::Replace(new));
    }

    /// Puts an atlas in the place of these images, which are its frames now. Every group that loaded one of the images loads the
    /// atlas. `atlas` has several assets in a format with a descriptor for each page.
    ///
    /// It is an error, from `apply`, if an image would lose a key or a file, or if its engine cannot load the atlas in its place.
    pub fn merge(&mut self, images: impl IntoIterator<Item = &'a Asset>, atlas: Vec<Asset>) {
        let images: Vec<&Asset> = images.into_iter().collect();
        let frames: HashSet<&str> = atlas.iter().flat_map(|asset| &asset.frames).map(String::as_str).collect();
        let fault = |image: &&Asset| {
            let (manifest, key) = (self.catalog.manifest_of(image), image.key());
            let lost = image.as_frames().find(|(key, _)| image.keys.len() > 1 && !frames.contains(key));
            let formats = manifest
                .atlas_formats()
                .filter(|formats| atlas.iter().any(|asset| !formats.contains(&&*asset.listing.format)));
            let (cause, remedy) = match (lost, formats) {
                _ if !image.is_plain_image() || image.files().count() > 1 => (
                    format!("`{key}` is not a single plain image, so it cannot become a frame"),
                    "merge only `Catalog::mergeable_images`".to_owned(),
                ),
                (Some((lost, _)), _) => {
                    (format!("the key `{lost}` would be lost"), "pack the frames of `Asset::as_frames`".to_owned())
                }
                (_, Some(formats)) => (
                    format!("{} cannot load `{key}` from an atlas in this format", manifest.engine),
                    format!("choose the `format` `{}`", formats.join("` or `")),
                ),
                _ => return None,
            };
            Some(Diagnostic::error(cause).file(&manifest.path).help(remedy))
        };
        self.fault = self.fault.take().or_else(|| images.iter().find_map(fault));
        let manifest = images.first().map(|image| image.listing.manifest);
        self.new_keys.extend(
            manifest
                .into_iter()
                .flat_map(|number| atlas.iter().map(move |asset| (number, asset.key().to_owned(), Kind::Atlas))),
        );
        self.merge_checked(images, atlas);
    }

    /// Like [`merge`](Self::merge), for a caller that has checked the images and the keys.
    #[doc(hidden)]
    pub fn merge_checked(&mut self, images: impl IntoIterator<Item = &'a Asset>, mut atlas: Vec<Asset>) {
        let mut placed = HashSet::default();
        let keys: Vec<String> = atlas.iter().map(|asset| asset.key().to_owned()).collect();
        let mut images: Vec<&Asset> = images.into_iter().collect();
        images.sort_by_key(|image| image.listing.id);
        images.dedup_by_key(|image| image.listing.id);
        for image in images {
            let (manifest, Listing { section, .. }) = (self.catalog.manifest_of(image), &image.listing);
            let is_first = placed.insert((image.listing.manifest, section));
            is_first.then(|| atlas.iter_mut().for_each(|asset| asset.listing.frames_are_keys = manifest.is_pack));
            self.change(image, Change::Replace(if is_first { atlas.clone() } else { Vec::new() }));
            // Where frames are global, a group that names a frame loads its atlas.
            if !manifest.conventions.frames_are_global && atlas.iter().all(|asset| asset.type_name != "sheet") {
                self.successors.insert(image.listing.id, keys.clone());
            }
            self.leaving.push((image, "merged"));
        }
    }

    fn change(&mut self, Asset { listing, .. }: &Asset, change: Change) {
        self.changes.entry(listing.manifest).or_default().entries.insert((listing.section, listing.index), change);
    }

    /// Writes the changes. For `on_finish` only.
    pub fn apply(mut self, cx: &mut Context) -> Result<()> {
        for asset in std::mem::take(&mut self.unplaced) {
            let manifest = self.catalog.nearest_manifest(asset.file()).ok_or_else(|| {
                Diagnostic::error(format!("there is no manifest to list `{}` in", asset.key()))
                    .help("put `scan` before this command")
            })?;
            self.new_keys.extend(asset.keys.iter().map(|key| (manifest, key.clone(), asset.kind)));
            self.add_to(manifest, asset);
        }
        self.describe_new_assets(cx)?;
        self.check()?;
        let (Catalog { manifests, references, .. }, assets, renamed) =
            (self.catalog, self.catalog.assets(), self.renamed_keys());
        let (mut texts, none) = (Vec::new(), Changes::default());
        for (number, Manifest { path, folder, engine, is_pack, .. }) in manifests.iter().enumerate() {
            // A group may name an asset of another res manifest.
            let Some(changes) = self.changes.get(&number).or((!is_pack && !renamed.is_empty()).then_some(&none)) else {
                continue;
            };
            let listed = &references.scanned[path];
            if !cx.file(path).is_some_and(|file| file.contents().is(&listed.contents)) {
                let error = Diagnostic::error("the manifest has changed since this command got the catalog");
                return Err(error.file(path).help("call `Context::catalog` again after each change to a manifest"));
            }
            let text = match (&listed.document.role, engine.rules().pack()) {
                (Role::ResManifest(manifest), _) => egret::assets::edit(manifest, folder, changes, &renamed),
                (Role::Pack(pack), Some(rules)) => {
                    let writer =
                        Writer { rules, references, pack: path, assets: &[], own_animations: Default::default() };
                    pack::assets::edit(pack, changes, |new| &assets[new.listing.id], &writer, cx)
                        .map_err(|error| error.file(path))?
                }
                _ => continue,
            };
            texts.push((path, text));
        }
        texts.into_iter().try_for_each(|(path, text)| cx.replace(path, text))?;
        self.remove_unused_files(cx)
    }

    fn check(&mut self) -> Result<()> {
        self.fault.take().map_or(Ok(()), Err)?;
        let expanded = std::mem::take(&mut self.expanded_keys).into_iter();
        self.new_keys.extend(expanded.map(|((manifest, key), kind)| (manifest, key, kind)));
        if self.new_keys.is_empty() {
            return Ok(());
        }
        // Phaser has a table of keys for each type of asset, and one for all textures.
        let slot = |number: usize, key: &str, kind: Kind| {
            let is_typed = self.catalog.manifests[number]
                .engine
                .rules()
                .pack()
                .is_some_and(|rules| rules.has_cache_for_each_type());
            (number, key.to_owned(), is_typed && !matches!(kind, Kind::Image | Kind::Spritesheet | Kind::Atlas), kind)
        };
        let mut taken = HashSet::default();
        let mut claim = |(number, key, is_typed, kind): (usize, String, bool, Kind)| {
            taken.insert((number, key, is_typed.then_some(kind)))
        };
        for asset in self.catalog.assets().iter().filter(|asset| self.change_of(asset).is_none()) {
            asset.keys.iter().for_each(|key| _ = claim(slot(asset.listing.manifest, key, asset.kind)));
        }
        let described = |number: usize, key: &str| {
            self.changes[&number].added.iter().find(|asset| asset.key() == key).map(|asset| asset.kind)
        };
        for (number, key, kind) in &self.new_keys {
            let kind = if *kind == Kind::Other { described(*number, key).unwrap_or(*kind) } else { *kind };
            if !claim(slot(*number, key, kind)) {
                let error = Diagnostic::error(format!("two assets would have the key `{key}`"));
                return Err(error
                    .file(&self.catalog.manifests[*number].path)
                    .help("give the new asset another key, or replace the old one"));
            }
        }
        Ok(())
    }

    fn change_of(&self, Asset { listing, .. }: &Asset) -> Option<&Change> {
        self.changes.get(&listing.manifest)?.entries.get(&(listing.section, listing.index))
    }

    fn describe_new_assets(&mut self, cx: &Context) -> Result<()> {
        for (&number, Changes { entries, added }) in &mut self.changes {
            let changed = entries.values_mut().flat_map(|change| match change {
                Change::Update(asset) => std::slice::from_mut(&mut **asset),
                Change::Replace(assets) => assets,
            });
            for asset in changed.chain(added).filter(|asset| asset.type_name.is_empty()) {
                if let Some(missing) = asset.files().find(|file| cx.file(file).is_none()) {
                    let error =
                        Diagnostic::error(format!("the file of the asset `{}` is not in the chain", asset.key()));
                    return Err(error.file(missing).help("call `Context::create_file` before `apply`"));
                }
                asset.describe(self.catalog.manifests[number].engine, &*cx.references()?, cx)?;
            }
        }
        Ok(())
    }

    /// What the group keys of res manifests become. A key may also name a frame of an asset that goes.
    fn renamed_keys(&self) -> HashMap<&str, Vec<&str>> {
        if self.successors.is_empty() {
            return HashMap::default();
        }
        let (names, references) = (self.catalog.names(), &self.catalog.references);
        let keys = references.manifests().flat_map(|(_, manifest)| manifest.groups()).flat_map(|group| group.keys());
        let renamed = keys.filter_map(|key| {
            let successors = self.successors.get(&names.lookup(key)?.listing.id)?;
            let has_namesake =
                names.resources(key).iter().any(|other| !self.successors.contains_key(&other.listing.id));
            (!has_namesake).then(|| (key, successors.iter().map(String::as_str).collect()))
        });
        renamed.collect()
    }

    fn remove_unused_files(&self, cx: &mut Context) -> Result<()> {
        let references = &self.catalog.references;
        let mut files: HashMap<&ProjectPath, &str> = HashMap::with_capacity(self.leaving.len());
        self.leaving.iter().for_each(|&(asset, how)| files.extend(asset.files().map(|file| (file, how))));

        let staying = self.catalog.assets().iter().flat_map(|asset| match self.change_of(asset) {
            None => std::slice::from_ref(asset),
            Some(Change::Update(new)) => std::slice::from_ref(&**new),
            Some(Change::Replace(new)) => new,
        });
        let added = self.changes.values().flat_map(|changes| &changes.added);
        staying.chain(added).flat_map(Asset::files).for_each(|file| _ = files.remove(file));
        for (&path, how) in &files {
            let is_user = |to: &&crate::refs::Reference| {
                !to.is_listing() && references.pack(to.from()).is_none() && !files.contains_key(to.from())
            };
            let reason = match references.to(path).find(is_user) {
                Some(user) if user.is_computed() => format!("{} may compute its path", user.from()),
                Some(user) => format!("{} may use the file", user.from()),
                None if references.is_well_known(path) => "browsers ask for it by name".to_owned(),
                None => {
                    cx.file(path).is_some().then(|| cx.remove(path)).transpose()?;
                    continue;
                }
            };
            cx.report(Diagnostic::note(format!("is {how}, and published too, since {reason}")).file(path));
        }
        Ok(())
    }
}

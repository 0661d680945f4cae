//! Reads the manifests of the chain as one list of assets and groups.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Asset, Conventions, Group, Kind};
use crate::engines::egret::names::Names;
use crate::engines::{Engine, egret, pack};
use crate::refs::{References, Use};
use crate::{Context, ProjectPath, Result};

/// The assets that the manifests list. It is a snapshot: after a change to the files, ask [`Context::catalog`] again.
///
/// ```
/// # use aigrette::{Chain, catalog::Kind, on_finish, testing::Test};
/// let list_sounds = on_finish(|cx| {
///     let catalog = cx.catalog()?;
///     let sounds = catalog.assets().iter().filter(|asset| asset.kind == Kind::Sound);
///     cx.create_file("sounds.txt", sounds.map(|sound| sound.key()).collect::<Vec<_>>().join("\n"))
/// });
/// let test = Test::new(Chain::new(aigrette::builtins()).step("scan").command("list-sounds", list_sounds));
/// assert_eq!(test.file("assets/sfx/hit.ogg", "").run().text("sounds.txt")?, "sfx/hit");
/// # aigrette::Result::<()>::Ok(())
/// ```
pub struct Catalog {
    assets: Arc<Vec<Asset>>,
    /// The res manifests, and then the packs.
    #[doc(hidden)]
    pub manifests: Vec<Manifest>,
    #[doc(hidden)]
    pub groups: Vec<Group>,
    #[doc(hidden)]
    pub references: Arc<References>,
}

/// All that a catalog reads from the manifests.
struct Listed {
    assets: Arc<Vec<Asset>>,
    manifests: Vec<Manifest>,
    groups: Vec<Group>,
}

/// A res manifest, a Phaser pack or a Pixi manifest.
#[doc(hidden)]
#[derive(Clone)]
pub struct Manifest {
    pub path: ProjectPath,
    /// The folder at which its URLs start, and in which new atlases lie.
    pub folder: String,
    pub engine: Engine,
    pub conventions: Conventions,
    pub is_pack: bool,
}

impl Manifest {
    /// Whether the engine's manifest can give an asset several keys.
    pub fn has_aliases(&self) -> bool {
        self.engine.rules().pack().is_some()
    }

    /// Whether the engine plays a sound that is a part of a longer file.
    pub fn has_audio_sprites(&self) -> bool {
        self.engine.rules().pack().is_some()
    }

    /// Whether a sheet makes the engine load the sheets that it names.
    pub fn loads_linked_sheets(&self) -> bool {
        self.engine.rules().loads_linked_sheets()
    }

    /// The atlas formats into which its images can be merged, or `None` for all.
    pub fn atlas_formats(&self) -> Option<&'static [&'static str]> {
        self.engine.rules().pack().filter(|_| self.is_pack).map(|rules| rules.keyed_formats())
    }
}

impl Context {
    /// The assets that the manifests list now.
    pub fn catalog(&self) -> Result<Catalog> {
        Ok(Catalog::of(self.references()?))
    }
}

impl Listed {
    fn read(references: &References) -> Self {
        let res_manifest = |(path, _): (&ProjectPath, _)| {
            let file = &references.scanned[path];
            let engine = references.engine.of_manifest(file.is_generated, &file.origin);
            let conventions =
                if file.is_generated { engine.rules().scanned_manifest().1 } else { Conventions::NAMED_BY_GAME };
            let folder = references.resource_root(path).to_owned();
            Manifest { path: path.clone(), folder, engine, conventions, is_pack: false }
        };
        let mut manifests: Vec<_> = references.manifests().map(res_manifest).collect();
        let (mut assets, mut groups) = egret::assets::read(references);
        for (path, listed) in references.packs() {
            let (engine, number) = (listed.engine(), manifests.len());
            if let Some(rules) = engine.rules().pack() {
                pack::assets::read((number, path, listed), rules, references, (&mut assets, &mut groups));
                let (folder, conventions) = (path.folder().to_owned(), Conventions::NAMED_BY_PACK);
                manifests.push(Manifest { path: path.clone(), folder, engine, conventions, is_pack: true });
            }
        }
        for (number, group) in groups.iter().enumerate() {
            for &member in &group.assets {
                let Asset { groups, listing, .. } = &mut assets[member];
                if listing.groups.last() != Some(&number) {
                    listing.groups.push(number);
                    groups.push(group.name.clone());
                }
            }
        }
        Self { assets: assets.into(), manifests, groups }
    }
}

impl Catalog {
    pub(crate) fn of(references: Arc<References>) -> Self {
        let Listed { assets, manifests, groups } = &*references.view(|| Listed::read(&references));
        Self { assets: assets.clone(), manifests: manifests.clone(), groups: groups.clone(), references }
    }

    /// Gives each asset the keys that `aliases` makes of its own, except those that another asset has or would get. It changes no file.
    #[doc(hidden)]
    pub fn add_aliases(&mut self, aliases: impl Fn(&str) -> Vec<String>) {
        let wanted = |asset: &Asset| asset.keys.iter().flat_map(|key| aliases(key)).collect::<BTreeSet<_>>();
        let mut claims = BTreeMap::<String, usize>::new();
        self.assets.iter().flat_map(wanted).for_each(|key| *claims.entry(key).or_default() += 1);
        for asset in Arc::make_mut(&mut self.assets) {
            let free = wanted(asset).into_iter().filter(|key| claims[key] == 1 && !asset.keys.contains(key));
            asset.keys.extend(Vec::from_iter(free));
        }
    }

    /// All assets, in the order of their manifests.
    pub fn assets(&self) -> &[Asset] {
        &self.assets
    }

    /// The images under the command's `include` that can safely become frames. It leaves out, for example, the pages of fonts,
    /// images with a normal map, and images that the game's code needs whole.
    pub fn mergeable_images(&self, cx: &Context) -> Result<Vec<&Asset>> {
        let (whole, uses) = (self.whole_images(), cx.uses()?);
        let is_mergeable = |image: &&Asset| {
            let is_only_listed = |file: &ProjectPath| {
                self.references.to(file).all(|to| self.references.is_manifest(to.from()) || to.is_computed())
            };
            image.is_plain_image()
                && image.listing.fault.is_none()
                && !whole.contains_key(&image.listing.id)
                && image
                    .keys
                    .iter()
                    .all(|key| [Use::NeedsWhole, Use::Tiles].iter().all(|&how| uses.user(key, how).is_none()))
                && image
                    .file()
                    .and_then(|file| cx.file(file))
                    .is_some_and(|file| cx.selects(file) && is_only_listed(file.path()))
        };
        Ok(self.assets.iter().filter(is_mergeable).collect())
    }

    /// The folder for new assets: that of the game's main manifest.
    pub fn folder(&self) -> &str {
        self.nearest_manifest(None).map_or("", |number| &self.manifests[number].folder)
    }

    /// The manifest for a new asset with this file. A game that has packs loads by those.
    pub(super) fn nearest_manifest(&self, file: Option<&ProjectPath>) -> Option<usize> {
        let rating = |(number, manifest): &(usize, &Manifest)| {
            let is_above = file.is_some_and(|file| file.lies_under(&manifest.folder));
            let is_default = manifest.path.name() == "default.res.json";
            let is_loaded = manifest.is_pack && manifest.engine == self.engine();
            (is_loaded, is_above, if is_above { manifest.folder.len() } else { 0 }, is_default, usize::MAX - number)
        };
        self.manifests.iter().enumerate().max_by_key(rating).map(|(number, _)| number)
    }

    /// The asset that has this key. Of several, it is the last.
    pub fn get(&self, key: &str) -> Option<&Asset> {
        self.assets.iter().rfind(|asset| asset.keys.iter().any(|own| own == key))
    }

    /// The folder of the manifest that lists this asset. Put new files for the asset there.
    pub fn folder_of(&self, asset: &Asset) -> &str {
        &self.manifest_of(asset).folder
    }

    #[doc(hidden)]
    pub fn manifest_of(&self, asset: &Asset) -> &Manifest {
        &self.manifests[asset.listing.manifest]
    }

    /// The engine of the game.
    #[doc(hidden)]
    pub fn engine(&self) -> Engine {
        self.references.engine.known().or(self.manifests.last().map(|manifest| manifest.engine)).unwrap_or(Engine::None)
    }

    /// The name of the atlas format that the engine loads with no help from us.
    #[doc(hidden)]
    pub fn native_atlas_format(&self) -> &'static str {
        self.engine().rules().atlas_format()
    }

    /// The path of the manifest that `scan` makes for this folder.
    #[doc(hidden)]
    pub fn new_manifest_in(&self, folder: &str) -> Result<ProjectPath> {
        let name = self.references.engine.for_folder(folder).rules().scanned_manifest().0;
        ProjectPath::new(&format!("./{folder}/{name}"))
    }

    /// The one namespace of the assets and the frames in all res manifests.
    #[doc(hidden)]
    pub fn names(&self) -> Names<'_, Asset> {
        Names::new(self.assets.iter().filter(|asset| !self.manifest_of(asset).is_pack))
    }

    /// The files that each group lists, with all their variants. Groups of one name are one.
    #[doc(hidden)]
    pub fn files_by_group(&self) -> BTreeMap<&str, BTreeSet<&ProjectPath>> {
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for Group { name, assets, .. } in &self.groups {
            groups.entry(name.as_str()).or_default().extend(assets.iter().flat_map(|&id| self.assets[id].files()));
        }
        groups
    }

    /// The sets of files of which a game loads one.
    #[doc(hidden)]
    pub fn alternatives(&self) -> impl Iterator<Item = Vec<&ProjectPath>> {
        let several = self.assets.iter().filter(|asset| asset.variants.len() > 1);
        let sprites = self.assets.iter().filter(|asset| asset.kind == Kind::Sound && asset.companions.len() > 1);
        let variants = several.map(|asset| asset.variants.iter().map(|variant| &variant.file).collect());
        variants.chain(sprites.map(|sprite| sprite.companions.iter().collect()))
    }

    /// The images that their manifests or their engines need whole, by their ids, each with the reason.
    #[doc(hidden)]
    pub fn whole_images(&self) -> HashMap<usize, String> {
        let (in_packs, listed): (Vec<_>, Vec<_>) =
            self.assets.iter().partition(|asset| self.manifest_of(asset).is_pack);
        let (mut reasons, names) = (pack::assets::whole_images(&in_packs), self.names());
        for assets in listed.chunk_by(|a, b| self.manifest_of(a).engine == self.manifest_of(b).engine) {
            reasons.extend(self.manifest_of(assets[0]).engine.rules().whole_images(assets));
        }
        let reason =
            |image: &Asset| Some((image.listing.id, egret::assets::why_whole(image, &names, &self.references)?));
        reasons.extend(listed.into_iter().filter(|asset| asset.is_plain_image()).filter_map(reason));
        reasons
    }
}

//! Which images become frames of which atlas. When unsure, an image stays loose, and a note gives the reason.

use std::collections::{BTreeMap, BTreeSet};

use super::texture_merger::Members;
use aigrette::catalog::{Asset, Catalog, Conventions, Grouping, Manifest};
use aigrette::refs::{Use, Uses};
use aigrette::texture::{Encoding, Image};
use aigrette::{Context, Diagnostic, File, ProjectPath, Result};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::super::refusal::refuse;
use super::super::rule_globs::GlobIndex;
use super::super::scan;
use super::animations::natural_key;
use super::choices::{FrameLayout, Keyed, Keys, NineSlice, Ungrouped};
use super::measure::{InputImage, NotMergeable};
use super::options::AtlasOptions;

/// The images of one atlas, all from one manifest.
pub struct AtlasPlan<'a> {
    pub name: String,
    /// Whether its name and its images follow from what the user wrote, whatever the images are like.
    pub is_chosen: bool,
    /// Whether Aigrette made up its name, which may then change so that it hides no other.
    pub has_own_name: bool,
    /// Whether the game finds each image by its key alone, so that an image can also be loose or in another atlas.
    pub has_global_frames: bool,
    /// Whether some of its images may go into another atlas, for a group that needs only those.
    pub may_split: bool,
    pub manifest: &'a Manifest,
    pub conventions: Conventions,
    pub members: Vec<Member<'a>>,
    /// With the rules for this atlas applied.
    pub options: AtlasOptions,
}

impl<'a> AtlasPlan<'a> {
    /// Another atlas like this one.
    pub fn sibling(&self, name: String, members: Vec<Member<'a>>) -> Self {
        Self { name, has_own_name: true, members, options: self.options.clone(), ..*self }
    }
}

/// An image under one of its keys.
pub struct Member<'a> {
    /// Without the prefix that a Phaser section puts before it.
    pub name: &'a str,
    pub asset: &'a Asset,
    pub image: InputImage,
    /// The indices of the rules that match it.
    rules: BTreeSet<usize>,
}

impl Member<'_> {
    /// Says why it stays loose. That is a fault if it has a setting that only a frame can have.
    pub fn stays_loose(&self, reason: &str) -> Diagnostic {
        match self.image.settings.needs_frame {
            Some(key) => Diagnostic::error(format!(
                "a rule's {key} is for frames, and this image stays loose: {reason}"
            ))
            .help("have it merged, take it out of that rule's `match`, or give it `loose = true` in a later rule"),
            None if self.image.is_nine_patch && !self.image.settings.is_loose => {
                Diagnostic::warning(format!("the marks of a nine-patch will show, since it stays loose: {reason}"))
                    .help("have it merged, or give it `loose = true` in a rule if that is right")
            }
            None => Diagnostic::note(format!("stays loose: {reason}")),
        }
        .file(self.image.file.path())
    }
}

/// An atlas within one manifest.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum AtlasTarget<'a> {
    /// By a prefix, a list or a scanned folder.
    Chosen(String),
    /// By the groups that load it, and perhaps a folder.
    Found { folder: Option<String>, groups: &'a [usize] },
}

/// What is known of one image before the others are looked at.
struct Candidate<'a> {
    image: InputImage,
    /// The list under `atlases` that has the name of its atlas.
    list: Option<&'a str>,
    /// The globs of the rules that match it.
    globs: BTreeSet<(usize, usize)>,
    /// Its atlas, or why it stays loose.
    target: Result<AtlasTarget<'a>, String>,
}

struct AtlasSelection<'a> {
    options: &'a AtlasOptions,
    catalog: &'a Catalog,
    uses: &'a Uses,
    lists: GlobIndex<'a>,
    list_names: Vec<&'a str>,
    rules: GlobIndex<'a>,
    /// Why the catalog needs an image whole, by the asset's id.
    whole: HashMap<usize, String>,
    texture_scale: Result<f64, &'a ProjectPath>,
}

pub fn plans<'a>(
    options: &'a AtlasOptions,
    catalog: &'a Catalog,
    uses: &'a Uses,
    merged: &Members,
    cx: &mut Context,
) -> Result<Vec<AtlasPlan<'a>>> {
    let selection = AtlasSelection {
        options,
        catalog,
        uses,
        lists: GlobIndex::new(options.atlases.values())?,
        list_names: options.atlases.keys().map(String::as_str).collect(),
        rules: GlobIndex::new(options.rules.iter().map(|rule| &rule.globs))?,
        whole: catalog.whole_images(),
        texture_scale: catalog.references.texture_scale(),
    };
    let (mut unused_lists, mut unused_globs) =
        (BTreeSet::from_iter(selection.list_names.clone()), selection.rules.patterns());
    let (mut atlases, mut dropped_fields) = (BTreeMap::<_, Vec<Member>>::new(), HashSet::default());
    let images = Vec::from_iter(catalog.assets().iter().filter(|asset| asset.is_plain_image()));
    let candidates: Vec<_> =
        images.par_iter().with_min_len(64).map(|asset| selection.candidate(asset, merged, cx)).collect();
    for (asset, candidate) in images.into_iter().zip(candidates) {
        let (manifest, key) = (catalog.manifest_of(asset), asset.key());
        let Some(Candidate { image, list, globs, target }) = candidate else {
            let reason =
                if asset.is_external() { "is on another host" } else { "is missing, or lies in several roots" };
            cx.report(asset.locate(Diagnostic::note(format!("`{key}` stays loose: it {reason}")).file(&manifest.path)));
            continue;
        };
        list.into_iter().for_each(|name| _ = unused_lists.remove(name));
        globs.iter().for_each(|glob| _ = unused_globs.remove(glob));
        let (rules, is_loose) = (BTreeSet::from_iter(globs.into_iter().map(|(rule, _)| rule)), image.settings.is_loose);
        let mut members = asset
            .keys
            .iter()
            .zip(std::iter::repeat_n((image, rules), asset.keys.len()))
            .map(|(key, (image, rules))| Member { name: &key[asset.listing.key_prefix..], asset, image, rules });
        let mut warn = |cause: String, remedy: &str| {
            cx.report(asset.locate(Diagnostic::warning(cause).file(&manifest.path).help(remedy)))
        };
        match (if is_loose { Err("a rule says so".to_owned()) } else { target }, asset.listing.fault) {
            (Err(reason), _) => members.next().into_iter().for_each(|first| cx.report(first.stays_loose(&reason))),
            (Ok(_), Some((fault, remedy))) => warn(format!("`{key}` stays loose: {fault}"), remedy),
            (Ok(target), None) => {
                for field in
                    asset.listing.other_fields.iter().filter(|field| dropped_fields.insert((&manifest.path, *field)))
                {
                    let cause =
                        format!("frames have no place for the field `{field}`, which `{key}` is the first to lose");
                    warn(cause, "if the game reads that field, list the images that have it under `exclude`");
                }
                atlases.entry((&manifest.path, asset.listing.section, target)).or_default().extend(members);
            }
        }
    }
    let lists = unused_lists.iter().map(|name| format!("the list of the atlas `{name}` has no image of a manifest"));
    let rules = unused_globs.iter().map(|&(rule, index)| {
        format!(
            "the rule for `{}` matches no image of a manifest, and no atlas",
            options.rules[rule].globs.patterns()[index]
        )
    });
    for warning in lists.chain(rules).map(Diagnostic::warning) {
        cx.report(warning.file("aigrette.toml").help("correct its globs, which start at the project's folder"));
    }

    let mut idle_rules: BTreeSet<usize> = (0..options.rules.len()).collect();
    unused_globs.iter().for_each(|(rule, _)| _ = idle_rules.remove(rule));
    let mut plans = Vec::new();
    for ((.., target), members) in atlases.into_iter().filter(|(_, members)| !members.is_empty()) {
        members.iter().flat_map(|member| &member.rules).for_each(|rule| _ = idle_rules.remove(rule));
        plans.extend(selection.plan(&target, members, merged).map_err(|error| cx.report(error.file("aigrette.toml"))));
    }
    for (rule, key) in
        idle_rules.into_iter().filter_map(|rule| Some((&options.rules[rule], options.atlas_key(&options.rules[rule])?)))
    {
        let warning = Diagnostic::warning(format!("{rule} has `{key}`, and matches only images that stay loose"));
        cx.report(warning.file("aigrette.toml").help("use `variants` or `optimize` for those"));
    }
    Ok(plans)
}

impl<'a> AtlasSelection<'a> {
    /// `None` if the asset's file is not in the chain.
    fn candidate(&self, asset: &'a Asset, merged: &Members, cx: &Context) -> Option<Candidate<'a>> {
        let (options, file) = (self.options, cx.file(asset.file()?)?.clone());
        let target = self.target(asset, &file, merged);
        let list = match &target {
            Ok(AtlasTarget::Chosen(name)) => options.atlases.get_key_value(name).map(|(name, _)| name.as_str()),
            _ => None,
        };
        let atlas = target.as_ref().ok().filter(|_| !options.rules.is_empty());
        let atlas = atlas.map(|target| self.name(target, self.catalog.manifest_of(asset)));
        let (globs, mut settings) = (self.rules.matching(&file, &atlas.unwrap_or_default()), options.settings());
        let rules = BTreeSet::from_iter(globs.iter().map(|&(rule, _)| rule));
        rules.into_iter().for_each(|rule| options.rules[rule].set_for_image(&mut settings));
        let mut image = InputImage::new(file, settings, cx);
        image.learn(asset, &self.catalog.references, self.uses);
        let target = target.and_then(|target| self.why_loose(asset, &image, cx).map_or(Ok(target), Err));
        Some(Candidate { image, list, globs, target })
    }

    /// A format may bring its own conventions, as Egret's sheets do.
    fn conventions(&self, manifest: &Manifest) -> Conventions {
        self.options.format().loader().conventions.filter(|_| !manifest.is_pack).unwrap_or(manifest.conventions)
    }

    /// The image's atlas, or the reason for having none.
    fn target(&self, asset: &'a Asset, file: &File, merged: &Members) -> Result<AtlasTarget<'a>, String> {
        // Of several lists that have the file, the one with the longest glob counts.
        let length =
            |&(list, index): &(usize, usize)| self.options.atlases[self.list_names[list]].patterns()[index].len();
        if let Some((list, _)) = self.lists.matching(file, "").into_iter().rev().max_by_key(length) {
            return Ok(AtlasTarget::Chosen(self.list_names[list].to_owned()));
        }
        if let Some(name) = merged.get(file.origin()) {
            return Ok(AtlasTarget::Chosen(name.clone()));
        }
        let (manifest, key) =
            (self.catalog.manifest_of(asset), &asset.key()[asset.listing.key_prefix.min(asset.key().len())..]);
        let conventions = self.conventions(manifest);
        let chosen = |name: Option<&str>, lack: &str| {
            name.map(|name| AtlasTarget::Chosen(name.to_owned())).ok_or_else(|| lack.to_owned())
        };
        let is_lossless = !matches!(self.options.encoding, Encoding::Jpeg | Encoding::WebpLossy | Encoding::Avif);
        let folder = match (self.options.by.unwrap_or(conventions.grouping), conventions.merges_by_path) {
            (Grouping::List, _) => return Err("no list under `atlases` has it".into()),
            (Grouping::Tag, _) => {
                let name = scan::tagged_atlas(scan::naming_path(file, &manifest.folder), &manifest.folder);
                return chosen(name.as_deref(), "no folder above it has the tag `{tps}`");
            }
            (Grouping::Prefix, _) => return chosen(prefix(key), "its name has no prefix"),
            (_, true) if is_lossless && file.path().has_extension(&["jpg", "jpeg"]) => {
                return Err(NotMergeable::Lossy.reason().into());
            }
            (Grouping::Group, true) => return chosen(asset.groups.first().map(String::as_str), "no group has it"),
            (Grouping::Folder, true) => {
                let folders = scan::folders(scan::naming_path(file, &manifest.folder), &manifest.folder);
                let name = folders.join(if key.starts_with(&(folders.join(".") + ".")) { "." } else { "/" });
                return chosen(Some(name.as_str()).filter(|_| !folders.is_empty()), "it lies in no folder of its own");
            }
            (Grouping::Group, false) if !asset.groups.is_empty() => None,
            (Grouping::Group, false) if self.options.ungrouped == Ungrouped::Loose => {
                return Err("no group has it".into());
            }
            (Grouping::Group | Grouping::Folder, false) => Some(file.origin().folder().to_owned()),
        };
        if let Some((script, group)) =
            asset.groups.iter().find_map(|group| Some((self.uses.user(group, Use::Lists)?, group)))
        {
            Err(format!("{script} asks for the resources of the group `{group}`"))
        } else if let Some(script) = self.uses.user(asset.key(), Use::SinglesOut) {
            Err(format!("{script} frees it"))
        } else if let Some(field) = asset.listing.other_fields.first().filter(|_| !manifest.is_pack) {
            Err(format!("frames have no place for its field `{field}`"))
        } else {
            Ok(AtlasTarget::Found { folder, groups: &asset.listing.groups })
        }
    }

    /// What to call the atlas, if that name is free. It must be no group's, not even one that code makes: some of
    /// Egret's loaders keep groups and resources in one table, and end a group when its namesake has loaded.
    fn name(&self, target: &AtlasTarget, manifest: &Manifest) -> String {
        let name = match target {
            AtlasTarget::Chosen(name) => return name.clone(),
            AtlasTarget::Found { folder: Some(folder), .. } => folder.rsplit('/').next().unwrap_or_default().to_owned(),
            AtlasTarget::Found { groups, .. } => {
                Vec::from_iter(groups.iter().take(3).map(|&group| &*self.catalog.groups[group].name)).join("_")
            }
        };
        let name = if name.is_empty() { manifest.path.stem() } else { &name };
        name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_") + "_atlas"
    }

    /// Why an image that has an atlas to go to stays loose all the same.
    fn why_loose(&self, asset: &Asset, InputImage { file, settings, .. }: &InputImage, cx: &Context) -> Option<String> {
        let (manifest, references) = (self.catalog.manifest_of(asset), &self.catalog.references);
        let Conventions { needs_opt_in, merges_by_path, .. } = self.conventions(manifest);
        let keys = || asset.keys.iter().map(String::as_str);
        let is_code = |from: &ProjectPath| from.has_extension(&["js", "mjs", "cjs", "css", "html", "htm"]);
        let mut users = references.to(file.path()).filter(|to| match () {
            () if to.is_listing() || manifest.is_pack && references.is_manifest(to.from()) => false,
            // It is enough that the file is published too, unless Egret takes the computed path for the name.
            () if to.is_computed() => !merges_by_path && asset.key().ends_with(&format!("/{}", file.path().name())),
            () => !merges_by_path || references.is_descriptor(to.from()) || to.follows() && !is_code(to.from()),
        });
        let is_sliced = asset.nine_slice.is_some() || settings.borders.is_some();
        Some(if needs_opt_in && settings.keyed == Keyed::Loose {
            format!("{} lists it by a key, and `keyed` is \"loose\"", manifest.path)
        } else if cx.file(&manifest.path).is_some_and(|manifest| cx.excludes(manifest)) || !cx.selects(file) {
            "`include` or `exclude` leaves it out".to_owned()
        } else if self.options.nine_slice == NineSlice::Loose && is_sliced && !manifest.is_pack {
            "it has a `scale9grid`, and `nine-slice` is \"loose\"".to_owned()
        } else if let (true, Err(script)) = (self.options.format().loader().has_texture_scale, self.texture_scale) {
            format!("{script} may change Egret's texture scale factor, which a sheet has to know")
        } else if let Some(user) = users.next() {
            format!("{} uses the file", user.from())
        } else if let Some(reason) = self.whole.get(&asset.listing.id) {
            reason.clone()
        } else if let Some(script) =
            keys().find_map(|key| self.uses.user(key, Use::NeedsWhole)).filter(|_| !merges_by_path)
        {
            format!("{script} needs it as an image of its own")
        } else if let Some(map) = keys().chain([file.origin().stem()]).find_map(|name| self.uses.user(name, Use::Tiles))
        {
            format!("{map} has a tileset of its name")
        } else {
            return file.path().has_extension(&["ktx", "pvr"]).then(|| NotMergeable::Format.reason().to_owned());
        })
    }

    fn plan(&self, target: &AtlasTarget, mut members: Vec<Member<'a>>, merged: &Members) -> Result<AtlasPlan<'a>> {
        members.sort_by_cached_key(|member| natural_key(member.name));
        let manifest = self.catalog.manifest_of(members[0].asset);
        let (name, conventions, mut options) =
            (self.name(target, manifest), self.conventions(manifest), self.options.clone());
        // As in `tileSprite(0, 0, 64, 64, "ui", frame)`, where code computes the frame.
        if conventions.merges_by_path
            && self.uses.user(&name, Use::Stretches).is_some()
            && !members.iter().any(|one| one.image.is_stretched)
        {
            members.iter_mut().for_each(|member| member.image.is_stretched = true);
        }
        // A rule counts for an atlas if it matches the atlas's name, or all of its images.
        for &index in BTreeSet::from_iter(members.iter().flat_map(|member| &member.rules)) {
            let (rule, other) =
                (&self.options.rules[index], || members.iter().find(|member| !member.rules.contains(&index)));
            if let Some((key, other)) = options.apply(rule).and_then(|key| Some((key, other()?))) {
                let cause = format!("`{key}` is for whole atlases, and `{name}` also has {}", other.image.file.path());
                let remedy = "match the atlas's name, or give these images a list of their own under `atlases`";
                return Err(rule.blame(Diagnostic::error(cause).help(remedy)));
            }
        }
        options
            .check_pages()
            .and_then(|()| options.check_fallback())
            .map_err(|error| error.introduced(&format!("under the rules for the atlas `{name}`,")))?;
        let (engine, is_chosen) = (manifest.engine, matches!(target, AtlasTarget::Chosen(_)));
        // Code may ask an atlas that the user listed, or one with short keys, for its frames.
        let is_listed = self.options.atlases.contains_key(&name)
            || members.iter().any(|one| merged.contains_key(one.image.file.origin()));
        let has_global_frames = !conventions.merges_by_path && !is_listed && options.keys != Some(Keys::Short);
        match manifest.atlas_formats() {
            Some(_) if options.layout != FrameLayout::Rect => refuse(
                &format!("the images of a {engine} pack are drawn as sprites, which cannot show meshes"),
                "give their atlas the `layout` `rect`, or leave them loose",
            ),
            Some(formats) if !formats.contains(&&*options.format.0) => refuse(
                &format!("the images of a {engine} pack cannot be merged in this `format`"),
                &format!("choose `{}`", formats.join("` or `")),
            ),
            _ if options.strip_extensions && !conventions.keys_may_change => refuse(
                &format!("`strip-extensions` would change the keys that {} gives", manifest.path),
                "drop it; it is for `pack`, and for a manifest that `scan` makes",
            ),
            _ => Ok(AtlasPlan {
                name,
                is_chosen,
                has_own_name: !is_chosen,
                has_global_frames,
                may_split: is_chosen && has_global_frames && options.split_by_group,
                manifest,
                conventions,
                members,
                options,
            }),
        }
    }
}

/// What stands before a name's first dot, unless only an image's extension follows.
pub fn prefix(name: &str) -> Option<&str> {
    let (prefix, rest) = name.split_once('.')?;
    let is_extension = Image::EXTENSIONS.iter().chain(&["svg", "avif"]).any(|known| rest.eq_ignore_ascii_case(known));
    (!prefix.is_empty() && !rest.is_empty() && !is_extension).then_some(prefix)
}

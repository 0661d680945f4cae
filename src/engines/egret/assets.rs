//! Between the resources of res manifests and the catalog's assets.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::manifest::{Manifest, Resource};
use super::names::{Named, Names};
use crate::ProjectPath;
use crate::catalog::{Asset, Change, Changes, Group, Kind, Listing};
use crate::files::path::has_byte;
use crate::formats::sheet::{read_grid, write_grid};
use crate::formats::variant::Variant;
use crate::refs::{References, Use};

impl Named for Asset {
    fn name(&self) -> &str {
        self.key()
    }

    fn subkeys(&self) -> impl Iterator<Item = &str> {
        self.frames.iter().map(String::as_str)
    }
}

/// The assets and the groups of all res manifests. A group may name a resource of another manifest.
pub fn read(references: &References) -> (Vec<Asset>, Vec<Group>) {
    let mut assets = Vec::new();
    for (number, (path, manifest)) in references.manifests().enumerate() {
        let first = assets.len();
        assets.par_extend(manifest.resources.par_iter().enumerate().with_min_len(128).map(|(index, resource)| {
            let listing = Listing { id: first + index, manifest: number, index, ..Listing::default() };
            asset_of(resource, listing, path, references)
        }));
    }
    let (names, mut groups) = (Names::new(assets.iter()), Vec::new());
    for (number, (_, manifest)) in references.manifests().enumerate() {
        for group in manifest.groups() {
            let members = group.keys().filter_map(|key| names.of_key(key)).map(|asset| asset.listing.id);
            groups.push(Group { name: group.name().to_owned(), manifest: number, assets: members.collect() });
        }
    }
    (assets, groups)
}

fn asset_of(resource: &Resource, listing: Listing, manifest: &ProjectPath, references: &References) -> Asset {
    let listed = resource.variants();
    let locate = |variant: &Variant<String>| Some(variant.at(references.file_at(manifest, &variant.file)?));
    let mut variants: Vec<Variant> = match listed.is_empty() {
        true => {
            references.resource_file(manifest, resource).map_or_else(Vec::new, |file| vec![Variant::new(file, 1.0, "")])
        }
        false => listed.iter().filter_map(locate).collect(),
    };
    if let Some(first) = variants.first_mut() {
        first.pivots = resource.parsed("pivots").unwrap_or_default();
        first.scale9grids = resource.parsed("scale9grids").unwrap_or_default();
    }
    let (name, grid) = (resource.name(), resource.field("scale9grid"));
    let nine_slice = grid.and_then(read_grid);
    let frames: Vec<String> = resource.subkeys().map(str::to_owned).collect();
    let fault = if has_byte(name, *b",#") || name.is_empty() {
        Some(("a name that is empty or has `,` or `#` cannot stand in `subkeys`", "rename the resource"))
    } else {
        let fault = ("its `scale9grid` is not four whole numbers", "write it as \"x,y,width,height\"");
        (grid.is_some() && nine_slice.is_none()).then_some(fault)
    };
    let others =
        resource.keys().filter(|key| !["name", "type", "url", "scale9grid", "pivots", "animations"].contains(key));
    Asset {
        keys: [name.to_owned()]
            .into_iter()
            .chain(resource.parsed::<Vec<String>>("aliases").unwrap_or_default())
            .collect(),
        kind: if frames.is_empty() { Kind::of_type(resource.kind()) } else { Kind::Atlas },
        companions: variants.first().map(|first| references.companions(&first.file)).unwrap_or_default(),
        variants,
        groups: Vec::new(),
        nine_slice,
        frames,
        animations: resource.parsed("animations").unwrap_or_default(),
        type_name: resource.kind().to_owned(),
        listing: Listing {
            position: resource.position,
            url: resource.url().to_owned(),
            other_fields: others.map(str::to_owned).collect(),
            fault,
            ..listing
        },
    }
}

/// The resource for an asset. `old` has the fields to keep that the asset knows nothing of. URLs start at `root`.
fn resource_of(asset: &Asset, old: Option<&Resource>, root: &str) -> Resource {
    let variants: Vec<_> = asset.variants.iter().map(|variant| variant.at(variant.file.url_from(root))).collect();
    let first = variants.first().cloned().unwrap_or_else(|| Variant::new(asset.listing.url.clone(), 1.0, ""));
    // Egret's sheets have the grids on their frames, and no pivots.
    let lists_settings = asset.type_name != "sheet";
    let fields = [
        ("name", json!(asset.key())),
        ("type", json!(asset.type_name)),
        ("url", json!(first.file)),
        ("aliases", json!(asset.keys.get(1..))),
        ("scale9grid", json!(asset.nine_slice.map(write_grid))),
        ("subkeys", json!(asset.frames.join(","))),
        ("scale9grids", json!(lists_settings.then_some(&first.scale9grids))),
        ("pivots", json!(lists_settings.then_some(&first.pivots))),
        ("animations", json!(asset.animations)),
        ("variants", json!((variants.len() > 1 || first.scale != 1.0).then_some(&variants))),
    ];
    let start = old.cloned().unwrap_or_else(|| Resource::new(asset.key(), &asset.type_name, &first.file));
    fields.into_iter().fold(start, |resource, (key, value)| {
        let is_empty = [Value::Null, json!(""), json!([]), json!({})].contains(&value);
        match resource.field(key) {
            None if is_empty => resource,
            Some(text) if value == text => resource,
            _ => resource.with(key, if is_empty { Value::Null } else { value }),
        }
    })
}

/// The text of a manifest after these changes. `renamed` has the keys that groups must name in the place of others.
pub fn edit(manifest: &Manifest, root: &str, changes: &Changes, renamed: &HashMap<&str, Vec<&str>>) -> String {
    let new = |asset| resource_of(asset, None, root);
    let resources =
        manifest.resources.iter().enumerate().flat_map(|(index, old)| match changes.entries.get(&(0, index)) {
            None => vec![old.clone()],
            Some(Change::Update(asset)) => vec![resource_of(asset, Some(old), root)],
            Some(Change::Replace(assets)) => assets.iter().map(new).collect(),
        });
    let mut edited = manifest.with_resources(resources.chain(changes.added.iter().map(new)).collect());

    let mut joining = BTreeMap::<&str, Vec<&str>>::new();
    for asset in &changes.added {
        asset.groups.iter().for_each(|group| joining.entry(group).or_default().push(asset.key()));
    }
    for group in edited.groups_mut().iter_mut().filter(|group| group.keys().any(|key| renamed.contains_key(key))) {
        group.set_keys(&distinct(group.keys().flat_map(|key| renamed.get(key).cloned().unwrap_or_else(|| vec![key]))));
    }
    for (name, keys) in joining {
        let group = edited.group_mut(name);
        group.set_keys(&distinct(group.keys().chain(keys)));
    }
    edited.write()
}

fn distinct<'a>(keys: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::default();
    keys.filter(|key| seen.insert(key.trim())).map(str::to_owned).collect()
}

/// The text of a manifest in which each group key that names a frame names its atlas instead, once and in the same place.
/// Egret frees a sheet only through a group that names the sheet itself.
pub fn with_atlases_in_groups(manifest: &Manifest, names: &Names) -> String {
    let mut manifest = manifest.clone();
    for group in manifest.groups_mut() {
        let mut atlases = HashSet::default();
        let keys = group.keys().filter_map(|key| match names.lookup(key).filter(|_| !names.is_ambiguous(key)) {
            Some(atlas) if atlas.subkeys().next().is_some() => atlases.insert(atlas.name()).then(|| atlas.name()),
            _ => Some(key),
        });
        group.set_keys(&keys.map(str::to_owned).collect::<Vec<_>>());
    }
    manifest.write()
}

/// Why an image must keep a resource of its own in the one namespace that all res manifests share.
pub fn why_whole(image: &Asset, names: &Names<Asset>, references: &References) -> Option<String> {
    let is_loaded = |sheet| references.to(sheet).next().is_some();
    if names.resources(image.key()).len() > 1 {
        Some("several resources have its name, and loaders differ on which counts".to_owned())
    } else {
        let is_frame =
            names.holder(image.key()).is_some() || references.user(image.key(), Use::Holds).is_some_and(is_loaded);
        is_frame.then(|| "a frame of a sheet has its name too".to_owned())
    }
}

//! Names an atlas's files, resources and frames so that they hide nothing in the game's one namespace.

use aigrette::catalog::{Asset, Catalog, Names};
use aigrette::formats::normal_page;
use aigrette::{Context, Diagnostic, Result, count};
use foldhash::{HashMap, HashSet};

use super::choices::Keys;
use super::packed::PackedAtlas;
use super::select::{AtlasPlan, Member};
use super::write::{self, Destination, numbered};

/// An error for each atlas whose name is taken.
pub fn clashes(plans: &[AtlasPlan], catalog: &Catalog) -> Vec<Diagnostic> {
    let (names, mut spellings, mut errors) = (catalog.names(), HashMap::default(), Vec::new());
    // No game asks for an atlas in a pack by its name.
    let named = plans.iter().filter(|plan| !plan.has_own_name && !plan.manifest.is_pack);
    for (plan, example) in named.filter_map(|plan| Some((plan, plan.members.first()?.name))) {
        let name = plan.name.as_str();
        let other = *spellings.entry((&plan.manifest.folder, name.to_lowercase())).or_insert(name);
        let error = if let Some(taken) = names.lookup(name) {
            let (owner, place) = if taken.key() == name { ("resource", "for") } else { ("frame", "in") };
            let cause = format!(
                "`{example}` belongs to the atlas `{name}`, but the {owner} {place} {} has that name",
                taken.listing.url
            );
            Diagnostic::error(cause)
                .help(format!("rename that {owner} or the atlas, or list the images under `exclude`"))
        } else if other != name {
            Diagnostic::error(format!(
                "the atlases `{other}` and `{name}` claim one path, as they differ only by letter case"
            ))
            .help(format!("spell the prefix of `{example}` as `{other}`, or choose another"))
        } else {
            continue;
        };
        errors.push(error.file(&plan.manifest.path));
    }
    errors
}

/// Gives each atlas that the user did not name a name that nothing has. Egret also knows each frame as `atlas.frame`,
/// so no resource's name may start so.
pub fn name_found(plans: &mut [AtlasPlan], catalog: &Catalog) {
    if plans.iter().all(|plan| !plan.has_own_name) {
        return;
    }
    let listed = catalog.assets().iter().filter(|asset| !catalog.manifest_of(asset).is_pack);
    let names = listed.flat_map(|asset| asset.frames.iter().chain(&asset.keys)).map(String::as_str);
    let groups =
        catalog.groups.iter().filter(|group| !catalog.manifests[group.manifest].is_pack).map(|group| &*group.name);
    let chosen = plans.iter().filter(|plan| !plan.has_own_name).map(|plan| plan.name.as_str());
    let first_part = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
    let mut taken: HashSet<String> = names.chain(groups).chain(chosen).map(first_part).collect();
    for plan in plans.iter_mut().filter(|plan| plan.has_own_name) {
        plan.name = first_free(&plan.name, |name| !taken.contains(&name.to_lowercase()));
        taken.insert(plan.name.to_lowercase());
    }
}

/// Hands out names that nothing has.
pub struct Namer<'a> {
    names: Names<'a, Asset>,
    texture_scale: Option<f64>,
    /// The names that atlases have, or will ask for.
    reserved: HashSet<String>,
    given: HashSet<String>,
    /// The keys of all packs.
    keys: HashSet<&'a str>,
    /// The lower-case names of all files, in whatever folder.
    files: HashSet<String>,
}

impl<'a> Namer<'a> {
    pub fn new(plans: &[AtlasPlan], catalog: &'a Catalog, cx: &Context) -> Self {
        let in_packs = catalog.assets().iter().filter(|asset| catalog.manifest_of(asset).is_pack);
        Self {
            keys: in_packs.flat_map(|asset| asset.keys.iter().map(|key| &key[asset.listing.key_prefix..])).collect(),
            names: catalog.names(),
            texture_scale: catalog.references.texture_scale().ok(),
            reserved: plans.iter().map(|plan| plan.name.clone()).collect(),
            given: HashSet::default(),
            // Commands that follow may want these.
            files: cx
                .files()
                .map(|file| file.path().name())
                .chain(["pack.json", "manifest.json"])
                .map(str::to_lowercase)
                .collect(),
        }
    }

    /// Adds the atlas's files to the chain, and gives the assets that stand for it.
    pub fn publish(&mut self, plan: &AtlasPlan<'a>, packed: &PackedAtlas, cx: &mut Context) -> Result<Vec<Asset>> {
        let (folder, ending) = (&plan.manifest.folder, &format!(".{}", plan.options.format().extension()));
        let to = Destination { folder, stem: "", ending, is_listed: true, texture_scale: self.texture_scale };
        let stem = self.stem(&plan.name, packed, to);
        let holders: Vec<String> = (0..packed.asset_count()).map(|index| self.resource_name(plan, index)).collect();
        let key = |(frame, member): (usize, &Member<'a>)| self.key(plan, member, &holders[packed.asset_of(frame)]);
        let keys: Vec<&str> = plan.members.iter().enumerate().map(key).collect();
        let full = plan.members.iter().zip(&keys).filter(|(member, key)| member.name == **key).count();
        if plan.options.keys == Some(Keys::Short) && full > 0 && plan.is_chosen && plan.conventions.frames_are_global {
            let cause = format!(
                "the atlas `{}` keeps the full name of {}: a short one would hide another name, or lie on a later page",
                plan.name,
                count(full, "frame")
            );
            let remedy = "ask for them by full name, or use `keys = \"full\"`";
            cx.report(Diagnostic::warning(cause).file(&plan.manifest.path).help(remedy));
        }
        let keys = write::final_keys(keys, &packed.sources, &plan.options)?;
        cx.report(Diagnostic::info(format!("{}: {}", holders[0], packed.summary())));
        packed.write(Destination { stem: &stem, ..to }, &keys, &holders, cx)
    }

    fn is_free(&self, name: &str) -> bool {
        self.names.lookup(name).is_none() && !self.reserved.contains(name) && !self.given.contains(name)
    }

    /// Egret looks for a sheet's page `ui.png` first among all resources, as `ui_png`. So a page's name must be
    /// unique in the whole project, and so must that form of it.
    fn stem(&mut self, atlas: &str, packed: &PackedAtlas, to: Destination) -> String {
        let files_of = |stem: &str| {
            let of_variant = |variant: usize| {
                let (descriptors, pages) = packed.file_names(variant, Destination { stem, ..to });
                let with_normals = pages.iter().filter(|_| packed.variants[variant].pages[0].normals.is_some());
                [with_normals.map(|page| normal_page::name_for(page)).collect(), descriptors, pages].concat()
            };
            (0..packed.variants.len()).flat_map(of_variant).map(|name| name.to_lowercase()).collect::<Vec<_>>()
        };
        let stem = first_free(&write::file_stem(atlas), |stem| {
            let pages = packed.file_names(0, Destination { stem, ..to }).1;
            files_of(stem).iter().all(|name| !self.files.contains(name))
                && pages.iter().all(|page| self.is_free(&page.replace('.', "_")))
        });
        self.files.extend(files_of(&stem));
        stem
    }

    /// The atlas's own name for its first descriptor, unless another manifest's atlas has taken it.
    fn resource_name(&mut self, plan: &AtlasPlan, descriptor: usize) -> String {
        let is_own = |name: &str| name == plan.name && !self.given.contains(name);
        let is_key = |name: &str| plan.manifest.is_pack && self.keys.contains(name);
        let name =
            first_free(&numbered(&plan.name, descriptor), |name| (is_own(name) || self.is_free(name)) && !is_key(name));
        self.given.insert(name.clone());
        name
    }

    /// Loaders find `ui.ok` as the key `ok` of the resource `ui`, so a short key works only in that resource.
    fn key(&self, plan: &AtlasPlan, member: &Member<'a>, holder: &str) -> &'a str {
        let rest = member.name.strip_prefix(holder);
        let short = match plan.options.keys {
            _ if plan.manifest.is_pack => None,
            Some(Keys::FileName) if plan.conventions.keys_may_change => member.name.rsplit('/').next(),
            None | Some(Keys::Short) if plan.conventions.keys_may_change => {
                rest.and_then(|rest| rest.strip_prefix(['.', '/']))
            }
            Some(Keys::Short) => rest.and_then(|rest| rest.strip_prefix('.')).filter(|rest| self.is_free(rest)),
            _ => None,
        };
        short.filter(|short| plan.options.format().check_name(short).is_ok()).unwrap_or(member.name)
    }
}

/// The first of `name`, `name_2`, `name_3` and so on that is free.
fn first_free(name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let (mut candidate, mut number) = (name.to_owned(), 1);
    while !is_free(&candidate) {
        number += 1;
        candidate = format!("{name}_{number}");
    }
    candidate
}

//! Which SVGs the game loads as SVGs. Those must stay: a browser scales them without loss, and code may read their elements.

use std::collections::BTreeMap;

use aigrette::catalog::Catalog;
use aigrette::formats::url;
use aigrette::{Context, ProjectPath, Result};

use super::options::SvgUse;

/// The reason for each of these SVGs that stays one.
pub fn kept<'a>(
    svgs: &BTreeMap<&'a ProjectPath, SvgUse>,
    catalog: &Catalog,
    cx: &Context,
) -> Result<BTreeMap<&'a ProjectPath, String>> {
    let with = |wanted: SvgUse| svgs.iter().filter(move |(_, how)| **how == wanted).map(|(path, _)| *path);
    let mut kept: BTreeMap<_, _> = with(SvgUse::Keep).map(|path| (path, "`svg` is \"keep\"".to_owned())).collect();
    let is_undecided = |path: &&ProjectPath| svgs.get(path) == Some(&SvgUse::Auto);
    if with(SvgUse::Auto).next().is_none() {
        return Ok(kept);
    }
    for asset in catalog.assets().iter().filter(|asset| !asset.is_plain_image() || asset.files().count() > 1) {
        for (&path, _) in asset.files().filter(is_undecided).filter_map(|path| svgs.get_key_value(path)) {
            kept.insert(path, format!("{} lists it as an SVG", catalog.manifest_of(asset).path));
        }
    }
    // Under a bundler the game's code is not in the chain, and its URLs can start anywhere.
    for (script, link) in cx.outside_urls()?.iter().filter(|(_, link)| url::split(link).0.ends_with(".svg")) {
        let name = url::decode(url::split(link).0.rsplit('/').next().unwrap_or_default());
        let fits = |path: &&ProjectPath| match name.split_once('*') {
            Some((start, _)) => path.name().starts_with(start),
            None => path.name() == name,
        };
        kept.extend(with(SvgUse::Auto).filter(fits).map(|path| (path, format!("{script} may load it"))));
    }
    // An SVG that only other SVGs refer to stays if one of those does.
    let references = &catalog.references;
    loop {
        let stays = |from: &&ProjectPath| !svgs.contains_key(from) || kept.contains_key(from);
        let reason = |path: &'a ProjectPath| {
            // A computed path that does not say `.svg` is often a key, such as `ui/${name}`.
            let uses = references.to(path).filter(|to| !to.is_computed() || references.spells_kind(to));
            let mut users = uses.map(|to| to.from()).filter(|from| !references.is_manifest(from));
            let user = users.find(stays).map(|user| format!("{user} may load it"));
            let by_name = || references.is_well_known(path).then(|| "browsers ask for it by name".to_owned());
            Some((path, user.or_else(by_name)?))
        };
        let more: Vec<_> = with(SvgUse::Auto).filter(|path| !kept.contains_key(path)).filter_map(reason).collect();
        if more.is_empty() {
            return Ok(kept);
        }
        kept.extend(more);
    }
}

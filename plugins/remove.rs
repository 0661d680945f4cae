//! `remove`: takes files out of the chain, and out of the manifests that list them. Any other reference to one is then
//! broken, which the runner reports.

use aigrette::catalog::Asset;
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result, count};
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;

/// Takes the files under `include` out of the chain, and out of the manifests that list them.
#[derive(Deserialize, JsonSchema)]
pub struct Remove {}

impl Command for Remove {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let gone: HashSet<ProjectPath> =
            cx.files().filter(|file| cx.selects(file)).map(|file| file.path().clone()).collect();
        if gone.len() == cx.files().count() {
            return Err(
                Diagnostic::error("this would remove every file").help("list the files to remove under `include`")
            );
        }
        if gone.is_empty() {
            let warning = Diagnostic::warning("there is no file to remove");
            cx.report(warning.help("correct the globs of `include`; to remove images, put this before `atlas`"));
        }
        let catalog = cx.catalog()?;
        let mut edit = catalog.edit();
        for asset in catalog.assets().iter().filter(|asset| asset.files().any(|file| gone.contains(file))) {
            match without(asset, &gone) {
                Some(rest) => edit.update(asset, rest),
                None => edit.unlist(asset),
            }
        }
        edit.apply(cx)?;
        for mut manifest in
            catalog.references.script_manifests()?.into_iter().filter(|manifest| !gone.contains(&manifest.path))
        {
            let is_gone =
                |(_, file): &mut (String, Option<ProjectPath>)| file.as_ref().is_some_and(|file| gone.contains(file));
            if manifest.lists.iter_mut().map(|list| list.extract_if(.., is_gone).count()).sum::<usize>() > 0 {
                cx.replace(&manifest.path, manifest.text())?;
            }
        }
        cx.report(Diagnostic::info(format!("{} removed", count(gone.len(), "file"))));
        gone.iter().try_for_each(|path| cx.remove(path).map(drop))
    }
}

/// The asset with the variants that stay, if a loader can do with those.
pub fn without(asset: &Asset, gone: &HashSet<ProjectPath>) -> Option<Asset> {
    let (mut rest, scale) = (asset.clone(), asset.variants.first()?.scale);
    rest.variants.retain(|variant| !gone.contains(&variant.file));
    rest.companions.retain(|file| !gone.contains(file));
    // A loader that knows no variants takes the first, and expects its scale.
    rest.variants.sort_by_key(|variant| variant.scale != scale);
    let is_usable = rest.variants.first().is_some_and(|first| first.scale == scale || asset.listing.url.is_empty());
    is_usable.then_some(rest)
}

//! Gives imported images the place that the artist's file had in the game: its manifest entries, and the URLs that name it.

use std::collections::BTreeMap;

use aigrette::catalog::{Asset, Catalog, Kind};
use aigrette::formats::animation::Animation;
use aigrette::refs::Pin;
use aigrette::{Context, Diagnostic, File, ProjectPath, Result};

use super::super::tags;
use super::convert::Conversion;

/// An entry for a file with one image keeps its key. An entry `hero` for a file with more becomes `hero_0`, `hero_1` and so on.
pub fn update_manifests(conversions: &[Conversion], catalog: &Catalog, cx: &mut Context) -> Result<()> {
    let by_source: BTreeMap<_, _> = conversions.iter().map(|one| (one.source.path(), one)).collect();
    let (mut edit, mut has_changes) = (catalog.edit(), false);
    for old in catalog.assets() {
        let Some(conversion @ Conversion { source, images }) = old.file().and_then(|file| by_source.get(file)) else {
            continue;
        };
        let manifest = catalog.manifest_of(old);
        // An entry of a Pixi manifest has no type but its extension.
        let is_image = old.kind == Kind::Image || source.path().has_extension(&[&old.type_name]);
        if !is_image && (old.kind != Kind::Spritesheet || images.len() > 1) {
            let cause = format!("`{}` has the type `{}`, but {} is imported", old.key(), old.type_name, source.path());
            let remedy = "give the entry the type `image`, or list the file under the `exclude` of `import`";
            cx.report(old.locate(Diagnostic::error(cause).file(&manifest.path).help(remedy)));
            continue;
        }
        let keeps_key = images.len() == 1 && !is_part(&images[0]);
        let ending = |image| if keeps_key { "" } else { conversion.ending(image) };
        let mut assets: Vec<Asset> = images.iter().map(|image| successor(old, image, ending(image))).collect();
        // A pack has these in a field that would keep the image loose, and `atlas` reads them from the image itself.
        let has_settings = !manifest.is_pack || !cx.is_followed_by("atlas");
        describe(&mut assets.iter_mut().zip(images).collect::<Vec<_>>(), has_settings, cx);
        match <[Asset; 1]>::try_from(assets) {
            Ok([mut only]) if keeps_key && old.type_name != "svg" => {
                only.keys.clone_from(&old.keys);
                edit.update(old, only);
            }
            other => edit.expand(old, other.map_or_else(|several| several, Vec::from)),
        }
        has_changes = true;
    }
    if has_changes { edit.apply(cx) } else { Ok(()) }
}

/// A layer or a slice has its name in its key, even while it is the only one.
fn is_part(image: &File) -> bool {
    image.imported().is_some_and(|imported| imported.picture.part.is_some())
}

/// The asset for one of the images of a listed file.
fn successor(old: &Asset, image: &File, ending: &str) -> Asset {
    let mut asset = Asset::of_type(if old.kind == Kind::Spritesheet { "spritesheet" } else { "image" });
    asset.keys = old.as_frames().map(|(key, _)| format!("{key}{ending}")).collect();
    (asset.variants, asset.nine_slice) = (Asset::new("", image.path()).variants, old.nine_slice);
    asset
}

/// Adds to the assets of imported images their animations and, with `has_settings`, their pivots and nine-slice centres. So
/// the game has those even if no atlas merges the images. The first frame of an animation holds the animation.
pub fn describe(assets: &mut [(&mut Asset, &File)], has_settings: bool, cx: &mut Context) {
    let (found, warnings) = tags::find(assets.iter().map(|(_, image)| *image).enumerate());
    warnings.into_iter().for_each(|warning| cx.report(warning));
    let keys: Vec<String> = assets.iter().map(|(asset, _)| asset.key().to_owned()).collect();
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    for tag in found {
        let frames = tag.frames.iter().map(|&frame| keys[frame].to_owned()).collect();
        assets[tag.frames[0]].0.animations.push(tag.timed(Animation::new(tag.name(&keys), frames)));
    }
    for ((asset, image), key) in assets.iter_mut().zip(keys).filter(|_| has_settings) {
        let Some(picture) = image.imported().map(|imported| &imported.picture) else { continue };
        asset.nine_slice = asset.nine_slice.or(picture.nine_slice);
        asset.variants[0].pivots.extend(picture.pivot.map(|pivot| (key.to_owned(), pivot)));
    }
}

/// The image for each artist's file that other files than manifests refer to. It is an error if such a reference cannot follow.
pub fn redirections(
    conversions: &[Conversion],
    catalog: &Catalog,
    cx: &mut Context,
) -> Vec<(ProjectPath, ProjectPath)> {
    let (references, mut found) = (&catalog.references, Vec::new());
    let is_source = |path: &ProjectPath| conversions.binary_search_by(|one| one.source.path().cmp(path)).is_ok();
    let is_user = |from: &ProjectPath| !references.is_manifest(from) && !is_source(from);
    for Conversion { source, images } in conversions {
        let follower =
            references.to(source.path()).filter(|to| to.follows()).map(|to| to.from()).find(|from| is_user(from));
        let cause = match (references.pin(source.path()), follower) {
            (Some(Pin::Reference { from, .. }), _) if is_user(&from) => {
                format!("{from} names this file in a text that cannot safely be rewritten")
            }
            (_, Some(user)) if images.len() > 1 => {
                format!("{user} refers to this file, which becomes {} images", images.len())
            }
            (_, follower) => {
                found.extend(follower.map(|_| (source.path().clone(), images[0].path().clone())));
                continue;
            }
        };
        let remedy =
            format!("write {} there, or list this file under the `exclude` of `import`", images[0].path().name());
        cx.report(Diagnostic::error(cause).file(source.path()).help(remedy));
    }
    found
}

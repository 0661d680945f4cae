//! What a Pixi manifest says of each file in a `src`, besides its URL.
//!
//! `progressSize` is the bytes that Pixi downloads for the file, so that a loading bar moves evenly. In a list of variants each
//! file has its own, and also its `format` and `resolution`: Pixi cannot read those from the name of a font, and older versions
//! of Pixi 8 read nothing from the name in an object.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Entry, Pack};
use crate::catalog::{Asset, Kind};
use crate::formats::variant::Variant;
use crate::formats::{FileFormat, url};
use crate::refs::References;
use crate::{Context, File, ProjectPath, Result};

const SIZE: &str = "progressSize";

/// The text of the manifest with these facts, or `None` if it has them. `assets` are its own. Without `has_sizes`, only the
/// variants of fonts and Spine atlases that the chain made are described.
pub fn describe(
    pack: &Pack,
    assets: &[&Asset],
    has_sizes: bool,
    references: &References,
    cx: &Context,
) -> Result<Option<String>> {
    // A later page of an atlas is loaded with the first, but has an entry of its own that counts it.
    let later = assets.iter().filter(|asset| asset.listing.is_later_page).flat_map(|asset| &asset.variants);
    let later = references.fetched_with(later.map(|variant| &variant.file));
    let mut edited = None;
    for asset in assets {
        let is_made =
            |one: &Variant| is_sheet(&one.file, references) && cx.file(&one.file).is_some_and(File::is_generated);
        if !has_sizes && !asset.variants.iter().any(is_made) {
            continue;
        }
        let size = |file: &ProjectPath| has_sizes.then(|| download(file, &later, references, cx)).transpose();
        let (section, index) = (asset.listing.section, asset.listing.index);
        let old = pack.sections()[section].entries[index].fields();
        let mut new = old.clone();
        if let Some(sources) = new.get_mut("src").and_then(Value::as_array_mut) {
            for source in sources {
                let Some(variant) = variant_of(source, asset) else { continue };
                describe_variant(source, variant, asset.kind, references);
                size(&variant.file)?.into_iter().for_each(|bytes| source[SIZE] = json!(bytes));
            }
            // If the entry kept its own size, Pixi would ignore each variant's size.
            new.as_object_mut().filter(|_| has_sizes).map(|fields| fields.shift_remove(SIZE));
        } else if let Some(file) = asset.file() {
            size(file)?.into_iter().for_each(|bytes| new[SIZE] = json!(bytes));
        }
        if new != *old {
            edited.get_or_insert_with(|| pack.clone()).sections_mut()[section].entries[index] = Entry::new(new);
        }
    }
    Ok(edited.map(|pack| pack.write()))
}

fn is_sheet(file: &ProjectPath, references: &References) -> bool {
    references.format(file).is_some_and(FileFormat::is_font_or_spine_atlas)
}

fn variant_of<'a>(source: &Value, asset: &'a Asset) -> Option<&'a Variant> {
    let path = url::decode(url::split(source.as_str().or(source["src"].as_str())?).0);
    asset.variants.iter().find(|variant| path.rsplit('/').next() == Some(variant.file.name()))
}

fn describe_variant(source: &mut Value, variant: &Variant, kind: Kind, references: &References) {
    if !source.is_string() {
        return;
    }
    let page = is_sheet(&variant.file, references).then(|| references.companions(&variant.file).into_iter().next());
    let format = page.flatten().and_then(|page| page.extension().map(str::to_lowercase));
    *source = json!({ "src": source.take(), "format": format.as_ref().unwrap_or(&variant.format) });
    if !matches!(kind, Kind::Sound | Kind::Video) {
        source["resolution"] = crate::formats::json::number(variant.scale).into();
    }
}

/// The bytes of a file, and of the pages that Pixi loads with it.
fn download(file: &ProjectPath, later: &BTreeSet<&ProjectPath>, references: &References, cx: &Context) -> Result<u64> {
    let is_atlas = matches!(references.format(file), Some(FileFormat::JsonAtlas | FileFormat::Aseprite));
    let mut pages = if is_atlas || is_sheet(file, references) { references.companions(file) } else { Vec::new() };
    pages.retain(|page| later.contains(file) || !later.contains(page));
    pages.iter().chain([file]).filter_map(|path| cx.file(path)).map(|file| file.contents().size()).sum()
}

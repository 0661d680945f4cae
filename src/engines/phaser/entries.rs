//! Phaser's entries for an asset. Phaser skips an entry of an unknown type in silence, so an asset that it cannot load gets a
//! warning here. What Phaser has no field for goes under `aigrette`, which our runtime reads.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::textures::GpuVariants;
use crate::catalog::Asset;
use crate::engines::pack::{Section, Writer};
use crate::formats::sheet::{self, write_grid};
use crate::formats::variant::{Variant, split_ending};
use crate::formats::{FileFormat, animation, json_hash, url};
use crate::refs::References;
use crate::{Context, Diagnostic, File, ProjectPath, Result};

pub fn of(asset: &Asset, section: &Section, writer: &Writer, cx: &mut Context) -> Result<Vec<Value>> {
    let variants = writer.variants(asset, section);
    let mut entry = stock(asset, &variants, section, writer, cx)?;
    let needs_runtime = |what: &str| Diagnostic::info(format!("the game needs the Phaser runtime for {what}"));
    let gpu = GpuVariants::of(asset, writer.references);
    if let Some(texture) = gpu.as_ref().and_then(|gpu| gpu.entry(asset, &variants, &entry)) {
        entry = texture;
    } else {
        if gpu.is_some() {
            cx.report(needs_runtime(&format!("the GPU textures of `{}`", asset.key())));
        }
        if let Some((ours, what)) = for_runtime(asset, variants) {
            entry["aigrette"] = ours;
            cx.report(needs_runtime(what));
        }
    }
    // An entry has one key, so each further key takes an entry.
    let mut entries = vec![entry; asset.keys.len().max(1)];
    entries.iter_mut().zip(&asset.keys).skip(1).for_each(|(entry, key)| entry["key"] = json!(key));

    // Phaser keeps the first animation of a key, and the game's own must win.
    let own = || writer.own_animations.get_or_init(|| own_animations(writer.references, cx));
    let animations: Vec<_> = asset.animations.iter().filter(|one| !own().contains(&one.name)).cloned().collect();
    if let Some(descriptor) = asset.file().filter(|_| !animations.is_empty()) {
        let text = match asset.is_plain_image() {
            true => animation::write_loose(section.key_prefix(), &animations),
            false => animation::write(&[section.key_prefix(), asset.key()].concat(), &animations),
        };
        let url = writer.url(&place(descriptor, text, cx)?, section);
        entries.push(json!({ "type": "animation", "key": format!("{}.anims", asset.key()), "url": url }));
    }
    Ok(entries)
}

/// The keys in the animation files that packs list.
fn own_animations(references: &References, cx: &Context) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for (path, pack) in references.packs() {
        for entry in pack.entries().filter(|entry| entry.kind() == "animation") {
            let files =
                references.of_entry(path, entry).iter().filter_map(|to| cx.file(to.to())?.contents().text().ok());
            keys.extend(files.chain([entry.fields()["url"].to_string()]).flat_map(|text| animation::keys(&text)));
        }
    }
    keys
}

/// Puts animations beside their atlas, unless another section has done so.
fn place(descriptor: &ProjectPath, text: String, cx: &mut Context) -> Result<ProjectPath> {
    let mut stem = split_ending(descriptor.name()).0.to_owned();
    loop {
        let path = descriptor.sibling(&format!("{stem}.anims.json"))?;
        match cx.file(&path) {
            None => return cx.create_file(&path, text).map(|()| path),
            Some(file) if file.is_generated() && file.contents().text()? == text => return Ok(path),
            Some(_) => stem += "_2",
        }
    }
}

/// The entry that Phaser loads with no help from our runtime.
fn stock(
    asset: &Asset,
    variants: &[Variant<String>],
    section: &Section,
    writer: &Writer,
    cx: &mut Context,
) -> Result<Value> {
    let (key, url, file) = (asset.key(), &variants[0].file, asset.file().and_then(|file| cx.file(file)).cloned());
    let plain = |kind: &str| json!({ "type": kind, "key": key, "url": url });
    let companions: Vec<String> = asset.companions.iter().map(|file| writer.url(file, section)).collect();
    // Phaser looks for pages under `path`, not beside the descriptor.
    let path = || match &file {
        Some(file) => writer.references.pages_path(writer.pack, section, file.path()),
        None => url::split(url).0.rfind('/').map_or("", |slash| &url[..=slash]).to_owned(),
    };
    Ok(match (asset.type_name.as_str(), companions.first(), &file) {
        (kind @ ("image" | "spritesheet" | "json" | "text" | "xml" | "animation" | "video"), ..) => plain(kind),
        // Spine's plugin adds these.
        (kind @ ("spineAtlas" | "spineBinary" | "spineJson"), ..) => plain(kind),
        ("sound" | "audio", ..) => {
            // Phaser takes the first that the browser plays, and `audio` adds its smaller file last.
            let is_added = |index: &usize| {
                asset.variants.get(*index).and_then(|one| cx.file(&one.file)).is_some_and(File::is_generated)
            };
            let (added, own): (Vec<usize>, Vec<usize>) = (0..variants.len()).partition(is_added);
            json!({ "type": "audio", "key": key, "url": sounds(added.iter().chain(&own).map(|&index| &variants[index].file)) })
        }
        ("audioSprite", Some(_), _) => {
            json!({ "type": "audioSprite", "key": key, "jsonURL": url, "audioURL": sounds(companions.iter()) })
        }
        ("bin", ..) => plain("binary"),
        ("tilemap", ..) => plain("tilemapTiledJSON"),
        ("ttf", ..) => font(asset, url, writer),
        ("pct", ..) => json!({ "type": "atlasPCT", "key": key, "atlasURL": url, "path": path() }),
        ("multiatlas", ..) if section.key_prefix().contains('_') => {
            let cause = format!("Phaser loses the pages of the multiatlas `{key}` under a `prefix` that has `_`");
            return Err(Diagnostic::error(cause).help("choose the format `pct`, or leave that section's images loose"));
        }
        ("multiatlas", ..) => json!({ "type": "multiatlas", "key": key, "atlasURL": url, "path": path() }),
        (kind @ ("pixi" | "tpsheet"), ..) => {
            let engine = if kind == "pixi" { "Pixi" } else { "Unity" };
            let error = Diagnostic::error(format!("Phaser cannot load `{key}`, which is an atlas for {engine}"));
            return Err(error.help("give `atlas` the format `pct` or `phaser`"));
        }
        ("atlas" | "atlasXML", _, Some(file)) if file.is_generated() && cx.atlas_summary(file)?.has_rotated_frames => {
            return Err(Diagnostic::error(format!("the atlas `{key}` has rotated frames, which Phaser draws wrongly"))
                .help("drop `rotate` from `atlas`"));
        }
        (kind @ ("atlas" | "aseprite" | "atlasXML"), Some(page), _) => {
            if let Some(file) = file.as_ref().filter(|_| kind == "atlasXML" && !variants[0].pivots.is_empty()) {
                let warning =
                    Diagnostic::warning("Phaser does not read the pivots in a Starling atlas").file(file.path());
                cx.report(warning.help("give `atlas` the format `phaser`, or set the origins in the game's code"));
            }
            json!({ "type": kind, "key": key, "textureURL": page, "atlasURL": url })
        }
        ("sheet", Some(page), Some(file)) => {
            // Phaser cannot read Egret's sheets, but it takes an atlas's data in the place of its URL.
            let sheet =
                file.contents().text().and_then(|text| sheet::read(&text)).map_err(|error| error.file(file.path()))?;
            let hash: Value = serde_json::from_str(&json_hash::write(&sheet, Vec::new())?)?;
            json!({ "type": "atlas", "key": key, "textureURL": page, "atlasURL": { "frames": hash["frames"] } })
        }
        // Phaser reads only the XML form of BMFont.
        ("font", Some(page), Some(file)) if writer.references.format(file.path()) == Some(FileFormat::XmlFont) => {
            if companions.len() > 1 {
                let cause = format!("Phaser reads only the first of this font's {} pages", companions.len());
                cx.report(Diagnostic::warning(cause).file(file.path()).help("export the font on one larger page"));
            }
            json!({ "type": "bitmapFont", "key": key, "textureURL": page, "fontDataURL": url })
        }
        (kind, ..) => {
            let cause = format!("Phaser has no way to load the {kind} `{key}`, so the pack leaves it out");
            return Err(
                Diagnostic::warning(cause).help("load it in the game's code, or give it the type `bin` or `text`")
            );
        }
    })
}

/// Phaser picks a sound by its extension, and does not know `.oga`.
fn sounds<'a>(urls: impl Iterator<Item = &'a String>) -> Value {
    let is_oga = |url: &str| url::split(url).0.to_lowercase().ends_with(".oga");
    Writer::one_or_list(urls.map(|url| if is_oga(url) { json!({ "type": "ogg", "url": url }) } else { json!(url) }))
}

/// Phaser takes a font's key for its family. So the key is `Title` and not `fonts/Title`, unless two fonts would share it.
fn font(asset: &Asset, url: &str, writer: &Writer) -> Value {
    let family = asset.font_family();
    let is_shared = writer
        .assets
        .iter()
        .any(|other| other.type_name == "ttf" && other.font_family() == family && other.key() != asset.key());
    let mut entry = json!({ "type": "font", "key": if is_shared { asset.key() } else { family }, "url": url });
    if let Some(extension) =
        asset.file().and_then(ProjectPath::extension).filter(|own| !own.eq_ignore_ascii_case("ttf"))
    {
        entry["format"] = json!(extension.to_lowercase().replace("otf", "opentype"));
    }
    entry
}

/// Our field, and what needs it.
fn for_runtime(asset: &Asset, mut variants: Vec<Variant<String>>) -> Option<(Value, &'static str)> {
    match asset.type_name.as_str() {
        "pct" | "spritesheet" => {}
        "multiatlas" => variants.iter_mut().for_each(|one| (one.pivots, one.scale9grids) = Default::default()),
        "image" => {
            variants[0].scale9grids.extend(asset.nine_slice.map(|grid| ("__BASE".into(), write_grid(grid))));
            for Variant { pivots, .. } in &mut variants {
                *pivots = pivots.values().map(|&pivot| ("__BASE".to_owned(), pivot)).collect();
            }
        }
        _ => return None,
    }
    let what = match &variants[..] {
        _ if asset.listing.frames_are_keys => {
            return Some((json!({ "images": true, "variants": variants }), "the keys of merged images"));
        }
        [only] if only.scale == 1.0 && only.pivots.is_empty() && only.scale9grids.is_empty() => return None,
        [only] if only.scale == 1.0 => "pivots and nine-slice borders",
        _ => "scales and encodings to choose from",
    };
    Some((json!({ "variants": variants }), what))
}

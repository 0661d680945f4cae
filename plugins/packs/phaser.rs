//! Phaser's entry for a resource. Phaser skips an entry of an unknown type in silence, so a resource that it cannot load
//! gets a warning here. What it has no field for goes under `aigrette`, which the runtime reads.

use std::collections::BTreeSet;

use aigrette::formats::animation::{self, Animation};
use aigrette::formats::variant::{Variant, split_ending};
use aigrette::formats::{json_hash, sheet};
use aigrette::refs::References;
use aigrette::{Context, Diagnostic, ProjectPath, Result};
use serde_json::{Value, json};

use super::super::descriptor::Names;
use super::writer::{Placed, Writer};

pub fn entries(writer: &Writer, placed: &Placed, cx: &mut Context) -> Result<Vec<Value>> {
    let (key, mut entry) = (placed.resource.name(), stock(writer, placed, cx)?);
    if let Some((ours, what)) = for_runtime(placed) {
        entry["aigrette"] = ours;
        cx.report(Diagnostic::info(format!("the game needs the Phaser runtime for {what}")));
    }
    let animations: Option<Vec<Animation>> = placed.resource.parsed("animations");
    let Some((mut animations, descriptor)) = animations.zip(placed.file.as_ref()) else { return Ok(vec![entry]) };
    // Phaser keeps the first animation of a key, and the game's own must win.
    let own = own_animations(writer.references, cx)?;
    animations.retain(|animation| !own.contains(&animation.name));
    if animations.is_empty() {
        return Ok(vec![entry]);
    }
    let text = animation::write(&[writer.section.key_prefix(), key].concat(), &animations);
    let url = writer.url(&place(descriptor, text, cx)?);
    Ok(vec![entry, json!({ "type": "animation", "key": format!("{key}.anims"), "url": url })])
}

/// The keys in the animation files that packs list.
fn own_animations(references: &References, cx: &Context) -> Result<BTreeSet<String>> {
    let mut names = Names::default();
    for (path, pack) in references.packs() {
        for entry in pack.entries().filter(|entry| entry.kind() == "animation") {
            names.add(Names::in_json(&entry.fields()["url"]));
            for file in references.of_entry(path, entry).iter().filter_map(|to| cx.file(to.to())) {
                names.add(Names::in_file(file, cx)?);
            }
        }
    }
    Ok(names.animations)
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

fn stock(writer: &Writer, placed: &Placed, cx: &Context) -> Result<Value> {
    let (key, url, references) = (placed.resource.name(), &placed.url, writer.references);
    let plain = |kind| json!({ "type": kind, "key": key, "url": url });
    let file = placed.file.as_ref().and_then(|file| cx.file(file));
    let page = file.and_then(|file| references.from(file.path()).next()).map(|page| writer.url(page.to()));
    // Phaser looks for pages under `path`, not beside the descriptor.
    let path = || match file {
        Some(file) => references.pages_path(writer.pack.0, writer.section, file.path()),
        None => url.split('?').next().and_then(|url| url.rfind('/')).map_or("", |slash| &url[..=slash]).to_owned(),
    };
    Ok(match (placed.resource.kind(), page, file) {
        (kind @ ("image" | "json" | "text" | "xml" | "animation" | "video"), ..) => plain(kind),
        // Spine's plugin adds these.
        (kind @ ("spineAtlas" | "spineBinary" | "spineJson"), ..) => plain(kind),
        ("sound", ..) => json!({ "type": "audio", "key": key, "url": placed.urls() }),
        ("bin", ..) => plain("binary"),
        ("tilemap", ..) => plain("tilemapTiledJSON"),
        ("ttf", _, Some(file)) if !file.path().has_extension(&["ttf"]) => {
            let extension = file.path().extension().unwrap_or_default().to_lowercase();
            json!({ "type": "font", "key": key, "url": url, "format": extension.replace("otf", "opentype") })
        }
        ("ttf", ..) => plain("font"),
        ("pct", ..) => json!({ "type": "atlasPCT", "key": key, "atlasURL": url, "path": path() }),
        ("multiatlas", ..) if writer.section.key_prefix().contains('_') => {
            let cause = format!("Phaser loses the pages of the multiatlas `{key}` under a `prefix` that has `_`");
            return Err(Diagnostic::error(cause).help("choose the format `pct`, or leave that section's images loose"));
        }
        ("multiatlas", ..) => json!({ "type": "multiatlas", "key": key, "atlasURL": url, "path": path() }),
        (kind @ ("pixi" | "tpsheet"), ..) => {
            let engine = if kind == "pixi" { "Pixi" } else { "Unity" };
            let error = Diagnostic::error(format!("Phaser cannot load `{key}`, which is an atlas for {engine}"));
            return Err(error.help("give `atlas` the format `pct` or `phaser`"));
        }
        ("atlas", _, Some(file)) if file.is_generated() && file.contents().text()?.contains(r#""rotated":true"#) => {
            return Err(Diagnostic::error(format!("the atlas `{key}` has rotated frames, which Phaser draws wrongly"))
                .help("drop `rotate` from `atlas`"));
        }
        ("atlas", Some(page), _) => json!({ "type": "atlas", "key": key, "textureURL": page, "atlasURL": url }),
        ("sheet", Some(page), Some(file)) => {
            // Phaser cannot read Egret's sheets, but it takes an atlas's data in place of its URL.
            let sheet =
                file.contents().text().and_then(|text| sheet::read(&text)).map_err(|error| error.file(file.path()))?;
            let hash: Value = serde_json::from_str(&json_hash::write(&sheet, &[])?)?;
            json!({ "type": "atlas", "key": key, "textureURL": page, "atlasURL": { "frames": hash["frames"] } })
        }
        // Phaser reads only the XML form of BMFont.
        ("font", _, Some(file)) if file.contents().text().is_ok_and(|text| text.trim_start().starts_with('<')) => {
            let mut pages = references.from(file.path()).map(|page| writer.url(page.to()));
            let page = pages.next().ok_or_else(|| unloadable("font", key))?;
            json!({ "type": "bitmapFont", "key": key, "textureURL": page, "fontDataURL": url })
        }
        (kind, ..) => return Err(unloadable(kind, key)),
    })
}

fn unloadable(kind: &str, key: &str) -> Diagnostic {
    Diagnostic::warning(format!("Phaser has no way to load the {kind} `{key}`, so the pack leaves it out"))
        .help("load it in the game's code, or give it the type `bin` or `text`")
}

/// Our field, and what needs it.
fn for_runtime(Placed { resource, url, variants, is_keyed, .. }: &Placed) -> Option<(Value, &'static str)> {
    let mut variants = if variants.is_empty() { vec![Variant::new(url, 1.0, "")] } else { variants.clone() };
    match resource.kind() {
        "pct" => {
            variants[0].pivots = resource.parsed("pivots").unwrap_or_default();
            variants[0].scale9grids = resource.parsed("scale9grids").unwrap_or_default();
        }
        "multiatlas" => variants.iter_mut().for_each(|one| (one.pivots, one.scale9grids) = Default::default()),
        "image" => {
            variants[0].scale9grids.extend(resource.field("scale9grid").map(|grid| ("__BASE".into(), grid.into())))
        }
        _ => return None,
    }
    let what = match &variants[..] {
        _ if *is_keyed => "the keys of merged images",
        [only] if only.scale == 1.0 && only.pivots.is_empty() && only.scale9grids.is_empty() => return None,
        [only] if only.scale == 1.0 => "pivots and nine-slice borders",
        _ => "scales and encodings to choose from",
    };
    Some((
        if *is_keyed { json!({ "images": true, "variants": variants }) } else { json!({ "variants": variants }) },
        what,
    ))
}

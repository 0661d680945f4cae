//! The entries of sounds, for @pixi/sound. It chooses by a fixed order of formats: ogg, oga, opus, m4a, mp3, wav.

use serde_json::{Value, json};

use crate::catalog::Asset;
use crate::engines::pack::{Section, Writer};
use crate::{Context, File, ProjectPath, Result};

/// Makes the entry prefer a file that `audio` has added, and gives a sprite its sounds.
pub fn complete(entry: &mut Value, asset: &Asset, section: &Section, writer: &Writer, cx: &Context) -> Result<()> {
    let mut files: Vec<(&ProjectPath, String)> = match asset.file().and_then(|path| cx.file(path)) {
        Some(descriptor) if asset.type_name == "audioSprite" => {
            let all: Value = serde_json::from_str(&descriptor.contents().text()?)?;
            entry["data"] = json!({ "sprites": all["spritemap"] });
            asset.companions.iter().rev().map(|file| (file, writer.url(file, section))).collect()
        }
        _ => asset.files().zip(writer.variants(asset, section)).map(|(file, variant)| (file, variant.file)).collect(),
    };
    let is_added = |file: &ProjectPath| cx.file(file).is_some_and(File::is_generated);
    if files.iter().any(|(file, _)| is_added(file)) {
        // If the browser plays none of the formats, Pixi takes the first.
        files.sort_by_key(|(file, _)| file.has_extension(&["opus", "flac"]));
        entry["src"] = Writer::one_or_list(files.iter().map(|(file, url)| match () {
            // An unknown format is never preferred.
            () if file.has_extension(&["ogg", "oga"]) => json!({ "src": url, "format": "vorbis" }),
            // @pixi/sound does not know FLAC. Every browser that plays Ogg plays FLAC too.
            () if file.has_extension(&["flac"]) && is_added(file) => {
                json!({ "src": url, "format": "ogg", "parser": "sound", "loadParser": "sound" })
            }
            () => json!({ "src": url, "format": file.extension().unwrap_or_default().to_lowercase() }),
        }));
    }
    Ok(())
}

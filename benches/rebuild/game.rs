//! Copies of the `game` set to edit, and the edits.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use aigrette::texture::{Effort, Image, Size, Sprite};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::art::{Result, copy, files_in};

const MANIFEST: &str = "resource/default.res.json";

pub struct Game(pub PathBuf);

impl Game {
    /// A copy of `source` whose release chain is `atlas`, `groups` and `version`.
    pub fn new(source: &Path, folder: PathBuf, effort: &str) -> Result<Self> {
        copy(source, &folder)?;
        let chain = format!("{{use = 'atlas', effort = '{effort}'}}, {{use = 'groups'}}, {{use = 'version'}}");
        fs::write(folder.join("aigrette.toml"), format!("publish.commands = [{chain}]"))?;
        Ok(Self(folder))
    }

    fn manifest(&self) -> Result<Value> {
        Ok(serde_json::from_slice(&fs::read(self.0.join(MANIFEST))?)?)
    }

    /// Replaces the resources by this many copies of each, no two alike, in the same atlases or in their own.
    pub fn multiplied(self, copies: u8, own_atlases: bool) -> Result<Self> {
        let (manifest, root) = (self.manifest()?, self.0.join("resource"));
        let word = |entry: &Value, key: &str| entry[key].as_str().unwrap_or_default().to_owned();
        let list = |key: &str| manifest[key].as_array().into_iter().flatten();
        let (mut resources, mut groups) = (Vec::new(), Vec::new());
        for number in 0..copies {
            let rename = |name: &str| if own_atlases { format!("c{number}{name}") } else { format!("{name}c{number}") };
            let files: Vec<String> = list("resources").map(|entry| word(entry, "url")).collect();
            files.par_iter().try_for_each(|url| -> std::result::Result<(), String> {
                let target = root.join(format!("c{number}/{url}"));
                let write = || -> Result<()> {
                    let source = root.join(url);
                    let bytes = if url.ends_with(".png") {
                        repainted(&source, number)?
                    } else {
                        [fs::read(source)?, vec![number]].concat()
                    };
                    fs::create_dir_all(target.parent().unwrap_or(&root))?;
                    Ok(fs::write(&target, bytes)?)
                };
                write().map_err(|error| error.to_string())
            })?;
            resources.extend(list("resources").zip(files).map(|(entry, url)| {
                json!({ "name": rename(&word(entry, "name")), "type": entry["type"], "url": format!("c{number}/{url}") })
            }));
            groups.extend(list("groups").map(|group| {
                let keys: Vec<String> = word(group, "keys").split(',').map(rename).collect();
                json!({ "name": rename(&word(group, "name")), "keys": keys.join(",") })
            }));
        }
        ["assets", "sound"].into_iter().try_for_each(|folder| fs::remove_dir_all(root.join(folder)))?;
        fs::write(self.0.join(MANIFEST), format!("{:#}", json!({ "groups": groups, "resources": resources })))?;
        Ok(self)
    }

    /// This many of the merged images, evenly spread over the manifest.
    pub fn sprites(&self, count: usize) -> Result<Vec<String>> {
        let manifest = self.manifest()?;
        let urls = manifest["resources"].as_array().into_iter().flatten().filter_map(|entry| entry["url"].as_str());
        let all: Vec<&str> = urls.filter(|url| url.ends_with(".png")).collect();
        Ok((0..count).map(|step| format!("resource/{}", all[(2 * step + 1) * all.len() / (2 * count)])).collect())
    }

    /// The images whose visible pixels another has too.
    pub fn duplicates(&self) -> Result<Vec<PathBuf>> {
        let mut alike: HashMap<_, Vec<PathBuf>> = HashMap::new();
        for file in files_in(&self.0.join("resource")).filter(|file| file.extension() == Some("png".as_ref())) {
            let image = Image::decode(&fs::read(&file)?).map_err(|error| error.to_string())?;
            alike.entry(Sprite::cut(&image).digest()).or_default().push(file);
        }
        Ok(alike.into_values().filter(|files| files.len() > 1).flatten().collect())
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aigrette"));
        command.args(arguments).current_dir(&self.0).stdout(Stdio::piped()).stderr(Stdio::null());
        command
    }

    /// Gives the milliseconds of the whole process, and its line of JSON.
    pub fn publish(&self, flags: &[&str]) -> Result<(f64, Value)> {
        let start = Instant::now();
        let output = self.command(&["publish", "--json"]).args(flags).output()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        if !output.status.success() {
            return Err(format!("publish failed: {}", String::from_utf8_lossy(&output.stdout)).into());
        }
        Ok((milliseconds, serde_json::from_slice(&output.stdout)?))
    }

    pub fn remove(&self, folders: &[&str]) -> Result<()> {
        let present = folders.iter().map(|folder| self.0.join(folder)).filter(|folder| folder.exists());
        Ok(present.into_iter().try_for_each(fs::remove_dir_all)?)
    }
}

fn changed(path: &Path, change: impl FnOnce(Size, Vec<u8>) -> (Size, Vec<u8>)) -> Result<Vec<u8>> {
    let image = Image::decode(&fs::read(path)?).map_err(|error| error.to_string())?;
    let (size, rgba) = change(image.size(), image.rgba().to_vec());
    Ok(Image::from_rgba(size, rgba).ok_or("no pixels")?.encode_png(Effort::Fast).map_err(|error| error.to_string())?)
}

/// The image with another colour in its first visible pixel.
pub fn repainted(path: &Path, stroke: u8) -> Result<Vec<u8>> {
    changed(path, |size, mut rgba| {
        if let Some(pixel) = rgba.as_chunks_mut::<4>().0.iter_mut().find(|pixel| pixel[3] > 0) {
            (pixel[0], pixel[1]) = (pixel[0].wrapping_add(1), pixel[1].wrapping_add(stroke));
        }
        (size, rgba)
    })
}

/// The image with an opaque row below it.
pub fn resized(path: &Path) -> Result<Vec<u8>> {
    changed(path, |Size { w, h }, rgba| (Size { w, h: h + 1 }, [rgba, vec![255; w as usize * 4]].concat()))
}

//! The descriptors and the images among files and folders, told by their content.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::summary::Summary;
use crate::formats::atlas::read;
use crate::formats::atlas::regions::Regions;
use crate::store::real_path;
use crate::{Diagnostic, Result, texture};

const KNOWN: &str = "PCT, Egret, JSON, Starling, cocos2d, tpsheet, Spine, libGDX, Aigrette's CSS or Godot atlases, or Utage or 2D Toolkit as JSON";
/// A file with one of these extensions that is no descriptor is a broken one.
const EXTENSIONS: [&str; 3] = ["pct", "tpsheet", "atlas"];

pub(super) struct Descriptor {
    pub path: PathBuf,
    pub regions: Regions,
}

#[derive(Default)]
pub(super) struct Inputs {
    pub descriptors: Vec<Descriptor>,
    pub images: Vec<PathBuf>,
}

enum InputKind {
    Descriptor(Regions),
    Image,
    Other,
}

impl Inputs {
    /// What lies in the folder `out` is an input only if that folder is one.
    pub fn gather(paths: &[PathBuf], out: &Path, summary: &mut Summary) -> Self {
        // Each file, and whether it was asked for by name.
        let mut files = Vec::new();
        for path in paths {
            let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            let is_wanted = |entry: &walkdir::DirEntry| {
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                entry.depth() == 0 || !entry.file_type().is_dir() || !is_hidden && real_path(entry.path()) != out
            };
            for entry in walk.filter_entry(is_wanted) {
                match entry {
                    Ok(entry) if entry.file_type().is_file() => files.push((entry.depth() == 0, entry.into_path())),
                    Ok(_) => {}
                    Err(error) => {
                        let (path, cause) = (error.path().unwrap_or(path).to_owned(), error.to_string());
                        let error = error.into_io_error().unwrap_or_else(|| std::io::Error::other(cause));
                        summary.fail(&path, None, Diagnostic::io("read this", &path, &error));
                    }
                }
            }
        }

        let (mut inputs, mut seen) = (Self::default(), HashSet::new());
        while !files.is_empty() {
            files.retain(|(_, path)| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
            let kinds: Vec<_> =
                files.par_iter().with_max_len(4).map(|(is_named, path)| kind(path, *is_named)).collect();
            for ((_, path), kind) in std::mem::take(&mut files).into_iter().zip(kinds) {
                match kind {
                    Ok(InputKind::Descriptor(regions)) => {
                        let linked = regions.linked.iter().filter_map(|name| name.split('?').next());
                        files.extend(linked.map(|name| (true, path.with_file_name(name))));
                        inputs.descriptors.push(Descriptor { path, regions });
                    }
                    Ok(InputKind::Image) => inputs.images.push(path),
                    Ok(InputKind::Other) => {
                        summary.diagnostics.push(Diagnostic::note("is no descriptor").file(path.display()))
                    }
                    Err(error) => summary.fail(&path, None, error),
                }
            }
        }
        if inputs.descriptors.is_empty() && summary.failed.is_empty() {
            let error = Diagnostic::error("found no descriptor of an atlas").file(paths[0].display());
            summary.diagnostics.push(error.help(format!("name one of {KNOWN}, or a folder that has one")));
        }
        inputs
    }
}

fn kind(path: &Path, is_named: bool) -> Result<InputKind> {
    let unreadable = |error| Diagnostic::io("read the file", path, &error);
    let (mut file, mut bytes) = (fs::File::open(path).map_err(unreadable)?, Vec::new());
    file.by_ref().take(256).read_to_end(&mut bytes).map_err(unreadable)?;
    if is_image(&bytes) {
        return Ok(InputKind::Image);
    }
    if file.metadata().is_ok_and(|found| found.len() > read::LARGEST) {
        let error = Diagnostic::error("the file is larger than 64 MiB, which is the limit for a descriptor");
        return if is_named { Err(error.help("export the atlas in parts")) } else { Ok(InputKind::Other) };
    }
    if read::may_start(&bytes) {
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        if let Some(regions) = read::read(&bytes)? {
            return Ok(InputKind::Descriptor(regions));
        }
    }
    let has_extension = |wanted: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
    if is_named || EXTENSIONS.into_iter().any(has_extension) {
        let unknown = || {
            Diagnostic::error("this is no descriptor of an atlas, or a broken one").help(format!("name one of {KNOWN}"))
        };
        return Err(Diagnostic::lfs_pointer(&bytes).unwrap_or_else(unknown));
    }
    // It may have been a descriptor before it was cut short.
    match has_extension("json").then(|| crate::files::text::decode(&bytes)) {
        Some(Ok(text)) if serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err_and(|error| error.is_eof()) => {
            Err(Diagnostic::error("the JSON is cut short").help("export it again, or move it out of the folder"))
        }
        _ => Ok(InputKind::Other),
    }
}

/// Whether a file that starts so is an image. Text can start as the rarer formats do.
pub(super) fn is_image(start: &[u8]) -> bool {
    texture::format_of(start).is_ok() && start.contains(&0)
}

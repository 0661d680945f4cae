//! The atlases that `pack` wrote before. It knows its descriptors by their signature or their exact form, and its pages as
//! the images that those name. Only the output of a template needs a record.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::record;
use crate::formats::atlas::read;
use crate::formats::atlas::regions::PageHint;
use crate::formats::atlas::signature::is_signed;
use crate::formats::variant::{page_stem, split_ending, split_scale};
use crate::formats::{FileFormat, normal_page};
use crate::texture::Header;

/// Each descriptor with its pages.
#[derive(Default)]
pub struct Earlier(BTreeMap<PathBuf, Vec<PathBuf>>);

impl Earlier {
    /// Looks at these files, of which any may be a descriptor of ours.
    pub fn among(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(files.into_iter().filter_map(|path| Some((path.clone(), pages_of(&path)?))).collect())
    }

    pub fn files(&self) -> BTreeSet<&Path> {
        self.0.keys().chain(self.0.values().flatten()).map(PathBuf::as_path).collect()
    }

    /// The pages that no descriptor names once these files are written.
    pub fn orphans(&self, written: &BTreeSet<PathBuf>) -> BTreeSet<&PathBuf> {
        let pages = |is_replaced| {
            self.0.iter().filter(move |(path, _)| written.contains(*path) == is_replaced).flat_map(|(_, pages)| pages)
        };
        let staying: BTreeSet<_> = pages(false).collect();
        pages(true).filter(|page| !staying.contains(page) && !written.contains(*page)).collect()
    }
}

/// `None` if the file is no descriptor of ours.
fn pages_of(descriptor: &Path) -> Option<Vec<PathBuf>> {
    descriptor.metadata().ok().filter(|found| found.is_file() && found.len() <= read::LARGEST)?;
    let (text, name) = (fs::read_to_string(descriptor).ok()?, descriptor.file_name()?.to_str()?);
    if record::is_named_so(name) {
        return record::unchanged_files(descriptor, &text);
    } else if name.ends_with(".anims.json") {
        return (text.starts_with(r#"{"anims":[{"key":"#) && !text.contains(r#""globalTimeScale""#)).then(Vec::new);
    }
    let pages = has_our_form(&text).then(|| read::read(text.as_bytes()).ok())???.pages;
    let is_named_so = |page: &PageHint| page.file.as_deref().is_some_and(|page| is_page_name(page, name));
    pages.iter().all(is_named_so).then_some(())?;
    let own = pages
        .iter()
        .filter_map(|page| Some(descriptor.with_file_name(page.file.as_ref()?)).filter(|path| fits(page, path)));
    let normals =
        pages.iter().filter_map(|page| Some(descriptor.with_file_name(normal_page::name_for(page.file.as_ref()?))));
    Some(own.chain(normals.filter(|path| start_of(path).is_some_and(|start| normal_page::is_marked(&start)))).collect())
}

fn has_our_form(text: &str) -> bool {
    let Ok(top) = serde_json::from_str::<Value>(text) else {
        let bytes = text.as_bytes();
        return is_signed(bytes) || text.starts_with(":format=") || FileFormat::of_contents(bytes) == FileFormat::Pct;
    };
    fn keys(value: &Value) -> Vec<&str> {
        value.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
    }
    match (&keys(&top)[..], &keys(&top["meta"])[..]) {
        (["frames", .., "meta"], ["image", "format", "size", "scale", rest @ ..]) => {
            matches!(rest.strip_prefix(&["repeats"]).unwrap_or(rest), [] | ["related_multi_packs"])
        }
        (["textures"], _) => true,
        (["file", "frames"], _) => serde_json::to_string(&top).is_ok_and(|compact| compact == text.trim_end()),
        _ => false,
    }
}

/// Whether it is named as `ui.png`, `ui-1.png` or `ui-1@0.5x.webp` are for `ui.json` or `ui@0.5x.webp.json`.
fn is_page_name(page: &str, descriptor: &str) -> bool {
    let stem = split_scale(page_stem(page)).0;
    let is_number = |rest: &str| rest.strip_prefix('-').is_some_and(|number| number.parse::<usize>().is_ok());
    let start = split_ending(descriptor).0;
    let own = [start, descriptor.rsplit_once('.').map_or(descriptor, |(stem, _)| stem)];
    own.iter()
        .filter_map(|own| stem.strip_prefix(split_scale(own).0))
        .any(|rest| rest.is_empty() || is_number(rest) || rest.starts_with('@'))
}

/// False if another picture has taken the page's name. A broken page is still ours.
fn fits(page: &PageHint, path: &Path) -> bool {
    start_of(path)
        .is_some_and(|start| page.size.zip(Header::size_of(&start)).is_none_or(|(stated, found)| stated == found))
}

fn start_of(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    fs::File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start)).ok().map(|_| start)
}

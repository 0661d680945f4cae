//! Finds the page that a descriptor means: by its PathID in a Unity export, and else by its name.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::inputs::is_image;
use crate::files::path::fold;
use crate::files::stamp::Stamp;
use crate::formats::atlas::regions::PageHint;
use crate::formats::url;
use crate::store::{real_folder, real_path};
use crate::texture::{Header, Image};
use crate::{Contents, Diagnostic, Result};

/// Where a Unity export has pages, beside the folder of its descriptors.
const UNITY_FOLDERS: [&str; 2] = ["Texture2D", "TextAsset"];

/// Paths are real ones.
pub(super) struct PageFinder<'a> {
    inputs: &'a [PathBuf],
    /// Images by their names with no extension and no PathID, and by their PathIDs.
    by_name: HashMap<String, BTreeSet<PathBuf>>,
    by_id: HashMap<i64, BTreeSet<PathBuf>>,
    searched: HashSet<PathBuf>,
    used: HashSet<PathBuf>,
}

/// The parts of `name @PathID.extension`.
fn split_name(path: &Path) -> (String, Option<i64>) {
    let whole = path.file_name().unwrap_or_default().to_string_lossy();
    let with_id = whole.rsplit_once(" @").and_then(|(name, rest)| Some((name, rest.split('.').next()?.parse().ok()?)));
    with_id.map_or_else(
        || (path.file_stem().unwrap_or_default().to_string_lossy().into(), None),
        |(name, id)| (name.into(), Some(id)),
    )
}

impl<'a> PageFinder<'a> {
    pub fn new(inputs: &'a [PathBuf]) -> Self {
        let (by_name, by_id, searched, used) = Default::default();
        let mut pages = Self { inputs, by_name, by_id, searched, used };
        inputs.iter().for_each(|path| pages.index(path));
        pages
    }

    pub fn used(&self) -> impl Iterator<Item = &PathBuf> {
        self.used.iter()
    }

    pub fn unused(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().filter(|path| !self.used.contains(&real_path(path)))
    }

    /// It warns of a page that has another size than the descriptor says.
    pub fn find(&mut self, descriptor: &Path, hint: &PageHint, warnings: &mut Vec<Diagnostic>) -> Result<PathBuf> {
        let page = real_path(&self.locate(descriptor, hint, warnings)?);
        self.used.insert(page.clone());
        let found = hint.size.and_then(|_| Header::read(&start(&page, 1 << 16)).ok()?).map(|header| header.size);
        if let Some((stated, found)) = hint.size.zip(found).filter(|(stated, found)| stated != found) {
            let cause = format!("it describes a page of {stated}, and {} is {found}", page.display());
            let remedy = "if the frames look wrong, find the page that was exported with it";
            warnings.push(Diagnostic::warning(cause).file(descriptor.display()).help(remedy));
        }
        Ok(page)
    }

    fn index(&mut self, path: &Path) {
        let (name, id) = split_name(path);
        self.by_name.entry(fold(&name)).or_default().insert(real_path(path));
        if let Some(id) = id {
            self.by_id.entry(id).or_default().insert(real_path(path));
        }
    }

    /// Adds the images around a descriptor, which may have been named alone. Gives Unity's folders for them.
    fn search_around(&mut self, folder: &Path) -> Vec<PathBuf> {
        let export = folder.ancestors().find(|path| path.ends_with("MonoBehaviour")).unwrap_or(folder);
        let others = UNITY_FOLDERS.iter().flat_map(|name| [export.with_file_name(name), folder.join(name)]);
        let others: Vec<PathBuf> = others.map(|path| real_path(&path)).collect();
        for folder in others.iter().map(PathBuf::as_path).chain([folder]) {
            let entries = self.searched.insert(folder.to_owned()).then(|| fs::read_dir(folder).ok()).flatten();
            let files = entries.into_iter().flatten().flatten().map(|entry| entry.path());
            files.filter(|path| path.is_file() && is_image(&start(path, 256))).for_each(|path| self.index(&path));
        }
        others
    }

    fn locate(&mut self, descriptor: &Path, hint: &PageHint, warnings: &mut Vec<Diagnostic>) -> Result<PathBuf> {
        let (PageHint { file, path_ids, .. }, folder) = (hint, real_folder(descriptor));
        let spellings = file.iter().flat_map(|file| {
            let path = file.split('?').next().unwrap_or_default().replace('\\', "/");
            [file.clone(), url::decode(&path).into_owned(), path]
        });
        let spellings: Vec<PathBuf> = spellings.map(PathBuf::from).collect();
        let beside = spellings.iter().map(|path| folder.join(path)).find(|path| path.is_file());
        if let Some(page) = beside.clone().filter(|_| path_ids.is_empty()) {
            return Ok(page);
        }
        let around = self.search_around(&folder);
        let is_near =
            |path: &&PathBuf| path.parent() == Some(&folder) || around.iter().any(|one| path.starts_with(one));
        let stem = spellings.last().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        let is_named = |path: &&PathBuf| Some(split_name(path).0) == stem;
        let by_id = path_ids.iter().filter_map(|id| self.by_id.get(id)).flatten();
        let (near, far): (Vec<_>, Vec<_>) =
            by_id.filter(|path| path_ids.len() == 1 || is_named(path)).partition(is_near);
        // An image of another PathID is another page, whatever its name. So is a namesake in another folder.
        let name = stem.clone().or_else(|| path_ids.is_empty().then(|| split_name(descriptor).0));
        let namesakes = name.and_then(|name| self.by_name.get(&fold(&name))).into_iter().flatten().filter(is_near);
        let namesakes = namesakes.filter(|path| path_ids.is_empty() || split_name(path).1.is_none());
        let guesses = [near, Vec::from_iter(&beside), namesakes.collect(), far];
        let (rank, mut fitting) =
            guesses.into_iter().enumerate().find(|(_, pages)| !pages.is_empty()).unwrap_or_default();

        // A PathID is unique only within one asset file.
        let nearness = |path: &PathBuf| {
            (is_named(&path), path.components().zip(folder.components()).take_while(|(a, b)| a == b).count())
        };
        let nearest = fitting.iter().map(|path| nearness(path)).max();
        fitting.retain(|path| Some(nearness(path)) == nearest);
        if let (3, [page]) = (rank, &fitting[..]) {
            let cause = format!("only {} has the PathID of its page, and that lies in another export", page.display());
            warnings
                .push(Diagnostic::warning(cause).file(descriptor.display()).help("see whether the frames look right"));
        }
        let ids = path_ids.iter().map(|id| format!(" @{id}")).collect::<Vec<_>>().join(" or");
        let wanted = format!("its page{}{ids}", file.as_ref().map_or_else(String::new, |file| format!(" {file}")));
        match fitting[..] {
            [page] => Ok(page.clone()),
            [] if path_ids.is_empty() => {
                Err(Diagnostic::error(format!("{wanted} is missing")).help("put it beside the descriptor"))
            }
            [] => Err(Diagnostic::error(format!("{wanted} is missing"))
                .help("export the textures too, named `name @PathID`, and name the folder of the whole export")),
            [one, other, ..] => {
                Err(Diagnostic::error(format!("{wanted} may be {} or {}", one.display(), other.display()))
                    .help("move the wrong one away, or export each asset file into a folder of its own"))
            }
        }
    }
}

fn start(path: &Path, length: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Whoever needs the file reports that it cannot be read.
    let _ = fs::File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes));
    bytes
}

pub(super) fn decode(path: &Path) -> Result<Image> {
    let found = path.metadata().map_err(|error| Diagnostic::io("read the page", path, &error))?;
    let contents = Contents::on_disk(path.to_owned(), Stamp::of(&found), None);
    let bytes = contents.bytes()?;
    let is_meant = path
        .extension()
        .is_some_and(|own| Image::EXTENSIONS.iter().chain(&["ktx"]).any(|known| own.eq_ignore_ascii_case(known)));
    let unknown = || {
        Diagnostic::error("the page is no PNG, JPEG, GIF, WebP or BMP")
            .help("convert it to a PNG, and put that in its place")
    };
    Image::decode(&bytes)
        .map_err(|error| if is_meant || is_image(&bytes) { error } else { unknown() }.file(path.display()))
}

//! Reads the pages that one atlas has in the live release, which `previous` names.

use std::collections::BTreeMap;
use std::path::Path;

use aigrette::formats::atlas::read::frames_by_page;
use aigrette::formats::variant::split_scale;
use aigrette::texture::{Header, Image, Rect, Size};
use aigrette::{Contents, Context, Diagnostic, ProjectPath, Result};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::cells::{self, Cell};
use super::options::AtlasOptions;
use super::write::file_stem;

const EXTENSIONS: [&str; 4] = ["png", "webp", "avif", "jpg"];

/// The files of the live release.
pub struct LiveRelease<'a> {
    folder: &'a Path,
    /// Their paths in the folder.
    files: Vec<ProjectPath>,
}

/// One page at one scale, in each encoding that the release has.
pub struct LivePage {
    pub scale: f64,
    /// The number in its files' names.
    pub number: usize,
    pub files: Vec<LiveFile>,
}

pub struct LiveFile {
    pub extension: &'static str,
    pub contents: Contents,
    pub page: ReadPage,
}

#[derive(Serialize, Deserialize)]
pub struct ReadPage {
    pub size: Size,
    pub cells: Vec<Cell>,
    /// Whether the cells come from the page's list. Otherwise they are digests of its pixels.
    pub is_listed: bool,
}

fn damaged(path: &Path, cause: &str) -> Diagnostic {
    let error = Diagnostic::error(format!("the live release is damaged: {cause}")).file(path.display());
    error.help("copy the live release to `previous` again, or delete that folder to pack every atlas afresh")
}

/// The number of a page or a descriptor, and the rest of its name without any hash: 2 and `["2x", "png"]` for the file
/// `ui-2.3fa1c09b@2x.png` of the stem `ui`. `None` for a file of another atlas, and for one such as `ui.anims.json`.
fn parse_name<'a>(name: &'a str, stem: &str) -> Option<(usize, Vec<&'a str>)> {
    let rest = name.strip_prefix(stem)?;
    let (number, marks) = rest.split_at(rest.find(['.', '@'])?);
    let number = if number.is_empty() { 0 } else { number.strip_prefix('-')?.parse().ok()? };
    let is_hash = |part: &str| part.len() >= 4 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let marks = Vec::from_iter(marks.split(['.', '@']).filter(|part| !part.is_empty() && !is_hash(part)));
    let is_variant = |mark: &&str| EXTENSIONS.contains(mark) || mark.trim_end_matches('x').parse::<u32>().is_ok();
    marks.split_last()?.1.iter().all(is_variant).then_some((number, marks))
}

impl<'a> LiveRelease<'a> {
    /// `None` for a first release.
    pub fn open(folder: &'a Path, cx: &Context) -> Result<Option<Self>> {
        if let Some(inside) = folder.to_str().and_then(|folder| ProjectPath::new(folder).ok())
            && cx.files().any(|file| file.origin().lies_under(inside.as_str()))
        {
            let error = Diagnostic::error("`previous` is part of the input, and would be published").file(inside);
            return Err(error.help("list that folder under the chain's `exclude`, or move it out of the project"));
        }
        let files = cx.release_files(folder)?;
        Ok((!files.is_empty()).then_some(Self { folder, files }))
    }

    fn contents(&self, path: &ProjectPath, cx: &Context) -> Result<Contents> {
        let place = self.folder.join(path.as_str());
        cx.outside_file(&place)?.ok_or_else(|| damaged(&place, "this file is missing"))
    }

    /// The pages of the atlas `name` in this folder of the output. Its files get a number if the game has a file of their name.
    pub fn of_atlas(&self, folder: &str, name: &str, options: &AtlasOptions, cx: &Context) -> Result<Vec<LivePage>> {
        let (stem, ending) = (file_stem(name), format!(".{}", options.format().extension()));
        let is_free = |stem: &String| !cx.files().any(|file| file.path().name().strip_suffix(&ending) == Some(stem));
        let stems =
            Vec::from_iter([stem.clone(), format!("{stem}_2"), format!("{stem}_3")].into_iter().filter(is_free));
        self.pages(folder, &stems, &ending, options.padding, cx)
    }

    /// The pages of the atlas whose files lie in `folder`, start with one of `stems`, and have descriptors that end so.
    pub fn pages(
        &self,
        folder: &str,
        stems: &[String],
        ending: &str,
        padding: u32,
        cx: &Context,
    ) -> Result<Vec<LivePage>> {
        let descriptors = |stem: &str| {
            let is_own = |path: &&ProjectPath| path.name().ends_with(ending) && parse_name(path.name(), stem).is_some();
            Vec::from_iter(self.files.iter().filter(|path| path.folder() == folder).filter(is_own))
        };
        let Some((stem, descriptors)) =
            stems.iter().map(|stem| (stem, descriptors(stem))).find(|(_, all)| !all.is_empty())
        else {
            return Ok(Vec::new());
        };
        let (mut frames, mut names) = (BTreeMap::<ProjectPath, Vec<Rect>>::new(), HashMap::default());
        for path in descriptors {
            let place = self.folder.join(path.as_str());
            if let Some(other) = names.insert(parse_name(path.name(), stem), path) {
                let error = Diagnostic::error(format!("`previous` holds more than one release: it has {other} too"));
                let remedy =
                    "copy the output folder with its .aigrette-output.json, which says which release is the newest";
                return Err(error.file(place.display()).help(remedy));
            }
            let contents = self.contents(path, cx)?;
            let pages: Vec<(String, Vec<Rect>)> = cx.cached_by_key(&("live descriptor", &contents), |_| {
                let pages = frames_by_page(&contents.bytes()?).map_err(|error| damaged(&place, error.cause()))?;
                pages.ok_or_else(|| damaged(&place, "this file is no atlas that Aigrette can read"))
            })?;
            for (name, rects) in pages {
                frames.insert(path.sibling(&name).map_err(|error| damaged(&place, error.cause()))?, rects);
            }
        }
        let mut pages = Vec::<LivePage>::new();
        // GPU textures are never kept.
        for (path, rects) in frames.into_iter().filter(|(path, _)| !path.has_extension(&["ktx"])) {
            let file = self.file(&path, &rects, padding, cx)?;
            let scale = split_scale(path.stem()).1.unwrap_or(1.0);
            let Some((number, _)) = parse_name(path.name(), stem) else { continue };
            match pages.iter_mut().find(|page| (page.scale, page.number) == (scale, number)) {
                Some(page) => page.files.push(file),
                None => pages.push(LivePage { scale, number, files: vec![file] }),
            }
        }
        pages.sort_by_key(|page| page.number);
        Ok(pages)
    }

    fn file(&self, path: &ProjectPath, frames: &[Rect], padding: u32, cx: &Context) -> Result<LiveFile> {
        let (place, contents) = (self.folder.join(path.as_str()), self.contents(path, cx)?);
        let extension = EXTENSIONS.into_iter().find(|&known| path.has_extension(&[known]));
        let extension = extension.ok_or_else(|| damaged(&place, "this file is no page of an atlas"))?;
        let page = cx.cached_by_key(&("live page", &contents, frames, padding), |_| {
            read_page(&contents.bytes()?, frames, padding).map_err(|error| damaged(&place, error.cause()))
        })?;
        // `previous` may be the output folder, which this run changes.
        let contents =
            cx.cached_by_key(&("live copy", &contents), |_| Ok(Contents::from(contents.bytes()?.into_owned())))?;
        Ok(LiveFile { extension, contents, page })
    }
}

fn read_page(bytes: &[u8], frames: &[Rect], padding: u32) -> Result<ReadPage> {
    if let Some((cells, size)) = cells::listed_in(bytes)?.zip(Header::size_of(bytes)) {
        return Ok(ReadPage { size, cells, is_listed: true });
    }
    if bytes.starts_with(b"\x89PNG") {
        // `Image::decode` forgives a wrong checksum, as browsers do.
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info()?;
        while reader.next_row()?.is_some() {}
        reader.finish()?;
    }
    let image = Image::decode(bytes)?;
    let cell = |&frame: &Rect| {
        Some(Cell { corner: [frame.x, frame.y], fingerprint: cells::fingerprint(image.cell_digest(frame, padding)?) })
    };
    Ok(ReadPage { size: image.size(), cells: frames.iter().filter_map(cell).collect(), is_listed: false })
}

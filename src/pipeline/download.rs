//! What a player downloads of the whole game, by kind of file, and which setting would save most.
//!
//! Of the files among which a loader chooses, the one that a recent browser takes counts. A file with a compressed sibling
//! counts as that sibling.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::catalog::{Catalog, Kind};
use crate::formats::compressed::Compression;
use crate::formats::{FileFormat, source_map};
use crate::refs::References;
use crate::{Bytes, Diagnostic, File, ProjectPath};

const KINDS: [&str; 5] = ["images", "audio", "fonts", "data", "scripts"];

/// Advice has to save at least this many bytes, and this share of the download in percent.
const WORTH_SAYING: (u64, u64) = (20_000, 5);

#[derive(Clone, Serialize, Deserialize)]
pub struct Download {
    kinds: Vec<KindDownload>,
    advice: Option<Advice>,
}

#[derive(Clone, Serialize, Deserialize)]
struct KindDownload {
    name: String,
    /// The bytes of the input, and of the release.
    before: u64,
    after: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Advice {
    setting: String,
    /// An estimate, from what the setting saves in real games.
    saves: u64,
}

fn is_gpu_texture(path: &ProjectPath) -> bool {
    path.has_extension(&["ktx"])
}

fn kind_of(path: &ProjectPath) -> usize {
    match FileFormat::of_name(path) {
        Some(FileFormat::Image) => 0,
        Some(FileFormat::Sound) => 1,
        Some(FileFormat::Font) => 2,
        Some(FileFormat::Script) => 4,
        _ if is_gpu_texture(path) => 0,
        _ if path.has_extension(&["wasm"]) => 4,
        _ if path.has_extension(&["ase", "aseprite", "psb", "psd", "svg"]) => 0,
        _ => 3,
    }
}

/// The files that a player gets, each with its bytes.
fn downloaded<'a>(files: &'a [File], catalog: Option<&Catalog>) -> HashMap<&'a ProjectPath, u64> {
    let is_served = |file: &&File| {
        let is_for_tools = file.is_index && kind_of(file.path()) == 3;
        !is_for_tools && !source_map::is_named_so(file.path()) && !file.path().name().ends_with(".d.ts")
    };
    let mut sizes: HashMap<_, _> =
        files.iter().filter(is_served).map(|file| (file.path(), file.contents().size().unwrap_or_default())).collect();
    for file in files.iter().filter(|file| file.is_generated()) {
        if let Some(original) = Compression::of(file.path().as_str()).and_then(|(path, _)| ProjectPath::new(path).ok())
        {
            let small = sizes.remove(file.path()).unwrap_or(u64::MAX);
            sizes.get_mut(&original).into_iter().for_each(|size| *size = small.min(*size));
        }
    }
    // A file of `url-map` counts as its smallest copy.
    for file in files {
        let copies = file.offers().iter().filter(|copy| copy.path() != file.path());
        if let Some(least) = copies.filter_map(|copy| sizes.remove(copy.path())).min() {
            sizes.insert(file.path(), least);
        }
    }
    // Games list `hit.ogg` and `hit.mp3` in their code too, where no manifest tells that they are one sound.
    let mut sounds = HashMap::<_, Vec<_>>::default();
    for file in files.iter().filter(|file| kind_of(file.path()) == 1 && sizes.contains_key(file.path())) {
        sounds.entry((file.origin().folder(), file.origin().stem())).or_default().push(vec![file.path()]);
    }
    let (mut spare, mut chosen) = (HashSet::<ProjectPath>::default(), HashSet::<ProjectPath>::default());
    let mut choose = |offered: Vec<Vec<&ProjectPath>>, usable: Vec<Vec<&ProjectPath>>| {
        spare.extend(offered.into_iter().flatten().cloned());
        // A loader prefers a GPU texture, even though its file is larger.
        let is_ordinary = |set: &[&ProjectPath]| !set.iter().any(|path| is_gpu_texture(path));
        let bytes = |set: &[&ProjectPath]| set.iter().filter_map(|path| sizes.get(path)).sum::<u64>();
        let best = usable.into_iter().min_by_key(|set| (is_ordinary(set), bytes(set)));
        chosen.extend(best.into_iter().flatten().cloned());
    };
    sounds.into_values().filter(|sets| sets.len() > 1).for_each(|sets| choose(sets.clone(), sets));
    for (catalog, asset) in
        catalog.iter().flat_map(|catalog| catalog.assets().iter().map(move |asset| (catalog, asset)))
    {
        if asset.variants.len() > 1 {
            let at = |only_first_scale: bool| {
                let variants =
                    asset.variants.iter().filter(|one| !only_first_scale || one.scale == asset.variants[0].scale);
                variants.map(|one| Vec::from_iter(catalog.references.fetched_with([&one.file]))).collect()
            };
            choose(at(false), at(true));
        }
    }
    sizes.retain(|path, _| !spare.contains(*path) || chosen.contains(*path));
    sizes
}

impl Download {
    /// `commands` are the names of those that ran.
    pub fn new(sources: &[File], (release, graph): (&[File], Arc<References>), commands: &[&str]) -> Self {
        let catalog = Catalog::of(graph);
        let (before, after) = (downloaded(sources, None), downloaded(release, Some(&catalog)));
        let mut kinds = KINDS.map(|name| KindDownload { name: name.to_owned(), before: 0, after: 0 });
        before.iter().for_each(|(path, size)| kinds[kind_of(path)].before += size);
        after.iter().for_each(|(path, size)| kinds[kind_of(path)].after += size);

        let sounds =
            catalog.assets().iter().filter(|asset| asset.kind == Kind::Sound).flat_map(|asset| &asset.variants);
        let sounds: HashSet<&ProjectPath> = sounds.map(|variant| &variant.file).collect();
        let bytes = |extensions: &[&str]| -> u64 {
            let is_convertible =
                |path: &ProjectPath| path.has_extension(extensions) && (kind_of(path) != 1 || sounds.contains(path));
            after.iter().filter(|(path, _)| is_convertible(path)).map(|(_, size)| size).sum()
        };
        let has_newer_format =
            release.iter().any(|file| file.is_generated() && file.path().has_extension(&["avif", "ktx"]));
        let candidates = [
            (
                "the command `audio`",
                commands.contains(&"audio"),
                bytes(&["wav", "flac"]) / 10 * 9 + bytes(&["mp3", "ogg", "m4a"]) / 2,
            ),
            ("`encoding = \"auto\"` in `atlas` and `optimize`", has_newer_format, bytes(&["png", "bmp"]) / 2),
            ("the command `font`", commands.contains(&"font"), bytes(&["ttf", "otf"]) / 2),
        ];
        let least = WORTH_SAYING.0.max(after.values().sum::<u64>() * WORTH_SAYING.1 / 100);
        let best = candidates
            .into_iter()
            .filter(|&(_, is_in_use, saves)| !is_in_use && saves >= least)
            .max_by_key(|&(.., saves)| saves);
        let kinds = kinds.into_iter().filter(|kind| kind.before + kind.after > 0).collect();
        Self { kinds, advice: best.map(|(setting, _, saves)| Advice { setting: setting.to_owned(), saves }) }
    }

    /// The line of the summary.
    pub fn summary(&self) -> Diagnostic {
        let change = |before: u64, after: u64| format!("{} to {}", Bytes(before), Bytes(after));
        let (before, after) = self.kinds.iter().fold((0, 0), |sums, kind| (sums.0 + kind.before, sums.1 + kind.after));
        let kinds =
            Vec::from_iter(self.kinds.iter().map(|kind| format!("{} {}", kind.name, change(kind.before, kind.after))));
        let advice = self
            .advice
            .as_ref()
            .map(|Advice { setting, saves }| format!("; {setting} would save about {}", Bytes(*saves)));
        Diagnostic::info(format!("{} ({}){}", change(before, after), kinds.join(", "), advice.unwrap_or_default()))
            .command("download")
    }
}

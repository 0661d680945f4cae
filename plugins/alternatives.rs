//! Gives an asset smaller files in newer formats. Its own file stays first, as the one that a loader gets when it does not choose.

use aigrette::catalog::{Asset, Edit, Variant};
use aigrette::formats::variant::split_ending;
use aigrette::{Contents, Context, ProjectPath, Result};
use foldhash::HashSet;

/// Hands out file names that nothing has, in any letter case.
pub struct FreeNames(HashSet<String>);

impl FreeNames {
    pub fn new(cx: &Context) -> Self {
        Self(cx.files().map(|file| file.path().as_str().to_lowercase()).collect())
    }

    /// Takes this path, if it is free.
    pub fn take(&mut self, path: &ProjectPath) -> bool {
        self.0.insert(path.as_str().to_lowercase())
    }

    /// Takes `hit.opus` for `hit.wav`, or else `hit_2.opus` and so on.
    pub fn beside(&mut self, path: &ProjectPath, extension: &str) -> Result<ProjectPath> {
        let (start, ending) = split_ending(path.name());
        let scale = ending.rsplit_once('.').map_or(ending, |(scale, _)| scale);
        let (mut free, mut number) = (path.sibling(&format!("{start}{scale}.{extension}"))?, 1);
        while !self.take(&free) {
            number += 1;
            free = path.sibling(&format!("{start}_{number}{scale}.{extension}"))?;
        }
        Ok(free)
    }
}

/// Adds these files, each with its extension and the smallest last, to the assets that list `source`. If none does,
/// `url-map` gets them.
pub fn add(
    (source, assets): (&ProjectPath, &[&Asset]),
    files: Vec<(String, Contents)>,
    (names, edit): (&mut FreeNames, &mut Edit),
    cx: &mut Context,
) -> Result<()> {
    if assets.is_empty() {
        let Some(own) = cx.file(source).filter(|_| !files.is_empty()) else { return Ok(()) };
        let form = |(extension, contents): (String, Contents)| {
            Ok(own
                .clone()
                .with_contents(contents)
                .with_path(source.sibling(&format!("{}.{extension}", source.stem()))?))
        };
        return cx.offer(source, files.into_iter().map(form).collect::<Result<_>>()?);
    }
    let mut added = Vec::new();
    for (extension, contents) in files {
        let path = names.beside(source, &extension)?;
        cx.create_file(&path, contents)?;
        added.push((path, extension));
    }
    for &old in assets.iter().filter(|_| !added.is_empty()) {
        let (mut new, scale) = (old.clone(), old.variants[0].scale);
        for variant in new.variants.iter_mut().filter(|variant| variant.format.is_empty()) {
            variant.format = variant.file.extension().unwrap_or_default().to_lowercase();
        }
        let pivots = (old.variants[0].pivots.clone(), old.variants[0].scale9grids.clone());
        for (path, extension) in &added {
            let variant = new.variants.push_mut(Variant::new(path.clone(), scale, extension));
            (variant.pivots, variant.scale9grids) = pivots.clone();
        }
        edit.update(old, new);
    }
    Ok(())
}

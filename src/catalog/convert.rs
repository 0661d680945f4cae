//! What `groups`, `phaser-pack` and `pixi-manifest` do to whole manifests.

use std::collections::BTreeSet;

use super::{Asset, Catalog, Manifest};
use crate::engines::pack::{self, Pack, Writer};
use crate::engines::{Engine, egret};
use crate::formats::nine_patch::is_nine_patch;
use crate::{Context, Diagnostic, ProjectPath, Result};

impl Catalog {
    /// Has each group key of these res manifests that names a frame name its atlas instead.
    #[doc(hidden)]
    pub fn name_atlases_in_groups(references: &crate::refs::References, cx: &mut Context) -> Result<()> {
        let names = references.names();
        for (path, manifest) in references.manifests() {
            if cx.file(path).is_some_and(|file| cx.selects(file)) {
                cx.replace(path, egret::assets::with_atlases_in_groups(manifest, &names))?;
            }
        }
        Ok(())
    }

    /// Makes each entry of a pack that loads a WOFF2 font say so, where the engine states the format of a font.
    #[doc(hidden)]
    pub fn state_font_formats(references: &crate::refs::References, cx: &mut Context) -> Result<()> {
        for (path, pack) in references.packs() {
            let mut edited = pack.clone();
            for entry in edited.sections_mut().iter_mut().flat_map(|section| &mut section.entries) {
                let is_woff2 = references.of_entry(path, entry).iter().any(|to| to.to().has_extension(&["woff2"]));
                if entry.kind() == "font" && is_woff2 {
                    entry.set("format", "woff2".into());
                }
            }
            cx.replace(path, edited.write())?;
        }
        Ok(())
    }

    /// Whether the file is a manifest that states the sizes of downloads. A game's own manifest keeps the sizes that it has.
    /// While someone edits there are none, because a new size would make each repainted image reload the game.
    #[doc(hidden)]
    pub fn states_sizes(path: &ProjectPath, references: &crate::refs::References, cx: &Context) -> bool {
        references.pack(path).is_some_and(|pack| pack.engine().describes_sources())
            && cx.file(path).is_some_and(|file| file.is_generated())
            && !cx.is_edit_loop()
    }

    /// Makes the manifests state the formats, the scales and the present sizes of their files, where the engine reads those.
    #[doc(hidden)]
    pub fn describe_sources(cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        if !references.packs().any(|(_, pack)| pack.engine().describes_sources()) {
            return Ok(());
        }
        let catalog = Self::of(references.clone());
        for (path, listed) in references.packs().filter(|(_, pack)| pack.engine().describes_sources()) {
            let assets = Vec::from_iter(catalog.assets().iter().filter(|one| catalog.manifest_of(one).path == *path));
            let has_sizes = Self::states_sizes(path, &references, cx);
            if let Some(text) = pack::pixi_sources::describe(listed, &assets, has_sizes, &references, cx)? {
                cx.replace(path, text)?;
            }
        }
        Ok(())
    }

    /// Writes the selected res manifests as the engine's own manifest: to `file`, or else beside the first of them.
    #[doc(hidden)]
    pub fn write_pack(&self, engine: Engine, file: Option<&str>, cx: &mut Context) -> Result<()> {
        let is_source =
            |manifest: &Manifest| !manifest.is_pack && cx.file(&manifest.path).is_some_and(|file| cx.selects(file));
        let sources: BTreeSet<usize> =
            (0..self.manifests.len()).filter(|&number| is_source(&self.manifests[number])).collect();
        let (Some(rules), Some(&first)) = (engine.rules().pack(), sources.first()) else {
            return Err(Diagnostic::error("there is no res manifest to make a pack from")
                .help("put `scan` before this command, add a `*.res.json` to `input`, or remove the command"));
        };
        let path = file.map_or_else(|| self.manifests[first].path.sibling(rules.file_name()), ProjectPath::new)?;
        let assets: Vec<&Asset> =
            self.assets().iter().filter(|asset| sources.contains(&asset.listing.manifest)).collect();
        for image in
            assets.iter().filter(|asset| asset.is_plain_image() && self.manifest_of(asset).conventions.reads_file_names)
        {
            if let Some(file) = image.file().filter(|file| is_nine_patch(file, |other| cx.file(other).is_some())) {
                cx.report(Diagnostic::info("is loose, so its marks show: only `atlas` reads them").file(file));
            }
        }
        let groups = self.groups.iter().filter(|group| sources.contains(&group.manifest));
        let groups: Vec<_> = groups
            .map(|group| (&*group.name, group.assets.iter().map(|&id| self.assets()[id].key()).collect()))
            .collect();
        let writer = Writer {
            rules,
            references: &self.references,
            pack: &path,
            assets: &assets,
            own_animations: Default::default(),
        };
        let existing = self.references.pack(&path).filter(|pack| pack.engine() == engine);
        let text = pack::convert::write(existing.cloned().unwrap_or_else(|| Pack::new(engine)), &groups, &writer, cx)?;
        for Manifest { path, conventions, .. } in sources.into_iter().map(|number| &self.manifests[number]) {
            if !conventions.is_published && self.references.to(path).next().is_none() {
                cx.remove(path)?;
            }
        }
        match existing {
            Some(_) => cx.replace(&path, text)?,
            None => cx.create_file(path, text)?,
        }
        if engine.describes_sources() { Self::describe_sources(cx) } else { Ok(()) }
    }
}

//! Whether an image can become a frame without changing the game. When unsure, it stays loose.

use aigrette::formats::res::{self, Names, Resource};
use aigrette::refs::{References, Use, Uses};
use aigrette::{File, ProjectPath};
use foldhash::HashSet;

pub struct Judge<'a> {
    references: &'a References,
    uses: &'a Uses,
    names: Names<'a>,
    /// The names by which resources of the type `movieclip` look for their images.
    movieclip_images: HashSet<String>,
}

impl<'a> Judge<'a> {
    pub fn new(references: &'a References, uses: &'a Uses) -> Self {
        let resources = references.manifests().flat_map(|(_, manifest)| &manifest.resources);
        let clips =
            resources.filter(|resource| resource.kind() == "movieclip").filter_map(|clip| clip.name().rsplit_once('.'));
        Self {
            references,
            uses,
            names: references.names(),
            movieclip_images: clips.map(|(stem, _)| format!("{stem}.png")).collect(),
        }
    }

    /// Something in the manifest that the user should fix, and how.
    pub fn fault(&self, resource: &Resource) -> Option<(&'static str, &'static str)> {
        if resource.name().contains([',', '#']) || resource.name().is_empty() {
            Some(("a name that is empty or has `,` or `#` cannot stand in `subkeys`", "rename the resource"))
        } else if resource.field("scale9grid").is_some_and(|grid| res::read_grid(grid).is_none()) {
            Some(("its `scale9grid` is not four whole numbers", "write it as \"x,y,width,height\""))
        } else {
            None
        }
    }

    /// Why the game needs this image as a resource of its own. In a draft, what code says must not change whether it is
    /// a frame; there the file is published too.
    pub fn needed_whole(&self, resource: &Resource, file: &File, is_draft: bool) -> Option<String> {
        let (name, path) = (resource.name(), file.path());
        let unnumbered = file.origin().stem().trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
        // For a computed path it is enough that the file stays too, unless Egret takes that path for the name.
        let is_descriptor = |from: &ProjectPath| !from.has_extension(&["js", "mjs", "cjs", "css", "html", "htm"]);
        let users = self.references.to(path).filter(|reference| !reference.is_listing());
        let mut users = users.filter(|user| !is_draft || user.follows() && is_descriptor(user.from()));
        let is_loaded = |sheet| self.references.to(sheet).next().is_some();
        if self.names.resources(name).len() > 1 {
            Some("several resources have its name, and loaders differ on which counts".to_owned())
        } else if self.names.holder(name).is_some() || self.references.user(name, Use::Holds).is_some_and(is_loaded) {
            Some("a frame of a sheet has its name too".to_owned())
        } else if let Some(user) =
            users.find(|user| !user.is_computed() || name.ends_with(&format!("/{}", path.name())))
        {
            Some(format!("{} uses the file", user.from()))
        } else if let Some(script) = self.uses.user(name, Use::NeedsWhole).filter(|_| !is_draft) {
            Some(format!("{script} needs it as an image of its own"))
        } else if let Some(map) = self.references.user(file.origin().stem(), Use::Tiles) {
            Some(format!("{map} has a tileset of its name"))
        } else if unnumbered.ends_with("_tex") {
            Some("DragonBones and movieclips name their textures so".to_owned())
        } else if self.movieclip_images.contains(name) {
            Some("it is a movieclip's image".to_owned())
        } else if path.has_extension(&["ktx", "pvr"]) {
            Some(super::cut::Unfit::Format.reason().to_owned())
        } else {
            None
        }
    }
}

/// The fields of a resource for which a frame has no place.
pub fn foreign_fields(resource: &Resource) -> impl Iterator<Item = &str> {
    resource.keys().filter(|key| !["name", "type", "url", "scale9grid"].contains(key))
}

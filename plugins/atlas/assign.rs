//! Which atlas an image belongs to. By folder or by group, images share one only if the same groups load them. So no
//! group downloads more than before, and freeing a group frees the same images.

use aigrette::formats::res::Resource;
use aigrette::refs::{References, Use};
use aigrette::texture::{Encoding, Image};
use aigrette::{File, ProjectPath};
use foldhash::HashMap;

use super::super::scan;
use super::cut::Unfit;
use super::judge::foreign_fields;
use super::options::{By, Options, Ungrouped};

/// An atlas within one manifest.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home<'a> {
    /// By a prefix or a list: the user's own choice.
    Chosen(String),
    /// With the groups that load it, each a name and a number that tells namesakes apart.
    Found { folder: Option<String>, groups: Vec<(usize, &'a str)> },
}

pub struct Assigner<'a> {
    options: &'a Options,
    references: &'a References,
    groups_by_key: HashMap<&'a str, Vec<(usize, &'a str)>>,
}

impl<'a> Assigner<'a> {
    pub fn new(options: &'a Options, references: &'a References) -> Self {
        let by_groups = matches!(options.by, Some(By::Folder | By::Group));
        Self {
            options,
            references,
            groups_by_key: if by_groups { groups_by_key(references) } else { HashMap::default() },
        }
    }

    /// The atlas, or the reason for having none. `draft` is the resource root, if the manifest is a draft.
    pub fn home(&self, resource: &'a Resource, file: &File, draft: Option<&str>) -> Result<Home<'a>, String> {
        if let Some(name) = list_of(self.options, file) {
            return Ok(Home::Chosen(name.to_owned()));
        }
        if let Some(root) = draft {
            return self.home_in_draft(resource, file, root).map(Home::Chosen);
        }
        let groups = self.groups_by_key.get(resource.name()).cloned().unwrap_or_default();
        let folder = match self.options.by.unwrap_or(By::Prefix) {
            By::Prefix => {
                return Ok(Home::Chosen(prefix(resource.name()).ok_or("its name has no prefix")?.to_owned()));
            }
            By::List => return Err("no list under `atlases` has it".into()),
            By::Group if !groups.is_empty() => None,
            By::Group if self.options.ungrouped == Ungrouped::Loose => return Err("no group has it".into()),
            By::Group | By::Folder => Some(file.origin().folder().to_owned()),
        };
        let lister = |&(_, group): &(usize, &'a str)| Some((self.references.user(group, Use::Lists)?, group));
        if let Some((script, group)) = groups.iter().find_map(lister) {
            Err(format!("{script} asks for the resources of the group `{group}`"))
        } else if let Some(script) = self.references.user(resource.name(), Use::SinglesOut) {
            Err(format!("{script} frees it"))
        } else if let Some(key) = foreign_fields(resource).next() {
            Err(format!("frames have no place for its field `{key}`"))
        } else {
            Ok(Home::Found { folder, groups })
        }
    }

    /// In Phaser a frame is asked for otherwise than a loose image. So here its path alone decides, never its pixels.
    fn home_in_draft(&self, resource: &Resource, file: &File, root: &str) -> Result<String, String> {
        let folders = scan::folders(scan::naming_path(file, root), root);
        let is_lossless = !matches!(self.options.encoding, Encoding::Jpeg | Encoding::WebpLossy);
        let group = || self.groups_by_key.get(resource.name()).and_then(|groups| groups.first());
        match self.options.by.unwrap_or(By::Folder) {
            By::List => Err("no list under `atlases` has it".into()),
            By::Prefix => prefix(resource.name()).map(str::to_owned).ok_or_else(|| "its name has no prefix".into()),
            _ if is_lossless && file.path().has_extension(&["jpg", "jpeg"]) => Err(Unfit::Lossy.reason().into()),
            By::Group => group().map(|&(_, name)| name.to_owned()).ok_or_else(|| "no group has it".into()),
            By::Folder if folders.is_empty() => Err("it lies in no folder of its own".into()),
            By::Folder if resource.name().starts_with(&(folders.join(".") + ".")) => Ok(folders.join(".")),
            By::Folder => Ok(folders.join("/")),
        }
    }
}

/// Of several lists that have a file, the one with the longest glob counts.
pub fn list_of<'a>(options: &'a Options, file: &File) -> Option<&'a str> {
    let matches = options.atlases.iter().rev().flat_map(|(name, globs)| {
        let matching = [file.path(), file.origin()].into_iter().flat_map(|path| globs.matching(path));
        matching.map(move |index| (globs.patterns()[index].len(), name.as_str()))
    });
    matches.max_by_key(|&(length, _)| length).map(|(_, name)| name)
}

impl Home<'_> {
    /// What to call the atlas, if that name is free. It must be no group's, not even one that code makes: some of
    /// Egret's loaders keep groups and resources in one table, and end a group when its namesake has loaded.
    pub fn name(&self, manifest: &ProjectPath) -> String {
        let name = match self {
            Self::Chosen(name) => return name.clone(),
            Self::Found { folder: Some(folder), .. } => folder.rsplit('/').next().unwrap_or_default().to_owned(),
            Self::Found { groups, .. } => groups.iter().take(3).map(|&(_, name)| name).collect::<Vec<_>>().join("_"),
        };
        let name = if name.is_empty() { manifest.stem() } else { &name };
        name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_") + "_atlas"
    }
}

/// For each key, the groups that have it.
pub fn groups_by_key(references: &References) -> HashMap<&str, Vec<(usize, &str)>> {
    let mut groups = HashMap::<_, Vec<_>>::default();
    for (number, group) in references.manifests().flat_map(|(_, manifest)| manifest.groups()).enumerate() {
        for key in group.keys() {
            let own = groups.entry(key).or_default();
            own.extend(Some((number, group.name())).filter(|group| own.last() != Some(group)));
        }
    }
    groups
}

/// What stands before a name's first dot, unless only an image's extension follows.
pub fn prefix(name: &str) -> Option<&str> {
    let (prefix, rest) = name.split_once('.')?;
    let is_extension = Image::EXTENSIONS.iter().chain(&["svg", "avif"]).any(|known| rest.eq_ignore_ascii_case(known));
    (!prefix.is_empty() && !rest.is_empty() && !is_extension).then_some(prefix)
}

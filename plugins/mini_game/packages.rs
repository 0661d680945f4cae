//! Moves assets into the folders of subpackages, and of the CDN. A file moves only if manifests and descriptors alone refer to
//! it, because only Egret's loader knows where to get it. All other files stay in the main package.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::Catalog;
use aigrette::{Context, Diagnostic, Part, ProjectPath, Result};

/// The name of the second output for the CDN, and of the folder of its files.
pub const REMOTE: &str = "remote";

/// Where assets go, by their groups.
pub struct Packages<'a> {
    pub main: &'a [String],
    pub subpackages: &'a BTreeMap<String, Vec<String>>,
    /// The place of all other assets, or `None` for the main package.
    pub rest: Option<&'a str>,
}

impl<'a> Packages<'a> {
    /// Moves the files, and gives the folder of each place that has any, with the place's name.
    pub fn fill(&self, catalog: &Catalog, cx: &mut Context) -> Result<BTreeSet<(&'a str, String)>> {
        let is_known = |name: &&String| catalog.groups.iter().any(|group| group.name == **name);
        if let Some(name) = self.main.iter().chain(self.subpackages.values().flatten()).find(|name| !is_known(name)) {
            let known = Vec::from_iter(catalog.groups.iter().map(|group| format!("`{}`", group.name))).join(", ");
            return Err(Diagnostic::error(format!("there is no group `{name}`")).help(format!("choose from {known}")));
        }
        // For each file its place and its resource root, or `None` for the main package.
        let mut places = BTreeMap::<&ProjectPath, Option<(&str, &str)>>::new();
        for asset in catalog.assets() {
            let has = |groups: &[String]| groups.iter().any(|group| asset.groups.contains(group));
            let subpackage = self.subpackages.iter().find(|(_, groups)| has(groups)).map(|(name, _)| name.as_str());
            let (manifest, name) = (catalog.manifest_of(asset), subpackage.or(self.rest).filter(|_| !has(self.main)));
            let place = name.filter(|_| !manifest.is_pack).map(|name| (name, manifest.folder.as_str()));
            for file in asset.files() {
                let place = place.filter(|(_, root)| file.lies_under(root));
                places
                    .entry(file)
                    .and_modify(|known| *known = known.filter(|known| Some(*known) == place))
                    .or_insert(place);
            }
        }
        let references = &catalog.references;
        for (&file, place) in places.iter_mut().filter(|(_, place)| place.is_some()) {
            let is_loader = |from: &ProjectPath| references.is_manifest(from) || references.is_descriptor(from);
            let user = references.to(file).map(|to| to.from()).find(|from| !is_loader(from));
            let reason = match references.pin(file) {
                _ if cx.file(file).is_some_and(|file| !cx.selects(file)) => {
                    Some("`include` or `exclude` leaves it out".to_owned())
                }
                _ if file.has_extension(&["js"]) || references.is_manifest(file) => {
                    Some("it is a script or a manifest".to_owned())
                }
                Some(pin) => Some(pin.to_string()),
                None => user.map(|user| format!("{user} uses the file")),
            };
            if let Some(reason) = reason {
                cx.report(Diagnostic::note(format!("stays in the main package: {reason}")).file(file));
                *place = None;
            }
        }
        // A descriptor and its pages go together, or not at all.
        let parted = |places: &BTreeMap<&ProjectPath, Option<(&str, &str)>>| -> Vec<ProjectPath> {
            let is_parted = |(file, place): &(&&ProjectPath, &Option<(&str, &str)>)| {
                let mut kin = references.companions(file).into_iter().chain(references.descriptors_of(file).cloned());
                place.is_some() && kin.any(|other| places.get(&other) != Some(place))
            };
            places.iter().filter(is_parted).map(|(&file, _)| file.clone()).collect()
        };
        while let files @ [_, ..] = &parted(&places)[..] {
            files.iter().for_each(|file| places.get_mut(file).into_iter().for_each(|place| *place = None));
        }

        let (mut moves, mut folders) = (Vec::new(), BTreeSet::new());
        for (file, (name, root)) in places.into_iter().filter_map(|(file, place)| Some((file, place?))) {
            let folder = format!("{root}/{name}-package").trim_start_matches('/').to_owned();
            moves.push((file.clone(), ProjectPath::new(&format!("{folder}/{}", &file.as_str()[root.len()..]))?));
            cx.set_part(file, (name == REMOTE).then(|| Part::new(REMOTE)).transpose()?);
            let name = self.subpackages.keys().map(String::as_str).chain(self.rest).find(|own| *own == name);
            folders.extend(name.map(|name| (name, folder)));
        }
        if let Some(file) = cx.files().find(|file| folders.iter().any(|(_, folder)| file.path().lies_under(folder))) {
            let error = Diagnostic::error("the file lies in a folder that a package needs");
            return Err(error.file(file.path()).help("rename the folder, or the subpackage"));
        }
        cx.rename(moves).map(|()| folders)
    }
}

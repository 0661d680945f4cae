//! `scripts`: takes the minified twin of each library, and joins the scripts of each script manifest in load order. A script
//! whose meaning might change in a joined file stays a file of its own, and a note says why.

mod parts;
mod twins;

pub use parts::top_level;

use std::collections::{BTreeMap, BTreeSet};

use aigrette::refs::{References, ScriptList, ScriptManifest};
use aigrette::{Command, Context, Diagnostic, Globs, ProjectPath, Result, count};
use schemars::JsonSchema;
use serde::Deserialize;

use self::parts::{Bundle, Script};
use super::refusal::refuse;

/// Replaces each library by its `.min.js` file, and joins the scripts of each script manifest.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scripts {
    /// Whether a library such as `egret.js` is replaced by the `egret.min.js` beside it. The libraries are the `initial` scripts
    /// of a manifest, and the scripts in `libs/` that an HTML page loads.
    twins: bool,
    /// Whether scripts are joined.
    join: bool,
    /// The folder of the joined files, from the HTML page.
    folder: String,
    /// More scripts for each manifest to load before its `game` scripts, such as compiled skins.
    add: Globs,
}

impl Default for Scripts {
    fn default() -> Self {
        Self { twins: true, join: true, folder: "js".to_owned(), add: Globs::default() }
    }
}

impl Scripts {
    fn add_scripts(&self, cx: &mut Context) -> Result<()> {
        let added: Vec<ProjectPath> =
            cx.files().map(|file| file.path()).filter(|path| self.add.matches(path)).cloned().collect();
        if added.is_empty() && !self.add.patterns().is_empty() {
            return refuse(
                "no file matches `add`",
                "correct its globs, or put the command that makes the script first",
            );
        }
        for mut manifest in
            added.first().map(|_| cx.references()?.script_manifests()).transpose()?.into_iter().flatten()
        {
            let is_new =
                |path: &&ProjectPath| manifest.lists.iter().flatten().all(|(_, file)| file.as_ref() != Some(path));
            let new: ScriptList =
                added.iter().filter(is_new).map(|path| (path.url_from(&manifest.folder), Some(path.clone()))).collect();
            manifest.lists[1].splice(..0, new);
            cx.replace(&manifest.path, manifest.text())?;
        }
        Ok(())
    }

    /// The script as a part of a joined file, or why it cannot be one.
    fn script(
        &self,
        path: &ProjectPath,
        is_repeated: bool,
        references: &References,
        cx: &Context,
    ) -> Result<Result<Script, String>> {
        let Some(file) = cx.file(path).filter(|file| cx.selects(file)).cloned() else {
            return Ok(Err("`include` or `exclude` leaves it out".to_owned()));
        };
        let top = top_level(&file, cx)?;
        let reason = match () {
            () if !path.has_extension(&["js"]) => Some("it is not a plain script".to_owned()),
            () if is_repeated => Some("the manifest lists it twice".to_owned()),
            () => references.why_script_stays(path).or(top.obstacle.clone()),
        };
        let is_loader = top.variables.contains("RES");
        let computes_paths = !is_loader && references.from(path).any(|to| to.is_computed());
        Ok(reason.map_or(Ok(Script { file, top, is_loader, computes_paths }), Err))
    }

    /// The list with its scripts joined. `joined` gets the files and the source maps that it no longer needs.
    fn join(
        &self,
        manifest: &ScriptManifest,
        list: usize,
        references: &References,
        joined: &mut BTreeSet<ProjectPath>,
        cx: &mut Context,
    ) -> Result<ScriptList> {
        let mut listings = BTreeMap::<_, usize>::new();
        manifest.lists.iter().flatten().for_each(|(_, file)| *listings.entry(file).or_default() += 1);
        // Each entry that starts a file, with the scripts of that file if they can be joined.
        let mut files: Vec<(&(String, Option<ProjectPath>), Bundle)> = Vec::new();
        for entry @ (_, file) in &manifest.lists[list] {
            let script = file
                .as_ref()
                .map(|path| Ok::<_, Diagnostic>((path, self.script(path, listings[file] > 1, references, cx)?)));
            let (path, script) = match script.transpose()? {
                Some((path, Ok(script))) => (path, script),
                other => {
                    if let Some((path, Err(reason))) = other {
                        cx.report(Diagnostic::note(format!("is not joined: {reason}")).file(path));
                    }
                    files.push((entry, Bundle::default()));
                    continue;
                }
            };
            let last = files.last().map(|(_, bundle)| bundle).filter(|bundle| !bundle.scripts.is_empty());
            let conflict = last.and_then(|bundle| bundle.conflict(&script));
            if last.is_none() || conflict.is_some() {
                files.push((entry, Bundle::default()));
            }
            if let Some(reason) = conflict {
                cx.report(Diagnostic::note(format!("is not joined to the scripts before it: {reason}")).file(path));
            }
            files.last_mut().into_iter().zip([script]).for_each(|((_, bundle), script)| bundle.push(script));
        }

        let mut entries = Vec::new();
        for (entry, bundle) in files {
            if bundle.scripts.len() < 2 {
                entries.push(entry.clone());
                continue;
            }
            let path = self.free_path(&manifest.folder, ScriptManifest::LISTS[list], cx)?;
            joined.extend(bundle.write(&path, cx)?);
            joined.extend(bundle.scripts.iter().map(|script| script.file.path().clone()));
            entries.push((path.url_from(&manifest.folder), Some(path)));
        }
        Ok(entries)
    }

    fn free_path(&self, page_folder: &str, stem: &str, cx: &Context) -> Result<ProjectPath> {
        let mut number = 1;
        loop {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let path = ProjectPath::new(&format!("./{page_folder}/{}/{stem}{suffix}.js", self.folder))?;
            let is_taken = |file: &aigrette::File| file.path().as_str().eq_ignore_ascii_case(path.as_str());
            if !cx.files().any(is_taken) && cx.file(format!("{path}.map")).is_none() {
                return Ok(path);
            }
            number += 1;
        }
    }
}

impl Command for Scripts {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        self.add_scripts(cx)?;
        let references = cx.references()?;
        let mut manifests = references.script_manifests()?;
        manifests.retain(|manifest| cx.file(&manifest.path).is_some_and(|file| !cx.excludes(file)));
        let listed =
            |list: usize| manifests.iter().flat_map(move |manifest| &manifest.lists[list]).flat_map(|(_, file)| file);
        let is_in_libs = |path: &&ProjectPath| path.folder().split('/').any(|name| name == "libs");
        let libraries: BTreeSet<_> = listed(0).chain(references.scripts_of_pages().filter(is_in_libs)).collect();
        let all: BTreeSet<_> = listed(0).chain(listed(1)).chain(references.scripts_of_pages()).collect();
        if manifests.is_empty() && libraries.is_empty() {
            let warning = Diagnostic::warning("the game has no script manifest, and no library in `libs/`");
            cx.report(
                warning.help("add manifest.json to `input`, put `manifest` before this command, or remove the command"),
            );
        }
        let twins = if self.twins { twins::take(&libraries, &all, &references, cx)? } else { 0 };

        let (references, mut joined) = (cx.references()?, BTreeSet::new());
        let entries = |manifests: &[ScriptManifest]| {
            manifests.iter().flat_map(|manifest| &manifest.lists).map(Vec::len).sum::<usize>()
        };
        let before = entries(&manifests);
        for manifest in manifests.iter_mut().filter(|_| self.join) {
            let lists = [
                self.join(manifest, 0, &references, &mut joined, cx)?,
                self.join(manifest, 1, &references, &mut joined, cx)?,
            ];
            if std::mem::replace(&mut manifest.lists, lists) != manifest.lists {
                cx.replace(&manifest.path, manifest.text())?;
            }
        }
        // A script stays if something else loads it too, such as a worker or another page; and its map stays with it.
        let still_listed: BTreeSet<_> =
            manifests.iter().flat_map(|manifest| manifest.lists.iter().flatten()).flat_map(|(_, file)| file).collect();
        let is_own = |from: &ProjectPath| manifests.iter().any(|manifest| manifest.path == *from);
        let is_needed = |path: &ProjectPath| {
            let is_map = |from: &ProjectPath| {
                from.has_extension(&["map"]) || path.has_extension(&["map"]) && joined.contains(from)
            };
            still_listed.contains(path)
                || references.to(path).any(|to| !is_own(to.from()) && to.from() != path && !is_map(to.from()))
        };
        for path in joined.iter().filter(|path| !is_needed(path)) {
            if !references.to(path).any(|to| path.has_extension(&["map"]) && is_needed(to.from())) {
                cx.remove(path)?;
            }
        }
        let (twins, after) = (count(twins, "script"), count(entries(&manifests), "file"));
        cx.report(Diagnostic::info(format!(
            "{twins} replaced by a .min.js; {} in {after}",
            count(before, "listed script")
        )));
        Ok(())
    }
}

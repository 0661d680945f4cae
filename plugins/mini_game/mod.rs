//! `mini-game`: turns an Egret web game into a mini-game for WeChat, with no change to the game's code. The platform's adapter
//! comes from the project.

mod globals;
mod packages;

use std::collections::{BTreeMap, BTreeSet};

use aigrette::formats::source_map;
use aigrette::refs::ScriptManifest;
use aigrette::{Command, Context, Diagnostic, File, Part, ProjectPath, Result, count};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::packages::{Packages, REMOTE};
use super::generated_script::call_with_data;
use super::refusal::refuse;
use super::scripts::top_level;

/// The subpackage of the assets that `main` and `subpackages` do not name, if there is no CDN.
const REST: &str = "rest";

/// Turns an Egret web game into a WeChat mini-game.
#[derive(Deserialize, JsonSchema)]
pub struct MiniGame {
    /// The folder with the platform's files: `game.js`, `game.json` and the adapter. They move to the top of the output.
    adapter: ProjectPath,
    /// The groups of the main package. Assets of no listed group then go to the `cdn`, or else into the subpackage `rest`
    /// [default: all that no subpackage has]
    main: Option<Vec<String>>,
    /// The groups of each subpackage, such as `{ levels = ["level1", "level2"] }`.
    #[serde(default)]
    subpackages: BTreeMap<String, Vec<String>>,
    /// The URL at which you host the second output `remote`.
    cdn: Option<String>,
}

impl MiniGame {
    pub fn checked(self) -> Result<Self> {
        if let Some(name) = self.subpackages.keys().find(|name| *name == REMOTE || Part::new(name).is_err()) {
            let remedy = "use small letters, digits, `-` and `_`, and not `main` or `remote`";
            return refuse(&format!("`{name}` cannot be the name of a subpackage"), remedy);
        }
        match &self.cdn {
            Some(url) if !url.starts_with("https://") && !url.starts_with("http://") => {
                refuse("`cdn` is not a URL with a host", "write such as \"https://cdn.example/game/\"")
            }
            Some(_) if self.main.is_none() => refuse(
                "without `main` no asset goes to the `cdn`",
                "list the groups of the main package, such as [\"preload\"]",
            ),
            _ => Ok(self),
        }
    }

    /// Tells the platform of the subpackages, and gives the script that has Egret's loader use them and the CDN.
    fn declare(&self, folders: &BTreeSet<(&str, String)>, cx: &mut Context) -> Result<ProjectPath> {
        let (remote, local): (Vec<_>, Vec<_>) = folders.iter().partition(|(name, _)| *name == REMOTE);
        let mut subpackages = Vec::new();
        for (index, (name, root)) in local.iter().enumerate() {
            // A subpackage has one folder, so each further resource root gets one of its own.
            let earlier = local[..index].iter().filter(|(other, _)| other == name).count();
            let name = if earlier == 0 { (*name).to_owned() } else { format!("{name}-{}", earlier + 1) };
            cx.create_file(format!("{root}/game.js"), "// The platform needs this file in each subpackage.\n")?;
            subpackages.push(json!({ "name": name, "root": root }));
        }
        if !subpackages.is_empty() {
            let path = ProjectPath::new("game.json")?;
            let text = cx.file(&path).map(|file| file.contents().text()).transpose()?.unwrap_or_default();
            let broken =
                |error| Diagnostic::error(format!("this is not a JSON object: {error}")).file(&path).help("fix it");
            let mut settings: serde_json::Map<_, _> = serde_json::from_str(&text).map_err(broken)?;
            let key = if settings.contains_key("subPackages") { "subPackages" } else { "subpackages" };
            let own = settings.get(key).and_then(Value::as_array).cloned().unwrap_or_default();
            if let Some(twice) = own.iter().find(|own| subpackages.iter().any(|new| new["name"] == own["name"])) {
                let error = Diagnostic::error(format!("it already has a subpackage {}", twice["name"]));
                return Err(error.file(path).help("give the subpackage in the config another name"));
            }
            settings.insert(key.to_owned(), [own, subpackages.clone()].concat().into());
            cx.replace(&path, format!("{:#}\n", Value::from(settings)))?;
        }
        let cdn = self.cdn.as_deref().map(|url| format!("{}/", url.trim_end_matches('/'))).unwrap_or_default();
        let remote = Vec::from_iter(remote.into_iter().map(|(_, folder)| folder));
        let places = json!({ "subpackages": subpackages, "remote": remote, "cdn": cdn });
        let path = ProjectPath::new("packages.js")?;
        cx.create_index(&path, call_with_data(include_str!("loader.js"), "window.RES, wx", &places))?;
        Ok(path)
    }
}

impl Command for MiniGame {
    fn on_file(&mut self, file: File, _: &mut Context) -> Result<Option<File>> {
        let inside = file.path().as_str().strip_prefix(self.adapter.as_str()).and_then(|rest| rest.strip_prefix('/'));
        Ok(match inside {
            // The adapter's folder may be an earlier release by Egret's tools, whose game this one replaces.
            Some(path) if path == "manifest.js" || path.starts_with("resource/") || path.starts_with("js/") => None,
            Some(path) => Some(file.clone().with_path(ProjectPath::new(path)?)),
            None => Some(file).filter(|file| file.path().as_str() != "index.html"),
        })
    }

    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        if let Some(name) = ["game.js", "game.json"].into_iter().find(|name| cx.file(name).is_none()) {
            let remedy = "put the platform's files into that folder, and add the folder to the target's `input`";
            return refuse(&format!("{}/{name} is not in the chain", self.adapter), remedy);
        }
        if cx.files().any(|file| cx.sealed(file.path()).is_some()) {
            return refuse("the files are already hashed", "put `mini-game` before `version`, and give it `targets`");
        }
        let catalog = cx.catalog()?;
        let manifests = catalog.references.script_manifests()?;
        let [manifest] = &manifests[..] else {
            let remedy = "have exactly one in the target's `input`, or make one with the command `manifest`";
            return refuse(&format!("the game has {}", count(manifests.len(), "script manifest")), remedy);
        };
        let mut scripts = Vec::new();
        for (url, file) in manifest.lists.iter().flatten() {
            let missing =
                Diagnostic::error(format!("`{url}` is not in the chain, and a mini-game cannot download a script"));
            scripts.push(
                file.clone()
                    .ok_or_else(|| missing.file(&manifest.path).help("add it to `input`, or remove the entry"))?,
            );
        }

        let rest = self.main.as_ref().map(|_| if self.cdn.is_some() { REMOTE } else { REST });
        let packages =
            Packages { main: self.main.as_deref().unwrap_or_default(), subpackages: &self.subpackages, rest };
        let folders = packages.fill(&catalog, cx)?;
        let (mut has_loader, mut has_compiled_skins) = (false, false);
        for file in
            BTreeSet::from_iter(&scripts).into_iter().filter_map(|path| cx.file(path).cloned()).collect::<Vec<_>>()
        {
            let (top, bytes) = (top_level(&file, cx)?, file.contents().bytes()?);
            let text = str::from_utf8(&bytes).or_else(|_| refuse("the script is not UTF-8", "save it as UTF-8"));
            let text = text.map_err(|error| error.file(file.path()))?;
            has_loader |= text.contains(".loadResource") && text.contains(".getVirtualUrl");
            has_compiled_skins |= ["generateEUI.paths", "generateEUI2.paths", "generateJSON.skins"]
                .iter()
                .any(|mark| text.contains(mark));
            let start = text.len() - text.trim_start_matches('\u{FEFF}').len();
            let end = source_map::comment(text).map_or(text.len(), |(span, _)| span.start);
            cx.edit(file.path(), globals::wrap(&top, start..end))?;
        }
        if let Some(skin) =
            cx.files().find(|file| file.path().has_extension(&["exml"]) && cx.selects(file) && !has_compiled_skins)
        {
            let error = Diagnostic::error("a mini-game cannot parse this skin, and no script has it compiled");
            return Err(error
                .file(skin.path())
                .help("compile the skins as the Egret guide shows, or list unused ones under `exclude`"));
        }
        if !folders.is_empty() {
            if !has_loader {
                let remedy = "use that module, or remove `main`, `subpackages` and `cdn`";
                return refuse("subpackages and a CDN need Egret's module `assetsmanager`, 5.2 or later", remedy);
            }
            scripts.push(self.declare(&folders, cx)?);
        }
        cx.remove(&manifest.path)?;
        cx.create_file("manifest.js", ScriptManifest::requiring(&scripts, ""))?;
        let subpackages = count(folders.iter().filter(|(name, _)| *name != REMOTE).count(), "subpackage");
        cx.report(Diagnostic::info(format!("{}, {subpackages}", count(scripts.len(), "script"))));
        Ok(())
    }
}

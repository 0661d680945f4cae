//! The scripts that a game loads, and in which order.

use foldhash::HashMap;

use super::link::{Link, Role, Strength, Syntax};
use super::rewrite::escape;
use super::{Reference, References};
use crate::files::path::{join, normalize};
use crate::files::text;
use crate::formats::markup::{self, Node};
use crate::formats::{FileFormat, json, url};
use crate::{Contents, ProjectPath, Result};

/// A file such as Egret's `manifest.json`.
#[doc(hidden)]
pub struct ScriptManifest {
    pub path: ProjectPath,
    /// The folder at which its URLs start.
    pub folder: String,
    /// `initial`, with the libraries, and then `game`.
    pub lists: [ScriptList; 2],
    fields: serde_json::Map<String, serde_json::Value>,
}

/// Each entry's URL, and its file if that is in the chain.
pub type ScriptList = Vec<(String, Option<ProjectPath>)>;

#[doc(hidden)]
impl ScriptManifest {
    pub const LISTS: [&str; 2] = ["initial", "game"];

    /// Its text with the present `lists`, and with its other fields.
    pub fn text(&self) -> String {
        let mut fields = self.fields.clone();
        for (key, list) in Self::LISTS
            .into_iter()
            .zip(&self.lists)
            .filter(|(key, list)| self.fields.contains_key(*key) || !list.is_empty())
        {
            fields.insert(key.to_owned(), list.iter().map(|(url, _)| url.as_str()).collect());
        }
        format!("{:#}\n", serde_json::Value::from(fields))
    }

    /// A script that loads these files with `require`, as a mini-game does. It lies in `folder`.
    pub fn requiring<'a>(files: impl IntoIterator<Item = &'a ProjectPath>, folder: &str) -> String {
        let line = |file: &ProjectPath| {
            let path = file.relative_to(folder);
            // JSON's quoting is valid in a script, except for two separators in older engines.
            let quoted = json::quote(&if path.starts_with("../") { path } else { format!("./{path}") });
            format!("require({});\n", quoted.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029"))
        };
        files.into_iter().map(line).collect()
    }
}

impl References {
    /// The script manifests whose lists hold only URLs.
    #[doc(hidden)]
    pub fn script_manifests(&self) -> Result<Vec<ScriptManifest>> {
        let mut all = Vec::new();
        for (path, file) in self.scanned.iter().filter(|(_, file)| matches!(file.document.role, Role::ScriptManifest)) {
            let fields: serde_json::Map<_, _> = serde_json::from_str(&json::make_strict(&file.contents.text()?)?.0)?;
            let listed =
                || self.from(path).filter(|to| self.link(to).strength == Strength::Strong && !to.found.is_guess);
            let files: HashMap<&str, &ProjectPath> = listed().map(|to| (self.link(to).url.as_str(), to.to())).collect();
            let list = |key: &str| -> Option<ScriptList> {
                let urls = fields.get(key).map_or(Some(&[][..]), |list| list.as_array().map(Vec::as_slice))?;
                urls.iter()
                    .map(|url| Some((url.as_str()?.to_owned(), files.get(url.as_str()?).copied().cloned())))
                    .collect()
            };
            let [Some(initial), Some(game)] = ScriptManifest::LISTS.map(list) else { continue };
            let folder = listed().next().map_or(self.page_folder(path), |to| &to.found.base).to_owned();
            all.push(ScriptManifest { path: path.clone(), folder, lists: [initial, game], fields });
        }
        Ok(all)
    }

    /// Why a script must keep its own file and its bytes, as a clause.
    #[doc(hidden)]
    pub fn why_script_stays(&self, path: &ProjectPath) -> Option<String> {
        let frozen = self.frozen_by(path).map(|page| format!("{page} states its digest"));
        frozen.or_else(|| self.is_service_worker(path).then(|| "it is a service worker".to_owned()))
    }

    /// The scripts that the tags of HTML pages load.
    #[doc(hidden)]
    pub fn scripts_of_pages(&self) -> impl Iterator<Item = &ProjectPath> {
        let by_pages =
            self.all.iter().filter(|to| self.is_page(to.from()) && self.link(to).strength == Strength::Strong);
        by_pages.map(Reference::to).filter(|path| path.is_script())
    }

    /// The folder of the mini-game that this file belongs to. A mini-game has `game.js` and `game.json` in place of a page.
    #[doc(hidden)]
    pub fn mini_game_of<'a>(&self, file: &'a ProjectPath) -> Option<&'a str> {
        let has =
            |folder: &str, name: &str| ProjectPath::new(&join(folder, name)).is_ok_and(|path| self.resolver.has(&path));
        let is_game = |folder: &&str| has(folder, "game.json") && has(folder, "game.js") && !has(folder, "index.html");
        [""].into_iter().chain(file.ancestors()).find(is_game)
    }

    /// Whether the platform of a mini-game finds this file by its name: a setting, or the first script of a package.
    pub(crate) fn is_mini_game_entry(&self, path: &ProjectPath) -> bool {
        const NAMES: [&str; 4] = ["game.js", "game.json", "project.config.json", "project.private.config.json"];
        let is_named =
            NAMES.contains(&path.name()) || path.name() == "index.js" && self.to(path).all(|to| !to.follows());
        is_named && self.mini_game_of(path).is_some()
    }

    /// The new contents of the pages and script manifests that load the script `first`, so that they load `next`
    /// right after it.
    #[doc(hidden)]
    pub fn load_after(&self, first: &ProjectPath, next: &ProjectPath) -> Result<Vec<(ProjectPath, Contents)>> {
        let mut changed: Vec<(ProjectPath, Contents)> = Vec::new();
        for reference in self.to(first).filter(|reference| reference.follows()) {
            let (from, link) = (reference.from(), self.link(reference));
            if link.strength != Strength::Strong || changed.iter().any(|(path, _)| path == from) {
                continue;
            }
            let bytes = self.scanned[from].contents.bytes()?;
            if let Some((at, entry)) = self.entry_after(reference, next, &bytes) {
                changed.push((from.clone(), text::splice(&bytes, vec![(at..at, entry)]).into()));
            }
        }
        Ok(changed)
    }

    /// The new contents of the pages that have scripts or sounds, so that they load this script before those.
    #[doc(hidden)]
    pub fn load_first(&self, script: &ProjectPath) -> Result<Vec<(ProjectPath, Contents)>> {
        let mut changed = Vec::new();
        let pages = self.scanned.iter().filter(|(_, file)| file.document.format == FileFormat::Page);
        for (path, file) in pages.filter(|(path, _)| !self.is_frozen(path)) {
            let (bytes, mut first, mut base) = (file.contents.bytes()?, None, None);
            markup::walk(&bytes, true, |node| match node {
                Node::Tag(tag) if first.is_none() && tag.name == "base" => base = tag.value("href").map(str::to_owned),
                Node::Tag(tag) if ["script", "audio", "body"].contains(&&*tag.name) => {
                    first = first.or(Some(tag.start))
                }
                _ => {}
            });
            // A page whose `<base>` leaves the project goes on to load the files under their old names.
            let base = base.unwrap_or_default();
            let prefix = &base[..base.rfind('/').map_or(0, |slash| slash + 1)];
            let folder = normalize(&join(if prefix.starts_with('/') { self.root() } else { path.folder() }, prefix));
            if let Some((at, folder)) = first.zip(folder).filter(|_| !url::is_external(prefix)) {
                let tag = format!("<script src=\"{}\"></script>", url::encode_fully(&script.relative_to(&folder)));
                changed.push((path.clone(), text::splice(&bytes, vec![(at..at, tag)]).into()));
            }
        }
        Ok(changed)
    }

    /// The offset behind the entry of this reference, and an entry for the other file.
    fn entry_after(&self, reference: &Reference, next: &ProjectPath, bytes: &[u8]) -> Option<(usize, String)> {
        let (link @ Link { span, .. }, url) = (self.link(reference), next.url_from(&reference.found.base));
        match self.role(reference.from())? {
            Role::ScriptManifest => Some((span.end + 1, format!(", \"{}\"", escape(&url, link, bytes)))),
            Role::Page if link.syntax == Syntax::Markup => {
                // The next tag must end this one, which is otherwise no script.
                let tag = span.end + bytes[span.end..].iter().position(|&byte| byte == b'<')?;
                bytes.get(tag..tag + 8).filter(|name| name.eq_ignore_ascii_case(b"</script"))?;
                let end = tag + bytes[tag..].iter().position(|&byte| byte == b'>')? + 1;
                let url = escape(&url::encode_other_scripts(&url), link, bytes);
                Some((end, format!("<script src=\"{url}\"></script>")))
            }
            _ => None,
        }
    }
}

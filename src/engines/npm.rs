//! What `init` does differently in a project that has the npm package `aigrette`: the game imports the runtime from the package,
//! and gets no copy.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::starters::StarterFiles;
use crate::store::real_path;

const MANIFEST: &str = "package.json";

/// The starters' text for a copy of the runtime, and for the package.
const TEXTS: [(&str, &str); 6] = [
    ("\"./aigrette/vite.mjs\"", "\"aigrette/vite\""),
    ("\"../aigrette/phaser.mjs\"", "\"aigrette/phaser\""),
    ("\"../aigrette/pixi.mjs\"", "\"aigrette/pixi\""),
    (
        "[]\n  },\n  \"include\": [\"src\", \"aigrette/aigrette.d.ts\"]",
        "[\"aigrette/client\"]\n  },\n  \"include\": [\"src\"]",
    ),
    ("Put `aigrette` on the PATH, or set the environment variable `AIGRETTE` to its path.\n\n", ""),
    ("`aigrette/` is Aigrette's runtime. ", ""),
];

/// A package.json that depends on `aigrette`.
pub struct Installation {
    folder: PathBuf,
    manifest: Value,
}

/// Whether a package manager keeps this at the top of a project.
pub fn is_package_file(name: &str) -> bool {
    const LOCKS: [&str; 5] = ["package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock"];
    [MANIFEST, "node_modules"].contains(&name)
        || LOCKS.contains(&name)
        || name.starts_with("aigrette-") && name.contains(".tgz")
}

impl Installation {
    /// That of this folder, or else of the nearest folder above it, as in a workspace.
    pub fn around(folder: &Path) -> Option<Self> {
        real_path(folder).ancestors().find_map(|folder| {
            let text = std::fs::read(folder.join(MANIFEST)).ok()?;
            let manifest = serde_json::from_str(&crate::files::text::decode(&text).ok()?).ok()?;
            Some(Self { folder: folder.to_owned(), manifest })
                .filter(|own| own.packages().any(|(name, _)| name == "aigrette"))
        })
    }

    /// That of the running program, as after `npx aigrette init new-game`. The new game has no other way to find a program.
    pub fn of_this_program() -> Option<Self> {
        let program = std::env::current_exe().ok()?;
        Self::around(program.ancestors().find(|folder| folder.ends_with("node_modules"))?)
    }

    pub fn is_in(&self, folder: &Path) -> bool {
        self.folder == real_path(folder)
    }

    /// `aigrette`, and the packages of platforms that were installed from tarballs, each with its version or its path.
    fn packages(&self) -> impl Iterator<Item = (&str, &str)> {
        let lists = ["dependencies", "devDependencies", "optionalDependencies"].into_iter();
        let all = lists.filter_map(|list| self.manifest[list].as_object()).flatten();
        let ours = all.filter(|(name, _)| *name == "aigrette" || name.starts_with("@aigrette/"));
        ours.filter_map(|(name, source)| Some((name.as_str(), source.as_str()?)))
    }

    /// Turns a starter for `dir` into one that uses the package.
    pub fn apply(&self, mut files: StarterFiles, dir: &Path) -> StarterFiles {
        files.retain(|(path, _)| !path.starts_with("aigrette/"));
        for (path, bytes) in &mut files {
            let Ok(text) = str::from_utf8(bytes) else { continue };
            *bytes = match serde_json::from_str(text).ok().filter(|_| path == MANIFEST) {
                Some(starter) => format!("{:#}\n", self.manifest_for(starter, dir)),
                None => TEXTS.iter().fold(text.to_owned(), |text, (copied, packaged)| text.replace(copied, packaged)),
            }
            .into_bytes();
        }
        files
    }

    fn manifest_for(&self, mut starter: Value, dir: &Path) -> Value {
        if self.is_in(dir) {
            return self.extended_by(starter);
        }
        let moved = |source: &str| {
            let path =
                pathdiff::diff_paths(real_path(&self.folder.join(source.strip_prefix("file:")?)), real_path(dir))?;
            Some(format!("file:{}", path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
        };
        for (name, source) in self.packages() {
            starter["devDependencies"][name] = moved(source).unwrap_or_else(|| source.to_owned()).into();
        }
        starter["devDependencies"].sort_all_objects();
        starter
    }

    /// The user's package.json with what it lacks of the starter's. None of its values changes.
    fn extended_by(&self, starter: Value) -> Value {
        let is_listed =
            |name: &str| ["dependencies", "devDependencies"].iter().any(|list| !self.manifest[list][name].is_null());
        let mut own: Map<String, Value> = self.manifest.as_object().cloned().unwrap_or_default();
        for (key, mut wanted) in starter.as_object().cloned().unwrap_or_default() {
            wanted
                .as_object_mut()
                .filter(|_| key != "scripts")
                .into_iter()
                .for_each(|list| list.retain(|name, _| !is_listed(name)));
            if let (Value::Object(list), Value::Object(more)) =
                (own.entry(key).or_insert_with(|| wanted.clone()), wanted)
            {
                more.into_iter().for_each(|(name, value)| _ = list.entry(name).or_insert(value));
            }
        }
        own.into()
    }
}

/// Whether `new` is the package.json `old` with only additions, so that `init` loses nothing by replacing it.
pub fn is_extended_manifest(path: &str, old: &[u8], new: &[u8]) -> bool {
    fn holds(new: &Value, old: &Value) -> bool {
        old.as_object()
            .map_or(new == old, |old| old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old))))
    }
    let read = |bytes| serde_json::from_str::<Value>(&crate::files::text::decode(bytes).ok()?).ok();
    path == MANIFEST && read(old).zip(read(new)).is_some_and(|(old, new)| holds(&new, &old))
}

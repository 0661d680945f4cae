//! Which of a game's files to publish. It takes whole folders, since a game finds files by computed paths and gains new
//! ones, and then leaves out the kinds of file in them that the game does not load.

use std::collections::{BTreeMap, BTreeSet};

use super::game::{Game, entry_of, is_in, is_of_a_tool};
use crate::formats::url;
use crate::path::join;
use crate::{Globs, ProjectPath};

/// What lies at the top of a repository for its developers.
const TOOL_FILES: [&str; 5] =
    ["package.json", "package-lock.json", "tsconfig.json", "wingProperties.json", "yarn.lock"];
const TOOL_EXTENSIONS: [&str; 7] = ["bat", "cmd", "log", "map", "md", "sh", "ts"];

pub struct Input {
    pub globs: Vec<String>,
    pub exclude: Vec<String>,
    /// The files and folders at the top that no glob takes.
    pub left_out: Vec<String>,
    /// The scripts that the game loads.
    pub scripts: Vec<ProjectPath>,
}

fn escape(name: &str) -> String {
    globset::escape(name).replace('\\', "\\\\")
}

fn is_script(path: &ProjectPath) -> bool {
    path.extension() == Some("js")
}

impl Input {
    pub fn of(game: &Game) -> Self {
        let reached = game.graph.reach(game.pages.iter().chain(game.manifests().map(|(path, _)| path)));
        let scripts: Vec<ProjectPath> = reached.iter().copied().filter(|path| is_script(path)).cloned().collect();
        // A pattern also matches files that nobody means.
        let is_named =
            |path: &ProjectPath| game.graph.to(path).any(|to| !to.is_computed() && reached.contains(to.from()));

        let mut entries = BTreeMap::<&str, Vec<&ProjectPath>>::new();
        game.files.iter().for_each(|path| entries.entry(entry_of(path, &game.top)).or_default().push(path));
        let (mut globs, mut taken) = (Vec::new(), BTreeSet::new());
        for (entry, files) in entries {
            let place = join(&game.top, entry);
            let loaded: Vec<&ProjectPath> = files.iter().copied().filter(|path| reached.contains(path)).collect();
            let before = globs.len();
            if files[0].as_str() == place {
                let is_of_a_tool = TOOL_FILES.contains(&entry) || files[0].has_extension(&TOOL_EXTENSIONS);
                let is_wanted = !loaded.is_empty() || entry == "favicon.ico" || !game.is_source && !is_of_a_tool;
                globs.extend((is_wanted && (!is_of_a_tool || is_named(files[0]))).then(|| escape(&place)));
            } else if is_of_a_tool(entry) {
                let is_loaded = |path: &&&ProjectPath| {
                    game.graph.to(path).any(|to| !to.is_computed() && reached.contains(to.from()))
                };
                globs.extend(loaded.iter().filter(is_loaded).map(|path| escape(path.as_str())));
            } else if game.is_source && !loaded.is_empty() && loaded.iter().all(|path| is_script(path)) {
                globs.push(format!("{}/**/*.js", escape(&place)));
            } else if !game.is_source || !loaded.is_empty() || may_hold_resources(entry, game, &scripts) {
                globs.push(format!("{}/**", escape(&place)));
            }
            taken.extend((globs.len() > before).then_some(entry));
        }
        // Compiling will make these.
        for url in game.missing_scripts().into_iter().map(|url| url::split(url).0.trim_start_matches("./")) {
            let (entry, inside) = url.split_once('/').map_or((url, ""), |(folder, _)| (folder, "/**/*.js"));
            if !["", ".."].contains(&entry) && !is_of_a_tool(entry) && taken.insert(entry) {
                globs.push(escape(&join(&game.top, entry)) + inside);
            }
        }
        globs.sort();
        if globs.is_empty() {
            globs = ["index.html", "manifest.json", "libs/**/*.js", "bin-debug/**/*.js", "resource/**"]
                .map(Into::into)
                .into();
        }

        let all = game.listing.files.iter().map(|file| &file.path);
        let entries: BTreeSet<&str> =
            all.filter(|path| is_in(path, &game.top)).map(|path| entry_of(path, &game.top)).collect();
        let left_out = entries.difference(&taken).map(|entry| join(&game.top, entry)).collect();
        Self { exclude: exclude(game, &globs, &is_named), globs, left_out, scripts }
    }
}

/// Whether a folder that nothing is seen to load is where resources usually are, or has its name in a script.
fn may_hold_resources(entry: &str, game: &Game, scripts: &[ProjectPath]) -> bool {
    let texts = || scripts.iter().filter_map(|script| game.listing.file(script.as_str())?.contents.bytes().ok());
    let quoted = ['"', '\'', '`'].map(|quote| format!("{quote}{entry}{quote}"));
    ["resource", "resources", "assets"].contains(&entry)
        || texts().any(|bytes| quoted.iter().any(|word| String::from_utf8_lossy(&bytes).contains(word)))
}

/// Globs for what `input` takes and the game does not load. A kind of which it loads any file stays.
fn exclude(game: &Game, input: &[String], is_named: &dyn Fn(&ProjectPath) -> bool) -> Vec<String> {
    let input = Globs::new(input).unwrap_or_default();
    let mut kinds = BTreeSet::new();
    for path in game.listing.files.iter().map(|file| &file.path).filter(|path| input.matches(path)) {
        let has_twin = |stem| game.listing.file(&format!("{stem}.js")).is_some();
        let glob = if game.files.binary_search(path).is_err() {
            // It belongs to another copy of the game, whose folder is the first that has none of this one's files.
            let is_foreign = |folder: &&str| !game.files.iter().any(|own| is_in(own, folder));
            format!("{}/**", escape(path.ancestors().find(is_foreign).unwrap_or(path.folder())))
        } else if path.is_working_file() || path.has_extension(&["ts"]) || path.name().ends_with(".js.map") {
            format!(
                "**/*.{}",
                if path.name().ends_with(".js.map") { "js.map" } else { path.extension().unwrap_or_default() }
            )
        } else if game.is_source && path.as_str().strip_suffix(".min.js").is_some_and(has_twin) {
            format!("{}/**/*.min.js", escape(&join(&game.top, entry_of(path, &game.top))))
        } else if game.graph.manifests().any(|(own, _)| own == path) && game.manifests().all(|(own, _)| own != path) {
            escape(path.as_str())
        } else {
            continue;
        };
        kinds.insert(glob);
    }
    let spares_all = |glob: &String| {
        Globs::new([glob]).is_ok_and(|glob| !game.files.iter().any(|path| glob.matches(path) && is_named(path)))
    };
    kinds.into_iter().filter(spares_all).collect()
}

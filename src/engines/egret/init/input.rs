//! Which of a game's files to publish. It takes whole folders, since a game finds files by computed paths and gains new
//! ones, and then leaves out the kinds of file in them that the game does not load.

use std::collections::{BTreeMap, BTreeSet};

use super::game::{Game, is_of_a_tool};
use crate::engines::init_text::entry_of;
use crate::files::path::join;
use crate::formats::url;
use crate::globs::escape;
use crate::{Globs, ProjectPath};

/// What browsers and hosts look for at the top.
const FOR_HOSTS: [&str; 8] =
    ["favicon.ico", "robots.txt", "CNAME", "_headers", "_redirects", ".htaccess", ".nojekyll", ".well-known"];
/// The kinds of file that lie among resources for the developers' sake.
const TOOL_EXTENSIONS: [&str; 10] = ["bat", "cmd", "doc", "docx", "log", "py", "sh", "ts", "xls", "xlsx"];
const CODE: [&str; 7] = ["go", "java", "js", "php", "py", "rb", "ts"];
const MEDIA: [&str; 10] = ["gif", "jpeg", "jpg", "m4a", "mp3", "mp4", "ogg", "png", "wav", "webp"];

pub struct Input {
    pub globs: Vec<String>,
    pub exclude: Vec<String>,
    /// The files and folders at the top that no glob takes.
    pub left_out: Vec<String>,
    /// The scripts that the game loads.
    pub scripts: Vec<ProjectPath>,
}

impl Input {
    pub fn of(game: &Game) -> Self {
        let graph = &game.graph;
        let starts = game.pages.iter().chain(game.manifests().map(|(path, _)| path));
        let reached = graph.reach(starts, |to| graph.is_direct(to));
        let scripts: Vec<ProjectPath> = reached.iter().copied().filter(|path| path.is_script()).cloned().collect();
        let is_named =
            |path: &ProjectPath| graph.to(path).any(|to| reached.contains(to.from()) && graph.spells_kind(to));

        if game.is_mini_game {
            // The platform uploads the whole folder.
            let globs = vec!["**".to_owned()];
            return Self { exclude: exclude(game, &globs, &is_named), globs, left_out: Vec::new(), scripts };
        }
        let mut entries = BTreeMap::<&str, Vec<&ProjectPath>>::new();
        game.files.iter().for_each(|path| entries.entry(entry_of(path, &game.top)).or_default().push(path));
        let is_there = |name: &&str| game.folder.join(&game.top).join(name).exists();
        let mut taken: BTreeSet<&str> = FOR_HOSTS.into_iter().filter(is_there).collect();
        let mut globs: Vec<String> = taken.iter().map(|name| escape(&join(&game.top, name))).collect();
        for (entry, files) in entries.into_iter().filter(|(entry, _)| !FOR_HOSTS.contains(entry)) {
            let place = join(&game.top, entry);
            let is_loaded = |path: &&ProjectPath| reached.contains(path) && !path.has_extension(&["ts"]);
            let (loaded, before) = (files.iter().copied().filter(is_loaded).collect::<Vec<_>>(), globs.len());
            // In a release, media and data are there to be loaded, whether or not we see how.
            let is_data = files[0].as_str() != place && !files.iter().any(|path| path.has_extension(&CODE));
            let is_served = !game.is_source && (is_data || files.iter().any(|path| path.has_extension(&MEDIA)));
            if files[0].as_str() == place {
                globs.extend((!loaded.is_empty() || is_served).then(|| escape(&place)));
            } else if is_of_a_tool(entry) {
                let glob = |path: &&ProjectPath| match (graph.to(path).any(|to| to.is_computed()), path.extension()) {
                    (true, Some(extension)) => format!("{}/*.{}", escape(path.folder()), escape(extension)),
                    _ => escape(path.as_str()),
                };
                globs.extend(loaded.iter().map(glob).collect::<BTreeSet<_>>());
            } else if game.is_source && !loaded.is_empty() && loaded.iter().all(|path| path.is_script()) {
                globs.push(format!("{}/**/*.js", escape(&place)));
            } else if !loaded.is_empty() || is_served || may_hold_resources(entry, game, &scripts) {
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
        let projects = game.files.iter().filter(|path| path.has_extension(&["tmproject"]));
        let is_taken = |path: &&ProjectPath| Globs::new(&globs).is_ok_and(|globs| globs.matches(path));
        let projects: Vec<_> =
            projects.filter(|path| !is_taken(path) && entry_of(path, &game.top) != "bin-release").collect();
        globs.extend(projects.into_iter().map(|path| escape(path.as_str())));
        globs.sort();
        if globs.is_empty() {
            globs = ["index.html", "manifest.json", "libs/**/*.js", "bin-debug/**/*.js", "resource/**"]
                .map(Into::into)
                .into();
        }

        let all = game.listing.files.iter().map(|file| &file.path);
        let entries: BTreeSet<&str> =
            all.filter(|path| path.lies_under(&game.top)).map(|path| entry_of(path, &game.top)).collect();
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
    let (mut kinds, idle) = (BTreeSet::new(), game.idle_manifests());
    for path in game.listing.files.iter().map(|file| &file.path).filter(|path| input.matches(path)) {
        let has_twin = |stem| game.listing.file(&format!("{stem}.js")).is_some();
        let glob = if game.files.binary_search(path).is_err() {
            // It belongs to another copy of the game, whose folder is the first that has none of this one's files.
            let is_foreign = |folder: &&str| !game.files.iter().any(|own| own.lies_under(folder));
            format!("{}/**", escape(path.ancestors().find(is_foreign).unwrap_or(path.folder())))
        } else if path.has_extension(&TOOL_EXTENSIONS) || path.name().ends_with(".js.map") {
            format!(
                "**/*.{}",
                if path.name().ends_with(".js.map") { "js.map" } else { path.extension().unwrap_or_default() }
            )
        } else if game.is_source && path.as_str().strip_suffix(".min.js").is_some_and(has_twin) {
            format!("{}/**/*.min.js", escape(&join(&game.top, entry_of(path, &game.top))))
        } else if idle.contains(path) {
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

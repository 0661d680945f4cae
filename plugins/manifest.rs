//! `manifest`: writes the script manifest `{initial, game}`. Scripts load in the order of the globs that
//! first match them, and within one glob in path order.

use aigrette::refs::ScriptManifest;
use aigrette::{Command, Context, Diagnostic, File, Globs, ProjectPath, Result};
use schemars::JsonSchema;
use serde::Deserialize;

/// Writes the script manifest, for a project that has none.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManifestOptions {
    /// The scripts that load first: engines and libraries.
    initial: Globs,
    /// The scripts that load after those.
    game: Globs,
    /// Where to write the manifest. A `.js` file loads the scripts with `require`, as a mini-game does.
    file: String,
}

impl Default for ManifestOptions {
    fn default() -> Self {
        Self { initial: Globs::default(), game: Globs::default(), file: "manifest.json".to_owned() }
    }
}

pub struct Manifest {
    options: ManifestOptions,
    /// The scripts that no list has taken yet.
    scripts: Vec<File>,
}

impl Manifest {
    pub fn new(options: ManifestOptions) -> Result<Self> {
        if options.initial.patterns().is_empty() && options.game.patterns().is_empty() {
            return Err(Diagnostic::error("there are no globs to find scripts by")
                .help("add such as `initial = [\"libs/**\"]` and `game = [\"js/**\"]`"));
        }
        Ok(Self { options, scripts: Vec::new() })
    }
}

impl Command for Manifest {
    fn on_file(&mut self, file: File, _: &mut Context) -> Result<Option<File>> {
        if file.path().has_extension(&["js", "mjs", "cjs"]) {
            self.scripts.push(file.clone());
        }
        Ok(Some(file))
    }

    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let path = ProjectPath::new(&self.options.file)?;
        if cx.file(&path).is_some() {
            let error = Diagnostic::error("two files claim this path: the project's own manifest, and the command's");
            return Err(error.file(path).help("remove the command, or leave the file out of `input`"));
        }
        let folder = cx.references()?.page_folder(&path).to_owned();
        self.scripts.sort_by(|a, b| a.origin().cmp(b.origin()));
        let mut listed = vec![false; self.scripts.len()];
        let [initial, game] = [&self.options.initial, &self.options.game].map(|globs| {
            let matches: Vec<_> = self
                .scripts
                .iter()
                .map(|file| [globs.matching(file.origin()), globs.matching(file.path())].concat())
                .collect();
            let mut scripts = Vec::new();
            for (glob, pattern) in globs.patterns().iter().enumerate() {
                let found: Vec<usize> = (0..matches.len()).filter(|&script| matches[script].contains(&glob)).collect();
                if found.is_empty() {
                    let warning = Diagnostic::warning(format!("no script matches `{pattern}`")).file(&path);
                    cx.report(warning.help("correct the glob, or add the scripts to `input`"));
                }
                let new = found.into_iter().filter(|&script| !std::mem::replace(&mut listed[script], true));
                scripts.extend(new.map(|script| self.scripts[script].path()));
            }
            scripts
        });
        if path.has_extension(&["js", "cjs"]) {
            // The platform starts `game.js`, which loads the manifest.
            let scripts = initial
                .into_iter()
                .chain(game)
                .filter(|script| script.name() != "game.js" || script.folder() != path.folder());
            return cx.create_file(&path, ScriptManifest::requiring(scripts, path.folder()));
        }
        let [initial, game] =
            [initial, game].map(|list| Vec::from_iter(list.into_iter().map(|script| script.url_from(&folder))));
        cx.create_file(path, format!("{:#}\n", serde_json::json!({ "initial": initial, "game": game })))
    }
}

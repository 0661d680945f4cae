//! One run, from a folder to its output. Nothing is written unless everything before succeeded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::chain::{Chain, fails};
use super::config::{self, Config};
use super::{Environment, Profile, Registry, settings};
use crate::Diagnostic;
use crate::refs::Scanner;
use crate::store::output::{Output, Synced, real_path};
use crate::store::source::{self, Selection};

/// What to run, and how.
pub struct Request<'a> {
    pub project: &'a Path,
    pub profile: Profile,
    /// Instead of the config's folder.
    pub out: Option<&'a Path>,
    pub values: BTreeMap<String, String>,
    pub cache: bool,
    /// Whether a warning fails the run.
    pub strict: bool,
}

/// How a run ended.
#[derive(Debug)]
pub enum Outcome {
    Done {
        out: PathBuf,
        synced: Synced,
    },
    Failed,
    /// The command line or the config is wrong, so nothing ran.
    Refused,
}

pub fn run(request: &Request, registry: &Registry, diagnostics: &mut Vec<Diagnostic>) -> Outcome {
    let prepared = Config::load(request.project, registry).and_then(|config| {
        let out = request.out.map_or_else(|| config.out(request.profile), Path::to_owned);
        let output = Output::open(&out, request.project).map_err(|error| vec![error])?;
        Ok((config.steps(request.profile, registry)?, config, out, output))
    });
    let (steps, config, out, output) = match prepared {
        Ok(prepared) => prepared,
        Err(errors) => {
            diagnostics.extend(errors);
            return Outcome::Refused;
        }
    };

    let project = real_path(request.project);
    let outputs = [config.out(Profile::Build), config.out(Profile::Publish), out.clone()].map(|out| real_path(&out));
    // An `out` that holds the project is refused when it is used. Until then it must not hide the input.
    let outputs: Vec<PathBuf> = outputs.into_iter().filter(|out| !project.starts_with(out)).collect();
    let selection = Selection { input: config.input.as_ref(), shy: &[config::NAME], outputs: &outputs };
    let sources = source::list(request.project, &selection, diagnostics);
    diagnostics.extend(config.input.iter().flat_map(|input| settings::misspelt_input(input, request.project)));
    if sources.is_empty() {
        let error = Diagnostic::error("the project has no input files").help("check the globs of `input`");
        diagnostics.push(error.file(request.project.join(config::NAME).display()));
    }
    diagnostics.sort();
    if fails(diagnostics, false) {
        return Outcome::Failed;
    }

    let environment = Environment {
        profile: request.profile,
        project: request.project.to_owned(),
        values: request.values.clone(),
        cache: request.cache.then(Default::default),
        scanner: Scanner::new(registry.readers.clone(), config.root, config.rewrite_strings),
    };
    let mut chain = Chain::new(sources, environment);
    chain.run_game(steps);
    let Some(files) = chain.finish(diagnostics, request.strict) else { return Outcome::Failed };
    match output.sync(&files.iter().map(|file| (file.path(), file.contents())).collect()) {
        Ok(synced) => Outcome::Done { out, synced },
        Err(error) => {
            diagnostics.push(error);
            Outcome::Failed
        }
    }
}

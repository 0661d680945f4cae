//! Runs a test's chain as a project's is run, but for the listing and the output.

use std::fs;
use std::sync::Arc;

use tempfile::TempDir;

use super::files::{TestFiles, TestSide};
use crate::pipeline::config::{ChainChoice, Config};
use crate::pipeline::memo::Memo;
use crate::pipeline::{Environment, Runner, Setup, threads};
use crate::refs::Scanner;
use crate::store::cache::{self, Cache};
use crate::store::memory::Memory;
use crate::store::staging;
use crate::{Chain, Contents, Digest, Profile, ProjectPath, Result, Run};

pub(super) struct Rig {
    folder: TempDir,
    /// `None` without a cache.
    memory: Option<Arc<Memory>>,
}

impl Rig {
    pub fn new(is_cached: bool) -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir()?, memory: is_cached.then(Arc::default) })
    }

    /// It is an error if the chain cannot start.
    pub fn run(&mut self, chain: &Chain, profile: Profile, files: &TestFiles, jobs: usize) -> Result<Run> {
        let project = self.folder.path().join("project");
        if project.exists() {
            fs::remove_dir_all(&project)?;
        }
        let outside = of_side(files, TestSide::Outside)?;
        staging::overwrite(&project, outside.iter().map(|(path, contents)| (path, contents)).collect())?;

        let first = |mut errors: Vec<_>| errors.remove(0);
        let setup = Setup { registry: &chain.registry, config: Some(&chain.config()), values: &chain.values };
        let config = Config::load(&project, setup, ChainChoice { profile, target: None, values: &chain.values })
            .map_err(first)?;
        let (steps, values) = config.steps(&chain.registry).map_err(first)?;
        let cache = self.memory.as_ref().map(|_| Arc::new(Cache::open(self.folder.path())));
        let memory = self.memory.clone().unwrap_or_default();
        let environment = Environment {
            values,
            // The code cannot change while the cache lasts.
            memo: Memo {
                cache: cache.clone(),
                memory: memory.clone(),
                program: Some(Digest::of(b"")),
                ..Memo::default()
            },
            scanner: Scanner::new(chain.registry.readers.clone(), config.rules(config.out())),
            ..Environment::bare(&project, profile)
        };
        let sources = of_side(files, TestSide::Input)?;
        let mut runner = Runner::new(sources.clone(), environment);
        threads::with(jobs, || runner.run_game(steps))?;

        let (work_done, mut diagnostics) = (runner.timings.iter().map(|stage| stage.misses).sum(), Vec::new());
        let release = runner.finish(&mut diagnostics, false);
        cache.map_or(Ok(()), |cache| cache.save(None, cache::LIMIT))?;
        memory.end_run(sources.iter().filter_map(|(_, contents)| contents.known_digest()));
        // The folder goes, and another run has another.
        let place = format!("{}{}", project.display(), std::path::MAIN_SEPARATOR);
        for file in diagnostics.iter_mut().filter_map(|diagnostic| diagnostic.0.file.as_mut()) {
            *file = file.replace(&place, "");
        }
        let in_memory = |file: crate::File| Ok(file.clone().with_contents(file.contents().bytes()?.into_owned()));
        let files =
            release.map(|release| release.files.into_iter().map(in_memory).collect::<Result<_>>()).transpose()?;
        Ok(Run { files, diagnostics, work_done })
    }
}

fn of_side(files: &TestFiles, side: TestSide) -> Result<Vec<(ProjectPath, Contents)>> {
    let own = files.iter().filter(|((own, _), _)| *own == side);
    own.map(|((_, path), bytes)| Ok((ProjectPath::new(path)?, bytes.clone().into()))).collect()
}

//! `aigrette.toml`. All chains are checked in full before one runs, and every error has its line.
//!
//! The option structs are the one source of the config's reader, the flags of `pack`, the JSON Schema and the
//! reference.

mod chains;
pub(crate) mod options;
mod placeholders;
pub(crate) mod reference;
pub(crate) mod schema;
mod section;
mod settings;
pub(crate) mod type_schema;
mod written;

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use toml::Spanned;

pub(crate) use self::chains::ChainChoice;
use self::chains::{ChainPlan, Sections};
use self::options::OptionError;
pub(crate) use self::section::check_base_url;
use self::section::{CommandTable, PlacedError, command_of};
pub(crate) use self::settings::Settings;
pub(super) use self::settings::misspelt_input;
pub use self::written::NAME;
use self::written::{CommonKeys, Written};
use super::values::Values;
use super::{Command, Profile, Registry};
use crate::engines::EngineHint;
use crate::files::text;
use crate::formats::url;
use crate::refs::{Rules, Site};
use crate::store::real_path;
use crate::{Bytes, Diagnostic, Globs, ProjectPath, Result, Severity};

/// The most bytes that the file may have.
const LARGEST: u64 = 4 << 20;

/// How the error for a missing `--set` value starts.
const NO_VALUE: &str = "there is no value called";

pub struct Config {
    folder: PathBuf,
    chains: Vec<ChainPlan>,
    /// The index of the chain to run, and its output and URL.
    chosen: usize,
    out: PathBuf,
    base_url: Option<String>,
    rules: Rules,
    pub cache_size: Option<u64>,
    pub text: String,
    /// `None` if it was built in Rust.
    file: Option<PathBuf>,
}

/// A command, with what the config says about it.
pub(crate) struct Step {
    pub name: String,
    pub settings: Settings,
    pub command: Box<dyn Command>,
}

/// What a program brings to any project.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub registry: &'a Registry,
    /// The config, if it was built in Rust.
    pub config: Option<&'a Result<String>>,
    /// Those that `--set` adds to.
    pub values: &'a BTreeMap<String, String>,
}

impl Config {
    pub fn load(folder: &Path, setup: Setup, choice: ChainChoice) -> Result<Self, Vec<Diagnostic>> {
        Self::read(folder, setup, choice, true)
    }

    /// The config when no chain is to run, so that no value has to be there.
    pub fn load_all(folder: &Path, setup: Setup, values: &BTreeMap<String, String>) -> Result<Self, Vec<Diagnostic>> {
        Self::read(folder, setup, ChainChoice { profile: Profile::Publish, target: None, values }, false)
    }

    fn read(
        folder: &Path,
        Setup { registry, config: given, .. }: Setup,
        choice: ChainChoice,
        runs: bool,
    ) -> Result<Self, Vec<Diagnostic>> {
        // Messages name the files of a project in the working directory without a leading `./`.
        let folder = folder.strip_prefix(".").unwrap_or(folder);
        let path = folder.join(NAME);
        let config = match given {
            Some(text) => text
                .clone()
                .and_then(|text| Self::parse(folder, text, None, choice, runs))
                .map_err(|error| error.position(None)),
            None => read(&path)
                .and_then(|text| Self::parse(folder, text, Some(path.clone()), choice, runs))
                .map_err(|error| error.file(path.display())),
        };
        let config = config.map_err(|error| vec![error])?;
        let chosen = config.chosen;
        let errors_of = |(index, chain): (usize, &ChainPlan)| {
            let errors = config.steps_of(chain, registry, &chain.values.clone().into()).err().into_iter().flatten();
            // Another chain may get its values in another run.
            errors.filter(move |error| runs && index == chosen || !error.cause().starts_with(NO_VALUE))
        };
        let mut errors: Vec<Diagnostic> = config.chains.iter().enumerate().flat_map(errors_of).collect();
        // An inherited command is in several chains.
        let mut seen = BTreeSet::new();
        errors.retain(|error| seen.insert(error.clone()));
        if errors.is_empty() { Ok(config) } else { Err(errors) }
    }

    fn parse(folder: &Path, text: String, file: Option<PathBuf>, choice: ChainChoice, runs: bool) -> Result<Self> {
        placeholders::refuse_misplaced(&text)?;
        let written: Written = toml::from_str(&text).map_err(|error| {
            options::explain(error.message(), None).at(&text, error.span().unwrap_or_default().start)
        })?;
        let Written { engine, input, exclude, rewrite_strings, never_computed, build, publish, targets, .. } = written;
        let place = |(error, at): PlacedError| error.at(&text, at);
        let engine = EngineHint::new(engine, publish.commands.iter().chain(&build.commands).filter_map(command_of));
        let chains = Sections { build, publish, targets, input, exclude }.chains(choice.values).map_err(place)?;
        chains::check_overlap(&chains, folder).map_err(place)?;
        let is_chosen = |chain: &ChainPlan| chain.profile == choice.profile && chain.target.as_deref() == choice.target;
        let chosen = chains
            .iter()
            .position(is_chosen)
            .ok_or_else(|| unknown_target(choice.target.unwrap_or_default(), &chains))?;
        let values = chains[chosen].values.clone().into();
        let (out, base_url) = match runs {
            true => (chains[chosen].out(&values).map_err(place)?, chains[chosen].base_url(&values).map_err(place)?),
            false => Default::default(),
        };
        let is_wrong = |(error, _): &PlacedError| !error.cause().starts_with(NO_VALUE);
        let wrong_url =
            chains.iter().find_map(|chain| chain.base_url(&chain.values.clone().into()).err().filter(is_wrong));
        wrong_url.map(place).map_or(Ok(()), Err)?;

        // A bundler's public folder may hold nothing but our output, and so be missing from a checkout.
        let outs: Vec<_> = chains.iter().filter_map(|chain| Some(folder.join(chain.known_out()?))).collect();
        let is_folder = |inside: &String| {
            folder.join(".").join(inside).is_dir()
                || outs.iter().any(|out| path_within(&folder.join(inside), out).is_some())
        };
        let folder_of = |key: &str, written: &Spanned<String>| {
            crate::files::path::normalize(written.get_ref())
                .filter(|inside| !written.get_ref().starts_with('/') && is_folder(inside))
                .ok_or_else(|| {
                    let error = Diagnostic::error(format!("{key} is no folder of the project"));
                    error.at(&text, written.span().start).help("name a folder inside it, such as \"public\"")
                })
        };
        let root = written.root.map(|root| folder_of("`root`", &root));
        let resource_roots = written.resource_roots.iter().map(|(manifest, root)| {
            let path = ProjectPath::new(manifest).map_err(|error| error.at(&text, root.span().start))?;
            Ok((path, folder_of(&format!("the root of {manifest}"), root)?))
        });
        let resource_roots = resource_roots.collect::<Result<_>>()?;
        let cache_size = written.cache_size.map(|size| {
            let at = size.span().start;
            let size = size.into_inner().try_into().map(|Bytes(bytes)| bytes);
            size.map_err(|error| options::explain(error.message(), Some("cache-size")).at(&text, at))
        });
        let (root, cache_size) = (root.transpose()?.unwrap_or_default(), cache_size.transpose()?);
        let rules =
            Rules { engine, site: Site { root, base_url: None }, rewrite_strings, never_computed, resource_roots };
        Ok(Self {
            folder: folder.to_owned(),
            chains,
            chosen,
            out: folder.join(out),
            base_url,
            rules,
            cache_size,
            text,
            file,
        })
    }

    /// Says that the fault lies in the config, at this offset.
    pub fn blame(&self, fault: Diagnostic, offset: Option<usize>) -> Diagnostic {
        let Some(file) = &self.file else { return fault };
        offset.into_iter().fold(fault.file(file.display()), |fault, offset| fault.at(&self.text, offset))
    }

    /// The chain to run.
    pub fn chain(&self) -> &ChainPlan {
        &self.chains[self.chosen]
    }

    pub fn out(&self) -> &Path {
        &self.out
    }

    /// The names of the targets, in the order in which they are written.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.chains.iter().filter(|chain| chain.profile == Profile::Publish).filter_map(|chain| chain.target.as_deref())
    }

    /// The output folder of each chain that has the values for it, with its target.
    pub fn outputs(&self) -> impl Iterator<Item = (Option<&str>, PathBuf)> {
        self.chains.iter().filter_map(|chain| Some((chain.target.as_deref(), self.folder.join(chain.known_out()?))))
    }

    /// How to read references in a run that writes to `out`.
    pub fn rules(&self, out: &Path) -> Rules {
        let mut rules = self.rules.clone();
        let root = Some(&rules.site.root).filter(|root| !root.is_empty()).map(|root| self.folder.join(root));
        // An output elsewhere is meant to be copied to the place of the chain's own.
        let plain =
            self.chains.iter().find(|chain| chain.profile == self.chain().profile).and_then(ChainPlan::known_out);
        let outs = [out.to_owned(), self.out.clone()].into_iter().chain(plain.map(|out| self.folder.join(out)));
        let within = root.and_then(|root| { outs }.find_map(|out| path_within(&root, &out)));
        let url = self.base_url.clone().or_else(|| Some(url::encode_fully(&within?)));
        rules.site.base_url = url.map(|url| if url.ends_with('/') { url } else { url + "/" });
        rules
    }

    /// Where the first command of this name stands in the text.
    #[cfg(feature = "verify")]
    pub fn offset_of(&self, command: &str) -> Option<usize> {
        self.chain()
            .commands
            .iter()
            .find(|table| section::command_of(table) == Some(command))
            .map(|table| table.span().start)
    }

    /// Whether a command writes images that differ from their sources.
    #[cfg(feature = "verify")]
    pub fn has_lossy_encoding(&self) -> bool {
        let tables = self.chain().commands.iter().filter(|table| section::command_of(table) != Some("audio"));
        tables
            .filter_map(|table| table.get_ref().get("encoding")?.as_str())
            .any(|name| !["png", "webp"].contains(&name))
    }

    /// The `include` of each command.
    pub fn includes(&self) -> Vec<Globs> {
        let values = self.chain().values.clone().into();
        let filled = |mut value: toml::Value| {
            placeholders::fill_option("include", &mut value, &values).ok().and_then(|()| value.try_into().ok())
        };
        self.chain()
            .commands
            .iter()
            .filter_map(|table| table.get_ref().get("include"))
            .cloned()
            .filter_map(filled)
            .collect()
    }

    /// Fresh commands for one run, and its values.
    pub fn steps(&self, registry: &Registry) -> Result<(Vec<Step>, Values), Vec<Diagnostic>> {
        let (chain, mut values) = (self.chain(), Values::from(self.chain().values.clone()));
        // A plugin may read a value inside cached work, where that is not seen.
        values.expected = if registry.has_own_code() { Vec::new() } else { chain.set_names.clone() };
        // So that a misspelt `--set` for these is noticed too.
        let _ = (chain.out(&values), chain.base_url(&values));
        Ok((self.steps_of(chain, registry, &values)?, values))
    }

    fn steps_of(&self, chain: &ChainPlan, registry: &Registry, values: &Values) -> Result<Vec<Step>, Vec<Diagnostic>> {
        let (mut steps, mut errors) = (Vec::new(), Vec::new());
        for table in &chain.commands {
            match step(table, registry, values) {
                Ok(step) => steps.push(step),
                Err(OptionError { key, error }) => {
                    let key = table.get_ref().keys().find(|written| match &key {
                        Some(key) => written.get_ref() == key,
                        None => error.cause().starts_with(&format!("unknown {written} `")),
                    });
                    let offset = key.map_or(table.span(), Spanned::span).start;
                    errors.push(self.blame(error.with_severity(Severity::Error), Some(offset)));
                }
            }
        }
        if errors.is_empty() { Ok(steps) } else { Err(errors) }
    }
}

fn unknown_target(name: &str, chains: &[ChainPlan]) -> Diagnostic {
    let known: BTreeSet<&str> = chains.iter().filter_map(|chain| chain.target.as_deref()).collect();
    let error = Diagnostic::unknown("target", name, known.iter().copied());
    if known.is_empty() { error.help(format!("add `[targets.{name}]` to the config")) } else { error }
}

fn read(path: &Path) -> Result<String> {
    if path.metadata().is_ok_and(|found| found.len() > LARGEST) {
        return Err(
            Diagnostic::error("the config is larger than 4 MiB").help("use globs in place of long lists of files")
        );
    }
    let bytes = std::fs::read(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Diagnostic::error("there is no such file")
            .help("name the folder that holds the project's aigrette.toml, or start one with `aigrette init`"),
        _ => Diagnostic::io("read the config", path, &error),
    })?;
    Ok(text::decode(&bytes)?.into_owned())
}

/// The path of a folder within another, if it lies there.
fn path_within(outer: &Path, inner: &Path) -> Option<String> {
    let real = |path: &Path| real_path(&Path::new(".").join(path));
    let path = real(inner).strip_prefix(real(outer)).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    Some(path).filter(|path| !path.is_empty())
}

fn step(table: &CommandTable, registry: &Registry, values: &Values) -> Result<Step, OptionError> {
    let mut entries: Vec<_> =
        table.get_ref().iter().map(|(key, value)| (key.get_ref().clone(), value.clone())).collect();
    for (key, value) in
        entries.iter_mut().filter(|(key, _)| !registry.fills_itself(command_of(table).unwrap_or_default(), key))
    {
        placeholders::fill_option(key, value, values).map_err(|error| OptionError { key: Some(key.clone()), error })?;
    }
    let entries = entries.into_iter();
    let (common, own): (toml::Table, toml::Table) =
        entries.partition(|(key, _)| options::COMMON_KEYS.contains(&key.as_str()));
    let CommonKeys { name, include, exclude, .. } = options::read(common)?;
    let settings = Settings { options: own.to_string(), built_in: registry.built_in.contains(&name), include, exclude };
    let command = registry.make(&name, own).map_err(|fault| match fault.key.as_deref() {
        Some("use") => fault,
        _ => OptionError { error: fault.error.command(&name), ..fault },
    })?;
    Ok(Step { name, settings, command })
}

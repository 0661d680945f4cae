//! `aigrette.toml`. Both chains are checked in full before either runs, and every error has its line.
//!
//! The option structs are the one source of the config's reader, the flags of `pack`, the JSON Schema and the
//! reference.

pub(crate) mod options;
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

use self::options::OptionError;
pub(crate) use self::section::check_base_url;
use self::section::{ChainSection, CommandTable, command_of};
pub(crate) use self::settings::Settings;
pub(super) use self::settings::misspelt_input;
pub use self::written::NAME;
use self::written::{CommonKeys, Written};
use super::{Command, Profile, Registry};
use crate::engines::EngineHint;
use crate::files::text;
use crate::formats::url;
use crate::refs::{Rules, Site};
use crate::store::real_path;
use crate::{Bytes, Diagnostic, Globs, ProjectPath, Result, Severity};

/// The most bytes that the file may have.
const LARGEST: u64 = 4 << 20;

pub struct Config {
    /// That of the project.
    folder: PathBuf,
    pub input: Option<Globs>,
    pub exclude: Globs,
    rules: Rules,
    /// The limit of the cache, in bytes.
    pub cache_size: Option<u64>,
    build: ChainSection,
    publish: ChainSection,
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
    pub fn load(folder: &Path, Setup { registry, config: given, .. }: Setup) -> Result<Self, Vec<Diagnostic>> {
        // Messages name the files of a project in the working directory without a leading `./`.
        let folder = folder.strip_prefix(".").unwrap_or(folder);
        let path = folder.join(NAME);
        let config = match given {
            Some(text) => {
                text.clone().and_then(|text| Self::parse(folder, text, None)).map_err(|error| error.position(None))
            }
            None => read(&path)
                .and_then(|text| Self::parse(folder, text, Some(path.clone())))
                .map_err(|error| error.file(path.display())),
        };
        let config = config.map_err(|error| vec![error])?;
        let errors = [Profile::Build, Profile::Publish].map(|profile| config.steps(profile, registry).err());
        let mut errors: Vec<Diagnostic> = errors.into_iter().flatten().flatten().collect();
        // An inherited command is in both chains.
        let mut seen = BTreeSet::new();
        errors.retain(|error| seen.insert(error.clone()));
        if errors.is_empty() { Ok(config) } else { Err(errors) }
    }

    fn parse(folder: &Path, text: String, file: Option<PathBuf>) -> Result<Self> {
        let written: Written = toml::from_str(&text).map_err(|error| {
            options::explain(error.message(), None).at(&text, error.span().unwrap_or_default().start)
        })?;
        for url in [&written.build, &written.publish].into_iter().filter_map(|chain| chain.base_url.as_ref()) {
            check_base_url(url.get_ref()).map_err(|error| error.at(&text, url.span().start))?;
        }
        // A bundler's public folder may hold nothing but our output, and so be missing from a checkout.
        let outs = [&written.build.out, &written.publish.out].map(|out| out.as_ref().map(|out| folder.join(out)));
        let is_folder = |inside: &String| {
            folder.join(".").join(inside).is_dir()
                || outs.iter().flatten().any(|out| path_within(&folder.join(inside), out).is_some())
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
        let Written { engine, input, exclude, rewrite_strings, never_computed, mut build, mut publish, .. } = written;
        publish
            .inherit(&[])
            .and_then(|()| build.inherit(&publish.commands))
            .map_err(|(error, at)| error.at(&text, at))?;
        let (root, cache_size) = (root.transpose()?.unwrap_or_default(), cache_size.transpose()?);
        let engine = EngineHint::new(engine, publish.commands.iter().chain(&build.commands).filter_map(command_of));
        let rules =
            Rules { engine, site: Site { root, base_url: None }, rewrite_strings, never_computed, resource_roots };
        Ok(Self { folder: folder.to_owned(), input, exclude, rules, cache_size, build, publish, text, file })
    }

    /// Says that the fault lies in the config, at this offset.
    pub fn blame(&self, fault: Diagnostic, offset: Option<usize>) -> Diagnostic {
        let Some(file) = &self.file else { return fault };
        offset.into_iter().fold(fault.file(file.display()), |fault, offset| fault.at(&self.text, offset))
    }

    fn chain(&self, profile: Profile) -> (&ChainSection, &'static str) {
        match profile {
            Profile::Build => (&self.build, "dist/build"),
            Profile::Publish => (&self.publish, "dist/publish"),
        }
    }

    pub fn out(&self, profile: Profile) -> PathBuf {
        let (chain, default) = self.chain(profile);
        self.folder.join(chain.out.as_deref().unwrap_or(Path::new(default)))
    }

    /// What holds for a run of this chain into the folder `out`.
    pub fn rules(&self, profile: Profile, out: &Path) -> Rules {
        let mut rules = self.rules.clone();
        let root = Some(&rules.site.root).filter(|root| !root.is_empty()).map(|root| self.folder.join(root));
        let within = root.and_then(|root| path_within(&root, out).or_else(|| path_within(&root, &self.out(profile))));
        let stated = self.chain(profile).0.base_url.as_ref().map(|url| url.get_ref().clone());
        let url = stated.or_else(|| Some(url::encode_fully(&within?)));
        rules.site.base_url = url.map(|url| if url.ends_with('/') { url } else { url + "/" });
        rules
    }

    /// How many earlier releases stay in the output.
    pub fn keep(&self, profile: Profile) -> usize {
        self.chain(profile).0.keep
    }

    /// The `include` of each command that has one.
    pub fn includes(&self, profile: Profile) -> Vec<Globs> {
        let values = self.chain(profile).0.commands.iter().filter_map(|table| table.get_ref().get("include"));
        values.filter_map(|value| value.clone().try_into().ok()).collect()
    }

    /// Fresh commands for one run.
    pub fn steps(&self, profile: Profile, registry: &Registry) -> Result<Vec<Step>, Vec<Diagnostic>> {
        let (mut steps, mut errors) = (Vec::new(), Vec::new());
        for table in &self.chain(profile).0.commands {
            match step(table, registry) {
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

fn step(table: &CommandTable, registry: &Registry) -> Result<Step, OptionError> {
    let entries = table.get_ref().iter().map(|(key, value)| (key.get_ref().clone(), value.clone()));
    let (common, own): (toml::Table, toml::Table) =
        entries.partition(|(key, _)| options::COMMON_KEYS.contains(&key.as_str()));
    let CommonKeys { name, include, exclude } = options::read(common)?;
    let settings = Settings { options: own.to_string(), built_in: registry.built_in.contains(&name), include, exclude };
    let command = registry.make(&name, own).map_err(|fault| match fault.key.as_deref() {
        Some("use") => fault,
        _ => OptionError { error: fault.error.command(&name), ..fault },
    })?;
    Ok(Step { name, settings, command })
}

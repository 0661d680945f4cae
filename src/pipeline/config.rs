//! `aigrette.toml`. Both chains are checked in full before either runs, and every error has its line.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use serde::Deserialize;
use toml::Spanned;

use super::chain::Step;
use super::options::{self, Fault};
use super::settings::Settings;
use super::{Profile, Registry};
use crate::formats::text;
use crate::refs::Rules;
use crate::{Diagnostic, Globs, ProjectPath, Result, Severity};

pub const NAME: &str = "aigrette.toml";

pub struct Config {
    /// The folder that holds the file.
    pub folder: PathBuf,
    pub input: Option<Globs>,
    pub exclude: Globs,
    pub rules: Rules,
    /// The limit of the cache, in bytes.
    pub cache_size: Option<u64>,
    build: Chain,
    publish: Chain,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    input: Option<Globs>,
    #[serde(default)]
    exclude: Globs,
    root: Option<Spanned<String>>,
    #[serde(default)]
    rewrite_strings: Globs,
    #[serde(default)]
    never_computed: Globs,
    #[serde(default)]
    resource_roots: BTreeMap<String, Spanned<String>>,
    cache_size: Option<Spanned<toml::Value>>,
    #[serde(default)]
    build: Chain,
    #[serde(default)]
    publish: Chain,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Chain {
    out: Option<PathBuf>,
    keep: usize,
    commands: Vec<Table>,
}

type Table = Spanned<BTreeMap<Spanned<String>, toml::Value>>;

impl Config {
    pub fn load(folder: &Path, registry: &Registry) -> Result<Self, Vec<Diagnostic>> {
        // Messages name the files of a project in the working directory without a leading `./`.
        let folder = folder.strip_prefix(".").unwrap_or(folder);
        let path = folder.join(NAME);
        let config = Self::read(folder, &path).map_err(|error| vec![error.file(path.display())])?;
        let errors = [Profile::Build, Profile::Publish].map(|profile| config.steps(profile, registry).err());
        let errors: Vec<Diagnostic> = errors.into_iter().flatten().flatten().collect();
        if errors.is_empty() { Ok(config) } else { Err(errors) }
    }

    fn read(folder: &Path, path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Diagnostic::error("there is no such file")
                .help("name the folder that holds the project's aigrette.toml, or start one with `aigrette init`"),
            _ => Diagnostic::io("read the config", path, &error),
        })?;
        let text = text::decode(&bytes)?.into_owned();
        let written: Written = toml::from_str(&text).map_err(|error| {
            options::explain(error.message(), None).at(&text, error.span().unwrap_or_default().start)
        })?;
        let folder_of = |key: &str, written: &Spanned<String>| {
            crate::path::normalize(written.get_ref())
                .filter(|inside| !written.get_ref().starts_with('/') && folder.join(".").join(inside).is_dir())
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
            // A bare number would be bytes, which nobody means.
            let with_unit = size.get_ref().as_str().filter(|text| text.ends_with(char::is_alphabetic));
            with_unit.and_then(|text| text.parse::<ByteSize>().ok()).map(|size| size.as_u64()).ok_or_else(|| {
                let error = Diagnostic::error("`cache-size` is no size").at(&text, size.span().start);
                error.help("write a number and a unit in quotes, such as \"500 MiB\" or \"2 GB\"")
            })
        });
        let Written { input, exclude, rewrite_strings, never_computed, build, publish, .. } = written;
        let (root, cache_size) = (root.transpose()?.unwrap_or_default(), cache_size.transpose()?);
        let rules = Rules { root, rewrite_strings, never_computed, resource_roots };
        Ok(Self { folder: folder.to_owned(), input, exclude, rules, cache_size, build, publish, text })
    }

    fn chain(&self, profile: Profile) -> (&Chain, &'static str) {
        match profile {
            Profile::Build => (&self.build, "dist/build"),
            Profile::Publish => (&self.publish, "dist/publish"),
        }
    }

    pub fn out(&self, profile: Profile) -> PathBuf {
        let (chain, default) = self.chain(profile);
        self.folder.join(chain.out.as_deref().unwrap_or(Path::new(default)))
    }

    /// How many earlier releases stay in the output.
    pub fn keep(&self, profile: Profile) -> usize {
        self.chain(profile).0.keep
    }

    /// Fresh commands for one run.
    pub fn steps(&self, profile: Profile, registry: &Registry) -> Result<Vec<Step>, Vec<Diagnostic>> {
        let (mut steps, mut errors) = (Vec::new(), Vec::new());
        for table in &self.chain(profile).0.commands {
            match step(table, registry) {
                Ok(step) => steps.push(step),
                Err(Fault { key, error }) => {
                    let key = table.get_ref().keys().find(|written| Some(written.get_ref()) == key.as_ref());
                    let error = error.with_severity(Severity::Error).file(self.folder.join(NAME).display());
                    errors.push(error.at(&self.text, key.map_or(table.span(), Spanned::span).start));
                }
            }
        }
        if errors.is_empty() { Ok(steps) } else { Err(errors) }
    }
}

fn step(table: &Table, registry: &Registry) -> Result<Step, Fault> {
    #[derive(Deserialize)]
    struct Common {
        #[serde(rename = "use")]
        name: String,
        include: Option<Globs>,
        #[serde(default)]
        exclude: Globs,
    }
    let entries = table.get_ref().iter().map(|(key, value)| (key.get_ref().clone(), value.clone()));
    let (common, own): (toml::Table, toml::Table) =
        entries.partition(|(key, _)| options::COMMON_KEYS.contains(&key.as_str()));
    let Common { name, include, exclude } = options::read(common)?;
    let settings = Settings { options: own.to_string(), built_in: registry.built_in.contains(&name), include, exclude };
    let command = registry.make(&name, own).map_err(|fault| match fault.key.as_deref() {
        Some("use") => fault,
        _ => Fault { error: fault.error.command(&name), ..fault },
    })?;
    Ok(Step { name, settings, command })
}

//! The keys of `aigrette.toml` that are no command's own. Their comments are the reference.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::section::{ChainSection, TargetSection};
use crate::engines::Engine;
use crate::{Bytes, Globs};

pub const NAME: &str = "aigrette.toml";

/// A project: its input, and two chains of commands. Paths are relative to this file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Written {
    /// The game's engine, whose rules for keys and atlases then hold [default: that of the chain's manifest command, or else of
    /// the manifests in the input]
    pub engine: Option<Engine>,
    /// The files that enter the chain. A wildcard takes no dotfile and nothing private [default: `["**"]`, without a
    /// top-level `target`]
    pub input: Option<Globs>,
    /// The files that never do.
    #[serde(default)]
    pub exclude: Globs,
    /// The folder that the page's URLs resolve against. Paths in the output change only in a project of assets only
    /// [default: the project's folder]
    #[schemars(with = "Option<String>")]
    pub root: Option<Spanned<String>>,
    /// The files whose paths may be rewritten inside strings.
    #[serde(default)]
    pub rewrite_strings: Globs,
    /// The files that no computed path names.
    #[serde(default)]
    pub never_computed: Globs,
    /// The resource roots, by their res manifests [default: found from the files]
    #[serde(default, skip_serializing)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub resource_roots: BTreeMap<String, Spanned<String>>,
    /// The limit of the cache [default: 1 GiB]
    #[schemars(with = "Option<Bytes>")]
    pub cache_size: Option<Spanned<toml::Value>>,
    /// The development chain.
    #[serde(default)]
    pub build: ChainSection,
    /// The release chain.
    #[serde(default)]
    pub publish: ChainSection,
    /// Variants of the release, by their names.
    #[serde(default, skip_serializing)]
    #[schemars(with = "BTreeMap<String, TargetSection>")]
    pub targets: BTreeMap<Spanned<String>, TargetSection>,
}

#[derive(Deserialize, JsonSchema)]
pub struct CommonKeys {
    /// The command.
    #[serde(rename = "use")]
    pub name: String,
    /// The files that it works on, by their present or their first path [default: all]
    pub include: Option<Globs>,
    /// The files that it leaves alone.
    #[serde(default)]
    pub exclude: Globs,
    /// The targets in which it runs. `publish` stands for a run with no target [default: all]
    #[expect(dead_code, reason = "it is here for the schema; each chain has only the commands that are meant for it")]
    targets: Option<Vec<String>>,
}

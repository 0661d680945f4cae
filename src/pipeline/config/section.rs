//! What `aigrette.toml` says under `[build]`, `[publish]` and `[targets.NAME]`, and the commands that follow from that.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use toml::Spanned;

use crate::{Diagnostic, Globs, Result};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ChainSection {
    /// The output folder. No output folder is ever input [default: `dist/build` or `dist/publish`]
    #[schemars(with = "Option<String>")]
    pub out: Option<Spanned<String>>,
    /// The URL of the output, for an HTML page that Aigrette does not build [default: the path from `root` to an `out`
    /// inside it]
    #[schemars(with = "Option<String>")]
    pub base_url: Option<Spanned<String>>,
    /// How many earlier releases keep their hashed files in the output.
    pub keep: usize,
    /// The commands, in order.
    #[schemars(schema_with = "commands_schema")]
    pub commands: Vec<CommandTable>,
    /// In `build`: whether it starts with the commands of `publish` [default: false]
    #[schemars(with = "Option<bool>")]
    inherit: Option<Spanned<bool>>,
    /// The inherited commands to leave out, such as `["version"]`.
    #[schemars(with = "Vec<String>")]
    skip: Vec<Spanned<String>>,
    /// The options of inherited commands to change, such as `{ atlas = { effort = "fast" } }`.
    #[serde(rename = "override")]
    #[schemars(with = "BTreeMap<String, serde_json::Map<String, serde_json::Value>>")]
    overrides: Overrides,
}

/// The release chain with changes. `--target NAME` runs it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TargetSection {
    /// The output folder [default: `dist/NAME`]
    #[schemars(with = "Option<String>")]
    pub out: Option<Spanned<String>>,
    /// The URL of the output [default: that of `publish`]
    #[schemars(with = "Option<String>")]
    pub base_url: Option<Spanned<String>>,
    /// The files that enter the chain [default: the top-level `input`]
    pub input: Option<Globs>,
    /// Files to leave out, in addition to the top-level `exclude`.
    pub exclude: Globs,
    /// Values for placeholders, such as `{ lang = "fr" }`. A `--set` on the command line wins.
    pub set: BTreeMap<String, String>,
    /// The commands to leave out, such as `["version"]`.
    #[schemars(with = "Vec<String>")]
    skip: Vec<Spanned<String>>,
    /// The options of commands to change, such as `{ atlas = { max-size = 1024 } }`.
    #[serde(rename = "override")]
    #[schemars(with = "BTreeMap<String, serde_json::Map<String, serde_json::Value>>")]
    overrides: Overrides,
    /// More commands, which run after the others.
    #[schemars(schema_with = "commands_schema")]
    pub commands: Vec<CommandTable>,
}

type Entries = BTreeMap<Spanned<String>, toml::Value>;
type Overrides = BTreeMap<Spanned<String>, Entries>;
pub type CommandTable = Spanned<Entries>;

/// An error, and the offset in the config to point at.
pub type PlacedError = (Diagnostic, usize);

pub fn command_of(table: &CommandTable) -> Option<&str> {
    table.get_ref().get("use")?.as_str()
}

impl ChainSection {
    /// Puts the commands that it inherits before its own.
    pub fn inherit(&mut self, from: &[CommandTable]) -> Result<(), PlacedError> {
        let inherits = self.inherit.as_ref().filter(|inherits| *inherits.get_ref());
        if let Some(stated) = inherits.filter(|_| from.is_empty()) {
            let error = Diagnostic::error("there are no commands to inherit");
            return Err((error.help("only `build` can inherit, and from `publish`"), stated.span().start));
        }
        let from = if inherits.is_some() { from } else { &[] };
        check_names(&self.skip, &self.overrides, from).map_err(|(error, at)| {
            (if from.is_empty() { error.help("add `inherit = true` to `build`") } else { error }, at)
        })?;
        self.commands.splice(..0, changed(from, &self.skip, &self.overrides));
        Ok(())
    }
}

impl TargetSection {
    /// An error if it skips or changes a command that the release chain lacks.
    pub fn check(&self, publish: &[CommandTable]) -> Result<(), PlacedError> {
        check_names(&self.skip, &self.overrides, publish)
    }

    /// Its commands, given those of the chain that it changes.
    pub fn commands_after(&self, chain: &[CommandTable]) -> Vec<CommandTable> {
        [changed(chain, &self.skip, &self.overrides), self.commands.clone()].concat()
    }
}

fn check_names(skip: &[Spanned<String>], overrides: &Overrides, from: &[CommandTable]) -> Result<(), PlacedError> {
    let is_unknown = |name: &&Spanned<String>| from.iter().all(|table| command_of(table) != Some(name.get_ref()));
    let Some(name) = skip.iter().chain(overrides.keys()).find(is_unknown) else { return Ok(()) };
    Err((
        Diagnostic::unknown("inherited command", name.get_ref(), from.iter().filter_map(command_of)),
        name.span().start,
    ))
}

fn changed(from: &[CommandTable], skip: &[Spanned<String>], overrides: &Overrides) -> Vec<CommandTable> {
    let kept = from.iter().filter(|table| skip.iter().all(|name| command_of(table) != Some(name.get_ref())));
    let change = |mut table: CommandTable| {
        let mut changes = command_of(&table).and_then(|name| overrides.get(name)).cloned().unwrap_or_default();
        table.get_mut().retain(|key, _| !changes.contains_key(key));
        table.get_mut().append(&mut changes);
        table
    };
    kept.cloned().map(change).collect()
}

pub fn check_base_url(url: &str) -> Result<()> {
    if url.is_empty() || url.contains(|c: char| c.is_control() || "?#\"\\{}".contains(c)) {
        let remedy = "write a folder's URL with no query, such as \"packed/\" or \"https://cdn.example/game/\"";
        return Err(Diagnostic::error("`base-url` is no URL of a folder").help(remedy));
    }
    Ok(())
}

fn commands_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "title": "a table for each", "items": { "$ref": "#/definitions/command" } })
}

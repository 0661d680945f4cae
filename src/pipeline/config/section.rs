//! What `aigrette.toml` says under `[build]` or `[publish]`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use toml::Spanned;

use crate::{Diagnostic, Result};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ChainSection {
    /// The output folder. No output folder is ever input [default: `dist/build` or `dist/publish`]
    pub out: Option<PathBuf>,
    /// The URL of the output, for an HTML page that Aigrette does not build [default: the path from `root` to an `out` inside it]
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
    overrides: BTreeMap<Spanned<String>, Entries>,
}

type Entries = BTreeMap<Spanned<String>, toml::Value>;
pub type CommandTable = Spanned<Entries>;

pub fn command_of(table: &CommandTable) -> Option<&str> {
    table.get_ref().get("use")?.as_str()
}

impl ChainSection {
    /// Puts the commands that it inherits before its own. An error comes with its offset.
    pub fn inherit(&mut self, from: &[CommandTable]) -> Result<(), (Diagnostic, usize)> {
        let inherits = self.inherit.as_ref().filter(|inherits| *inherits.get_ref());
        if let Some(stated) = inherits.filter(|_| from.is_empty()) {
            let error = Diagnostic::error("there are no commands to inherit");
            return Err((error.help("only `build` can inherit, and from `publish`"), stated.span().start));
        }
        let from = if inherits.is_some() { from } else { &[] };
        let is_unknown = |name: &&Spanned<String>| from.iter().all(|table| command_of(table) != Some(name.get_ref()));
        if let Some(name) = self.skip.iter().chain(self.overrides.keys()).find(is_unknown) {
            let error = Diagnostic::unknown("inherited command", name.get_ref(), from.iter().filter_map(command_of));
            return Err((
                if from.is_empty() { error.help("add `inherit = true` to `build`") } else { error },
                name.span().start,
            ));
        }
        let kept = from.iter().filter(|table| self.skip.iter().all(|name| command_of(table) != Some(name.get_ref())));
        let inherited = kept.cloned().map(|mut table| {
            let mut changes = command_of(&table).and_then(|name| self.overrides.get(name)).cloned().unwrap_or_default();
            table.get_mut().retain(|key, _| !changes.contains_key(key));
            table.get_mut().append(&mut changes);
            table
        });
        self.commands.splice(..0, inherited.collect::<Vec<_>>());
        Ok(())
    }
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

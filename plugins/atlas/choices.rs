//! The values of those options of `atlas` that take one of a few words.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Trim {
    /// Every fully transparent row and column around the picture.
    Tight,
    /// Those that all frames of a numbered animation have.
    Group,
    /// Nothing.
    None,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, clap::ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Phaser's compact text format: one descriptor for all pages.
    #[default]
    Pct,
    /// Egret's sheets: a descriptor for each page.
    Egret,
    /// The JSON hash that most engines read: a descriptor for each page.
    Json,
    /// Phaser's multiatlas: one descriptor for all pages.
    Phaser,
    /// Pixi's spritesheets: a descriptor for each page, of which the first loads the others.
    Pixi,
    /// The sheets of Unity's TexturePacker Importer: a descriptor for each page.
    Tpsheet,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum By {
    /// What stands before the first dot of the resource's name.
    Prefix,
    /// The file's folder, and the groups that load it.
    Folder,
    /// The groups that load it.
    Group,
    /// Only the lists under `atlases`.
    List,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ungrouped {
    /// They stay loose, and the game loads each when it needs it.
    #[default]
    Loose,
    /// Those of one folder share an atlas.
    Folder,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum NineSlice {
    /// They are merged untrimmed, and keep their grids.
    #[default]
    Merge,
    /// For Egret 5.1, whose loader drops the grids of a sheet's frames.
    Loose,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Keyed {
    /// They stay textures of their own.
    #[default]
    Loose,
    /// They become frames under those keys. A Phaser game then needs the runtime.
    Merge,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Keys {
    /// `ui.btn_close`, so that game code needs no change.
    Full,
    /// `btn_close`.
    Short,
}

/// Reads a flag's value as the config reads it, and lists the choices for help and completions.
pub fn named<T: DeserializeOwned + JsonSchema + Clone + Send + Sync + 'static>() -> impl TypedValueParser<Value = T> {
    let schema = schemars::SchemaGenerator::default().into_root_schema_for::<T>().to_value();
    let choices = schema["oneOf"].as_array().into_iter().flatten();
    PossibleValuesParser::new(choices.filter_map(|one| Some(one["const"].as_str()?.to_owned())))
        .try_map(|name| T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(name)))
}

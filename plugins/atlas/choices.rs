//! The types of the values that the options of `atlas` take.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use aigrette::formats::atlas::AtlasFormats;
use aigrette::texture::Size;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Deserializer, Error, IntoDeserializer, Unexpected, Visitor, value};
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
    /// `close.png` for `ui/buttons/close.png`, as AssetPack names frames. It is for a manifest that `scan` makes.
    FileName,
}

/// Reads a flag's value as the config reads it, and lists the choices for help and completions.
pub fn named<T: DeserializeOwned + JsonSchema + Clone + Send + Sync + 'static>() -> impl TypedValueParser<Value = T> {
    let schema = schemars::SchemaGenerator::default().into_root_schema_for::<T>().to_value();
    let choices = schema["oneOf"].as_array().into_iter().flatten();
    PossibleValuesParser::new(choices.filter_map(|one| Some(one["const"].as_str()?.to_owned())))
        .try_map(|name| T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(name)))
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FrameLayout {
    /// Frames are boxes.
    Rect,
    /// Frames are outlines, so they can lie in each other's empty corners.
    Polygon,
    /// Images are split into tiles, and identical tiles are stored once.
    Dice,
}

/// The name of an atlas format. Plugins add formats, so it is looked up once the options are read.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub struct FormatName(pub String);

impl Default for FormatName {
    fn default() -> Self {
        Self("pct".to_owned())
    }
}

impl JsonSchema for FormatName {
    fn schema_name() -> Cow<'static, str> {
        "Format".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "oneOf": AtlasFormats::default().schema() })
    }
}

/// The option `max-size`: one side, or a width and a height.
#[derive(Clone, Copy)]
pub struct MaxSize(pub Size);

impl FromStr for MaxSize {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (w, h) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side =
            |text: &str| text.trim().parse().map_err(|_| "write a side such as 2048, or a size such as 2048x1024");
        Ok(Self(Size { w: side(w)?, h: side(h)? }))
    }
}

impl JsonSchema for MaxSize {
    fn schema_name() -> Cow<'static, str> {
        "MaxSize".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["integer", "string"], "title": "a side, or `\"WxH\"`" })
    }
}

impl<'de> Deserialize<'de> for MaxSize {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl Visitor<'_> for Either {
            type Value = MaxSize;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a side such as 2048, or a size such as \"2048x1024\"")
            }

            fn visit_i64<E: Error>(self, side: i64) -> Result<MaxSize, E> {
                side.to_string().parse().map_err(|_| E::invalid_value(Unexpected::Signed(side), &self))
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<MaxSize, E> {
                text.parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
            }
        }
        deserializer.deserialize_any(Either)
    }
}

//! The option `max-size`: one side, or a width and a height.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use aigrette::texture::Size;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};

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

//! Reads options through serde, so that a misspelt key or value is an error that suggests the right one,
//! whether or not the options' type asks for that.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use toml::Value;
use toml::de::Error;

use crate::Diagnostic;

/// The keys that the runner takes from every command's table.
pub const COMMON_KEYS: [&str; 3] = ["use", "include", "exclude"];

/// An error in a command's table, and the key to point at.
pub struct OptionError {
    pub key: Option<String>,
    pub error: Diagnostic,
}

pub fn read<O: DeserializeOwned>(mut table: toml::Table) -> Result<O, OptionError> {
    serde_path_to_error::deserialize(Strict(table.clone().into(), &COMMON_KEYS)).map_err(|error| {
        let message = error.inner().message();
        let unknown = message.strip_prefix("unknown field `").and_then(|rest| rest.split('`').next());
        let key = error.path().iter().next().map(ToString::to_string).or(unknown.map(str::to_owned));
        // Where one of several words is wanted, only a wrong word gets serde to list them.
        if message.contains("expected string only")
            && let Some(value) = table.get_mut(&error.path().to_string()).filter(|value| !value.is_str())
        {
            *value = value.to_string().into();
            if let Err(fault) = read::<O>(table) {
                return fault;
            }
        }
        OptionError { error: explain(message, key.as_deref()), key }
    })
}

/// Turns a message of serde's into one that has a remedy.
pub(super) fn explain(message: &str, key: Option<&str>) -> Diagnostic {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(given)) => Diagnostic::unknown("key", given, quoted),
        (Some("unknown variant"), Some(given)) => Diagnostic::unknown(key.unwrap_or("value"), given, quoted),
        (Some("missing field"), Some(key)) => Diagnostic::error(format!("the key `{key}` is missing")).help("add it"),
        _ => {
            let remedy = REMEDIES.iter().find(|(clue, _)| message.contains(clue));
            Diagnostic::error(key.map_or_else(|| message.to_owned(), |key| format!("`{key}`: {message}")))
                .help(remedy.map_or("correct the TOML there", |(_, remedy)| remedy))
        }
    }
}

/// What to do about a message that has this in it.
const REMEDIES: [(&str, &str); 13] = [
    ("after its `!`", "write the files to leave out, such as \"!art/unreleased/**\""),
    ("stands for over", "use fewer braces, or a wildcard"),
    ("is no size", "write a number and a unit in quotes, such as \"500 MiB\" or \"2 GB\""),
    ("name of a part", "use small letters, digits, `-` and `_`, and not `main`"),
    ("expected a map", "write a table, such as { name = \"value\" }"),
    ("expected a side", "write a whole number, or a width and a height in quotes"),
    ("expected a sequence", "write a list, such as [\"one\", \"two\"], or a `[[…]]` table for each item"),
    ("expected u", "write a whole number, 0 or more, without quotes"),
    ("expected a boolean", "write true or false, without quotes"),
    ("expected a string", "put it in quotes"),
    ("expected string or table", "put it in quotes"),
    ("leaves the", "start it at the project's folder; link or move files into that"),
    ("parsing glob", "close the bracket, or write `[[]` for one that is part of a name"),
];

/// A value in which no struct, at any depth, passes over a key. With it are the keys that may stand beside its own.
struct Strict(Value, &'static [&'static str]);

impl Strict {
    fn check(&self, known: &[&str]) -> Result<(), Error> {
        let mut keys = self.0.as_table().into_iter().flat_map(toml::Table::keys);
        keys.find(|key| !known.contains(&key.as_str())).map_or(Ok(()), |key| {
            let all: String = known.iter().chain(self.1).map(|key| format!(" `{key}`")).collect();
            Err(Error::custom(format!("unknown field `{key}`, expected{all}")))
        })
    }
}

impl<'de> IntoDeserializer<'de, Error> for Strict {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Strict {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Table(table) => MapDeserializer::new(table.into_iter().map(|(key, value)| (key, Self(value, &[]))))
                .deserialize_any(visitor),
            Value::Array(items) => {
                SeqDeserializer::new(items.into_iter().map(|item| Self(item, &[]))).deserialize_any(visitor)
            }
            other => other.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.check(keys).and_then(|()| self.deserialize_any(visitor))
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_table() {
            self.check(&[]).and_then(|()| visitor.visit_unit())
        } else {
            self.deserialize_any(visitor)
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.0.deserialize_enum(name, variants, visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf seq tuple tuple_struct map
        identifier ignored_any
    }
}

/// Reads a command's options as the config does, with its messages.
pub fn read_options<O: DeserializeOwned>(table: toml::Table) -> crate::Result<O> {
    read(table).map_err(|fault| fault.error)
}

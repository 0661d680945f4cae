//! Reads options through serde, so that a misspelt key or value is an error that suggests the right one,
//! whether or not the options' type asks for that.

use serde::de::value::{Error as ValueError, UnitDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};

use crate::Diagnostic;

/// The keys that the runner takes from every command's table.
pub(super) const COMMON_KEYS: [&str; 3] = ["use", "include", "exclude"];

/// An error in a command's table, and the key to point at.
pub(super) struct Fault {
    pub key: Option<String>,
    pub error: Diagnostic,
}

pub(super) fn read<O: DeserializeOwned>(mut table: toml::Table) -> Result<O, Fault> {
    let mut known = None;
    // The probe always fails; it is there to learn the keys.
    let _ = O::deserialize(Probe(&mut known));
    if let Some(known) = known {
        if let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) {
            let error = unknown("key", key, known.iter().copied().chain(COMMON_KEYS));
            return Err(Fault { key: Some(key.clone()), error });
        }
        if let Ok(nothing) = O::deserialize(UnitDeserializer::<ValueError>::new()) {
            return Ok(nothing);
        }
    }
    serde_path_to_error::deserialize(table.clone()).map_err(|error| {
        let key = error.path().iter().next().map(ToString::to_string);
        // Where one of several words is wanted, only a wrong word gets serde to list them.
        if error.inner().message().contains("expected string only")
            && let Some(value) = table.get_mut(&error.path().to_string()).filter(|value| !value.is_str())
        {
            *value = value.to_string().into();
            if let Err(fault) = read::<O>(table) {
                return fault;
            }
        }
        Fault { error: explain(error.inner().message(), key.as_deref()), key }
    })
}

/// Turns a message of serde's into one that has a remedy.
pub(super) fn explain(message: &str, key: Option<&str>) -> Diagnostic {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(given)) => unknown("key", given, quoted),
        (Some("unknown variant"), Some(given)) => unknown(key.unwrap_or("value"), given, quoted),
        (Some("missing field"), Some(key)) => Diagnostic::error(format!("the key `{key}` is missing")).help("add it"),
        _ => {
            let remedy = REMEDIES.iter().find(|(clue, _)| message.contains(clue));
            Diagnostic::error(key.map_or_else(|| message.to_owned(), |key| format!("`{key}`: {message}")))
                .help(remedy.map_or("correct the TOML there", |(_, remedy)| remedy))
        }
    }
}

/// What to do about a message that has this in it.
const REMEDIES: [(&str, &str); 8] = [
    ("expected a side", "write a whole number, or a width and a height in quotes"),
    ("expected a sequence", "write a list, such as [\"js/**\"], or a `[[…]]` table for each item"),
    ("expected u", "write a whole number, 0 or more, without quotes"),
    ("expected a boolean", "write true or false, without quotes"),
    ("expected a string", "put it in quotes"),
    ("expected string or table", "put it in quotes"),
    ("leaves the", "start it at the project's folder; link or move files into that"),
    ("parsing glob", "close the bracket, or write `[[]` for one that is part of a name"),
];

pub(super) fn unknown<'a>(kind: &str, given: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    let known: Vec<&str> = known.collect();
    let all = known.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let remedy = match nearest(given, known.iter().copied(), 750) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "remove it".to_owned(),
        None => format!("choose from {all}"),
    };
    Diagnostic::error(format!("unknown {kind} `{given}`")).help(remedy)
}

/// The first of the words that are most like the given one, if they are this many permille alike.
pub(super) fn nearest<'a>(given: &str, known: impl Iterator<Item = &'a str>, permille: u32) -> Option<&'a str> {
    let likeness = |word: &str| (strsim::jaro_winkler(&given.to_lowercase(), &word.to_lowercase()) * 1000.0) as u32;
    known.filter(|word| likeness(word) >= permille).min_by_key(|word| std::cmp::Reverse(likeness(word)))
}

/// Notes the keys that a struct asks for, or none for a unit. Any other type takes what keys it likes.
struct Probe<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, ValueError> {
        Err(ValueError::custom("only a probe"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        *self.0 = Some(keys);
        self.deserialize_any(visitor)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, ValueError> {
        self.deserialize_unit(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option newtype_struct seq tuple
        tuple_struct map enum identifier ignored_any
    }
}

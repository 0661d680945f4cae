//! `{set:NAME}` and `{set:NAME=DEFAULT}` in the config. Each is filled in or refused, and never taken as text.
//! `{{set:NAME}}` is the text `{set:NAME}`.

use toml::Value;
use toml::de::{DeTable, DeValue};

use crate::pipeline::values::Values;
use crate::{Diagnostic, Result, globs};

const START: &str = "{set:";

/// The options that hold globs. A value in one matches only itself.
const GLOBS: [&str; 7] = ["include", "exclude", "inputs", "atlases", "match", "initial", "game"];

/// The text with its placeholders filled in. What fills one is not searched for more.
pub fn fill(text: &str, values: &Values) -> Result<String> {
    fill_with(text, values, str::to_owned)
}

fn fill_with(text: &str, values: &Values, escape: fn(&str) -> String) -> Result<String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(START) {
        let unclosed =
            || Diagnostic::error(format!("a placeholder in `{text}` has no `}}`")).help("write `{set:NAME}`");
        let (inside, after) = after.split_once('}').ok_or_else(unclosed)?;
        if let Some((before, after)) = before.strip_suffix('{').zip(after.strip_prefix('}')) {
            (filled, rest) = (format!("{filled}{before}{START}{inside}}}"), after);
            continue;
        }
        let (name, default) = inside.split_once('=').map_or((inside, None), |(name, default)| (name, Some(default)));
        let value =
            values.ask(name).map(escape).or(default.map(str::to_owned)).ok_or_else(|| Diagnostic::no_value(name))?;
        (filled, rest) = (filled + before + &value, after);
    }
    Ok(filled + rest)
}

/// Fills every text in the option of this key.
pub fn fill_option(key: &str, value: &mut Value, values: &Values) -> Result<()> {
    fn walk(value: &mut Value, is_glob: bool, values: &Values) -> Result<()> {
        match value {
            Value::String(text) => {
                *text = fill_with(text, values, if is_glob { globs::escape } else { str::to_owned })?
            }
            Value::Array(items) => items.iter_mut().try_for_each(|item| walk(item, is_glob, values))?,
            Value::Table(table) => {
                for (key, inner) in table {
                    key.contains(START).then(|| refusal(key)).map_or(Ok(()), Err)?;
                    walk(inner, is_glob || GLOBS.contains(&key.as_str()), values)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
    walk(value, GLOBS.contains(&key), values)
}

/// An error for a placeholder in a place that is read before the values are known.
pub fn refuse_misplaced(text: &str) -> Result<()> {
    /// The offset and the text of the first string or key that has a placeholder.
    fn find<'a>(value: &'a toml::Spanned<DeValue>, depth_of_chain: Option<usize>) -> Option<(usize, &'a str)> {
        match value.get_ref() {
            DeValue::String(text) => text.contains(START).then(|| (value.span().start, &**text)),
            DeValue::Array(items) => items.iter().find_map(|item| find(item, None)),
            DeValue::Table(table) => find_in(table, depth_of_chain),
            _ => None,
        }
    }
    fn find_in<'a>(table: &'a DeTable, depth_of_chain: Option<usize>) -> Option<(usize, &'a str)> {
        table.iter().find_map(|(key, value)| match (&**key.get_ref(), depth_of_chain) {
            ("out" | "base-url" | "commands" | "override", Some(0)) => None,
            (name, _) if name.contains(START) => Some((key.span().start, name)),
            _ => find(value, depth_of_chain.and_then(|depth| depth.checked_sub(1))),
        })
    }
    let Some(top) = text.contains(START).then(|| DeTable::parse(text).ok()).flatten() else { return Ok(()) };
    let found = top.get_ref().iter().find_map(|(key, value)| match &**key.get_ref() {
        "build" | "publish" => find(value, Some(0)),
        "targets" => find(value, Some(1)),
        _ => find(value, None),
    });
    found.map_or(Ok(()), |(offset, written)| Err(refusal(written).at(text, offset)))
}

fn refusal(written: &str) -> Diagnostic {
    Diagnostic::error(format!("`{written}` cannot have a placeholder here"))
        .help("placeholders work in `out`, in `base-url` and in the values of a command's options; or use a target")
}

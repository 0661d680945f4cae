//! JSON with the place of every value, so that an edit changes those bytes and no others.

use std::borrow::Cow;
use std::ops::Range;

pub use jsonc_parser::ast::{Array, Object, ObjectProp, StringLit, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult, Scanner, ScannerOptions};

use crate::{Diagnostic, Result};

/// Parses JSON that may have comments and trailing commas.
pub fn parse(text: &str) -> Result<Value<'_>> {
    let parsed = parse_with(text, &CollectOptions { comments: CommentCollectionStrategy::Off, tokens: false })?;
    parsed.value.ok_or_else(|| Diagnostic::error("the JSON is empty").help("restore the file, or delete it"))
}

fn parse_with<'a>(text: &'a str, collect: &CollectOptions) -> Result<ParseResult<'a>> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    jsonc_parser::parse_to_ast(text, collect, &options).map_err(|error| broken(error.kind(), text, error.range().start))
}

fn broken(cause: impl std::fmt::Display, text: &str, offset: usize) -> Diagnostic {
    let cause = cause.to_string();
    let (first, rest) = cause.split_at_checked(1).unwrap_or(("", &cause));
    if rest.contains("nesting depth") {
        let error = Diagnostic::error("the JSON nests deeper than the limit of 512 levels");
        return error.at(text, offset).help("flatten the data, or restore the file");
    }
    Diagnostic::error(format!("the JSON is broken: {}{rest}", first.to_lowercase()))
        .at(text, offset)
        .help("correct the syntax there, or restore the file")
}

/// A string of a JSON text, and where it stands.
pub struct Text<'a, 'k> {
    /// Between the quotes.
    pub span: Range<usize>,
    pub value: Cow<'a, str>,
    /// How many objects and lists are around it.
    pub depth: usize,
    pub is_key: bool,
    /// The key whose value it is, or else empty.
    pub key: &'k str,
}

/// Hands each string to `take`. This builds no tree, so a large map costs little memory. False when the text has
/// something that is no token of JSON.
pub fn each_string<'a>(text: &'a str, mut take: impl FnMut(Text<'a, '_>)) -> bool {
    let (mut scanner, mut depth, mut key) = (Scanner::new(text, &ScannerOptions::default()), 0usize, "");
    while let Ok(token) = scanner.scan() {
        let last_key = std::mem::take(&mut key);
        match token {
            None => return true,
            Some(Token::OpenBrace | Token::OpenBracket) => depth += 1,
            Some(Token::CloseBrace | Token::CloseBracket) => depth = depth.saturating_sub(1),
            Some(Token::String(value)) => {
                let span = scanner.token_start() + 1..scanner.token_end() - 1;
                let is_key = text[scanner.token_end()..].trim_start().starts_with(':');
                key = if is_key { &text[span.clone()] } else { "" };
                take(Text { span, value, depth, is_key, key: last_key });
            }
            Some(Token::Colon | Token::CommentLine(_) | Token::CommentBlock(_)) => key = last_key,
            Some(Token::Word(_)) => return false,
            Some(_) => {}
        }
    }
    false
}

/// Whether a browser's `JSON.parse` takes this text.
pub fn is_strict(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// The same text without its comments and trailing commas. All else stays on its line. With it comes the offset
/// of the first cut.
pub fn make_strict(text: &str) -> Result<(String, usize)> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let (mut cuts, mut comma) = (Vec::new(), None);
    for token in parse_with(text, &collect)?.tokens.unwrap_or_default() {
        let cut = (token.range.start..token.range.end, String::new());
        match token.token {
            Token::CommentLine(comment) | Token::CommentBlock(comment) => {
                cuts.push((cut.0, comment.matches('\n').collect()));
            }
            Token::Comma => comma = Some(cut),
            Token::CloseBrace | Token::CloseBracket => cuts.extend(comma.take()),
            _ => comma = None,
        }
    }
    let first = cuts.iter().map(|(span, _)| span.start).min().unwrap_or_default();
    let strict = String::from_utf8(crate::files::text::splice(text.as_bytes(), cuts))?;
    match serde_json::from_str::<serde::de::IgnoredAny>(&strict) {
        Ok(_) => Ok((strict, first)),
        Err(error) => Err(Diagnostic::error(format!("the JSON is broken: {error}")).help("correct the syntax there")),
    }
}

/// The value of a key. Of duplicate keys the last counts, as in JavaScript.
pub fn field<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o Value<'a>> {
    object.properties.iter().rfind(|property| property.name.as_str() == key).map(|property| &property.value)
}

pub fn string<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o StringLit<'a>> {
    field(object, key)?.as_string_lit()
}

pub fn array<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o Array<'a>> {
    field(object, key)?.as_array()
}

pub fn object<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o Object<'a>> {
    field(object, key)?.as_object()
}

pub fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// The span between a string's quotes.
pub fn inside(string: &StringLit) -> Range<usize> {
    string.range.start + 1..string.range.end - 1
}

/// The edit that gives a key this value, in its place or after the others.
pub fn set(object: &Object, key: &str, value: &serde_json::Value) -> (Range<usize>, String) {
    match (field(object, key), object.properties.last()) {
        (Some(old), _) => (span(old), value.to_string()),
        (None, Some(last)) => (last.range.end..last.range.end, format!(", {}: {value}", quote(key))),
        (None, None) => (span(object), format!("{{{}: {value}}}", quote(key))),
    }
}

/// The white space before a property, and its colon with any space after that.
pub fn layout_of<'t>(text: &'t str, property: &ObjectProp) -> (&'t str, &'static str) {
    let before = &text[..property.range.start];
    let gap = &before[before.trim_end().len()..];
    (gap, if text[..property.value.start()].ends_with(':') { ":" } else { ": " })
}

/// Like [`set`], but a new key is laid out like the last one: on a line of its own, for example. `object` is a part of `text`.
pub fn set_in_layout(text: &str, object: &Object, key: &str, value: &serde_json::Value) -> (Range<usize>, String) {
    match object.properties.last().filter(|_| field(object, key).is_none()) {
        Some(last) => {
            let (gap, colon) = layout_of(text, last);
            (last.range.end..last.range.end, format!(",{gap}{}{colon}{value}", quote(key)))
        }
        None => set(object, key, value),
    }
}

/// A number with no `.0` after it.
pub fn number(value: f64) -> serde_json::Number {
    serde_json::Number::from_f64(value).filter(|_| value.fract() != 0.0).unwrap_or((value as i64).into())
}

pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_and_trailing_commas_are_cut() {
        let text = "{\"a\": [1.50, \"//,]\", /* c\n */],// d\n\"b\": 1e400,}";
        assert_eq!(make_strict(text).unwrap().0, "{\"a\": [1.50, \"//,]\" \n],\n\"b\": 1e400}");
    }
}

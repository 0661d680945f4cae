//! Text with placeholders, such as `{dir}/{stem}.ogg`. What fills a placeholder is never searched for more.

use aigrette::{Context, Diagnostic, ProjectPath, Result};
use schemars::JsonSchema;
use serde::Deserialize;

/// Those that stand for a file's path.
pub const OF_PATH: [&str; 5] = ["path", "dir", "name", "stem", "ext"];

/// Braces are text unless they hold one word in small letters or digits, or start with `set:`. `{{word}}` is `{word}`.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String")]
pub struct Pattern(Vec<PatternPart>);

#[derive(Clone)]
enum PatternPart {
    Text(String),
    Word(String),
    /// The name of a `--set` value, and its default.
    Value(String, Option<String>),
}

/// The placeholder at the start of the text, and what follows it.
fn placeholder(text: &str) -> Option<(PatternPart, &str)> {
    let (inside, rest) = text.strip_prefix('{')?.split_once('}')?;
    let is_word = !inside.is_empty() && inside.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    let piece = match inside.strip_prefix("set:").map(|value| (value, value.split_once('='))) {
        Some((_, Some((name, default)))) => PatternPart::Value(name.to_owned(), Some(default.to_owned())),
        Some((name, None)) => PatternPart::Value(name.to_owned(), None),
        None => is_word.then(|| PatternPart::Word(inside.to_owned()))?,
    };
    Some((piece, rest))
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        let (mut pieces, mut rest) = (Vec::new(), text.as_str());
        while let Some(first) = rest.chars().next() {
            let doubled = rest.strip_prefix('{').and_then(placeholder).and_then(|(_, after)| after.strip_prefix('}'));
            let (piece, after) = match doubled {
                Some(after) => (PatternPart::Text(rest[1..rest.len() - after.len() - 1].to_owned()), after),
                None => {
                    placeholder(rest).unwrap_or_else(|| (PatternPart::Text(first.into()), &rest[first.len_utf8()..]))
                }
            };
            match (pieces.last_mut(), piece) {
                (Some(PatternPart::Text(last)), PatternPart::Text(more)) => *last += &more,
                (_, piece) => pieces.push(piece),
            }
            rest = after;
        }
        Self(pieces)
    }
}

impl Pattern {
    /// An error for a placeholder other than these and `{profile}`. `key` is the option that has the pattern.
    pub fn check(&self, key: &str, known: &[&str]) -> Result<()> {
        let Some(word) = self.words().find(|word| *word != "profile" && !known.contains(word)) else { return Ok(()) };
        let all: String = known.iter().map(|word| format!("`{{{word}}}`, ")).collect();
        Err(Diagnostic::error(format!("`{key}` cannot have the placeholder `{{{word}}}`")).help(format!(
            "choose from {all}`{{profile}}` and `{{set:NAME}}`, or write `{{{{{word}}}}}` for that text"
        )))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| if let PatternPart::Word(word) = piece { Some(word.as_str()) } else { None })
    }

    pub fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    pub fn is_only(&self, word: &str) -> bool {
        self.0.len() == 1 && self.has(word)
    }

    pub fn ends_with(&self, end: &str) -> bool {
        matches!(self.0.last(), Some(PatternPart::Text(text)) if text.ends_with(end))
    }

    pub fn starts_with_any(&self, words: &[&str]) -> bool {
        matches!(self.0.first(), Some(PatternPart::Word(word)) if words.contains(&word.as_str()))
    }

    /// `words` gives what each placeholder stands for, and each `--set` value passes through `escape`.
    pub fn fill_with(&self, words: &[(&str, &str)], escape: impl Fn(&str) -> String, cx: &Context) -> Result<String> {
        let fill = |piece: &PatternPart| match piece {
            PatternPart::Text(text) => Ok(text.clone()),
            PatternPart::Word(word) if word == "profile" => Ok(cx.profile().name().to_owned()),
            PatternPart::Word(word) => {
                Ok(words.iter().find(|(own, _)| own == word).map_or("", |(_, text)| text).to_owned())
            }
            PatternPart::Value(name, default) => {
                cx.value(name).or(default.as_deref()).map(&escape).ok_or_else(|| Diagnostic::no_value(name))
            }
        };
        self.0.iter().map(fill).collect()
    }

    pub fn fill(&self, words: &[(&str, &str)], cx: &Context) -> Result<String> {
        self.fill_with(words, str::to_owned, cx)
    }

    /// Fills a path from the project's folder. An empty `{dir}` leaves no slash at its start, nor an empty `{ext}` a dot at
    /// its end.
    pub fn fill_path(&self, words: &[(&str, &str)], cx: &Context) -> Result<String> {
        let path = self.fill(words, cx)?;
        let is_written = matches!(self.0.first(), Some(PatternPart::Text(_)));
        let path = if is_written { &path } else { path.trim_start_matches('/') };
        Ok(path.strip_suffix('.').filter(|_| words.contains(&("ext", ""))).unwrap_or(path).to_owned())
    }
}

/// What the placeholders in `OF_PATH` stand for.
pub fn words_of(path: &ProjectPath) -> Vec<(&str, &str)> {
    let texts = [path.as_str(), path.folder(), path.name(), path.stem(), path.extension().unwrap_or_default()];
    OF_PATH.into_iter().zip(texts).collect()
}

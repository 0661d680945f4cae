//! `rename`: gives files the paths that a pattern makes of their own. References follow, or else no file moves.

mod wildcards;

use aigrette::{Command, Context, Diagnostic, ProjectPath, Result, count};
use schemars::JsonSchema;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use self::wildcards::Wildcards;
use super::pattern::{OF_PATH, Pattern, words_of};
use super::refusal::refuse;

/// Moves files, and rewrites the references to them.
#[derive(Deserialize, JsonSchema)]
pub struct RenameOptions {
    /// A glob for the present paths. What its `*` and `**` match is `{1}`, `{2}` and so on.
    from: String,
    /// The new path, such as `audio/{1}/{name}`.
    to: Pattern,
    /// Whether to make it lower case.
    #[serde(default)]
    lowercase: bool,
}

pub struct Rename {
    options: RenameOptions,
    from: Wildcards,
    /// The placeholders for those.
    numbers: Vec<String>,
}

impl Rename {
    pub fn new(options: RenameOptions) -> Result<Self> {
        let from = Wildcards::new(&options.from)?;
        let numbers: Vec<String> = (1..=from.count()).map(|number| number.to_string()).collect();
        options.to.check("to", &numbers.iter().map(String::as_str).chain(OF_PATH).collect::<Vec<_>>())?;
        Ok(Self { options, from, numbers })
    }

    fn target(&self, path: &ProjectPath, matched: Vec<&str>, cx: &Context) -> Result<ProjectPath> {
        let words: Vec<_> = self.numbers.iter().map(String::as_str).zip(matched).chain(words_of(path)).collect();
        let target = self.options.to.fill_path(&words, cx)?;
        let target = if target.ends_with('/') { target + path.name() } else { target };
        ProjectPath::new(&if self.options.lowercase { target.to_lowercase() } else { target })
    }
}

impl Command for Rename {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let mut moves = Vec::new();
        for path in cx.files().filter(|file| cx.selects(file)).map(|file| file.path()) {
            if let Some(matched) = self.from.captures(&path.as_str().nfc().collect::<String>()) {
                moves.push((path.clone(), self.target(path, matched, cx).map_err(|error| error.file(path))?));
            }
        }
        if moves.is_empty() {
            let warning = Diagnostic::warning(format!("no file matches `{}`", self.options.from));
            cx.report(warning.help("give the whole path from the project's folder; `**/` crosses folders"));
        }
        if let [(_, first), _, ..] = &moves[..]
            && moves.iter().all(|(_, new)| new == first)
        {
            let cause = format!("{} would all be {first}", count(moves.len(), "file"));
            return refuse(&cause, "end `to` in `/` for a folder, or give it a placeholder that tells them apart");
        }
        let references = cx.references()?;
        moves.retain(|(old, new)| old != new);
        for (old, new) in moves.iter().filter(|(old, _)| references.to(old).next().is_none()) {
            cx.report(Diagnostic::note(format!("is moved to {new}, though nothing was seen to refer to it")).file(old));
        }
        cx.report(Diagnostic::info(format!("{} moved", count(moves.len(), "file"))));
        cx.rename(moves)
    }
}

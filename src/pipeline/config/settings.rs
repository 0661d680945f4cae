//! What the config says about a command besides its own options, and the slips that globs invite.

use std::path::Path;

use super::written::NAME;
use crate::diagnostic::spelling;
use crate::pipeline::files::Files;
use crate::{Diagnostic, File, Globs};

#[derive(Default)]
pub(crate) struct Settings {
    /// The command's own options, as TOML.
    pub options: String,
    /// Whether its code is that of this crate.
    pub built_in: bool,
    pub include: Option<Globs>,
    pub exclude: Globs,
}

fn matches(globs: &Globs, file: &File) -> bool {
    file.known_paths().any(|path| globs.matches(path))
}

impl Settings {
    pub fn selects(&self, file: &File) -> bool {
        self.include.as_ref().is_none_or(|globs| matches(globs, file)) && !self.excludes(file)
    }

    pub fn excludes(&self, file: &File) -> bool {
        matches(&self.exclude, file)
    }

    /// A warning for each glob such as `*.wav` that matches nothing, but would in a folder.
    pub(in crate::pipeline) fn shallow_globs(&self, files: &Files) -> Vec<Diagnostic> {
        let finds =
            |pattern: &str| Globs::new([pattern]).is_ok_and(|globs| files.iter().any(|file| matches(&globs, file)));
        let patterns = self.include.iter().chain([&self.exclude]).flat_map(Globs::patterns);
        let shallow = patterns.filter(|pattern| !finds(pattern) && finds(&format!("**/{pattern}")));
        shallow.map(|pattern| matches_nothing(pattern, &format!("**/{pattern}"))).collect()
    }
}

/// A warning for each glob of `input` that starts with a name that the project lacks, but nearly has.
pub fn misspelt_input(input: &Globs, project: &Path) -> Vec<Diagnostic> {
    let first_part = |pattern: &String| pattern.split('/').next().unwrap_or_default().to_owned();
    let wanted: Vec<String> = input.patterns().iter().map(first_part).collect();
    let entries = std::fs::read_dir(project).into_iter().flatten().flatten();
    let mut present: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    present.sort();
    let absent = input
        .patterns()
        .iter()
        .zip(&wanted)
        .filter(|(_, name)| !name.contains(['*', '?', '[', '{']) && !present.contains(name));
    let suggest = |(pattern, name): (&String, &String)| {
        let nearest =
            spelling::nearest(name, present.iter().filter(|other| !wanted.contains(other)).map(String::as_str), 920)?;
        Some(matches_nothing(pattern, &pattern.replacen(name, nearest, 1)))
    };
    absent.filter_map(suggest).collect()
}

fn matches_nothing(pattern: &str, better: &str) -> Diagnostic {
    Diagnostic::warning(format!("the glob `{pattern}` matches nothing, from the project's folder"))
        .file(NAME)
        .help(format!("did you mean `{better}`?"))
}

//! What a game's code does with the resources that it names. A name may stand in a constant of another file, or be handed
//! to a function of another file, so the files are looked at together.

use foldhash::HashMap;

use super::Document;
use super::symbols::{SymbolValue, Use};
use crate::ProjectPath;

/// Who uses which name.
#[derive(Default)]
pub struct Uses {
    names: HashMap<Use, HashMap<String, ProjectPath>>,
    /// Names with a `*` at one end or both, which code puts together.
    patterns: Vec<(Use, String, ProjectPath)>,
}

impl Uses {
    pub(crate) fn of<'a>(files: impl Iterator<Item = (&'a ProjectPath, &'a Document)> + Clone) -> Self {
        let mut uses = Self::default();
        for (path, how, name) in resolved(files, |_| true) {
            if how == Use::Stretches && (name.starts_with('*') || name.ends_with('*')) {
                uses.patterns.push((how, name.to_owned(), path.clone()));
            } else if !uses.names.entry(how).or_default().contains_key(name) {
                uses.names.entry(how).or_default().insert(name.to_owned(), path.clone());
            }
        }
        uses
    }

    /// The first file that does this with the resource or the group of this name.
    pub fn user(&self, name: &str, how: Use) -> Option<&ProjectPath> {
        let fits = |pattern: &str| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
            (Some(rest), Some(_)) => name.contains(rest.trim_end_matches('*')),
            (Some(end), None) => name.ends_with(end),
            (None, start) => start.is_some_and(|start| name.starts_with(start)),
        };
        let by_pattern =
            || self.patterns.iter().find(|(own, pattern, _)| *own == how && fits(pattern)).map(|(.., path)| path);
        self.names.get(&how).and_then(|names| names.get(name)).or_else(by_pattern)
    }

    /// Like [`user`](Self::user), for an image that code may also know as a frame: `ui/box.png` as `box.png` or `box`.
    #[doc(hidden)]
    pub fn user_of_image(&self, name: &str, how: Use) -> Option<&ProjectPath> {
        if !self.names.contains_key(&how) && self.patterns.is_empty() {
            return None;
        }
        let stem = name
            .rsplit_once('.')
            .filter(|(_, end)| crate::texture::Image::EXTENSIONS.contains(end))
            .map(|(stem, _)| stem);
        let tails = |name| [0].into_iter().chain(str::match_indices(name, ['/', '.']).map(|(at, _)| at + 1));
        let stem = stem.unwrap_or(name);
        tails(stem).flat_map(|at| [&name[at..], &stem[at..]]).find_map(|name| self.user(name, how))
    }
}

/// Each use of the kinds that `counts` accepts, with the names that other files hold for it.
pub(crate) fn resolved<'a>(
    files: impl Iterator<Item = (&'a ProjectPath, &'a Document)> + Clone,
    counts: impl Fn(Use) -> bool,
) -> Vec<(&'a ProjectPath, Use, &'a str)> {
    let each = |list: fn(&'a Document) -> &'a [(Use, String)]| {
        let all = files
            .clone()
            .flat_map(|(path, file)| list(file).iter().map(move |(how, name)| (path, *how, name.as_str())));
        all.filter(|(_, how, _)| counts(*how)).collect::<Vec<_>>()
    };
    let (mut found, mut wanted) = (each(|file| &file.uses), each(|file| &file.symbols.wanted));
    // A function's argument may be a constant, which takes a second round.
    for _ in 0..2 {
        let mut values: HashMap<&str, Vec<&SymbolValue>> =
            wanted.iter().map(|&(.., symbol)| (symbol, Vec::new())).collect();
        for (symbol, value) in files.clone().filter(|_| !wanted.is_empty()).flat_map(|(_, file)| &file.symbols.held) {
            values.get_mut(symbol.as_str()).into_iter().for_each(|values| values.push(value));
        }
        for (path, how, symbol) in std::mem::take(&mut wanted) {
            let values = &values[symbol];
            let is_certain = || values.iter().all(|value| *value == values[0]);
            for value in values.iter().filter(|_| !matches!(how, Use::Gets | Use::Loads | Use::Shows) || is_certain()) {
                match value {
                    SymbolValue::Text(name) => found.push((path, how, name)),
                    SymbolValue::Constant(constant) => wanted.push((path, how, constant)),
                }
            }
        }
    }
    found
}

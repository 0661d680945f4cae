//! Makes references follow moved files. A URL keeps its query, its fragment and its author's spelling.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::ops::Range;

use super::graph::Effect;
use super::link::{Base, Constraint, Link, Role, Strength, Syntax};
use super::{Pin, Reference, References};
use crate::files::path::{join, normalize};
use crate::formats::{json, url};
use crate::{Diagnostic, ProjectPath, Result};

/// A file's bytes, and the spans in them to replace.
pub(crate) struct Edited {
    pub path: ProjectPath,
    pub bytes: Vec<u8>,
    pub edits: Vec<(Range<usize>, String)>,
}

impl References {
    /// The edits, by the old paths, of the files that must change when files move so.
    pub(crate) fn rewrite(&self, moves: &BTreeMap<ProjectPath, ProjectPath>) -> Result<Vec<Edited>> {
        self.check_moves(moves)?;
        self.rewrite_in(self.scanned.keys(), moves)
    }

    /// Like [`rewrite`](Self::rewrite), for these files alone.
    pub(crate) fn rewrite_in<'a>(
        &self,
        files: impl Iterator<Item = &'a ProjectPath>,
        moves: &BTreeMap<ProjectPath, ProjectPath>,
    ) -> Result<Vec<Edited>> {
        self.edit(files, |reference| reference.follows().then(|| self.follow(reference, moves, false))?)
    }

    /// The edits for files that take the places of others. `places` has the new path by the old. Unlike a rename, it also
    /// rewrites the paths that pin their targets, because the game finds each file under the new path. `holders` are the files
    /// that stay or move.
    pub(crate) fn redirect<'a>(
        &self,
        holders: impl Iterator<Item = &'a ProjectPath>,
        places: &BTreeMap<ProjectPath, ProjectPath>,
    ) -> Result<Vec<Edited>> {
        self.edit(holders, |reference| {
            let (link, from, found) = (self.link(reference), reference.from(), &reference.found);
            let (moved, target) = (places.get(from), places.get(reference.to()).unwrap_or(reference.to()));
            let is_own_path = link.strength == Strength::Weak && moved.is_some() && target != reference.to();
            if !reference.follows() && (found.is_guess || !link.strength.is_field() && !is_own_path) {
                return None;
            }
            let written = url::split(&link.url).0;
            let is_relative = found.base == from.folder() && link.base != Base::Page && !written.starts_with('/');
            let base = moved.filter(|_| is_relative).map_or(found.base.as_str(), ProjectPath::folder);
            let is_unchanged = target == reference.to() && base == found.base;
            if is_unchanged || normalize(&join(base, &url::decode(written))).as_deref() == Some(target.as_str()) {
                return None;
            }
            let path = url::encode(&target.relative_to(base));
            Some((link, format!("{}{path}", lead(written, &path, found.is_guess))))
        })
    }

    /// An error if one of the files must not move so.
    pub(crate) fn check_moves(&self, moves: &BTreeMap<ProjectPath, ProjectPath>) -> Result<()> {
        for (old, new) in moves {
            let bound = || (old.folder() != new.folder()).then(|| self.bound_to_folder(old)).flatten();
            if let Some(reason) =
                self.pin(old).filter(|pin| *pin != Pin::Unreferenced).map(|pin| pin.to_string()).or_else(bound)
            {
                let error = Diagnostic::error(format!("cannot rename it to {new}: {reason}"));
                return Err(error.file(old).help("list the file under the command's `exclude`"));
            }
        }
        Ok(())
    }

    /// The edits of the files that have URLs with backslashes, or in another spelling than the disk's.
    pub(crate) fn fix_urls(&self) -> Result<Vec<Edited>> {
        let is_odd = |to: &Reference| !to.found.exact || url::split(&self.link(to).url).0.contains('\\');
        self.edit(self.scanned.keys(), |to| {
            (is_odd(to) && self.can_fix(to)).then(|| self.follow(to, &BTreeMap::new(), true))?
        })
    }

    pub(crate) fn can_fix(&self, reference: &Reference) -> bool {
        let link = self.link(reference);
        let is_astray = || self.unresolved.iter().any(|to| (&to.from, to.link) == (&reference.from, reference.link));
        // A Spine atlas's code looks a page up by its text, and the other files of a custom type have none.
        let is_text =
            !matches!(self.role(reference.from()), Some(Role::SpineAtlas)) && link.constraint != Constraint::Siblings;
        reference.follows()
            || link.strength == Strength::Strong
                && is_text
                && reference.effect != Effect::Ignores
                && !link.has_invalid_bytes()
                && !self.is_frozen(reference.from())
                && !is_astray()
    }

    /// Gives each link the new path, if any, that `change` has for its reference.
    fn edit<'a, 'f>(
        &'a self,
        files: impl Iterator<Item = &'f ProjectPath>,
        change: impl Fn(&'a Reference) -> Option<(&'a Link, String)>,
    ) -> Result<Vec<Edited>> {
        let mut rewritten = Vec::new();
        for from in files {
            let changes: Vec<_> = self.from(from).filter_map(&change).collect();
            if !changes.is_empty() {
                let bytes = self.scanned[from].contents.bytes()?;
                let is_legacy = str::from_utf8(&bytes).is_err();
                let edits = changes.into_iter().map(|(link, path)| {
                    edit(link, &if is_legacy { url::encode_other_scripts(&path) } else { path }, &bytes)
                });
                rewritten.push(Edited { path: from.clone(), edits: edits.collect(), bytes: bytes.into_owned() });
            }
        }
        Ok(rewritten)
    }

    fn bound_to_folder(&self, path: &ProjectPath) -> Option<String> {
        if matches!(self.role(path), Some(Role::ResManifest(_))) {
            return Some("game code states the folder of a res manifest".to_owned());
        }
        if let Some(holder) = self.to(path).find(|reference| self.link(reference).constraint == Constraint::Folder) {
            return Some(format!("{} may depend on its folder", holder.from()));
        }
        let is_relative = |to: &&Reference| {
            let is_computed = to.computed && ["./", "../"].iter().any(|start| self.link(to).url.starts_with(start));
            is_computed || to.effect == Effect::Pins && to.found.base == path.folder()
        };
        let relative = self.from(path).find(is_relative);
        relative.map(|reference| format!("it finds {} from its own folder", reference.to()))
    }

    /// The link and its new URL path, if the moves call for one or it is to be written `anew`.
    fn follow(
        &self,
        reference: &Reference,
        moves: &BTreeMap<ProjectPath, ProjectPath>,
        anew: bool,
    ) -> Option<(&Link, String)> {
        let (link, old) = (self.link(reference), reference.to());
        let written = url::split(&link.url).0;
        let relative = link.base == Base::File && link.constraint != Constraint::Folder && !written.starts_with('/');
        // The pages of a multiatlas may be found from another folder.
        let relative = relative && reference.found.base == reference.from().folder();
        let moved_along = moves.get(reference.from()).filter(|_| relative && link.prefix.is_empty());
        let base = moved_along.map_or(reference.found.base.as_str(), ProjectPath::folder);
        let new = moves.get(old).unwrap_or(old);
        if new == old && base == reference.found.base && !anew {
            return None;
        }

        let (folders, name) = written.split_at(written.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
        let encoded = written.contains('%') && written.is_ascii() && !written.contains(' ') && name != old.name();
        let encode = if encoded { url::encode_fully } else { url::encode };
        if !anew && reference.found.exact && base == reference.found.base && new.folder() == old.folder() {
            // A name that was written plainly stays so, even with a `%` or `:` in it.
            let kept = if name == old.name() && new.name().starts_with(old.stem()) { old.stem() } else { "" };
            return Some((link, format!("{folders}{kept}{}", encode(&new.name()[kept.len()..]))));
        }
        let path = encode(&new.relative_to(base));
        Some((link, format!("{}{path}", lead(written, &path, reference.found.is_guess))))
    }
}

/// What must stand before a new relative path, for it to be of the kind that was written.
fn lead(written: &str, path: &str, is_guess: bool) -> &'static str {
    match written {
        _ if written.starts_with('/') && !is_guess => "/",
        // A module's import must start with a dot.
        _ if (written.starts_with("./") || written.starts_with("../")) && !path.starts_with("../") => "./",
        _ => "",
    }
}

/// Replaces the path of a link, and the rest of it only where escapes hide the end of the path.
fn edit(link: &Link, path: &str, bytes: &[u8]) -> (Range<usize>, String) {
    let rest = url::split(&link.url).1;
    if bytes[link.span.clone()].ends_with(rest.as_bytes()) {
        (link.span.start..link.span.end - rest.len(), escape(path, link, bytes))
    } else {
        (link.span.clone(), escape(&format!("{path}{rest}"), link, bytes))
    }
}

/// Spells a URL so that it stays text in the link's place.
pub(crate) fn escape(url: &str, link: &Link, bytes: &[u8]) -> String {
    if link.syntax == Syntax::Json {
        let quoted = json::quote(url);
        return quoted[1..quoted.len() - 1].to_owned();
    }
    let in_quotes = matches!(bytes[..link.span.start].last(), Some(b'"' | b'\''));
    let mut text = String::with_capacity(url.len());
    for c in url.chars() {
        let code = u32::from(c);
        // Writing to a string cannot fail.
        let _ = match (link.syntax, c) {
            (Syntax::Plain, ',' | '"' | '\'') => write!(text, "%{code:02X}"),
            (Syntax::Bare, ',' | '"' | '\'' | ' ' | '(' | ')' | '<' | '>' | '&' | '\\' | '\0'..='\x1F') => {
                write!(text, "%{code:02X}")
            }
            (Syntax::Script, '\\' | '"' | '\'' | '`' | '$' | '<' | '\r' | '\u{2028}' | '\u{2029}') => {
                write!(text, "\\u{code:04x}")
            }
            (Syntax::Markup, '&') => write!(text, "&amp;"),
            (Syntax::Markup, '"' | '\'' | '<' | '>') => write!(text, "&#{code};"),
            (Syntax::Markup, ' ') if !in_quotes => write!(text, "%20"),
            _ => write!(text, "{c}"),
        };
    }
    text
}

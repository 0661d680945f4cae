//! Adds a script to those that a game loads.

use super::link::{Link, Role, Strength, Syntax};
use super::rewrite::escape;
use super::{Reference, References};
use crate::files::text;
use crate::{Contents, ProjectPath, Result};

impl References {
    /// The new contents of the pages and script manifests that load the script `first`, so that they load `next`
    /// right after it.
    #[doc(hidden)]
    pub fn load_after(&self, first: &ProjectPath, next: &ProjectPath) -> Result<Vec<(ProjectPath, Contents)>> {
        let mut changed: Vec<(ProjectPath, Contents)> = Vec::new();
        for reference in self.to(first).filter(|reference| reference.follows()) {
            let (from, link) = (reference.from(), self.link(reference));
            if link.strength != Strength::Strong || changed.iter().any(|(path, _)| path == from) {
                continue;
            }
            let bytes = self.scanned[from].contents.bytes()?;
            if let Some((at, entry)) = self.entry_after(reference, next, &bytes) {
                changed.push((from.clone(), text::splice(&bytes, vec![(at..at, entry)]).into()));
            }
        }
        Ok(changed)
    }

    /// The offset behind the entry of this reference, and an entry for the other file.
    fn entry_after(&self, reference: &Reference, next: &ProjectPath, bytes: &[u8]) -> Option<(usize, String)> {
        let (link @ Link { span, .. }, url) = (self.link(reference), next.url_from(&reference.found.base));
        match self.role(reference.from())? {
            Role::ScriptManifest => Some((span.end + 1, format!(", \"{}\"", escape(&url, link, bytes)))),
            Role::Page if link.syntax == Syntax::Markup => {
                // The next tag must end this one, which is otherwise no script.
                let tag = span.end + bytes[span.end..].iter().position(|&byte| byte == b'<')?;
                bytes.get(tag..tag + 8).filter(|name| name.eq_ignore_ascii_case(b"</script"))?;
                let end = tag + bytes[tag..].iter().position(|&byte| byte == b'>')? + 1;
                let url = escape(&crate::formats::url::encode_other_scripts(&url), link, bytes);
                Some((end, format!("<script src=\"{url}\"></script>")))
            }
            _ => None,
        }
    }
}

//! What the references to an image rely on, besides its name.

use super::link::{Constraint, Role, Strength};
use super::{Reference, References};
use crate::ProjectPath;

/// What must stay as it is when an image is encoded anew. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reliance {
    /// Straight alpha: a page or a style sheet has the browser draw it.
    Alpha,
    /// The format: it is an icon, or a reference states its type.
    Format,
    /// Every byte: code reads them, or a page states their digest.
    Bytes,
}

impl References {
    /// The file that says that this image must keep the exact values of its pixels, as a normal map, a premultiplied page
    /// or an image with a colour key must.
    #[doc(hidden)]
    pub fn needs_exact_pixels(&self, image: &ProjectPath) -> Option<&ProjectPath> {
        let says_so = |to: &&Reference| {
            self.link(to).constraint == Constraint::Pixels
                || !to.computed && self.documents[to.document].needs_exact_pixels
        };
        self.to(image).find(says_so).map(Reference::from)
    }

    /// The most that a reference to this image relies on, and the file that has that reference.
    pub fn reliance(&self, image: &ProjectPath) -> Option<(Reliance, &ProjectPath)> {
        let reliances = self.to(image).filter_map(|reference| {
            let (link, from) = (self.link(reference), reference.from());
            let is_markup = matches!(self.role(from), Some(Role::Page)) || from.has_extension(&["css"]);
            let reliance = match link.constraint {
                Constraint::Contents | Constraint::Encoding => Reliance::Bytes,
                Constraint::Siblings if reference.is_listing() => Reliance::Bytes,
                Constraint::Format => Reliance::Format,
                _ if is_markup && link.strength == Strength::Strong => Reliance::Alpha,
                _ => return None,
            };
            Some((reliance, from))
        });
        reliances.max()
    }
}

//! The reasons for which a file keeps its name.

use std::fmt;

use super::References;
use super::graph::Effect;
use super::link::{Hold, Role, Strength};
use crate::ProjectPath;

/// Why a file cannot safely be renamed. It displays as a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pin {
    /// Players reach an HTML page by its name.
    EntryPage,
    /// The engine finds files of this kind by their path.
    Convention,
    /// A reference to it cannot be rewritten.
    #[non_exhaustive]
    Reference {
        /// The file that has the reference.
        from: ProjectPath,
        /// What it says.
        text: String,
        /// Why, as a clause, unless it is only that the text may be something else than a path.
        doubt: Option<&'static str>,
    },
    /// Code puts paths together, of which one may be its own.
    #[non_exhaustive]
    Computed {
        /// The file that has the code.
        from: ProjectPath,
        /// What is known of those paths, with `*` for the rest.
        pattern: String,
    },
    /// It is a resource of a custom type or shares its name with one, whose loader may find the one by the other.
    #[non_exhaustive]
    CustomType {
        /// The URL of that resource.
        url: String,
    },
    /// Nothing refers to it. [`Context::rename`](crate::Context::rename) moves such a file all the same, when asked.
    Unreferenced,
}

impl References {
    /// Why the file should keep its name, or `None` when it has a reference and every one can be rewritten.
    pub fn pin(&self, path: &ProjectPath) -> Option<Pin> {
        let name = path.name().to_lowercase();
        let is_egrets_font = || path.has_extension(&["ttf"]) && !self.to(path).any(|to| self.pack(to.from()).is_some());
        if matches!(self.role(path), Some(Role::Page)) {
            Some(Pin::EntryPage)
        } else if path.has_extension(&["exml"])
            || is_egrets_font()
            || name.ends_with(".thm.json")
            || name == "gameeui.json"
        {
            Some(Pin::Convention)
        } else if let Some(pin) = self.to(path).filter(|to| to.effect == Effect::Pins).min_by_key(|to| to.computed) {
            let (from, link) = (pin.from.clone(), self.link(pin));
            Some(match link.strength {
                Strength::Computed => Pin::Computed { from, pattern: link.url.clone() },
                Strength::Start => Pin::Computed { from, pattern: format!("{}*", link.url) },
                _ if link.hold == Hold::Siblings => Pin::CustomType { url: link.url.clone() },
                _ => Pin::Reference { from, text: link.url.clone(), doubt: pin.doubt },
            })
        } else if !self.to(path).any(|reference| reference.effect == Effect::Follows) {
            Some(Pin::Unreferenced)
        } else {
            None
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EntryPage => write!(f, "it is an entry page"),
            Self::Convention => write!(f, "Egret finds such files by their path"),
            Self::Reference { from, text, doubt: Some(why) } => write!(f, "{from} has \"{text}\", and {why}"),
            Self::Reference { from, text, .. } => write!(f, "{from} has \"{text}\", which cannot safely be rewritten"),
            Self::Computed { from, pattern } => write!(f, "{from} may compute its path as \"{pattern}\""),
            Self::CustomType { url } => {
                write!(f, "{url} has a custom type, whose loader may look for files of its name")
            }
            Self::Unreferenced => write!(f, "nothing refers to it, so code may find it by a computed path"),
        }
    }
}

//! The reasons for which a file keeps its name.

use std::fmt;

use super::References;
use super::graph::Effect;
use super::link::Role;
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
    },
    /// Nothing refers to it. [`Context::rename`](crate::Context::rename) moves such a file all the same, when asked.
    Unreferenced,
}

impl References {
    /// Why the file should keep its name, or `None` when it has a reference and every one can be rewritten.
    pub fn pin(&self, path: &ProjectPath) -> Option<Pin> {
        let name = path.name().to_lowercase();
        if matches!(self.role(path), Some(Role::Page)) {
            Some(Pin::EntryPage)
        } else if path.has_extension(&["ttf", "exml"]) || name.ends_with(".thm.json") || name == "gameeui.json" {
            Some(Pin::Convention)
        } else if let Some(pin) = self.to(path).find(|reference| reference.effect == Effect::Pins) {
            Some(Pin::Reference { from: pin.from.clone(), text: self.link(pin).url.clone() })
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
            Self::Reference { from, text } => write!(f, "{from} has \"{text}\", which cannot safely be rewritten"),
            Self::Unreferenced => write!(f, "nothing refers to it, so code may find it by a computed path"),
        }
    }
}

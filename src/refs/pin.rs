//! The reasons for which a file keeps its name.

use std::fmt;

use super::graph::Effect;
use super::link::{Constraint, Role, Strength};
use super::{Reference, References};
use crate::ProjectPath;

/// Why a file cannot safely be renamed. It displays as a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pin {
    /// Players reach an HTML page by its name.
    EntryPage,
    /// The engine finds files of this kind by their path.
    Convention,
    /// Browsers, crawlers or hosts ask for it by its name, as they do for `favicon.ico`.
    WellKnown,
    /// Browsers know a service worker by its URL.
    ServiceWorker,
    /// The platform of a mini-game finds it by its name, as it does `game.js`.
    MiniGame,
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

impl Pin {
    /// Whether the game asks for this file by a URL that only a script can redirect.
    #[doc(hidden)]
    pub fn needs_url_map(&self, path: &ProjectPath) -> bool {
        matches!(self, Self::Reference { .. } | Self::Computed { .. }) || *self == Self::Unreferenced && path.is_media()
    }
}

impl References {
    /// Whether the file lies at the top of the site, under a name that is asked for with no link.
    #[doc(hidden)]
    pub fn is_well_known(&self, path: &ProjectPath) -> bool {
        const NAMES: [&str; 9] = [
            "favicon.ico",
            "robots.txt",
            "sitemap.xml",
            "browserconfig.xml",
            "ads.txt",
            "app-ads.txt",
            "CNAME",
            "_headers",
            "_redirects",
        ];
        let served = self.resolver.site.below_root(path.as_str());
        let is_icon = served.starts_with("apple-touch-icon") && !served.contains('/');
        (NAMES.contains(&served) || is_icon || served.starts_with(".well-known/")) && self.base_url().is_empty()
    }

    /// Why the file should keep its name, or `None` when it has a reference and every one can be rewritten.
    pub fn pin(&self, path: &ProjectPath) -> Option<Pin> {
        let name = path.name().to_lowercase();
        // A style sheet, a pack and our own runtime load a font by the URL that they have. Egret's code registers it by its path.
        let loads_by_url = |to: &Reference| match self.scanned.get(to.from()).filter(|_| self.pack(to.from()).is_none())
        {
            Some(manifest) if to.is_listing() => {
                !self.engine.of_manifest(manifest.is_generated, &manifest.origin).finds_fonts_by_path()
            }
            Some(_) => to.from().has_extension(&["css", "html", "htm"]),
            None => true,
        };
        let is_egrets_font = || {
            let is_egrets = |to: &Reference| to.is_listing() && !loads_by_url(to);
            path.has_extension(&["ttf"]) && (self.to(path).any(is_egrets) || !self.to(path).any(loads_by_url))
        };
        if matches!(self.role(path), Some(Role::Page)) {
            Some(Pin::EntryPage)
        } else if self.is_service_worker(path) && self.to(path).all(|to| !self.link(to).strength.is_field()) {
            Some(Pin::ServiceWorker)
        } else if self.is_mini_game_entry(path) {
            Some(Pin::MiniGame)
        } else if self.is_well_known(path) {
            Some(Pin::WellKnown)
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
                Strength::Extension | Strength::OwnName | Strength::Tail => {
                    Pin::Computed { from, pattern: format!("*{}", link.url) }
                }
                Strength::Start => Pin::Computed { from, pattern: format!("{}*", link.url) },
                _ if link.constraint == Constraint::Siblings => Pin::CustomType { url: link.url.clone() },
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
            Self::WellKnown => write!(f, "browsers or hosts ask for it by its name"),
            Self::MiniGame => write!(f, "the platform of a mini-game finds it by its name"),
            Self::ServiceWorker => write!(f, "it is a service worker, which browsers know by its URL"),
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

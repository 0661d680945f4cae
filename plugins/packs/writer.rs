//! Makes the entries that load a resource, for one section of a pack.

use aigrette::formats::pack::{Engine, Entry, Section};
use aigrette::formats::res::Resource;
use aigrette::formats::variant::Variant;
use aigrette::refs::References;
use aigrette::{Context, Diagnostic, ProjectPath, Result};
use serde_json::{Value, json};

use super::{phaser, pixi};

pub struct Writer<'a> {
    pub references: &'a References,
    pub pack: (&'a ProjectPath, Engine),
    pub section: &'a Section,
}

/// A resource, with URLs that hold in the section.
pub struct Placed<'a> {
    pub resource: &'a Resource,
    /// `None` for one on another host.
    pub file: Option<ProjectPath>,
    pub url: String,
    pub variants: Vec<Variant>,
    /// Whether its frames were images with keys of their own.
    pub is_keyed: bool,
}

/// Gives the file of a resource's URL.
pub type Locate<'a> = &'a dyn Fn(&str) -> Option<ProjectPath>;

impl Writer<'_> {
    /// None for a resource whose file is missing, which the runner reports.
    pub fn entries(&self, resource: &Resource, locate: Locate, cx: &mut Context) -> Result<Vec<Entry>> {
        self.write(resource, locate, false, cx)
    }

    /// For an atlas in this folder whose frames must still be found under their own keys.
    pub fn keyed_atlas(&self, resource: &Resource, folder: &str, cx: &mut Context) -> Result<Vec<Entry>> {
        self.write(resource, &|name| ProjectPath::new(&format!("./{folder}/{name}")).ok(), true, cx)
    }

    pub fn url(&self, file: &ProjectPath) -> String {
        self.references.url_in(self.pack.0, self.section, file)
    }

    fn write(&self, resource: &Resource, locate: Locate, is_keyed: bool, cx: &mut Context) -> Result<Vec<Entry>> {
        if self.section.is_elsewhere() {
            let cause = format!(
                "the section `{}` of {} is on another host, and cannot load `{}`",
                self.section.name(),
                self.pack.0,
                resource.name()
            );
            return Err(Diagnostic::error(cause).help("give that group another name, or write another `file`"));
        }
        let url_of =
            |written: &str| Some(self.url(&locate(written)?) + written.find('?').map_or("", |at| &written[at..]));
        let external = || resource.is_external().then(|| resource.url().to_owned());
        let Some(url) = url_of(resource.url()).or_else(external) else { return Ok(Vec::new()) };
        let mut variants = resource.variants();
        variants.retain_mut(|variant| url_of(&variant.url).map(|url| variant.url = url).is_some());
        let placed = Placed { resource, file: locate(resource.url()), url, variants, is_keyed };
        let values: Vec<Value> = match self.pack.1 {
            Engine::Pixi => [vec![pixi::entry(&placed, cx)?], pixi::later_pages(self, &placed, locate, cx)?].concat(),
            _ => phaser::entries(self, &placed, cx)?,
        };
        Ok(values.into_iter().map(Entry::new).collect())
    }
}

impl Placed<'_> {
    /// The URL, or a list of those to choose from.
    pub fn urls(&self) -> Value {
        if self.variants.is_empty() {
            json!(self.url)
        } else {
            self.variants.iter().map(|one| json!(one.url)).collect()
        }
    }
}

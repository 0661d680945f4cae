//! What an engine that has packs must tell: which asset an entry is, and which entries load an asset.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Entry, Section};
use crate::catalog::Asset;
use crate::formats::url;
use crate::formats::variant::Variant;
use crate::refs::References;
use crate::{Context, Diagnostic, ProjectPath, Result};

pub trait PackRules {
    /// The name of a new pack's file.
    fn file_name(&self) -> &'static str;

    /// The section of the assets that no group has.
    fn ungrouped(&self) -> &'static str;

    /// The atlas formats whose frames can stand for images that have keys of their own.
    fn keyed_formats(&self) -> &'static [&'static str];

    /// Whether assets of different types can have one key.
    fn has_cache_for_each_type(&self) -> bool;

    /// The asset of an entry that names these files.
    fn asset(&self, entry: &Entry, files: Vec<ProjectPath>, references: &References) -> Asset;

    /// The entries that load an asset. The first is the asset's own.
    fn entries(&self, asset: &Asset, section: &Section, writer: &Writer, cx: &mut Context) -> Result<Vec<Value>>;

    /// What the engine would load wrongly of a pack with these assets and groups.
    fn faults(&self, assets: &[&Asset], groups: &[&str]) -> Vec<Diagnostic>;
}

/// Makes the entries of one pack.
pub struct Writer<'a> {
    pub rules: &'a dyn PackRules,
    pub references: &'a References,
    pub pack: &'a ProjectPath,
    /// All assets that go into the pack at once.
    pub assets: &'a [&'a Asset],
    /// The keys of the animations that the game's own packs have.
    pub own_animations: OnceCell<BTreeSet<String>>,
}

impl Writer<'_> {
    /// No entry for an asset whose file is missing, which the runner reports.
    pub fn entries(&self, asset: &Asset, section: &Section, cx: &mut Context) -> Result<Vec<Entry>> {
        if section.is_elsewhere() {
            let cause = format!(
                "the section `{}` of {} is on another host, and cannot load `{}`",
                section.name(),
                self.pack,
                asset.key()
            );
            return Err(Diagnostic::error(cause).help("give that group another name, or write another `file`"));
        }
        if asset.variants.is_empty() && !asset.is_external() {
            return Ok(Vec::new());
        }
        Ok(self.rules.entries(asset, section, self, cx)?.into_iter().map(Entry::new).collect())
    }

    pub fn url(&self, file: &ProjectPath, section: &Section) -> String {
        self.references.url_in(self.pack, section, file)
    }

    /// The asset's variants, with the URLs that hold in this section. There is at least one.
    pub fn variants(&self, asset: &Asset, section: &Section) -> Vec<Variant<String>> {
        let query = url::split(&asset.listing.url).1;
        let all: Vec<_> = asset.variants.iter().map(|one| one.at(self.url(&one.file, section) + query)).collect();
        if all.is_empty() { vec![Variant::new(asset.listing.url.clone(), 1.0, "")] } else { all }
    }

    /// The one value, or a list of those from which the engine chooses.
    pub fn one_or_list(values: impl IntoIterator<Item = impl Into<Value>>) -> Value {
        let mut values: Vec<Value> = values.into_iter().map(Into::into).collect();
        if values.len() == 1 && values[0].is_string() { values.remove(0) } else { json!(values) }
    }
}

//! Finds resources and frames by name, as Egret's loader does.

use std::collections::hash_map::Entry;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt};

use super::manifest::Resource;
use crate::files::path::has_byte;

/// An entry of a res manifest, or the asset that it stands for.
pub trait Named {
    /// The name by which a game asks for it.
    fn name(&self) -> &str;
    /// The names of the frames that it holds.
    fn subkeys(&self) -> impl Iterator<Item = &str>;
}

impl Named for Resource {
    fn name(&self) -> &str {
        self.name()
    }

    fn subkeys(&self) -> impl Iterator<Item = &str> {
        self.subkeys()
    }
}

/// The one namespace that all of a game's manifests share.
pub struct Names<'a, T = Resource> {
    all: Vec<&'a T>,
    resources: OnceLock<Lists<'a, &'a T>>,
    /// For each subkey its holders, each with its place among all resources.
    frames: OnceLock<Lists<'a, (usize, &'a T)>>,
}

/// Lists by name, of which nearly all have one item and so need no memory of their own.
struct Lists<'a, T> {
    firsts: HashMap<&'a str, T>,
    longer: HashMap<&'a str, Vec<T>>,
}

impl<'a, T: Copy> Lists<'a, T> {
    fn new(items: Vec<(&'a str, T)>) -> Self {
        let mut lists = Self { firsts: HashMap::with_capacity(items.len()), longer: HashMap::new() };
        for (name, item) in items {
            match lists.firsts.entry(name) {
                Entry::Vacant(free) => drop(free.insert(item)),
                Entry::Occupied(first) => lists.longer.entry(name).or_insert_with(|| vec![*first.get()]).push(item),
            }
        }
        lists
    }

    fn get(&self, name: &str) -> &[T] {
        self.longer.get(name).map_or_else(|| self.firsts.get(name).map_or(&[][..], std::slice::from_ref), Vec::as_slice)
    }
}

impl Names<'_> {
    /// Whether a skin finds something by this name. The older loader needs no `subkeys` for `sheet.frame`.
    pub(crate) fn is_known(&self, name: &str) -> bool {
        let is_sheet = |sheet| self.resources(sheet).iter().any(|one| one.kind() == "sheet");
        self.lookup(name).is_some() || name.split_once('.').is_some_and(|(sheet, _)| is_sheet(sheet))
    }
}

impl<'a, T: Named> Names<'a, T> {
    pub(crate) fn new(all: impl Iterator<Item = &'a T>) -> Self {
        Self { all: all.collect(), resources: OnceLock::new(), frames: OnceLock::new() }
    }

    fn frames(&self, name: &str) -> &[(usize, &'a T)] {
        let of_holder = |(place, &holder): (usize, &&'a T)| holder.subkeys().map(move |key| (key, (place, holder)));
        self.frames.get_or_init(|| Lists::new(self.all.iter().enumerate().flat_map(of_holder).collect())).get(name)
    }

    /// The resources of this name. Real games have duplicates.
    pub fn resources(&self, name: &str) -> &[&'a T] {
        self.resources.get_or_init(|| Lists::new(self.all.iter().map(|&one| (one.name(), one)).collect())).get(name)
    }

    /// The last resource that holds the frame of this name. Egret registers each alone and as `holder.subkey`.
    pub fn holder(&self, frame: &str) -> Option<&'a T> {
        let dots = frame.bytes().enumerate().filter(|&(_, byte)| byte == b'.');
        let dotted = dots.filter_map(|(dot, _)| {
            self.frames(&frame[dot + 1..]).iter().rfind(|(_, holder)| holder.name() == &frame[..dot])
        });
        dotted.chain(self.frames(frame).last()).max_by_key(|(place, _)| place).map(|&(_, holder)| holder)
    }

    /// The resource that a group loads for this key: the last of that name, or else the frame's holder.
    pub fn lookup(&self, key: &str) -> Option<&'a T> {
        let name = has_byte(key, [b'#']).then(|| key.split('#').next()).flatten().unwrap_or(key);
        self.resources(name).last().copied().or_else(|| self.holder(key))
    }

    /// Whether several resources or frames have this name. Egret's loaders then differ on which counts.
    pub fn is_ambiguous(&self, name: &str) -> bool {
        self.resources(name).len() + self.frames(name).len() > 1
    }

    /// Like [`lookup`](Self::lookup), for a key of a group that may have spaces around it.
    pub(crate) fn of_key(&self, key: &str) -> Option<&'a T> {
        self.lookup(key).or_else(|| self.lookup(key.trim()))
    }
}

/// The resource name that Egret derives from a URL: `art/ui.png` is `ui_png`.
pub(crate) fn derived(url: &str) -> String {
    crate::formats::url::split(url).0.rsplit(['/', '\\']).next().unwrap_or_default().replace('.', "_")
}

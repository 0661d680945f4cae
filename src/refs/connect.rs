//! Decides what each link refers to. Where that is in doubt it pins every file that it may mean.

use foldhash::{HashMap, HashSet};

use super::Rules;
use super::graph::{Effect, Reference, References, Unresolved};
use super::link::{Base, Constraint, Link, Strength};
use super::originals::Originals;
use super::resolve::{Found, Reach};
use super::symbols::SymbolValue;
use crate::ProjectPath;
use crate::engines::egret::names::Names;
use crate::engines::pack::references::Pages;
use crate::files::path::{join, normalize};
use crate::formats::url;

/// A text that pins more files than this does so for its first few files only. They are pinned all the same, and the
/// graph stays small when each of a thousand levels has that text.
const CROWD: usize = 16;
const CROWDED_LINKS: usize = 4;

pub(crate) struct Connector<'a> {
    pub graph: &'a References,
    pub names: &'a Names<'a>,
    pub originals: &'a Originals,
    pub rules: &'a Rules,
    pub pages: &'a HashMap<ProjectPath, Pages>,
}

impl Connector<'_> {
    /// All references in the order of their files and links, and the strong links that lead nowhere.
    pub fn connect(&self) -> (Vec<Reference>, Vec<Unresolved>) {
        let mut all = Vec::with_capacity(self.graph.documents.iter().map(|document| document.links.len()).sum());
        let (mut unresolved, mut crowds) = (Vec::new(), HashMap::default());
        for (document, (from, file)) in self.graph.scanned.iter().enumerate() {
            let mut seen = HashSet::default();
            for (index, link) in file.document.links.iter().enumerate() {
                let is_repeated = link.strength.is_pattern() && !seen.insert((&link.url, link.strength as u8));
                if is_repeated || link.strength == Strength::NameOrPath && self.names.is_known(&link.url) {
                    continue;
                }
                let is_loose =
                    matches!(link.strength, Strength::Weak | Strength::Mention | Strength::Computed | Strength::Start);
                let is_spent = is_loose && crowds.get(&link.url).is_some_and(|&count| count >= CROWDED_LINKS);
                let (effect, mut targets) = match is_spent {
                    true => (Effect::Pins, self.nearby(from, link)),
                    false => self.targets(from, link),
                };
                if is_loose && targets.len() > CROWD {
                    *crowds.entry(&link.url).or_insert(0) += 1;
                }
                let is_missing_module = link.strength == Strength::Required
                    && targets.is_empty()
                    && link.url.ends_with(".js")
                    && self.graph.mini_game_of(from).is_some();
                let is_unresolved = link.strength.is_field() && effect == Effect::Pins || is_missing_module;
                let elsewhere = targets.first();
                let elsewhere = elsewhere.map(|other| other.path.clone());
                if link.has_invalid_bytes() && !matches!(link.strength, Strength::Tail | Strength::Hosted) {
                    let unreadable = self.originals.not_ascii_like(&link.url);
                    targets
                        .extend(self.present(&unreadable, Found::guessed).into_iter().filter(|_| elsewhere.is_none()));
                }
                if is_unresolved && link.strength != Strength::Advisory {
                    unresolved.push(Unresolved { from: from.clone(), link: index, elsewhere });
                }
                if link.strength.is_pattern() {
                    targets.retain(|found| !self.rules.never_computed.matches(&found.path));
                }
                let siblings =
                    targets.first().filter(|_| link.constraint == Constraint::Siblings).map(|own| self.siblings(own));
                let listing = link.base == Base::Resources && effect == Effect::Follows;
                let reference = |found, effect, listing| {
                    let computed = link.strength.is_pattern();
                    Reference {
                        from: from.clone(),
                        found,
                        document,
                        link: index,
                        effect,
                        listing,
                        computed,
                        doubt: None,
                    }
                };
                all.extend(targets.into_iter().map(|found| reference(found, effect, listing)));
                all.extend(siblings.into_iter().flatten().map(|found| reference(found, Effect::Pins, false)));
            }
        }
        (all, unresolved)
    }

    fn targets(&self, from: &ProjectPath, link: &Link) -> (Effect, Vec<Found>) {
        let resolver = &self.graph.resolver;
        let found = || resolver.resolve(from, link);
        let pages = self.pages.get(from).filter(|_| link.strength.is_field());
        if let Some(Pages::In(folders)) = pages
            && let Some(page) = folders.iter().find_map(|folder| resolver.find(folder, url::split(&link.url).0))
        {
            return (Effect::Follows, vec![page]);
        }
        match link.strength {
            Strength::Strong | Strength::Advisory | Strength::NameOrPath => match found() {
                found if !found.is_empty() => (Effect::Follows, found),
                _ if matches!(pages, Some(Pages::Listed)) => {
                    (Effect::Ignores, self.present(resolver.named_as(&link.url), Found::guessed))
                }
                _ if let Some(page) = self.beside_descriptor(from, link) => (Effect::Follows, vec![page]),
                // It may resolve against a folder that only the game's code knows.
                _ if link.base == Base::Resources => (Effect::Pins, self.anywhere(from, link)),
                _ => (Effect::Pins, resolver.resolve(from, &link.clone().fixed())),
            },
            Strength::Weak => self.weigh(from, link, found()),
            Strength::Required => {
                let is_in_mini_game = self.graph.mini_game_of(from).is_some();
                let with_extension = || resolver.find(from.folder(), &format!("{}.js", link.url));
                match resolver.find(from.folder(), &link.url) {
                    // The platform does not decode a path, so only a plain one can be rewritten as a URL is.
                    Some(own) if is_in_mini_game && url::encode(&link.url) == link.url => (Effect::Follows, vec![own]),
                    own => (
                        Effect::Pins,
                        own.or_else(with_extension).map_or_else(|| self.anywhere(from, link), |own| vec![own]),
                    ),
                }
            }
            Strength::Mention => (Effect::Pins, found()),
            Strength::Companion => (Effect::Ignores, found().into_iter().chain(self.file_named(&link.url)).collect()),
            Strength::Computed => (Effect::Pins, self.present(&self.originals.matching(&link.url), Found::somewhere)),
            Strength::Start if self.names.lookup(&link.url).is_some() => (Effect::Pins, Vec::new()),
            Strength::Start => (Effect::Pins, self.starting_so(link, resolver.bases(from, link))),
            Strength::Extension => (Effect::Pins, self.spelt_in(from, &link.url)),
            Strength::OwnName => {
                let beside = resolver
                    .find(from.folder(), &[from.stem(), &link.url].concat())
                    .filter(|found| found.path != *from);
                (Effect::Pins, beside.map(|found| vec![found, Found::guessed(from)]).unwrap_or_default())
            }
            Strength::Hosted => (Effect::Pins, self.own(resolver.hosted_at(from, &link.url))),
            Strength::Tail => (Effect::Pins, self.own(resolver.named_at_end_of(&link.url))),
        }
    }

    /// The file beside a descriptor that names it by a path on the artist's disk, as older versions of Aseprite do.
    fn beside_descriptor(&self, from: &ProjectPath, link: &Link) -> Option<Found> {
        let is_on_disk =
            matches!(link.url.as_bytes(), [b'/', ..] | [_, b':', b'/' | b'\\', ..]) && !link.url.starts_with("//");
        let name = link.url.rsplit(['/', '\\']).next().filter(|_| is_on_disk && self.graph.is_descriptor(from))?;
        Some(Found { exact: false, is_guess: true, ..self.graph.resolver.find(from.folder(), name)? })
    }

    /// Only the project's own files: text that was written before the chain ran cannot mean an atlas.
    fn own(&self, mut found: Vec<Found>) -> Vec<Found> {
        found.retain(|found| self.originals.has(&found.path));
        found
    }

    /// The files with this extension whose names the script has as strings, or any script as constants.
    fn spelt_in(&self, script: &ProjectPath, extension: &str) -> Vec<Found> {
        let held = self.graph.documents().flat_map(|(_, file)| &file.symbols.held);
        let constants = held.filter_map(|(symbol, value)| match value {
            SymbolValue::Text(text) if symbol.starts_with(char::is_uppercase) && !symbol.ends_with(')') => Some(text),
            _ => None,
        });
        let words: HashSet<&str> =
            self.graph.scanned[script].document.words.iter().chain(constants).map(String::as_str).collect();
        let files = self.originals.matching(&format!("*{extension}"));
        let files: Vec<_> = files.iter().filter(|file| words.contains(file.stem())).cloned().collect();
        self.present(&files, Found::guessed)
    }

    /// What a string means, given the files to which it resolves.
    fn weigh(&self, from: &ProjectPath, link: &Link, mut found: Vec<Found>) -> (Effect, Vec<Found>) {
        let (graph, path) = (self.graph, url::split(&link.url).0);
        // Code that was written before a command made a manifest cannot have meant that one's names.
        let holder = self.names.lookup(&link.url).and_then(|resource| graph.manifest_of(resource));
        let is_name = holder.is_some_and(|manifest| self.originals.has(&graph.scanned[manifest].origin));
        if found.is_empty() {
            // Code may put a folder before it, as Phaser's `setPath` does.
            found = graph.resolver.ending_in(&link.url);
            if found.is_empty() && path.contains('/') && !graph.resolver.named_as(path).is_empty() {
                // Or it starts with the host or the folder under which the game is served.
                found = self.present(&self.originals.matching(path), Found::guessed);
            }
            found.retain(|found| !is_name && (holder.is_none() || self.originals.has(&found.path)));
        } else if is_name {
            // A resource can be named by the very URL under which the page finds it.
            let page = graph.page_folder(from);
            found.retain(|found| path.contains('/') && found.base == page && !graph.resolver.is_resource_root(page));
        } else if let [only] = &found[..]
            && (graph.is_manifest(&only.path)
                || self.rules.rewrite_strings.matches(&only.path)
                || link.is_whole && only.exact && only.base == graph.page_folder(from))
        {
            // Code may put a word before it, as in `(hd ? "hd_" : "") + "default.res.json"`.
            let longer = graph.manifests().map(|(manifest, _)| manifest);
            let longer = longer.filter(|other| other.name().len() > path.len() && other.name().ends_with(path));
            // Or a folder, as in `"games/" + id + "/manifest.json"`.
            let deeper = graph.resolver.ending_in(&link.url).into_iter().filter(|other| other.path != only.path);
            let others: Vec<_> = longer.map(Found::somewhere).chain(deeper).collect();
            found.extend(others);
            return (if found.len() == 1 { Effect::Follows } else { Effect::Pins }, found);
        }
        (Effect::Pins, found)
    }

    /// What the text means from this very file. What it means from anywhere is pinned already.
    fn nearby(&self, from: &ProjectPath, link: &Link) -> Vec<Found> {
        match link.strength {
            Strength::Computed => Vec::new(),
            Strength::Start => self.starting_so(link, vec![from.folder().to_owned()]),
            _ => self.graph.resolver.resolve_within(Reach::Near, from, link),
        }
    }

    fn anywhere(&self, from: &ProjectPath, link: &Link) -> Vec<Found> {
        let resolver = &self.graph.resolver;
        let mut found = resolver.resolve(from, &link.clone().fixed());
        found.extend(resolver.ending_in(&link.url));
        found
    }

    fn starting_so(&self, link: &Link, bases: Vec<String>) -> Vec<Found> {
        let (resolver, start) = (&self.graph.resolver, url::decode(&link.url));
        let starts = bases.into_iter().filter_map(|base| normalize(&join(&base, &start)));
        // Every game names its resource root, to hand it to the loader.
        let starts = starts.filter(|start| !resolver.is_base(start));
        let end = if start.ends_with('/') { "/" } else { "" };
        let mut files: Vec<_> =
            starts.flat_map(|start| self.originals.starting_with(&(start + end))).cloned().collect();
        files.sort();
        files.dedup();
        self.present(&files, Found::somewhere)
    }

    /// A file and those that share its name, such as `hero_ske.bin` and `hero_tex.png`. None if it is alone.
    fn siblings(&self, own: &Found) -> Vec<Found> {
        fn core(path: &ProjectPath) -> &str {
            let stem = path.name().split('.').next().unwrap_or_default();
            ["_ske", "_tex", "_mc"].iter().find_map(|part| stem.strip_suffix(part)).unwrap_or(stem)
        }
        let near = self.originals.starting_with(&join(own.path.folder(), core(&own.path)));
        let family = near.filter(|other| other.folder() == own.path.folder() && core(other) == core(&own.path));
        let family: Vec<_> = family.filter(|other| !other.is_working_file()).cloned().collect();
        if family.len() > 1 { self.present(&family, Found::somewhere) } else { Vec::new() }
    }

    fn present(&self, files: &[ProjectPath], how: fn(&ProjectPath) -> Found) -> Vec<Found> {
        files.iter().filter(|file| self.graph.resolver.has(file)).map(how).collect()
    }

    fn file_named(&self, name: &str) -> Option<Found> {
        self.graph.file_of(self.names.resources(name).last()?).as_ref().map(Found::somewhere)
    }
}

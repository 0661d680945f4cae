//! Finds what a script does with the resources and groups that it names, in Egret, Phaser and Pixi. It finds too many
//! uses rather than too few, since a false one costs an image only its trimming. `Use::Gets` is the exception: a false
//! one would fail a run.

use std::collections::BTreeSet;
use std::ops::Range;

use super::keys;
use super::outline::{Call, ClassMember, Term, TermKind};
use super::values::{Bindings, Tracer, is_specific};
use crate::refs::Use;
use crate::refs::symbols::{SymbolValue, Symbols};

/// The calls and constructors whose images are tiled, sliced, bent or cut up.
const STRETCHING: &str = "tileSprite TileSprite nineslice nineSlice NineSlice rope Rope plane Plane mesh Mesh mesh2d Mesh2D \
    addSpriteSheetFromAtlas TilingSprite NineSliceSprite NineSlicePlane MeshRope MeshPlane MeshSimple PerspectiveMesh \
    SimpleRope SimplePlane SimpleMesh FillPattern beginTextureFill lineTextureStyle texture";

/// The calls that need a texture or a resource of its own.
const NEEDING_WHOLE: &str = "getResByUrl getResourceInfo addTilesetImage addSpriteSheet shader setSampler2D";

/// Whether a property of this name tells what is done with an image.
pub(super) fn is_of_note(property: &[u8]) -> bool {
    matches!(
        property,
        b"scale9Grid"
            | b"fillMode"
            | b"bitmapData"
            | b"$bitmapData"
            | b"dispose"
            | b"getSourceImage"
            | b"setFilter"
            | b"CustomFilter"
    )
}

fn is_among(word: &[u8], list: &str) -> bool {
    list.split(' ').any(|known| known.as_bytes() == word)
}

fn text(word: &[u8]) -> String {
    String::from_utf8_lossy(word).into_owned()
}

struct Finder<'t, 'o, 'a> {
    tracer: &'t Tracer<'o, 'a>,
    uses: BTreeSet<(Use, String)>,
    wanted: BTreeSet<(Use, String)>,
}

pub(super) fn find(tracer: &Tracer) -> (Vec<(Use, String)>, Symbols) {
    let (outline, mut finder) = (tracer.outline, Finder { tracer, uses: BTreeSet::new(), wanted: BTreeSet::new() });
    let known: foldhash::HashSet<&[u8]> = STRETCHING.split(' ').map(str::as_bytes).collect();
    for call in &outline.calls {
        let is_stretching = known.contains(call.name) || call.name == b"from" && known.contains(call.receiver);
        if is_stretching || finder.is_texture_fill(call) {
            finder.add(Use::Stretches, tracer.trace(call.terms.clone(), false));
        }
        finder.call(call);
        finder.keys(call);
    }
    // A list of assets may stand in the code.
    for binding in [&b"alias"[..], b"key"].into_iter().flat_map(|name| tracer.bindings_of(name)) {
        for term in outline.terms[binding.terms.clone()].iter().take(4) {
            if let TermKind::Text(key) = &term.kind {
                finder.uses.insert((Use::Defines, key.clone()));
            }
        }
    }
    outline.members.iter().for_each(|member| finder.member(member));
    if outline.members.iter().any(|member| member.is_set && matches!(member.name, b"scale9Grid" | b"fillMode")) {
        finder.states();
    }
    finder.forget_optional();
    (finder.uses.into_iter().collect(), Symbols { wanted: finder.wanted.into_iter().collect(), held: held(tracer) })
}

impl Finder<'_, '_, '_> {
    fn add(&mut self, how: Use, Bindings { texts, constants, functions }: Bindings) {
        // A piece of a name would keep too many images loose.
        let texts = texts.into_iter().filter(|text| how == Use::Stretches || !text.contains('*'));
        self.uses.extend(texts.map(|name| (how, name)));
        // A minifier's names mean nothing in another file.
        let functions = functions.into_iter().filter(|name| name.len() > 3).map(|name| text(name) + "()");
        let constants = constants.into_iter().filter(|name| name.len() > 2 || name[0].is_ascii_uppercase());
        self.wanted.extend(constants.map(text).chain(functions).map(|name| (how, name)));
    }

    /// Pixi's `graphics.fill({ texture })`.
    fn is_texture_fill(&self, call: &Call) -> bool {
        let is_inside = |binding: &&super::outline::Binding| call.terms.contains(&binding.terms.start);
        matches!(call.name, b"fill" | b"stroke")
            && (self.tracer.bindings_of(b"texture").iter().any(is_inside)
                || self.tracer.outline.terms[call.terms.clone()]
                    .iter()
                    .take(8)
                    .any(|term| matches!(term.kind, TermKind::Name(b"texture"))))
    }

    fn call(&mut self, call: &Call) {
        let first = call.terms.start..call.commas[0].unwrap_or(call.terms.end);
        match call.name {
            b"getRes" | b"getResAsync" | b"getAsset" if !call.receiver.is_empty() => self.add_certain(Use::Gets, first),
            b"loadGroup" if !call.receiver.is_empty() => self.add_certain(Use::Loads, first),
            b"getGroupByName" => self.add_certain(Use::Lists, first),
            b"destroyRes" => self.add_certain(Use::SinglesOut, first),
            b"getResByUrl" | b"getResourceInfo" => self.add_certain(Use::NeedsWhole, first),
            b"getPixel" => self.add(Use::ReadsPixels, self.tracer.trace(call.terms.clone(), false)),
            b"createGroup" => self.created_group(call, first),
            name if is_among(name, NEEDING_WHOLE) => {
                self.add(Use::NeedsWhole, self.tracer.trace(call.terms.clone(), false))
            }
            _ => {}
        }
    }

    fn keys(&mut self, call: &Call) {
        if let Some(argument) = keys::shown_by(call) {
            self.add_certain(Use::Shows, argument);
        } else if keys::is_defining(call) && !call.terms.is_empty() {
            let key = self.certain(call.terms.start..call.commas[0].unwrap_or(call.terms.end));
            let key = key.and_then(Result::ok).filter(|_| !matches!(call.name, b"addBundle" | b"addToCache"));
            self.uses.insert((Use::Defines, key.unwrap_or_else(|| "*".to_owned())));
        }
    }

    /// The string that an argument is, or the name of the constant if another file defines it.
    fn certain(&self, argument: Range<usize>) -> Option<Result<String, String>> {
        let (last, receivers) = self.tracer.outline.terms[argument].split_last()?;
        let is_plain = |term: &Term| matches!(term.kind, TermKind::Receiver(_)) && term.call == last.call;
        match &last.kind {
            _ if last.is_continued != [false; 2] || !receivers.iter().all(is_plain) => None,
            TermKind::Text(text) => receivers.is_empty().then(|| Ok(text.clone())),
            TermKind::Name(name) => match self.tracer.bindings_of(name) {
                [] if name[0].is_ascii_uppercase() => Some(Err(text(name))),
                // Any object may have a property of a small name, such as `item.icon`.
                [only] if receivers.is_empty() || is_constant(name, receivers) => {
                    self.tracer.only_text(only).map(|text| Ok(text.to_owned()))
                }
                _ => None,
            },
            TermKind::Receiver(_) => None,
        }
    }

    fn add_certain(&mut self, how: Use, argument: Range<usize>) {
        match self.certain(argument) {
            Some(Ok(name)) => self.uses.extend([(how, name)]),
            Some(Err(constant)) => self.wanted.extend([(how, constant)]),
            None => {}
        }
    }

    /// Freeing a group that code has made frees the whole sheet of each frame in it.
    fn created_group(&mut self, call: &Call, name: Range<usize>) {
        let calls = self.tracer.outline.calls.iter().filter(|other| other.name == b"destroyRes");
        let group = self.certain(name.clone());
        if group.is_some() && calls.take(1000).any(|other| self.certain(other.terms.clone()) == group) {
            self.add(Use::SinglesOut, self.tracer.trace(name.end..call.terms.end, false));
        }
    }

    fn member(&mut self, member: &ClassMember) {
        let outline = self.tracer.outline;
        // What is nested in the block has a block of its own.
        let block = || {
            outline.blocks[member.block as usize]
                .clone()
                .take(20_000)
                .filter(|&at| outline.terms[at].block == member.block)
        };
        match member.name {
            b"scale9Grid" | b"fillMode" if member.is_set => {
                let strings =
                    block().filter(|&at| matches!(outline.terms[at].kind, TermKind::Text(_)) && !self.is_of_state(at));
                let sources =
                    self.tracer.bindings_of(b"source").iter().flat_map(|binding| binding.terms.clone().take(4));
                let sources = sources.filter(|&at| outline.terms[at].block == member.block);
                let found = [
                    self.tracer.trace(strings.chain(sources), false),
                    self.tracer.trace(block().filter(|&at| matches!(outline.terms[at].kind, TermKind::Name(_))), true),
                    self.tracer.trace(member.terms.clone(), false),
                ];
                found.into_iter().for_each(|values| self.add(Use::Stretches, values));
            }
            b"scale9Grid" | b"fillMode" => {}
            b"CustomFilter" => self.add(Use::NeedsWhole, self.tracer.trace(block(), true)),
            _ if !member.is_set => self.add(Use::NeedsWhole, self.tracer.trace(member.terms.clone(), true)),
            _ => {}
        }
    }

    /// Whether this is the last string in `new eui.SetProperty("image", "source", "a_png")`.
    fn is_of_state(&self, at: usize) -> bool {
        at > 0 && matches!(&self.tracer.outline.terms[at - 1].kind, TermKind::Text(key) if key == "source")
    }

    /// A skin's states put images into its parts, and which part has a grid is not known.
    fn states(&mut self) {
        for (at, term) in self.tracer.outline.terms.iter().enumerate() {
            if let (TermKind::Text(name), true) = (&term.kind, self.is_of_state(at)) {
                self.uses.insert((Use::Stretches, name.clone()));
            }
        }
    }

    /// The script can do without a resource if it asks whether that exists.
    fn forget_optional(&mut self) {
        for call in self.tracer.outline.calls.iter().filter(|call| call.name == b"hasRes") {
            match self.certain(call.terms.clone()) {
                Some(Ok(name)) => drop(self.uses.remove(&(Use::Gets, name))),
                Some(Err(constant)) => drop(self.wanted.remove(&(Use::Gets, constant))),
                None => {}
            }
        }
    }
}

/// Whether it is spelt as `PANEL` or `Images.panel` are.
fn is_constant(name: &[u8], receivers: &[Term]) -> bool {
    name[0].is_ascii_uppercase()
        || matches!(receivers.last(), Some(Term { kind: TermKind::Receiver([b'A'..=b'Z', ..]), .. }))
}

/// What another file may refer to: the constants that hold strings, and what is handed to each function.
fn held(tracer: &Tracer) -> Vec<(String, SymbolValue)> {
    let (outline, mut held) = (tracer.outline, BTreeSet::new());
    let may_be_name = |text: &str| (1..=128).contains(&text.len()) && text.matches([' ', '\n']).count() <= 2;
    for binding in outline.bindings.iter().filter(|binding| binding.name.len() > 1 && binding.terms.len() <= 256) {
        let terms = &outline.terms[binding.terms.clone()];
        let is_list =
            || terms.iter().all(|term| matches!(term.kind, TermKind::Text(_)) && term.is_continued == [false; 2]);
        for term in terms.iter().filter(|_| terms.len() <= 2 && tracer.only_text(binding).is_some() || is_list()) {
            if let TermKind::Text(value) = &term.kind {
                held.extend(may_be_name(value).then(|| (text(binding.name), SymbolValue::Text(value.clone()))));
            }
        }
    }
    for (at, term) in outline.terms.iter().enumerate() {
        let Some(call) = term.call.map(|call| &outline.calls[call as usize]) else { continue };
        let value = match &term.kind {
            _ if call.name.len() <= 3 || !is_specific(call.name) => continue,
            TermKind::Text(value) if may_be_name(value) => SymbolValue::Text(value.clone()),
            TermKind::Name(name) if name.len() > 2 && is_constant(name, &outline.terms[..at]) => {
                SymbolValue::Constant(text(name))
            }
            _ => continue,
        };
        held.insert((text(call.name) + "()", value));
    }
    held.into_iter().collect()
}

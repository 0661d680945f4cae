//! Finds the strings that are certainly whole URLs, because the code hands them straight to a loader. Only those can be
//! rewritten: any other string may also be a key, or a piece of a longer path.

use super::lexer::Token;
use super::outline::TermKind;
use super::values::Tracer;
use crate::formats::url;
use crate::refs::Link;
use crate::texture::Image;

/// The calls of Phaser's loader whose later arguments are URLs, from which it derives nothing.
const PHASER_TYPES: [&[u8]; 12] = [
    b"atlas",
    b"atlasXML",
    b"audio",
    b"bitmapFont",
    b"image",
    b"json",
    b"spritesheet",
    b"svg",
    b"text",
    b"tilemapTiledJSON",
    b"video",
    b"xml",
];

/// A string that stands alone as an argument or as a value.
struct LoneString<'a> {
    /// Its indices among the links, and among the terms.
    link: usize,
    term: usize,
    /// In `logo.src = "logo.png"`, the name `logo`.
    element: Option<&'a [u8]>,
}

#[derive(Default)]
pub(super) struct WholeUrls<'a> {
    strings: Vec<LoneString<'a>>,
    /// The name before the last `.src`.
    owner: &'a [u8],
    /// Whether code makes one URL of another, as in `logo.src.replace("_off", "_on")`.
    edits_src: bool,
}

impl<'a> WholeUrls<'a> {
    pub fn see_src(&mut self, owner: &'a [u8], ahead: &[u8]) {
        (self.owner, self.edits_src) = (owner, self.edits_src || ahead.starts_with(b"."));
    }

    pub fn see_string(&mut self, (link, term): (usize, usize), before: &[Token<'a>; 3], ahead: &[u8]) {
        let is_ended = |signs: &[u8]| ahead.first().is_none_or(|next| signs.contains(next));
        match before {
            [Token::Sign(b'.'), Token::Word(b"src"), Token::Sign(b'=')]
                if is_ended(b";,)}") || ahead[0].is_ascii_alphabetic() =>
            {
                self.strings.push(LoneString { link, term, element: Some(self.owner) })
            }
            [.., Token::Sign(b'(' | b',' | b'[')] if is_ended(b",)]") => {
                self.strings.push(LoneString { link, term, element: None })
            }
            _ => {}
        }
    }

    pub fn mark(&self, links: &mut [Link], tracer: &Tracer) {
        for one in &self.strings {
            links[one.link].is_whole = match one.element {
                Some(name) => !self.edits_src && is_element(name, tracer),
                None => is_loaded(one.term, &links[one.link].url, tracer),
            };
        }
    }
}

/// Whether the variable only ever holds an image, a sound or another element.
fn is_element(name: &[u8], tracer: &Tracer) -> bool {
    let makes_element = |at: usize| match tracer.outline.terms[at].kind {
        TermKind::Name(word) | TermKind::Receiver(word) => matches!(word, b"Image" | b"Audio" | b"createElement"),
        TermKind::Text(_) => false,
    };
    let bindings = tracer.bindings_of(name);
    !bindings.is_empty() && bindings.iter().take(64).all(|binding| binding.terms.clone().take(2).any(makes_element))
}

fn is_loaded(term: usize, url: &str, tracer: &Tracer) -> bool {
    let terms = &tracer.outline.terms;
    let Some(call) = terms[term].call.map(|call| &tracer.outline.calls[call as usize]) else { return false };
    // Code that fetches an image may decode it by itself, so `optimize` must not give it another format.
    let extension = url::split(url).0.rsplit('.').next().unwrap_or_default().to_lowercase();
    let is_data = !Image::EXTENSIONS.contains(&&*extension);
    let is_get =
        || matches!(&terms[call.terms.start].kind, TermKind::Text(method) if method.eq_ignore_ascii_case("get"));
    match (call.receiver, call.name) {
        (b"" | b"window", b"Audio") => term == call.terms.start,
        (b"" | b"window", b"fetch") => term == call.terms.start && is_data,
        (_, b"open") => Some(term) == call.commas[0] && is_get() && is_data,
        (b"load", kind) => PHASER_TYPES.contains(&kind) && call.commas[0].is_some_and(|second| term >= second),
        _ => false,
    }
}

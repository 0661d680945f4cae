//! The tags of HTML and XML, with the places of their values. It forgives all that browsers do, and reads any encoding
//! that extends ASCII. Names come in lower case.

use std::ops::Range;

use super::tokens::{self, Next, Token};

pub(crate) enum Node<'a> {
    Tag(&'a Tag),
    /// With the start tag right before it, which has no name after an end tag.
    Text(&'a Tag, Range<usize>),
    Comment(&'a [u8]),
}

#[derive(Default)]
pub(crate) struct Tag {
    pub name: String,
    /// The offset of its `<`.
    pub start: usize,
    pub attributes: Vec<Attribute>,
}

pub(crate) struct Attribute {
    pub name: String,
    pub value: String,
    /// That of the value, without its quotes.
    pub span: Range<usize>,
}

impl Tag {
    pub fn value(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value.trim())
    }
}

/// The characters that XML text and attributes cannot hold, and what stands for each.
const ESCAPES: [(&str, &str); 5] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];

pub(crate) fn escape(text: &str) -> String {
    ESCAPES.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped))
}

/// Undoes the escapes that Aigrette writes.
pub(crate) fn unescape(text: &str) -> String {
    let others = [("'", "&apos;"), ("\"", "&#34;"), ("<", "&#60;"), (">", "&#62;")];
    others
        .iter()
        .chain(ESCAPES.iter().rev())
        .fold(text.to_owned(), |text, (plain, escaped)| text.replace(escaped, plain))
}

/// Every span that `visit` gets lies within `bytes`.
pub(crate) fn walk(bytes: &[u8], is_html: bool, mut visit: impl FnMut(Node)) {
    // `foreign` counts the open `<svg>` and `<math>` elements.
    let (mut tag, mut foreign) = (Tag::default(), 0usize);
    let lossy = |text: &[u8]| String::from_utf8_lossy(text).into_owned();
    tokens::each(bytes, is_html, &mut |token, span| {
        let span = Some(span.start..span.end).filter(|span| bytes.get(span.clone()).is_some());
        match token {
            Token::OpenStartTag { name } => {
                tag = Tag { name: lossy(name), start: span.map_or(0, |span| span.start), attributes: Vec::new() }
            }
            Token::AttributeName { name } => {
                tag.attributes.push(Attribute { name: lossy(name), value: String::new(), span: 0..0 });
            }
            Token::AttributeValue { value } => {
                let attribute = tag.attributes.last_mut()?;
                (attribute.span, attribute.value) = (span?, lossy(value));
            }
            Token::CloseStartTag { self_closing } => {
                visit(Node::Tag(&tag));
                foreign += usize::from(!self_closing && ["svg", "math"].contains(&&*tag.name));
                // In those, `<title/>` and `<style/>` are closed, and what follows is markup.
                if foreign > 0 && (self_closing || tag.name == "title") {
                    tag = Tag::default();
                    return Some(Next::Markup);
                }
            }
            Token::EndTag { name } => {
                foreign = foreign.saturating_sub(usize::from(matches!(name, b"svg" | b"math")));
                tag = Tag::default();
            }
            Token::String { .. } => visit(Node::Text(&tag, span?)),
            Token::Comment { value } => visit(Node::Comment(value)),
            _ => {}
        }
        None
    });
}

//! XML as a tree, with the place of every element and attribute. It uses the tokenizer that finds the references in such a file,
//! so both see the same paths.

use std::ops::Range;

use crate::formats::markup::Attribute;
use crate::formats::tokens::{self, Next, Token};
use crate::{Diagnostic, Result};

/// Code that walks the tree is recursive.
const DEEPEST: usize = 128;

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Self>,
    pub text: String,
    /// From the `<` of its start tag to the end of its end tag.
    pub span: Range<usize>,
    /// Where another attribute can be added: before the `>` or `/>` of its start tag.
    pub attributes_end: usize,
}

impl Element {
    /// The root element.
    pub fn parse(text: &str) -> Result<Self> {
        let (mut open, mut root) = (Vec::<Self>::new(), None);
        let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        // The offset of a tag that cannot stand where it does.
        let mut fault = None;
        tokens::each(text.as_bytes(), false, &mut |token, span| {
            let closes = match token {
                Token::OpenStartTag { name } => {
                    open.push(Self { name: lossy(name), span: span.start..span.end, ..Self::default() });
                    fault = (open.len() > DEEPEST).then_some(span.start);
                    return fault.and(Some(Next::Stop));
                }
                Token::AttributeName { name } => {
                    open.last_mut()?.attributes.push(Attribute { name: lossy(name), value: String::new(), span: 0..0 });
                    false
                }
                Token::AttributeValue { value } => {
                    let attribute = open.last_mut()?.attributes.last_mut()?;
                    (attribute.span, attribute.value) = (span.start..span.end, lossy(value));
                    false
                }
                Token::CloseStartTag { self_closing } => {
                    let tag = text.get(..span.end)?.strip_suffix(if self_closing { "/>" } else { ">" })?;
                    open.last_mut()?.attributes_end = tag.trim_end().len();
                    self_closing
                }
                Token::String { value } => {
                    // The data of a layer is large, and nothing reads it.
                    let parent = open.last_mut().filter(|parent| !["data", "chunk"].contains(&&*parent.name))?;
                    parent.text += &lossy(value);
                    false
                }
                Token::EndTag { name } if open.last().is_none_or(|last| last.name.as_bytes() != name) => {
                    fault = Some(span.start);
                    return Some(Next::Stop);
                }
                Token::EndTag { .. } => true,
                _ => false,
            };
            let mut element = open.pop_if(|_| closes)?;
            element.span.end = span.end;
            match open.last_mut() {
                Some(parent) if ["data", "chunk"].contains(&&*parent.name) => {}
                Some(parent) => parent.children.push(element),
                None => root = root.take().or(Some(element)),
            }
            None
        });
        let cause = match (fault, root) {
            (None, Some(root)) if open.is_empty() => return Ok(root),
            _ if open.len() > DEEPEST => format!("the XML nests deeper than the limit of {DEEPEST} levels"),
            (Some(_), _) => "the XML is broken: this end tag closes no open element".to_owned(),
            (None, _) => "the XML is broken: it is cut short".to_owned(),
        };
        Err(Diagnostic::error(cause).at(text, fault.unwrap_or(text.len())).help("save the file again from Tiled"))
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name && !attribute.value.is_empty())
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|attribute| attribute.value.as_str())
    }

    pub fn children_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// Visits this element and all elements inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }
}

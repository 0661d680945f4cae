//! Follows strings through `+`, `concat`, `join` and templates, so that `"art/" + n + ".png"` is known as `art/*.png`.
//! Where it loses track a pattern ends early, and so matches more.

use super::lexer::Token;
use crate::refs::Link;
use crate::refs::readers::pattern;

#[derive(Default)]
pub(super) struct Concatenations {
    sum: Sum,
    /// For each open bracket, the sum that it interrupts. `None` for those of `concat`, through which a sum goes on.
    outer: Vec<Option<Sum>>,
    /// The items so far of the innermost list, each with a `/` after it.
    items: String,
}

#[derive(Default)]
struct Sum {
    /// With `*` for each term that is no string.
    text: String,
    has_string: bool,
    /// Whether the last string goes on in the middle of a name.
    is_cut: bool,
    /// Whether a term is due, as after `+`.
    is_open: bool,
    /// While a bracket interrupts it: the items before it in its own list, and whether that bracket follows `join`.
    items: String,
    is_joining: bool,
}

impl Sum {
    fn broken(&mut self) {
        if !self.text.ends_with('*') {
            self.text.push('*');
        }
    }

    fn end(&mut self, links: &mut Vec<Link>) {
        if self.has_string {
            links.extend(pattern::read(&self.text, self.is_cut));
        }
        self.text.clear();
        (self.has_string, self.is_open) = (false, false);
    }

    /// Begins a term. Without a `+` before it, it is that of another sum.
    fn term(&mut self, links: &mut Vec<Link>) {
        if !std::mem::take(&mut self.is_open) {
            self.end(links);
        }
    }

    fn string(&mut self, text: &str) {
        self.is_cut = !self.text.is_empty() && !self.text.ends_with('/') && !text.contains('/');
        self.text.push_str(text);
        self.has_string = true;
    }
}

impl Concatenations {
    /// `text` is the value of the token, if it is a string, and `ahead` the code that follows it.
    pub fn step(&mut self, token: &Token, last: &Token, text: &str, ahead: &[u8], links: &mut Vec<Link>) {
        match *token {
            Token::String(_) => {
                self.sum.term(links);
                self.sum.string(text);
            }
            Token::Template { is_first, is_last, .. } => {
                match is_first {
                    true => self.sum.term(links),
                    false => self.close(links),
                }
                self.sum.string(text);
                if !is_last {
                    self.open();
                }
            }
            Token::Sign(b'+') => self.sum.is_open = true,
            Token::Sign(b'=') if *last == Token::Sign(b'+') => self.sum.broken(),
            Token::Sign(b',') if matches!(self.outer.last(), Some(None)) => self.sum.is_open = true,
            Token::Sign(b',') => self.end_item(links),
            Token::Sign(b'.') => {}
            Token::Word(b"concat") if *last == Token::Sign(b'.') => {}
            // Any part of the name in `"art/NAME.png".replace(…)` may be a placeholder.
            Token::Word(b"replace" | b"replaceAll" | b"format") if *last == Token::Sign(b'.') => {
                self.sum.text.truncate(self.sum.text.rfind('/').map_or(self.sum.text.len(), |slash| slash + 1));
                self.sum.broken();
            }
            Token::Word(_) if *last == Token::Sign(b'.') => self.sum.broken(),
            Token::Sign(b'(') if *last == Token::Word(b"concat") => {
                self.outer.push(None);
                self.sum.is_open = true;
            }
            Token::Word(_) | Token::Value | Token::Regex(_) | Token::Unread(_) => {
                self.sum.term(links);
                self.sum.broken();
            }
            Token::Sign(b'(' | b'[') => {
                self.sum.is_joining = *last == Token::Word(b"join");
                self.open();
            }
            Token::Sign(b'{') => {
                self.sum.end(links);
                self.open();
            }
            Token::Sign(closer @ (b')' | b']' | b'}')) => {
                let is_joining = self.outer.last().and_then(Option::as_ref).is_some_and(|outer| outer.is_joining);
                if is_joining
                    || closer == b']'
                        && [&b".join('/')"[..], b".join(\"/\")"].iter().any(|call| ahead.starts_with(call))
                {
                    self.end_item(links);
                    links.extend(pattern::read(self.items.trim_end_matches('/'), true));
                }
                self.close(links);
            }
            Token::Sign(_) => self.sum.end(links),
        }
    }

    pub fn finish(mut self, links: &mut Vec<Link>) {
        self.outer.push(Some(self.sum));
        self.outer.into_iter().flatten().for_each(|mut sum| sum.end(links));
    }

    fn end_item(&mut self, links: &mut Vec<Link>) {
        if self.items.len() <= pattern::LONGEST {
            self.items.extend([&self.sum.text, "/"]);
        }
        self.sum.end(links);
    }

    fn open(&mut self) {
        self.sum.items = std::mem::take(&mut self.items);
        self.sum.broken();
        self.sum.is_open = false;
        self.outer.push(Some(std::mem::take(&mut self.sum)));
    }

    fn close(&mut self, links: &mut Vec<Link>) {
        match self.outer.pop() {
            Some(None) => self.sum.is_open = false,
            outer => {
                self.sum.end(links);
                self.sum = outer.flatten().unwrap_or_default();
                (self.items, self.sum.is_joining) = (std::mem::take(&mut self.sum.items), false);
            }
        }
    }
}

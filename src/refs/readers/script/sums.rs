//! Follows strings through `+`, `concat` and templates, so that `"art/" + n + ".png"` is known as `art/*.png`.
//! Where it loses track a pattern ends early, and so matches more.

use super::lexer::Token;
use crate::refs::Link;
use crate::refs::readers::pattern;

#[derive(Default)]
pub(super) struct Sums {
    sum: Sum,
    /// For each open bracket, the sum that it interrupts. `None` for those of `concat`, through which a sum goes on.
    outer: Vec<Option<Sum>>,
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
}

impl Sum {
    fn gap(&mut self) {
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

impl Sums {
    /// `text` is the value of the token, if it is a string.
    pub fn step(&mut self, token: &Token, last: &Token, text: &str, links: &mut Vec<Link>) {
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
            Token::Sign(b'=') if *last == Token::Sign(b'+') => self.sum.gap(),
            Token::Sign(b',') if matches!(self.outer.last(), Some(None)) => self.sum.is_open = true,
            Token::Sign(b'.') => {}
            Token::Word(b"concat") if *last == Token::Sign(b'.') => {}
            // `"art/NAME.png".replace(…)` and the like.
            Token::Word(_) if *last == Token::Sign(b'.') => self.sum.gap(),
            Token::Sign(b'(') if *last == Token::Word(b"concat") => {
                self.outer.push(None);
                self.sum.is_open = true;
            }
            Token::Word(_) | Token::Value | Token::Unread(_) => {
                self.sum.term(links);
                self.sum.gap();
            }
            Token::Sign(b'(' | b'[') => self.open(),
            Token::Sign(b'{') => {
                self.sum.end(links);
                self.open();
            }
            Token::Sign(b')' | b']' | b'}') => self.close(links),
            Token::Sign(_) => self.sum.end(links),
        }
    }

    pub fn finish(mut self, links: &mut Vec<Link>) {
        self.outer.push(Some(self.sum));
        self.outer.into_iter().flatten().for_each(|mut sum| sum.end(links));
    }

    fn open(&mut self) {
        self.sum.gap();
        self.sum.is_open = false;
        self.outer.push(Some(std::mem::take(&mut self.sum)));
    }

    fn close(&mut self, links: &mut Vec<Link>) {
        match self.outer.pop() {
            Some(None) => self.sum.is_open = false,
            outer => {
                self.sum.end(links);
                self.sum = outer.flatten().unwrap_or_default();
            }
        }
    }
}

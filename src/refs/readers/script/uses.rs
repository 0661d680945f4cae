//! Finds what a script does with the resources and groups that it names. Of those that it stretches, as compiled skins
//! do, it finds too many rather than too few: a false one costs an image only its trimming.

use foldhash::HashSet;

use super::lexer::{Lexer, Token};
use crate::refs::Use;

#[derive(Default)]
pub(super) struct Uses {
    /// The strings of the open blocks.
    strings: Vec<String>,
    /// For each open block, where its strings start, and whether it sets a grid or a fill mode.
    blocks: Vec<(usize, bool)>,
    /// What a skin's states put into its images. Which image is not known.
    of_states: Vec<String>,
    is_after_source: bool,
    stretches_any: bool,
    /// The resources that the script can do without, since it asks whether they exist.
    optional: HashSet<String>,
    found: Vec<(Use, String)>,
}

impl Uses {
    /// `text` is the value of the token, if it is a string.
    pub fn step(&mut self, token: &Token, before: &[Token; 3], text: String, lexer: &Lexer) {
        if let (Token::String(_), [Token::Sign(b'.'), Token::Word(call), Token::Sign(b'(')]) = (token, before)
            && matches!(lexer.ahead(), [b',' | b')', ..])
        {
            match *call {
                b"getRes" | b"getResAsync" | b"getAsset" => self.found.push((Use::Gets, text.clone())),
                b"loadGroup" => self.found.push((Use::Loads, text.clone())),
                b"hasRes" => self.optional.extend([text.clone()]),
                _ => {}
            }
        }
        match (token, before) {
            (Token::Sign(b'{'), _) => self.blocks.push((self.strings.len(), false)),
            (Token::Sign(b'}'), _) => self.close(),
            (Token::Word(b"scale9Grid" | b"fillMode"), _) if matches!(lexer.ahead(), [b'=' | b':', next, ..] if *next != b'=') => {
                match self.blocks.last_mut() {
                    Some((_, stretches)) => *stretches = true,
                    None => self.blocks.push((0, true)),
                }
            }
            (Token::String(_), [_, Token::Word(b"getGroupByName"), Token::Sign(b'(')]) => {
                self.found.push((Use::Lists, text));
            }
            (Token::String(_), [_, Token::Word(b"getResourceInfo" | b"destroyRes"), Token::Sign(b'(')]) => {
                self.found.push((Use::SinglesOut, text));
            }
            (Token::String(_) | Token::Template { .. }, _) if (1..=256).contains(&text.len()) => {
                let is_value = matches!(before, [_, Token::String(_), Token::Sign(b',')]);
                if std::mem::replace(&mut self.is_after_source, text == "source") && is_value {
                    self.of_states.push(text);
                } else {
                    self.strings.push(text);
                }
            }
            _ => {}
        }
    }

    fn close(&mut self) {
        let (start, stretches) = self.blocks.pop().unwrap_or((self.strings.len(), false));
        self.stretches_any |= stretches;
        self.found.extend(self.strings.drain(start..).filter(|_| stretches).map(|name| (Use::Stretches, name)));
    }

    pub fn finish(mut self) -> Vec<(Use, String)> {
        while !self.blocks.is_empty() {
            self.close();
        }
        self.found.extend(self.of_states.into_iter().filter(|_| self.stretches_any).map(|name| (Use::Stretches, name)));
        self.found.retain(|(how, name)| *how != Use::Gets || !self.optional.contains(name));
        self.found
    }
}

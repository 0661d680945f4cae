//! What a script's tokens tell of its structure: which strings and names go into each variable and each call. It needs
//! no syntax tree, and so works on TypeScript and on any syntax level. It knows no scopes, and errs towards too much.

use std::ops::Range;

use super::lexer::Token;

/// A string or a name in the code. Everything else here is a range of terms.
pub(super) struct Term<'a> {
    pub kind: TermKind<'a>,
    /// Whether a `+` or a template's broken comes before it, and after it.
    pub is_continued: [bool; 2],
    /// The indices of the innermost call and of the innermost block around it.
    pub call: Option<u32>,
    pub block: u32,
}

pub(super) enum TermKind<'a> {
    Text(String),
    /// A variable, or the last property in a chain such as `Keys.water`.
    Name(&'a [u8]),
    /// A name whose property is read, or which is called.
    Receiver(&'a [u8]),
}

/// A value that is given to a variable, a property or a parameter.
pub(super) struct Binding<'a> {
    pub name: &'a [u8],
    pub terms: Range<usize>,
    /// For a parameter, the name of its function.
    pub function: Option<&'a [u8]>,
}

pub(super) struct Call<'a> {
    pub name: &'a [u8],
    /// The name before its dot, as `load` in `load.image(…)`.
    pub receiver: &'a [u8],
    /// Where the expression starts of which it is a part.
    pub start: usize,
    pub terms: Range<usize>,
    /// Where its second, its third and its fourth argument start.
    pub commas: [Option<usize>; 3],
}

/// A property of note that is read or set, such as `fillMode`.
pub(super) struct ClassMember<'a> {
    pub name: &'a [u8],
    pub is_set: bool,
    /// The expression before it.
    pub terms: Range<usize>,
    pub block: u32,
}

#[derive(Default)]
pub(super) struct CodeOutline<'a> {
    pub terms: Vec<Term<'a>>,
    /// In the order in which they start.
    pub bindings: Vec<Binding<'a>>,
    pub calls: Vec<Call<'a>>,
    pub members: Vec<ClassMember<'a>>,
    /// The terms of each block. The first is the whole script.
    pub blocks: Vec<Range<usize>>,
    inner: Nesting,
    outer: Vec<Nesting>,
    /// The bindings whose values have not ended.
    open: Vec<usize>,
    class: &'a [u8],
}

/// An open bracket.
#[derive(Clone, Copy, Default)]
struct Nesting {
    opener: u8,
    /// The index of its first term, and of the first of the present expression.
    start: usize,
    expression: usize,
    /// How many of the open bindings are those of outer brackets.
    bindings: usize,
    call: Option<u32>,
    is_call: bool,
    block: u32,
}

/// The token that is being read, and what surrounds it.
pub(super) struct TokenStep<'s, 'a> {
    pub token: &'s Token<'a>,
    pub before: &'s [Token<'a>; 3],
    pub ahead: &'a [u8],
    pub is_after_value: bool,
}

impl<'a> CodeOutline<'a> {
    pub fn new() -> Self {
        Self { blocks: vec![Range::default()], ..Self::default() }
    }

    /// `text` is the value of the token, if it is a string. `is_of_note` picks the members to keep.
    pub fn step(&mut self, step: &TokenStep<'_, 'a>, text: String, is_of_note: fn(&[u8]) -> bool) {
        let TokenStep { token, before, ahead, .. } = *step;
        let is_continued = [before[2] == Token::Sign(b'+'), ahead.starts_with(b"+")];
        match *token {
            Token::String(_) => self.push(TermKind::Text(text), is_continued),
            Token::Template { is_first, is_last, .. } => {
                self.push(TermKind::Text(text), [is_continued[0] || !is_first, is_continued[1] || !is_last]);
            }
            Token::Word(word) => self.word(word, step, is_of_note),
            Token::Sign(opener @ (b'(' | b'[' | b'{')) => self.open_bracket(opener, before),
            Token::Sign(b')' | b']' | b'}') => self.close_bracket(ahead),
            Token::Sign(b',') => {
                let call = self.inner.call.filter(|_| self.inner.is_call).map(|call| &mut self.calls[call as usize]);
                let free = call.and_then(|call| call.commas.iter_mut().find(|comma| comma.is_none()));
                free.into_iter().for_each(|comma| *comma = Some(self.terms.len()));
                self.end_expression();
            }
            Token::Sign(b';') => self.end_expression(),
            _ => {}
        }
    }

    pub fn finish(&mut self) {
        while !self.outer.is_empty() {
            self.close_bracket(b"");
        }
        self.end_expression();
        self.blocks[0].end = self.terms.len();
        self.bindings.sort_by_key(|binding| binding.terms.start);
    }

    fn push(&mut self, kind: TermKind<'a>, is_continued: [bool; 2]) {
        self.terms.push(Term { kind, is_continued, call: self.inner.call, block: self.inner.block });
    }

    fn word(&mut self, word: &'a [u8], step: &TokenStep<'_, 'a>, is_of_note: fn(&[u8]) -> bool) {
        let TokenStep { before, ahead, is_after_value, .. } = *step;
        let (last, at) = (&before[2], self.terms.len());
        let is_infix = matches!(word, b"as" | b"in" | b"instanceof" | b"of" | b"satisfies");
        if is_after_value && !is_infix && !matches!(last, Token::Word(b"as" | b"satisfies" | b"async" | b"function")) {
            // A statement with no semicolon has ended.
            self.end_expression();
        }
        if word[0].is_ascii_digit() || is_infix {
            return;
        }
        if *last == Token::Word(b"class") {
            self.class = word;
        }
        let may_have_colon = !matches!(last, Token::Sign(b'?' | b'.') | Token::Word(b"case"));
        let is_set = match ahead {
            [b'=', b'=' | b'>', ..] => false,
            [b'=', ..] | [b'+', b'=', ..] | [b'o', b'f', b' ' | b'[', ..] => true,
            [b':', ..] => may_have_colon && !matches!(self.inner.opener, b'(' | b'['),
            _ => false,
        };
        if is_of_note(word) && (is_set || *last == Token::Sign(b'.')) {
            self.members.push(ClassMember {
                name: word,
                is_set,
                terms: self.inner.expression..at,
                block: self.inner.block,
            });
        }
        if is_set {
            self.open.push(self.bindings.len());
            self.bindings.push(Binding { name: word, terms: at..at, function: None });
        } else if ahead.starts_with(b"=>") {
            self.add_parameter(word, at, None);
        } else if matches!(ahead, [b'.' | b'(', ..] | [b'?', b'.', ..]) {
            self.push(TermKind::Receiver(word), [false; 2]);
        } else if matches!(before, [_, Token::Word(b"textures"), Token::Sign(b'.')]) {
            // Pixi's `sheet.textures.water` names a frame.
            self.push(TermKind::Text(String::from_utf8_lossy(word).into_owned()), [false; 2]);
        } else {
            self.push(TermKind::Name(word), [*last == Token::Sign(b'+'), ahead.starts_with(b"+")]);
        }
    }

    fn open_bracket(&mut self, opener: u8, before: &[Token<'a>; 3]) {
        let (start, outer) = (self.terms.len(), self.inner);
        self.outer.push(outer);
        self.inner = Nesting { opener, start, expression: start, bindings: self.open.len(), is_call: false, ..outer };
        match (opener, before) {
            (b'(', [receiver, dot, Token::Word(name)]) => {
                let receiver = if let (Token::Word(word), Token::Sign(b'.')) = (receiver, dot) { *word } else { b"" };
                (self.inner.call, self.inner.is_call) = (Some(self.calls.len() as u32), true);
                self.calls.push(Call {
                    name,
                    receiver,
                    start: outer.expression,
                    terms: start..start,
                    commas: [None; 3],
                });
            }
            (b'{', _) => {
                self.inner.block = self.blocks.len() as u32;
                self.blocks.push(start..start);
                // The body of a function is no argument of the call that the function is handed to.
                self.inner.call = outer.call.filter(|_| !matches!(before[2], Token::Sign(b')' | b'>')));
            }
            _ => {}
        }
    }

    fn close_bracket(&mut self, ahead: &[u8]) {
        self.end_expression();
        let Some(outer) = self.outer.pop() else { return };
        let (closed, end) = (std::mem::replace(&mut self.inner, outer), self.terms.len());
        let mut name = None;
        if let Some(call) = closed.call.filter(|_| closed.is_call).map(|call| &mut self.calls[call as usize]) {
            (call.terms.end, name) = (end, Some(call.name));
        }
        if closed.opener == b'{' {
            self.blocks[closed.block as usize].end = end;
        }
        let is_control = matches!(name, Some(b"if" | b"for" | b"while" | b"switch" | b"with" | b"catch"));
        let has_type = ahead.starts_with(b":") && name.is_some() && outer.opener != b'(' && !self.has_open_binding();
        if closed.opener == b'(' && !is_control && (ahead.starts_with(b"{") || ahead.starts_with(b"=>") || has_type) {
            // No real function has more, and nested ones would otherwise take quadratic time.
            for at in (closed.start..end).take(32) {
                if let TermKind::Name(parameter) = self.terms[at].kind {
                    self.add_parameter(parameter, end, name.filter(|name| !matches!(*name, b"function" | b"async")));
                }
            }
        }
    }

    fn has_open_binding(&self) -> bool {
        self.open.len() > self.inner.bindings
    }

    /// `function` is `None` if the function has no name of its own.
    fn add_parameter(&mut self, name: &'a [u8], at: usize, function: Option<&'a [u8]>) {
        let call = self.inner.call.filter(|_| self.inner.is_call).map(|call| &self.calls[call as usize]);
        if let Some(call) = call.filter(|call| matches!(call.name, b"forEach" | b"map")) {
            return self.bindings.push(Binding { name, terms: call.start..call.terms.start, function: None });
        }
        let holder = self.open.last().filter(|_| self.has_open_binding()).map(|&binding| self.bindings[binding].name);
        let function = function.map(|own| if own == b"constructor" { self.class } else { own }).or(holder);
        self.bindings.push(Binding { name, terms: at..at, function: Some(function.unwrap_or_default()) });
    }

    fn end_expression(&mut self) {
        self.inner.expression = self.terms.len();
        for binding in self.open.drain(self.inner.bindings.min(self.open.len())..) {
            self.bindings[binding].terms.end = self.terms.len();
        }
    }
}

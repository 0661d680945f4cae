//! Cuts JavaScript into tokens without parsing it, so that any syntax level and any encoding that extends ASCII
//! works. Comments and regular expressions are told apart only to keep their quotes out.

use std::ops::Range;

/// After these a `/` starts a regular expression, though they are words.
const OPERATOR_WORDS: &[&[u8]] = &[
    b"await",
    b"case",
    b"default",
    b"delete",
    b"in",
    b"instanceof",
    b"new",
    b"return",
    b"throw",
    b"typeof",
    b"void",
    b"yield",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// The span between the quotes.
    String(Range<usize>),
    /// A template's text up to its end or its next `${`.
    Template {
        span: Range<usize>,
        is_first: bool,
        is_last: bool,
    },
    /// A name, a keyword or a number.
    Word(&'a [u8]),
    /// `++` or `--`.
    Value,
    /// A regular expression, without its slashes.
    Regex(&'a [u8]),
    /// The rest of a line after a `/` that seemed to start a regular expression, and did not.
    Unread(&'a [u8]),
    Sign(u8),
}

/// What the previous token was, as far as the next depends on it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    /// A `/` after it divides.
    Value,
    /// A value must follow: a `/` starts a regular expression, and a `{` an object.
    Operator,
    /// A statement may follow: a `/` starts a regular expression, and a `{` a block.
    Statement,
    /// A `.`, after which a keyword is only a name.
    Dot,
    /// `if`, `while`, `for` or `with`: a statement follows its brackets.
    Control,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    /// A `(`, or the `{` of an object.
    Plain,
    Block,
    Control,
    /// The `${` of a template.
    Substitution,
}

pub(super) struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    last: Last,
    brackets: Vec<Bracket>,
    /// How many `?` still lack their `:`.
    questions: usize,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let (start, rest) = (self.at, self.bytes.get(self.at..).filter(|rest| !rest.is_empty())?);
            self.at += 1;
            match rest {
                [byte, ..] if byte.is_ascii_whitespace() => {}
                // A no-break space, a byte order mark, and the separators of lines and paragraphs.
                [0xC2, 0xA0, ..] => self.at += 1,
                [0xEF, 0xBB, 0xBF, ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..] => self.at += 2,
                [b'/', b'/', ..] | [b'<', b'!', b'-', b'-', ..] => self.skip_line(),
                [b'#', b'!', ..] if start == 0 => self.skip_line(),
                [b'/', b'*', ..] => {
                    self.at += 1;
                    self.skip_past(b"*/");
                }
                _ => {
                    let token;
                    (token, self.last) = self.token(start, rest);
                    return Some(token);
                }
            }
        }
    }
}

impl<'a> Lexer<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, last: Last::Statement, brackets: Vec::new(), questions: 0 }
    }

    /// Whether the last token ended a value, so that a name after it starts another statement.
    pub fn is_after_value(&self) -> bool {
        self.last == Last::Value
    }

    /// What follows the last token, from its first byte that is no space.
    pub fn ahead(&self) -> &'a [u8] {
        self.bytes[self.at..].trim_ascii_start()
    }

    fn token(&mut self, start: usize, rest: &'a [u8]) -> (Token<'a>, Last) {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | 0x80..);
        let last = match rest {
            [b'/', ..] if self.last != Last::Value => return (self.regular_expression(), Last::Value),
            [quote @ (b'"' | b'\''), ..] => {
                return (Token::String(self.until(|rest| rest[0] == *quote || rest[0] == b'\n').0), Last::Value);
            }
            [b'`', ..] => return self.template(true),
            [b'(', ..] => {
                self.brackets.push(if self.last == Last::Control { Bracket::Control } else { Bracket::Plain });
                Last::Operator
            }
            [b'{', ..] => {
                let is_object = self.last == Last::Operator;
                self.brackets.push(if is_object { Bracket::Plain } else { Bracket::Block });
                Last::Statement
            }
            [closer @ (b')' | b'}'), ..] => match (closer, self.brackets.pop()) {
                (b'}', Some(Bracket::Substitution)) => return self.template(false),
                (_, Some(Bracket::Control | Bracket::Block)) | (b'}', None) => Last::Statement,
                _ => Last::Value,
            },
            [b';', ..] => {
                self.questions = 0;
                Last::Statement
            }
            [b'>', ..] if start > 0 && self.bytes[start - 1] == b'=' => Last::Statement,
            // In a block a colon mostly ends a `case` or a label.
            [b':', ..]
                if self.brackets.last().is_none_or(|&bracket| bracket == Bracket::Block) && self.questions == 0 =>
            {
                Last::Statement
            }
            [b':', ..] => {
                self.questions = self.questions.saturating_sub(1);
                Last::Operator
            }
            [b'?', b'?' | b'.', ..] if !rest.get(2).is_some_and(u8::is_ascii_digit) || rest[1] == b'?' => {
                self.at += usize::from(rest[1] == b'?');
                Last::Operator
            }
            [b'?', ..] => {
                self.questions += 1;
                Last::Operator
            }
            [b'+', b'+', ..] | [b'-', b'-', ..] => {
                self.at += 1;
                return (Token::Value, Last::Value);
            }
            [b']', ..] => Last::Value,
            [b'.', ..] => Last::Dot,
            [byte, ..] if is_word(byte) => {
                let word = &rest[..rest.iter().take_while(|byte| is_word(byte)).count()];
                self.at = start + word.len();
                return (Token::Word(word), self.word(word));
            }
            _ => Last::Operator,
        };
        (Token::Sign(rest[0]), last)
    }

    fn word(&mut self, word: &[u8]) -> Last {
        match word {
            [b'0'..=b'9', ..] => {
                // The dot of `1./2` belongs to the number.
                self.at += usize::from(self.bytes.get(self.at) == Some(&b'.'));
                Last::Value
            }
            _ if self.last == Last::Dot => Last::Value,
            b"if" | b"while" | b"for" | b"with" => Last::Control,
            b"await" if self.last == Last::Control => Last::Control,
            // Minifiers use `of` as a name too.
            b"of" if self.last == Last::Value => Last::Operator,
            b"do" | b"else" => Last::Statement,
            word if OPERATOR_WORDS.contains(&word) => Last::Operator,
            _ => Last::Value,
        }
    }

    fn skip_line(&mut self) {
        let ends = |rest: &[u8]| matches!(rest, [b'\n' | b'\r', ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..]);
        self.at = (self.at..self.bytes.len()).find(|&at| ends(&self.bytes[at..])).unwrap_or(self.bytes.len());
    }

    fn skip_past(&mut self, end: &[u8]) {
        let found = self.bytes[self.at..].windows(end.len()).position(|window| window == end);
        self.at = found.map_or(self.bytes.len(), |offset| self.at + offset + end.len());
    }

    /// Moves past the first unescaped byte that `ends` accepts, and gives the span before it and that byte.
    fn until(&mut self, mut ends: impl FnMut(&[u8]) -> bool) -> (Range<usize>, Option<u8>) {
        let start = self.at;
        while let Some(rest @ [byte, ..]) = self.bytes.get(self.at..) {
            if ends(rest) {
                self.at += 1;
                return (start..self.at - 1, Some(*byte));
            }
            self.at += if rest.starts_with(b"\\\r\n") { 3 } else { 1 + usize::from(*byte == b'\\') };
        }
        self.at = self.bytes.len();
        (start..self.at, None)
    }

    fn regular_expression(&mut self) -> Token<'a> {
        let (start, mut in_class) = (self.at, false);
        let (_, end) = self.until(|rest| {
            in_class = rest[0] == b'[' || in_class && rest[0] != b']';
            rest[0] == b'\n' || rest[0] == b'/' && !in_class
        });
        if end == Some(b'/') {
            Token::Regex(&self.bytes[start..self.at - 1])
        } else {
            Token::Unread(&self.bytes[start..self.at])
        }
    }

    fn template(&mut self, is_first: bool) -> (Token<'a>, Last) {
        let (span, end) = self.until(|rest| rest[0] == b'`' || rest.starts_with(b"${"));
        let is_last = end != Some(b'$');
        if !is_last {
            self.at += 1;
            self.brackets.push(Bracket::Substitution);
        }
        (Token::Template { span, is_first, is_last }, if is_last { Last::Value } else { Last::Operator })
    }
}

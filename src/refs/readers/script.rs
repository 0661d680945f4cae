//! Finds the strings of JavaScript without parsing it, so that any syntax level and any encoding that
//! extends ASCII works. Comments and regular expressions are told apart only to keep their quotes out.

use std::borrow::Cow;
use std::ops::Range;

use super::mention;
use crate::refs::{Link, Syntax};

/// After these a `/` starts a regular expression, though they are words.
const OPERATOR_WORDS: &[&[u8]] = &[
    b"await",
    b"case",
    b"delete",
    b"do",
    b"else",
    b"in",
    b"instanceof",
    b"new",
    b"of",
    b"return",
    b"throw",
    b"typeof",
    b"void",
    b"yield",
];

pub(super) fn read(bytes: &[u8]) -> Vec<Link> {
    let mut lexer = Lexer { bytes, at: 0, last: Last::Operator, brackets: Vec::new(), links: Vec::new() };
    while lexer.at < bytes.len() {
        lexer.step();
    }
    lexer.links
}

/// What the previous token was, as far as the next depends on it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    /// A `/` after it divides.
    Value,
    /// A `/` after it starts a regular expression.
    Operator,
    /// A `.`, after which a keyword is only a name.
    Dot,
    /// `if`, `while`, `for` or `with`: a statement follows its brackets.
    Control,
    /// `import` or `import(`, which a module's URL follows.
    Import,
    /// `from`, which is a name too unless a string follows.
    From,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    Plain,
    Control,
    /// The `${` of a template.
    Substitution,
}

struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    last: Last,
    brackets: Vec<Bracket>,
    links: Vec<Link>,
}

impl Lexer<'_> {
    fn step(&mut self) {
        let (start, rest) = (self.at, &self.bytes[self.at..]);
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | 0x80..);
        self.at += 1;
        self.last = match rest {
            [byte, ..] if byte.is_ascii_whitespace() => return,
            [b'/', b'/', ..] => return self.skip_past(b"\n"),
            [b'/', b'*', ..] => {
                self.at += 1;
                return self.skip_past(b"*/");
            }
            [b'/', ..] if !matches!(self.last, Last::Value | Last::From) => self.regular_expression(),
            [quote @ (b'"' | b'\''), ..] => self.string(*quote),
            [b'`', ..] => self.template(),
            [b'(', ..] => {
                self.brackets.push(if self.last == Last::Control { Bracket::Control } else { Bracket::Plain });
                if self.last == Last::Import { Last::Import } else { Last::Operator }
            }
            [b'{', ..] => {
                self.brackets.push(Bracket::Plain);
                Last::Operator
            }
            [closer @ (b')' | b'}'), ..] => match (closer, self.brackets.pop()) {
                (b'}', Some(Bracket::Substitution)) => self.template(),
                (b'}', _) | (_, Some(Bracket::Control)) => Last::Operator,
                _ => Last::Value,
            },
            [b'+', b'+', ..] | [b'-', b'-', ..] => {
                self.at += 1;
                Last::Value
            }
            [b']', ..] => Last::Value,
            [b'.', ..] => Last::Dot,
            [byte, ..] if is_word(byte) => {
                self.at = start + rest.iter().take_while(|byte| is_word(byte)).count();
                self.word(start)
            }
            _ => Last::Operator,
        };
    }

    fn word(&mut self, start: usize) -> Last {
        match &self.bytes[start..self.at] {
            [b'0'..=b'9', ..] => {
                // The dot of `1./2` belongs to the number.
                self.at += usize::from(self.bytes.get(self.at) == Some(&b'.'));
                Last::Value
            }
            _ if self.last == Last::Dot => Last::Value,
            b"if" | b"while" | b"for" | b"with" => Last::Control,
            b"import" => Last::Import,
            b"from" => Last::From,
            word if OPERATOR_WORDS.contains(&word) => Last::Operator,
            _ => Last::Value,
        }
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

    fn regular_expression(&mut self) -> Last {
        let (start, mut in_class) = (self.at, false);
        let (_, end) = self.until(|rest| {
            in_class = rest[0] == b'[' || in_class && rest[0] != b']';
            rest[0] == b'\n' || rest[0] == b'/' && !in_class
        });
        if end != Some(b'/') {
            // It was a division after all. The strings on the rest of its line still count.
            let line = &self.bytes[start..self.at];
            self.links.extend(mention::read(line));
        }
        Last::Value
    }

    fn string(&mut self, quote: u8) -> Last {
        let (span, _) = self.until(|rest| rest[0] == quote || rest[0] == b'\n');
        let whole = self.bytes[self.at..].trim_ascii_start().first() != Some(&b'+');
        self.literal(span, whole && matches!(self.last, Last::Import | Last::From));
        Last::Value
    }

    /// Reads a template up to its end or its next substitution.
    fn template(&mut self) -> Last {
        let (span, end) = self.until(|rest| rest[0] == b'`' || rest.starts_with(b"${"));
        self.literal(span, false);
        if end != Some(b'$') {
            return Last::Value;
        }
        self.at += 1;
        self.brackets.push(Bracket::Substitution);
        Last::Operator
    }

    fn literal(&mut self, span: Range<usize>, imported: bool) {
        let Some(text) = str::from_utf8(&self.bytes[span.clone()]).ok().and_then(unescape) else { return };
        if imported && ["./", "../", "/"].iter().any(|start| text.starts_with(start)) {
            return self.links.push(Link::new(span, text, Syntax::Script));
        }
        self.links.extend(super::string_links(span, &text, Syntax::Script));
    }
}

/// The value of a string. `None` for one whose escapes are malformed.
fn unescape(written: &str) -> Option<Cow<'_, str>> {
    if !written.contains('\\') {
        return Some(Cow::Borrowed(written));
    }
    let (mut units, mut rest) = (Vec::new(), written);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let letter = escape.chars().next()?;
        rest = &escape[letter.len_utf8()..];
        let digits;
        (digits, rest) = match letter {
            'x' => rest.split_at_checked(2)?,
            'u' if rest.starts_with('{') => rest[1..].split_once('}')?,
            'u' => rest.split_at_checked(4)?,
            'n' | 'r' => ("a", rest),
            't' => ("9", rest),
            '\r' | '\n' => continue,
            _ => {
                units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
                continue;
            }
        };
        let code = u32::from_str_radix(digits, 16).ok()?;
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
    }
    units.extend(rest.encode_utf16());
    Some(Cow::Owned(String::from_utf16_lossy(&units)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::refs::link::Strength;

    fn strings(source: &str, strength: Strength) -> Vec<String> {
        read(source.as_bytes()).into_iter().filter(|link| link.strength == strength).map(|link| link.url).collect()
    }

    #[test]
    fn quotes_in_comments_and_regular_expressions_start_no_string() {
        let sources = [
            "// it's \"x.png\"\nf('a.png')",
            "/* it's 'x.png' */ f('a.png')",
            "s.replace(/['\"]/g, ''); f('a.png')",
            "if (x) /'/.test(s); f('a.png')",
            "function g() { return /[/']/ } f('a.png')",
            "x = (a) / 2, f('a.png'), y = b / 2",
            "x = i++ / 2, f('a.png'), y = b[0] / 2",
            "x = a.in / 2, f('a.png'), y = 1. / from / 2",
            "x = `${{ k: '`' }.k}'`; f('a.png')",
        ];
        for source in sources {
            assert_eq!(strings(source, Strength::Weak), ["a.png"], "{source}");
        }
    }

    #[test]
    fn escapes_are_undone() {
        let source = r#"f("a\/\u9e6d\x41\u{1F426}\ud83d\udc26\'.png", `b.json?v=${v}`)"#;
        assert_eq!(strings(source, Strength::Weak), ["a/鹭A🐦🐦'.png", "b.json?v="]);
    }

    #[test]
    fn only_whole_relative_imports_are_strong() {
        let source = "import a from './a.js'; import '../b.js'; import('./c.js'); import 'd.js'; \
                      import('./e/' + name); Array.from('./f.js'); export * from \"/g.js\"";
        assert_eq!(strings(source, Strength::Strong), ["./a.js", "../b.js", "./c.js", "/g.js"]);
    }

    #[test]
    fn a_path_inside_markup_is_a_mention() {
        assert!(strings(r#"el.innerHTML = '<img src="a b.png">'"#, Strength::Mention).contains(&"a b.png".to_owned()));
    }
}

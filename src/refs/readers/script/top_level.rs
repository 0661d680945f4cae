//! What a script does at its top level. That decides whether it can share a file with other scripts, and which globals it makes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::lexer::{Lexer, Token};

#[derive(Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct TopLevel {
    /// Whether it starts with `"use strict"`.
    pub is_strict: bool,
    /// Why it must stay a file of its own, as a clause.
    pub obstacle: Option<String>,
    /// The globals that it declares with `var`.
    pub variables: BTreeSet<String>,
    /// The globals that it declares with `function`, `class`, `let` or `const`. In a joined file those exist from the start.
    pub hoisted: BTreeSet<String>,
    /// Those of `hoisted` that cannot be declared again: all but the functions.
    pub lexical: BTreeSet<String>,
    /// The names whose presence it tests, as in `"a" in window`.
    pub tested: BTreeSet<String>,
    /// The names that it may use as globals while it starts: those outside functions, and as in `typeof a` or `root.a = 1`.
    pub probed: BTreeSet<String>,
    /// Whether it reads Egret's globals `DEBUG` or `RELEASE`.
    pub reads_debug_flag: bool,
    /// Whether its last token is `;`, and whether a comment follows its last token.
    pub ends_with_semicolon: bool,
    pub ends_with_comment: bool,
}

/// Where the reading of a declaration stands.
#[derive(Clone, Copy)]
struct Declaration {
    is_var: bool,
    /// How many brackets are open around it.
    depth: usize,
    /// Whether a name comes next, and not its value.
    wants_name: bool,
}

#[doc(hidden)]
impl TopLevel {
    pub fn of(bytes: &[u8]) -> Self {
        let (mut lexer, mut found) = (Lexer::new(bytes), Self::default());
        let mut before = [const { Token::Sign(b';') }; 2];
        // For each open bracket, whether it is the body of a function; and for each `(`, whether a block follows it.
        let (mut open, mut functions, mut closed_control) = (Vec::<(u8, bool)>::new(), 0, false);
        let (mut declaration, mut is_prologue, mut starts_statement) = (None::<Declaration>, true, true);
        let mut obstacle = bytes.starts_with(b"#!").then_some("it starts with `#!`");
        let mut rest = bytes;
        loop {
            let is_after_value = lexer.is_after_value();
            let Some(token) = lexer.next() else { break };
            let (ahead, is_top) = (lexer.ahead(), open.is_empty());
            let is_assigned = ahead.starts_with(b"=") && !ahead.starts_with(b"==") && !ahead.starts_with(b"=>");
            is_prologue &= matches!(token, Token::String(_) | Token::Sign(b';'));
            match &token {
                Token::String(span) if is_prologue => found.is_strict |= &bytes[span.clone()] == b"use strict",
                Token::String(span) if ahead.starts_with(b"in ") => _ = found.tested.insert(text(&bytes[span.clone()])),
                Token::String(span)
                    if matches!(before, [Token::Word(b"window" | b"self" | b"globalThis"), Token::Sign(b'[')]) =>
                {
                    found.probe(&bytes[span.clone()]);
                }
                Token::String(span)
                    if &bytes[span.clone()] == b"script"
                        && matches!(before[0], Token::Word(b"getElementsByTagName")) =>
                {
                    obstacle = Some("it may look for its own `<script>` tag");
                }
                Token::Sign(sign @ (b'(' | b'[' | b'{')) => {
                    let is_control =
                        matches!(before[1], Token::Word(b"if" | b"for" | b"while" | b"with" | b"switch" | b"catch"));
                    let is_function = *sign == b'{'
                        && (before[1] == Token::Sign(b')') && !closed_control
                            || before == [Token::Sign(b'='), Token::Sign(b'>')]);
                    functions += usize::from(is_function);
                    open.push((*sign, is_function || *sign == b'(' && is_control && before[0] != Token::Sign(b'.')));
                }
                Token::Sign(sign @ (b')' | b']' | b'}')) => match (open.pop(), sign) {
                    (Some((b'(', is_control)), b')') => closed_control = is_control,
                    (Some((b'{', is_function)), b'}') => functions -= usize::from(is_function),
                    (Some((b'[', _)), b']') => {}
                    _ => obstacle = Some("its brackets do not match"),
                },
                Token::Word(word) if before[1] == Token::Sign(b'.') => match before[0] {
                    _ if *word == b"currentScript" => obstacle = Some("it asks for its own `<script>` tag"),
                    Token::Word(b"window" | b"self" | b"globalThis" | b"global") => found.probe(word),
                    Token::Word(b"this" | b"prototype") if functions > 0 => {}
                    _ if is_assigned || functions == 0 => found.probe(word),
                    _ => {}
                },
                Token::Word(b"import") if ahead.starts_with(b"(") && !ahead.starts_with(b"()") => {
                    obstacle = Some("it imports modules from its own folder");
                }
                Token::Word(b"import" | b"export") if is_top => obstacle = Some("it is a module"),
                Token::Word(b"var") if functions == 0 && !ahead.starts_with(b":") => {
                    declaration = Some(Declaration { is_var: true, depth: open.len(), wants_name: true });
                }
                Token::Word(b"let" | b"const") if is_top => {
                    declaration = Some(Declaration { is_var: false, depth: 0, wants_name: true });
                }
                Token::Word(name) => {
                    let is_declared = matches!(
                        before,
                        [_, Token::Word(b"function" | b"class")] | [Token::Word(b"function"), Token::Sign(b'*')]
                    );

                    if is_declared && is_top && starts_statement && *name != b"extends" {
                        found.hoisted.insert(text(name));
                        found.lexical.extend((before[1] == Token::Word(b"class")).then(|| text(name)));
                    } else if is_declared
                        && functions == 0
                        && starts_statement
                        && !found.is_strict
                        && before[1] == Token::Word(b"function")
                    {
                        // Outside strict mode, a function in a block is also a `var`.
                        found.variables.insert(text(name));
                    } else if before[1] == Token::Word(b"typeof") || functions == 0 && !ahead.starts_with(b":") {
                        found.probe(name);
                    }
                    found.reads_debug_flag |= matches!(*name, b"DEBUG" | b"RELEASE");
                }
                _ => {}
            }
            let is_in_header = matches!(before[1], Token::Word(b"function" | b"class" | b"extends" | b"async"))
                || token == Token::Word(b"extends");
            declaration = declaration.and_then(|current| {
                found.declare(current, &token, (open.len(), is_after_value && !is_in_header), ahead)
            });
            // It holds from the start of `async function* name` to the name.
            let goes_on = matches!(before[1], Token::Word(b"async" | b"function"));
            if matches!(token, Token::Word(b"async" | b"function" | b"class")) && !goes_on {
                starts_statement = is_after_value || matches!(before[1], Token::Sign(b';' | b'}' | b'{'));
            }
            before.rotate_left(1);
            before[1] = token;
            rest = ahead;
        }
        (found.ends_with_semicolon, found.ends_with_comment) =
            (before[1] == Token::Sign(b';'), !rest.trim_ascii().is_empty());
        // An open comment would swallow the next script.
        let is_open = |text: &str| {
            text.rfind("/*").is_some_and(|start| {
                !text[start..].contains("*/")
                    && !text[..start].rsplit('\n').next().is_some_and(|line| line.contains("//"))
            })
        };
        obstacle = obstacle.or(is_open(&String::from_utf8_lossy(rest)).then_some("a comment in it has no end"));
        let obstacle = obstacle.or((!open.is_empty()).then_some("its brackets do not match"));
        let is_text = str::from_utf8(bytes).is_ok();
        Self { obstacle: obstacle.or((!is_text).then_some("it is not UTF-8")).map(str::to_owned), ..found }
    }

    fn probe(&mut self, name: &[u8]) {
        self.probed.insert(text(name));
    }

    /// Takes a token of a declaration such as `var a = 1, { b, c: d } = e`. It gives `None` once that has ended.
    fn declare(
        &mut self,
        current: Declaration,
        token: &Token,
        (depth, is_after_value): (usize, bool),
        ahead: &[u8],
    ) -> Option<Declaration> {
        let is_own_level = depth == current.depth;
        match token {
            _ if depth < current.depth => return None,
            Token::Word(b"var" | b"let" | b"const") if is_own_level => {}
            Token::Word(b"in" | b"instanceof") if !current.wants_name => {}
            // A name right after a value starts the next statement.
            Token::Word(_) if is_own_level && is_after_value && !current.wants_name => return None,
            Token::Word(name) if current.wants_name && (is_own_level || !ahead.starts_with(b":")) => {
                if name.first().is_some_and(|first| !first.is_ascii_digit()) {
                    if current.is_var { &mut self.variables } else { &mut self.hoisted }.insert(text(name));
                    self.lexical.extend((!current.is_var).then(|| text(name)));
                }
                return Some(Declaration { wants_name: !is_own_level, ..current });
            }
            Token::Sign(b';') if is_own_level => return None,
            Token::Sign(sign @ (b',' | b'=')) if is_own_level => {
                return Some(Declaration { wants_name: *sign == b',', ..current });
            }
            _ => {}
        }
        Some(current)
    }
}

fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_declarations_outside_functions_make_globals() {
        let cases = [
            ("var a = f(1, x), b, { c, d: e } = g; h(), i", "a b c e", ""),
            ("var a = 1\nb(), c\nif (a) { var d } for (var e in f) g, h", "a d e", ""),
            ("var a = function b() { var c }, d = () => { var e }; !function f() {}()", "a d", ""),
            ("if (x) { function a() {} } o = { b: function c() {} }", "a", ""),
            ("x()\nfunction a() { let b } async function* c() {} class D extends E { f() { var g } }", "", "D a c"),
            ("const a = 1, [b] = c; { let d } try {} catch (e) { var f } o = { var: 1, class: 2 }", "f", "a b"),
        ];
        for (source, variables, hoisted) in cases {
            let found = TopLevel::of(source.as_bytes());
            let names = [found.variables, found.hoisted].map(|names| Vec::from_iter(names).join(" "));
            assert_eq!((names, found.obstacle), ([variables, hoisted].map(str::to_owned), None), "{source}");
        }
    }

    #[test]
    fn only_the_first_statements_make_a_script_strict() {
        let is_strict = |source: &str| TopLevel::of(source.as_bytes()).is_strict;
        assert!(is_strict("/* a */ 'x'; \"use strict\"\nf()"));
        assert!(!is_strict("f(); 'use strict'") && !is_strict("(function () { 'use strict' })()"));
    }
}

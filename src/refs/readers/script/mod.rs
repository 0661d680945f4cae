//! Finds what a script loads: its imports, its strings, the paths that it puts together, and what it does with
//! the resources that it names.

mod escapes;
mod lexer;
mod sums;
mod uses;

use std::ops::Range;

use self::lexer::{Lexer, Token};
use self::sums::Sums;
use self::uses::Uses;
use super::mention;
use crate::refs::link::Document;
use crate::refs::{Link, Syntax};

pub(super) fn read(bytes: &[u8]) -> Document {
    let mut document = read_as_it_is(bytes);
    if let Some(other) = as_double_bytes(bytes) {
        document.embed(read_as_it_is(&other));
    }
    document
}

/// The text without the backslashes that are the second halves of characters in GBK or Shift JIS, if it has any.
fn as_double_bytes(bytes: &[u8]) -> Option<Vec<u8>> {
    str::from_utf8(bytes).err()?;
    let mut is_second = false;
    let other = bytes.iter().map(|&byte| {
        let was_second = is_second;
        is_second = !was_second && !byte.is_ascii();
        if was_second && byte == b'\\' { 0xFF } else { byte }
    });
    Some(other.collect()).filter(|other| other != bytes)
}

fn read_as_it_is(bytes: &[u8]) -> Document {
    let (mut lexer, mut links, mut sums, mut uses) = (Lexer::new(bytes), Vec::new(), Sums::default(), Uses::default());
    let mut before = [const { Token::Value }; 3];
    while let Some(token) = lexer.next() {
        let text = match &token {
            Token::String(span) | Token::Template { span, .. } => value(bytes, span),
            _ => String::new(),
        };
        match (&token, &before) {
            (Token::String(span), _) if follows_import(&before) && is_module(&text, lexer.ahead()) => {
                links.push(Link::new(span.clone(), text, Syntax::Script));
                continue;
            }
            (Token::String(span) | Token::Template { span, .. }, _) => {
                links.extend(super::string_links(span.clone(), &text, Syntax::Script));
            }
            (Token::Unread(line), _) => links.extend(mention::read(line)),
            _ => {}
        }
        sums.step(&token, &before[2], &text, lexer.ahead(), &mut links);
        uses.step(&token, &before, text, &lexer);
        before.rotate_left(1);
        before[2] = token;
    }
    sums.finish(&mut links);
    Document { uses: uses.finish(), ..links.into() }
}

/// What a string says. Bytes of a legacy encoding become U+FFFD, and malformed escapes stay as they are.
fn value(bytes: &[u8], span: &Range<usize>) -> String {
    let written = String::from_utf8_lossy(&bytes[span.clone()]);
    escapes::unescape(&written).map_or_else(|| written.to_string(), Into::into)
}

fn follows_import(before: &[Token; 3]) -> bool {
    match before {
        [.., Token::Sign(b'.'), Token::Word(_)] | [Token::Sign(b'.'), Token::Word(_), _] => false,
        [.., Token::Word(b"import" | b"from")] | [_, Token::Word(b"import"), Token::Sign(b'(')] => true,
        _ => false,
    }
}

fn is_module(text: &str, ahead: &[u8]) -> bool {
    ["./", "../", "/"].iter().any(|start| text.starts_with(start)) && !matches!(ahead, [b'+' | b'.', ..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::refs::link::{Strength, Use};

    fn strings(source: &str, strength: Strength) -> Vec<String> {
        read(source.as_bytes())
            .links
            .into_iter()
            .filter(|link| link.strength == strength)
            .map(|link| link.url)
            .collect()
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

    #[test]
    fn a_sum_or_a_template_is_a_pattern() {
        let cases: [(&str, &[&str]); 16] = [
            ("load('art/hero_' + n + '.png', done)", &["art/hero_*.png"]),
            ("load(base + 'art/' + f(a, 'x') + list[i].id + '.png?v=' + v)", &["*art/*.png"]),
            ("url = 'art/' + (big ? 'a' : 'b') + '.png'", &["art/*.png"]),
            ("load(`art/${kind}/${f(`${n}`)}.png`)", &["art/*/*.png"]),
            ("load('hero_'.concat(n, '_').concat(m, '.png'))", &["hero_*_*.png"]),
            ("url = 'art/' + name\nother('.png')", &["art/*"]),
            ("url += 'art/' + 'big/' + n", &["*art/big/*"]),
            ("html = '<img src=\"art/' + n + '.png\">'", &["art/*.png"]),
            ("load(name + '_tex.png'); load(name + '.png'); say(a + '/' + b)", &["*_tex.png"]),
            ("format('art/{0}/%02d.png')", &["art/*/*.png"]),
            ("load('https://cdn.example/a/' + n); load('//' + host + '/b/' + n)", &["/a/*", "/b/*"]),
            (
                "load(['r', 'ui', f(a, b) + '.png'].join('/')); join(root, 'fx', n); say(['a', b].join(', '))",
                &["r/ui/*.png", "*/fx/*"],
            ),
            (
                "a = 'art/$id.png'; b = 'art/n##.png'; c = 'art/${ id }.png'; d = 'art/a.svg#b.c'",
                &["art/*.png", "art/n*.png", "art/*.png"],
            ),
            ("load('art/NAME.png'.replace('NAME', n))", &["art/*"]),
            ("folder = 'r/' + language + '/icons/'", &["r/*/icons/*"]),
            ("get('./manifest.json?v=' + Math.random())", &[]),
        ];
        for (source, patterns) in cases {
            assert_eq!(strings(source, Strength::Computed), patterns, "{source}");
            assert_eq!(strings(source, Strength::Start), [""; 0], "{source}");
        }
        assert_eq!(strings("const icons = 'art/icons/', one = 'art/a.png'", Strength::Start), ["art/icons/"]);
        assert_eq!(strings("a = root + 'art/icon_'; b += 'fx/'", Strength::Start), ["art/icon_", "fx/"]);
        assert_eq!(strings("load(root + 'art/2' + '.png')", Strength::Mention), ["art/2.png"]);
    }

    #[test]
    fn the_names_in_a_block_that_sets_a_grid_are_stretched() {
        let source = "function a() { t.scale9Grid = r; t.source = 'a_png' } function b() { t.source = 'b_png' }
                      function c() { show('c_png'); if (t.scale9Grid == r) RES.getGroupByName('cards') }
                      states = [new eui.SetProperty('_Image1', 'source', 'd_png')]";
        let uses = [(Use::Stretches, "a_png"), (Use::Lists, "cards"), (Use::Stretches, "d_png")];
        assert_eq!(read(source.as_bytes()).uses, uses.map(|(how, name)| (how, name.to_owned())));
    }
}

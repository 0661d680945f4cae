//! Finds what a script loads: its imports, its strings, the paths that it puts together, and what it does with
//! the resources that it names.

mod concatenation;
mod escapes;
mod implied;
mod keys;
mod lexer;
mod outline;
pub(crate) mod tiles;
pub(crate) mod top_level;
mod uses;
mod values;
mod whole;

use std::collections::HashSet;
use std::ops::Range;

use self::concatenation::Concatenations;
use self::lexer::{Lexer, Token};
use self::outline::{CodeOutline, TermKind, TokenStep};
use self::values::Tracer;
use self::whole::WholeUrls;
use super::mention;
use crate::formats::url;
use crate::refs::link::{Constraint, Document, Role, Strength};
use crate::refs::{Link, Syntax, Use};

pub(crate) fn read(bytes: &[u8]) -> Document {
    let (mut lexer, mut concatenations, mut outline) =
        (Lexer::new(bytes), Concatenations::default(), CodeOutline::new());
    let (mut before, mut script) = ([const { Token::Value }; 3], Document::default());
    let mut whole_urls = WholeUrls::default();
    loop {
        let is_after_value = lexer.is_after_value();
        let Some(token) = lexer.next() else { break };
        let text = match &token {
            Token::String(span) | Token::Template { span, .. } => value(bytes, span),
            _ => String::new(),
        };
        let (links, ahead) = (&mut script.links, lexer.ahead());
        match (&token, &before) {
            (Token::String(span), _) if follows_import(&before) && is_module(&text, ahead) => {
                links.push(Link::new(span.clone(), text, Syntax::Script));
                continue;
            }
            (Token::String(span), [owner, Token::Word(b"require"), Token::Sign(b'(')])
                if *owner != Token::Sign(b'.') && ahead.starts_with(b")") && is_script_path(&text) =>
            {
                links.push(Link { strength: Strength::Required, ..Link::new(span.clone(), &text, Syntax::Script) });
                continue;
            }
            (Token::String(span), _) if is_integrity(&text) => freeze_last(links, span.start),
            (Token::String(_), [_, Token::Word(b"addEventListener"), Token::Sign(b'(')]) if text == "install" => {
                script.role = Role::ServiceWorker
            }
            (Token::String(span) | Token::Template { span, .. }, _) => {
                let first = links.len();
                links.extend(super::strings::string_links(span.clone(), &text, Syntax::Script));
                let is_one_piece = !matches!(token, Token::Template { is_first, is_last, .. } if !is_first || !is_last);
                if is_one_piece && links.get(first).is_some_and(|link| link.strength == Strength::Weak) {
                    whole_urls.see_string((first, outline.terms.len()), &before, ahead);
                }
            }
            (Token::Word(b"src"), [_, owner, Token::Sign(b'.')]) => {
                whole_urls.see_src(if let Token::Word(name) = owner { name } else { b"" }, ahead)
            }
            (Token::Word(b"oninstall" | b"precacheAndRoute" | b"__precacheManifest"), _) => {
                script.role = Role::ServiceWorker
            }
            (Token::Word(b"textureScaleFactor"), _) => script.uses.extend(texture_scale(ahead, bytes)),
            (Token::Regex(regex), _) => links.extend(implied::from_regex(regex)),
            (Token::Unread(line), _) => links.extend(mention::read(line)),
            _ => {}
        }
        concatenations.step(&token, &before[2], &text, ahead, &mut script.links);
        outline.step(&TokenStep { token: &token, before: &before, ahead, is_after_value }, text, uses::is_of_note);
        before.rotate_left(1);
        before[2] = token;
    }
    concatenations.finish(&mut script.links);
    outline.finish();

    let tracer = Tracer::new(&outline);
    whole_urls.mark(&mut script.links, &tracer);
    let (uses, symbols) = uses::find(&tracer);
    script.uses.extend(uses);
    script.symbols = symbols;
    script.links.extend(implied::from_keys(&tracer).into_iter().chain(implied::from_own_url(&outline.terms)));
    if script.links.iter().any(|link| link.strength == Strength::Extension) {
        let texts = outline
            .terms
            .into_iter()
            .filter_map(|term| if let TermKind::Text(text) = term.kind { Some(text) } else { None });
        script.words = texts.filter(|text| (1..=128).contains(&text.len())).collect();
    }
    // In text that is not UTF-8, a byte of a letter may look like a backslash and hide the end of a string.
    if str::from_utf8(bytes).is_err() {
        let found: HashSet<String> = script.links.iter().map(|link| url::split(&link.url).0.to_owned()).collect();
        script.links.extend(mention::read(bytes).into_iter().filter(|link| !found.contains(&link.url)));
    }
    script
}

/// Whether it is a digest as `integrity` has it.
fn is_integrity(text: &str) -> bool {
    ["sha256-", "sha384-", "sha512-"].iter().any(|start| text.starts_with(start)) && text.len() >= 50
}

/// A URL right before a digest, as in an import map, names a file that must keep its bytes.
fn freeze_last(links: &mut [Link], digest: usize) {
    let last = links.iter_mut().rev().take(8).find(|link| link.strength == Strength::Weak);
    last.filter(|link| digest.saturating_sub(link.span.end) <= 100)
        .into_iter()
        .for_each(|link| link.constraint = Constraint::Contents);
}

/// The use for code that sets Egret's texture scale factor. Egret itself does so too, from the page's attribute.
fn texture_scale(ahead: &[u8], script: &[u8]) -> Option<(Use, String)> {
    let value = ahead.strip_prefix(b"=").filter(|rest| !rest.starts_with(b"="))?.trim_ascii_start();
    let is_set = match value {
        [b'1', next, ..] if !next.is_ascii_digit() && *next != b'.' => false,
        [b'0'..=b'9' | b'.', ..] => true,
        _ => !String::from_utf8_lossy(script).contains("$TextureScaleFactor"),
    };
    is_set.then(|| (Use::ScalesTextures, String::new()))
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

/// Whether `require` is given a script's path, and not a package's name or a file of another kind.
fn is_script_path(text: &str) -> bool {
    text.ends_with(".js") || !url::has_extension(text) && (text.starts_with("./") || text.starts_with("../"))
}

fn is_module(text: &str, ahead: &[u8]) -> bool {
    ["./", "../", "/"].iter().any(|start| text.starts_with(start)) && !matches!(ahead, [b'+' | b'.', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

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
            "a = {} / 2, c = '/'; f('a.png')",
            "a = b ? 1 : {} / 2, c = '/'; f('a.png')",
            "switch (a) { case 1: {} /'/.test(s); f('a.png') }",
            "g = () => {}\n/'/.test(s); f('a.png')",
            "x = of / 2, c = '/'; for await (const y of /'/.exec(s)) /'/.test(y); f('a.png')",
            "// it's a line of the old Mac\rf('a.png')",
            "<!-- it's for old browsers\nf('a.png')",
            "export default /'/; f('a.png')",
        ];
        for source in sources {
            let mut found = strings(source, Strength::Weak);
            found.retain(|text| text != "/");
            assert_eq!(found, ["a.png"], "{source}");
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
        let cases: [(&str, &[&str]); 17] = [
            ("load('art/hero_' + n + '.png', done)", &["art/hero_*.png"]),
            ("load(base + 'art/' + f(a, 'x') + list[i].id + '.png?v=' + v)", &["*art/*.png"]),
            ("url = 'art/' + (big ? 'a' : 'b') + '.png'", &["art/*.png"]),
            ("load(`art/${kind}/${f(`${n}`)}.png`)", &["art/*/*.png"]),
            ("load('hero_'.concat(n, '_').concat(m, '.png'))", &["hero_*_*.png"]),
            ("url = 'art/' + name\nother('.png')", &["art/*"]),
            ("url += 'art/' + 'big/' + n", &["*art/big/*"]),
            ("html = '<img src=\"art/' + n + '.png\">'", &["art/*.png"]),
            ("load(name + '_tex.png'); load(name + '.png'); say(a + '/' + b)", &["*_tex.png"]),
            ("load(`${folder}/${name}.png`)", &["*/*.png"]),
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
        assert_eq!(used(source, Use::Stretches), ["a_png", "d_png"]);
        assert_eq!(used(source, Use::Lists), ["cards"]);
    }

    fn used(source: &str, how: Use) -> Vec<String> {
        read(source.as_bytes()).uses.into_iter().filter(|(own, _)| *own == how).map(|(_, name)| name).collect()
    }

    #[test]
    fn an_image_is_followed_from_its_name_to_the_call_that_stretches_it() {
        let sources = [
            "this.add.image(0, 0, 'b'); this.add.tileSprite(0, 0, this.width, h, 'a')",
            "const A: string = 'a', B = 'b'\nthis.add.nineslice(0, 0, A)\nshow(B)",
            "const Keys = { water: 'a', hero: 'b' } as const; this.add.rope(0, 0, Keys.water)",
            "const texture = Assets.get('a'); const other = Assets.get('b'); new TilingSprite({ texture, width: 9 })",
            "const s = PIXI.TilingSprite.from('a'), t = PIXI.Sprite.from('b')",
            "new NineSliceSprite({ texture: sheet.textures.a }); new Sprite(sheet.textures.b)",
            "new Graphics().rect(0, 0, 9, 9).fill({ texture: Assets.get('a') }); list.fill('b')",
            "function panel(key) { scene.add.nineslice(0, 0, key) } panel('a'); other('b')",
            "class Panel { constructor(scene: Scene, key: string) { scene.add.nineslice(0, 0, key) } } new Panel(s, 'a'); f('b')",
            "const all = ['a']; f('b'); all.forEach((key) => this.add.tileSprite(0, 0, 9, 9, key))",
            "for (const key of ['a']) this.add.tileSprite(0, 0, 9, 9, key); f('b')",
            "const A = 'a', B = 'b'; function f(t) { t.texture = RES.getRes(A); t.fillMode = mode }",
            "function f() { this.bg = make('a'); this.fg = make('b') } function g() { this.bg.scale9Grid = r }",
        ];
        for source in sources {
            assert_eq!(used(source, Use::Stretches), ["a"], "{source}");
        }
        assert_eq!(used("this.add.tileSprite(0, 0, 9, 9, `sky_${n}`, name + '_png')", Use::Stretches), ["sky_*"]);
    }

    #[test]
    fn a_large_engine_before_the_game_hides_none_of_its_images() {
        let engine = "o.slot = n.slot; mesh(q.slot);".repeat(3000);
        let game = "const SKY = 'a'; this.add.tileSprite(0, 0, 9, 9, SKY); this.add.rope(0, 0, 'b')";
        assert_eq!(used(&(engine + game), Use::Stretches), ["a", "b"]);
    }

    #[test]
    fn a_resource_is_certainly_needed_only_if_its_name_is_certain() {
        assert_eq!(used("const A = 'a'; RES.getRes(A); RES.getRes('b'); RES.getRes('c' + n)", Use::Gets), ["a", "b"]);
        let unsure = "let k = 'a'; k += n; RES.getRes(k); x = { icon: 'b' }; RES.getRes(item.icon); RES.getRes(f('c'));
const D = 'd'; if (RES.hasRes(D)) RES.getRes(D); RES.getRes(big ? 'e' : 'f')";
        assert_eq!(used(unsure, Use::Gets), [""; 0]);
    }

    #[test]
    fn code_that_reaches_past_a_frame_needs_the_whole_image() {
        let source = "RES.getResByUrl('a', done); RES.getRes('b').bitmapData; var t = RES.getRes('c'); t.dispose();
this.textures.get('d').getSourceImage(); this.panel = new Panel('x'); this.panel.dispose()";
        assert_eq!(used(source, Use::NeedsWhole), ["a", "b", "c", "d"]);
        let groups = "RES.createGroup('g', ['a']); RES.createGroup('h', ['x']); RES.destroyRes('g')";
        assert_eq!(used(groups, Use::SinglesOut), ["a", "g"]);
    }

    #[test]
    fn phaser_makes_urls_of_keys() {
        let source = "this.load.image('a'); const B = 'b'; this.load.spritesheet(B, null, { frameWidth: 9 });
this.load.atlas('c', 'x'); this.load.image({ key: 'd', extension: 'jpg' });
this.load.image('x', url); this.load.image({ key: 'x', url }); this.add.image('x')";
        let found = strings(source, Strength::Computed);
        assert!(["a.png", "b.png", "c.json", "d.jpg"].iter().all(|url| found.contains(&url.to_string())), "{found:?}");
        assert!(!found.iter().any(|url| url.starts_with('x') || url == "c.png"), "{found:?}");
    }
}

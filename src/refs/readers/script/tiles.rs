//! Finds what a script does with tilesets and sprite sheets, for the command `tileset`. Only that command reads it, so the
//! reference graph does not pay for it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::escapes;
use super::lexer::{Lexer, Token};
use crate::formats::url;
use crate::texture::Image;

/// The calls and constructors of Phaser, Pixi and Egret that take the key of a texture and draw it.
const DRAWING: &str = "image Image sprite Sprite staticImage staticSprite tileSprite TileSprite nineslice particles blitter \
    rope plane mesh setTexture draw drawFrame batchDraw batchDrawFrame stamp create createMultiple group staticGroup \
    createFromObjects createFromTiles super from getRes getResAsync getAsset";

/// The calls that cut a texture again, or read it by positions in the whole image.
const CUTTING: &str = "addSpriteSheet addSpriteSheetFromAtlas shader setSampler2D setChannel0 setChannel1";

/// A value in the code, as far as its text tells.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Argument {
    /// It is left out, `null` or `undefined`.
    #[default]
    Missing,
    /// A string.
    Text(String),
    /// A whole number.
    Number(u32),
    /// A variable. `.water` is the property of a constant, as in `Keys.water`.
    Name(String),
    /// Any other expression.
    Unknown,
}

/// A call of Phaser's loader, such as `load.image(key, url)`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoadCall {
    pub kind: String,
    pub key: Argument,
    /// Of a URL that is put together, the last piece.
    pub urls: Vec<Argument>,
}

/// A call of `addTilesetImage`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TilesetCall {
    pub name: Argument,
    pub key: Argument,
    pub tile_size: [Argument; 2],
    /// Whether it passes a margin or a spacing.
    pub has_gaps: bool,
    /// The key of its map. It is `Missing` for a map that the code makes from an array, or leaves blank.
    pub map: Argument,
}

/// What one script does.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TileCode {
    /// Its calls of Phaser's loader.
    pub loads: Vec<LoadCall>,
    /// Its calls of `addTilesetImage`.
    pub tilesets: Vec<TilesetCall>,
    /// The keys of the textures that it draws.
    pub drawn: BTreeSet<Argument>,
    /// The keys of the textures that it cuts up, or reads as a whole image.
    pub cut: BTreeSet<Argument>,
    /// The paths of images outside the calls above. Each comes with the name of the constant that holds it, or an empty name.
    pub paths: BTreeSet<(String, String)>,
    /// The value of each variable that is only ever given one, by [`Argument::Name`].
    pub constants: BTreeMap<String, Argument>,
    /// Whether it calls `setSpacing` with numbers of its own.
    pub sets_spacing: bool,
    /// Whether it reads the fields of Tiled's tilesets.
    pub reads_tilesets: bool,
    /// Whether it has the word `spacing`.
    pub reads_spacing: bool,
    /// Whether it has Phaser 3 itself, by the `VERSION` that the engine states.
    pub is_phaser_3: bool,
}

/// The tokens of a script. An expression is a range of them.
struct Tokens<'a> {
    bytes: &'a [u8],
    all: Vec<Token<'a>>,
    /// For each token, the next one that is not inside a bracket which it opens.
    next: Vec<usize>,
}

fn is_among(word: &[u8], list: &str) -> bool {
    list.split(' ').any(|known| known.as_bytes() == word)
}

fn text(word: &[u8]) -> String {
    String::from_utf8_lossy(word).into_owned()
}

impl<'a> Tokens<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let all: Vec<Token> = Lexer::new(bytes).collect();
        let (mut next, mut open) = ((1..=all.len()).collect::<Vec<_>>(), Vec::new());
        for (at, token) in all.iter().enumerate() {
            match token {
                Token::Sign(b'(' | b'[' | b'{') | Token::Template { is_first: true, is_last: false, .. } => {
                    open.push(at)
                }
                Token::Sign(b')' | b']' | b'}') | Token::Template { is_first: false, is_last: true, .. } => {
                    open.pop().into_iter().for_each(|opener| next[opener] = at + 1)
                }
                _ => {}
            }
        }
        Self { bytes, all, next }
    }

    fn string(&self, at: usize) -> Option<String> {
        let (Token::String(span) | Token::Template { span, .. }) = self.all.get(at)? else { return None };
        let written = String::from_utf8_lossy(self.bytes.get(span.clone()).filter(|text| text.len() <= 2048)?);
        Some(escapes::unescape(&written).map_or_else(|| written.to_string(), Into::into))
    }

    /// The name before the dot that precedes this token, as `load` in `load.image` and in `load?.image`.
    fn receiver(&self, at: usize) -> &'a [u8] {
        match self.all[..at] {
            [.., Token::Word(name), Token::Sign(b'.')]
            | [.., Token::Word(name), Token::Sign(b'?' | b'!'), Token::Sign(b'.')] => name,
            _ => b"",
        }
    }

    /// The expressions between the commas of the bracket that opens at this token.
    fn items(&self, opener: usize) -> Vec<Range<usize>> {
        let (mut items, mut start, mut at, end) = (Vec::new(), opener + 1, opener + 1, self.next[opener] - 1);
        while at < end {
            if self.all[at] == Token::Sign(b',') {
                items.push(start..at);
                start = at + 1;
            }
            at = self.next[at];
        }
        items.extend((start < end).then_some(start..end));
        items
    }

    /// The items of an array. Any other expression is its own only item.
    fn list(&self, value: Range<usize>) -> Vec<Range<usize>> {
        if self.all[value.clone()].first() == Some(&Token::Sign(b'[')) { self.items(value.start) } else { vec![value] }
    }

    fn is_object(&self, value: &Range<usize>) -> bool {
        self.all[value.clone()].first() == Some(&Token::Sign(b'{'))
    }

    /// The value of a field, if the expression is an object that has it.
    fn field(&self, object: &Range<usize>, name: &str) -> Option<Range<usize>> {
        let fields = self.is_object(object).then(|| self.items(object.start))?;
        fields.into_iter().find_map(|field| match &self.all[field.clone()] {
            [Token::Word(own)] if *own == name.as_bytes() => Some(field),
            [own, Token::Sign(b':'), ..]
                if *own == Token::Word(name.as_bytes()) || self.string(field.start).as_deref() == Some(name) =>
            {
                Some(field.start + 2..field.end)
            }
            _ => None,
        })
    }

    fn argument(&self, value: Option<Range<usize>>) -> Argument {
        let value = value.unwrap_or_default();
        match self.all[value.clone()] {
            [] | [Token::Word(b"null" | b"undefined")] | [Token::Word(b"void"), _] => Argument::Missing,
            [Token::String(_) | Token::Template { .. }] => {
                self.string(value.start).map_or(Argument::Unknown, Argument::Text)
            }
            [Token::Word(word @ [b'0'..=b'9', ..])] => text(word).parse().map_or(Argument::Unknown, Argument::Number),
            [Token::Word(name)] => Argument::Name(text(name)),
            // Any object may have a property of a common name, as `tileset.name` does.
            [Token::Word([b'A'..=b'Z', ..]), Token::Sign(b'.'), Token::Word(name)]
            | [Token::Word([b'A'..=b'Z', ..]), Token::Sign(b'.'), _, Token::Sign(b'.'), Token::Word(name)] => {
                Argument::Name(format!(".{}", text(name)))
            }
            _ => Argument::Unknown,
        }
    }

    fn url(&self, value: Range<usize>) -> Argument {
        match self.argument(Some(value.clone())) {
            Argument::Unknown => self.string(value.end - 1).map_or(Argument::Unknown, Argument::Text),
            known => known,
        }
    }

    /// The name of the variable or the property that is given the expression which starts at this token.
    fn holder(&self, at: usize) -> Option<String> {
        match self.all[..at] {
            [.., Token::Word(b"import"), Token::Word(name), Token::Word(b"from")]
            | [
                ..,
                Token::Word(b"const" | b"let" | b"var"),
                Token::Word(name),
                Token::Sign(b':'),
                _,
                Token::Sign(b'='),
            ] => Some(text(name)),
            [.., Token::Sign(b'.') | Token::Word(b"static" | b"readonly"), Token::Word(name), Token::Sign(b'=')]
            | [.., Token::Word(name), Token::Sign(b':')] => Some(format!(".{}", text(name))),
            [.., Token::Word(name), Token::Sign(b'=')] if !matches!(self.all[at], Token::Sign(b'=' | b'>')) => {
                Some(text(name))
            }
            _ => None,
        }
    }

    /// Where the chain of names starts that ends at this token, as `this.make.tilemap` does.
    fn chain_start(&self, mut at: usize) -> usize {
        while let [.., Token::Word(_), Token::Sign(b'.')] = self.all[..at] {
            at -= 2;
        }
        at
    }
}

/// What is known while a script is read from its start to its end.
struct Reading<'t, 'a> {
    tokens: &'t Tokens<'a>,
    code: TileCode,
    /// The key of the map that each variable was last given.
    maps: BTreeMap<String, Argument>,
    /// The tokens before this one are arguments of a call that is understood.
    understood: usize,
    /// The token after the last call of Phaser's loader. A `.image(…)` there continues that call.
    loader_end: usize,
}

impl TileCode {
    /// Reads a script. With `is_page` the bytes are HTML, and the scripts in it are read.
    pub fn read(bytes: &[u8], is_page: bool) -> Self {
        let inline = is_page.then(|| crate::refs::readers::inline_code(bytes).join(&b"\n;"[..]));
        let tokens = Tokens::new(inline.as_deref().unwrap_or(bytes));
        let mut reading =
            Reading { tokens: &tokens, code: Self::default(), maps: BTreeMap::new(), understood: 0, loader_end: 0 };
        for (at, token) in tokens.all.iter().enumerate() {
            reading.value(at);
            let Token::Word(word) = *token else { continue };
            reading.code.reads_tilesets |= matches!(word, b"firstgid" | b"tilesets");
            reading.code.reads_spacing |= word == b"spacing";
            if tokens.all.get(at + 1) == Some(&Token::Sign(b'(')) {
                reading.call(at, word);
            }
        }
        reading.code.is_phaser_3 &= tokens.all.contains(&Token::Word(b"addTilesetImage"));
        reading.code
    }
}

impl Reading<'_, '_> {
    /// Records a constant's value, and the paths of images in a string.
    fn value(&mut self, at: usize) {
        let (tokens, holder) = (self.tokens, self.tokens.holder(at));
        let string = tokens.string(at).unwrap_or_default();
        self.code.reads_spacing |= string == "spacing";
        let is_image = |path: &&str| {
            path.rsplit_once('.')
                .is_some_and(|(_, end)| Image::EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(end)))
        };
        // The string may be markup or a style.
        let pieces = string.split(['"', '\'', '(', ')']).filter(|_| at >= self.understood);
        let paths = pieces.map(|piece| url::split(piece).0).filter(is_image);
        self.code.paths.extend(paths.map(|path| (path.to_owned(), holder.clone().unwrap_or_default())));

        let Some(holder) = holder else { return };
        self.code.is_phaser_3 |= holder == ".VERSION" && string.starts_with("3.");
        let is_alone = matches!(tokens.all.get(at + 1), None | Some(Token::Sign(b',' | b';' | b'}') | Token::Word(_)));
        let value = Some(tokens.argument(Some(at..at + 1)));
        let value = value.filter(|value| is_alone && matches!(value, Argument::Text(_) | Argument::Number(_)));
        let known = self.code.constants.entry(holder).or_insert_with(|| value.clone().unwrap_or(Argument::Unknown));
        if Some(&*known) != value.as_ref() {
            *known = Argument::Unknown;
        }
    }

    fn call(&mut self, at: usize, name: &[u8]) {
        let (tokens, receiver, end) = (self.tokens, self.tokens.receiver(at), self.tokens.next[at + 1]);
        let given = tokens.items(at + 1);
        let argument = |index: usize| tokens.argument(given.get(index).cloned());
        let is_method = at > 0 && tokens.all[at - 1] == Token::Sign(b'.');
        match name {
            _ if receiver == b"load" || is_method && at == self.loader_end + 1 && self.loader_end > 0 => {
                (self.loader_end, self.understood) =
                    (end, self.understood.max(if name == b"on" || name == b"once" { 0 } else { end }));
                self.load(text(name), &given);
            }
            b"addTilesetImage" if is_method => {
                self.understood = self.understood.max(end);
                self.code.tilesets.push(TilesetCall {
                    name: argument(0),
                    key: argument(1),
                    tile_size: [argument(2), argument(3)],
                    has_gaps: [4, 5].map(argument) != [Argument::Missing, Argument::Missing]
                        || given.iter().any(|one| tokens.all[one.clone()].starts_with(&[Token::Sign(b'.')])),
                    map: self.maps.get(&text(receiver)).cloned().unwrap_or(Argument::Unknown),
                });
            }
            b"tilemap" if matches!(receiver, b"make" | b"add") => {
                let key = match given.first() {
                    Some(config) if tokens.is_object(config) => tokens.argument(tokens.field(config, "key")),
                    _ => argument(0),
                };
                let holder = tokens.holder(tokens.chain_start(at));
                self.maps.extend(holder.map(|name| (name.trim_start_matches('.').to_owned(), key)));
            }
            b"setSpacing" => self.code.sets_spacing |= given.len() == 2 && matches!(argument(0), Argument::Number(_)),
            b"get" | b"getFrame" | b"getPixel" | b"getPixelAlpha" if matches!(receiver, b"textures" | b"Assets") => {
                let is_whole =
                    matches!(tokens.all.get(end + 1), Some(Token::Word(b"getSourceImage" | b"add" | b"source")));
                let keys = if is_whole { &mut self.code.cut } else { &mut self.code.drawn };
                keys.extend((0..given.len()).map(argument));
            }
            _ if is_among(name, DRAWING) || is_among(name, CUTTING) => {
                let values = given.iter().flat_map(|one| tokens.list(one.clone()));
                let fields = |one: Range<usize>| {
                    ["key", "defaultKey", "texture", "atlas"]
                        .map(|key| tokens.field(&one, key))
                        .into_iter()
                        .chain([Some(one)])
                };
                let keys: Vec<_> = values.flat_map(fields).map(|one| tokens.argument(one)).collect();
                let is_whole = is_among(name, CUTTING) || keys.contains(&Argument::Text("__BASE".to_owned()));
                if is_whole { &mut self.code.cut } else { &mut self.code.drawn }.extend(keys);
            }
            _ => {}
        }
    }

    /// The loader takes a key and URLs, an object with those as fields, or a list of such objects.
    fn load(&mut self, kind: String, given: &[Range<usize>]) {
        let tokens = self.tokens;
        let is_loading = !["set", "on", "off", "start", "add", "remove"].iter().any(|start| kind.starts_with(start));
        for first in given.iter().take(usize::from(is_loading)).flat_map(|first| tokens.list(first.clone())) {
            let (key, urls): (_, Vec<_>) = match tokens.is_object(&first) {
                true => {
                    let urls =
                        ["url", "textureURL", "normalMap"].into_iter().filter_map(|key| tokens.field(&first, key));
                    (tokens.field(&first, "key"), urls.collect())
                }
                false => (Some(first), given.iter().skip(1).take(1).cloned().collect()),
            };
            let urls = urls.into_iter().flat_map(|one| tokens.list(one)).map(|one| tokens.url(one)).collect();
            self.code.loads.push(LoadCall { kind: kind.clone(), key: tokens.argument(key), urls });
        }
    }
}

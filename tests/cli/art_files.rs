//! Writes Aseprite, Photoshop and SVG files, by their specifications and with no code of the readers.

use aigrette::texture::{Image, Size};

use crate::art::painted;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const CLEAR: [u8; 4] = [0; 4];

pub fn solid(w: u32, h: u32, color: [u8; 4]) -> Image {
    painted(w, h, |_, _| color)
}

pub fn svg(w: u32, h: u32, body: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='{w}' height='{h}'>{body}</svg>")
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1)
}

/// Little-endian numbers of 16 bits.
fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_le_bytes()).collect()
}

fn longs(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [words(&[text.len() as i32]), text.into()].concat()
}

/// Each call adds a chunk to the last frame.
#[derive(Clone)]
pub struct Aseprite {
    size: [i32; 2],
    pub bits: i32,
    pub flags: i32,
    frames: Vec<(i32, Vec<Vec<u8>>)>,
}

impl Aseprite {
    pub const VISIBLE: i32 = 1;

    /// A sprite with one frame of 100 ms, and no layer.
    pub fn new(w: i32, h: i32) -> Self {
        Self { size: [w, h], bits: 32, flags: 1, frames: vec![(100, Vec::new())] }
    }

    /// A sprite with one layer, and a frame of 100 ms, 200 ms and so on for each image.
    pub fn of(images: &[Image]) -> Self {
        let Size { w, h } = images[0].size();
        let first = Self::new(w as i32, h as i32).layer(Self::VISIBLE, 0, 0, 255).cel(0, [0, 0], &images[0]);
        images.iter().zip(1..).skip(1).fold(first, |all, (image, number)| all.frame(100 * number).cel(0, [0, 0], image))
    }

    pub fn frame(mut self, milliseconds: i32) -> Self {
        self.frames.push((milliseconds, Vec::new()));
        self
    }

    pub fn chunk(mut self, kind: i32, parts: &[Vec<u8>]) -> Self {
        let data = parts.concat();
        self.frames.last_mut().unwrap().1.push([longs(&[data.len() as i32 + 6]), words(&[kind]), data].concat());
        self
    }

    pub fn layer(self, flags: i32, level: i32, mode: i32, opacity: i32) -> Self {
        self.chunk(0x2004, &[words(&[flags, 0, level, 0, 0, mode, opacity, 0]), string("paint")])
    }

    pub fn group(self, flags: i32, opacity: i32) -> Self {
        self.chunk(0x2004, &[words(&[flags, 1, 0, 0, 0, 0, opacity, 0]), string("group")])
    }

    pub fn cel(self, layer: i32, at: [i32; 2], image: &Image) -> Self {
        let Size { w, h } = image.size();
        self.any_cel([layer, at[0], at[1], 255, 2, 0], [words(&[w as i32, h as i32]), zlib(image.rgba())].concat())
    }

    /// An uncompressed cel at the corner, which is one row of samples.
    pub fn row(self, layer: i32, (opacity, z_index): (i32, i32), samples: &[u8]) -> Self {
        let width = samples.len() as i32 * 8 / self.bits;
        self.any_cel([layer, 0, 0, opacity, 0, z_index], [words(&[width, 1]), samples.to_vec()].concat())
    }

    pub fn linked(self, layer: i32, at: [i32; 2], frame: i32) -> Self {
        self.any_cel([layer, at[0], at[1], 255, 1, 0], words(&[frame]))
    }

    fn any_cel(self, [layer, x, y, opacity, kind, z_index]: [i32; 6], data: Vec<u8>) -> Self {
        self.chunk(0x2005, &[words(&[layer, x, y]), vec![opacity as u8], words(&[kind, z_index]), vec![0; 5], data])
    }

    /// A tilemap as the first layer, with one row of tiles. The tileset has the empty tile and `tile`.
    pub fn tilemap(self, tile: &Image, entries: &[u32]) -> Self {
        let (side, tiles) = (tile.size().w as i32, zlib(&[&vec![0; tile.rgba().len()], tile.rgba()].concat()));
        let set =
            [longs(&[0, 6, 2]), words(&[side, side]), vec![0; 16], string(""), longs(&[tiles.len() as i32]), tiles];
        let map = zlib(&entries.iter().flat_map(|entry| entry.to_le_bytes()).collect::<Vec<_>>());
        let cel =
            [words(&[entries.len() as i32, 1, 32]), longs(&[0x1FFF_FFFF, 1 << 31, 1 << 30, 1 << 29]), vec![0; 10], map];
        self.chunk(0x2023, &set)
            .chunk(0x2004, &[words(&[1, 2, 0, 0, 0, 0, 255, 0]), string("map"), longs(&[0])])
            .any_cel([0, 0, 0, 255, 3, 0], cel.concat())
    }

    pub fn palette(self, colors: &[[u8; 4]]) -> Self {
        let entries = colors.iter().flat_map(|color| [&[0, 0], &color[..]].concat()).collect();
        self.chunk(0x2019, &[longs(&[colors.len() as i32, 0, colors.len() as i32 - 1, 0, 0]), entries])
    }

    /// The directions are forward, reverse, ping-pong and reverse ping-pong. With 0 `plays` it loops.
    pub fn tag(self, name: &str, frames: [i32; 2], direction: u8, plays: i32) -> Self {
        let tag = [words(&frames), vec![direction], words(&[plays]), vec![0; 10], string(name)].concat();
        self.chunk(0x2018, &[words(&[1, 0, 0, 0, 0]), tag])
    }

    pub fn slice(self, name: &str, bounds: [i32; 4], centre: Option<[i32; 4]>, pivot: Option<[i32; 2]>) -> Self {
        let flags = i32::from(centre.is_some()) | i32::from(pivot.is_some()) << 1;
        let more = Vec::from_iter(centre.into_iter().flatten().chain(pivot.into_iter().flatten()));
        self.chunk(0x2022, &[longs(&[1, flags, 0]), string(name), longs(&[0]), longs(&bounds), longs(&more)])
    }

    pub fn bytes(&self) -> Vec<u8> {
        let frame = |(duration, chunks): &(i32, Vec<Vec<u8>>)| {
            let (count, data) = (chunks.len() as i32, chunks.concat());
            [longs(&[data.len() as i32 + 16]), words(&[0xF1FA, count, *duration, 0]), longs(&[count]), data].concat()
        };
        let frames: Vec<u8> = self.frames.iter().flat_map(frame).collect();
        let fields = words(&[0xA5E0, self.frames.len() as i32, self.size[0], self.size[1], self.bits]);
        [longs(&[frames.len() as i32 + 128]), fields, longs(&[self.flags]), vec![0; 110], frames].concat()
    }
}

fn big(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn with_length(data: Vec<u8>) -> Vec<u8> {
    [big(&[data.len() as i32]), data].concat()
}

/// Channels with run-length encoding, in which each pixel is a run.
fn packed(image: &Image, channels: &[usize]) -> Vec<u8> {
    let Size { w, h } = image.size();
    let lengths = (w as u16 * 2).to_be_bytes().repeat(h as usize * channels.len());
    let runs = channels.iter().flat_map(|&channel| image.rgba().chunks(4).flat_map(move |pixel| [0, pixel[channel]]));
    [0, 1].into_iter().chain(lengths).chain(runs).collect()
}

#[derive(Clone)]
pub struct PsdLayer {
    name: String,
    image: Option<(Image, [i32; 2])>,
    pub mode: &'static str,
    pub opacity: u8,
    pub is_clipped: bool,
    pub is_hidden: bool,
    /// Its red channel is the mask, at the corner of the canvas. Outside it the layer is hidden.
    pub mask: Option<Image>,
    pub blocks: Vec<(&'static str, Vec<u8>)>,
}

impl PsdLayer {
    pub fn new(name: &str, at: [i32; 2], image: Image) -> Self {
        Self { image: Some((image, at)), ..Self::divider(name, 0) }
    }

    /// The records of a group, from the bottom up.
    pub fn group(name: &str, layers: Vec<Self>) -> Vec<Self> {
        [vec![Self::divider("</Layer group>", 3)], layers, vec![Self::divider(name, 1)]].concat()
    }

    fn divider(name: &str, kind: i32) -> Self {
        let units: Vec<u8> = name.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let blocks = vec![("luni", [big(&[units.len() as i32 / 2]), units].concat()), ("lsct", big(&[kind]))];
        let (is_clipped, is_hidden, image, mask) = Default::default();
        Self { name: name.to_owned(), image, mode: "norm", opacity: 255, is_clipped, is_hidden, mask, blocks }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// The record, and the data of the channels.
    fn bytes(&self) -> (Vec<u8>, Vec<u8>) {
        let bounds =
            |image: &Image, [x, y]: [i32; 2]| big(&[y, x, y + image.size().h as i32, x + image.size().w as i32]);
        let own = self
            .image
            .iter()
            .flat_map(|(image, _)| [(0, 0), (1, 1), (2, 2), (-1, 3)].map(|(id, at)| (id, packed(image, &[at]))));
        let channels: Vec<(i16, Vec<u8>)> = own.chain(self.mask.iter().map(|mask| (-2, packed(mask, &[0])))).collect();
        let mut record = self.image.as_ref().map_or(vec![0; 16], |(image, at)| bounds(image, *at));
        record.extend([0, channels.len() as u8]);
        record.extend(
            channels.iter().flat_map(|(id, data)| [id.to_be_bytes().to_vec(), big(&[data.len() as i32])].concat()),
        );
        record.extend(format!("8BIM{}", self.mode).bytes());
        record.extend([self.opacity, self.is_clipped.into(), u8::from(self.is_hidden) << 1, 0]);
        let mut extra =
            with_length(self.mask.as_ref().map_or(Vec::new(), |mask| [bounds(mask, [0, 0]), vec![0; 4]].concat()));
        extra.extend([0, 0, 0, 0, 1, self.name.as_bytes()[0], 0, 0]);
        extra.extend(
            self.blocks
                .iter()
                .flat_map(|(key, data)| [format!("8BIM{key}").into(), with_length(data.clone())].concat()),
        );
        ([record, with_length(extra)].concat(), channels.into_iter().flat_map(|(_, data)| data).collect())
    }
}

/// An RGB file. As Photoshop does, it stores the `flattened` picture on white. Without `is_compatible` it says that this picture
/// is not the real one.
pub fn psd(flattened: &Image, layers: &[PsdLayer], is_compatible: bool) -> Vec<u8> {
    let Size { w, h } = flattened.size();
    let header = [b"8BPS\0\x01\0\0\0\0\0\0\0\x04".to_vec(), big(&[h as i32, w as i32]), vec![0, 8, 0, 3, 0, 0, 0, 0]];
    let version = [b"8BIM\x04\x21\0\0".to_vec(), with_length(vec![0, 0, 0, 1, is_compatible.into(), 0])].concat();
    let (records, data): (Vec<_>, Vec<_>) = layers.iter().map(PsdLayer::bytes).unzip();
    let info = [(-(layers.len() as i16)).to_be_bytes().to_vec(), records.concat(), data.concat()].concat();
    let on_white = painted(w, h, |x, y| {
        let [r, g, b, alpha] = flattened.pixel(x as u32, y as u32).map(u32::from);
        let [r, g, b] = [r, g, b].map(|sample| (sample * alpha + 127) / 255 + 255 - alpha);
        [r, g, b, alpha].map(|sample| sample as u8)
    });
    let layers = with_length([with_length(info), vec![0; 4]].concat());
    [header.concat(), with_length(version), layers, packed(&on_white, &[0, 1, 2, 3])].concat()
}

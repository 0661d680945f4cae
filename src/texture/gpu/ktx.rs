//! KTX 1, the only container that Phaser and Pixi both read without a transcoder.

use super::format::{GpuFormat, GpuStorage};
use crate::texture::Size;

/// The identifier, and the mark of little-endian numbers.
const START: &[u8; 16] = b"\xABKTX 11\xBB\r\n\x1A\n\x01\x02\x03\x04";
const GL_RGBA: u32 = 0x1908;

// Each is a key and a value. Engines ignore them; they let `unpack` and the report restore the picture.
const TOP_FIRST: &[u8] = b"KTXorientation\0S=r,T=d\0";
const BOTTOM_FIRST: &[u8] = b"KTXorientation\0S=r,T=u\0";
const PREMULTIPLIED: &[u8] = b"AigretteAlpha\0premultiplied\0";

/// A file with one image and no mipmaps.
pub(super) fn write(format: GpuFormat, storage: GpuStorage, size: Size, blocks: &[u8]) -> Vec<u8> {
    let orientation = if storage.is_bottom_first { BOTTOM_FIRST } else { TOP_FIRST };
    let mut pairs = Vec::new();
    for pair in [orientation].into_iter().chain(storage.is_premultiplied.then_some(PREMULTIPLIED)) {
        pairs.extend((pair.len() as u32).to_le_bytes().iter().chain(pair));
        pairs.resize(pairs.len().next_multiple_of(4), 0);
    }
    // The type, its size and the format of uncompressed data come first. After the size: depth, layers, faces and mipmap levels.
    let fields = [0, 1, 0, format.gl_code(), GL_RGBA, size.w, size.h, 0, 0, 1, 1, pairs.len() as u32];
    [START, fields.map(u32::to_le_bytes).as_flattened(), &pairs, &(blocks.len() as u32).to_le_bytes(), blocks].concat()
}

/// What a KTX file says of itself.
pub(in crate::texture) struct KtxFile<'a> {
    pub size: Size,
    /// `None` for a format that Aigrette does not write.
    pub format: Option<GpuFormat>,
    pub storage: GpuStorage,
    /// The blocks of the image, and then any mipmaps.
    pub data: &'a [u8],
}

impl<'a> KtxFile<'a> {
    /// `None` if it is no KTX file, or if it ends within its header.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let (fields, rest) = bytes.strip_prefix(START)?.split_first_chunk::<48>()?;
        let field = |index: usize| u32::from_le_bytes(fields.as_chunks().0[index]);
        let (pairs, rest) = rest.split_at_checked(field(11) as usize)?;
        let has = |pair: &[u8]| pairs.windows(pair.len()).any(|window| window == pair);
        Some(Self {
            size: Size { w: field(5), h: field(6) },
            format: GpuFormat::ALL.into_iter().find(|format| format.gl_code() == field(3)),
            storage: GpuStorage { is_bottom_first: has(BOTTOM_FIRST), is_premultiplied: has(PREMULTIPLIED) },
            data: rest.get(4..)?,
        })
    }
}

//! Finds the names of files in binary files, and in text that is too large to parse. It streams, and so needs little
//! memory. Nothing here can be rewritten, so every name pins its file.

use std::collections::BTreeSet;

use crate::files::text;
use crate::formats::url;
use crate::refs::link::{Link, Strength};
use crate::{Contents, Result};

/// The extensions to look for in a binary file, in which any dot may be noise.
const EXTENSIONS: &str = "png jpg jpeg gif webp avif bmp svg ktx ktx2 basis mp3 ogg opus wav m4a aac mp4 webm ttf otf woff woff2 \
    fnt json js xml txt csv atlas skel bin glb gltf tmx plist wasm";

const LONGEST_NAME: usize = 255;
const LONGEST_EXTENSION: usize = 12;

/// A file with more different names than this pins every file.
const MOST_NAMES: usize = 100_000;

pub(crate) fn read(contents: &Contents) -> Result<Vec<Link>> {
    let start = contents.start(1024)?;
    let (is_text, is_utf16) = (text::may_start(&start), text::editable_from(&start).is_none());
    let (mut names, mut window, mut searched) = (BTreeSet::new(), Vec::new(), 0);
    contents.stream(|bytes| {
        for piece in bytes.chunks(1 << 16) {
            if names.len() > MOST_NAMES {
                break;
            }
            if is_utf16 {
                window.extend(piece.iter().filter(|&&byte| byte != 0))
            } else {
                window.extend_from_slice(piece)
            }
            // The extension after a later dot may not be whole yet.
            let end = window.len().saturating_sub(LONGEST_EXTENSION).max(searched);
            search(&window, searched..end, is_text, &mut names);
            searched = end.min(LONGEST_NAME);
            window.drain(..end - searched);
        }
        Ok(())
    })?;
    search(&window, searched..window.len(), is_text, &mut names);
    Ok(match names.len() > MOST_NAMES {
        true => vec![Link::unplaced("*", Strength::Computed)],
        false => names.into_iter().map(|name| Link::unplaced(name, Strength::Tail)).collect(),
    })
}

/// Adds the text around each dot in this range.
fn search(window: &[u8], range: std::ops::Range<usize>, is_text: bool, names: &mut BTreeSet<String>) {
    for dot in range.filter(|&at| window[at] == b'.') {
        let letters = window[dot + 1..]
            .iter()
            .take(LONGEST_EXTENSION - 1)
            .take_while(|byte| byte.is_ascii_alphanumeric())
            .count();
        if letters < 2 && !is_text {
            continue;
        }
        let after = String::from_utf8_lossy(&window[dot + 1..][..letters]).to_ascii_lowercase();
        // Strings in a binary file need not end in anything, so more letters may follow.
        let known = EXTENSIONS.split(' ').filter(|known| !is_text && after.starts_with(known));
        for extension in known.chain((is_text && url::has_extension(&format!(".{after}"))).then_some(&*after)) {
            let is_in_name = |byte: &&u8| !byte.is_ascii_control() && !b"/\\\"".contains(byte);
            let length = window[..dot].iter().rev().take(LONGEST_NAME).take_while(is_in_name).count();
            names.insert(format!("{}.{extension}", String::from_utf8_lossy(&window[dot - length..dot])));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_wherever_the_pieces_end() {
        for offset in (1 << 16) - 20..(1 << 16) + 4 {
            let bytes = [&vec![0; offset][..], b"\x08wood.PNGhit.ogg\0not.this"].concat();
            let found: Vec<_> = read(&bytes.into()).unwrap().into_iter().map(|link| link.url).collect();
            assert_eq!(found, ["wood.PNGhit.ogg", "wood.png"]);
        }
    }
}

//! Finds the keys that a Phaser or a Pixi game shows or plays, and the keys that its code makes by itself.

use std::ops::Range;

use super::outline::Call;
use crate::engines::pack::implied_extensions;

/// The argument of this call that is the key of a texture or a sound.
pub(super) fn shown_by(call: &Call) -> Option<Range<usize>> {
    let first = call.terms.start..call.commas[0].unwrap_or(call.terms.end);
    match (call.receiver, call.name) {
        // The key comes after `x` and `y`, and a frame may follow it.
        (b"add", b"image" | b"sprite" | b"staticImage" | b"staticSprite") => {
            call.commas[1].map(|third| third..call.commas[2].unwrap_or(call.terms.end))
        }
        (b"sound", b"play") => Some(first),
        (b"sound", b"add") if is_of_scene(call) => Some(first),
        (b"Sprite" | b"Texture" | b"TilingSprite", b"from") | (b"Assets", b"get" | b"load") => Some(first),
        _ => None,
    }
}

/// Whether this call gives a key to a texture or a sound.
pub(super) fn is_defining(call: &Call) -> bool {
    match (call.receiver, call.name) {
        (b"load", kind) => {
            kind != b"pack" && implied_extensions(&String::from_utf8_lossy(kind)).next().is_some()
                || is_other_type(kind)
        }
        (b"textures", name) => name.starts_with(b"add") || name.starts_with(b"create") || name == b"generate",
        (b"sound", b"add") => !is_of_scene(call),
        (b"Assets", b"add" | b"addBundle") | (b"Cache", b"set") | (b"loader" | b"shared", b"add") => true,
        (_, name) => matches!(name, b"generateTexture" | b"saveTexture" | b"addToCache"),
    }
}

/// The types of Phaser's loader that make no URL of a key.
fn is_other_type(kind: &[u8]) -> bool {
    matches!(kind, b"audio" | b"audioSprite" | b"video" | b"texture" | b"multiatlas" | b"aseprite")
}

/// Phaser's `this.sound.add(key)` takes a loaded sound, while Pixi's `sound.add(key, url)` loads one.
fn is_of_scene(call: &Call) -> bool {
    call.terms.start > call.start + 2
}

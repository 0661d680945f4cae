//! Tells `panel.9.png` from the ninth of `walk.1.png`, `walk.2.png` and so on.

use crate::ProjectPath;

/// Whether the name is that of an image whose border marks what stretches. `exists` tells of the paths beside it.
pub fn is_nine_patch(path: &ProjectPath, exists: impl Fn(&str) -> bool) -> bool {
    let Some((start, extension)) = path.as_str().rsplit_once(".9.") else { return false };
    extension.eq_ignore_ascii_case("png") && !exists(&format!("{start}.8.{extension}"))
}

//! Tells `panel.9.png` from the ninth of `walk.1.png`, `walk.2.png` and so on.

use crate::ProjectPath;

/// Whether the name is that of an image whose border marks what stretches. `exists` tells of the paths beside it.
pub fn is_nine_patch(path: &ProjectPath, exists: impl Fn(&str) -> bool) -> bool {
    let Some(extension) = path.extension().filter(|extension| extension.eq_ignore_ascii_case("png")) else {
        return false;
    };
    let start = path.as_str().strip_suffix(extension).and_then(|start| start.strip_suffix(".9."));
    start.is_some_and(|start| !exists(&format!("{start}.8.{extension}")))
}

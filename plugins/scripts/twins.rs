//! Gives a library the bytes of its `.min.js` twin. The path stays, so whatever loads the library still finds it.

use std::collections::BTreeSet;

use aigrette::refs::References;
use aigrette::{Contents, Context, Diagnostic, File, ProjectPath, Result};

use super::parts::top_level;

/// Egret's debug build defines these globals, and its release build leaves them to the compiler.
const RELEASE_FLAGS: &str = "\nvar DEBUG=false,RELEASE=true;";

/// Swaps the twins in, and gives how many there were. `scripts` are all that the game loads.
pub fn take(
    libraries: &BTreeSet<&ProjectPath>,
    scripts: &BTreeSet<&ProjectPath>,
    references: &References,
    cx: &mut Context,
) -> Result<usize> {
    let mut swaps = Vec::new();
    for &path in libraries {
        let Some(library) = cx.file(path).filter(|file| cx.selects(file) && !path.stem().ends_with(".min")).cloned()
        else {
            continue;
        };
        let twin_path = path.sibling(&format!("{}.min.js", path.stem()))?;
        let in_chain = cx.file(&twin_path).cloned();
        let twin = match &in_chain {
            Some(twin) => Some(twin.contents().clone()),
            None => cx.outside_file(twin_path.as_str())?,
        };
        let Some(twin) = twin.filter(|_| !scripts.contains(&twin_path)) else { continue };
        let is_twin_changed = in_chain.as_ref().map(|twin| is_changed(twin, cx)).transpose()? == Some(true);
        let reason = match references.why_script_stays(path) {
            None if twin.size()? == 0 => Some("that file is empty".to_owned()),
            None if !is_twin_changed && is_changed(&library, cx)? => {
                Some("an earlier command has changed only this file".to_owned())
            }
            reason => reason,
        };
        match reason {
            Some(reason) => cx.report(Diagnostic::note(format!("is not replaced by {twin_path}: {reason}")).file(path)),
            None => swaps.push((library, twin_path, twin)),
        }
    }

    let mut needs_flags = false;
    for file in scripts
        .iter()
        .filter(|path| swaps.iter().all(|(library, ..)| library.path() != **path))
        .filter_map(|path| cx.file(path))
    {
        needs_flags = needs_flags || !swaps.is_empty() && top_level(file, cx)?.reads_debug_flag;
    }
    for (library, twin_path, twin) in &swaps {
        let (path, mut twin) = (library.path(), twin.clone());
        if needs_flags && defines_flags(library.contents())? {
            twin = [&*twin.bytes()?, RELEASE_FLAGS.as_bytes()].concat().into();
        }
        // The library's own map does not fit the new bytes. The twin's takes its place, unless the twin names that.
        let (old_map, new_map) = (path.sibling(&format!("{}.map", path.name()))?, format!("{twin_path}.map"));
        if cx.file(&old_map).is_some() {
            cx.remove(&old_map)?;
        }
        if let Some(map) = cx.file(&new_map).filter(|map| references.to(map.path()).next().is_none()).cloned() {
            cx.remove(map.path())?;
            cx.create_file(old_map, map.contents().clone())?;
        }
        cx.replace(path, twin)?;
        if cx.file(twin_path).is_some() && references.to(twin_path).next().is_none() {
            cx.remove(twin_path)?;
        }
    }
    Ok(swaps.len())
}

/// Whether the file's bytes are no longer those on disk.
fn is_changed(file: &File, cx: &Context) -> Result<bool> {
    let saved = cx.outside_file(file.origin().as_str())?;
    Ok(saved.map(|saved| saved.digest()).transpose()?.is_some_and(|saved| file.contents().digest().ok() != Some(saved)))
}

fn defines_flags(library: &Contents) -> Result<bool> {
    let bytes = library.bytes()?;
    let text = String::from_utf8_lossy(&bytes);
    Ok([".RELEASE = false", "[\"RELEASE\"] = false"].iter().any(|line| text.contains(line)))
}

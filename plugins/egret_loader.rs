//! Has an Egret game load a script of ours right after the engine's resource loader.

use std::collections::BTreeMap;

use aigrette::{Context, File, ProjectPath, Result};

/// The scripts that the game loads and that define Egret's resource loader.
pub fn loaders(cx: &Context) -> Result<Vec<ProjectPath>> {
    let (references, mut found) = (cx.references()?, Vec::new());
    let is_loaded = |file: &&File| file.path().has_extension(&["js"]) && references.to(file.path()).next().is_some();
    for script in cx.files().filter(is_loaded) {
        found.extend(is_loader(script, cx)?.then(|| script.path().clone()));
    }
    Ok(found)
}

fn is_loader(script: &File, cx: &Context) -> Result<bool> {
    cx.cached_by_key(&("loader", script.contents()), |work| {
        work.describe(format_args!("the search for Egret's loader in {}", script.path()), [script]);
        let bytes = script.contents().bytes()?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.split(".registerVersionController").skip(1).any(|rest| rest.trim_start().starts_with('=')))
    })
}

/// Lists `script` after each loader. It gives false if no page or script manifest has one.
pub fn load_after_it(script: &ProjectPath, cx: &mut Context) -> Result<bool> {
    let (references, mut changed) = (cx.references()?, BTreeMap::new());
    for loader in loaders(cx)? {
        changed.extend(references.load_after(&loader, script)?);
    }
    changed.iter().try_for_each(|(path, contents)| cx.replace(path, contents.clone()))?;
    Ok(!changed.is_empty())
}

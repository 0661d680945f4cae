//! The script that gives unhashed files a `?v=` in Egret's loader. It holds their hashes, so it is written when those
//! files are final, and before the files that load it get their own names.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::{Context, Diagnostic, ProjectPath, Result};

use super::super::egret_loader;

const CODE: &str = include_str!("controller.js");

/// Adds the script, as yet empty, and has the game load it right after Egret's loader.
pub fn add(path: &ProjectPath, cx: &mut Context) -> Result<()> {
    cx.create_file(path, "")?;
    let references = cx.references()?;
    if references.to(path).next().is_some() {
        return Ok(());
    }
    if !egret_loader::load_after_it(path, cx)? {
        let warning =
            Diagnostic::warning("no page or script manifest has an Egret loader that takes a version controller");
        cx.report(warning.file(path).help("load this script yourself after the loader, or remove `controller`"));
    }
    Ok(())
}

/// The script, and the files whose bytes depend on its name.
pub fn dependents(path: &ProjectPath, cx: &Context) -> Result<BTreeSet<ProjectPath>> {
    let (references, mut found, mut next) = (cx.references()?, BTreeSet::new(), vec![path.clone()]);
    while let Some(path) = next.pop() {
        if found.insert(path.clone()) {
            next.extend(references.to(&path).filter(|to| to.follows()).map(|to| to.from().clone()));
        }
    }
    Ok(found)
}

pub fn write(versions: &BTreeMap<String, String>) -> String {
    super::super::generated_script::call_with_data(CODE, "window.RES", &serde_json::json!(versions))
}

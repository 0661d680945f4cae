//! `groups`: a key that names a frame comes to name the resource that holds it, once, in the same position.
//! Egret frees a sheet only through a group that names the sheet itself.

use aigrette::formats::res::{Group, Names};
use aigrette::{Command, Context, Result};
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;

/// Has each group key that names a frame name its atlas instead.
#[derive(Deserialize, JsonSchema)]
pub struct Groups {}

impl Command for Groups {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let names = references.names();
        for (path, manifest) in references.manifests() {
            if cx.file(path).is_some_and(|file| cx.selects(file)) {
                let mut manifest = manifest.clone();
                for group in manifest.groups_mut() {
                    group.set_keys(&keys_of(group, &names));
                }
                cx.replace(path, manifest.write())?;
            }
        }
        Ok(())
    }
}

fn keys_of(group: &Group, names: &Names) -> Vec<String> {
    let mut holders = HashSet::default();
    let keys = group.keys().filter_map(|key| match names.lookup(key).filter(|_| !names.is_ambiguous(key)) {
        Some(holder) if holder.subkeys().next().is_some() => holders.insert(holder.name()).then(|| holder.name()),
        _ => Some(key),
    });
    keys.map(str::to_owned).collect()
}

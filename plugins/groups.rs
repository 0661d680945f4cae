//! `groups`: a key that names a frame comes to name the resource that holds it, once, in the same position.
//! Egret frees a sheet only through a group that names the sheet itself.

use aigrette::formats::res::{Group, Names};
use aigrette::{Command, Context, Diagnostic, Result};
use foldhash::HashSet;

pub struct Groups;

impl Command for Groups {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let names = references.names();
        for (path, manifest) in references.manifests() {
            if cx.file(path).is_some_and(|file| cx.selects(file)) {
                let mut manifest = manifest.clone();
                for group in manifest.groups_mut() {
                    let keys = keys_of(group, &names, &mut |warning| cx.report(warning.file(path)));
                    group.set_keys(&keys);
                }
                cx.replace(path, manifest.write())?;
            }
        }
        Ok(())
    }
}

fn keys_of(group: &Group, names: &Names, warn: &mut dyn FnMut(Diagnostic)) -> Vec<String> {
    let (mut keys, mut holders) = (Vec::new(), HashSet::default());
    for written in group.keys() {
        let key = if names.lookup(written).is_some() { written } else { written.trim() };
        match names.lookup(key) {
            Some(holder) if holder.subkeys().next().is_some() => {
                keys.extend(holders.insert(holder.name()).then(|| holder.name().to_owned()));
            }
            Some(_) => keys.push(key.to_owned()),
            None => {
                warn(
                    group.locate(
                        Diagnostic::warning(format!(
                            "the group `{}` has the key `{key}`, which names no resource",
                            group.name()
                        ))
                        .help("correct the key, or remove it"),
                    ),
                );
                keys.push(written.to_owned());
            }
        }
    }
    keys
}

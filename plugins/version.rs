//! `version`: names each file `name.<hash>.ext` by its final bytes. Leaves go first, so a change to any file
//! renames everything between it and the page.

use std::collections::BTreeMap;

use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result};
use md5::{Digest as _, Md5};
use rayon::prelude::*;
use serde::Deserialize;

use super::count;

#[derive(Deserialize)]
#[serde(default)]
pub struct Version {
    /// What to hash with.
    algorithm: Algorithm,
    /// How many hex digits of the hash go into a name.
    length: usize,
    /// Where to write a JSON object from old paths to new ones.
    map: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Algorithm {
    Md5,
    Sha256,
}

impl Default for Version {
    fn default() -> Self {
        Self { algorithm: Algorithm::Md5, length: 8, map: None }
    }
}

impl Version {
    pub fn new(options: Self) -> Result<Self> {
        let most = match options.algorithm {
            Algorithm::Md5 => 32,
            Algorithm::Sha256 => 64,
        };
        if !(4..=most).contains(&options.length) {
            let error = Diagnostic::error(format!("`length` is {}", options.length));
            return Err(error.help(format!("choose from 4 to {most} digits")));
        }
        Ok(options)
    }

    fn hashed_path(&self, file: &File, cx: &Context) -> Result<ProjectPath> {
        let hash = match self.algorithm {
            Algorithm::Sha256 => file.contents().digest()?.to_string(),
            Algorithm::Md5 => cx.cached(file.contents(), |work| {
                work.describe(format_args!("the hash of {}", file.path()), [file]);
                let mut hasher = Md5::new();
                file.contents().stream(|bytes| {
                    hasher.update(bytes);
                    Ok(())
                })?;
                Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>())
            })?,
        };
        let (path, hash) = (file.path(), &hash[..self.length]);
        let extension = path.extension().map_or_else(String::new, |extension| format!(".{extension}"));
        path.sibling(&format!("{}.{hash}{extension}", path.stem()))
    }
}

impl Command for Version {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let (mut free, mut kept) = (Vec::new(), Vec::new());
        for path in cx.files().filter(|file| cx.selects(file)).map(File::path).cloned() {
            match references.pin(&path) {
                Some(reason) => kept.push((path, reason.to_string())),
                None => free.push(path),
            }
        }
        let order = references.leaves_first(free);
        kept.extend(order.cyclic.into_iter().map(|path| (path, "it is in a cycle of references".to_owned())));

        let mut renamed = BTreeMap::new();
        for wave in order.waves {
            let files: Vec<&File> = wave.iter().filter_map(|path| cx.file(path)).collect();
            let moves: Vec<_> =
                files.par_iter().map(|file| Ok((file.path().clone(), self.hashed_path(file, cx)?))).collect();
            let moves = moves.into_iter().collect::<Result<Vec<_>>>()?;
            cx.rename(moves.iter().cloned())?;
            moves.iter().for_each(|(_, hashed)| cx.seal(hashed));
            renamed.extend(moves);
        }

        cx.report(Diagnostic::info(format!("{} hashed, {} unhashed", count(renamed.len(), "file"), kept.len())));
        for (path, reason) in kept {
            cx.report(Diagnostic::note(format!("keeps its name: {reason}")).file(path));
        }
        match &self.map {
            Some(map) => cx.create_file(map, serde_json::to_string_pretty(&renamed)? + "\n"),
            None => Ok(()),
        }
    }
}

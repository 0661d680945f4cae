//! A host serves `index.html.gz` in the place of `index.html`. So such a sibling follows its original: it is compressed
//! anew, moved or removed with it. One that the game asks for by name is a file of its own.

use super::origins::by_origin;
use crate::formats::compressed::Compression;
use crate::texture::Effort;
use crate::{Contents, Context, File, ProjectPath, Result, Seal};

/// Each with its original, as they were after the last command.
pub struct Siblings(Vec<(File, File, Compression)>);

impl Siblings {
    pub fn find(cx: &Context) -> Self {
        let pairs = cx.files().filter_map(|sibling| {
            let (original, format) = Compression::of(sibling.path().as_str())?;
            let original = cx.file(original).filter(|_| cx.graph().to(sibling.path()).all(|to| to.is_computed()))?;
            Some((sibling.clone(), original.clone(), format))
        });
        Self(pairs.collect())
    }

    pub fn update(&mut self, cx: &mut Context) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let files = by_origin(cx);
        for (sibling, before, format) in std::mem::take(&mut self.0) {
            let Some(mut sibling) = files.get(sibling.origin()).cloned() else { continue };
            let Some(original) = files.get(before.origin()) else {
                cx.remove(sibling.path())?;
                continue;
            };
            let (path, is_changed) = (
                ProjectPath::new(&format!("{}{}", original.path(), format.ending()))?,
                original.contents().differs(before.contents()),
            );
            if is_changed || original.path() != before.path() {
                cx.remove(sibling.path())?;
                let contents = if is_changed { compressed(original, format, cx)? } else { sibling.contents().clone() };
                sibling = sibling.with_path(path.clone()).with_contents(contents.clone());
                cx.files_mut()?.insert(sibling.clone())?;
                cx.refresh(&path, contents)?;
                (cx.sealed(original.path()) == Some(Seal::Name)).then(|| cx.seal(&path, Seal::Name));
            }
            self.0.push((sibling, original.clone(), format));
        }
        Ok(())
    }
}

fn compressed(original: &File, format: Compression, cx: &Context) -> Result<Contents> {
    cx.cached_by_key(&("sibling", format, original.contents()), |work| {
        work.describe(format_args!("{}{}", original.path(), format.ending()), [original]);
        let bytes = format.compress(original.contents(), Effort::Balanced);
        Ok(bytes
            .map_err(|error| {
                error.file(original.path()).help("list its compressed copy under the top-level `exclude`")
            })?
            .into())
    })
}

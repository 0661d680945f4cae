//! `aigrette init --plugin`: a crate that is named after its folder, and depends on Aigrette where this program came from.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::engines::starters::{self, StarterFiles};
use crate::formats::url;
use crate::store::real_path;
use crate::{Diagnostic, Result};

/// What the starter's files have for the crate's name, and for the source of its dependency.
const NAME: &str = "my-plugin";
const SOURCE: &str = r#"path = "../aigrette""#;

enum CrateSource {
    /// A URL, and a commit.
    Git(String, Option<String>),
    Folder(PathBuf),
}

pub fn files(dir: &Path, source: Option<&str>) -> Result<StarterFiles> {
    let source = match source {
        Some(url) if url.contains("://") => CrateSource::Git(url.to_owned(), None),
        Some(folder) => CrateSource::Folder(folder.into()),
        None => installed_from().unwrap_or_else(|| CrateSource::Folder(env!("CARGO_MANIFEST_DIR").into())),
    };
    let (name, source) = (crate_name(&real_path(dir)), source.keys(dir)?);
    let fill =
        |text: &str| text.replace(NAME, &name).replace(&identifier(NAME), &identifier(&name)).replace(SOURCE, &source);
    Ok(starters::plugin()
        .into_iter()
        .map(|(path, bytes)| (path, fill(&String::from_utf8_lossy(&bytes)).into()))
        .collect())
}

/// What `cargo install` has noted beside this program.
fn installed_from() -> Option<CrateSource> {
    let list = std::fs::read_to_string(std::env::current_exe().ok()?.parent()?.with_file_name(".crates.toml")).ok()?;
    let list: toml::Table = list.parse().ok()?;
    let entry = list.get("v1")?.as_table()?.keys().find(|package| package.starts_with("aigrette "))?;
    let (url, commit) = entry.split_once("(git+")?.1.strip_suffix(')')?.rsplit_once('#')?;
    Some(CrateSource::Git(url::split(url).0.to_owned(), Some(commit.to_owned())))
}

impl CrateSource {
    /// Those of a dependency, in the manifest in `dir`.
    fn keys(&self, dir: &Path) -> Result<String> {
        let key = |key: &str, value: &str| format!("{key} = {}", toml::Value::from(value));
        match self {
            Self::Git(url, None) => Ok(key("git", url)),
            Self::Git(url, Some(commit)) => Ok([key("git", url), key("rev", commit)].join(", ")),
            Self::Folder(folder) if folder.join("Cargo.toml").is_file() => {
                Ok(key("path", &dependency_path(&real_path(dir), &real_path(folder))))
            }
            Self::Folder(folder) => Err(Diagnostic::error("Aigrette's source is not here")
                .file(folder.display())
                .help("give `--source` the folder of a checkout, or a git URL such as `ssh://git@host/aigrette.git`")),
        }
    }
}

/// A relative path, which holds in other checkouts too, unless the two have only the root in common.
fn dependency_path(from: &Path, to: &Path) -> String {
    let is_shared = |above: &Path| above.parent().is_some() && to.starts_with(above);
    let relative = pathdiff::diff_paths(to, from).filter(|_| from.ancestors().any(is_shared));
    relative.as_deref().unwrap_or(dunce::simplified(to)).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A name with a `-` is no keyword, and none of the crate's dependencies.
fn crate_name(dir: &Path) -> String {
    let folder = dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [] => NAME.to_owned(),
        [first, _, ..] if !first.starts_with(|c: char| c.is_ascii_digit()) => words.join("-"),
        _ => format!("aigrette-{}", words.join("-")),
    }
}

fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

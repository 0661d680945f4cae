//! Names the file that broke a release, and the line of the config that would fix it.

use std::fs;
use std::path::Path;

use super::pictures::tile_differences;
use super::visit::Visit;
use crate::engines::init_text::quote;
use crate::files::path::join;
use crate::globs::escape;
use crate::pipeline::config::Config;
use crate::texture::Image;
use crate::{Diagnostic, ProjectPath};

pub struct Remedies<'a> {
    pub config: &'a Config,
    /// The folders that were served, and the config's `root`.
    pub source: &'a Path,
    pub release: &'a Path,
    pub root: &'a str,
}

/// Whether `other` may be this file after `version` or `optimize`.
fn is_made_of(other: &str, file: &ProjectPath) -> bool {
    other.strip_prefix(file.stem()).is_some_and(|rest| rest.starts_with('.'))
}

impl Remedies<'_> {
    fn glob(&self, file: &ProjectPath) -> String {
        quote(&escape(join(self.root, file.as_str()).trim_start_matches('/')))
    }

    fn is_input(&self, file: &ProjectPath) -> bool {
        let chain = self.config.chain();
        ProjectPath::new(&format!("./{}/{file}", self.root)).is_ok_and(|path| {
            chain.input.as_ref().is_none_or(|input| input.matches(&path)) && !chain.exclude.matches(&path)
        })
    }

    /// Points at the first of these commands that the chain has, and tells it to leave the file alone.
    fn exclude(&self, fault: Diagnostic, file: &ProjectPath, commands: &[&str]) -> Result<Diagnostic, Diagnostic> {
        let found = commands.iter().find_map(|name| Some((name, self.config.offset_of(name)?)));
        let Some((name, offset)) = found else { return Err(fault) };
        let remedy = format!("add `exclude = [{}]` to the command `{name}`", self.glob(file));
        Ok(self.config.blame(fault.help(remedy), Some(offset)))
    }

    pub fn missing(&self, file: &ProjectPath) -> Diagnostic {
        let fault = Diagnostic::error(format!("the release asks for {file}, and does not have it"));
        if !file.under(self.source).is_file() {
            return fault.help("run `aigrette publish` again, which restores the files of the output");
        }
        let beside = fs::read_dir(self.release.join(file.folder())).into_iter().flatten().flatten();
        let names = beside.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let commands: &[&str] = match { names }.find(|name| is_made_of(name, file)) {
            Some(name) if name.rsplit('.').next() == file.extension() => &["version"],
            Some(_) => &["optimize", "font", "version"],
            None if file.has_extension(Image::EXTENSIONS) && self.is_input(file) => &["atlas", "remove"],
            None => &[],
        };
        self.exclude(fault, file, commands).unwrap_or_else(|fault| {
            let remedy = format!("add {} to `input`, or take it out of `exclude`; then publish again", self.glob(file));
            self.config.blame(fault.help(remedy), None)
        })
    }

    /// Adds the image that changed most, if one did.
    pub fn different(&self, cause: String, source: &Visit, release: &Visit) -> Diagnostic {
        let read = |file: &ProjectPath, folder: &Path| Image::decode(&fs::read(file.under(folder)).ok()?).ok();
        let change = |file: &ProjectPath| {
            let is_own = |other: &&ProjectPath| {
                other.folder() == file.folder() && other.is_media() && is_made_of(other.name(), file)
            };
            let (old, new) = (read(file, self.source)?, release.traffic.files.keys().find(is_own)?);
            // We cannot read AVIF. It is lossy, so it is a suspect when no other file is.
            Some(
                read(new, self.release).map_or(1.0, |new| tile_differences(&old, &new).into_iter().fold(0.0, f64::max)),
            )
        };
        let images = source.traffic.files.keys().filter(|file| file.has_extension(Image::EXTENSIONS));
        let changed = images.filter_map(|file| Some((file, change(file).filter(|&change| change > 0.0)?)));
        match changed.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((file, _)) => {
                let fault = Diagnostic::error(format!("{cause}; the likeliest cause is {file}"));
                let stale = |fault: Diagnostic| fault.help("run `aigrette publish` again");
                self.exclude(fault, file, &["optimize", "variants", "exec"]).unwrap_or_else(stale)
            }
            None => Diagnostic::error(cause).help("publish again; if it still differs, take out one command at a time"),
        }
    }
}

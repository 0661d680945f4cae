//! Every chain that a config describes: `build`, `publish`, and each of them with the changes of each target. No output of a
//! target overlaps another output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml::Spanned;

use super::placeholders;
use super::section::{ChainSection, CommandTable, PlacedError, TargetSection, check_base_url};
use crate::files::path::fold;
use crate::pipeline::Profile;
use crate::pipeline::values::Values;
use crate::store::real_path;
use crate::{Diagnostic, Globs, Result};

/// The key that limits a command to some targets.
const TARGETS: &str = "targets";

/// Which chain to run, and the values of `--set`.
#[derive(Clone, Copy)]
pub struct ChainChoice<'a> {
    pub profile: Profile,
    pub target: Option<&'a str>,
    pub values: &'a BTreeMap<String, String>,
}

pub struct ChainPlan {
    pub profile: Profile,
    pub target: Option<String>,
    /// Those of `--set`, over those of the target.
    pub values: BTreeMap<String, String>,
    /// The names under the target's `set`.
    pub set_names: Vec<String>,
    /// As it is written, with any placeholder.
    out: Spanned<String>,
    base_url: Option<Spanned<String>>,
    pub keep: usize,
    pub input: Option<Globs>,
    pub exclude: Globs,
    pub commands: Vec<CommandTable>,
}

impl ChainPlan {
    /// The output folder, from the project's.
    pub fn out(&self, values: &Values) -> Result<PathBuf, PlacedError> {
        placeholders::fill(self.out.get_ref(), values).map(Into::into).map_err(|error| (error, self.out.span().start))
    }

    /// `None` if it needs a value that this run lacks.
    pub fn known_out(&self) -> Option<PathBuf> {
        self.out(&self.values.clone().into()).ok()
    }

    pub fn base_url(&self, values: &Values) -> Result<Option<String>, PlacedError> {
        let fill = |url: &Spanned<String>| {
            let filled = placeholders::fill(url.get_ref(), values);
            filled
                .and_then(|filled| check_base_url(&filled).map(|()| filled))
                .map_err(|error| (error, url.span().start))
        };
        self.base_url.as_ref().map(fill).transpose()
    }

    fn describe(&self) -> String {
        match (&self.target, self.profile) {
            (Some(name), Profile::Publish) => format!("the target `{name}`"),
            (Some(name), Profile::Build) => format!("`build --target {name}`"),
            (None, profile) => format!("`{}`", profile.name()),
        }
    }
}

/// The sections and the top-level keys from which the chains follow.
pub struct Sections {
    pub build: ChainSection,
    pub publish: ChainSection,
    pub targets: BTreeMap<Spanned<String>, TargetSection>,
    pub input: Option<Globs>,
    pub exclude: Globs,
}

impl Sections {
    /// The plain chains come first, and then those of the targets in the order in which they are written.
    pub fn chains(mut self, given: &BTreeMap<String, String>) -> Result<Vec<ChainPlan>, PlacedError> {
        self.publish.inherit(&[])?;
        self.build.inherit(&self.publish.commands)?;
        let plain = |profile: Profile, section: &ChainSection| {
            Ok(ChainPlan {
                profile,
                target: None,
                values: given.clone(),
                set_names: Vec::new(),
                out: section.out.clone().unwrap_or_else(|| Spanned::new(0..0, format!("dist/{}", profile.name()))),
                base_url: section.base_url.clone(),
                keep: section.keep,
                input: self.input.clone(),
                exclude: self.exclude.clone(),
                commands: self.meant_for(Profile::Publish.name(), section.commands.clone())?,
            })
        };
        let sections = [(Profile::Build, &self.build), (Profile::Publish, &self.publish)];
        let mut chains =
            sections.iter().map(|&(profile, section)| plain(profile, section)).collect::<Result<Vec<_>, _>>()?;

        let mut targets = Vec::from_iter(&self.targets);
        targets.sort_by_key(|(name, _)| name.span().start);
        for (written, target) in targets {
            let (name, at) = (written.get_ref(), written.span());
            check_name(name).map_err(|error| (error, at.start))?;
            target.check(&self.publish.commands)?;
            for (profile, section) in sections {
                let base = plain(profile, section)?;
                let (out, base_url) = match profile {
                    Profile::Build => {
                        let beside = format!("{}-{name}", base.out.get_ref().trim_end_matches(['/', '\\']));
                        (Spanned::new(at.clone(), beside), base.base_url)
                    }
                    Profile::Publish => (
                        target.out.clone().unwrap_or_else(|| Spanned::new(at.clone(), format!("dist/{name}"))),
                        target.base_url.clone().or(base.base_url),
                    ),
                };
                let excluded = self.exclude.patterns().iter().chain(target.exclude.patterns());
                chains.push(ChainPlan {
                    target: Some(name.clone()),
                    values: target.set.clone().into_iter().chain(base.values).collect(),
                    set_names: target.set.keys().cloned().collect(),
                    out,
                    base_url,
                    input: target.input.clone().or(base.input),
                    exclude: Globs::new(excluded).map_err(|error| (error, at.start))?,
                    commands: self.meant_for(name, target.commands_after(&section.commands))?,
                    ..base
                });
            }
        }
        Ok(chains)
    }

    /// The commands that run for this target. In a config with no targets, `targets` may be an option of a plugin's command.
    fn meant_for(&self, target: &str, commands: Vec<CommandTable>) -> Result<Vec<CommandTable>, PlacedError> {
        let known = || self.targets.keys().map(|name| name.get_ref().as_str()).chain([Profile::Publish.name()]);
        let mut kept = Vec::new();
        for mut table in commands {
            let limit = (!self.targets.is_empty()).then(|| table.get_mut().remove_entry(TARGETS)).flatten();
            if let Some((key, names)) = limit {
                let not_a_list = Diagnostic::error("`targets` is not a list of names").help("write such as [\"fr\"]");
                let names: Vec<String> = names.try_into().map_err(|_| (not_a_list, key.span().start))?;
                if let Some(name) = names.iter().find(|name| known().all(|known| known != *name)) {
                    return Err((Diagnostic::unknown("target", name, known()), key.span().start));
                }
                if !names.iter().any(|name| name == target) {
                    continue;
                }
            }
            kept.push(table);
        }
        Ok(kept)
    }
}

/// A target's name becomes part of the names of folders and files.
fn check_name(name: &str) -> Result<()> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    if name.is_empty() || name.starts_with('-') || ["build", "publish"].contains(&name) || !name.chars().all(is_plain) {
        let error = Diagnostic::error(format!("`{name}` cannot be the name of a target"));
        return Err(error.help("use letters, digits, `-` and `_`, and not `build` or `publish`"));
    }
    Ok(())
}

/// An error if a target's output is, holds or lies in another output. `build` and `publish` may share one, as under a bundler.
pub fn check_overlap(chains: &[ChainPlan], project: &Path) -> Result<(), PlacedError> {
    if chains.iter().all(|chain| chain.target.is_none()) {
        return Ok(());
    }
    // Some file systems ignore letter case.
    let place =
        |out: PathBuf| PathBuf::from(fold(&real_path(&Path::new(".").join(project).join(out)).to_string_lossy()));
    let outputs: Vec<_> = chains.iter().filter_map(|chain| Some((chain, place(chain.known_out()?)))).collect();
    for (index, (chain, out)) in outputs.iter().enumerate().filter(|(_, (chain, _))| chain.target.is_some()) {
        if let Some((other, _)) = outputs[..index].iter().find(|(_, own)| own.starts_with(out) || out.starts_with(own))
        {
            let error =
                Diagnostic::error(format!("the output of {} overlaps that of {}", chain.describe(), other.describe()));
            return Err((error.help("give each an `out` that lies outside the other"), chain.out.span().start));
        }
    }
    Ok(())
}

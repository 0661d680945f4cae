//! What the program says of itself, for editors and shells.

use std::path::PathBuf;

use clap_complete::Shell;

use super::args::Arguments;
use super::print;
use crate::pipeline::config::{reference, schema};
use crate::{Registry, Result};

pub fn schema(registry: &Registry, markdown: bool) -> Result<()> {
    print::to_stdout(if markdown { reference::write(registry) } else { format!("{:#}\n", schema::whole(registry)) })
}

pub fn completions(shell: Shell, registry: &Registry) -> Result<()> {
    // A program with commands of its own has its own name, which goes into a script.
    let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let name = program.file_stem().and_then(|name| name.to_str()).filter(is_plain).unwrap_or("aigrette");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::of(registry), name, &mut script);
    print::to_stdout(script)
}

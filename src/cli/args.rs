//! What users type. Paths in flags are relative to the working directory.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::engines::Engine;
use crate::engines::preset::Preset;
use crate::pipeline::CACHE;
use crate::pipeline::config::check_base_url;
use crate::plugins::atlas::{AtlasOptions, named};
use crate::plugins::import::FileSettings;
use crate::texture::Effort;
use crate::verify::VerifyOptions;
use crate::{Profile, Registry};

/// An asset pipeline for 2D games: atlases, content-hashed names, and manifests that point at them.
#[derive(Parser)]
#[command(name = "aigrette", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub action: Action,
    #[command(flatten)]
    pub common: CommonFlags,
}

impl Arguments {
    /// The command line of a program with this registry, which may have atlas formats and a version of its own.
    pub fn of(registry: &Registry) -> clap::Command {
        let formats = registry.atlas_formats().iter();
        let formats: Vec<_> = formats
            .map(|(name, format)| PossibleValue::new(name.to_owned()).help(format.loader().description))
            .collect();
        let command = Self::command()
            .mut_subcommand("pack", |pack| pack.mut_arg("format", |format| format.value_parser(formats)));
        match registry.program {
            Some((name, version)) => {
                command.name(name).version(format!("{version} (aigrette {})", env!("CARGO_PKG_VERSION")))
            }
            None => command,
        }
    }
}

#[derive(Subcommand)]
pub enum Action {
    /// Run the development chain
    Build(RunArguments),
    /// Run the release chain
    Publish(PublishArguments),
    /// Run a chain again whenever a file changes
    Watch(WatchArguments),
    /// Run the release chain, write no output, and list every problem
    Check(RunArguments),
    /// Play the source and the release in Chrome, and compare their requests, errors and pictures
    Verify(VerifyArguments),
    /// Remove every output, and the cache
    Clean(RunArguments),
    /// Pack one folder of images into one atlas, with no project
    Pack(PackArguments),
    /// Restore the loose images of atlases, ours or another packer's
    Unpack(UnpackArguments),
    /// Write the config for a game that is there, or else a small playable game to start from; never overwrite a file
    Init(InitArguments),
    /// Print the JSON Schema of aigrette.toml, for editors
    Schema {
        /// Print it as a reference for people
        #[arg(long)]
        markdown: bool,
    },
    /// Print the script that completes these commands and flags in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Action {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Build(_) => "build",
            Self::Publish(_) => "publish",
            Self::Watch(_) => "watch",
            Self::Check(_) => "check",
            Self::Verify(_) => "verify",
            Self::Clean(_) => "clean",
            Self::Pack(_) => "pack",
            Self::Unpack(_) => "unpack",
            Self::Init(_) => "init",
            Self::Schema { .. } => "schema",
            Self::Completions { .. } => "completions",
        }
    }

    /// The folder from which its messages name files.
    pub fn folder(&self) -> &Path {
        match self {
            Self::Build(run) | Self::Check(run) | Self::Publish(PublishArguments { run, .. }) => {
                &run.project.places.project
            }
            Self::Watch(WatchArguments { run, .. }) | Self::Verify(VerifyArguments { run, .. }) => &run.places.project,
            Self::Pack(PackArguments { dir, .. }) | Self::Init(InitArguments { dir, .. }) => dir,
            Self::Clean(_) | Self::Unpack(_) | Self::Schema { .. } | Self::Completions { .. } => Path::new(""),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct CommonFlags {
    /// The number of threads; the output is the same for any [default: one for each core]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Fail on a warning, and write nothing
    #[arg(long, global = true)]
    pub strict: bool,
    /// Put one line of JSON about the run on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Say why each file stayed loose or kept its name, and why each piece of work was redone
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

#[derive(Args)]
pub struct PathFlags {
    /// The folder that holds aigrette.toml
    #[arg(default_value = ".")]
    pub project: PathBuf,
    /// The output folder, instead of the config's `out`
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Where the cache is; several projects may share one [default: PROJECT/.aigrette]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither read nor change the cache
    #[arg(long)]
    no_cache: bool,
}

impl PathFlags {
    pub fn cache(&self) -> Option<PathBuf> {
        let default = || self.project.strip_prefix(".").unwrap_or(&self.project).join(CACHE);
        (!self.no_cache).then(|| self.cache.clone().unwrap_or_else(default))
    }
}

#[derive(Args)]
pub struct ProjectArguments {
    #[command(flatten)]
    pub places: PathFlags,
    /// A value for commands to read; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub values: Vec<(String, String)>,
    /// Where a bundler serves the config's `root`, such as /game/; it goes before a relative `base-url`
    #[arg(long, value_name = "URL", value_parser = folder_url)]
    pub root_url: Option<String>,
}

#[derive(Args)]
pub struct RunArguments {
    #[command(flatten)]
    pub project: ProjectArguments,
    /// A target of the config; may be repeated
    #[arg(long = "target", short, value_name = "NAME")]
    pub targets: Vec<String>,
    /// Every target of the config, one after the other
    #[arg(long, conflicts_with_all = ["targets", "out"])]
    pub all_targets: bool,
}

#[derive(Args)]
pub struct PublishArguments {
    #[command(flatten)]
    pub run: RunArguments,
    /// Write an HTML page about the release: its atlases, what each group costs, and what each command did. With several
    /// targets, each gets a file such as report.fr.html
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct WatchArguments {
    #[command(flatten)]
    pub run: ProjectArguments,
    /// A target of the config
    #[arg(long, short, value_name = "NAME")]
    pub target: Option<String>,
    /// The chain to run [default: build, or publish with a target]
    #[arg(long, value_parser = PossibleValuesParser::new(["build", "publish"]).map(profile))]
    pub profile: Option<Profile>,
    /// Serve the output on this machine, and update open pages [default port: the first free one from 8000]
    #[arg(long, value_name = "PORT", value_parser = port)]
    pub serve: Option<Option<u16>>,
    /// Look for changes several times a second, where the system reports none: network drives and containers
    #[arg(long)]
    pub poll: bool,
    /// Stop when standard input closes, so as not to outlive the program that started this one
    #[arg(long)]
    pub end_with_stdin: bool,
}

#[derive(Args)]
pub struct VerifyArguments {
    #[command(flatten)]
    pub run: ProjectArguments,
    /// A target of the config
    #[arg(long, short, value_name = "NAME")]
    pub target: Option<String>,
    #[command(flatten)]
    pub options: VerifyOptions,
}

#[derive(Args)]
pub struct InitArguments {
    /// The folder to write into
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// The engine of the game in that folder, or of the Vite starter to write into an empty one
    /// [default: what its files say, or else no engine]
    #[arg(long)]
    pub engine: Option<Engine>,
    /// How much the release may differ from the source [default: exact, or small for a project that used AssetPack]
    #[arg(long, conflicts_with = "plugin")]
    pub preset: Option<Preset>,
    /// Write a Rust crate with a command of its own and a test
    #[arg(long, conflicts_with = "engine")]
    pub plugin: bool,
    /// Where that crate gets Aigrette: a git URL or a folder [default: where this program came from]
    #[arg(long, value_name = "URL|DIR", requires = "plugin")]
    pub source: Option<String>,
}

#[derive(Args)]
pub struct PackArguments {
    /// The images; each becomes a frame named by its path in this folder
    pub dir: PathBuf,
    /// The descriptor to write; pages go beside it
    #[arg(long, short, value_name = "FILE", required_unless_present = "sweep")]
    pub out: Option<PathBuf>,
    /// Replace files that `pack` did not write, such as another packer's atlas; never a source image
    #[arg(long)]
    pub overwrite: bool,
    /// Print what square pages of several sizes would hold; without `--out`, write nothing
    #[arg(long)]
    pub sweep: bool,
    /// The descriptor's format [default: by the extension: .pct, .json, .atlas, .xml, .plist, .css, .tres or .tpsheet]
    #[arg(long)]
    pub format: Option<String>,
    #[command(flatten)]
    pub options: AtlasOptions,
    #[command(flatten)]
    pub import: FileSettings,
    /// Leave out Aseprite, Photoshop and SVG files, as when the folder has their exported images too
    #[arg(long, help_heading = "Aseprite, Photoshop and SVG")]
    pub no_import: bool,
    /// Accepted for scripts that pass it to every command: `pack` keeps no cache
    #[arg(long, hide = true)]
    pub no_cache: bool,
}

#[derive(Args)]
pub struct UnpackArguments {
    /// Descriptors, or folders to search for them; the format is told by the content
    #[arg(required = true, value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// The folder for the images, each named as its frame
    #[arg(long, short, value_name = "DIR")]
    pub out: PathBuf,
    /// Replace the files that are there already
    #[arg(long)]
    pub overwrite: bool,
    /// The time to spend on compression
    #[arg(long, default_value = "fast", value_parser = named::<Effort>())]
    pub effort: Effort,
}

fn profile(name: String) -> Profile {
    if name == "publish" { Profile::Publish } else { Profile::Build }
}

fn folder_url(text: &str) -> Result<String, String> {
    check_base_url(text).map(|()| text.to_owned()).map_err(|error| error.remedy().unwrap_or_default().to_owned())
}

fn port(text: &str) -> Result<u16, &'static str> {
    text.parse().map_err(|_| "a port is a number up to 65535; name the project before `--serve`")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

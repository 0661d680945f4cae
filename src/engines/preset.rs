//! How much `init` lets a release differ from its source, and the commands that follow from that.

use super::init_text::line;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Preset {
    /// Change no pixel and no sample
    Exact,
    /// Add lossy images and Opus, for a much smaller download
    Small,
}

pub const AUTO: &str = r#"
# Each image gets the smallest format at which it keeps 33 dB; `min-psnr` sets that. Pixel art stays lossless.
[[publish.commands]]
use = "optimize"
encoding = "auto"
"#;

pub const OPUS: &str = r#"
# Sounds become Opus. A browser that lacks it gets the source file.
[[publish.commands]]
use = "audio"
"#;

pub const FONT: &str = r#"
# Fonts become WOFF2, which draws the same.
[[publish.commands]]
use = "font"
"#;

pub const MINIFY: &str = r#"
# JSON loses its spaces.
[[publish.commands]]
use = "minify-json"
"#;

impl Preset {
    /// The line for the options of `atlas`.
    pub fn atlas_encoding(self) -> String {
        line(
            self == Self::Small,
            "encoding = \"auto\"  # the smallest format at which every sprite keeps its quality".to_owned(),
        )
    }

    /// The commands for the loose images and the sounds of a manifest.
    pub fn commands(self) -> String {
        if self == Self::Small { [AUTO, OPUS].concat() } else { String::new() }
    }
}

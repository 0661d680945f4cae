//! The flags of `verify`.

use std::path::PathBuf;

use super::steps::PlayerStep;

#[derive(clap::Args)]
pub struct VerifyOptions {
    /// What to do after the first screen: "click 400,300", "key Space" or "wait 60" (frames); may be repeated
    #[arg(long = "step", value_name = "STEP")]
    pub steps: Vec<PlayerStep>,
    /// The page to open, as a URL from the game's root [default: the index.html nearest to the root]
    #[arg(long, value_name = "URL")]
    pub page: Option<String>,
    /// The size of the window
    #[arg(long, value_name = "WxH", default_value = "1024x768", value_parser = size)]
    pub size: (u32, u32),
    /// By how much the colours of any 16 x 16 pixels may differ on average, of 255 [default: 2, or 16 with a lossy encoding]
    #[arg(long, value_name = "N")]
    pub tolerance: Option<u8>,
    /// Where to write the source, the release and their difference side by side [default: PROJECT/.aigrette/verify.png]
    #[arg(long, value_name = "FILE")]
    pub picture: Option<PathBuf>,
    /// A host that the game may reach, such as cdn.example.com; may be repeated
    #[arg(long = "allow-host", value_name = "HOST", value_parser = host)]
    pub allowed_hosts: Vec<String>,
    /// The folder to take for the source, such as a bundler's build from before Aigrette [default: the project, or the output of `build` if that chain has `import`, `scan` or `manifest`]
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
    /// The program of Chrome or Chromium [default: the environment variable CHROME, or else one that is installed]
    #[arg(long, value_name = "PATH")]
    pub browser: Option<PathBuf>,
    /// Start the browser without its sandbox, as some containers need
    #[arg(long)]
    pub no_sandbox: bool,
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |side: &str| side.parse().ok().filter(|side| (64..=4096).contains(side));
    let size = text.split_once('x').and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or("write it as 1024x768, with sides from 64 to 4096")
}

/// The browser reads a list of hosts as rules, in which other signs have a meaning.
fn host(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-.:".contains(c));
    is_plain.then(|| text.to_owned()).ok_or("write it as cdn.example.com or localhost:3000")
}

//! What a project's AssetPack config does, with the defaults of `pixiPipes`. It is a script, so it is searched and not run.

use std::collections::BTreeSet;
use std::path::Path;

use super::Package;
use crate::engines::init_text::{line, quote};
use crate::engines::preset::{FONT, MINIFY, Preset};
use crate::plugins::scales::RANGE;
use crate::store::source::Listing;
use crate::{Diagnostic, ProjectPath};

/// The words in a config that stand for something which Aigrette does not do, each with what to do about it.
const LOST: [(&str, &str); 8] = [
    ("dfFont(", "SDF and MSDF fonts; keep the generated fonts as sources"),
    ("astc:", "ASTC textures"),
    ("bc7:", "BC7 textures"),
    ("basis:", "Basis textures"),
    ("assetSettings:", "`assetSettings`; say the same with `rules`, `include` and `exclude`"),
    ("ignore:", "`ignore`; list those files under `exclude`"),
    ("includeFileSizes:", "`includeFileSizes`"),
    ("manifest:{nameStyle:", "the `nameStyle` of bundles; each has its folder's name"),
];

/// The text of the config, without its comment lines and its spaces.
pub struct AssetPack(String);

impl AssetPack {
    /// `None` if the project has no config of AssetPack's, and no folder `raw-assets`.
    pub fn read(folder: &Path) -> Option<Self> {
        let names =
            [".assetpack.js", ".assetpack.mjs", "scripts/assetpack-vite-plugin.ts", "vite.config.js", "vite.config.ts"];
        let texts = names.iter().filter_map(|name| Some((name, std::fs::read_to_string(folder.join(name)).ok()?)));
        let text =
            { texts }.find(|(name, text)| name.contains("assetpack") || text.contains("pipes")).map(|(_, text)| text);
        let text = text.or_else(|| folder.join("raw-assets").is_dir().then(|| "pixiPipes()".to_owned()))?;
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        Some(Self(code.flat_map(str::split_whitespace).collect::<String>().replace('"', "'")))
    }

    /// The text after the last `key:`, up to the end of that value.
    fn value(&self, key: &str) -> Option<&str> {
        self.0.rsplit_once(&format!("{key}:"))?.1.split([',', '}']).next().map(|value| value.trim_matches('\''))
    }

    fn has_defaults(&self) -> bool {
        self.0.contains("pixiPipes(")
    }

    fn says(&self, key: &str, default: bool) -> bool {
        self.value(key).map_or(default, |value| value != "false")
    }

    /// The first path that is given under this key.
    fn folder(&self, key: &str) -> Option<String> {
        let stated = self.0.split_once(&format!("{key}:'"))?.1.split('\'').next()?;
        ProjectPath::new(stated.trim_end_matches('/')).ok().map(|path| path.to_string())
    }

    pub fn entry(&self) -> String {
        self.folder("entry").unwrap_or_else(|| "raw-assets".to_owned())
    }

    /// From the largest down, which AssetPack takes for that of the sources.
    fn scales(&self) -> Vec<f64> {
        let table = self.0.split_once("resolutions:{").and_then(|(_, rest)| rest.split('}').next());
        let table = table.unwrap_or(if self.has_defaults() { "default:1,low:0.5" } else { "" });
        let mut scales: Vec<f64> = table.split(',').filter_map(|pair| pair.split_once(':')?.1.parse().ok()).collect();
        scales.retain(|scale| RANGE.contains(scale));
        scales.sort_by(|a, b| b.total_cmp(a));
        scales
    }

    /// The commands that do what its pipes do.
    pub fn commands(&self, preset: Preset) -> String {
        let (entry, scales, is_small) = (quote(&self.entry()), self.scales(), preset == Preset::Small);
        let scaled =
            line(scales.len() > 1, format!("scales = {scales:?}\nsource-scale = {:?}", scales.first().unwrap_or(&1.0)));
        let keys = if self.0.contains("nameStyle:'relative'") { "short" } else { "file-name" };
        let strips = line(self.says("removeFileExtension", false), "strip-extensions = true".to_owned());
        let max_size = self.value("maximumTextureSize").and_then(|size| size.parse::<u32>().ok()).unwrap_or(4096);
        let (pages, loose) = match (self.says("compression", true) && self.says("webp", true), is_small) {
            (true, true) => (
                "encoding = \"auto\"\nmin-psnr = 30  # the worst sprite; with AssetPack's WebP it is often below 26\n",
                "encoding = \"webp-lossy\"\nquality = 80\n",
            ),
            (true, false) => ("encoding = \"webp\"\nfallback = \"png\"\n", "encoding = \"webp\"\n"),
            (false, _) => ("", ""),
        };
        let variants =
            format!("\n# Loose images get the same scales.\n[[publish.commands]]\nuse = \"variants\"\n{scaled}{loose}");
        let variants = if scaled.is_empty() && loose.is_empty() { "" } else { &variants };
        let rest = if is_small && !pages.is_empty() { SPINE_PAGES } else { "" };
        let audio = if is_small { self.audio() } else { String::new() };
        let shortcuts = line(
            self.says("createShortcuts", self.has_defaults()),
            "shortcuts = true  # `sky.png` for `menu/sky.png`".to_owned(),
        );
        let trims = line(self.says("trimExtensions", false), "trim-extensions = true  # `menu/sky` too".to_owned());
        format!(
            r#"# Each file is named by its path, and each `{{m}}` folder becomes a bundle.
[[publish.commands]]
use = "scan"
folder = {entry}
names = "full-path"

# Each `{{tps}}` folder becomes an atlas.
[[publish.commands]]
use = "atlas"
format = "pixi"
by = "tag"
keys = "{keys}"
max-size = {max_size}
rotate = true
{strips}{scaled}{pages}{variants}{rest}{audio}{FONT}
[[publish.commands]]
use = "pixi-manifest"
{shortcuts}{trims}{MINIFY}"#
        )
    }

    /// AssetPack's smallest sound is Vorbis, by default mono at 32 kbit/s. Opus needs about three quarters of that.
    fn audio(&self) -> String {
        let number = |key: &str, default: u32| self.value(key).and_then(|value| value.parse().ok()).unwrap_or(default);
        let (bitrate, channels) =
            ((number("audioBitrate", 32) / 4 * 3).clamp(6, 510), number("audioChannels", 1).clamp(1, 2));
        format!(
            "\n# Opus at about the quality of AssetPack's Ogg. A browser that lacks it gets the source file.\n\
             [[publish.commands]]\nuse = \"audio\"\nbitrate = {bitrate}\nchannels = {channels}\n"
        )
    }

    /// What is not carried over.
    pub fn lost(&self, listing: &Listing, preset: Preset) -> Vec<Diagnostic> {
        let entry = self.entry();
        let paths = || listing.files.iter().map(|file| &file.path).filter(|path| path.lies_under(&entry));
        let tags =
            paths().flat_map(|path| path.as_str().split('{').skip(1)).filter_map(|rest| Some(rest.split_once('}')?.0));
        let tags =
            BTreeSet::from_iter(tags.filter(|tag| !["m", "tps", "wf"].contains(tag)).map(|tag| format!("{{{tag}}}")));
        let tags = (!tags.is_empty()).then(|| {
            let warning =
                Diagnostic::warning(format!("these tags have no effect here: {}", Vec::from_iter(tags).join(", ")));
            warning.file(&entry).help("say the same with `rules`, `include` and `exclude`")
        });
        let others = [
            (
                self.scales().len() > 1 && paths().any(|path| path.has_extension(&["atlas"])),
                "the smaller scales of Spine atlases",
            ),
            (preset == Preset::Exact, "lossy images and audio; `--preset small` has those"),
            (true, "`data.tags` in the manifest"),
        ];
        let lost = LOST.into_iter().map(|(word, what)| (self.0.contains(word), what)).chain(others);
        let lost = lost
            .filter(|&(applies, _)| applies)
            .map(|(_, what)| Diagnostic::info(format!("not carried over: {what}")).command("init"));
        lost.chain(tags).collect()
    }

    /// The step that stops the bundler from shipping every asset twice.
    pub fn retirement(&self, package: &Package) -> String {
        let scripts = Vec::from_iter(package.scripts_with("assetpack").map(|name| format!("`{name}`")));
        let scripts = match &scripts[..] {
            [] => String::new(),
            all => format!(" take `assetpack` out of the script {} in package.json,", all.join(" and ")),
        };
        let output = self.folder("output").unwrap_or_else(|| "its output".to_owned());
        format!("remove AssetPack:{scripts} delete {output}/, its config and its package")
    }
}

const SPINE_PAGES: &str = r#"
# The other images, such as the pages of Spine atlases.
[[publish.commands]]
use = "optimize"
encoding = "auto"
min-psnr = 30
"#;

//! GPU textures of `ships`: their memory beside that of RGBA pages, and their time beside Debian's `astcenc` at the same PSNR.
//!
//! `astcenc` gets the finished atlas pages, so only Aigrette's time includes trimming, layout and the measuring of each sprite.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use aigrette::texture::{Effort, Header, Image};

use crate::Targets;
use crate::art::{Result, files_in, prepare};
use crate::process::{aigrette, measure};

const TURNS: usize = 5;

/// The share of the memory of RGBA pages that GPU textures may take.
const MOST_MEMORY: f64 = 0.30;

/// The bytes before the blocks in a file of `astcenc`.
const ASTC_HEADER: usize = 16;

pub fn run(corpus: &Path, folder: &Path, scratch: &Path, targets: &mut Targets) -> Result<()> {
    if cfg!(not(feature = "gpu")) {
        return Err("the part `gpu` needs `cargo bench --features gpu`".into());
    }
    which::which("astcenc").map_err(|_| "the part `gpu` needs astcenc: run `apt-get install astcenc`")?;
    let pack = |encoding: &str, out: &Path| {
        let mut command = aigrette("pack", &corpus.join("ships"), &out.join("atlas.json"));
        command.args(["--format", "phaser", "--encoding", encoding]).stderr(Stdio::null());
        command.args((encoding != "png").then_some(["--gpu-engine", "phaser3"]).into_iter().flatten());
        command
    };
    let plain = folder.join("rgba");
    prepare(&mut pack("png", &plain))?;
    let rgba = gpu_memory(&plain)?;

    println!("\n| `ships` | GPU memory | of RGBA | PSNR | time |\n|---|---|---|---|---|");
    for encoding in ["bc7", "astc"] {
        let (alone, with_fallback) = (folder.join(encoding), folder.join(format!("{encoding}-and-png")));
        prepare(&mut pack(encoding, &alone))?;
        prepare(pack(encoding, &with_fallback).args(["--fallback", "png"]))?;
        let (memory, pages) = (gpu_memory(&alone)?, pages(&with_fallback, encoding)?);
        let (share, ours) = (memory as f64 / rgba as f64, psnr(&pages, encoding, |page| Ok(page.blocks.clone()))?);
        targets.hold(share <= MOST_MEMORY, format!("GPU memory of `{encoding}` on ships"));

        let peer = (encoding == "astc").then(|| quickest_quality(&pages, ours, &folder.join("astcenc"))).transpose()?;
        let mut commands = vec![pack(encoding, scratch)];
        commands.extend(peer.map(|(quality, _)| astcenc(&pages, quality, scratch)));
        let costs = measure(&mut commands, TURNS, scratch)?;
        println!("| `{encoding}` | {:.1} MB | {share:.3} | {ours:.2} dB | {} |", memory as f64 / 1e6, costs[0]);
        if let Some((quality, theirs)) = peer {
            println!("| `astcenc` at the quality {quality} | | | {theirs:.2} dB | {} |", costs[1]);
            targets.hold(costs[0].seconds <= costs[1].seconds, "`astc` on ships, no slower than astcenc".to_owned());
        }
    }
    Ok(())
}

fn gpu_memory(folder: &Path) -> Result<u64> {
    files_in(folder).map(|file| Ok(Header::gpu_bytes(&fs::read(file)?).unwrap_or(0))).sum()
}

/// A page that is a GPU texture.
struct Page {
    /// The pixels that the encoders are to keep, and their PNG file.
    premultiplied: Image,
    file: PathBuf,
    /// Aigrette's result.
    blocks: Vec<u8>,
}

/// The fallback has the same layout as the textures, so it has their source pixels.
fn pages(folder: &Path, encoding: &str) -> Result<Vec<Page>> {
    let ending = format!(".{encoding}.ktx");
    let stems =
        Vec::from_iter(files_in(folder).filter_map(|file| Some(file.to_str()?.strip_suffix(&ending)?.to_owned())));
    let page = |stem: String| {
        let source = Image::decode(&fs::read(format!("{stem}.png"))?).map_err(|error| error.to_string())?;
        let multiplied = |&[r, g, b, a]: &[u8; 4]| {
            [r, g, b, 255].map(|sample| ((u16::from(sample) * u16::from(a) + 127) / 255) as u8)
        };
        let samples = source.rgba().as_chunks().0.iter().flat_map(multiplied).collect();
        let premultiplied = Image::from_rgba(source.size(), samples).ok_or("no pixels")?;
        let (file, texture) =
            (PathBuf::from(format!("{stem}.premultiplied.png")), fs::read(format!("{stem}{ending}"))?);
        fs::write(&file, premultiplied.encode_png(Effort::Fast).map_err(|error| error.to_string())?)?;
        let blocks = texture[texture.len() - source.size().area() as usize..].to_vec();
        Ok(Page { premultiplied, file, blocks })
    };
    stems.into_iter().map(page).collect()
}

/// Over the visible pixels of all pages. A decoder that belongs to neither encoder reads the blocks.
fn psnr(pages: &[Page], encoding: &str, blocks: impl Fn(&Page) -> Result<Vec<u8>>) -> Result<f64> {
    let (mut error, mut samples) = (0_u64, 0_u64);
    for page in pages {
        let (size, blocks) = (page.premultiplied.size(), blocks(page)?);
        let (w, h, mut shown) = (size.w as usize, size.h as usize, vec![0; size.area() as usize]);
        match encoding {
            "astc" => texture2ddecoder::decode_astc(&blocks, w, h, 4, 4, &mut shown)?,
            _ => texture2ddecoder::decode_bc7(&blocks, w, h, &mut shown)?,
        }
        for (old, new) in page.premultiplied.rgba().as_chunks::<4>().0.iter().zip(shown) {
            let [b, g, r, a] = new.to_le_bytes();
            error += old.iter().zip([r, g, b, a]).map(|(old, new)| u64::from(old.abs_diff(new)).pow(2)).sum::<u64>();
            samples += if old[3] > 0 { 4 } else { 0 };
        }
    }
    Ok(10.0 * (255.0 * 255.0 * samples as f64 / error as f64).log10())
}

/// Compresses each page into `out`, on all cores.
fn astcenc(pages: &[Page], quality: u32, out: &Path) -> Command {
    const SCRIPT: &str = r#"mkdir -p "$OUT" && for page; do astcenc -cl "$page" "$OUT/${page##*/}.astc" 4x4 "$QUALITY" -silent || exit; done"#;
    let mut command = Command::new("sh");
    command.args(["-c", SCRIPT, "sh"]).args(pages.iter().map(|page| &page.file));
    command.env("OUT", out).env("QUALITY", quality.to_string());
    command
}

/// The lowest quality, in steps of 10, at which `astcenc` reaches this PSNR, and the PSNR that it has there.
fn quickest_quality(pages: &[Page], wanted: f64, out: &Path) -> Result<(u32, f64)> {
    let blocks = |page: &Page| {
        let name = page.file.file_name().unwrap_or_default().display();
        Ok(fs::read(out.join(format!("{name}.astc")))?.split_off(ASTC_HEADER))
    };
    for quality in (0..=100).step_by(10) {
        prepare(&mut astcenc(pages, quality, out))?;
        let reached = psnr(pages, "astc", blocks)?;
        if reached >= wanted {
            return Ok((quality, reached));
        }
    }
    Err("astcenc does not reach Aigrette's PSNR at any quality".into())
}

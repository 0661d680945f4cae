//! Finds the game's version of Phaser. Phaser 4 draws the GPU textures of Phaser 3 upside down, so every sign has to agree.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::engines::gpu::GpuEngine;
use crate::{Context, Diagnostic, File, Result};

/// The major version, and the minor one if it is certain.
type Version = (u32, Option<u32>);

/// The first version that loads GPU textures.
const OLDEST: (u32, u32) = (3, 60);

const ASK: &str = "set `gpu-engine` to \"phaser3\" or \"phaser4\"";

pub fn gpu_engine(cx: &Context) -> Result<GpuEngine> {
    let mut signs = BTreeMap::new();
    for (file, (major, minor)) in versions(cx)? {
        if (major, minor.unwrap_or(u32::MAX)) < OLDEST {
            let error = Diagnostic::error("this version of Phaser cannot load GPU textures").file(file);
            return Err(error.help("use Phaser 3.60 or later, or choose another `encoding`"));
        }
        signs.entry(major).or_insert(file);
    }
    let cause = match &Vec::from_iter(signs)[..] {
        [(3, _)] => return Ok(GpuEngine::Phaser3),
        [(4, _)] => return Ok(GpuEngine::Phaser4),
        [] => "the game's version was found neither in its scripts nor in package.json".to_owned(),
        [(major, file)] => format!("{file} has Phaser {major}"),
        [(major, file), (other, place), ..] => format!("{file} has Phaser {major}, but {place} has Phaser {other}"),
    };
    Err(Diagnostic::error(format!("Phaser 3 and Phaser 4 need different GPU textures, and {cause}")).help(ASK))
}

/// Each version that the project has or names, with the file that says so.
fn versions(cx: &Context) -> Result<Vec<(String, Version)>> {
    let mut found = Vec::new();
    for file in cx.game_code()? {
        found.extend(in_code(&file, cx)?.into_iter().map(|version| (file.path().to_string(), version)));
    }
    let fields: [(&str, &[&str]); 2] = [
        ("node_modules/phaser/package.json", &["/version"]),
        ("package.json", &["/dependencies/phaser", "/devDependencies/phaser"]),
    ];
    for (path, pointers) in fields {
        let Some(contents) = cx.outside_file(path)? else { continue };
        let package: Value = contents.text().ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        let stated = pointers.iter().filter_map(|pointer| in_range(package.pointer(pointer)?.as_str()?));
        found.extend(stated.map(|version| (path.to_owned(), version)));
    }
    Ok(found)
}

/// The versions of the copies of Phaser in a script or an HTML page, and those in the URLs of CDNs.
fn in_code(file: &File, cx: &Context) -> Result<Vec<Version>> {
    cx.cached_by_key(&("phaser version", file.contents()), |work| {
        work.describe(format_args!("the version of Phaser in {}", file.path()), [file]);
        let bytes = file.contents().bytes()?;
        let text = crate::files::text::lossy(&bytes);
        let after = |mark: &'static str| text.match_indices(mark).map(|(at, mark)| &text[at + mark.len()..]);
        // Phaser's table of constants starts with its version, and has the blend modes soon after.
        let is_phasers = |rest: &&str| rest[..rest.floor_char_boundary(1000)].contains("BlendModes:");
        let copies =
            after("VERSION:").filter(is_phasers).filter_map(|rest| rest.trim_start().strip_prefix(['"', '\'', '`']));
        let urls = ["/phaser@", "/phaser@v", "/libs/phaser/"].into_iter().flat_map(after);
        Ok(copies.chain(urls).filter_map(at_start).collect())
    })
}

/// The version in a dependency such as `^3.90.0`. `None` for a range that may span major versions.
fn in_range(range: &str) -> Option<Version> {
    let (major, minor) =
        at_start(range.trim_start_matches(['^', '~', '=', 'v'])).filter(|_| !range.contains([' ', '|']))?;
    Some((major, minor.filter(|_| !range.starts_with('^'))))
}

fn at_start(text: &str) -> Option<Version> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let mut numbers = text[..end].split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next().flatten()))
}

//! Lists the files for `aigrette init` to embed, and fingerprints the source for the cache.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};

/// Named one by one, so that publishing the template in place neither embeds its output nor causes a rebuild.
const TEMPLATE: [&str; 8] =
    [".gitignore", "README.md", "aigrette.toml", "index.html", "manifest.json", "js", "libs", "resource"];
const OTHERS: [&str; 4] = ["runtime", "starters", "starters/common/.gitignore", "starters/plugin/.gitignore"];

/// What the results of the built-in commands depend on.
const SOURCE: [&str; 4] = ["Cargo.toml", "Cargo.lock", "src", "plugins"];

fn main() -> Result<(), Box<dyn Error>> {
    fingerprint()?;
    list_embedded()
}

fn fingerprint() -> Result<(), Box<dyn Error>> {
    let mut hasher = Sha256::new();
    for part in SOURCE.into_iter().filter(|part| Path::new(part).exists()) {
        println!("cargo::rerun-if-changed={part}");
        for entry in walkdir::WalkDir::new(part).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(Sha256::digest(fs::read(entry.path())?));
            }
        }
    }
    let hex = hex::encode(hasher.finalize());
    println!("cargo::rustc-env=AIGRETTE_SOURCE={hex}");
    Ok(())
}

fn list_embedded() -> Result<(), Box<dyn Error>> {
    let mut list = String::from("&[\n");
    for part in TEMPLATE.map(|part| format!("project-template/{part}")).iter().map(String::as_str).chain(OTHERS) {
        println!("cargo::rerun-if-changed={part}");
        let walk = walkdir::WalkDir::new(part).sort_by_file_name().into_iter();
        for entry in
            walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
        {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path().to_string_lossy().replace('\\', "/");
                let source = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?})");
                writeln!(list, "({path:?}, include_bytes!({source})),")?;
            }
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("embedded.rs"), list + "]")?)
}

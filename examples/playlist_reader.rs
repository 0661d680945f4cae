//! A reader for a format of references: M3U playlists, which have a URL on each line.
//!
//! It needs no config. `version`, `rename` and every other command then keep playlists pointing at their sounds, and
//! `check` reports a missing one with its line.

use aigrette::refs::{Link, Reader, Syntax};
use aigrette::{ProjectPath, Registry, Result};

fn main() -> std::process::ExitCode {
    aigrette::run(&registry())
}

fn registry() -> Registry {
    let mut registry = aigrette::builtins();
    registry.add_reader(Playlist);
    registry
}

struct Playlist;

impl Reader for Playlist {
    fn accepts(&self, path: &ProjectPath) -> bool {
        path.has_extension(&["m3u"])
    }

    fn read(&self, _: &ProjectPath, bytes: &[u8]) -> Result<Option<Vec<Link>>> {
        let (mut links, mut start) = (Vec::new(), 0);
        for line in str::from_utf8(bytes)?.split_inclusive('\n') {
            let url = line.trim_end();
            if !url.is_empty() && !url.starts_with('#') {
                links.push(Link::new(start..start + url.len(), url, Syntax::Plain));
            }
            start += line.len();
        }
        Ok(Some(links))
    }
}

#[test]
fn a_playlist_follows_its_hashed_sounds() -> Result<()> {
    let test = aigrette::testing::Test::new(aigrette::Chain::new(registry()).step("version"));
    let run = test.file("music/all.m3u", "#EXTM3U\ndawn.ogg\ngone.ogg\n").file("music/dawn.ogg", "").check()?;
    assert_eq!(run.text("music/all.m3u")?, "#EXTM3U\ndawn.d41d8cd9.ogg\ngone.ogg\n");
    assert_eq!(run.problems(), ["music/all.m3u:3:1: `gone.ogg` is missing"]);
    Ok(())
}

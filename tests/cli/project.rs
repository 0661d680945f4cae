//! A project in a temporary folder, and what a run of the binary made of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use aigrette::formats::{Page, pct, sheet};
use aigrette::texture::{Effort, Image, Rect, Size};
use serde_json::{Value, json};

pub const RES: &str = "resource/default.res.json";

/// An image of noise inside `margin` transparent pixels. Another seed gives other pixels.
pub fn picture(w: u32, h: u32, margin: u32, seed: u32) -> Image {
    let pixel = |index: u32| {
        let (x, y) = (index % w, index / w);
        let inside = x.min(y).min(w - 1 - x).min(h - 1 - y) >= margin;
        let noise = (x.wrapping_sub(margin) ^ y.wrapping_sub(margin) << 10 ^ seed << 20).wrapping_mul(2_654_435_761);
        if inside { (noise.rotate_left(12) | 1 << 24).to_le_bytes() } else { [0; 4] }
    };
    Image::from_rgba(Size { w, h }, (0..w * h).flat_map(pixel).collect()).unwrap()
}

pub fn png(image: &Image) -> Vec<u8> {
    image.encode_png(Effort::Fast).unwrap()
}

/// Every file under a folder, by its path there.
pub fn tree(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    // A watcher may be at work in it.
    files.filter_map(|entry| Some((name(entry.path()), fs::read(entry.path()).ok()?))).collect()
}

/// Waits until the stamps of the files written so far can be trusted, so that the stat index comes into play.
pub fn let_stamps_settle() {
    std::thread::sleep(std::time::Duration::from_millis(40));
}

/// Gives a file other bytes, and then its old time of modification. Windows would hide that edit from us, so there the
/// time moves.
pub fn write_unnoticeably(path: &Path, bytes: &[u8]) {
    let before = path.metadata().unwrap();
    assert_eq!(before.len(), bytes.len() as u64);
    fs::write(path, bytes).unwrap();
    if cfg!(unix) {
        fs::File::options().write(true).open(path).unwrap().set_modified(before.modified().unwrap()).unwrap();
    }
}

/// Each frame of these pages, restored to its untrimmed picture.
pub fn restore(pages: &[Page], read: impl Fn(&str) -> Vec<u8>) -> BTreeMap<String, Image> {
    let mut pictures = BTreeMap::new();
    for page in pages {
        let image = Image::decode(&read(&page.file)).unwrap();
        for frame in &page.frames {
            let (source, Rect { x, y, w, h }) = (frame.shape.source, frame.shape.kept);
            let mut rgba = vec![0; source.area() as usize * 4];
            for row in 0..h {
                let from = &image.rgba()[((frame.y + row) * image.size().w + frame.x) as usize * 4..][..w as usize * 4];
                rgba[((y + row) * source.w + x) as usize * 4..][..from.len()].copy_from_slice(from);
            }
            assert!(pictures.insert(frame.name.clone(), Image::from_rgba(source, rgba).unwrap()).is_none());
        }
    }
    pictures
}

pub struct Project {
    folder: tempfile::TempDir,
    resources: Vec<Value>,
    groups: Vec<Value>,
    program: PathBuf,
}

impl Project {
    pub fn empty() -> Self {
        let program = env!("CARGO_BIN_EXE_aigrette").into();
        Self { folder: tempfile::tempdir().unwrap(), resources: Vec::new(), groups: Vec::new(), program }
    }

    /// Has another program run it than the binary.
    pub fn by(self, program: &Path) -> Self {
        Self { program: program.to_owned(), ..self }
    }

    /// A project whose release chain has these commands, each a name and then lines of options.
    pub fn with(commands: &[&str]) -> Self {
        Self::empty().chain(commands)
    }

    pub fn chain(self, commands: &[&str]) -> Self {
        let table = |command: &&str| {
            let (name, options) = command.split_once('\n').unwrap_or((command, ""));
            format!("[[publish.commands]]\nuse = \"{name}\"\n{options}\n")
        };
        self.file("aigrette.toml", commands.iter().map(table).collect::<String>())
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn file(self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.write(path, bytes);
        self
    }

    /// Adds an executable shell script, and its text as `PATH.sh`.
    #[cfg(unix)]
    pub fn script(self, path: &str, body: &str) -> Self {
        let text = format!("{path}.sh");
        self.write(&text, format!("#!/bin/sh\n{body}\n"));
        // Another test's process may have inherited that file while it was open, so a copy that none has is run.
        assert!(Command::new("install").args([self.path(&text), self.path(path)]).status().unwrap().success());
        self
    }

    /// A copy of the whole folder, in which every file has a new stamp.
    pub fn copy(&self) -> Self {
        tree(&self.path("")).into_iter().fold(Self::empty(), |copy, (path, bytes)| copy.file(&path, bytes))
    }

    /// A game that has an atlas `ui` of three pages, an atlas `fx` of one, and a loose image.
    pub fn sample() -> Self {
        let project = Self::with(&["atlas\nmax-size = 64\ntrim-margin = 0", "groups", "version"]).game();
        let names = ["ui.a", "ui.b", "ui.c", "fx.a", "loose"].into_iter().zip(1..);
        let add = |project: Self, (name, seed): (&str, u32)| {
            project.resource(name, "image", &format!("{name}.png"), png(&picture(50, 50, 2, seed)))
        };
        names.fold(project, add).group("all", "ui.a,fx.a,loose")
    }

    /// What a run with no cache and no earlier output writes, bookkeeping and all. `None` if it fails.
    pub fn clean_output(&self, action: &str) -> Option<BTreeMap<String, Vec<u8>>> {
        let out = tempfile::tempdir().unwrap();
        let run = self.run(&[action, "--no-cache", "--out", out.path().to_str().unwrap()]);
        (run.status == 0).then(|| tree(out.path()))
    }

    /// The binary with these arguments, to start in the project's folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(self.folder.path()).env("NO_COLOR", "1").env_remove("GITHUB_ACTIONS");
        command
    }

    pub fn png(self, path: &str, image: &Image) -> Self {
        self.file(path, png(image))
    }

    /// Adds an entry to the res manifest.
    pub fn entry(mut self, entry: Value) -> Self {
        self.resources.push(entry);
        self.write_manifest()
    }

    /// Writes a file under `resource/`, and lists it.
    pub fn resource(self, name: &str, kind: &str, url: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.file(&format!("resource/{url}"), bytes).entry(json!({ "name": name, "type": kind, "url": url }))
    }

    /// Lists a small image that is like no other.
    pub fn image(self, name: &str, url: &str) -> Self {
        let image = picture(12, 10, 2, self.resources.len() as u32);
        self.resource(name, "image", url, png(&image))
    }

    pub fn group(mut self, name: &str, keys: &str) -> Self {
        self.groups.push(json!({ "name": name, "keys": keys }));
        self.write_manifest()
    }

    fn write_manifest(self) -> Self {
        let text = format!("{:#}", json!({ "groups": self.groups, "resources": self.resources }));
        self.file(RES, text)
    }

    /// Adds a page, a script manifest and a script that loads the res manifest, as Egret's games have them.
    pub fn game(self) -> Self {
        self.file("index.html", "<script>fetch('./manifest.json?v=' + Math.random())</script>")
            .file("manifest.json", r#"{"initial": [], "game": ["js/main.js"]}"#)
            .file("js/main.js", r#"RES.loadConfig("resource/default.res.json", "resource/");"#)
    }

    /// Runs the binary in the project's folder.
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_with(self.command(&[]), arguments)
    }

    pub fn run_with(&self, mut program: Command, arguments: &[&str]) -> Run {
        let output = program.args(arguments).current_dir(self.folder.path()).env("NO_COLOR", "1").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap().replace(self.folder.path().to_str().unwrap(), "PROJECT");
        assert!(matches!(output.status.code(), Some(0..=2)), "{}: {said}", output.status);
        assert!(!said.contains("panicked") || self.program != Path::new(env!("CARGO_BIN_EXE_aigrette")), "{said}");
        let (progress, said) = said.split_inclusive('\n').partition(|line| line.starts_with("progress["));
        let mut files = tree(&self.path("dist/publish"));
        files.remove(".aigrette-output.json");
        Run {
            status: output.status.code().unwrap(),
            said,
            progress,
            printed: String::from_utf8(output.stdout).unwrap(),
            files,
        }
    }

    /// Publishes, which must succeed.
    #[track_caller]
    pub fn publish(&self) -> Run {
        self.run(&["publish", "--verbose"]).exits(0)
    }
}

pub struct Run {
    pub status: i32,
    /// Standard error, with the lines of progress apart.
    pub said: String,
    #[cfg_attr(not(unix), expect(dead_code))]
    pub progress: String,
    /// Standard output.
    pub printed: String,
    /// What `dist/publish` holds afterwards, without the bookkeeping.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// A message with its paths as Unix has them.
pub fn with_slashes(text: &str) -> String {
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// The path without the hash in its name.
pub fn unhashed(path: &str) -> String {
    let is_hash = |part: &&str| part.len() == 8 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let plain = |text: &str| text.split('.').filter(|part| !is_hash(part)).collect::<Vec<_>>().join(".");
    path.split('@').map(plain).collect::<Vec<_>>().join("@")
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.said);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.said.contains(text) || with_slashes(&self.said).contains(text), "no {text:?} in:\n{}", self.said);
        self
    }

    /// The warnings and errors, with their remedies.
    pub fn problems(&self) -> String {
        let lines =
            self.said.lines().filter(|line| ["warning", "error", "  help"].iter().any(|start| line.starts_with(start)));
        with_slashes(&lines.collect::<Vec<_>>().join("\n"))
    }

    /// The work that `--verbose` says was redone, with the reasons.
    pub fn redone(&self) -> Vec<&str> {
        self.said.lines().filter_map(|line| Some(line.split_once(": redid ")?.1)).collect()
    }

    pub fn paths(&self) -> Vec<&str> {
        self.files.keys().map(String::as_str).collect()
    }

    /// The published path of a file, with any hash.
    #[track_caller]
    pub fn path(&self, plain: &str) -> &str {
        let found = self.files.keys().find(|path| *path == plain || unhashed(path) == plain);
        found.unwrap_or_else(|| panic!("no {plain} in {:?}", self.paths()))
    }

    #[track_caller]
    pub fn name(&self, plain: &str) -> &str {
        self.path(plain).rsplit('/').next().unwrap()
    }

    #[track_caller]
    pub fn is_hashed(&self, plain: &str) -> bool {
        self.path(plain) != plain
    }

    #[track_caller]
    pub fn text(&self, plain: &str) -> &str {
        str::from_utf8(&self.files[self.path(plain)]).unwrap()
    }

    #[track_caller]
    pub fn size(&self, plain: &str) -> usize {
        self.files[self.path(plain)].len()
    }

    #[track_caller]
    pub fn json(&self, plain: &str) -> Value {
        serde_json::from_str(self.text(plain)).unwrap()
    }

    pub fn resources(&self) -> Vec<Value> {
        self.json(RES)["resources"].as_array().unwrap().clone()
    }

    /// Each resource as `name:type`.
    pub fn listed(&self) -> Vec<String> {
        let word = |value: &Value| value.as_str().unwrap().to_owned();
        self.resources().iter().map(|entry| format!("{}:{}", word(&entry["name"]), word(&entry["type"]))).collect()
    }

    /// The pages of all listed atlases, which must hold what their `subkeys` say.
    pub fn pages(&self) -> Vec<Page> {
        let pages_of = |entry: Value| {
            let text = || str::from_utf8(&self.files[&format!("resource/{}", entry["url"].as_str().unwrap())]).unwrap();
            let pages = match entry["type"].as_str().unwrap() {
                "pct" => pct::read(text()).unwrap().pages,
                "sheet" => vec![sheet::read(text()).unwrap()],
                _ => return Vec::new(),
            };
            let mut names: Vec<&str> =
                pages.iter().flat_map(|page| &page.frames).map(|frame| frame.name.as_str()).collect();
            let mut subkeys: Vec<&str> = entry["subkeys"].as_str().unwrap().split(',').collect();
            names.sort_unstable();
            subkeys.sort_unstable();
            assert_eq!(names, subkeys);
            pages
        };
        self.resources().into_iter().flat_map(pages_of).collect()
    }

    pub fn frames(&self) -> BTreeMap<String, Image> {
        restore(&self.pages(), |page| self.files[&format!("resource/{page}")].clone())
    }
}

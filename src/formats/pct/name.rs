//! How a frame's name is spelt, and in which records that spelling is safe.

use foldhash::HashMap;

use crate::files::path::has_byte;
use crate::formats::atlas::PHASERS_NAMES;
use crate::{Diagnostic, Result};

/// An error that names the frame, if no form of PCT brings this name through Phaser's decoder.
pub fn check_name(name: &str) -> Result<()> {
    let leaf = split_folder(name).1;
    let cause = if name.is_empty() {
        "it is empty"
    } else if has_byte(name, [b'\n']) {
        "it has a line break"
    } else if split_index(name).is_some() {
        "a final `~1` to `~5` stands for a file extension"
    } else if PHASERS_NAMES.contains(&name) {
        "Phaser uses that name itself"
    } else if has_byte(leaf, [b'|']) && has_byte(leaf, *b",#") {
        "it has `|` together with `,` or `#`"
    } else if leaf.ends_with('\r') && leaf.contains('|') {
        "it has `|` and ends in a carriage return"
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("PCT cannot hold the frame name {name:?}: {cause}"))
        .help("rename the image, or choose the format `json` or `egret`"))
}

/// The longest folder that an `F:` line can hold, and the rest. Any character is safe in that line but a
/// final carriage return, and an empty folder stands for none.
fn split_folder(name: &str) -> (&str, &str) {
    if !has_byte(name, [b'/']) {
        return ("", name);
    }
    let slash = name.rmatch_indices('/').map(|(at, _)| at).find(|&at| at > 0 && !name[..at].ends_with('\r'));
    slash.map_or(("", name), |at| (&name[..at], &name[at + 1..]))
}

/// The `F:` lines, in the order of first use.
#[derive(Default)]
pub(super) struct FolderTable<'a> {
    pub names: Vec<&'a str>,
    indices: HashMap<&'a str, usize>,
}

impl<'a> FolderTable<'a> {
    fn index(&mut self, folder: &'a str) -> usize {
        *self.indices.entry(folder).or_insert_with(|| {
            self.names.push(folder);
            self.names.len() - 1
        })
    }
}

/// A name that has passed `check_name`, in the parts from which it is spelt.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    folder: &'a str,
    leaf: &'a str,
    /// The leaf without an extension that has an index, and that index.
    stem: &'a str,
    extension: Option<usize>,
}

impl<'a> Name<'a> {
    pub fn new(name: &'a str) -> Self {
        let (folder, leaf) = split_folder(name);
        let known =
            EXTENSIONS.iter().zip(1..).find_map(|(extension, index)| Some((leaf.strip_suffix(extension)?, index)));
        Self { folder, leaf, stem: known.map_or(leaf, |(stem, _)| stem), extension: known.map(|(_, index)| index) }
    }

    /// Whether it can stand in a block's names or among an alias's duplicates.
    pub fn fits_list(&self) -> bool {
        !has_byte(self.leaf, *b",#") && !self.leaf.ends_with('\r')
    }

    /// Whether it can lead a frame line.
    pub fn fits_line(&self) -> bool {
        !has_byte(self.leaf, [b'|'])
    }

    /// Whether it can be the original of an alias.
    pub fn fits_original(&self) -> bool {
        !has_byte(self.leaf, [b'='])
    }

    /// The name on its own.
    pub fn alone(&self, folders: &mut FolderTable<'a>) -> String {
        self.in_folder(self.stem, folders) + &index_of(self.extension)
    }

    /// The name at the start of a frame line, where it must not look like another record.
    pub fn leading(&self, folders: &mut FolderTable<'a>) -> String {
        let misread = ["#", "P:", "F:", "B:", "A:"].iter().any(|record| self.leaf.starts_with(record));
        let guard = if misread && self.folder.is_empty() { format!("{}/", folders.index("")) } else { String::new() };
        guard + &self.alone(folders)
    }

    fn in_folder(&self, text: &str, folders: &mut FolderTable<'a>) -> String {
        if self.folder.is_empty() { text.to_owned() } else { format!("{}/{text}", folders.index(self.folder)) }
    }
}

fn index_of(extension: Option<usize>) -> String {
    extension.map_or_else(String::new, |index| format!("~{index}"))
}

/// Spells names that fit a list, with ranges for consecutive numbers.
pub(super) fn list<'a>(names: &[Name<'a>], folders: &mut FolderTable<'a>) -> String {
    // A final index applies to the whole line, so it can be used only when all names share their extension.
    let shared = names[0].extension.filter(|_| names.iter().all(|name| name.extension == names[0].extension));
    let text = |name: &Name<'a>| if shared.is_some() { name.stem } else { name.leaf };
    let (mut items, mut rest) = (Vec::new(), names);
    while let [first, others @ ..] = rest {
        let mut taken = 0;
        if split_index(text(first)).is_some() {
            // The stem ends like an index. Only an index of its own after it keeps that from being read as one.
            items.push(first.alone(folders));
        } else {
            let mut item = text(first).to_owned();
            if let Some((prefix, digits, start)) = numbered(text(first)) {
                let spell = |number: usize| format!("{number:0width$}", width = range_width(digits));
                let follows = |(name, number): &(&Name<'a>, usize)| {
                    name.folder == first.folder
                        && split_index(text(name)).is_none()
                        && text(name).strip_prefix(prefix) == Some(&spell(*number))
                };
                taken = others.iter().zip(start + 1..).take_while(follows).count();
                if taken > 0 {
                    item = format!("{prefix}#{digits}-{}", spell(start + taken));
                }
            }
            items.push(first.in_folder(&item, folders));
        }
        rest = &others[taken..];
    }
    items.join(",") + &index_of(shared)
}

/// The text before a final number, its digits, and its value. Of a very long number it takes the last digits.
fn numbered(text: &str) -> Option<(&str, &str, usize)> {
    let count = text.bytes().rev().take_while(u8::is_ascii_digit).take(9).count();
    let (prefix, digits) = text.split_at(text.len() - count);
    Some((prefix, digits, digits.parse().ok()?))
}

/// What `~1` to `~5` stand for at the end of a name.
pub(super) const EXTENSIONS: [&str; 5] = [".png", ".webp", ".jpg", ".jpeg", ".gif"];

/// Splits `~1` to `~5` off the end of a name or a line, and gives the extension that it stands for.
pub(super) fn split_index(text: &str) -> Option<(&str, &'static str)> {
    match text.as_bytes() {
        [.., b'~', digit @ b'1'..=b'5'] => Some((&text[..text.len() - 2], EXTENSIONS[usize::from(digit - b'1')])),
        _ => None,
    }
}

/// The number of digits to which a range that starts with this number pads its numbers.
pub(super) fn range_width(start: &str) -> usize {
    if start.starts_with('0') { start.len() } else { 0 }
}

//! A file for each frame that lies in the output folder, and that no other frame has on any file system.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::Diagnostic;
use crate::diagnostic::count;
use crate::files::path::fold;

#[derive(Default)]
pub(super) struct FileNames {
    /// Both are folded.
    files: HashSet<String>,
    folders: HashSet<String>,
    /// How many folders have been tried for a name, by the path in the first.
    tries: HashMap<String, usize>,
    /// The frames of this descriptor that did not get their own names, and their files: those that no file can have, and
    /// those that were taken.
    changed: [Vec<(String, String)>; 2],
}

/// The name as a path that stays inside, with `_` for what would not.
fn plain(name: &str) -> String {
    let is_refused = |c: char| c.is_control() || cfg!(windows) && "<>:\"|?*".contains(c);
    let parts = name.split(['/', '\\']).filter(|part| !["", "."].contains(part));
    let fixed = |part: &str| match part {
        ".." => "_".to_owned(),
        _ if cfg!(windows) && is_device(part) => format!("_{}", part.replace(is_refused, "_")),
        _ if cfg!(windows) && part.ends_with(['.', ' ']) => part.replace(is_refused, "_") + "_",
        _ => part.replace(is_refused, "_"),
    };
    let parts: Vec<String> = parts.map(fixed).collect();
    if parts.is_empty() { "_".to_owned() } else { parts.join("/") }
}

/// Whether Windows takes this name, with any extension, for a device.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"aux" | b"con" | b"nul" | b"prn" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    )
}

impl FileNames {
    /// A name that is taken goes into a folder that is named after the descriptor.
    pub fn claim(&mut self, descriptor: &Path, frame: &str) -> String {
        let name = plain(frame);
        let has_extension =
            name.len().checked_sub(4).and_then(|at| name.get(at..)).is_some_and(|end| end.eq_ignore_ascii_case(".png"));
        let own = if has_extension { name.clone() } else { format!("{name}.png") };
        let folder = plain(&descriptor.file_stem().unwrap_or_default().to_string_lossy());
        let mut file = own.clone();
        while !self.take(&fold(&file)) {
            let tries = self.tries.entry(fold(&format!("{folder}/{own}"))).or_default();
            *tries += 1;
            file = if *tries == 1 { format!("{folder}/{own}") } else { format!("{folder}-{tries}/{own}") };
        }
        if file != own || name != frame.trim_start_matches("./").replace('\\', "/") {
            self.changed[usize::from(file != own)].push((frame.to_owned(), file.clone()));
        }
        file
    }

    fn take(&mut self, file: &str) -> bool {
        let folders = || file.match_indices('/').map(|(end, _)| &file[..end]);
        let is_free = !self.folders.contains(file) && !folders().chain([file]).any(|path| self.files.contains(path));
        if is_free {
            self.files.insert(file.to_owned());
            self.folders.extend(folders().map(str::to_owned));
        }
        is_free
    }

    /// A warning for each kind of change since the last call, and a note for each frame.
    pub fn changes(&mut self, descriptor: &Path) -> Vec<Diagnostic> {
        let kinds = [
            ("that no file in the output folder can have", "rename the files if the game needs other names"),
            ("that another frame has", "unpack each atlas into a folder of its own to keep the names"),
        ];
        let mut all = Vec::new();
        for (changed, (why, remedy)) in std::mem::take(&mut self.changed).into_iter().zip(kinds) {
            let Some((frame, file)) = changed.first() else { continue };
            let cause =
                format!("renamed {} with a name {why}, such as {frame:?} to {file}", count(changed.len(), "frame"));
            all.push(Diagnostic::warning(cause).help(remedy));
            all.extend(changed.iter().map(|(frame, file)| Diagnostic::note(format!("the frame {frame:?} is {file}"))));
        }
        all.into_iter().map(|one| one.file(descriptor.display())).collect()
    }
}

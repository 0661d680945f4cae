//! Which scripts can share a file, and the text of that file. Joined scripts do what they did one after the other, except that
//! an exception at the top level of one also stops the rest.

use std::collections::BTreeSet;

use aigrette::formats::source_map::{self, JoinedMap};
use aigrette::refs::TopLevel;
use aigrette::{Context, File, ProjectPath, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

/// Globals of the browser that games often declare again. An earlier script may use the browser's inside a function.
const BUILT_INS: &str = "Animation Audio Event Image Map Node Option Promise Range Request Screen Set Symbol Text Touch WeakMap \
    Worker close fetch open parseFloat parseInt requestAnimationFrame stop";

pub fn top_level(file: &File, cx: &Context) -> Result<TopLevel> {
    cx.cached_by_key(file.contents(), |work| {
        work.describe(format_args!("the globals of {}", file.path()), [file]);
        Ok(TopLevel::of(&file.contents().bytes()?))
    })
}

pub struct Script {
    pub file: File,
    pub top: TopLevel,
    /// Whether it is Egret's loader, whose computed paths Aigrette knows and ignores.
    pub is_loader: bool,
    /// Whether it computes paths that lead to files.
    pub computes_paths: bool,
}

/// Scripts that follow each other and can share a file.
#[derive(Default)]
pub struct Bundle {
    pub scripts: Vec<Script>,
    /// The globals that they declare, test or set.
    known: BTreeSet<String>,
}

impl Bundle {
    /// Why the script would mean something else at the end of this file, as a clause.
    pub fn conflict(&self, next: &Script) -> Option<String> {
        let first = self.scripts.first()?;
        let any = |is_so: fn(&Script) -> bool| self.scripts.iter().any(is_so);
        let declared_again = next.top.variables.iter().find(|name| {
            self.scripts.iter().any(|one| one.top.lexical.contains(*name) || one.top.tested.contains(*name))
        });
        if first.top.is_strict != next.top.is_strict {
            Some("only one of them is in strict mode".to_owned())
        } else if let Some(name) = next
            .top
            .hoisted
            .iter()
            .find(|name| self.known.contains(*name) || BUILT_INS.split(' ').any(|own| own == *name))
            .or(declared_again)
        {
            Some(format!("both use the global `{name}`, which would exist too early"))
        } else {
            let hides_paths =
                next.is_loader && any(|one| one.computes_paths) || next.computes_paths && any(|one| one.is_loader);
            hides_paths
                .then(|| "the paths that one of them computes would be taken for those of Egret's loader".to_owned())
        }
    }

    pub fn push(&mut self, script: Script) {
        let TopLevel { variables, hoisted, probed, tested, .. } = &script.top;
        self.known.extend(variables.iter().chain(hoisted).chain(probed).chain(tested).cloned());
        self.scripts.push(script);
    }

    /// Adds the joined file to the chain, with a source map if any script has one. It gives the maps of the scripts.
    pub fn write(&self, path: &ProjectPath, cx: &mut Context) -> Result<Vec<ProjectPath>> {
        let (mut text, mut joined, mut old_maps) = (String::new(), JoinedMap::default(), Vec::new());
        let (mut names_map, mut needs_mark) = (false, false);
        let mut parts = Vec::new();
        for Script { file, top, .. } in &self.scripts {
            let mut code = file.contents().text()?;
            // A byte-order mark makes a script UTF-8 on a page of any encoding.
            needs_mark |= !code.is_ascii() && file.contents().start(3)? == "\u{FEFF}".as_bytes();
            let comment = source_map::comment(&code).map(|(span, url)| (span, url.to_owned()));
            let url = comment.as_ref().map(|(_, url)| url.as_str());
            let map = match url.and_then(|url| url.strip_prefix("data:")) {
                Some(data) => inline_map(data).map(|map| (map, file.path().clone())),
                None => cx
                    .map_of(file, url.map(str::as_bytes))
                    .and_then(|map| Some((map.contents().text().ok()?, map.path().clone()))),
            };
            names_map |= map.is_some() && comment.is_some();
            old_maps.extend(map.iter().map(|(_, place)| place.clone()).filter(|place| place != file.path()));
            comment.into_iter().for_each(|(span, _)| code.replace_range(span, ""));
            parts.push((code, top, map));
        }
        let has_maps = parts.iter().any(|(.., map)| map.is_some());
        for (code, top, map) in parts {
            let code = code.trim_end();
            // Nothing is added where nothing is needed, so that the file is no larger than its parts.
            let part = match (top.ends_with_semicolon, top.ends_with_comment || has_maps) {
                (true, false) => code.to_owned(),
                (true, true) => format!("{code}\n"),
                (false, _) => format!("{code}\n;{}", if has_maps { "\n" } else { "" }),
            };
            let folder = map.as_ref().map(|(_, place)| place.url_from(path.folder())).unwrap_or_default();
            let folder = &folder[..folder.rfind('/').map_or(0, |slash| slash + 1)];
            joined.push(&part, map.as_ref().map(|(map, _)| (map.as_str(), folder)));
            text += &part;
        }
        if let Some(map) = joined.finish() {
            let place = path.sibling(&format!("{}.map", path.name()))?;
            text.extend(names_map.then(|| format!("//# sourceMappingURL={}\n", place.url_from(path.folder()))));
            cx.create_file(place, map)?;
        }
        cx.create_file(path, if needs_mark { format!("\u{FEFF}{text}") } else { text })?;
        Ok(old_maps)
    }
}

fn inline_map(data_url: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(data_url.split_once(";base64,")?.1).ok()?).ok()
}

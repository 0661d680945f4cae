//! The URLs that a script loads without spelling them.

use super::outline::{Call, Term, TermKind};
use super::values::Tracer;
use crate::engines::pack::implied_extensions;
use crate::formats::url;
use crate::refs::link::{Link, Strength};

/// Phaser makes the URL of a key: `load.image("logo")` loads `logo.png`.
pub(super) fn from_keys(tracer: &Tracer) -> Vec<Link> {
    let mut links = Vec::new();
    for call in tracer.outline.calls.iter().filter(|call| call.receiver == b"load") {
        let extensions = lacking(call, tracer);
        if extensions.is_empty() {
            continue;
        }
        let keys = tracer.trace(call.terms.start..call.commas[0].unwrap_or(call.terms.end), false);
        let is_known = !keys.texts.is_empty() && keys.constants.is_empty() && keys.functions.is_empty();
        for extension in extensions {
            links.extend(keys.texts.iter().map(|key| Link::unplaced(format!("{key}.{extension}"), Strength::Computed)));
            links.extend((!is_known).then(|| Link::unplaced(format!(".{extension}"), Strength::Extension)));
        }
    }
    links
}

/// The extensions of the files for which this call of Phaser's loader has no URL.
fn lacking(call: &Call, tracer: &Tracer) -> Vec<String> {
    let terms = &tracer.outline.terms;
    let is_stated = |argument: usize| {
        let end = call.commas.get(argument + 1).copied().flatten().unwrap_or(call.terms.end);
        let is_nothing = |term: &Term| {
            matches!(&term.kind, TermKind::Name(b"null" | b"undefined" | b"void"))
                || matches!(&term.kind, TermKind::Text(text) if text.is_empty())
        };
        call.commas.get(argument).copied().flatten().is_some_and(|start| !terms[start..end].iter().all(is_nothing))
    };
    // The call may take an object with these fields in the place of its arguments.
    let fields =
        |name: &str| tracer.bindings_of(name.as_bytes()).iter().filter(|one| call.terms.contains(&one.terms.start));
    let has_field = |name: &str| {
        fields(name).next().is_some()
            || terms[call.terms.clone()]
                .iter()
                .any(|term| matches!(term.kind, TermKind::Name(own) if own == name.as_bytes()))
    };
    let implied = implied_extensions(&String::from_utf8_lossy(call.name)).enumerate();
    let lacking =
        implied.filter(|&(argument, (field, ..))| !is_stated(argument) && !has_field(field) && !has_field("url"));
    let extensions = lacking
        .flat_map(|(_, (_, key, default))| fields(key).filter_map(|one| tracer.only_text(one)).chain([*default]));
    extensions.map(str::to_owned).collect()
}

/// A script that reads its own URL may put another ending on it: `game.js` loads `game_bg.wasm`.
pub(super) fn from_own_url(terms: &[Term]) -> Vec<Link> {
    let reads_own_url = terms.windows(2).any(|pair| {
        let [first, second] = [&pair[0], &pair[1]].map(|term| match term.kind {
            TermKind::Name(word) | TermKind::Receiver(word) => word,
            TermKind::Text(_) => b"",
        });
        matches!((first, second), (_, b"currentScript" | b"__filename") | (b"meta", b"url") | (b"self", b"location"))
    });
    let endings = terms.iter().filter(|_| reads_own_url).filter_map(|term| match &term.kind {
        TermKind::Text(text) if ["wasm", "data"].contains(&&**text) => Some(format!(".{text}")),
        TermKind::Text(text)
            if text.starts_with(['.', '_', '-']) && !text.contains('/') && url::has_extension(text) =>
        {
            Some(text.clone())
        }
        _ => None,
    });
    endings.map(|ending| Link::unplaced(ending, Strength::OwnName)).collect()
}

/// A library may find its own `<script>` tag by its name, as in `/editor\.js/.test(script.src)`.
pub(super) fn from_regex(regex: &[u8]) -> Option<Link> {
    let end =
        regex.windows(4).position(|window| window == br"\.js").filter(|&at| !regex[at + 4..].starts_with(b"on"))?;
    let length =
        regex[..end].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric() || br"_-.\".contains(byte)).count();
    let stem = String::from_utf8_lossy(&regex[end - length..end]).replace('\\', "");
    stem.starts_with(char::is_alphanumeric).then(|| Link::unplaced(format!("{stem}.js"), Strength::Computed))
}

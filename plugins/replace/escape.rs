//! Keeps a value text: it cannot end the string, the attribute, the comment or the element that it is put into.

use std::ops::Range;

use aigrette::ProjectPath;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Escape {
    /// For a string of JavaScript or JSON.
    Script,
    /// For text or an attribute of HTML or XML.
    Markup,
    /// For a string of CSS.
    Style,
    /// As they are.
    None,
}

impl Escape {
    pub fn apply(self, value: &str) -> String {
        let spell = |c: char| match (self, u32::from(c)) {
            _ if c.is_ascii_alphanumeric() || "._-+/:,@".contains(c) => c.to_string(),
            // An attribute without quotes would end there.
            (Self::None, _) | (Self::Script | Self::Style, 0x20) => c.to_string(),
            (Self::Script, _) => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
            (Self::Markup, code) => format!("&#{code};"),
            (Self::Style, code) => format!("\\{code:x} "),
        };
        value.chars().map(spell).collect()
    }
}

/// The language of each part of a file.
pub struct Surroundings {
    own: Escape,
    /// The scripts and styles in a page.
    inner: Vec<(Range<usize>, Escape)>,
}

impl Surroundings {
    pub fn of(path: &ProjectPath, bytes: &[u8]) -> Self {
        let is_page = path.has_extension(&["html", "htm", "xhtml", "vue", "svelte"]);
        let own = match &*path.extension().unwrap_or_default().to_lowercase() {
            "xml" | "svg" | "exml" | "tmx" | "plist" => Escape::Markup,
            // Tiled's tilesets have the extension `tsx` too.
            _ if is_page || bytes.trim_ascii_start().starts_with(b"<?xml") => Escape::Markup,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Escape::Script,
            "json" | "jsonc" | "json5" | "tmj" | "tsj" | "ldtk" | "gltf" | "webmanifest" => Escape::Script,
            "css" => Escape::Style,
            _ if serde_json::from_slice::<IgnoredAny>(bytes).is_ok() => Escape::Script,
            _ => Escape::None,
        };
        Self { own, inner: if is_page { raw_elements(bytes) } else { Vec::new() } }
    }

    pub fn at(&self, offset: usize) -> Escape {
        self.inner.iter().find(|(span, _)| span.contains(&offset)).map_or(self.own, |&(_, escape)| escape)
    }
}

/// A mistake here spells a value wrongly, but lets none out: neither escape leaves a quote or a `<`.
fn raw_elements(page: &[u8]) -> Vec<(Range<usize>, Escape)> {
    let (page, mut found, mut at) = (page.to_ascii_lowercase(), Vec::new(), 0);
    let find = |text: &str, from: usize| {
        page[from..].windows(text.len()).position(|some| some == text.as_bytes()).map_or(page.len(), |at| from + at)
    };
    while at < page.len() {
        let elements = [
            ("<script", "</script", Escape::Script),
            ("<style", "</style", Escape::Style),
            ("<!--", "-->", Escape::Markup),
        ];
        let opens = |start: &str| {
            let ends_name = |next: &u8| start == "<!--" || next.is_ascii_whitespace() || b"/>".contains(next);
            page[at..].strip_prefix(start.as_bytes()).and_then(<[u8]>::first).is_some_and(ends_name)
        };
        if let Some((start, end, escape)) = elements.into_iter().find(|(start, ..)| opens(start)) {
            let inside = if start == "<!--" { at } else { find(">", at) };
            at = find(end, inside);
            found.push((inside..at, escape));
        }
        at += 1;
    }
    found
}

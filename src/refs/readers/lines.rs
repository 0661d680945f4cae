//! The formats that name their pages on lines of text: BMFont's fonts, Spine's atlases, Unity's tpsheets and Godot's
//! resources. They are read as bytes, since a font's name is often in a legacy encoding.

use crate::engines::egret::names;
use crate::formats::variant::split_ending;
use crate::formats::{Atlas, godot, url};
use crate::refs::link::{Document, Link, Role, Strength, Syntax};
use crate::texture::Image;

/// Each line without the space around it, and its offset.
fn lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    bytes.split(|&byte| byte == b'\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len() + 1);
        Some((start + line.len() - line.trim_ascii_start().len(), line.trim_ascii()))
    })
}

fn link(start: usize, url: &[u8]) -> Link {
    Link::new(start..start + url.len(), String::from_utf8_lossy(url), Syntax::Plain)
}

pub(crate) fn font(bytes: &[u8]) -> Document {
    let pages = lines(bytes).filter(|(_, line)| line.starts_with(b"page ")).filter_map(|(start, line)| {
        let value = line.windows(6).position(|window| window == b" file=")? + 6;
        let (value, end) = if line.get(value) == Some(&b'"') { (value + 1, b'"') } else { (value, b' ') };
        let page = link(start + value, line[value..].split(|&byte| byte == end).next()?);
        Some([Link::unplaced(names::derived(&page.url), Strength::Companion), page])
    });
    Document::new(Role::Descriptor, pages.flatten().collect())
}

/// A page is the first line that is no `key: value`, and the first after each blank line. `None` when the text is no atlas.
pub(crate) fn spine_atlas(bytes: &[u8]) -> Option<Document> {
    let (mut links, mut is_due, mut has_fields) = (Vec::new(), true, false);
    for (start, line) in lines(bytes) {
        let is_image =
            || Image::EXTENSIONS.iter().any(|end| line.to_ascii_lowercase().ends_with(format!(".{end}").as_bytes()));
        let is_field = line.contains(&b':') && !(is_due && is_image());
        if is_due && !is_field && !line.is_empty() {
            let page = link(start, line);
            // A loader puts the folder before the name, so a colon in it starts no scheme.
            let page = if url::is_external(&page.url) && !page.url.contains("//") {
                Link::unplaced(format!("./{}", page.url), Strength::Mention)
            } else {
                page
            };
            links.extend([Link::unplaced(names::derived(&page.url), Strength::Companion), page]);
        }
        has_fields |= is_field;
        is_due = line.is_empty() || is_due && is_field;
    }
    has_fields.then(|| Document::new(Role::SpineAtlas, links))
}

/// `None` when the text names no page.
pub(crate) fn tpsheet(bytes: &[u8]) -> Option<Document> {
    let pages = lines(bytes).filter_map(|(start, line)| {
        let value = line.strip_prefix(b":texture=").or_else(|| line.strip_prefix(b":normalmap="))?;
        (!value.is_empty()).then(|| link(start + line.len() - value.len(), value))
    });
    Some(Document::new(Role::Descriptor, pages.collect())).filter(|document| !document.links.is_empty())
}

pub(crate) fn godot(bytes: &[u8]) -> Document {
    let pages = lines(bytes).filter_map(|(start, line)| {
        let rest = line.strip_prefix(godot::PAGE_START.as_bytes())?;
        let written = &rest[..rest.windows(7).rposition(|window| window == b"\" type=")?];
        let path: String = serde_json::from_slice(&[b"\"", written, b"\""].concat()).ok()?;
        let start = start + godot::PAGE_START.len();
        Some(Link::new(start..start + written.len(), path, Syntax::Json))
    });
    Document::new(Role::Descriptor, pages.collect())
}

/// The pages in a descriptor of a plugin's format or of a template. We cannot parse it, but we know the pages' names, to which
/// a later command may have added a hash.
pub(crate) fn pages_of(atlas: &Atlas, bytes: &[u8]) -> Document {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"-_.@".contains(byte);
    let is_page = |word: &str| {
        let files = atlas.pages.iter().flat_map(|page| [&page.file].into_iter().chain(&page.normal_map));
        files.map(|file| split_ending(file)).any(|(stem, ending)| {
            let hash = word.strip_prefix(stem).and_then(|rest| rest.strip_suffix(ending));
            hash.is_some_and(|hash| {
                hash.is_empty()
                    || hash.strip_prefix('.').is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
            })
        })
    };
    let mut start = 0;
    let words = bytes.split(|byte| !is_in_name(byte)).map(|word| {
        start += word.len() + 1;
        link(start - word.len() - 1, word)
    });
    Document::new(Role::Descriptor, words.filter(|word| is_page(&word.url)).collect())
}
#[cfg(test)]
mod tests {
    use super::*;

    fn pages(read: fn(&[u8]) -> Option<Document>, text: &str) -> Vec<&str> {
        let links = read(text.as_bytes()).unwrap().links.into_iter();
        links.filter(|link| link.strength == Strength::Strong).map(|link| &text[link.span]).collect()
    }

    #[test]
    fn a_font_has_a_line_for_each_page() {
        let text =
            "info face=\"file=x\"\r\ncommon pages=2\r\npage id=0 file=\"a b.png\"\r\npage id=1 file=c.png x=1\r\n";
        assert_eq!(pages(|bytes| Some(font(bytes)), text), ["a b.png", "c.png"]);
        assert_eq!(crate::formats::FileFormat::of_contents(b"page id=0 file=a.png"), crate::formats::FileFormat::Text);
    }

    #[test]
    fn the_regions_of_an_atlas_are_no_pages() {
        let text =
            "\r\nscale: 1\r\na.png\r\nsize: 1,1\r\nhead.png\r\n  xy: 0, 0\r\n \r\nb 2.png\r\n\tsize: 1,1\r\narm\r\n";
        assert_eq!(pages(spine_atlas, text), ["a.png", "b 2.png"]);
    }
}

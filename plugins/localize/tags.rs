//! Finds the language in a path: `logo.fr.png` and `fr/logo.png` are both the French `logo.png`.

use aigrette::ProjectPath;

/// A tag in the form in which tags are compared: `pt_BR` and `pt-br` are one.
pub fn folded(tag: &str) -> String {
    tag.to_ascii_lowercase().replace('_', "-")
}

/// The tag, and then the more general ones: `zh-Hant-TW`, `zh-Hant`, `zh`.
pub fn fallbacks(tag: &str) -> Vec<String> {
    let tag = folded(tag);
    std::iter::successors(Some(tag.as_str()), |tag| Some(tag.rsplit_once('-')?.0)).map(str::to_owned).collect()
}

/// The path without its tag, and that tag, if it has one of `known`. A tag in the name counts before a folder.
pub fn split(path: &ProjectPath, known: &[String]) -> Option<(ProjectPath, String)> {
    let tag_of = |text: &str| Some(folded(text)).filter(|tag| known.contains(tag));
    let name = path.name();
    for (dot, _) in name.match_indices('.').filter(|&(dot, _)| dot > 0) {
        // A scale may follow the tag, as in `logo.fr@2x.png`. The last part of a name is its extension.
        let Some(length) = name[dot + 1..].find(['.', '@']) else { break };
        if let Some(tag) = tag_of(&name[dot + 1..][..length]) {
            return Some((path.sibling(&[&name[..dot], &name[dot + 1 + length..]].concat()).ok()?, tag));
        }
    }
    let mut parts: Vec<&str> = path.as_str().split('/').collect();
    let (index, tag) =
        parts[..parts.len() - 1].iter().enumerate().find_map(|(index, part)| Some((index, tag_of(part)?)))?;
    parts.remove(index);
    Some((ProjectPath::new(&parts.join("/")).ok()?, tag))
}

#[test]
fn a_tag_is_a_part_of_the_name_or_a_folder() {
    let known = ["fr", "pt-br"].map(str::to_owned);
    let plain = |path| split(&ProjectPath::new(path).unwrap(), &known).map(|(plain, tag)| format!("{plain} {tag}"));
    for (path, wanted) in [
        ("a/logo.fr.png", "a/logo.png fr"),
        ("logo.pt_BR@2x.png", "logo@2x.png pt-br"),
        ("logo@2x.FR.png", "logo@2x.png fr"),
        ("panel.fr.9.png", "panel.9.png fr"),
        ("a/fr/b/logo.png", "a/b/logo.png fr"),
    ] {
        assert_eq!(plain(path).as_deref(), Some(wanted));
    }
    for path in ["fr.png", "logo.fr", "logo_fr.png", "france/logo.png", "a/fr"] {
        assert_eq!(plain(path), None, "{path}");
    }
}

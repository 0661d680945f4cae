//! Finds what browsers show of an SVG and the renderer would leave out without a word.

use resvg::usvg::roxmltree::{Document, Node};

use super::super::limits::cannot_draw;
use crate::Result;

const SVG: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";

const TO_PATHS: &str = "convert the text to paths (in Inkscape: Path > Object to Path), so that no font is needed";
const SIMPLIFY: &str = "save the drawing without it, or keep the file an SVG with `svg = \"keep\"`";
const EMBED: &str = "copy what it refers to into this file";

/// The feature and the remedy.
type Unknown = (String, &'static str);

/// An error for the first feature that we cannot draw.
pub fn check(document: &Document) -> Result<()> {
    let unknown = shown_elements(document).find_map(|node| Some((node, of_element(node)?)));
    let style_sheet = document.root().children().find(|node| node.pi().is_some_and(|pi| pi.target == "xml-stylesheet"));
    let unknown = unknown.or(style_sheet.map(|node| (node, ("an external style sheet".to_owned(), EMBED))));
    unknown.map_or(Ok(()), |(node, (feature, remedy))| {
        Err(cannot_draw(feature, remedy).at(document.input_text(), node.range().start))
    })
}

/// The elements of SVG's namespace, without hidden layers. Editors keep their own data in other namespaces.
pub fn shown_elements<'a>(document: &'a Document) -> impl Iterator<Item = Node<'a, 'a>> {
    let is_hidden = |node: Node| {
        let stated = declarations(node.attribute("style").unwrap_or_default()).filter(|(name, _)| *name == "display");
        stated.last().map(|(_, value)| value).or(node.attribute("display")) == Some("none")
    };
    // Illustrator has its private data in an element that requires an extension which no browser has.
    let is_skipped = move |node: Node| is_hidden(node) || node.has_attribute("requiredExtensions");
    let elements = document.descendants().filter(Node::is_element);
    let elements = elements.filter(|node| node.tag_name().namespace().is_none_or(|namespace| namespace == SVG));
    elements.filter(move |node| !node.ancestors().any(is_skipped))
}

pub fn href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let under = |namespace| node.attributes().find(|one| one.name() == "href" && one.namespace() == namespace);
    under(None).or_else(|| under(Some(XLINK))).map(|attribute| attribute.value())
}

fn of_element(node: Node) -> Option<Unknown> {
    let name = node.tag_name().name();
    let text = || node.descendants().filter(Node::is_text).filter_map(|text| text.text()).collect::<String>();
    let own = match name {
        "text" | "flowRoot" if !text().trim().is_empty() => Some((format!("the text in `<{name}>`"), TO_PATHS)),
        "animate" | "animateColor" | "animateMotion" | "animateTransform" | "set" => {
            Some((format!("the animation `<{name}>`"), SIMPLIFY))
        }
        "foreignObject" | "hatch" | "mesh" | "meshgradient" | "script" => Some((format!("`<{name}>`"), SIMPLIFY)),
        "style" => of_style_sheet(&text()),
        "a" | "image" | "feImage" => None,
        _ => href(node).filter(|url| !url.trim_start().starts_with('#')).map(link),
    };
    let mut attributes = node.attributes().filter(|attribute| attribute.namespace().is_none());
    own.or_else(|| {
        attributes.find_map(|attribute| match attribute.name() {
            "style" => declarations(attribute.value()).find_map(of_css),
            "href" | "id" | "class" | "d" => None,
            name if name.starts_with("data-") || name.starts_with("aria-") => None,
            name => of_property(name, attribute.value()),
        })
    })
}

fn link(url: &str) -> Unknown {
    (format!("the link to `{}`", url.chars().take(80).collect::<String>()), EMBED)
}

fn declarations(css: &str) -> impl Iterator<Item = (&str, &str)> {
    css.split(';').filter_map(|one| one.split_once(':')).map(|(name, value)| (name.trim(), value.trim()))
}

fn of_style_sheet(css: &str) -> Option<Unknown> {
    let comments_gone = css.split("/*").enumerate().map(|(index, part)| match index {
        0 => part,
        _ => part.split_once("*/").map_or("", |(_, after)| after),
    });
    let css: String = comments_gone.collect();
    const RULES: [&str; 5] = ["@import", "@keyframes", "@layer", "@media", "@supports"];
    if let Some(rule) = RULES.into_iter().find(|rule| css.contains(rule)) {
        return Some((format!("the CSS rule `{rule}`"), SIMPLIFY));
    }
    let mut rules = css.split('}').filter_map(|rule| rule.split_once('{'));
    rules.find_map(|(selector, body)| {
        const SELECTORS: [&str; 12] =
            [":root", ":nth-", ":last-", ":only-", "-of-type", ":not(", ":is(", ":where(", "^=", "$=", "*=", " ~ "];
        match SELECTORS.iter().any(|part| selector.contains(part)) {
            true => Some((format!("the CSS selector `{}`", selector.trim()), SIMPLIFY)),
            // Only text needs a font, and text is an error of its own.
            false if selector.contains("@font-face") => None,
            false => declarations(body).find_map(of_css),
        }
    })
}

/// Some properties are read only as attributes, and CSS gives transforms units.
fn of_css((name, value): (&str, &str)) -> Option<Unknown> {
    let is_unknown = match name {
        "cx" | "cy" | "d" | "r" | "rx" | "ry" | "x" | "y" => true,
        "rotate" | "scale" | "translate" => value != "none",
        "transform" => ["deg", "px", "rad", "turn", "%", "3d", "X(", "Y("].iter().any(|part| value.contains(part)),
        _ => false,
    };
    if is_unknown { Some((format!("`{name}: {value}` in CSS"), SIMPLIFY)) } else { of_property(name, value) }
}

/// Whether a length has a unit that SVG 1.1 lacks, such as `rem` or `vw`.
fn has_new_unit(length: &str) -> bool {
    const UNITS: [&str; 13] = ["cap", "ch", "ic", "lh", "Q", "rem", "rlh", "vb", "vh", "vi", "vmax", "vmin", "vw"];
    length.trim().rsplit(|c: char| c.is_ascii_digit()).next().is_some_and(|unit| UNITS.contains(&unit))
}

/// Whether it is a colour such as `rgba(0, 127, 0, 50%)` or `rgb(0 127 0 / 50%)`, which the renderer would draw black.
fn has_alpha_in_percent(color: &str) -> bool {
    let alpha = color.split_once('/').map(|(_, alpha)| alpha).or_else(|| color.split(',').nth(3));
    alpha.is_some_and(|alpha| alpha.contains('%')) && !color.contains("url(")
}

fn of_property(name: &str, value: &str) -> Option<Unknown> {
    const FUNCTIONS: [&str; 9] =
        ["var(", "calc(", "color(", "color-mix(", "hwb(", "lab(", "lch(", "light-dark(", "-gradient("];
    let urls = value.split("url(").skip(1).map(|rest| rest.trim_start_matches([' ', '"', '\'']));
    if let Some(url) = { urls }.find(|url| !url.starts_with('#') && name != "cursor") {
        return Some(link(url.split(['"', '\'', ')']).next().unwrap_or(url)));
    }
    let is_unknown = match name {
        "vector-effect" => value != "none",
        "transform-box" => value != "view-box",
        "clip-path" => value.contains('(') && !value.contains("url("),
        "in" | "in2" => ["BackgroundImage", "BackgroundAlpha", "FillPaint", "StrokePaint"].contains(&value),
        "color" | "fill" | "flood-color" | "stop-color" | "stroke" if has_alpha_in_percent(value) => true,
        "mix-blend-mode" => value.starts_with("plus-"),
        "cx" | "cy" | "font-size" | "height" | "r" | "rx" | "ry" | "stroke-width" | "width" | "x" | "y"
            if has_new_unit(value) =>
        {
            true
        }
        // A custom property does nothing until `var` reads it.
        _ => !name.starts_with("--") && FUNCTIONS.iter().any(|function| value.contains(function)),
    };
    is_unknown.then(|| (format!("`{name}: {value}`"), SIMPLIFY))
}

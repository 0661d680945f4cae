//! Numbers and lists in descriptors, with errors that name the field.

use serde_json::Value;

use super::regions::broken;
use crate::Result;
use crate::texture::Size;

/// No size, place or index is anywhere near this.
const LARGEST: f64 = 1e9;

fn sane(number: Option<f64>) -> Option<f64> {
    number.filter(|number| number.abs() < LARGEST)
}

pub(crate) fn number(holder: &Value, key: &str) -> Result<f64> {
    let value = &holder[key];
    sane(value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()))
        .ok_or_else(|| broken(format!("`{key}` is no number")))
}

pub(crate) fn pair(holder: &Value, keys: [&str; 2]) -> Result<[f64; 2]> {
    Ok([number(holder, keys[0])?, number(holder, keys[1])?])
}

/// Some exports of Unity wrap each list in an object.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().or_else(|| value["Array"].as_array()).map_or(&[], Vec::as_slice)
}

/// All numbers of a list, or of a list of lists.
pub(crate) fn numbers(holder: &Value, key: &str) -> Result<Vec<f64>> {
    let items =
        list(&holder[key]).iter().flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
    items
        .map(|item| sane(item.as_f64()).ok_or_else(|| broken(format!("`{key}` has something that is no number"))))
        .collect()
}

/// The numbers in a text such as `{{1,2},{3,4}}` or `1, 2`.
pub(crate) fn spelt(text: &str) -> Option<Vec<f64>> {
    let words = text.split(|c: char| c.is_whitespace() || "{},;".contains(c)).filter(|word| !word.is_empty());
    words.map(|word| sane(word.parse().ok())).collect()
}

/// A flag, which Unity may write as a number.
pub(crate) fn is_set(value: &Value) -> bool {
    value.as_bool().unwrap_or_else(|| value.as_f64().is_some_and(|number| number != 0.0))
}

/// The PathID in a reference of Unity's, unless it leads nowhere.
pub(crate) fn path_id(reference: &Value) -> Option<i64> {
    let id = &reference["m_PathID"];
    id.as_i64().or_else(|| id.as_str()?.parse().ok()).filter(|&id| id != 0)
}

/// `None` for the empty size that stands for an unknown one.
pub(crate) fn size([w, h]: [f64; 2]) -> Option<Size> {
    Some(Size { w: w as u32, h: h as u32 }).filter(|size| size.area() > 0)
}

/// A number to write: with six decimals at most, and never `-0`.
pub(crate) fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}

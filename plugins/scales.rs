//! The scales in which `atlas` and `variants` write a picture. The first is the one that a loader gets when it does not choose.

use aigrette::{Diagnostic, Result};

pub const RANGE: std::ops::RangeInclusive<f64> = 0.05..=16.0;

/// The scales, from the one nearest to 1 on. Without any it is that of the sources.
pub fn scales(listed: &[f64], source: f64) -> Result<Vec<f64>> {
    let mut scales = if listed.is_empty() { vec![source] } else { listed.to_vec() };
    if let Some(odd) = scales.iter().chain([&source]).find(|scale| !RANGE.contains(*scale)) {
        return Err(Diagnostic::error(format!("{odd} is no scale")).help("choose from 0.05 to 16, such as 0.5 or 2"));
    }
    let distance = |scale: f64| scale.max(1.0 / scale);
    scales.sort_by(|a, b| distance(*a).total_cmp(&distance(*b)).then(b.total_cmp(a)));
    scales.dedup();
    Ok(scales)
}

//! Makes a PNG page from its last version, so that a repaint decodes a few sprites and compresses a few rows.
//!
//! A PNG page is compressed in strips of rows. Each strip has a digest of all that is drawn on it, and is copied only from a
//! strip with the same digest. So the result equals a clean build, even if the cache has an older page.

use std::ops::Range;

use aigrette::texture::{EncodeOptions, PngFile, StripTable};
use aigrette::{Batch, Contents, Digest, ProjectPath, Result, Work};

use super::canvas::{Canvas, look};
use super::layout::Paste;

/// The page as a lossless PNG.
pub fn png(canvas: &Canvas, options: &EncodeOptions, work: &mut Work) -> Result<Contents> {
    let name = (canvas.atlas, canvas.index, canvas.size, options);
    let repainted = canvas.cx.hint(&name).map(|earlier| repaint(canvas, options, earlier, work)).transpose()?.flatten();
    let is_repaint = repainted.is_some();
    let whole = || canvas.draw(|_| true, |page, _| page.encode_png(options));
    let PngFile { bytes, strips } = repainted.map_or_else(whole, Ok)?;
    let page = Contents::from(bytes);
    if is_repaint && canvas.cx.is_followed_by("version") && rayon::current_num_threads() > 1 {
        // The hash for the page's name takes as long as the repaint, and the rest of the chain leaves a core idle. A job of
        // rayon could be picked up by the very thread that has to go on. Without a thread, `version` computes the hash.
        let page = page.clone();
        let _ = std::thread::Builder::new().spawn(move || drop(page.md5()));
    }
    if let Some(table) = strips {
        canvas.cx.leave_hint(&name, || {
            let strips = rmp_serde::to_vec(&(digests(canvas, options, &table)?, table))?;
            Ok(Batch(vec![(ProjectPath::new("page")?, page.clone()), (ProjectPath::new("strips")?, strips.into())]))
        })?;
    }
    Ok(page)
}

/// `None` if the earlier version is of no use.
fn repaint(canvas: &Canvas, options: &EncodeOptions, earlier: Batch, work: &mut Work) -> Result<Option<PngFile>> {
    let [(_, page), (_, strips)] = &earlier.0[..] else { return Ok(None) };
    let read = strips.bytes().ok().and_then(|bytes| rmp_serde::from_slice::<(Vec<Digest>, StripTable)>(&bytes).ok());
    let Some((before, table)) = read else { return Ok(None) };
    let stale =
        Vec::from_iter(digests(canvas, options, &table)?.iter().zip(&before).map(|(now, before)| now != before));
    let rows = Vec::from_iter(table.rows().zip(&stale).filter(|(_, is_stale)| **is_stale).map(|(rows, _)| rows));
    if rows.len() == stale.len() {
        return Ok(None);
    }
    let is_needed = |paste: &Paste| rows.iter().any(|rows| touches(canvas, paste, rows));
    let encode = || canvas.draw(is_needed, |page, _| page.encode_strips(options, &table, &stale));
    let (fresh, bytes) = rayon::join(encode, || page.bytes());
    let file = fresh?.zip(bytes.ok()).map(|(fresh, bytes)| fresh.put_into(&bytes, &table)).transpose()?.flatten();
    Ok(file.inspect(|_| canvas.describe(&format!(" in {} of {} strips", rows.len(), stale.len()), work)))
}

/// Whether the sprite, with its border, has a pixel in these rows.
fn touches(canvas: &Canvas, paste: &Paste, rows: &Range<u32>) -> bool {
    let (rect, border) = (paste.slot.rect, canvas.limits.padding);
    rect.y.saturating_sub(border) < rows.end && rows.start < rect.y + rect.h + border
}

/// For each strip, the digest of all that decides its bytes.
fn digests(canvas: &Canvas, options: &EncodeOptions, table: &StripTable) -> Result<Vec<Digest>> {
    let looks = canvas.drawn.iter().map(|one| rmp_serde::to_vec(&look(one))).collect::<Result<Vec<_>, _>>()?;
    // The space between sprites is black if they are all opaque.
    let is_opaque = canvas.drawn.iter().all(|(source, _)| source.measured.is_opaque);
    let of_strip = |rows: Range<u32>| {
        let mut key = rmp_serde::to_vec(&(canvas.size, canvas.limits.padding, options, is_opaque, &rows))?;
        let on_strip = canvas.drawn.iter().zip(&looks).filter(|((_, paste), _)| touches(canvas, paste, &rows));
        on_strip.for_each(|(_, look)| key.extend(look));
        Ok(Digest::of(&key))
    };
    table.rows().map(of_strip).collect()
}

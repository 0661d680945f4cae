//! Android's `.9.png`: a border of one pixel, on whose top and left black marks show what stretches.

use super::image::Pixel;
use super::{Image, Rect, Size};
use crate::{Diagnostic, Result};

impl Image {
    /// The picture inside the border, and its centre that stretches. `None` if it has no such border.
    ///
    /// It is an error if a side has several marks, since engines stretch one part only.
    #[doc(hidden)]
    pub fn nine_patch(&self) -> Result<Option<(Self, Rect)>> {
        let Size { w, h } = self.size();
        let is_mark = |pixel: &Pixel| *pixel == [0, 0, 0, 255];
        // Old tools leave the border white, and red marks a layout's bounds.
        let is_border =
            |pixel: &Pixel| pixel[3] == 0 || is_mark(pixel) || matches!(pixel, [255, 0, 0, 255] | [255, 255, 255, 255]);
        let column = |x: u32| (0..h).map(|y| self.row(y)[x as usize]).collect::<Vec<_>>();
        let sides = [self.row(0).to_vec(), column(0), self.row(h - 1).to_vec(), column(w - 1)];
        if w < 3 || h < 3 || !sides.iter().flatten().all(is_border) || is_mark(&sides[0][0]) {
            return Ok(None);
        }
        let span = |side: &[Pixel], name: &str| {
            let marks: Vec<u32> =
                (0..).zip(&side[1..side.len() - 1]).filter(|(_, p)| is_mark(p)).map(|(at, _)| at).collect();
            match (marks.first(), marks.last()) {
                (Some(&first), Some(&last)) if last - first + 1 == marks.len() as u32 => {
                    Ok(Some((first, last - first + 1)))
                }
                (None, _) => Ok(None),
                _ => {
                    Err(Diagnostic::error(format!("the {name} border has several marks, and engines stretch one part"))
                        .help("join them, or keep one"))
                }
            }
        };
        let (across, down) = (span(&sides[0], "top")?, span(&sides[1], "left")?);
        if across.is_none() && down.is_none() {
            return Ok(None);
        }
        let size = Size { w: w - 2, h: h - 2 };
        let ((x, across), (y, down)) = (across.unwrap_or((0, size.w)), down.unwrap_or((0, size.h)));
        let rgba = (1..h - 1).flat_map(|y| self.row(y)[1..w as usize - 1].as_flattened()).copied().collect();
        Ok(Self::from_rgba(size, rgba).map(|inside| (inside, Rect { x, y, w: across, h: down })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::texture::sprite::tests::drawn;

    fn read(rows: &[&str]) -> Result<Option<(Image, Rect)>> {
        let rows: Vec<String> = rows.iter().map(|row| row.replace('#', "\0")).collect();
        drawn(&rows.iter().map(String::as_str).collect::<Vec<_>>()).nine_patch()
    }

    #[test]
    fn the_marks_on_the_top_and_the_left_give_the_centre() {
        let found = read(&["  ##  ", " abcd#", "#efgh#", " ijkl ", " #### "]).unwrap();
        assert_eq!(found, Some((drawn(&["abcd", "efgh", "ijkl"]), Rect { x: 1, y: 1, w: 2, h: 1 })));
        assert_eq!(read(&["  #  ", " abc ", "     "]).unwrap().unwrap().1, Rect { x: 1, y: 0, w: 1, h: 1 });
    }

    #[test]
    fn other_borders_are_none_or_an_error() {
        for rows in [["aaa", "aba", "aaa"], ["   ", " a ", "   "], ["###", "#a#", "###"]] {
            assert_eq!(read(&rows).unwrap(), None);
        }
        assert!(read(&[" # # ", "#abc ", "     "]).unwrap_err().cause().contains("top border has several"));
    }
}

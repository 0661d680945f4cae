//! The edges and the area of triangles on a page. Frames may share pixels, which count once.

use std::fmt::Write;

use crate::texture::Size;

pub type Triangle = [[f64; 2]; 3];

/// The rings around the triangles, as the `d` of an SVG path. Its inside is theirs by the nonzero rule.
pub fn path(triangles: &[Triangle]) -> String {
    let mut edges: Vec<[[f64; 2]; 2]> = Vec::new();
    for &[a, b, c] in triangles {
        let is_clockwise = (b[0] - a[0]) * (c[1] - a[1]) >= (b[1] - a[1]) * (c[0] - a[0]);
        let [b, c] = if is_clockwise { [b, c] } else { [c, b] };
        for [from, to] in [[a, b], [b, c], [c, a]] {
            // An edge between two triangles comes once in each direction.
            match edges.iter().rposition(|edge| *edge == [to, from]) {
                Some(twin) => drop(edges.swap_remove(twin)),
                None => edges.push([from, to]),
            }
        }
    }
    let mut text = String::new();
    while let Some([start, mut at]) = edges.pop() {
        // Writing to a string cannot fail.
        let _ = write!(text, "M{} {}", start[0] as f32, start[1] as f32);
        while let Some(next) = edges.iter().rposition(|[from, _]| *from == at && at != start) {
            let _ = write!(text, "L{} {}", at[0] as f32, at[1] as f32);
            at = edges.swap_remove(next)[1];
        }
        text.push('Z');
    }
    text
}

/// The number of pixels whose centres lie in a triangle.
pub fn covered(triangles: &[Triangle], size: Size) -> u64 {
    let mut pixels = vec![false; size.area() as usize];
    let first_after = |edge: f64, side: u32| ((edge - 0.5).ceil() as usize).min(side as usize);
    for &[a, b, c] in triangles {
        for row in first_after(a[1].min(b[1]).min(c[1]), size.h)..first_after(a[1].max(b[1]).max(c[1]), size.h) {
            let y = row as f64 + 0.5;
            let crossings = [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| (from[1] <= y) != (to[1] <= y));
            // From its upper end, so that both triangles at an edge get the same number.
            let crossings = crossings.map(|[p, q]| if p[1] < q[1] { [p, q] } else { [q, p] });
            let columns =
                crossings.map(|[p, q]| first_after(p[0] + (q[0] - p[0]) * (y - p[1]) / (q[1] - p[1]), size.w));
            let (left, right) = columns.fold((usize::MAX, 0), |(left, right), x| (left.min(x), right.max(x)));
            pixels[row * size.w as usize..][left.min(right)..right].fill(true);
        }
    }
    pixels.iter().filter(|&&is_covered| is_covered).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quad(x: f64, y: f64, w: f64, h: f64) -> [Triangle; 2] {
        [[[x, y], [x + w, y], [x + w, y + h]], [[x, y], [x, y + h], [x + w, y + h]]]
    }

    #[test]
    fn a_box_has_four_edges() {
        assert_eq!(path(&quad(1.0, 2.0, 3.0, 4.0)), "M1 6L1 2L4 2L4 6Z");
    }

    #[test]
    fn shared_pixels_count_once_and_those_off_the_page_do_not() {
        let triangles = [quad(0.0, 0.0, 7.0, 3.0), quad(5.0, 1.0, 3.0, 3.0), quad(-4.0, 9.0, 6.0, 1e30)].concat();
        assert_eq!(covered(&triangles[..4], Size { w: 10, h: 10 }), 21 + 9 - 4);
        assert_eq!(covered(&triangles, Size { w: 10, h: 10 }), 26 + 2);
    }
}

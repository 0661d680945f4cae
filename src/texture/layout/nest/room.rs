//! What is free on a page, twice: as runs, to find where a form fits, and as bits, to see what lies near it.

use super::super::super::Size;
use super::form::{Form, PixelRun, REACH, Ray};

/// The first and the last of some values of x.
pub(super) type Stretch = (i32, i32);

/// What a ray is worth by the first of its points that is taken, the last for none.
const NEARNESS: [i32; 7] = [100, 85, 65, 45, 25, 10, 0];

pub(super) struct Room {
    pub w: i32,
    pub h: i32,
    /// From this row on, all is free.
    pub frontier: i32,
    /// For each row the starts and ends of its free runs, and the length of the longest.
    free: Vec<Vec<(i32, i32)>>,
    longest: Vec<i32>,
    /// Set where taken, and for `REACH` around the page.
    taken: Vec<u64>,
    words: i32,
}

impl Room {
    pub fn new(size: Size) -> Self {
        let (w, h, rows) = (size.w as i32, size.h as i32, size.h as usize);
        let words = (w + 2 * REACH) / 64 + 1;
        let taken = vec![!0; (words * (h + 2 * REACH)) as usize];
        let mut room = Self { w, h, frontier: 0, free: vec![vec![(0, w)]; rows], longest: vec![w; rows], taken, words };
        (0..h).for_each(|y| room.toggle(PixelRun { y, start: 0, end: w }));
        room
    }

    pub fn put(&mut self, form: &Form, x: i32, y: i32) {
        for run @ PixelRun { y, start, end } in moved(form, x, y) {
            let row = &mut self.free[y as usize];
            let index = row.partition_point(|free| free.1 < end);
            let (first, last) = row[index];
            assert!(first <= start, "a sprite is put where another lies");
            match (first < start, end < last) {
                (true, true) => {
                    row[index].1 = start;
                    row.insert(index + 1, (end, last));
                }
                (true, false) => row[index].1 = start,
                (false, true) => row[index].0 = end,
                (false, false) => drop(row.remove(index)),
            }
            if last - first == self.longest[y as usize] {
                self.longest[y as usize] = row.iter().map(|free| free.1 - free.0).max().unwrap_or(0);
            }
            self.toggle(run);
        }
        self.frontier = self.frontier.max(y + form.h);
    }

    pub fn lift(&mut self, form: &Form, x: i32, y: i32) {
        for run @ PixelRun { y, start, end } in moved(form, x, y) {
            let row = &mut self.free[y as usize];
            let first = row.partition_point(|free| free.1 < start);
            let met = first..first + row[first..].iter().take_while(|free| free.0 <= end).count();
            let whole = row[met.clone()].iter().fold((start, end), |all, free| (all.0.min(free.0), all.1.max(free.1)));
            row.splice(met, [whole]);
            self.longest[y as usize] = self.longest[y as usize].max(whole.1 - whole.0);
            self.toggle(run);
        }
    }

    fn toggle(&mut self, PixelRun { y, start, end }: PixelRun) {
        let (start, end) = (start + REACH, end + REACH);
        for word in start / 64..=(end - 1) / 64 {
            let (low, high) = ((start - word * 64).max(0), (end - word * 64).min(64));
            self.taken[((y + REACH) * self.words + word) as usize] ^= !0 >> (64 - (high - low)) << low;
        }
    }

    fn is_free(&self, PixelRun { y, start, end }: PixelRun) -> bool {
        let origin = (y + REACH) * self.words * 64 + REACH;
        let (first, last) = ((origin + start).cast_unsigned() as usize, (origin + end - 1).cast_unsigned() as usize);
        let (head, tail) = (!0 << (first % 64), !0 >> (63 - last % 64));
        match &self.taken[first / 64..=last / 64] {
            [left, middle @ .., right] => left & head | right & tail == 0 && middle.iter().all(|&word| word == 0),
            words => words[0] & head & tail == 0,
        }
    }

    /// The point may be up to `REACH` outside the page.
    pub fn is_taken(&self, x: i32, y: i32) -> bool {
        let (x, y) = (x + REACH, y + REACH);
        self.taken[(y * self.words + (x >> 6)) as usize] >> (x & 63) & 1 != 0
    }

    /// How closely these rays of a form at this place are met, from 0 to 100 for each.
    pub fn nearness(&self, rays: &[Ray], x: i32, y: i32) -> i32 {
        let (bits, origin) = (self.words * 64, (y + REACH) * self.words * 64 + x + REACH);
        let of_ray = |ray: &Ray| {
            let mut met = 1 << ray.len();
            for (index, &[x, y]) in ray.iter().enumerate() {
                let at = (origin + i32::from(y) * bits + i32::from(x)).cast_unsigned() as usize;
                met |= (self.taken[at / 64] >> (at % 64) & 1) << index;
            }
            NEARNESS[met.trailing_zeros() as usize]
        };
        rays.iter().map(of_ray).sum()
    }

    /// Leaves in `fits` the values of x within a stretch at which these runs are free at this y, and tells how many runs
    /// it looked at. A run that rules out the row moves forward, since it tends to rule out the next one too.
    pub fn narrow(
        &self,
        runs: &mut [PixelRun],
        y: i32,
        within: Stretch,
        [fits, spare]: &mut [Vec<Stretch>; 2],
    ) -> usize {
        fits.clear();
        if self.longest[(y + runs[0].y) as usize] < runs[0].end - runs[0].start {
            return 0;
        }
        fits.push(within);
        for index in 0..runs.len() {
            let PixelRun { y: down, start, end } = runs[index];
            // Most runs rule out nothing.
            if matches!(fits[..], [(low, high)] if self.is_free(PixelRun { y: y + down, start: low + start, end: high + end }))
            {
                continue;
            }
            let row = &self.free[(y + down) as usize];
            spare.clear();
            for &(low, high) in fits.iter() {
                let mut at = row.partition_point(|free| free.1 - end < low);
                while at < row.len() && row[at].0 - start <= high {
                    let fit = (low.max(row[at].0 - start), high.min(row[at].1 - end));
                    if fit.0 <= fit.1 {
                        spare.push(fit);
                    }
                    at += 1;
                }
            }
            std::mem::swap(fits, spare);
            if fits.is_empty() {
                if index > 1 {
                    runs[1..=index].rotate_right(1);
                }
                return index + 1;
            }
        }
        runs.len()
    }
}

fn moved(form: &Form, x: i32, y: i32) -> impl Iterator<Item = PixelRun> {
    form.runs.iter().map(move |run| PixelRun { y: y + run.y, start: x + run.start, end: x + run.end })
}

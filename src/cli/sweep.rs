//! The table of `pack --sweep`.

use crate::texture::Capacity;

/// One row for each page, with a mark on the smallest that holds everything.
pub fn table(rows: &[Capacity]) -> String {
    let smallest = rows.iter().position(|row| row.overflow == 0);
    let line = |page: &str, placed: &str, overflow: &str, shelves: Option<String>, permille: &str| {
        let shelves = shelves.map_or_else(String::new, |shelves| format!("{shelves:>9}"));
        format!("{page:<11}{placed:>8}{overflow:>10}{shelves}{permille:>10}")
    };
    let shelves = rows.iter().any(|row| row.shelves.is_some()).then(|| "shelves".to_owned());
    let mut text = line("page", "placed", "overflow", shelves, "permille") + "\n";
    for (index, Capacity { page, allowed, placed, overflow, shelves, permille }) in rows.iter().enumerate() {
        let shelves = shelves.map(|shelves| shelves.to_string());
        text += &line(&page.to_string(), &placed.to_string(), &overflow.to_string(), shelves, &permille.to_string());
        text += if Some(index) == smallest { "  <- the smallest that holds everything" } else { "" };
        text += if *allowed { "\n" } else { "  (over --max-size)\n" };
    }
    text + if smallest.is_none() { "no single page holds everything\n" } else { "" }
}

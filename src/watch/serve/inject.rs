//! Puts the client into a page: before every script of the page's own, and after the doctype, which must stay first.

use crate::files::text;
use crate::formats::tokens::{self, Next, Token};

/// The client's address.
pub(super) const CLIENT: &str = "/.aigrette/client.js";

/// The page with the client, which learns that it is of this version.
pub fn with_client(page: &[u8], version: u64) -> Vec<u8> {
    let Some(start) = text::editable_from(page) else {
        return with_client(format!("\u{feff}{}", text::lossy(page)).as_bytes(), version);
    };
    let (before, after) = page.split_at(start + preamble(&page[start..]));
    [before, format!("<script src=\"{CLIENT}?{version}\"></script>").as_bytes(), after].concat()
}

/// The length of the doctype and of the tags `<html>` and `<head>`, as far as the page starts with them.
fn preamble(page: &[u8]) -> usize {
    let mut end = 0;
    tokens::each(page, false, &mut |token, span| match token {
        Token::Doctype { .. } | Token::CloseStartTag { .. } => {
            end = span.end;
            None
        }
        Token::OpenStartTag { name } if name != b"html" && name != b"head" => Some(Next::Stop),
        Token::String { value } if !value.trim_ascii().is_empty() => Some(Next::Stop),
        _ => None,
    });
    end.min(page.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_client_follows_the_preamble() {
        let pages = [
            "<!DOCTYPE html>\n<html lang='a>b'><head>|<script></script></head>",
            "\u{feff}<!-- <head> --><!doctype html>|<header></header>",
            "<HTML>\r\n<HEAD >|\n<base href=x>",
            "|<script>'<head>'</script>",
            "|words<html>",
            "|",
        ];
        for page in pages {
            let served = String::from_utf8(with_client(page.replace('|', "").as_bytes(), 7)).unwrap();
            assert_eq!(served.replace("<script src=\"/.aigrette/client.js?7\"></script>", "|"), page);
        }
    }
}

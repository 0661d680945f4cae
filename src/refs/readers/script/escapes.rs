//! The escapes of JavaScript's strings.

use std::borrow::Cow;

/// The value of a string. `None` for one whose escapes are malformed.
pub(super) fn unescape(written: &str) -> Option<Cow<'_, str>> {
    if !written.contains('\\') {
        return Some(Cow::Borrowed(written));
    }
    let (mut units, mut rest) = (Vec::new(), written);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let letter = escape.chars().next()?;
        rest = &escape[letter.len_utf8()..];
        let digits;
        (digits, rest) = match letter {
            'x' => rest.split_at_checked(2)?,
            'u' if rest.starts_with('{') => rest[1..].split_once('}')?,
            'u' => rest.split_at_checked(4)?,
            'n' | 'r' => ("a", rest),
            't' => ("9", rest),
            '\r' | '\n' | '\u{2028}' | '\u{2029}' => {
                rest = rest.strip_prefix('\n').filter(|_| letter == '\r').unwrap_or(rest);
                continue;
            }
            _ => {
                units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
                continue;
            }
        };
        let code = u32::from_str_radix(digits, 16).ok()?;
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
    }
    units.extend(rest.encode_utf16());
    Some(Cow::Owned(String::from_utf16_lossy(&units)))
}

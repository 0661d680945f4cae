//! Scripts that a command adds to a game. Each is ASCII, so that it means the same on a page of any encoding, and its data
//! stays data.

/// A script that calls the function in `code` with these arguments. Indents, types and lines of comment are left out.
pub fn call(code: &str, arguments: &str) -> String {
    let without_types = |line: &str| {
        String::from_iter(line.split("/** ").map(|part| part.split_once(" */ ").map_or(part, |(_, rest)| rest)))
    };
    let lines = code.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with(['/', '*']));
    let code = Vec::from_iter(lines.map(without_types));
    format!("({})({arguments});\n", code.join("\n"))
}

/// Like [`call`], with `data` as the last argument.
pub fn call_with_data(code: &str, arguments: &str, data: &serde_json::Value) -> String {
    let mut script = format!("{arguments}, ");
    for c in data.to_string().chars() {
        match c.is_ascii() && c != '<' {
            true => script.push(c),
            false => script.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
        }
    }
    call(code, &script)
}

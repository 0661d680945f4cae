//! Scripts that a command adds to a game. Each is ASCII, so that it means the same on a page of any encoding, and its data
//! stays data.

/// A script that calls the function in `code` with these arguments. Lines of comment are left out.
pub fn call(code: &str, arguments: &str) -> String {
    let code: Vec<&str> = code.lines().filter(|line| !line.trim_start().starts_with(['/', '*'])).collect();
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

//! On GitHub Actions each warning and error is also a workflow command, which shows it beside its line.

use std::env;
use std::path::{MAIN_SEPARATOR, Path};

use super::print::{self, printable};
use crate::diagnostic::{DiagnosticFields, Position};
use crate::store::real_path;
use crate::{Diagnostic, Severity};

/// Files are named from `folder`, or from the working directory.
pub fn tell(diagnostics: &[&Diagnostic], folder: &Path) {
    if env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        let checkout = real_path(Path::new(&env::var_os("GITHUB_WORKSPACE").unwrap_or_else(|| ".".into())));
        print::to_stderr(&diagnostics.iter().filter_map(|one| command(one, folder, &checkout)).collect::<String>());
    }
}

fn command(diagnostic: &Diagnostic, folder: &Path, checkout: &Path) -> Option<String> {
    let DiagnosticFields { severity, command, file, position, cause, remedy, quote } = &*diagnostic.0;
    let kind = match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note | Severity::Info => return None,
    };
    let title = command.as_ref().map_or_else(|| "aigrette".to_owned(), |name| format!("aigrette {name}"));
    let mut properties = format!("title={}", property(&title));
    let mut places = file.iter().flat_map(|file| [folder.join(file), file.into()]).filter(|place| place.exists());
    let path = places.find_map(|place| Some(real_path(&place).strip_prefix(checkout).ok()?.to_str()?.to_owned()));
    if let Some(path) = &path {
        properties += &format!(",file={}", property(&path.replace(MAIN_SEPARATOR, "/")));
        properties.extend(position.map(|Position { line, column }| format!(",line={line},col={column}")));
    }
    let first = if path.is_some() { cause.clone() } else { diagnostic.to_string() };
    let lines = [first].into_iter().chain(quote.clone()).chain(remedy.iter().map(|remedy| format!("help: {remedy}")));
    Some(format!("::{kind} {properties}::{}\n", lines.map(|line| data(&line)).collect::<Vec<_>>().join("%0A")))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

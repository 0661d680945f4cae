//! A conversion of one file to one file. As a `Transform` it runs in parallel, is cached, and references follow it.
//!
//! Designers keep tables as CSV, and the game gets JSON: a list with an object for each row.
//!
//! ```toml
//! [[publish.commands]]
//! use = "csv-to-json"
//! delimiter = ";"
//! ```

use aigrette::{Diagnostic, File, ProjectPath, Registry, Result, Transform, Work};
use serde::Deserialize;
use serde_json::{Map, Value};

fn main() -> std::process::ExitCode {
    aigrette::run(&registry())
}

fn registry() -> Registry {
    let mut registry = aigrette::builtins();
    registry.add_transform("csv-to-json", |Options { delimiter }| match delimiter.unwrap_or(',') {
        ascii @ '\0'..='\x7f' => Ok(CsvToJson { delimiter: ascii as u8 }),
        _ => Err(Diagnostic::error("`delimiter` is not ASCII").help("use `,`, `;` or a tab")),
    });
    registry
}

#[derive(Deserialize)]
struct Options {
    delimiter: Option<char>,
}

struct CsvToJson {
    delimiter: u8,
}

impl Transform for CsvToJson {
    fn accepts(&self, path: &ProjectPath) -> bool {
        path.has_extension(&["csv"])
    }

    fn transform(&self, file: File, _: &mut Work) -> Result<File> {
        let text = file.contents().text()?;
        let mut table = csv::ReaderBuilder::new().delimiter(self.delimiter).from_reader(text.as_bytes());
        let (titles, mut rows) = (table.headers()?.clone(), Vec::new());
        for row in table.records() {
            let row = row.map_err(|error| Diagnostic::from(error).help("give each row a cell for each title"))?;
            let cell = |text: &str| text.parse().map_or_else(|_| text.into(), Value::Number);
            rows.push(titles.iter().map(str::to_owned).zip(row.iter().map(cell)).collect::<Map<_, _>>());
        }
        let path = file.path().sibling(&format!("{}.json", file.path().stem()))?;
        Ok(file.with_contents(serde_json::to_string(&rows)?).with_path(path))
    }
}

#[test]
fn a_table_becomes_json_and_the_manifest_follows() -> Result<()> {
    let run = aigrette::testing::Test::new(aigrette::Chain::new(registry()).step("csv-to-json"))
        .file("foes.csv", "name,health\n\"Pike, the old\",12\n")
        .file("default.res.json", r#"{"resources": [{"name": "foes", "type": "json", "url": "foes.csv"}]}"#)
        .check()?;
    assert_eq!(run.text("foes.json")?, r#"[{"name":"Pike, the old","health":12}]"#);
    assert!(run.text("default.res.json")?.contains("foes.json"));
    Ok(())
}

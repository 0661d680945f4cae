//! The options of `exec`, and which of them go together.

use std::collections::BTreeMap;

use aigrette::{Globs, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::super::pattern::{OF_PATH, Pattern};
use super::super::refusal::refuse;

/// Runs a program on each file, or once for the chain.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Exec {
    /// The program and its arguments. No shell reads them. They may have `{input}`, `{output}` and other placeholders.
    pub(super) run: Vec<Pattern>,
    /// Whether to run it once, and not for each file.
    #[serde(default)]
    pub(super) once: bool,
    /// The path of the result, such as `{dir}/{stem}.ogg`. With a final `/` it is a folder of results
    /// [default: the file's own path, or under `once` the top folder]
    pub(super) output: Option<Pattern>,
    /// Where the program leaves its result [default: `output` if `run` has `{output}`, or else `stdout`]
    result: Option<Delivery>,
    /// Whether the files that it is given stay in the chain too [default: true under `once`, or else false]
    keep: Option<bool>,
    /// The files on disk that it reads by itself. It sees no others, and runs again when one of them changes.
    pub(super) inputs: Option<Globs>,
    /// The files in the project that it writes, such as a log. They are not taken for inputs.
    #[serde(default)]
    pub(super) writes: Globs,
    /// Variables to add to its environment.
    #[serde(default)]
    pub(super) env: BTreeMap<String, Pattern>,
    /// The variables that it inherits, such as `API_URL` or `VITE_*`. It runs again when one of them changes.
    #[serde(default)]
    pub(super) pass_env: Vec<String>,
    /// With false it runs every time, in the project's folder and with the whole environment.
    #[serde(default = "yes")]
    pub(super) cache: bool,
    /// The seconds after which it is killed, with all that it has started.
    #[serde(default = "five_minutes")]
    pub(super) timeout: u32,
}

fn yes() -> bool {
    true
}

fn five_minutes() -> u32 {
    300
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    /// It writes `{output}`. Other files that it writes beside that are added too.
    Output,
    /// It prints the result.
    Stdout,
    /// It changes `{input}` in place, which is a copy.
    Input,
    /// It only checks, and the files stay as they are.
    None,
}

impl Exec {
    pub fn checked(self) -> Result<Self> {
        let of_path = if self.once { &[][..] } else { &OF_PATH };
        let of_run = [&["input", "output"][..], if self.once { &["inputs"] } else { of_path }].concat();
        let Some((program, arguments)) = self.run.split_first() else {
            return refuse(
                "`run` is empty",
                "list a program and its arguments, such as [\"node\", \"tools/convert.js\"]",
            );
        };
        program.check("run", &[]).map_err(|error| {
            error.help("no shell reads `run`: its first item is the program, and each argument is another")
        })?;
        arguments.iter().try_for_each(|argument| argument.check("run", &of_run))?;
        self.output.iter().try_for_each(|output| output.check("output", of_path))?;
        self.env.values().try_for_each(|value| value.check("env", &[]))?;
        let delivery = self.delivery();
        if arguments.iter().any(|argument| argument.has("inputs") && !argument.is_only("inputs")) {
            refuse("`{inputs}` stands for several arguments, and so cannot be a part of one", "list it by itself")
        } else if self.timeout == 0 {
            refuse("`timeout` is 0", "give the seconds that one run may take")
        } else if self.env.keys().any(|name| name.is_empty() || name.contains(['=', '\0'])) {
            refuse("`env` has a key that is no name of a variable", "write such as { NODE_ENV = \"production\" }")
        } else if delivery == Delivery::Output && !self.has("output") {
            refuse("the `result` is `output`, and `run` has no `{output}`", "add it where the program takes its target")
        } else if delivery == Delivery::Input && !self.is_given_files() {
            refuse("the `result` is `input`, and `run` has no `{input}`", "add it where the program takes its file")
        } else if self.output.is_some() && matches!(delivery, Delivery::Input | Delivery::None) {
            refuse("this `result` has no `output`", "drop one of the two")
        } else if self.once && delivery == Delivery::Stdout && self.output.is_none() {
            refuse("what the program prints needs a path", "give `output`, or `result = \"none\"` if it only checks")
        } else if delivery == Delivery::Stdout && self.output.as_ref().is_some_and(|output| output.ends_with("/")) {
            refuse("what the program prints is one file, and `output` is a folder", "add a file's name to it")
        } else if self.once && self.cache && self.inputs.is_none() && !self.is_given_files() {
            refuse(
                "nothing says what the program reads, so the cache could not tell when to run it again",
                "list that under `inputs`, such as [\"src/**\"], or hand it the chain's files with `{inputs}`",
            )
        } else if !self.once && self.keep() && self.output.is_none() && delivery != Delivery::None {
            refuse("the result would take the path of the file that is to be kept", "give `output`, or drop `keep`")
        } else {
            Ok(self)
        }
    }

    fn has(&self, word: &str) -> bool {
        self.run.iter().any(|argument| argument.has(word))
    }

    pub(super) fn is_given_files(&self) -> bool {
        self.has("input") || self.has("inputs")
    }

    pub(super) fn delivery(&self) -> Delivery {
        self.result.unwrap_or(if self.has("output") { Delivery::Output } else { Delivery::Stdout })
    }

    pub(super) fn keep(&self) -> bool {
        self.keep.unwrap_or(self.once)
    }
}

//! The values of `--set`, and which names commands have asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use crate::Diagnostic;
use crate::diagnostic::spelling::nearest;

#[derive(Default)]
pub(crate) struct Values {
    pub given: BTreeMap<String, String>,
    /// What cached work asks for is not among them, since a hit would not repeat that.
    asked: Mutex<BTreeSet<String>>,
    /// The names under a target's `set`, which are there to be asked for.
    pub expected: Vec<String>,
}

impl From<BTreeMap<String, String>> for Values {
    fn from(given: BTreeMap<String, String>) -> Self {
        Self { given, asked: Mutex::default(), expected: Vec::new() }
    }
}

impl Values {
    pub fn ask(&self, name: &str) -> Option<&str> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        self.given.get(name).map(String::as_str)
    }

    /// Warns of each unused value whose name is like one that was asked for in vain, since a default has then taken its
    /// place. Any other may be meant for the other chain.
    pub fn misspelt(&self) -> Vec<Diagnostic> {
        let asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner);
        let missed = || asked.iter().filter(|name| !self.given.contains_key(*name)).map(String::as_str);
        let warn = |name: &String| {
            if self.expected.contains(name) {
                let warning = Diagnostic::warning(format!(
                    "the target sets `{name}`, but no command of this chain uses that value"
                ));
                return Some(
                    warning
                        .help(format!("correct the name, or add the command that has `{{set:{name}}}` to this chain")),
                );
            }
            let meant = nearest(name, missed(), 900)?;
            let warning = Diagnostic::warning(format!("`--set` gives `{name}`, but the chain asks for `{meant}`"));
            Some(warning.help(format!("correct the name, or give `{meant}` too")))
        };
        self.given.keys().filter(|name| !asked.contains(*name)).filter_map(warn).collect()
    }
}

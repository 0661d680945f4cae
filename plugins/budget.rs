//! `budget`: fails the run when something costs more than its limit, and says what to cut. It changes no file.

use std::collections::{BTreeMap, BTreeSet};

use aigrette::{Bytes, Command, Context, Diagnostic, File, Part, ProjectPath, Result, count};
use schemars::JsonSchema;
use serde::Deserialize;

use super::costs::{self, Costs, Measure};

/// How many of the largest contributors to name.
const NAMED: usize = 5;

/// Fails the run when the release, a group or an output is over a limit.
#[derive(Deserialize, JsonSchema)]
pub struct Budget {
    /// The limits of all files together.
    #[serde(default)]
    release: Limits,
    /// The limits of groups by their names. `"*"` gives each group those that it does not state.
    #[serde(default)]
    groups: BTreeMap<String, Limits>,
    /// The limits of the second outputs by their names, and of the `main` one.
    #[serde(default)]
    parts: BTreeMap<String, Limits>,
    /// In a mini-game, the limits of the subpackages in `game.json` by their names, and of the `main` package.
    #[serde(default)]
    packages: BTreeMap<String, Limits>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
struct Limits {
    /// The bytes of the files. For a group, what a player downloads.
    size: Option<Bytes>,
    /// The number of atlas pages.
    pages: Option<u64>,
    /// What the images take as textures, on a device that loads the largest variant of each.
    gpu_memory: Option<Bytes>,
    /// The same, on a device that loads the GPU textures instead of their fallbacks.
    compressed_gpu_memory: Option<Bytes>,
}

impl Limits {
    fn or(self, other: Self) -> Self {
        Self {
            size: self.size.or(other.size),
            pages: self.pages.or(other.pages),
            gpu_memory: self.gpu_memory.or(other.gpu_memory),
            compressed_gpu_memory: self.compressed_gpu_memory.or(other.compressed_gpu_memory),
        }
    }

    /// Each that is stated, with its key. `size` is by that measure.
    fn stated(self, size: Measure) -> impl Iterator<Item = (&'static str, Measure, u64)> {
        let bytes = |limit: Option<Bytes>| limit.map(|Bytes(bytes)| bytes);
        let all = [
            ("size", size, bytes(self.size)),
            ("pages", Measure::Pages, self.pages),
            ("gpu-memory", Measure::GpuMemory, bytes(self.gpu_memory)),
            ("compressed-gpu-memory", Measure::CompressedGpuMemory, bytes(self.compressed_gpu_memory)),
        ];
        all.into_iter().filter_map(|(key, measure, limit)| Some((key, measure, limit?)))
    }
}

impl Budget {
    pub fn checked(self) -> Result<Self> {
        let all = self
            .groups
            .values()
            .chain(self.parts.values())
            .chain(self.packages.values())
            .fold(self.release, |all, &limits| all.or(limits));
        let error = Diagnostic::error("there is no limit").help("give one, such as `release = { size = \"20 MB\" }`");
        all.stated(Measure::Size).next().map(|_| self).ok_or(error)
    }

    fn judge(&self, cx: &Context) -> Result<Vec<Diagnostic>> {
        let (catalog, files) = (cx.catalog()?, cx.files().filter(|file| cx.selects(file)).collect::<Vec<_>>());
        let gpu_bytes = |file: &File| {
            cx.cached_by_key(file.contents(), |work| {
                work.describe(format_args!("the size of {}", file.path()), [file]);
                costs::gpu_bytes(file)
            })
        };
        let costs = Costs::new(&files, &catalog, gpu_bytes)?;
        let mut parts = BTreeMap::<_, BTreeSet<_>>::new();
        files.iter().for_each(|file| {
            _ = parts.entry(cx.part(file).map_or("main", Part::as_str)).or_default().insert(file.path())
        });

        let roots = if self.packages.is_empty() { Vec::new() } else { subpackages(cx)? };
        let mut packages = BTreeMap::<_, BTreeSet<_>>::new();
        for path in
            files.iter().filter(|file| !self.packages.is_empty() && cx.part(file).is_none()).map(|file| file.path())
        {
            let holder = roots.iter().find(|(_, root)| path.lies_under(root) || path.as_str() == root);
            packages.entry(holder.map_or("main", |(name, _)| name)).or_default().insert(path);
        }

        let all = files.iter().map(|file| file.path()).collect();
        let mut verdicts = verdicts("the release", &all, self.release.stated(Measure::Size), &costs);
        let kinds = [
            ("group", &self.groups, costs.groups(), Measure::Download),
            ("part", &self.parts, Vec::from_iter(parts), Measure::Size),
            ("package", &self.packages, Vec::from_iter(packages), Measure::Size),
        ];
        for (kind, limits, sets, size) in kinds {
            // A limit that holds for nothing would never fail.
            if let Some(name) = limits.keys().find(|name| !sets.iter().any(|(own, _)| own == name || *name == "*")) {
                let known: String = sets.iter().map(|(name, _)| format!(" `{name}`")).collect();
                let remedy = if known.is_empty() {
                    "put `budget` after the commands that make it".to_owned()
                } else {
                    format!("choose from{known}")
                };
                return Err(Diagnostic::error(format!("there is no {kind} `{name}`")).help(remedy));
            }
            for (name, files) in sets {
                let [own, each] = [name, "*"].map(|key| limits.get(key).copied().unwrap_or_default());
                verdicts.extend(self::verdicts(
                    &format!("the {kind} `{name}`"),
                    &files,
                    own.or(each).stated(size),
                    &costs,
                ));
            }
        }
        Ok(verdicts)
    }
}

/// The name of each subpackage in `game.json`, with its folder or its one script.
fn subpackages(cx: &Context) -> Result<Vec<(String, String)>> {
    #[derive(Deserialize)]
    struct Settings {
        #[serde(default, alias = "subPackages")]
        subpackages: Vec<Subpackage>,
    }
    #[derive(Deserialize)]
    struct Subpackage {
        name: Option<String>,
        root: String,
    }
    let missing = || {
        Diagnostic::error("`packages` is for a mini-game, and there is no game.json")
            .help("put `budget` after `mini-game`")
    };
    let text = cx.file("game.json").ok_or_else(missing)?.contents().text()?;
    let broken =
        |error| Diagnostic::error(format!("the subpackages cannot be read: {error}")).file("game.json").help("fix it");
    let named = |Subpackage { name, root }| {
        (name.unwrap_or_else(|| root.clone()), root.trim_start_matches("./").trim_matches('/').to_owned())
    };
    Ok(serde_json::from_str::<Settings>(&text).map_err(broken)?.subpackages.into_iter().map(named).collect())
}

/// An error for each limit that the files are over, and a note for each other.
fn verdicts<'a>(
    what: &str,
    files: &BTreeSet<&'a ProjectPath>,
    limits: impl Iterator<Item = (&'static str, Measure, u64)>,
    costs: &Costs<'a>,
) -> Vec<Diagnostic> {
    let verdict = |(key, measure, limit)| {
        let show = |amount: u64| {
            if measure == Measure::Pages { count(amount as usize, "page") } else { Bytes(amount).to_string() }
        };
        let is_memory = matches!(measure, Measure::GpuMemory | Measure::CompressedGpuMemory);
        let (total, verb) = (costs.total(files, measure), if is_memory { "takes" } else { "has" });
        if total <= limit {
            return Diagnostic::note(format!("{what} {verb} {}, and its `{key}` may be {}", show(total), show(limit)));
        }
        // Of pages, the largest matter most.
        let counted = costs.shares(files, measure).into_iter().map(|(path, _)| path).collect();
        let shares = if measure == Measure::Pages {
            costs.shares(&counted, Measure::GpuMemory)
        } else {
            costs.shares(files, measure)
        };
        let mut lines: Vec<_> =
            shares.iter().take(NAMED).map(|(path, cost)| format!("{:>9}  {path}", Bytes(*cost).to_string())).collect();
        lines.extend((shares.len() > NAMED).then(|| format!("and {} more", shares.len() - NAMED)));
        let breach = match measure {
            Measure::Pages => format!("and its `{key}` may be {limit}"),
            _ => format!("which is {} over its `{key}` of {}", show(total - limit), show(limit)),
        };
        Diagnostic::error(format!("{what} {verb} {}, {breach}", show(total)))
            .quote(&lines.join("\n"))
            .help("shrink or move these, or raise the limit; `publish --report FILE` shows more")
    };
    limits.map(verdict).collect()
}

impl Command for Budget {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let verdicts = self.judge(cx)?;
        cx.report(Diagnostic::info(format!("within {}", count(verdicts.len(), "limit"))));
        verdicts.into_iter().for_each(|verdict| cx.report(verdict));
        Ok(())
    }
}

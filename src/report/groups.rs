//! What each group costs, and how much of that is due to merging.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::catalog::Catalog;
use crate::pipeline::{Snapshot, Trace};
use crate::plugins::costs::{self, Costs, Measure};
use crate::{File, ProjectPath, Result};

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    download: i64,
    gpu: i64,
    compressed_gpu: i64,
    pages: i64,
    requests: i64,
}

#[derive(Default, Serialize)]
pub struct ReportGroup {
    name: String,
    cost: Cost,
    /// What the `atlas` commands added, by its costs just before and just after each.
    merging: Cost,
    /// The files that it loads, the largest download first.
    files: Vec<ProjectPath>,
}

impl Cost {
    fn of<'a>(files: &BTreeSet<&'a ProjectPath>, costs: &Costs<'a>) -> Self {
        let measures =
            [Measure::Download, Measure::GpuMemory, Measure::CompressedGpuMemory, Measure::Pages, Measure::Requests];
        let [download, gpu, compressed_gpu, pages, requests] =
            measures.map(|measure| costs.total(files, measure) as i64);
        Self { download, gpu, compressed_gpu, pages, requests }
    }

    fn add(&mut self, other: Self, sign: i64) {
        let Self { download, gpu, compressed_gpu, pages, requests } = self;
        let pairs = [
            (download, other.download),
            (gpu, other.gpu),
            (compressed_gpu, other.compressed_gpu),
            (pages, other.pages),
            (requests, other.requests),
        ];
        pairs.into_iter().for_each(|(own, other)| *own = own.saturating_add(other.saturating_mul(sign)));
    }
}

/// The release as one group, and then each group.
pub fn of(trace: &Trace) -> Result<(ReportGroup, Vec<ReportGroup>)> {
    let (mut whole, mut groups) = at(trace.end())?;
    for (_, before, after) in trace.transitions().filter(|&(command, ..)| command == "atlas") {
        for (snapshot, sign) in [(after, 1), (before, -1)] {
            let (all, each) = at(snapshot)?;
            whole.merging.add(all.cost, sign);
            for (name, group) in &mut groups {
                group.merging.add(each.get(name).map(|then| then.cost).unwrap_or_default(), sign);
            }
        }
    }
    Ok((whole, groups.into_values().collect()))
}

fn at(snapshot: &Snapshot) -> Result<(ReportGroup, BTreeMap<String, ReportGroup>)> {
    let catalog = Catalog::of(snapshot.graph.clone());
    let costs = Costs::new(&snapshot.files.iter().collect::<Vec<_>>(), &catalog, costs::gpu_bytes)?;
    let whole = Cost::of(&snapshot.files.iter().map(File::path).collect(), &costs);
    let groups = costs.groups().into_iter().map(|(name, files)| {
        let listed = costs.shares(&files, Measure::Download).into_iter().map(|(path, _)| path.clone()).collect();
        (
            name.to_owned(),
            ReportGroup {
                name: name.to_owned(),
                cost: Cost::of(&files, &costs),
                merging: Cost::default(),
                files: listed,
            },
        )
    });
    Ok((ReportGroup { cost: whole, ..ReportGroup::default() }, groups.collect()))
}

//! The order in which files can be named by their contents: a file's bytes are final once everything that
//! it refers to has its final name.

use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::graph::Effect;
use super::{Reference, References};
use crate::ProjectPath;

/// Files from the leaves up.
#[derive(Debug, Default)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Order {
    /// No file refers to one of its own wave, or of a later one.
    pub waves: Vec<Vec<ProjectPath>>,
    /// The files that refer to themselves, directly or through others. They are in no wave.
    pub cyclic: Vec<ProjectPath>,
}

impl References {
    /// Orders files by the references between them that a rename rewrites.
    #[doc(hidden)]
    pub fn leaves_first(&self, files: impl IntoIterator<Item = ProjectPath>) -> Order {
        self.order(files, Reference::follows, false)
    }

    /// Waves of files, of which each comes after all that it may load. The members of a cycle share a wave.
    #[doc(hidden)]
    pub fn loads_first(&self, files: impl IntoIterator<Item = ProjectPath>) -> Vec<Vec<ProjectPath>> {
        self.order(files, |reference| reference.effect != Effect::Ignores, true).waves
    }

    fn order(
        &self,
        files: impl IntoIterator<Item = ProjectPath>,
        counts: fn(&Reference) -> bool,
        with_cycles: bool,
    ) -> Order {
        let mut graph = DiGraph::<ProjectPath, ()>::new();
        let nodes: HashMap<_, _> = files.into_iter().map(|path| (path.clone(), graph.add_node(path))).collect();
        for reference in self.all.iter().filter(|reference| counts(reference)) {
            if let (Some(&from), Some(&to)) = (nodes.get(reference.from()), nodes.get(reference.to())) {
                graph.add_edge(from, to, ());
            }
        }
        let (mut order, mut wave_of) = (Order::default(), vec![None; graph.node_count()]);
        // Components come leaves first.
        for component in kosaraju_scc(&graph) {
            let paths = component.iter().map(|&member| graph[member].clone());
            if !with_cycles && (component.len() > 1 || graph.contains_edge(component[0], component[0])) {
                order.cyclic.extend(paths);
                continue;
            }
            let targets = component.iter().flat_map(|&member| graph.neighbors(member));
            let wave = targets.filter_map(|target| wave_of[target.index()]).max().map_or(0, |w: usize| w + 1);
            component.iter().for_each(|member| wave_of[member.index()] = Some(wave));
            order.waves.resize_with(order.waves.len().max(wave + 1), Vec::new);
            order.waves[wave].extend(paths);
        }
        order.waves.iter_mut().chain([&mut order.cyclic]).for_each(|paths| paths.sort());
        order
    }
}

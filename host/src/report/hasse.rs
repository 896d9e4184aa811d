//! Laying out a Hasse diagram in layers, after Sugiyama, Tagawa and Toda (1981).

use super::plot::{rounded, shortened, spread};
use foldhash::HashMap;
use minijinja::{Value, context};
use std::fmt::Write;

const LAYER: f64 = 68.0;
const HALF_HEIGHT: f64 = 14.0;
const GAP: f64 = 14.0;
const SWEEPS: usize = 12;
/// A diagram with more lines than this is no help.
pub(super) const MOST_EDGES: usize = 400;

/// At least one of `above` dominates `below`.
pub(super) struct Dominance {
    pub(super) above: Vec<usize>,
    pub(super) below: usize,
    /// What to write on its line.
    pub(super) label: Option<String>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Constraint(&'a str),
    /// Where the lines of a choice meet.
    Or,
    /// Where a long line passes through a layer.
    Bend,
}

struct Node<'a> {
    kind: Kind<'a>,
    layer: usize,
    x: f64,
}

struct Edge<'a> {
    /// The nodes that it joins, from the top, with its bends between.
    path: Vec<usize>,
    is_choice: bool,
    label: Option<&'a str>,
}

#[derive(Default)]
struct Diagram<'a> {
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge<'a>>,
}

/// The diagram, unless it is empty or too large, or its choices run in a circle.
pub(super) fn draw(names: &[&str], dominances: &[&Dominance]) -> Option<Value> {
    let mut diagram = Diagram::of(names, dominances);
    if !(1..=MOST_EDGES).contains(&diagram.edges.len()) {
        return None;
    }
    diagram.layer()?;
    diagram.bend();
    diagram.place();
    Some(diagram.drawn())
}

impl Node<'_> {
    fn width(&self) -> f64 {
        match self.kind {
            Kind::Constraint(name) => 7.8 * shortened(name).chars().count() as f64 + 22.0,
            Kind::Or => 2.0 * HALF_HEIGHT,
            Kind::Bend => 0.0,
        }
    }

    fn y(&self) -> f64 {
        HALF_HEIGHT + 2.0 + LAYER * self.layer as f64
    }
}

impl<'a> Diagram<'a> {
    fn of(names: &[&'a str], dominances: &[&'a Dominance]) -> Self {
        let (mut diagram, mut known) = (Self::default(), HashMap::default());
        let mut node = |diagram: &mut Self, constraint: usize| {
            *known
                .entry(constraint)
                .or_insert_with(|| diagram.add(Kind::Constraint(names[constraint]), 0))
        };
        for dominance in dominances {
            let (is_choice, label) = (dominance.above.len() > 1, dominance.label.as_deref());
            let mut lower = node(&mut diagram, dominance.below);
            if is_choice {
                let or = diagram.add(Kind::Or, 0);
                diagram.edges.push(Edge { path: vec![or, lower], is_choice, label });
                lower = or;
            }
            for &above in &dominance.above {
                let path = vec![node(&mut diagram, above), lower];
                diagram.edges.push(Edge { path, is_choice, label });
            }
        }
        diagram
    }

    fn add(&mut self, kind: Kind<'a>, layer: usize) -> usize {
        self.nodes.push(Node { kind, layer, x: self.nodes.len() as f64 });
        self.nodes.len() - 1
    }

    /// Puts each node just below the lowest of those above it. In a circle that never ends.
    fn layer(&mut self) -> Option<()> {
        let mut is_settled = || {
            let mut is_settled = true;
            for edge in &self.edges {
                let least = self.nodes[edge.path[0]].layer + 1;
                let layer = &mut self.nodes[edge.path[1]].layer;
                is_settled &= *layer >= least;
                *layer = least.max(*layer);
            }
            is_settled
        };
        (0..=self.edges.len()).any(|_| is_settled()).then_some(())
    }

    fn bend(&mut self) {
        for index in 0..self.edges.len() {
            let [top, bottom] = [0, 1].map(|end| self.nodes[self.edges[index].path[end]].layer);
            let bends: Vec<usize> =
                (top + 1..bottom).map(|layer| self.add(Kind::Bend, layer)).collect();
            self.edges[index].path.splice(1..1, bends);
        }
    }

    /// Sweeps down and up, drawing each node toward its neighbours in the layer before.
    fn place(&mut self) {
        let depth = self.nodes.iter().map(|node| node.layer + 1).max().unwrap_or(0);
        let mut layers = vec![Vec::new(); depth];
        self.nodes.iter().enumerate().for_each(|(index, node)| layers[node.layer].push(index));
        let mut neighbours = vec![[Vec::new(), Vec::new()]; self.nodes.len()];
        for pair in self.edges.iter().flat_map(|edge| edge.path.windows(2)) {
            neighbours[pair[1]][0].push(pair[0]);
            neighbours[pair[0]][1].push(pair[1]);
        }
        for sweep in 0..SWEEPS {
            for layer in &layers {
                let wanted = |&index: &usize| match neighbours[index][sweep % 2].as_slice() {
                    [] => (index, self.nodes[index].x),
                    others => (
                        index,
                        others.iter().map(|&other| self.nodes[other].x).sum::<f64>()
                            / others.len() as f64,
                    ),
                };
                let mut wanted: Vec<(usize, f64)> = layer.iter().map(wanted).collect();
                wanted.sort_by(|one, other| one.1.total_cmp(&other.1));
                let sized: Vec<_> =
                    wanted.iter().map(|&(index, x)| (x, self.nodes[index].width() + GAP)).collect();
                wanted
                    .iter()
                    .zip(spread(&sized))
                    .for_each(|(&(index, _), x)| self.nodes[index].x = x);
            }
            layers.reverse();
        }
        let left =
            self.nodes.iter().map(|node| node.x - node.width() / 2.0).fold(f64::INFINITY, f64::min);
        self.nodes.iter_mut().for_each(|node| node.x = rounded(node.x - left + GAP));
    }

    fn drawn(&self) -> Value {
        let node = |node: &Node<'_>| {
            let name = match node.kind {
                Kind::Constraint(name) => Some(name),
                Kind::Or => None,
                Kind::Bend => return None,
            };
            let (x, y, width) = (node.x, node.y(), rounded(node.width()));
            Some(context! { name, label => name.map(shortened), x, y, width })
        };
        let edge = |edge: &Edge<'_>| {
            let [first, second] = [0, 1].map(|step| &self.nodes[edge.path[step]]);
            let mut path = format!("M{} {}", first.x, first.y());
            for pair in edge.path.windows(2) {
                let (upper, lower) = (&self.nodes[pair[0]], &self.nodes[pair[1]]);
                let (start, end) = (upper.y() + HALF_HEIGHT, lower.y() - HALF_HEIGHT);
                let middle = (start + end) / 2.0;
                _ = write!(
                    path,
                    "V{start}C{} {middle} {x} {middle} {x} {end}",
                    upper.x,
                    x = lower.x
                );
            }
            let (x, y) = (rounded((first.x + second.x) / 2.0), first.y() + LAYER / 2.0);
            context! { path, is_choice => edge.is_choice, label => edge.label, x, y }
        };
        context! {
            width => rounded(self.nodes.iter().map(|node| node.x + node.width() / 2.0).fold(0.0, f64::max) + GAP),
            height => self.nodes.iter().map(Node::y).fold(0.0, f64::max) + HALF_HEIGHT + 2.0,
            nodes => self.nodes.iter().filter_map(node).collect::<Value>(),
            edges => self.edges.iter().map(edge).collect::<Value>(),
        }
    }
}

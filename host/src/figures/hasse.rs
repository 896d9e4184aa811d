//! Laying out a Hasse diagram in layers, after Sugiyama, Tagawa and Toda (1981).

use super::names::{self, Face};
use super::plot::{rounded, shortened, spread};
use super::{Graph, Number};
use askama::Template;
use indexmap::IndexMap;
use rankle_data::Order;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

const BETWEEN_LAYERS: f64 = 42.0;
const GAP: f64 = 14.0;
const LINE_HEIGHT: f64 = 18.0;
const LETTER_WIDTH: f64 = 7.8;
const LETTERS_IN_LINE: usize = 40;
const SWEEPS: usize = 12;
/// With more constraints than this, constraints with the same neighbours are drawn in one box.
const MOST_APART: usize = 14;
/// The maximum number of edges in a diagram: on an HTML page, and in a standalone file.
const MOST_EDGES: usize = 300;
const MOST_EDGES_IN_FILE: usize = 3000;
/// An edge with a lower probability than this is drawn faint.
pub(super) const FAINT_BELOW: f64 = 0.99;

/// At least one of `above` dominates `below`, with this probability.
#[derive(Clone)]
pub(crate) struct Dominance {
    pub above: Vec<usize>,
    pub below: usize,
    pub probability: f64,
    /// Whether the observed frequencies contradict this entailment of a T-order.
    pub is_violated: bool,
}

impl Dominance {
    pub fn certain(above: Vec<usize>, below: usize) -> Self {
        Self { above, below, probability: 1.0, is_violated: false }
    }
}

#[derive(PartialEq)]
enum Kind<'a> {
    Constraints {
        names: Vec<&'a str>,
        lines: Vec<String>,
    },
    /// The node at which the edges of a disjunction ("A or B ≫ C") meet.
    Or,
    /// An invisible node at which a long edge crosses a layer.
    Dummy,
}

struct Node<'a> {
    kind: Kind<'a>,
    layer: usize,
    x: f64,
}

struct Edge {
    /// The upper node, any dummy nodes, and the lower node.
    path: Vec<usize>,
    is_disjunctive: bool,
    is_violated: bool,
    probability: f64,
}

/// A diagram that has been laid out.
#[derive(Default, Template)]
#[template(path = "figures/hasse.svg")]
pub(crate) struct Diagram<'a> {
    is_file: bool,
    has_arrows: bool,
    /// The y of the top of each layer, and of one layer past the last.
    tops: Vec<f64>,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge>,
}

impl askama::filters::HtmlSafe for Diagram<'_> {}

/// Groups the constraints into boxes: in a large diagram, those with the same neighbours share one.
fn boxes(dominances: &[Dominance]) -> Vec<Vec<usize>> {
    // For each constraint: the constraints above it, those below it, and the disjunctions it is in.
    let mut lines: BTreeMap<usize, [BTreeSet<usize>; 3]> = BTreeMap::new();
    for (index, Dominance { above, below, .. }) in dominances.iter().enumerate() {
        for &higher in above {
            lines.entry(*below).or_default()[0].insert(higher);
            lines.entry(higher).or_default()[1].insert(*below);
        }
        for &constraint in above.iter().chain([below]).filter(|_| above.len() > 1) {
            lines.entry(constraint).or_default()[2].insert(index);
        }
    }
    let mut boxes: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (&constraint, own) in &lines {
        let stays_apart = lines.len() <= MOST_APART || !own[2].is_empty();
        boxes.entry((own, stays_apart.then_some(constraint))).or_default().push(constraint);
    }
    boxes.into_values().collect()
}

fn wrapped(names: &[&str]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for name in names.iter().map(|name| shortened(name)) {
        match lines.last_mut() {
            Some(line) if line.chars().chain(name.chars()).count() < LETTERS_IN_LINE => {
                _ = write!(line, "   {name}");
            }
            _ => lines.push(name),
        }
    }
    lines
}

impl Node<'_> {
    fn width(&self) -> f64 {
        match &self.kind {
            Kind::Constraints { lines, .. } => {
                let letters = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
                LETTER_WIDTH * letters as f64 + 22.0
            }
            Kind::Or => self.height(),
            Kind::Dummy => 0.0,
        }
    }

    fn height(&self) -> f64 {
        let lines = if let Kind::Constraints { lines, .. } = &self.kind { lines.len() } else { 1 };
        LINE_HEIGHT * lines as f64 + 10.0
    }
}

impl<'a> Diagram<'a> {
    /// The diagram for a page, unless it is empty or too large, or its disjunctions form a cycle.
    pub fn for_page(names: &[&'a str], dominances: &[Dominance]) -> Option<Self> {
        let (mut diagram, mut node_of) = (Self::default(), vec![0; names.len()]);
        for members in boxes(dominances) {
            let names: Vec<&str> = members.iter().map(|&constraint| names[constraint]).collect();
            let node = diagram.add(Kind::Constraints { lines: wrapped(&names), names }, 0);
            members.iter().for_each(|&constraint| node_of[constraint] = node);
        }
        diagram.add_edges(&node_of, dominances);
        (1..=MOST_EDGES).contains(&diagram.edges.len()).then(|| diagram.laid_out())?
    }

    /// The diagram for a standalone file, in which each name is whole and has its own box.
    pub(super) fn for_file(Graph { names, lines, has_arrows }: &'a Graph) -> Option<Self> {
        let mut diagram = Self { is_file: true, has_arrows: *has_arrows, ..Self::default() };
        for name in names {
            let lines = name.split('\n').map(String::from).collect();
            diagram.add(Kind::Constraints { lines, names: vec![name] }, 0);
        }
        diagram.add_edges(&Vec::from_iter(0..names.len()), lines);
        (diagram.edges.len() <= MOST_EDGES_IN_FILE).then(|| diagram.laid_out())?
    }

    /// Adds the edges of `dominances`. `node_of` gives the node of each constraint.
    fn add_edges(&mut self, node_of: &[usize], dominances: &[Dominance]) {
        let mut edges = IndexMap::new();
        for &Dominance { ref above, below, probability, is_violated } in dominances {
            let is_disjunctive = above.len() > 1;
            let mut join = |upper: usize, lower: usize| {
                let new =
                    Edge { path: vec![upper, lower], is_disjunctive, is_violated, probability };
                let edge = edges.entry((upper, lower)).or_insert(new);
                edge.probability = edge.probability.min(probability);
            };
            let lower = if is_disjunctive { self.add(Kind::Or, 0) } else { node_of[below] };
            above.iter().for_each(|&higher| join(node_of[higher], lower));
            if is_disjunctive {
                join(lower, node_of[below]);
            }
        }
        self.edges = edges.into_values().collect();
    }

    fn laid_out(mut self) -> Option<Self> {
        self.assign_layers()?;
        self.add_dummy_nodes();
        self.place_horizontally();
        self.place_vertically();
        Some(self)
    }

    fn add(&mut self, kind: Kind<'a>, layer: usize) -> usize {
        self.nodes.push(Node { kind, layer, x: self.nodes.len() as f64 });
        self.nodes.len() - 1
    }

    /// Longest-path layering, by repeated relaxation. Returns `None` if the edges form a cycle.
    fn assign_layers(&mut self) -> Option<()> {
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

    fn add_dummy_nodes(&mut self) {
        for index in 0..self.edges.len() {
            let [top, bottom] = [0, 1].map(|end| self.nodes[self.edges[index].path[end]].layer);
            let dummies: Vec<usize> =
                (top + 1..bottom).map(|layer| self.add(Kind::Dummy, layer)).collect();
            self.edges[index].path.splice(1..1, dummies);
        }
    }

    /// The barycentre heuristic: sweeps down and up in turn, and moves each node toward the mean x
    /// of its neighbours in the layer just swept.
    fn place_horizontally(&mut self) {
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
                wanted.order_by(|one, other| one.1.total_cmp(&other.1));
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

    /// Computes [`Self::tops`]: each layer is as high as its highest node.
    fn place_vertically(&mut self) {
        let mut tops = vec![0.0; self.nodes.iter().map(|node| node.layer + 2).max().unwrap_or(0)];
        for node in &self.nodes {
            tops[node.layer + 1] = f64::max(tops[node.layer + 1], node.height() + BETWEEN_LAYERS);
        }
        tops.iter_mut().fold(2.0, |above, top| {
            *top += above;
            *top
        });
        self.tops = tops;
    }

    fn width(&self) -> f64 {
        rounded(self.nodes.iter().map(|node| node.x + node.width() / 2.0).fold(0.0, f64::max) + GAP)
    }

    fn height(&self) -> f64 {
        self.tops.last().map_or(0.0, |top| top - BETWEEN_LAYERS + 2.0)
    }

    /// The SVG path data of `edge`: vertical within a layer, and a Bézier curve between layers.
    fn path(&self, edge: &Edge) -> String {
        let first = &self.nodes[edge.path[0]];
        let mut path = format!("M{} {}", first.x, self.tops[first.layer]);
        for pair in edge.path.windows(2) {
            let (from, to) = (self.nodes[pair[0]].x, self.nodes[pair[1]].x);
            let end = self.tops[self.nodes[pair[1]].layer];
            let (start, middle) = (end - BETWEEN_LAYERS, end - BETWEEN_LAYERS / 2.0);
            _ = write!(path, "V{start}C{from} {middle} {to} {middle} {to} {end}");
        }
        path
    }

    /// The pieces of one line of a box. In a T-order that is a mapping, and no constraint's name.
    fn pieces<'t>(&self, line: &'t str) -> impl Iterator<Item = (Cow<'t, str>, Face)> {
        names::pieces(line, !self.has_arrows)
    }

    /// Whether some box holds several constraints.
    pub fn shares_boxes(&self) -> bool {
        let is_shared =
            |kind: &Kind<'_>| matches!(kind, Kind::Constraints { names, .. } if names.len() > 1);
        self.nodes.iter().any(|node| is_shared(&node.kind))
    }
}

//! Laying out a Hasse diagram in layers, after Sugiyama, Tagawa and Toda (1981).

use super::plot::{rounded, shortened, spread};
use indexmap::IndexMap;
use minijinja::{Value, context};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

const BETWEEN_LAYERS: f64 = 42.0;
const GAP: f64 = 14.0;
const LINE_HEIGHT: f64 = 18.0;
const LETTER_WIDTH: f64 = 7.8;
const LETTERS_IN_LINE: usize = 40;
const SWEEPS: usize = 12;
/// With more constraints than this, those that have the same lines share a box.
const MOST_APART: usize = 14;
/// A diagram with more lines than this is no help on a page.
const MOST_EDGES: usize = 300;
/// The same in a file of its own.
const MOST_EDGES_ALONE: usize = 3000;
/// A line that is less probable than this is faint.
pub(super) const SURE: f64 = 0.99;

/// At least one of `above` dominates `below`, with this probability.
#[derive(Clone)]
pub(crate) struct Dominance {
    pub above: Vec<usize>,
    pub below: usize,
    pub chance: f64,
    /// Whether the data go against it.
    pub is_violated: bool,
}

impl Dominance {
    pub fn certain(above: Vec<usize>, below: usize) -> Self {
        Self { above, below, chance: 1.0, is_violated: false }
    }
}

enum Kind<'a> {
    Constraints {
        names: Vec<&'a str>,
        lines: Vec<String>,
    },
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

struct Edge {
    /// The nodes that it joins, from the top, with its bends between.
    path: Vec<usize>,
    is_choice: bool,
    is_violated: bool,
    chance: f64,
}

#[derive(Default)]
struct Diagram<'a> {
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge>,
}

/// The diagram for a page, unless it is empty or too large, or its choices run in a circle.
pub(crate) fn draw(names: &[&str], dominances: &[&Dominance]) -> Option<Value> {
    let (mut diagram, mut node_of) = (Diagram::default(), vec![0; names.len()]);
    for members in boxes(dominances) {
        let names: Vec<&str> = members.iter().map(|&constraint| names[constraint]).collect();
        let node = diagram.add(Kind::Constraints { lines: wrapped(&names), names }, 0);
        members.iter().for_each(|&constraint| node_of[constraint] = node);
    }
    diagram.join(&node_of, dominances.iter().copied());
    (1..=MOST_EDGES).contains(&diagram.edges.len()).then(|| diagram.laid_out())?
}

/// The same with a box for each name, and none cut short.
pub(super) fn draw_whole(names: &[String], dominances: &[Dominance]) -> Option<Value> {
    let mut diagram = Diagram::default();
    for name in names {
        let lines = name.split('\n').map(String::from).collect();
        diagram.add(Kind::Constraints { lines, names: vec![name] }, 0);
    }
    diagram.join(&Vec::from_iter(0..names.len()), dominances.iter());
    (diagram.edges.len() <= MOST_EDGES_ALONE).then(|| diagram.laid_out())?
}

/// The constraints of each box.
fn boxes(dominances: &[&Dominance]) -> Vec<Vec<usize>> {
    // What lies above each constraint, what below, and the choices that it is one side of.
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
            Kind::Bend => 0.0,
        }
    }

    fn height(&self) -> f64 {
        let lines = if let Kind::Constraints { lines, .. } = &self.kind { lines.len() } else { 1 };
        LINE_HEIGHT * lines as f64 + 10.0
    }
}

impl<'a> Diagram<'a> {
    /// Adds the lines, given the node of each constraint.
    fn join<'b>(&mut self, node_of: &[usize], dominances: impl Iterator<Item = &'b Dominance>) {
        let mut edges = IndexMap::new();
        for &Dominance { ref above, below, chance, is_violated } in dominances {
            let is_choice = above.len() > 1;
            let mut join = |upper: usize, lower: usize| {
                let new = Edge { path: vec![upper, lower], is_choice, is_violated, chance };
                let edge = edges.entry((upper, lower)).or_insert(new);
                edge.chance = edge.chance.min(chance);
            };
            let lower = if is_choice { self.add(Kind::Or, 0) } else { node_of[below] };
            above.iter().for_each(|&higher| join(node_of[higher], lower));
            if is_choice {
                join(lower, node_of[below]);
            }
        }
        self.edges = edges.into_values().collect();
    }

    fn laid_out(mut self) -> Option<Value> {
        self.layer()?;
        self.bend();
        self.place();
        Some(self.drawn())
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
        // Where each layer begins, and then where one more would.
        let mut tops = vec![0.0; self.nodes.iter().map(|node| node.layer + 2).max().unwrap_or(0)];
        for node in &self.nodes {
            tops[node.layer + 1] = f64::max(tops[node.layer + 1], node.height() + BETWEEN_LAYERS);
        }
        tops.iter_mut().fold(2.0, |above, top| {
            *top += above;
            *top
        });
        let node = |node: &Node<'_>| {
            let (names, lines) = match &node.kind {
                Kind::Constraints { names, lines } => {
                    (Value::from_iter(names.iter().copied()), lines.clone())
                }
                Kind::Or => Default::default(),
                Kind::Bend => return None,
            };
            let (top, width, height) = (tops[node.layer], rounded(node.width()), node.height());
            Some(context! { names, lines, x => node.x, top, width, height })
        };
        let edge = |edge: &Edge| {
            let first = &self.nodes[edge.path[0]];
            let mut path = format!("M{} {}", first.x, tops[first.layer]);
            for pair in edge.path.windows(2) {
                let (from, to) = (self.nodes[pair[0]].x, self.nodes[pair[1]].x);
                let end = tops[self.nodes[pair[1]].layer];
                let (start, middle) = (end - BETWEEN_LAYERS, end - BETWEEN_LAYERS / 2.0);
                _ = write!(path, "V{start}C{from} {middle} {to} {middle} {to} {end}");
            }
            let Edge { is_choice, is_violated, chance, .. } = *edge;
            context! { path, is_choice, is_violated, chance, is_faint => chance < SURE }
        };
        let is_shared = |node: &Node<'_>| matches!(&node.kind, Kind::Constraints { names, .. } if names.len() > 1);
        let right = self.nodes.iter().map(|node| node.x + node.width() / 2.0).fold(0.0, f64::max);
        context! {
            width => rounded(right + GAP),
            height => tops.last().map_or(0.0, |top| top - BETWEEN_LAYERS + 2.0),
            shares_boxes => self.nodes.iter().any(is_shared),
            nodes => self.nodes.iter().filter_map(node).collect::<Value>(),
            edges => self.edges.iter().map(edge).collect::<Value>(),
        }
    }
}

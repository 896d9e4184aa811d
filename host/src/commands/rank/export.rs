//! What `rank` finds, as files for a paper.

use super::{Argument, Finding, Ranked, Requirement};
use crate::figures::Graph;
use crate::figures::hasse::Dominance;
use crate::paper::{Document, Output, csv};
use crate::tableaux::{Comparative, Comparison};
use foldhash::HashSet;
use rankle_data::{Error, Note, OutputFile, Result};
use std::path::Path;

/// The kinds of file that a ranking can be written as.
pub(super) const OF_RANKINGS: &[Output] =
    &[Output::Svg, Output::Dot, Output::Latex, Output::Word, Output::Csv];

pub(super) fn needs_basis(outputs: &[(&Path, Output)]) -> bool {
    outputs.iter().any(|(_, kind)| Output::OF_TABLES.contains(kind))
}

impl Requirement {
    pub(crate) fn line(&self) -> Dominance {
        Dominance::certain(self.indices.0.clone(), self.indices.1)
    }
}

impl Ranked {
    /// The skeletal basis as a comparative tableau. Its columns are the constraints that have a W
    /// or an L, in the order of their strata.
    pub fn basis(&self) -> Option<Comparative> {
        let Finding::Ranking { basis: Some(basis), .. } = &self.finding else { return None };
        let named: HashSet<&String> =
            basis.iter().flat_map(|row| row.above.iter().chain(&row.below)).collect();
        let (mut constraints, mut are_tied) = (Vec::new(), Vec::new());
        for stratum in &self.strata {
            for (place, name) in stratum.iter().filter(|name| named.contains(name)).enumerate() {
                constraints.push(name.clone());
                are_tied.push(place > 0);
            }
        }
        let row = |Argument { above, below }: &Argument| {
            let preference = |name| match name {
                _ if above.contains(name) => 'W',
                _ if below.contains(name) => 'L',
                _ => 'e',
            };
            Comparison { pair: None, preferences: constraints.iter().map(preference).collect() }
        };
        let rows = basis.iter().map(row).collect();
        Some(Comparative { constraints, are_tied, rows })
    }

    /// The Hasse diagram of what the data require, if that is known.
    pub(crate) fn graph(&self) -> Option<Graph> {
        let Finding::Ranking { required: Some(required), .. } = &self.finding else { return None };
        let lines = required.iter().map(Requirement::line).collect();
        Some(Graph { names: self.constraints.clone(), lines, has_arrows: false })
    }

    pub(super) fn file(&mut self, path: &Path, kind: Output) -> Result<OutputFile> {
        let bytes: Option<Vec<u8>> = match (kind, &self.finding) {
            (Output::Latex | Output::Word, Finding::Weights { values: Some(values), .. }) => {
                let names = Vec::from_iter(self.constraints.iter().map(String::as_str));
                let weights = ("weight".to_owned(), values.iter().copied().map(Some).collect());
                Some(Document::by_constraint(&names, &[weights]).bytes(kind)?)
            }
            (_, Finding::Weights { values, .. }) => values.as_ref().map(|values| {
                let row = |(name, weight)| vec![csv::text(name), csv::number(weight)];
                csv::table(["constraint", "value"], self.constraints.iter().zip(values).map(row))
                    .into()
            }),
            (Output::Dot, _) => self.graph().map(|graph| graph.dot().into()),
            (Output::Svg, _) => self.graph().map(|it| self.svg(it)).transpose()?.map(Vec::from),
            (Output::Csv, _) => self.basis().map(|basis| csv::comparative(&basis).into()),
            _ => self.basis().map(|it| Document::comparative(&it).bytes(kind)).transpose()?,
        };
        let lacking = || {
            let cause = match self.consistent {
                Some(true) => "the required rankings are too many to draw".to_owned(),
                _ => format!("no grammar picks {}, so there is nothing to write", self.to_pick),
            };
            Error::input(cause, "leave out <option:output> to see what was found")
        };
        Ok(OutputFile::new(path, bytes.ok_or_else(lacking)?))
    }

    /// The Hasse diagram as SVG. If it cannot be laid out, disjunctions are dropped, with a note.
    fn svg(&mut self, mut graph: Graph) -> Result<String> {
        if let Some(svg) = graph.svg()? {
            return Ok(svg);
        }
        graph.lines.retain(|line| line.above.len() == 1);
        self.notes.push(Note::doubt(
            "the requirements that leave a choice are too many or too tangled for the SVG, and \
             are left out of it; a .dot file has them all",
        ));
        graph.svg()?.ok_or_else(Graph::too_large)
    }
}

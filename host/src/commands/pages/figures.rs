//! The page's figures, each as a file of its own.

use super::{Report, curves, fit, grammar, rankings, tableaux};
use crate::figures::{Graph, svg};
use minijinja::context;
use rankle_data::Result;

impl Report {
    /// The file name and the text of each figure.
    pub fn figures(&self) -> Result<Vec<(String, String)>> {
        let curves = curves::section(self);
        let mut plots = vec!["fit.svg"];
        plots.extend((!grammar::has_strata(self)).then_some("values.svg"));
        plots.extend(curves.iter().flat_map(|_| ["learning.svg", "mistakes.svg"]));
        let fit = fit::section(self, &tableaux::Selection::of(self));
        let values = context! { grammar => grammar::section(self), fit, curves };
        let plot = |name: &str| Ok((name.to_owned(), svg(name, values.clone())?));
        let mut figures: Vec<_> = plots.into_iter().map(plot).collect::<Result<_>>()?;

        let names = || self.dataset().names().into_iter().map(String::from).collect();
        let reliable = self.is_stochastic().then(|| rankings::reliable_lines(self)).flatten();
        let reliable = reliable.map(|lines| Graph { names: names(), lines, has_arrows: false });
        let required = self.ranked.as_ref().and_then(|ranked| ranked.graph());
        for (name, graph) in [("required", required), ("reliable", reliable)] {
            let Some(graph) = graph else { continue };
            figures.extend(graph.svg()?.map(|text| (format!("{name}.svg"), text)));
            figures.push((format!("{name}.dot"), graph.dot()));
        }
        Ok(figures)
    }
}

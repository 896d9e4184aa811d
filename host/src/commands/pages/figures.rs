//! The report's figures as standalone files.

use super::{Report, curves, fit, grammar, rankings, tableaux};
use crate::figures::{Graph, svg_file};
use rankle_data::{OutputFile, Result};
use std::path::Path;

impl Report {
    /// The figures as files in `folder`, or none if there is no folder.
    pub(crate) fn figure_files(&self, folder: Option<&Path>) -> Result<Vec<OutputFile>> {
        let Some(folder) = folder else { return Ok(Vec::new()) };
        Ok(self
            .figures()?
            .into_iter()
            .map(|(name, text)| OutputFile::new(&folder.join(name), text))
            .collect())
    }

    /// The file name and the text of each figure.
    pub fn figures(&self) -> Result<Vec<(String, String)>> {
        let excerpt = &tableaux::Excerpt::of(self);
        let mut figures =
            vec![("fit.svg".into(), svg_file(&fit::Scatter::of(self, excerpt, true))?)];
        if let Some(scale) = grammar::Scale::of(self) {
            figures.push(("values.svg".into(), svg_file(&scale)?));
        }
        if let Some(curves) = curves::Curves::of(self, true) {
            figures.push(("learning.svg".into(), svg_file(&curves)?));
            figures.push(("mistakes.svg".into(), svg_file(&curves.mistakes)?));
        }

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

//! The page's figures, each as a file of its own.

use super::{Report, curves, fit, grammar, rankings, tableaux};
use crate::figures::{Graph, svg};
use crate::{Error, Result, files};
use minijinja::context;
use std::path::{Path, PathBuf};

impl Report {
    /// Writes each figure into `folder`, which is made if need be, and lists the files.
    pub fn write_figures(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        std::fs::create_dir_all(folder).map_err(|error| {
            Error::input(format!("the folder cannot be made: {error}"), "").in_file(folder)
        })?;
        let write = |(name, text): (String, String)| {
            let path = folder.join(name);
            files::replace(&path, text).map(|()| path)
        };
        self.figures()?.into_iter().map(write).collect()
    }

    /// The name and the text of each.
    fn figures(&self) -> Result<Vec<(String, String)>> {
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

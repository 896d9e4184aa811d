//! The languages of a typology, as files for a paper.

use super::{Language, Typology};
use crate::commands::rank::Argument;
use crate::paper::{Document, Listing, Output, csv};
use rankle_data::message::number;
use rankle_data::{OutputFile, Result};
use std::path::Path;

/// A printed table of winners has at most this many inputs. Further ones go into tables below it.
const INPUTS_ON_A_PAGE: usize = 6;

impl Language<'_> {
    /// Its strata, as `A, B >> C`.
    pub fn ranking(&self) -> String {
        Vec::from_iter(self.strata.iter().flatten().map(|stratum| stratum.join(", "))).join(" >> ")
    }

    /// Each serial path of `input`, as `a → b → c`. There are none in a parallel typology.
    pub fn paths(&self, input: usize) -> Vec<String> {
        self.derivations.iter().flat_map(|all| &all[input]).map(|path| path.join(" → ")).collect()
    }
}

impl Typology<'_> {
    pub(super) fn file(
        &self,
        languages: &[Language<'_>],
        path: &Path,
        kind: Output,
    ) -> Result<OutputFile> {
        Ok(match kind {
            Output::Csv => OutputFile::new(path, self.csv(languages)),
            _ => OutputFile::new(path, Document::listings(self.listings(languages)).bytes(kind)?),
        })
    }

    /// A row for each language, with a column for each input and for any weights.
    fn csv(&self, languages: &[Language<'_>]) -> String {
        let has_weights = languages.iter().any(|language| language.values.is_some());
        let weighted = self.constraints.iter().filter(|_| has_weights);
        let headings = ["language", "share", "strata", "basis"].iter().chain(&self.inputs);
        let rows = (1..).zip(languages).map(|(place, language)| {
            let text =
                |text: String| if text.is_empty() { csv::Field::Blank } else { csv::text(text) };
            let basis = Vec::from_iter(language.basis.iter().flatten().map(Argument::to_string));
            let mut fields = vec![csv::number(place), csv::optional(language.share)];
            fields.extend([text(language.ranking()), text(basis.join("; "))]);
            fields.extend(language.winners.iter().enumerate().map(|(input, winners)| {
                match language.derivations {
                    Some(_) => csv::text(language.paths(input).join(" = ")),
                    None => csv::text(winners.join(" = ")),
                }
            }));
            fields.extend(language.values.iter().flatten().map(csv::number));
            fields
        });
        csv::table(headings.chain(weighted).copied(), rows)
    }

    /// Tables of the winners, of a grammar for each language with its share, and of any derivations.
    fn listings(&self, languages: &[Language<'_>]) -> Vec<Listing> {
        let numbered = |cells: &dyn Fn(&Language<'_>) -> Vec<String>| {
            Vec::from_iter(
                (1..)
                    .zip(languages)
                    .map(|(place, own)| [vec![format!("{place}")], cells(own)].concat()),
            )
        };
        let headed = |headings: &[&str]| {
            Vec::from_iter([""].iter().chain(headings).map(|&own| own.to_owned()))
        };
        let mut listings = Vec::new();
        for (first, inputs) in
            (0..).step_by(INPUTS_ON_A_PAGE).zip(self.inputs.chunks(INPUTS_ON_A_PAGE))
        {
            let rows = numbered(&|own| {
                own.winners[first..][..inputs.len()].iter().map(|own| own.join(" = ")).collect()
            });
            listings.push(Listing { headings: headed(inputs), rows, ..Listing::default() });
        }
        let has_weights = languages.iter().any(|language| language.values.is_some());
        let rows = numbered(&|own| {
            let mut cells =
                vec![own.share.map_or(String::new(), |share| format!("{:.3}", 100.0 * share))];
            match &own.values {
                Some(weights) => cells.extend(weights.iter().map(|&weight| number(weight, 3))),
                None => cells.push(own.ranking()),
            }
            cells
        });
        let grammar = if has_weights { self.constraints.clone() } else { vec!["ranking"] };
        let headings = headed(&[vec!["% of rankings"], grammar].concat());
        listings.push(Listing { headings, rows, numbers_from: Some(1), names_from: Some(2) });
        let mut rows = Vec::new();
        for (place, language) in (1..).zip(languages) {
            let mut label = format!("{place}");
            let paths = (0..self.inputs.len()).flat_map(|input| language.paths(input));
            rows.extend(paths.map(|path| vec![std::mem::take(&mut label), path]));
        }
        listings.extend((!rows.is_empty()).then(|| Listing {
            headings: headed(&["derivations"]),
            rows,
            ..Listing::default()
        }));
        listings
    }
}

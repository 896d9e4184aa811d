//! Tableaux, as they look in a paper and as JSON.

use super::{Answer, Cell, Table, number};
use anstyle::{AnsiColor, Style};
use rankle::{Grammar, Theory};
use rankle_host::dataset::Labelled;
use rankle_host::predict::widen;
use rankle_host::{Dataset, Result};
use serde::{Serialize, Serializer};

/// More marks than this are written as a number.
const MOST_STARS: f32 = 5.0;

/// A grammar, and what it makes of each candidate.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub grammar: Grammar<'a>,
    pub probabilities: &'a [Vec<f64>],
    /// Show only this many candidates of each tableau, the most harmonic first.
    pub best: Option<usize>,
}

/// A number that JSON shows without a fraction if it has none.
struct Plain(f64);

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        if self.0 == self.0 as i64 as f64 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// A JSON array that is written as it is made.
struct Streamed<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

#[derive(Serialize)]
struct JsonTableau<'a> {
    input: &'a str,
    candidates: Vec<JsonCandidate<'a>>,
}

#[derive(Serialize)]
struct JsonCandidate<'a> {
    output: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    overt: Option<&'a str>,
    frequency: Plain,
    marks: Vec<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probability: Option<f64>,
}

/// Sets the JSON fields `constraints` and `tableaux`.
pub fn set(answer: &mut Answer, dataset: &Dataset, probabilities: Option<&[Vec<f64>]>) {
    let frequencies = dataset.frequencies();
    let tableaux = dataset.tableaux.iter().enumerate().map(|(index, tableau)| {
        let view = tableau.view();
        let candidates =
            tableau.candidates.iter().enumerate().map(|(place, candidate)| JsonCandidate {
                output: &candidate.output,
                overt: candidate.overt.as_deref(),
                frequency: Plain(frequencies[index][place]),
                marks: view.row(place).iter().map(|mark| Plain(widen(mark))).collect(),
                probability: probabilities.map(|probabilities| probabilities[index][place]),
            });
        JsonTableau { input: &tableau.input, candidates: candidates.collect() }
    });
    answer.set("constraints", &dataset.names());
    answer.set("tableaux", &Streamed(tableaux));
}

/// The constraints from the strongest down, equal ones in file order.
pub fn strongest_first<T: PartialOrd>(values: &[T]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].partial_cmp(&values[a]).unwrap_or(std::cmp::Ordering::Equal));
    order
}

/// The names in each stratum of a ranking, from the top.
pub fn strata<'a, T: PartialOrd>(dataset: &'a Dataset, values: &[T]) -> Vec<Vec<&'a str>> {
    let name = |&constraint: &usize| dataset.constraints[constraint].name.as_str();
    strongest_first(values)
        .chunk_by(|&a, &b| values[a] == values[b])
        .map(|stratum| stratum.iter().map(name).collect())
        .collect()
}

/// Draws every tableau.
pub fn draw(answer: &mut Answer, dataset: &Dataset, judged: Option<Judged<'_>>) -> Result<()> {
    if !answer.is_for_people() {
        return Ok(());
    }
    let columns = judged.map_or_else(
        || (0..dataset.constraints.len()).collect(),
        |judged| strongest_first(judged.grammar.values()),
    );
    for (index, frequencies) in dataset.frequencies().iter().enumerate() {
        let frequencies = (!dataset.data.is_empty()).then_some(frequencies.as_slice());
        answer.gap();
        answer.table(&Drawing { dataset, index, columns: &columns, frequencies, judged }.table()?);
    }
    Ok(())
}

struct Drawing<'a> {
    dataset: &'a Dataset,
    index: usize,
    columns: &'a [usize],
    frequencies: Option<&'a [f64]>,
    judged: Option<Judged<'a>>,
}

impl Drawing<'_> {
    fn tableau(&self) -> &Labelled {
        &self.dataset.tableaux[self.index]
    }

    /// The grammar, if it weighs its constraints.
    fn weights(&self) -> Option<Grammar<'_>> {
        self.judged.map(|judged| judged.grammar).filter(|grammar| grammar.theory() != Theory::Ot)
    }

    fn header(&self) -> Table {
        let mut header = vec![Cell::from(&self.tableau().input).styled(Style::new().bold())];
        let mut lines = vec![' '];
        if self.tableau().candidates.iter().any(|candidate| candidate.overt.is_some()) {
            header.push("overt".into());
            lines.push(' ');
        }
        let mut weights = vec![Cell::default(); header.len()];
        let values = self.judged.map(|judged| judged.grammar.values());
        for (place, &column) in self.columns.iter().enumerate() {
            let constraint = &self.dataset.constraints[column];
            header
                .push(Cell::centred(constraint.abbreviation.as_ref().unwrap_or(&constraint.name)));
            weights.extend(values.map(|values| Cell::centred(number(values[column].into(), 2))));
            let tied = place > 0
                && self.weights().is_none()
                && values.is_some_and(|values| values[column] == values[self.columns[place - 1]]);
            lines.push(if place == 0 {
                '║'
            } else if tied {
                '┊'
            } else {
                '│'
            });
        }
        let totals = [
            self.weights().map(|_| "harmony"),
            self.frequencies.map(|_| "frequency"),
            self.judged.map(|_| "probability"),
        ];
        header.extend(totals.into_iter().flatten().map(Cell::right));
        lines.push('║');
        let mut table = Table::new(header).ruled(lines);
        if self.judged.is_some_and(|judged| {
            judged.grammar.theory() != Theory::Ot || judged.grammar.noise() > 0.0
        }) {
            table.subheader(weights.into_iter().chain([Cell::default()]));
        }
        table
    }

    fn table(&self) -> Result<Table> {
        let (tableau, mut table) = (self.tableau(), self.header());
        let view = tableau.view();
        let mut shown: Vec<u32> = (0..view.candidates() as u32).collect();
        let (mut winner, mut highest) = ([0], 0.0);
        if let Some(Judged { grammar, probabilities, best }) = self.judged {
            let scratch = &mut vec![0; view.candidates()];
            grammar.n_best(&view, &mut winner, scratch)?;
            highest = probabilities[self.index].iter().copied().fold(0.0, f64::max);
            if let Some(best) = best {
                shown.truncate(best);
                grammar.n_best(&view, &mut shown, scratch)?;
            }
        }
        let (winner, has_overt) = (
            winner[0] as usize,
            tableau.candidates.iter().any(|candidate| candidate.overt.is_some()),
        );
        for place in shown.into_iter().map(|place| place as usize) {
            let probability = self.judged.map(|judged| judged.probabilities[self.index][place]);
            let candidate = &tableau.candidates[place];
            let mut row = vec![match probability {
                Some(probability) if probability == highest => {
                    Cell::from(format!("☞ {}", candidate.output))
                        .styled(AnsiColor::Green.on_default())
                }
                _ => format!("  {}", candidate.output).into(),
            }];
            row.extend(has_overt.then(|| candidate.heard().into()));
            let ranking =
                self.judged.map(|judged| judged.grammar).filter(|_| self.weights().is_none());
            let fatal =
                ranking.map(|grammar| grammar.fatal(&view, winner, place)).transpose()?.flatten();
            row.extend(self.columns.iter().map(|&column| {
                let allowed = (fatal == Some(column)).then(|| view.mark(winner, column));
                marks(view.mark(place, column), allowed, self.weights().is_none())
            }));
            let harmony = self.weights().map(|grammar| {
                let weight = |value: f32| {
                    grammar
                        .theory()
                        .floor()
                        .map_or(f64::from(value).exp(), |floor| value.max(floor).into())
                };
                let violated = grammar
                    .values()
                    .iter()
                    .zip(view.row(place).iter())
                    .filter(|&(_, mark)| mark != 0.0);
                number(
                    -violated.map(|(&value, mark)| weight(value) * f64::from(mark)).sum::<f64>(),
                    3,
                )
            });
            let frequency = self.frequencies.map(|frequencies| number(frequencies[place], 4));
            row.extend(
                [harmony, frequency, probability.map(|probability| format!("{probability:.3}"))]
                    .into_iter()
                    .flatten()
                    .map(Cell::right),
            );
            table.row(row);
        }
        Ok(table)
    }
}

/// One cell of marks. If they are fatal, `allowed` is how many the winner has.
fn marks(marks: f32, allowed: Option<f32>, as_stars: bool) -> Cell {
    let mut text = match marks {
        _ if as_stars && marks.fract() == 0.0 && (0.0..=MOST_STARS).contains(&marks) => {
            "*".repeat(marks as usize)
        }
        0.0 => String::new(),
        _ => marks.to_string(),
    };
    let Some(allowed) = allowed else { return Cell::centred(text) };
    text.insert(
        if text.starts_with('*') { text.len().min(allowed as usize + 1) } else { text.len() },
        '!',
    );
    Cell::centred(text).styled(AnsiColor::Red.on_default())
}

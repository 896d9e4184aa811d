//! Strata, proofs and conflicts, in the file's own words.

use super::names;
use crate::output::tableaux::strongest_first;
use crate::output::{Answer, Cell, Table, counted, note, number};
use rankle_host::Dataset;
use rankle_host::analysis::ranking::{self, Comparisons, Ranking, Reason, Weighting};
use rankle_host::dataset::Parse;
use serde_json::{Value, json};

pub struct Teller<'a> {
    pub dataset: &'a Dataset,
    pub comparisons: &'a Comparisons<'a>,
    /// The most rows of a list.
    pub most: usize,
}

impl Teller<'_> {
    pub fn ranking(&self, answer: &mut Answer, ranking: &Ranking) {
        let conflict = self.comparisons.conflict();
        answer.set("consistent", &ranking.is_consistent());
        answer.set("conflict", &self.listed(&conflict));
        if !ranking.is_consistent() {
            answer.heading(format!("No ranking picks {}", self.goal()));
            answer.gap();
            answer.table(&self.comparative(conflict.iter().map(|&reason| (reason, None))));
            answer.say("W prefers the winner and L the loser. Each row needs a W above all its Ls, and no ranking");
            answer.say("gives them all that. Try --min-error for the best ranking, or --weights.");
            return;
        }
        answer.heading(format!("These strata pick {}", self.goal()));
        answer.gap();
        let mut table = Table::new([Cell::right("stratum"), "constraints".into()]);
        for (place, stratum) in (1..).zip(&ranking.strata) {
            table.row([
                Cell::right(format!("{place}")),
                names(self.dataset, stratum).join(", ").into(),
            ]);
        }
        answer.table(&table);
        self.requirements(answer);
    }

    fn requirements(&self, answer: &mut Answer) {
        let Some(requirements) = self.comparisons.requirements() else {
            return note(
                "the required rankings are left out, since finding them passes its budget",
            );
        };
        let (mut listed, mut table) =
            (Vec::new(), Table::new(["ranking", "because"].map(Cell::from)));
        for (place, requirement) in requirements.iter().enumerate() {
            let above = names(self.dataset, &requirement.above);
            let below = &self.dataset.constraints[requirement.below].name;
            listed.push(
                json!({"above": above, "below": below, "proof": self.listed(&requirement.proof)}),
            );
            let mut claim = format!("{} >> {below}", above.join(" or "));
            for &reason in requirement.proof.iter().filter(|_| place < self.most) {
                table.row([std::mem::take(&mut claim), self.worded(reason)].map(Cell::from));
            }
        }
        answer.set("required", &listed);
        self.list(answer, "What the data require", &table, listed.len());
    }

    pub fn bounded(&self, answer: &mut Answer) {
        let mut table = Table::new(["input", "candidate", "bounded by"].map(Cell::from));
        let mut listed = Vec::new();
        for ranking::Bounded { loser, by } in ranking::bounded(self.dataset) {
            let (input, output) = self.labels(loser);
            let by = by.map(|candidate| self.labels(Parse { candidate, ..loser }).1);
            if listed.len() < self.most {
                table.row([input, output, by.unwrap_or("several rivals together")].map(Cell::from));
            }
            listed.push(json!({"input": input, "output": output, "by": by}));
        }
        answer.set("bounded", &listed);
        self.list(answer, "Candidates that no ranking lets win", &table, listed.len());
    }

    pub fn weights(&self, answer: &mut Answer, weighting: &Weighting) {
        answer.set("consistent", &matches!(weighting, Weighting::Found(_)));
        match weighting {
            Weighting::Found(weights) => {
                answer.set("values", weights);
                answer.set("conflict", &self.listed(&[]));
                answer.heading(format!("These weights pick {}", self.goal()));
                answer.gap();
                let mut table = Table::new(["constraint".into(), Cell::right("weight")]);
                for constraint in strongest_first(weights) {
                    let name = &self.dataset.constraints[constraint].name;
                    table.row([name.into(), Cell::right(number(weights[constraint], 6))]);
                }
                answer.table(&table);
            }
            Weighting::Impossible(proof) => {
                let (reasons, multipliers): (Vec<Reason>, Vec<f64>) = proof.iter().copied().unzip();
                answer.set("values", &Value::Null);
                answer.set("conflict", &self.listed(&reasons));
                answer.set("multipliers", &multipliers);
                answer.heading(format!("No weights pick {}", self.goal()));
                answer.gap();
                answer.table(
                    &self.comparative(proof.iter().map(|&(reason, times)| (reason, Some(times)))),
                );
                answer.say("A cell is the loser's marks less the winner's. Add each row so many times, and no column");
                answer.say(
                    "is above 0: whatever the weights, the winners do not all come out ahead.",
                );
            }
        }
    }

    /// Names what the result passes over.
    pub fn cautions(&self, answer: &mut Answer) {
        let Comparisons { ties, outnumbered, .. } = self.comparisons;
        let kinds = [
            ("ties", ties, "with a winner's own marks, which no grammar can exclude"),
            ("outnumbered", outnumbered, "observed less often than a rival, and counted as losing"),
        ];
        for (field, parses, what) in kinds {
            let labels = parses.iter().map(|&parse| self.labels(parse));
            let listed =
                labels.clone().map(|(input, output)| json!({"input": input, "output": output}));
            answer.set(field, &listed.collect::<Vec<_>>());
            if let Some((input, output)) = labels.clone().next() {
                let count = counted(parses.len(), "candidate", "candidates");
                note(format!("{count} {what}; the first is {output} for {input}"));
            }
        }
    }

    fn goal(&self) -> &'static str {
        match self.comparisons.outnumbered.is_empty() {
            true => "every winner",
            false => "the most frequent form of every input",
        }
    }

    fn list(&self, answer: &mut Answer, heading: &str, table: &Table, count: usize) {
        if count > 0 {
            answer.heading(heading);
            answer.gap();
            answer.table(table);
        }
        if count > self.most {
            answer.say(format!("These are {} of {count}; --all lists every one.", self.most));
        }
    }

    /// A comparative tableau of the constraints that take sides: with numbers if there are
    /// multipliers, else with W and L.
    fn comparative(&self, rows: impl Iterator<Item = (Reason, Option<f64>)>) -> Table {
        let rows: Vec<_> =
            rows.map(|(reason, times)| (reason, times, self.preferences(reason))).collect();
        let takes_sides = |&constraint: &usize| rows.iter().any(|row| row.2[constraint] != 0.0);
        let columns: Vec<usize> = (0..self.dataset.constraints.len()).filter(takes_sides).collect();
        let header = names(self.dataset, &columns).into_iter().map(Cell::centred);
        let times = rows.first().and_then(|row| row.1).map(|_| Cell::right("times"));
        let mut table = Table::new(["pair".into()].into_iter().chain(header).chain(times));
        for (reason, times, preferences) in &rows {
            let cells = columns.iter().map(|&column| match preferences[column] {
                0.0 => Cell::default(),
                by if times.is_some() => Cell::centred(number(by, 4)),
                by => Cell::centred(if by > 0.0 { "W" } else { "L" }),
            });
            let times = times.map(|times| Cell::right(number(times, 4)));
            table.row([self.worded(*reason).into()].into_iter().chain(cells).chain(times));
        }
        table
    }

    fn preferences(&self, reason: Reason) -> Vec<f64> {
        reason.preferences(&self.comparisons.tableaux).collect()
    }

    fn labels(&self, Parse { tableau, candidate }: Parse) -> (&str, &str) {
        let tableau = &self.dataset.tableaux[tableau];
        (&tableau.input, &tableau.candidates[candidate].output)
    }

    fn worded(&self, reason: Reason) -> String {
        match reason {
            Reason::Pair { tableau, winner, loser } => {
                let [(input, winner), (_, loser)] =
                    [winner, loser].map(|candidate| self.labels(Parse { tableau, candidate }));
                format!("{input}: {winner} beats {loser}")
            }
            Reason::Given { higher, lower } => {
                format!("a priori: {}", names(self.dataset, &[higher, lower]).join(" >> "))
            }
        }
    }

    pub fn listed(&self, reasons: &[Reason]) -> Vec<Value> {
        let constraints = self.dataset.names();
        let entry = |&reason: &Reason| {
            let sides = constraints.iter().zip(self.preferences(reason));
            let side = |sign: f64| -> Vec<_> {
                sides.clone().filter(|(_, by)| by * sign > 0.0).map(|(name, _)| name).collect()
            };
            let mut entry = match reason {
                Reason::Pair { tableau, winner, loser } => {
                    let [(input, winner), (_, loser)] =
                        [winner, loser].map(|candidate| self.labels(Parse { tableau, candidate }));
                    json!({"tableau": tableau, "input": input, "winner": winner, "loser": loser})
                }
                Reason::Given { .. } => json!({"a_priori": true}),
            };
            entry["for_winner"] = json!(side(1.0));
            entry["for_loser"] = json!(side(-1.0));
            entry
        };
        reasons.iter().map(entry).collect()
    }
}

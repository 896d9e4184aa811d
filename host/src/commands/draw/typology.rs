//! The languages of a typology, or its T-order.

use super::rank::{MOST_ROWS, list};
use crate::commands::typology::{Entailment, Language, TOrder, Typology};
use crate::screen::{Cell, Screen, Table};
use rankle_data::Order;
use rankle_data::message::{counted, number};

/// The table of languages shows at most this many inputs, unless the option `all` is given.
const MOST_COLUMNS: usize = 8;
/// A language's skeletal basis is cut to this many rows, unless the option `all` is given.
const MOST_ARGUMENTS: usize = 6;

pub(in crate::commands) fn draw(
    screen: &mut Screen<'_>,
    found: &Typology<'_>,
    languages: &[Language<'_>],
    weights: bool,
) {
    let inputs = &found.inputs;
    let mut heading = counted(languages.len(), "language", "languages");
    if weights {
        let beyond = languages.iter().filter(|language| language.strata.is_none()).count();
        heading += &format!(" under weights, of which {beyond} (marked +) under no ranking");
    }
    let shown = &languages[..languages.len().min(screen.most(MOST_ROWS))];
    let mut columns = Vec::from_iter(0..inputs.len());
    if !screen.shows_all && columns.len() > MOST_COLUMNS {
        // Keep the inputs that tell the languages shown apart.
        columns
            .retain(|&input| shown.iter().any(|one| one.choices[input] != shown[0].choices[input]));
        columns.truncate(MOST_COLUMNS);
    }
    let header = columns.iter().map(|&column| inputs[column].into());
    let mut winners = Table::new([Cell::default()].into_iter().chain(header));
    let mut grammars =
        Table::new(["".into(), Cell::right("share"), "a grammar that gives it".into()]);
    let mut derivations = Table::headed(&["", "derivations"], &[]);
    let mut bases = Table::headed(&["", "what a ranking needs to give it"], &[]);
    for (place, language) in (1..).zip(shown) {
        let label =
            Cell::right(format!("{}{place}", if language.strata.is_none() { "+" } else { "" }));
        let outputs = columns.iter().map(|&column| language.winners[column].join(" = ").into());
        winners.row([label.clone()].into_iter().chain(outputs));
        let share = Cell::right(language.share.map_or(String::new(), percent));
        grammars.row([label.clone(), share, grammar(language, &found.constraints).into()]);
        let basis = language.basis.as_deref().unwrap_or_default();
        let most = screen.most(MOST_ARGUMENTS);
        let more = (basis.len() > most).then(|| format!("and {} more", basis.len() - most));
        let rows = basis.iter().take(most).map(ToString::to_string).chain(more);
        add_labelled(&mut bases, &label, rows.collect());
        let steps = |&input: &usize| {
            language.derivations.iter().flat_map(|all| &all[input]).map(Vec::len).max()
        };
        let longest = Vec::from_iter(columns.iter().copied().max_by_key(steps));
        let derived = if screen.shows_all { &columns } else { &longest };
        add_labelled(
            &mut derivations,
            &label,
            derived.iter().flat_map(|&input| language.paths(input)).collect(),
        );
    }
    screen.section(heading, &winners);
    if shown.iter().any(|language| language.derivations.is_some()) {
        screen.spaced_table(&derivations);
        if !screen.shows_all && inputs.len() > 1 {
            screen.say(format!(
                "That is each language's longest derivation; {} shows every one.",
                screen.option("all")
            ));
        }
    }
    screen.spaced_table(&grammars);
    screen.say("The share is the part of all allowed rankings that gives the language.");
    screen.spaced_table(&bases);
    if shown.len() < languages.len() || columns.len() < inputs.len() {
        let inputs = match columns.len() < inputs.len() {
            true => format!(" and {} of the {} inputs", columns.len(), inputs.len()),
            false => String::new(),
        };
        screen.say(format!(
            "These are {} of the languages{inputs}; {} shows every one.",
            shown.len(),
            screen.option("all")
        ));
    }
}

/// Adds `rows` to a table of two columns, with `label` beside the first.
fn add_labelled(table: &mut Table, label: &Cell, rows: Vec<String>) {
    let mut label = label.clone();
    rows.into_iter().for_each(|row| table.row([std::mem::take(&mut label), row.into()]));
}

/// A share as a percentage, with at least two significant figures.
fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent == 0.0 || percent >= 1.0 => format!("{percent:.1}%"),
        percent if percent >= 1e-4 => {
            format!("{percent:.*}%", (1.0 - percent.log10().floor()) as usize)
        }
        percent => format!("{percent:.1e}%"),
    }
}

pub(in crate::commands) fn draw_t_order(screen: &mut Screen<'_>, t_order: &TOrder<'_>) {
    let most = screen.most(MOST_ROWS);
    let mappings = |one: &Entailment<'_>| {
        let both = [(one.input, one.output), (one.entailed_input, one.entailed_output)];
        both.map(|(input, output)| Cell::from(format!("{input} → {output}")))
    };
    let mut table = Table::headed(&["every language with", "also has"], &[]);
    t_order.entailments.iter().take(most).for_each(|one| table.row(mappings(one)));
    let count = t_order.entailments.len();
    if count == 0 {
        return screen.say("No mapping entails another.");
    }
    list(screen, &counted(count, "entailment", "entailments"), &table, count, most);

    let checks = t_order.entailments.iter().filter_map(|one| Some((one, one.check?)));
    let mut violations = Vec::from_iter(checks.filter(|(_, check)| !check.holds));
    violations
        .order_by(|(_, a), (_, b)| a.p_value.unwrap_or(0.0).total_cmp(&b.p_value.unwrap_or(0.0)));
    let [share, p] = ["observed", "corrected p"].map(Cell::right);
    let mut table = Table::new(["mapping".into(), share.clone(), "entails".into(), share, p]);
    for (one, check) in violations.iter().take(most) {
        let [first, second] = mappings(one);
        let [own, other] = [check.observed, check.entailed_observed].map(percent).map(Cell::right);
        let p = check
            .corrected_p_value
            .map(|p| if p < 1e-4 { "< 0.0001".into() } else { format!("{p:.4}") });
        table.row([first, own, second, other, Cell::right(p.unwrap_or_default())]);
    }
    let TOrder { checked, violated, .. } = *t_order;
    let heading = format!("The frequencies go against {violated} of the {checked} that have data");
    list(screen, &heading, &table, violated, most);
    if checked > 0 && violated == 0 {
        screen.gap();
        screen.say(format!("The frequencies agree with all {checked} that have data."));
    }
}

fn grammar(language: &Language<'_>, constraints: &[&str]) -> String {
    let weighed = |(name, &weight)| format!("{name} {}", number(weight, 3));
    match &language.values {
        Some(weights) => Vec::from_iter(constraints.iter().zip(weights).map(weighed)).join(", "),
        None => language.ranking(),
    }
}

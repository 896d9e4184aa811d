//! Lists and rankings of constraints, as people type them.

use crate::{Dataset, Error, Result, text};

/// The maximum number of commas in one constraint's name. `Align(Ft,L,Wd,L)` has three.
const MOST_COMMAS: usize = 15;

/// The indices of the constraints in a comma-separated list of names. A name may itself contain commas.
pub fn constraints(list: &str, dataset: &Dataset) -> Result<Vec<usize>> {
    split(list, dataset).map_err(|unknown| {
        let cause = format!("the file has no constraint `{unknown}`");
        Error::usage(cause, format!("choose among {}", dataset.names().join(", ")))
    })
}

/// Parses a ranking such as `A >> B, C >> D` into each constraint's stratum: 0 is top, `None` is unnamed.
pub fn strata(ranking: &str, dataset: &Dataset) -> Result<Vec<Option<usize>>> {
    let mut strata = vec![None; dataset.constraints.len()];
    for (stratum, list) in ranking.replace(['≫', '»'], ">>").split(">>").enumerate() {
        let unbraced = list.trim().strip_prefix('{').and_then(|list| list.strip_suffix('}'));
        let list = unbraced.filter(|_| find(list, dataset).is_none()).unwrap_or(list);
        let members = split(list, dataset).map_err(|unknown| {
            let place = format!("stratum {} of <option:ranking>", stratum + 1);
            let names = dataset.names().join(", ");
            Error::usage(
                format!("{place} has `{unknown}`, which is no constraint"),
                format!("use these names, with >> between strata: {names}"),
            )
        })?;
        for member in members {
            if strata[member].replace(stratum).is_some() {
                let cause = format!("<option:ranking> has {} twice", dataset.names()[member]);
                return Err(Error::usage(cause, "name it once"));
            }
        }
    }
    Ok(strata)
}

/// The indices of the constraints in `list`, by longest match. The error is the first unknown name.
fn split<'a>(list: &'a str, dataset: &Dataset) -> std::result::Result<Vec<usize>, &'a str> {
    let pieces: Vec<&str> = list.split(',').collect();
    let (mut rest, mut found) = (pieces.as_slice(), Vec::new());
    while let Some(first) = rest.first() {
        let named = |len| Some((len, find(&rest[..len].join(","), dataset)?));
        let longest = (1..=rest.len().min(MOST_COMMAS + 1)).rev().find_map(named);
        let (len, constraint) = longest.ok_or(first.trim())?;
        found.push(constraint);
        rest = &rest[len..];
    }
    Ok(found)
}

/// The index of the constraint with this name or abbreviation, or else of the only case-insensitive match.
pub fn find(name: &str, dataset: &Dataset) -> Option<usize> {
    let name = text::canonical(name.trim());
    dataset.find_constraint(&name).or_else(|| {
        let name = name.to_lowercase();
        let mut alike = (0..dataset.constraints.len())
            .filter(|&index| dataset.constraints[index].name.to_lowercase() == name);
        alike.next().filter(|_| alike.next().is_none())
    })
}

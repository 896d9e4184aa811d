//! The two sides of an edit's arrow as sets of segments, with changes of features applied.

use super::BoundRule;
use super::contexts::Piece;
use crate::Result;
use crate::features::{self, Value};
use crate::rules::changes::{Change, Changes};
use crate::rules::inventory::Dimension;
use crate::rules::matcher::Set;
use crate::rules::notation::{Bundle, Coefficient, List};
use crate::rules::source::Text;
use crate::rules::tokens::VARIABLES;
use rankle::generate::Double;

/// An edit's (inputs, outputs), with one set of segments per position.
pub(super) type Sides = (Vec<Set>, Vec<Set>);

/// One feature change, such as `→ [-voice]`, applied to one sound that does not have those values yet.
pub(super) struct FeatureChange<'a> {
    sound: u16,
    /// The edit's input sets, with the first narrowed to `sound` and its variants.
    inputs: Vec<Set>,
    bundle: &'a Bundle,
    has_result: bool,
}

/// Pairs the members of lists on both sides in order, so `{b d} → {p t}` is `b → p` and `d → t`. With a
/// list on one side only, any input goes with any output.
pub(super) fn paired<'a>(
    from: &'a [List],
    to: &'a [List],
    text: Text<'_>,
) -> Result<Vec<[Vec<&'a [Bundle]>; 2]>> {
    let longest = |side: &[List]| side.iter().map(Vec::len).max().unwrap_or(1);
    let count = if longest(from) > 1 && longest(to) > 1 { longest(from) } else { 1 };
    if let Some(odd) =
        from.iter().chain(to).find(|list| count > 1 && ![1, count].contains(&list.len()))
    {
        let cause = format!("a list of {count} cannot be paired with a list of {}", odd.len());
        return Err(
            text.error(cause, "make them equally long, or name classes to pair all with all")
        );
    }
    let pick = |side: &'a [List], at: usize| {
        Vec::from_iter(
            side.iter().map(|list| if list.len() == count { &list[at..=at] } else { &list[..] }),
        )
    };
    Ok((0..count).map(|at| [pick(from, at), pick(to, at)]).collect())
}

impl BoundRule<'_> {
    fn outputs(&self, list: &[Bundle]) -> Result<Set> {
        let mut set = self.set(list);
        self.inventory.as_outputs(&mut set, self.text).map(|()| set)
    }

    /// The columns of the features in a bundle, with their values.
    fn features(&self, bundle: &Bundle) -> Vec<(usize, Value)> {
        let mut values = Vec::new();
        for (dimension, sign) in &bundle.values {
            let Dimension::Features(columns) = dimension else { continue };
            match *sign {
                Coefficient::Is(value) => values.push((columns[0], Some(value))),
                Coefficient::Variable(index, is_same) => {
                    let own = self.values[index].iter().map(|value| value.map(|is| is == is_same));
                    values.extend(columns.iter().copied().zip(own));
                }
            }
        }
        values
    }

    /// The segments that `sound` can become under `→ bundle`.
    fn results(&self, sound: u16, bundle: &Bundle) -> Result<Set> {
        let (members, values) =
            (self.outputs(std::slice::from_ref(bundle))?, self.features(bundle));
        Ok(if values.is_empty() || sound == 0 {
            members
        } else {
            &members & &self.inventory.changed(sound, &values)
        })
    }

    /// Records a feature change in `changes` for later combination, unless its contexts can never match.
    pub(super) fn record(
        &self,
        &FeatureChange { sound, ref inputs, bundle, has_result }: &FeatureChange<'_>,
        double: Option<Double>,
        contexts: &[Vec<Piece>; 2],
        changes: &mut Changes,
    ) -> Result<()> {
        let (outputs, mut placed) = (self.outputs(std::slice::from_ref(bundle))?, Vec::new());
        self.place(&(inputs.clone(), vec![outputs]), double, contexts, &mut placed)?;
        if !has_result
            && !placed.is_empty()
            && let Some(clause) = self.clause(sound, bundle)
        {
            changes.without_result.entry(clause).or_default().insert(sound);
        }
        let change = |edit| Change { sound, values: self.features(bundle), edit };
        changes.single.extend(placed.into_iter().filter(|_| double.is_none()).map(change));
        Ok(())
    }

    /// Describes the binding of a bundle's variables for a message, as in " where α is +". `None` if it
    /// gives a consonant a place that only vowels have, or the reverse, which is not worth reporting.
    fn clause(&self, sound: u16, bundle: &Bundle) -> Option<String> {
        let (inventory, mut parts) = (self.inventory, Vec::new());
        for (dimension, sign) in &bundle.values {
            let &Coefficient::Variable(index, _) = sign else { continue };
            let value = &self.values[index];
            let said = if let [value] = value[..] {
                features::sign(value).to_owned()
            } else {
                let vowels = inventory.find("V").unwrap_or_default();
                let is_example = |&other: &u16| {
                    inventory.value(dimension, other) == *value
                        && vowels.contains(&other) == vowels.contains(&sound)
                };
                let example = inventory.all().into_iter().find(is_example)?;
                format!("as in {}", inventory.named(&[example].into()))
            };
            parts.push(format!("{} is {said}", VARIABLES[index]));
        }
        parts.dedup();
        Some(if parts.is_empty() {
            String::new()
        } else {
            format!(" where {}", parts.join(" and "))
        })
    }

    /// The input and output sets of an edit. For GEN, which passes `attempts` to fill, a feature change
    /// gives a separate pair for each input sound.
    pub(super) fn sides<'b>(
        &self,
        from: &[&[Bundle]],
        to: &[&'b [Bundle]],
        attempts: Option<&mut Vec<FeatureChange<'b>>>,
    ) -> Result<Vec<Sides>> {
        let from: Vec<Set> = from.iter().map(|list| self.set(list)).collect();
        let mut values = to.iter().copied().flatten().flat_map(|bundle| &bundle.values);
        let has_features = values.any(|(dimension, _)| matches!(dimension, Dimension::Features(_)));
        let mut sides = Vec::new();
        if let Some(attempts) = attempts.filter(|_| has_features) {
            let plain = |&segment: &u16| self.inventory.plain(segment);
            for sound in Set::from_iter(from[0].iter().map(plain)) {
                let (mut inputs, mut outputs) = (from.clone(), vec![Set::new(); to.len()]);
                inputs[0].retain(|segment| plain(segment) == sound);
                for (list, output) in to.iter().zip(&mut outputs) {
                    for bundle in *list {
                        let results = self.results(sound, bundle)?;
                        let is_featural = sound != 0 && !self.features(bundle).is_empty();
                        if is_featural && !results.contains(&sound) {
                            let (inputs, has_result) = (inputs.clone(), !results.is_empty());
                            attempts.push(FeatureChange { sound, inputs, bundle, has_result });
                        }
                        output.extend(results);
                    }
                }
                if inputs.len() + outputs.len() == 2 {
                    outputs[0].remove(&sound);
                }
                sides.push((inputs, outputs));
            }
        } else {
            sides.push((from, to.iter().map(|list| self.outputs(list)).collect::<Result<_>>()?));
        }
        sides.retain(|(from, to)| from.iter().chain(to).all(|set| !set.is_empty()));
        Ok(sides)
    }
}

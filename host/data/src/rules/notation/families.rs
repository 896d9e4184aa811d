//! The constraints that are named by their family: `Ident(voice)`, `Max(C)`, `Agree(back)`, `Align(Foot, left)`.

use super::{Bundle, Coefficient, Parser, Part, Subject, misplaced, without_variables};
use crate::Result;
use crate::rules::alignment::{Aligned, Alignment, Edge};
use crate::rules::matcher::Set;
use crate::rules::prosody::Level;
use crate::rules::symbols::{self, syllables};
use rankle::generate::Double;

impl Parser<'_> {
    /// Parses a constraint named by its family, such as `Max(C)`, `Ident(voice)` or `Agree(back)`, with its
    /// default tier. Returns `None` if the next token names no family.
    pub(super) fn family(&mut self) -> Result<Option<(Subject, Option<Set>)>> {
        let (token, inventory) = (self.peek(), self.inventory);
        let name = token.text.to_lowercase();
        let name = name.strip_suffix("-io").unwrap_or(&name);
        let families = ["ident", "agree", "max", "dep", "linearity", "uniformity", "integrity"];
        if !families.contains(&name) || inventory.is_name(token.text) {
            return Ok(None);
        }
        self.next()?;
        let is_open = self.take(&["(", "["]);
        let is_featural = name == "agree" || name == "ident" && is_open && !self.sees_position();
        let value = is_featural.then(|| self.value()).transpose()?;
        let start = self.peek();
        let mut class = None;
        if is_open && !self.take(&[")", "]"]) {
            class = Some(without_variables(self.list(&[])?, start)?);
            self.expect(
                &[")", "]"],
                "write a feature and at most one class, as in Ident(voice, C)",
            )?;
        }

        let any = || vec![Bundle::from(inventory.all())];
        let own = vec![Bundle::from(class.clone().unwrap_or_else(|| inventory.all()))];
        let nothing = vec![Bundle::from(Set::from([0]))];
        let edit = |from, to, double| Ok(Some((Subject::Edit { from, to, double }, None)));
        let Some((dimension, sign)) = value else {
            return match name {
                "ident" => edit(vec![own], vec![any()], None),
                "max" => edit(vec![own], vec![nothing], None),
                "dep" => edit(vec![nothing], vec![own], None),
                "linearity" => edit(vec![own.clone(), own], vec![], Some(Double::Metathesis)),
                "uniformity" => {
                    edit(vec![own.clone(), own], vec![any()], Some(Double::Coalescence))
                }
                _ => edit(vec![own], vec![any(), any()], Some(Double::Breaking)),
            };
        };
        let domain = inventory.domain(&dimension).filter(|_| name == "agree");
        let is_tier = domain.as_ref().is_some_and(|(domain, is_tier)| {
            *is_tier && class.as_ref().is_none_or(|class| class.is_subset(domain))
        });
        let class = class.or(domain.map(|(domain, _)| domain)).unwrap_or_else(|| inventory.all());
        let with = |mut members: Set, is_same: bool| {
            if let Some(Coefficient::Is(value)) = sign {
                members.retain(|&segment| {
                    inventory.value(&dimension, segment) == [Some(value == is_same)]
                });
            }
            vec![Bundle {
                members,
                values: vec![(dimension.clone(), Coefficient::Variable(0, is_same))],
            }]
        };
        if name == "ident" {
            return edit(vec![with(class, true)], vec![with(inventory.all(), false)], None);
        }
        let parts = [true, false]
            .map(|is_same| Part { list: with(class.clone(), is_same), repeats: false });
        Ok(Some((Subject::Sequences(vec![parts.into()]), is_tier.then_some(class))))
    }

    /// Whether the next token restricts `Ident` to some segments, as in `Ident(Root)` and `Ident(V)`. Any
    /// other class acts as a feature: `Ident(Voiced)` marks edits into or out of the class.
    fn sees_position(&self) -> bool {
        let (name, inventory) = (self.peek().text, self.inventory);
        let is_position = |class| {
            inventory.depends_on_morphemes(&class)
                || matches!(name, "C" | "V") && inventory.is_class(name)
        };
        name == "{" || inventory.find(name).is_some_and(is_position)
    }

    /// Parses `Align(X, edge)` and any tier. Returns `None` if the next token is not `Align`.
    pub(super) fn alignment(&mut self) -> Result<Option<Alignment>> {
        if !self.take_keyword("align") {
            return Ok(None);
        }
        let (inventory, mend) =
            (self.inventory, "write what is aligned and then an edge, as in Align(Foot, left)");
        self.expect(&["("], mend)?;
        let token = self.peek();
        let is_unit = ["Foot", "Ft", "MainFoot", "Affix", "Root"].contains(&token.text)
            && !inventory.is_name(token.text);
        let class = match is_unit {
            true => self.next().map(|_| None)?,
            false => Some(without_variables(self.list(&[])?, token)?),
        };
        let side = self.next()?;
        let edge = match side.text.to_lowercase().as_str() {
            "left" | "l" => Edge::Left,
            "right" | "r" => Edge::Right,
            _ => return Err(side.error("the edge must be `left` or `right`", mend)),
        };
        self.expect(&[")"], mend)?;
        let aligned = match (class, token.text) {
            (Some(class), _) => Aligned::Each(class),
            (None, "Affix") => inventory.need_morphemes(token).map(|()| Aligned::Affixes)?,
            (None, "Root") => inventory.need_morphemes(token).map(|()| Aligned::Root)?,
            (None, foot) => {
                inventory.need_prosody(Level::Feet, token)?;
                Aligned::Each(syllables(&|own, _| {
                    (own.is_main || foot != "MainFoot")
                        && if edge == Edge::Left { own.begins_foot() } else { own.ends_foot() }
                }))
            }
        };
        let is_of_syllables =
            matches!(&aligned, Aligned::Each(class) if symbols::has_syllables(class));
        let all = if is_of_syllables { symbols::all_syllables() } else { inventory.all() };
        let tier = self.take_both(["on", "tier"]).then(|| self.peek());
        let units =
            tier.map_or(Ok(all.clone()), |tier| without_variables(self.list(&[])?, tier))?;
        let mut alignment = Alignment { aligned, edge, units };
        let classes = match &mut alignment.aligned {
            Aligned::Each(class) => vec![class, &mut alignment.units],
            _ => vec![&mut alignment.units],
        };
        for class in classes {
            if !class.is_subset(&all) {
                let cause = "an alignment is of segments or of syllables, and counts the same kind";
                return Err(
                    token.error(cause, "to count syllables before a segment, put it `on tier V`")
                );
            }
            inventory.as_outputs(class, token)?;
        }
        if self.peek().text.is_empty() { Ok(Some(alignment)) } else { Err(misplaced(self.peek())) }
    }
}

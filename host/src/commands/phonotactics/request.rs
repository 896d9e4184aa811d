//! `phonotactics` as a front end calls it.

use super::{Counts, Options, Phonotactics, learn, score};
use crate::commands::draw;
use crate::door::{self, Client, Outcome, Reply};
use crate::screen::Screen;
use rankle_data::choice::NameOf;
use rankle_data::files::{self, Numbers, WordList};
use rankle_data::{Input, Note, OutputFile, OutputPath, Result, features, rules};
use schemars::JsonSchema;
use serde::Deserialize;

/// All that `phonotactics` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    /// A word on each line, with spaces between its segments, and perhaps a tab and a count.
    #[schemars(extend("positional" = true, "value" = "WORDS", "needed" = "grammar"))]
    words: Option<Input>,
    /// A header of features, and then a segment and its +, - or 0 for each [default: the IPA's]
    #[schemars(extend("conflicts" = "rules"))]
    features: Option<Input>,
    /// Whether a count is of different words (types), or of one word in a text (tokens).
    #[schemars(extend("value" = "AS"))]
    counts: Option<NameOf<Counts>>,
    /// Forms to score, perhaps with ratings to compare the scores with.
    test: Option<Input>,
    /// A tier to use beside those that are found, such as `[+syllabic]`.
    #[schemars(extend("value" = "CLASS", "conflicts" = "rules"))]
    tier: Vec<String>,
    /// Induce at most so many constraints [default: 500]
    #[schemars(range(min = 1, max = 2000), extend("conflicts" = "rules"))]
    most: Option<usize>,
    /// The least that a new constraint must improve the fit. A lower value gives more constraints [default: 0.0025]
    #[schemars(range(min = 0), extend("value" = "SHARE", "conflicts" = "rules"))]
    least_gain: Option<f64>,
    /// The variance of the prior on each weight [default: 4]
    #[schemars(extend("exclusiveMinimum" = 0))]
    sigma2: Option<f64>,
    /// The seed that picks the held-out words [default: 1]
    #[schemars(extend("conflicts" = "rules"))]
    seed: Option<u64>,
    /// Weigh these constraints, instead of inducing them.
    rules: Option<Input>,
    /// Score the test forms under these weights of the rules, and learn nothing.
    #[schemars(extend("requires" = "rules test", "conflicts" = "words sigma2 counts"))]
    grammar: Option<Input>,
    /// Write the induced constraints as a rules file.
    #[schemars(extend("product" = "rules", "conflicts" = "rules"))]
    rules_out: Option<OutputPath>,
    /// Write the weights as a grammar, for `pack` or <option:grammar>.
    #[schemars(extend("product" = "text"))]
    grammar_out: Option<OutputPath>,
    /// Write a page that shows the grammar and the test forms.
    #[schemars(extend("value" = "OUT.html", "product" = "page"))]
    output: Option<OutputPath>,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        let rules = self.rules.as_ref().map(rules::read).transpose()?;
        let test =
            self.test.as_ref().map(|file| WordList::read(file, Numbers::Ratings)).transpose()?;
        let source =
            self.words.as_ref().or(self.grammar.as_ref()).expect("one of them is required");
        let result = match (&self.grammar, rules, test) {
            (Some(grammar), Some(rules), Some(test)) => {
                let grammar = files::grammar::read(grammar, &rules.dataset())?;
                score(rules, &grammar, &test)?
            }
            (_, rules, test) => {
                let options = Options {
                    features: self.features.as_ref().map(features::Table::read).transpose()?,
                    rules,
                    counts: self.counts.map(|name| name.0),
                    test,
                    tiers: self.tier,
                    most: self.most,
                    least_gain: self.least_gain,
                    sigma2: self.sigma2,
                    seed: self.seed.unwrap_or(1),
                };
                let list = WordList::read(source, Numbers::Counts)?;
                client.watcher.begin("constraints");
                learn(&list, &options, client.watcher)?
            }
        };
        let page = |path: OutputPath| {
            result.html(&source.title(), client.spelling).map(|html| OutputFile::new(&path, html))
        };
        let files = [
            self.rules_out
                .zip(result.rules_text.clone())
                .map(|(path, text)| OutputFile::new(&path, text)),
            self.output.map(page).transpose()?,
            self.grammar_out.map(|path| OutputFile::table(&path, &result.grammar_text())),
        ];
        Ok(client.reply(result, Vec::new(), files.into_iter().flatten().collect()))
    }
}

impl Outcome for Phonotactics {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        draw::phonotactics::draw_grammar(screen, self);
        draw::phonotactics::draw_scores(screen, &self.scores);
        screen.list_files();
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        match option {
            "rules" => self.rules_text.clone().map(|text| Ok(text.into())),
            "grammar" => Some(Ok(self.grammar_text().into())),
            _ => None,
        }
    }
}

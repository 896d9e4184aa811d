//! `rankle phonotactics`.

use crate::arguments;
use crate::output::{Answer, Cell, Table, counted, flag, number, with_progress};
use rankle_host::commands::phonotactics::{self, Counts, Options, Phonotactics, Scores};
use rankle_host::files::{self, Numbers, WordList};
use rankle_host::{Result, features, rules};
use std::path::PathBuf;

/// Learn a grammar from a list of words, and score other forms
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A word on each line, with spaces between its segments, and perhaps a tab and a count
    #[arg(required_unless_present = "grammar")]
    words: Option<PathBuf>,
    /// A header of features, and then a segment and its +, - or 0 for each [default: the IPA's]
    #[arg(long, value_name = "FILE", conflicts_with = "rules")]
    features: Option<PathBuf>,
    /// What the counts are: of different words, or of a word in a text, which then counts once
    #[arg(long, value_name = "AS", value_parser = arguments::choice::<Counts>())]
    counts: Option<Counts>,
    /// Forms to score, perhaps with ratings to compare the scores with
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// A tier to use beside those that are found, such as [+syllabic]
    #[arg(long, value_name = "CLASS", conflicts_with = "rules")]
    tier: Vec<String>,
    /// Induce at most so many constraints [default: 500]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2000), conflicts_with = "rules")]
    most: Option<u32>,
    /// What a constraint must explain, as a share of what is left. Less gives more of them [default: 0.002]
    #[arg(long, value_name = "SHARE", value_parser = arguments::non_negative, conflicts_with = "rules")]
    least_gain: Option<f64>,
    /// The variance of the prior on each weight [default: 4]
    #[arg(long, value_name = "X", value_parser = arguments::positive)]
    sigma2: Option<f64>,
    /// The seed that picks the held-out words
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "rules")]
    seed: u64,
    /// Weigh these constraints, instead of inducing them
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Score the test forms under these weights of the rules, and learn nothing
    #[arg(long, value_name = "FILE", requires_all = ["rules", "test"], conflicts_with_all = ["words", "sigma2", "counts"])]
    grammar: Option<PathBuf>,
    /// Write the induced constraints as a rules file
    #[arg(long, value_name = "FILE", conflicts_with = "rules")]
    rules_out: Option<PathBuf>,
    /// Write the weights as a grammar, for `pack` or `--grammar`
    #[arg(long, value_name = "FILE")]
    grammar_out: Option<PathBuf>,
    /// Write a page that shows the grammar and the test forms
    #[arg(short, long, value_name = "OUT.html")]
    output: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  rankle phonotactics words.txt --features features.txt --test nonce.tsv
  rankle phonotactics words.txt --rules-out learnt.toml --grammar-out learnt.tsv -o learnt.html
  rankle phonotactics --rules learnt.toml --grammar learnt.tsv --test nonce.tsv";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let rules = args.rules.as_deref().map(rules::read).transpose()?;
    let test =
        args.test.as_deref().map(|file| WordList::read(file, Numbers::Ratings)).transpose()?;
    let source = args.words.as_ref().or(args.grammar.as_ref()).expect("one of them is required");
    let result = match (&args.grammar, rules, test) {
        (Some(grammar), Some(rules), Some(test)) => {
            let grammar = files::grammar::read(grammar, &rules.dataset())?;
            phonotactics::score(rules, &grammar, &test)?
        }
        (_, rules, test) => {
            let options = Options {
                features: args.features.as_deref().map(features::Table::read).transpose()?,
                rules,
                counts: args.counts,
                test,
                tiers: args.tier,
                most: args.most.map(|most| most as usize),
                least_gain: args.least_gain,
                sigma2: args.sigma2,
                seed: args.seed,
            };
            let list = WordList::read(source, Numbers::Counts)?;
            with_progress("constraints", |watcher| phonotactics::learn(&list, &options, watcher))?
        }
    };
    let title = source.file_name().unwrap_or_default().to_string_lossy();
    let page = args.output.as_ref().map(|_| result.html(&title, flag)).transpose()?;
    let mut written = Vec::new();
    for (file, text) in [(args.rules_out, result.rules_text.clone()), (args.output, page)] {
        if let Some((file, text)) = file.zip(text) {
            files::replace(&file, text)?;
            written.push(file);
        }
    }
    if let Some(file) = args.grammar_out {
        files::replace_table(&file, &result.grammar_text())?;
        written.push(file);
    }
    let draw = |answer: &mut Answer, result: &Phonotactics| {
        draw_grammar(answer, result);
        draw_scores(answer, &result.scores);
        answer.wrote(&written);
    };
    answer.give(result, |result| &mut result.notes, draw);
    Ok(())
}

fn draw_grammar(answer: &mut Answer, Phonotactics { constraints, values, fit, .. }: &Phonotactics) {
    let Some(fit) = fit else { return };
    answer.say(format!(
        "{} from {}, with a log likelihood of {}.",
        counted(constraints.len(), "constraint", "constraints"),
        counted(fit.words.round() as u64, "word", "words"),
        number(fit.log_likelihood, 1)
    ));
    let mut table = Table::new([Cell::right("weight"), Cell::right("marks"), "constraint".into()]);
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    for at in order {
        let numbers = [format!("{:.2}", values[at]), number(fit.observed[at], 1)].map(Cell::right);
        table.row(numbers.into_iter().chain([Cell::from(&constraints[at])]));
    }
    answer.gap();
    answer.table(&table);
}

fn draw_scores(answer: &mut Answer, Scores { test, spearman, auc }: &Scores) {
    if test.is_empty() {
        return;
    }
    let has_ratings = test.iter().any(|scored| scored.rating.is_some());
    let header = ["form".into(), Cell::right("harmony")].into_iter();
    let mut table = Table::new(header.chain(has_ratings.then(|| Cell::right("rating"))));
    for scored in test {
        let cells = [Cell::from(&scored.form), Cell::right(format!("{:.2}", scored.harmony))];
        table.row(
            cells.into_iter().chain(scored.rating.map(|rating| Cell::right(number(rating, 3)))),
        );
    }
    answer.section("The test forms", &table);
    let agreement = auc.map(|auc| ("The area under the ROC curve", auc));
    if let Some((name, value)) =
        agreement.or(spearman.map(|rho| ("Spearman's correlation with the ratings", rho)))
    {
        answer.gap();
        answer.say(format!("{name} is {value:.3}."));
    }
}

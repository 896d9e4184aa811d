//! `rankle tagger tag`.

use super::label_name;
use crate::output::{Answer, note};
use rankle::store::{Names, Pack};
use rankle::structure::chain::Tagger;
use rankle_host::tagger::{Accuracy, Sequence};
use rankle_host::{Error, Result, files};
use serde::Serialize;
use std::path::PathBuf;

/// Label the sequences of a file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sequences. A token without a label starts with a tab
    file: PathBuf,
    /// The pack that `rankle tagger train` wrote
    #[arg(short, long, value_name = "MODEL")]
    model: PathBuf,
    /// Give the probability of each label at each token
    #[arg(long)]
    marginals: bool,
    /// Give the N best labellings of each sequence, with their probabilities
    #[arg(long, visible_alias = "k", value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    n_best: Option<u16>,
    /// Give only the accuracy, label by label
    #[arg(short, long, conflicts_with_all = ["marginals", "n_best"])]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  rankle tagger tag -m stress.pack test.txt
  rankle tagger tag -m stress.pack test.txt --marginals --n-best 3 --json";

/// What is said of one sequence.
#[derive(Serialize)]
struct Tagged<'a> {
    labels: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marginals: Vec<Vec<f32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    n_best: Vec<Labelling<'a>>,
}

#[derive(Serialize)]
struct Labelling<'a> {
    labels: Vec<&'a str>,
    probability: f32,
}

pub fn run(args: &Args, answer: &mut Answer) -> Result<()> {
    let bytes = files::read_bytes(&args.model)?;
    let tagger = Pack::open(&bytes).and_then(|pack| Tagger::open(&pack)).map_err(|error| match error {
        rankle::Error::BadMagic | rankle::Error::Absent => Error::input(
            "this is not a tagger's pack",
            "give a file that `rankle tagger train -o` wrote, under a name that does not end in .h",
        ),
        error => error.into(),
    });
    let tagger = tagger.map_err(|error| error.in_file(&args.model))?;
    let (text, mut sequences) = (files::read_text(&args.file)?, Vec::new());
    let accuracy = Accuracy::measure(&tagger, &text, |sequence, labels| {
        match args.tagged(&tagger, sequence, labels)? {
            _ if args.quiet => {}
            tagged if answer.is_for_people() => tagged.print(&tagger, answer),
            tagged => sequences.push(tagged),
        }
        Ok(())
    });
    let accuracy = accuracy.map_err(|error| error.in_file(&args.file))?;
    answer.set("labels", &names(&tagger, &(0..tagger.labels().count() as u32).collect::<Vec<_>>()));
    if args.quiet {
        super::describe(answer, &tagger, &accuracy);
    } else {
        answer.set("sequences", &sequences);
        super::summarise(answer, &accuracy)
            .filter(|_| answer.is_for_people())
            .into_iter()
            .for_each(note);
    }
    Ok(())
}

fn names<'a>(tagger: &Tagger<'a>, labels: &[u32]) -> Vec<&'a str> {
    labels.iter().map(|&label| label_name(tagger, label as usize)).collect()
}

impl Args {
    fn tagged<'a>(
        &self,
        tagger: &Tagger<'a>,
        sequence: &Sequence<'_>,
        labels: &[u32],
    ) -> Result<Tagged<'a>> {
        let mut tagged =
            Tagged { labels: names(tagger, labels), marginals: Vec::new(), n_best: Vec::new() };
        let (sentence, length, width) =
            (sequence.sentence(), labels.len(), tagger.labels().count());
        if self.marginals {
            let mut shares = vec![0.0; length * width];
            tagger.marginals(
                &sentence,
                &mut shares,
                &mut vec![0; tagger.scratch_words(length, 1)],
            )?;
            tagged.marginals = shares.chunks(width).map(Vec::from).collect();
        }
        if let Some(n) = self.n_best.map(usize::from) {
            sequence.check_size(width, n)?;
            let (mut labels, mut probabilities) = (vec![0; n * length], vec![0.0; n]);
            let scratch = &mut vec![0; tagger.scratch_words(length, n)];
            let found = tagger.n_best(&sentence, &mut labels, &mut probabilities, scratch)?;
            let labelling =
                |(labels, probability)| Labelling { labels: names(tagger, labels), probability };
            tagged.n_best =
                labels.chunks(length).zip(probabilities).take(found).map(labelling).collect();
        }
        Ok(tagged)
    }
}

impl Tagged<'_> {
    /// A line for each token, with a column for each of the n best and then for each marginal.
    fn print(&self, tagger: &Tagger<'_>, answer: &mut Answer) {
        let mut line = |cells: Vec<String>| {
            let cells: Vec<_> =
                cells.iter().map(|cell| cell.replace(char::is_control, " ")).collect();
            answer.verbatim(&(cells.join("\t") + "\n"));
        };
        if !self.n_best.is_empty() {
            line(self.n_best.iter().map(|best| format!("@{:.4}", best.probability)).collect());
        }
        for (token, &label) in self.labels.iter().enumerate() {
            let others = self.n_best.iter().skip(1).map(|best| best.labels[token]);
            let best = self.n_best.first().map_or(label, |best| best.labels[token]);
            let shares = self.marginals.get(token).into_iter().flatten().enumerate();
            let shares =
                shares.map(|(label, share)| format!("{}:{share:.4}", label_name(tagger, label)));
            line([best].into_iter().chain(others).map(str::to_owned).chain(shares).collect());
        }
        line(Vec::new());
    }
}

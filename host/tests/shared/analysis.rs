//! MaxEnt optima, rankings and typologies of linguists' files, against an independent solver,
//! OTSoft and OT-Help.

use crate::{rows, shared};
use rankle_host::analysis::ranking::{Bias, Comparisons, Faithfulness, Weighting};
use rankle_host::analysis::typology;
use rankle_host::dataset::Labelled;
use rankle_host::likelihood::{self, Settings};
use rankle_host::{Dataset, files};

/// A file of the corpus, changed as the kind of its row asks.
fn read(file: &str, kind: &str) -> Dataset {
    // The solver behind the expected values kept minus signs, and left `tab.prob` out.
    let reading = files::Reading {
        columns: vec![("tab.prob".into(), files::Role::Ignore)],
        negative_marks: Some(files::NegativeMarks::Rewards),
        ..Default::default()
    };
    let mut dataset =
        files::load(&shared(&format!("corpus/{file}")).into(), None, &reading).unwrap().dataset;
    for tableau in &mut dataset.tableaux {
        let mut marks: Vec<f32> = tableau.view().cells().iter().collect();
        if kind.ends_with("marks-negated") {
            marks.iter_mut().for_each(|mark| *mark = -*mark);
        } else if kind == "kamera-corrected" && tableau.input.contains("kamera") {
            let weak = tableau.candidates.iter().position(|c| c.output.ends_with("jen")).unwrap();
            marks[weak * 11 + 10] = 2.0;
        }
        *tableau =
            Labelled::new(tableau.input.clone(), tableau.candidates.clone(), &marks).unwrap();
    }
    dataset
}

#[test]
fn maxent_reaches_every_expected_optimum() {
    for row in rows("corpus/expected/maxent.tsv") {
        let (file, number) = (&row["file"], |column: &str| row[column].parse::<f64>().ok());
        let dataset = read(file, &row["kind"]);
        let settings = Settings { upper_bound: number("upper_bound"), ..Settings::default() };
        let settings =
            settings.with_variance(&dataset, number("variance").unwrap_or(f64::INFINITY));
        let fit = likelihood::fit(&dataset, &settings).unwrap();
        assert!(fit.stop.converged(), "{file}: {}", fit.stop);
        assert!((fit.objective + number("objective").unwrap()).abs() < 2e-6, "{file}: {fit:?}");
        assert!(
            (fit.log_likelihood - number("log_likelihood").unwrap()).abs() < 1e-5,
            "{file}: {fit:?}"
        );
        if row["kind"] != "published" {
            let expected = row["weights"].split(' ').map(|weight| weight.parse::<f64>().unwrap());
            assert!(
                expected.zip(&fit.weights).all(|(a, b)| (a - b).abs() < 1e-4),
                "{file}: {fit:?}"
            );
        }
    }
}

#[test]
fn maxent_heeds_minus_signs_and_the_frequencies_of_tableaux() {
    for (file, objective, digit) in
        [("dutchProb", 0.090_559, 1e-6), ("comparativesCOCA", 58_261.084_4, 1e-4)]
    {
        let path = shared(&format!("corpus/files/moore-cantwell/{file}.txt"));
        let dataset = files::read(&path, None).unwrap();
        let fit = likelihood::fit(&dataset, &Settings::default().with_variance(&dataset, 100.0));
        assert!((fit.unwrap().objective - objective).abs() < digit, "{file}");
    }
}

#[test]
fn rankings_equal_every_expected_row() {
    let numbered =
        |set: &Vec<usize>| set.iter().map(|c| (c + 1).to_string()).collect::<Vec<_>>().join(" ");
    for row in rows("corpus/expected/rankings.tsv") {
        let (file, algorithm) = (&row["file"], row["algorithm"].as_str());
        let dataset = read(file, algorithm);
        let bias = match algorithm {
            "BCD" => Some(Bias::Bcd),
            "BCD-specific" => Some(Bias::BcdSpecific),
            "LFCD" => Some(Bias::Lfcd),
            _ => None,
        };
        let (comparisons, kinds) =
            (Comparisons::new(&dataset, &[], &|_, _| ()).unwrap(), Faithfulness::by_name(&dataset));
        let ranking = comparisons.rank(bias.map(|bias| (bias, &kinds)));
        let strata: Vec<String> = ranking.strata.iter().map(numbered).collect();
        assert_eq!(strata.join(" >> "), row["strata"], "{file}, {algorithm}");
        assert_eq!(numbered(&ranking.unplaced), row["unplaced"], "{file}");
        assert_eq!(comparisons.ties.len().to_string(), row["ties"], "{file}");
        let consistent = row["consistent"] == "yes";
        assert_eq!(comparisons.conflict().is_empty(), consistent, "{file}");
        assert_eq!(comparisons.requirements().is_some(), consistent, "{file}");
        // Whatever a ranking can do, weights can.
        assert!(matches!(comparisons.weights().unwrap(), Weighting::Found(_)) || !consistent);
    }
}

#[test]
fn typologies_have_every_expected_size() {
    for row in rows("corpus/expected/typology.tsv") {
        let dataset = read(&row["file"], "");
        for (weights, column) in [(false, "languages"), (true, "hg_languages_in_ot_help")] {
            if let Some(expected) = row.get(column).filter(|count| !count.is_empty()) {
                let settings = typology::Settings { weights, ..Default::default() };
                let found = typology::typology(&dataset, &settings, &|_, _| ()).unwrap();
                assert_eq!(&found.languages.len().to_string(), expected, "{}", row["file"]);
            }
        }
    }
}

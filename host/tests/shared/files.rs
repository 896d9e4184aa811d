//! Linguists' real files, and those that Praat wrote.

use crate::{rows, shared};
use rankle_host::files::{self, Kind, Loaded, Spread};
use rankle_host::likelihood::Prior;
use rankle_host::{Dataset, writers};

fn read(path: &str) -> Dataset {
    files::read(&shared(path), None).unwrap_or_else(|error| panic!("{error}"))
}

/// The `tableaux` with the data of a second file.
fn with_data(tableaux: &str, observed: &str) -> Dataset {
    let mut loaded = Loaded { dataset: read(tableaux), ..Loaded::default() };
    loaded.observe(&shared(observed).into(), &Default::default()).unwrap();
    loaded.dataset
}

fn shape(dataset: &Dataset) -> [usize; 3] {
    let candidates = dataset.tableaux.iter().map(|tableau| tableau.candidates.len()).sum();
    [dataset.constraints.len(), dataset.tableaux.len(), candidates]
}

#[test]
fn every_corpus_file_has_its_shape() {
    for row in rows("corpus/expected/shapes.tsv") {
        let file = &row["file"];
        let dataset = read(&format!("corpus/{file}"));
        let expected = ["constraints", "tableaux", "candidates"]
            .map(|name| row[name].parse::<usize>().unwrap());
        assert_eq!(shape(&dataset), expected, "{file}");
        // The expected sums keep the minus signs of violations, and leave `tab.prob` out.
        let (total, sum) = match file.rsplit('/').next() {
            Some("comparativesCOCA.txt") => (510_871.0, row["sum_of_marks"].parse().unwrap()),
            Some("dutchProb.txt") => (0.999, -row["sum_of_marks"].parse::<f32>().unwrap()),
            _ => (row["total_frequency"].parse().unwrap(), row["sum_of_marks"].parse().unwrap()),
        };
        let frequency: f64 = dataset.data.iter().map(|datum| datum.frequency).sum();
        assert!((frequency - total).abs() < 1e-3, "{file}: {frequency}");
        let marks: f32 =
            dataset.tableaux.iter().flat_map(|tableau| tableau.view().cells().iter()).sum();
        assert_eq!(marks, sum, "{file}");
    }
}

#[test]
fn every_praat_file_has_its_shape_and_its_twins_content() {
    for row in rows("praat/files/shapes.tsv") {
        let file = format!("praat/files/{}", row["file"]);
        let long = file.replace(".short", "").replace(".binary", "").replace(".utf8", "");
        if row["class"] == "OTGrammar" {
            let expected = ["constraints", "tableaux", "candidates"]
                .map(|name| row[name].parse::<usize>().unwrap());
            assert_eq!(shape(&read(&file)), expected, "{file}");
            let twin =
                if file.contains("handmade") { "praat/files/nocoda.OTGrammar" } else { &long };
            assert_eq!(read(&file), read(twin), "{file}");
        } else {
            let forms = |file: &str| -> Vec<_> {
                let read = files::load_observations(&shared(file).into(), &Default::default());
                let rows = read.unwrap().rows.into_iter();
                rows.map(|seen| (seen.input, seen.form, seen.frequency)).collect()
            };
            assert_eq!(forms(&file).len().to_string(), row["rows"], "{file}");
            assert_eq!(forms(&file), forms(&long), "{file}");
        }
    }
}

#[test]
fn data_in_a_second_file_find_their_candidates() {
    let (praat, jarosz, gouskova) = ("praat/files", "corpus/files/jarosz", "corpus/files/gouskova");
    for (folder, tableaux, observed, data, total, is_hidden) in [
        (praat, "npa.OTGrammar", "npa.PairDistribution", 3, 200.0, false),
        (praat, "npa.OTGrammar", "npa.binary.Distributions", 4, 2000.0, false),
        (praat, "metrics.OTGrammar", "metrics.PairDistribution", 62, 62.0, false),
        (praat, "metrics.OTGrammar", "metrics-overt.Distributions", 62, 62.0, true),
        (jarosz, "PAKAGrammar.txt", "PAKA_Dist4.txt", 4, 4.0, false),
        (jarosz, "Pater2008Grammar.txt", "Pater2008_dist.txt", 4, 4.0, false),
        (jarosz, "TS2000Grammar_secondary.txt", "TS1_Dist.txt", 62, 62.0, true),
        (gouskova, "pater_example.OTGrammar", "pater_example.PairDistribution", 4, 4.0, false),
    ] {
        let dataset = with_data(&format!("{folder}/{tableaux}"), &format!("{folder}/{observed}"));
        let sum: f64 = dataset.data.iter().map(|datum| datum.frequency).sum();
        assert_eq!(
            (dataset.data.len(), sum, dataset.has_hidden_structure()),
            (data, total, is_hidden),
            "{observed}"
        );
        assert!(dataset.data.iter().all(|datum| datum.tableau().is_some()), "{observed}");
    }
}

#[test]
fn the_persian_speakers_sum_to_the_published_table() {
    let table = "corpus/files/persian/fleischhacker_global_split.csv";
    let speakers = with_data(table, "corpus/persian-speakers.tsv");
    assert_eq!(speakers.frequencies(), read(table).frequencies());
    let written = writers::write(&speakers, files::Format::Native).unwrap();
    assert_eq!(files::parse(&written.bytes, None).unwrap(), speakers);
}

#[test]
fn companion_files_name_their_constraints() {
    let path = |file: &str| shared(&format!("corpus/files/{file}"));
    let tableaux = |file: &str| read(&format!("corpus/files/{file}"));
    let (sigma, tool) = (Some(Spread::Sigma), Some(Spread::GrammarTool));
    for (file, priors, spread, mean, variance) in [
        ("sample_data_frame.csv", "sample_bias_data_frame.csv", None, 0.0, 100.0),
        ("sample_data_frame.csv", "sample_bias_file_otsoft.txt", sigma, 0.0, 100.0),
        ("JapaneseLoanword.txt", "JLConstraint.txt", tool, 0.0, 5e6),
        ("JapaneseLoanword.txt", "JLLargeConstraint.txt", tool, -10.0, 0.5),
        ("SampleDataFile.txt", "SampleConstraintFile.txt", tool, 0.0, 5e6),
    ] {
        let folder = if spread == tool { "maxent-grammar-tool" } else { "maxent-ot" };
        let [file, priors] = [file, priors].map(|name| format!("{folder}/{name}"));
        let read = files::read_priors(&path(&priors).into(), &tableaux(&file), spread).unwrap();
        assert!(read.iter().all(|&prior| prior == Some(Prior { mean, variance })), "{priors}");
    }
    let a_priori =
        |file, fixed| files::read_a_priori(&path(fixed).into(), &tableaux(file)).unwrap();
    assert_eq!(
        a_priori("otsoft/TinyIllustrativeFile.txt", "otsoft/TinyIllustrativeFile_apriori.txt"),
        [[0, 2]]
    );
    let estonian = a_priori(
        "finnic/OTSoft_simpleNEst_LFCD_PDDPBackup.txt",
        "finnic/OTSoft_simpleNEst_GLA_PDDP_nodiaAPriori.txt",
    );
    assert_eq!(estonian, [[0, 1]]);
    let kinds = files::read_kinds(
        &path("mit-24981/HayesPseudoKorean.constraints").into(),
        &tableaux("mit-24981/HayesPseudoKorean.txt"),
    );
    assert_eq!(
        kinds.unwrap(),
        [[Some(Kind::Faithfulness); 4], [Some(Kind::Markedness); 4]].concat()
    );
}

#[test]
fn every_corpus_file_survives_the_native_table() {
    for row in rows("corpus/expected/shapes.tsv") {
        let dataset = Dataset { stored: None, ..read(&format!("corpus/{}", row["file"])) };
        let written = writers::write(&dataset, files::Format::Native).unwrap();
        let again = files::parse(&written.bytes, None).unwrap();
        assert!(
            again.constraints == dataset.constraints && again.tableaux == dataset.tableaux,
            "{}",
            row["file"]
        );
        assert!(again.frequencies() == dataset.frequencies(), "{}", row["file"]);
    }
}

#[test]
fn the_finnish_example_is_anttilas_but_for_one_mark() {
    let profiles = |dataset: Dataset| {
        let mut profiles = Vec::new();
        for (tableau, frequencies) in dataset.tableaux.iter().zip(dataset.frequencies()).take(22) {
            for (index, frequency) in frequencies.into_iter().enumerate() {
                let marks: Vec<f32> = tableau.view().row(index).iter().collect();
                profiles.push((tableau.input.clone(), frequency, marks));
            }
        }
        profiles
    };
    let ours =
        profiles(files::parse(include_bytes!("../../../examples/data/finnish.tsv"), None).unwrap());
    let theirs = profiles(read("corpus/files/otsoft/AnttilaFinnishGenitivePlurals.txt"));
    let differing: Vec<_> = ours
        .iter()
        .filter(|profile| !theirs.contains(profile))
        .map(|profile| (profile.0.as_str(), profile.1))
        .collect();
    assert_eq!((ours.len(), differing), (theirs.len(), vec![("kamera", 4.0)]));
}

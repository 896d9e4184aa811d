//! `rankle tagger`, and the batch trainers in `rankle learn`.

use crate::Desk;
use serde_json::{Value, json};

const TRAIN: &str =
    "D\tthe\nN\tdog\nV\truns\n\nD\ta\nN\tcat\nV\tnaps\n\nD\tthe\nN\tcat\n\nN\tdogs\nV\trun\n";

fn desk() -> Desk {
    let desk = Desk::open();
    desk.write("train.txt", TRAIN);
    desk
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn every_learner_trains_a_tagger() {
    let desk = desk();
    for learner in "lbfgs,cutting-plane,smo,extragradient,boosting,perceptron,pa,pa1,pa2,mira --k 2,sga,subgradient,eg,eg --batch,bayes".split(',') {
        let trained = desk.json(&format!("tagger train train.txt --test train.txt --learner {learner}"));
        assert_eq!(trained["token_accuracy"], 1.0, "{learner}");
        assert_eq!(trained["stopped_short"], Value::Null, "{learner}");
    }
}

#[test]
fn the_learners_and_their_settings_are_those_of_learn() {
    let desk = desk();
    let pack = |options: &str| {
        desk.text(&format!("tagger train train.txt --epochs 2 -o model.pack --learner {options}"));
        desk.read("model.pack")
    };
    for (learner, setting) in [
        ("perceptron", "--set average=0"),
        ("perceptron", "--plasticity 3"),
        ("mira", "--k 1"),
        ("pa1", "--c 50"),
        ("smo", "--set c=50"),
        ("subgradient", "--loss log"),
    ] {
        assert_ne!(pack(&format!("{learner} {setting}")), pack(learner), "{learner} {setting}");
    }
    assert_eq!(pack("pa --average"), pack("pa --set average=1"));
    for learner in ["gla", "halving", "pool", "stochastic-ml"] {
        let words = ["invalid value", "perceptron, sga, pa", "bayes, lbfgs"];
        desk.refuses(&format!("tagger train train.txt --learner {learner}"), 2, &words);
    }
}

#[test]
fn a_pack_tags_with_marginals_and_the_n_best() {
    let desk = desk();
    desk.text("tagger train train.txt -o model.pack");
    desk.write("new.txt", "\ta\n\tunseen\n\tnaps\n");
    assert_eq!(desk.text("tagger tag -m model.pack new.txt"), "D\nN\nV\n\n");

    let answer = desk.json("tagger tag -m model.pack new.txt --marginals --n-best 99");
    let (sequence, labels) = (&answer["sequences"][0], answer["labels"].as_array().unwrap());
    let best = sequence["n_best"].as_array().unwrap();
    assert_eq!((best.len(), &best[0]["labels"]), (27, &json!(["D", "N", "V"])));
    for (label, share) in labels.iter().zip(numbers(&sequence["marginals"][1])) {
        let using = best.iter().filter(|best| &best["labels"][1] == label);
        let summed: f64 = using.map(|best| best["probability"].as_f64().unwrap()).sum();
        assert!((summed - share).abs() < 1e-5);
    }

    desk.write("test.txt", "D\tthe\nNew\tdog\n\nD\ta\nN\tcat\n");
    let scored = desk.json("tagger tag -m model.pack test.txt --quiet");
    assert_eq!(
        (&scored["token_accuracy"], &scored["sequence_accuracy"]),
        (&json!(0.75), &json!(0.5))
    );
}

#[test]
fn weights_are_for_the_pairs_that_occur_unless_all_are_asked_for() {
    let desk = desk();
    let count = |options: &str, field: &str| {
        desk.json(&format!("tagger train train.txt {options}"))[field].as_u64().unwrap()
    };
    assert_eq!((count("", "weights"), count("--pairs all", "weights")), (8 + 2, (8 + 3) * 3));
    assert_eq!((count("", "kept"), count("--l1 1", "kept"), count("--l1 9", "kept")), (10, 4, 0));
    desk.refuses("tagger train train.txt --l1 -1", 2, &["0 or more"]);
}

#[test]
fn training_goes_on_from_a_saved_tagger() {
    let desk = desk();
    let whole = desk.json("tagger train train.txt -o whole.pack");
    desk.text("tagger train train.txt --epochs 2 -o model.pack");
    let rest = desk.json("tagger train train.txt --model model.pack -o model.pack");
    let [whole, rest] = [whole, rest].map(|run| run["objective"].as_f64().unwrap());
    assert!((whole - rest).abs() < 1e-3, "{whole} {rest}");

    desk.write("more.txt", "A\tbig\nN\towl\n\nA\tbig\n");
    desk.write("both.txt", format!("{TRAIN}\nA\tbig\nN\towl\n"));
    for learner in ["lbfgs", "perceptron", "pa1", "smo"] {
        let line =
            format!("tagger train more.txt -m model.pack --test both.txt --learner {learner}");
        assert_eq!(desk.json(&line)["token_accuracy"], 1.0, "{learner}");
    }
    desk.refuses("tagger train more.txt -m train.txt", 1, &["train.txt", "not a tagger's pack"]);
}

#[test]
fn costs_are_matched_by_name() {
    let desk = desk();
    let objective = |table: &str| {
        desk.write("costs.csv", table);
        desk.json("tagger train train.txt --cost costs.csv")["objective"].clone()
    };
    let plain = objective("gold,D,N,V\nD,0,2,1\nN,1,0,0.5\nV,3,1,0\n");
    assert_eq!(objective(",V,D,N,notes\nN,0.5,1,0,rare\nV,0,3,1,\nD,1,0,2,see 3\n"), plain);
    assert_eq!(objective("My costs\r\n;V;D;N\r\nN;0,5;1;\r\nV;;3;1\r\nD;1;;2\r\n"), plain);
    assert_eq!(objective("D\tN\tV\nD\t0\t2\t1\nN\t1\t0\t0.5\nV\t3\t1\t0\n"), plain);
    assert_ne!(objective("gold,D,N,V\nD,0,1,3\nN,2,0,1\nV,1,0.5,0\n"), plain);
    desk.write("costs.csv", "gold,D,N\nD,0,1\nN,1,0\n");
    desk.refuses("tagger train train.txt --cost costs.csv", 1, &["costs.csv", "`V`"]);
    desk.write("costs.csv", "gold,D,N\nD,1,1\nN,1,0\n");
    desk.refuses("tagger train train.txt --cost costs.csv", 1, &["line 2, column 2", "make it 0"]);
}

#[test]
fn bad_files_and_ignored_options_are_refused() {
    let desk = desk();
    desk.write("bad.txt", "D\tthe\nN\tsize:big\n");
    desk.refuses("tagger train train.txt --test bad.txt", 1, &["bad.txt, line 2, column 2"]);
    desk.refuses("tagger tag -m train.txt train.txt", 1, &["not a tagger's pack"]);
    desk.refuses("tagger train train.txt -o train.txt", 2, &["overwrite"]);
    desk.refuses("tagger train train.txt --learner smo --loss log", 2, &["lbfgs or eg"]);
    for options in [
        "--k 2",
        "--average",
        "--learner sga --average",
        "--learner pa --plasticity 1",
        "--learner mira --loss margin",
        "--learner bayes --set k=2",
        "--batch",
        "--learner perceptron --l1 1",
        "--learner perceptron --c 2",
        "--loss log --cost x",
        "--learner pa --tolerance 0.1",
    ] {
        desk.refuses(&format!("tagger train train.txt {options}"), 2, &["would ignore"]);
    }
    let short = desk.run("tagger train train.txt --epochs 1 -o model.pack");
    assert!(short.status == 0 && short.err.contains("stopped short"), "{short:?}");
}

#[test]
fn the_batch_trainers_learn_harmonic_grammars() {
    let desk = desk();
    let learn = |options: &str| desk.json(&format!("learn finnish.tsv --learner {options}"));
    for trainers in [
        &["cutting-plane", "smo", "extragradient", "eg --batch"][..],
        &["lbfgs --loss exp", "boosting"],
    ] {
        let fits: Vec<Value> = trainers.iter().map(|trainer| learn(trainer)).collect();
        let least = fits[0]["objective"].as_f64().unwrap();
        for (fit, trainer) in fits.iter().zip(trainers) {
            let [objective, gap] = ["objective", "gap"].map(|field| fit[field].as_f64().unwrap());
            assert!(
                objective - gap <= least && gap <= 0.01 * least,
                "{trainer}: {objective} {gap} {least}"
            );
            assert!(numbers(&fit["values"]).iter().all(|&weight| weight >= 0.0));
        }
    }
    assert!(numbers(&learn("smo --allow-negative")["values"]).iter().any(|&weight| weight < 0.0));
    desk.refuses("learn finnish.tsv --learner smo --data 10", 2, &["would ignore --data"]);
}

#[test]
fn spaces_at_the_end_of_a_line_change_nothing() {
    let desk = Desk::open();
    let pack = |end: &str| {
        desk.write("train.txt", format!("B\tw=a{end}\nI\tw= \nO\tw=b{end}\n\nB\tw=b\nO\tw=\n"));
        desk.text("tagger train train.txt -o tagger.pack");
        desk.read("tagger.pack")
    };
    assert_eq!(pack("  "), pack(""));
}

#[test]
fn a_label_is_its_whole_field() {
    let desk = desk();
    desk.write(
        "labels.txt",
        "obl\tw=in\nobl:agent\tw=by\n:\tw=;\n@\tw=a:\ntone:2\tw=a\nobl\\:agent\tw=by\n",
    );
    let trained = desk.json("tagger train labels.txt --test labels.txt --c 0.01 --pairs all");
    assert_eq!(trained["labels"], json!(["obl", "obl:agent", ":", "@", "tone:2"]));
    assert_eq!((&trained["weights"], &trained["token_accuracy"]), (&json!(50), &json!(1.0)));
}

#[test]
fn names_that_a_spreadsheet_changed_do_not_pass_in_silence() {
    let desk = desk();
    desk.write("padded.txt", TRAIN.replacen("cat", "cat \tpet", 1) + "P\t\"w=,\"\n");
    let run = desk.run("tagger train padded.txt");
    assert!(
        run.err.contains("`cat ` also occurs") && run.err.contains("keeps its quotes"),
        "{run:?}"
    );
    desk.write("quoted.txt", "\"D\"\t\"the\"\t3\n\"N\"\t\"cat\"\t3\n");
    desk.refuses("tagger train quoted.txt", 1, &["in quotes"]);
}

/// A chunk's label, a word and a part of speech, in sentences.
const CHUNKS: [&[[&str; 3]]; 3] = [
    &[["B", "the", "DT"], ["I", "owl", "NN"], ["O", "woke", "VB"], ["B", "12:30", "CD"]],
    &[["B", "a", "DT"], ["I", "wren", "NN"], ["O", "sang", "VB"], ["O", "#", "SYM"]],
    &[["B", "owls", "NN"], ["O", "hunt", "VB"], ["B", "mice", "NN"]],
];

fn chunks(line: impl Fn(usize, [&str; 3]) -> String) -> String {
    let sentence = |tokens: &[[&str; 3]]| {
        (1..).zip(tokens).map(|(place, &token)| line(place, token) + "\n").collect::<String>()
    };
    CHUNKS.map(sentence).join("\n")
}

#[test]
fn labels_in_another_column_are_asked_for_and_then_give_the_same_tagger() {
    let desk = desk();
    let first =
        chunks(|_, [label, word, tag]| format!("{label}\t{}\t{tag}", word.replace(':', "\\:")));
    desk.write("first.txt", first);
    desk.text("tagger train first.txt -o first.pack");
    let spaced = chunks(|_, [label, word, tag]| format!("{word}  {tag} {label}"));
    for (text, column) in [
        (chunks(|_, [label, word, tag]| format!("{word}\t{tag}\t{label}\t")), "last"),
        (
            chunks(|_, [label, word, tag]| format!("{word}\t{label}\t{tag}")),
            "2 --attribute-columns 1,3",
        ),
        (chunks(|_, [label, word, tag]| format!("{label} {word} {tag}")), "1"),
        (format!("-DOCSTART- -X- O\n\n{spaced}"), "3"),
    ] {
        desk.write("other.txt", text);
        for command in ["train", "train first.txt --test", "tag -m first.pack"] {
            desk.refuses(
                &format!("tagger {command} other.txt"),
                1,
                &["other.txt", "--label-column"],
            );
        }
        desk.text(&format!("tagger train other.txt --label-column {column} -o other.pack"));
        assert_eq!(desk.read("other.pack"), desk.read("first.pack"), "{column}");
    }
    desk.write("short.txt", spaced.replace("wren  NN", "wren"));
    for column in ["2", "last"] {
        desk.refuses(
            &format!("tagger train short.txt --label-column {column}"),
            1,
            &["line 7", "2 columns"],
        );
    }

    desk.write("bare.txt", chunks(|_, [_, word, tag]| format!("{word}\t{tag}")));
    desk.refuses("tagger tag -m first.pack bare.txt", 1, &["--label-column none"]);
    let tagged = desk.text("tagger tag -m first.pack bare.txt --label-column none");
    assert_eq!(tagged, desk.text("tagger tag -m first.pack first.txt"));
}

#[test]
fn numbers_of_tokens_and_attributes_are_not_taken_for_labels() {
    let desk = desk();
    let numbered =
        chunks(|place, [label, word, _]| format!("{place}\t{word}\t_\t{label}{}", "\t_".repeat(6)));
    desk.write(
        "ud.conllu",
        format!("# text = the owl\n1-2\ttheowl{}\n{numbered}", "\t_".repeat(8)),
    );
    desk.refuses("tagger train ud.conllu", 1, &["`1`, `2`, `3`", "--label-column 4"]);
    assert_eq!(
        desk.json("tagger train ud.conllu --label-column 4")["labels"],
        json!(["B", "I", "O"])
    );
    desk.write("last.txt", chunks(|_, [label, word, tag]| format!("t={tag}\tw={word}\t{label}")));
    desk.refuses("tagger train last.txt", 1, &["--label-column last"]);
}

/// Each word has its own label, so a tagger that relies on the other annotations cannot tag bare words.
#[test]
fn a_treebank_teaches_from_its_words_alone() {
    let desk = desk();
    let words = chunks(|_, [_, word, _]| word.to_owned());
    desk.write("words.txt", &words);
    desk.write("plain.txt", chunks(|_, [_, word, tag]| format!("{word}\t{tag}")));
    desk.text("tagger train plain.txt --label-column 2 -o plain.pack");
    let conllu = chunks(|place, [chunk, word, tag]| {
        format!("{place}\t{word}\t{word}.1\t{tag}\tx{tag}\tPos={tag}\t0\t{chunk}\t_\t_")
    });
    let commented = format!("# sent_id = 1\n1-2\ttheowl{}\n{conllu}", "\t_".repeat(8));
    for text in [&commented, &commented.replace('\n', "\r\n"), &conllu.replace('\t', " ")] {
        desk.write("ud.conllu", text);
        let run = desk.run("tagger train ud.conllu --label-column 4 -o ud.pack");
        assert!(run.err.contains("only the word"), "{run:?}");
        assert_eq!(desk.read("ud.pack"), desk.read("plain.pack"));
        for file in ["words.txt", "ud.conllu"] {
            let tagged = desk.text(&format!("tagger tag -m ud.pack {file} --label-column none"));
            assert_eq!(tagged.trim_end(), chunks(|_, [.., tag]| tag.to_owned()).trim_end());
        }
    }
    let weights = |columns: &str| {
        let line = format!("tagger train ud.conllu --label-column 4 --attribute-columns {columns}");
        desk.json(&line)["weights"].as_u64().unwrap()
    };
    assert_eq!(weights("2,3"), weights("2") + 11);
    for (columns, words) in
        [("2,4", "has the labels"), ("11", "no column 11"), ("0", "no column 0")]
    {
        let line = format!("tagger train ud.conllu --label-column 4 --attribute-columns {columns}");
        desk.refuses(&line, 1, &[words]);
    }
    desk.write("prose.txt", "the owl woke\na wren\nowls hunt mice\n");
    desk.refuses("tagger tag -m ud.pack prose.txt --label-column none", 1, &["a line of its own"]);
}

#[test]
fn a_later_layer_of_annotation_is_asked_about() {
    let desk = desk();
    desk.write("layers.txt", chunks(|_, [chunk, word, tag]| format!("{word} {tag} {chunk}")));
    desk.refuses(
        "tagger train layers.txt --label-column 2",
        1,
        &["column 3 (`B`, `I`, `O`)", "--attribute-columns 1,", "--attribute-columns 1,3"],
    );
    desk.write("plain.txt", chunks(|_, [_, word, tag]| format!("{word} {tag}")));
    desk.text("tagger train plain.txt --label-column 2 -o plain.pack");
    desk.text("tagger train layers.txt --label-column 2 --attribute-columns 1 -o layers.pack");
    assert_eq!(desk.read("layers.pack"), desk.read("plain.pack"));
    let run = desk.run("tagger train layers.txt --label-column 3");
    assert!(run.status == 0 && run.err.contains("column 2 (`DT`"), "{run:?}");
}

/// The first token's value makes its own label certain at no cost. The second then has two weights
/// of its own and two for the pairs of labels, so that the margin m between its labels costs m²/8.
#[test]
fn a_large_value_is_fitted_or_refused() {
    let desk = desk();
    let objective = |margin: f64| margin * margin / 8.0 + (-margin).exp().ln_1p();
    let least = (0..20_000).map(|step| objective(f64::from(step) * 1e-4)).fold(9.0, f64::min);
    for value in ["1e5", "-1e8", "1e10"] {
        desk.write("large.txt", format!("A\tat:{value}\nB\ty\n"));
        let trained = desk.json("tagger train large.txt --test large.txt --pairs all");
        let [found, gap] = ["objective", "gap"].map(|field| trained[field].as_f64().unwrap());
        assert!((found - least).abs() < 1e-4 && found - gap < least + 1e-6, "{value}: {trained}");
        assert_eq!(trained["token_accuracy"], 1.0);
    }
    desk.write("large.txt", "A\tat:4e16\nB\ty\n");
    desk.refuses("tagger train large.txt", 1, &["line 1, column 2", "scale it down"]);
}

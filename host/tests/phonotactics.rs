//! Grammars from word lists. The languages are simulated.

use rankle::Random;
use rankle_host::commands::phonotactics::{Options, Phonotactics, Stop, learn, score};
use rankle_host::files::{Numbers, WordList, grammar};
use rankle_host::rules;

fn list(text: &str) -> WordList {
    WordList::parse(text.as_bytes(), Numbers::Counts).unwrap()
}

fn learnt(words: &str, options: &Options) -> Phonotactics {
    learn(&list(words), options, &|_, _| ()).unwrap()
}

#[test]
fn the_normaliser_and_the_expected_marks_equal_enumeration() {
    let text = "segments = 't d a i'\nconstraints = ['Agree(high)', 'C C', '# (t) i', '[] [] #', '# # on tier V', 'd V* d']";
    let mut all = vec![String::new()];
    for start in 0..1 + 4 + 16 + 64 + 256 {
        all.extend(
            "tdai".chars().map(|letter| format!("{}{letter}", all[start])).collect::<Vec<_>>(),
        );
    }
    let words = [("ta", 9.0), ("i", 2.0), ("dati", 1.0), ("tidit", 3.5), ("atta", 4.0), ("d", 1.0)];
    let options = Options {
        rules: Some(rules::parse(text).unwrap()),
        test: Some(list(&all.join("\n"))),
        sigma2: Some(3.0),
        ..Options::default()
    };
    let result =
        learnt(&words.map(|(word, count)| format!("{word}\t{count}\n")).concat(), &options);

    let (mut log_likelihood, mut observed, mut expected) = (0.0, [0.0; 6], [0.0; 6]);
    for (word, count) in words {
        let rivals = result.scores.test.iter().filter(|rival| rival.form.len() == word.len());
        let normaliser: f64 = rivals.clone().map(|rival| f64::from(rival.harmony).exp()).sum();
        for rival in rivals {
            let probability = f64::from(rival.harmony).exp() / normaliser;
            rival.marks.iter().for_each(|&at| expected[at] += count * probability);
            if rival.form == word {
                log_likelihood += count * probability.ln();
                rival.marks.iter().for_each(|&at| observed[at] += count);
            }
        }
    }
    let fit = result.fit.unwrap();
    assert!((fit.log_likelihood - log_likelihood).abs() < 1e-4 && fit.observed == observed);
    for (at, &weight) in result.values.iter().enumerate() {
        assert!((fit.expected[at] - expected[at]).abs() < 1e-4);
        // At the optimum the prior holds a weight where the words would raise it.
        let slope = expected[at] - observed[at] - f64::from(weight) / 3.0;
        assert!(slope < 0.01 && (weight == 0.0 || slope > -0.01), "{at}: {slope}");
    }
}

/// Words whose vowels agree in backness, and that end in no voiced stop.
fn harmonic_words() -> Vec<String> {
    let random = &mut Random::new(3);
    let word = |_| {
        let vowels = [["i", "e"], ["u", "o"]][random.below(2)];
        let mut segments = Vec::new();
        for _ in 0..2 + random.below(2) {
            segments.extend([["t", "d", "k", "n"][random.below(4)], vowels[random.below(2)]]);
            segments.extend(["t", "k", "n"].get(random.below(6)));
        }
        segments.join(" ")
    };
    (0..500).map(word).collect()
}

#[test]
fn it_finds_the_tier_and_the_rules_that_it_writes_score_alike() {
    let mut words = harmonic_words();
    let test = "form,rating\nt i n t e,1\nk o t k u n,1\nt i n t o,0\nk o t k i n,0\nt i d,0";
    let test = WordList::parse(test.as_bytes(), Numbers::Ratings).unwrap();
    let options = Options { test: Some(test.clone()), ..Options::default() };
    let result = learnt(&words.join("\n"), &options);
    assert!(result.constraints.iter().any(|name| name.ends_with("on tier [+syllabic]")));
    assert_eq!(result.scores.auc, Some(1.0), "{:?}", result.scores);
    assert_ne!(result.fit.as_ref().unwrap().stop, Some(Stop::Most));

    let rules = rules::parse(result.rules_text.as_ref().unwrap()).unwrap();
    let stored = grammar::parse(result.grammar_text().as_bytes(), &rules.dataset()).unwrap();
    let again = score(rules, &stored, &test).unwrap().scores.test;
    assert!(again.iter().zip(&result.scores.test).all(|(a, b)| a.harmony == b.harmony));

    // Neither the order of the words nor their spacing counts.
    words.reverse();
    let few = Options { most: Some(5), ..options };
    let [one, other] = [harmonic_words().join("\n"), words.join("\r\n").replace(' ', "")]
        .map(|words| learnt(&words, &few));
    assert!(one.values == other.values && one.values.len() <= 5);
}

#[test]
fn a_list_is_read_however_it_was_saved() {
    let forms =
        |text: &str| Vec::from_iter(list(text).forms.into_iter().map(|own| (own.form, own.number)));
    let expected = [("p a".to_owned(), Some(2.0)), ("t i".to_owned(), Some(3.0))];
    for text in [
        "p a\t2\nt i\t3",
        "\u{feff}p a;2\r\n\r\nt i;3\r\n",
        "p a 2\nt i 3",
        "p a,,2\nt i,,3",
        "Onsets of 1990\nGloss,Count,Word\nx,2,p a\ny,3,t i",
    ] {
        assert_eq!(forms(text), expected, "{text}");
    }
    assert_eq!(
        forms("f o r m\nw o r d"),
        [("f o r m".to_owned(), None), ("w o r d".to_owned(), None)]
    );
    for (text, line) in [("p a\t2\nt i\tmany", 2), ("p a\t-1", 1), ("word\tyear\np a\t1990", 1)] {
        let error = WordList::parse(text.as_bytes(), Numbers::Counts).unwrap_err();
        assert_eq!((error.place.line, error.place.column), (Some(line), Some(2)), "{error}");
    }
}

#[test]
fn an_unknown_segment_is_placed_and_its_look_alike_named() {
    let features = rankle_host::features::Table::parse("\tsyl\nɡ\t-\na\t+".as_bytes()).unwrap();
    let options = Options { features: Some(features), ..Options::default() };
    for words in ["ɡ a\na g a", "ɡa\naga"] {
        let error = learn(&list(words), &options, &|_, _| ()).unwrap_err();
        assert!(error.place.line == Some(2) && error.mend.contains("`ɡ` (U+0261)"), "{error}");
    }
}

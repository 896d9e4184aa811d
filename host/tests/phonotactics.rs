//! Grammars from word lists. The languages are simulated.

use rankle::Random;
use rankle_host::commands::phonotactics::{Counts, Options, Phonotactics, Stop, learn, score};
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
    let written = rankle_host::Input::in_memory("grammar", result.grammar_text());
    let stored = grammar::read(&written, &rules.dataset()).unwrap();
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

/// The forms of a list as the learner cuts them, each as the number of its segments.
fn lengths(text: &str) -> Vec<usize> {
    let rules =
        rules::parse("segments = 'ʃ ɪ p n i t s a ts N IY1 SH IH1 P'\nconstraints = ['[]']");
    let (rules, test) =
        (rules.unwrap(), WordList::parse(text.as_bytes(), Numbers::Counts).unwrap());
    let weights =
        rankle_host::Input::in_memory("grammar", "theory\tmaxent\nconstraint\tvalue\n[]\t1");
    let weights = grammar::read(&weights, &rules.dataset());
    let scored = score(rules, &weights.unwrap(), &test).unwrap().scores.test;
    scored.iter().map(|form| form.marks.len()).collect()
}

#[test]
fn the_transcription_is_read_and_not_the_spelling() {
    for text in [
        "word,IPA\nchip,ʃ ɪ p\nknee,n i",
        "Pronunciation;Spelling;Gloss\n/ˈʃɪp/;chip;a bit\n/ni/;knee;a joint",
        "word,Aussprache\nchip,ʃɪp\nknee,ni",
        "chip\tʃ ɪ p\t3\nknee\tn i\t2",
        "chip\t[ʃɪp]\nknee\t[ni]",
        "chip ʃ ɪ p\nknee n i",
        ";;; a comment, with a comma\nCHIP  SH IH1 P\nKNEE(1)  N IY1 # rare",
        "Spelling,Transcription,Frequency\nchip,ʃ.ɪ.p,3\ntsa,ts.a,1",
        "ʃɪ.i\nˈni",
    ] {
        assert_eq!(lengths(text), [3, 2], "{text}");
    }
    assert_eq!(lengths("t.s.a\nts.a"), [3, 2]);
    for (text, cause) in [
        ("word,said\nphone,fone\ntax,taks", "either `word` or `said`"),
        ("cat\tkat\ndog\tdog\nknit\tnit", "either column 1 or column 2"),
        ("phonemic,phonetic\nt a,tʰ a", "either `phonemic` or `phonetic`"),
        ("Orthography,count\npata,2", "holds spellings"),
        ("ship\nthing\nknee", "look like spelling"),
        ("cat kat\ndog dog", "`cat` is several segments"),
    ] {
        let list = WordList::parse(text.as_bytes(), Numbers::Counts);
        let error =
            list.and_then(|list| learn(&list, &Options::default(), &|_, _| ())).unwrap_err();
        assert!(error.cause.contains(cause) && error.place.line.is_some(), "{error}");
    }
}

#[test]
fn a_rating_is_a_number_or_is_missing() {
    let ratings = |text: &str| {
        let list = WordList::parse(text.as_bytes(), Numbers::Ratings);
        list.map(|list| Vec::from_iter(list.forms.iter().map(|own| own.number)))
    };
    assert_eq!(ratings("p a\t4\nt a\t\nk a\tNA"), Ok(vec![Some(4.0), None, None]));
    assert_eq!(ratings("p a\tgood\nt k\tbad"), Ok(vec![None; 2]));
    for text in ["form,rating\np a,4\nt a,4-5", "p a\t4\nk a\t2\nt a\tl"] {
        let place = ratings(text).unwrap_err().place;
        assert_eq!((place.line, place.column), (Some(3), Some(2)));
    }
}

#[test]
fn the_counts_of_a_text_are_asked_about() {
    let words = Vec::from_iter(std::collections::BTreeSet::from_iter(harmonic_words()));
    let zipf = || (1..).zip(&words).map(|(rank, word)| (word, 1000_usize.div_ceil(rank)));
    let counted: String = zipf().map(|(word, count)| format!("{word}\t{count}\n")).collect();
    let repeated: String = zipf().map(|(word, count)| format!("{word}\n").repeat(count)).collect();
    let few = |counts| Options { counts, most: Some(3), ..Options::default() };
    let plain = learnt(&words.join("\n"), &few(None)).values;
    for text in [&counted, &repeated] {
        let error = learn(&list(text), &few(None), &|_, _| ()).unwrap_err();
        assert!(error.mend.contains("<option:counts=tokens>"), "{error}");
        assert_eq!(learnt(text, &few(Some(Counts::Tokens))).values, plain);
    }
    let total = zipf().map(|(_, count)| count as f64).sum::<f64>();
    assert_eq!(learnt(&counted, &few(Some(Counts::Types))).fit.unwrap().words, total);
    assert_eq!(learnt(&format!("word\ttypes\n{counted}"), &few(None)).fit.unwrap().words, total);
    assert_eq!(learnt("t\t900\ns t\t40\nn\t3", &few(None)).fit.unwrap().words, 943.0);
}

#[test]
fn of_a_table_for_many_languages_only_the_rows_in_use_count() {
    let own = "id,Phoneme,syl,nas,voi\n1,t,-,-,-\n1,n,-,+,+\n1,nd,-,\"+,-\",+\n1,a,+,-,+\n";
    let others: String = (0..5000).map(|at| format!("2,x{at},-,-,-\n")).collect();
    let all = format!("{own}{others}2,t,-,-,-\n2,q,-,?,-\n2,a b,+,+,+\n2,x1,+,+,+\n");
    let with = |table: &str| Options {
        features: Some(rankle_host::features::Table::parse(table.as_bytes()).unwrap()),
        ..Options::default()
    };
    let words = "t a\t9\nn a\t8\nnd a\t9\nt a n a\t7\nn a nd a t a\t9";
    let rules = learnt(words, &with(&all)).rules_text.unwrap();
    assert!(rules.starts_with("segments = \"a n nd t\"") && rules.contains("\"+nas\" = \"n\"\n"));
    let error = learn(&list("t a\nq a"), &with(&all), &|_, _| ()).unwrap_err();
    assert!(error.cause.contains("`q` has `?`") && error.place.line == Some(5007), "{error}");
}

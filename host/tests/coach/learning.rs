//! What the coach comes to believe of simulated people.

use crate::{ENGLISH, assess, forecast, heard, opened, recognised, trained};
use rankle::coach::{Accent, Position, Speech};
use rankle::generate::{Edits, Generator};
use rankle::learn::linear::Sga;
use rankle::store::Pack;
use rankle::structure::Example;
use rankle::{Grammar, Random, Start, Theory};
use rankle_host::commands::coach::assess::sounds;
use rankle_host::commands::coach::train::Options;
use rankle_host::online::Typed;
use rankle_host::rules;

const WORDS: [&str; 4] = ["TH IH N", "B AE TH", "N AH TH IH NG", "TH R IY"];

fn th(accent: &Accent<'_>, person: &dyn rankle::coach::Person) -> f32 {
    accent
        .sound(person, accent.token(b"TH"), &mut vec![0; accent.sound_scratch_words().unwrap()])
        .unwrap()
        .expected
}

#[test]
fn someone_who_stops_making_an_error_is_believed_within_twenty_chances() {
    for (listener, rate) in
        [(heard as fn(&str) -> Speech<'_>, 1.0), (heard, 0.7), (recognised, 0.9)]
    {
        let ((accent, mut person), random) = (opened(&ENGLISH), &mut Random::new(1));
        let mut say = |turns: usize, rate: f32| {
            for word in WORDS.iter().cycle().take(turns) {
                let said = if random.uniform() < rate {
                    word.replace("TH", "S")
                } else {
                    word.to_string()
                };
                assess(&accent, &mut person, &format!("/{word}/"), listener(&said)).unwrap();
            }
            th(&accent, &person)
        };
        let (before, after) = (say(300, rate), say(20, 0.0));
        assert!(before > 0.45 && after < 0.25, "{before} and then {after}");
    }
}

#[test]
fn ten_thousand_attempts_without_labels_do_not_make_forecasts_drift() {
    let ((accent, mut person), random) = (opened(&ENGLISH), &mut Random::new(2));
    let mut means = Vec::new();
    for _ in 0..5 {
        let mut sums = [0.0; 3];
        for turn in 0..2000 {
            // A third of the THs are S, and the recogniser mishears one phone in twenty besides.
            let mut phone = |phone| match random.below(60) {
                0..3 => ["AH", "T", ""][random.below(3)],
                3..23 if phone == "TH" => "S",
                _ => phone,
            };
            let said: Vec<&str> = WORDS[turn % 4].split(' ').map(&mut phone).collect();
            assess(
                &accent,
                &mut person,
                &format!("/{}/", WORDS[turn % 4]),
                recognised(&said.join(" ")),
            )
            .unwrap();
            if turn % 50 == 0 {
                // The last is a sound that is never said.
                let expected = forecast(&accent, &person, "/TH IH ZH/").unwrap();
                sums.iter_mut().zip(expected).for_each(|(sum, own)| *sum += own.expected / 40.0);
            }
        }
        means.push(sums);
    }
    assert!(
        means[4].iter().zip(means[0]).all(|(last, first)| (last - first).abs() < 0.04),
        "{means:?}"
    );
    assert!((0.15..0.4).contains(&means[4][0]) && means[4][1] < 0.1, "{means:?}");
}

#[test]
fn a_sound_has_its_usual_error_its_place_and_an_interval_that_narrows() {
    let (accent, mut person) = opened(&ENGLISH);
    let scratch = &mut vec![0; accent.sound_scratch_words().unwrap()];
    let (z, k) = (accent.token(b"Z"), accent.token(b"K"));
    let before = accent.sound(&person, k, scratch).unwrap();
    for _ in 0..40 {
        assess(
            &accent,
            &mut person,
            "/Z UW | K IY Z | B IH Z IY | B AE K/",
            heard("Z UW K IY S B IH Z IY B AE K"),
        )
        .unwrap();
    }
    let (z, k) =
        (accent.sound(&person, z, scratch).unwrap(), accent.sound(&person, k, scratch).unwrap());
    assert_eq!((accent.name(z.instead), z.position), ("S", Position::Final));
    assert!(
        k.expected < 0.06 && k.high - k.low < (before.high - before.low) / 2.0,
        "{before:?} {k:?}"
    );
}

#[test]
fn practice_goes_by_weak_sounds_and_not_by_length() {
    let (accent, mut person) = opened(&ENGLISH);
    for _ in 0..10 {
        assess(&accent, &mut person, "thin", Speech::Marked { wrong: &[1, 0, 0], heard: None })
            .unwrap();
    }
    let sentences =
        ["we like warm milk and she sleeps in the big red box", "thank you", "tea"].as_slice();
    let mut order = [0; 3];
    accent.practice(&person, &sentences, &mut order, &mut [0; 1 << 14]).unwrap();
    assert_eq!(order[0], 1);
}

#[test]
fn an_error_that_rules_do_not_list_is_flagged_and_is_not_learnt_as_right() {
    let text = "segments = 'l ɹ aɪ ɑ k'\n[gen]\nedits = 'aɪ → ∅'\n[constraints]\nMax = 'aɪ → ∅'";
    let rules = rules::parse(text).unwrap();
    let accent = Accent::new(rules.rules(), &[], &[]).unwrap();
    let mut person =
        Typed::new(Sga { rate: 0.1, ..Sga::DEFAULT }, Start::at(&[1.5]), vec![0; 2]).unwrap();
    for _ in 0..200 {
        assert!(assess(&accent, &mut person, "laɪk", heard("lɑk")).unwrap().1[1].is_flagged());
    }
    assert!(person.state().values()[0] <= 1.5, "{:?}", person.state().values());
}

#[test]
fn a_person_carries_over_to_a_retrained_accent_and_nothing_counts_twice() {
    // Half of this class say S for TH, and all say W for V.
    let rows = WORDS.map(|word| format!("{word}\t{word}\n{word}\t{}\n", word.replace("TH", "S")));
    let rows = (rows.concat() + "V EH R IY\tW EH R IY\n").repeat(15);
    let update = trained(Some(&format!("phones\theard\n{rows}")), &Options::default()).pack.content;
    for wrong_in_five in [1, 5] {
        let (accent, mut person) = opened(&ENGLISH);
        for (turn, word) in WORDS.iter().cycle().take(60).enumerate() {
            let said = word.replace("TH", if turn % 5 < wrong_in_five { "S" } else { "TH" });
            assess(&accent, &mut person, &format!("/{word}/"), heard(&said)).unwrap();
        }
        let unheard = forecast(&accent, &person, "/V EH R IY/").unwrap()[0].expected;
        let (own, mut saved) = (th(&accent, &person), vec![0; 1 << 17]);
        person.save(&Pack::open(&ENGLISH).unwrap().constraints(), &mut saved).unwrap();

        let ((accent, mut carried), names) =
            (opened(&update), Pack::open(&update).unwrap().constraints());
        let (population, origins) = (th(&accent, &carried), &mut vec![0; carried.constraints()]);
        assert_eq!(carried.resume(&saved, &names, &[], origins).unwrap().reset, 0);
        let share = (th(&accent, &carried) - own) / (population - own);
        assert!((-0.1..0.7).contains(&share), "from {own} to {population}: {share}");
        // They take on an error of which nothing was known.
        let v = forecast(&accent, &carried, "/V EH R IY/").unwrap()[0];
        assert!(
            v.expected > unheard + 0.1 && accent.name(v.instead) == "W",
            "{unheard} and then {v:?}"
        );
        assert_eq!(forecast(&accent, &carried, "red"), Err(rankle::Error::UnknownWord));
    }
}

#[test]
fn an_index_and_relative_marks_change_no_probability() {
    let text = trained(None, &Options { most: Some(400), ..Options::default() }).rules.unwrap();
    let indexed = rules::parse(&text).unwrap();
    // Without its last block, the section has no index.
    let (bytes, random) = (indexed.bytes(), &mut Random::new(5));
    let is_last_block =
        |at: &usize| bytes[*at..][..4] == ((bytes.len() - at - 4) as u32).to_le_bytes();
    let plain =
        rankle::generate::Rules::open(&bytes[..(0..bytes.len() - 4).find(is_last_block).unwrap()])
            .unwrap();
    let weights: Vec<f32> = indexed.constraints.iter().map(|_| random.normal()).collect();
    let grammar = Grammar::new(Theory::Maxent, &weights).unwrap();
    for _ in 0..30 {
        let word: Vec<u16> = (0..1 + random.below(6))
            .map(|_| 1 + random.below(plain.segments() - 1) as u16)
            .collect();
        let fast = indexed.rules();
        let all = [
            Edits::new(&plain, &word),
            Edits::new(&fast, &word),
            Edits::new(&fast, &word).relative(),
        ]
        .map(|edits| {
            let memory = &mut vec![0; edits.size().words];
            let lattice = edits.lattice(&mut memory.as_mut_slice()).unwrap();
            let (mut shares, mut marks) =
                (vec![0.0; lattice.arcs().len()], vec![0.0; weights.len()]);
            grammar
                .probabilities(&lattice, 0, &mut Random::new(1), &mut shares, &mut [0; 1 << 12])
                .unwrap();
            lattice.marks(&Vec::from_iter(0..shares.len() as u32), &mut marks);
            (shares, marks)
        });
        assert_eq!(all[0], all[1]);
        assert!(
            all[0].0.iter().zip(&all[2].0).all(|(a, b)| (a - b).abs() < 1e-5)
                && all[0].1 != all[2].1
        );
    }
}

#[test]
fn only_a_sound_with_errors_of_its_own_is_weak_or_rises() {
    let (accent, mut person) = opened(&ENGLISH);
    assert!(sounds(&accent, &person).unwrap().iter().all(|own| !own.weak && !own.attempted));
    for _ in 0..20 {
        assess(&accent, &mut person, "thin fill", recognised("S IH N F IH L")).unwrap();
    }
    let sounds = sounds(&accent, &person).unwrap();
    assert!(
        sounds[0].sound == "TH" && sounds[0].weak && sounds[4].attempted && !sounds[5].attempted
    );
    assert!(
        sounds[1..].iter().all(|own| !own.weak && own.expected <= own.population),
        "{sounds:?}"
    );
    let [before, after] = [&opened(&ENGLISH).1, &person]
        .map(|own| forecast(&accent, own, "phone /V AE SH/").unwrap());
    assert!(before.iter().zip(after).all(|(before, after)| after.expected <= before.expected));
}

#[test]
fn practice_favours_weak_sounds_and_moves_on() {
    let (accent, mut person) = opened(&ENGLISH);
    let sentences = [
        "thin men",
        "think so",
        "red fox",
        "warm milk",
        "big dog",
        "phone",
        "spoon",
        "night",
        "we like tea",
        "fill",
    ];
    let mut turns = [0; 10];
    for _ in 0..60 {
        let first = &mut [0];
        accent.practice(&person, &sentences.as_slice(), first, &mut [0; 1 << 14]).unwrap();
        let sentence = sentences[first[0] as usize];
        let said = Vec::from_iter(
            forecast(&accent, &person, sentence).unwrap().iter().map(|own| accent.name(own.phone)),
        );
        assess(&accent, &mut person, sentence, recognised(&said.join(" ").replace("TH", "S")))
            .unwrap();
        turns[first[0] as usize] += 1;
    }
    assert!(
        (25..55).contains(&(turns[0] + turns[1]))
            && turns.iter().filter(|&&own| own > 0).count() >= 6,
        "{turns:?}"
    );
}

#[test]
fn a_habit_outlasts_many_retrained_packs() {
    let words = [
        "V EH R IY",
        "V AE N",
        "L AH V",
        "S EH V AH N",
        "V OY S",
        "G IH V",
        "TH IH N",
        "R EH D",
        "B AE G",
    ];
    let retrained = |seed| {
        let random = &mut Random::new(seed);
        let mut row = |_| {
            let word = words[random.below(words.len())];
            let said = word.split(' ').map(|phone| {
                if random.below(9) == 0 { ["", "F", "T", "AH"][random.below(4)] } else { phone }
            });
            format!("{word}\t{}\n", Vec::from_iter(said).join(" "))
        };
        trained(
            Some(&format!("phones\theard\n{}", String::from_iter((0..300).map(&mut row)))),
            &Options::default(),
        )
        .pack
        .content
    };
    let (mut pack, mut saved) = (retrained(0), vec![0; 1 << 18]);
    let (accent, mut person) = opened(&pack);
    for word in words.iter().cycle().take(270) {
        assess(&accent, &mut person, word, heard(&word.replace('V', "W"))).unwrap();
    }
    for seed in 1..=6 {
        person.save(&Pack::open(&pack).unwrap().constraints(), &mut saved).unwrap();
        pack = retrained(seed);
        person = opened(&pack).1;
        let origins = &mut vec![0; person.constraints()];
        person.resume(&saved, &Pack::open(&pack).unwrap().constraints(), &[], origins).unwrap();
    }
    let weakest = &sounds(&opened(&pack).0, &person).unwrap()[0];
    assert!(
        (&*weakest.sound, &*weakest.instead) == ("V", "W") && weakest.expected > 0.85,
        "{weakest:?}"
    );
}

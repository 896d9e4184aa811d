//! Training on simulated speakers, whose accent is known.

use crate::{forecast, opened, trained};
use rankle::Random;
use rankle_host::coach::{Recordings, Table};
use rankle_host::commands::coach::assess;
use rankle_host::commands::coach::train::Options;
use rankle_host::rules;

const WORDS: [&str; 6] = ["h u n d", "t a ɡ", "d a s", "ɡ u t", "b a d", "a b ə ʁ"];

/// Speakers who devoice four final stops in five, with the columns `phones` and then those named.
fn table(columns: &[&str], seed: u64) -> String {
    let random = &mut Random::new(seed);
    let mut text = format!("speaker\tphones\t{}\n", columns.join("\t"));
    for turn in 0..150 {
        let words: Vec<&str> = (0..3).map(|_| WORDS[random.below(WORDS.len())]).collect();
        let devoiced = |word: &str| {
            word.strip_suffix('d')
                .map(|rest| format!("{rest}t"))
                .or(word.strip_suffix('ɡ').map(|rest| format!("{rest}k")))
        };
        let said: Vec<String> = words
            .iter()
            .map(|word| devoiced(word).filter(|_| random.below(5) > 0).unwrap_or(word.to_string()))
            .collect();
        let (phones, said) = (words.join(" | "), said.join(" | "));
        let marks = phones.split(' ').zip(said.split(' ')).filter(|&(phone, _)| phone != "|");
        let marks: Vec<&str> =
            marks.map(|(phone, said)| if phone == said { "0" } else { "1" }).collect();
        // The recogniser takes half of all `u`s for `o`.
        let recognised = if random.below(2) == 0 { said.replace('u', "o") } else { said.clone() };
        let cell = |column: &&str| match *column {
            "heard" => said.clone(),
            "wrong" => marks.join(" "),
            _ => recognised.clone(),
        };
        text += &format!(
            "{}\t{phones}\t{}\n",
            turn / 25,
            columns.iter().map(cell).collect::<Vec<_>>().join("\t")
        );
    }
    text
}

/// The forecasts for the two `d`s of [dud], and the likeliest error in the last.
fn dud(pack: &[u8]) -> (f32, f32, String) {
    let (accent, person) = opened(pack);
    let verdicts = forecast(&accent, &person, "dud").unwrap();
    (verdicts[0].expected, verdicts[2].expected, accent.name(verdicts[2].instead).to_owned())
}

#[test]
fn each_kind_of_data_gives_the_accent() {
    for columns in [&["heard"][..], &["wrong"], &["recognised"], &["wrong", "recognised"]] {
        let (initial, last, instead) =
            dud(&trained(Some(&table(columns, 1)), &Options::default()).pack.content);
        assert!(
            initial < 0.1 && last > 0.35 && (instead == "t" || columns == ["wrong"]),
            "{columns:?}: {initial} {last} {instead}"
        );
    }
}

#[test]
fn labels_teach_the_verdict_what_the_recogniser_mishears() {
    let pack = trained(Some(&table(&["wrong", "recognised"], 1)), &Options::default()).pack.content;
    let others =
        Table::parse(table(&["wrong", "recognised"], 2).as_bytes(), &Default::default()).unwrap();
    let marks: Vec<bool> = others
        .rows
        .iter()
        .flat_map(|row| row.wrong.clone().unwrap())
        .map(|mark| mark == 1)
        .collect();
    let assessed =
        assess::assess(&pack, others, &mut Recordings::default(), Default::default(), &|_, _| ())
            .unwrap();
    let flags = assessed
        .attempts
        .iter()
        .flat_map(|attempt| &attempt.phones)
        .map(|phone| phone.heard.as_ref().unwrap().flagged);
    assert!(
        flags.zip(&marks).filter(|(flagged, wrong)| flagged != *wrong).count() < marks.len() / 200
    );
}

#[test]
fn induced_rules_can_be_read_edited_and_weighed_again() {
    let data = table(&["heard"], 1);
    let induced = trained(Some(&data), &Options { most: Some(150), ..Options::default() });
    let text = induced.rules.unwrap();
    assert!(
        induced.pack.constraints == 150 && text.contains("\"Voiced → Voiceless / _ #\" = "),
        "{text}"
    );
    let weighed = |text: &str| {
        trained(
            Some(&data),
            &Options { rules: Some(rules::parse(text).unwrap()), ..Options::default() },
        )
        .pack
    };
    assert_eq!(weighed(&text).content, induced.pack.content);

    let by_hand = "segments = 'a u ə b d ɡ t k h n s ʁ'\n[gen]\nedits = '{d ɡ} → {t k}'\n\
                   [constraints]\n'*VoicedCoda' = '{b d ɡ} #'\nIdent = '{d ɡ} → {t k}'";
    let (initial, last, _) = dud(&weighed(by_hand).content);
    assert!(initial < 0.1 && (0.7..0.9).contains(&last), "{initial} {last}");
}

//! The files that go with attempts.

use crate::{ENGLISH, opened};
use rankle_host::coach::{Frames, Lexicon, Table, Tokens};
use rankle_host::commands::coach::train::Options;
use rankle_host::features::{Feature, Features, Manner};

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let rows = |text: &str| {
        let table = Table::parse(text.as_bytes(), &Default::default())
            .unwrap_or_else(|error| panic!("{error}"));
        table
            .rows
            .into_iter()
            .map(|row| (row.speaker, row.phones, row.heard, row.wrong))
            .collect::<Vec<_>>()
    };
    let clean = "speaker\tphones\theard\twrong\nAnn\tN | P | N\tN | B | N\t0 | 1 | 0\nAnn\tS IY\tS IY\t0 0\n";
    let others = [
        clean.replace('\t', ",").replace('\n', "\r\n"),
        format!(
            "\u{feff}Class 3\n\n{}",
            clean.replace('\t', ";").replace("speaker", "Speaker ").replace("\nAnn;S", "\n\n;S")
        ),
    ];
    assert!(rows(clean).len() == 2 && others.iter().all(|other| rows(other) == rows(clean)));
    for (text, cause) in [
        ("speaker\theard\nAnn\tS", "`phones`"),
        ("phones\twrong\nS\tx", "marks"),
        ("phones\ttarget\nS\tS", "same kind"),
    ] {
        assert!(
            Table::parse(text.as_bytes(), &Default::default()).unwrap_err().cause.contains(cause)
        );
    }
}

#[test]
fn a_table_of_one_column_keeps_its_commas_and_bars() {
    let parse = |text: &str| Table::parse(text.as_bytes(), &Default::default());
    assert_eq!(parse("phones\nS IY | AY\n").unwrap().rows[0].sentence(), "/S IY | AY/");
    assert_eq!(parse("text\nYes, I see\n").unwrap().rows[0].sentence(), "Yes, I see");
    assert!(parse("speaker,text\nA,Yes, I see\n").unwrap_err().cause.contains("no heading"));
}

#[test]
fn rows_in_the_ipa_may_stand_among_rows_in_arpabet() {
    let rows = "phones,heard\nS OW1,s oʊ\n".to_owned() + &"DH AH0 | S IY1,dh ah s iy\n".repeat(9);
    let accent = |table: &str| crate::trained(Some(table), &Default::default()).pack.content;
    assert!(accent(&rows) == accent(&rows.replace("s oʊ", "s ow")));
}

#[test]
fn best_phones_may_be_in_small_letters() {
    let judge = |phones| {
        let (accent, mut person) = opened(&ENGLISH);
        crate::assess(&accent, &mut person, "the things you", crate::recognised(phones)).unwrap()
    };
    assert_eq!(judge("dh ah0 s ih ng z y uw"), judge("DH AH S IH NG Z Y UW"));
}

#[test]
fn tokens_may_be_a_list_a_table_or_json() {
    let names = |text: &str| {
        Tokens::parse(text.as_bytes())
            .map(|tokens| tokens.list.into_iter().map(|(name, _)| name).collect::<Vec<_>>())
    };
    for text in [
        "<b>\na\nʃ\n",
        "a 1\r\n<b> 0\r\nʃ 2",
        "Token,Phone\n<b>,-\na,AA\nʃ,SH",
        r#"{"ʃ": 2, "a": 1, "<b>": 0}"#,
        r#"["<b>", "a", "ʃ"]"#,
        "token,id\nʃ,2\n<b>,0\na,1",
        "token,id\nʃ,2.0\n<b>,0.0\na,1.0",
        "'a' => 1\n'ʃ' => 2\n'<b>' => 0\n================\n'starting_index' => 0\n",
        r#"{"fra": {"ʃ": 2, "a": 1, "<b>": 0}}"#,
        r#"{"added_tokens": [{"id": 0, "content": "<b>"}], "model": {"vocab": {"ʃ": 2, "a": 1}}}"#,
    ] {
        assert_eq!(names(text).unwrap(), ["<b>", "a", "ʃ"], "{text}");
    }
    assert_eq!(names(r#"{"<b>": 0, "a": 2}"#).unwrap(), ["<b>", "<unk>", "a"]);
    assert_eq!(
        names("| 90\nE 52\nT 38\nA 38\nO 7").unwrap()[..6],
        ["<s>", "<pad>", "</s>", "<unk>", "|", "E"]
    );
    let fitted = |text: &str, width| {
        Tokens::parse(text.as_bytes()).unwrap().fitted_to(width).map(|own| own.list.len())
    };
    let [plain, added] =
        [r#"{"<pad>": 0, "a": 1}"#, r#"{"<pad>": 0, "a": 1, "<s>": 2, "</s>": 3}"#];
    assert_eq!(
        [fitted(plain, 4), fitted(added, 2), fitted(added, 1), fitted("-\na", 4)],
        [Ok(4), Ok(2), Ok(4), Ok(2)]
    );
    assert_eq!([fitted("-\n \na", 3), fitted("-\n \na", 2)], [Ok(3), Ok(2)]);
    let languages = r#"{"deu": {"<pad>": 0, "a": 1}, "fra": {"<pad>": 0, "e": 1}, "tur": {"<pad>": 0, "a": 1, "ı": 2}}"#;
    assert!(
        fitted(languages, 3) == Ok(3)
            && fitted(languages, 2).unwrap_err().cause.contains("3 languages")
    );
    assert!(names("a 1\nb 2").unwrap_err().cause.contains("number 0"));
}

#[test]
fn a_lexicon_is_the_same_in_each_of_its_dialects() {
    let count = |text: &str| Lexicon::parse(text.as_bytes()).map(|lexicon| lexicon.len());
    assert_eq!(count(";;; old\nTHE  DH AH0\nTHE(1)  DH IY0\n"), Ok(2));
    assert_eq!(count("word,phones\r\nthe,dh ah0 # weak\r\n\r\nthe\tdh iy0\r\n"), Ok(2));
    assert_eq!(
        count("!SIL SIL\n<unk> spn\n[noise] NSN\nthe 1e-05 DH AH0\nthe 0.5\tDH IY0\n"),
        Ok(2)
    );
}

#[test]
fn an_odd_line_of_a_lexicon_is_skipped_with_a_note() {
    let lexicon = Lexicon::parse(b"Words for lesson three\nthe DH AH0\nfox\nred R EH1 D\nbig B IH1 G\nsea S IY1\nso S OW1\nat AE1 T").unwrap();
    let trained = crate::trained(None, &Options { lexicon, ..Options::default() });
    let note = &trained.pack.notes[0].text;
    assert!(
        trained.summary.words == 6 && note.contains("2 lines") && note.contains("line 1"),
        "{note}"
    );
}

#[test]
fn a_lexicon_may_have_probabilities_and_words_with_spaces() {
    let parse = |text: &str| Lexicon::parse(text.as_bytes()).unwrap();
    assert_eq!(parse("sea\t0.99\t0.1\tS IY1\n"), parse("sea S_B IY1_E\n"));
    assert_eq!(parse("sea 1.0 S IY1\nice tea\tAY1 S T IY1\n").len(), 1);
}

#[test]
fn an_accent_in_the_ipa_takes_any_spelling_of_a_sound_and_any_tone() {
    let lexicon = Lexicon::parse("mucho m u tʃ o\nzeit t͡s aɪ̯ t\nma m a214\n".as_bytes()).unwrap();
    let pack = crate::trained(None, &Options { lexicon, ..Options::default() }).pack.content;
    let accent = opened(&pack).0;
    let names =
        ["t͡ʃ", "ʧ", "ts", "aɪ", "a55"].map(|token| accent.name(accent.token(token.as_bytes())));
    assert_eq!(names, ["tʃ", "tʃ", "t͡s", "aɪ̯", "a"]);
}

#[test]
fn arrays_are_read_in_each_precision_and_order() {
    let array = |descr: &str, order: &str, data: Vec<u8>| {
        let header =
            format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': (2, 3), }}  \n");
        [
            b"\x93NUMPY\x01\0".as_slice(),
            &(header.len() as u16).to_le_bytes(),
            header.as_bytes(),
            &data,
        ]
        .concat()
    };
    let right = [0.0, -0.5, -14.0, f32::NEG_INFINITY, -2f32.powi(-24), 1.0];
    let halves = [0u16, 0xb800, 0xcb00, 0xfc00, 0x8001, 0x3c00].map(u16::to_le_bytes).concat();
    let columns = [0, 3, 1, 4, 2, 5].map(|at| f64::from(right[at]).to_le_bytes()).concat();
    for bytes in [array("<f2", "False", halves), array("<f8", "True", columns)] {
        assert_eq!(Frames::parse(&bytes, 3).unwrap().scores, right);
        assert!(Frames::parse(&bytes, 2).unwrap_err().cause.contains("2 tokens"));
        assert!(Frames::parse(&bytes[..bytes.len() - 8], 3).is_err());
    }
}

#[test]
fn features_follow_from_the_charts_and_the_diacritics() {
    let of = |segment| Features::of(segment).unwrap();
    assert_eq!([of("CH"), of("t͡ʃ"), of("d̥ʒ")], [of("ʧ"); 3]);
    let manners = ["AY1", "kʰ", "ts", "ç", "ŋ", "ɾ", "w", "n̩"].map(|segment| of(segment).manner());
    use Manner::*;
    assert_eq!(manners, [Vowel, Stop, Affricate, Fricative, Nasal, Liquid, Glide, Vowel]);
    assert!(
        of("ã").has(Feature::Nasal) && of("y").has(Feature::Round) && Features::of("7").is_none()
    );
    let distance = |a, b| (of(a).likeness() ^ of(b).likeness()).count_ones();
    assert!(
        distance("TH", "S") < distance("TH", "K") && distance("IH", "IY") < distance("IH", "AA")
    );
}

//! Text as apps have it.

use crate::{ENGLISH, IPA, errors_in, forecast, judge, judge_frames, opened, pack_of, recognised};
use rankle::Error;
use rankle::coach::{MOST_FRAMES, MOST_PHONES, Match};

#[test]
fn a_sentence_may_be_written_or_in_phones_or_both() {
    let (accent, person) = opened(&ENGLISH);
    let read = |sentence: &str| {
        let verdicts = forecast(&accent, &person, sentence).unwrap();
        let words = verdicts.chunk_by(|a, b| a.word == b.word).map(|word| {
            let phones: Vec<&str> = word.iter().map(|own| accent.name(own.phone)).collect();
            format!(
                "{}={}",
                &sentence[word[0].span[0].into()..word[0].span[1].into()],
                phones.join(" ")
            )
        });
        words.collect::<Vec<_>>().join("; ")
    };
    assert_eq!(
        read("“THE red-fox,” I—don’t…"),
        "THE=DH AH0; red=R EH1 D; fox=F AA1 K S; I=AY1; don’t=D OW1 N T"
    );
    assert_eq!(read("‘CAFÉ’ and/so"), "CAFÉ=K AE0 F EY1; and=AE1 N D; so=S OW1");
    assert_eq!(read("so/a tea/I。"), "so=S OW1; a=AH0; tea=T IY1; I=AY1");
    assert_eq!(read("l’tea a.m. I.a"), "l’=L; tea=T IY1; a.m.=EY2 EH1 M; I=AY1; a=AH0");
    assert_eq!(read("so / tea / I"), "so=S OW1; tea=T IY1; I=AY1");
    assert_eq!(read("so / T IY1 / I"), "so=S OW1; T IY1=T IY1; I=AY1");
    assert_eq!(read("a /K W IH1 K/ cat"), "a=AH0; K W IH1 K=K W IH1 K; cat=K AE1 T");
    assert_eq!(read("DH AH0, DH IY0 | EH1 G"), "DH AH0, DH IY0=DH AH0; EH1 G=EH1 G");
    assert_eq!(read("dh ah0 | r eh d"), "dh ah0=DH AH0; r eh d=R EH D");
    assert_eq!(read("/ə ˈtʃaɪld/"), "ə=AH; ˈtʃaɪld=CH AY L D");
    for (sentence, error, word) in
        [("S IY | red", Error::UnknownWord, 7..10), ("a /K X/", Error::UnknownSegment, 3..6)]
    {
        assert_eq!(
            (forecast(&accent, &person, sentence).err(), accent.unknown(sentence.as_bytes())),
            (Some(error), Some(word))
        );
    }
    assert_eq!(forecast(&accent, &person, " … ").err(), Some(Error::BadShape));
}

/// The words of a sentence, with those that are not judged in brackets.
fn words(pack: &[u8], sentence: &str) -> String {
    let mut words = Vec::new();
    let add = &mut |span, is_judged| {
        let word: &str = &sentence[span];
        words.push(if is_judged { word.to_owned() } else { format!("[{word}]") })
    };
    opened(pack).0.each_word(sentence.as_bytes(), add).unwrap();
    words.join(" ")
}

#[test]
fn numerals_symbols_and_unlisted_words_are_not_judged() {
    assert_eq!(
        words(&ENGLISH, "I & Noor's 12 men, £3.50 tea🙂 - so"),
        "I [&] [Noor's] [12] men [£3.50] tea [🙂] so"
    );
    assert_eq!(words(&ENGLISH, "don‘t `fill´ Dr. Fox, Mr. Red"), "don‘t fill [Dr] Fox Mr Red");
    let (accent, mut person) = opened(&ENGLISH);
    let found = judge_frames(
        &accent,
        &mut person,
        "we like 12 & thin men",
        IPA,
        "w i l aɪ k t w ɛ l v ə n d s ɪ n m ɛ n",
    );
    assert_eq!(
        (found.errors.as_str(), found.extra.len(), found.scores.completeness),
        ("TH>S", 0, 100.0)
    );
    assert_eq!(Vec::from_iter(found.words.iter().map(|word| word.judged)), [1, 1, 0, 0, 1, 1]);
    assert_eq!(
        judge(&accent, &mut person, "12", recognised("T W EH L V")).unwrap().status,
        Match::Matched
    );
    let mut order = [0; 2];
    accent
        .practice(&person, &["12 %", "thin 3"].as_slice(), &mut order, &mut [0; 1 << 14])
        .unwrap();
    assert_eq!(order, [1, 0]);
}

#[test]
fn each_phone_knows_its_letters() {
    let (accent, person) = opened(&ENGLISH);
    let letters = |sentence: &str| {
        let verdicts = forecast(&accent, &person, sentence).unwrap();
        Vec::from_iter(
            verdicts.iter().map(|own| &sentence[own.letters[0].into()..own.letters[1].into()]),
        )
        .join("|")
    };
    assert_eq!(letters("“Think” night, phone box"), "Th|i|n|k|n|igh|t|ph|o|ne|b|o|x|x");
    assert_eq!(letters("café [Sheila](/SH IY1 L AH0/) /S OW1/"), "c|a|f|é|Sh|ei|l|a||");
}

#[test]
fn a_word_is_found_in_any_letter_case_and_without_spaces() {
    let german = pack_of("Weg v eː k\nweg v ɛ k\nSTRASSE ʃ t ʁ aː s ə\nİnci i n dʒ i\nder d eː ɐ");
    assert_eq!(words(&german, "Straße İnci İNCİ inci"), "Straße İnci İNCİ inci");
    let said = |sentence, phones| {
        let (accent, mut person) = opened(&german);
        judge(&accent, &mut person, sentence, recognised(phones)).unwrap().errors
    };
    let all = [
        ("der Weg", "d eː ɐ v eː k"),
        ("der Weg", "d eː ɐ v ɛ k"),
        ("der weg", "d eː ɐ v eː k"),
        ("Weg", "v ɛ k"),
    ];
    assert_eq!(all.map(|(sentence, phones)| said(sentence, phones)), ["", "eː>ɛ", "ɛ>eː", ""]);
    let chinese = pack_of("我\t/wɔ˨˩˦/\n喜欢\t/ɕi˨˩˦ xwan˥/\n喜\t/ɕi˨˩˦/\n茶\t/ʈ͡ʂʰa˧˥/");
    assert_eq!(words(&chinese, "我很喜欢茶OK。"), "我 [很] 喜欢 茶 [OK]");
}

#[test]
fn a_paragraph_is_judged_and_a_limit_is_named() {
    let (text, right) = (
        "We like warm milk. The red fox sleeps at night. ",
        "w i l aɪ k w ɔ ɹ m m ɪ l k ð ə ɹ ɛ d f ɑ k s s l i p s æ t n aɪ t",
    );
    let mut said = vec![right; 30];
    let wrong = right.replace("ɹ ɛ d", "l ɛ d");
    said[22] = &wrong;
    assert_eq!(
        errors_in(&ENGLISH, &text.replace("at", "[at](/AE1 T/)").repeat(30), IPA, &said.join(" ")),
        "R>L"
    );

    let (accent, person) = opened(&ENGLISH);
    let needs = |words: usize, frames| {
        accent.needs(&person, "fill ".repeat(words).as_bytes(), frames).err()
    };
    let errors = [
        needs(MOST_PHONES / 3, MOST_FRAMES),
        needs(MOST_PHONES / 3 + 1, 0),
        needs(1, MOST_FRAMES + 1),
    ];
    assert_eq!(errors, [None, Some(Error::LongSentence), Some(Error::LongRecording)]);
    assert!(
        Error::LongSentence.to_string().contains("4,000")
            && Error::LongRecording.to_string().contains("16,000")
    );
}

//! `rankle coach listen`, and the column `audio`.

use crate::Desk;

const SINK: &[u8] = include_bytes!("../../../examples/coach/sink.wav");

fn desk() -> Desk {
    let desk = Desk::open();
    std::fs::create_dir(desk.path("class")).unwrap();
    desk.write("class/sink.wav", SINK);
    desk.write("class/quiet.wav", [&SINK[..44], &vec![0; SINK.len() - 44]].concat());
    desk
}

#[test]
fn a_recording_is_judged_in_plain_words() {
    let desk = desk();
    let printed = desk.run("coach listen class/sink.wav 'I think so.'").out;
    let told = "I think so.\n  ^^\n\nthink: \"th\" as in \"thin\" sounded a little like \"s\" as in \"sun\".\n  Rest the tip";
    assert!(printed.starts_with(told), "{printed}");
    let clear = desk.run("coach listen class/sink.wav 'I sink show.'").out;
    assert!(clear.contains("sounded like \"s\""), "{clear}");
    assert!(
        desk.run("coach listen class/sink.wav 'The weather is lovely today.'")
            .out
            .contains("not sound like")
    );
    assert!(desk.run("coach listen class/quiet.wav so").out.contains("too quiet"));
    assert!(desk.run("coach listen class/sink.wav zzqx").err.contains("no word of the sentence"));
}

#[test]
fn a_plainly_wrong_sound_is_flagged_though_no_learner_is_known_for_it() {
    let desk = desk();
    for text in ["I pink so", "I link so"] {
        let listened = desk.json(&format!("coach listen class/sink.wav '{text}'"));
        assert_eq!(listened["feedback"][0]["word"], 1, "{text}");
    }
}

#[test]
fn numerals_are_judged() {
    let listened =
        desk().json("coach listen class/quiet.wav '$1,000 at 7:30 on the 21st, 1984, or 50%'");
    assert_eq!(
        (
            listened["words"].as_array().unwrap().len(),
            listened["unjudged"].as_array().unwrap().len()
        ),
        (9, 0)
    );
}

#[test]
fn recordings_are_found_beside_their_table_and_a_poor_one_is_not_judged() {
    let desk = desk();
    desk.write("class/day.csv", "Speaker;Text;Audio\nAna;I think so.;sink.wav\nBo;I sink so.;.\\sink.wav\nCy;So.;quiet.wav\nAbsent;So.;\n");
    let assessed = desk.json("coach assess english class/day.csv");
    let flags = |at: usize| {
        assessed["attempts"][at]["phones"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|own| own["flagged"] == true)
            .count()
    };
    assert_eq!((flags(0), flags(1)), (1, 0));
    assert_eq!(
        (&assessed["attempts"][2]["problem"], &assessed["attempts"][2]["matched"]),
        (&"quiet".into(), &false.into())
    );

    desk.write("words.dict", "i AY1\nshow SH OW1\nthink TH IH1 NG K\nsink S IH1 NG K\nso S OW1\n");
    let trained =
        desk.json("coach train class/day.csv --lexicon words.dict --most 200 -o own.pack");
    assert_eq!(trained["recognisers"][0]["attempts"], 3);
    assert_eq!(
        desk.json("coach listen class/sink.wav 'I sink show.' --pack own.pack")["feedback"][0]["word"],
        2
    );
}

#[test]
fn a_bad_recording_is_named_with_its_row_and_is_never_overwritten() {
    let desk = desk();
    desk.write("class/cut.wav", &SINK[..9000]);
    for (file, cause) in
        [("cut.wav", "cut short"), ("day.tsv", "no audio"), ("gone.wav", "gone.wav")]
    {
        desk.write("class/day.tsv", format!("text\taudio\nSo.\tquiet.wav\nSo.\t{file}\n"));
        let run = desk.run("coach assess english class/day.tsv");
        assert!(
            run.status != 0 && run.err.contains("line 3") && run.err.contains(cause),
            "{run:?}"
        );
    }
    desk.write("class/day.tsv", "text\taudio\nSo.\tsink.wav\n");
    assert!(
        desk.run("coach assess english class/day.tsv -o class/sink.wav").status != 0
            && desk.read("class/sink.wav") == SINK
    );
}

#[test]
fn best_phones_count_before_recordings_and_another_language_needs_its_own_model() {
    let desk = desk();
    desk.write("day.tsv", "text\trecognised\taudio\nthink\tS IH NG K\tgone.wav\n");
    assert_eq!(
        desk.json("coach assess english day.tsv")["attempts"][0]["phones"][0]["instead"],
        "S"
    );
    desk.write("day.tsv", "phones\taudio\nb ɔ̃ ʒ u ʁ\tclass/quiet.wav\n");
    assert!(desk.run("coach train day.tsv -o french.pack").err.contains("only English"));
}

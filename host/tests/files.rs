//! Files as people save them, mistakes in them, and what is written read back.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rankle::Theory;
use rankle_host::dataset::{Candidate, Constraint, Datum, Labelled, Parse, StoredGrammar};
use rankle_host::files::{
    self, Format, Kind, Loaded, NegativeMarks, Reading, Role, Spread, grammar,
};
use rankle_host::{Dataset, Error, Input, disk, limits, writers};

const CLEAN: &str = "input\toutput\tfrequency\tNoCoda\tMax\n\
                     pät\tpät\t0.25\t1\t\n\
                     \tpä\t0.75\t\t2\n\
                     tá\ttá\t1\t\t\n\
                     \tá\t0\t\t1\n";

fn read(text: &str) -> Dataset {
    files::parse(text.as_bytes(), None).unwrap_or_else(|error| panic!("{error}\nin\n{text}"))
}

fn fault(text: &str) -> Error {
    files::parse(text.as_bytes(), None).expect_err(text)
}

fn load(text: &str, reading: &Reading) -> Loaded {
    files::parse_as(text.as_bytes(), None, reading)
        .unwrap_or_else(|error| panic!("{error}\nin\n{text}"))
}

fn giving(column: &str, role: Role) -> Reading {
    Reading { columns: vec![(column.into(), role)], ..Reading::default() }
}

fn signs(meaning: NegativeMarks) -> Reading {
    Reading { negative_marks: Some(meaning), ..Reading::default() }
}

fn marks(dataset: &Dataset) -> Vec<f32> {
    dataset.tableaux.iter().flat_map(|tableau| tableau.view().cells().iter()).collect()
}

fn file(content: impl Into<Vec<u8>>) -> Input {
    Input::in_memory("file", content)
}

fn observe(dataset: &Dataset, content: impl Into<Vec<u8>>) -> Result<Vec<Datum>, Error> {
    let mut loaded = Loaded { dataset: dataset.clone(), ..Loaded::default() };
    loaded.observe(&file(content), &Reading::default()).map(|_| loaded.dataset.data)
}

#[test]
fn a_file_as_people_save_it_reads_like_the_clean_one() {
    let clean = read(CLEAN);
    assert_eq!(clean.frequencies(), [[0.25, 0.75], [1.0, 0.0]]);
    let each_line =
        |change: fn(&str) -> String| CLEAN.lines().map(change).collect::<Vec<_>>().join("\n");
    let header = |to| CLEAN.replace("input\toutput\tfrequency", to);
    for text in [
        CLEAN.replace('\t', ","),
        CLEAN.replace('\t', ";").replace('.', ","),
        CLEAN.replace('.', ","),
        CLEAN.replace('\t', " ,  "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\t\t\n\n"),
        CLEAN.replace("\t2", "\t*!*").replace("25\t1", "25\t*!"),
        CLEAN.replace("0.25", "25%"),
        CLEAN.replace("\n\tpä", "\npa\u{308}t\tpä").replace("\n\tá", "\ntá\tá"),
        format!("\u{feff}{CLEAN}"),
        format!("Codas, by input, output, and so on\nSaved\t2024\n\n{CLEAN}\nSource: my notes"),
        format!("sep=;\n{}", CLEAN.replace('\t', ";")),
        format!("Codas\n{}", header("\t\t")),
        format!("\t\t\tMarkedness\n{CLEAN}"),
        format!("Codas\t\t\t2024\n{}", header("\t\t")),
        CLEAN.replace("\ntá", "\nOpen syllables\ntá"),
        CLEAN.replace("\npät", "\npät\n").replace("\ntá", "\ntá\n"),
        each_line(|line| format!("| {} |", line.replace('\t', " | "))).replacen(
            '\n',
            "\n|---|---|\n",
            1,
        ),
        header("INPUT\t Output\tFrequency "),
        header("UR\tCandidate\tfreq."),
        header("Wort\tForm\tN"),
        header("Input\tOutput\t"),
        header("My data\t\t"),
        header("\toutput\tfrequency"),
        CLEAN.replace("\t\t", "\tNA\t").replace("\n\t", "\nNA\t").replace("\t\n", "\tNA\n"),
        CLEAN.replace("\t2", "\t-2").replace("25\t1", "25\t-1").replace("\t\t1", "\t\t−1"),
        "input,class,output,prob,NoCoda,Max\npät,noun,pät,.25,1\npät,noun,pä,.75,,2\ntá,verb,tá,1\ntá,verb,á,,,1".into(),
        "pät,,NoCoda,Max\npät,.25,*\npä,.75,,**\n\ntá,,NoCoda,Max\ntá,1\ná,,,*".into(),
        each_line(|line| format!("\t\t{line}\t\t")),
        each_line(|line| line.replace('\t', "\t\t")),
        each_line(|line| format!("\"{}\"", line.replace('\t', "\",\""))),
        "frequency\tNoCoda\toutput\tMax\tinput\tnotes\n.25\t1\tpät\t\tpät\trare\n1\t\ttá\t\ttá\n\
         .75\t\tpä\t2\tpät\n0\t\tá\t1\ttá"
            .into(),
    ] {
        let dataset = read(&text);
        assert_eq!(
            (&dataset.constraints, &dataset.tableaux),
            (&clean.constraints, &clean.tableaux),
            "{text}"
        );
        assert_eq!(dataset.frequencies(), clean.frequencies(), "{text}");
    }
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(unit).collect()
    };
    let windows: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows] {
        assert_eq!(files::parse(&bytes, None).unwrap(), clean);
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (from, to, line, column, cause) in [
        ("\t2", "\ttwo", 3, 5, "`two` is not a mark (under `Max`)"),
        ("\t2", "\tNaN", 3, 5, "not a mark"),
        ("\t2", "\t1e39", 3, 5, "too large"),
        ("\t2", "\t2\t1", 3, 6, "without a heading"),
        ("\n\tpä", "\nrare\n\tpä", 3, 1, "or a note"),
        ("0.75", "-1", 3, 3, "negative"),
        ("frequency", "frequncy", 1, 3, "may mean `frequency`"),
        ("frequency", "Token freq", 1, 3, "may mean `frequency`"),
        ("frequency", "cuont", 1, 3, "may mean `frequency`"),
        ("frequency", "Number", 1, 3, "may mean `frequency`"),
        ("\tpä\t", "\t#NAME?\t", 3, 2, "shows #NAME?"),
        ("0\t\t1\n", "0\t\t1\n\tweights\t\t2\t3\n", 6, 2, "row of weights"),
        ("Max", "count", 1, 5, "mean the same"),
        ("Max", "NoCoda", 1, 5, "also in column 4"),
        ("\tpä\t", "\t\t", 3, 2, "no output"),
        ("pät\tpät", "\tpät", 2, 1, "no input"),
        ("\ntá", "\n\tSum\t1\ntá", 4, 2, "row of totals"),
        ("0\t\t1\n", "0\t\t1\n\tTotal\t2\t1\t3\n", 6, 2, "row of totals"),
        ("\ntá", "\n\tsee Kager 1999\ntá", 4, 2, "or a note"),
    ] {
        let error = fault(&CLEAN.replace(from, to));
        assert_eq!((error.place.line, error.place.column), (Some(line), Some(column)), "{error}");
        assert!(error.cause.contains(cause) && !error.mend.is_empty(), "{error}");
    }
    assert!(fault(CLEAN.split_once('\n').unwrap().1).cause.contains("no header"));
    assert!(fault(&CLEAN.replace('\t', " ")).cause.contains("no tabs"));
    assert!(fault(" \n").cause.contains("empty"));
    // OTSoft's second header row is optional, but a mistyped mark does not make one.
    assert!(fault("\t\t\tA\tB\nx\ty\t1\tl\t0\n\tz\t0\t1\t1").cause.contains("not a mark"));
}

#[test]
fn a_number_that_reads_two_ways_needs_another_to_settle_it() {
    let first = |separator: &str, one: &str, other: &str| {
        let text =
            format!("input|output|frequency|A\nx|y|{one}|1\n|z|{other}|").replace('|', separator);
        files::parse(text.as_bytes(), None).map(|dataset| dataset.data[0].frequency).ok()
    };
    assert_eq!(first("\t", "33.333", "66.667"), Some(33.333));
    assert_eq!(first("\t", "1.200", "30"), None);
    assert_eq!(first("\t", "1,234", "2"), None);
    assert_eq!(first(";", "1.234", "2"), None);
    assert_eq!(first(";", "1,234", "0,5"), Some(1.234));
    assert_eq!(first(";", "1.234", "0,5"), Some(1234.0));
    assert_eq!(first("\t", "1,234", "1,234,567"), Some(1234.0));
    assert_eq!(first("\t", "1\u{a0}234", "2"), Some(1234.0));
}

#[test]
fn a_short_heading_may_be_a_constraint() {
    for name in
        ["Id", "Subject", "HR", "N", "Word", "Speaker-Faith", "Cont", "Weight", "Harmony", "*P"]
    {
        assert_eq!(read(&CLEAN.replace("NoCoda", name)).names(), [name, "Max"]);
    }
    let numbered = read("id,subject,UR,SR,n,A\n1,7,x,y,2,1");
    assert_eq!((numbered.names(), numbered.data[0].speaker.as_deref()), (vec!["A"], Some("7")));
    let mut awkward = read(CLEAN);
    awkward.constraints[1].name = "Speaker".into();
    let written = writers::write(&awkward, Format::Native).unwrap();
    assert_eq!(files::parse(&written.bytes, None).unwrap().names()[1], "Speaker (constraint)");
    assert!(written.lost[0].contains("renamed"));
}

/// Three tableaux, and one more column.
fn with_column(heading: &str, cells: &str) -> String {
    let rows = [
        "pat,pat,30,1,0",
        "pat,pa,10,0,1",
        "patkat,patkat,5,2,0",
        "patkat,patka,10,1,1",
        "patkat,paka,5,0,2",
        "a,a,8,0,0",
        "a,at,0,1,0",
    ];
    let rows = rows.iter().zip(cells.split(' ')).map(|(row, cell)| format!("{row},{cell}\n"));
    format!("input,output,frequency,NoCoda,Max,{heading}\n{}", rows.collect::<String>())
}

#[test]
fn a_computed_column_is_asked_about_under_any_heading() {
    let without = read(&with_column("notes", "      "));
    for cells in [
        "3 2 6 5 4 0 3",
        "1 1 2 2 2 0 1",
        "-1.37 -0.42 -2.73 -1.79 -0.85 0 -1.37",
        "0.254 0.657 0.065 0.167 0.432 1 0.254",
        "0.911 0.911 0.664 0.664 0.664 1.254 1.254",
        "0.28 0.72 0.1 0.25 0.65 0.8 0.2",
        "-1.27 -0.33 -2.3 -1.39 -0.43 -0.22 -1.61",
        "75 25 25 50 25 100 0",
        "75% 25% 25% 50% 25% 100% 0%",
        "11.2 28.8 2 5 13 6.4 1.6",
        "40 40 20 20 20 8 8",
        "1 2 3 4 5 6 7",
        "101 101 102 102 102 103 103",
        "W L e W L e e",
        "2024-03-01 2024-03-01 2024-03-02 2024-03-02 2024-03-02 2024-03-05 2024-03-05",
    ] {
        for heading in ["Wert", "H", "score"] {
            let table = with_column(heading, cells);
            let error = fault(&table);
            assert!(error.cause.contains(heading) && error.place.column == Some(6), "{error}");
            assert!(error.mend.contains(&format!("<option:column={heading}=ignore>")), "{error}");
            assert_eq!(load(&table, &giving(heading, Role::Ignore)).dataset, without);
        }
    }
}

#[test]
fn a_heading_for_bookkeeping_is_asked_about_whatever_the_cells() {
    for heading in
        ["score", "Trial no.", "exp(-H)", "predicted", "Total", "item_id", "winner", "%", "Overt"]
    {
        let table = with_column(heading, "0 1 0 0 1 0 1");
        assert!(fault(&table).cause.contains(heading));
        assert_eq!(load(&table, &giving("6", Role::Constraint)).dataset.names()[2], heading);
    }
    assert_eq!(read(&with_column("Score", "* 0 0 ** 0 0 *")).names()[2], "Score");
    let counted = "input,output,Anzahl,A,B\nx,a,73,1,\n,b,27,,2\ny,a,5,1,\n,b,40,,1";
    assert!(fault(counted).mend.contains("<option:column=Anzahl=frequency>"));
    let loaded = load(counted, &giving("anzahl", Role::Frequency));
    assert_eq!(loaded.dataset.frequencies(), [[73.0, 27.0], [5.0, 40.0]]);
}

#[test]
fn a_column_unlike_the_constraints_is_asked_about() {
    for (heading, cells) in [
        ("Latency", "512 634 701 455 820 599 610"),
        ("order", "1 2 1 2 3 1 2"),
        ("set", "17 4 23 8 15 42 11"),
        ("is_winner", "1 0 0 1 0 1 0"),
    ] {
        let mend = fault(&with_column(heading, cells)).mend;
        assert!(mend.contains(&format!("<option:column={heading}=ignore>")), "{mend}");
    }
    for (heading, cells) in [("*Struc", "3 2 6 5 4 1 2"), ("onset", "0 0 0 0 0 1 1")] {
        let table = with_column(heading, cells).replace("a,a,8,0,0", "a,a,8,0,1");
        assert_eq!(read(&table).names()[2], heading);
    }
}

/// Two tableaux whose winners are marked, and a column of marks at `place` among the constraints.
fn with_marks(heading: &str, cells: &str, place: usize) -> String {
    let rows =
        ["input,output,winner,Dep,Onset", "ip,ip,,,1", ",tip,1,1,", "ata,ata,,,1", ",tata,1,1,"];
    let lines =
        rows.iter().zip([heading].into_iter().chain(cells.split(','))).map(|(row, cell)| {
            let mut row = Vec::from_iter(row.split(','));
            row.insert(3 + place, cell);
            row.join(",") + "\n"
        });
    lines.collect()
}

#[test]
fn marks_are_not_swallowed_for_their_heading() {
    let headings = "Gloss Notes Translation Speaker Participant Item Overt Hidden Count Tokens Freq \
                    Observed Probability";
    for heading in headings.split_whitespace() {
        for (cells, place) in [("*,,,**!", 2), ("1,,1,", 0), ("0,2,3,1", 1), (",1,,", 2)] {
            let table = with_marks(heading, cells, place);
            let error = fault(&table);
            assert!(error.cause.starts_with(&format!("`{heading}` may be")), "{error}\n{table}");
            assert!(error.mend.starts_with(&format!("give <option:column={heading}=constraint>")));
            let dataset = load(&table, &giving(heading, Role::Constraint)).dataset;
            assert_eq!(dataset.names()[place], heading);
            assert_eq!(dataset.frequencies(), [[0.0, 1.0]; 2]);
        }
    }
    for (text, heading) in [
        ("input,output,Dep,Tokens\nip,ip,,1\n,tip,1,", "Tokens"),
        ("input,output,Count,Dep\nip,ip,2,\n,tip,,1", "Count"),
        ("Input,Output,Count,Dep\nip,ip,1,\n,☞ tip,,1", "Count"),
        ("UR,SR,N,Dep\nip,ip,1,\n,tip,,1", "N"),
        ("UR,SR,Dep,Input\nip,ip,,*\n,tip,*,", "Input"),
        ("input,winner,loser,A,Gloss,B\nip,tip,ip,W,L,L\nap,tap,ap,W,e,L", "Gloss"),
    ] {
        assert!(
            fault(text).cause.starts_with(&format!("`{heading}` may be a constraint")),
            "{text}"
        );
    }
}

#[test]
fn small_counts_and_numbered_speakers_raise_no_question() {
    for (text, frequencies) in [
        ("input,output,Dep,Onset,frequency\nip,ip,,1,0\n,tip,1,,1", [0.0, 1.0]),
        ("Input,Output,Dep,Onset,Frequency\nip,ip,,1,0\n,tip,1,,1", [0.0, 1.0]),
        ("input,output,Dep,Onset,count\nip,ip,,1,2\n,tip,1,,5", [2.0, 5.0]),
        ("input,output,Dep,Onset,Count\nip,ip,,1,2\n,tip,1,,50", [2.0, 50.0]),
        ("Input,Output,Count,Dep,Onset\nip,ip,0,,1\n,tip,1,1,", [0.0, 1.0]),
        ("input,output,n,Dep,Speaker\nip,ip,1,,1\n,tip,2,1,1\nip,ip,3,,2\n,tip,0,1,2", [4.0, 2.0]),
        ("id,input,output,n,Dep,Gloss\n1,ip,ip,1,,2\n2,ip,tip,2,1,2", [1.0, 2.0]),
    ] {
        assert_eq!(read(text).frequencies(), [frequencies], "{text}");
    }
}

#[test]
fn a_column_of_winners_is_no_constraint() {
    let table = |heading: &str, yes: &str| {
        format!("input,output,{heading},Dep,Onset\nip,ip,,,1\n,tip,{yes},1,\nta,ta,{yes},,\n,a,,,1")
    };
    let clean = read(&table("frequency", "1"));
    for heading in ["W", "Best", "TARGET", "is_gold", "IsWinner", "Voittaja", "победитель"]
    {
        for yes in ["1", "✓", "TRUE", "yes"] {
            let (text, option) = (table(heading, yes), format!("column={heading}=frequency"));
            assert!(fault(&text).mend.contains(&option), "{}", fault(&text));
            assert_eq!(load(&text, &giving(heading, Role::Frequency)).dataset, clean);
        }
        assert_eq!(read(&table(heading, "☞")), clean);
    }
    assert!(fault(&table("W/L", "W")).mend.contains("write 1 for each"));
    assert!(fault(&with_marks("Best", ",1,,1", 2)).cause.contains("what marks the winners"));
    for name in ["Max", "*Coda", "NoCoda", "OCP", "A", "Trochee"] {
        assert_eq!(read(&table(name, "1")).names()[0], name);
    }
}

#[test]
fn a_frown_marks_the_intended_winner_and_a_bomb_a_wrong_one() {
    let clean = read("input,output,frequency,A,B\nx,y,0,,1\n,z,1,1,");
    for text in [
        "input,output,A,B\nx,💣 y,,1\n,☹ z,1,",
        "input,output,A,B\nx,a. ☞ y,,1\n,b. ☹\u{fe0f} z,1,",
        "input,output,A,B\nx,☠y,,1\n,👉🏽 z,1,",
        "input,,output,A,B\nx,☞,y,,1\n,☹,z,1,",
        "input,output,frequency,A,B\nx,💣 y,0,,1\n,☞ z,1,1,",
        "input,output,frequency,A,B\nx,y,0,,1\n,☞ z,0,1,",
    ] {
        assert_eq!(read(text), clean, "{text}");
    }
    assert!(fault("input,output,A\nx,☜ y,1\n,☞ z,").mend.contains("write ☹"));
    for output in ["(☞) y", "y ☞"] {
        assert!(
            fault(&format!("input,output,A\nx,{output},1")).mend.contains("before the candidate")
        );
    }
}

#[test]
fn marks_in_letters_are_to_be_written_as_numbers() {
    let error = fault("input,output,winner,NoCoda,Leftmost\nin+bili,binili,1,,b\n,bilini,,,bi!l");
    assert!(error.mend.contains("as a number") && !error.mend.contains("ignore"), "{error}");
}

#[test]
fn an_input_without_candidates_is_named() {
    let loaded = load("input,output,A\nx,y,1\n/tak/\nw,w,1\nSource: my notes", &Reading::default());
    assert!(matches!(&loaded.notes[..], [note] if note.text.ends_with("`/tak/` on line 3")));
}

#[test]
fn a_row_of_totals_or_weights_is_asked_about_under_any_name() {
    let table = with_column("Dep", "0 0 0 0 0 0 1");
    for row in ["a,Summe,68,5,4,1", "alle,alle,68,5,4,1", "a,N,68", "a,w,,1.3,2.1,2"] {
        let table = format!("{table}{row}");
        assert!(fault(&table).mend.contains("<option:ignore-row=9>"), "{row}");
    }
    assert!(fault(&table.replacen('\n', "\nw,w,,1.3,2.1,2\n", 1)).cause.contains("weights"));
}

#[test]
fn winners_and_repeated_inputs_may_be_marked_in_many_ways() {
    let clean = read("input,output,frequency,A,B\nx,y,1,1,\n,z,0,,1\n,w,0,1,1");
    for rows in [
        "x,A. ☞ y,1,\n〃,B. z,,1\n〃,C. w,1,1",
        "x,→ (1) y,1,\n-,(2) z,,1\n-,(3) w,1,1",
        "x,☞\u{fe0f} y,1,\nnan,z,,1\nnan,w,1,1",
    ] {
        assert_eq!(read(&format!("input,output,A,B\n{rows}")), clean, "{rows}");
    }
}

#[test]
fn a_real_valued_feature_is_a_constraint() {
    for cells in [
        "0.3 1.7 2.2 0.1 0.9 0 1.4",
        "1 -1 0 2 -2 0 1",
        "-0.5 -1.25 0 -3 -0.1 -2 0",
        "12 0 3 41 0 0 7",
    ] {
        let numbers: Vec<f32> = cells.split(' ').map(|cell| cell.parse().unwrap()).collect();
        let read = marks(&read(&with_column("Duration", cells)));
        assert_eq!(read.into_iter().skip(2).step_by(3).collect::<Vec<_>>(), numbers);
    }
}

#[test]
fn minus_signs_are_violations_unless_other_marks_lack_them() {
    let table = |last| format!("input,output,frequency,A,B\nx,a,1,-2,0\n,b,0,0,{last}");
    let loaded = load(&table(-1), &Reading::default());
    assert_eq!((marks(&loaded.dataset), loaded.notes.len()), (vec![2.0, 0.0, 0.0, 1.0], 1));
    assert!(fault(&table(1)).mend.contains("<option:negative-marks=violations>"));
    assert_eq!(load(&table(1), &signs(NegativeMarks::Violations)).dataset, loaded.dataset);
    assert_eq!(marks(&load(&table(-1), &signs(NegativeMarks::Rewards)).dataset)[0], -2.0);
    assert_eq!(marks(&read(&PRAAT.replace("0 0.9", "0 -1").replace("1 0\n", "-1 0\n")))[1], -1.0);
}

#[test]
fn a_tableaus_frequency_multiplies_its_probabilities() {
    let table =
        "input,output,probability,tab.prob,A\nx,a,.75,40,1\nx,b,.25,40,\ny,a,1,2,1\ny,b,0,,";
    assert_eq!(read(table).frequencies(), [[30.0, 10.0], [2.0, 0.0]]);
    assert!(fault(&table.replace(".25,40", ".25,41")).cause.contains("another frequency"));
    assert!(fault(&table.replace("1,2,1", "1,,1")).cause.contains("lacks the frequency"));
}

#[test]
fn tableaux_may_look_as_in_a_paper() {
    let clean = read("input,output,frequency,A,B\n/ab/,ab,0,1,\n,a,1,,1\n/ob/,ob,1,1,\n,o,0,,2");
    for text in [
        "input,output,A,B\n/ab/,a. ab,*!\n,b. ☞ a,,*\n/ob/,☞ a. ob,*\n,b. o,,*!*",
        "input,,output,A,B\n/ab/,a.,ab,*!\n,b. ☞,a,,*\n/ob/,a.☞,ob,*\n,b.,o,,*!*",
        "Deletion\n/ab/,A,B\n(a) ab,*!\n(b) ☞a,,*\n\n/ob/,A,B\n(a) ☞ob,*\n(b) o,,*!*",
        "/ab/,,,A,B\na.,,ab,*!\nb.,☞,a,,*\n/ob/,,,A,B\na.,☞,ob,*\nb.,,o,,*!*",
        "/ab/,,A,B\n,ab,*!\n,☞ a,,*\n/ob/,,A,B\n,☞ ob,*\n,o,,*!*",
        "/ab/,,,A,B\n,,ab,*!\n,☞,a,,*\n/ob/,,,B,A\n,☞,ob,,*\n,,o,**",
        ",/ab/,A,B\n,ab,*!\n☞,a,,*\n,/ob/,A,B\n☞,ob,*\n,o,,*!*",
        "/ab/,A,B\nab,*\n☞ a,,*\n/ob/,B,A\n☞ ob,,*\no,**",
        "/ab/,freq,A,B\nab,0,1\na,1,,1\n/ob/,freq,A,B\nob,1,1\no,0,,2",
    ] {
        assert_eq!(read(text), clean, "{text}");
    }
    assert!(fault("ab,*\n/ob/,A,B\n☞ ob,,*\no,*").cause.contains("above the header"));
    assert!(fault("/ob/,A,B\n☞ ob,,*\no,*\n\nunchecked").cause.contains("or a note"));
    let pairs = files::parse(b"input,output,A,B\nab,ab~a,W,L\nob,ob~o,e,W", None).unwrap();
    let marks = b"input,output,frequency,A,B\nab,ab,1,,1\n,a,0,1\nob,ob,1\n,o,0,,1";
    assert_eq!(pairs, files::parse(marks, None).unwrap());
}

#[test]
fn a_table_without_inputs_is_one_tableau() {
    assert_eq!(read("\t\t\tA\tB\n\tta\t7\t1\n\ttak\t3\t\t1").frequencies(), [[7.0, 3.0]]);
    assert_eq!(read("\t\t\tA\tB\nxx\t10\t\t1\n\t01\t\t\t1").tableaux[0].input, "xx");
    for text in ["form,count,A\nba,7,\nab,2,1", ",output,N,A\n1,ba,7,\n2,ab,2,1"] {
        let loaded = load(text, &Reading::default());
        assert_eq!((loaded.dataset.frequencies(), loaded.notes.len()), (vec![vec![7.0, 2.0]], 1));
    }
    assert_eq!(read("item,output,N,A\n1,ba,7,\n1,ab,2,1\n2,ba,3,").tableaux.len(), 2);
    assert!(
        fault("stem,root,output,N,A\nab,ob,ba,7,\nab,ob,ab,2,1")
            .cause
            .contains("may hold the inputs")
    );
}

#[test]
fn a_sheet_for_the_solver_raises_all_its_questions_at_once() {
    let sheet = ",,,A,B,Candidate,Predicted\n,,,0.8,2.5\nab,ab,6,1,,ab,0.85\nab,a,2,,1,a,0.15";
    let error = fault(sheet);
    for option in ["ignore-row=2", "column=Candidate=ignore", "column=Predicted=ignore"] {
        assert!(error.mend.contains(option), "{error}");
    }
    let columns = ["Candidate", "Predicted"].map(|name| (name.into(), Role::Ignore)).into();
    let loaded = load(sheet, &Reading { columns, ignored_rows: vec![2], ..Reading::default() });
    assert_eq!(loaded.dataset, read("input,output,frequency,A,B\nab,ab,6,1,\n,a,2,,1"));
}

#[test]
fn an_encoding_that_is_not_unicode_is_named() {
    for (word, encoding, said) in [
        ("bæd", encoding_rs::WINDOWS_1252, None),
        ("молоко", encoding_rs::WINDOWS_1251, None),
        ("ręka", encoding_rs::WINDOWS_1250, Some("windows-1250")),
    ] {
        let text = format!("input,output,A\n{word},{word},1");
        let reading = Reading { encoding: said.map(Into::into), ..Reading::default() };
        let loaded = files::parse_as(&encoding.encode(&text).0, None, &reading).unwrap();
        assert_eq!(loaded.dataset.tableaux[0].input, word);
        assert_eq!(
            loaded.notes.iter().any(|note| note.text.contains(encoding.name())),
            said.is_none()
        );
    }
}

#[test]
fn an_old_excel_workbook_is_read_with_its_merged_cells() {
    let dataset = files::parse(include_bytes!("samples/merged.xls"), None);
    assert_eq!(dataset, Ok(read("input,output,frequency,A,B\nab,ab,6,1,\n,ap,1,1,\n,a,2,,1")));
}

#[test]
fn an_output_may_be_called_sum_or_have_a_space() {
    let dataset =
        read("input,output,frequency,A,B\nsun,sun,5,1,\n,sum,5,,1\npata,pat,1,1,\n,pa ta");
    assert_eq!(dataset.frequencies(), [[5.0, 5.0], [1.0, 0.0]]);
}

#[test]
fn trials_add_up_in_any_order() {
    let table =
        |rows: &str| read(&format!("input,output,frequency,A,B\n{}", rows.replace(' ', "\n")));
    let trials = table("x,a,1,1, x,b,0,,1 y,c,1,1,1 x,b,1,0,1 x,a,0,*, y,c,1,1,1");
    assert_eq!(trials.frequencies(), [vec![1.0, 1.0], vec![2.0]]);
    let homonyms = table("x,a,1,1, x,b,0,,1 y,c,1,1,1 x,a,0,2, x,b,1,,1");
    assert_eq!((homonyms.tableaux.len(), homonyms.varies()), (3, false));
    let by_position = read("\t\t\tA\nx\ta\t1\t1\n\tb\ny\tc\t1\nx\tb\t1\n\ta\t0\t1");
    assert_eq!((by_position.tableaux.len(), by_position.varies()), (3, true));
}

#[test]
fn stress_marks_are_not_quotes() {
    let dataset = read("\t\t\tA\n\"pa\t\"pa\"\"\t1\t1\n\tpa\"\t0\t2\n\t\"a,b\"\t0\t3");
    let tableau = &dataset.tableaux[0];
    assert_eq!(tableau.input, "\"pa");
    assert_eq!(
        tableau.candidates.iter().map(Candidate::heard).collect::<Vec<_>>(),
        ["\"pa\"\"", "pa\"", "a,b"]
    );
}

#[test]
fn speakers_share_candidates_and_keep_their_order() {
    let text = "speaker,input,output,frequency,A\nann,x,p,2,1\n,,q,1,\n,y,r,1,\nbo,x,q,5,\n,,p,3,";
    let dataset = read(text);
    let data: Vec<_> = dataset
        .data
        .iter()
        .map(|datum| (datum.speaker.as_deref().unwrap(), datum.frequency))
        .collect();
    assert_eq!(data, [("ann", 2.0), ("ann", 1.0), ("ann", 1.0), ("bo", 5.0), ("bo", 3.0)]);
    assert_eq!(dataset.frequencies(), [vec![5.0, 6.0], vec![1.0]]);
    assert!(fault(&format!("{text}2")).cause.contains("other marks on line 2"));
}

const FEET: &str = "input,output,overt,frequency,Iamb\nLL,(L1 L),L1 L,3,1\n,(L L1),L L1,1,\n,(L1) L,L1 L,3,\n\
                    LLL,(L1 L) L,L1 L L,,1\n,(L1 L),L1 L,,";

#[test]
fn an_overt_form_counts_once() {
    let parses = [0, 2].map(|candidate| Parse { tableau: 0, candidate }).to_vec();
    let expected =
        [Datum { parses, frequency: 3.0, speaker: None, item: None }, Datum::of(0, 1, 1.0)];
    assert_eq!(read(FEET).data, expected);
    assert_eq!(read(&FEET.replace("3,\n", ",\n")).data, expected);
    assert!(fault(&FEET.replace("3,\n", "4,\n")).cause.contains("already has the frequency 3"));
}

#[test]
fn observed_forms_match_whole() {
    let feet = read(FEET);
    let count = |text: &str| observe(&feet, text).map(|data| data[0].parses.len());
    assert_eq!(count("overt\nL1 L"), Ok(3));
    assert_eq!(count("input\tovert\nLL\tL1 L"), Ok(2));
    assert_eq!(count("input\toutput\nLL\t(L1 L)"), Ok(1));
    assert_eq!(count("overt\nL1 L\nL1").unwrap_err().place.line, Some(3));
    assert!(count("overt\ttally\nL1 L\t4").unwrap_err().cause.contains("`tally`"));
    assert_eq!(
        observe(&read(CLEAN), "output;count\npa\u{308};2,5"),
        Ok(vec![Datum::of(0, 1, 2.5)])
    );
}

const PRAAT: &str = "File type = \"ooTextFile\"\nObject class = \"OTGrammar 2\"\n<LinearOT>\n0.5 ! leak\n2 constraints\n\
                     \"NoCoda\" 100 7 1\n\"Max\" .5 7 2\n1 fixed rankings\n2 1\n1 tableaus\n\"pat\" 2\n\"pa\" 0 0.9\n\"pat\" 1 0\n";

#[test]
fn praats_numbers_are_never_cut_off_or_skipped() {
    let dataset = read(PRAAT);
    let stored = StoredGrammar {
        theory: Theory::LinearOt,
        values: vec![100.0, 0.5],
        noise: None,
        factors: vec![1.0, 2.0],
        leak: 0.5,
        fixed: vec![[1, 0]],
    };
    assert_eq!((dataset.tableaux[0].view().mark(0, 1), &dataset.stored), (0.9, &Some(stored)));
    assert!(writers::write(&dataset, Format::Praat).unwrap_err().cause.contains("cut off"));
    for (from, to, line, cause) in [
        ("100 7", "100,5 7", 6, "`100,5`"),
        ("100 7", "--undefined-- 7", 6, "undefined"),
        ("100 7", "ranking=100 7", 6, "joins a label"),
        ("2 1\n", "3 1\n", 9, "does not exist"),
        ("1 fixed rankings\n", "2 fixed rankings\n1 2 ", 9, "cycle"),
        ("\"pat\" 2", "\"pat\" 1", 13, "goes on"),
        ("\"pat\" 2", "\"pat\" 3", 13, "ends"),
        ("1 0\n", "1 0 1\n", 13, "goes on"),
    ] {
        let error = fault(&PRAAT.replace(from, to));
        assert!(error.cause.contains(cause) && error.place.line == Some(line), "{error}");
    }
}

#[test]
fn a_collection_holds_a_grammar_and_its_data() {
    let (_, grammar) = PRAAT.split_once("\"OTGrammar 2\"").unwrap();
    let pairs = |name, count| format!("\"PairDistribution\" \"{name}\" 1 \"pat\" \"pa\" {count}\n");
    let collection = |size, data| {
        format!("ooTextFile\n\"Collection\" {size}\n\"OTGrammar 2\" \"codas\"{grammar}{data}")
    };
    let one = Dataset { data: vec![Datum::of(0, 0, 4.0)], ..read(PRAAT) };
    assert_eq!(read(&collection(2, pairs("adults", 4))), one);
    let two = collection(3, pairs("children", 9) + &pairs("adults", 4));
    assert!(fault(&two).cause.contains("`children`, `adults`"));
    assert_eq!(
        load(&two, &Reading { sheets: vec!["adults".into()], ..Reading::default() }).dataset,
        one
    );
}

#[test]
fn praats_layout_may_be_typed_loosely_but_must_add_up() {
    let typed = "3 constraints\nconstraint [1]: *Coda 1\nconstraint [2]: Max 0 ! faith\n1 tableaus\n\
                 input [1]: CVC 2\ncandidate [1]: CV 0 1\ncandidate [2]: \"C V C\" 1 0";
    let dataset = read(typed);
    assert_eq!(
        (dataset.names(), dataset.tableaux[0].candidates[1].heard()),
        (vec!["*Coda", "Max"], "C V C")
    );
    assert_eq!(dataset.stored.unwrap().values, [1.0, 0.0]);
    assert_eq!(fault(&typed.replace("CV 0 1", "CV 0 1 1")).place.line, Some(6));
    assert!(fault(&typed.replace("1 tableaus", "2 tableaus")).cause.contains("ends"));
}

#[test]
fn a_grammar_is_text_that_matches_by_name() {
    let praat = read(PRAAT);
    let stored = StoredGrammar { noise: Some(2.0), ..praat.stored.clone().unwrap() };
    let text = grammar::write(&stored, &praat);
    assert_eq!(grammar::read(&file(text.clone()), &read(CLEAN)), Ok(stored));
    assert_eq!(grammar::read(&file(PRAAT), &read(CLEAN)).ok(), praat.stored);
    let edited = file("Mine\nTheory;MaxEnt\nWhy;Constraint;Weight\nodd;Max;1,5\n;NoCoda;2");
    let edited = grammar::read(&edited, &praat).unwrap();
    assert_eq!((edited.theory, edited.values), (Theory::Maxent, vec![2.0, 1.5]));
    for (from, to, cause) in [
        ("noise\t", "noize\t", "no setting"),
        ("noise\t", "noise ", "no setting"),
        ("Max\t0.5\t2\n", "", "`Max` has no value"),
        ("Max\t0.5", "NoCoda\t0.5", "twice"),
        ("Max\t0.5", "Dep\t0.5", "no constraint `Dep`"),
    ] {
        let error = grammar::read(&file(text.replace(from, to)), &praat).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_priors_spread_is_never_guessed() {
    let dataset = read(CLEAN);
    let variance = |text: &str, spread| {
        files::read_priors(&file(text), &dataset, spread).map(|priors| priors[1].unwrap().variance)
    };
    assert!(variance("Max\t1\t10", None).unwrap_err().mend.contains("<option:prior-spread"));
    assert_eq!(variance("Max\t1\t10", Some(Spread::Sigma)), Ok(100.0));
    assert_eq!(variance("Max\t1\t10", Some(Spread::GrammarTool)), Ok(5.0));
    assert_eq!(variance("Constraint,Mu,Sigma\nMax,1,10", None), Ok(100.0));
    assert_eq!(variance("mean,variance,name,why\n1,10,MAX,a guess", None), Ok(10.0));
    assert_eq!(variance("Max\t1\t10\ta guess\nFrom a pilot", Some(Spread::Variance)), Ok(10.0));
    assert!(variance("NoCoda\t1\t1\nMax 1 10", Some(Spread::Variance)).is_err());
    assert!(variance("Max\t1\t0", Some(Spread::Variance)).is_err());
    assert!(variance("Mxa\t1\t1\nMax\t1\t1", Some(Spread::Variance)).is_err());
}

#[test]
fn a_priori_rankings_and_kinds_name_constraints() {
    let dataset = read("\t\t\tNoCoda\tMax\tDep\n\t\t\tNC\tMax\tDep\nx\ty\t1\t1");
    let fixed = |text: &str| files::read_a_priori(&file(text), &dataset);
    assert_eq!(fixed("\tNC\tMax\tDep\nNC\t\t0\t1\nMax\t1\nDep"), Ok(vec![[0, 2], [1, 0]]));
    assert_eq!(fixed("\tNC\tMax\tnotes\nNC\t\tx\tby hand\nMax\t-"), Ok(vec![[0, 1]]));
    assert_eq!(fixed("From the book\nMax ≫ NoCoda"), Ok(vec![[1, 0]]));
    assert_eq!(fixed("Max >> NoCoda >> Dep"), Ok(vec![[1, 0], [0, 2]]));
    assert!(fixed("Max >> NC >> Dep\nNC >> Max").unwrap_err().cause.contains("cycle"));
    let kinds = files::read_kinds(&file("name\tkind\nNC\tM\tcodas\nDep\tf"), &dataset);
    assert_eq!(kinds, Ok(vec![Some(Kind::Markedness), None, Some(Kind::Faithfulness)]));
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let table = |constraints, rows| {
        let names: String = (0..constraints).map(|index| format!("\tC{index}")).collect();
        format!("input\toutput{names}\n{}", "x\ty\n".repeat(rows))
    };
    assert_eq!(read(&table(limits::CONSTRAINTS, 2)).constraints.len(), limits::CONSTRAINTS);
    assert!(fault(&table(limits::CONSTRAINTS + 1, 2)).cause.contains("20000 constraints"));
    assert!(fault(&table(limits::CONSTRAINTS, 20_000)).cause.contains("marks"));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::BYTES as u64 + 1).unwrap();
    assert!(files::read(file.path(), None).unwrap_err().cause.contains("limit"));
}

#[cfg(unix)]
#[test]
fn replacing_keeps_permissions_and_links() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, soft, hard] = ["file", "soft", "hard"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &soft).unwrap();
    fs::hard_link(&file, &hard).unwrap();
    for output in [&file, &soft, &hard] {
        assert!(disk::is_same_file(output, &file));
    }
    disk::replace(&soft, "new").unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

/// Names that differ, and are full of what separators, quotes and formulas are made of.
fn awkward_names(count: usize) -> impl Strategy<Value = Vec<String>> {
    let pieces = prop::sample::select(vec![
        "a", "ŋ", "\"", "'", ",", ";", "|", "=", "-", "*", "!", "1", "#", "x y",
    ]);
    let name = prop::collection::vec(pieces, 1..4).prop_map(|pieces| pieces.concat());
    prop::collection::btree_set(name, count).prop_map(Vec::from_iter).prop_shuffle()
}

fn awkward_dataset() -> impl Strategy<Value = Dataset> {
    let cells = prop::collection::vec((0..3_u8, -1..3_i8, 0..3_i8), 4);
    (awkward_names(8), cells).prop_map(|(names, cells)| {
        let mut dataset = Dataset::default();
        for name in &names[..2] {
            dataset
                .constraints
                .push(Constraint { name: format!("{name}C"), ..Constraint::default() });
        }
        for (tableau, (names, cells)) in names[2..].chunks(3).zip(cells.chunks(2)).enumerate() {
            let candidates =
                names[1..].iter().map(|name| Candidate { output: name.clone(), overt: None });
            let marks: Vec<f32> =
                cells.iter().flat_map(|cell| [cell.1.into(), cell.2.into()]).collect();
            dataset
                .tableaux
                .push(Labelled::new(names[0].clone(), candidates.collect(), &marks).unwrap());
            let observed = cells.iter().enumerate().filter(|(_, cell)| cell.0 > 0);
            dataset
                .data
                .extend(observed.map(|(index, cell)| Datum::of(tableau, index, cell.0.into())));
        }
        dataset
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back(dataset in awkward_dataset()) {
        for format in [Format::Native, Format::Csv, Format::Otsoft, Format::MaxentOt, Format::Praat] {
            let text = String::from_utf8(writers::write(&dataset, format).unwrap().bytes).unwrap();
            let mut again = load(&text, &signs(NegativeMarks::Rewards)).dataset;
            if format == Format::Praat && !dataset.data.is_empty() {
                let pairs = writers::write(&dataset, Format::PraatPairs).unwrap();
                again.data = observe(&again, pairs.bytes).unwrap();
            }
            again.stored = None;
            prop_assert_eq!(&again, &dataset, "{}", text);
        }
    }
}

#[test]
fn items_share_an_input_and_survive_writing() {
    let dataset = read("item,input,output,frequency,A\nmist,CC,CC,3,1\n,CC,C,1,\nband,CC,C,5,\n");
    let items = Vec::from_iter(dataset.data.iter().map(|datum| datum.item.as_deref().unwrap()));
    assert_eq!((dataset.tableaux.len(), items), (1, vec!["mist", "mist", "band"]));
    let written = writers::write(&dataset, Format::Csv).unwrap();
    assert_eq!(files::parse(&written.bytes, None).unwrap().data, dataset.data);
}

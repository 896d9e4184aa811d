//! What goes into a paper: tableaux, figures, CSV, bases and T-orders.

use crate::Desk;
use serde_json::json;

const CODAS: &str = "input,output,frequency,*VoicedCoda,*Complex,Ident(voice),Max
bad,bad,0,*,,,
,bat,40,,,*,
,ba,0,,,,*
band,band,0,*,*,,
,bant,28,,*,*,
,ban,12,,,,*
";
const RANKING: &str = "--ranking '*VoicedCoda >> Max >> *Complex, Ident(voice)'";

fn desk() -> Desk {
    let desk = Desk::open();
    desk.write("codas.csv", CODAS);
    desk
}

fn file(desk: &Desk, name: &str) -> String {
    String::from_utf8(desk.read(name)).unwrap()
}

#[test]
fn a_selection_is_the_same_in_the_terminal_latex_and_csv() {
    let desk = desk();
    let picks = "--input band --candidate ban --constraints Ident(voice),Max,*Complex";
    let text = desk.text(&format!("eval codas.csv {RANKING} {picks} -o t.tex -o t.csv -o t.docx"));
    assert!(text.contains("☞ bant") && !text.contains("bat") && !text.contains("Voiced"), "{text}");
    let latex = file(&desk, "t.tex");
    assert!(latex.contains(r"{|rl|r||c|c!{\tied}c|}"), "{latex}");
    assert!(latex.contains(r"\textsc{Max} & *\textsc{Complex} & \textsc{Ident}(voice)"), "{latex}");
    assert!(latex.contains(r"\hand{} a. & bant & 28 &  & * & * \\"), "{latex}");
    assert!(latex.contains(r"b. & ban & 12 & *! & \cellcolor"), "{latex}");
    assert_eq!(
        file(&desk, "t.csv"),
        "input,output,frequency,observed,predicted,wins,Max,*Complex,Ident(voice)\n\
         band,bant,28,0.7,1,1,0,1,1\nband,ban,12,0.3,0,0,1,0,0\n"
    );
    assert!(desk.read("t.docx").starts_with(b"PK"));

    let hidden = desk.text(&format!("eval codas.csv {RANKING} --constraints Max"));
    assert!(hidden.contains("Not shown, but counted: *VoicedCoda."), "{hidden}");
    desk.refuses("show codas.csv --input bnad", 2, &["no input `bnad`", "`band`"]);
    desk.refuses("show codas.csv --input bad --candidate ban", 2, &["no candidate `ban`"]);
    desk.refuses("show codas.csv -o t.pdf", 2, &[".tex or .docx or .csv"]);
    desk.refuses("show codas.csv -o codas.csv", 2, &["overwrite an input"]);
    desk.refuses("convert codas.csv --to word", 2, &["--output"]);
}

#[test]
fn weights_come_with_harmony_and_probability() {
    let desk = desk();
    desk.text("eval codas.csv --theory maxent --values 5,1,1,2 --input band -o t.tex -o t.csv");
    let latex = file(&desk, "t.tex");
    assert!(latex.contains(r" &  &  & 5 & 2 & 1 & 1 &  &  &  \\"), "{latex}");
    assert!(latex.contains(r"& ban & 12 &  & 1 &  &  & −2.00 & 0.495 & 0.300 \\"), "{latex}");
    let csv = file(&desk, "t.csv");
    let cells: Vec<&str> = csv.lines().last().unwrap().split(',').collect();
    assert!(csv.starts_with("input,output,frequency,observed,predicted,wins,harmony,"));
    assert!((cells[4].parse::<f64>().unwrap() - 1.0 / (2.0 + (-4f64).exp())).abs() < 1e-12);
    assert_eq!(cells[6], "-2");
}

#[test]
fn a_comparative_tableau_is_shown_and_read_back() {
    let desk = desk();
    let shown = desk.json("show codas.csv --comparative -o pairs.csv");
    let row = json!({"input": "band", "winner": "bant", "loser": "ban", "preferences": ["e", "L", "L", "W"]});
    assert_eq!(shown["comparative"]["rows"][3], row);
    let basis = desk.json("rank codas.csv --basis -o basis.csv")["basis"].clone();
    let expected = json!([
        {"above": ["*VoicedCoda"], "below": ["Ident(voice)"]},
        {"above": ["Max"], "below": ["*Complex", "Ident(voice)"]},
    ]);
    assert_eq!(basis, expected);
    assert_eq!(desk.json("rank pairs.csv --basis")["basis"], expected);
    assert_eq!(desk.json("rank basis.csv")["strata"], desk.json("rank codas.csv")["strata"]);
    assert_eq!(desk.json("show pairs.csv --comparative")["comparative"], shown["comparative"]);
    desk.write("unheard.csv", "input,output,A,B\nx,a,1,\n,b,,1\n");
    desk.refuses("show unheard.csv --comparative", 1, &["no winner"]);
    assert!(desk.text("eval unheard.csv --ranking 'A >> B' --comparative").contains("b ~ a"));
}

#[test]
fn comparative_tableaux_are_read_as_people_write_them() {
    let desk = Desk::open();
    for text in [
        "\tId\tMax\tDep\nta~tak\tW\tL\te\nta~taka\te\tL\tW\n",
        "My data\n\nERC#;Input;Winner;Loser;Id;Max;Dep;notes\n1;tak;e;L;w;l;;see above\n2;;e;taka;;l;w\n",
        "input,winner ~ loser,Id,Max,Dep\r\n/tak/\r\n,ta ~ tak,*W,L,*\r\n,,,,\r\n,ta ~ taka,,L1,W2\r\n",
        "Id,Loser,Max,Input,Dep,Winner\nW,tak,L,tak,e,ta\ne,taka,L,tak,W,ta\n",
        "Id,Max,Dep\nW,L,e,ta ~ tak\ne,L,W,ta ~ taka\n",
        "Id,Max,Dep\nI,M,D\ne,e,e\nW,L\n,L,W\n",
    ] {
        desk.write("pairs.csv", text);
        let expected =
            json!([{"above": ["Id"], "below": ["Max"]}, {"above": ["Dep"], "below": ["Max"]}]);
        assert_eq!(desk.json("rank pairs.csv --basis")["basis"], expected, "{text}");
    }
    desk.write("typo.csv", ",A,B,C\na~b,W,L,e\na~c,e,X,W\na~d,W,L,L\n");
    desk.refuses("rank typo.csv", 1, &["line 3, column 3", "`X` is not W, L or e"]);
    // Light syllables and glides are no preferences.
    desk.write("light.csv", "input,output,frequency,A,B\nL,L,1,,1\n,W,0,1,\nW,W,1,,\n,L,0,,1\n");
    assert_eq!(desk.json("show light.csv")["tableaux"][0]["input"], "L");
}

#[test]
fn each_language_has_its_basis_and_its_share() {
    let desk = desk();
    let found = desk.json("typology vcvc.tsv -o languages.csv");
    let languages = found["languages"].as_array().unwrap();
    let total: f64 = languages.iter().map(|language| language["share"].as_f64().unwrap()).sum();
    assert!((total - 1.0).abs() < 1e-12);
    assert_eq!(languages[3]["basis"], desk.json("rank vcvc.tsv --basis")["basis"]);
    let csv = file(&desk, "languages.csv");
    assert!(
        csv.starts_with("language,share,strata,basis,VCVC\n1,0.333") && csv.lines().count() == 5,
        "{csv}"
    );
    assert!(desk.text("typology vcvc.tsv").contains("Onset or NoCoda >> Parse"));
    desk.refuses("typology vcvc.tsv -o languages.svg", 2, &[".csv"]);
}

#[test]
fn frequencies_are_checked_against_the_t_order() {
    let desk = Desk::open();
    // What deletes a single coda deletes one from a cluster too, but these counts say otherwise.
    let text = "input,output,frequency,NoCoda,*Complex,Max\nat,at,1,1,,\n,a,9,,,1\n\
                ast,ast,7,2,1,\n,as,3,1,,1\n";
    desk.write("deletion.csv", text);
    let found = desk.json("typology deletion.csv --entailments -o t.svg -o t.dot -o t.csv");
    assert_eq!([&found["checked"], &found["violated"]], [2, 2]);
    let first = &found["entailments"][0];
    let forms = ["input", "output", "entailed_input", "entailed_output"].map(|key| &first[key]);
    assert_eq!(forms, ["at", "a", "ast", "as"]);
    assert_eq!([&first["observed"], &first["entailed_observed"]], [0.9, 0.3]);
    // The tables with 9 and with 10 of the 12 deletions, among all ways to choose 12 of 20.
    assert!((first["p_value"].as_f64().unwrap() - (1200.0 + 45.0) / 125_970.0).abs() < 1e-12);
    assert!(
        (first["corrected_p_value"].as_f64().unwrap() - 2.0 * 1245.0 / 125_970.0).abs() < 1e-12
    );
    assert!(file(&desk, "t.dot").contains("[style=dashed, color=firebrick]"));
    assert!(file(&desk, "t.svg").contains(">at → a (90.0%)</text>"));
    assert!(file(&desk, "t.csv").contains("\nat,a,ast,as,0.9,0.3,0,0.0098"));

    desk.write("deletion.csv", text.replace("as,3", "as,63"));
    assert!(desk.text("typology deletion.csv --entailments").contains("agree with all 2"));
}

#[test]
fn names_stay_text_in_figures_and_csv() {
    let desk = Desk::open();
    desk.write(
        "odd.tsv",
        "input\toutput\tfrequency\t=1+1\t<b>&amp;\\N\"x\nx\t@y\t1\t\t1\n\tz\t0\t1\n",
    );
    desk.text("rank odd.tsv -o h.svg -o h.dot -o b.csv");
    assert!(file(&desk, "h.svg").contains(r">&#60;b&#62;&#38;amp;\N&#34;x</text>"));
    assert!(file(&desk, "h.dot").contains(r#"[label=<&lt;b&gt;&amp;amp;&#92;&#92;N"x>]"#));
    assert!(file(&desk, "h.dot").contains("n0 -> n1;"));
    assert_eq!(file(&desk, "b.csv"), "row,'=1+1,\"<b>&amp;\\N\"\"x\"\n1,W,L\n");
    desk.text("show odd.tsv -o rows.csv");
    assert!(file(&desk, "rows.csv").contains("\nx,'@y,1,1,0,1\n"));
}

#[test]
fn a_report_gives_each_of_its_figures_as_a_file() {
    let desk = desk();
    let names = |folder: &str| {
        let entries = desk.path(folder).read_dir().unwrap().flatten();
        let mut names = Vec::from_iter(entries.map(|it| it.file_name().into_string().unwrap()));
        names.sort();
        names.join(" ")
    };
    desk.text("report codas.csv --learner gla --data 2000 --figures gla");
    assert_eq!(
        names("gla"),
        "fit.svg learning.svg mistakes.svg reliable.dot reliable.svg values.svg"
    );
    let curves = file(&desk, "gla/learning.svg");
    assert!(curves.starts_with("<svg ") && curves.contains("xmlns=") && !curves.contains("var("));
    desk.text("report vcvc.tsv --figures ranked");
    assert!(names("ranked").ends_with("required.dot required.svg"));
}

#[test]
fn a_subscript_is_set_alike_in_tableaux_and_diagrams() {
    let desk = Desk::open();
    desk.write("br.tsv", "input\toutput\tfrequency\tMax_BR\tDep\nx\ty\t1\t\t1\n\tz\t0\t1\n");
    desk.text("rank br.tsv -o h.svg -o h.dot");
    desk.text("show br.tsv -o t.tex");
    assert!(file(&desk, "t.tex").contains(r"\textsc{Max}\textsubscript{BR}"));
    assert!(file(&desk, "h.dot").contains(r#"M<font point-size="11">AX</font><sub>BR</sub>"#));
    assert!(file(&desk, "h.svg").contains(">BR</tspan>"));
}

#[test]
fn weights_and_typologies_are_printed_as_tables() {
    let desk = Desk::open();
    desk.text("rank vcvc.tsv --weights -o w.tex");
    assert!(file(&desk, "w.tex").contains(r"\textsc{Onset} & 3"));
    desk.text("typology vcvc.tsv -o t.tex");
    assert_eq!(file(&desk, "t.tex").matches(".V.CVC.").count(), 1);
}

#[test]
fn a_web_page_and_an_image_have_the_marks_and_keep_names_as_text() {
    let desk = Desk::open();
    desk.write("t.csv", "input,output,frequency,<b>,Max\nx,a&b,0,2,1\n,c,1,1,0\n");
    desk.text("eval t.csv --values 2,1 -o t.html -o t.svg");
    for text in [file(&desk, "t.html"), file(&desk, "t.svg")] {
        let parts = ["&lt;b&gt;", "a&amp;b", ">**!<", "☞ b.", "#e6e6e6", "small-caps"];
        assert!(parts.iter().all(|part| text.contains(part)) && !text.contains("<b>"), "{text}");
    }
}

#[test]
fn each_loser_is_told_why_it_loses() {
    let desk = desk();
    let reasons = |grammar: &str| {
        let result = desk.json(&format!("eval codas.csv {grammar} --why"));
        json!([0, 1, 2].map(|row| &result["tableaux"][0]["candidates"][row]["why"]))
    };
    let expected = json!([
        "bad loses to bat on *VoicedCoda, with 1 mark against 0. For bad to beat bat, Ident(voice) must outrank *VoicedCoda.",
        null,
        "ba loses to bat on Max, with 1 mark against 0. For ba to beat bat, Ident(voice) must outrank Max.",
    ]);
    assert_eq!(reasons(RANKING), expected);
    assert_eq!(
        reasons("--theory hg --values 3,1,2,2.5")[2],
        "ba loses to bat, with a harmony of −2.5 against −2. It would gain from more weight on Ident(voice), or less on Max."
    );
    desk.write("t.csv", "input,output,A,B\nx,a,1,0\n,b,1,1\n");
    assert!(desk.text("eval t.csv --values 2,1 --why").contains("harmonically bounded"));
    let close = "eval codas.csv --values 100,90,99,98 --noise 2 --input bad --why";
    for said in ["With noise, it sometimes wins.", "Over all the tableaux"] {
        assert!(desk.text(close).contains(said), "{said}");
    }
}

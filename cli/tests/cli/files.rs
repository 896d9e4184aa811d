//! `show`, `convert` and `report`, and the files that commands write.

use crate::Desk;
use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};

fn rankle(desk: &Desk, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rankle"));
    command.args(line.split(' ')).current_dir(desk.path(""));
    command
}

fn text_of(desk: &Desk, name: &str) -> String {
    String::from_utf8(desk.read(name)).unwrap()
}

/// The constraints and tableaux that `show` finds.
fn shown(desk: &Desk, arguments: &str) -> [serde_json::Value; 2] {
    let shown = desk.json(&format!("show {arguments}"));
    ["constraints", "tableaux"].map(|field| shown[field].clone())
}

#[test]
fn show_asks_about_a_column_and_says_which_role_it_got() {
    let desk = Desk::open();
    desk.write("a.csv", "UR,SR,,A,raw score\nab,ab,3,1,2\n,a,1,,0\n");
    desk.refuses("show a.csv", 1, &["`raw score`", "--column raw_score=ignore"]);
    let line = "show a.csv --column raw_score=ignore";
    assert!(
        desk.text(line).ends_with("frequency   column 3\nconstraint  A\nignore      raw score\n")
    );
    let ignored = serde_json::json!({"number": 5, "heading": "raw score", "role": "ignore"});
    assert_eq!(desk.json(line)["columns"][4], ignored);
    assert!(desk.run(&format!("{line} --column B=ignore")).err.contains("no such column"));
}

#[test]
fn a_damaged_workbook_gets_one_plain_message() {
    let (desk, mut book) =
        (Desk::open(), *include_bytes!("../../../host/tests/samples/merged.xls"));
    // The length of a record.
    book[2069] = 3;
    desk.write("book.xls", book);
    let run = desk.run("show book.xls");
    assert!(run.status == 1 && run.err.starts_with("error: book.xls"), "{run:?}");
}

#[test]
fn a_dash_is_standard_input() {
    let desk = Desk::open();
    let piped = rankle(&desk, "show -").stdin(File::open(desk.path("vcvc.tsv")).unwrap()).output();
    assert_eq!(piped.unwrap().stdout, desk.text("show vcvc.tsv").as_bytes());
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_input_is_read() {
    let desk = Desk::open();
    for command in ["learn", "pack", "report", "convert", "tagger train", "generate"] {
        for output in ["missing/x", "missing/", "."] {
            desk.refuses(&format!("{command} absent -o {output}"), 1, &["cannot be written"]);
        }
    }
    desk.refuses("learn absent -o x --grammar-out missing/x", 1, &["cannot be written"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let desk = Desk::open();
    let row = format!("x\t{}\t1\t1\n", "a".repeat(1 << 20));
    desk.write("long.tsv", format!("\t\t\tA\n{}", row.repeat(8)));
    let has_draft = || {
        desk.path("")
            .read_dir()
            .unwrap()
            .flatten()
            .any(|file| file.file_name().to_string_lossy().starts_with('.'))
    };
    let mut child =
        rankle(&desk, "convert long.tsv -o copy.txt").stdout(Stdio::null()).spawn().unwrap();
    let mut killer = Command::new("sh")
        .args(["-c", &format!("read go && kill {}", child.id())])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    while !has_draft() && !desk.path("copy.txt").exists() {
        assert!(child.try_wait().unwrap().is_none_or(|status| status.success()));
    }
    killer.stdin.take().unwrap().write_all(b"\n").unwrap();
    killer.wait().unwrap();
    child.wait().unwrap();
    assert!(!has_draft() && desk.read("copy.txt").len() > 8 << 20);
}

#[test]
fn every_format_reads_back_as_the_same_tableaux() {
    let desk = Desk::open();
    let original = shown(&desk, "finnish.tsv");
    for output in ["a.tsv", "a.CSV", "a.txt", "b.csv --to maxent-ot"] {
        let lost = desk.json(&format!("convert finnish.tsv -o {output}"))["lost"].to_string();
        assert!(lost == "[]" || output == "a.txt" && lost.contains("UTF-8"), "{lost}");
        assert_eq!(shown(&desk, &output[..5]), original, "{output}");
    }
    assert!(
        desk.run("convert finnish.tsv -o a.OTGrammar").err.contains("frequencies are left out")
    );
    desk.text("convert finnish.tsv -o a.PairDistribution");
    assert_eq!(shown(&desk, "a.OTGrammar --observed a.PairDistribution"), original);
    assert!(text_of(&desk, "a.txt").starts_with("\t\t\tStressToWeight"));
    assert_eq!(desk.text("convert a.txt"), text_of(&desk, "a.tsv"));
}

#[test]
fn nothing_is_written_over_an_input_or_in_a_guessed_format() {
    let desk = Desk::open();
    let before = desk.read("vcvc.tsv");
    desk.refuses("convert vcvc.tsv -o ./vcvc.tsv", 2, &["overwrite an input"]);
    desk.refuses("report vcvc.tsv -o vcvc.tsv", 2, &["overwrite an input"]);
    desk.text("learn vcvc.tsv -o saved");
    desk.refuses("report vcvc.tsv --model saved -o saved", 2, &["overwrite an input"]);
    desk.refuses("learn vcvc.tsv -o ./new --grammar-out new", 2, &["another output"]);
    desk.text("convert finnish.tsv -o otsoft.txt");
    for command in ["learn", "pack", "report"] {
        for other in ["finnish.tsv", "otsoft.txt"] {
            desk.refuses(&format!("{command} vcvc.tsv -o {other}"), 2, &["not what that name"]);
        }
    }
    desk.refuses("convert vcvc.tsv -o out.xlsx", 2, &["--to"]);
    desk.refuses("convert vcvc.tsv -o missing/out.tsv", 1, &["missing/out.tsv", "no such"]);
    assert_eq!(desk.read("vcvc.tsv"), before);
}

#[test]
fn names_stay_text() {
    let desk = Desk::open();
    desk.write(
        "odd.tsv",
        "input\toutput\tfrequency\t=1+1\t<b>&\n-en\t\\input{x}_%\t1\t1\n\t@a\t0\t\t1\n",
    );
    let csv = desk.text("convert odd.tsv --to csv");
    assert_eq!(csv, "input,output,frequency,'=1+1,<b>&\n'-en,\\input{x}_%,1,1,\n,'@a,0,,1\n");
    desk.write("odd.csv", csv);
    assert_eq!(desk.json("show odd.csv"), desk.json("show odd.tsv"));
    assert!(desk.text("convert odd.tsv --to latex").contains(r"\textbackslash{}input\{x\}\_\%"));
    desk.text("report odd.tsv -o odd.html --title <i>");
    let page = text_of(&desk, "odd.html");
    assert!(
        page.contains("<h1>&#60;i&#62;</h1>")
            && page.contains("&#60;b&#62;&#38;")
            && !page.contains("<b>&")
    );
}

#[test]
fn a_report_shows_what_learn_finds() {
    let desk = Desk::open();
    let learnt = desk.json("learn finnish.tsv --data 5000 --seed 3");
    let reported = desk.json("report finnish.tsv --data 5000 --seed 3 -o page.html");
    assert_eq!(reported["log_likelihood"], learnt["log_likelihood"]);
    let page = text_of(&desk, "page.html");
    for value in learnt["values"].as_array().unwrap() {
        assert!(page.contains(&format!(">{:.3}<", value.as_f64().unwrap())), "{value}");
    }
    assert_eq!(page.matches("<details id=").count(), 22);
}

#[test]
fn a_report_shows_a_model_as_it_was_saved_and_scores_a_second_file() {
    let desk = Desk::open();
    let fitted =
        desk.json("learn finnish.tsv --theory maxent -o fitted")["log_likelihood"].as_f64();
    let reported = desk
        .json("report finnish.tsv --model fitted --theory maxent --test finnish.tsv -o page.html");
    for found in [&reported["log_likelihood"], &reported["test"]["log_likelihood"]] {
        assert!((found.as_f64().unwrap() - fitted.unwrap()).abs() < 0.01, "{reported}");
    }
}

#[test]
fn a_report_proves_its_rankings_or_shows_the_conflict() {
    let desk = Desk::open();
    let table = "input,output,frequency,Max,NoCoda\npat,pat,1,,1\n,pa,0,1,\n";
    desk.write("codas.csv", table);
    desk.text("report codas.csv -o page.html");
    assert!(text_of(&desk, "page.html").contains("<bdi>Max</bdi> ≫ <bdi>NoCoda</bdi>"));
    desk.write("codas.csv", format!("{table}tak,tak,0,,1\n,ta,1,1,\n"));
    desk.text("report codas.csv -o page.html");
    assert!(text_of(&desk, "page.html").contains("No ranking picks every winner"));
}

#[test]
fn a_grammar_edited_by_hand_is_used() {
    let desk = Desk::open();
    desk.text("learn vcvc.tsv --grammar-out grammar.txt");
    let winner = || {
        let judged = desk.json("eval vcvc.tsv --grammar grammar.txt");
        judged["tableaux"][0]["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .position(|one| one["probability"] == 1.0)
    };
    assert_eq!(winner(), Some(3));
    desk.write("grammar.txt", text_of(&desk, "grammar.txt").replace("Parse\t", "Parse\t1"));
    assert_eq!(winner(), Some(0));
}

#[test]
fn a_file_that_is_no_argument_is_not_overwritten_either() {
    let desk = Desk::open();
    let chart = "\tvoice\nb\t+\np\t-\n";
    desk.write("chart.csv", chart);
    desk.write("own.toml", "features = 'chart.csv'\ngen.edits = 'b → p'\nconstraints = ['b']");
    desk.write("plain.toml", "features = 'chart.csv'\nconstraints = ['b #']");
    desk.write("heard.csv", "word,heard\nb,p");
    desk.write("list.txt", "b p\np p");
    for line in [
        "generate --rules own.toml b -o chart.csv",
        "show heard.csv --rules own.toml -o ./chart.csv",
        "learn heard.csv --rules own.toml -o fitted --weights-out chart.csv",
        "phonotactics list.txt --rules plain.toml --grammar-out chart.csv",
    ] {
        desk.refuses(line, 2, &["chart.csv", "overwrite an input"]);
    }
    assert!(desk.read("chart.csv") == chart.as_bytes() && !desk.path("fitted").exists());

    // The names of the figures are no arguments.
    desk.write("fit.svg", desk.read("vcvc.tsv"));
    desk.refuses("report fit.svg --figures .", 2, &["overwrite an input"]);
    assert_eq!(desk.read("fit.svg"), desk.read("vcvc.tsv"));

    desk.text("learn vcvc.tsv -o saved");
    desk.refuses("learn vcvc.tsv --model saved --grammar-out saved", 2, &["overwrite an input"]);
    std::fs::create_dir(desk.path("sub")).unwrap();
    desk.refuses("learn vcvc.tsv -o sub/../new --grammar-out new", 2, &["another output"]);
}

#[test]
fn the_next_write_removes_what_a_killed_one_left() {
    let desk = Desk::open();
    let names = [".rankleAAAAAA.draft", ".rankleBBBBBB.draft", ".rankleconfig"];
    names.iter().for_each(|name| desk.write(name, "half"));
    let in_use = File::open(desk.path(names[1])).unwrap();
    in_use.lock().unwrap();
    desk.text("convert vcvc.tsv -o copy.csv");
    assert_eq!(names.map(|name| desk.path(name).exists()), [false, true, true]);
}

#[test]
fn a_csv_file_beyond_ascii_has_a_byte_order_mark() {
    let desk = Desk::open();
    desk.write("ipa.tsv", "input\toutput\tfrequency\tMax\t*ŋ\naŋ\taŋ\t0\t\t1\n\ta\t1\t1\n");
    for command in ["convert", "convert --to maxent-ot", "show", "rank", "typology"] {
        desk.text(&format!("{command} ipa.tsv -o out.csv"));
        assert!(text_of(&desk, "out.csv").starts_with('\u{feff}'), "{command}");
    }
    desk.text("features ŋ a -o chart.csv");
    assert!(text_of(&desk, "chart.csv").starts_with("\u{feff},syllabic,"));
    desk.text("learn ipa.tsv --grammar-out grammar.csv");
    assert!(text_of(&desk, "grammar.csv").starts_with("\u{feff}theory,ot\n"));
    desk.text("eval ipa.tsv --grammar grammar.csv");
    assert!(desk.text("convert ipa.tsv --to csv").starts_with("input,"));
    desk.text("convert vcvc.tsv -o ascii.csv");
    assert!(text_of(&desk, "ascii.csv").starts_with("input,"));
}

#[test]
fn tableaux_from_a_textbook_are_read_as_the_plain_table() {
    let desk = Desk::open();
    let read = |text: &str, options: &str| {
        desk.write("t.csv", text);
        desk.json(&format!("show t.csv {options}"))["tableaux"].clone()
    };
    let plain = read(
        "input,output,frequency,Max,NoCoda\n/pat/,pat,1,0,1\n,pa,0,1,0\n/at/,at,1,0,1\n,a,0,2,0\n",
        "",
    );
    let first = "/pat/,Max,NoCoda\n☞ a. pat,,*\nb. pa,*!,\n\n";
    assert_eq!(read(&format!("{first}/at/,NoCoda,Max\n-> a. at,*,\nb. a,,*!*\n"), ""), plain);
    let combination =
        "/pat/,Max,NoCoda\n☞ a. pat,,*\nb. pa,*! W,L\n/at/,Max,NoCoda\n☞ a. at,,1\nb. a,W2,L\n";
    assert_eq!(read(combination, ""), plain);

    let differing = read(
        &format!("{first}/a/,Onset,Max\n☞ a. a,*,\nb. ∅,,*!\n"),
        "--absent-constraints unviolated",
    );
    assert_eq!(differing[1]["candidates"][0]["marks"], serde_json::json!([0, 0, 1]));
    desk.refuses("show t.csv", 1, &["no column for `Onset`", "--absent-constraints unviolated"]);
    desk.write("t.csv", "/pat/,Max,NoCoda\n☞ pat,,\npa,W,L\n");
    desk.refuses("show t.csv", 1, &["line 2", "without the marks"]);
    desk.write("t.csv", "/pat/ ‘dog’,Max,NoCoda\n☞ pat,,(*)\npa,*!,\np,**!,*\nat,*,*\n");
    desk.refuses("show t.csv", 1, &["line 2, column 3", "`(*)`"]);
}

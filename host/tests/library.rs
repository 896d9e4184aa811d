//! The library suits any front end: it never prints, and never names a flag or a command line.

use std::path::Path;

fn is_offending(line: &str) -> bool {
    // Praat writes this for a number that is missing.
    let line = line.replace("--undefined--", "");
    let follows =
        |start| line.split(start).skip(1).any(|rest| rest.starts_with(char::is_lowercase));
    let prints = ["print!(", "println!(", "dbg!(", "stdout()", "stderr()"];
    follows("--") || follows("`rankle ") || prints.iter().any(|call| line.contains(call))
}

fn offences(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return path
            .read_dir()
            .unwrap()
            .flat_map(|entry| offences(&entry.unwrap().path()))
            .collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let lines = (1..).zip(text.lines()).filter(|(_, line)| is_offending(line));
    lines.map(|(number, line)| format!("{}:{number}: {}", path.display(), line.trim())).collect()
}

#[test]
fn it_neither_prints_nor_names_a_flag() {
    assert!(is_offending("raise --limit") && !is_offending("raise <option:limit>"));
    let sources = ["src", "data/src", "learn/src", "accent/src"]
        .map(|it| Path::new(env!("CARGO_MANIFEST_DIR")).join(it));
    let offences = Vec::from_iter(sources.iter().flat_map(|folder| offences(folder)));
    assert!(offences.is_empty(), "say <option:name>, or return a Note:\n{}", offences.join("\n"));
}

#[test]
fn the_shared_sort_is_the_standard_stable_sort() {
    use rankle_data::Order;
    let random = &mut rankle::Random::new(1);
    for len in 0..200 {
        let mut ours = Vec::from_iter((0..len).map(|index| (random.below(10), index)));
        let mut standard = ours.clone();
        ours.order_by_key(|pair| pair.0);
        standard.sort_by_key(|pair| pair.0);
        assert_eq!(ours, standard);
    }
}

#[test]
fn a_tagger_offers_only_the_learners_and_settings_that_it_can_use() {
    let parameters = rankle_host::commands::find("tagger train").unwrap().parameters();
    let choices = |name: &str| parameters.iter().find(|it| it.name == name).map(|it| &it.choices);
    assert_eq!(choices("pairs").unwrap(), &["seen", "all"]);
    assert!(!choices("learner").unwrap().contains(&"gla".to_owned()));
    assert!(choices("average").is_some() && choices("rankings").is_none());
}

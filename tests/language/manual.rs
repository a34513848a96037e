//! Every grammar in the manual and the library builds.

use std::fs;
use std::path::Path;

use undula::Form;

use crate::common::messages;

fn assert_builds(text: &str, place: &str) {
    let (told, built) = messages(text, Form::default());
    assert!(built && !told.contains("warning"), "in {place}:\n{text}\n{told}");
}

#[test]
fn every_grammar_in_the_docs_builds_without_a_warning() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|kind| kind == "md")).chain([root.join("README.md")]) {
        for block in fs::read_to_string(&page).unwrap().split("```lsys").skip(1) {
            assert_builds(block.split("```").next().unwrap(), &page.to_string_lossy());
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} grammars were found");
}

#[test]
fn the_parts_and_the_plants_build_without_a_warning() {
    for name in ["tentacle", "eye", "leaf"] {
        assert_builds(undula::builtin::part(name).unwrap(), name);
    }
    assert_builds("include: tentacle\naxiom: [Flagellum(4, 0.1)] [+Tentacle(3, 0.4)] -Taper(2, 0.3)", "the parts");
    for name in ["bush", "kelp", "lupin", "tree"] {
        assert_builds(undula::builtin::creature(name).unwrap(), name);
    }
}

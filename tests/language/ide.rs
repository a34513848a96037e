//! What an editor is told of a text.

use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use undula::ide::{Buffer, Index, Location, color_spellings};
use undula::limits::Limits;
use undula::vocabulary::{self, Kind};
use undula::{Includes, Job, Options, builtin};

use crate::common::seeded;

static LIMITS: LazyLock<Limits> = LazyLock::new(Limits::default);

const NAME: &str = "test.lsys";

fn buffer(text: &str) -> Buffer<'_> {
    Buffer { name: NAME, text, includes: None, limits: &LIMITS }
}

/// A text without its `¦`, and where that stood.
fn cursor(marked: &str) -> (String, usize) {
    (marked.replace('¦', ""), marked.find('¦').unwrap())
}

fn offers(marked: &str) -> Vec<String> {
    let (text, at) = cursor(marked);
    buffer(&text).complete(at).items.into_iter().map(|item| item.insert).collect()
}

fn replaced(text: &str, places: &[Location], new: &str) -> String {
    let mut text = text.to_owned();
    places.iter().rev().for_each(|place| text.replace_range(place.range.clone(), new));
    text
}

fn renamed(marked: &str, new: &str) -> Result<String, String> {
    let (text, at) = cursor(marked);
    buffer(&text).rename(NAME, at, new).map(|places| replaced(&text, &places, new)).map_err(|fault| fault.message)
}

#[test]
fn each_place_is_offered_what_belongs_there() {
    let known = "let size = 2\nArm(n) => F @tip\n";
    for (line, wanted, unwanted) in [
        ("sk¦", "skin: ", "gold"),
        ("sk¦: rigid", "skin", "skin: "),
        ("skin: ¦", "rigid", "size"),
        ("include: ¦", "limbs", "octopus"),
        ("soil: tan, ¦", "sienna", "sin"),
        ("clip: run, ¦", "size=", "sin"),
        ("view: 30, ¦", "follow=", "curl="),
        ("current: 1, 0, 0, ¦", "duration=", "follow="),
        ("ground: ¦", "x", "t"),
        ("axiom: F A¦", "Arm", "size"),
        ("axiom: F(¦", "size", "n"),
        ("axiom: o(¦)", "ball", "size"),
        ("axiom: c(¦)", "gold", "shine="),
        ("axiom: c(gold, ¦)", "shine=", "gold"),
        ("axiom: ~(wa¦", "wave100, ", "size"),
        ("axiom: ~(wave100, max(1, 2),\n    3, ¦)", "chaos=", "tip"),
        ("axiom: ~(look, ¦)", "tip", "sin"),
        ("axiom: ~(path, dx(¦", "tip", "size"),
        ("axiom: ~(path, ¦", "speed", "spots"),
        ("axiom: ~(paint, \"#ff0000\", 1 - ¦)", "spots", "speed"),
        ("axiom: ~(paint, red, ¦)", "edge", "speed"),
        ("axiom: ~(path, ¦", "speed", "edge"),
        ("axiom: ~(model, \"¦\")", "octopus", "limbs"),
        ("B(k) : ¦ => F", "for", "n"),
        ("B(k) : for i in 1..k => F(¦)", "i", "n"),
        ("A(j) < B(k) -> F : ¦", "j", "Arm"),
        ("include: eye\naxiom: ¦", "StillEye", "eye_glance"),
    ] {
        let found = offers(&format!("{known}{line}"));
        assert!(found.iter().any(|it| it == wanted) && !found.iter().any(|it| it == unwanted), "{line}: {found:?}");
    }
    for line in ["axiom: F # ~(¦", "/* c(¦ */", "title: Oct¦", "let ne¦ = 2"] {
        assert_eq!(offers(line), [""; 0], "{line}");
    }
}

#[test]
fn every_verb_of_the_tables_is_offered_with_its_options_and_choices() {
    for verb in vocabulary::verbs() {
        assert!(offers("axiom: ~(¦)").iter().any(|it| it.starts_with(verb.name)), "{}", verb.name);
        for option in verb.options {
            assert!(offers(&format!("axiom: ~({}, ¦)", verb.name)).contains(&format!("{}=", option.name)));
            let (text, at) = cursor(&format!("axiom: ~({}, ¦{}=1)", verb.name, option.name));
            assert_eq!(buffer(&text).help(at).unwrap().0.text, option.help);
            if let Kind::Choice(words) = option.kind {
                assert_eq!(offers(&format!("axiom: ~({}, {}=¦)", verb.name, option.name)), words);
            }
        }
    }
}

#[test]
fn help_comes_from_the_tables_and_from_comments() {
    for (marked, words) in [
        ("let n = 2 # how many\r\naxiom: F(¦n)", "how many"),
        ("axiom: A¦rm\r\n# Long\r\n# and thin.\r\nArm => F\r\n", "Long and thin."),
        ("include: limbs\naxiom: Bo¦ne(1, 1)", "A bone that swells"),
        ("axiom: ~(wave100, ¦", "first joint's swing"),
        ("turtle: houdini\naxiom: F¦%", "Cuts off"),
        ("A(n) : n ¦> 0 => F", "Starts a condition"),
        ("A -> F ¦: 2", "weighted"),
    ] {
        let (text, at) = cursor(marked);
        let help = buffer(&text).help(at).map(|(help, _)| help.text).unwrap_or_default();
        assert!(help.contains(words), "{marked}: {help}");
    }
}

#[test]
fn a_rename_takes_each_use_and_no_namesake() {
    for (marked, new, expected) in [
        (
            "let ¦x = 1 in 0..2 # x\nclip: x, x=2 * x\naxiom: x F(x) ~(paint, red, x) ~(look, x) @x\nA(x) => F(x)",
            "wide",
            "let wide = 1 in 0..2 # x\nclip: x, wide=2 * wide\naxiom: x F(wide) ~(paint, red, x) ~(look, x) @x\nA(x) => F(x)",
        ),
        ("ignore: A\naxiom: A¦ABA\nAB < A > A -> AF", "Q", "ignore: Q\naxiom: QQBQ\nQB < Q > Q -> QF"),
        (
            "axiom: ¦@tip ~(path, dx(tip), 0, 0) ~(look, tip(2)) A(@tip)\nA(tip) => @tip",
            "end",
            "axiom: @end ~(path, dx(end), 0, 0) ~(look, end(2)) A(@end)\nA(tip) => @tip",
        ),
        ("A(n) : for i in 1..n => F(¦n) : n\nB(n) => F(n)", "k", "A(k) : for i in 1..k => F(k) : k\nB(n) => F(n)"),
        ("let ¦red = 1\naxiom: c(red) c(red, 0, 0)", "r", "let r = 1\naxiom: c(red) c(r, 0, 0)"),
    ] {
        assert_eq!(renamed(marked, new).as_deref(), Ok(expected));
    }
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused() {
    for (marked, new, words) in [
        ("let ¦a = 1\nlet b = 2", "b", "taken"),
        ("let ¦a = 1\nA(n) => F(a)", "n", "something else"),
        ("let ¦a = 1\naxiom: ~(path, a, 0, 0)", "t", "something else"),
        ("axiom: XY\n¦A => F", "XY", "something else"),
        ("¦F -> FF", "Stem", "turtle acts"),
        ("¦A -> FA", "f", "turtle acts"),
        ("¦A -> FA", "2 B", "not a name"),
        ("include: eye\naxiom: ¦Eye(1)", "Orb", "built-in"),
        ("axiom: F(¦1)", "n", "nothing to rename"),
    ] {
        assert!(renamed(marked, new).is_err_and(|why| why.contains(words)), "{marked}: {:?}", renamed(marked, new));
    }
}

/// The parser is the judge: a use that was missed, or a namesake that was taken, would change the derived string.
#[test]
fn renaming_each_name_of_each_built_in_creature_leaves_it_the_same() {
    let mut count = 0;
    // A rule's chance is drawn by its name.
    let seeded = |text: &str, seed| {
        undula::expand(NAME, text.as_bytes(), &Options { seed: Some(seed), ..Options::default() }, &Job::default())
    };
    let is_certain = |text: &str| !text.contains("->") && seeded(text, 1) == seeded(text, 2);
    for (name, original) in builtin::creatures().filter(|(_, text)| is_certain(text)) {
        let expand = |text: &str| undula::expand(NAME, text.as_bytes(), &Options::default(), &Job::default());
        let mut text = original.to_owned();
        let outline = Index::new(buffer(&text)).outline();
        for heading in outline.iter().rev().flat_map(|heading| heading.children.iter().rev().chain([heading])) {
            let all = Index::new(buffer(&text)).outline();
            let mut same =
                all.iter().flat_map(|it| it.children.iter().chain([it])).filter(|it| it.name == heading.name);
            let Some(at) = same.next().map(|it| it.selection.start) else { continue };
            let new = format!("{}_é", heading.name.trim_start_matches('@'));
            if let Ok(places) = buffer(&text).rename(NAME, at, &new) {
                (text, count) = (replaced(&text, &places, &new), count + 1);
            }
        }
        assert!(expand(&text).map(|string| string.replace("_é", "")) == expand(original), "{name}:\n{text}");
    }
    assert!(count > 100, "only {count} names were renamed");
}

#[test]
fn a_definition_is_found_in_an_included_file() {
    let includes: Arc<Includes> = Arc::new(|_, _| Ok(Some(("fin.lsys".into(), "\u{feff}# é\r\nFin => F".into()))));
    let index = Index::new(Buffer { includes: Some(&includes), ..buffer("include: fin\naxiom: Fin") });
    let [found] = &index.definitions(NAME, 21)[..] else { panic!("there should be one") };
    assert_eq!((&*found.file, found.range.clone()), ("fin.lsys", 6..9));
}

#[test]
fn colours_have_swatches_however_they_are_written() {
    let text =
        "background: \"#000080\" # red\nlet tan = 1\naxiom: c(gold) F(tan) c(1, 0, 0.2, shine=1) ~(paint, teal) A(red)";
    let swatches = Index::new(buffer(text)).swatches();
    let found: Vec<_> = swatches.iter().map(|it| (&text[it.range.clone()], it.color[0])).collect();
    assert_eq!(found, [("\"#000080\"", 0), ("gold", 255), ("1, 0, 0.2", 255), ("teal", 0), ("red", 255)]);
    assert_eq!(color_spellings([0, 0, 128, 255]), ["\"#000080\"", "navy"]);
    assert_eq!(color_spellings([0, 0, 128, 64]), ["\"#00008040\""]);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_text_is_answered_with_places_in_it(
        words in prop::collection::vec(prop::sample::select(vec![
            "let ", "#define ", "axiom:", "clip: ", "include: ", "rules: ", "turtle: houdini", "A", "Arm", "n", "é", "🐙", "ǂ",
            "ﬁ", "²", "→", "=>", "->", "=", ":", " : ", "for ", " in ", "..", "<", ">", "(", ")", "~(", "c(", "wave", "model",
            ",", "\"", "\\", "@", "#", "/*", "*/", " ", "\n", "\r\n", "\r", "1", "red", "\u{feff}", ";",
        ]), 0..24),
        at in 0..80usize,
    ) {
        let text = words.concat();
        let (buffer, index) = (buffer(&text), Index::new(buffer(&text)));
        let named = index.references(NAME, at, true).into_iter().chain(buffer.rename(NAME, at, "Q").unwrap_or_default());
        let mut ranges: Vec<_> = named.map(|place| place.range).collect();
        ranges.extend(index.outline().into_iter().flat_map(|heading| [heading.range, heading.selection]));
        ranges.extend(index.swatches().into_iter().map(|swatch| swatch.range));
        ranges.extend(buffer.help(at).and_then(|(_, range)| range).into_iter().chain([buffer.complete(at).range]));
        prop_assert!(ranges.into_iter().all(|range| text.get(range).is_some()));
    }
}

#[test]
fn every_setting_of_the_table_is_offered_and_has_its_help() {
    // `rules:` is only a heading, which reading drops.
    for keyword in vocabulary::SETTINGS.iter().filter(|keyword| keyword.name != "rules") {
        assert!(offers("¦").contains(&format!("{}: ", keyword.name)), "{}", keyword.name);
        let line = format!("{}: {}", keyword.name, keyword.example);
        assert_eq!(buffer(&line).help(0).map(|(help, _)| help.text).as_deref(), Some(keyword.help), "{line}");
    }
}

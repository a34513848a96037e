//! Relatives: how they are drawn, their sheet, and the flags and edits that give each again.

use std::collections::HashSet;

use undula::vary::{Distance, Family, Relative};
use undula::{Job, Options};

use super::Folder;

const STAR: &str = "\u{feff}# Étoile 🐙\r\nlet arms = 6   in 3..40 # whole\r\nlet size = 2.0 in 1..9\r\nlet few = 2 in 1..3\r\n\
    let wide = size / 9 in 0..1\r\nlet pace = 1 in 1..9\r\nclip: slow\r\nclip: fast, pace=3\r\n\
    axiom: !(wide) Star\r\nStar : for i in 1..arms => [ +(360 * i / arms) F(size) +(random(0, 90)) F(few) ]";

/// Up to `count` relatives, each with the text that adopting it gives.
fn litter(text: &str, distance: Distance, seed: u64, count: usize) -> Vec<(Relative, String)> {
    let (options, job) = (Options::default(), Job::default());
    let mut family = Family::new("a.lsys", text.as_bytes(), &options, distance, seed, &job).unwrap();
    let next = || {
        let (relative, _) = family.next(&job).unwrap()?;
        let mut adopted = text.trim_start_matches('\u{feff}').to_owned();
        family.edits(&relative).unwrap().into_iter().rev().for_each(|(range, new)| adopted.replace_range(range, &new));
        Some((relative, adopted))
    };
    std::iter::from_fn(next).take(count).collect()
}

fn values(litter: &[(Relative, String)], name: &str) -> Vec<f64> {
    litter.iter().flat_map(|(it, _)| &it.defines).filter(|(own, _)| own == name).map(|&(_, value)| value).collect()
}

#[test]
fn relatives_keep_to_their_ranges_and_whole_numbers_stay_whole() {
    let [near, far] = [Distance::Near, Distance::Far].map(|distance| litter(STAR, distance, 1, 30));
    assert!(values(&near, "arms").iter().all(|arms| (3.0..=16.0).contains(arms) && arms.fract() == 0.0));
    assert!(values(&near, "size").iter().all(|size| (1.0..=4.0).contains(size)));
    assert!(values(&far, "arms").iter().any(|&arms| arms > 30.0));
    assert!(values(&far, "size").iter().any(|size| size.fract() != 0.0));
    assert_eq!(values(&far, "few").iter().map(|&few| few.to_string()).collect::<HashSet<_>>().len(), 2);
    assert!(values(&far, "wide").is_empty() && values(&far, "pace").is_empty(), "a formula and a clip's `let` stay");
    assert_eq!(near, litter(STAR, Distance::Near, 1, 30));
    assert_ne!(near[..3], litter(STAR, Distance::Near, 2, 3));
}

#[test]
fn an_adopted_text_is_the_relative_and_differs_in_numbers_alone() {
    let expand = |text: &str, options: &Options| undula::expand("a.lsys", text.as_bytes(), options, &Job::default());
    let words = |text: &str| text.replace(|it: char| it.is_ascii_digit() || "\u{feff}.".contains(it), "");
    for (relative, adopted) in litter(STAR, Distance::Far, 1, 12) {
        assert_eq!(expand(&adopted, &Options::default()), expand(STAR, &relative.options(&Options::default())));
        assert_eq!(words(&adopted), words(STAR) + "\r\nseed: \r\n");
        assert!(
            adopted.lines().nth(2).unwrap().split(" in").next().unwrap().contains('.'),
            "`size` must not turn whole"
        );
    }
}

#[test]
fn relatives_that_fail_are_drawn_again_and_none_comes_twice() {
    let mut found = values(&litter("let n = 5 in 1..9\naxiom: F(sqrt(n - 3.5))", Distance::Near, 1, 9), "n");
    found.sort_by(f64::total_cmp);
    assert_eq!(found, [4.0, 6.0, 7.0, 8.0, 9.0]);
}

/// The pixels of a PNG, in rows.
fn rows(folder: &Folder, name: &str) -> Vec<Vec<u8>> {
    let file = std::io::Cursor::new(std::fs::read(folder.path(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    std::iter::from_fn(|| Some(reader.next_row().unwrap()?.data().to_vec())).collect()
}

#[test]
fn each_line_of_flags_draws_its_cell_again() {
    let folder = Folder::with(&[("star.lsys", STAR)]);
    let flags = folder.run("render star.lsys --vary 4 --size 60 --turn 20 -D pace=2 --seed 5 -o sheet.png").done();
    let sheet = rows(&folder, "sheet.png");
    assert_eq!((flags.lines().count(), sheet.len()), (4, 120));
    for (cell, line) in flags.lines().enumerate() {
        let flags = line.strip_prefix(&format!("{}: ", cell + 1)).unwrap();
        folder.run(&format!("render star.lsys --size 60 --turn 20 {flags} -o one.png")).done();
        let (own, in_sheet) =
            (rows(&folder, "one.png"), sheet[cell / 2 * 60..].iter().map(|row| &row[cell % 2 * 180..][..180]));
        let differing: Vec<usize> =
            own.iter().zip(in_sheet).enumerate().filter(|(_, (a, b))| a != b).map(|it| it.0).collect();
        assert_eq!(differing, Vec::from_iter(0..11), "only the number differs");
    }
}

#[test]
fn what_cannot_be_varied_is_told() {
    let folder = Folder::with(&[("a.lsys", "axiom: ~(swing, 9, 2) F"), ("b.lsys", "let n = 1 in 1..3\naxiom: F(n)")]);
    folder.run("render a.lsys --vary 4").fails(1, &["nothing to vary"]);
    folder.run("render b.lsys --vary 4 -o b.gif").fails(2, &["is a PNG"]);
    folder.run("render b.lsys --vary 101").fails(2, &["`relatives` limit"]);
    folder.run("render b.lsys --vary 2 --aim nose").fails(2, &["no mark `nose`"]);
    folder.run("render b.lsys --vary 4 --size 20 -o -").fails(0, &["only 2 different", "-D n=3"]);
    assert_eq!(folder.names(), ["a.lsys", "b.lsys"]);
}

#[test]
fn chance_in_an_object_or_a_section_alone_gives_relatives() {
    for text in
        ["iterations: 1\naxiom: A\nA -> o(ball) F : 0.5\nA -> o(cube) F : 0.5", "axiom: !(0.3, random(0.05, 0.2)) F"]
    {
        assert!(!litter(text, Distance::Far, 1, 1).is_empty(), "{text}");
    }
}

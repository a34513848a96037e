//! Each command and option, and the exit statuses.

use serde_json::json;

use super::{Folder, Run, WORM};

fn worm() -> Folder {
    Folder::with(&[("worm.lsys", WORM)])
}

#[test]
fn build_writes_each_format_by_its_extension() {
    let folder = worm();
    assert_eq!(folder.run("build worm.lsys -o a.wrl -o b.X3D -o c.x3dv -o d.glb -o e.html -o f.wrz").done(), "");
    for (name, start) in
        [("a.wrl", "#VRML"), ("b.X3D", "<?xml"), ("c.x3dv", "#X3D"), ("d.glb", "glTF"), ("f.wrz", "\x1f")]
    {
        assert!(folder.text(name).starts_with(start), "{name}");
    }
    assert!(folder.text("e.html").contains("x3d-canvas"));
    assert_eq!(folder.run("build worm.lsys -o -").done(), folder.text("b.X3D"));
    assert!(folder.run("build worm.lsys --bones -o -").done().contains("HAnimHumanoid"));
}

#[test]
fn with_no_output_the_result_is_named_after_the_grammar() {
    let folder = Folder::with(&[("deep/worm.v2.lsys", WORM)]);
    folder.run("build deep/worm.v2.lsys").done();
    folder.run("build sperm --format wrl").fails(0, &["wrote sperm.wrl"]);
    folder.run("render deep/worm.v2.lsys --size 20x10").done();
    assert_eq!(folder.names(), ["deep", "sperm.wrl", "worm.v2.png", "worm.v2.x3d"]);
}

#[test]
fn a_dash_is_standard_input_and_output() {
    let folder = Folder::with(&[]);
    let pipe = |line, input| Run::of(&mut folder.command(line), input).done();
    assert_eq!(pipe("expand -", "axiom: A\niterations: 2\nA -> AB"), "ABB\n");
    assert!(pipe("build - --format wrl", WORM).starts_with("#VRML"));
    assert!(pipe("render - --format gif --size 16", WORM).starts_with("GIF89a"));
    assert_eq!(pipe("expand - --stdin-format l -n 1", "Koch {\nAngle 6\nAxiom F\nF=F+F\n}\n").to_uppercase(), "F+F\n");
    assert!(folder.names().is_empty());
}

#[test]
fn info_measures_the_rest_pose_with_stretch_and_without_polygon_steps() {
    let text =
        "axiom: F [ ~(stretch, 1, 3, 1) F ~(swing001, 40, 2, phase=0.25) F ] - { F + F + F } ~(spin010, 360, 5) F(0)";
    let info = Folder::with(&[("a.lsys", text)]).run("info a.lsys --json").json();
    assert_eq!((&info["segments"], &info["polygons"], &info["periods"]), (&json!(4), &json!(1), &json!([2.0, 5.0])));
    assert!((info["length"].as_f64().unwrap() - 7.0).abs() < 1e-9, "{info}");
    assert!((info["bounds"]["max"][1].as_f64().unwrap() - 7.0).abs() < 1e-9, "{info}");
    let table = worm().run("info worm.lsys").done();
    assert!(table.contains("bounds      (0, 0, 0) to (0, 3, 0)\nperiods     2 s"), "{table}");
}

#[test]
fn options_replace_what_the_file_says() {
    let folder =
        Folder::with(&[("worm.lsys", WORM), ("b.lsys", "axiom: AAAAAAAA\niterations: 3\nA -> AF : 1\nA -> A+ : 1")]);
    assert_eq!(folder.run("info worm.lsys --json -D n=9 -D n=5").json()["segments"], 5);
    assert_eq!(folder.run("expand b.lsys -n 0").done(), "AAAAAAAA\n");
    assert_eq!(folder.run("expand b.lsys -n 2 --count").done(), "24\n");
    assert_eq!(folder.run("expand b.lsys --seed 7").done(), folder.run("expand b.lsys --seed 7").done());
    assert_ne!(folder.run("expand b.lsys --seed 7").done(), folder.run("expand b.lsys --seed 8").done());
}

#[test]
fn a_faulty_call_has_status_2() {
    let folder = worm();
    for (line, word) in [
        ("", "Usage"),
        ("biuld worm.lsys", "build"),
        ("build worm.lsys -o worm.ply", ".x3d"),
        ("build worm.lsys -o worm.wrl --bones", "bones"),
        ("build worm.lsys -o worm.x3d --format wrl", "disagrees"),
        ("build worm.lsys -o - -o -", "standard output"),
        ("info worm.lsys -D n", "NAME=VALUE"),
        ("info worm.lsys -D n=many", "not a number"),
        ("info worm.lsys -D n=nan", "not a number"),
        ("info worm.lsys -n -1", "0 or more"),
        ("info worm.lsys --limit module=5", "`modules`"),
        ("info worm.lsys --limit includes=500", "cannot safely be raised"),
        ("info worm.lsys --track-unit cm", "--track"),
        ("render worm.lsys -o worm.jpg", ".gif"),
        ("render worm.lsys --size 0x5", "WIDTHxHEIGHT"),
        ("render worm.lsys --at inf", "not a number"),
        ("render worm.lsys --orbit", "--frames"),
        ("render worm.lsys -o a.gif --frames 3", "--fps"),
        ("render worm.lsys -o a.gif --fps 0", "50"),
        ("render worm.lsys --view 9", "it has 1"),
    ] {
        folder.run(line).fails(2, &[word]);
    }
    assert_eq!(folder.names(), ["worm.lsys"]);
}

#[test]
fn faulty_input_has_status_1() {
    let folder = Folder::with(&[("worm.lsys", WORM), ("bad.lsys", "axiom: F\nangle: 3 +\n")]);
    folder.run("build bad.lsys").fails(1, &["bad.lsys:2", "^"]);
    folder.run("build octopos").fails(1, &["built-in creature `octopus`"]);
    folder.run("build worm").fails(1, &["`worm.lsys`"]);
    folder.run("build .").fails(1, &["cannot"]);
    folder.run("info worm.lsys -D m=2").fails(1, &["`let m`"]);
    folder.run("build worm.lsys --track none.csv").fails(1, &["none.csv"]);
    folder.run("build worm.lsys -o nowhere/a.x3d").fails(1, &["no folder `nowhere`"]);
    folder.run("show tentacel").fails(1, &["`tentacle`"]);
}

#[test]
fn check_goes_through_every_file_and_entry() {
    let systems = "One {\nAngle 4\nAxiom F\n}\nTwo {\nAngle 4\nAxiom F+F\n}\n";
    let folder =
        Folder::with(&[("worm.lsys", WORM), ("late.lsys", "axiom: ~(path, 1/(t-t), 0, 0, 1) F"), ("two.l", systems)]);
    let run = folder.run("check late.lsys worm.lsys two.l");
    run.fails(1, &["late.lsys:1", "late.lsys: failed"]);
    assert_eq!(String::from_utf8_lossy(&run.out), "worm.lsys: ok\ntwo.l: ok\n");
    folder.run("info two.l").fails(1, &["One", "Two"]);
    assert_eq!(folder.run("info two.l --entry two --json").json()["segments"], 2);
}

#[test]
fn convert_writes_a_grammar_that_draws_the_same() {
    let folder = Folder::with(&[("old.ls", "3\n30\n20\nA\nA=F[+A][-A]\n@\n")]);
    folder.run("convert old.ls").done();
    let segments = |line| folder.run(line).json()["segments"].clone();
    assert_eq!([segments("info old.ls --json"), segments("info old.lsys --json")], [7, 7]);
    folder.run("convert old.ls").fails(2, &["`old.lsys` is already there"]);
    assert_eq!(folder.run("convert old.ls -o -").done(), folder.text("old.lsys"));
}

#[test]
fn grow_sets_a_still_plant_moving() {
    let folder = Folder::with(&[("a.lsys", "axiom: A\niterations: 3\nangle: 30\nA -> F[+A][-A]")]);
    assert!(!folder.run("build a.lsys -o -").done().contains("TimeSensor"));
    assert!(folder.run("build a.lsys --grow 4 -o -").done().contains("TimeSensor"));
}

#[test]
fn includes_are_found_beside_the_file_that_names_them() {
    let folder = Folder::with(&[
        ("sea/a.lsys", "include: parts/b\naxiom: Bit"),
        ("sea/parts/b.lsys", "include: c.lsys\nBit => F Cap"),
        ("sea/parts/c.lsys", "Cap => +F"),
        ("c.lsys", "Cap => -F"),
    ]);
    assert_eq!(folder.run("expand sea/a.lsys").done(), "F+F\n");
}

#[test]
fn what_show_prints_can_be_changed_and_used() {
    let folder = worm();
    let list = folder.run("show").done();
    assert!(["octopus", "tentacle", "world.x3d.hbs"].iter().all(|name| list.contains(name)), "{list}");
    folder.write("mine.lsys", folder.run("show sperm").done());
    assert_eq!(folder.run("expand mine.lsys").done(), folder.run("expand sperm").done());
    folder.write("own/world.x3d.hbs", folder.run("show world.x3d.hbs").done() + "<!-- mine -->");
    assert!(folder.run("build worm.lsys --templates own -o -").done().contains("<!-- mine -->"));
    folder.run("build worm.lsys --templates none").fails(1, &["`none`"]);
}

#[test]
fn help_has_examples_and_completions_know_the_options() {
    let folder = Folder::with(&[]);
    for command in ["", "build", "serve", "render", "expand", "info", "check", "convert", "show", "completions"] {
        assert!(folder.run(&format!("{command} --help")).done().contains("Examples:"), "{command}");
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.run(&format!("completions {shell}")).done().contains("orbit"), "{shell}");
    }
}

#[test]
fn many_faults_are_cut_short() {
    let folder = Folder::with(&[("a.lsys", &format!("axiom: F\niterations: 1\n{}", "F -> FF\n".repeat(60)))]);
    let run = folder.run("check a.lsys");
    run.fails(0, &["more warnings"]);
    assert_eq!(run.err.matches("warning:").count(), 20);
}

#[cfg(target_os = "linux")]
#[test]
fn colour_and_progress_are_for_terminals() {
    let folder = worm();
    let on_terminal = |line: &str| {
        let script = format!("TERM=xterm script -qc \"{line}\" /dev/null < /dev/null");
        folder.shell(&script).done()
    };
    assert!(on_terminal("$UNDULA info none").contains("\x1b["));
    assert!(!on_terminal("NO_COLOR=1 $UNDULA info none").contains('\x1b'));
    assert!(!folder.run("info none").err.contains('\x1b'));
    assert!(on_terminal("$UNDULA render worm.lsys -o a.gif --size 64").contains("% "));
    assert_eq!(folder.run("render worm.lsys -o a.gif --size 64").err, "");
    assert!(on_terminal("$UNDULA build worm.lsys -o - --format glb").contains("garble"));
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let folder = Folder::with(&[]);
    for line in ["build anemone -o -", "render anemone -o - --format gif --size 48 --fps 5"] {
        let [one, many] = ["1", "5"].map(|count| Run::of(folder.command(line).env("RAYON_NUM_THREADS", count), ""));
        assert!(one.status == Some(0) && one.out == many.out, "{line}: {}", one.err);
    }
}

#[test]
fn a_define_may_be_a_colour_and_is_printed_so_that_it_reads_back() {
    let folder = Folder::with(&[("a.lsys", "let k = red\nlet n = 1 in 1..9\naxiom: c(k) F(n)")]);
    assert!(folder.run("expand a.lsys -D k=Blue").done().starts_with("c(blue)"));
    assert!(folder.run("expand a.lsys -D k=#123456").done().starts_with("c(\"#123456\")"));
    folder.run("expand a.lsys -D n=1e2e").fails(2, &["not a number"]);
    assert!(folder.run("render a.lsys --vary 1 --size 20 -D k=#123456").done().contains("-D k=\"#123456\""));
}

#[test]
fn the_same_text_in_two_folders_names_the_files_of_each() {
    let (all, placed) = ("include: part", "axiom: ~(model, \"in/one\")");
    let folder = Folder::with(&[
        ("a/all.lsys", all),
        ("b/all.lsys", all),
        ("a/part.lsys", "A => FF"),
        ("b/part.lsys", "B => FFF"),
        ("both.lsys", "include: a/all, b/all, b/../a/all\naxiom: A + B"),
        ("one.lsys", placed),
        ("in/one.lsys", placed),
        ("in/in/one.lsys", "axiom: F"),
        ("in/circle.lsys", "include: ../in/circle\naxiom: F"),
    ]);
    assert_eq!(folder.run("expand both.lsys").done().trim(), "FF+FFF");
    folder.run("check one.lsys").done();
    folder.run("check in/circle.lsys").fails(1, &["include each other"]);
}

#[test]
fn check_tries_every_clip() {
    let folder = Folder::with(&[("a.lsys", "let d = 2\nclip: a\nclip: b, d=0\naxiom: ~(path, t / d, 0, 0, 1) F")]);
    folder.run("check a.lsys").fails(1, &["a.lsys:4"]);
    folder.run("check a.lsys --clip a").done();
}

#[test]
fn an_output_is_not_lost_under_another_spelling_of_its_name() {
    let folder = Folder::with(&[("a.lsys", "axiom: F")]);
    folder.run("build a.lsys --format obj -o k.obj -o ./k.mtl").fails(2, &["written twice"]);
    folder.run("render a.lsys --format PNG --size 20 -o k").done();
}

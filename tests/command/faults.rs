//! Whatever goes wrong, inputs and old outputs stay whole.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{Folder, WORM};

fn with_old_output() -> Folder {
    Folder::with(&[("bad.lsys", "axiom: F ]"), ("old.x3d", "old"), ("worm.lsys", WORM)])
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert_eq!(folder.text("old.x3d"), "old");
    assert_eq!(folder.names(), ["bad.lsys", "old.x3d", "worm.lsys"]);
}

#[test]
fn a_bad_grammar_leaves_the_old_output() {
    let folder = with_old_output();
    folder.run("build bad.lsys -o old.x3d").fails(1, &["bad.lsys:1"]);
    assert_untouched(&folder);
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_output() {
    let folder = with_old_output();
    let run = folder.shell("trap '' XFSZ; ulimit -f 1; exec \"$UNDULA\" build worm.lsys -o old.x3d");
    run.fails(1, &["cannot write `old.x3d`"]);
    assert_untouched(&folder);
}

#[test]
fn a_kill_in_mid_write_leaves_the_old_output() {
    let folder = with_old_output();
    // The system kills the process at the byte that passes this limit.
    let run = folder.shell("ulimit -c 0; ulimit -f 1; exec \"$UNDULA\" build worm.lsys -o old.x3d");
    assert_eq!((run.status, folder.text("old.x3d").as_str()), (None, "old"));
}

#[test]
fn of_several_outputs_all_are_written_or_none() {
    let folder = with_old_output();
    fs::create_dir(folder.path("taken.wrl")).unwrap();
    folder.run("build worm.lsys -o old.x3d -o new.glb -o taken.wrl").fails(1, &["taken.wrl"]);
    fs::remove_dir(folder.path("taken.wrl")).unwrap();
    assert_untouched(&folder);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_an_error() {
    with_old_output().shell("exec \"$UNDULA\" expand worm.lsys > /dev/full").fails(1, &["standard output"]);
}

#[test]
fn no_input_is_overwritten_under_any_name() {
    let recording = "time,head_x,head_y,head_z,hand_x,hand_y,hand_z\n0,0,1.6,0,-0.2,1,0\n1,0,1.6,1,-0.2,1,1\n";
    let files = [
        ("a.x3d", "include: part.wrl\naxiom: Bit"),
        ("part.wrl", "Bit => F"),
        ("take.html", recording),
        ("own/viewpoint.x3d.hbs", "<Viewpoint/>"),
        ("old.ls", "1\n30\n20\nF\n@\n"),
    ];
    let folder = Folder::with(&files);
    symlink("a.x3d", folder.path("soft.png")).unwrap();
    fs::hard_link(folder.path("a.x3d"), folder.path("hard.x3d")).unwrap();
    for line in [
        "build a.x3d",
        "build a.x3d -o new.x3d -o own/../a.x3d",
        "build a.x3d -o hard.x3d",
        "build soft.png -o a.x3d",
        "render a.x3d -o soft.png",
        "build a.x3d -o part.wrl",
        "build a.x3d --grow 2 -o part.wrl",
        "build a.x3d --track take.html -o take.html",
        "build a.x3d --templates own --format x3d -o own/viewpoint.x3d.hbs",
        "convert old.ls -o old.ls",
    ] {
        folder.run(line).fails(2, &["is an input"]);
    }
    folder.shell("exec \"$UNDULA\" build - -o a.x3d < a.x3d").fails(2, &["is an input"]);
    files.iter().for_each(|(name, text)| assert_eq!(folder.text(name), *text));
    assert!(!folder.path("new.x3d").exists());
}

#[test]
fn no_other_grammar_is_overwritten() {
    let old = "2\n90\n10\nF\n@\n";
    let files = [("a.lsys", "axiom: F"), ("b.LSYS", "axiom: FF"), ("a.ls", old), ("b.ls", old), ("c.lsys", "")];
    let folder = Folder::with(&files);
    for line in ["build a.lsys --format x3d -o b.LSYS", "render a.lsys --format png -o b.ls", "convert a.ls -o b.ls"] {
        folder.run(line).fails(2, &["is a grammar"]);
    }
    files.iter().for_each(|(name, text)| assert_eq!(folder.text(name), *text));
    folder.run("convert a.ls -o c.lsys");
    assert!(folder.text("c.lsys").contains("axiom"));
}

#[test]
fn modes_and_links_are_kept() {
    let folder = with_old_output();
    fs::set_permissions(folder.path("old.x3d"), Permissions::from_mode(0o604)).unwrap();
    symlink("old.x3d", folder.path("link.x3d")).unwrap();
    symlink("later.x3d", folder.path("dangling.x3d")).unwrap();
    folder.shell("umask 027; exec \"$UNDULA\" build worm.lsys -o link.x3d -o dangling.x3d").done();
    for (link, file, mode) in [("link.x3d", "old.x3d", 0o604), ("dangling.x3d", "later.x3d", 0o640)] {
        assert!(folder.path(link).is_symlink() && folder.text(file).starts_with("<?xml"));
        assert_eq!(fs::metadata(folder.path(file)).unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let script = "mkfifo pipe.wrl; \"$UNDULA\" build worm.lsys -o pipe.wrl & cat pipe.wrl; wait $! && test -p pipe.wrl";
    assert!(with_old_output().shell(script).done().starts_with("#VRML"));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::with(&[("worm.lsys", WORM), ("bad.lsys", "]")]);
    let closed = |line| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(line).stdout(writer).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    for line in ["expand worm.lsys", "info worm.lsys", "build worm.lsys -o -", "show", "completions zsh", "--help"] {
        assert_eq!(closed(line), (Some(0), String::new()), "{line}");
    }
    assert_eq!(closed("check worm.lsys bad.lsys").0, Some(1));
}

#[test]
fn a_confined_search_stays_in_its_folder() {
    let folder = Folder::with(&[("secret.lsys", "A => F"), ("open/sub/part.lsys", "B => F")]);
    symlink("../secret.lsys", folder.path("open/link.lsys")).unwrap();
    symlink("..", folder.path("open/door")).unwrap();
    let find = undula::finder::Finder::new(&Default::default()).within(&folder.path("open")).includes();
    assert_eq!(find("sub/a.lsys", "part"), Ok(Some(("sub/part.lsys".to_owned(), b"B => F".to_vec()))));
    assert_eq!(find("a.lsys", "absent"), Ok(None));
    for written in ["../secret", "../absent", "link", "door/secret", folder.path("secret").to_str().unwrap()] {
        assert!(find("a.lsys", written).is_err_and(|why| why.contains("outside")), "{written}");
    }
}

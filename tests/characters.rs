//! One skeleton, one mesh and named clips, in the library and in a `.glb`.

use crate::common::{at, error, expect, model, scene_as};
use glam::DVec3;
use serde_json::Value;
use undula::export::{self, Format, Templates};
use undula::scene::{Bend, NodeId};
use undula::{Form, Job, Model, Options, Scene, builtin};

const GLTF: Form = Form { bones: true, one_loop: true };

const ARM: &str = "let curl = 5\nlet droop = 10\nclip: drift\nclip: alarm, curl=15, droop=70\n\
                   axiom: F &(droop) F [ +(droop) o(ball) F @bud ] ~(wave001, curl, 2) Arm @tip\n\
                   Arm : for i in 1..8 => &(droop / 8) F(0.4)";

fn glb(scene: &Scene) -> (usize, Value) {
    let glb = export::write(scene, Format::Glb, &Templates::default(), &Job::default()).unwrap();
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    (glb.len(), serde_json::from_slice(&glb[20..20 + length]).unwrap())
}

fn list<'a>(gltf: &'a Value, name: &str) -> &'a [Value] {
    gltf[name].as_array().map_or(&[], Vec::as_slice)
}

fn names<'a>(gltf: &'a Value, name: &str) -> Vec<&'a str> {
    list(gltf, name).iter().map(|item| item["name"].as_str().expect("it has a name")).collect()
}

fn with(text: &str, options: Options, form: Form) -> Scene {
    let job = Job::default();
    expect(expect(Model::read("test.lsys", text.as_bytes(), &options, &job), &job).scene(form, &job), &job)
}

fn chosen(clip: &str) -> Options {
    Options { clip: Some(clip.into()), ..Options::default() }
}

fn bones(text: &str) -> Vec<String> {
    model(text).character(&Job::default()).unwrap().bones.into_iter().map(|bone| bone.name).collect()
}

#[test]
fn every_shipped_creature_is_small_and_cheap_to_draw() {
    for (name, text) in builtin::creatures() {
        let (rig, (bytes, gltf)) = (model(text).drawing.rig, glb(&scene_as(text, GLTF)));
        assert!(bytes < 4_000_000, "{name} has {bytes} bytes");
        for kind in ["nodes", "meshes", "materials"] {
            let mut names = names(&gltf, kind);
            names.sort_unstable();
            assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{name} has two {kind} of one name");
        }
        let shown = list(&gltf, "nodes").iter().filter_map(|node| node["mesh"].as_u64());
        let draws: usize = shown.map(|mesh| list(&gltf["meshes"][mesh as usize], "primitives").len()).sum();
        let swimmers = rig.tildes.iter().filter(|tilde| tilde.verb.name == "swim").count();
        if rig.placements.is_empty() && swimmers <= 1 && rig.joints.len() < 4_000 {
            assert!(draws <= 8 && list(&gltf, "skins").len() == 1, "{name} has {draws} draw calls");
        }
    }
}

#[test]
fn every_joint_that_moves_has_a_bone() {
    let free = "axiom: [ f(5) ~(move100, 1, 2) @goal ] ~(reach, goal, root=free) [ o(ball) F ] F F";
    for text in builtin::creatures().map(|(_, text)| text).chain([free]) {
        let (model, job) = (model(text), Job::default());
        let (rig, clip) = (&model.drawing.rig, expect(model.simulate(false, &job), &job));
        let mobility = undula::body::Mobility::new(rig, false);
        for joint in (0..rig.joints.len()).map(undula::rig::JointId::new).filter(|&joint| clip.moves(joint)) {
            assert_eq!(mobility.carrier(joint), joint, "{}", rig.setting.title);
        }
    }
}

#[test]
fn bones_are_named_for_marks_and_rules_whatever_else_changes() {
    let rules = "\nTail => ~(swing, 9, 1) ~(wave, 5, 1) !(0.01) F F\nLeg => ~(wave, 5, 1) @hip !(0.01) F @knee F F\nFin => ~(wave, 5, 1) F F";
    let plain = bones(&format!("axiom: [ Tail ] [ Leg ] [ Leg ]{rules}"));
    let expected = "root-bone Tail-swing Tail-01 Tail-02 hip-bone knee-bone Leg-03 hip_2-bone knee_2-bone Leg_2-03";
    assert_eq!(plain.iter().filter(|name| !name.ends_with("-half")).cloned().collect::<Vec<_>>().join(" "), expected);
    let edited = bones(&format!("# A fin.\naxiom: F [ Fin ] [ Tail ] [ Leg ] [ Fin ] [ Leg ]{rules}"));
    assert!(plain.iter().all(|name| edited.contains(name)), "{edited:?}");
}

#[test]
fn a_character_is_the_same_whatever_its_motion() {
    let [calm, wild] = ["3, 5", "25, 0.7, chaos=1"].map(|wave| {
        model(&format!("axiom: ~(wave101, {wave}) A\nA : for i in 1..9 => ?(0.9) F"))
            .character(&Job::default())
            .unwrap()
    });
    assert_eq!((&calm.mesh, &calm.weights, calm.bones.len()), (&wild.mesh, &wild.weights, wild.bones.len()));
    assert!(calm.weights.iter().all(|weight| (weight.shares.iter().sum::<f32>() - 1.0).abs() < 1e-6));
    assert_eq!(calm.normals().len(), calm.mesh.points.len());
}

#[test]
fn a_gltf_holds_every_clip_and_each_plays_as_it_does_alone() {
    let mut scene = scene_as(ARM, GLTF);
    let gltf = glb(&scene).1;
    assert_eq!((names(&gltf, "animations"), list(&gltf, "skins").len()), (vec!["drift", "alarm"], 1));
    let targets = |clip: usize| list(&gltf["animations"][clip], "channels").iter().map(|channel| &channel["target"]);
    assert!(targets(0).eq(targets(1)), "what one clip sets, the other leaves");
    assert_eq!(names(&glb(&with(ARM, chosen("alarm"), GLTF)).1, "animations"), ["alarm"]);
    assert_eq!(names(&glb(&scene_as("axiom: ~(spin, 9, 1) F", GLTF)).1, "animations"), ["loop"]);

    let (job, model) = (Job::default(), model(ARM));
    let (character, clips) = (expect(model.character(&job), &job), expect(model.clips(&job), &job));
    for clip in &clips {
        let alone = with(ARM, chosen(&clip.name), Form::default());
        for time in [0.0, 0.43, 1.7] {
            for mark in ["tip", "bud"] {
                assert!(at(&scene, mark, time).distance(at(&alone, mark, time)) < 0.01, "{mark} in {}", clip.name);
            }
            let played = scene.points(&scene.shapes[0], time);
            let exact = character.points(&clip.pose(&character, time));
            assert!(played.len() == exact.len() && played.iter().zip(exact).all(|(a, b)| a.distance(b) < 0.002 * 3.2));
            let tip = at(&alone, "tip", time).as_vec3();
            assert!(played.iter().any(|point| point.distance(tip) < 0.2), "the skin stays behind in {}", clip.name);
        }
        let placements = scene.other_clips[0].placements.clone();
        scene.nodes.iter_mut().zip(placements).for_each(|(node, placement)| node.placement = placement);
    }
}

#[test]
fn a_clip_with_another_body_names_its_let() {
    for (body, what) in [
        ("F(n)", "lengths"),
        ("!(n) F", "widths"),
        ("c(n / 9, 0, 0) F", "colours"),
        ("A\nA : for i in 1..n => F", "steps"),
    ] {
        let told = error(&format!("let n = 2\nlet other = 1\nclip: one\nclip: two, n=3\naxiom: ~(wave, 5, 1) {body}"));
        assert!(
            told.contains(what) && told.contains("`n`") && !told.contains("`other`") && told.contains("test.lsys:"),
            "{told}"
        );
    }
}

#[test]
fn in_place_there_is_a_speed_and_no_ground_or_camera() {
    let text = "ground: sin(20 * x)\naxiom: ~(walk, 5 * sin(45 * t), 5 * cos(45 * t), 8) @hips F [ L ] [ ~(mirror) L ]\n\
                L => +(120) ~(leg) F +(50) F";
    let scene = with(text, Options { in_place: true, ..Options::default() }, GLTF);
    let gltf = glb(&scene).1;
    let speed = gltf["animations"][0]["extras"]["speed"].as_f64().unwrap();
    assert!((speed / (std::f64::consts::TAU * 5.0 / 8.0) - 1.0).abs() < 0.03, "{speed}");
    assert_eq!((list(&gltf, "meshes").len(), list(&gltf, "cameras").len()), (1, 0));
    assert!((0..9).all(|step| (at(&scene, "hips", f64::from(step) * 0.21) * DVec3::new(1.0, 0.0, 1.0)).length() < 0.5));
}

#[test]
fn like_creatures_have_a_skin_each_and_one_set_of_points() {
    let text = "axiom: S\nS : for i in 1..5 => [ f(3 * i) /(31 * i) ~(swim, lap=2) o(ball) F o(tube) | ~(wave001, 40, 0.5, carry=0.4) F F F F ]";
    let scene = scene_as(text, GLTF);
    let gltf = glb(&scene).1;
    let points: Vec<&Value> =
        list(&gltf, "meshes").iter().map(|mesh| &mesh["primitives"][0]["attributes"]["POSITION"]).collect();
    assert!(list(&gltf, "skins").len() == 5 && points.len() == 5 && points.iter().all(|own| *own == points[0]));
    let travels = |shape: &undula::scene::Shape| matches!(&shape.bend, Some(Bend::Skin(skin)) if scene.nodes[skin.node].parent != NodeId::ROOT);
    assert!(scene.shapes.iter().all(travels));
}

#[test]
fn a_clip_may_turn_whatever_follows_a_still_tilde() {
    let tails = [
        "~(apart) F",
        "F ~(paint, red) F",
        "~(mirror) F",
        "~(stretch, 1, 2, 1) F",
        "~(fuse, 0.1) F [ + F ]",
        "~(wave, 5, 2) F F",
    ];
    for (tail, above) in tails.into_iter().zip(["", "~(swing100, 60, 2)"].into_iter().cycle()) {
        let text = |a: &str| format!("{a}\naxiom: !(0.3) {above} F +(a) {tail} @tip");
        let clips = text("let a = 20\nclip: p\nclip: q, a=70");
        let mut all = scene_as(&clips, GLTF);
        assert_eq!(names(&glb(&all).1, "animations"), ["p", "q"], "{tail}");
        for (clip, angle) in [("p", 20), ("q", 70)] {
            let (alone, drawn) = (
                with(&clips, chosen(clip), Form::default()),
                scene_as(&text(&format!("let a = {angle}")), Form::default()),
            );
            for scene in [&all, &alone] {
                let [have, want] = [scene, &drawn].map(|scene| {
                    let frames = scene.nodes.iter().zip(scene.frames(0.7));
                    let shown = frames.flat_map(|(node, frame)| node.shapes.iter().map(move |&shape| (shape, frame)));
                    let points = shown.flat_map(|(shape, frame)| {
                        scene
                            .points(&scene.shapes[shape], 0.7)
                            .into_owned()
                            .into_iter()
                            .map(move |point| frame.transform_point3(point.as_dvec3()))
                    });
                    undula::space::Bounds::of(points)
                });
                assert!(
                    have.min.distance(want.min).max(have.max.distance(want.max)) < 0.08,
                    "{tail} in {clip}: {have:?} {want:?}"
                );
                assert!(at(scene, "tip", 0.7).distance(at(&drawn, "tip", 0.7)) < 0.01, "{tail} in {clip}");
            }
            let placements = all.other_clips[0].placements.clone();
            all.nodes.iter_mut().zip(placements).for_each(|(node, placement)| node.placement = placement);
        }
    }
}

#[test]
fn placements_of_a_fused_and_painted_model_share_its_mesh() {
    for model in ["F [ + F ] [ - F ]", "F &(60) ~(wave100, 10, 2) !(0.3) F F"] {
        let model = format!("axiom: ~(paint, red, spots(0.2)) ~(fuse, 0.2) !(0.8) {model}");
        let options = Options {
            includes: Some(std::sync::Arc::new(move |_, _| Ok(Some(("m.lsys".into(), model.clone().into_bytes()))))),
            ..Options::default()
        };
        for format in [Format::X3d, Format::Glb] {
            let [one, many] = [1, 12].map(|count| {
                let text = format!("axiom: A\nA : for i in 1..{count} => [ /(37 * i) ~(model, \"m\", 1 + i / 50) ]");
                let scene = with(&text, options.clone(), format.form(false).unwrap());
                export::write(&scene, format, &Templates::default(), &Job::default()).unwrap().len()
            });
            assert!(many < 3 * one / 2, "{many} against {one} bytes of {format:?}");
        }
    }
}

#[test]
fn clips_may_differ_in_an_angle_after_a_stretch_in_a_chain() {
    let body = "axiom: ~(wave001, 9, 2) F F ~(stretch, 2, 1, 0.5) F +(bend) F F @tip";
    let both = format!("let bend = 0\nclip: calm\nclip: bent, bend=50\n{body}");
    let (bent, alone) = (with(&both, chosen("bent"), GLTF), scene_as(&format!("let bend = 50\n{body}"), GLTF));
    assert_eq!(scene_as(&both, GLTF).other_clips.len(), 1);
    assert!(at(&bent, "tip", 0.7).distance(at(&alone, "tip", 0.7)) < 0.02);
    assert!(error(&both.replace("F F @tip", "F F(1 + bend) @tip")).contains("other lengths"));
}

#[test]
fn moving_copies_of_any_size_share_one_mesh() {
    let school = "axiom: A\nA : for i in 1..6 => [ f(20 * i) ~(model, frond, 0.4 + fract(0.37 * i)) ]";
    let positions = |scene: &Scene| {
        let gltf = glb(scene).1;
        let primitives = list(&gltf, "meshes").iter().flat_map(|mesh| list(mesh, "primitives"));
        std::collections::BTreeSet::from_iter(primitives.map(|own| own["attributes"].to_string())).len()
    };
    let frond = b"axiom: ~(wave100, 9, 2) !(0.6) F [ +(50) o(ball) F ] !(0.4) F +(20) F";
    let options = Options {
        includes: Some(std::sync::Arc::new(move |_, _| Ok(Some(("frond.lsys".into(), frond.to_vec()))))),
        ..Options::default()
    };
    let (all, one) = (with(school, options.clone(), GLTF), with("axiom: ~(model, frond)", options, GLTF));
    assert_eq!(positions(&all), positions(&one));
    let height = |scene: &Scene, shape: usize| {
        let heights = Vec::from_iter(scene.points(&scene.shapes[shape], 0.3).iter().map(|point| f64::from(point.y)));
        heights.iter().copied().fold(f64::MIN, f64::max) - heights.iter().copied().fold(f64::MAX, f64::min)
    };
    for copy in 0..6 {
        let size = 0.4 + (0.37 * (copy + 1) as f64).fract();
        assert!((height(&all, copy) / height(&one, 0) / size - 1.0).abs() < 0.02, "copy {copy}");
    }
}

#[test]
fn live_joints_are_the_bones_of_the_file() {
    let text = "axiom: [ +(40) f(3) ~(model, sperm, 2) ] [ f(9) ~(model, sperm) ] ~(swing001, 20, 2) @Arm F ~(wave100, 9, 2) F F";
    let mut session = undula::live::Session::new(&model(text), true, &Job::default()).unwrap();
    let answer: Value = serde_json::from_str(&session.answer(br#"{"dt": 0}"#)).unwrap();
    let (joints, scene) = (answer["joints"].as_object().unwrap(), scene_as(text, GLTF));
    let bones = || scene.nodes.iter().filter(|node| node.bone.is_some());
    assert!(joints.len() == bones().count() && joints.contains_key("Arm") && joints.contains_key("root-bone-3x"));
    for node in bones() {
        let name = node.name.as_ref().or(node.bone.as_ref()).unwrap();
        let pose: [f64; 10] = serde_json::from_value(joints[name].clone()).unwrap();
        let (start, turn) = (node.placement.start, glam::DQuat::from_slice(&pose[3..7]));
        assert!(start.translation.distance(DVec3::from_slice(&pose)) < 1e-3, "{name}");
        assert!(start.rotation.angle_between(turn) < 1e-2, "{name}");
    }
}

#[test]
fn a_walkers_fur_has_no_bones_of_its_own() {
    let bones = |verb: &str, hairs: usize| {
        let text = format!(
            "axiom: ~(walk, t, 0, 4) f [ L ] [ ~(mirror) L ] {verb} F Fur\nL => +(150) ~(leg) F(0.7) Fur ^(40) F(0.7)\n\
             Fur : for i in 1..{hairs} => [ /(137 * i) &(60) o(triangleFace) F(0.2) ]"
        );
        model(&text).character(&Job::default()).unwrap().bones.len()
    };
    assert_eq!(bones("", 50), bones("", 0));
    let waved = "~(wave, 5, 2, branches=1)";
    assert_eq!(bones(waved, 50), bones(waved, 0) + 50);
}

#[test]
fn a_mirrored_chain_is_named_as_its_twin_and_no_part_of_the_file_is_nameless() {
    let text = "title: Ant\nground: 0\naxiom: Skin F Head\nSkin => ~(paint, red, u)
Head => [ Feeler ] [ ~(mirror) Feeler ]\nFeeler => -(20) ~(wave, 5, 1) !(0.01) F";
    assert_eq!(
        bones(text).into_iter().filter(|name| name.ends_with("-01")).collect::<Vec<_>>(),
        ["Feeler-01", "Feeler_2-01"]
    );
    let (_, gltf) = glb(&with(text, Options::default(), Form { bones: true, one_loop: true }));
    assert_eq!(names(&gltf, "nodes")[0], "Ant-rig");
    assert!(["Ant-mesh", "the-ground"].iter().all(|name| names(&gltf, "meshes").contains(name)));
    assert!(["paint", "grain"].iter().all(|name| names(&gltf, "images").contains(name)));
}

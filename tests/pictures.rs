//! The renderer, on scenes whose pictures can be worked out by hand, and on a moving creature.

mod paint;

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3, Vec3, vec3};
use undula::render::{self, Aim, Film, Shot};
use undula::scene::{Color, Face, Light, Material, Mesh, NodeId, Part, Shape, ShapeId, Surface, Viewpoint};
use undula::{Form, Job, Model, Options, Scene};

const WORM: &str = "background: navy\naxiom: c(gold) !(0.5) ~(wave001, 25, 1.3) F F F F";

fn creature(grammar: &str) -> Scene {
    let job = Job::default();
    let model = Model::read("a.lsys", grammar.as_bytes(), &Options::default(), &job).unwrap();
    model.scene(Form { one_loop: true, bones: false }, &job).unwrap()
}

/// Meshes on black, lit head on and seen from 10 along +Z. In a picture 100 high, one unit at z = 0 is 5 pixels.
fn stage(meshes: Vec<Mesh>) -> Scene {
    let mut scene = creature("background: black\naxiom: F");
    scene.nodes.truncate(1);
    scene.stage.shadows = false;
    scene.nodes[0].shapes = (0..meshes.len()).map(ShapeId::new).collect();
    scene.shapes = meshes.into_iter().map(|mesh| Shape { mesh, decimals: 3, bend: None }).collect();
    scene.lights = vec![Light { direction: DVec3::NEG_Z, color: [1.0; 3], intensity: 1.0, ambient: 0.0 }];
    scene.viewpoints = vec![Viewpoint {
        description: String::new(),
        node: NodeId::ROOT,
        position: DVec3::Z * 10.0,
        orientation: DQuat::IDENTITY,
        center: DVec3::ZERO,
        field_of_view: FRAC_PI_2,
    }];
    scene
}

fn matt(color: Color, alpha: f32) -> Material {
    Material { alpha, shine: 0.0, ..Material::plain(color) }
}

fn quad(points: [Vec3; 4], surface: Surface, material: Material) -> Mesh {
    let part = Part { material, surface, faces: vec![Face([0, 1, 2, 3])] };
    Mesh { points: points.to_vec(), parts: vec![part], ..Mesh::default() }
}

/// A square that faces the camera.
fn square(half: f32, z: f32) -> [Vec3; 4] {
    [vec3(-half, -half, z), vec3(half, -half, z), vec3(half, half, z), vec3(-half, half, z)]
}

#[derive(Clone, PartialEq)]
struct Picture {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn decode(bytes: &[u8]) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut levels = vec![0; reader.output_buffer_size().unwrap()];
        Self { width: reader.next_frame(&mut levels).unwrap().width as usize, pixels: levels.as_chunks().0.to_vec() }
    }

    fn of(scene: &Scene, shot: Shot) -> Self {
        Self::decode(&render::png(scene, &shot, &Job::default()).unwrap())
    }

    fn staged(meshes: Vec<Mesh>) -> Self {
        Self::of(&stage(meshes), sized(200, 100))
    }

    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    /// How many fully red pixels its red adds up to.
    fn red_area(&self) -> f64 {
        self.pixels.iter().map(|pixel| f64::from(pixel[0]) / 255.0).sum()
    }

    /// The mean difference of a channel, in levels.
    fn distance(&self, other: &Self) -> f64 {
        let (ours, theirs) = (self.pixels.as_flattened(), other.pixels.as_flattened());
        ours.iter().zip(theirs).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / ours.len() as f64
    }
}

fn sized(width: u32, height: u32) -> Shot {
    Shot { size: [width, height], ..Shot::default() }
}

const RED: Color = [1.0, 0.0, 0.0];
const BLUE: Color = [0.0, 0.0, 1.0];

#[test]
fn the_field_of_view_spans_the_shorter_side() {
    let scene = stage(vec![quad(square(4.0, 0.0), Surface::Flat, matt(RED, 1.0))]);
    for (shot, area) in
        [(sized(200, 100), 1600.0), (sized(100, 300), 1600.0), (Shot { zoom: 2.0, ..sized(100, 100) }, 6400.0)]
    {
        assert_eq!(Picture::of(&scene, shot).red_area(), area);
    }
    // This one is drawn in bands.
    assert_eq!(Picture::of(&scene, sized(1500, 1000)).red_area(), 160_000.0);
}

#[test]
fn edges_are_smoothed_and_neighbours_neither_gap_nor_overlap() {
    let tilted = square(4.0, 0.0).map(|point| point.rotate_z(0.2));
    let picture = Picture::staged(vec![quad(tilted, Surface::Flat, matt(RED, 0.6))]);
    assert!((picture.red_area() - 960.0).abs() < 8.0, "{}", picture.red_area());
    assert!((88..112).all(|x| (38..62).all(|y| picture.at(x, y) == [153, 0, 0])));
    let shades: std::collections::BTreeSet<_> = picture.pixels.iter().collect();
    assert_eq!(shades.len(), 9);
}

#[test]
fn light_is_added_up_in_squares_and_glow_on_top() {
    let leaning = square(2.0, 0.0).map(|point| point.rotate_y(60_f32.to_radians()));
    let mut scene = stage(vec![quad(leaning, Surface::Smooth, Material { glow: 0.1, ..matt(RED, 1.0) })]);
    scene.shapes[0].mesh.parts[0].surface = Surface::Flat;
    // The key light counts 1.15 times: √(1.15 cos 60°) + 0.1
    assert_eq!(Picture::of(&scene, sized(200, 100)).at(100, 50), [219, 0, 0]);
    let wet = Picture::staged(vec![quad(square(9.0, 0.0), Surface::Smooth, Material { shine: 1.0, ..matt(RED, 1.0) })]);
    assert!(wet.at(100, 50)[1] > 150 && wet.at(140, 50)[1] < 50);
}

#[test]
fn near_things_hide_or_tint_far_ones_in_any_order() {
    for (alpha, color) in [(1.0, [255, 0, 0]), (0.6, [153, 0, 61])] {
        let near = quad(square(2.0, 1.0), Surface::Flat, matt(RED, alpha));
        let far = quad(square(4.0, -1.0), Surface::Flat, matt(BLUE, alpha));
        assert_eq!(Picture::staged(vec![near.clone(), far.clone()]).at(103, 50), color);
        assert_eq!(Picture::staged(vec![far, near]).at(103, 50), color);
    }
}

#[test]
fn only_a_sheet_shows_its_back() {
    let mut away = square(4.0, 0.0);
    away.reverse();
    assert_eq!(Picture::staged(vec![quad(away, Surface::Smooth, matt(RED, 1.0))]).red_area(), 0.0);
    assert_eq!(Picture::staged(vec![quad(away, Surface::Sheet, matt(RED, 1.0))]).red_area(), 1600.0);
}

#[test]
fn a_mirroring_frame_keeps_faces_outward() {
    let mut scene = stage(vec![quad(square(4.0, 0.0), Surface::Smooth, matt(RED, 1.0))]);
    scene.nodes[0].placement.start.scale.x = -1.0;
    let mut root = scene.nodes[0].clone();
    (root.placement.start.scale.x, root.shapes) = (1.0, Vec::new());
    scene.nodes.insert(0, root);
    assert_eq!(Picture::of(&scene, sized(200, 100)).red_area(), 1600.0);
}

#[test]
fn a_floor_that_runs_behind_the_camera_is_clipped_and_coloured_in_perspective() {
    let floor = [vec3(-99.0, -2.0, 20.0), vec3(99.0, -2.0, 20.0), vec3(99.0, -2.0, -10.0), vec3(-99.0, -2.0, -10.0)];
    let mut scene =
        stage(vec![Mesh { colors: vec![BLUE, BLUE, RED, RED], ..quad(floor, Surface::Flat, matt([1.0; 3], 1.0)) }]);
    scene.lights[0] = Light { direction: DVec3::NEG_Y, intensity: 1.0 / 1.15, ..scene.lights[0] };
    let picture = Picture::of(&scene, sized(200, 100));
    assert!(picture.pixels[..55 * 200].iter().all(|&pixel| pixel == [0; 3]));
    for y in 56..100 {
        let redness = |y: usize| 255.0 * (10.0 + 100.0 / (y as f64 - 50.0)) / 30.0;
        let within_row = redness(y + 1) - 1.0..=redness(y) + 1.0;
        assert!((0..200).all(|x| within_row.contains(&picture.at(x, y)[0].into())), "row {y}");
    }
}

#[test]
fn lines_are_unlit_and_one_pixel_wide() {
    let mut line = quad(square(4.0, 0.0), Surface::Lines, matt(RED, 1.0));
    line.parts[0].faces = vec![Face::line(0, 1)];
    let mut scene = stage(vec![line]);
    scene.lights.clear();
    assert!((Picture::of(&scene, sized(200, 100)).red_area() - 40.0).abs() < 0.5);
}

#[test]
fn the_camera_rides_on_its_node() {
    let mut scene = creature("axiom: ~(move100, 5, 2) F @tip");
    let rider = scene.nodes.iter().position(|node| node.name.is_some()).unwrap();
    let moved = |scene: &Scene| {
        Picture::of(scene, sized(80, 60)).distance(&Picture::of(scene, Shot { at: 0.5, ..sized(80, 60) }))
    };
    let fixed = moved(&scene);
    scene.viewpoints[0].node = NodeId::new(rider);
    assert!(moved(&scene) < fixed / 20.0);
}

#[test]
fn a_long_creature_stays_in_the_picture_from_every_side() {
    let scene = creature("background: black\nview: 0, 0\naxiom: !(1) F ^ F(9)");
    for turn in [45.0, 90.0, 200.0] {
        let picture = Picture::of(&scene, Shot { turn, tilt: 10.0, ..sized(60, 60) });
        assert!(picture.red_area() > 10.0);
        assert!((0..60).all(|along| {
            [0, 59].iter().all(|&edge| picture.at(along, edge) == [0; 3] && picture.at(edge, along) == [0; 3])
        }));
    }
}

#[test]
fn a_contact_sheet_spreads_over_one_loop() {
    let scene = creature(WORM);
    let sheet = Picture::decode(&render::sheet(&scene, &sized(40, 30), 5, &Job::default()).unwrap());
    assert_eq!((sheet.width, sheet.pixels.len()), (120, 120 * 60));
    let last = Picture::of(&scene, Shot { at: 0.8 * 1.3, ..sized(40, 30) });
    assert!((0..40).all(|x| (0..30).all(|y| sheet.at(40 + x, 30 + y) == last.at(x, y))));
}

#[test]
fn a_contact_sheet_spreads_over_a_quick_beat_too() {
    let scene = creature("axiom: ~(path, 0.01 * sin(45 * t), 0, 0, 8) ~(swing001, 60, 0.5) F");
    let sheet = Picture::decode(&render::sheet(&scene, &sized(40, 30), 4, &Job::default()).unwrap());
    let second = Picture::of(&scene, Shot { at: 2.125, ..sized(40, 30) });
    assert!((0..40).all(|x| (0..30).all(|y| sheet.at(40 + x, y) == second.at(x, y))));
}

#[test]
fn an_orbit_shows_a_traveller_from_four_sides_whichever_way_it_goes_round() {
    for way in ["5", "-5"] {
        let scene = creature(&format!(
            "background: black\naxiom: ~(fly, {way} * sin(36 * t), 2, 5 * cos(36 * t), 10) &(90) c(red) !(0.3) F c(blue) F"
        ));
        let shot = Shot { orbit: true, ..sized(40, 40) };
        let sheet = Picture::decode(&render::sheet(&scene, &shot, 4, &Job::default()).unwrap());
        // How far to the right of its blue end its red end shows.
        let lead = |picture: &Picture, [left, top]: [usize; 2]| {
            let pixels = (0..1600).map(|index| (index % 40, picture.at(left + index % 40, top + index / 40)));
            pixels.map(|(x, [red, _, blue])| (x as f64 - 19.5) * (f64::from(red) - f64::from(blue))).sum::<f64>()
        };
        assert!(lead(&sheet, [0, 0]) * lead(&sheet, [0, 40]) < 0.0, "{way}");
        let film = play(&render::gif(&scene, &shot, Film { rate: 0.4, loss: 0 }, &Job::default()).unwrap());
        assert!(lead(&film[0].0, [0, 0]) * lead(&film[1].0, [0, 0]) < 0.0, "{way}");
    }
}

#[test]
fn a_swimmer_is_followed_by_its_middle_wherever_its_tilde_stands() {
    let [by_nose, by_middle] = [0, 3].map(|back| {
        let body = "~(wave001, 20, 1.2, carry=0.4, waves=1.5) Body\nBody : for i in 1..12 => !(0.3, 0.5) F(0.5)";
        let view = creature(&format!("axiom: &(90) ~(swim, water=thin) f(-{back}) {body}")).viewpoints.remove(0);
        view.position.distance(view.center)
    });
    assert!((by_nose / by_middle - 1.0).abs() < 0.15, "{by_nose} against {by_middle}");
}

/// What a viewer shows at each frame of a GIF, and for how many hundredths of a second.
fn play(bytes: &[u8]) -> Vec<(Picture, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(bytes).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let width = usize::from(decoder.width());
    let mut screen = Picture { width, pixels: vec![[0; 3]; width * usize::from(decoder.height())] };
    let show = |frame: gif::Frame| {
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        for (index, &[red, green, blue, alpha]) in frame.buffer.as_chunks().0.iter().enumerate() {
            if alpha > 0 {
                screen.pixels[(top + index / across) * width + left + index % across] = [red, green, blue];
            }
        }
        (screen.clone(), frame.delay)
    };
    decoder.into_iter().map(Result::unwrap).map(show).collect()
}

#[test]
fn a_gif_plays_one_whole_loop_and_leaves_no_trail() {
    let (scene, shot) = (creature(WORM), sized(120, 90));
    let [exact, lossy] =
        [0, 12].map(|loss| render::gif(&scene, &shot, Film { rate: 15.0, loss }, &Job::default()).unwrap());
    assert!(lossy.len() < exact.len() * 9 / 10);
    for (bytes, tolerance) in [(exact, 0.3), (lossy, 0.9)] {
        let (frames, mut clock) = (play(&bytes), 0);
        assert_eq!(frames.len(), 20);
        for (shown, delay) in frames {
            let truth = Picture::of(&scene, Shot { at: f64::from(clock) / 100.0, ..shot });
            assert!(shown.distance(&truth) < tolerance, "{}", shown.distance(&truth));
            assert!(truth.pixels.iter().zip(&shown.pixels).all(|(truth, shown)| truth[0] > 0 || shown == truth));
            clock += delay;
        }
        assert_eq!(clock, 130);
    }
}

#[test]
fn an_orbit_lasts_whole_loops_and_a_still_scene_is_one_frame() {
    let film = |grammar, orbit| {
        let shot = Shot { orbit, ..sized(24, 24) };
        play(&render::gif(&creature(grammar), &shot, Film { rate: 4.0, loss: 0 }, &Job::default()).unwrap())
    };
    assert_eq!(film(WORM, true).iter().map(|frame| frame.1).sum::<u16>(), 650);
    assert_eq!(film("axiom: F + F", false).len(), 1);
    let orbit = film("axiom: F + F", true);
    assert!(orbit.len() == 24 && orbit[0].0 != orbit[6].0);
}

/// A ball over level ground, seen from straight above.
fn ball_over_ground(settings: &str) -> Picture {
    let scene = creature(&format!("{settings}\nground: 0\nview: 0, 90\naxiom: f(1) c(red) o(ball) !(1) F(1)"));
    Picture::of(&scene, Shot { zoom: 0.3, ..sized(120, 120) })
}

#[test]
fn a_shadow_falls_away_from_the_light_and_has_a_soft_edge() {
    let [shaded, bare] = ["", "shadows: off"].map(ball_over_ground);
    let darkening = |x: usize, y: usize| f64::from(shaded.at(x, y)[1]) / f64::from(bare.at(x, y)[1]);
    // The light is up and to the left of the camera.
    let beyond: Vec<f64> = (12..44).map(|step| darkening(60 + 3 * step / 4, 60 + step)).collect();
    assert!(
        beyond.iter().any(|&share| share < 0.7) && beyond.iter().any(|share| (0.75..0.95).contains(share)),
        "{beyond:?}"
    );
    assert!((0..30).all(|x| (0..120).all(|y| darkening(x, y) > 0.99)));
}

#[test]
fn a_crease_is_darker_than_the_open_faces_beside_it() {
    let side = |x: f32| [vec3(0.0, -4.0, 0.0), vec3(x, -4.0, 4.0), vec3(x, 4.0, 4.0), vec3(0.0, 4.0, 0.0)];
    let mut scene = stage([-4.0, 4.0].map(|x| quad(side(x), Surface::Sheet, matt([0.8; 3], 1.0))).into());
    scene.lights[0] = Light { intensity: 0.0, ambient: 1.0, ..scene.lights[0] };
    scene.stage.shadows = true;
    let picture = Picture::of(&scene, Shot { zoom: 3.0, ..sized(200, 200) });
    let [fold, left, right] = [100, 60, 140].map(|x| i32::from(picture.at(x, 100)[0]));
    assert!(fold < left - 25 && left == right, "{fold} {left} {right}");
}

#[test]
fn fog_fades_things_into_the_background_by_its_distance() {
    for (fog, red) in [(None, 255), (Some(20.0), 127), (Some(10.0), 0)] {
        let mut scene = stage(vec![quad(square(4.0, 0.0), Surface::Flat, matt(RED, 1.0))]);
        scene.stage.fog = fog;
        assert_eq!(Picture::of(&scene, sized(200, 100)).at(100, 50)[0], red);
    }
}

#[test]
fn water_is_brighter_above_and_a_grey_is_flat() {
    let edge = |background: &str| {
        let picture = Picture::of(&creature(&format!("background: {background}\nview: 0, 0\naxiom: F")), sized(40, 41));
        [0, 20, 40].map(|y| picture.at(0, y))
    };
    let [above, level, below] = edge("navy");
    assert!(above[2] > 140 && level == [0, 0, 128] && below[2] < 110);
    assert_eq!([edge("white"), edge("gray")], [[[255; 3]; 3], [[128; 3]; 3]]);
}

#[test]
fn the_ground_has_its_soil_by_slope_and_fades_into_the_sky_with_no_edge() {
    let scene =
        creature("background: blue\nsoil: lime, red\nground: max(0, min(x, 1))\nview: 0, 3\naxiom: c(black) F(3)");
    let ground = &scene.shapes[scene.stage.ground.as_ref().unwrap().shape].mesh;
    for (point, color) in ground.points.iter().zip(&ground.colors).filter(|(point, _)| point.z.abs() < 0.5) {
        assert!(!(0.3..0.7).contains(&point.x) || color[0] > 0.7, "{point} {color:?}");
        assert!(!(-2.0..-0.5).contains(&point.x) || color[1] > 0.5, "{point} {color:?}");
    }
    let (fog, eye) = (scene.stage.fog.unwrap() as f32, scene.viewpoints[0].position.as_vec3());
    for way in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        assert!(ground.points.iter().any(|point| (point - eye).dot(way) > fog));
    }
}

#[test]
fn the_camera_can_be_aimed_at_a_mark_and_stays_on_it() {
    let scene =
        creature("background: black\naxiom: c(blue) ~(swing001, 40, 2) F(5) @tip c(red) f(-0.2) o(ball) !(0.4) F(0.4)");
    let node = NodeId::new(scene.nodes.iter().position(|node| node.name.is_some()).unwrap());
    for at in [0.3, 1.4] {
        let shot = Shot { at, turn: 70.0, zoom: 5.0, aim: Some(Aim { node, point: DVec3::ZERO }), ..sized(41, 41) };
        assert!(matches!(Picture::of(&scene, shot).at(20, 20), [150..=255, _, 0..100]));
    }
}

#[test]
fn a_traveller_is_always_in_sight_and_large() {
    let snake = "axiom: c(red) ~(walk, 4 * cos(40 * t), 5 * sin(40 * t), 9, bend=1) &(90) !(0.4) B\nB : for i in 1..30 => F(0.2)";
    let rover = "soil: blue\nview: 0, 2\nground: 1.5 * noise(x / 3, z / 3)\n\
                 axiom: c(red) ~(walk, 7 * cos(40 * t), 7 * sin(40 * t), 9) f(0.2) o(ball) !(1) F(1)";
    for grammar in [snake, rover] {
        let scene = creature(&format!("background: black\n{grammar}"));
        let areas = (0..9).map(|at| Picture::of(&scene, Shot { at: at.into(), ..sized(60, 60) }));
        let areas: Vec<_> = areas.map(|picture| picture.pixels.iter().filter(|pixel| pixel[0] > 100).count()).collect();
        assert!(areas.iter().all(|area| (30..3000).contains(area)), "{areas:?} {grammar}");
    }
}

#[test]
fn the_first_viewpoint_follows_one_traveller_unless_told_otherwise() {
    let (one, two) = ("[ ~(walk, 0, t, 4) F ]", "[ ~(walk, 0, t, 4) F ] [ ~(walk, 1, t, 4) F ]");
    for (view, axiom, first) in [
        ("30", one, "Follow"),
        ("30, 10, follow=0", one, "Whole course"),
        ("30, 10", two, "Whole course"),
        ("Follow = 1", two, "Follow"),
    ] {
        assert_eq!(creature(&format!("view: {view}\naxiom: {axiom}")).viewpoints[0].description, first);
    }
}

/// `UPDATE=1` rewrites the pictures in `tests/pictures`. Look at them before committing.
#[test]
fn pictures_are_as_they_were() {
    for name in ["wet", "beach", "glass", "painted"] {
        let path = |extension: &str| format!("{}/tests/pictures/{name}.{extension}", env!("CARGO_MANIFEST_DIR"));
        let scene = creature(&std::fs::read_to_string(path("lsys")).unwrap());
        let bytes = render::png(&scene, &Shot { at: 0.4, ..sized(200, 150) }, &Job::default()).unwrap();
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(path("png"), &bytes).unwrap();
        }
        let (drawn, kept) = (Picture::decode(&bytes), Picture::decode(&std::fs::read(path("png")).unwrap()));
        let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 24);
        let changed = drawn.pixels.iter().zip(&kept.pixels).filter(differs).count();
        assert!(
            drawn.distance(&kept) < 1.0 && changed < 300,
            "{name}: {} levels, {changed} pixels",
            drawn.distance(&kept)
        );
    }
}

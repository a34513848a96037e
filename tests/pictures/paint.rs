//! Paint, read back from the textures at the places where the meshes show them.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use undula::export::{self, Format, Templates};
use undula::expr::{BATCH, Moment, SkinPoints};
use undula::limits::Limit;
use undula::scene::{Image, Mapping, Texture};
use undula::vocabulary::Coordinate;
use undula::{Form, Job, Model, Options, Scene};

use crate::common::{error, messages, model, scene, scene_as};

/// A small piece of a painted surface.
struct Sample {
    point: Vec3,
    /// Of the side that is seen.
    normal: Vec3,
    area: f32,
    place: Vec2,
    texture: Arc<Texture>,
}

impl Sample {
    fn read(&self, image: &Image) -> Vec4 {
        let [x, y] = [0, 1].map(|axis| (self.place[axis] * image.size[axis] as f32) as usize);
        let texel = &image.levels[(y * image.size[0] + x) * image.channels..][..image.channels];
        Vec4::from([0, 1, 2, 3].map(|channel| texel.get(channel).map_or(1.0, |&level| f32::from(level) / 255.0)))
    }

    fn color(&self) -> Vec4 {
        self.read(&self.texture.color)
    }
}

/// Places about `pitch` apart on all that is painted, in the world at time 0.
fn samples(scene: &Scene, pitch: f32) -> Vec<Sample> {
    let mut samples = Vec::new();
    for (node, frame) in scene.nodes.iter().zip(scene.frames(0.0)) {
        for shape in node.shapes.iter().map(|&shape| &scene.shapes[shape]) {
            let points = scene.points(shape, 0.0);
            for part in 0..shape.mesh.parts.len() {
                let (Some(mapping), own) = (shape.mesh.mapping(part), shape.mesh.unweld(part)) else { continue };
                for corners in own.faces.iter().flat_map(|face| face.triangles()) {
                    let point = |at: u32| frame.transform_point3(points[own.points[at as usize].0 as usize].as_dvec3());
                    let ([a, b, c], [p, q, r]) =
                        (corners.map(|at| point(at).as_vec3()), corners.map(|at| own.coords[at as usize]));
                    let (normal, area) =
                        ((b - a).cross(c - a).normalize_or_zero(), (b - a).cross(c - a).length() / 2.0);
                    let count = (area / (pitch * pitch)).ceil();
                    samples.extend((0..count as u32).map(|step| {
                        let (out, across) =
                            (((step as f32 + 0.5) / count).sqrt(), (step as f32 * 0.618_034 + 0.5).fract());
                        let (point, place) = (a.lerp(b.lerp(c, across), out), p.lerp(q.lerp(r, across), out));
                        Sample { point, normal, area: area / count, place, texture: mapping.texture.clone() }
                    }));
                }
            }
        }
    }
    assert!(!samples.is_empty(), "nothing is painted");
    samples
}

/// Asserts that white paint on black is as bright as `expected` says, at each place for which it says.
fn assert_paints(axiom: &str, expected: impl Fn(&Sample) -> Option<f32>) {
    for form in [Form::default(), Format::Glb.form(false).unwrap()] {
        let samples = samples(&scene_as(&format!("shadows: off\naxiom: c(black) {axiom}"), form), 0.06);
        let judged: Vec<_> = samples.iter().filter_map(|sample| Some((sample, expected(sample)?))).collect();
        assert!(judged.len() > samples.len() / 4);
        for (sample, expected) in judged {
            assert!(
                (sample.color().x - expected).abs() < 0.04,
                "{axiom}: {} for {expected} at {}",
                sample.color().x,
                sample.point
            );
        }
    }
}

#[test]
fn a_formula_reads_the_point_in_the_turtles_frame_on_every_kind_of_surface() {
    for object in ["F(1) &(40) F(1)", "o(ball) F(2)", "o(cube) F(2)", "o(shell) F(2)", "{ f(2) +(100) f(0.5) }"] {
        // After the turn, the turtle's heading is the world's -X.
        assert_paints(&format!("f(3) +(90) ~(paint, white, y / 2) !(0.8) {object}"), |at| {
            Some((-at.point.x / 2.0).clamp(0.0, 1.0))
        });
    }
    assert_paints("~(mirror) ~(paint, white, 0.5 + x) o(cube) !(1) F", |at| Some(0.5 - at.point.x));
}

#[test]
fn u_runs_along_the_steps_to_the_furthest_tip_and_v_round_the_limb() {
    assert_paints("F(5) ~(paint, white, u) f(1) [ F(1) ] F(3)", |at| {
        (at.point.y > 6.0).then_some(((at.point.y - 5.0) / 4.0).min(1.0))
    });
    assert_paints("~(paint, white, u) -(90) f(1) +(90) f(1) F(2)", |at| Some(((at.point.y + 1.0) / 4.0).min(1.0)));
    for (mirror, right) in [("", 1.0), ("~(mirror)", -1.0)] {
        assert_paints(&format!("{mirror} ~(paint, white, v) !(1) F(3)"), |at| {
            let round = ((right * at.point.x).atan2(at.point.z) / std::f32::consts::TAU).rem_euclid(1.0);
            ((0.02..0.98).contains(&round) && (0.0..3.0).contains(&at.point.y)).then_some(round)
        });
    }
}

#[test]
fn u_runs_on_over_the_domes_of_a_fused_limb() {
    for fuse in ["", "~(fuse, 0.1)"] {
        let axiom = format!("~(paint, white, u) [ !(0) F(4) ] f(1) {fuse} !(1.6) F(1) F(1)");
        assert_paints(&axiom, |at| Some(at.point.y / 4.0));
    }
}

#[test]
fn edge_runs_out_to_the_free_edge_of_a_web_and_along_any_limb() {
    // Two upright ribs, 2 and 1 long, with a scallop between their tips.
    for web in ["~(web, scallop=0.3)", "~(web, scallop=0.3, thick=0.03)"] {
        let axiom = format!("~(paint, white, edge()) {web} !(0) [ ~(rib) F(2) ] -(90) f(2) +(90) ~(rib) F(1)");
        assert_paints(&axiom, |at| {
            let across = (at.point.x / 2.0).clamp(0.0, 1.0);
            Some((at.point.y / ((2.0 - across) * (1.0 - 1.2 * across * (1.0 - across)))).clamp(0.0, 1.0))
        });
    }
    for fuse in ["", "~(fuse, 0.1)"] {
        let axiom = format!("~(paint, white, edge()) {fuse} !(0.3) [ F F ] -(90) f(1) +(90) F F(3)");
        assert_paints(&axiom, |at| Some((at.point.y / if at.point.x < 0.5 { 2.0 } else { 4.0 }).clamp(0.0, 1.0)));
    }
    let (told, built) = messages("let edge = 0.8\naxiom: ~(paint, red, edge() > edge) F", Form::default());
    assert!(built && told.is_empty(), "{told}");
}

#[test]
fn later_paints_lie_over_earlier_ones_and_start_and_end_at_their_tildes() {
    let axiom = "!(0.5) F ~(paint, white, 0.4) F ~(paint, white, 0.5) F ~(paint, none) F";
    assert_paints(axiom, |at| {
        ((at.point.y - at.point.y.round()).abs() > 0.02).then(|| [0.0, 0.4, 0.7, 0.0, 0.0][at.point.y as usize])
    });
    assert_paints("~(paint, white, stripes(y, 0.25)) !(0.5) F(3)", |at| {
        let quarters = 4.0 * at.point.y.rem_euclid(1.0);
        ((quarters - quarters.round()).abs() > 0.05).then_some(f32::from(quarters < 1.0))
    });
}

#[test]
fn each_side_of_a_sheet_is_painted_by_its_own_normal() {
    let axiom = "~(paint, white, nz > 0) { f +(90) f +(90) f }";
    assert_paints(axiom, |at| Some(f32::from(at.normal.z > 0.0)));
    assert!(
        [1.0, -1.0]
            .iter()
            .all(|&side| samples(&scene(&format!("axiom: {axiom}")), 0.5).iter().any(|at| at.normal.z == side))
    );
}

#[test]
fn a_coil_does_not_paint_one_turn_over_another() {
    let coil = "~(paint, white, (y + 0.2) / 5) !(0.3) &(80) C\nC : for i in 1..90 => F(0.3) +(19.7) /(3.47)";
    assert_paints(coil, |at| Some(((at.point.y + 0.2) / 5.0).clamp(0.0, 1.0)));
}

fn cover(samples: &[&Sample]) -> f32 {
    samples.iter().map(|at| at.area * at.color().x).sum::<f32>() / samples.iter().map(|at| at.area).sum::<f32>()
}

#[test]
fn spots_have_their_cover_and_size_on_a_thin_arm_as_on_a_broad_back() {
    for share in [0.15, 0.3, 0.6] {
        let grammar = format!(
            "axiom: c(black) ~(paint, white, spots(0.2, {share})) [ !(0.25) -(90) f(2) F(8) ] o(ball) !(3) F(3)"
        );
        let samples = samples(&scene(&grammar), 0.025);
        let (arm, back): (Vec<_>, Vec<_>) = samples.iter().partition(|at| at.point.x > 1.7);
        assert!(
            [&arm, &back].iter().all(|part| (cover(part) / share - 1.0).abs() < 0.15),
            "{} {}",
            cover(&arm),
            cover(&back)
        );
        // No gap is as large as a few spots, and no spot as large as two.
        let (light, dark): (Vec<&Sample>, Vec<&Sample>) = back.iter().partition(|at| at.color().x > 0.5);
        let furthest = |from: &[&Sample], to: &[&Sample]| {
            let gap = |at: &&Sample| {
                to.iter().step_by(3).map(|other| other.point.distance(at.point)).fold(f32::MAX, f32::min)
            };
            from.iter().step_by(97).map(gap).fold(0.0, f32::max)
        };
        assert!(furthest(&dark, &light) < 0.4 && (0.07..0.2).contains(&furthest(&light, &dark)));
    }
}

#[test]
fn the_other_patterns_span_their_range_and_are_the_same_in_every_form() {
    for (pattern, mean) in [("maze(0.15)", 0.4..0.6), ("mottle(0.3)", 0.35..0.65), ("cells(0.3)", 0.3..0.8)] {
        let grammar = format!("axiom: c(black) ~(paint, white, {pattern}) !(1) ~(wave001, 1, 2) F F F F");
        let [keyed, skinned] =
            [Format::X3d, Format::Glb].map(|format| samples(&scene_as(&grammar, format.form(false).unwrap()), 0.03));
        let levels = || keyed.iter().map(|at| at.color().x);
        assert!(mean.contains(&cover(&Vec::from_iter(&keyed))), "{pattern}");
        assert!(levels().any(|level| level < 0.05) && levels().any(|level| level > 0.95), "{pattern}");
        let gap = |at: &Sample| {
            let twin = skinned
                .iter()
                .min_by(|a, b| a.point.distance_squared(at.point).total_cmp(&b.point.distance_squared(at.point)));
            (twin.unwrap().color().x - at.color().x).abs()
        };
        assert!(keyed.iter().step_by(keyed.len() / 60).map(gap).sum::<f32>() / 60.0 < 0.15, "{pattern}");
    }
}

#[test]
fn shine_glow_alpha_and_bump_become_maps() {
    let grammar =
        "axiom: c(black, shine=0.2) ~(paint, red, y / 2, shine=1, glow=0.5, alpha=0.4, bump=0.5) o(cube) !(2) F(2)";
    for at in
        samples(&scene(grammar), 0.2).iter().filter(|at| at.normal.y.abs() < 0.5 && (0.1..1.9).contains(&at.point.y))
    {
        let (Texture { shine, glow, normal, brightest, .. }, amount) = (&*at.texture, at.point.y / 2.0);
        let [shine, glow, normal] = [shine, glow, normal].map(|map| at.read(map.as_ref().unwrap()));
        let found = Vec4::new(
            at.color().w,
            shine.x,
            glow.x * brightest[0],
            (2.0 * normal - 1.0).truncate().truncate().length(),
        );
        // The surface rises by 0.5 in 2.
        let expected = Vec4::new(1.0 - 0.6 * amount, 0.2 + 0.8 * amount, 0.5 * amount * amount, 0.243);
        assert!(found.abs_diff_eq(expected, 0.03), "{found} for {expected}");
    }
}

fn textures(scene: &Scene) -> Vec<&Texture> {
    let mappings = scene.shapes.iter().flat_map(|shape| &shape.mesh.mappings).flatten();
    let mut seen = BTreeSet::new();
    mappings
        .filter(|mapping| seen.insert(Arc::as_ptr(&mapping.texture)))
        .map(|Mapping { texture, .. }| &**texture)
        .collect()
}

#[test]
fn like_limbs_are_shared_unless_their_paint_differs() {
    let crown = |amount: &str| {
        scene(&format!(
            "axiom: !(0.3) ~(paint, red, {amount}) A\nA : for i in 1..6 => [ /(60 * i) &(50) ~(wave100, 20, 2) F F F ]"
        ))
    };
    for (amount, shapes) in [
        ("u * v", 1),
        ("edge()", 1),
        ("y + ny", 1),
        ("spots(0.2)", 1),
        ("mottle(0.3)", 1),
        ("mottle(3)", 6),
        ("x + z", 6),
    ] {
        let scene = crown(amount);
        assert_eq!((scene.shapes.len(), textures(&scene).len()), (shapes, 1), "{amount}");
    }
}

#[test]
fn only_paint_costs_a_texture_and_a_seam_doubles_no_keyed_point() {
    let [bare, painted] =
        ["", "~(paint, red, u)"].map(|paint| scene(&format!("axiom: {paint} !(0.3) ~(wave001, 20, 2) F F F")));
    assert!(textures(&bare).is_empty());
    assert_eq!(bare.shapes[0].keyed_points(), painted.shapes[0].keyed_points());
    for format in Format::ALL.into_iter().filter(|format| ![Format::Wrz, Format::X3dz].contains(format)) {
        let scene =
            scene_as("axiom: ~(paint, red, u) [ F ] + [ F(2) ] + c(blue, shine=1) F(3)", format.form(false).unwrap());
        let bytes = export::write(&scene, format, &Templates::default(), &Job::default()).unwrap();
        assert_eq!(String::from_utf8_lossy(&bytes).matches("image/jpeg").count(), 1, "{format:?}");
    }
}

#[test]
fn a_texture_stays_within_its_limit_or_is_refused() {
    let build = |count: usize| {
        let mut job = Job::default();
        job.limits.set(Limit::Texels, 64 * 64);
        let grammar = format!("axiom: ~(paint, red, y / 9) o(cube) A\nA : for i in 1..{count} => F");
        Model::read("a.lsys", grammar.as_bytes(), &Options::default(), &job)?.scene(Form::default(), &job)
    };
    assert!(textures(&build(9).unwrap())[0].color.levels.len() <= 64 * 64 * 3);
    assert!(build(900).unwrap_err().0[0].message.contains("`texels` limit"));
}

#[test]
fn faults_in_a_paint_are_explained() {
    for (axiom, said) in [
        ("~(paint, rde, 1)", "did you mean `red`"),
        ("~(paint, 0.5)", "not a colour"),
        ("~(paint, red, spots(0))", "must be above 0"),
        ("~(paint, red, cells(u))", "cannot vary"),
        ("~(paint, red, sqrt(y - 0.5))", " at y = "),
        ("~(paint, red, t)", "`t`"),
        ("F(spots(1))", "needs a skin"),
        ("F(edge())", "black, edge() > 0.8)"),
    ] {
        let error = error(&format!("axiom: {axiom} F"));
        assert!(error.contains(said) && error.contains("test.lsys:1"), "{error}");
    }
    let (told, built) = messages("let u = 2\naxiom: ~(paint, red, u) F(u)", Form::default());
    assert!(built && told.contains("`u` is the place on the skin here"), "{told}");
}

#[test]
fn paint_runs_on_over_a_fused_skin_and_across_a_web() {
    let fork = "!(0.6) F(1.5) [ +(40) F(1.5) ] -(40) F(1.5)";
    assert_paints(&format!("~(fuse, 0.2) ~(paint, white, y / 3) {fork}"), |at| {
        Some((at.point.y / 3.0).clamp(0.0, 1.0))
    });
    // A paint on one limb keeps to it.
    assert_paints("~(fuse, 0.2) !(0.6) F(1.5) [ +(60) ~(paint, white) F(3) ] -(40) F(1.5)", |at| {
        (at.point.x < -1.0 || at.point.x > 0.3 || at.point.y < 0.9).then_some(f32::from(at.point.x < -1.0))
    });
    let fin =
        "~(web, scallop=0) !(0) [ ~(rib) F(2) ] [ -(90) f(1) +(90) ~(rib) F(2) ] [ -(90) f(2) +(90) ~(rib) F(2) ]";
    assert_paints(&format!("~(paint, white, v) {fin}"), |at| Some(at.point.x / 2.0));
    assert_paints(&format!("~(paint, white, y / 2) {fin}"), |at| Some(at.point.y / 2.0));
}

#[test]
fn a_fused_skin_is_darker_in_its_creases_alone() {
    let samples = samples(&scene("axiom: ~(fuse, 0.1) ~(paint, white) !(0.6) F(1.5) [ +(20) F(2) ] -(20) F(2)"), 0.04);
    let darkest = |place: &dyn Fn(Vec3) -> bool| {
        samples.iter().filter(|at| place(at.point)).map(|at| at.color().x).fold(1.0, f32::min)
    };
    let (crotch, open) = (darkest(&|at| at.x.abs() < 0.1 && at.y > 2.0), darkest(&|at| at.y < 1.0 || at.x.abs() > 0.6));
    assert!((0.4..0.85).contains(&crotch) && open > 0.98, "{crotch} and {open}");
}

#[test]
fn paint_is_as_fine_as_its_creature_is_seen() {
    let density = |text: &str| {
        let scene = scene(text);
        let texels: Vec<_> = samples(&scene, 0.004)
            .iter()
            .map(|at| (at.place * Vec2::from(at.texture.color.size.map(|side| side as f32))).as_uvec2().to_array())
            .collect();
        BTreeSet::from_iter(texels).len() as f32
    };
    let swimmer = "~(swim) ~(paint, red, u) !(0.1) ~(wave001, 40, 0.5, carry=0.4) F F F F";
    let (alone, amid) = (density(&format!("axiom: {swimmer}")), density(&format!("axiom: [ f(60) F ] {swimmer}")));
    // The tube has fewer sides in the larger scene, and so a little less skin.
    assert!((amid / alone - 1.0).abs() < 0.05, "{amid} texels against {alone}");
}

/// Places whose coordinates are all the same number, and on which a pattern is its cover.
struct Diagonal<'a>(&'a [f64]);

impl SkinPoints for Diagonal<'_> {
    fn coordinate(&self, _: Coordinate, values: &mut [f64]) {
        values.copy_from_slice(self.0);
    }

    fn pattern(&self, _: u64, covers: &[f64], values: &mut [f64]) {
        values.copy_from_slice(covers);
    }
}

#[test]
fn a_batch_has_the_values_and_the_faults_of_its_places() {
    let places: Vec<f64> = (0..BATCH).map(|place| place as f64 / 8.0 - 4.0).collect();
    for amount in [
        "-x ^ 2 % 3 - y / 7 * z + 1",
        "clamp(1 / x, 0, 1) + (sqrt(y) > 1) + sqrt(z) ^ 0",
        "x > 0 ? log(x) : if(1 / (x + 1), 2, 3)",
        "(x != 0 and 1 / x > 1) + 2 * (x == 0 or 1 / x < 1) + 4 * (not log(x + 2))",
        "-1 < x <= 2 * y < 3 >= sqrt(z + 3)",
        "curve(u, 0, v, 1, 0) + hypot(x, 2, z) + noise(x) + noise(x, y, 0.3) + random(x) + min(x, 1, log(y))",
        "spots(1, sqrt(x)) + cells(1)",
    ] {
        let model = model(&format!("axiom: ~(paint, red, {amount}) F"));
        let (formula, mut values) = (model.drawing.rig.tildes[0].formula("amount").unwrap(), [0.0; BATCH]);
        formula.eval_batch(&Diagonal(&places), &mut values);
        for (place, value) in places.iter().zip(values) {
            let alone = formula.eval(&Moment { skin: Some(&Diagonal(&[*place])), ..Moment::default() });
            assert_eq!(alone.ok(), Some(value).filter(|value| !value.is_nan()), "{amount} at {place}");
        }
    }
}

//! Keys for every point of a bending surface.

use glam::{DAffine3, Vec3};

use super::sample::{Keys, Subject};
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::base::limits::Limit;
use crate::body::{Influence, SkinnedMesh, Weight};
use crate::language::growth::Schedule;
use crate::motion::Linkage;

/// The most even samples that a motion asks for, for each key that it needs.
const KNOTS_TO_A_KEY: usize = 3;

/// Gives what each influence of a skin does to it, after a share of its linkage's period.
pub fn pose_skin<'a>(skin: &'a SkinnedMesh, linkage: &'a Linkage) -> impl Fn(f64) -> Vec<DAffine3> + 'a {
    let slots: Vec<[usize; 2]> =
        skin.influences.iter().map(|own| own.joints.map(|joint| linkage.slot(joint))).collect();
    move |cycle| {
        let pose = linkage.pose(cycle);
        let frame = |(influence, slots): (&Influence, &[usize; 2])| {
            influence.frame(|joint| pose[slots[usize::from(joint != influence.joints[0])]], linkage.origin(slots[1]))
        };
        skin.influences.iter().zip(&slots).map(frame).collect()
    }
}

/// The skin's points at keys between which none strays further than `tolerance`. The linkage must move.
/// There are none if they would hold more than `most` positions.
pub fn bake_vertices(
    skin: &SkinnedMesh,
    linkage: &Linkage,
    growth: Option<Schedule>,
    tolerance: f64,
    most: usize,
    job: &Job,
) -> Result<Option<Keys<Vec<Vec3>>>> {
    let frames = pose_skin(skin, linkage);
    let posed = |points: &SkinnedMesh, cycle: f64| {
        let stage = growth.map_or(0.0, |schedule| schedule.stage(cycle));
        Weight::skin(&points.form(stage), &points.weights, &frames(cycle))
    };
    let (probes, stray) = (skin.probes(), points_stray(tolerance));
    let (period, cost) = (linkage.period.unwrap_or(1.0), probes.mesh.points.len() + linkage.size() / 4);
    let stages = growth.into_iter().flat_map(|schedule| (0..=schedule.last).map(move |stage| schedule.cycle(stage)));
    if most < usize::MAX && linkage.detail() / KNOTS_TO_A_KEY * skin.mesh.points.len() > most {
        return Ok(None);
    }
    let subject = Subject { period, pose: |cycle| posed(&probes, cycle), stray, cost };
    let samples = subject.sample(linkage.knots().chain(stages), job)?;
    let kept = samples.choose(stray);
    if kept.len() * skin.mesh.points.len() > most {
        return Ok(None);
    }
    let advice = "use `skin: rigid`, `--bones`, or durations with a shorter common multiple";
    job.limits.check(Limit::Keys, (kept.len() * skin.mesh.points.len()) as f64, advice)?;
    Ok(Some(samples.pick(&kept, |sample| posed(skin, samples.cycles[sample]))))
}

/// Keys for `forms`, which are points at each stage from `first` on. They end when the points stop changing.
pub fn bake_forms(
    mut forms: Vec<Vec<Vec3>>,
    first: usize,
    schedule: Schedule,
    tolerance: f64,
) -> Option<Keys<Vec<Vec3>>> {
    let (stray, last) = (points_stray(tolerance), forms.last()?);
    let changing = forms.iter().rposition(|form| stray(last, last, 0.0, form) > 0.2)?;
    forms.drain(changing + 1..forms.len() - 1);
    let cycles = (first..first + forms.len()).map(|stage| schedule.cycle(stage)).collect();
    let samples = Keys { period: schedule.period, cycles, values: forms };
    Some(samples.pick(&samples.choose(stray), |sample| samples.values[sample].clone()))
}

/// How far the playback of keyed points is from the truth, in tolerances.
pub fn points_stray(tolerance: f64) -> impl Fn(&Vec<Vec3>, &Vec<Vec3>, f64, &Vec<Vec3>) -> f64 + Copy {
    move |from, to, share, truth| {
        let squares =
            from.iter().zip(to).zip(truth).map(|((a, b), truth)| a.lerp(*b, share as f32).distance_squared(*truth));
        f64::from(squares.fold(0.0, |most, square| if square > most { square } else { most })).sqrt() / tolerance
    }
}

//! Turns what any turtle draws into a [`Rig`]: it knows branches, chains and marks, and nothing of symbols.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::names::Names;
use super::{
    Anatomy, Arg, Command, Joint, JointId, JointRole, Mark, Material, MaterialId, Object, Polygon, Rig, Section,
    Segment, SegmentId, Setting, Size, Tilde, TildeId,
};
use crate::base::diag::{Diagnostic, Result, Span};
use crate::base::job::Job;
use crate::base::limits::{FURTHEST, Limit};
use crate::base::space::{Frame, orientation};
use crate::language::vocabulary::{Bones, Hub, Kind, TAIL_CARRY};

/// A step to draw, in rest space.
#[derive(Clone, Copy, Debug)]
pub struct NewSegment {
    pub start: DVec3,
    pub end: DVec3,
    /// A unit quaternion whose Y is the heading.
    pub rotation: DQuat,
    pub width: f64,
    pub object: Object,
    pub material: MaterialId,
    pub in_polygon: bool,
    pub span: Span,
}

/// Where the turtle stood as it came to a module, and how much it had drawn by then.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub position: DVec3,
    /// Open brackets.
    pub depth: u32,
    pub segments: u32,
    pub polygons: u32,
    pub marks: u32,
    pub joints: u32,
}

/// A file, read, derived and drawn.
#[derive(Clone, Debug)]
pub struct Drawing {
    pub rig: Rig,
    /// The length of the derived string.
    pub modules: usize,
    /// The iterations that were run.
    pub iterations: f64,
}

/// One iteration of a model, for growth.
#[derive(Clone, Debug)]
pub struct Generation {
    pub rig: Rig,
    /// One for each module, and one for the end.
    pub trail: Vec<Footprint>,
    /// For each module, the one of the iteration before that it came from. Empty for the axiom.
    pub parents: Vec<u32>,
}

/// The state that `[` saves.
#[derive(Default)]
struct Level {
    joint: JointId,
    mirrored: bool,
    /// Steps at this level get joints.
    chain: bool,
    /// Steps at deeper levels do too.
    tree: bool,
    /// That is for a verb other than a walker's, which may bend any of them.
    supple: bool,
    /// Only a walker's tree reaches this level. Flat steps here are fur and feathers, and get no joints.
    bristles: bool,
    /// A chain of this level runs up its branches.
    branches: bool,
    /// A chain of an outer level runs up this branch.
    waved: bool,
    /// The steps at this level are the body of a swimmer in thin water.
    swims: bool,
    last: Option<SegmentId>,
    /// The last step at this level or, until there is one, further out.
    parent: Option<SegmentId>,
    drawn: f64,
    way: f64,
    first_mark: u32,
    /// The last mark, while nothing has followed it. It gets a joint once something does.
    bare_mark: Option<usize>,
    /// Whether `joint` is a hub of this level that moves, and carries nothing yet.
    fresh_hub: bool,
    /// This level's entry in `Builder::scopes`, once a tilde stands inside it.
    scope: Option<usize>,
    bones: Vec<JointId>,
    tildes: Vec<TildeId>,
    /// Those of them whose chains go on.
    chains: Vec<TildeId>,
    /// Tildes at this level whose swelling side branches undo.
    swellings: Vec<TildeId>,
}

/// The marks of a branch that holds a tilde.
struct Scope {
    marks: Range<u32>,
    parent: Option<usize>,
}

/// Collects a model as a turtle walks. The turtle keeps its own position, and mirrors its own turns.
pub struct Builder<'a> {
    pub(super) job: &'a Job,
    pub(super) rig: Rig,
    level: Level,
    outer: Vec<Level>,
    scopes: Vec<Scope>,
    /// Each tilde outside placed models, its scope and the first mark after it.
    places: Vec<(TildeId, usize, u32)>,
    materials: FxHashMap<[u32; 9], MaterialId>,
    items: usize,
    /// For each joint below a stretch in a chain, what takes the turtle's space to rest space.
    warps: FxHashMap<JointId, DAffine3>,
}

impl<'a> Builder<'a> {
    pub fn new(setting: Setting, job: &'a Job) -> Self {
        let world = Joint { parent: JointId::WORLD, rest: Frame::IDENTITY, role: JointRole::World };
        Self {
            job,
            rig: Rig {
                setting,
                joints: vec![world],
                segments: Vec::new(),
                polygons: Vec::new(),
                marks: Vec::new(),
                tildes: Vec::new(),
                materials: Vec::new(),
                placements: Vec::new(),
                reposed: Vec::new(),
                bones: Vec::new(),
                anatomy: Anatomy::default(),
                stretched: FxHashMap::default(),
            },
            level: Level::default(),
            outer: Vec::new(),
            scopes: Vec::new(),
            places: Vec::new(),
            materials: FxHashMap::default(),
            items: 0,
            warps: FxHashMap::default(),
        }
    }

    /// The joint that carries the turtle now, for a polygon's corner.
    pub fn joint(&self) -> JointId {
        self.level.joint
    }

    /// Whether the turtle must swap left and right: it then turns the other way about its Y and Z.
    pub fn mirrored(&self) -> bool {
        self.level.mirrored
    }

    pub fn material(&mut self, material: Material) -> MaterialId {
        *self.materials.entry(material.key()).or_insert_with(|| {
            self.rig.materials.push(material);
            MaterialId::new(self.rig.materials.len() - 1)
        })
    }

    /// Counts a step of the turtle, once whatever it draws has been added.
    pub fn advance(&mut self, length: f64) {
        self.level.way += length.abs();
    }

    /// Where a point of the turtle's space rests, if it rides on `joint`.
    fn warp(&self, joint: JointId, point: DVec3) -> DVec3 {
        self.warps.get(&joint).map_or(point, |warp| warp.transform_point3(point))
    }

    /// Where a frame of the turtle's rests.
    pub(super) fn at_rest(&self, frame: Frame) -> Frame {
        let warped = self.warps.get(&self.joint()).map(|warp| *warp * frame.affine());
        warped.map_or(frame, |warped| Frame { origin: warped.translation, rotation: orientation(warped) })
    }

    /// Gives the last mark a joint, for what is about to follow it.
    pub fn follow_mark(&mut self) -> Result<()> {
        self.level.fresh_hub = false;
        let Some(index) = self.level.bare_mark.take() else { return Ok(()) };
        let Mark { rest, span, .. } = self.rig.marks[index];
        let joint = self.add_joint(rest, JointRole::Mark, span)?;
        (self.rig.marks[index].joint, self.rig.marks[index].carries) = (joint, true);
        Ok(())
    }

    /// Opens a branch at the turtle's position.
    pub fn open(&mut self, position: DVec3, span: Span) -> Result<()> {
        self.follow_mark()?;
        let depth = self.outer.len() as f64 + 1.0;
        self.job.limits.check(Limit::Brackets, depth, "nest fewer branches").map_err(|fault| fault.at(span))?;
        let Level { joint, parent, mirrored, way, tree, supple, .. } = self.level;
        let first_mark = self.rig.marks.len() as u32;
        let waved = self.level.waved || self.level.branches;
        let inner = Level { joint, parent, mirrored, way, chain: tree, tree, waved, first_mark, ..Level::default() };
        let inner = Level { supple, bristles: !supple, ..inner };
        let outer = std::mem::replace(&mut self.level, inner);
        for &tilde in outer.swellings.iter().rev() {
            let rotation = self.rig.joints[self.rig.tildes[tilde].hub].rest.rotation;
            let rider = self.add_joint(
                Frame { origin: self.warp(self.joint(), position), rotation },
                JointRole::Rider(tilde),
                span,
            )?;
            self.rig.tildes[tilde].riders.push(rider);
        }
        self.outer.push(outer);
        Ok(())
    }

    /// Closes the innermost branch, if one is open.
    pub fn close(&mut self) {
        if let Some(outer) = self.outer.pop() {
            let inner = std::mem::replace(&mut self.level, outer);
            self.seal(inner);
        }
    }

    /// Draws a step with a round section.
    pub fn draw(&mut self, stroke: NewSegment) -> Result<()> {
        self.draw_as(Section::CIRCLE, stroke)
    }

    pub fn draw_as(&mut self, mut section: Section, stroke: NewSegment) -> Result<()> {
        let NewSegment { start, end, rotation, mut width, object, material, in_polygon, span } = stroke;
        self.follow_mark()?;
        let id = SegmentId::new(self.rig.segments.len());
        if let Some(warp) = self.warps.get(&self.joint()) {
            self.rig.stretched.insert(id, Size { length: start.distance(end), width: width.abs(), section });
            let [right, up] = [DVec3::X, DVec3::Z].map(|axis| warp.transform_vector3(rotation * axis).length());
            let sides = [right * f64::from(section.shares[0]), up * f64::from(section.shares[1])];
            let larger = sides[0].max(sides[1]);
            (width, section.shares) = (width * larger, sides.map(|side| (side / larger) as f32));
        }
        let (Frame { origin: start, rotation }, end) =
            (self.at_rest(Frame { origin: start, rotation }), self.warp(self.joint(), end));
        self.admit(1, start.abs().max(end.abs()) + width.abs(), span)?;
        if self.level.chain && !(self.level.bristles && object.is_flat()) {
            let bone = self.add_joint(Frame { origin: start, rotation }, JointRole::Bone(id), span)?;
            self.level.bones.push(bone);
        }
        if !self.level.tildes.is_empty() {
            self.level.drawn += start.distance(end);
        }
        let follows = self.level.last.replace(id).filter(|&last| self.rig.segments[last].end == start);
        let (joint, width) = (self.level.joint, width.abs());
        let way = self.level.way;
        let (parent, depth) = (self.level.parent.replace(id), self.outer.len() as u32);
        let segment = Segment {
            start,
            end,
            rotation,
            width,
            section,
            object,
            material,
            joint,
            way,
            follows,
            parent,
            depth,
            in_polygon,
            span,
        };
        self.rig.segments.push(segment);
        Ok(())
    }

    /// Adds a polygon, unless it has fewer than three corners.
    pub fn polygon(&mut self, mut polygon: Polygon) -> Result<()> {
        polygon.corners.iter_mut().for_each(|(point, joint)| *point = self.warp(*joint, *point));
        if polygon.corners.len() >= 3 {
            let extent = polygon.corners.iter().map(|corner| corner.0.abs()).sum::<DVec3>();
            self.admit(polygon.corners.len(), extent / polygon.corners.len() as f64, polygon.span)?;
            self.rig.polygons.push(polygon);
        }
        Ok(())
    }

    pub fn mark(&mut self, name: Arc<str>, rest: Frame, span: Span) -> Result<()> {
        let (rest, carries) = (self.at_rest(rest), self.level.fresh_hub);
        self.admit(1, rest.origin.abs(), span)?;
        self.follow_mark()?;
        let mark = Mark { name, rest, joint: self.level.joint, carries, span };
        self.level.bare_mark = (mark.is_written() && !carries).then_some(self.rig.marks.len());
        self.rig.marks.push(mark);
        Ok(())
    }

    /// Places a tilde at the turtle's frame.
    pub fn tilde(&mut self, mut command: Command, frame: Frame) -> Result<()> {
        self.level.swims |= command.is_in_thin_water();
        if self.level.swims && command.verb.waves && command.arg("carry").is_none() {
            command.args.push(("carry", Arg::Number(TAIL_CARRY)));
        }
        self.follow_mark()?;
        let rest = self.at_rest(frame);
        self.admit(0, rest.origin.abs(), command.span)?;
        let id = TildeId::new(self.rig.tildes.len());
        let counted =
            self.job.limits.check(Limit::Tildes, id.index() as f64 + 1.0, "use fewer iterations, or fewer tildes");
        counted.map_err(|fault| fault.at(command.span))?;
        if command.verb.hub == Hub::Swims {
            self.add_joint(rest, JointRole::Hub(id), command.span)?;
        }
        let hub = self.add_joint(rest, JointRole::Hub(id), command.span)?;
        let scope = self.scope();
        self.places.push((id, scope, self.rig.marks.len() as u32));

        let reshapes = command.verb.hub == Hub::Stretches && self.reshape(command.factors(), frame);
        if command.verb.anchors {
            self.end_chains();
        }
        let level = &mut self.level;
        level.fresh_hub = matches!(command.hub_motion(), Hub::Swings | Hub::Moves | Hub::Travels | Hub::Swims);
        let mirrored = level.mirrored;
        level.mirrored ^= command.verb.hub == Hub::Mirrors;
        level.chain |= command.verb.bones != Bones::None;
        level.branches |= command.try_number("branches").is_some_and(|on| on > 0.0);
        level.tree |= command.verb.bones == Bones::Tree || level.branches;
        let is_walker = command.verb.walks || command.verb.stands;
        level.supple |= level.branches || (command.verb.bones == Bones::Tree && !is_walker);
        level.bristles &= command.verb.bones == Bones::None;
        if command.try_number("inherit") == Some(0.0) {
            level.swellings.push(id);
        }
        level.tildes.push(id);
        level.chains.extend((command.verb.bones != Bones::None).then_some(id));
        // `seal` completes the run and the ranges.
        let (bone, segment) = (level.bones.len(), self.rig.segments.len() as u32);
        self.rig.tildes.push(Tilde {
            command,
            hub,
            mirrored,
            run: -level.drawn,
            way: level.way,
            reshapes,
            riders: Vec::new(),
            material: None,
            depth: self.outer.len() as u32,
            chain: bone..bone,
            segments: segment..segment,
            joints_end: 0,
            tildes_end: 0,
            marks: Vec::new(),
        });
        Ok(())
    }

    /// Gives the last tilde a material.
    pub fn tint(&mut self, material: MaterialId) {
        self.rig.tildes.last_mut().into_iter().for_each(|tilde| tilde.material = Some(material));
    }

    /// Works a stretch at the turtle's `frame` into all that follows, if a joint that scaled would squash the motion of
    /// a chain that began before it. Says whether it did.
    fn reshape(&mut self, factors: DVec3, frame: Frame) -> bool {
        let outer = self.warps.get(&self.joint()).copied();
        let in_chain = || self.level.chains.iter().rev().any(|&id| self.rig.tildes[id].verb.bones == Bones::Chain);
        let reshapes = outer.is_some() || (factors != DVec3::splat(factors.x) && (self.level.waved || in_chain()));
        if reshapes {
            let own = frame.affine() * DAffine3::from_scale(factors) * frame.inverse().affine();
            self.warps.insert(self.joint(), outer.unwrap_or_default() * own);
        }
        reshapes
    }

    /// Ends the chains that have steps, unless a mark says where they end.
    fn end_chains(&mut self) {
        let Level { chains, bones, chain, tree, .. } = &mut self.level;
        chains.retain(|&id| {
            let tilde = &mut self.rig.tildes[id];
            let goes_on = tilde.chain.start == bones.len() || tilde.arg("end").is_some();
            tilde.chain.end = if goes_on { tilde.chain.start } else { bones.len() };
            goes_on
        });
        *chain = *tree || !chains.is_empty();
    }

    pub fn footprint(&self, position: DVec3) -> Footprint {
        let Rig { segments, polygons, marks, joints, .. } = &self.rig;
        let [depth, segments, polygons, marks, joints] =
            [self.outer.len(), segments.len(), polygons.len(), marks.len(), joints.len()].map(|count| count as u32);
        Footprint { position: self.warp(self.joint(), position), depth, segments, polygons, marks, joints }
    }

    /// What is drawn so far, for an early iteration that may lack the marks which tildes name. It cannot be simulated.
    pub fn unfinished(self) -> Rig {
        self.rig
    }

    /// Closes what is open, and finds the marks that tildes name.
    pub fn finish(mut self) -> Result<Rig> {
        while !self.outer.is_empty() {
            self.close();
        }
        let level = std::mem::take(&mut self.level);
        self.seal(level);

        let Self { mut rig, scopes, places, job, .. } = self;
        rig.adopt_rules();
        let is_own: Vec<_> = rig.marks.iter().map(|mark| rig.placement_at(mark.joint).is_none()).collect();
        let names = Names::new(rig.marks.iter().enumerate().filter(|&(index, _)| is_own[index]));
        for (id, scope, next_mark) in places {
            let tilde = &mut rig.tildes[id];
            let branches = || {
                std::iter::successors(Some(&scopes[scope]), |scope| scope.parent.map(|parent| &scopes[parent]))
                    .map(|scope| scope.marks.clone())
            };
            for (name, arg) in &tilde.command.args {
                match arg {
                    _ if tilde.command.verb.param(name).is_some_and(|param| param.kind == Kind::Text) => {}
                    Arg::Mark(reference) if *name == "end" => {
                        let mark = names.find_end(reference, next_mark..scopes[scope].marks.end)?;
                        let carried =
                            rig.bones[tilde.chain.clone()].partition_point(|&bone| bone <= rig.marks[mark].joint);
                        tilde.chain.end = tilde.chain.start + carried;
                        tilde.marks.push((reference.clone(), mark));
                    }
                    Arg::Mark(reference) => tilde.marks.push((reference.clone(), names.find(reference, branches())?)),
                    Arg::Formula(formula) => {
                        for reference in formula.marks() {
                            tilde.marks.push((reference.clone(), names.find(reference, branches())?));
                        }
                    }
                    Arg::Number(_) | Arg::Choice(_) | Arg::Color(_) => {}
                }
            }
        }
        for mark in rig.tildes.iter().flat_map(Tilde::watched_marks).map(|mark| &rig.marks[mark]) {
            let role = &mut rig.joints[mark.joint].role;
            *role = if mark.carries && *role == JointRole::Mark { JointRole::Goal } else { *role };
        }
        rig.anatomy = rig.find_anatomy()?;
        rig.anatomy.doubts(&rig).for_each(|doubt| job.remark(doubt));
        Ok(rig)
    }

    /// The current level's scope. Every open level gets one, the first time that a tilde stands inside it.
    fn scope(&mut self) -> usize {
        if self.level.scope.is_none() {
            let known = self.outer.iter().rposition(|level| level.scope.is_some());
            let mut parent = known.and_then(|index| self.outer[index].scope);
            for level in self.outer[known.map_or(0, |index| index + 1)..].iter_mut().chain([&mut self.level]) {
                self.scopes.push(Scope { marks: level.first_mark..level.first_mark, parent });
                parent = Some(self.scopes.len() - 1);
                level.scope = parent;
            }
        }
        self.level.scope.expect("the level was just given a scope")
    }

    fn seal(&mut self, level: Level) {
        let Some(scope) = level.scope else { return };
        let rig = &mut self.rig;
        self.scopes[scope].marks.end = rig.marks.len() as u32;
        let (first, tildes_end) = (rig.bones.len(), rig.tildes.len() as u32);
        rig.bones.extend(level.bones);
        for id in level.tildes {
            let tilde = &mut rig.tildes[id];
            tilde.run += level.drawn;
            let end = if tilde.chain.is_empty() { rig.bones.len() } else { first + tilde.chain.end };
            tilde.chain = first + tilde.chain.start..end;
            tilde.segments.end = rig.segments.len() as u32;
            tilde.joints_end = rig.joints.len() as u32;
            tilde.tildes_end = tildes_end;
        }
    }

    fn add_joint(&mut self, rest: Frame, role: JointRole, span: Span) -> Result<JointId> {
        let count = self.rig.joints.len();
        let advice = "use fewer tildes, or shorter chains";
        self.job.limits.check(Limit::Joints, count as f64, advice).map_err(|fault| fault.at(span))?;
        self.rig.joints.push(Joint { parent: self.level.joint, rest, role });
        if let Some(&warp) = self.warps.get(&self.level.joint) {
            self.warps.insert(JointId::new(count), warp);
        }
        self.level.joint = JointId::new(count);
        Ok(self.level.joint)
    }

    /// Counts `items` more things that reach as far as `extent` from the origin.
    pub(super) fn admit(&mut self, items: usize, extent: DVec3, span: Span) -> Result<()> {
        self.items += items;
        if !extent.cmple(DVec3::splat(FURTHEST)).all() {
            return Err(Diagnostic::error(format!("the model grows past the size limit of {FURTHEST:e}"))
                .at(span)
                .hint("use smaller lengths and widths, or fewer iterations")
                .into());
        }
        self.job.proceed()?;
        let counted = self.job.limits.check(Limit::Segments, self.items as f64, "use fewer iterations");
        Ok(counted.map_err(|fault| fault.at(span))?)
    }
}

//! Stand-ins for what other stages do not offer yet.
#![allow(dead_code)]
use crate::diag::{Diagnostic, Result, Span};
use crate::rig::{Builder, Command, Rig};
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub segments: u32,
}
pub struct Generation {
    pub rig: Rig,
    pub trail: Vec<Footprint>,
    pub parents: Vec<u32>,
}
impl Builder<'_> {
    pub(crate) fn no_footprint(&self, _: glam::DVec3) -> Footprint {
        Footprint::default()
    }
}
pub fn command(_: &str, span: Span, _: u64, _: &crate::Job) -> Result<Command> {
    Err(Diagnostic::error("tildes cannot be read here yet").at(span).into())
}

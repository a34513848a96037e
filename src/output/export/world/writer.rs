//! A world as it is being written.

use serde_json::Value;

use super::defined::Defined;
use super::order::Tree;
use super::routes::Routes;
use crate::base::diag::Result;
use crate::base::job::Job;
use crate::output::export::templates::{Printer, Stretch};
use crate::scene::Scene;
use crate::scene::shadows::BlobShadow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Vrml97,
    /// X3D in VRML's syntax.
    Classic,
    /// X3D as XML.
    Xml,
}

pub struct Writer<'a> {
    pub scene: &'a Scene,
    pub encoding: Encoding,
    /// What joins the parts of a name that a route may hold. No mark has it.
    pub dash: char,
    pub patches: &'a [BlobShadow],
    pub job: &'a Job,
    pub printer: &'a Printer<'a>,
    pub tree: &'a Tree,
    pub defined: Defined<'a>,
    pub routes: Routes,
    pub nodes_done: usize,
    pub out: Vec<u8>,
}

impl Writer<'_> {
    /// Writes the template of `piece`, calling `fill` with the name of each slot that it comes to.
    pub fn print(
        &mut self,
        piece: &str,
        values: Value,
        mut fill: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        self.job.proceed()?;
        self.printer.print(piece, values, |stretch| match stretch {
            Stretch::Text(text) => {
                self.out.extend_from_slice(text);
                Ok(())
            }
            Stretch::Slot(name) => fill(self, name),
        })
    }
}

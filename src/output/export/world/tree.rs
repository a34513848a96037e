//! The tree of `Transform`s, and the viewpoints that ride on it.

use glam::DVec3;
use serde_json::json;

use super::Encoding;
use super::fields::{unless, vector};
use super::order::Child;
use super::writer::Writer;
use crate::base::diag::{Diagnostic, Result};
use crate::output::export::numbers::{self, decimals_for};
use crate::output::export::templates::{one_line, slot};
use crate::scene::{NodeId, Scene, Viewpoint};

/// The words that VRML97 or classic X3D does not allow as names.
const KEYWORDS: &str = "AS COMPONENT DEF EXPORT EXTERNPROTO FALSE IMPORT IS META NULL PROFILE PROTO ROUTE TO TRUE UNIT \
                        USE eventIn eventOut exposedField field initializeOnly inputOnly inputOutput outputOnly";

impl Writer<'_> {
    pub(super) fn children(&mut self, node: NodeId) -> Result<()> {
        let shapes = &self.scene.nodes[node].shapes;
        for &shape in shapes {
            self.shape(shape, shapes.len() == 1 && self.tree.0[node.index()].is_empty())?;
        }
        self.tree.0[node.index()].iter().try_for_each(|&child| match child {
            Child::Node(child) => self.transform(child),
            Child::Viewpoint(index) => self.viewpoint(&self.scene.viewpoints[index]),
        })
    }

    fn transform(&mut self, id: NodeId) -> Result<()> {
        self.nodes_done += 1;
        if self.nodes_done.is_multiple_of(256) {
            self.job.step("writing", self.nodes_done, self.scene.nodes.len())?;
        }
        let node = &self.scene.nodes[id];
        let name =
            node.name.as_deref().map_or_else(|| format!("node{}{}", self.dash, id.0), |mark| self.mark_name(mark));
        let moves = self.routes.place(&name, &node.placement, DVec3::ZERO, node.decimals);
        let start = node.placement.start;
        let values = json!({
            "name": (moves || node.name.is_some()).then_some(name),
            "mark": node.name.is_some(),
            "translation": unless("0 0 0", vector(start.translation, node.decimals)),
            "rotation": unless("0 0 1 0", numbers::text(|out| out.rotation(start.rotation))),
            "scale": unless("1 1 1", numbers::text(|out| out.scale(start.scale.to_array()))),
            "empty": node.shapes.is_empty() && self.tree.0[id.index()].is_empty(),
            "children": slot("children"),
        });
        self.print("transform", values, |writer, _| writer.children(id))
    }

    fn mark_name(&self, mark: &str) -> String {
        if self.encoding == Encoding::Xml || !KEYWORDS.split(' ').any(|keyword| keyword == mark) {
            return mark.into();
        }
        let name = format!("{mark}{}mark", self.dash);
        let note = format!("`{mark}` is a keyword of VRML, so in its syntax the mark is named `{name}`");
        self.job.remark(Diagnostic::note(note).hint("give the mark another name to have it the same in every format"));
        name
    }

    fn viewpoint(&mut self, view: &Viewpoint) -> Result<()> {
        let decimals = decimals_for(view.position.distance(view.center), 5);
        let values = json!({
            "x3d": self.encoding != Encoding::Vrml97,
            "description": one_line(&view.description),
            "position": vector(view.position, decimals),
            "orientation": numbers::text(|out| out.rotation(view.orientation)),
            "center": vector(view.center, decimals),
            "field_of_view": numbers::text(|out| out.number(view.field_of_view, Scene::TURN_DECIMALS)),
        });
        self.print("viewpoint", values, |_, _| Ok(()))
    }
}

//! The order in which nodes and viewpoints are written.

use crate::scene::{NodeId, Scene};

#[derive(Clone, Copy)]
pub enum Child {
    Node(NodeId),
    Viewpoint(usize),
}

/// What each node holds, other than shapes, in the order to write it.
pub struct Tree(pub Vec<Vec<Child>>);

impl Tree {
    /// A viewer starts at the first viewpoint in the file, so branches go in the order of the viewpoints in them.
    pub fn of(scene: &Scene) -> Self {
        let mut children = vec![Vec::new(); scene.nodes.len()];
        let mut first_view = vec![usize::MAX; scene.nodes.len()];
        for (index, view) in scene.viewpoints.iter().enumerate() {
            children[view.node.index()].push(Child::Viewpoint(index));
            let mut node = view.node;
            while first_view[node.index()] > index {
                first_view[node.index()] = index;
                node = scene.nodes[node].parent;
            }
        }
        for (index, node) in scene.nodes.iter().enumerate().skip(1) {
            children[node.parent.index()].push(Child::Node(NodeId::new(index)));
        }
        for children in &mut children {
            children.sort_by_key(|&child| match child {
                Child::Node(node) => first_view[node.index()],
                Child::Viewpoint(index) => index,
            });
        }
        Self(children)
    }
}

//! W3 in `k`, for goals on standard input. Prints the share solved and the microseconds per solve.

use std::f64::consts::FRAC_PI_3;
use std::time::Instant;

use k::{InverseKinematicsSolver, Isometry3, JointType, NodeBuilder, Translation3, Vector3};

fn main() {
    let nodes: Vec<k::Node<f64>> = (0..=20)
        .map(|index| {
            let axis = [Vector3::x_axis(), Vector3::y_axis(), Vector3::z_axis()][index % 3];
            let node = NodeBuilder::new().translation(Translation3::new(0.0, index.min(1) as f64, 0.0));
            let hinge = |node: NodeBuilder<f64>| {
                node.joint_type(JointType::Rotational { axis }).limits(Some((-FRAC_PI_3..=FRAC_PI_3).into()))
            };
            if index < 20 { hinge(node) } else { node }.into_node()
        })
        .collect();
    nodes.windows(2).for_each(|pair| pair[1].set_parent(&pair[0]));
    let arm = k::SerialChain::from_end(&nodes[20]);
    let solver = k::JacobianIkSolver::new(0.02, 0.02, 0.8, 200);
    let place_alone = k::Constraints { rotation_x: false, rotation_y: false, rotation_z: false, ..Default::default() };

    let goal =
        |line: String| Vector3::from_iterator(line.split(' ').map(|number| number.parse::<f64>().expect("a number")));
    let goals: Vec<Vector3<f64>> = std::io::stdin().lines().map_while(Result::ok).map(goal).collect();
    let start = Instant::now();
    let solved = goals.iter().filter(|goal| {
        // It cannot start from the straight chain, which is singular.
        arm.set_joint_positions_clamped(&[0.05; 20]);
        let target = Isometry3::translation(goal.x, goal.y, goal.z);
        solver.solve_with_constraints(&arm, &target, &place_alone).is_ok()
            && (arm.end_transform().translation.vector - **goal).norm() <= 0.02
    });
    let share = solved.count() as f64 / goals.len() as f64;
    println!("{share} {}", 1e6 * start.elapsed().as_secs_f64() / goals.len() as f64);
}

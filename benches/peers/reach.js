// W3 in `three` or `closed-chain-ik`, as the argument says, for goals on standard input.
// Prints the share solved and the microseconds per solve.
import { readFileSync } from "node:fs";

const LIMIT = Math.PI / 3;
const TOLERANCE = 0.02;
const HINGES = Array.from({ length: 20 }, (_, index) => index);

/** @returns {Promise<(goal: number[]) => boolean>} */
async function three() {
  const { Bone, Skeleton, SkinnedMesh, Vector3 } = await import("three");
  const { CCDIKSolver } = await import("three/addons/animation/CCDIKSolver.js");
  const [mesh, target, bones] = [new SkinnedMesh(), new Bone(), [...HINGES, 20].map(() => new Bone())];
  bones.slice(1).forEach((bone, index) => bones[index].add(bone).children[0].position.setY(1));
  mesh.add(bones[0], target).bind(new Skeleton([...bones, target]));
  const links = HINGES.toReversed().map((index) => {
    const rotationMax = new Vector3().setComponent(index % 3, LIMIT);
    return { index, rotationMin: rotationMax.clone().negate(), rotationMax };
  });
  const [solver, tip] = [new CCDIKSolver(mesh, [{ target: 21, effector: 20, links, iteration: 1 }]), new Vector3()];
  return (goal) => {
    bones.forEach((bone) => bone.quaternion.identity());
    target.position.fromArray(goal);
    mesh.updateMatrixWorld(true);
    for (let round = 0; round < 500; round++) {
      solver.update();
      if (tip.setFromMatrixPosition(bones[20].matrixWorld).distanceTo(target.position) <= TOLERANCE) return true;
    }
    return false;
  };
}

/** @returns {Promise<(goal: number[]) => boolean>} */
async function closedChain() {
  const { DOF, Goal, Joint, Link, Solver } = await import("closed-chain-ik/src/core/index.js");
  const [links, target] = [[...HINGES, 20].map(() => new Link()), new Goal()];
  const joints = HINGES.map((index) => {
    const joint = new Joint();
    joint.setDoF([DOF.EX, DOF.EY, DOF.EZ][index % 3]);
    joint.setMinLimits(-LIMIT);
    joint.setMaxLimits(LIMIT);
    links[index].addChild(joint);
    joint.addChild(links[index + 1]);
    links[index + 1].setPosition(0, 1, 0);
    return joint;
  });
  target.setGoalDoF(DOF.X, DOF.Y, DOF.Z);
  target.makeClosure(links[20]);
  const tuning = {
    maxIterations: 500,
    translationConvergeThreshold: TOLERANCE,
    translationErrorClamp: 4,
    dampingFactor: 2,
    divergeThreshold: 20,
  };
  const [solver, tip] = [Object.assign(new Solver(links[0]), tuning, { restPoseFactor: 0 }), [0, 0, 0]];
  return (goal) => {
    joints.forEach((joint) => joint.setDoFValues(0));
    target.setPosition(...goal);
    solver.solve();
    links[20].getWorldPosition(tip);
    return Math.hypot(...tip.map((part, axis) => part - goal[axis])) <= TOLERANCE;
  };
}

const solve = await (process.argv[2] === "three" ? three : closedChain)();
const goals = readFileSync(0, "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split(" ").map(Number));
// The first round is for the compiler to warm up on.
goals.forEach(solve);
const start = performance.now();
console.log(goals.filter(solve).length / goals.length, (1000 * (performance.now() - start)) / goals.length);

// W1 or W2 in `lindenmayer`, as the argument says. Prints the count of modules.
import LSystem from "lindenmayer";

/** @param {{ part: { s: number } }} module */
const fork = ({ part: { s } }) => [
  { symbol: "F", s },
  ...["+", "-"].flatMap((turn) => [{ symbol: "[" }, { symbol: turn }, { symbol: "A", s: s * 0.7 }, { symbol: "]" }]),
];

const plain = process.argv[2] === "w1";
const system = new LSystem(
  plain
    ? { axiom: "X", productions: { X: "F-[[X]+X]+F[+FX]-X", F: "FF" } }
    : { axiom: [{ symbol: "A", s: 1 }], productions: { A: fork } },
);
system.iterate(plain ? 10 : 18);
console.log(system.getRaw().length);

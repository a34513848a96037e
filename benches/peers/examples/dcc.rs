//! W1 in `dcc-lsystem`. Prints the count of modules.

use std::collections::BTreeMap;

fn main() {
    let mut builder = dcc_lsystem::LSystemBuilder::new();
    let tokens: BTreeMap<char, _> = "XF+-[]".chars().map(|symbol| (symbol, builder.token(symbol))).collect();
    let word = |text: &str| text.chars().map(|symbol| tokens[&symbol]).collect();
    builder.axiom(word("X"));
    builder.transformation_rule(tokens[&'X'], word("F-[[X]+X]+F[+FX]-X"));
    builder.transformation_rule(tokens[&'F'], word("FF"));
    let mut system = builder.finish();
    system.step_by(10);
    println!("{}", system.get_state().len());
}

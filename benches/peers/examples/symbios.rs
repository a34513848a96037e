//! W1 or W2 in `symbios`, as the argument says. Prints the count of modules.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (axiom, rules, iterations): (_, &[&str], _) = match std::env::args().nth(1).as_deref() {
        Some("w1") => ("X", &["X -> F - [ [ X ] + X ] + F [ + F X ] - X", "F -> F F"], 10),
        _ => ("A(1)", &["A(s) -> F(s) [ + A(s * 0.7) ] [ - A(s * 0.7) ]"], 18),
    };
    let mut system = symbios::System::new();
    system.max_capacity = 1 << 24;
    rules.iter().try_for_each(|rule| system.add_rule(rule))?;
    system.set_axiom(axiom)?;
    system.derive(iterations)?;
    println!("{}", system.state.len());
    Ok(())
}

//! The `undula` command.

fn main() -> std::process::ExitCode {
    undula::cli::run()
}

//! The `undula` command: reads the call, fetches the files, and hands the work to the library.

mod build;
mod console;
mod info;
mod live;
mod output;
mod picture;
mod show;
mod source;
mod templates;
mod text;
mod values;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, ValueHint};
use clap_complete::Shell;

use crate::app::{lsp, serve};
use crate::base::limits::Limits;
use console::{Console, Outcome};
use source::{LimitOptions, Reading};
use templates::TemplateFolder;

/// A few lines of text in, a living 3D creature out.
#[derive(Parser)]
#[command(
    name = "undula",
    version,
    max_term_width = 120,
    after_help = "\
Examples:
  undula serve                          Open the studio on the built-in creatures
  undula show octopus > mine.lsys       Start a creature of your own
  undula build mine.lsys -o mine.glb    Write it as a world
  undula render mine.lsys -o mine.gif   Film one loop of it

Exit status: 0 done, 1 the input is at fault, 2 the call is."
)]
enum Command {
    /// Write a creature as a 3D world: VRML97, X3D, glTF or a web page
    #[command(after_help = "\
Examples:
  undula build octopus                               Write octopus.x3d
  undula build mine.lsys -o mine.wrl -o mine.glb     Two formats at once
  undula build anemone -D arms=30 -o anemone.html    One page to mail
  undula build tree.ls -n 6 --grow 8                 An Lparser tree that grows
  undula build avatar --track walk.csv               A person from a tracked head and hand
  undula build crab --at 2 --size 80 -o crab.stl     One moment, for a 3D printer
  undula build - --format wrl < mine.lsys > out.wrl  In a pipe")]
    Build(build::Build),
    /// Edit and watch creatures in a browser
    #[command(after_help = "\
Examples:
  undula serve                          The built-in creatures
  undula serve creatures --port 8080    The grammars in a folder")]
    Serve(Serve),
    /// Draw a creature as a PNG, a looping GIF or the lines of an SVG
    #[command(after_help = "\
Examples:
  undula render octopus --at 1.5                     Write octopus.png
  undula render octopus -o octopus.gif               One seamless loop
  undula render mine.lsys --frames 12 -o sheet.png   Twelve moments side by side
  undula render tree.ls --orbit -o tree.gif          Once round it
  undula render octopus --vary 9                     Nine relatives, and the flags of each
  undula render dragon.lsys -o dragon.svg            Strokes for a pen plotter
  undula render spider --turn 90 --tilt 20           From the side, and higher")]
    Render(picture::Render),
    /// Drive a creature with lines of JSON, and read back where it is
    #[command(
        after_help = r#"Each line is an object, and is answered with one. All but `dt` are optional, and hold until changed or set to null:
  {"dt": 0.02, "marks": {"ball": [1, 2, 0]}, "velocity": [0, 0, 1.5], "clip": "run",
   "track": {"head": [x, y, z, qx, qy, qz, qw]}}

Examples:
  echo '{"dt": 1, "marks": {"ball": [1, -4, 2]}}' | undula live hunter
  echo '{"dt": 2, "velocity": [1, 0, 0]}' | undula live spider --joints"#
    )]
    Live(live::Live),
    /// Print the derived string
    #[command(after_help = "\
Examples:
  undula expand plant.lsys -n 2
  undula expand plant.lsys -n 10 --count
  echo 'axiom: F[+F]F' | undula expand -")]
    Expand(text::Expand),
    /// Count and measure a creature
    #[command(after_help = "\
Examples:
  undula info octopus
  undula info fractals.l --entry Koch1 --json")]
    Info(info::Info),
    /// Build grammars and report their faults, without writing anything
    #[command(after_help = "\
Examples:
  undula check *.lsys
  undula check avatar --track walk.csv")]
    Check(text::Check),
    /// Turn an Lparser or Fractint file into an .lsys grammar that draws the same
    #[command(after_help = "\
Examples:
  undula convert tree.ls -o tree.lsys
  undula convert fractals.l --entry Koch1 -o koch.lsys")]
    Convert(text::Convert),
    /// Print a built-in creature, library part or template, or list them
    #[command(after_help = "\
Examples:
  undula show                       List them
  undula show octopus > mine.lsys   Copy a creature
  undula show limbs > mine.lsys     Copy the parts of `include: limbs`")]
    Show {
        /// What to print
        name: Option<String>,
    },
    /// Serve an editor: errors, completion, help and renaming, by the Language Server Protocol
    #[command(after_help = "\
Examples:
  undula lsp                       What an editor starts
  undula lsp --limit modules=1e6   Give up sooner on a large grammar")]
    Lsp(Lsp),
    /// Print a script that completes commands in a shell
    #[command(after_help = "\
Examples:
  source <(undula completions bash)
  undula completions fish > ~/.config/fish/completions/undula.fish")]
    Completions { shell: Shell },
}

#[derive(Args)]
struct Serve {
    /// A folder of grammars, one grammar, or a built-in creature's name [default: the built-in creatures]
    #[arg(value_name = "FILE|DIR", value_hint = ValueHint::AnyPath)]
    path: Option<PathBuf>,
    /// Listen on this port; 0 takes any [default: the folder's usual port, or the next free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    templates: TemplateFolder,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
struct Lsp {
    /// Talk on standard input and output, as it always does; some editors say so
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    limits: LimitOptions,
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let plain = |work: &dyn Fn() -> Outcome| Console::run(Limits::default(), |_| work());
    ExitCode::from(match Command::parse() {
        Command::Build(build) => Console::run(build.source.reading.limits(), |console| build.run(console)),
        Command::Serve(serve) => Console::run(serve.reading.limits(), |console| serve.run(console)),
        Command::Render(render) => Console::run(render.source.reading.limits(), |console| render.run(console)),
        Command::Live(live) => Console::run(live.source.reading.limits(), |console| live.run(console)),
        Command::Expand(expand) => Console::run(expand.source.reading.limits(), |console| expand.run(console)),
        Command::Info(info) => Console::run(info.source.reading.limits(), |console| info.run(console)),
        Command::Check(check) => check.run(),
        Command::Convert(old) => Console::run(old.source.reading.limits(), |console| old.run(console)),
        Command::Show { name } => plain(&|| show::show(name.as_deref())),
        Command::Lsp(lsp) => plain(&|| lsp.run()),
        Command::Completions { shell } => plain(&|| completions(shell)),
    })
}

impl Serve {
    fn run(&self, console: &Console) -> Outcome {
        let server = serve::Server::bind(serve::Config {
            path: self.path.clone(),
            port: self.port,
            options: self.reading.options(&console.job)?,
            limits: self.reading.limits(),
            templates: self.templates.read(&console.job)?.0,
        })?;
        console.settle();
        console::print_line(&server.url())?;
        Ok(server.run()?)
    }
}

impl Lsp {
    fn run(&self) -> Outcome {
        let library = dirs::cache_dir().map(|cache| cache.join("undula").join("lib"));
        let config = lsp::Config { limits: self.limits.get(), reads_disk: true, library };
        Ok(lsp::serve(std::io::stdin().lock(), std::io::stdout(), config)?)
    }
}

fn completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "undula", &mut script);
    console::print(&[&script])
}

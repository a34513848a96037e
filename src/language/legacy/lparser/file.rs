//! The lines of both dialects.

use super::Start;
use super::symbols::Lexer;
use crate::base::diag::{Diagnostic, Error, Result, Span};
use crate::base::job::Job;
use crate::language::input::Choices;
use crate::language::legacy::Format;
use crate::language::legacy::rewrite::Rules;
use crate::language::legacy::system::MOST_FAULTS;
use crate::language::legacy::text::{Piece, is_blank, leading_number};
use crate::language::rig::Object;

const KEYWORDS: [&str; 13] = [
    "recursion",
    "angle",
    "thickness",
    "min_thickness",
    "axiom",
    "rule",
    "color",
    "shape",
    "mutation",
    "poly_limit",
    "switch_yz",
    "trace",
    "no_wait",
];

/// A file whose axiom and successors are still text.
struct Lines<'a> {
    start: Start,
    depth: (f64, Span),
    axiom: Option<Piece<'a>>,
    rules: Vec<(Piece<'a>, Piece<'a>)>,
    faults: Vec<Diagnostic>,
    remarks: Vec<Diagnostic>,
}

/// The turtle's start, the rules, the depth and where it stands.
pub fn read(whole: Piece, options: &Choices, job: &Job) -> Result<(Format, Rules, f64, Span)> {
    if let Some(entry) = &options.entry {
        let fault = Diagnostic::error(format!("there is no entry named `{entry}`: an Lparser file holds one system"));
        return Err(fault.hint("leave out `--entry`").into());
    }
    let first = whole.lines('#').next().unwrap_or(whole.split_at(0).0);
    let positional = leading_number(first.text).is_some();
    let mut lines = Lines::new(positional, first.span());
    if positional {
        lines.positional(whole);
    } else {
        lines.keywords(whole);
    }
    let Lines { start, depth, axiom, rules, mut faults, remarks } = lines;
    remarks.into_iter().take(MOST_FAULTS).for_each(|remark| job.remark(remark));
    if axiom.is_none() && faults.is_empty() {
        let hint = if positional {
            "the first four lines are the depth, the angle, the thickness and the axiom"
        } else {
            "add a line such as `axiom F`"
        };
        faults.push(Diagnostic::error("this file has no axiom").at(first.span()).hint(hint));
    }
    let Some(axiom) = axiom.filter(|_| faults.is_empty()) else { return Err(Error(faults)) };

    let heads = || rules.iter().filter_map(|(head, _)| head.first());
    let strings = rules.iter().map(|&(_, successor)| successor).chain([axiom]);
    let mut lexer = Lexer::new(positional, heads().collect(), strings, job);
    let axiom = lexer.atoms(axiom)?;
    let mut seen = rustc_hash::FxHashSet::default();
    let mut successors = Vec::new();
    for (symbol, &(head, successor)) in heads().zip(&rules) {
        if seen.insert(symbol) {
            successors.push((symbol, lexer.atoms(successor)?));
        } else {
            lexer.warn(format!("this rule never applies: the first for `{symbol}` wins"), head, "delete one of them");
        }
    }
    Ok((Format::Lparser(start), Rules::new(axiom, successors), options.iterations.unwrap_or(depth.0), depth.1))
}

/// Where the depth stands.
pub fn depth_span(whole: Piece) -> Option<Span> {
    let number = |piece: Piece| Some(piece.split_at(leading_number(piece.text)?.1).0.span());
    let settings = whole.lines('#').map(Piece::keyword).filter(|(word, _)| word.text.eq_ignore_ascii_case("recursion"));
    number(whole.lines('#').next()?).or_else(|| number(settings.last()?.1))
}

impl<'a> Lines<'a> {
    fn new(positional: bool, first: Span) -> Self {
        let start = Start {
            step: if positional { 100.0 } else { 1.0 },
            angle: 45.0,
            thickness: 0.1,
            thinnest: 0.0,
            object: if positional { Object::Tube } else { Object::Cube },
            brace_is_vertex: positional,
            colors: Default::default(),
        };
        Self { start, depth: (1.0, first), axiom: None, rules: Vec::new(), faults: Vec::new(), remarks: Vec::new() }
    }

    /// Reads lines until there are too many faults to be worth telling.
    fn each(
        &mut self,
        lines: impl Iterator<Item = Piece<'a>>,
        read: impl Fn(&mut Self, usize, Piece<'a>) -> Result<(), Diagnostic>,
    ) {
        for (index, line) in lines.enumerate() {
            if let Err(fault) = read(self, index, line) {
                self.faults.push(fault);
            }
            if self.faults.len() == MOST_FAULTS {
                break;
            }
        }
    }

    fn positional(&mut self, whole: Piece<'a>) {
        let lines = whole.lines('#').enumerate().take_while(|(index, line)| *index < 4 || line.first() != Some('@'));
        self.each(lines.map(|(_, line)| line), |lines, index, line| {
            match index {
                0 => lines.depth(line)?,
                1 => lines.start.angle = line.number("the angle")?.0,
                2 => lines.start.thickness = line.number("the thickness")?.0 / 100.0,
                3 => lines.axiom = Some(line),
                _ => lines.rule(line)?,
            }
            Ok(())
        });
    }

    fn keywords(&mut self, whole: Piece<'a>) {
        self.each(whole.lines('#'), |lines, _, line| {
            let (word, value) = line.keyword();
            let keyword = word.text.to_ascii_lowercase();
            let number = || Ok(value.number(&format!("a number for `{keyword}`"))?.0);
            let idle = |why: &str| format!("`{keyword}` is not acted on: {why}");
            let mut note = |why| lines.remarks.push(Diagnostic::note(idle(why)).at(line.span()));
            match keyword.as_str() {
                "recursion" => lines.depth(value)?,
                "angle" => lines.start.angle = number()?,
                "thickness" => lines.start.thickness = number()? / 100.0,
                "min_thickness" => lines.start.thinnest = number()? / 100.0,
                "shape" => lines.start.object = if number()? == 1.0 { Object::Tube } else { Object::Cube },
                "axiom" => lines.axiom = Some(value).filter(|value| !value.is_empty()),
                "rule" => lines.rule(line.split_at(word.text.len()).1.trim())?,
                "color" => lines.color(value)?,
                "mutation" => lines.remarks.push(
                    Diagnostic::warning(idle("the rules are drawn as they are written"))
                        .at(line.span())
                        .hint("Lparser mutates by the clock, so no two of its runs agree"),
                ),
                "poly_limit" => note("the whole model is drawn"),
                "switch_yz" => note("every model grows along +Y"),
                "trace" | "no_wait" => note("it is about Lparser's console"),
                _ => {
                    let fault = Diagnostic::error(format!("{} is not an Lparser setting", word.quoted()));
                    let hint = "a line is a setting such as `angle 20`, or a rule such as `rule A = FA`; \
                                the older dialect starts with a number, and `#` starts a comment";
                    return Err(fault.at(word.span()).suggest(&keyword, KEYWORDS, hint));
                }
            }
            Ok(())
        });
    }

    fn depth(&mut self, value: Piece) -> Result<(), Diagnostic> {
        let (mut depth, _) = value.number("the depth")?;
        if depth < 0.0 {
            return Err(Diagnostic::error("the depth is negative").at(value.span()).hint("use 0 or more"));
        }
        if !self.start.brace_is_vertex && depth.fract() > 0.0 {
            let remark = Diagnostic::warning("this dialect drops the fraction of a depth").at(value.span());
            self.remarks.push(remark.hint(format!("use `-n {depth}` to see the model partly grown")));
            depth = depth.floor();
        }
        self.depth = (depth, value.span());
        Ok(())
    }

    fn color(&mut self, mut value: Piece) -> Result<(), Diagnostic> {
        let mut numbers = [0.0; 4];
        for (number, what) in numbers.iter_mut().zip(["the colour's index", "its red", "its green", "its blue"]) {
            (*number, value) = value.number(what)?;
        }
        let [index, color @ ..] = numbers;
        self.start.colors.insert(index as i64, color.map(|part| (part / 255.0).clamp(0.0, 1.0) as f32));
        Ok(())
    }

    fn rule(&mut self, line: Piece<'a>) -> Result<(), Diagnostic> {
        let (head, rest) = line.split_first();
        let (extra, rest) = rest.until(|symbol| symbol == '=');
        if rest.is_empty() || !extra.text.chars().all(is_blank) {
            let hint = if line.text.is_ascii() {
                "a rule is one character, `=` and its successor, as in `A=FA`"
            } else {
                "a rule is one character, `=` and its successor; save the file as Windows-1252, or with a byte-order mark"
            };
            return Err(Diagnostic::error("this is not a rule").at(line.span()).hint(hint));
        }
        self.rules.push((head, rest.split_first().1.trim()));
        Ok(())
    }
}

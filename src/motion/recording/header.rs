//! Finds a table's header, and in it the columns of time and of each tracked thing.

use csv::ReaderBuilder;

use super::Channel;
use super::source::{Source, plain};
use crate::base::diag::Diagnostic;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The header is sought in this many bytes, below any title.
const PREAMBLE: usize = 1 << 16;

const TIME_NAMES: [&str; 6] = ["time", "t", "seconds", "timestamp", "elapsed", "elapsedtime"];

/// How a title may name its unit of time, and the seconds in that unit.
const TIME_UNITS: [(&[&str], f64); 4] = [
    (&["s", "sec", "secs", "seconds"], 1.0),
    (&["ms", "msec", "millis", "milliseconds"], 1e-3),
    (&["us", "µs", "usec", "micros", "microseconds"], 1e-6),
    (&["ns", "nsec", "nanos", "nanoseconds"], 1e-9),
];

/// What may stand between a thing's name and an axis, for a place and for an orientation.
const PLACE_WORDS: [&str; 7] = ["", "pos", "position", "p", "loc", "location", "translation"];
const TURN_WORDS: [&str; 11] =
    ["q", "quat", "quaternion", "rot", "rotation", "ori", "orientation", "r", "euler", "eulerangles", "angle"];

pub(super) fn cells_of(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

pub(super) struct Header {
    /// Each column's title as written, and as it is matched: plain, and without a unit in brackets.
    pub titles: Vec<(String, String)>,
    pub separator: u8,
    pub start: usize,
    pub end: usize,
}

pub(super) struct Columns {
    pub place: [usize; 3],
    pub turn: TurnColumns,
}

pub(super) enum TurnColumns {
    None,
    Quaternion([usize; 4]),
    Euler([usize; 3]),
    Attitude([usize; 3]),
}

impl TurnColumns {
    pub fn all(&self) -> &[usize] {
        match self {
            Self::None => &[],
            Self::Quaternion(columns) => columns,
            Self::Euler(columns) | Self::Attitude(columns) => columns,
        }
    }
}

fn seconds_in(word: &str) -> Option<f64> {
    TIME_UNITS.iter().find(|unit| unit.0.contains(&word)).map(|unit| unit.1)
}

/// For the plain title of a column of time, the seconds in the unit that it names, if it names one.
fn time_unit(key: &str) -> Option<Option<f64>> {
    let unit = |rest: &str| if rest.is_empty() { Some(None) } else { seconds_in(rest).map(Some) };
    TIME_NAMES.iter().find_map(|name| unit(key.strip_prefix(name)?))
}

impl Header {
    /// The line, and the way to split it, that gives the most titles of the kind that a recording has.
    pub fn find(source: &Source) -> Result<Self, Diagnostic> {
        let mut best: Option<(usize, Self)> = None;
        let mut start = 0;
        for line in source.text.split_inclusive(['\n', '\r']) {
            let end = start + line.len();
            if end > PREAMBLE {
                break;
            }
            for separator in SEPARATORS.into_iter().filter(|separator| line.as_bytes().contains(separator)) {
                let cells = cells_of(line, separator).records().flatten().next().unwrap_or_default();
                let title = |cell: &str| (cell.trim().to_owned(), plain(cell.split(['(', '[']).next().unwrap_or(cell)));
                let titles: Vec<_> = cells.iter().map(title).collect();
                let likely = |key: &str| key.ends_with(['x', 'y', 'z']) || time_unit(key).is_some();
                let score = titles.iter().filter(|(_, key)| likely(key)).count();
                if score > best.as_ref().map_or(0, |best| best.0) {
                    best = Some((score, Self { titles, separator, start, end }));
                }
            }
            start = end;
        }
        best.map(|best| best.1).ok_or_else(|| {
            source.fault(0, format!("{} has no header that names its columns", source.name)).hint(
                "a recording is a BVH clip, or a CSV that starts `time,head_x,head_y,head_z,hand_x,hand_y,hand_z`",
            )
        })
    }

    /// The column with the first of `keys` that any has.
    fn column(&self, source: &Source, keys: &[String]) -> Result<Option<usize>, Diagnostic> {
        let Some(key) = keys.iter().find(|&key| self.titles.iter().any(|title| title.1 == *key)) else {
            return Ok(None);
        };
        let mut found = (0..self.titles.len()).filter(|&index| self.titles[index].1 == *key);
        match (found.next(), found.next()) {
            (_, Some(again)) => Err(source
                .fault(self.start, format!("the column `{}` stands twice", self.titles[again].0))
                .hint("remove or rename one of them")),
            (first, None) => Ok(first),
        }
    }

    /// The columns whose titles are `stem`, one of `words`, and each of `axes`. It is an error to have only some.
    fn group<const N: usize>(
        &self,
        source: &Source,
        (stem, shown): (&str, &str),
        words: &[&str],
        axes: [&str; N],
    ) -> Result<Option<[usize; N]>, Diagnostic> {
        let mut partial = None;
        for word in words {
            let found = axes.map(|axis| self.column(source, &[format!("{stem}{word}{axis}")]));
            let found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
            match found.iter().position(Option::is_none) {
                None => return Ok(Some(std::array::from_fn(|axis| found[axis].unwrap_or_default()))),
                Some(lacking) if found.iter().any(Option::is_some) => {
                    let gap = if word.len() > 1 { "_" } else { "" };
                    partial.get_or_insert(format!("{shown}_{word}{gap}{}", axes[lacking]));
                }
                Some(_) => {}
            }
        }
        partial.map_or(Ok(None), |name| Err(self.missing(source, &name)))
    }

    fn missing(&self, source: &Source, name: &str) -> Diagnostic {
        source.fault(self.start, format!("the column `{name}` is missing")).hint(
            "a recording needs `time`, and `_x`, `_y` and `_z` of both `head` and `hand`; an orientation needs all of \
             `_qx`, `_qy`, `_qz` and `_qw`, or three angles; `--track-head` and `--track-hand` name other stems",
        )
    }

    /// What a title has in brackets, in plain spelling.
    fn bracketed(&self, column: usize) -> String {
        self.titles[column].0.split_once(['(', '[']).map_or_else(String::new, |(_, unit)| plain(unit))
    }

    /// The column of time, and the seconds in its unit if its title says.
    pub fn time(&self, source: &Source) -> Result<(usize, Option<f64>), Diagnostic> {
        let with_unit = self.titles.iter().map(|title| title.1.clone()).filter(|key| time_unit(key).is_some());
        let keys: Vec<String> = TIME_NAMES.map(String::from).into_iter().chain(with_unit).collect();
        let column = self.column(source, &keys)?.ok_or_else(|| self.missing(source, "time"))?;
        let key = &self.titles[column].1;
        Ok((column, seconds_in(&self.bracketed(column)).or(time_unit(key).flatten()).or(seconds_in(key))))
    }

    /// The radians in the unit of an angle's column, if its title says.
    pub fn radians(&self, column: usize) -> Option<f64> {
        let unit = self.bracketed(column);
        unit.starts_with("rad").then_some(1.0).or(unit.starts_with("deg").then_some(1f64.to_radians()))
    }

    /// A thing's columns. Only the left hand may have none.
    pub fn channel(&self, source: &Source, channel: Channel) -> Result<Option<Columns>, Diagnostic> {
        let chosen = source.options.name(channel);
        let stems = chosen.map_or_else(|| channel.stems(), |name| vec![plain(name)]);
        let shown = chosen.unwrap_or(channel.name());
        let mut lacking = None;
        for stem in &stems {
            match self.group(source, (stem, shown), &PLACE_WORDS, ["x", "y", "z"]) {
                Ok(Some(place)) => return Ok(Some(Columns { place, turn: self.turn(source, (stem, shown))? })),
                Ok(None) => {}
                Err(fault) => lacking = lacking.or(Some(fault)),
            }
        }
        if channel == Channel::LeftHand && chosen.is_none() && lacking.is_none() {
            return Ok(None);
        }
        Err(lacking.unwrap_or_else(|| self.missing(source, &format!("{shown}_x"))))
    }

    fn turn(&self, source: &Source, stem: (&str, &str)) -> Result<TurnColumns, Diagnostic> {
        let has = |key: String| self.titles.iter().any(|title| title.1 == key);
        let is_quaternion = |word: &&str| word.starts_with('q') || has(format!("{}{word}w", stem.0));
        let (quaternions, angles): (Vec<&str>, Vec<&str>) = TURN_WORDS.into_iter().partition(is_quaternion);
        if let Some(columns) = self.group(source, stem, &quaternions, ["x", "y", "z", "w"])? {
            return Ok(TurnColumns::Quaternion(columns));
        } else if let Some(columns) = self.group(source, stem, &angles, ["x", "y", "z"])? {
            return Ok(TurnColumns::Euler(columns));
        } else if let Ok(Some(columns)) = self.group(source, stem, &["", "rot", "rotation"], ["yaw", "pitch", "roll"]) {
            return Ok(TurnColumns::Attitude(columns));
        }
        let turns = |rest: &str| ["q", "rot", "ori", "euler", "yaw", "pitch"].iter().any(|word| rest.starts_with(word));
        if let Some((title, _)) = self.titles.iter().find(|title| title.1.strip_prefix(stem.0).is_some_and(turns)) {
            let message = format!("the column `{title}` of {} is not read as an orientation", source.name);
            let hint = "give `_qx`, `_qy`, `_qz` and `_qw`, or `_yaw`, `_pitch` and `_roll`";
            source.job.remark(Diagnostic::warning(message).hint(hint));
        }
        Ok(TurnColumns::None)
    }
}

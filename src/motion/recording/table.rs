//! Reads the rows of a recording in CSV.

use csv::StringRecord;
use glam::{DQuat, DVec3, DVec4};

use super::Channel;
use super::axes::Turn;
use super::header::{Columns, Header, TurnColumns, cells_of};
use super::log::{Log, Samples};
use super::source::{Source, number, plain, quantile};
use crate::base::diag::Diagnostic;

/// What trackers and spreadsheets write for a sample that was lost, without its punctuation.
const LOST: [&str; 5] = ["", "nan", "na", "null", "none"];

/// A dozen samples this many seconds apart are far likelier to be counted in a smaller unit.
const SPARSEST: f64 = 4.0;

/// What is tracked, in the file's own unit and axes, with the first row at time 0.
pub(super) fn read(source: &Source) -> Result<Log, Diagnostic> {
    let header = Header::find(source)?;
    let (time, stated) = header.time(source)?;
    let [head, hand, left] = Channel::ALL
        .map(|channel| if source.options.wants(channel) { header.channel(source, channel) } else { Ok(None) });
    let columns = [head?, hand?, left?];

    let mut things: [Samples; 3] = Default::default();
    let (mut times, mut last_row) = (Vec::<f64>::new(), header.start);
    let mut reader = cells_of(&source.text[header.end..], header.separator);
    let mut cells = StringRecord::new();
    while reader.read_record(&mut cells).unwrap_or(false) {
        source.job.proceed()?;
        let start = header.end + cells.position().map_or(0, |position| position.byte() as usize);
        let row = Row { source, header: &header, cells: &cells, start };
        if row.is_remark() {
            continue;
        }
        row.check_width(&columns)?;
        let time = row.time(time)?;
        match times.last() {
            Some(&latest) if time < latest => {
                let message = format!("time runs backwards, from {latest} to {time}");
                return Err(row.fault(message).hint("sort the rows by time, or keep one take to a file"));
            }
            Some(&latest) if time - latest < 1e-6 => continue,
            _ => times.push(time),
        }
        last_row = start;
        for (thing, columns) in things.iter_mut().zip(&columns) {
            let Some(columns) = columns else { continue };
            // Trackers that lose sight of a thing also write zeros.
            let place = row.numbers(columns.place)?.map(DVec3::from).filter(|&place| place != DVec3::ZERO);
            thing.places.extend(place.map(|place| (time - times[0], place)));
            thing.turns.extend(row.turn(&columns.turn)?.map(|turn| (time - times[0], turn)));
        }
    }
    for ((thing, channel), columns) in things.iter().zip(Channel::ALL).zip(&columns) {
        let Some(columns) = columns else { continue };
        let (name, what, rows) = (source.name, channel.words(), times.len());
        let note = |message| source.job.remark(Diagnostic::note(message));
        if thing.places.is_empty() && channel != Channel::LeftHand {
            return Err(source
                .fault(header.start, format!("{name} has no samples of the {what}"))
                .hint("each row below the header needs a time, and a place for the head and the hand"));
        } else if thing.places.is_empty() {
            note(format!("{name} has no samples of the {what}"));
            continue;
        } else if thing.places.len() < rows {
            let lost = rows - thing.places.len();
            note(format!("the {what} is missing from {lost} of the {rows} rows of {name}; the gaps are bridged"));
        }
        if !columns.turn.all().is_empty() && thing.turns.is_empty() {
            note(format!("no row of {name} has the whole orientation of the {what}"));
        }
    }

    let seconds = stated.unwrap_or_else(|| time_unit(source, &times));
    source.afford(seconds * (times[times.len() - 1] - times[0])).map_err(|fault| fault.at(source.line(last_row)))?;
    for thing in &mut things {
        thing.places.iter_mut().for_each(|sample| sample.0 *= seconds);
        thing.turns.iter_mut().for_each(|sample| sample.0 *= seconds);
    }
    let turns = columns.iter().flatten().flat_map(|columns| columns.turn.all());
    Ok(Log { things, radians: turns.copied().find_map(|column| header.radians(column)) })
}

/// The seconds in the largest unit that leaves these times no sparser than a tracker's.
fn time_unit(source: &Source, times: &[f64]) -> f64 {
    let step = quantile(times.windows(2).map(|pair| pair[1] - pair[0]), 0.5);
    // A few rows may be poses that someone typed, seconds apart.
    let typed = times.len() <= 4 || times.len() <= 12 && step <= 10.0;
    if step < SPARSEST || typed {
        return 1.0;
    }
    let units = [("milliseconds", 1e-3), ("microseconds", 1e-6), ("nanoseconds", 1e-9)];
    let (words, seconds) = units.into_iter().find(|unit| step * unit.1 < SPARSEST).unwrap_or(units[2]);
    source.note(format!("is timed in {words}, by the spacing of its rows; a title such as `time (s)` says otherwise"));
    seconds
}

struct Row<'a> {
    source: &'a Source<'a>,
    header: &'a Header,
    cells: &'a StringRecord,
    start: usize,
}

impl Row<'_> {
    fn fault(&self, message: impl Into<String>) -> Diagnostic {
        self.source.fault(self.start, message)
    }

    /// Whether it is a comment or has no number at all, as a blank row, a row of units or the header again.
    fn is_remark(&self) -> bool {
        let text = self.cells.as_slice().trim_start();
        // A spreadsheet's errors start with `#` too, but stand in a whole row.
        let comment =
            text.starts_with('#') && self.cells.iter().filter(|cell| number(cell.trim()).is_some()).count() < 3;
        comment || !text.bytes().any(|byte| byte.is_ascii_digit())
    }

    /// Refuses a row whose cells may have slipped into other columns. One may stop short where a whole thing is lost.
    fn check_width(&self, columns: &[Option<Columns>; 3]) -> Result<(), Diagnostic> {
        let (width, wanted) = (self.cells.len(), self.header.titles.len());
        let cut = |group: &[usize]| group.iter().any(|&at| at < width) && group.iter().any(|&at| at >= width);
        let short = columns.iter().flatten().any(|columns| cut(&columns.place) || cut(columns.turn.all()));
        let long = self.cells.iter().skip(wanted).any(|cell| !cell.trim().is_empty());
        if short || long {
            let hint =
                if long { "with decimal commas, part the cells by semicolons" } else { "leave a lost value empty" };
            return Err(self.fault(format!("this row has {width} cells, and the header has {wanted}")).hint(hint));
        }
        Ok(())
    }

    /// A cell's number, or `None` if the sample was lost.
    fn number(&self, column: usize) -> Result<Option<f64>, Diagnostic> {
        let cell = self.cells.get(column).unwrap_or_default().trim();
        match number(cell) {
            Some(number) => Ok(Some(number)),
            None if LOST.contains(&plain(cell).as_str()) => Ok(None),
            None => Err(self
                .fault(format!("`{cell:.40}` in the column `{}` is not a usable number", self.header.titles[column].0))
                .hint("write it as 1.25 or 1,25, or leave a lost value empty")),
        }
    }

    fn numbers<const N: usize>(&self, columns: [usize; N]) -> Result<Option<[f64; N]>, Diagnostic> {
        let (mut numbers, mut whole) = ([0.0; N], true);
        for (number, column) in numbers.iter_mut().zip(columns) {
            match self.number(column)? {
                Some(value) => *number = value,
                None => whole = false,
            }
        }
        Ok(whole.then_some(numbers))
    }

    fn turn(&self, columns: &TurnColumns) -> Result<Option<Turn>, Diagnostic> {
        let quaternion = |parts| DVec4::from(parts).try_normalize().map(DQuat::from_vec4).map(Turn::Quaternion);
        Ok(match *columns {
            TurnColumns::None => None,
            TurnColumns::Quaternion(columns) => self.numbers(columns)?.and_then(quaternion),
            TurnColumns::Euler(columns) => self.numbers(columns)?.map(|angles| Turn::Euler(angles.into())),
            TurnColumns::Attitude(columns) => self.numbers(columns)?.map(|angles| Turn::Attitude(angles.into())),
        })
    }

    /// Its time as written. A count of nanoseconds is too large to pass for any other number.
    fn time(&self, column: usize) -> Result<f64, Diagnostic> {
        if let Some(Ok(count)) = self.cells.get(column).map(|cell| cell.trim().parse::<i64>()) {
            return Ok(count as f64);
        }
        self.number(column)?.ok_or_else(|| self.fault("this row has no time").hint("give it one, or remove the row"))
    }
}

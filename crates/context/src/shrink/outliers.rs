//! Finds the rows that stand out in one column: a 503 among 200s, or one request that took a minute.

/// Bounds memory where nearly every row is of a kind of its own.
pub const MAX_COLUMNS: usize = 4096;
/// A column with more values than this holds names or measurements, and not a state.
const MAX_STATES: usize = 6;
const MIN_ROWS: usize = 16;
const ROWS_KEPT_PER_STATE: usize = 5;
/// How many times the mean of the others a number has to be.
const SPIKE: f64 = 30.0;

struct State<'a> {
    value: &'a str,
    count: usize,
    first_rows: Vec<usize>,
}

#[derive(Default)]
pub struct Column<'a> {
    rows: usize,
    states: Vec<State<'a>>,
    numbers: usize,
    sum: f64,
    /// The largest number and its row.
    peak: (f64, usize),
}

impl<'a> Column<'a> {
    pub fn add(&mut self, row: usize, value: &'a str) {
        self.rows += 1;
        if self.states.len() <= MAX_STATES {
            let known = self.states.iter().position(|state| state.value == value).unwrap_or_else(|| {
                self.states.push(State { value, count: 0, first_rows: Vec::new() });
                self.states.len() - 1
            });
            let state = &mut self.states[known];
            state.count += 1;
            if state.count <= ROWS_KEPT_PER_STATE {
                state.first_rows.push(row);
            }
        }
        if let Ok(number) = value.trim_end_matches(char::is_alphabetic).parse::<f64>() {
            self.numbers += 1;
            self.sum += number;
            if number > self.peak.0 {
                self.peak = (number, row);
            }
        }
    }

    pub fn outliers(&self) -> impl Iterator<Item = usize> {
        let judged = self.rows >= MIN_ROWS;
        let (peak, peak_row) = self.peak;
        let spike = judged && self.numbers == self.rows && peak > SPIKE * (self.sum - peak) / (self.rows - 1) as f64;
        self.states
            .iter()
            .filter(move |state| judged && self.states.len() <= MAX_STATES && state.count * 12 <= self.rows)
            .flat_map(|state| state.first_rows.iter().copied())
            .chain(spike.then_some(peak_row))
    }
}

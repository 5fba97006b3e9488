//! Why a shared file cannot be read, and where.

#[derive(Debug, PartialEq)]
pub struct Malformed {
    pub line: usize,
    pub problem: String,
}

impl Malformed {
    pub fn new(line: usize, problem: impl Into<String>) -> Malformed {
        Malformed { line, problem: problem.into() }
    }
}

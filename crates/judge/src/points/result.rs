//! The two points that a tool's result passes, in their order.

use super::admission::Output;
use super::injection::Screened;
use crate::asker::Asker;
use crate::turn::{ToolCall, Turn};

/// What the model gets in place of a result.
pub struct Revised {
    pub text: String,
    /// Says that passages were withheld.
    pub warning: Option<String>,
}

impl Revised {
    pub fn with_warning(&self) -> String {
        match &self.warning {
            Some(warning) => format!("{}\n\n{warning}", self.text.trim_end()),
            None => self.text.clone(),
        }
    }
}

impl Asker<'_> {
    /// Trims what the screen has left of `output`. With no `turn` nothing is trimmed.
    pub fn revise(
        &self,
        screened: Option<Screened>,
        turn: Option<&Turn>,
        call: ToolCall,
        output: Output,
    ) -> Option<Revised> {
        let text = screened.as_ref().map_or(output.text, |screened| &screened.content);
        let trimmed = turn.and_then(|turn| self.admit(turn, call, &Output { text, ..output }));
        let (rest, warning) = screened.map(|screened| (screened.content, screened.note)).unzip();
        Some(Revised { text: trimmed.or(rest)?, warning })
    }
}

//! What to say wherever an effect is promised that a switch has turned off.

use super::Config;
use super::switches::Switch;
use throughline_base::message;
use throughline_base::message::{Message, ToMessage};

/// As the settings card labels it, with its key for those who have only a config file.
impl ToMessage for Switch {
    fn to_message(&self) -> Message {
        let key = self.to_string();
        match self {
            Switch::Inject => message!("\"Inject memory\" ({key})", key),
            Switch::Hold => message!("\"Hold risky calls\" ({key})", key),
            Switch::Rules => message!("\"Keep the repository's rules\" ({key})", key),
            Switch::Tasks => message!("\"Track tasks\" ({key})", key),
            Switch::Record => message!("\"Record work\" ({key})", key),
            Switch::SyncTodos => message!("\"Show steps in the todo list\" ({key})", key),
            Switch::IndexOnRead => message!("\"Index in the background\" ({key})", key),
            Switch::Reflect => message!("\"Reflect on tasks\" ({key})", key),
            Switch::ExpandQueries => message!("\"Expand search queries\" ({key})", key),
        }
    }
}

impl Config {
    /// What does not happen and which switch is the cause, unless `promised` is in force.
    pub fn caveat(&self, promised: Switch) -> Option<Message> {
        let switch = self.stopped_by(promised)?;
        Some(match promised {
            Switch::Inject => message!("Only a search finds an insight, while {switch} is off.", switch),
            Switch::Hold => message!("No call is held, while {switch} is off.", switch),
            Switch::Rules => message!("No rule is in force, while {switch} is off.", switch),
            Switch::Tasks => message!("Work and todo lists do not reach a task, while {switch} is off.", switch),
            Switch::Record => message!("No work is recorded, while {switch} is off.", switch),
            Switch::SyncTodos => message!("The todo list does not follow the task, while {switch} is off.", switch),
            Switch::Reflect => message!("No lesson is drafted from a task, while {switch} is off.", switch),
            Switch::IndexOnRead | Switch::ExpandQueries => message!("{switch} is off.", switch),
        })
    }

    /// For wherever a trigger is said to fire.
    pub fn caveat_on_triggers(&self) -> Option<Message> {
        self.caveat(Switch::Inject).or_else(|| self.caveat(Switch::Hold))
    }

    /// One for each of the main features that is off, and for each switch that is on to no effect.
    pub fn caveats(&self) -> Vec<Message> {
        let is_main =
            |switch| matches!(switch, Switch::Inject | Switch::Hold | Switch::Rules | Switch::Tasks | Switch::Record);
        let expected = Switch::ALL.into_iter().filter(|&switch| is_main(switch) || switch.is_on(self));
        expected.filter_map(|switch| self.caveat(switch)).collect()
    }
}

//! What a command hands back to be printed.

use throughline_base::message::{Catalogue, Message};
use throughline_engine::commands::Reply;

/// What a command prints, and whether it is bad news.
pub(super) struct Printed {
    pub(super) reply: Reply,
    pub(super) failed: bool,
}

impl From<Reply<Message>> for Printed {
    fn from(reply: Reply<Message>) -> Printed {
        reply.worded(Catalogue::english()).into()
    }
}

impl From<Reply> for Printed {
    fn from(reply: Reply) -> Printed {
        Printed { reply, failed: false }
    }
}

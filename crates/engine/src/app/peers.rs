//! The budget and the judge, which dsh loads as plugins of their own. Either may be disabled.

use std::sync::Arc;

use throughline_context::budget::Budget;
use throughline_judge::Judge;

/// Those that the adapter has handed over with a request.
#[derive(Clone, Default)]
pub struct Peers {
    pub budget: Option<Arc<Budget>>,
    pub judge: Option<Arc<Judge>>,
}

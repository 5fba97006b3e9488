//! Compiled insights, each with the edition of the library that they were made from.

use std::num::NonZero;
use std::sync::Mutex;

use lru::LruCache;
use throughline_gate::Pool;
use throughline_memory::store::meta::Version;
use throughline_memory::store::projects::ProjectId;

const MAX_POOLS: NonZero<usize> = NonZero::new(16).unwrap();

/// A project, the bound task and the project's tags.
type Audience = (ProjectId, Option<String>, Vec<String>);

pub struct Pools(pub(super) Mutex<LruCache<Audience, (Version, Pool)>>);

impl Default for Pools {
    fn default() -> Pools {
        Pools(Mutex::new(LruCache::new(MAX_POOLS)))
    }
}

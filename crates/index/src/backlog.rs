//! Large files that have changed, such as a growing log. They are indexed on a thread that no query waits for.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use throughline_base::panics::{contain, lock};

use super::extract::Extractor;
use super::format::Format;
use super::loading::Loaded;
use super::scan::Scanner;
use super::shared::Shared;
use super::store::builder::Builder;
use super::store::segment::Contents;
use super::symbols::STACK_BYTES;

/// For code and documents, which people edit, and for other text, which at this size is data or a log.
const LARGE_BYTES: u64 = 1 << 20;
const LARGE_DATA_BYTES: u64 = 256 << 10;
/// After each file the thread rests this many times as long as it worked, so that a busy log cannot take a whole core.
const REST: u32 = 10;

#[derive(Default)]
pub struct Backlog {
    pub waiting: BTreeSet<String>,
    /// A segment of one file, which the worker is to commit.
    pub ready: Option<Contents>,
    pub thread: Option<JoinHandle<()>>,
    /// The file that was taken last, and when the rest after it ends.
    last: Option<(String, Instant)>,
}

/// The size of the file at `path`, if that is a reason to index it later.
pub fn size_if_deferred(scanner: &Scanner, path: &str, is_known: bool) -> Option<u64> {
    let size = scanner.root.join(path).symlink_metadata().ok()?.len();
    let is_deferred = size > LARGE_DATA_BYTES
        && size as f64 <= scanner.settings.size_limit(false) * 1024.0 * 1024.0
        && match Format::of(path).ok()? {
            // A process that ends with its answer has no later. It passes only over what it has an earlier version of.
            Format::Text => is_known || !scanner.settings.one_shot,
            format => size > LARGE_BYTES && !format.holds_images() && !scanner.settings.one_shot,
        };
    is_deferred.then_some(size)
}

impl Backlog {
    /// Starts on the next file, unless the thread is busy or resting.
    pub fn tend(&mut self, shared: &Arc<Shared>) {
        let is_free = self.ready.is_none() && self.thread.as_ref().is_none_or(JoinHandle::is_finished);
        if !is_free || shared.scanner.settings.one_shot || shared.stop.is_cancelled() {
            return;
        }
        let (last, is_rested) = self.last.as_ref().map_or(("", true), |(path, until)| (path, *until <= Instant::now()));
        let next = self.waiting.iter().find(|path| path.as_str() > last).or(self.waiting.first().filter(|_| is_rested));
        let Some(path) = next.cloned() else { return };
        let shared = shared.clone();
        let work = move || {
            let (started, Scanner { root, settings, .. }) = (Instant::now(), &shared.scanner);
            let ready = contain(|| {
                let mut builder = Builder::default();
                let file = Extractor { settings, analyzer: &mut builder.analyzer }
                    .extract(Loaded::read(root, settings, &path));
                builder.add(file).map(|()| builder.finish())
            });
            let backlog = &mut lock(&shared.state).backlog;
            (backlog.ready, backlog.last) = (ready.ok(), Some((path, Instant::now() + started.elapsed() * REST)));
            shared.wake.notify_all();
        };
        self.thread = thread::Builder::new().name("throughline-large".into()).stack_size(STACK_BYTES).spawn(work).ok();
    }
}

//! Events on Linux. Each folder costs a watch, so ignored ones are left out. The kernel queues an event as the change
//! is made, so a query that reads the queue itself knows of every earlier change, and waits for no other thread.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::{Result, bail};
use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use rustc_hash::FxHashMap;
use throughline_base::panics::lock;

const CHANGES: WatchMask = WatchMask::CREATE
    .union(WatchMask::DELETE)
    .union(WatchMask::MOVE)
    .union(WatchMask::MODIFY)
    .union(WatchMask::ATTRIB)
    .union(WatchMask::DELETE_SELF)
    .union(WatchMask::MOVE_SELF);
const BUFFER_BYTES: usize = 4096;
/// Enough for a full queue. Past it, files change faster than their events are read.
const MAX_READS: usize = 1024;

pub struct Events {
    queue: Arc<Mutex<Queue>>,
    /// Closing it ends the thread that reads the queue between queries.
    _alive: PipeWriter,
}

struct Queue {
    inotify: Inotify,
    root: PathBuf,
    /// A folder leaves these with any event that names it, since it may then be another folder.
    watches: BTreeMap<PathBuf, WatchDescriptor>,
    folders: FxHashMap<i32, PathBuf>,
    report: Box<dyn Fn(&Path) + Send>,
}

impl Events {
    pub fn start(root: &Path, report: impl Fn(&Path) + Send + 'static) -> Result<Events> {
        let (watches, folders) = Default::default();
        let queue = Queue { inotify: Inotify::init()?, root: root.into(), watches, folders, report: Box::new(report) };
        let (queue, (ended, alive)) = (Arc::new(Mutex::new(queue)), io::pipe()?);
        let followed = queue.clone();
        thread::Builder::new().name("throughline-events".into()).spawn(move || follow(&followed, &ended))?;
        Ok(Events { queue, _alive: alive })
    }

    pub fn cover(&self, folders: &[PathBuf]) -> Result<bool> {
        folders.iter().try_fold(false, |added, folder| Ok(lock(&self.queue).watch(folder)? || added))
    }

    pub fn catch_up(&self) -> bool {
        let mut queue = lock(&self.queue);
        queue.drain() && queue.watches.contains_key(&queue.root)
    }
}

fn follow(queue: &Mutex<Queue>, ended: &PipeReader) {
    let descriptors = [ended.as_raw_fd(), lock(queue).inotify.as_raw_fd()];
    let mut awaited = descriptors.map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    while awaited[0].revents == 0 {
        lock(queue).drain();
        // SAFETY: the array has the length that is given, and both descriptors outlive the call.
        let ready = unsafe { libc::poll(awaited.as_mut_ptr(), 2, -1) };
        if ready < 0 && io::Error::last_os_error().kind() != ErrorKind::Interrupted {
            return;
        }
    }
}

impl Queue {
    /// Whether it was not watched before.
    fn watch(&mut self, folder: &Path) -> Result<bool> {
        if self.watches.contains_key(folder) {
            return Ok(false);
        }
        match self.inotify.watches().add(folder, CHANGES | WatchMask::ONLYDIR | WatchMask::DONT_FOLLOW) {
            Ok(watch) => {
                // A folder keeps its watch through a move, whose event may not have been read yet.
                if let Some(earlier) = self.folders.insert(watch.get_watch_descriptor_id(), folder.into()) {
                    self.watches.remove(&earlier);
                }
                self.watches.insert(folder.into(), watch);
                Ok(true)
            }
            Err(error) if error.kind() == ErrorKind::StorageFull => bail!("fs.inotify.max_user_watches is used up"),
            // A folder that is gone or closed to us has nothing to report.
            Err(_) => Ok(false),
        }
    }

    /// Reports what is queued. False if that may not have been all.
    fn drain(&mut self) -> bool {
        let mut buffer = [0; BUFFER_BYTES];
        for _ in 0..MAX_READS {
            let events = match self.inotify.read_events(&mut buffer) {
                Ok(events) => events,
                Err(error) => return error.kind() == ErrorKind::WouldBlock,
            };
            for event in events {
                let path = match self.folders.get(&event.wd.get_watch_descriptor_id()) {
                    _ if event.mask.contains(EventMask::Q_OVERFLOW) => self.root.clone(),
                    Some(folder) => event.name.map_or_else(|| folder.clone(), |name| folder.join(name)),
                    None => continue,
                };
                self.forget_under(&path);
                (self.report)(&path);
            }
        }
        false
    }

    fn forget_under(&mut self, top: &Path) {
        while let Some((folder, _)) = self.watches.range(top.to_owned()..).next()
            && folder.starts_with(top)
            && let Some(watch) = self.watches.remove(&folder.clone())
        {
            self.folders.remove(&watch.get_watch_descriptor_id());
            // The kernel has already dropped that of a folder which was deleted.
            let _ = self.inotify.watches().remove(watch);
        }
    }
}

//! Starts a new index from the segments of another checkout of the same code.
//!
//! Nothing of them is live at first. A file becomes so only when it has been read here and found the same.

use std::fs;
use std::path::Path;

use super::layers::{Layer, Layers};
use super::{manifest, segment};

/// How many files are compared to tell whether two checkouts are alike.
const SAMPLES: usize = 16;

/// Of `others`, each given with its root, the one that has most of the files at `paths` under `root`, and at least half.
pub fn most_alike<T>(root: &Path, paths: &[&str], others: impl Iterator<Item = (impl AsRef<Path>, T)>) -> Option<T> {
    let size = |root: &Path, path| Some(root.join(path).symlink_metadata().ok()?.len());
    let sampled = paths.iter().step_by(paths.len().div_ceil(SAMPLES).max(1));
    let sizes: Vec<(&str, u64)> = sampled.filter_map(|path| Some((*path, size(root, *path)?))).collect();
    let shared = |other: &Path| sizes.iter().filter(|(path, own)| size(other, path) == Some(*own)).count();
    let (count, best) = others.map(|(root, other)| (shared(root.as_ref()), other)).max_by_key(|(count, _)| *count)?;
    (count * 2 >= sizes.len().max(1)).then_some(best)
}

/// Links the sound segments of `lender` into `folder`. One that its owner removes meanwhile is passed over.
pub fn borrow(lender: &Path, folder: &Path) -> Layers {
    let link = |listed: manifest::Listed| {
        let [from, to] = [lender, folder].map(|folder| segment::path_of(folder, listed.segment));
        // Left by an attempt that was cut short. A copy onto it would empty the lender's file too.
        let _ = fs::remove_file(&to);
        fs::hard_link(&from, &to).or_else(|_| copy_to_new(&from, &to)).ok()?;
        Layer::open(folder, listed.segment).ok().filter(|layer| layer.segment.verify().is_ok())
    };
    Layers(manifest::read(lender).into_iter().flat_map(|(_, listed)| listed).filter_map(link).collect())
}

fn copy_to_new(from: &Path, to: &Path) -> std::io::Result<()> {
    std::io::copy(&mut fs::File::open(from)?, &mut fs::File::create_new(to)?).map(drop)
}

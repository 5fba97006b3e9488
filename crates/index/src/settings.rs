//! The config keys of the index.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub chunk_chars: usize,
    pub max_chunks_per_file: usize,
    pub max_pdf_pages: usize,
    pub max_file_size_mb: Option<f64>,
    pub max_scan_files: usize,
    pub max_scan_depth: usize,
    pub watch: bool,
    pub watch_interval: f64,
    /// Set by a process that ends before a watch could pay for itself.
    #[serde(skip)]
    pub one_shot: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            chunk_chars: 3000,
            max_chunks_per_file: 0,
            max_pdf_pages: 1000,
            max_file_size_mb: None,
            max_scan_files: 200_000,
            max_scan_depth: 0,
            watch: true,
            watch_interval: 30.0,
            one_shot: false,
        }
    }
}

/// A limit as configured, where 0 means none.
pub fn limit(configured: usize) -> usize {
    if configured == 0 { usize::MAX } else { configured }
}

impl Settings {
    pub fn chunk_size(&self) -> usize {
        if self.chunk_chars == 0 { Settings::default().chunk_chars } else { self.chunk_chars.max(100) }
    }

    /// The size in MB past which a file is skipped.
    pub fn size_limit(&self, holds_images: bool) -> f64 {
        match self.max_file_size_mb {
            Some(megabytes) if megabytes > 0.0 => megabytes,
            Some(_) => f64::INFINITY,
            None if holds_images => 50.0,
            None => 10.0,
        }
    }

    pub fn interval(&self) -> Duration {
        Duration::from_secs_f64(self.watch_interval.clamp(1.0, 86_400.0))
    }

    /// The keys that decide what an index holds. Processes that differ in them keep separate indexes.
    pub fn shape(&self) -> String {
        let Settings { max_chunks_per_file, max_pdf_pages, max_file_size_mb, max_scan_files, max_scan_depth, .. } =
            self;
        let chunk = self.chunk_size();
        format!("{chunk} {max_chunks_per_file} {max_pdf_pages} {max_file_size_mb:?} {max_scan_files} {max_scan_depth}")
    }
}

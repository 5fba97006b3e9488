use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use throughline_memory::store::{Worth, checkouts};

use super::tool::{Tier, Tool};
use crate::app::call::EngineCall;

#[derive(Deserialize, JsonSchema)]
pub struct WatchRepo {
    root: Option<String>,
    /// false stops
    watch: Option<bool>,
}

impl Tool for WatchRepo {
    const NAME: &str = "watch_repo";
    const DESCRIPTION: &str = "Refresh a folder's index in the background (on by default).";
    const TIER: Tier = Tier::Housekeeping;

    fn run(self, call: &EngineCall) -> Result<String> {
        let (app, root, watch) = (call.app, call.search_root(self.root.as_deref())?, self.watch.unwrap_or(true));
        let wish = (watch != app.config.index.watch).then_some(watch);
        if app.store.read(|connection| checkouts::wishes(connection, &root))?.watch != wish {
            app.store.write(Worth::Precious, |connection| {
                checkouts::change_wishes(connection, &root, |wishes| wishes.watch = wish)
            })?;
        }
        if watch {
            app.index(&root)?.warm();
            let seconds = app.config.index.interval().as_secs_f64();
            Ok(format!(
                "Watching {}: a change is indexed within {seconds} s, and always before the next query.",
                root.display()
            ))
        } else {
            if app.indexes.existing(&root)?.is_some() {
                app.index(&root)?;
            }
            Ok(format!("Stopped watching {}. A query still scans it for changes first.", root.display()))
        }
    }
}

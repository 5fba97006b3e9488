//! The only code that knows Node. Data crosses as JSON text, and no panic crosses at all.

use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, thread};

use napi::bindgen_prelude::{ClassInstance, Env, Error, Object, Result};
use napi_derive::napi;
use throughline_base::cancel;
use throughline_base::panics::contain;
use throughline_engine::app::peers::Peers;
use throughline_engine::config::profiles;
use throughline_index::paged;
use tokio::runtime::Runtime;

use crate::cli;
use crate::host::{self, REQUEST_STACK_BYTES, row};
use crate::language::Language;

fn contained<T>(work: impl FnOnce() -> anyhow::Result<T>) -> Result<T> {
    contain(work).map_err(|error| Error::from_reason(format!("{error:#}")))
}

/// A thread that has served a request waits a little for the next, which finds its stack and its parsers ready.
static THREADS: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    let mut threads = tokio::runtime::Builder::new_current_thread();
    threads.thread_name("throughline").thread_stack_size(REQUEST_STACK_BYTES);
    threads.max_blocking_threads(MAX_THREADS).thread_keep_alive(IDLE_THREAD_LIFE).build()
});
/// So many that no request ever waits for one.
const MAX_THREADS: usize = 1 << 16;
const IDLE_THREAD_LIFE: Duration = Duration::from_secs(30);

/// Runs `work` on a thread of its own. Node's pool would do, but a long wait there holds up the host's file access.
fn promise(env: &Env, work: impl FnOnce() -> anyhow::Result<String> + Send + 'static) -> Result<Object<'_>> {
    let threads = THREADS.as_ref().map_err(|error| Error::from_reason(error.to_string()))?;
    let (deferred, promise) = env.create_deferred()?;
    let settle = move || match contained(work) {
        Ok(reply) => deferred.resolve(move |_| Ok(reply)),
        Err(error) => deferred.reject(error),
    };
    contained(|| Ok(threads.spawn_blocking(settle)))?;
    Ok(promise)
}

#[napi]
pub fn set_cli_script(script: String) {
    paged::reader::set_cli_script(script.into());
}

#[napi]
pub fn run_cli(args: Vec<String>, script: String, addon: Option<String>) -> Result<i32> {
    let package = cli::Package { script: script.into(), addon: addon.map(Into::into) };
    let run = move || contained(|| Ok(cli::run(args, &package)));
    let running = thread::Builder::new().stack_size(REQUEST_STACK_BYTES).spawn(run)?;
    running.join().unwrap_or_else(|_| Err(Error::from_reason("the command failed")))
}

/// The entries of one of dsh's patch files, for hosts that do not show them to a plugin.
#[napi]
pub fn read_patch(file: String) -> Result<String> {
    let entries = contained(|| profiles::entries_of(file.as_ref()))?;
    Ok(serde_json::Value::from_iter(entries.into_iter().map(|(_, entry)| entry)).to_string())
}

#[napi]
#[derive(Default)]
pub struct Cancel(cancel::Cancel);

#[napi]
impl Cancel {
    #[napi(constructor)]
    pub fn new() -> Cancel {
        Cancel::default()
    }

    #[napi]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

#[napi]
pub struct Engine(Arc<dyn row::Engine>);

#[napi]
impl Engine {
    #[napi(constructor)]
    pub fn new(options: String) -> Result<Engine> {
        contained(|| Ok(Engine(host::open(serde_json::from_str(&options)?)?)))
    }

    #[napi]
    pub fn describe(&self, language: Option<String>) -> Result<String> {
        contained(|| {
            let language: Language = language.map_or(Ok(Language::English), |tag| serde_plain::from_str(&tag))?;
            Ok(language.catalogue().to_json(&self.0.describe())?.to_string())
        })
    }

    #[napi]
    pub fn decide(&self, question: String) -> Result<String> {
        contained(|| Ok(self.0.decide(&question)?.to_string()))
    }

    /// `others` are the engines of the rows that this request may use.
    #[napi]
    pub fn request<'env>(
        &self,
        env: &'env Env,
        request: String,
        cancel: Option<&Cancel>,
        others: Option<Vec<ClassInstance<Engine>>>,
    ) -> Result<Object<'env>> {
        let mut peers = Peers::default();
        for other in others.unwrap_or_default() {
            other.0.join(&mut peers);
        }
        let (engine, cancel) = (self.0.clone(), cancel.map(|cancel| cancel.0.clone()).unwrap_or_default());
        promise(env, move || Ok(engine.request(&request, cancel, peers)?.to_string()))
    }

    #[napi]
    pub fn close<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        let engine = self.0.clone();
        promise(env, move || {
            engine.close();
            Ok(String::new())
        })
    }
}

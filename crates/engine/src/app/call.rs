//! One request: who makes it, from where, and what it leaves for the host to do.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use throughline_base::cancel::Cancel;
use throughline_base::message;
use throughline_base::project::{moved, paths, root};
use throughline_base::text::secrets;
use throughline_memory::task::model::Step;

use super::App;
use super::conversation::{Conversation, Memo};
use super::model::{Answer, Ask};
use super::peers::Peers;

pub struct EngineCall<'a> {
    pub app: &'a App,
    pub conversation: Conversation,
    /// Where the conversation was opened, if its folder can change.
    pub started_in: Option<PathBuf>,
    pub cancel: Cancel,
    /// The folder to index and search, where the user has named one.
    pub named_root: Option<PathBuf>,
    /// How long a search may wait for the index; `None` is as long as it takes.
    pub patience: Option<Duration>,
    pub model_answer: Option<Answer>,
    /// The sandbox lets nothing be written in the project.
    pub read_only: bool,
    /// The agent reports its calls and prompts, without which no trigger can fire.
    pub has_hooks: bool,
    /// The answer is for a program, and so is not cut into pages.
    pub wants_json: bool,
    pub peers: Peers,
    pub effects: RefCell<Effects>,
    /// Each is looked up once for the request.
    pub known_workplace: OnceCell<PathBuf>,
    pub known_folder: OnceCell<PathBuf>,
}

/// What the host is to do besides showing the answer.
#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Effects {
    /// The todo list to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub todos: Option<Vec<Step>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reflect: Option<Reflect>,
    /// A request for the conversation's model, to be sent as a turn of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// A line for the terminal that runs the host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// What a tool's answer points to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Link {
    /// `file` is absolute, and `cited` is how the answer names the place.
    File {
        file: String,
        line: Option<u32>,
        cited: String,
        text: String,
    },
    Insight {
        id: String,
        text: String,
    },
}

/// Asks for a `reflect` request, once the conversation has been idle for `after_ms` or has ended.
#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reflect {
    pub task_id: String,
    pub after_ms: u64,
}

impl<'a> EngineCall<'a> {
    pub fn new(app: &'a App, conversation: Conversation, cancel: Cancel) -> EngineCall<'a> {
        let patience = Some(Duration::from_millis(app.config.index_wait_ms));
        EngineCall {
            app,
            conversation,
            started_in: None,
            cancel,
            named_root: None,
            patience,
            model_answer: None,
            read_only: false,
            has_hooks: true,
            wants_json: false,
            peers: Peers::default(),
            effects: RefCell::default(),
            known_workplace: OnceCell::new(),
            known_folder: OnceCell::new(),
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.patience?)
    }

    /// The conversation's folder, with symlinks resolved.
    pub fn folder(&self) -> &Path {
        self.known_folder.get_or_init(|| paths::resolved(&self.conversation.cwd))
    }

    /// The conversation's own checkout.
    pub fn workplace(&self) -> Result<PathBuf> {
        ensure!(self.conversation.cwd.is_absolute(), message!("This conversation has no working folder."));
        if let Some(known) = self.known_workplace.get() {
            return Ok(known.clone());
        }
        let found = moved::own_checkout(&self.conversation.cwd, self.started_in.as_deref(), &self.app.policy)?;
        Ok(self.known_workplace.get_or_init(|| found).clone())
    }

    /// The checkout whose files the conversation is looking at, which may be another project's.
    pub fn checkout_in_view(&self) -> Result<PathBuf> {
        let is_at_its_top = |root: &PathBuf| *root == self.conversation.cwd;
        if let Some(root) = self.workplace().ok().filter(is_at_its_top) {
            return Ok(root);
        }
        match moved::repository_at(&self.conversation.cwd, &self.app.policy) {
            Some(root) => Ok(root),
            None => self.workplace(),
        }
    }

    /// The folder to index or search: the one given, or else the checkout in view.
    pub fn search_root(&self, given: Option<&str>) -> Result<PathBuf> {
        let given = given.filter(|given| !given.trim().is_empty()).map(|given| self.path(given)).transpose()?;
        let Some(folder) = given.as_ref().or(self.named_root.as_ref()) else { return self.checkout_in_view() };
        let folder = root::existing_folder(folder)?;
        self.app.policy.check_root(&folder).map(|()| folder)
    }

    pub fn path(&self, typed: &str) -> Result<PathBuf> {
        paths::absolute(typed, &self.conversation.cwd)
    }

    /// Writes paths under `root` so that the host's `read` finds them from the conversation's folder.
    pub fn citing(&self, root: &Path) -> impl Fn(&str) -> String + use<> {
        let (root, cwd) = (root.to_owned(), self.folder().to_owned());
        move |path| {
            // Put together again, so that on Windows it has one kind of slash.
            let absolute = PathBuf::from_iter(root.join(path).components());
            paths::relative(&cwd, &absolute).unwrap_or_else(|| absolute.display().to_string())
        }
    }

    pub fn memo<T>(&self, work: impl FnOnce(&mut Memo) -> T) -> T {
        self.app.memos.with(&self.conversation.id, work)
    }

    /// The model's answer, or why there is none. The first time, this ends the request with the [`Ask`].
    pub fn ask_model(&self, system: String, prompt: &str, max_tokens: u32, timeout_ms: u32) -> Result<&Answer> {
        self.model_answer.as_ref().ok_or_else(|| {
            let route = self.app.config.llm.clone();
            anyhow!(Ask {
                system,
                prompt: secrets::mask(prompt).into(),
                max_tokens,
                timeout_ms,
                provider: route.provider,
                model: route.model
            })
        })
    }
}

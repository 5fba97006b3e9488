//! The Memory view.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use throughline_base::message;
use throughline_base::message::Message;
use throughline_engine::app::anchoring::Checker;
use throughline_engine::app::call::EngineCall;
use throughline_engine::app::memory::Memory;
use throughline_engine::app::sharing::Sharing;
use throughline_gate::{self as gate, Explanation};
use throughline_index::search::query::MAX_QUERY_BYTES;
use throughline_memory::anchor::Checked;
use throughline_memory::insight::catalog::{Card, Cue};
use throughline_memory::insight::library::{Library, State, StoredInsight};
use throughline_memory::insight::model::{Content, Kind, Outcomes, Proposal, Scope};
use throughline_memory::insight::recall::search;
use throughline_memory::insight::rows::Trust;
use throughline_memory::insight::shared::FileProblem;
use throughline_memory::store::projects::{self, ProjectId};

use super::digest::digest;
use super::endpoint::Endpoint;
use super::form::Form;
use super::offers::{Offer, offers};
use super::short_id::short_id;

const PAGE_SIZE: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub struct ListInsights {
    scope: Scope,
    shelf: Shelf,
    kind: Option<Kind>,
    query: String,
    order: Order,
    /// Counted from 0. One past the end gives the last.
    page: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Shelf {
    /// Neither archived nor in the trash.
    Current,
    /// In use, and its code has changed or gone.
    Review,
    Drafts,
    Untrusted,
    Archived,
    Trash,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Order {
    Newest,
    MostUsed,
}

impl Shelf {
    /// The review shelf also asks that the code has changed.
    fn may_hold(self, card: &Card) -> bool {
        match (self, card.state) {
            (Shelf::Trash, state) => state == State::Trashed,
            (Shelf::Archived, state) => state == State::Archived,
            (Shelf::Untrusted, _) => card.awaits_approval && !card.is_put_away,
            (_, State::Trashed | State::Archived) => false,
            (Shelf::Current, _) => true,
            (Shelf::Review, state) => state == State::Active,
            (Shelf::Drafts, state) => state == State::Draft,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InsightPage {
    insights: Vec<InsightCard>,
    page: usize,
    page_size: usize,
    /// How many pass the filters in each scope.
    found: ScopeCounts,
    /// How many in this scope wait for the user's trust, whatever the filters.
    untrusted: usize,
    drafts: usize,
    /// The files in `.throughline/` that cannot be read.
    problems: Vec<FileProblem>,
}

#[derive(Serialize, JsonSchema)]
struct ScopeCounts {
    task: usize,
    project: usize,
    global: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct InsightCard {
    id: String,
    /// As much of the id as tells it from every other insight's.
    short_id: String,
    offers: Vec<Offer>,
    scope: Scope,
    state: State,
    /// False until the user approves it for every project.
    trusted: bool,
    /// Stands for its text as shown, with the change that waits.
    digest: String,
    /// The approved text, if a change waits.
    form: Form,
    waiting: Option<WaitingChange>,
    /// For a changed shared file, the text that stays in use until it is approved.
    replaces: Option<Wording>,
    /// Absent if it has no trigger that can fire.
    fires: Option<Explanation>,
    trigger_notes: Vec<Message>,
    task_title: Option<String>,
    source: String,
    archived_because: Option<Message>,
    hits: u64,
    #[schemars(with = "Option<String>")]
    last_hit_at: Option<Timestamp>,
    #[schemars(with = "String")]
    created_at: Timestamp,
    revisions: usize,
    checked: Checked,
    shared: Option<Sharing>,
    /// The shared file with its id, from which it would come back after a purge.
    held_by: Option<String>,
    /// For a draft, how often its failure was met.
    occurrences: u32,
    outcomes: Outcomes,
}

#[derive(Serialize, JsonSchema)]
struct WaitingChange {
    from: Proposer,
    /// Absent if the change is a move to the trash.
    wording: Option<Wording>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Proposer {
    ModelHere,
    ModelElsewhere,
    Import,
}

impl WaitingChange {
    fn of(proposal: &Proposal, project: ProjectId, settings: &gate::Settings) -> WaitingChange {
        let from = match proposal.works_in {
            Some(home) if home == project => Proposer::ModelHere,
            Some(_) => Proposer::ModelElsewhere,
            None => Proposer::Import,
        };
        WaitingChange {
            from,
            wording: if proposal.forgets { None } else { Some(Wording::of(&proposal.content, settings)) },
        }
    }
}

/// Stands for all that a card shows of an insight's text, so that an action applies to nothing else.
pub(super) fn digest_of(entry: &StoredInsight, project: ProjectId) -> String {
    let insight = entry.stored();
    let waiting = insight.next_proposal(project).map(|proposal| (proposal.forgets, &proposal.content));
    // The names of its anchors reach a model too. Those of a trusted insight change when it is confirmed.
    let unapproved = insight.anchors.iter().filter(|_| !entry.trusted);
    let names: Vec<_> = unapproved.map(|anchor| (&anchor.file, &anchor.symbol)).collect();
    digest(&(&insight.content, waiting, names))
}

impl Endpoint for ListInsights {
    const NAME: &str = "insights";
    type Reply = InsightPage;

    fn answer(self, call: &EngineCall) -> Result<InsightPage> {
        ensure!(self.query.len() <= MAX_QUERY_BYTES, message!("The query is longer than the limit of 32 KB."));
        let memory = call.memory()?;
        let (catalog, checker) = (memory.insights.catalog()?, memory.checker());
        let is_of_kind = |card: &Card| self.kind.is_none_or(|kind| card.kind == kind);
        let mut shelved = catalog.select(|card| is_of_kind(card) && self.shelf.may_hold(card)).reversed();
        if self.shelf == Shelf::Review {
            let anchored = shelved.filed_under([Cue::anchored()]).into_iter().map(|at| shelved.card(at).key);
            let library = memory.insights.read(&catalog, &Vec::from_iter(anchored))?;
            let is_stale = |entry: &StoredInsight| checker.check(&entry.insight).status.needs_review();
            shelved = shelved.filtered(|_, card| library.at(&[card.key]).any(is_stale));
        }
        let mut listed: Vec<&Card> = shelved.cards().collect();
        if !self.query.trim().is_empty() {
            let library = memory.insights.read(&catalog, &Vec::from_iter(shelved.keys()))?;
            listed = search(&shelved, &library, &self.query).into_iter().filter_map(|key| catalog.card(key)).collect();
        }
        let [task, project, global] = [Scope::Task, Scope::Project, Scope::Global]
            .map(|scope| listed.iter().filter(|card| card.scope == scope).count());
        listed.retain(|card| card.scope == self.scope);
        if self.order == Order::MostUsed {
            listed.sort_by_key(|card| Reverse(card.hits));
        }
        if self.shelf == Shelf::Drafts {
            listed.sort_by_key(|card| Reverse(card.occurrences.max(1)));
        }
        let page = self.page.min(listed.len().saturating_sub(1) / PAGE_SIZE);
        let keys: Vec<i64> = listed.iter().skip(page * PAGE_SIZE).take(PAGE_SIZE).map(|card| card.key).collect();
        let library = memory.insights.read(&catalog, &keys)?;
        let shown = library.at(&keys);
        let on = |shelf: Shelf| catalog.cards().filter(|card| card.scope == self.scope && shelf.may_hold(card)).count();
        Ok(InsightPage {
            insights: shown.map(|entry| card(call, &memory, &library, &checker, entry)).collect(),
            page,
            page_size: PAGE_SIZE,
            found: ScopeCounts { task, project, global },
            untrusted: on(Shelf::Untrusted),
            drafts: on(Shelf::Drafts),
            problems: memory.insights.folder.problems.iter().take(PAGE_SIZE).cloned().collect(),
        })
    }
}

fn card(
    call: &EngineCall,
    memory: &Memory,
    library: &Library,
    checker: &Checker,
    entry: &StoredInsight,
) -> InsightCard {
    let (insight, settings) = (entry.stored(), &call.app.config.auto_context.gate);
    InsightCard {
        id: entry.insight.id.clone(),
        short_id: short_id(&entry.insight.id, |start| memory.insights.ids_starting_with(start).unwrap_or_default()),
        offers: offers(memory, library, entry),
        scope: insight.scope,
        state: entry.state(),
        trusted: entry.trust == Trust::Everywhere,
        digest: digest_of(entry, memory.project),
        form: Form::of(&insight.content, settings),
        waiting: insight
            .next_proposal(memory.project)
            .map(|change| WaitingChange::of(change, memory.project, settings)),
        replaces: library.predecessor_of(entry).map(|in_use| Wording::of(&in_use.insight.content, settings)),
        fires: gate::explain(&insight.content, settings),
        trigger_notes: gate::check(&insight.content, settings),
        task_title: insight.task_id.as_ref().and_then(|id| Some(memory.tasks.get(id).ok()?.task.title)),
        source: insight.source.clone(),
        archived_because: insight.archived_because.as_ref().map(Message::kept),
        hits: insight.hit_count,
        last_hit_at: insight.last_hit_at,
        created_at: insight.created_at,
        revisions: insight.history.len(),
        checked: checker.check(&entry.insight),
        shared: memory.sharing(library, entry),
        held_by: memory.insights.folder.file_with_id(&insight.id).map(|file| file.path.clone()),
        occurrences: insight.occurrences,
        outcomes: insight.outcomes.clone(),
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetInsight {
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct InsightDetail {
    card: InsightCard,
    /// The latest first.
    history: Vec<Version>,
}

#[derive(Serialize, JsonSchema)]
struct Version {
    /// From 1, the oldest.
    number: usize,
    #[schemars(with = "String")]
    until: Timestamp,
    wording: Wording,
}

#[derive(Serialize, JsonSchema)]
struct Wording {
    form: Form,
    fires: Option<Explanation>,
}

impl Wording {
    fn of(content: &Content, settings: &gate::Settings) -> Wording {
        Wording { form: Form::of(content, settings), fires: gate::explain(content, settings) }
    }
}

impl Endpoint for GetInsight {
    const NAME: &str = "insight";
    /// Absent once it has been purged, or has moved to another project.
    type Reply = Option<InsightDetail>;

    fn answer(self, call: &EngineCall) -> Result<Option<InsightDetail>> {
        let (memory, settings) = (call.memory()?, &call.app.config.auto_context.gate);
        let library = memory.insights.with_ids([&*self.id])?;
        let Some(entry) = library.find(&self.id) else { return Ok(None) };
        let history = entry.insight.history.iter().enumerate().rev().map(|(at, earlier)| Version {
            number: at + 1,
            until: earlier.replaced_at,
            wording: Wording::of(&earlier.content, settings),
        });
        let card = card(call, &memory, &library, &memory.checker(), entry);
        Ok(Some(InsightDetail { card, history: history.collect() }))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetHomes {
    id: String,
}

/// The projects that a global insight can be demoted to, by the names of their folders.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Homes {
    here: String,
    /// If that is known, and is another project.
    came_from: Option<String>,
}

impl Endpoint for GetHomes {
    const NAME: &str = "homes";
    type Reply = Homes;

    fn answer(self, call: &EngineCall) -> Result<Homes> {
        let memory = call.memory()?;
        let home = memory.insights.with_ids([&*self.id])?.find(&self.id).and_then(StoredInsight::home);
        let known = call.app.store.read(projects::list)?;
        let other = known.iter().find(|project| Some(project.id) == home && project.id != memory.project);
        let name = |path: &Path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        Ok(Homes { here: name(&memory.root), came_from: other.and_then(|other| Some(name(other.paths.first()?))) })
    }
}

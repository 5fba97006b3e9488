//! Gives an insight that has no trigger the one that its own words call for.

use throughline_base::message;
use throughline_base::message::Message;
use throughline_gate::rules::trigger_from_words;
use throughline_memory::insight::fields::Fields;
use throughline_memory::insight::model::{Content, Kind};
use throughline_memory::insight::trigger::Trigger;

/// Adds one to `fields`, which are to be laid over `old`. A trigger that was made so follows the words
/// when they change, and one that somebody wrote is left alone.
pub fn derive_trigger(fields: &mut Fields, old: &Content) {
    let Ok(new) = fields.laid_over(old) else { return };
    let firing = |trigger: Trigger| (trigger.when, trigger.guard);
    let earlier = trigger_from_words(old).unwrap_or_default();
    let current = new.trigger.clone().unwrap_or_default();
    let is_written = current.has_legacy_members()
        || (firing(current.clone()) != firing(earlier) && firing(current.clone()) != (None, None));
    let has_new_words = Content { trigger: None, ..new.clone() } != Content { trigger: None, ..old.clone() };
    if is_written || !has_new_words || fields.replaces_trigger || new.kind == Kind::Procedure {
        return;
    }
    let Trigger { when, guard, .. } = trigger_from_words(&new).unwrap_or_default();
    let is_derived = when.is_some();
    if is_derived || current.when.is_some() {
        (fields.trigger, fields.replaces_trigger) = (Some(Trigger { when, guard, ..current }), true);
        fields.derives_trigger = is_derived;
    }
}

/// Tells the author, if the trigger of `saved` is the one that was made for `fields`.
pub fn note_on(fields: &Fields, saved: &Content) -> Option<Message> {
    let when = |trigger: &Option<Trigger>| trigger.as_ref().and_then(|trigger| trigger.when.clone());
    (fields.derives_trigger && when(&fields.trigger) == when(&saved.trigger))
        .then(|| message!("Its trigger was made from its own words. To change that, edit it and give a `trigger`."))
}

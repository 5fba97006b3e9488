//! How much each sort of file is wanted before anything in it has matched.

use super::query::Query;
use crate::role::Role;
use crate::snapshot::Brief;

/// What a demoted sort of file gets when the question asks for that sort.
const ASKED_FOR: f32 = 0.9;
/// The same in a complaint, where "test" more often says what broke than what is wanted.
const MENTIONED: f32 = 0.55;
/// For a file that is no document and declares nothing: settings, data, markup.
const NO_SYMBOLS: f32 = 0.6;

/// Each role but the main one, with its weight, and the stems that ask for it.
const ROLES: [(Role, f32, &[&str]); 6] = [
    (Role::Support, 0.5, &[]),
    (Role::Example, 0.4, &["exampl", "demo", "sampl"]),
    (Role::Test, 0.4, &["test", "fixtur", "benchmark"]),
    (Role::History, 0.4, &["changelog", "releas"]),
    (Role::Translation, 0.3, &["msgid", "msgstr", "po"]),
    (Role::Vendored, 0.3, &[]),
];

pub fn for_query(query: &Query) -> impl Fn(Brief) -> f32 {
    let asked_for = if query.is_complaint { MENTIONED } else { ASKED_FOR };
    let mut by_role = [1.0; ROLES.len() + 1];
    for (role, weight, stems) in ROLES {
        by_role[role as usize] = if stems.iter().any(|stem| query.headline_has(stem)) { asked_for } else { weight };
    }
    move |file| {
        let by_role = by_role[file.role as usize];
        if file.is_document || file.has_symbols { by_role } else { by_role * NO_SYMBOLS }
    }
}

//! How much each sort of file is wanted before anything in it has matched.

use super::query::Query;
use crate::record::FileRecord;
use crate::role::Role;

/// What a demoted sort of file gets when the question asks for that sort.
const ASKED_FOR: f32 = 0.9;

/// Each role with its weight, and the stems that ask for it.
const ROLES: [(Role, f32, &[&str]); 6] = [
    (Role::Support, 0.5, &[]),
    (Role::Example, 0.4, &["exampl", "demo", "sampl"]),
    (Role::Test, 0.4, &["test", "fixtur", "benchmark"]),
    (Role::History, 0.4, &["changelog", "releas"]),
    (Role::Translation, 0.3, &["msgid", "msgstr", "po"]),
    (Role::Vendored, 0.3, &[]),
];

pub fn for_query(query: &Query) -> impl Fn(&FileRecord) -> f32 {
    let roles = ROLES.map(|(role, weight, stems)| {
        (role, if stems.iter().any(|stem| query.headline_has(stem)) { ASKED_FOR } else { weight })
    });
    move |file| roles.iter().find(|(role, _)| *role == file.role).map_or(1.0, |(_, weight)| *weight)
}

//! The start of an id, which the commands take for the whole.

/// `ins_` or `tsk_`, and eight digits.
const LEAST_CHARS: usize = 12;

/// `rivals` gives at least the ids that start with the text that it is given.
pub fn short_id<Ids: IntoIterator<Item: AsRef<str>>>(id: &str, rivals: impl FnOnce(&str) -> Ids) -> String {
    let rivals = rivals(&String::from_iter(id.chars().take(LEAST_CHARS))).into_iter();
    let shared = |other: &str| id.chars().zip(other.chars()).take_while(|(own, its)| own == its).count();
    let most_shared =
        rivals.filter(|other| other.as_ref() != id).map(|other| shared(other.as_ref())).max().unwrap_or(0);
    id.chars().take(LEAST_CHARS.max(most_shared + 1)).collect()
}

#[cfg(test)]
#[test]
fn it_grows_until_no_other_id_starts_with_it() {
    let ids = ["ins_37beb8fb-11", "ins_37beb8fb-22", "ins_5c00aa10-33", "drain", "先排空队列再部署的十二条规则之一"];
    let short = ids.map(|id| short_id(id, |_| ids));
    assert_eq!(short, ["ins_37beb8fb-1", "ins_37beb8fb-2", "ins_5c00aa10", "drain", "先排空队列再部署的十二条"]);
}

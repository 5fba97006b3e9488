//! Reads a time in the past as people and models write it.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use regex::Regex;
use throughline_base::message;
use throughline_base::text::pattern;
use throughline_base::text::terms::fold;

/// How many days before today each period begins. "Last time" has no date, and is answered by the latest work.
const NAMED: [(&str, Option<i64>); 6] = [
    (r"\btoday\b|\bthis morning\b|今天", Some(0)),
    (r"\byesterday\b|\blast night\b|昨天|昨晚", Some(1)),
    (r"前天", Some(2)),
    (r"\b(?:this|last|past) week\b|本周|这周|上周|上星期", Some(14)),
    (r"\b(?:this|last|past) month\b|本月|这个月|上个月", Some(62)),
    (
        r"\blast time\b|\b(?:last|previous|earlier) (?:session|conversation|chat)s?\b|\bleft off\b|\bleave off\b|上次|上一次|上回",
        None,
    ),
];

static PERIODS: LazyLock<Vec<(Regex, Option<i64>)>> =
    LazyLock::new(|| NAMED.iter().map(|(words, days)| (pattern(words), *days)).collect());

/// The start of a period, from `3d`, `2 weeks ago`, `yesterday`, `2027-01-31` and the like, in English or Chinese.
pub fn start(typed: &str, now: &ZonedDateTime) -> Result<Timestamp> {
    let text = fold(typed.trim()).to_lowercase();
    let exact = || {
        let local = text.replace('/', "-").parse::<civil::DateTime>().ok();
        typed.trim().parse().ok().or_else(|| Some(local?.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp()))
    };
    exact().or_else(|| counted(&text, now)).or_else(|| named_in(&text, now)).with_context(|| {
        message!("`{typed}` is not a time that can be read. Write it like 3d, 2 weeks, yesterday or 2027-01-31.", typed)
    })
}

/// The start of the period that a question asks about, if it names one.
pub fn named_in(question: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let question = fold(question).to_lowercase();
    match PERIODS.iter().find(|(words, _)| words.is_match(&question))? {
        (_, None) => Some(Timestamp::UNIX_EPOCH),
        (_, Some(days)) => Some(now.start_of_day().ok()?.checked_sub(Span::new().days(*days)).ok()?.timestamp()),
    }
}

/// `question` without the words that name a period, which say nothing of its subject.
pub fn without_period(question: &str) -> String {
    let question = fold(question).to_lowercase();
    PERIODS.iter().fold(question, |rest, (words, _)| words.replace_all(&rest, " ").into_owned())
}

fn counted(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    static COUNT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:last |past |最近|过去)?([0-9]{1,6}) ?个?([a-z]+|\p{Han}+?)(?: ago|前|内)?$"));
    let (_, [number, unit]) = COUNT.captures(text)?.extract();
    let number: i64 = number.parse().ok()?;
    // A bare `m` is left out: it could mean minutes or months, and a purge must not guess.
    let span = match unit.trim_end_matches('s') {
        "min" | "minute" | "分钟" => Span::new().try_minutes(number),
        "h" | "hr" | "hour" | "小时" => Span::new().try_hours(number),
        "d" | "day" | "天" => Span::new().try_days(number),
        "w" | "week" | "周" | "星期" => Span::new().try_weeks(number),
        "mo" | "month" | "月" => Span::new().try_months(number),
        "y" | "year" | "年" => Span::new().try_years(number),
        _ => return None,
    };
    Some(now.checked_sub(span.ok()?).ok()?.timestamp())
}

/// `2027-01-31 14:05`, in the user's time zone.
pub fn written(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mangled_time_is_refused_or_lies_in_the_past() {
        let (now, rng) = (ZonedDateTime::now(), &mut throughline_testing::fuzz::rng(26));
        for sample in ["999999 years ago", "最近３个月", "12h", "what did we do last week"] {
            for _ in throughline_testing::fuzz::rounds(200) {
                let typed = throughline_testing::fuzz::mutated_text(rng, sample);
                assert!(!start(&typed, &now).is_ok_and(|start| start > now.timestamp()), "{typed:?}");
                assert_eq!(named_in(&without_period(&typed), &now), None, "{typed:?}");
            }
        }
    }

    #[test]
    fn times_are_read_in_the_users_zone() {
        let now: ZonedDateTime = "2027-03-10T09:00+08:00[+08:00]".parse().unwrap();
        for (typed, expected) in [
            ("3d", "2027-03-07T01:00:00Z"),
            ("2 Weeks ago", "2027-02-24T01:00:00Z"),
            ("最近３个月", "2026-12-10T01:00:00Z"),
            ("5天前", "2027-03-05T01:00:00Z"),
            ("Yesterday", "2027-03-08T16:00:00Z"),
            ("2027-01-31", "2027-01-30T16:00:00Z"),
            ("2027-01-31T10:00:00Z", "2027-01-31T10:00:00Z"),
        ] {
            assert_eq!(start(typed, &now).unwrap().to_string(), expected, "{typed}");
        }
        for unclear in ["3m", "soon", "", "01/02/2027"] {
            assert!(start(unclear, &now).is_err(), "{unclear}");
        }
    }
}

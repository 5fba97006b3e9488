//! What a variable, field or flag name says about its value.

use std::ops::Range;

use super::bytes::{ahead, behind, leading, listed, trailing};
use super::value::words;

pub const ANCHORS: &str = "pass pwd _pw dpw pw: pw= psk secret token key auth credential sig= signature= \
    密码 密碼 口令 密钥 秘钥 密鑰 金鑰 私钥 令牌 授权码 パスワード 비밀번호 пароль Пароль";

const MAX_LEN: usize = 64;
const KEY_OWNERS: &str = "api access secret private priv app client master signing sign encryption encrypt auth \
    account subscription license licence service admin consumer aes hmac jwt shared deploy";
const TOKEN_OWNERS: &str = "api access auth refresh bearer bot secret private personal oauth github gitlab npm slack";
const PASS_OWNERS: &str = "db mysql pg redis smtp mail ftp ssh admin root user store key require";
const OTHER_PASSES: &str = "first second last next single render compiler lint forward backward fastcgi tests checks";
/// Keys and tokens that unlock nothing.
const HARMLESS_OWNERS: &str = "public pub publishable site cache primary foreign sort partition idempotency socket \
    websocket object storage row page next continuation gpg host by key";
/// In Kubernetes, `existingSecret` names the object that holds one.
const SECRET_HOLDERS: &str = "existing tls pull";
/// Endings that leave the meaning alone, as in `DB_PASSWORD_PROD`.
const VARIANTS: &str = "prod production dev test staging live local old new base value data hex b str string plain \
    admin root db confirmation";
/// Endings that make the name describe a secret, as in `password_file`.
const DESCRIPTIONS: &str = "id ids name names url uri path file dir type length len size hash digest label field \
    prefix format pattern regex chars header endpoint arn fingerprint sha version";
/// Starts that make the name a message or a switch, as in `forgotPassword`.
const PHRASE_STARTS: &str = "forgot reset change confirm enter show hide invalid wrong incorrect is has use no \
    missing bad err error msg label field button require required update check verify ask prompt allow empty weak toggle";

/// How much a value must look like a secret to count as one; each asks more than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// `password`, `api_key`, `client_secret`: any literal counts.
    Password,
    /// `token` alone, which parsers use too: plain words do not count.
    Token,
    /// `key`, `auth`: only a random value counts.
    Hint,
}

/// The name around `anchor`.
pub fn around(text: &[u8], anchor: Range<usize>) -> Option<Range<usize>> {
    if !text[anchor.start].is_ascii() {
        return Some(anchor);
    }
    if ahead(text, anchor.start, 3).eq_ignore_ascii_case(b"sig") {
        let in_query = matches!(behind(text, anchor.start, 1), b"?" | b"&" | b";" | b"-");
        return in_query.then(|| anchor.start..anchor.end - 1);
    }
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let end = anchor.start + leading(ahead(text, anchor.start, MAX_LEN + 1), is_part);
    if text.get(end).is_some_and(|next| b".),;/}".contains(next)) {
        return None;
    }
    let start = anchor.start - trailing(behind(text, anchor.start, MAX_LEN), |byte| is_part(byte) || byte == b'.');
    let start = start + usize::from(matches!(text[start.saturating_sub(1)..], [b'\\', b'n' | b'r' | b't', ..]));
    // `--- PASS: TestLogin2` is a test's verdict, and `[secret]` is our own mask.
    let is_other = text[start..].starts_with(b"PASS:") || text[start..].starts_with(b"secret]");
    (end - start <= MAX_LEN && !is_other).then_some(start..end)
}

/// What the name at `span` names, if that may be a secret.
pub fn meaning(text: &[u8], span: Range<usize>) -> Option<(Class, &'static str)> {
    let name = &text[span.clone()];
    if !name.is_ascii() {
        let is_key = ["钥", "鑰", "牌"].iter().any(|end| name.ends_with(end.as_bytes()));
        return Some((Class::Password, if is_key { "a key" } else { "a password" }));
    }
    let mut parts: Vec<_> = words(name).collect();
    while parts.pop_if(|word| word[0].is_ascii_digit() || listed(VARIANTS, word)).is_some() {}
    let (&last, earlier) = parts.split_last()?;
    // Prose writes `API key` as two words.
    let word_before = || words(behind(text, span.start, 12)).last().filter(|_| text[span.start - 1] == b' ');
    match classify(last, earlier.last().copied().or_else(word_before).unwrap_or_default()) {
        Some((Class::Password, what)) if earlier.iter().any(|word| listed(PHRASE_STARTS, word)) => {
            Some((Class::Token, what))
        }
        None if !listed(DESCRIPTIONS, last) => {
            let mut pairs = earlier.iter().zip([&b""[..]].into_iter().chain(earlier.iter().copied()));
            let known = pairs.find_map(|(word, owner)| classify(word, owner).filter(|known| known.0 < Class::Hint));
            Some((Class::Hint, known?.1))
        }
        known => known,
    }
}

/// The class of a name that ends in `word`, which `owner` precedes.
fn classify(word: &[u8], owner: &[u8]) -> Option<(Class, &'static str)> {
    // The owner may be joined on, as in `PGPASSWORD` and `apikey`.
    let owner_of = |keyword: &str| {
        let (start, end) = word.split_at_checked(word.len().checked_sub(keyword.len())?)?;
        end.eq_ignore_ascii_case(keyword.as_bytes()).then_some(if start.is_empty() { owner } else { start })
    };
    let is = |list| listed(list, word);
    let is_harmless = |owner| listed(HARMLESS_OWNERS, owner);
    if ["password", "passwd", "passphrase", "passcode"].iter().any(|keyword| owner_of(keyword).is_some())
        || is("pwd pw psk bindpw masterauth sshpass")
        || owner_of("pass")
            .is_some_and(|owner| listed(PASS_OWNERS, owner) || is("pass") && !listed(OTHER_PASSES, owner))
    {
        Some((Class::Password, "a password"))
    } else if owner_of("secret").is_some_and(|owner| !listed(SECRET_HOLDERS, owner)) {
        Some((Class::Password, "a secret"))
    } else if let Some(owner) = owner_of("token").filter(|owner| !is_harmless(owner)) {
        Some((if listed(TOKEN_OWNERS, owner) { Class::Password } else { Class::Token }, "an access token"))
    } else if owner_of("key").is_some_and(|owner| listed(KEY_OWNERS, owner)) {
        Some((Class::Password, "a key"))
    } else if is("sig signature") {
        Some((Class::Token, "a signed URL"))
    } else {
        let is_hint = is("key") && !is_harmless(owner) || is("auth authorization credential credentials");
        is_hint.then_some((Class::Hint, "a credential"))
    }
}

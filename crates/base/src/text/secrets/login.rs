//! Credentials known by their place: in a URL, an HTTP header, a command line, a call, a SQL statement or a note.

use std::iter::successors;
use std::ops::{Range, RangeInclusive};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::bytes::{ahead, behind, captured, is_base64, is_quote, leading, quoted, shape, trailing};
use super::secret::{Check, Secret};
use super::value::{self, Place};

const MAX_LEN: usize = 256;

/// A check for the password that a pattern captures, read from the last character of the anchor on.
macro_rules! followed_by {
    ($($part:expr),+) => {
        |text, anchor| password(text, captured(shape!($($part),+), text, anchor.end - 1..anchor.end + MAX_LEN)?)
    };
}

/// A check for the argument of a flag, in the rest of the command.
macro_rules! argument_of {
    ($flag:literal) => {
        followed_by!(
            r"^(?:\\\r?\n|[^\n|;&`])*?[ \t]",
            $flag,
            r#"(?:\\?"([^"\\\n]*)\\?"|'([^'\n]*)'|([!-~&&[^"'`\\]]+))"#
        )
    };
}

/// Each check with its anchors, which `|` separates.
pub const CHECKS: &[(&str, Check)] = &[
    ("://|:\\/\\/", url),
    ("@tcp(", |text, anchor| password(text, preceding(shape!(r#":([!-~&&[^"'`:]]+)$"#), text, anchor)?)),
    ("jdbc:oracle:thin:|sqlplus ", followed_by!(r#"^[: ]\w+/([!-~&&[^"'`]]+)@"#)),
    ("bearer |authorization: token ", bearer),
    ("basic ", basic),
    ("identified by |_password by |convertto-securestring ", followed_by!(r#"^ (?:\\?"([^"\\\n]*)\\?"|'([^'\n]*)')"#)),
    ("auth=(|auth(|login(|authenticate(|authentication(|credential(|credentials(", |text, at| call(text, at, 1..=2)),
    ("userpassword(|andpassword(|authtokens.basic(|_bind_s(|ldap_bind(", |text, anchor| call(text, anchor, 1..=2)),
    (".auth(", |text, anchor| call(text, anchor, 0..=1)),
    ("connect(|connection(|new pdo(|new \\pdo(|mysqli(|sequelize(", |text, anchor| call(text, anchor, 2..=2)),
    ("login|log in|logon|sign in|credentials|creds|account|账号|帐号|账户|用户名|登录", pair_in_note),
    // After `mysql -p` and a space comes the database.
    ("mysql|mariadb", argument_of!("-p")),
    // docker, podman, az, oc, helm and others. The user tells it from prose.
    (" login ", argument_of!(r"-u[^\n|;&`]* -p ?")),
    ("sshpass |docker login |mongosh |mongodump |mongorestore ", argument_of!("-p ?")),
    ("sqlcmd |mosquitto_pub |mosquitto_sub ", argument_of!("-P ?")),
    ("ldapsearch ", argument_of!("-w ?")),
    ("redis-cli ", argument_of!("-a ?")),
    ("htpasswd ", argument_of!(r"-\w*b\w* (?:[^\s|;&]+ ){2}")),
    ("--from-literal=", |text, anchor| {
        preceding(shape!(r"(create secret )(?:.|\\\r?\n)*$"), text, anchor.clone())?;
        password(
            text,
            captured(shape!(r#"^["']?[\w.-]+=["']?([!-~&&[^"'`\\]]+)"#), text, anchor.end..anchor.end + MAX_LEN)?,
        )
    }),
    ("curl ", argument_of!(r#"(?:-u|--user) ?["']?[^\s:"']*:"#)),
    ("sudo -S", |text, anchor| fed_to(text, anchor.clone()).filter(|_| text[anchor.end - 1] == b'S')),
    ("-password-stdin|-with-token|passwd --stdin|chpasswd", fed_to),
];

fn password(text: &[u8], span: Range<usize>) -> Option<Secret> {
    value::is_secret(&text[span.clone()], b"", Place::Certain).then_some(Secret { span, what: "a password" })
}

fn preceding(shape: &regex::bytes::Regex, text: &[u8], anchor: Range<usize>) -> Option<Range<usize>> {
    captured(shape, text, anchor.start.saturating_sub(MAX_LEN)..anchor.start)
}

/// The literal that `echo … |` or `<<<` gives to the command around `anchor`, without a `user:` before it.
fn fed_to(text: &[u8], anchor: Range<usize>) -> Option<Secret> {
    let piped = shape!(
        r#"\b(?:echo|printf) (?:(?:-\w+|["']?%\S+) )*"#,
        r#"(?:"(?:\w+:)?([^"\n]*)"|'(?:\w+:)?([^'\n]*)'|(?:\w+:)?([!-~&&[^"'`|]]+)) *\|[^\n|;&]*$"#
    );
    let here_string: Check = argument_of!("<<< ?");
    preceding(piped, text, anchor.clone()).map_or_else(|| here_string(text, anchor), |span| password(text, span))
}

fn url(text: &[u8], anchor: Range<usize>) -> Option<Secret> {
    let rest = ahead(text, anchor.end, MAX_LEN);
    memchr::memchr(b'@', rest)?;
    // People leave `@` and `/` unescaped, so the password runs to the last `@` before the path.
    let login = shape!(r#"^([^\s"'`:/?#\[\\]*)(?::([^\s"'`@]*(?:@[^\s"'`/?,;]*)?))?@([\w.-]*)"#).captures(rest)?;
    let (user, host) = (&login[1], login[3].strip_suffix(b".").unwrap_or(&login[3]));
    let Some(given) = login.get(2) else {
        let is_token = user.len() >= 20 && user.iter().all(u8::is_ascii_alphanumeric) && value::is_random(user);
        return is_token.then(|| Secret { span: anchor.end..anchor.end + user.len(), what: "a token in a URL" });
    };
    let (span, given) = (anchor.end + given.start()..anchor.end + given.end(), given.as_bytes());
    let is_local = shape!(r"^(?:[^.]*|127\..*|0\.0\.0\.0|.*\.localhost|host\.docker\.internal|example\.com)$");
    let is_secret = match value::is_stock(given) {
        true => !is_local.is_match(host),
        false => value::is_secret(given, b"", Place::Certain) && !(given == user && is_local.is_match(host)),
    };
    let is_port = shape!(r"^\d*[/?,;)\]\\]").is_match(given);
    (is_secret && !is_port).then_some(Secret { span, what: "a password in a URL" })
}

/// The last string among the arguments at `positions`, counted from 0, of the call that opens with `anchor`.
fn call(text: &[u8], anchor: Range<usize>, positions: RangeInclusive<usize>) -> Option<Secret> {
    let near = &text[..text.len().min(anchor.end + 2 * MAX_LEN)];
    let (mut at, mut depth, mut position, mut last) = (anchor.end, 0, 0, None);
    while at < near.len() && depth >= 0 && position <= *positions.end() {
        if let Some(string) = quoted(near, at).filter(|_| is_quote(near[at])) {
            if depth == 0 && positions.contains(&position) && matches!(near[..at].trim_ascii_end(), [.., b',' | b'(']) {
                last = Some(string.clone());
            }
            at = string.end;
        } else {
            depth += i32::from(b"([{".contains(&near[at])) - i32::from(b")]}".contains(&near[at]));
            position += usize::from(depth == 0 && near[at] == b',');
        }
        at += 1;
    }
    let span = last?;
    // After a user who is no literal, a short word is more often a provider or a role.
    let is_user_literal = text[anchor.end..span.start - 1].iter().any(|&byte| is_quote(byte));
    let place = if is_user_literal { Place::Data } else { Place::Code };
    value::is_secret(&text[span.clone()], b"", place).then_some(Secret { span, what: "a password in a call" })
}

/// `admin / password` and the like, on a line about logging in.
fn pair_in_note(text: &[u8], anchor: Range<usize>) -> Option<Secret> {
    let is_code =
        |byte: &u8| text[anchor.start].is_ascii() && (byte.is_ascii_alphabetic() || b"_/(\"'-".contains(byte));
    if behind(text, anchor.start, 1).iter().chain(ahead(text, anchor.end, 1)).any(is_code) {
        return None;
    }
    let start = anchor.start - trailing(behind(text, anchor.start, 60), |byte| byte != b'\n');
    let end = anchor.end + leading(ahead(text, anchor.end, 120), |byte| byte != b'\n');
    let pair = shape!(
        r"(?:(?<lead>\b(?:with|as|using|is|are) |: |：|用|号|户|码|是|为) ?\(?|^|[ (\x80-\xff])`?(?<user>[\w.@-]+)`?",
        r#"(?<mark> / |/|:| with )`?(?<value>[!-~&&[^"'`/.:(<=,;)]]+)(?:[.,;)]*(?:\s|$)|[`\x80-\xff])"#
    );
    let line = &text[start..end];
    successors(pair.captures(line), |last| pair.captures_at(line, last.name("user")?.end())).find_map(|pair| {
        let (given, is_announced) = (pair.name("value")?, pair.name("lead").is_some());
        let is_user = value::is_stock(&pair["user"]) || pair["user"].contains(&b'@');
        let is_plausible = match value::is_made_up(given.as_bytes()) {
            true => is_announced || is_user,
            false => is_announced && (is_user || &pair["mark"] == b" / ") && &pair["mark"] != b" with ",
        };
        let secret = Secret { span: start + given.start()..start + given.end(), what: "a password" };
        (is_plausible && value::is_secret(given.as_bytes(), b"", Place::Prose)).then_some(secret)
    })
}

fn bearer(text: &[u8], anchor: Range<usize>) -> Option<Secret> {
    let rest = &text[anchor.end..];
    let token = &rest[..leading(rest, |byte| is_base64(byte) || b"-_.~%|".contains(&byte))];
    let token = token.strip_suffix(b".").unwrap_or(token);
    let is_secret = token.len() >= 12 && value::is_secret(ahead(token, 0, MAX_LEN), b"", Place::Prose);
    is_secret.then(|| Secret { span: anchor.end..anchor.end + token.len(), what: "a bearer token" })
}

fn basic(text: &[u8], anchor: Range<usize>) -> Option<Secret> {
    let encoded = &text[anchor.end..][..leading(&text[anchor.end..], is_base64)];
    let unpadded = &encoded[..leading(encoded, |byte| byte != b'=')];
    let login = String::from_utf8(BASE64_STANDARD_NO_PAD.decode(unpadded).ok()?).ok()?;
    (encoded.len() >= 8 && login.contains(':') && !login.contains(char::is_control))
        .then(|| Secret { span: anchor.end..anchor.end + encoded.len(), what: "Basic credentials" })
}

//! A value in a password's place is a secret, unless it is clearly a placeholder, a reference, a label or a stock default.

use super::bytes::{contains, is_base64, leading, listed, shape};

/// What secrets are called, and the words that go with those in names, types and labels.
const VOCABULARY: &str = "password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys api \
    apikey auth access refresh bearer basic client user username name email login credential credentials creds private \
    session id current new old confirm confirmation reset change raw plain plaintext hash hashed encoded encrypted \
    value field input text data header csrf xsrf x jwt string str bytes bool boolean number integer int char any object \
    unknown undefined null nil none true false yes no on off required optional default empty blank unset hidden \
    masked redacted filtered removed omitted invalid incorrect wrong missing expired enabled disabled inherit include \
    write read todo tbd dummy fake example sample test foo bar baz the a env file stdin prompt of for db \
    database app self this config settings options params args bcrypt scrypt hmac unchanged vault keychain keyring oauth sso ldap";
/// Words that digits follow in the names of types and algorithms.
const NUMBERED: &str = "sha md aes rsa base utf argon pbkdf oauth ed hs rs es sm u i uint int bytes varchar x v";
/// What images and installers come with.
const STOCK: &str = "postgres postgresql mysql mariadb mongo redis root admin guest minio minioadmin rabbitmq elastic \
    sa docker vagrant changeit local dev";
const PLACEHOLDER_WORDS: &str = "you your here placeholder redacted replace insert changethis";
/// Parts of "password" in the languages that are written in plain Latin letters.
const TRANSLATIONS: &str = "passwort kennwort wachtwoord senha parola parole haslo heslo geslo lozinka zaporka salasana \
    passord adgangskode kodeord contrasenya contrasinal pasahitza parool cyfrinair wagwoord sandi laluan passe clave";
/// Words of a sentence that neither their length nor their ending gives away.
const COMMON_WORDS: &str = "a an the is are was to of for and or not be in on at by as with from must you it that \
    enter always never either neither before after unless whether longer shorter stronger weaker rather inside within \
    without through should cannot itself therefore correct strong secure insecure unsafe unique random common \
    public secret simple length policy format unknown hidden written chosen stolen forgotten broken please ensure \
    expires remove update create delete change rotate verify follow manager contact based opaque encoder storage github google";
const WORD_ENDINGS: &str = "ed ing ly able ible ive al ent ant ion ary ory ous less ful ic ate ity nce s";

/// How plainly the syntax around a value says that it is data.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Where no label or variable stands: a URL, a command line, `PASSWORD=…`.
    Certain,
    /// A string, or the rest of a `name: value` line. A label may stand there.
    Data,
    /// Unquoted in what may be an expression, where a word may be a variable or a type.
    Code,
    /// In a sentence, where a word may be just a word.
    Prose,
}

/// Whether `value`, given to `name`, is to be masked.
pub fn is_secret(value: &[u8], name: &[u8], place: Place) -> bool {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    if value.len() < 3 || is_placeholder(value) || is_location(value) {
        return false;
    }
    if !value.is_ascii() && place != Place::Certain {
        // A translation, unless it holds what a password does.
        let is_mostly_ascii = value.iter().filter(|byte| byte.is_ascii()).count() * 2 > value.len();
        return is_mostly_ascii && has(u8::is_ascii_digit) && !has(u8::is_ascii_whitespace);
    }
    if is_random(value) {
        return true;
    }
    if is_label(value, name, place) || is_reference(value) {
        return false;
    }
    let names_a_secret =
        || ["pass", "phrase", "pwd", "secret", "token", "key"].iter().any(|noun| contains(value, noun));
    match place {
        Place::Certain => true,
        Place::Data => !has(u8::is_ascii_whitespace) || !is_sentence(value),
        Place::Code if is_made_up(value) || shape!(r"^[\w-]{3,}\d{3}").is_match(value) => true,
        Place::Code => words(value).count() == 1 && !is_common_word(value) && !names_a_secret(),
        Place::Prose => is_made_up(value) || !words(value).all(is_common_word) && !value.contains(&b'_'),
    }
}

/// The runs of letters and of digits in `text`, split where camel case starts a word.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[leading(rest, |byte| !byte.is_ascii_alphanumeric())..];
        let len = match leading(rest, |byte| byte.is_ascii_uppercase()) {
            _ if rest.first()?.is_ascii_digit() => leading(rest, |byte| byte.is_ascii_digit()),
            capitals @ (0 | 1) => capitals + leading(&rest[capitals..], |byte| byte.is_ascii_lowercase()),
            capitals => capitals - usize::from(rest.get(capitals).is_some_and(u8::is_ascii_lowercase)),
        };
        rest.split_off(..len)
    })
}

/// Generated text changes between capitals, small letters and digits far more often than words do.
pub fn is_random(value: &[u8]) -> bool {
    let (count, len) = words(value).fold((0, 0), |(count, len), word| (count + 1, len + word.len()));
    let marks = value.len() - len;
    let is_choppy = len * 10 < (count - marks.min(count) / 2) * 31;
    let kinds = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
    let is_encoded = len >= 32 && marks * 8 <= len && kinds.iter().all(|kind| value.iter().any(kind));
    len >= 12
        && marks * 4 <= len
        && (is_choppy || is_encoded && value.iter().all(|&b| is_base64(b)))
        && !is_wordy(value)
}

/// Mostly pronounceable words, as in `ApiKeyV2Config`.
fn is_wordy(value: &[u8]) -> bool {
    let is_word = |word: &&[u8]| word.len() >= 3 && word.iter().any(|byte| b"aeiouAEIOU".contains(byte));
    words(value).filter(is_word).map(<[u8]>::len).sum::<usize>() * 5 >= value.len() * 4
}

/// With digits or signs as people put them in passwords, and not as in `api_v2`, `defaultToConfig2` or `RFC-7616`.
pub fn is_made_up(value: &[u8]) -> bool {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    let is_compound = has(|byte| b"_-./:= ".contains(byte)) || words(value).count() > 3 && is_wordy(value);
    let has_sign = value.len() >= 6 && value[1..value.len() - 1].iter().any(|byte| b"!@#$%^&*".contains(byte));
    has_sign && !has(u8::is_ascii_whitespace) || value.len() >= 6 && has(u8::is_ascii_digit) && !is_compound
}

/// `xxxxxxxx`, `********` and the like.
pub fn is_filler(value: &[u8]) -> bool {
    value.iter().all(|byte| matches!(byte, b'x' | b'X' | b'0') || byte.is_ascii() && !byte.is_ascii_alphanumeric())
}

pub fn is_stock(value: &[u8]) -> bool {
    listed(STOCK, value)
}

pub fn has_vocabulary(value: &[u8]) -> bool {
    words(value).any(|word| word.len() > 1 && listed(VOCABULARY, word))
}

/// A template, a variable, or a hint at what to put there.
pub fn is_placeholder(value: &[u8]) -> bool {
    let template = shape!(
        r"^(?:[$#][{(]|\{%|<[%?]|%\(|--|&lt;|__.*__$|@.*@$|\^.*\$$)|%s$|'%s'",
        r"|\[secret\]|\$\{|\{\{|\.\.\.|…|•|\*\*\*|ENC[(\[]|(?i:xxxx|change[-_]?me$|change[-_]me)"
    );
    // Generated text can look like these by chance.
    let stand_in = shape!(r"^(?:<.*>|\[.*\]|.*\{.*\}|\(.*\)|%.*%|\$[\w.:/\[\]>-]*)$");
    let is_hint = words(value).any(|word| listed(PLACEHOLDER_WORDS, word) || word.starts_with(b"yourp"));
    is_filler(value)
        || template.is_match(value)
        || (stand_in.is_match(value) || is_hint && !is_made_up(value)) && !is_random(value)
}

/// A URL or a path, where the secret is kept; or a version, as given to a package with `secret` in its name.
fn is_location(value: &[u8]) -> bool {
    shape!(r"://|^arn:|^1Password$|^(?:[.~]|\.\.)/|^.:\\|^[\^~>=v]*\d{1,3}\.\d{1,3}\.\d{1,3}\b").is_match(value)
        || value.starts_with(b"/") && !is_random(value)
}

/// Only words that name a secret or its kind, or repeat its name: `new_password2`, `X-Api-Key`, `sha256`, `postgres`.
fn is_label(value: &[u8], name: &[u8], place: Place) -> bool {
    let mut previous = &b""[..];
    let is_known = |word| {
        let before = std::mem::replace(&mut previous, word);
        if word[0].is_ascii_digit() {
            return (word.len() == 1 && value[0].is_ascii_lowercase() && place != Place::Certain)
                || listed(NUMBERED, before);
        }
        [VOCABULARY, NUMBERED, STOCK, TRANSLATIONS].iter().any(|list| listed(list, word))
            || words(name).any(|own| own.eq_ignore_ascii_case(word))
    };
    value.iter().all(|byte| byte.is_ascii() && !b"!@#$".contains(byte)) && words(value).all(is_known)
}

/// The name of something else that holds the secret: `settings.db_password`, `auth/reset`, `PROD_API_KEY`.
fn is_reference(value: &[u8]) -> bool {
    let is_constant = value.contains(&b'_') && !value.iter().any(u8::is_ascii_lowercase);
    (is_constant || value.iter().any(|byte| b"./:\\".contains(byte)))
        && value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"./:\\>_-?".contains(byte))
        && words(value).all(|word| !word[0].is_ascii_digit() || word.len() < 3)
        && has_vocabulary(value)
}

/// A message or a caption, as opposed to a passphrase.
pub fn is_sentence(value: &[u8]) -> bool {
    let is_glue = |word: &[u8]| word.len() <= 2 || word.len() <= 5 && listed(COMMON_WORDS, word);
    let is_caption = shape!(r"^[A-Z]\D*$").is_match(value) && !shape!("^(?:[A-Z][a-z]+ ){3}[A-Z]").is_match(value);
    is_caption
        || matches!(value.last(), Some(b'.' | b':' | b'?' | b' '))
        || has_vocabulary(value)
        || words(value).any(|word| is_glue(word) || listed(TRANSLATIONS, word) || contains(word, "passw"))
}

/// Short words are nearly all common, and few passwords are so short.
fn is_common_word(word: &[u8]) -> bool {
    word.len() <= 5
        || listed(COMMON_WORDS, word)
        || listed(VOCABULARY, word)
        || WORD_ENDINGS.split(' ').any(|ending| word.ends_with(ending.as_bytes()))
}

//! Keys that their issuer marks with a prefix or a shape.

use std::ops::Range;

use regex::bytes::Regex;

use super::bytes::{ahead, behind, captured, is_base64, leading, shape, trailing};
use super::secret::{Check, Secret};
use super::value::{is_filler, is_random};

pub struct Format {
    /// Space-separated, and matched in this case.
    prefixes: &'static str,
    /// What the rest may hold beside letters and digits.
    marks: &'static str,
    min_len: usize,
    /// Names in code begin so too, so the rest must look random.
    is_ambiguous: bool,
    what: &'static str,
}

const fn format(prefixes: &'static str, marks: &'static str, min_len: usize, what: &'static str) -> Format {
    Format { prefixes, marks, min_len, is_ambiguous: false, what }
}

const fn ambiguous(prefixes: &'static str, marks: &'static str, min_len: usize, what: &'static str) -> Format {
    Format { is_ambiguous: true, ..format(prefixes, marks, min_len, what) }
}

const AWS_ID: &str = "an AWS access key";
const JWT: &str = "a JSON Web Token";
const TWILIO: &str = "a Twilio API key";

/// Where prefixes overlap, the longer comes first.
pub static FORMATS: &[Format] = &[
    format("sk-ant-", "-_", 20, "an Anthropic API key"),
    format("sk-proj- sk-svcacct- sk-admin-", "-_", 20, "an OpenAI API key"),
    format("sk-", "-_", 20, "an API key (sk-…)"),
    format("ghp_ gho_ ghu_ ghs_ ghr_", "", 20, "a GitHub token"),
    format("github_pat_", "_", 22, "a GitHub token"),
    format(
        "glpat- gldt- glrt- glptt- glcbt- gloas- glagent- glft- glimt- glsoat- GR1348941",
        "-_.",
        20,
        "a GitLab token",
    ),
    format("AKIA ASIA ABIA ACCA", "", 16, AWS_ID),
    format("ABSK bedrock-api-key-", "+/=", 80, "an Amazon Bedrock key"),
    format("AIza", "-_", 20, "a Google API key"),
    format("AQ.Ab", "-_", 40, "a Google API key"),
    format("GOCSPX- ya29. 1//0", "-_.", 24, "a Google OAuth secret"),
    format("xoxb- xoxa- xoxp- xoxr- xoxs- xoxc- xoxd- xoxe- xapp-", "-", 10, "a Slack token"),
    format("hooks.slack.com/", "/", 30, "a Slack webhook"),
    format("/api/webhooks/", "/-_", 60, "a Discord webhook"),
    format("/bot/v2/hook/ /webhook/send?key=", "-", 30, "a chat webhook"),
    format("/webhookb2/", "/-@_", 60, "a Teams webhook"),
    format("sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", "", 16, "a Stripe key"),
    format("whsec_", "+/=", 24, "a webhook signing secret"),
    format("npm_", "", 30, "an npm token"),
    format("pypi-Ag", "-_", 20, "a PyPI token"),
    format("rubygems_", "", 40, "a RubyGems key"),
    format("dckr_pat_ dckr_oat_", "-_", 20, "a Docker token"),
    format("hf_", "", 30, "a Hugging Face token"),
    format("SG.", "-_.", 40, "a SendGrid key"),
    format("xkeysib-", "-", 60, "a Brevo key"),
    format("LTAI", "", 12, "an Alibaba Cloud access key"),
    format("AKID", "", 28, "a Tencent Cloud secret id"),
    format("AKLT", "-_", 30, "a Volcengine access key"),
    format("bce-v3/", "-/", 40, "a Baidu Cloud key"),
    format("gsk_ xai- pplx- r8_ sk_", "", 32, "an API key"),
    format("nvapi- tvly- lsv2_ pcsk_ sb_secret_", "-_", 30, "an API key"),
    format("dop_v1_ doo_v1_ dor_v1_", "", 40, "a DigitalOcean token"),
    format("shpat_ shpss_ shpca_ shppa_", "", 32, "a Shopify token"),
    format("SK", "", 32, TWILIO),
    format("sq0atp- sq0csp-", "-_", 22, "a Square token"),
    format("hvs. hvb.", "-_", 24, "a Vault token"),
    format("dapi", "", 32, "a Databricks token"),
    format("ATATT ATCTT ATBB", "-_=", 28, "an Atlassian token"),
    format("glsa_ glc_ sntrys_ sntryu_", "_+/=", 32, "an access token"),
    format("lin_api_ ntn_ sbp_ nfp_ pul-", "", 36, "an access token"),
    format("PMAK- NRAK- figd_ tskey- CFPAT- sha256~", "-_", 27, "an access token"),
    format("dp.pt. dp.st. dp.sa. dt0c01. sl.u. sk.eyJ", "-_.", 40, "an access token"),
    format("tgp_v1_ wandb_v1_ apify_api_ mdb_sa_sk_ vercel_blob_rw_", "-_", 30, "an API key"),
    format("pscale_tkn_ pscale_pw_ pscale_oauth_ HRKU- CCIPAT_ pat-na1- pat-eu1-", "-_", 32, "an access token"),
    format("bkua_ sqp_ squ_ sqa_ sgp_ vcp_ vck_ vci_ cfut_ cfat_ phx_", "_", 40, "an access token"),
    format("AKCp cmVmdGtu", "", 50, "a JFrog token"),
    format("ops_eyJ fm2_", "+/=-_", 100, "an access token"),
    format("csk- e2b_ rpa_ napi_ oy2", "", 40, "an API key"),
    ambiguous("jina_ secret_ fc- pa- ms- cio AQVN", "-_", 32, "an API key"),
    ambiguous("fw_ rnd_ re_", "_", 22, "an API key"),
    ambiguous("npg_ AVNS_", "-_", 12, "a database password"),
    format("AGE-SECRET-KEY-", "", 50, "an age private key"),
    format("eyJ", "-_.", 27, JWT),
];

/// Keys whose mark is not at their start.
pub const CHECKS: &[(&str, Check)] = &[
    (":AA", |text, mark| around(text, mark, shape!(r"(\d{8,12}:AA[\w-]{32,34})(?:[^\w-]|$)"), "a Telegram bot token")),
    ("Q~", |text, mark| around(text, mark, shape!(r"([\w~.-]{3}\dQ~[\w~.-]{31,35})(?:[^\w~.-]|$)"), "an Azure secret")),
    ("JQQJ99", |text, mark| around(text, mark, shape!(r"([\w-]{52}JQQJ99[\w-]{18,})"), "an Azure key")),
    (".atlasv1.", |text, mark| around(text, mark, shape!(r"(\w{14}\.atlasv1\.[\w-]{60,})"), "a Terraform token")),
];

impl Format {
    pub fn prefixes(&self) -> impl Iterator<Item = &'static str> {
        self.prefixes.split(' ')
    }

    pub fn check(&self, text: &[u8], anchor: Range<usize>) -> Option<Secret> {
        let prefix = &text[anchor.clone()];
        let allows = |byte: u8| byte.is_ascii_alphanumeric() || self.marks.as_bytes().contains(&byte);
        let is_address = prefix[0] == b'/' || prefix.starts_with(b"hooks.");
        if !(is_address || starts_word(&text[..anchor.start], allows))
            || !self.prefixes().any(|p| p.as_bytes() == prefix)
        {
            return None;
        }
        let rest = if is_address { ahead(text, anchor.end, 256) } else { &text[anchor.end..] };
        // `=` is padding, so it ends the key.
        let unpadded = leading(rest, |byte| byte != b'=' && allows(byte));
        let body = &rest[..unpadded + leading(ahead(rest, unpadded, 2), |byte| byte == b'=' && allows(byte))];
        let body = &body[..body.len() - trailing(body, |byte| byte == b'.')];
        let fits = match self.what {
            AWS_ID => body.len() <= 20 && !body.iter().any(u8::is_ascii_lowercase),
            JWT => body.split(|&byte| byte == b'.').count() >= 3,
            TWILIO => body.len() == 32 && body.iter().all(u8::is_ascii_hexdigit),
            _ => !self.is_ambiguous || is_random(body),
        };
        if body.len() < self.min_len || !fits || !is_generated(body, self.min_len.min(16)) {
            return None;
        }
        let start = if is_address { anchor.end } else { anchor.start };
        Some(Secret { span: start..anchor.end + body.len(), what: self.what })
    }
}

/// The issuer of `secret`, when it is a whole key of a known format.
pub fn name_of(secret: &[u8]) -> Option<&'static str> {
    FORMATS.iter().find_map(|format| {
        let prefix = format.prefixes().find(|prefix| secret.starts_with(prefix.as_bytes()))?;
        Some(format.check(secret, 0..prefix.len())?.what)
    })
}

/// The unlabelled secret half that follows an AWS key id, as in a downloaded CSV or a constructor call.
pub fn aws_secret_after(text: &[u8], id: &Secret) -> Option<Secret> {
    if id.what != AWS_ID {
        return None;
    }
    let near = ahead(text, id.span.end, 128);
    let mut at = id.span.end;
    for word in near.split(|&byte| !is_base64(byte) || byte == b'=') {
        if word.len() == 40 && word.iter().any(u8::is_ascii_uppercase) && word.iter().any(u8::is_ascii_lowercase) {
            return Some(Secret { span: at..at + word.len(), what: "an AWS secret key" });
        }
        at += word.len() + 1;
    }
    None
}

/// A word also starts after an escape (`\n`, `%3D`) and after a lone mark, such as the `-` of a diff.
fn starts_word(before: &[u8], allows: impl Fn(u8) -> bool) -> bool {
    match *before {
        [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', high, low] if high.is_ascii_digit() && low.is_ascii_hexdigit() => true,
        [.., last] if last.is_ascii_alphanumeric() => false,
        [.., b'='] => true,
        [.., earlier, last] => !(allows(last) && allows(earlier)),
        _ => true,
    }
}

/// Not a slug such as `sk-learn-pipeline-example`, and not `xxxx`.
fn is_generated(body: &[u8], long_word: usize) -> bool {
    let parts = || body.split(|byte| !byte.is_ascii_alphanumeric());
    let is_opaque = |part: &[u8]| part.len() >= long_word || (part.len() >= 8 && part.iter().any(u8::is_ascii_digit));
    parts().any(|part| is_opaque(part) && !is_filler(part)) || is_random(body)
}

/// A key of this shape that holds `mark`.
fn around(text: &[u8], mark: Range<usize>, shape: &Regex, what: &'static str) -> Option<Secret> {
    let span = captured(shape, text, mark.start.saturating_sub(52)..mark.end + 128)?;
    (span.contains(&mark.start) && !is_filler(&text[mark.end..span.end])).then_some(Secret { span, what })
}

/// 32 hex digits, a dot, and 16 letters and digits. It has no anchor, but fills a block of 16 with hex digits.
pub fn zhipu_keys(text: &[u8]) -> impl Iterator<Item = Secret> {
    let is_hex = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    // Without an early exit, the compiler checks a whole block at once.
    let is_all_hex = move |block: &[u8; 16]| block.iter().fold(true, |all, &byte| all & is_hex(byte));
    let blocks = text.as_chunks().0.iter().enumerate().filter(move |(_, block)| is_all_hex(block));
    let ends = blocks.map(move |(index, _)| index * 16 + leading(ahead(text, index * 16, 32), is_hex));
    let is_id = move |&dot: &usize| text.get(dot) == Some(&b'.') && trailing(behind(text, dot, 32), is_hex) == 32;
    ends.filter(is_id).filter_map(|dot| {
        let key = &text[dot + 1..][..leading(ahead(text, dot + 1, 17), |byte| byte.is_ascii_alphanumeric())];
        // A digest before another, or before a word, names a file.
        (key.len() == 16 && key.iter().any(u8::is_ascii_uppercase) && starts_word(&text[..dot - 32], |_| false))
            .then_some(Secret { span: dot - 32..dot + 17, what: "a Zhipu API key" })
    })
}

//! Who can be asked: the provider record, and the judges of the config. Every address passes the same checks.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ureq::http::{HeaderName, HeaderValue, Uri};

use super::chat::Parameters;
use super::point::Capability;
use super::settings::{Milliseconds, read_json};

/// The name of the judge that the record alone gives.
const RECORD_JUDGE: &str = "jev";
const PLACEHOLDER_STARTS: [&str; 7] = ["your-", "your_", "changeme", "replace", "todo", "xxx", "sk-xxx"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    #[serde(alias = "typesafe")]
    SystemOne,
    Chat,
    /// One of the host's own models, asked as in `Chat`.
    Host,
}

serde_plain::derive_display_from_serialize!(Protocol);

/// A record or an entry of `judges`, as written.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    #[serde(alias = "type")]
    protocol: Option<Protocol>,
    #[serde(alias = "providerName")]
    provider: Option<String>,
    model: Option<String>,
    base_url: Option<String>,
    #[serde(alias = "systemOnePath", alias = "path")]
    endpoint_path: Option<String>,
    /// Any type, so that no error about its type can show it.
    api_key: Option<Value>,
    api_key_env: Option<String>,
    auth_header: Option<String>,
    auth_scheme: Option<String>,
    extra_headers: Option<BTreeMap<String, String>>,
    extra_body: Option<Map<String, Value>>,
    timeout_seconds: Option<f64>,
    timeout_ms: Option<Milliseconds>,
    capabilities: Option<Vec<Capability>>,
}

pub struct Record {
    written: Written,
    pub judge: Arc<Provider>,
}

pub struct Provider {
    pub name: String,
    pub(super) protocol: Protocol,
    /// Only a judge of the host's may have none, and is then the conversation's model.
    pub(super) model: Option<String>,
    pub(super) provider: Option<String>,
    pub(super) route: Route,
    pub(super) timeout: Option<Duration>,
    capabilities: Option<Vec<Capability>>,
}

pub(super) enum Route {
    Http(Box<Endpoint>),
    Host,
}

pub(super) struct Endpoint {
    pub url: Uri,
    pub is_loopback: bool,
    pub headers: Vec<(HeaderName, HeaderValue)>,
    pub key: Option<String>,
    /// Only a chat request has any.
    pub parameters: Parameters,
}

impl Record {
    /// `None` if there is no such file.
    pub fn read(file: &Path) -> Result<Option<Record>> {
        let Some(json) = read_json(file)? else { return Ok(None) };
        let checked = || {
            #[cfg(unix)]
            ensure!(
                std::os::unix::fs::MetadataExt::mode(&file.metadata()?) & 0o077 == 0,
                "other users have access to it; run `chmod 600` on it"
            );
            let mut written = Written::read(&json)?;
            ensure!(written.protocol != Some(Protocol::Host), "protocol must be systemone or chat");
            ensure!(written.key()?.is_some(), "it needs apiKeyEnv or apiKey");
            written.provider.get_or_insert("custom-provider".into());
            written.timeout_seconds.get_or_insert(30.0);
            Ok(Record { judge: Arc::new(written.resolve(RECORD_JUDGE)?), written })
        };
        checked().map(Some).with_context(|| format!("The provider record {} is not used", file.display()))
    }
}

/// The judges that can be used. What is wrong with the others goes to `problems`.
pub(super) fn all(
    entries: &Map<String, Value>,
    record: Option<&Record>,
    problems: &mut Vec<String>,
) -> Vec<Arc<Provider>> {
    if entries.is_empty() {
        return Vec::from_iter(record.map(|record| record.judge.clone()));
    }
    let mut providers = Vec::new();
    for (name, entry) in entries {
        match Written::read(entry).and_then(|written| written.filled_from(record).resolve(name)) {
            Ok(provider) => providers.push(Arc::new(provider)),
            Err(error) => problems.push(format!("The judge `{name}` is not used: {error:#}.")),
        }
    }
    providers
}

impl Provider {
    pub fn id(&self) -> String {
        format!("{}:{}", self.protocol, self.model.as_deref().unwrap_or("session"))
    }

    /// Everything but the key and the values of headers.
    pub fn describe(&self) -> Value {
        let mut shown = json!({"name": self.name, "id": self.id(), "protocol": self.protocol, "model": self.model,
            "providerName": self.provider, "timeoutMs": self.timeout.map(|timeout| timeout.as_millis()),
            "capabilities": self.capabilities});
        if let Some(Endpoint { url, headers, key, .. }) = self.endpoint() {
            shown["endpoint"] = json!(url.to_string());
            shown["headers"] = headers.iter().map(|(name, _)| name.as_str()).collect();
            shown["hasKey"] = json!(key.is_some());
        }
        shown
    }

    pub(super) fn takes(&self, capability: Capability) -> bool {
        self.capabilities.as_ref().is_none_or(|declared| declared.contains(&capability))
    }

    pub(super) fn endpoint(&self) -> Option<&Endpoint> {
        match &self.route {
            Route::Http(endpoint) => Some(endpoint),
            Route::Host => None,
        }
    }
}

impl Written {
    fn read(json: &Value) -> Result<Written> {
        ensure!(json.is_object(), "it is not a mapping");
        // Only the key is named: the value may be a credential.
        serde_path_to_error::deserialize(json).map_err(|error| anyhow!("`{}` has a value it cannot take", error.path()))
    }

    /// The record's key and headers go only to the record's own address.
    fn filled_from(mut self, record: Option<&Record>) -> Written {
        let Some(record) = record.filter(|_| self.protocol != Some(Protocol::Host)) else { return self };
        let record = record.written.clone();
        let plain = |url: &Option<String>| url.as_deref().map(|url| url.trim().trim_end_matches('/').to_owned());
        if self.base_url.is_none() || plain(&self.base_url) == plain(&record.base_url) {
            if self.api_key.is_none() && self.api_key_env.is_none() {
                (self.api_key, self.api_key_env) = (record.api_key, record.api_key_env);
            }
            self.extra_headers = self.extra_headers.or(record.extra_headers);
            self.extra_body = self.extra_body.or(record.extra_body);
        }
        let is_same_protocol = self.protocol.is_none_or(|own| own == record.protocol.unwrap_or_default());
        Written {
            protocol: self.protocol.or(record.protocol),
            model: self.model.or(record.model),
            base_url: self.base_url.or(record.base_url),
            endpoint_path: self.endpoint_path.or(record.endpoint_path.filter(|_| is_same_protocol)),
            auth_header: self.auth_header.or(record.auth_header),
            auth_scheme: self.auth_scheme.or(record.auth_scheme),
            timeout_seconds: self.timeout_seconds.or(record.timeout_seconds),
            ..self
        }
    }

    fn resolve(&self, name: &str) -> Result<Provider> {
        let protocol = self.protocol.unwrap_or_default();
        let model = self.model.as_deref().map(str::trim).filter(|model| !model.is_empty());
        ensure!(model.is_some() || protocol == Protocol::Host, "it needs a model");
        ensure!(
            model.is_none_or(|model| !model.contains(char::is_whitespace) && !model.contains("://")),
            "model must be a name, with no spaces and no address"
        );
        ensure!(
            self.timeout_seconds.is_none_or(|seconds| seconds > 0.0 && seconds <= 86_400.0),
            "timeoutSeconds must be above 0, and at most a day"
        );
        let own_timeout = self.timeout_ms.map(|limit| Duration::from_millis(limit.0 as u64));
        Ok(Provider {
            name: name.to_owned(),
            protocol,
            model: model.map(String::from),
            provider: self.provider.clone(),
            route: if protocol == Protocol::Host { Route::Host } else { Route::Http(self.endpoint(protocol)?.into()) },
            timeout: own_timeout.or(self.timeout_seconds.map(Duration::from_secs_f64)),
            capabilities: self.capabilities.clone(),
        })
    }

    fn endpoint(&self, protocol: Protocol) -> Result<Endpoint> {
        let base = self.base_url.as_deref().context("it needs a baseUrl")?.trim().trim_end_matches('/');
        let uri: Uri = base.parse().ok().context("baseUrl is not an address")?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback =
            host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        ensure!(
            uri.scheme_str() == Some("https") || (uri.scheme_str() == Some("http") && is_loopback),
            "baseUrl must be HTTPS, or HTTP on this machine"
        );
        ensure!(
            !base.contains(['?', '#']) && uri.authority().is_some_and(|authority| !authority.as_str().contains('@')),
            "baseUrl cannot hold credentials, a query or a fragment"
        );
        let usual = if protocol == Protocol::Chat { "v1/chat/completions" } else { "v1/systemone" };
        let path = self.endpoint_path.as_deref().unwrap_or(usual).trim().trim_matches('/');
        let is_path_only = !path.contains("://") && !path.contains(['?', '#']);
        let url = joined(base, uri.path(), path).parse().ok().filter(|_| is_path_only);
        let url = url.context("endpointPath must be a path only")?;
        let extra_body = self.extra_body.clone().unwrap_or_default();
        for name in ["model", "messages", "stream"] {
            ensure!(!extra_body.contains_key(name), "extraBody cannot set {name}");
        }
        let parameters = Parameters::new(self.model.as_deref().unwrap_or_default().trim(), extra_body);
        let key = self.key()?;
        Ok(Endpoint { url, is_loopback, headers: self.headers(key.as_deref())?, key, parameters })
    }

    fn key(&self) -> Result<Option<String>> {
        let from_variable = self.api_key_env.as_ref().and_then(|name| std::env::var(name).ok());
        let key = match (from_variable.as_deref().filter(|key| !key.trim().is_empty()), &self.api_key) {
            (Some(key), _) => key.trim(),
            (None, Some(key)) => key.as_str().context("apiKey must be text")?.trim(),
            (None, None) => {
                // Not named, because people paste the key itself there.
                ensure!(self.api_key_env.is_none(), "the variable that apiKeyEnv names is not set");
                return Ok(None);
            }
        };
        ensure!(!key.is_empty() && !key.contains(char::is_whitespace), "the key is blank or holds white space");
        let is_placeholder =
            key.contains(['<', '>']) || PLACEHOLDER_STARTS.iter().any(|start| key.to_lowercase().starts_with(start));
        ensure!(!is_placeholder, "the key is a placeholder");
        Ok(Some(key.to_owned()))
    }

    fn headers(&self, key: Option<&str>) -> Result<Vec<(HeaderName, HeaderValue)>> {
        let header = |name: &str, value: &str| Some((name.parse::<HeaderName>().ok()?, value.parse().ok()?));
        let auth_name = self.auth_header.as_deref().unwrap_or("Authorization").trim();
        let mut headers = Vec::new();
        if let Some(key) = key {
            let value = format!("{} {key}", self.auth_scheme.as_deref().unwrap_or("Bearer").trim());
            headers.push(header(auth_name, value.trim()).context("authHeader, authScheme or the key fits no header")?);
        }
        for (name, value) in self.extra_headers.iter().flatten() {
            let reserved = ["authorization", "host", "content-length", "transfer-encoding", auth_name];
            ensure!(!reserved.iter().any(|own| own.eq_ignore_ascii_case(name)), "extraHeaders cannot set {name}");
            headers.push(header(name, value).context("extraHeaders must have plain names and single-line values")?);
        }
        Ok(headers)
    }
}

/// `base` may already end in `path`, or in the start of it, as in `https://host/v1`.
fn joined(base: &str, base_path: &str, path: &str) -> String {
    let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    let shared = ends.rev().find(|end| base_path.ends_with(&format!("/{}", &path[..*end])));
    shared.map_or_else(|| format!("{base}/{path}"), |end| format!("{base}{}", &path[end..]))
}

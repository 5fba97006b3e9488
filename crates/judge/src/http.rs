//! One JSON `POST`, never retried and never redirected.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde_json::Value;
use throughline_base::text::decode::utf8;
use ureq::tls::TlsConfig;
use ureq::{Agent, Error};

use super::provider::Endpoint;
use crate::failure::{Failure, FailureKind};

const MAX_RESPONSE_BYTES: u64 = 1 << 20;

/// Shared, so that a connection is used again.
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds wherever the addon does")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
        .http_status_as_error(false)
        // A redirect would take the state, and perhaps the key, to an address that nobody checked.
        .max_redirects(0)
        .user_agent(concat!("throughline/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
});

/// The body of a successful response.
pub fn post(endpoint: &Endpoint, body: &Value, limit: Duration) -> Result<String, Failure> {
    let proxy = AGENT.config().proxy().filter(|_| !endpoint.is_loopback).cloned();
    let mut request = AGENT.post(&endpoint.url).config().timeout_global(Some(limit)).proxy(proxy).build();
    for (name, value) in &endpoint.headers {
        request = request.header(name, value);
    }
    let failure = |error| failure_of(&error, limit);
    let mut response = request.content_type("application/json").send(body.to_string()).map_err(failure)?;
    let bytes = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec();
    let status = response.status();
    if !status.is_success() {
        return Err(Failure::of_status(status.as_u16(), &String::from_utf8_lossy(&bytes.unwrap_or_default())));
    }
    match utf8(&bytes.map_err(failure)?) {
        Ok(text) => Ok(text.to_owned()),
        Err(_) => Err(Failure::new(FailureKind::Malformed, "the response is not UTF-8")),
    }
}

fn failure_of(error: &Error, limit: Duration) -> Failure {
    let network = |message: String| Failure::new(FailureKind::Network, message);
    match error {
        Error::Timeout(_) => Failure::after(limit),
        Error::BodyExceedsLimit(_) => Failure::new(FailureKind::Malformed, "the response is over 1 MB"),
        Error::Protocol(_) | Error::LargeResponseHeader(..) => {
            Failure::new(FailureKind::Malformed, "the response is not HTTP")
        }
        Error::Http(_) | Error::BadUri(_) | Error::InvalidProxyUrl => {
            Failure::new(FailureKind::Config, "the address or the proxy is invalid")
        }
        Error::Io(error) => network(error.to_string()),
        Error::Rustls(error) => network(error.to_string()),
        Error::HostNotFound => network("the host was not found".into()),
        _ => network("the connection failed".into()),
    }
}

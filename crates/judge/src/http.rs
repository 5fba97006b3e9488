//! One JSON `POST`, never redirected.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde_json::Value;
use throughline_base::text::decode::utf8;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Error};

use super::provider::Endpoint;
use crate::failure::{Failure, FailureKind};
use crate::proxy;

const MAX_RESPONSE_BYTES: u64 = 1 << 20;

/// Shared, so that a connection is used again. Plain HTTP has its own, which spares it reading the certificates.
static PLAIN: LazyLock<Agent> = LazyLock::new(|| agent(TlsConfig::default()));
static SECURE: LazyLock<Agent> = LazyLock::new(|| {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds wherever the addon does")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    agent(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).root_certs(trusted_roots()).build())
});

/// The system's, those that Node is told to add, and Mozilla's, since a small container may have none of its own.
fn trusted_roots() -> RootCerts {
    let mut roots = rustls_native_certs::load_native_certs().certs;
    if let Some(file) = std::env::var_os("NODE_EXTRA_CA_CERTS") {
        roots.extend(rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None).certs);
    }
    roots.extend_from_slice(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    roots.iter().map(|root| Certificate::from_der(root).to_owned()).into()
}

fn agent(tls: TlsConfig) -> Agent {
    Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        // A redirect would take the state, and perhaps the key, to an address that nobody checked.
        .max_redirects(0)
        .user_agent(concat!("throughline/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

/// The body of a successful response.
pub fn post(endpoint: &Endpoint, body: &Value, limit: Duration) -> Result<String, Failure> {
    let agent = if endpoint.url.scheme_str() == Some("https") { &SECURE } else { &PLAIN };
    let proxy = match endpoint.is_loopback {
        true => None,
        false => proxy::for_address(&endpoint.url, |name| std::env::var(name).ok())?,
    };
    let way = proxy.as_ref().map(|proxy| format!(", through the proxy {}:{}", proxy.host(), proxy.port()));
    let mut request = agent.post(&endpoint.url).config().timeout_global(Some(limit)).proxy(proxy).build();
    for (name, value) in &endpoint.headers {
        request = request.header(name, value);
    }
    let failure = |error| failure_of(&error, limit, way.as_deref().unwrap_or_default());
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

fn failure_of(error: &Error, limit: Duration, way: &str) -> Failure {
    let network = |message: String| {
        let is_untrusted = message.contains("UnknownIssuer");
        let advice =
            if is_untrusted { ". Add its issuer to the system's certificates or NODE_EXTRA_CA_CERTS" } else { "" };
        Failure::new(FailureKind::Network, format!("{message}{way}{advice}"))
    };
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
        Error::ConnectProxyFailed(reason) => network(reason.clone()),
        Error::HostNotFound => network("the host was not found".into()),
        _ => network("the connection failed".into()),
    }
}

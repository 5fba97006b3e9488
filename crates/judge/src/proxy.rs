//! The proxy that the usual variables name. ureq's own reading puts `ALL_PROXY` first, goes around a proxy that it
//! cannot parse, and does not take `example.com` in `NO_PROXY` to cover its subdomains.

use std::net::IpAddr;

use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use crate::failure::{Failure, FailureKind};

const PROXY_VARIABLES: [&str; 6] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "http_proxy", "HTTP_PROXY"];
const BYPASS_VARIABLES: [&str; 2] = ["no_proxy", "NO_PROXY"];

/// The proxy for an HTTPS address. `variable` reads the environment.
pub fn for_address(address: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>, Failure> {
    let first_set = |names: &[&'static str]| {
        names.iter().find_map(|name| Some((*name, variable(name).filter(|value| !value.trim().is_empty())?)))
    };
    let (_, bypassed) = first_set(&BYPASS_VARIABLES).unwrap_or_default();
    if bypassed.split([',', ' ']).any(|entry| covers(&entry.to_lowercase(), address)) {
        return Ok(None);
    }
    let Some((name, value)) = first_set(&PROXY_VARIABLES) else { return Ok(None) };
    // The value is not shown, because it may hold a password.
    let invalid = |_| Failure::new(FailureKind::Config, format!("{name} is not the address of an HTTP or SOCKS proxy"));
    let proxy = Proxy::new(value.trim()).map_err(invalid)?;
    if proxy.protocol() != ProxyProtocol::Socks5 {
        return Ok(Some(proxy));
    }
    // The proxy looks the name up, since a network that needs one often cannot.
    let authority = proxy.uri().authority().map_or("", |authority| authority.as_str());
    Proxy::new(&format!("socks5h://{authority}")).map(Some).map_err(invalid)
}

/// Whether an entry of `NO_PROXY` covers `address`: `*`, a domain or an IP address with an optional port, or a range.
fn covers(entry: &str, address: &Uri) -> bool {
    let host = address.host().unwrap_or_default().trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
    let entry = entry.strip_suffix(&format!(":{}", address.port_u16().unwrap_or(443))).unwrap_or(entry);
    if let Some(start) = entry.strip_suffix('*') {
        return host.starts_with(start);
    }
    if let Ok(ip) = host.parse() {
        return is_in_range(ip, entry.trim_matches(['[', ']'])).unwrap_or(false);
    }
    let domain = entry.trim_start_matches('*').trim_matches('.');
    host == domain || host.ends_with(&format!(".{domain}"))
}

/// `range` is one address, or a block such as `10.0.0.0/8`.
fn is_in_range(ip: IpAddr, range: &str) -> Option<bool> {
    let Some((first, length)) = range.split_once('/') else { return Some(range.parse() == Ok(ip)) };
    let bits_in_common = match (ip, first.parse().ok()?) {
        (IpAddr::V4(ip), IpAddr::V4(first)) => (ip.to_bits() ^ first.to_bits()).leading_zeros(),
        (IpAddr::V6(ip), IpAddr::V6(first)) => (ip.to_bits() ^ first.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(bits_in_common >= length.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_takes_domains_ports_and_ranges() {
        for (list, host, is_direct) in [
            ("", "api.judge.test", false),
            ("*", "api.judge.test", true),
            ("localhost, Judge.test", "api.judge.test", true),
            (".judge.test", "judge.test", true),
            ("*.judge.test", "api.judge.test", true),
            ("judge.test", "misjudge.test", false),
            ("judge.test:443", "judge.test", true),
            ("judge.test:443", "judge.test:8443", false),
            ("192.0.2.0/24", "192.0.2.7", true),
            ("192.0.2.0/30,2.7", "192.0.2.7", false),
            ("192.0.*", "192.0.2.7", true),
            ("2001:db8::/32", "[2001:db8::1]", true),
            ("[2001:db8::1]:443", "[2001:db8::1]", true),
        ] {
            let variable = |name: &str| Some(if name == "no_proxy" { list } else { "proxy.test:3128" }.into());
            let proxy = for_address(&format!("https://{host}/v1").parse().unwrap(), variable).unwrap();
            assert_eq!(proxy.is_none(), is_direct, "{host} with {list}");
        }
    }
}

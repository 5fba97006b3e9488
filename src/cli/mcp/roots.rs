//! The folders that an MCP client says it works in.

// The protocol of 2026-07-28 deprecates roots, but offers nothing in their place and clients still serve them.
#![allow(deprecated)]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult};
use rmcp::service::RequestContext;
use serde::Deserialize;
use throughline_base::project::paths;

const QUESTION_ID: &str = "roots";
const ANSWER_WAIT: Duration = Duration::from_secs(10);

pub enum Roots {
    Known(Vec<PathBuf>),
    /// A client without sessions answers by sending the call again.
    ToAsk(InputRequiredResult),
}

/// Asked for each call, so that they are never out of date.
pub async fn of_client(request: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> Roots {
    let answer = if context.client_capabilities().is_none_or(|client| client.roots.is_none()) {
        None
    } else if context.protocol_version().is_none_or(|version| version.has_initialize()) {
        tokio::time::timeout(ANSWER_WAIT, context.peer.list_roots()).await.ok().and_then(Result::ok)
    } else if let Some(answers) = &request.input_responses {
        answers.get(QUESTION_ID).and_then(|answer| ListRootsResult::deserialize(answer).ok())
    } else {
        let question = (QUESTION_ID.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
        return Roots::ToAsk(InputRequiredResult::from_input_requests([question].into()));
    };
    let roots = answer.into_iter().flat_map(|answer| answer.roots);
    Roots::Known(roots.filter_map(|root| path_of(&root.uri, cfg!(windows))).filter(|path| path.is_dir()).collect())
}

/// The root that holds the folder a call names, else the first.
pub fn choose<'a>(roots: &'a [PathBuf], named: Option<&str>) -> Option<&'a PathBuf> {
    let first = roots.first()?;
    let named = named.and_then(|named| paths::absolute(named, first).ok()).map(|named| paths::resolved(&named));
    let holder = named.and_then(|named| roots.iter().find(|root| named.starts_with(paths::resolved(root))));
    Some(holder.unwrap_or(first))
}

fn path_of(uri: &str, on_windows: bool) -> Option<PathBuf> {
    let Some(rest) = uri.strip_prefix("file://") else { return bare_path(uri, on_windows) };
    let rest = percent_decoded(rest)?;
    let (host, path) = rest.split_at(rest.find(['/', '\\'])?);
    match (host, on_windows) {
        ("" | "localhost", true) => Some(path[1..].into()),
        ("" | "localhost", false) => Some(path.into()),
        // Some clients write `file://C:\work`.
        (drive, true) if drive.ends_with(':') => Some(rest.into()),
        (_, true) => Some(format!("//{rest}").into()),
        (_, false) => None,
    }
}

/// Cursor sends a path where the protocol asks for a URI. On Windows it may keep the URI's slash before the drive.
fn bare_path(path: &str, on_windows: bool) -> Option<PathBuf> {
    if !on_windows {
        return path.starts_with('/').then(|| path.into());
    }
    let from_the_drive = path.strip_prefix('/').filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(path);
    (from_the_drive.get(1..2) == Some(":") || path.starts_with(r"\\")).then(|| from_the_drive.into())
}

/// A `%` that starts no escape stays, since not every client encodes its paths.
fn percent_decoded(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        match piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend([byte].iter().chain(rest.as_bytes())),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_uri_becomes_a_path_of_the_platform() {
        for (uri, on_windows, path) in [
            ("file:///srv/my%20shop/%E5%BA%97", false, Some("/srv/my shop/店")),
            ("file://localhost/srv/100% 店", false, Some("/srv/100% 店")),
            ("/srv/100%20店", false, Some("/srv/100%20店")),
            ("shop", false, None),
            (r"c:\work\shop", true, Some(r"c:\work\shop")),
            ("/c:/work/shop", true, Some("c:/work/shop")),
            ("file://nas/share", false, None),
            ("https://example.com/shop", false, None),
            ("file:///c%3A/work/shop", true, Some("c:/work/shop")),
            (r"file://C:\work", true, Some(r"C:\work")),
            ("file://nas/share/shop", true, Some("//nas/share/shop")),
        ] {
            assert_eq!(path_of(uri, on_windows), path.map(PathBuf::from), "{uri}");
        }
    }
}

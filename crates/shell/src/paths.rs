//! Paths as text. Nothing here touches the disk, and a Windows path reads the same on every platform.

/// Stands for text that is only known once the command runs, such as a variable or a substitution.
pub const UNKNOWN: &str = "…";

/// Longer than any path in real use. It keeps `cd a; cd a; …` from growing without bound.
const MAX_PATH_BYTES: usize = 1024;

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Whether `path` lies on a Windows drive as WSL mounts it.
pub fn is_wsl_mount(path: &str) -> bool {
    let rest = path.strip_prefix("/mnt/").unwrap_or_default();
    matches!(rest.as_bytes(), [letter] | [letter, b'/', ..] if letter.is_ascii_alphabetic())
}

pub fn base_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default()
}

/// `path` as seen from `dir`, with `/` between its segments and without `.` and `..`.
pub fn resolve(dir: &str, path: &str) -> String {
    let path = path.strip_prefix(r"\\?\").unwrap_or(path).replace('\\', "/");
    let anchored = path.starts_with('/') || path.starts_with(UNKNOWN) || path == "~" || path.starts_with("~/");
    let whole = match path.as_bytes() {
        // Git Bash writes `C:\x` as `/c/x`.
        [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() && has_drive(dir) => {
            format!("{}:{}", letter.to_ascii_uppercase() as char, &path[2..])
        }
        _ if anchored || has_drive(&path) || dir.is_empty() => path,
        _ => format!("{}/{path}", dir.replace('\\', "/").trim_end_matches('/')),
    };
    let body = whole.trim_start_matches('/');
    let lead = &whole[..(whole.len() - body.len()).min(2)];
    let mut segments: Vec<&str> = Vec::new();
    for segment in body.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        match (segment, segments.last().copied()) {
            ("..", None) if !lead.is_empty() => {}
            ("..", Some(last)) if has_drive(last) || last == UNKNOWN => {}
            ("..", Some(last)) if last != ".." && last != "~" => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    let resolved = format!("{lead}{}", segments.join("/"));
    if resolved.len() > MAX_PATH_BYTES { UNKNOWN.into() } else { resolved }
}

/// A resolved `path` relative to `root` when it lies inside it, and otherwise as it is.
pub fn relative<'a>(root: &str, path: &'a str) -> &'a str {
    let root = root.trim_end_matches('/');
    let Some((head, rest)) = path.split_at_checked(root.len()) else { return path };
    let inside = head == root || (has_drive(root) && head.eq_ignore_ascii_case(root));
    match rest.strip_prefix('/') {
        Some(rest) if inside => rest,
        None if inside && rest.is_empty() => ".",
        _ => path,
    }
}

/// Whether output sent to `path` goes anywhere but into a file.
pub fn is_sink(path: &str) -> bool {
    matches!(path, "" | "-")
        || path.eq_ignore_ascii_case("nul")
        || (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"))
        || path.starts_with("/proc/self/fd/")
}

/// Matches all of `text` against a pattern in which only `*` is special.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_resolve_against_a_root_of_either_kind() {
        for (root, path, expected) in [
            ("/p", "./a/../b//c", "b/c"),
            ("/p", "../px/a", "/px/a"),
            ("/p", "../../..", "/"),
            ("/p", "a/..", "."),
            ("/p", "~/.npmrc", "~/.npmrc"),
            ("/p", "…/a", "…/a"),
            (r"C:\Work\p", r"c:\work\P\src\a.ts", "src/a.ts"),
            (r"\\?\C:\p", "/c/p/a", "a"),
            (r"C:\p", r"..\..\x", "C:/x"),
            (r"\\server\share\p", r"src\a", "src/a"),
        ] {
            let root = resolve("", root);
            assert_eq!(relative(&root, &resolve(&root, path)), expected);
        }
    }

    #[test]
    fn only_the_star_is_special() {
        assert!(wildcard("a*b*c", "a/x/b/c") && wildcard("[id]?", "[id]?") && wildcard("*", ""));
        assert!(!wildcard("ab*ba", "aba") && !wildcard("a?", "ab"));
    }
}

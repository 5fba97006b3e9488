//! Windows paths as text, so that they can be tested on any system.

/// Whether `path` begins with a drive, as in `C:\`, or a share.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic()) || path.starts_with(r"\\")
}

/// `C:/work` for `/c/work`, which is how Git Bash writes it.
pub fn from_git_bash(path: &str) -> Option<String> {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some(format!("{}:/{}", drive.to_ascii_uppercase() as char, path.get(3..).unwrap_or_default()))
        }
        _ => None,
    }
}

/// `C:\work` for `\\?\C:\work`, and `\\nas\code` for `\\?\UNC\nas\code`. A volume with no drive letter keeps it.
pub fn without_verbatim_prefix(path: &str) -> String {
    match path.strip_prefix(r"\\?\UNC\") {
        Some(share) => format!(r"\\{share}"),
        None => path.strip_prefix(r"\\?\").filter(|plain| is_absolute(plain)).unwrap_or(path).to_owned(),
    }
}

/// `path` relative to `root` with `/`. As in Windows, letter case, the kind of slash and `\\?\` make no difference.
pub fn relative(root: &str, path: &str) -> Option<String> {
    let mut rest = parts(path);
    let is_same = |expected: &str, part: &str| part == expected || part.to_lowercase() == expected.to_lowercase();
    let is_under = parts(root).all(|expected| rest.next().is_some_and(|part| is_same(expected, part)));
    is_under.then(|| rest.collect::<Vec<_>>().join("/"))
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    let plain = [r"\\?\UNC\", r"\\?\"].iter().find_map(|verbatim| path.strip_prefix(verbatim)).unwrap_or(path);
    plain.split(['\\', '/']).filter(|part| !part.is_empty() && *part != ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drives_and_shares_are_absolute() {
        assert!([r"C:\work", "d:/work", r"\\server\share"].into_iter().all(is_absolute));
        assert!(!["/work", "c:work", "a/b"].into_iter().any(is_absolute));
    }

    #[test]
    fn drives_and_shares_lose_their_verbatim_prefix() {
        let plain = [r"\\?\C:\work", r"\\?\UNC\nas\code", r"\\?\Volume{1}\work"].map(without_verbatim_prefix);
        assert_eq!(plain, [r"C:\work", r"\\nas\code", r"\\?\Volume{1}\work"]);
    }

    #[test]
    fn git_bash_drives_are_understood() {
        assert_eq!(from_git_bash("/c/项目/a.ts").as_deref(), Some("C:/项目/a.ts"));
        assert_eq!(from_git_bash("/d").as_deref(), Some("D:/"));
        assert_eq!(from_git_bash("/code/a.ts"), None);
    }

    #[test]
    fn every_spelling_of_a_root_is_that_root() {
        for (root, path, expected) in [
            (r"C:\Shop", r"C:\Shop\src\Cart.ts", Some("src/Cart.ts")),
            (r"C:\Shop\", "c:/shop/src/Cart.ts", Some("src/Cart.ts")),
            (r"C:\Магазин", r"\\?\C:\МАГАЗИН\.\退款 说明.md", Some("退款 说明.md")),
            (r"\\nas\code", r"\\?\UNC\NAS\code\a.ts", Some("a.ts")),
            (r"C:\Shop", r"c:\SHOP", Some("")),
            (r"C:\Shop", r"C:\Shopping\a.ts", None),
            (r"C:\Shop", r"D:\Shop\a.ts", None),
            (r"C:\Shop\src", r"C:\Shop", None),
        ] {
            assert_eq!(relative(root, path).as_deref(), expected, "{path} under {root}");
        }
    }
}

//! The name that a question is about, as people and models type it.

use anyhow::{Result, ensure};
use throughline_base::text::clip;
use unicode_normalization::UnicodeNormalization;

const MAX_BYTES: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub name: String,
    /// The class or module of `Cart.total`, `cart::total` or `Cart#total`.
    pub container: Option<String>,
}

impl Name {
    pub fn parse(typed: &str) -> Result<Name> {
        ensure!(typed.len() <= MAX_BYTES, "A name is at most {MAX_BYTES} bytes long.");
        let folded: String = typed.nfkc().filter(|c| *c != '\u{feff}').collect();
        let bare = folded.trim().trim_matches(['`', '"', '\'']).split('(').next().unwrap_or_default().trim_end();
        ensure!(!bare.is_empty(), "The name is blank.");
        let dotted = bare.replace("::", ".").replace("->", ".").replace(['#', '\\'], ".");
        let mut parts = dotted.rsplit('.').filter(|part| !part.is_empty()).map(String::from);
        let name = parts.next().unwrap_or_default();
        ensure!(
            !name.is_empty() && !bare.contains(char::is_whitespace),
            "`{}` is not a name such as total or Cart.total. To search for words, use query_memory.",
            clip(bare, 60)
        );
        Ok(Name { name, container: parts.next() })
    }
}

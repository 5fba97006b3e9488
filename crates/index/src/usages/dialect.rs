//! How to tell code from comments and strings in a file, also in a language that has no parser here.

use std::borrow::Cow;

use crate::symbols::{Language, component};

#[derive(Clone, Copy)]
pub struct Dialect {
    /// The file's language, or one whose strings and comments are written the same way.
    pub language: Language,
    /// What begins a comment besides the marks of that language.
    pub comment: Option<&'static str>,
}

/// Extensions of languages without a parser, by the language that they resemble.
const LOOKALIKES: [(Language, Option<&str>, &str); 8] = [
    (Language::Dart, None, "groovy gradle"),
    (Language::C, None, "m mm cu cuh cl glsl hlsl metal ino d v sv sol thrift hx vala odin wgsl"),
    (Language::Python, None, "ipynb pyx pxd pxi bzl star gd nim mojo r jl cmake tf hcl graphql gql"),
    (Language::Ruby, None, "cr coffee"),
    (Language::Shell, None, "pl pm ps1 psm1 fish tcl bats"),
    (Language::Haskell, None, "elm purs lean"),
    (Language::Rust, Some("--"), "ada adb ads vhd vhdl"),
    (Language::Rust, Some(";"), "clj cljs cljc el lisp scm rkt"),
];

impl Dialect {
    /// `None` for documents, data and markup, in which a name is only mentioned.
    pub fn of(path: &str) -> Option<Dialect> {
        if let Some(language) = Language::of(path) {
            return Some(Dialect { language, comment: None });
        }
        let extension = path.rsplit_once('.')?.1;
        let lists = |extensions: &str| extensions.split(' ').any(|listed| listed.eq_ignore_ascii_case(extension));
        let (language, comment, _) = LOOKALIKES.into_iter().find(|(_, _, extensions)| lists(extensions))?;
        Some(Dialect { language, comment })
    }

    /// For a component, its scripts with the markup blanked. Any other text as it is.
    pub fn code_of(self, text: &str) -> (Dialect, Cow<'_, str>) {
        let (language, code) = component::code_of(self.language, text);
        (Dialect { language, ..self }, code)
    }
}

/// Whether the file at `path` imports as JavaScript does.
pub fn is_script(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language.is_script() || language == Language::Component)
}

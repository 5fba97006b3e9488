//! The languages whose declarations can be found.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    JavaScript,
    TypeScript,
    Tsx,
    Python,
    Rust,
    Go,
    Java,
    C,
    Cpp,
    CSharp,
    Ruby,
    Php,
    Kotlin,
    Swift,
    Shell,
    /// Vue, Svelte or Astro: markup with scripts in it.
    Component,
    Scala,
    Elixir,
    Lua,
    Dart,
    Haskell,
    Zig,
    Sql,
    Protobuf,
}

impl Language {
    /// The language of the file at a `/`-separated path, judged by its name in any letter case.
    pub fn of(path: &str) -> Option<Language> {
        let name = path.rsplit('/').next()?.to_ascii_lowercase();
        let Some((_, extension)) = name.rsplit_once('.') else {
            let ruby = ["rakefile", "gemfile", "guardfile", "podfile", "vagrantfile", "fastfile", "brewfile"];
            return ruby.contains(&name.as_str()).then_some(Language::Ruby);
        };
        Some(match extension {
            "js" | "mjs" | "cjs" | "jsx" => Language::JavaScript,
            "ts" | "mts" | "cts" => Language::TypeScript,
            "tsx" => Language::Tsx,
            "py" | "pyi" | "pyw" => Language::Python,
            "rs" => Language::Rust,
            "go" => Language::Go,
            "java" => Language::Java,
            "c" => Language::C,
            // A `.h` file may be either, and the C++ grammar reads both.
            "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" | "ipp" | "inl" => Language::Cpp,
            "cs" => Language::CSharp,
            "rb" | "rake" | "gemspec" | "ru" => Language::Ruby,
            "php" => Language::Php,
            "kt" | "kts" => Language::Kotlin,
            "swift" => Language::Swift,
            "sh" | "bash" | "zsh" | "ksh" => Language::Shell,
            "vue" | "svelte" | "astro" => Language::Component,
            "scala" | "sc" | "sbt" => Language::Scala,
            "ex" | "exs" => Language::Elixir,
            "lua" | "luau" => Language::Lua,
            "dart" => Language::Dart,
            "hs" | "hsc" => Language::Haskell,
            "zig" => Language::Zig,
            "sql" | "ddl" | "psql" | "pgsql" | "pks" | "pkb" => Language::Sql,
            "proto" => Language::Protobuf,
            _ => return None,
        })
    }

    /// Whether it is read by a table of patterns, having no parser.
    pub(super) fn has_patterns(self) -> bool {
        use Language::*;
        matches!(self, Scala | Elixir | Lua | Dart | Haskell | Zig | Sql | Protobuf)
    }

    pub(crate) fn is_script(self) -> bool {
        matches!(self, Language::JavaScript | Language::TypeScript | Language::Tsx)
    }
}

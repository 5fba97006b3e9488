//! What a declaration looks like in each language that has no parser.
//!
//! A rule's pattern is matched at the start of a statement, in which strings are runs of `"` and comments are blank. The
//! first rule that fits decides. The group `name` or `quoted` is the symbol, and `owner` what it is attached to; with no
//! symbol, the statement declares nothing. `NAME` stands for an identifier, and spaces only set such words apart.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::symbols::language::Language;
use crate::symbols::symbol::SymbolKind;
use crate::symbols::symbol::SymbolKind::*;
use Reach::*;

#[derive(Clone, Copy)]
pub enum Reach {
    Anywhere,
    OutsideFunctions,
    /// At the top of the file, or directly in the body of a type or module.
    Direct,
}

pub struct Rule {
    /// `None` if it declares nothing, as an import does, or only adds members to the type that it names.
    pub kind: Option<SymbolKind>,
    pub reach: Reach,
    pub pattern: Regex,
}

#[derive(Default)]
pub struct Syntax {
    pub rules: Vec<Rule>,
    /// What a rule may take for a name, but is none.
    pub not_names: &'static [&'static str],
    /// How the statements begin that belong to the declaration after them.
    pub attributes: &'static [&'static str],
    /// What ends a signature.
    pub body_marks: &'static [&'static str],
    /// Words that pair up like brackets.
    pub block_starts: &'static [&'static str],
    pub block_ends: &'static [&'static str],
    /// Words with which a statement goes on, although their line is not indented.
    pub continuations: &'static [&'static str],
}

impl Syntax {
    pub fn of(language: Language) -> Option<&'static Syntax> {
        static SYNTAXES: [(Language, LazyLock<Syntax>); 8] = [
            (Language::Scala, LazyLock::new(scala)),
            (Language::Elixir, LazyLock::new(elixir)),
            (Language::Lua, LazyLock::new(lua)),
            (Language::Dart, LazyLock::new(dart)),
            (Language::Haskell, LazyLock::new(haskell)),
            (Language::Zig, LazyLock::new(zig)),
            (Language::Sql, LazyLock::new(sql)),
            (Language::Protobuf, LazyLock::new(protobuf)),
        ];
        SYNTAXES.iter().find(|(known, _)| *known == language).map(|(_, syntax)| &**syntax)
    }
}

/// `words` are further placeholders with what they stand for, and may use those after them.
fn rules(words: &[(&str, &str)], rows: &[(Option<SymbolKind>, Reach, &str)]) -> Vec<Rule> {
    let compile = |&(kind, reach, written): &(Option<SymbolKind>, Reach, &str)| {
        let mut source = format!("^(?:{written})");
        for (word, meaning) in words.iter().chain(&[("NAME", r"[A-Za-z_\x80-\xff][\w\x80-\xff]*")]) {
            source = source.replace(word, &format!("(?:{meaning})"));
        }
        let pattern =
            RegexBuilder::new(&source.replace(' ', "")).unicode(false).build().expect("the pattern is a constant");
        Rule { kind, reach, pattern }
    };
    rows.iter().map(compile).collect()
}

fn scala() -> Syntax {
    let modifiers = r"(?:(?:@[\w.]+(?:\[[^\]]*\])?(?:\([^)]*\))?|(?:private|protected)(?:\[\w+\])?|abstract|case|final|implicit|infix|inline|lazy|opaque|open|override|package|sealed|transparent)\s+)*";
    let words = [("MODIFIERS", modifiers), ("TERM", r"`(?<quoted>[^`\n]+)`|(?<name>NAME|[-!#%&*+/:<=>?@\\^|~]+)")];
    let rows = [
        (Some(Function), Anywhere, r"MODIFIERS(?:extension\b[^\n]*?\s)?def\s+TERM"),
        (Some(Class), Anywhere, r"MODIFIERS(?:class|object)\s+TERM"),
        (Some(Interface), Anywhere, r"MODIFIERS trait\s+TERM"),
        (Some(Type), Direct, r"MODIFIERS(?:enum|type)\s+TERM"),
        (Some(Constant), Direct, r"MODIFIERS val\s+TERM\s*(?:[:=,]|$)"),
        (Some(Constant), Direct, r"MODIFIERS given\s+(?<name>NAME)\s*(?:\[[^:]*\])?(?:\([^)]*\))*:\s*\S"),
    ];
    Syntax {
        rules: rules(&words, &rows),
        attributes: &["@"],
        body_marks: &["{", " = ", " =\n", ":\n", " with\n"],
        continuations: &["extends", "with", "derives", "else", "catch", "finally", "end"],
        ..Syntax::default()
    }
}

fn elixir() -> Syntax {
    let reserved = "(?:module|type|short)?doc|(?:module|describe)?tag|(?:before_|after_)?compile|spec|impl|deprecated|behaviour|derive|dialyzer|enforce_keys|optional_callbacks|external_resource";
    let words = [
        ("RESERVED", reserved),
        ("ALIAS", r"(?:(?<owner>NAME)\.)*(?<name>NAME)"),
        ("CALL", r"[\s(]+(?<name>NAME[?!]?)"),
    ];
    let rows = [
        (Some(Module), Anywhere, r"defmodule[\s(]+ALIAS"),
        (Some(Interface), Anywhere, r"defprotocol[\s(]+ALIAS"),
        (None, Anywhere, r"defimpl[\s(]+[\w.]+,\s*for:\s*\[?ALIAS"),
        (Some(Function), Anywhere, r"def(?:p|n|np|delegate)?\s+NAME\s+(?<name>[-+*/<>=~|&^]+)\s"),
        (Some(Function), Anywhere, r"def(?:p|n|np|delegate)? CALL"),
        (Some(Macro), Anywhere, r"def(?:macro|guard)p? CALL"),
        (Some(Function), Direct, r"@(?:macro)?callback CALL"),
        (Some(Type), Direct, r"@(?:typep?|opaque) CALL"),
        (Some(Constant), Direct, r"@(?:RESERVED\b|(?<name>NAME)\s+\S)"),
    ];
    Syntax {
        rules: rules(&words, &rows),
        not_names: &["unquote"],
        attributes: &["@doc", "@typedoc", "@spec", "@impl", "@deprecated", "attr", "slot"],
        body_marks: &["do"],
        block_starts: &["do", "fn"],
        block_ends: &["end"],
        continuations: &["rescue", "catch", "after", "else"],
    }
}

fn lua() -> Syntax {
    let words = [("PATH", r"(?:(?<owner>NAME)\.)*(?<name>NAME)")];
    let rows = [
        (Some(Method), Anywhere, r"function\s+(?:NAME\.)*(?<owner>NAME):(?<name>NAME)"),
        (Some(Function), Anywhere, r"(?:local\s+)?function\s+PATH"),
        (Some(Function), Anywhere, r"local\s+PATH\s*=\s*function\b"),
        (Some(Function), OutsideFunctions, r"PATH\s*=\s*function\b"),
        (None, Direct, r"(?:local\s+)?PATH\s*=\s*(?:require\b|[A-Za-z_]\w*(?:\.\w+)+\s*$)"),
        (Some(Constant), Direct, r"(?:local\s+)?PATH\s*(?:<const>\s*)?=[^=]"),
    ];
    Syntax {
        rules: rules(&words, &rows),
        // By custom `M` is the table that a module returns.
        not_names: &["M", "_M"],
        body_marks: &["\n", "{"],
        block_starts: &["function", "do", "if", "repeat"],
        block_ends: &["end", "until"],
        continuations: &["else", "elseif"],
        ..Syntax::default()
    }
}

fn dart() -> Syntax {
    let modifiers = r"(?:(?:@[\w.]+(?:\([^)]*\))?|abstract|base|external|final|interface|late|sealed|static)\s+)*";
    let words = [
        ("MODIFIERS", modifiers),
        ("RETURNS", r"(?:[\w$.]+|\([^()]*\))GENERICS\??(?:\s+Function GENERICS\([^=;]*?\)\??)*\s+"),
        ("GENERICS", r"(?:<[^=;]*?>)?"),
        ("NAME", r"[A-Za-z_$][\w$]*"),
    ];
    let rows = [
        (Some(Class), Direct, r"MODIFIERS(?:mixin\s+)?class\s+(?<name>NAME)"),
        (Some(Interface), Direct, r"MODIFIERS mixin\s+(?<name>NAME)"),
        (None, Direct, r"extension GENERICS\s+on\s+(?<name>NAME)"),
        (Some(Class), Direct, r"extension\s+(?:type\s+(?:const\s+)?)?(?<name>NAME)"),
        (Some(Type), Direct, r"(?:enum|typedef)\s+(?<name>NAME)GENERICS\s*(?:[={]|with\b|implements\b)"),
        (Some(Type), Direct, r"typedef\s+RETURNS?(?<name>NAME)GENERICS\("),
        (Some(Function), Direct, r"MODIFIERS RETURNS?[gs]et\s+(?<name>NAME)"),
        (Some(Function), Direct, r"MODIFIERS RETURNS?(?<name>operator\s*[^\w\s(]+)\s*\("),
        (Some(Function), Direct, r"MODIFIERS(?:(?:const|factory)\s+)*(?:NAME\.(?<name>NAME))\("),
        (Some(Function), Direct, r"MODIFIERS(?:(?:const|factory)\s+)*(?<name>_?[A-Z][\w$]*)\((?s:.*)(?:[^,]$|[:{;])"),
        (Some(Function), Direct, r"MODIFIERS RETURNS(?<name>NAME)GENERICS\("),
        (Some(Function), Direct, r"(?<name>NAME)GENERICS\([^;]*?\)\s*(?:a?sync\*?\s*)?(?:\{|=>)"),
        (Some(Constant), Direct, r"(?:(?:static\s+)?const|static\s+final)\s+RETURNS?(?<name>NAME)\s*="),
    ];
    Syntax {
        rules: rules(&words, &rows),
        not_names: &["Function"],
        attributes: &["@"],
        body_marks: &["{", "=>", " : "],
        ..Syntax::default()
    }
}

fn haskell() -> Syntax {
    let words = [
        ("CONTEXT", r"(?:(?:\([^=]*\)|[^=\n]*)\s*=>\s*)?"),
        ("VALUE", r"[a-z_\x80-\xff][\w'#\x80-\xff]*"),
        ("UPPER", r"[A-Z][\w']*"),
        ("OPERATOR", r"[-!#$%&*+./<=>?@\\^|~:]+"),
        ("OPERAND", r"[\w']+|\([^()]*\)"),
    ];
    let rows = [
        (Some(Module), Direct, r"module\s+(?:(?<owner>UPPER)\.)*(?<name>UPPER)"),
        (None, Direct, r"(?:import|infix[lr]?|deriving|default|(?:type|data|newtype)\s+(?:instance|role))\s"),
        (Some(Class), Direct, r"(?:data|newtype)\s+(?:family\s+)?(?<name>UPPER)"),
        (Some(Type), Direct, r"type\s+(?:family\s+)?(?<name>UPPER)"),
        (Some(Interface), Direct, r"class\s+CONTEXT(?<name>UPPER)"),
        (None, Direct, r"instance\s+CONTEXT[\w.']+\s+[(\[]*(?:UPPER\.)*(?<name>UPPER)"),
        (None, Direct, r"instance\s+CONTEXT(?<name>UPPER)"),
        (Some(Function), Direct, r"pattern\s+(?<name>UPPER)"),
        (Some(Function), Direct, r#"foreign\s+import\s[^:]*\s(?<name>VALUE)\s*::"#),
        (Some(Function), Direct, r"(?<name>VALUE)(?:\s*,\s*VALUE)*\s*::"),
        (Some(Function), Direct, r"\((?<name>OPERATOR)\)"),
        (Some(Function), Direct, r"OPERAND\s+`(?<name>VALUE)`"),
        (Some(Function), Direct, r"OPERAND\s+(?<name>OPERATOR)\s"),
        (Some(Function), Direct, r"(?<name>VALUE)(?:[^={]|\{[^}]*\})*="),
    ];
    Syntax {
        rules: rules(&words, &rows),
        not_names: &["=", "|", "::", "data", "type", "newtype", "class", "instance", "where"],
        body_marks: &["where", " = ", " =\n", " | "],
        continuations: &["where"],
        ..Syntax::default()
    }
}

fn zig() -> Syntax {
    let words = [
        ("VISIBILITY", r#"(?:(?:pub|export|extern|inline|noinline|threadlocal|"+)\s+)*"#),
        ("BINDING", r"const\s+(?<name>NAME)\s*(?::[^=]+)?=\s*"),
    ];
    let rows = [
        (Some(Function), Anywhere, r"VISIBILITY fn\s+(?<name>NAME)"),
        (Some(Class), Anywhere, r"VISIBILITY BINDING(?:(?:packed|extern)\s+)?(?:struct|union|opaque)\b"),
        (Some(Type), Anywhere, r"VISIBILITY BINDING(?:enum\b|error\s*\{)"),
        // An import, or a short name for something imported.
        (None, Direct, r"VISIBILITY BINDING@import\b"),
        (None, Direct, r"BINDING NAME(?:\.NAME)+;"),
        (Some(Constant), Direct, r"VISIBILITY(?:const|var)\s+(?<name>NAME)"),
    ];
    Syntax { rules: rules(&words, &rows), body_marks: &[" {"], ..Syntax::default() }
}

fn sql() -> Syntax {
    let options = r"or\s+(?:replace|alter)|(?:definer|algorithm)\s*=\s*\S+|sql\s+security\s+\w+|constraint|(?:non)?editionable|external|force|foreign|global|local|materialized|(?:non)?clustered|recursive|temp|temporary|unique|unlogged|virtual";
    let create = format!(r"(?i:create\s+(?:(?:{options})\s+)*)");
    let words = [
        ("CREATE", create.as_str()),
        (
            "OBJECT",
            r#"\s+(?i:(?:concurrently|if\s+not\s+exists)\s+)*(?:["`\[]?(?<owner>WORD)["`\]]?\.)*["`\[]?(?<name>WORD)"#,
        ),
        ("WORD", r"[\w$#\x80-\xff]+"),
    ];
    let rows = [
        (Some(Class), Anywhere, r"CREATE(?i:table|view)OBJECT"),
        (Some(Function), Anywhere, r"CREATE(?i:function|procedure|proc|trigger|aggregate|macro)OBJECT"),
        (Some(Type), Anywhere, r"CREATE(?i:type|domain)OBJECT"),
        (Some(Constant), Anywhere, r"CREATE(?i:index|sequence)OBJECT"),
        (Some(Module), Anywhere, r"CREATE(?i:schema|package(?:\s+body)?)OBJECT"),
        (Some(Function), Direct, r"(?i:function|procedure)OBJECT"),
    ];
    Syntax {
        rules: rules(&words, &rows),
        // An index need not have a name.
        not_names: &["on", "ON"],
        body_marks: &["as", "is", "begin"],
        continuations: &["begin", "end", "exception"],
        ..Syntax::default()
    }
}

fn protobuf() -> Syntax {
    let rows = [
        (Some(Class), Anywhere, r"message\s+(?<name>NAME)\s*\{"),
        (Some(Type), Anywhere, r"enum\s+(?<name>NAME)\s*\{"),
        (Some(Interface), Anywhere, r"service\s+(?<name>NAME)\s*\{"),
        (Some(Function), Anywhere, r"rpc\s+(?<name>NAME)"),
    ];
    Syntax { rules: rules(&[], &rows), body_marks: &["{"], continuations: &["returns"], ..Syntax::default() }
}

use super::*;

/// Each file holds a source text, then its outline: first line, line, end line, kind, name and signature.
macro_rules! samples {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("samples/", $name, ".txt")))),*] };
}
const SAMPLES: [(&str, &str); 14] = samples!(
    "app.js" "types.ts" "models.py" "lib.rs" "server.go" "Store.java" "list.c"
    "buffer.hpp" "Store.cs" "store.rb" "Store.php" "Store.kt" "Store.swift" "deploy.sh"
);
const SAMPLES_WITHOUT_PARSER: [(&str, &str); 10] = samples!(
    "Cart.scala" "cart.ex" "cart.lua" "cart.dart" "Cart.hs" "cart.zig" "shop.sql" "shop.proto" "Cart.vue" "Cart.astro"
);

fn samples() -> impl Iterator<Item = (&'static str, String, String)> {
    SAMPLES.into_iter().chain(SAMPLES_WITHOUT_PARSER).map(|(path, file)| {
        let file = file.replace("\r\n", "\n");
        let (source, outline) = file.split_once("---- outline ----\n").unwrap();
        (path, source.to_owned(), outline.to_owned())
    })
}

fn symbols(path: &str, source: &str) -> Vec<Symbol> {
    let language = Language::of(path).unwrap();
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        worker.spawn_scoped(scope, || extract(language, source).symbols).unwrap().join().unwrap()
    })
}

fn label(symbol: &Symbol) -> String {
    let container = symbol.container.as_ref().map_or(String::new(), |name| format!("{name}."));
    format!("{} {container}{}", symbol.kind, symbol.name)
}

#[track_caller]
fn check(path: &str, source: &str, expected: &str) {
    let row = |it: &Symbol| format!("{} {} {} {} | {}", it.first_line, it.line, it.end_line, label(it), it.signature);
    let outline: Vec<String> = symbols(path, source).iter().map(row).collect();
    assert_eq!(outline, expected.lines().map(str::trim).collect::<Vec<_>>(), "{path}");
}

/// Replaces each line in turn by what `damage` makes of it. Every symbol that neither holds that line nor is inside the
/// innermost one that does must be found as before.
#[track_caller]
fn check_damage(damage: impl Fn(&str) -> Option<String>) {
    let mut losses = Vec::new();
    for (path, source, _) in samples().take(SAMPLES.len()) {
        let clean = symbols(path, &source);
        let lines: Vec<&str> = source.lines().collect();
        // The first lines may be a tag or directive without which the rest is not code.
        for at in 1..lines.len() {
            let Some(replacement) = damage(lines[at]) else { continue };
            let added = replacement.matches('\n').count() as u32;
            let found = symbols(path, &[&lines[..at], &[&replacement], &lines[at + 1..], &[""]].concat().join("\n"));
            let line = at as u32 + 1;
            let holds_damage = |symbol: &&Symbol| (symbol.first_line..=symbol.end_line).contains(&line);
            let damaged = clean.iter().rfind(holds_damage).filter(|symbol| symbol.kind == SymbolKind::Function);
            for symbol in clean.iter().filter(|symbol| !holds_damage(symbol)) {
                let is_nested = damaged.is_some_and(|outer| symbol.container.as_ref() == Some(&outer.name));
                let moved = symbol.line + if symbol.line > line { added } else { 0 };
                // Nothing but its brace ends a namespace whose contents are not indented.
                let is_same = |it: &Symbol| label(it).replace("detail.", "") == label(symbol).replace("detail.", "");
                if !is_nested && !found.iter().any(|it| it.line == moved && is_same(it)) {
                    losses.push(format!("{path}:{line} loses {}", label(symbol)));
                }
            }
        }
    }
    assert!(losses.is_empty(), "{}", losses.join("\n"));
}

#[test]
fn outlines_every_language() {
    for (path, source, outline) in samples() {
        check(path, &source, &outline);
        let language = Language::of(path).unwrap();
        if skim::declarations(language, &source).is_some() {
            assert_eq!(parse(language, &source).symbols, symbols(path, &source), "{path}");
        }
    }
}

#[test]
fn knows_a_language_by_the_file_name() {
    assert_eq!(Language::of("src/Main.PY"), Some(Language::Python));
    assert_eq!(Language::of("v1.2/Rakefile"), Some(Language::Ruby));
    assert_eq!(Language::of("types/index.d.ts"), Some(Language::TypeScript));
    assert_eq!(Language::of("lib.rs/README"), None);
}

#[test]
fn survives_a_missing_closing_bracket() {
    check_damage(|line| matches!(line.trim(), "}" | "};" | "}," | "end" | ")").then(String::new));
}

#[test]
fn survives_a_stray_line() {
    for garbage in ["@@@ ??? %%% (((", "this is not code", "}", "<<<<<<< HEAD", "say \"unclosed", "    call(a, [b"] {
        let ends_statement = |line: &str| line.is_empty() || line.contains("local") || line.contains("return");
        check_damage(|line| ends_statement(line).then(|| format!("{line}\n{garbage}")));
    }
}

#[test]
fn a_broken_function_ends_where_its_indentation_does() {
    check(
        "a.ts",
        "class A {\n  f() {\n    if (x) {\n      const local = 1;\n  }\n\n  g() {}\n}\nfunction h() {}\n",
        "1 1 8 class A | class A
         2 2 5 method A.f | f()
         7 7 7 method A.g | g()
         9 9 9 function h | function h()",
    );
}

#[test]
fn without_a_parser_unpaired_brackets_leave_the_indentation_to_decide() {
    check(
        "a.scala",
        "class A {\n  def f = {\n    g(1,\n  }\n  def g = 1\n}\nclass B\n",
        "1 1 6 class A | class A
         2 2 4 method A.f | def f
         5 5 5 method A.g | def g
         7 7 7 class B | class B",
    );
    check(
        "a.lua",
        "function f()\n  if x then\nend\nfunction g() end\n",
        "1 1 3 function f | function f()\n4 4 4 function g | function g() end",
    );
}

#[test]
fn without_a_parser_a_shape_follows_the_tokens_and_the_indentation_that_has_a_meaning() {
    let shape = |language, source| shapes(language, source).1[0].shape.unwrap();
    let lua = shape(Language::Lua, "function f(a)\n  return a\nend\n");
    assert_eq!(lua, shape(Language::Lua, "function f( a ) -- why\n\treturn a end\n"));
    assert_ne!(lua, shape(Language::Lua, "function f(a)\n  return -a\nend\n"));
    let scala = shape(Language::Scala, "def f =\n  if a then\n    b\n    c\n");
    assert_eq!(scala, shape(Language::Scala, "def f =\n  // why\n  if a then\n    b\n\n    c\n"));
    assert_ne!(scala, shape(Language::Scala, "def f =\n  if a then\n    b\n  c\n"));
}

#[test]
fn reads_python_2_and_unclosed_docstrings() {
    check(
        "a.py",
        "def a():\n    print 'x', `y`\n    try: pass\n    except E, e: exec 'z'\nclass B:\n    def c(self, (x, y)):\n        0777L\n",
        "1 1 4 function a | def a()
         5 5 7 class B | class B
         6 6 7 method B.c | def c(self, (x, y))",
    );
    check(
        "a.py",
        "def a():\n    \"\"\"Open.\n    pass\ndef b():\n    \"\"\"\n    def no(): pass\n    \"\"\"\ndef c(): pass\n",
        "1 1 3 function a | def a()
         4 4 7 function b | def b()
         8 8 8 function c | def c()",
    );
}

#[test]
fn a_macro_in_front_of_a_member_is_not_indentation() {
    check(
        "a.h",
        "struct A {\n  template <class T, ENABLE_IF(T::ok)>\n  void f() {}\n  LIB_INLINE A() : x(1), y() {}\n",
        "1 1 4 class A | struct A
         2 3 3 method A.f | template <class T, ENABLE_IF(T::ok)> void f()
         4 4 4 method A.A | LIB_INLINE A()",
    );
}

#[test]
fn a_typedef_is_cited_from_its_start_and_titled_without_its_members() {
    check(
        "a.h",
        "// A place.\ntypedef struct {\n  int x;\n} point, *point_ref;\ntypedef enum { RED } colour;\n",
        "1 2 4 class point | typedef struct {…} point, *point_ref
         2 2 4 class point_ref | typedef struct {…} point, *point_ref
         5 5 5 type colour | typedef enum {…} colour",
    );
}

#[test]
fn reads_old_style_functions_and_attributes_after_a_name() {
    check(
        "a.c",
        "int sum OF((int, int));\nint sum(a, b)\n  int a;\n  const int b;\n{\n}\nconst struct ops table __initconst = { 0 };\n",
        "1 1 1 function sum | int sum OF((int, int))
         2 2 6 function sum | int sum(a, b)
         7 7 7 constant table | const struct ops table __initconst = { 0 }",
    );
}

#[test]
fn skimming_any_tokens_whose_brackets_pair_gives_well_formed_symbols() {
    let mut random = throughline_testing::fuzz::rng(8);
    let tokens: Vec<&str> = "a B __c 1 ; , : :: = < > * ~ @ # ! . \n \n\t \"\" () (a) ((a)) [] {} {a;} struct enum class typedef const static \
        operator template namespace using fn impl for pub mod type func var interface def async lambda 中"
        .split(' ')
        .collect();
    for language in [Language::Cpp, Language::Java, Language::Rust, Language::Go, Language::Python] {
        for _ in throughline_testing::fuzz::rounds(3000) {
            let mut some =
                || (0..random.usize(..9)).map(|_| tokens[random.usize(..tokens.len())]).collect::<Vec<_>>().join(" ");
            let source = format!("{} {{ {} }} {} ( {} ) {}", some(), some(), some(), some(), some());
            for symbol in outline::finish(language, &source, skim::declarations(language, &source).unwrap_or_default())
            {
                assert!([1, symbol.first_line, symbol.line, symbol.end_line].is_sorted(), "{source}\n{symbol:?}");
            }
        }
    }
}

#[test]
fn an_unclosed_string_does_not_end_a_kotlin_file() {
    check(
        "a.kt",
        "import a.b\n\nsay \"open\nfun f() {}\nval s = \"x\"\n",
        "4 4 4 function f | fun f()\n5 5 5 constant s | val s = \"x\"",
    );
}

#[test]
fn reads_flow() {
    check(
        "a.js",
        "// @flow\n\ntype A = {| x: ?string |};\nexport function f(a: ?A): void {}\nclass B {\n  g(): * {}\n}\n",
        "3 3 3 type A | type A = {| x: ?string |}
         4 4 4 function f | export function f(a: ?A): void
         5 5 7 class B | class B
         6 6 6 method B.g | g(): *",
    );
}

#[test]
fn cuts_a_long_signature_between_characters() {
    let signature = &symbols("a.py", &format!("def f({}): pass", "参数, ".repeat(5000)))[0].signature;
    assert_eq!((signature.chars().count(), signature.chars().last()), (200, Some('…')));
}

#[test]
fn reads_a_file_too_large_to_parse_whole() {
    let count = limits::MAX_TOKENS / 4;
    for (path, source) in [
        ("a.py", format!("class A:\n{}", "    def f(self): pass\n".repeat(count))),
        ("a.js", format!("class A {{\n{}}}\n", "  f(a, b) {}\n".repeat(count))),
    ] {
        assert_eq!(symbols(path, &source).iter().filter(|symbol| label(symbol) == "method A.f").count(), count);
    }
}

#[test]
fn says_when_it_ran_out_of_time() {
    let source = "fn broken( {\nfn sound() {}\n";
    let is_complete = |seconds| extract_within(Language::Rust, source, Duration::from_secs(seconds)).is_complete;
    assert_eq!([0, 600].map(is_complete), [false, true]);
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let python = ("a.py", "def before(): pass\nx = ", "\ndef after(): pass\n");
    let script = ("a.tsx", "function before() {}\nx = ", "\nfunction after() {}\n");
    for (path, before, after) in [python, script] {
        for (unit, tokens) in [("(", 1), ("[", 1), ("{", 1), ("~", 1), ("a+", 2), ("a.", 2), ("a=", 2), ("`${", 3)] {
            // The most that is parsed whole, and too much for that.
            for count in [limits::MAX_TOKENS / tokens - 40, limits::MAX_TOKENS * 4] {
                let found = symbols(path, &format!("{before}{}a{after}", unit.repeat(count)));
                assert_eq!(found[0].name, "before", "{path} {unit}");
                assert_eq!(found[found.len() - 1].name, "after", "{path} {unit}");
            }
        }
    }
}

#[test]
fn avoids_the_faults_of_grammars() {
    let name = "A".repeat(300);
    check("a.rb", &format!("x = <<{name}\n{name}\ndef f; end\n"), "3 3 3 function f | def f");
    check("a.sh", "echo {\u{10FFFF}..1}\nf() { :; }\n", "2 2 2 function f | f()");
    check("a.java", &format!("{}\nclass A {{}}\n", "a<".repeat(30_000)), "2 2 2 class A | class A");
    assert_eq!(symbols("a.kt", "val a = 1\n@Test")[0].name, "a");
}

#[test]
fn random_edits_give_well_formed_symbols() {
    let mut random = throughline_testing::fuzz::rng(7);
    let insertions: Vec<char> = "{}()[]<>\"'`\\/*#@:;=\n \t\0é中".chars().collect();
    for (path, source, _) in samples() {
        for _ in throughline_testing::fuzz::rounds(40) {
            let mut characters: Vec<char> = source.chars().collect();
            characters.truncate(random.usize(200..2000));
            for _ in 0..random.usize(1..12) {
                let at = random.usize(..characters.len());
                characters[at] = insertions[random.usize(..insertions.len())];
            }
            let source: String = characters.into_iter().collect();
            let lines: Vec<&str> = source.split('\n').collect();
            for symbol in symbols(path, &source) {
                let last = if symbol.signature.contains("{…}") { symbol.end_line } else { symbol.line };
                let named_in = &lines[symbol.line as usize - 1..last as usize];
                assert!(named_in.iter().any(|line| line.contains(&symbol.name)), "{source}\n{symbol:?}");
                assert!([1, symbol.first_line, symbol.line, symbol.end_line, lines.len() as u32].is_sorted());
            }
        }
    }
}

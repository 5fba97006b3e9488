use super::outlines::Outline;
use super::*;

fn anchor(file: &str, source: &str, symbol: &str) -> Anchor {
    let outline = Outline::of(file, source.as_bytes()).unwrap();
    let found =
        outline.definitions.iter().find(|found| found.name == symbol).unwrap_or_else(|| panic!("{symbol} in {source}"));
    Anchor { file: file.into(), symbol: Some(found.qualified_name()), code: found.code }
}

/// `f` in `source` is the same code in each of `same`, and in none of `different`.
#[track_caller]
fn check(file: &str, source: &str, same: &[&str], different: &[&str]) {
    let code = anchor(file, source, "f").code;
    for (texts, expected) in [(same, true), (different, false)] {
        for text in texts {
            assert_eq!(anchor(file, text, "f").code.is_same_code(&code), expected, "{text}");
        }
    }
}

#[test]
fn javascript_and_typescript() {
    check(
        "a.js",
        "function f(a, b) { return g(x => x + 'it\\'s', [a, b]) * (a + b) }",
        &[
            "// top\nconst k = 1\n\n/** Doc. */\nfunction f(\n  a,\n  b,\n) {\n  // why\n  return (\n    g((/* n */ x) => x + \"it's\", [a, b,]) *\n    (a + b)\n  );\n}\n",
            "function f(a, b) { return g(x => x + 'it\\'s', [a, b]) * (a + b) }\r\nfunction broken( {\r\n",
        ],
        &[
            "function f(a, b) { return g(x => x + 'it\\'s', [a, b]) * a + b }",
            "function f(a, b) { return g(x => x + 'it\\'s ', [a, b]) * (a + b) }",
            "function f(a, b) { return g(x => x + 'it\\'s', [a, , b]) * (a + b) }",
            "function f(a, b) { return\ng(x => x + 'it\\'s', [a, b]) * (a + b) }",
            "async function f(a, b) { return g(x => x + 'it\\'s', [a, b]) * (a + b) }",
        ],
    );
    check(
        "a.js",
        "class A { f() { for (;a;) b() } g() {} }",
        &["class A {\n  g() { c() }\n  f() {\n    for (; a; ) b();\n  }\n}"],
        &["class A { f() { for (a;;) b() } }"],
    );
    check(
        "a.ts",
        "interface f { a: string, b: `x y` }",
        &["interface f {\n  a: string;\n  b: `x y`;\n}"],
        &["interface f { a?: string, b: `x y` }", "interface f { a: string, b: `x  y` }"],
    );
}

#[test]
fn python() {
    check(
        "a.py",
        "def f(a):\n    '''Sums.\n    Twice.'''\n    if a:\n        g('x')\n        h(a + 1)\n",
        &[
            "import os\n\n# why\ndef f(\n  a,\n):\n  \"\"\"Sums.\n\n  Twice.\n  \"\"\"\n  if (a):  # yes\n    g(\"x\")\n    h(\n      a + 1,\n    )\n",
        ],
        &[
            "def f(a):\n    '''Sums.\n    Twice.'''\n    if a:\n        g('x')\n    h(a + 1)\n",
            "@cache\ndef f(a):\n    '''Sums.\n    Twice.'''\n    if a:\n        g('x')\n        h(a + 1)\n",
            "def f(a):\n    '''Sums.\n    Thrice.'''\n    if a:\n        g('x')\n        h(a + 1)\n",
        ],
    );
}

#[test]
fn what_stands_before_a_declaration_is_part_of_it() {
    check("a.rs", "#[inline]\nfn f() {}", &["#[inline]\n/// Doc.\nfn f() { }"], &["fn f() {}", "#[cold]\nfn f() {}"]);
    check("a.ts", "export const f = 1", &["export const f = 1;"], &["const f = 1", "export const f = 2"]);
    check("A.java", "class A { @B void f() {} }", &[], &["class A { @C void f() {} }"]);
}

#[test]
fn the_other_languages() {
    for (file, source, same, different) in [
        (
            "a.rs",
            "fn f() -> A { g([0; 3], \"a b\") }",
            "/// Doc.\nfn f() -> A {\n    g(\n        [0; 3], // why\n        \"a b\",\n    )\n}",
            "fn f() -> A { g([0, 3], \"a b\") }",
        ),
        (
            "a.go",
            "package a\nfunc f() { g(1); h(2) }",
            "package a\n\n// f does.\nfunc f() {\n\tg(\n\t\t1,\n\t)\n\th(2)\n}\n",
            "package a\nfunc f() { g(1); h(3) }",
        ),
        (
            "A.java",
            "class A { int f() { return a + b; } }",
            "class A {\n  /** Doc. */\n  int f()\n  {\n    return (a /* x */ + b);\n  }\n}",
            "class A { int f() { return a + b; } int f(int c) { return c; } }",
        ),
        (
            "a.c",
            "int f(void) {\n#ifdef A\n return 1;\n#else\n return 2;\n#endif\n}",
            "int f( void )\n{\n#ifdef A\n\treturn 1; /* x */\n#else\n\treturn 2;\n#endif\n}",
            "int f(void) {\n#ifdef A\n return 1;\n#else\n return 3;\n#endif\n}",
        ),
        (
            "a.cs",
            "class A { int f() { return g(\"a b\"); } }",
            "class A\n{\n  int f()\n  {\n    // x\n    return g( \"a b\" );\n  }\n}",
            "class A { int f() { return g(\"a  b\"); } }",
        ),
        ("a.rb", "def f(a)\n  g a\nend", "# Doc\ndef f( a )\n\n    g a # x\nend", "def f(a)\n  g\n  a\nend"),
        (
            "a.php",
            "<?php function f($a) { return $a; }",
            "<?php\nfunction f($a)\n{\n    # x\n    return $a;\n}",
            "<?php function f(&$a) { return $a; }",
        ),
        ("a.kt", "fun f(a: Int) = g(a)\n", "// x\nfun f(\n    a: Int,\n) = g( a )\n", "fun f(a: Int?) = g(a)\n"),
        ("a.swift", "func f(a: Int) { g(a) }", "func f(a: Int) {\n    // x\n    g(a)\n}", "func f(a: Int?) { g(a) }"),
        ("a.sh", "f() { echo 退款; ls; }", "f() {\n  # x\n  echo 退款\n  ls\n}", "f() { echo 付款; ls; }"),
    ] {
        check(file, source, &[same], &[different]);
    }
}

/// Anchors outlive a release and travel between machines, so an upgrade of a parser must not change these unnoticed.
#[test]
fn fingerprints_are_stable() {
    let written = [("a.py", "def f(a):\n    return a + 1\n"), ("a.ts", "function f(a: number) { return a + 1 }")]
        .map(|(file, source)| String::from(anchor(file, source, "f").code));
    assert_eq!(
        written,
        ["fdd8226cde09c58b.f61da76635537118.73c435361f9af29a", "f9b4b2940c814e7b.964f38c379476ed3.64c510921f92da18"]
    );
}

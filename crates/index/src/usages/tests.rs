use throughline_testing::fuzz;

use super::dialect::Dialect;
use super::modules::Modules;
use super::{Name, imports, occurrence};

/// Each line of `source` ends in `@@` and the first letters of the kinds that `total` has on it, or has none.
#[track_caller]
fn check(path: &str, source: &str) {
    let lines: Vec<(&str, &str)> = source.lines().map(|line| line.split_once(" @@ ").unwrap_or((line, ""))).collect();
    let text: String = lines.iter().flat_map(|(code, _)| [code, "\n"]).collect();
    let mut kinds = vec![String::new(); lines.len()];
    for found in occurrence::read(Dialect::of(path), &text, "total").occurrences {
        kinds[text[..found.at].matches('\n').count()] += &format!("{:?}", found.kind).to_lowercase()[..1];
    }
    for ((code, expected), found) in lines.iter().zip(kinds) {
        assert_eq!(found, *expected, "{path}: {code}");
    }
}

const SAMPLES: [(&str, &str); 13] = [
    (
        "a.py",
        r#"from cart import (  # the total @@ t
    total as summed, @@ i
)
def total(items): @@ d
    """The total. @@ t
    调用total之前先校验 @@ t
    """
    subtotal = total_tax + cart.total(items) @@ c
    f"total {total!r:#>{total}} {{total}} {d['total']}" + "{total}" @@ trrttt
    f"{d["total"]} total {total()}" @@ ttc
    return total # total @@ rt"#,
    ),
    (
        "a.tsx",
        r#"import { a,
  total } from './total' @@ it
const { total: sum } = require('cart') @@ i
const text = `total ${ready ? `total ${total()}` : total}` @@ ttcr
const odd = (x) => /['`/]total/.test(x) && total?.<T>(x) @@ tc
const page = <p title="total">It's the total, see http://x {total}</p> @@ ttr
$total + total$
export { total } from './cart' @@ i"#,
    ),
    (
        "a.rs",
        r##"pub(crate) use cart::{self, sums::{total}}; @@ i
fn total<'a>(x: &'a str) -> char { '"' } @@ d
let raw = r#"a "total" b"#; total::<u8>(1); @@ tc
total!(a); /* total */ total != 1 @@ ctr"##,
    ),
    ("a.go", "x := `\ntotal` + cart.total(1) // total @@ tct\ny := total.(int) @@ r"),
    (
        "A.java",
        "import static shop.Cart.total; @@ i\nnew Sum() { int total() { @@ d\nreturn total(); } }; Cart::total @@ cr",
    ),
    ("a.rb", "puts \"total #{cart.total}\" if total? # total @@ tct\nalias sum total @@ r"),
    ("a.cs", "using Sum = Shop.total; @@ i\nusing (total) { $\"total {total}\"; } @@ rtr"),
    ("a.kt", "\"total $total ${total()}\" @@ trc"),
    ("a.sh", "echo 'total' \"$(total 1) total\" --total @@ tct\ntotal 2 @@ c"),
    ("a.lua", "-- total @@ t\nprint(total(), [[total]]) @@ ct"),
    ("a.clj", "(defn total [] ; total @@ dt\n  \"total\") @@ t"),
    (
        "A.vue",
        "<p :sum=\"total\" id=\"total\">total {{ total() }}</p> @@ rttc\n<script>\n// total @@ t\ntotal() @@ c\n</script>",
    ),
    ("a.yml", "total: 1 @@ t"),
];

#[test]
fn code_is_told_from_comments_and_strings() {
    SAMPLES.iter().for_each(|(path, source)| check(path, source));
}

#[test]
fn mangled_code_is_read_without_a_panic_and_only_the_name_is_found() {
    let rng = &mut fuzz::rng(3);
    for (path, sample) in SAMPLES {
        for _ in fuzz::rounds(200) {
            let text = String::from_utf8_lossy(&fuzz::mutated(rng, sample.as_bytes())).into_owned();
            let found = occurrence::read(Dialect::of(path), &text, "total").occurrences;
            assert!(found.iter().all(|one| text[one.at..].starts_with("total")), "{text:?}");
            let (modules, until) = (Modules::of([path, "shop/cart.py"]), text.floor_char_boundary(rng.usize(..400)));
            for import in Dialect::of(path).map(|dialect| imports::lexed(dialect, &text, until)).unwrap_or_default() {
                assert!(text.get(import.bytes).is_some(), "{text:?}");
                for module in import.bindings.iter().filter_map(|binding| modules.resolve(path, &binding.source)) {
                    assert!(path.starts_with(module) || module.starts_with("shop"), "{text:?}");
                }
            }
        }
    }
}

#[test]
fn imports_give_their_source_and_local_name() {
    for (path, source, expected) in [
        (
            "a.py",
            "from ..db import (a as b,\n c)\nimport os.path, re as x",
            "./../db/a=b ./../db/c=c os/path=path re=x",
        ),
        ("a.rs", "use a::{b::{c as d, e}, f::*};", "a/b/c=d a/b/e=e a/f/*=*"),
        ("a.ts", "import A, { type b, c as d } from './m'", "./m/default=A ./m/b=b ./m/c=d"),
        ("a.js", "import * as m from 'm'\nconst x = require('n').y\nimport('z')", "m/*=m n/y=x"),
        ("a.go", "import (\n\t\"fmt\"\n\tdb \"shop.example/store\"\n)", "fmt/*=fmt shop.example/store/*=db"),
        ("a.c", "#include <shop/cart.h>\n# include \"tax.h\"", "shop/cart.h/*=cart.h tax.h/*=tax.h"),
        ("a.php", "<?php\nuse Shop\\Cart as Basket;\nf(function () use ($x) {});", "Shop/Cart=Basket"),
        ("a.scala", "import shop.{Cart => Basket, Tax}", "shop/Cart=Basket shop/Tax=Tax"),
    ] {
        let imports = imports::lexed(Dialect::of(path).unwrap(), source, source.len());
        let bindings = imports.iter().flat_map(|import| &import.bindings);
        let found: Vec<String> = bindings.map(|binding| format!("{}={}", binding.source, binding.local)).collect();
        assert_eq!(found.join(" "), expected, "{source}");
    }
}

#[test]
fn an_import_leads_to_the_project_s_module_and_not_to_one_named_like_a_library() {
    let modules = Modules::of([
        "shop/db/__init__.py",
        "shop/utils/os.py",
        "web/src/cart/index.ts",
        "crates/base/src/text/mod.rs",
        "crates/base/src/io.rs",
        "internal/errors/wrap.go",
        "src/main/java/org/shop/Cart.java",
    ]);
    for (importer, source, expected) in [
        ("app.py", "shop/db/Query", Some("shop/db")),
        ("shop/utils/a.py", "./../db/Query", Some("shop/db")),
        ("app.py", "os/path", None),
        ("web/src/app.ts", "./cart/index.js/total", Some("web/src/cart")),
        ("web/src/app.ts", "@/cart/total", Some("web/src/cart")),
        ("crates/cli/src/main.rs", "shop_base/text/clip", Some("crates/base/src/text")),
        ("crates/base/src/lib.rs", "std/io/Read", None),
        ("main.go", "shop.example/internal/errors/*", Some("internal/errors")),
        ("main.go", "errors/*", None),
        ("src/test/java/A.java", "org/shop/Cart/total", Some("src/main/java/org/shop/Cart")),
    ] {
        assert_eq!(modules.resolve(importer, source), expected, "{source}");
    }
}

#[test]
fn a_name_is_read_as_people_type_it() {
    for typed in [
        "Cart.total",
        " `Cart.total()` ",
        "shop::Cart::total",
        "Cart#total",
        "Ｃａｒｔ．ｔｏｔａｌ",
        "Cart->total(a, b)",
    ] {
        assert_eq!(Name::parse(typed).unwrap(), Name { name: "total".into(), container: Some("Cart".into()) });
    }
    assert!(["", "()", "::", "two words"].iter().all(|typed| Name::parse(typed).is_err()));
}

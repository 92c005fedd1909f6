"""Small projects with planted findings, one for each tool, as {path: content}."""

import json

PACKAGE = {"name": "shop", "version": "1.0.0", "type": "module"}
LOOSE_JS = "export function same(a, b) {\n\tdebugger;\n\treturn a == b;\n}\n"
CLONE = "export function total(items) {\n  let sum = 0;\n" + "".join(
    f"  sum += items[{n}].price * items[{n}].count;\n" for n in range(5)
) + "  return sum;\n}\n"  # fmt: skip
CART_JS = "export function isAdult(age) {\n  return age >= 18;\n}\nexport function unused(x) {\n  return x + 1;\n}\n"
CART_TEST = """import { expect, test } from "vitest";
import { isAdult } from "./cart.js";
test("adult", () => expect(isAdult(30)).toBe(true));
"""
ADVISORY = {
    "id": "MADE-UP-1",
    "modified": "2026-01-01T00:00:00Z",
    "summary": "Pads on the wrong side",
    "severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}],
    "references": [{"type": "WEB", "url": "https://advisories.example/1"}],
    "affected": [
        {
            "package": {"ecosystem": "npm", "name": "padder"},
            "ranges": [
                {
                    "type": "SEMVER",
                    "events": [{"introduced": "0"}, {"fixed": "0.9.1"}, {"introduced": "1.0.0"}, {"fixed": "1.10.0"}],
                }
            ],
        }
    ],
}


def npm_lock(**packages):
    entries = {f"node_modules/{name}": entry for name, entry in packages.items()}
    return json.dumps({**PACKAGE, "lockfileVersion": 3, "packages": {"": PACKAGE, **entries}})


PADDER = {"version": "1.2.0", "resolved": "http://mirror.example/padder-1.2.0.tgz", "integrity": "sha1-AAAA"}
SAMPLES = {
    "biome": {"biome.json": '{"files": {"includes": ["src/**"]}}\n', "src/a.js": LOOSE_JS},
    "eslint": {
        "eslint.config.mjs": 'export default [{ rules: { eqeqeq: "error", "no-debugger": "warn" } }];\n',
        "src/a.js": LOOSE_JS,
        "src/broken.js": "let = ;\n",
    },
    "knip": {
        "package.json": json.dumps(
            {**PACKAGE, "main": "index.js", "dependencies": {"padder": "1"}, "devDependencies": {"jscpd": "5"}},
            indent=2,
        ),
        "index.js": 'import "absent";\nimport twice, { used } from "./lib.js";\nconsole.log(used, twice);\n',
        "lib.js": "export const used = 1;\nexport const spare = 2;\nexport default used;\n",
        "orphan.js": "export const alone = 1;\n",
    },
    "coverage": {"package.json": json.dumps(PACKAGE), "src/cart.js": CART_JS, "src/cart.test.js": CART_TEST},
    "stryker": {
        "package.json": json.dumps(PACKAGE),
        "stryker.conf.json": '{"testRunner": "vitest", "mutate": ["src/cart.js"], "concurrency": 1}',
        "src/cart.js": CART_JS,
        "src/cart.test.js": CART_TEST,
    },
    "dependency-cruiser": {
        ".dependency-cruiser.json": json.dumps(
            {"forbidden": [{"name": "no-circular", "severity": "error", "from": {}, "to": {"circular": True}}]}
        ),
        "src/a.js": 'import "./b.js";\n',
        "src/b.js": 'import "./a.js";\n',
    },
    "lockfile-lint": {"package-lock.json": npm_lock(padder=PADDER)},
    "osv-scanner": {"package-lock.json": npm_lock(padder=PADDER)},
    "jscpd": {"src/a.js": CLONE, "src/b.js": f"// a copy\n{CLONE}"},
    "semgrep": {
        "rules.yaml": "rules: [{id: no-eval, pattern: eval(...), message: No eval, languages: [js], severity: HIGH}]",
        "src/a.js": "export const run = (code) => eval(code);\n",
    },
    "playwright": {
        "playwright.config.mjs": 'export default { testDir: "e2e", retries: 1, projects: [{ name: "web" }] };\n',
        "e2e/cart.spec.mjs": """import { test } from "@playwright/test";
import { writeFileSync } from "node:fs";
test.describe("cart", () => {
  test("opens", () => {});
  test("adds", ({}, info) => {
    writeFileSync(info.outputPath("page.png"), "");
    info.attachments.push({ name: "page", contentType: "image/png", path: info.outputPath("page.png") });
    throw new Error("The cart is empty");
  });
  test("pays", ({}, info) => { if (!info.retry) throw new Error("Too slow"); });
});
""",
    },
    "clippy": {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn double(x: i32) -> i32 {\n    return x * 2;\n}\n",
    },
    "ruff": {"ruff.toml": 'lint.select = ["F"]\n', "cart.py": "import os\nx=1\n", "broken.py": "def (:\n"},
    "mypy": {
        "cart.py": 'total: int = "3"\n\n\ndef add() -> None: ...\ndef add() -> None: ...\n\n\nreveal_type(total)\n'
    },
    "pytest": {
        "cart.py": "def total():\n    return 1\n\n\ndef unused():\n    x = 1\n    y = 2\n    return x + y\n",
        "test_cart.py": """import pytest
from cart import total


def test_passes():
    assert total() == 1


def test_fails():
    assert total() == 2


def test_breaks(missing_fixture): ...


@pytest.mark.skip
def test_later(): ...
""",
    },
}

JS_TESTS = {
    "package.json": "{}",
    "cart.test.js": 'describe("cart", () => {\n  test("opens", () => {});\n'
    '  test("adds", () => expect(1).toBe(2));\n});\n',
    "broken.test.js": "let = (;\n",
}
GO_MODULE = {"go.mod": "module example.com/shop\n\ngo 1.22\n"}
GO_MISTAKE = 'package shop\n\nimport "fmt"\n\nfunc Show() { fmt.Printf("%d", "x") }\n'
CARGO = SAMPLES["clippy"]["Cargo.toml"]
SAMPLES |= {
    "tsc": {
        "tsconfig.json": '{"compilerOptions": {"strict": true, "types": []}}',
        "src/a.ts": "const a = { x: { y: 1 } };\nexport const b: { x: { y: string } } = a;\n",
    },
    "jest": JS_TESTS,
    "vitest": JS_TESTS,
    "prettier": {"src/a b.js": "let a  =  1\n", "src/broken.js": "\nlet = (;\n", "src/good.js": "let a = 1;\n"},
    "oxlint": {"src/a.js": LOOSE_JS, "src/broken.js": "let = (;\n"},
    "pyright": {"cart.py": 'total: int = "3"\n'},
    "black": {"cart.py": "x=1\n", "broken.py": "\ndef (:\n"},
    "gofmt": {"a.go": "package  shop\n", "broken.go": "package shop\nfunc (\n", "testdata/odd.go": "odd"},
    "go-vet": {**GO_MODULE, "a.go": GO_MISTAKE, "cart/cart.go": 'package cart\n\nvar Total int = "3"\n'},
    "golangci-lint": {**GO_MODULE, "a.go": GO_MISTAKE},
    "go-test": {
        **GO_MODULE,
        "cart/cart_test.go": """package cart

import "testing"

func TestOpens(t *testing.T) {}
func TestAdds(t *testing.T) {
	t.Run("one", func(t *testing.T) { t.Errorf("got 0") })
}
""",
        "pay/pay.go": 'package pay\n\nvar Total int = "3"\n',
    },
    "cargo-fmt": {"Cargo.toml": CARGO, "src/lib.rs": "pub fn a(){}\n", "tests/broken.rs": "fn (\n"},
    "cargo-test": {
        "Cargo.toml": CARGO,
        "src/lib.rs": """/// ```
/// assert!(false);
/// ```
pub fn total() -> i32 { 1 }
#[test] fn opens() {}
#[test] fn adds() { assert_eq!(total(), 2); }
""",
        "tests/crash.rs": "#[test] fn exits() { std::process::exit(3) }\n",
    },
}


def plant(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())

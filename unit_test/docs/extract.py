"""Makes a GoogleTest source file from the C++ in Markdown pages. Usage: extract.py OUTPUT PAGE...

A page is one test, which runs its `cpp` blocks in order, each in a scope inside the one before. A `<!-- cpp ... -->`
comment is a block that readers do not see. A `text` block straight after either is what that code must print.
A variable that is written `= ...;` is default-constructed. A page also gets given_<page>.hpp, if that exists.
"""

import json
import re
import sys
from pathlib import Path

BLOCK = re.compile(
    r"^(?:```cpp\n(?P<shown>.*?)^```|<!-- cpp(?P<hidden>\s.*?)-->)\n(?:\n?```text\n(?P<output>.*?)^```)?",
    re.MULTILINE | re.DOTALL,
)
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
# What cannot be inside a function. It ends on its first line, or at the next brace in the first column.
DEFINITION = re.compile(r"^(?:struct|template|SPOROS_FUNCTION|int main)\b(?:.*\};?$|(?s:.*?)^\};?)", re.MULTILINE)


def located(code: str, page: Path, line: int) -> str:
    """The code, such that errors in it name the page."""
    return f"#line {line} {json.dumps(str(page))}\n{code}\n"


def test_of(page: Path) -> str:
    text = page.read_text(encoding="utf-8")
    includes, definitions, scopes = "", "", []
    for block in BLOCK.finditer(text):
        kind = "hidden" if block["hidden"] else "shown"
        code, line = block[kind], 1 + text.count("\n", 0, block.start(kind))
        includes += "".join(f"{include}\n" for include in INCLUDE.findall(code))
        for found in DEFINITION.finditer(code):
            definition = found[0].replace("int main()", "void program()")
            definitions += located(definition, page, line + code.count("\n", 0, found.start()))
        code = code.replace(" = ...;", ";")
        statements = DEFINITION.sub(lambda found: "\n" * found[0].count("\n"), INCLUDE.sub("", code))
        body = located(statements, page, line) + ("program();\n" if "int main()" in code else "")
        if block["output"]:
            expected = f"EXPECT_EQ(printed.text(), {json.dumps(block['output'])});"
            body = f"test::Printed printed;\n{body}{located(expected, page, line)}"
        scopes.append("{\n" + body)
    if not scopes:
        return ""
    name = page.stem.lower()
    if (Path(__file__).parent / f"given_{name}.hpp").exists():
        includes += f'#include "docs/given_{name}.hpp"\n'
    return (
        f"{includes}namespace {name}_page {{\n{definitions}void run() {''.join(scopes)}{'}' * len(scopes)}\n}}\n"
        f"TEST(Manual, {name}) {{ {name}_page::run(); }}\n"
    )


if __name__ == "__main__":
    tests = "".join(test_of(Path(page)) for page in sys.argv[2:])
    Path(sys.argv[1]).write_text(f'#include "docs/given.hpp"\n{tests}', encoding="utf-8")

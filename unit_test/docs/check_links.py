"""Checks that each relative link in the pages leads to a file and heading that exist, and that the README lists every
page. Usage, from the project's root: check_links.py PAGE..."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[str]:
    without_code = re.sub(r"`[^`]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", without_code) if "://" not in link]


def faults(page: Path) -> Iterator[str]:
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link to {link} leads nowhere"
    if page.parent.name == "docs" and str(page) not in links(Path("README.md")):
        yield f"{page}: the README does not list it"


if __name__ == "__main__":
    sys.exit("\n".join(fault for page in sys.argv[1:] for fault in faults(Path(page))) or 0)

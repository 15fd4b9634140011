"""A hook for MkDocs: each file of the repository that a page links to becomes a page of the site."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
_LINK = re.compile(r"(?<=\]\()\.\./[^)#\s]+(?=\))")


def _outside(link: str, page: str) -> str | None:
    """The path from the repository's root, if the link leads out of the manual to a file."""
    path = posixpath.normpath(posixpath.join("docs", posixpath.dirname(page), link))
    return path if not path.startswith("docs/") and (ROOT / path).is_file() else None


def on_files(files: Files, config: object) -> Files:
    pages = files.documentation_pages()
    paths = {_outside(link, page.src_uri) for page in pages for link in _LINK.findall(page.content_string)}
    for path in sorted(filter(None, paths)):
        code = f"`````{Path(path).suffix[1:]}\n{(ROOT / path).read_text(encoding='utf-8')}`````"
        content = f"---\nsearch: {{exclude: true}}\n---\n# `{path}`\n\n{code}\n"
        files.append(File.generated(config, f"source/{path}.md", content=content))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    def inside(link: re.Match[str]) -> str:
        path = _outside(link[0], page.file.src_uri)
        return posixpath.relpath(f"source/{path}.md", posixpath.dirname(page.file.src_uri) or ".") if path else link[0]

    return markdown if page.file.src_uri.startswith("source/") else _LINK.sub(inside, markdown)

"""Markdown, reStructuredText and plain text, all turned into HTML so that one reader serves."""

import html
import re

_RST_SIGNS = re.compile(
    r"^\.\. [\w|_-].*::|^\.\. _.*:|`[^`\n]+`__?(?!\w)|::\n\n +\S|^=+( +=+)+ *$|^\+[-=]+\+"
    r"|^([=*#~-])\2{3,}\n.+\n\2{4,}$|^\S.*\n([~^*\"+])\3{3,}$",
    re.MULTILINE,
)
_MARKDOWN_SIGNS = re.compile(r"^#{1,6} \S|^```|\]\([^])\s]+\)|^\|? *:?-+:? *\|", re.MULTILINE)


def markup_of(text: str, declared: str) -> str:
    """`declared` is a content type or a file's name. Without a telling one, the text decides."""
    declared = declared.lower().split(";")[0].strip()
    if declared.endswith(("markdown", ".md", ".mdx", ".mkd")):
        return "markdown"
    if declared.endswith("rst"):
        return "rst"
    if declared.endswith((".html", ".htm")):
        return "html"
    if declared.endswith(("text/plain", ".txt")):
        return "plain"
    markdown, rst = (len(signs.findall(text)) for signs in (_MARKDOWN_SIGNS, _RST_SIGNS))
    return "markdown" if markdown > rst else "rst"


def to_html(text: str, markup: str) -> str:
    if markup == "markdown":
        from markdown_it import MarkdownIt

        parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
        return str(parser.render(text))
    if markup == "rst":
        return _rst_to_html(text)
    if markup == "plain":
        return "".join(f"<p>{html.escape(block)}</p>" for block in re.split(r"\n\s*\n", text))
    return text


def _rst_to_html(text: str) -> str:
    from docutils import nodes
    from docutils.core import publish_doctree, publish_from_doctree

    settings = {
        # A vendor's README must not read our files, nor a docutils.conf switch that back on.
        "_disable_config": True,
        "file_insertion_enabled": False,
        "raw_enabled": False,
        "report_level": 5,
        "halt_level": 5,
        "doctitle_xform": False,
        "docinfo_xform": False,
        "sectnum_xform": False,
        "syntax_highlight": "none",
        "line_length_limit": len(text) + 1,
        "embed_stylesheet": False,
        "stylesheet_path": [],
        "output_encoding": "unicode",
        "traceback": True,
    }
    document = publish_doctree(text, settings_overrides=settings)
    # Blocks that only Sphinx understands are kept as text: dropping them would hide real words.
    for message in list(document.findall(nodes.system_message)):
        lost = [block.astext() for block in message.findall(nodes.literal_block)]
        unread = re.search(
            "Unknown directive|Error in|Malformed table|Unexpected sec", message.astext()
        )
        kept = [nodes.literal_block(block, block) for block in lost if unread]
        message.parent.replace(message, kept)
    for unknown in list(document.findall(nodes.problematic)):
        if role := re.fullmatch(
            r"(?s):[\w:.-]+:`~?(.*?)(?:(?<!\s)\s*<[^<>]*>)?`", unknown.astext()
        ):
            unknown.parent.replace(unknown, nodes.Text(role[1]))
    # Images would be opened to be measured.
    for image in list(document.findall(nodes.image)):
        image.parent.remove(image)
    page = publish_from_doctree(document, writer="html5", settings_overrides=settings)
    return str(page).partition("<body>")[2]

"""What every page has: its colours, and a policy under which it can fetch and run nothing else."""

import base64
import hashlib
from html import escape

from copydesk.text.visible import visible

_STYLE = """
:root { color-scheme: light dark; --ink: #1c1c1c; --soft: #5d5d5d; --paper: #fdfcf9;
  --rule: #dcd8cf; --bar: #1f5f8b }
@media (prefers-color-scheme: dark) { :root { --ink: #ececec; --soft: #ababab; --paper: #17191c;
  --rule: #3a3d42; --bar: #7db7e0 } }
body { max-width: 44rem; margin: 0 auto; padding: 1.5rem 1rem 3rem;
  font: 1rem/1.5 system-ui, sans-serif;
  color: var(--ink); background: var(--paper); overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: 0 } h2 { font-size: 1.05rem; margin: 2.2rem 0 .4rem }
a { color: var(--bar) } small, .soft { color: var(--soft) }
.report { font: 1.25rem/1.55 Georgia, serif }
details { border-top: 1px solid var(--rule); padding: .5rem 0 } summary { cursor: pointer }
table { width: 100%; border-collapse: collapse; font-size: .9rem }
th, td { text-align: left; font-weight: normal; padding: .25rem .6rem .25rem 0 }
thead th { color: var(--soft); white-space: nowrap } td { overflow-wrap: normal }
.count { text-align: right; font-variant-numeric: tabular-nums; width: 1%; white-space: nowrap }
"""


def page(title: str, style: str, body: str, script: str = "") -> str:
    """A whole HTML document. The title and the body must be escaped already."""
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    if script:
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy, script = f"{policy}; script-src 'sha256-{digest}'", f"<script>{script}</script>"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title><style>{_STYLE}{style}</style></head>
<body><h1>{title}</h1>
{body}
{script}</body></html>
"""


def as_html(text: str) -> str:
    """Text made safe to show. Every text from a user or a model goes through here."""
    return escape(visible(text))

"""Text that Jupyter shows as what it describes."""

from html import escape


class Picture(str):
    """The text of an SVG file."""

    def _repr_svg_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f"<SVG picture of {len(self):,} characters>"


class Page(str):
    """The text of an HTML file."""

    def _repr_html_(self) -> str:
        """In a frame, so that the page and the notebook cannot reach each other."""
        return (
            f'<iframe title="Circuit" srcdoc="{escape(self)}" sandbox="allow-scripts allow-downloads" '
            'allow="clipboard-write" style="width: 100%; height: 760px; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<HTML page of {len(self):,} characters>"

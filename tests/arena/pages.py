"""Reads the report of a study."""

from html.parser import HTMLParser


def report(tmp_path):
    return Page((tmp_path / "study" / "report.html").read_text(encoding="utf-8"))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data

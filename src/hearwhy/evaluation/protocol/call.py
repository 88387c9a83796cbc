"""How a study was called, and on what, so that it can be run again."""

from typing import Any, Literal

from hearwhy.results.records import Record


class Call(Record, frozen=True):
    """`options` are the function's arguments, with whole paths, and `recipes` the recipes with those worked in.

    A corpus's hash covers its files' bytes and its rows, as far as they were picked, but not where the files lie.
    `revisions` has each checkpoint's commit on the hub, and the hash of the weights of a folder or a saved model.
    """

    command: Literal["study", "score"]
    command_line: str
    date: str
    options: dict[str, Any]
    recipes: dict[str, dict[str, Any]]
    corpus_sha256: str
    test_sha256: str | None
    revisions: dict[str, str]

    def changes_since(self, earlier: Call) -> list[str]:
        """What this call reads that is not as it was."""
        changes = []
        if self.corpus_sha256 != earlier.corpus_sha256:
            is_joined = self.options.get("speakers") or self.options.get("features") or "features" in self.recipes
            changes.append("the corpus, or a table that is joined to it" if is_joined else "the corpus")
        if self.test_sha256 != earlier.test_sha256:
            changes.append("the test corpus")
        return changes + [name for name, revision in self.revisions.items() if earlier.revisions.get(name) != revision]

"""The article "KAN versus MLP depth separation" (habr.com/ru/articles/929972)."""

from pathlib import Path

from lemmacheck.verify import Paper, load


def paper() -> Paper:
    return load(Path(__file__).with_name("claims.toml"))

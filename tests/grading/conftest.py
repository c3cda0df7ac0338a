import pytest


@pytest.fixture
def handed_in(tmp_path):
    """handed_in({"ada.toml": text}): a class's folder with these files."""

    def write(files):
        for name, text in files.items():
            path = tmp_path / "class" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "class"

    return write

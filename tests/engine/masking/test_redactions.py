import pytest

from sentience_engine.errors import SentienceError
from sentience_engine.masking.known import KnownSecrets
from sentience_engine.masking.redactions import redact_always
from sentience_engine.masking.secrets import REDACTED, excerpt, has_credential, mask

NAME = "Projekt Möwe"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTIENCE_HOME", str(tmp_path))
    return tmp_path / "redactions"


def test_redacted_text_is_masked_everywhere_and_is_no_credential(folder):
    text = f"about {NAME}, not Projekt Löwe or Projekt Müwe"
    assert mask(text) == text
    redact_always(NAME)
    masked = text.replace(NAME, REDACTED)
    assert [mask(text), excerpt(text, 99), KnownSecrets().mask_known(text)] == [masked] * 3
    assert not has_credential(text)


def test_it_is_stored_once_privately_and_not_in_clear(folder):
    redact_always(NAME)
    redact_always(NAME)
    (file,) = folder.iterdir()
    assert "Projekt" not in file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_damaged_file_loses_no_other(folder):
    folder.mkdir()
    (folder / "cut.json").write_text('{"salt": "0')
    redact_always(NAME)
    assert mask(NAME) == REDACTED


def test_short_text_is_refused(folder):
    with pytest.raises(SentienceError, match="at least 4"):
        redact_always(" ab ")

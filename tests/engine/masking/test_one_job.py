from sentience_engine.masking.redactions import redact_always
from sentience_engine.masking.secrets import OneJob, find_secrets, mask

TEXT = "DB_PASSWORD=q7Lm2Xv9Rt4Zk8Wp for Project Bluebird"


def test_a_job_masks_the_same_text_alike_each_time():
    redact_always("Bluebird")
    with OneJob():
        assert mask(TEXT) == mask(TEXT) == "DB_PASSWORD=[redacted] for Project [redacted]"
        assert find_secrets(TEXT) == ((12, 28, "password"),)


def test_a_redaction_after_a_job_is_seen():
    with OneJob():
        assert "Bluebird" in mask(TEXT)
    redact_always("Bluebird")
    assert "Bluebird" not in mask(TEXT)

"""The encoder's model on disk: which files it has, and downloading them."""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sentience_engine.errors import SentienceError, missing_extra
from sentience_engine.system.files import make_private_folder, write_atomically

MODEL_ID = "Xenova/all-MiniLM-L6-v2"

# The symptoms' vectors and every stored vector hold for exactly this revision.
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
NETWORK = "onnx/model_quantized.onnx"
_SIZES = {TOKENIZER: 711_661, NETWORK: 22_972_370}


def fetch(folder: Path, progress: Callable[[int, int], None] | None = None) -> None:
    """Downloads the files that `folder` lacks, and tells `progress` the bytes done and the bytes in all."""
    from importlib.util import find_spec
    from tempfile import TemporaryDirectory

    # The client would tell the Hub which coding agent runs it, and its Xet transport keeps files in the home folder.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    try:
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm  # type: ignore[import-untyped]
    except ImportError:
        raise missing_extra("memory", "The embedded model") from None
    if not find_spec("onnxruntime"):
        raise SentienceError("The model needs onnxruntime: install the 'memory' extra, on Python 3.14 or earlier")

    missing = missing_files(folder)
    total = sum(_SIZES[name] for name in missing)
    done = 0

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: int = 1) -> None:
            self.n += n
            if progress:
                progress(done + self.n, total)

    for name in missing:
        try:
            make_private_folder(folder)
            # The client leaves its own files beside a download, and makes all of them readable by anyone.
            with TemporaryDirectory(dir=folder) as scratch:
                hf_hub_download(MODEL_ID, name, revision=_REVISION, local_dir=scratch, token=False, tqdm_class=Reporter)
                write_atomically(str(folder / name), Path(scratch, name).read_bytes())
        except Exception as error:  # the client passes on the errors of whichever transport it uses
            cause = str(error).partition("\n")[0]
            raise SentienceError(f"Could not download {MODEL_ID} from huggingface.co: {cause}") from error
        done += _SIZES[name]


def missing_files(folder: Path) -> list[str]:
    """A file that was cut short counts as missing."""
    return [
        name for name, size in _SIZES.items() if not (folder / name).is_file() or (folder / name).stat().st_size != size
    ]

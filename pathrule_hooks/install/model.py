"""Downloading the embedding model. Only `pathrule install` does, and never a hook."""

import os
import shutil
from enum import Enum, auto

from pathrule_hooks.index.semantic import model_files
from pathrule_hooks.index.semantic.model_files import NoModel
from pathrule_hooks.knowledge.config import Semantic

_TRY_AGAIN = "`pathrule install` tries again."


class ModelState(Enum):
    PRESENT = auto()
    DOWNLOADED = auto()
    SKIPPED = auto()


def ensure_model(settings: Semantic, *, offline: bool) -> ModelState:
    """Download the model unless a good copy is there. Raise `NoModel` if none can be had."""
    model_files.check_wanted(settings)
    try:
        model_files.find_model(settings).verify()
    except NoModel:
        if settings.model:
            raise
        if offline:
            return ModelState.SKIPPED
        _download(model_files.default_folder())
        model_files.find_model(settings).verify()
        return ModelState.DOWNLOADED
    return ModelState.PRESENT


def _download(folder: str) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_VERBOSITY"] = "critical"  # it would log each retry
    import huggingface_hub  # slow to import, and it reads those variables then

    shutil.rmtree(folder, ignore_errors=True)
    try:
        # A download retries in silence, for minutes behind a firewall. This asks only once.
        url = huggingface_hub.hf_hub_url(
            model_files.REPOSITORY, model_files.WEIGHTS, revision=model_files.REVISION
        )
        timeout = huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT
        huggingface_hub.get_hf_file_metadata(url, token=False, timeout=timeout)
        for name in model_files.SHA256:
            huggingface_hub.hf_hub_download(
                model_files.REPOSITORY,
                name,
                revision=model_files.REVISION,
                local_dir=folder,
                token=False,
            )
    except Exception as error:  # the library, its HTTP client and its storage each have their own
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise NoModel(f"the model could not be downloaded ({cause[:120]})", _TRY_AGAIN) from error

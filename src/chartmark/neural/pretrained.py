"""Finding and reading the encoder that the user names. No code that comes with one is run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from chartmark.core import ChartmarkError, UsageError
from chartmark.core.progress import stage
from chartmark.neural.options import suggested_encoder

# The hub's client reads these when it is imported. The second stops a call to an online converter.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
# On a GPU, transformers would otherwise fetch code for some layers from the hub, and run it.
os.environ["USE_HUB_KERNELS"] = "0"

import torch
import transformers
from huggingface_hub import snapshot_download, try_to_load_from_cache
from transformers import AutoConfig, AutoModel, AutoTokenizer

from chartmark.neural.pieces import Vocabulary

_DESCRIPTION: Final = ["*.json", "vocab.txt", "merges.txt", "*.model"]
_WEIGHTS: Final = ("model*.safetensors", "pytorch_model*.bin")
_LOCAL: Final[dict[str, Any]] = {"local_files_only": True, "trust_remote_code": False}
_UNUSED: Final = ("pooler", "mask_emb")
"""Parts that a checkpoint may lack, since no model here reads them."""


def locate(name: str | None, language: str) -> Path:
    """The encoder's folder. The network is used only for a name that is not on this computer."""
    if name is None:
        suggested = suggested_encoder(language)
        if folder := _downloaded(suggested):
            return folder
        raise UsageError(
            "A transformer needs an encoder, and none is downloaded unless you name it. "
            f"Give a folder or a name, such as --set encoder={suggested}"
        )
    if (path := Path(name).expanduser()).is_dir():
        return path
    if path.is_absolute() or name.startswith(".") or len(path.parts) > 2 or _local_parent(path):
        raise UsageError(f"The encoder folder {name} does not exist.")
    try:
        return _downloaded(name) or _download(name)
    except Exception as error:  # The client raises types of its own and of its HTTP library.
        raise ChartmarkError(
            f"The encoder {name!r} is not a folder and could not be downloaded "
            f"({type(error).__name__}). Check the name, or copy its folder to this computer."
        ) from error


def _local_parent(path: Path) -> bool:
    """Whether it looks like a mistyped folder, whose name should not be sent anywhere."""
    return len(path.parts) == 2 and path.parent.is_dir()


def _downloaded(name: str) -> Path | None:
    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if any(any(folder.glob(pattern)) for pattern in _WEIGHTS) else None


@stage("downloading the encoder")
def _download(name: str) -> Path:
    # Weights come last, so a folder that has them is whole.
    folder = Path(str(snapshot_download(name, allow_patterns=_DESCRIPTION)))
    for pattern in _WEIGHTS:
        snapshot_download(name, allow_patterns=pattern, revision=folder.name)
        if any(folder.glob(pattern)):
            break
    return folder


def read_vocabulary(folder: Path) -> Vocabulary:
    with _reading(folder):
        tokenizer = AutoTokenizer.from_pretrained(folder, **_LOCAL)
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
            raise ValueError("It has no vocabulary file")
        return Vocabulary(tokenizer.backend_tokenizer)


def read_network(folder: Path, dropout: float, *, weights: bool = True) -> Any:
    """The encoder without any head. Without `weights`, they are left for the caller to load."""
    with _reading(folder):
        config = AutoConfig.from_pretrained(folder, **_LOCAL)
        if config.is_encoder_decoder or getattr(config, "is_decoder", False):
            raise ValueError("It is a decoder")
        for key, value in config.to_dict().items():
            if "dropout" in key and isinstance(value, float):
                # Dropping attention weights costs a processor more than it gains.
                setattr(config, key, 0.0 if "attention" in key else dropout)
        # On a processor, fused attention trains at half the speed of plain products.
        fused = torch.cuda.is_available()
        settings = {"attn_implementation": None if fused else "eager", "dtype": torch.float32}
        factory: Any = AutoModel
        if not weights:
            return factory.from_config(config, trust_remote_code=False, **settings)
        network, report = factory.from_pretrained(
            folder, config=config, output_loading_info=True, **settings, **_LOCAL
        )
        if any(not any(part in key for part in _UNUSED) for key in report["missing_keys"]):
            raise ValueError("Some of its weights are missing")
        return network


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    """Keep the library's notices about unused heads off the screen, and name what is wrong."""
    log: Any = transformers.utils.logging
    level, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    except ChartmarkError:
        raise
    except Exception as error:  # Each kind of damaged file raises another type.
        cause = str(error).strip().splitlines()[0].rstrip(".") if str(error) else "Unreadable"
        if "trust_remote_code" in str(error):
            cause = "It needs code of its own, which is never run"
        raise ChartmarkError(f"{folder} cannot be used as an encoder. {cause}.") from error
    finally:
        log.set_verbosity(level)
        if bars:
            log.enable_progress_bar()

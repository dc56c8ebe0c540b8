"""A pretrained encoder of BERT's family, with low-rank adaptation (LoRA) and a head that tags each token."""

import contextlib
import hashlib
import os
from collections.abc import Iterator

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn

from titlecore.errors import UsageError
from titlecore.tagging.neural.adapter import TAGS, Adapter, encoder_folder
from titlecore.works.kinds import KINDS

LAYERS = 9  # The top quarter of BERT's twelve serves its pretraining task more than it serves tagging.
_FROZEN_LAYERS, _RANK = 2, 32
_USUAL_ODDS = -3.0


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class LowRank(nn.Module):
    """A frozen linear layer, plus the product of two thin matrices that are trained."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(_RANK, base.in_features) / (3 * base.in_features) ** 0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, _RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        thin = nn.functional.linear(inputs, self.down)
        return self.base(inputs) + nn.functional.linear(thin, self.up)

    def merged(self) -> nn.Linear:
        self.base.weight.data = self.base.weight.data + self.up.data @ self.down.data
        return self.base


class Encoder(nn.Module):
    """`name` is a model on the Hugging Face hub, or a folder. Without an `adapter`, it is yet untuned."""

    def __init__(self, name: str, adapter: Adapter | None = None) -> None:
        super().__init__()
        self.name = os.path.abspath(name) if os.path.isdir(name) else name
        self.tokenizer, self.model = _pretrained(name, adapter.layers if adapter else LAYERS)
        self.model.requires_grad_(False)
        layers = self.model.encoder.layer
        self.fingerprint = _fingerprint(layers[-1])
        for layer in layers[min(_FROZEN_LAYERS, len(layers) - 1) :]:
            for path, linear in modules_of(layer, nn.Linear):
                layer.set_submodule(path, LowRank(linear))
        self.head = nn.Linear(self.model.config.hidden_size, TAGS + len(KINDS))
        self.head.bias.data[:TAGS] = _USUAL_ODDS
        self.eval()
        if adapter:
            self._take(adapter)

    def _take(self, adapter: Adapter) -> None:
        if adapter.fingerprint != self.fingerprint:
            raise UsageError(
                f"the encoder {self.name} has other weights than those of {adapter.encoder} that the adapter "
                "was tuned on. Name a copy of that with --encoder, or tune this one with `titlecore train "
                "--neural --no-starter --encoder`"
            )
        for name, weights in self.tuned().items():
            weights.data = torch.tensor(adapter.weights[name], dtype=torch.float32)

    def tuned(self) -> dict[str, nn.Parameter]:
        return {name: weights for name, weights in self.named_parameters() if weights.requires_grad}

    def adapter(self) -> Adapter:
        weights = {name: each.detach().half().cpu().numpy() for name, each in self.tuned().items()}
        return Adapter(self.name, self.fingerprint, len(self.model.encoder.layer), weights)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        return self.head(self.model(input_ids=ids, attention_mask=mask).last_hidden_state)


def modules_of(parent: nn.Module, kind: type) -> list[tuple[str, nn.Module]]:
    return [(path, each) for path, each in parent.named_modules() if isinstance(each, kind)]


def _fingerprint(layer: nn.Module) -> str:
    weights = (each.weight.data.half().numpy().tobytes() for _, each in modules_of(layer, nn.Linear))
    return hashlib.sha256(b"".join(weights)).hexdigest()


def _pretrained(name: str, layers: int) -> tuple[transformers.TokenizersBackend, nn.Module]:
    """Only from safetensors, and with none of the model's own code."""
    folder = encoder_folder(name)
    try:
        with _quietly():
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            config.num_hidden_layers = min(config.num_hidden_layers, layers)
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(
                folder, config=config, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
            )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise UsageError(f"cannot load the encoder {name}: {str(error).strip().splitlines()[0]}") from error
    if not hasattr(getattr(model, "encoder", None), "layer") or tokenizer.cls_token_id is None:
        raise UsageError(
            f"the encoder {name} is a {config.model_type} model, and not BERT, RoBERTa or ELECTRA"
        )
    model.pooler = None
    return tokenizer, model


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Transformers would list the weights that are left out on purpose."""
    logs = transformers.logging
    verbosity, has_bars = logs.get_verbosity(), logs.is_progress_bar_enabled()
    logs.set_verbosity_error()
    logs.disable_progress_bar()
    try:
        yield
    finally:
        logs.set_verbosity(verbosity)
        if has_bars:
            logs.enable_progress_bar()

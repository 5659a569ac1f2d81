"""Continue a text with DistilGPT2. The first run downloads 353 MB of weights from Hugging Face.

python examples/distilgpt2.py "The best thing about a small library is"
"""

import argparse
import sys

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from tqdm import tqdm

import neureka_py as nk
from neureka_py import nn
from neureka_py.nn import functional as F

REPOSITORY = "distilbert/distilgpt2"
VOCABULARY, CONTEXT, WIDTH, HEADS, LAYERS = 50257, 1024, 768, 12, 6
END_OF_TEXT = 50256


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.c_attn = nn.Linear(WIDTH, 3 * WIDTH)
        self.c_proj = nn.Linear(WIDTH, WIDTH)

    def forward(self, x, positions, cache):
        query, key, value = self.c_attn(x).reshape(*x.shape[:2], 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        if cache is not None:
            keys, values = cache
            keys[:, :, positions], values[:, :, positions] = key, value
            key, value = keys, values
        visible = nk.arange(key.shape[2], device=x.device) <= positions[:, None]
        mixed = F.scaled_dot_product_attention(query, key, value, attn_mask=visible)
        return self.c_proj(mixed.permute(0, 2, 1, 3).reshape(x.shape))


class FeedForward(nn.Module):
    def __init__(self):
        super().__init__()
        self.c_fc = nn.Linear(WIDTH, 4 * WIDTH)
        self.c_proj = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x):
        return self.c_proj(F.gelu(self.c_fc(x), approximate="tanh"))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.ln_1, self.attn = nn.LayerNorm(WIDTH), Attention()
        self.ln_2, self.mlp = nn.LayerNorm(WIDTH), FeedForward()

    def forward(self, x, positions, cache):
        x = x + self.attn(self.ln_1(x), positions, cache)
        return x + self.mlp(self.ln_2(x))


class GPT2(nn.Module):
    def __init__(self):
        super().__init__()
        self.wte, self.wpe = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(CONTEXT, WIDTH)
        self.h = nn.ModuleList([Block() for _ in range(LAYERS)])
        self.ln_f = nn.LayerNorm(WIDTH)
        self.next_logits = nk.compile(self._next_logits)

    @classmethod
    def pretrained(cls, device=None):
        weights = nk.load(hf_hub_download(REPOSITORY, "model.safetensors"), device)
        model = cls().to(nk.device(device))
        # The file stores its linear layers transposed, and has a causal mask called attn.bias.
        model.load_state_dict(
            {
                name.removeprefix("transformer."): weight.T if ".c_" in name else weight
                for name, weight in weights.items()
                if not name.endswith(".attn.bias")
            }
        )
        return model.eval()

    def forward(self, tokens):
        """The logits of the token that follows each of `tokens`, whose shape is (batch, length)."""
        positions = nk.arange(tokens.shape[1], device=tokens.device)
        return self._features(tokens, positions, [None] * LAYERS) @ self.wte.weight.T

    def empty_cache(self, length):
        """Keys and values for each layer. Their shape is fixed, so one compiled step serves every token."""
        shape, device = (1, HEADS, length, WIDTH // HEADS), self.wte.weight.device
        return [(nk.zeros(shape, device=device), nk.zeros(shape, device=device)) for _ in self.h]

    def generate(self, prompt, count, temperature=0.0):
        """Yield `count` token ids that follow those in `prompt`: at temperature 0, the likeliest."""
        device, cache = self.wte.weight.device, self.empty_cache(len(prompt) + count)
        tokens, positions = nk.tensor([prompt], device=device), nk.arange(len(prompt), device=device)
        for _ in range(count):
            with nk.no_grad():
                logits = self.next_logits(tokens, positions, cache)
            if temperature:
                # The largest of the logits plus Gumbel noise is a draw from their softmax.
                logits = logits / temperature - nk.log(-nk.log(nk.rand_like(logits)))
            tokens, positions = logits.argmax(-1)[None], positions[-1:] + 1
            yield tokens.item()

    def _next_logits(self, tokens, positions, cache):
        return self._features(tokens, positions, cache)[:, -1] @ self.wte.weight.T

    def _features(self, tokens, positions, cache):
        x = self.wte(tokens) + self.wpe(positions)
        for block, keys_and_values in zip(self.h, cache, strict=True):
            x = block(x, positions, keys_and_values)
        return self.ln_f(x)


def load_tokenizer():
    return Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prompt", nargs="?", default="The best thing about living by the sea is")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--tokens", type=int, default=50, help="how many to generate")
    parser.add_argument("--temperature", type=float, default=0.7, help="0 always takes the likeliest token")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    device = nk.device(options.device)
    print(f"Running on {device}: {device.name}")

    tokenizer = load_tokenizer()
    prompt = tokenizer.encode(options.prompt).ids or [END_OF_TEXT]
    if len(prompt) + options.tokens > CONTEXT:
        parser.error(
            f"the prompt's {len(prompt)} tokens and {options.tokens} more exceed the model's {CONTEXT}"
        )
    model = GPT2.pretrained(device)
    nk.manual_seed(options.seed)
    tokens = model.generate(prompt, options.tokens, options.temperature)
    print(tokenizer.decode([*prompt, *tqdm(tokens, "generating", options.tokens, unit="token")]))


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # The terminal may lack some of the text's characters.
    main()

"""Train an LSTM to predict the next character of a text, then let it write.

python examples/char_lstm.py                  # learns from Python's own help pages
python examples/char_lstm.py --text novel.txt
"""

import argparse
import math
import sys
from pathlib import Path
from pydoc_data.topics import topics

from tqdm import tqdm

import neureka_py as nk
from neureka_py import nn
from neureka_py.nn import functional as F

BATCH, WINDOW = 32, 32


class Writer(nn.Module):
    def __init__(self, alphabet_size, width=192):
        super().__init__()
        self.embedding = nn.Embedding(alphabet_size, 32)
        self.lstm = nn.LSTM(32, width, batch_first=True)
        self.head = nn.Linear(width, alphabet_size)

    def forward(self, characters, state=None):
        features, state = self.lstm(self.embedding(characters), state)
        return self.head(features), state

    def loss(self, text, batch=BATCH):
        """The cross-entropy of each next character, in random windows of `text`."""
        starts = nk.randint(0, len(text) - WINDOW, (batch, 1), device=text.device)
        windows = text[starts + nk.arange(WINDOW + 1, device=text.device)]
        logits, _ = self(windows[:, :-1])
        return F.cross_entropy(logits.reshape(batch * WINDOW, -1), windows[:, 1:].reshape(-1))

    def write(self, prompt, count, temperature=0.6):
        characters, state = prompt[None], None
        for _ in range(count):
            logits, state = self(characters, state)
            # The largest of the logits plus Gumbel noise is a draw from their softmax.
            scores = logits[:, -1:] / temperature
            characters = (scores - nk.log(-nk.log(nk.rand_like(scores)))).argmax(-1)
            yield characters.item()


def train(writer, text, steps):
    optimizer = nk.optim.Adam(writer.parameters(), lr=5e-3)

    @nk.compile
    def step():
        optimizer.zero_grad()
        loss = writer.loss(text)
        loss.backward()
        nn.utils.clip_grad_norm_(writer.parameters(), 1.0)
        optimizer.step()
        return loss.detach()

    for _ in (progress := tqdm(range(steps), "training")):
        progress.set_postfix(loss=f"{step().item():.3f}", refresh=False)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--text", type=Path, help="your own text, in UTF-8")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--length", type=int, default=400, help="how many characters to write")
    options = parser.parse_args(arguments)
    device = nk.device(options.device)
    print(f"Running on {device}: {device.name}")

    try:
        text = options.text.read_text("utf-8-sig") if options.text else "\n".join(topics.values())
    except (OSError, UnicodeError) as error:
        parser.error(f"cannot read {options.text} as UTF-8 text: {error}")
    held_out = len(text) // 10
    if held_out <= WINDOW:
        parser.error(f"the text needs at least {10 * (WINDOW + 1)} characters, and has {len(text)}")
    alphabet = sorted(set(text))
    code_of = {character: code for code, character in enumerate(alphabet)}
    codes = nk.tensor([code_of[character] for character in text], device=device)

    nk.manual_seed(0)
    writer = Writer(len(alphabet)).to(device)
    train(writer, codes[:-held_out], options.steps)
    with nk.no_grad():
        bits = writer.loss(codes[-held_out:], batch=256).item() / math.log(2)
        written = "".join(alphabet[code] for code in writer.write(codes[:8], options.length))
    print(f"{bits:.2f} bits a character on held-out text; guessing takes {math.log2(len(alphabet)):.2f}.\n")
    print(text[:8] + written)
    return bits


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # The terminal may lack some of the text's characters.
    main()

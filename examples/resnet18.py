"""Classify photos with ResNet-18. The first run downloads 47 MB of weights from Hugging Face.

python examples/resnet18.py               # two photos that come with scikit-learn
python examples/resnet18.py cat.jpg
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps
from tqdm import tqdm

import neureka_py as nk
from neureka_py import nn

WEIGHTS = "timm/resnet18.a1_in1k"
CLASS_NAMES = "microsoft/resnet-50"  # Its config lists ImageNet's classes, and timm's does not.
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Block(nn.Module):
    def __init__(self, inputs, outputs, stride=1):
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = nn.Identity()
        if stride > 1:
            self.downsample = nn.Sequential(
                nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
            )

    def forward(self, x):
        inner = self.bn1(self.conv1(x)).relu()
        return (self.bn2(self.conv2(inner)) + self.downsample(x)).relu()


class ResNet18(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, stride=2, padding=3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.maxpool = nn.MaxPool2d(3, stride=2, padding=1)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128, stride=2), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256, stride=2), Block(256, 256))
        self.layer4 = nn.Sequential(Block(256, 512, stride=2), Block(512, 512))
        self.fc = nn.Linear(512, 1000)

    @classmethod
    def pretrained(cls, device=None):
        model = cls().to(nk.device(device))
        model.load_state_dict(nk.load(hf_hub_download(WEIGHTS, "model.safetensors"), device))
        return model.eval()

    def forward(self, images):
        x = self.maxpool(self.bn1(self.conv1(images)).relu())
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(x.mean((2, 3)))


def prepare(path, device=None):
    """A batch of one image: the middle 95% of the photo's square, at 224 by 224, normalised."""
    photo = Image.fromarray(nk.load(path, "cpu", mode="RGB").numpy())
    pixels = np.asarray(ImageOps.fit(photo, (224, 224), Image.Resampling.BICUBIC, bleed=0.025))
    return nk.tensor((pixels / 255 - MEAN) / DEVIATION, nk.float32, device).permute(2, 0, 1)[None]


def sample_photos():
    from sklearn.datasets import load_sample_images

    return [Path(name) for name in load_sample_images().filenames]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", nargs="*", type=Path, help="PNG or JPEG files")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args(arguments)
    device = nk.device(options.device)
    print(f"Running on {device}: {device.name}")

    names = json.loads(Path(hf_hub_download(CLASS_NAMES, "config.json")).read_bytes())["id2label"]
    classify = nk.compile(ResNet18.pretrained(device))
    for path in tqdm(options.photos or sample_photos(), "classifying"):
        with nk.no_grad():
            chances = classify(prepare(path, device)).softmax(-1)[0].numpy()
        best = [f"  {chances[k]:6.1%}  {names[str(k)]}" for k in np.argsort(-chances)[:3]]
        tqdm.write("\n".join([path.name, *best]))


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # The terminal may lack some of a name's characters.
    main()

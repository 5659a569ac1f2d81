"""Two libraries that know nothing of neureka-py, at work on its tensors through the array API standard.

Run it with NEUREKA_DEVICE=opencl, and scikit-learn fits its model on that device.
"""

import os

# scikit-learn dispatches only if this is set before scipy is imported.
os.environ["SCIPY_ARRAY_API"] = "1"

import sklearn
from einops.array_api import rearrange, reduce
from sklearn.datasets import load_digits
from sklearn.metrics import accuracy_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import neureka_py as nk


def main():
    digits = load_digits()
    images, labels = nk.tensor(digits.images, nk.float32), nk.tensor(digits.target)

    pooled = reduce(images, "image (h 2) w -> image h w", "mean")
    features = rearrange(pooled, "image h w -> image (h w)")

    with sklearn.config_context(array_api_dispatch=True):
        model = make_pipeline(MinMaxScaler(), GaussianNB(var_smoothing=0.05)).fit(features[::2], labels[::2])
        predicted = model.predict(features[1::2])
        accuracy = accuracy_score(labels[1::2], predicted)

    print(
        f"scikit-learn returned a {type(predicted).__name__} on {predicted.device}; accuracy {accuracy:.3f}"
    )


if __name__ == "__main__":
    main()

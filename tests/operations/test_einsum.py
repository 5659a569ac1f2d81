import numpy as np
import pytest

import neureka_py as nk

CASES = {
    "ij,jk": [(2, 3), (3, 4)],
    "ba": [(2, 3)],
    "ii": [(3, 3)],
    "iji->ji": [(3, 2, 3)],
    "i,i": [(4,), (4,)],
    "i,j": [(2,), (3,)],
    "ab,,bc,cd,d...,e->...a": [(2, 3), (), (3, 4), (1, 2), (2, 3), (2,)],
    "ij,jk,kl": [(2, 0), (0, 3), (3, 2)],
    ",i->i": [(), (3,)],
    "bij, bij -> b": [(2, 3, 4), (2, 3, 4)],
    "bhqd,bhkd->bhqk": [(2, 3, 4, 5), (2, 3, 6, 5)],
    "...ij,...jk": [(5, 1, 2, 3), (4, 3, 2)],
    "i...->...": [(2, 3, 4)],
    "ij,jk->ik": [(2, 1), (3, 4)],
    "ab,cd,bc,dE->Ea": [(2, 3), (4, 5), (3, 4), (5, 2)],
    "ij,jk->k": [(2, 0), (0, 3)],
}


@pytest.mark.parametrize("subscripts", CASES)
def test_matches_numpy(device, subscripts):
    random = np.random.default_rng(0)
    arrays = [random.integers(-4, 5, shape).astype(np.float32) for shape in CASES[subscripts]]
    found = nk.einsum(subscripts, *(nk.tensor(each, device=device) for each in arrays))
    np.testing.assert_array_equal(found, np.einsum(subscripts, *arrays), strict=True)


def test_a_chain_starts_with_its_cheapest_product():
    text = nk.explain(nk.einsum, "ij,jk,k->i", nk.ones(50, 60), nk.ones(60, 70), nk.ones(70))
    assert "-> float32[1, 60, 1]" in text
    assert "50, 70]" not in text


@pytest.mark.parametrize(
    ("subscripts", "message"),
    [
        ("ij", "labels 1 operands, but 2 are given"),
        ("i,jk", "does not label the 2 axes"),
        ("ij,jk", "axis j cannot have both length 3 and length 2"),
        ("ii,kj", "axis i cannot have both"),
        ("ij,kj->z", "must occur there once, and in an operand"),
        ("i1,kj", "must consist of letters"),
    ],
)
def test_mistakes_are_named(subscripts, message):
    with pytest.raises(ValueError, match=f"einsum: .*{message}"):
        nk.einsum(subscripts, nk.ones(2, 3), nk.ones(2, 3))

"""The core's reader of LIBSVM text, against scikit-learn's."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from swarmsvm import _core

WIDTH = 50


def read(text, threads=0):
    rows = _core.LibsvmRows(text, threads)
    rows.renumber(0, WIDTH)
    labels = rows.labels.splitlines()
    return sparse.csr_array(rows.to_arrays(), (len(labels), WIDTH)).toarray(), labels


@given(
    st.lists(
        st.dictionaries(st.integers(0, 60), st.floats(allow_nan=False, allow_infinity=False)),
        min_size=1,
    ),
    st.sampled_from(["{!r}", "{:+.17e}", "{:.17G}"]),
    st.sampled_from([" ", "\t", "  "]),
    st.sampled_from(["\n", " \r\n", " # 3:4\n\n", " # old Mac\r", "\n\ufeff"]),
)
def test_any_layout_and_order_gives_the_same_rows(rows, form, blank, ending):
    lines = [blank.join(["+1", *(f"{j}:{form.format(v)}" for j, v in r.items())]) for r in rows]
    values, labels = read(ending.join(lines))
    assert_array_equal(values, [[row.get(j, 0) for j in range(WIDTH)] for row in rows])
    assert labels == ["+1"] * len(rows)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_long_text_is_read_whole_and_its_first_fault_is_found(threads):
    file = io.BytesIO()
    dump_svmlight_file(sparse.random(9000, WIDTH, 0.3, random_state=0), np.arange(9000), file)
    text = file.getvalue().decode()
    expected, targets = load_svmlight_file(io.BytesIO(file.getvalue()))
    values, labels = read(text, threads)
    assert_array_equal(values, expected.toarray())
    assert_array_equal(np.array(labels, float), targets)
    with pytest.raises(ValueError, match="line 9001 "):
        read(f"{text}1 x\n{text}1 y", threads)


@pytest.mark.parametrize(
    "pair",
    ["1:", ":1", "1:+", "1:+-1", "1:2:3", "1:2x", "1.5:2", "qid:1", "1:1,5", "1:" + "é" * 30],
)
def test_a_bad_pair_is_quoted(pair):
    with pytest.raises(ValueError, match=r"line 2 .*which is not index:value"):
        read(f"1 1:1\n1 {pair}")


@pytest.mark.parametrize("value", ["nan", "inf", "-1e999"])
def test_a_value_must_be_finite(value):
    with pytest.raises(ValueError, match="not finite"):
        read(f"1 1:{value}")


def test_a_tiny_value_is_zero():
    assert not read("1 1:1e-999 2:-1e-999")[0].any()

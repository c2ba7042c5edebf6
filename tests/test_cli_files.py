"""Files as people save them give the result of a clean one, or a message with the cause."""

import gzip
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "weight": RNG.normal(1500, 400, 40).round(2),
        "count": pd.array(RNG.integers(-3, 9, 40), "Int64"),
        "town": RNG.choice(["Köln", "Oslo", "New York"], 40),
        "label": ["yes", "no"] * 20,
    }
)
TABLE.loc[::2, "weight"] += 512
TABLE.loc[[3, 30], "count"] = TABLE.loc[5, "town"] = None
TABLE["weight"] = TABLE.weight.round(2)


def text(table=TABLE, **options):
    return table.to_csv(index=False, **options)


CLEAN = text()
VARIANTS = {
    "tabs": text(sep="\t"),
    "semicolons": text(sep=";"),
    "bars": text(sep="|"),
    "decimal commas": text(sep=";", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "thousands": text(float_format="{:,.2f}".format),
    "spaces after separators": CLEAN.replace(",", ", "),
    "all quoted": text(quoting=1),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": text(sep="\t").encode("utf-16"),
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "no last line break": CLEAN.rstrip(),
    "empty rows": "\n\n" + CLEAN.replace("no\n", "no\n\n,,,\n  \n,\n"),
    "question marks": text(na_rep="?"),
    "NA": text(na_rep="NA"),
    "title": "Results, March; final\n\n" + CLEAN,
    "padded title": "Results,,,\nBy:,us,,\n,,,\n" + CLEAN,
    "title with commas": "Sales, March, final\n" + CLEAN,
    "title with a time": "Exported 12:30\n" + CLEAN,
    "spaces before quotes": text(quoting=1).replace(',"', ', "').replace(', ""', ","),
    "separator line": "sep=;\n" + text(sep=";"),
    "separator after each row": CLEAN.replace("\n", ",\n"),
    "separator after the header": CLEAN.replace("\n", ",\n", 1),
    "separator after the data": CLEAN.replace("yes\n", "yes,\n").replace("no\n", "no,\n"),
    "capital names": text(TABLE.rename(columns=str.upper)),
    "index": TABLE.to_csv(),
    "id": text(TABLE.assign(customer_id=RNG.integers(0, 10**6, 40))[["customer_id", *TABLE]]),
    "names": text(TABLE.assign(who=[f"p{i}" for i in range(40)])[["who", *TABLE]]),
}


def write(content):
    Path("data").write_bytes(content if isinstance(content, bytes) else content.encode())


def tune(cli, content, *options):
    write(content)
    return json.loads(cli("tune", "data", "--model", "nb", "--json", "-o", "model", *options))


def outcome(cli, content, *options):
    found = tune(cli, content, *options)
    Path("clean").write_text(CLEAN, "utf-8")
    probabilities = cli("predict", "model", "clean", "--probabilities")
    return found["rows"], found["held_out_score"], list(found["params"].values()), probabilities


@pytest.mark.parametrize("target", [[], ["--target", "label"]])
@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_tunes_and_predicts_as_the_clean_file(cli, name, target):
    expected = outcome(cli, CLEAN)
    assert outcome(cli, VARIANTS[name], *target) == expected
    assert cli("predict", "model", "data", "--probabilities") == expected[-1]


def spoiled(column, value, rows=7):
    table = TABLE.astype(object)
    table.loc[rows, column] = value
    return text(table)


THOUSANDS = text(TABLE.assign(weight=TABLE.weight.map("{:,.0f}".format)), sep="\t")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "a header, but no rows"),
        (text(sep=" "), "one column"),
        (text(header=False), "looks like data.*--no-header"),
        (text(TABLE[["town", "label"]], header=False), "looks like data"),
        (CLEAN.replace(",yes\n", ',"yes\n', 1), "quote before 'yes.* is not closed"),
        (text(TABLE.assign(weight="1.100", count="0,5")), "'1.100'.*--decimal"),
        (spoiled("weight", "n.d."), "'weight' has 'n.d.' in data row 8.*--missing"),
        (spoiled("weight", "1,5", 35), "'weight' has '1,5' in data row 36"),
        (spoiled("weight", "inf"), "'weight'.*data row 8"),
        (spoiled("weight", "$" + TABLE.weight.astype(str), slice(None)), "not a plain number"),
        (spoiled("weight", TABLE.weight.astype(str) + " kg", slice(None)), "not a plain number"),
        (THOUSANDS, "may be a decimal one.*--decimal"),
        (THOUSANDS.replace(",", ".").replace("\t", ";"), "may be a decimal one"),
        (CLEAN + "Source,us\n", "line 42 has 2 cells.*'Source,us'"),
        (CLEAN + "Total,3,,\n", "last row looks like one of totals"),
        (CLEAN.replace("count", "weight"), "same name: weight"),
        (CLEAN.replace("count", ""), "column 2 has values, but no name"),
        (CLEAN.replace("yes", "no"), "two classes"),
        (CLEAN.encode("cp1252"), "--encoding cp1252"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-30], "damaged gzip"),
        ("1 1:2\n\n-1 1:x\n", "line 3 .*'1:x'"),
        ("1 1:2\n-1 1:1 7\n", "line 2 .*'7'"),
        ("1 1:2\n-1 2:1 1:1 2:3\n", "line 2 .*index twice"),
        ("1 1:2\n-1 99999999:1\n", "line 2 .*index outside"),
        ("1 1:2\n2:1\n", "must start with its label"),
    ],
    ids=lambda value: re.sub(r"\W", "", str(value))[:20],
)
def test_a_message_names_the_cause(cli, content, message):
    write(content)
    cli.fails(message, "tune", "data")


def test_each_way_out_works(cli):
    expected = outcome(cli, CLEAN)
    assert outcome(cli, CLEAN.encode("cp1252"), "--encoding", "cp1252") == expected
    assert outcome(cli, text(na_rep="n.d."), "--missing", "n.d.") == expected
    assert outcome(cli, text(TABLE.assign(x=1)), "--ignore", "X", "--target", "label") == expected
    whole = outcome(cli, text(TABLE.assign(weight=TABLE.weight.round())))
    assert outcome(cli, THOUSANDS, "--decimal", ".") == whole
    assert outcome(cli, THOUSANDS.replace(",", "."), "--decimal", ",") == whole
    assert tune(cli, text(header=False), "--no-header")["features"] == ["x1", "x2", "x3"]
    assert tune(cli, CLEAN, "--categorical", "count")["categorical"] == ["count", "town"]
    assert "customer_id" in tune(cli, VARIANTS["id"], "--keep", "customer_id")["features"]


def test_a_class_is_no_header_and_years_are(cli):
    write(CLEAN)
    cli.fails("'yes' is not among the columns", "tune", "data", "--target", "yes")
    assert tune(cli, CLEAN.replace("label", "yes"), "--target", "yes")["rows"] == 40
    years = text(TABLE.set_axis(["2019", "2020", "2021", "label"], axis=1))
    assert tune(cli, years)["features"] == ["2019", "2020", "2021"]
    assert len(cli("predict", "model", "data").split()) == 40


def test_whole_labels_are_one_class_however_written(cli):
    labels = ["0", "1.000000", "0.0", "+1", "0.000000000000000000e+00"] * 8
    assert tune(cli, text(TABLE.assign(label=labels)))["classes"] == [0, 1]


def test_ids_and_rows_without_a_label_are_pointed_out(cli):
    found = tune(cli, VARIANTS["id"].replace(",yes\n", ",\n", 2))
    assert (found["rows"], found["ignored"]) == (38, ["customer_id"])
    assert "without a label" in found["notes"][0]
    assert "'customer_id' looks like an ID" in found["notes"][1]


def test_spellings_of_a_category_are_pointed_out(cli):
    assert "'OSLO' and 'Oslo'" in tune(cli, CLEAN.replace("Oslo", "OSLO", 1))["notes"][0]


def test_a_row_of_gaps_gets_its_label_and_a_new_category_a_note(cli):
    tune(cli, CLEAN)
    write("town,count,weight\n?,?,?\n,,\nParis,1,2500\n")
    assert len(cli("predict", "model", "data").split()) == 2
    assert "'town' has categories that the model lacks: 'Paris'" in cli.errors
    assert "empty rows get no label" in cli.errors

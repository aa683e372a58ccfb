import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsework.errors import InputError
from falsework.text.source import read_source, read_text, source_from_text

TEXTS = st.text("ab \f\u2028é\r\n", max_size=20).filter(str.strip)


def saved(tmp_path, raw):
    path = tmp_path / "code.py"
    path.write_bytes(raw)
    return read_source(path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_the_same_and_keeps_its_form_however_it_was_saved(tmp_path, encoding, end):
    source = saved(tmp_path, f"# café €{end}x = 1{end}y = 2".encode(encoding))
    assert source.text == "# café €\nx = 1\ny = 2"
    fixed = f"# café €{end}x = 3{end}y = 2{end}z = 4"
    assert source.encode("# café €\nx = 3\ny = 2\nz = 4\n") == fixed.encode(encoding)
    assert source.restore("# café €\nx = 3\ny = 2\nz = 4\n") == fixed


def test_a_coding_line_is_obeyed(tmp_path):
    text = "#!/bin/python\n# -*- coding: koi8-r -*-\ns = 'да'\n"
    assert saved(tmp_path, text.encode("koi8-r")).text == text


def test_mixed_line_ends_stay_with_their_lines():
    source = source_from_text("a\r\nb\nc\r\nd\n")
    assert source.encode("a\nnew\nb\nC\nd\n") == b"a\r\nnew\r\nb\nC\r\nd\n"


def test_a_character_that_the_encoding_lacks_is_a_clear_error(tmp_path):
    with pytest.raises(InputError, match=r"Line 2 .* UTF-8"):
        saved(tmp_path, b"# caf\xe9\nx = 1\n").encode("# café\nx = '→'\n")


@given(TEXTS)
def test_unchanged_text_gives_the_very_bytes(text):
    source = source_from_text(text)
    assert source.encode(source.text) == text.encode()


@given(TEXTS, TEXTS)
def test_what_is_encoded_reads_back(old, new):
    wanted = source_from_text(new).text
    written = source_from_text(old).encode(wanted).decode()
    assert source_from_text(written).text.rstrip("\n") == wanted.rstrip("\n")


@pytest.mark.parametrize(
    ("raw", "cause"),
    [(b" \n", "empty"), (b"\x7fELF\x02\x01\0\0abc", "binary"), (b"x" * 1_000_001, "too large")],
    ids=["empty", "binary", "huge"],
)
def test_a_useless_file_is_refused_with_the_cause(tmp_path, raw, cause):
    with pytest.raises(InputError, match=cause):
        saved(tmp_path, raw)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"description .*gone\.md does not exist"):
        read_text(tmp_path / "gone.md", "description")
    with pytest.raises(InputError, match="is a folder"):
        read_source(tmp_path)


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("cp1252", "não é possível: £5"),
        ("shift_jis", "これは平均を計算する関数です"),
        ("gbk", "计算列表的平均值并返回结果"),
        ("cp1251", "возвращает сумму двух чисел"),
    ],
)
def test_an_undeclared_encoding_is_recognised_and_unchanged_lines_keep_their_bytes(
    tmp_path, encoding, comment
):
    text = f"def f(x):\n    # {comment}\n    return x + 1\n"
    source = saved(tmp_path, text.encode(encoding))
    assert source.text == text
    assert source.encode(text.replace("+", "-")) == text.replace("+", "-").encode(encoding)


def test_a_pdf_is_named(tmp_path):
    with pytest.raises(InputError, match="is a PDF"):
        saved(tmp_path, b"%PDF-1.7\n")

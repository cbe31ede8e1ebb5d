import gzip
import hashlib
import io
import os
import tarfile

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.submission import PackedUpload
from grader.intake.upload import read_upload, upload_at
from grader.judging.assignment import Files
from tests.intake.inboxes import OTHER, seven_zipped, tar, tar_gz, under, write, zipped
from tests.intake.opening import CPP, PYTHON, STARTER, codes, opened

PROGRAM = {"cpp": Files(("main.cpp",), any_name=True), "python": Files(("main.py",), any_name=True)}
MAIN = "int main() { return 0; }\n"


def test_a_whole_kit_folder_is_checked_without_a_note(tmp_path):
    extras = {
        "main.cpp": MAIN,
        "poker_ai.cpp": OTHER,
        "poker.o": b"\x7fELF",
        "old.tar.gz": tar_gz({"poker.cpp": OTHER}),
    }
    results = {"graded/students/x/result.json": "{}", "graded/students/x/poker.cpp": OTHER}
    submission = opened(upload_at(write(tmp_path, CPP | extras | results)), self_check=True)
    assert (submission.language, submission.sources, submission.flags) == ("cpp", CPP, ())


def test_a_check_of_a_source_file_alone(tmp_path):
    assert opened(upload_at(write(tmp_path, PYTHON) / "poker.py"), self_check=True).sources == PYTHON


def test_the_language_that_was_worked_on_wins():
    submission = opened(tar_gz(STARTER["cpp"] | PYTHON))
    assert submission.language == "python"
    assert "several_languages" not in codes(submission)


def test_work_in_two_languages_is_flagged():
    submission = opened(tar_gz(CPP | PYTHON))
    assert submission.language == "cpp"
    assert "several_languages" in codes(submission)


@pytest.mark.parametrize("work", [under("mine", CPP), {"mine.zip": zipped(CPP)}])
def test_work_beneath_the_untouched_starter_is_found(work):
    assert opened(tar_gz(STARTER["cpp"] | work)).sources == CPP


def test_the_header_beside_the_source_wins():
    assert opened(tar_gz(under("src", CPP) | {"poker.h": OTHER})).sources == CPP


def test_a_header_in_another_folder_is_found_and_its_include_mended():
    source = CPP["poker.cpp"].replace("poker.h", "..\\include\\poker.h")
    assert opened(tar_gz({"src/poker.cpp": source, "include/poker.h": CPP["poker.h"]})).sources == CPP


def test_a_renamed_header_is_followed():
    source = CPP["poker.cpp"].replace("poker.h", "MyPoker.hpp")
    assert opened(tar_gz({"MyPoker.cc": source, "MyPoker.hpp": CPP["poker.h"]})).sources == CPP


def test_own_helpers_are_kept_but_not_the_courses_files():
    source = '#include "Util.h"\n#include "poker_ai.h"\n' + CPP["poker.cpp"]
    files = CPP | {"poker.cpp": source, "util.h": "int f();", "util.cpp": "int f() { return 1; }"}
    sources = opened(tar_gz(files | {"poker_ai.h": OTHER, "test.cpp": MAIN})).sources
    assert sources == files | {"poker.cpp": source.replace("Util", "util")}


def test_own_python_modules_are_kept():
    files = {"poker.py": "import os, ranks\nfrom suits import X\n", "ranks.py": "", "suits.py": "X = 1"}
    assert opened(tar_gz(files | {"scratch.py": OTHER})).sources == files


def test_a_header_alone_does_not_build():
    submission = opened(tar_gz({"poker.h": "int x;", "main.cpp": MAIN}))
    assert submission.status == "build_failed"
    assert "poker.cpp is missing; the upload holds poker.h, main.cpp" in submission.cause.say()


def test_names_that_differ_only_in_case_are_not_guessed_between():
    assert opened(tar_gz(CPP | {"Poker.cpp": OTHER})).status == "needs_review"


def test_copies_that_differ_only_in_line_endings_are_one():
    windows = {name: text.replace("\n", "\r\n") for name, text in CPP.items()}
    assert opened(tar_gz(under("a", CPP) | under("b", windows))).sources == CPP


def test_a_file_named_twice_to_tar():
    submission = opened(tar_gz(CPP, special=[("poker.cpp", tarfile.LNKTYPE, "poker.cpp")]))
    assert (submission.sources, submission.flags) == (CPP, ())


def test_one_source_gzipped_without_tar():
    packed = io.BytesIO()
    with gzip.GzipFile("poker.py", "wb", fileobj=packed) as file:
        file.write(PYTHON["poker.py"].encode())
    assert opened(packed.getvalue()).sources == PYTHON


def test_a_source_that_is_not_text_is_named():
    submission = opened(tar_gz(CPP | {"poker.cpp": b"{\\rtf1 int deal();}"}))
    assert submission.status == "unreadable"
    assert "poker.cpp is in RTF format" in submission.cause.say()


def test_an_encrypted_7z():
    assert "password" in opened(seven_zipped(CPP, password="x", header_encryption=True)).cause.say()


@pytest.mark.parametrize("length", [1024, 1100, 2048])
def test_a_plain_tar_cut_between_members_is_not_taken_for_whole(length):
    assert "cut off" in opened(tar(CPP)[:length]).cause.say()


def test_links_and_pipes_in_a_folder_are_not_followed(tmp_path):
    write(tmp_path, {"canary.cpp": "secret", "work/poker.h": "int x;"})
    (tmp_path / "work/poker.cpp").symlink_to(tmp_path / "canary.cpp")
    (tmp_path / "work/up").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "work/pipe.h")
    packed = read_upload(upload_at(tmp_path / "work"))
    assert b"secret" not in packed.data
    assert (opened(packed).status, codes(opened(packed)) >= {"unsafe_member"}) == ("unreadable", True)


def test_a_packed_upload_travels_and_hashes_like_its_file(tmp_path):
    upload = upload_at(write(tmp_path, {"a.tar.gz": tar_gz(CPP)}) / "a.tar.gz")
    packed = msgspec.msgpack.decode(msgspec.msgpack.encode(read_upload(upload)), type=PackedUpload)
    assert packed.sha256 == hashlib.sha256(tar_gz(CPP)).hexdigest()
    assert opened(packed) == opened(upload)


def test_a_folders_hash_follows_its_content_only(tmp_path):
    first, second, third = (
        read_upload(upload_at(write(tmp_path / str(number), files))).sha256
        for number, files in enumerate([CPP, CPP | {".DS_Store": "x"}, CPP | {"poker.h": ""}])
    )
    assert first == second != third


def test_a_file_that_vanished_gets_a_verdict(tmp_path):
    assert "can't be read" in opened(upload_at(tmp_path / "gone.tar.gz")).cause.say()


def test_a_whole_program_keeps_its_names_and_all_its_files():
    files = {"Game.cpp": MAIN, "board.cpp": "// int main() was here\n", "board.h": ""}
    tools = {"build/CMakeFiles/CompilerId.cpp": MAIN, "old/first.cpp": MAIN + "// old"}
    assert opened(zipped(under("ttt", files | tools)), PROGRAM).sources == files


def test_two_whole_programs_need_review():
    submission = opened(zipped({"a.cpp": MAIN, "b.cpp": MAIN + "// other"}), PROGRAM)
    assert submission.status == "needs_review"
    assert "a.cpp, b.cpp" in submission.cause.say()


def test_a_module_that_tests_itself_is_no_second_program():
    guard = "if __name__ == '__main__':\n    pass\n"
    files = {"game.py": "import board\n" + guard, "board.py": guard}
    submission = opened(zipped(files), PROGRAM)
    assert (submission.status, submission.sources) == (None, files)


PACKERS = st.sampled_from([tar, tar_gz, zipped])
FOLDERS = st.lists(st.text("abc 과제_1", min_size=1, max_size=6), max_size=3)


@settings(max_examples=60)
@given(st.lists(st.tuples(PACKERS, FOLDERS), min_size=1, max_size=4))
def test_any_wrapping_gives_the_same_sources(layers):
    files = CPP
    for pack, folders in layers:
        files = {"inner.bin": pack(under("/".join([".", *folders]), files))}
    assert opened(files["inner.bin"]).sources == CPP


@settings(max_examples=250)
@given(
    st.sampled_from([tar_gz, zipped, seven_zipped]), st.integers(0, 999), st.integers(1, 255), st.booleans()
)
def test_damage_gives_a_verdict_and_never_other_text(pack, place, change, cut):
    data = bytearray(pack(PYTHON))
    data[place % len(data)] ^= change
    submission = opened(bytes(data[: place % len(data)] if cut else data))
    assert (submission.status == "unreadable" and submission.cause) or submission.sources == PYTHON


@settings(max_examples=80)
@given(
    st.dictionaries(
        st.text("/\\.-poker.hcp \n한", min_size=1, max_size=12).map(lambda name: name + ".cpp"),
        st.binary(max_size=30),
    )
)
def test_any_names_give_plain_file_names(files):
    for name in opened(tar_gz(files), PROGRAM).sources:
        assert name.isprintable()
        assert not set(name) & set("/\\")
        assert name[0] != "-"


@pytest.mark.parametrize(("name", "built"), [("Game.c", "Game.cpp"), ("GAME.PY", "GAME.py")])
def test_a_whole_program_gets_a_suffix_that_builds(name, built):
    assert opened(zipped({name: MAIN}), PROGRAM).sources == {built: MAIN}

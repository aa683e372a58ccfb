from falsework.models.embedded.repetition import is_looping


def test_a_cycle_of_lines_is_a_loop():
    assert is_looping("def f():\n" + "    if a:\n        b()\n    c()\n" * 4)


def test_a_grid_or_a_run_of_different_lines_is_not():
    assert not is_looping("grid = [\n" + "    [0, 0],\n" * 9)
    assert not is_looping("".join(f"assert f({n})\n" for n in range(50)))

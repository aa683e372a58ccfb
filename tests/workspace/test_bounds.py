import pytest

from falsework.workspace.bounds import require_editable
from falsework.workspace.protocol import RefusedEdit
from tests.support.projects import write


@pytest.fixture
def root(tmp_path):
    write(tmp_path, {"env/pyvenv.cfg": "", "shop/__init__.py": "", "tests/test_a.py": ""})
    (tmp_path / "checks").symlink_to(tmp_path / "tests")
    return tmp_path


@pytest.mark.parametrize("name", ["shop/prices.py", "shop/data/rates.json", "shop/json.py", "a.py"])
def test_source_and_data_may_be_changed(root, name):
    assert require_editable(name, root) is None


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../other.py", "outside the project"),
        ("/etc/other.py", "outside the project"),
        (".github/ci.yml", "hidden"),
        ("shop/.env", "hidden"),
        ("tests/data.json", "a test"),
        ("shop/Conftest.py", "a test"),
        ("pyproject.toml", "configures"),
        ("sitecustomize.py", "configures"),
        ("checks/helpers.py", "through a link"),
        ("env/lib/six.py", "an environment"),
        ("pytest.py", "runs the tests"),
        ("src/json/__init__.py", "runs the tests"),
    ],
)
def test_what_judges_a_fix_or_lies_outside_is_refused(root, name, reason):
    with pytest.raises(RefusedEdit, match=reason):
        require_editable(name, root)

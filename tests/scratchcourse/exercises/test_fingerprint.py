import numpy as np
import pytest

from scratchcourse.exercises.checker import assignment, encode_specs
from scratchcourse.exercises.fingerprint import (
    TOLERANCE,
    compute_fingerprint,
    format_fingerprints,
    parse_fingerprints,
)

CONTAINERS = ["v", "v.tolist()", "{'a': (v, 'text')}", "pd.DataFrame({'a': v, 'b': 'text'})"]


def create_spec(setup, exercise_id="ex", is_seeded=True):
    return {"id": exercise_id, "seeded": is_seeded, "setup": setup}


@pytest.mark.parametrize("scale", [0.01, 1, 1e12])
@pytest.mark.parametrize("container", CONTAINERS)
def test_rounding_error_is_tolerated_and_other_data_are_not(container, scale):
    def compute_with(change):
        setup = (
            f"import numpy as np, pandas as pd\nv = {scale} * rng.normal(size=200)\n"
            f"v[7] = np.nan\n{change}\ndata = {container}\ndel v"
        )
        return compute_fingerprint(create_spec(setup), "ada")

    expected = compute_with("")
    assert abs(compute_with("v *= 1 + 1e-12 * rng.normal(size=200)") - expected) < TOLERANCE
    for change in ("v = v[::-1]", "v[50] *= 1.5", "v = -v", "v = v[:-1]"):
        assert abs(compute_with(change) - expected) > TOLERANCE, change


def test_the_kernels_builtins_do_not_count(monkeypatch):
    spec = create_spec("x = rng.normal(size=5)")
    expected = compute_fingerprint(spec, "ada")
    monkeypatch.setattr("builtins._", 42, raising=False)
    assert compute_fingerprint(spec, "ada") == expected


def test_an_assignment_prints_a_record_of_its_seeded_exercises(capsys):
    specs = [
        create_spec("x = rng.normal(size=5)", "seeded"),
        create_spec("x = 1", "fixed", is_seeded=False),
        create_spec("import no_such_module", "broken"),
    ]
    assignment(encode_specs(specs), "ada")
    record = parse_fingerprints(capsys.readouterr().out)
    assert record.numpy_version == np.__version__
    assert record.fingerprints == {"seeded": pytest.approx(compute_fingerprint(specs[0], "ada"))}
    assert format_fingerprints(specs[1:], "ada") == ""

from mpeg7audio.description.series import Scaling
from tests.examples import series, small


def test_a_series_over_time_is_indexed_by_seconds():
    frame = small()["envelope"].to_dataframe()
    assert (frame.index.name, frame.index.tolist()) == ("time", [0, 0.01, 0.02])
    assert frame["envelope_250.0_500.0Hz"].tolist() == [0.125, 0.625, 1.125]
    assert frame.attrs == {"unit": "power", "band_edges": [250, 500, 1000]}


def test_each_field_has_its_columns():
    fields = {"mean": [[1, 2], [3, 4]], "weight": [1, 0.5]}
    frame = series("projection", fields, scaling=(Scaling(10, 2),), samples=20).to_dataframe()
    assert frame.loc[0.1].to_dict() == {
        "projection_mean_0": 3,
        "projection_mean_1": 4,
        "projection_weight": 0.5,
    }


def test_a_basis_is_indexed_by_band():
    assert small()["basis"].to_dataframe().loc[500].to_dict() == {"function_1": 3, "function_2": 7}


def test_a_single_value_is_one_row():
    assert small()["spectral_centroid"].to_dataframe().values.tolist() == [[440]]
    balance = series("balance", [0, -3], None).to_dataframe()
    assert balance.to_dict("records") == [{"balance_0": 0, "balance_1": -3}]

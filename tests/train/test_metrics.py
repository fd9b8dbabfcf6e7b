from copydesk.train.metrics import of_samples


def test_a_copy_is_the_source_or_its_beginning():
    outputs = ["The dam burst on Monday.", "the dam burst .", "Dam burst.", "", "The da"]
    row = of_samples([("the dam burst on monday .", output) for output in outputs])
    assert row["held_out_copy_rate"] == 2 / 5

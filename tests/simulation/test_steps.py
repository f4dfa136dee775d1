from dataclasses import replace

from chartmark.simulation.csv_files import write_steps
from tests.simulation.curves import run


def test_steps_are_written_with_the_fixed_columns_first(tmp_path):
    (step,) = run("auto", [1 / 3])
    write_steps([replace(step, macro_f1=0.25)], tmp_path / "steps.csv")

    assert (tmp_path / "steps.csv").read_text(encoding="utf-8").splitlines() == [
        "model,strategy,seed,step,examples,share,words,tar,car,precision,recall,f1,seconds,"
        "layer,unit,entity_f1,relation_f1,detection_f1,macro_f1,weighted_f1,stop",
        "fast,auto,0,0,100,0.1,1000,0.05,0.04,0.333333,0.333333,0.333333,1.0,"
        "relations,pair,,,,0.25,,",
    ]

from dialogue_manager.acts import ACTS, ENTHUSIAST_ACT_OF, IRST_ACT_OF


def test_the_acts_map_onto_as_many_as_each_paper_has():
    assert (len(ACTS), len(set(IRST_ACT_OF.values())), len(set(ENTHUSIAST_ACT_OF.values()))) == (21, 18, 14)

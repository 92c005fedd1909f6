import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.memory.embedded.recall import MIN_SCORE, MIN_SCORE_WITHOUT_MODEL, Candidate, rank
from training import datasets, evaluate
from training.datasets import Problem

PROBLEMS = [
    Problem("port", "Postgres will not start: its port is in use", "Restarting it", "Stopped the old container"),
    Problem("yaml", "ModuleNotFoundError: No module named 'yaml'", "Installing yaml", "Installed PyYAML"),
    Problem("cv2", "ModuleNotFoundError: No module named 'cv2'", "Installing cv2", "Installed opencv-python"),
]


def ranked(query, model, stored=None):
    return rank(query, stored or evaluate.candidates(PROBLEMS, model), model)


def test_the_same_error_is_recalled(either):
    best = ranked("again!\nModuleNotFoundError: No module named 'cv2'", either)[0]
    assert best.id == "cv2"
    assert best.score >= MIN_SCORE


def test_a_bare_complaint_recalls_nothing(either):
    assert ranked("ugh, still broken", either)[0].score < MIN_SCORE_WITHOUT_MODEL


def test_the_same_tool_with_another_fault_is_not_recalled(model):
    paraphrase = "the database refuses to come up because something else is already listening on that port"
    assert ranked(paraphrase, model)[0].score >= MIN_SCORE
    assert ranked("my postgres query is still really slow", model)[0].score < MIN_SCORE


def test_a_brief_paraphrase_ranks_its_problem_first_and_far_above_another_fault(model):
    best = ranked("postgres can't bind, something else is listening there", model)[0]
    assert best.id == "port"
    assert best.score > ranked("my postgres query is still really slow", model)[0].score + 0.2


@pytest.mark.parametrize("query", ["postgres container is slow", "the old postgres container lost its data"])
def test_without_the_model_a_tools_name_is_not_enough(query):
    assert ranked(query, None)[0].score < MIN_SCORE_WITHOUT_MODEL


def test_without_the_model_few_other_faults_are_recalled():
    figures = evaluate.recall_figures(*datasets.recall_set(), None)
    assert figures.hits >= 0.1
    assert figures.false <= 0.05


def test_a_store_of_one_can_recall_without_the_model():
    [match] = ranked("postgres says the port is in use again", None, evaluate.candidates(PROBLEMS[:1], None))
    assert match.score >= MIN_SCORE_WITHOUT_MODEL


def test_an_experience_without_a_vector_is_found_by_its_words(model):
    stored = evaluate.candidates(PROBLEMS[:1], None) + evaluate.candidates(PROBLEMS[1:], model)
    best = ranked("postgres says the port is in use again", model, stored)[0]
    assert best.id == "port"
    assert best.score >= MIN_SCORE


def test_a_known_error_is_found_however_the_problem_was_worded():
    stored = [Candidate(str(at), "nightly job", "nightly job", [], None) for at in range(50)]
    stored.append(Candidate("known", "the import broke", "the import broke", ["KeyError: 'region'"], None))
    best = rank("KeyError: 'region'", stored, None)[0]
    assert best.id == "known"
    assert best.score >= MIN_SCORE_WITHOUT_MODEL


def test_another_error_counts_against_an_experience():
    query = "the nightly import job fails\nerror: disk quota exceeded"
    problem = "nightly job"
    quiet, other = (
        Candidate("a", "nightly import job", problem, errors, None) for errors in ([], ["error: bad header"])
    )
    assert rank(query, [other], None)[0].score < rank(query, [quiet], None)[0].score


def test_the_same_kind_of_error_about_something_else_is_not_recalled(either):
    best = ranked("ModuleNotFoundError: No module named 'requests'", either)[0]
    assert best.score < (MIN_SCORE if either else MIN_SCORE_WITHOUT_MODEL)


def test_an_empty_store(either):
    assert rank("anything", [], either) == []


@given(st.text(), st.lists(st.text(), max_size=30))
def test_every_candidate_comes_back_best_first(query, texts):
    matches = rank(query, [Candidate(str(at), text, text, [], None) for at, text in enumerate(texts)], None)
    scores = [match.score for match in matches]
    assert sorted(int(match.id) for match in matches) == list(range(len(texts)))
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)


def test_accuracy_on_the_development_set(model):
    figures = evaluate.recall_figures(*datasets.recall_set(), model)
    assert figures.top_1 >= 0.9
    assert figures.hits >= 0.55
    assert figures.false <= 0.1

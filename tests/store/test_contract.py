"""What a store does for one process, on every database."""

import pickle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from despam import DespamError
from tests.store.helpers import PROBES, counts, examples, mail, scores, text

pytestmark = pytest.mark.parametrize("store", ["sqlite", "postgres", "memory"], indirect=True)


def test_a_lesson_applies_at_once_and_counts_once(site):
    assert site.learn(text(1), "spam")
    assert site.check(text(1)).label == "spam"
    after = scores(site)
    assert not site.learn(text(1), "spam")
    assert (scores(site), counts(site)) == (after, (1, 0))
    learned = site.learn_many(examples([*range(30), 2]))
    assert (learned.spam, learned.ham, learned.known) == (14, 15, 2)
    after = scores(site)
    assert site.learn_many(examples(range(30))).known == 30
    assert (scores(site), counts(site)) == (after, (15, 15))


def test_relabelling_replaces(site):
    site.learn_many(examples(range(10, 40), mail))
    site.learn(mail(1), "ham")
    as_ham = scores(site)
    site.forget(mail(1))
    site.learn(mail(1), "spam")
    assert scores(site) != as_ham
    assert site.learn_many([(mail(1), "ham")]).relabelled == 1
    assert (scores(site), counts(site)) == (as_ham, (15, 16))


def test_learning_then_forgetting_restores_the_scores(site):
    site.learn_many([*examples(range(10, 40)), *examples(range(10, 20), mail)])
    before = scores(site)
    message = st.text(min_size=1) | st.binary(min_size=1) | st.sampled_from(PROBES)
    lesson = st.lists(st.tuples(message, st.sampled_from(["spam", "ham"])), min_size=1, max_size=25)

    @settings(max_examples=12, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(lesson, min_size=1, max_size=3), st.randoms())
    def check(lessons, draw):
        for some in lessons:
            site.learn_many(some)
        assert counts(site) != (20, 20)
        for some in draw.sample(lessons, len(lessons)):
            site.forget_many(message for message, _ in some)
        assert (scores(site), counts(site)) == (before, (20, 20))

    check()


def test_examples_are_listed_newest_first_and_forgotten_by_id(site):
    before = scores(site)
    for message, label in examples(range(3)):
        site.learn(message, label)
    listed = site.examples()
    assert [(each.message.text, each.label) for each in listed] == examples([2, 1, 0])
    assert site.examples(limit=1, offset=1) == listed[1:2]
    with pytest.raises(DespamError, match="not an example's id"):
        site.forget_ids([listed[0].id, "nonsense"])
    with pytest.raises(TypeError, match="call forget"):
        site.forget_many(text(0))
    assert site.forget_ids(each.id for each in listed) == 3
    assert scores(site) == before


def test_a_lesson_is_all_or_nothing(site, monkeypatch):
    site.learn_many(examples(range(4)))
    before = scores(site)
    with pytest.raises(DespamError, match="nothing was learned"):
        site.learn_many([*examples(range(4, 40)), (text(40), "maybe")])

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("despam.store.revisions.save", interrupt)  # After the examples are written.
        site.learn_many([(text(1), "ham"), *examples(range(4, 40))])
    assert (scores(site), counts(site), len(site.examples())) == (before, (2, 2), 4)
    assert site.learn(text(5), "spam")


def test_the_site_teaches_everyone_and_a_user_only_themselves(site):
    ann, bob = site.for_user("Ann@Example.org"), site.for_user("bob")
    site.learn(mail(1), "spam")
    before = scores(site)
    ann.learn(mail(1), "ham")
    ann.block("sender2@example.org")
    assert [each.label for each in ann.check_many([mail(1), mail(2)])] == ["ham", "spam"]
    assert not bob.forget(mail(1))
    assert scores(bob) == scores(site) == before
    assert bob.check(mail(1)).label == "spam"
    assert (counts(site), counts(ann), counts(bob)) == ((1, 0), (0, 1), (0, 0))
    assert site.status().users == 1


def test_a_name_is_the_same_in_any_case_or_composition(site):
    site.for_user("Zoë.Straße@Example.org").learn(text(1), "spam")
    assert counts(site.for_user(" zoe\u0308.strasse@example.ORG")) == (1, 0)
    for name in ("", " ", "a\0b", "x" * 321):
        with pytest.raises(DespamError, match="user's name"):
            site.for_user(name)


def test_erasing_a_user_leaves_the_others(site):
    ann, bob = site.for_user("ann"), site.for_user("bob")
    for number, teacher in enumerate([site, ann, bob]):
        teacher.learn_many(examples([number, number + 3]))
        teacher.block(f"sender{number}@example.org")
    of_site, of_bob = scores(site), scores(bob)
    assert site.forget_user("ANN") == (2, 1)
    assert (scores(ann), scores(site), scores(bob)) == (of_site, of_site, of_bob)
    assert (ann.examples(), ann.rules(), site.status().users) == ([], {}, 1)
    assert site.forget_user("ann") == (0, 0)
    with pytest.raises(DespamError, match="site cannot be erased"):
        site.forget_user(None)


def test_rules_are_replaced_and_removed(site):
    site.block("example.org")
    site.allow("Example.org")
    assert site.rules() == {"example.org": "allow"}
    assert [site.remove_rule("example.org") for _ in range(2)] == [True, False]
    assert site.rules() == {}


def test_only_a_lesson_makes_a_store(site):
    ann = site.for_user("ann")
    ann.check(text(1))
    ann.explain(mail(1))
    assert not any([ann.forget(text(1)), ann.remove_rule("example.org"), ann.examples()])
    assert not any([*site.forget_user("ann"), *site.learn_many([])])
    assert not site.status().exists
    ann.learn(text(1), "spam")
    assert site.status().exists


def test_a_frozen_filter_keeps_what_it_knew(site):
    site.learn_many(examples(range(60), lambda number: mail(number, 400)))
    before, judge = scores(site), site.frozen()
    site.learn(mail(9001), "spam")
    assert scores(site) != before
    for each in (judge, pickle.loads(pickle.dumps(judge))):
        assert [verdict.score for verdict in each.verdicts([*map(each.read, PROBES)])] == before


def test_at_the_limit_the_oldest_go_first_and_corrections_last(site, monkeypatch):
    def kept(numbers):
        texts = {each.message.text for each in site.examples(1000)}
        return sum(text(number) in texts for number in numbers)

    monkeypatch.setattr("despam.store.store.MAX_EXAMPLES", 60)
    corrections, old, newer, newest = range(4), range(10, 35), range(40, 65), range(70, 95)
    dropped = [
        site.learn_many(examples(each)).dropped for each in (corrections, old, newer, newest)
    ]
    assert dropped == [0, 0, 0, 19]
    assert list(map(kept, (corrections, old, newer, newest))) == [4, 6, 25, 25]

    learned = site.learn_many(examples(range(100, 200)))
    assert (learned.spam + learned.ham, learned.dropped) == (56, 44 + 56)
    assert (kept(corrections), sum(counts(site))) == (4, 60)

    for first in (200, 220, 240):
        site.learn_many(examples(range(first, first + 20)))
    assert (kept(corrections), kept(range(200, 260)), site.status().limit) == (0, 60, 60)

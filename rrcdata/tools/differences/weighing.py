"""Weighing the methods' evidence against each label.

Whatever a method has in a label's place is a proposal. Its odds start low, since most labels are right. Each method
that agrees raises them by how seldom it errs, and each that confirms the label lowers them likewise. All odds are
kept as their logarithms, so each method's vote is added to them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.tools.differences.habits import Habit, folded
from rrcdata.tools.differences.matching import SAME_PLACE
from rrcdata.tools.differences.measures import edits, fit_of, iou_of, likeness, size_likeness
from rrcdata.tools.differences.strays import gathered
from rrcdata.tools.differences.witnesses import Witness

# These are logarithms of odds.
_WRONG_LABEL = float(np.log(0.02))
_SAME_TEXT_SLIP = float(np.log(3))  # that two methods which both err do not make the same error
_SAME_PLACE_SLIP = float(np.log(20))  # the same for outlines, which have more ways to be wrong than texts
_NEARER = 3.0  # that a third reading is nearer to the right text than to the wrong one
_HARD = 0.5  # against a proposal for each third reading or miss, since methods share their errors on hard words
_NESTED = 2.5  # against an outline that is only larger or smaller, as a method's margins may be
_LEAST_WEIGHT = 0.1  # of the vote of a method that mostly errs

_CHANCE_ECHOES = 3  # so many shared errors show nothing
_CONCORDANT = 0.8  # two readings that are less alike suggest that there is no text
_STRAY_MARKS = 0.005  # the share of the labels that may well have a wrong case, mark or space


class Proposals(NamedTuple):
    """One row for each suspicion."""

    picture: Ints  # its index in the truth
    label: Ints  # its index in the truth, or -1
    odds: Floats
    text: Texts
    shapes: Shapes
    agreeing: Mask  # the methods that have what is proposed, with a column for each
    confirming: Mask  # and those that have what the label has

    @staticmethod
    def concat(parts: Sequence["Proposals"]) -> "Proposals":
        picture, label, odds, text, shapes, agreeing, confirming = zip(*parts, strict=True)
        return Proposals(
            np.concatenate(picture),
            np.concatenate(label),
            np.concatenate(odds),
            Texts.concat(text),
            Shapes.concat(shapes),
            np.concatenate(agreeing),
            np.concatenate(confirming),
        )

    def take(self, index: Ints) -> "Proposals":
        return Proposals._make(column[index] for column in self)


class _Vote(NamedTuple):
    """What one method says of some proposals, with a row for each."""

    agrees: Mask  # it has what is proposed
    confirms: Mask  # it has what the label has
    errors: Floats  # the chance that it is wrong there
    leaning: Floats  # what it adds to the odds where it neither agrees nor confirms
    backs_label: Mask  # it confirms the label, or comes close to that


class _Tally(NamedTuple):
    """What all the votes come to, as in `Proposals`."""

    odds: Floats
    agreeing: Mask
    confirming: Mask


def chance(odds: Floats) -> Floats:
    """From 0 to 1, for a logarithm of odds."""
    return np.exp(-np.logaddexp(0, -odds))


def _tally(votes: list[_Vote], same_slip: float, proposer: int | None = None) -> _Tally:
    """Adds up the votes. `proposer` is the position of the one whose method made these proposals, if only one did."""
    agreeing = np.stack([vote.agrees for vote in votes], axis=1)
    confirming = np.stack([vote.confirms for vote in votes], axis=1)
    odds = np.full(len(agreeing), _WRONG_LABEL - same_slip)  # the first to agree shares its error with nobody
    for voter, vote in enumerate(votes):
        odds_of_being_right = np.log((1 - vote.errors) / vote.errors)
        weight = np.maximum(odds_of_being_right + same_slip, _LEAST_WEIGHT)
        may_echo = proposer not in (None, voter)
        support = np.minimum(weight, _independence(vote, votes)) if may_echo else weight
        leaning = np.fmin(vote.leaning, 0.9 * support)  # to come near is worth less than to agree
        odds += np.select([vote.agrees, vote.confirms], [support, -weight], leaning)
    return _Tally(odds, agreeing, confirming)


def _independence(vote: _Vote, votes: list[_Vote]) -> float:
    """The most that a method's agreement is worth. Relatives agree even on proposals that a third method refutes."""
    refuted = np.any([other.backs_label for other in votes if other is not vote], axis=0)
    echoes = np.count_nonzero(vote.agrees & refuted) - _CHANCE_ECHOES
    return float(np.log(np.count_nonzero(refuted) / echoes)) if echoes > 0 else np.inf


def _best_for_each_label(parts: list[Proposals]) -> Proposals:
    """The likeliest proposal for each label, of those that at least as many methods make as contradict."""
    proposals = Proposals.concat(parts)
    in_favour = proposals.agreeing.sum(axis=1)
    against = proposals.confirming.sum(axis=1)
    standing = np.flatnonzero((in_favour > 0) & (in_favour >= against))
    likeliest_first = standing[np.argsort(-np.round(proposals.odds[standing], 9), kind="stable")]
    _, first_of_label = np.unique(proposals.label[likeliest_first], return_index=True)
    return proposals.take(likeliest_first[first_of_label])


def wrong_texts(truth: Labels, witnesses: list[Witness]) -> Proposals:
    """The labels for which a method reads another text."""
    return _best_for_each_label([_texts_of(proposer, truth, witnesses) for proposer in _fullest_first(witnesses)])


def _fullest_first(witnesses: list[Witness]) -> list[int]:
    """Of spellings that are equally likely, the one with its case and its punctuation is proposed."""
    return sorted(range(len(witnesses)), key=lambda i: len(witnesses[i].habits.every))


def _texts_of(proposer: int, truth: Labels, witnesses: list[Witness]) -> Proposals:
    """Where a possible habit explains a difference, the odds lie between those with that habit and those without."""
    index = np.flatnonzero(witnesses[proposer].other_text)
    labels = truth.regions.text[index]
    texts = witnesses[proposer].text[index]

    votes = [_vote_on_texts(witness, witness.habits.every, index, labels, texts) for witness in witnesses]
    odds, agreeing, confirming = _tally(votes, _SAME_TEXT_SLIP, proposer)
    shares = np.max([witness.habits.shares(labels, texts) for witness in witnesses], axis=0)
    doubtful = shares > 0
    if doubtful.any():
        strict_votes = [_vote_on_texts(witness, witness.habits.sure, index, labels, texts) for witness in witnesses]
        strict = _tally(strict_votes, _SAME_TEXT_SLIP, proposer)
        chance_of_no_habit = _STRAY_MARKS / (_STRAY_MARKS + shares[doubtful])
        odds[doubtful] = _mixed(strict.odds[doubtful], odds[doubtful], chance_of_no_habit)
        agreeing[doubtful] = strict.agreeing[doubtful]
        confirming[doubtful] = strict.confirming[doubtful]
    return Proposals(truth.owner[index], index, odds, texts, Shapes.empty(len(index)), agreeing, confirming)


def _mixed(first: Floats, second: Floats, share: Floats) -> Floats:
    """The odds if the first hold in this share of the cases, and the second in the rest."""
    wrong = share * chance(first) + (1 - share) * chance(second)
    right = share * chance(-first) + (1 - share) * chance(-second)
    return np.log(wrong / right)


def _vote_on_texts(witness: Witness, habits: list[Habit], index: Ints, labels: Texts, proposed: Texts) -> _Vote:
    """A method has no vote if its habits make the label and the proposal the same."""
    read = folded(habits, witness.text[index])
    labels = folded(habits, labels)
    proposed = folded(habits, proposed)
    has_vote = read.present & (labels != proposed)
    agrees = has_vote & (read == proposed)
    confirms = has_vote & (read == labels)
    third = has_vote & ~agrees & ~confirms  # it reads yet another text
    leaning = np.where(witness.missed[index], -_HARD, 0.0)
    nearer_proposal = edits(read[third], labels[third]) - edits(read[third], proposed[third])
    leaning[third] = _NEARER * np.sign(nearer_proposal) - _HARD
    return _Vote(agrees, confirms, witness.text_errors[index], leaning, backs_label=confirms)


def displaced_outlines(truth: Labels, witnesses: list[Witness]) -> Proposals:
    """The labels whose word a method has in another place."""
    parts = []
    for position, proposer in enumerate(witnesses):
        index = np.flatnonzero(proposer.other_place)
        labels = truth.regions.shapes.take(index)
        shapes = proposer.shapes.take(index)
        votes = [_vote_on_outlines(witness, index, shapes, proposer.size) for witness in witnesses]
        odds, agreeing, confirming = _tally(votes, _SAME_PLACE_SLIP, position)
        nested = iou_of(labels, shapes) >= 0.9 * size_likeness(labels, shapes)
        odds -= _NESTED * nested
        parts.append(Proposals(truth.owner[index], index, odds, proposer.text[index], shapes, agreeing, confirming))
    return _best_for_each_label(parts)


def _vote_on_outlines(witness: Witness, index: Ints, proposed: Shapes, proposed_size: float) -> _Vote:
    on_label = witness.fit[index]
    on_proposal = fit_of(proposed, witness.shapes.take(index), witness.size / proposed_size)
    agrees = (on_proposal >= SAME_PLACE) & (on_proposal > on_label + 0.1)
    confirms = ~agrees & (on_label >= witness.fits_from)
    encloses = witness.encloses[index]
    nearer_proposal = np.nan_to_num(np.sign(on_proposal - on_label))
    leaning = _NEARER * nearer_proposal - _HARD * witness.missed[index] - _HARD * encloses
    return _Vote(agrees, confirms, witness.outline_errors[index], leaning, backs_label=confirms | encloses)


def unlabelled_texts(witnesses: list[Witness]) -> Proposals:
    """Each place where some methods find a text, with the outline of the first of them."""
    places, members = gathered([witness.strays for witness in witnesses])
    votes = []
    silences = []
    readings = []
    for witness, strays in zip(witnesses, members, strict=True):
        is_silent = (strays < 0) & witness.answered[places.owner]
        votes.append(_vote_on_places(witness, strays, is_silent))
        silences.append(is_silent)
        readings.append(_read_at(witness, strays))
    silent = np.stack(silences, axis=1)
    odds, agreeing, _ = _tally(votes, _SAME_PLACE_SLIP)
    text, concord = _likeliest_readings(witnesses, readings)
    no_label = np.full(len(odds), -1)
    proposals = Proposals(places.owner, no_label, odds + concord, text, places.regions.shapes, agreeing, silent)
    found_by_enough = 2 * agreeing.sum(axis=1) >= silent.sum(axis=1)  # by a third of those that answered
    return proposals.take(np.flatnonzero(found_by_enough))


def _vote_on_places(witness: Witness, strays: Ints, silent: Mask) -> _Vote:
    """`strays` has the index of the method's stray at each place, or -1."""
    errors = np.append(witness.stray_errors, np.nan)[strays]
    # To find nothing says less than to confirm a label: it is as likely as the method's misses.
    leaning = np.where(silent, np.log(witness.misses), 0.0)
    never = np.zeros(len(strays), bool)
    return _Vote(agrees=strays >= 0, confirms=never, errors=errors, leaning=leaning, backs_label=never)


def _read_at(witness: Witness, strays: Ints) -> Texts:
    """The texts of these strays, with null for -1."""
    texts = Texts.concat([witness.strays.regions.text, Texts.of([None])])
    return texts[np.where(strays >= 0, strays, len(texts) - 1)]


def _likeliest_readings(witnesses: list[Witness], readings: list[Texts]) -> tuple[Texts, Floats]:
    """The text that is most like the others, and what their likeness adds to the odds that it is text at all."""
    best = Texts.repeat(None, len(readings[0]))
    best_concord = np.full(len(best), -np.inf)
    for reader in _fullest_first(witnesses):
        concord = _concord(readings[reader], witnesses, readings)
        better = readings[reader].present & (concord > best_concord + 1e-9)
        best = best.replaced(better, readings[reader])
        best_concord[better] = concord[better]
    return best, np.where(best.present, best_concord, 0.0)


def _concord(own: Texts, witnesses: list[Witness], readings: list[Texts]) -> Floats:
    """What the other methods add to the odds of one's readings: more if they read much the same, and less if not."""
    concord = np.zeros(len(own))
    for witness, other in zip(witnesses, readings, strict=True):
        if other is not own:
            alike = likeness(folded(witness.habits.every, own), folded(witness.habits.every, other))
            concord += np.nan_to_num(1.5 * _NEARER * (alike - _CONCORDANT))
    return concord

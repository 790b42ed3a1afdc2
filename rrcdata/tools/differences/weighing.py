"""Weighing the methods' evidence against each label.

Whatever a method has in a label's place is a proposal. Its odds start low, since most labels are right. Each method
that agrees raises them by how seldom it errs, and each that confirms the label lowers them likewise.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.tools.differences.habits import Habit, folded
from rrcdata.tools.differences.matching import SAME_PLACE, match
from rrcdata.tools.differences.measures import (
    edits,
    fit_of,
    iou_of,
    likeness,
    overlaps_of,
    size_likeness,
)
from rrcdata.tools.differences.witnesses import Witness

# These are logarithms of odds.
_WRONG_LABEL = float(np.log(0.02))
_SAME_TEXT_SLIP = float(np.log(3))  # that two methods which both err do not make the same error
_SAME_PLACE_SLIP = float(np.log(20))  # the same for outlines, which have more ways to be wrong than texts
_NEARER = 3.0  # that a third reading is nearer to the right text than to the wrong one
_HARD = 0.5  # against a proposal for each third reading or miss, since methods share their errors on hard words
_NESTED = 2.5  # against an outline that is only larger or smaller, as a method's margins may be

_CHANCE_ECHOES = 3  # so many shared errors show nothing
_CONCORDANT = 0.8  # two readings that are less alike suggest that there is no text
_STRAY_MARKS = 0.005  # the share of the labels that may well have a wrong case, mark or space


class Proposals(NamedTuple):
    """One row for each suspicion."""

    picture: Ints
    label: Ints  # its index in the truth, or -1
    odds: Floats
    text: Texts
    shapes: Shapes
    agreeing: Mask  # with a column for each method
    confirming: Mask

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

    agrees: Mask
    confirms: Mask
    errors: Floats
    leaning: Floats  # where it does neither
    backs_label: Mask  # it confirms the label, or comes close to that


def chance(odds: Floats) -> Floats:
    """From 0 to 1, for a logarithm of odds."""
    return np.exp(-np.logaddexp(0, -odds))


def _tally(votes: list[_Vote], same_slip: float, proposer: int | None = None) -> tuple[Floats, Mask, Mask]:
    """The odds of each proposal, and who is for it and against it."""
    agreeing = np.stack([vote.agrees for vote in votes], axis=1)
    confirming = np.stack([vote.confirms for vote in votes], axis=1)
    odds = np.full(len(agreeing), _WRONG_LABEL - same_slip)  # the first to agree shares its error with nobody
    for i, vote in enumerate(votes):
        weight = np.maximum(np.log((1 - vote.errors) / vote.errors) + same_slip, 0.1)
        support = weight if proposer in (None, i) else np.minimum(weight, _independence(vote, votes))
        leaning = np.fmin(vote.leaning, 0.9 * support)  # to come near is worth less than to agree
        odds += np.select([vote.agrees, vote.confirms], [support, -weight], leaning)
    return odds, agreeing, confirming


def _independence(vote: _Vote, votes: list[_Vote]) -> float:
    """The most that a method's agreement is worth. Relatives agree even on proposals that a third method refutes."""
    refuted = np.any([other.backs_label for other in votes if other is not vote], axis=0)
    echoes = np.count_nonzero(vote.agrees & refuted) - _CHANCE_ECHOES
    return float(np.log(np.count_nonzero(refuted) / echoes)) if echoes > 0 else np.inf


def _best_for_each_label(parts: list[Proposals]) -> Proposals:
    """Without the proposals that more methods contradict than make."""
    proposals = Proposals.concat(parts)
    agreeing = proposals.agreeing.sum(axis=1)
    index = np.flatnonzero((agreeing > 0) & (agreeing >= proposals.confirming.sum(axis=1)))
    index = index[np.argsort(-np.round(proposals.odds[index], 9), kind="stable")]
    _, first = np.unique(proposals.label[index], return_index=True)
    return proposals.take(index[first])


def wrong_texts(truth: Labels, witnesses: list[Witness]) -> Proposals:
    return _best_for_each_label([_texts_of(proposer, truth, witnesses) for proposer in _fullest_first(witnesses)])


def _fullest_first(witnesses: list[Witness]) -> list[int]:
    """Of spellings that are equally likely, the one with its case and its punctuation is proposed."""
    return sorted(range(len(witnesses)), key=lambda i: len(witnesses[i].habits.every))


def _texts_of(proposer: int, truth: Labels, witnesses: list[Witness]) -> Proposals:
    """Where a possible habit explains a difference, the odds lie between those with that habit and those without."""
    index = np.flatnonzero(witnesses[proposer].other_text)
    labels = truth.regions.text[index]
    texts = witnesses[proposer].text[index]

    def tally(habits: list[list[Habit]]) -> tuple[Floats, Mask, Mask]:
        voters = zip(witnesses, habits, strict=True)
        votes = [_vote_on_texts(witness, own, index, labels, texts) for witness, own in voters]
        return _tally(votes, _SAME_TEXT_SLIP, proposer)

    odds, agreeing, confirming = tally([witness.habits.every for witness in witnesses])
    shares = np.max([witness.habits.shares(labels, texts) for witness in witnesses], axis=0)
    doubtful = shares > 0
    if doubtful.any():
        full_odds, all_agreeing, all_confirming = tally([witness.habits.sure for witness in witnesses])
        no_habit = _STRAY_MARKS / (_STRAY_MARKS + shares[doubtful])
        odds[doubtful] = _mixed(full_odds[doubtful], odds[doubtful], no_habit)
        agreeing[doubtful] = all_agreeing[doubtful]
        confirming[doubtful] = all_confirming[doubtful]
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
    heard = read.present & (labels != proposed)
    agrees = heard & (read == proposed)
    confirms = heard & (read == labels)
    third = heard & ~agrees & ~confirms
    leaning = np.where(witness.missed[index], -_HARD, 0.0)
    nearer = edits(read[third], labels[third]) - edits(read[third], proposed[third])
    leaning[third] = _NEARER * np.sign(nearer) - _HARD
    return _Vote(agrees, confirms, witness.text_errors[index], leaning, confirms)


def displaced_outlines(truth: Labels, witnesses: list[Witness]) -> Proposals:
    parts = []
    for own, proposer in enumerate(witnesses):
        index = np.flatnonzero(proposer.other_place)
        labels = truth.regions.shapes.take(index)
        shapes = proposer.shapes.take(index)
        votes = [_vote_on_outlines(witness, index, shapes, proposer.size) for witness in witnesses]
        odds, agreeing, confirming = _tally(votes, _SAME_PLACE_SLIP, own)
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
    nearer = np.nan_to_num(np.sign(on_proposal - on_label))
    leaning = _NEARER * nearer - _HARD * witness.missed[index] - _HARD * encloses
    return _Vote(agrees, confirms, witness.outline_errors[index], leaning, confirms | encloses)


def unlabelled_texts(witnesses: list[Witness]) -> Proposals:
    """Each place where some methods find a text, with the outline of the first of them."""
    places, members = _gathered([witness.strays for witness in witnesses])
    votes = []
    silences = []
    readings = []
    for witness, own in zip(witnesses, members, strict=True):
        finds = own >= 0
        silent = ~finds & witness.answered[places.owner]
        errors = np.append(witness.stray_errors, np.nan)[own]
        # To find nothing says less than to confirm a label: it is as likely as the method's misses.
        leaning = np.where(silent, np.log(witness.misses), 0.0)
        never = np.zeros(len(own), bool)
        votes.append(_Vote(agrees=finds, confirms=never, errors=errors, leaning=leaning, backs_label=never))
        silences.append(silent)
        texts = Texts.concat([witness.strays.regions.text, Texts.of([None])])
        readings.append(texts[np.where(finds, own, len(texts) - 1)])
    silent = np.stack(silences, axis=1)
    odds, agreeing, _ = _tally(votes, _SAME_PLACE_SLIP)
    text, concord = _likeliest_readings(witnesses, readings)
    label = np.full(len(odds), -1)
    proposals = Proposals(places.owner, label, odds + concord, text, places.regions.shapes, agreeing, silent)
    return proposals.take(np.flatnonzero(2 * agreeing.sum(axis=1) >= silent.sum(axis=1)))


def _gathered(strays: list[Labels]) -> tuple[Labels, list[Ints]]:
    """The distinct places, and for each method its region at each of them, or -1."""
    places = strays[0].keep_regions(np.zeros(len(strays[0].regions), bool))
    members: list[Ints] = []
    for own in map(_without_repeats, strays):
        table = match(places, own.labels)
        added = np.flatnonzero(table.added)
        owner = np.concatenate([places.owner, own.labels.owner[added]])
        order = np.argsort(owner, kind="stable")
        members = [np.append(earlier, np.full(len(added), -1))[order] for earlier in members]
        at_places = np.concatenate([table.partner, added])[order]
        members.append(np.append(own.rows, -1)[at_places])
        regions = Regions.concat([places.regions, own.labels.regions[added]])[order]
        places = places.with_other_regions(regions, owner[order])
    return places, members


class _Distinct(NamedTuple):
    labels: Labels
    rows: Ints  # their indices among all


def _without_repeats(strays: Labels) -> _Distinct:
    """A method that finds one place twice has found it once."""
    pairs = overlaps_of(strays, strays)
    again = marked(pairs.word[(pairs.word > pairs.detection) & (pairs.iou >= SAME_PLACE)], len(strays.regions))
    return _Distinct(strays.keep_regions(~again), np.flatnonzero(~again))


def _likeliest_readings(witnesses: list[Witness], readings: list[Texts]) -> tuple[Texts, Floats]:
    """The text that is most like the others, and what their likeness adds to the odds that it is text at all."""
    best = Texts.repeat(None, len(readings[0]))
    most = np.full(len(best), -np.inf)
    for i in _fullest_first(witnesses):
        concord = np.zeros(len(best))
        for witness, other in zip(witnesses, readings, strict=True):
            if other is not readings[i]:
                alike = likeness(folded(witness.habits.every, readings[i]), folded(witness.habits.every, other))
                concord += np.nan_to_num(1.5 * _NEARER * (alike - _CONCORDANT))
        better = readings[i].present & (concord > most + 1e-9)
        best = best.replaced(better, readings[i])
        most[better] = concord[better]
    return best, np.where(best.present, most, 0.0)

"""What a writer needs from the pictures: their names, sizes and frames, and the files themselves."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from rrcdata.core import extra
from rrcdata.core.arrays import Mask, Objects, present
from rrcdata.core.findings import Log, unless_skipped, variant_of
from rrcdata.core.ids import is_absolute, relative_name
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.frames import (
    flag_files,
    flag_unknown_frames,
    frames_of,
    sizes_in,
    told_frames,
    turned_into,
    with_fallback_size,
    with_measures,
    with_noted_frames,
    with_sizes,
)
from rrcdata.files.intactness import faults_of
from rrcdata.files.locating import OF_PICTURES, find_pictures, may_find, only_examples, with_places
from rrcdata.files.pictures import Headers, read_headers
from rrcdata.files.resizing import Overshoot, flag_other_sizes, other_sizes, smaller_copies
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import Holds
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.unlabelled import cannot_hold, refuse_masks


def with_given_pictures(batches: Spool, options: ReadOptions, log: Log) -> Spool:
    """With the file names and sizes that `images` and `image_size` give."""
    if options.images:
        batches = batches.map(partial(find_pictures, log=log))
    elif not options.image_size:
        return batches
    headers = [read_headers(batch, ~batch.pictures.sized, log) for batch in batches]
    measured = partial(with_measures, log=log, fallback=options.image_size)
    return Spool(map(measured, batches, headers, frames_of_each(batches, headers)))


def gather(batches: Spool, target: Target, options: ReadOptions, log: Log, *, find: bool = False) -> Spool:
    """`find` looks for the pictures even if the format needs nothing of them."""
    refuse_masks(batches.profile)
    job = _Gathering(target, target.holds(batches.profile), options, log)
    if batches.profile.unlabelled and not job.holds.unlabelled:
        raise cannot_hold(batches.profile, target.format.name)
    moved = job.copies and _remembers_a_lost_folder(batches)
    batches = job.found(batches, always=find or crops_go_beside(target, batches.profile))
    unlinked = job.copies and _met_broken_links(log)
    batches = job.without_absent(batches, moved=moved or unlinked)
    batches = job.measured(batches)
    log.check()
    if options.image_size and job.holds.size != "no":
        batches = batches.map(partial(with_fallback_size, size=options.image_size))
    if job.holds.file_name == "required":
        batches = batches.map(job.with_usable_names)
    return batches


def _remembers_a_lost_folder(batches: Spool) -> bool:
    return any(store.is_gone() for batch in batches for store in batch.pictures.remembered.stores)


def _met_broken_links(log: Log) -> bool:
    return any(finding.code == "broken-link" and variant_of(finding) == OF_PICTURES for finding in log.findings)


def crops_go_beside(target: Target, profile: Profile) -> bool:
    """A format may have no place for pictures, but a folder of its labels and their crops is copied whole."""
    is_copy = profile.format == target.format.name and profile.role == "truth" and not target.format.lossless
    return is_copy and profile.of_words and not target.single_file and target.holds(profile).pictures == "no"


class _Framed(NamedTuple):
    labels: Labels
    headers: Headers
    frames: Objects

    def keep(self, keep: Mask) -> "_Framed":
        return _Framed(self.labels.keep_pictures(keep), self.headers[keep], self.frames[keep])


def frames_of_each(batches: Spool, headers: list[Headers]) -> list[Objects]:
    """The frames of each batch's pictures. Where a picture does not tell its own, those of any batch may."""
    frames_in_use: set[str] = set()
    if any(of_batch.turned.any() for of_batch in headers):
        frames_in_use = frames_in_use.union(*map(told_frames, batches, headers))
    return [frames_of(batch, of_batch, frames_in_use) for batch, of_batch in zip(batches, headers, strict=True)]


def overshoot_lead(batches: Spool, headers: list[Headers], frames: list[Objects]) -> int:
    """`Overshoot.lead` for the whole dataset."""
    framed = map(_Framed, batches, headers, frames)
    return sum(Overshoot.of(batch.labels, sizes_in(batch.frames, batch.headers)).lead for batch in framed)


@dataclass(frozen=True)
class _Gathering:
    target: Target
    holds: Holds
    options: ReadOptions
    log: Log

    @property
    def copies(self) -> bool:
        return self.target.copies_pictures(self.holds)

    def skippable(self, code: str, cause: str | None = None, cure: str | None = None) -> dict[str, Any]:
        return unless_skipped(self.options.skip_invalid, code, cause, cure)

    def found(self, batches: Spool, *, always: bool) -> Spool:
        holds = self.holds
        lacks_sizes = holds.size != "no" and batches.profile.sized < batches.profile.pictures
        if always or self.options.images or lacks_sizes or holds.pictures != "no" or holds.file_name == "required":
            step = find_pictures
        elif self.target.format.lossless:  # it remembers where they are
            step = with_places
        else:
            return batches
        return batches.map(partial(step, log=self.log)) if may_find(batches) else batches

    def without_absent(self, batches: Spool, *, moved: bool) -> Spool:
        """An export with pictures has every picture that it lists. `moved` says that their known home is gone."""
        found = batches.profile.found
        images = self.options.images
        cause = "no picture file was found" + (f" in {', '.join(map(str, images))}" if images else "")
        if not self._must_have_all(batches.profile, moved=moved):
            if images or (found and self.copies):
                self._flag_absent(batches, cause=f"{cause}, so only its labels were written", severity="warning")
            return batches
        cure = "Name the folder that holds it with --images."
        if not (self.target.needs_pictures(self.holds) or self.target.options.pictures):
            cure += f" For the labels alone, use --to {self.target.format.name}:pictures=none."
        if not found:  # so skipping would leave nothing
            self._flag_absent(batches, cause=cause, cure=cure)
        elif found < batches.profile.pictures:
            self._flag_absent(batches, **self.skippable("missing-picture", cause, cure))
            return batches.map(lambda labels: labels.keep_pictures(~self._absent(labels)))
        return batches

    def _must_have_all(self, profile: Profile, *, moved: bool) -> bool:
        if not self.copies or self.target.needs_pictures(self.holds):
            return self.copies
        asked = bool(self.options.images or self.target.options.pictures or moved)
        return (asked or profile.found > 0) and not only_examples(profile.found, profile.pictures)

    def _absent(self, labels: Labels) -> Mask:
        written = (labels.pictures.labelled | self.holds.unlabelled) & ((labels.counts > 0) | self.holds.empty)
        absent: Mask = ~labels.pictures.picture.present & written
        return absent

    def _flag_absent(self, batches: Spool, **wording: Any) -> None:
        for batch in batches:
            batch.flag_pictures(self.log, "missing-picture", self._absent(batch), **wording)

    def measured(self, batches: Spool) -> Spool:
        """With sizes where the format has them, and with the outlines where its programs will look for them."""
        headers: list[Headers] = []
        if batches.profile.found:
            batches, headers = self._with_headers(batches)
        if not any(of_batch.read.any() for of_batch in headers):
            noting = self.target.format.lossless and batches.profile.framed > 0
            return batches.map(with_noted_frames) if noting else batches
        frames = frames_of_each(batches, headers)
        lead = overshoot_lead(batches, headers, frames) if self._pairs_pictures else 0
        framed = map(_Framed, batches, headers, frames)
        return Spool(self._placed(self._of_right_size(batch, lead)) for batch in framed)

    def _with_headers(self, batches: Spool) -> tuple[Spool, list[Headers]]:
        """Where the pictures are copied, the damaged ones are left out."""
        if not self.copies:
            return batches, [read_headers(batch, self._to_measure(batch), self.log) for batch in batches]
        headers = []
        intact = []
        for batch in batches:
            wanted = self._to_measure(batch)
            read = read_headers(batch, wanted, Log())
            faults = faults_of(batch.pictures.picture)
            damaged = (wanted & batch.pictures.picture.present & ~read.read) | present(faults)
            wording = self.skippable("corrupt-picture")
            flag_files(batch, self.log, "corrupt-picture", damaged, faults.__getitem__, **wording)
            headers.append(read[~damaged] if damaged.any() else read)
            intact.append(~damaged)
        if not all(keep.all() for keep in intact):
            batches = Spool(map(Labels.keep_pictures, batches, intact))
        return batches, headers

    def _to_measure(self, labels: Labels) -> Mask:
        has_sizes = self.holds.size != "no"
        every_scene = bool(self.target.format.frame or (self.options.images and has_sizes))
        return (~labels.pictures.sized & has_sizes) | ((labels.pictures.kind == "scene") & every_scene)

    @property
    def _pairs_pictures(self) -> bool:
        """Whether the export pairs the labels with these very pictures."""
        return self.copies or bool(self.target.format.frame and self.options.images)

    def _of_right_size(self, batch: _Framed, lead: int) -> _Framed:
        labels, headers, frames = batch
        resized = other_sizes(labels, frames, headers) & (not self.holds.shares)
        if not self._pairs_pictures:
            flag_other_sizes(labels, resized, headers.sizes, self.log, severity="warning")
            return batch
        resized |= smaller_copies(labels, frames, headers, lead)
        flag_other_sizes(labels, resized, headers.sizes, self.log, **self.skippable("size-mismatch"))
        return batch.keep(~resized)

    def _placed(self, batch: _Framed) -> Labels:
        labels, headers, frames = batch
        if self.holds.size != "no":
            labels = with_sizes(labels, frames, headers)
        if self.target.format.frame:
            return turned_into(self.target.format.frame, labels, frames, headers, self.log)
        flag_unknown_frames(labels, frames, self.log, severity="warning")
        return labels

    def with_usable_names(self, labels: Labels) -> Labels:
        """Names that a trainer can open, and that do not tell how the labeller's disk is laid out."""
        places = labels.pictures.picture
        names = labels.pictures.file_name
        if not self.copies:  # the trainer will be pointed at the folder that --images named
            names = names.replaced(places.in_stores([store for store in places.stores if store.named]), places.name)
        if labels.format != self.target.format.name:  # a copy of one's own labels goes on pointing where they did
            absolute = names.where(is_absolute, among=names.contains("/") | names.contains("\\"))
            cause = "the path is absolute, so only its last part was written"
            cure = "Give --images to keep the folders."
            labels.flag_pictures(self.log, "lost-file-name", absolute, cause=cause, cure=cure)
            names = names.changed(absolute, map(relative_name, names[absolute]))
        kept = labels.pictures.extra
        with_path = kept.contains('"path"') & places.present
        return labels.with_pictures(file_name=names, extra=kept.changed(with_path, map(_without_path, kept[with_path])))


def _without_path(kept: str) -> str:
    """Some programs add the absolute `path` to COCO's images, which is of no use once the picture is found."""
    if not is_absolute(str(extra.unpack("coco", kept).get("path"))):
        return kept
    values = extra.decode(kept)
    del values["coco"]["path"]
    return extra.encode(values)

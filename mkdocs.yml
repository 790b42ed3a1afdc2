site_name: rrcdata
site_description: Convert, check, split, crop and score scene-text datasets
strict: true
use_directory_urls: false  # so that the built site also opens from a disk

theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another site
  navigation_depth: 2
extra_css: [site.css]

markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true, pygments_style: friendly}
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: README.md
  - install.md
  - tutorial.md
  - which-format.md
  - which-protocol.md
  - glossary.md
  - How to:
      - how-to/convert-labels.md
      - how-to/read-your-own-files.md
      - how-to/check-labels.md
      - how-to/use-a-labelling-program.md
      - how-to/find-wrong-labels.md
      - how-to/split-filter-and-crop.md
      - how-to/train-a-model.md
      - how-to/build-a-corpus.md
      - how-to/use-weak-labels.md
      - how-to/score-a-model.md
      - how-to/look-at-errors.md
      - how-to/use-lexicons.md
      - how-to/reproduce-a-table.md
      - how-to/compare-engines.md
      - how-to/score-videos-and-masks.md
      - how-to/enter-a-competition.md
      - how-to/use-python.md
      - how-to/add-a-format.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/python-classes.md
      - reference/python-results.md
      - reference/formats.md
      - reference/protocols.md
      - reference/tasks.md
      - reference/findings.md
      - reference/table.md
      - reference/limits.md
  - The exact rules:
      - rules/sources.md
      - rules/everyday-files.md
      - rules/benchmark-formats.md
      - rules/trainer-formats.md
      - rules/engine-formats.md
      - rules/checking.md
      - rules/releases.md
      - rules/reviewing.md
      - rules/splitting.md
      - rules/merging.md
      - rules/cropping.md
      - rules/transforming.md
      - rules/weak-labels.md
      - rules/scoring.md
      - rules/text-measures.md
      - rules/lexicons.md
      - rules/video.md
      - rules/segmentation.md
      - rules/errors.md
      - rules/viewer.md
  - About:
      - checked.md
      - performance.md
      - development.md

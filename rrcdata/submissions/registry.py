"""The table of the portal's tasks."""

from rrcdata.submissions import json_tasks, rects_tasks, word_tasks, zipped_tasks

_LISTED = [*zipped_tasks.TASKS, *json_tasks.TASKS, *word_tasks.TASKS, *rects_tasks.TASKS]
TASKS = {task.name: task for task in sorted(_LISTED, key=lambda task: task.name)}

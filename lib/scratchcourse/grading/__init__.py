"""From a selection of exercises to a gradebook: `course assign` and `course grade`.

`commands` parses the options, and calls `assign` or `grade`. Of the subpackages, `execution` and
`reports` import `submissions`, which imports `assignments`.
"""

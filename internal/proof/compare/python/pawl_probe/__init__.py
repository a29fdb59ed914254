"""Runs the old and the new version of changed Python functions on the same inputs.

`plan` reads both versions and rewrites them to call `hooks`. While the old tree's tests run, `capture`
writes down their calls as recipes. `explore` varies those on the old tree, and the new tree is given the
inputs that it kept. It needs Python 3.9 and nothing but the standard library.
"""

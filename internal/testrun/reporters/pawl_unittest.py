"""Runs unittest, and tells pawl how each test ended. Tests have the names that pytest would give them."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any

from pawl_report import SETTINGS, START, TRACER, emit, finish, is_wanted


def name_of(test: unittest.TestCase) -> str:
    kind = type(test)
    file, prefix = getattr(sys.modules.get(kind.__module__), "__file__", None), f"{kind.__module__}.{kind.__qualname__}."
    if not file or not test.id().startswith(prefix):
        return test.id()  # a doctest, or the set-up of a class or module
    return "::".join([os.path.relpath(file, START).replace(os.sep, "/"), kind.__qualname__, test.id()[len(prefix) :]])


def each_test(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from each_test(test)
        else:
            yield test


class Result(unittest.TestResult):
    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        emit(kind="start", name=name_of(test))
        self.ending = "passed"
        TRACER.start()

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        emit(kind="end", name=name_of(test), outcome=self.ending)

    def fail(self, test: unittest.TestCase, output: str) -> None:
        # What fails outside any test was never started.
        emit(kind="end" if isinstance(test, unittest.TestCase) else "result", name=name_of(test), outcome="failed", output=output)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        super().addError(test, err)
        self.fail(test, self.errors[-1][1])

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self.addError(test, err)

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        super().addUnexpectedSuccess(test)
        self.fail(test, "it was expected to fail")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if not hasattr(test, "test_case"):  # a subtest's skip leaves its test running
            self.ending = "skipped"

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.ending = "skipped"


class Runner:
    def run(self, suite: Any) -> unittest.TestResult:
        result = Result()
        unittest.TestSuite(test for test in each_test(suite) if is_wanted(name_of(test))).run(result)
        finish()
        return result


def load(file: str) -> unittest.TestSuite:
    """Imports a file from the folder above its outermost package."""
    folder, module = os.path.split(os.path.join(START, file[: -len(".py")]))
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        module = f"{package}.{module}"
    if folder not in sys.path:
        sys.path.insert(1, folder)
    if module in sys.modules and getattr(sys.modules[module], "__file__", None) != os.path.join(START, file):
        del sys.modules[module]  # its namesake in another folder
    try:
        return unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module))
    except unittest.SkipTest:
        emit(kind="result", name=file, outcome="skipped")
    except BaseException:
        emit(kind="broken", file=file, output=traceback.format_exc())
    return unittest.TestSuite()


if len(sys.argv) > 1:
    unittest.main(module=None, testRunner=Runner())
sys.exit(not Runner().run(unittest.TestSuite(load(file) for file in SETTINGS["files"] or ())).wasSuccessful())

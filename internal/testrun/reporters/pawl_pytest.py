"""A pytest plugin that tells pawl how each test ended."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator

import pytest
from pawl_report import START, TRACER, emit, finish, is_wanted

IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ
# Some projects rely on `python -m pytest` for this. At the end of the path, it shadows nothing.
sys.path.append(START)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    options = early_config.known_args_namespace
    if getattr(options, "cov_source", None):  # pytest-cov would displace this measurement
        options.no_cov = True
    yield


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if is_wanted(item.nodeid)]


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed and not IS_WORKER:
        emit(kind="broken", file=report.nodeid.split("::")[0], output=report.longreprtext)


def pytest_runtest_logstart(nodeid: str) -> None:
    TRACER.start()
    if not IS_WORKER:
        emit(kind="start", name=nodeid)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if IS_WORKER or (report.passed and report.when != "call"):
        return
    outcome = report.outcome if report.outcome in ("passed", "failed") else "skipped"
    output = report.longreprtext + "\n" + report.capstdout + report.capstderr if report.failed else ""
    emit(kind="end", name=report.nodeid, outcome=outcome, output=output)


def pytest_unconfigure() -> None:
    finish()

from contextlib import nullcontext

import pytest

from chartmark.core import UsageError, settings
from chartmark.text.languages import language_rules


@pytest.mark.parametrize("check", [settings.check_language, language_rules])
@pytest.mark.parametrize(("code", "good"), [("en", True), ("pt-BR", True), ("english", False)])
def test_a_project_accepts_what_the_models_accept(check, code, good):
    with nullcontext() if good else pytest.raises(UsageError):
        check(code)

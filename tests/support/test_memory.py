import pytest

import boardgame_envs as bg
from boardgame_envs.support import memory


def test_a_batch_that_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 8 * 10**9)
    with pytest.raises(bg.OptionError, match=r"10,000,000 games would need 1\d\d\.\d GB .* 8.0 GB"):
        bg.Batch(bg.load_game("trash_pandas"), 10**7, observation="planes")

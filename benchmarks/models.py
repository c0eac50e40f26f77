"""How fast and how strong the search is, with our network and with a user's.

Usage: python -m benchmarks.models [speed] [raccoon] [alphazero FILE], where FILE is what
`examples/alphazero.py connect_four --out FILE` wrote. Run `speed` on an idle machine.
"""

import runpy
import sys
import time
from typing import Any

import numpy as np
import torch

import boardgame_envs as bg
from benchmarks import peers
from benchmarks.ours import EXAMPLES, load, torch_model, under_way
from benchmarks.timing import rate


def torch_search(game: bg.Game) -> str:
    """256 positions at once, 64 simulations each. Only a position that is evaluated counts."""
    network, rows, inside = torch_model(game).forward, [], []

    def forward(observations: Any, masks: Any) -> Any:
        started = time.perf_counter()
        answer = network(observations, masks)
        rows.append(len(masks)), inside.append(time.perf_counter() - started)
        return answer

    batch, model = under_way(game, 256, steps=12), bg.Model(forward)
    bg.search(batch, model, 2)
    rows.clear(), inside.clear()
    started = time.perf_counter()
    for seed in range(10):
        bg.search(batch, model, 64, seed)
    seconds = time.perf_counter() - started
    return f"{sum(rows) / seconds:,.0f} simulations a second, {sum(inside) / seconds:.0%} in torch"


def batch_against_match(game: bg.Game) -> str:
    """Decisions a second of `pretrained`, with the steps that they lead to."""
    player, batch = bg.load_player("pretrained-v0", game, 0), under_way(game, 1024, steps=0)
    replays = bg.match(game, [player] * 2, 1024, replays=True).replays
    decisions = sum(s.current_player >= 0 for replay in replays for s in replay.states())
    in_match = rate(lambda: bool(bg.match(game, [player] * 2, 1024)) * decisions)
    in_batch = rate(lambda: sum(len(batch.step(player.act_batch(batch)).masks) for _ in range(100)))
    return f"{in_batch:,.0f} in a batch and {in_match:,.0f} in a match: {in_batch / in_match:.0%}"


def speed() -> None:
    games = [bg.load_game("trash_pandas", random_trash=True), bg.load_game("farming")]
    for game in (*games, load("connect_four")):
        print(f"{game.name}, searching with a torch MLP: {torch_search(game)}")
    for game in games:
        print(f"{game.name}, act_batch: {batch_against_match(game)}")


def raccoon() -> None:
    game = bg.load_game("trash_pandas", random_trash=True)
    result = bg.match(game, ["pretrained-v0", "mcts-v1:250@pretrained-v0"], 300, seed=1)
    print(result.summary()["teams"][1])


def alphazero(file: str) -> None:
    """100 games against OpenSpiel's search, half of them moving first."""
    game, example = load("connect_four"), runpy.run_path(str(EXAMPLES / "alphazero.py"))
    network = example["Network"](game)
    network.load_state_dict(torch.load(file))
    player = bg.load_player("mcts:64", game, 0, model=example["as_model"](network))
    returns, _ = peers.play_openspiel_mcts(game, player, simulations=1000, games=100)
    won, drawn, lost = (int(np.sum(np.array(returns) == result)) for result in (1, 0, -1))
    print(f"against MCTSBot with 1,000 simulations: {won} won, {drawn} drawn, {lost} lost")


if __name__ == "__main__":
    torch.set_num_threads(1)
    words = iter(sys.argv[1:] or ["speed", "raccoon"])
    for word in words:
        alphazero(next(words)) if word == "alphazero" else {"speed": speed, "raccoon": raccoon}[
            word
        ]()

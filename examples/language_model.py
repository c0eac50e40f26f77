"""A chat model from the Hugging Face hub plays Trash Pandas.

It needs: pip install "transformers<5". Usage: python examples/language_model.py [MODEL]
"""

import sys

from transformers import pipeline

import boardgame_envs as bg

name = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
chat = pipeline("text-generation", name)


def ask(prompt: str) -> str:
    messages = [{"role": "user", "content": prompt}]
    return str(
        chat(messages, max_new_tokens=64, do_sample=False)[0]["generated_text"][-1]["content"]
    )


player = bg.TextPlayer(ask, name=name)
game = bg.load_game("trash_pandas", max_rounds=2)
print(bg.match(game, [player, "greedy"], 1, on_illegal="forfeit"))
for exchange in player.transcript:
    print(repr(exchange.reply), "->", exchange.refusal or game.action_name(exchange.action))

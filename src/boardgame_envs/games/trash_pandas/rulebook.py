"""The rules of Trash Pandas in words, under the options in force."""

from boardgame_envs.games.trash_pandas.options import Setup


def rules_text(setup: Setup) -> str:
    start = "are scattered at random" if setup.random_trash else "lie on the board"
    lines = [
        f"Trash Pandas: two Humans race one Raccoon. The first team to deliver "
        f"{setup.trash_to_win} Trash to its base wins: the Humans to the Dump, the Raccoon to the "
        f"Den. After round {setup.max_rounds} it is a draw. {setup.num_trash} bags of Trash "
        f"{start}.",
        "Each round, both Humans take a turn, and then the Raccoon. A turn is several actions. It "
        "lasts until you pick up, deliver, remove Poop, teleport or end it yourself.",
        f"Move to a hex beside you (N, NE, SE, S, SW or NW). A Human has {setup.human_speed} moves "
        f"a turn. The Raccoon has {setup.raccoon_speed}, less 1 for every 2 Trash that it carries, "
        "and at least 1. Trash, pawns, bases and Cobblers block the way.",
        "Pick up Trash from a hex beside you, even with no moves left. A Human carries 1, and the "
        f"Raccoon {setup.raccoon_capacity}. Deliver all of it from a hex beside your base.",
        "A scare: when a Human ends a turn beside a Raccoon that carries Trash, the Raccoon drops "
        "1 on an empty street beside it, if there is one.",
        f"A Speed Boost gives a Human {setup.boost_hexes} more moves. Each starts with one, and "
        "gets it back by ending a turn beside a Cobbler.",
        "Poop blocks Humans only. The Raccoon places it on an empty street beside it, at no cost "
        f"in moves. It starts with {setup.start_poop}, and delivering, even empty-handed, earns 1 "
        f"more, up to {setup.poop_capacity} held and {setup.poop_tokens} in play. Removing one "
        "takes a Human's whole turn, so it must be the first action.",
        "Anyone can walk on a Sewer. From one, the Raccoon can teleport to any that is empty.",
    ]
    return "\n".join(lines)
